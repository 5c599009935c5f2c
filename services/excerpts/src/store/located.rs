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
    pub id: Uuid,
    pub plugin_id: String,
    pub key: String,
    pub title: String,
    pub author: Option<String>,
    pub url: Option<String>,
    pub label: String,
    pub open_url: Option<String>,
    pub(super) blocks: Vec<Vec<u8>>,
    pub(super) marks: Vec<Marks>,
}

#[derive(Debug, sqlx::Type)]
#[sqlx(type_name = "excerpt_marks")]
pub struct Marks {
    pub excerpt: Uuid,
    pub hidden: bool,
    pub tags: Vec<String>,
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
    let holders = holders(connection, workspace_id, excerpt, &blocks).await?;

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

/// The sources of these blocks and of this excerpt, in no order.
pub(super) async fn holders(
    connection: &mut PgConnection,
    workspace_id: Uuid,
    excerpt: Option<Uuid>,
    blocks: &[(Uuid, i32)],
) -> sqlx::Result<Vec<Holder>> {
    let (sources, numbers): (Vec<_>, Vec<_>) = blocks.iter().copied().unzip();
    sqlx::query_file_as!(Holder, "src/store/located.sql", workspace_id, excerpt, &sources, &numbers)
        .fetch_all(connection)
        .await
}
