//! Reads excerpts from anywhere in a workspace, each with its source, its provider and its marks.

use excerpta_foundation::Result;
use excerpta_foundation::changes::Locator;
use foldhash::HashMap;
use sqlx::PgConnection;
use uuid::Uuid;

use super::texts;
use crate::roster::{Block, PLACES_PER_BLOCK};

#[derive(Clone, Copy)]
pub enum Wanted<'a> {
    Ref(Uuid),
    /// In order. One that its excerpt has left gives nothing.
    At(&'a [Locator]),
}

pub struct Located<'a> {
    pub locator: Locator,
    pub removed: bool,
    pub source: &'a Holder,
    pub hidden: bool,
    pub tags: &'a [String],
}

/// A source and its provider.
pub struct Holder {
    id: Uuid,
    pub plugin_id: String,
    pub key: String,
    pub title: String,
    pub author: Option<String>,
    pub url: Option<String>,
    pub label: String,
    pub open_url: Option<String>,
    blocks: Vec<Vec<u8>>,
    marks: Vec<Marks>,
}

#[derive(Debug, sqlx::Type)]
#[sqlx(type_name = "excerpt_marks")]
struct Marks {
    excerpt: Uuid,
    hidden: bool,
    tags: Vec<String>,
}

/// Gives `visit` each excerpt with its stored text, in no order.
pub async fn visit(
    connection: &mut PgConnection,
    workspace_id: Uuid,
    wanted: Wanted<'_>,
    mut visit: impl FnMut(&Located<'_>, &[u8]) -> anyhow::Result<()>,
) -> Result<()> {
    let (excerpt, locators) = match wanted {
        Wanted::Ref(excerpt) => (Some(excerpt), &[][..]),
        Wanted::At(locators) => (None, locators),
    };
    let mut blocks: Vec<_> = locators.iter().map(|it| (it.group, it.place / PLACES_PER_BLOCK)).collect();
    blocks.dedup();
    let (sources, numbers): (Vec<_>, Vec<_>) = blocks.into_iter().unzip();
    let holders =
        sqlx::query_file_as!(Holder, "src/store/located.sql", workspace_id, excerpt, &sources, &numbers);
    let holders = holders.fetch_all(&mut *connection).await?;

    let marks = holders.iter().flat_map(|source| &source.marks);
    let marks: HashMap<Uuid, &Marks> = marks.map(|marks| (marks.excerpt, marks)).collect();
    let (mut found, mut addresses) = (Vec::new(), Vec::new());
    for source in &holders {
        for block in &source.blocks {
            for (locator, state) in Block::decode(block)?.into_states(source.id) {
                if excerpt == Some(locator.id) || locators.binary_search(&locator).is_ok() {
                    let (hidden, tags) =
                        marks.get(&locator.id).map_or((false, &[][..]), |it| (it.hidden, &it.tags));
                    found.push(Located { locator, removed: state.removed, source, hidden, tags });
                    addresses.push((source.id, state.text));
                }
            }
        }
    }
    texts::visit(connection, workspace_id, &addresses, |index, text| visit(&found[index], text)).await
}
