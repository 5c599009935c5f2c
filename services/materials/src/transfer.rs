//! Notes as an export holds them, with their refs and times.

use std::collections::HashSet;

use excerpta_foundation::changes::Subject;
use excerpta_foundation::transfer::Stamp;
use excerpta_foundation::validation::{Validate, Violations};
use excerpta_foundation::write::Write;
use excerpta_foundation::{Error, Result};
use futures_util::stream::BoxStream;
use futures_util::{StreamExt, TryStreamExt};
use serde::{Deserialize, Serialize};
use sqlx::PgConnection;
use uuid::Uuid;

use crate::citations::{self, CiterType};
use crate::notes::{MAX_CITES, Note, NoteKind, NoteMarkdown, NoteTitle, QuestionStatus};

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct NoteRecord {
    #[serde(flatten)]
    pub stamp: Stamp,
    pub kind: NoteKind,
    pub status: Option<QuestionStatus>,
    pub title: String,
    pub markdown: String,
    pub cites: Vec<Uuid>,
    made_from: Option<Uuid>,
    made_by: Option<String>,
}

impl Validate for NoteRecord {
    fn validate(&self, violations: &mut Violations) {
        self.stamp.validate(violations);
        violations.check("/title", NoteTitle::RULE.check(&self.title));
        violations.check("/markdown", NoteMarkdown::RULE.check(&self.markdown));
        violations.check("/madeBy", NoteTitle::RULE.check_optional(self.made_by.as_deref()));
        if self.status.is_some() != (self.kind == NoteKind::Question) {
            violations.add("/status", "must be given for a question, and only for one");
        }
        if self.cites.len() > MAX_CITES {
            violations.add("/cites", format!("must have at most {MAX_CITES} entries"));
        }
    }
}

/// Those after a ref.
pub fn notes(
    connection: &mut PgConnection,
    workspace_id: Uuid,
    after: Uuid,
    limit: Option<i64>,
) -> BoxStream<'_, Result<NoteRecord>> {
    let notes = sqlx::query_scalar!(
        r#"select notes as "note!: Note" from notes where workspace_id = $1 and ref > $2 order by ref limit $3"#,
        workspace_id,
        after,
        limit,
    );
    let record = |note: Note| NoteRecord {
        stamp: Stamp {
            id: note.r#ref,
            version: note.version,
            created_at: note.created_at,
            updated_at: note.updated_at,
        },
        kind: note.kind,
        status: note.status,
        title: note.title,
        markdown: note.markdown,
        cites: note.cites,
        made_from: note.made_from,
        made_by: note.made_by,
    };
    notes.fetch(connection).map_ok(record).map_err(Error::from).boxed()
}

/// Adds those that the workspace lacks, and gives their number. `new_ref` gives an exported excerpt's ref here.
pub async fn add_notes(
    write: &mut Write<'_>,
    mut records: Vec<NoteRecord>,
    new_ref: impl Fn(Uuid) -> Uuid,
    dry_run: bool,
) -> Result<usize> {
    let (refs, origins): (Vec<_>, Vec<_>) =
        records.iter().map(|note| (note.stamp.id, note.made_from.map(&new_ref).unwrap_or_default())).unzip();
    let present = sqlx::query!(
        r#"select found.* from unnest($2::uuid[], $3::uuid[]) as wanted (ref, origin), lateral (
               select ref as "ref!", made_from, kind as "kind!: NoteKind" from notes where workspace_id = $1 and ref = wanted.ref
               union all
               select ref, made_from, kind from notes where workspace_id = $1 and made_from = origin
           ) as found"#,
        write.workspace_id,
        &refs,
        &origins,
    );
    let present = present.fetch_all(&mut *write.connection).await?;
    let mut taken_refs: HashSet<_> = present.iter().map(|note| note.r#ref).collect();
    let mut taken_origins: HashSet<_> =
        present.iter().filter_map(|note| Some((note.made_from?, note.kind))).collect();
    records.retain(|note| taken_refs.insert(note.stamp.id));
    if dry_run {
        return Ok(records.len());
    }

    let note = |record: NoteRecord| Note {
        workspace_id: write.workspace_id,
        r#ref: record.stamp.id,
        created_at: record.stamp.created_at,
        updated_at: record.stamp.updated_at,
        version: record.stamp.version,
        kind: record.kind,
        status: record.status,
        title: record.title,
        markdown: record.markdown,
        cites: record.cites.into_iter().map(&new_ref).collect(),
        made_from: record
            .made_from
            .map(&new_ref)
            .filter(|origin| taken_origins.insert((*origin, record.kind))),
        made_by: record.made_by,
    };
    let notes: Vec<Note> = records.into_iter().map(note).collect();
    write.reserve(notes.len(), notes.iter().map(Note::bytes).sum()).await?;
    sqlx::query!(
        "insert into notes select * from unnest($2::notes[]) where workspace_id = $1",
        write.workspace_id,
        &notes as &[Note]
    )
    .execute(&mut *write.connection)
    .await?;
    write.changes.add(Subject::Note, notes.iter().map(|note| note.r#ref));
    let cited = notes.iter().flat_map(|note| note.cites.iter().map(|cited| (*cited, note.r#ref)));
    citations::add(write, CiterType::Note, cited.collect()).await.map(|()| notes.len())
}
