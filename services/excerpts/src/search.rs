//! Excerpts as a corpus, and the list of them across all plugins.

use std::borrow::Cow;

use excerpta_foundation::Result;
use excerpta_foundation::caller::Tenant;
use excerpta_foundation::changes::{Locator, Subject};
use excerpta_search::{
    Corpus, Document, Facet, Field, Found, Results, Search, SearchPaging, SearchTerms, Searchable, Texts,
    Visitor,
};
use serde::Deserialize;
use sqlx::PgConnection;
use utoipa::{IntoParams, ToSchema};
use uuid::Uuid;

use crate::lookup::{self, Excerpt};
use crate::store::located::{self, Located, Wanted};

pub const EXCERPTS: Corpus = Corpus {
    subject: Subject::Excerpt,
    fields: &[
        Field { name: "quote", weight: 1.0 },
        Field { name: "note", weight: 1.0 },
        Field { name: "title", weight: 0.4 },
        Field { name: "author", weight: 0.4 },
    ],
    load: |connection, workspace_id, locators, visit| {
        Box::pin(load(connection, workspace_id, locators, visit))
    },
};

/// Live excerpts have neither, which spares most searches the longest list of all.
const HIDDEN: Facet = Facet("state", "hidden");
const REMOVED: Facet = Facet("state", "removed");

#[derive(Deserialize, IntoParams)]
#[serde(rename_all = "camelCase")]
#[into_params(parameter_in = Query)]
pub struct ExcerptFilter {
    /// Only this plugin's.
    #[param(nullable = false)]
    plugin_id: Option<String>,
    /// Only those of sources with this key.
    #[param(nullable = false)]
    source_key: Option<String>,
    /// Only those with this tag.
    #[param(nullable = false)]
    tag: Option<String>,
    /// Only those of this colour, in any letter case.
    #[param(nullable = false)]
    color: Option<String>,
    /// `live` by default. One that is both hidden and removed counts as `removed`.
    #[param(inline, nullable = false)]
    state: Option<ExcerptState>,
}

#[derive(Default, Deserialize, ToSchema)]
#[serde(rename_all = "lowercase")]
enum ExcerptState {
    #[default]
    Live,
    Hidden,
    Removed,
}

pub async fn search(
    tenant: &Tenant,
    terms: SearchTerms,
    filter: ExcerptFilter,
    paging: SearchPaging,
) -> Result<Results<Found<Excerpt>>> {
    let search = Search::new(&EXCERPTS, terms)?
        .only("plugin", filter.plugin_id.as_deref())
        .only("source", filter.source_key.as_deref())
        .only("tag", filter.tag.as_deref())
        .only("color", filter.color.map(|color| color.to_lowercase()).as_deref());
    let search = match filter.state.unwrap_or_default() {
        ExcerptState::Live => search.without(HIDDEN).without(REMOVED),
        ExcerptState::Hidden => search.only(HIDDEN.0, Some(HIDDEN.1)),
        ExcerptState::Removed => search.only(REMOVED.0, Some(REMOVED.1)),
    };
    let read = async |connection: &mut PgConnection, locators: &[Locator]| {
        lookup::read(connection, tenant.workspace_id(), Wanted::At(locators)).await
    };
    search.run(tenant, paging, read).await
}

/// The part of a stored item that is searched.
#[derive(Deserialize)]
struct Searched<'a> {
    #[serde(borrow)]
    quote: Cow<'a, str>,
    note: Option<String>,
    color: Option<String>,
    time: Option<i64>,
}

async fn load(
    connection: &mut PgConnection,
    workspace_id: Uuid,
    locators: &[Locator],
    visit: Visitor<'_>,
) -> Result<()> {
    let visit_one = |&Located { locator, removed, source, hidden, tags }: &Located<'_>, text: &[u8]| {
        let item: Searched<'_> = serde_json::from_str(simdutf8::basic::from_utf8(text)?)?;
        let color = item.color.map(|color| color.to_lowercase());
        let mut facets = vec![Facet("plugin", &source.plugin_id), Facet("source", &source.key)];
        facets.extend(removed.then_some(REMOVED).or(hidden.then_some(HIDDEN)));
        facets.extend(color.iter().map(|color| Facet("color", color)));
        facets.extend(tags.iter().map(|tag| Facet("tag", tag)));
        let texts = texts_of(&item.quote, &item.note, &source.title, &source.author);
        let shown_beside =
            [&source.key, &source.title].into_iter().chain(&source.author).chain(&source.url).chain(tags);
        let bytes = text.len() + shown_beside.map(String::len).sum::<usize>();
        visit(&Document { locator, time: item.time, bytes, texts, facets: &facets });
        Ok(())
    };
    located::visit(connection, workspace_id, Wanted::At(locators), visit_one).await
}

fn texts_of<'a>(
    quote: &'a str,
    note: &'a Option<String>,
    title: &'a str,
    author: &'a Option<String>,
) -> Texts<'a> {
    [quote, note.as_deref().unwrap_or_default(), title, author.as_deref().unwrap_or_default()]
}

impl Searchable for Excerpt {
    fn locator(&self) -> Locator {
        self.locator
    }

    fn texts(&self) -> Texts<'_> {
        texts_of(&self.item.quote, &self.item.note, &self.source.title, &self.source.author)
    }
}
