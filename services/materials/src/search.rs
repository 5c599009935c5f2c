//! Notes as a corpus.

use excerpta_foundation::Result;
use excerpta_foundation::caller::Tenant;
use excerpta_foundation::changes::{Locator, Subject};
use excerpta_foundation::json::name_of;
use excerpta_search::{
    Corpus, Document, Facet, Field, Found, NOTHING, Results, Search, SearchPaging, SearchTerms, Searchable,
    Texts, Visitor,
};
use futures_util::TryStreamExt;
use pulldown_cmark::{Event, Options, Parser, TagEnd};
use serde::Serialize;
use sqlx::PgConnection;
use uuid::Uuid;

use crate::notes::{Note, NoteFilter};

pub const NOTES: Corpus = Corpus {
    subject: Subject::Note,
    fields: &[Field { name: "title", weight: 2.0 }, Field { name: "markdown", weight: 1.0 }],
    load: |connection, workspace_id, locators, visit| {
        Box::pin(load(connection, workspace_id, locators, visit))
    },
};

#[derive(Serialize)]
#[serde(transparent)]
pub struct SearchedNote {
    pub note: Note,
    #[serde(skip)]
    pub prose: String,
}

pub async fn search(
    tenant: &Tenant,
    terms: SearchTerms,
    filter: NoteFilter,
    paging: SearchPaging,
) -> Result<Results<Found<SearchedNote>>> {
    let search = Search::new(&NOTES, terms)?
        .only("kind", filter.kind.map(name_of).as_deref())
        .only("status", filter.status.map(name_of).as_deref());
    let read = async |connection: &mut PgConnection, locators: &[Locator]| {
        let mut notes = Vec::new();
        visit_notes(connection, tenant.workspace_id(), locators, |note| notes.push(note))
            .await
            .map(|()| notes)
    };
    search.run(tenant, paging, read).await
}

async fn load(
    connection: &mut PgConnection,
    workspace_id: Uuid,
    locators: &[Locator],
    visit: Visitor<'_>,
) -> Result<()> {
    let visit_one = |searched: SearchedNote| {
        let note = &searched.note;
        let (kind, status) = (name_of(note.kind), name_of(note.status));
        visit(&Document {
            locator: searched.locator(),
            time: Some(note.updated_at),
            bytes: note.bytes(),
            texts: searched.texts(),
            facets: &[Facet("kind", &kind), Facet("status", &status)],
        });
    };
    visit_notes(connection, workspace_id, locators, visit_one).await
}

async fn visit_notes(
    connection: &mut PgConnection,
    workspace_id: Uuid,
    locators: &[Locator],
    mut visit: impl FnMut(SearchedNote),
) -> Result<()> {
    let refs: Vec<Uuid> = locators.iter().map(|locator| locator.id).collect();
    let mut notes = sqlx::query_scalar!(
        r#"select (select notes from notes where workspace_id = $1 and ref = wanted) as "note: Note"
           from unnest($2::uuid[]) as wanted"#,
        workspace_id,
        &refs,
    )
    .fetch(connection);
    while let Some(note) = notes.try_next().await? {
        note.into_iter().for_each(|note| visit(SearchedNote { prose: without_syntax(&note.markdown), note }));
    }
    Ok(())
}

impl Searchable for SearchedNote {
    fn locator(&self) -> Locator {
        self.note.r#ref.into()
    }

    fn texts(&self) -> Texts<'_> {
        [&self.note.title, &self.prose, "", ""]
    }
}

/// The text as it reads, with every character in its place: marks and links' targets must not part a word.
fn without_syntax(markdown: &str) -> String {
    let (mut prose, mut read, mut filler) = (String::new(), 0, ' ');
    for (event, range) in
        Parser::new_ext(markdown, Options::ENABLE_STRIKETHROUGH | Options::ENABLE_TABLES).into_offset_iter()
    {
        let shown = match event {
            Event::Text(text) | Event::Html(text) => text.into_string(),
            Event::Code(_) => markdown[range.clone()].replace('`', &NOTHING.to_string()),
            Event::Start(tag) if is_inline(tag.to_end()) => continue,
            Event::End(tag) if is_inline(tag) => continue,
            _ => {
                filler = ' ';
                continue;
            }
        };
        let Some(syntax) = markdown.get(read..range.start) else { continue };
        prose.extend(syntax.chars().map(|_| filler));
        // An entity is longer than what it shows.
        prose.extend(
            shown.chars().chain(std::iter::repeat(NOTHING)).take(markdown[range.clone()].chars().count()),
        );
        (read, filler) = (range.end, NOTHING);
    }
    prose
}

fn is_inline(tag: TagEnd) -> bool {
    matches!(tag, TagEnd::Emphasis | TagEnd::Strong | TagEnd::Strikethrough | TagEnd::Link)
}
