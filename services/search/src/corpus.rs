//! What a kind of thing must give in order to be searched.

use excerpta_foundation::Result;
use excerpta_foundation::changes::{Locator, Subject};
use futures_util::future::BoxFuture;
use sqlx::PgConnection;
use uuid::Uuid;

use crate::spot::Spot;
use crate::text::{self, Token};

/// One for each of a corpus's fields, and `""` for the rest.
pub type Texts<'a> = [&'a str; 4];
pub type Visitor<'a> = &'a mut (dyn FnMut(&Document<'_>) + Send);
type Load = for<'a> fn(&'a mut PgConnection, Uuid, &'a [Locator], Visitor<'a>) -> BoxFuture<'a, Result<()>>;

pub struct Corpus {
    pub subject: Subject,
    /// At most four.
    pub fields: &'static [Field],
    /// Visits what is now at each of the locators, which are in order. Some may be vacant.
    pub load: Load,
}

pub struct Field {
    pub name: &'static str,
    /// How much a match here counts for.
    pub weight: f32,
}

/// All of it must be as it was when the change log last named it.
pub struct Document<'a> {
    pub locator: Locator,
    pub time: Option<i64>,
    /// About how much of an answer it takes.
    pub bytes: usize,
    pub texts: Texts<'a>,
    pub facets: &'a [Facet<'a>],
}

/// A name and a value that a search can ask for exactly, such as a tag.
#[derive(Clone, Copy)]
pub struct Facet<'a>(pub &'static str, pub &'a str);

/// A thing as a search answers with it.
pub trait Searchable {
    fn locator(&self) -> Locator;

    fn texts(&self) -> Texts<'_>;
}

impl Facet<'_> {
    /// Spells it as a term. No token starts with a colon.
    pub(crate) fn spell(self, buffer: &mut String) -> &str {
        buffer.clear();
        buffer.extend([":", self.0, ":", self.1]);
        buffer
    }
}

impl Document<'_> {
    /// Grows with the square root of its text, up to 16 kB.
    pub(crate) fn length(&self) -> u8 {
        let bytes: usize = self.texts.iter().map(|text| text.len()).sum();
        (4 * bytes).isqrt().try_into().unwrap_or(u8::MAX)
    }

    /// `number` is the one that the document goes by in the spots.
    pub(crate) fn visit_facets(&self, number: u32, buffer: &mut String, mut visit: impl FnMut(&str, Spot)) {
        self.facets.iter().for_each(|facet| visit(facet.spell(buffer), Spot::new(number, 0, 0)));
    }
}

pub(crate) fn visit_tokens(
    texts: Texts<'_>,
    number: u32,
    buffer: &mut String,
    mut visit: impl FnMut(&Token<'_>, Spot),
) {
    for (field, text) in (0..).zip(texts) {
        text::split(text, buffer, |token| visit(token, Spot::new(number, field, token.position)));
    }
}
