//! Notes as a corpus.

use excerpta_foundation::Result;
use excerpta_foundation::caller::Tenant;
use excerpta_foundation::changes::{Locator, Subject};
use excerpta_search::{
    Corpus, Document, Facet, Field, Found, Results, Search, SearchPaging, SearchTerms, Searchable, Texts,
    Visitor, name_of,
};
use futures_util::TryStreamExt;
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

pub async fn search(
    tenant: &Tenant,
    terms: SearchTerms,
    filter: NoteFilter,
    paging: SearchPaging,
) -> Result<Results<Found<Note>>> {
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
    let visit_one = |note: Note| {
        let (kind, status) = (name_of(note.kind), name_of(note.status));
        visit(&Document {
            locator: note.locator(),
            time: Some(note.updated_at),
            bytes: note.bytes(),
            texts: note.texts(),
            facets: &[Facet("kind", &kind), Facet("status", &status)],
        });
    };
    visit_notes(connection, workspace_id, locators, visit_one).await
}

async fn visit_notes(
    connection: &mut PgConnection,
    workspace_id: Uuid,
    locators: &[Locator],
    mut visit: impl FnMut(Note),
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
        note.into_iter().for_each(&mut visit);
    }
    Ok(())
}

impl Searchable for Note {
    fn locator(&self) -> Locator {
        self.r#ref.into()
    }

    fn texts(&self) -> Texts<'_> {
        [&self.title, &self.markdown, "", ""]
    }
}
