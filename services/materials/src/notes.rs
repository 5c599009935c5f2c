//! Notes: the user's own Markdown, as a card to keep or a question to answer.

use excerpta_foundation::caller::Caller;
use excerpta_foundation::changes::Subject;
use excerpta_foundation::etag::{Preconditions, Versioned};
use excerpta_foundation::paging::{Page, PagingOfTexts};
use excerpta_foundation::params::Id;
use excerpta_foundation::secret::now_ms;
use excerpta_foundation::text::TextRule;
use excerpta_foundation::validation::{Validate, Violations};
use excerpta_foundation::write::Write;
use excerpta_foundation::{Error, Result, text_rules};
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};
use uuid::Uuid;

use crate::citations::{self, CiterType, MUST_BE_CITABLE};
use crate::material::may_read;

pub(crate) const MAX_CITES: usize = 1000;
const ONLY_FOR_QUESTIONS: &str = "must be absent, because only a question has one";

text_rules! {
    /// A note's title.
    pub NoteTitle = TextRule::up_to(500);
    /// A note's text, in CommonMark. It is stored as sent, so sanitize it before showing it as HTML.
    pub NoteMarkdown = TextRule::up_to(150_000);
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash, Serialize, Deserialize, ToSchema, sqlx::Type)]
#[serde(rename_all = "lowercase")]
#[sqlx(type_name = "note_kind", rename_all = "lowercase")]
pub enum NoteKind {
    #[default]
    Card,
    Question,
}

#[derive(Debug, Clone, Copy, Serialize, Deserialize, ToSchema, sqlx::Type)]
#[serde(rename_all = "lowercase")]
#[sqlx(type_name = "question_status", rename_all = "lowercase")]
pub enum QuestionStatus {
    Open,
    Answered,
}

/// The user's own Markdown, which cites materials.
#[derive(Debug, Serialize, ToSchema, sqlx::Type)]
#[serde(rename_all = "camelCase")]
#[sqlx(type_name = "notes")]
#[schema(examples(json!({
    "ref": "01a4f2b1-0d7e-7c39-b2a4-5f61e9c8d073", "kind": "question", "status": "open", "title": "Simplify what?",
    "markdown": "> Simplify, simplify.", "cites": ["5f0c1e7a-94b2-3d68-e1a7-0b9c4f62d835"], "version": 1,
    "createdAt": 1_798_408_000_000_i64, "updatedAt": 1_798_408_000_000_i64,
})))]
pub struct Note {
    #[serde(skip)]
    pub(crate) workspace_id: Uuid,
    #[schema(value_type = String)]
    pub r#ref: Uuid,
    pub created_at: i64,
    pub updated_at: i64,
    /// Counts its edits. In quotes, it is the ETag.
    pub(crate) version: i32,
    pub kind: NoteKind,
    /// `null` unless it is a question.
    #[schema(required)]
    pub status: Option<QuestionStatus>,
    pub title: String,
    pub markdown: String,
    #[schema(value_type = Vec<String>)]
    pub cites: Vec<Uuid>,
    #[serde(skip)]
    pub(crate) made_from: Option<Uuid>,
    #[serde(skip)]
    pub(crate) made_by: Option<String>,
}

impl Note {
    pub fn bytes(&self) -> usize {
        self.markdown.len() + size_of_val(self.cites.as_slice())
    }
}

impl Versioned for Note {
    fn version(&self) -> i32 {
        self.version
    }
}

/// A new note, or what to change in one. A field that is `null` is absent.
#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
#[schema(examples(json!({"kind": "question", "title": "Simplify what?", "markdown": "Things, or *aims*?"})))]
pub struct NoteFields {
    /// `card` by default. It cannot change.
    pub kind: Option<NoteKind>,
    /// Only for a question, which starts `open`.
    pub status: Option<QuestionStatus>,
    #[schema(value_type = Option<NoteTitle>)]
    pub title: Option<String>,
    #[schema(value_type = Option<NoteMarkdown>)]
    pub markdown: Option<String>,
    /// The refs of excerpts and other notes.
    #[schema(value_type = Option<Vec<String>>, max_items = 1000)]
    pub cites: Option<Vec<Id>>,
}

impl Validate for NoteFields {
    fn validate(&self, violations: &mut Violations) {
        violations.check("/title", NoteTitle::RULE.check_optional(self.title.as_deref()));
        violations.check("/markdown", NoteMarkdown::RULE.check_optional(self.markdown.as_deref()));
        if self.cites.as_ref().is_some_and(|cites| cites.len() > MAX_CITES) {
            violations.add("/cites", format!("must have at most {MAX_CITES} entries"));
        }
    }
}

#[derive(Default, Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct NoteFilter {
    /// Only notes of this kind.
    #[param(inline, nullable = false)]
    pub kind: Option<NoteKind>,
    /// Only questions with this status.
    #[param(inline, nullable = false)]
    pub status: Option<QuestionStatus>,
}

/// `made_from` is the excerpt that an action is making it from.
pub async fn create(write: &mut Write<'_>, fields: NoteFields, made_from: Option<Uuid>) -> Result<Note> {
    let (kind, now) = (fields.kind.unwrap_or_default(), now_ms());
    let blank = Note {
        workspace_id: write.workspace_id,
        r#ref: Uuid::now_v7(),
        created_at: now,
        updated_at: now,
        version: 0,
        kind,
        status: (kind == NoteKind::Question).then_some(QuestionStatus::Open),
        title: String::new(),
        markdown: String::new(),
        cites: Vec::new(),
        made_from,
        made_by: write.caller.plugin_id().map(String::from),
    };
    revise(write, blank, fields).await
}

pub async fn update(
    write: &mut Write<'_>,
    note: Uuid,
    guard: &Preconditions,
    fields: NoteFields,
) -> Result<Note> {
    let note = find_to_change(write, note, guard).await?;
    revise(write, Note { updated_at: now_ms(), ..note }, fields).await
}

async fn revise(write: &mut Write<'_>, mut note: Note, fields: NoteFields) -> Result<Note> {
    let mut violations = Violations::default();
    if fields.kind.is_some_and(|kind| kind != note.kind) {
        violations.add("/kind", "cannot change");
    }
    if fields.status.is_some() && note.kind != NoteKind::Question {
        violations.add("/status", ONLY_FOR_QUESTIONS);
    }
    note.version += 1;
    note.status = fields.status.or(note.status);
    note.title = fields.title.unwrap_or(note.title);
    note.markdown = fields.markdown.unwrap_or(note.markdown);
    if note.title.trim().is_empty() && note.markdown.trim().is_empty() {
        violations.add("/markdown", "must not be blank in a note that has no title");
    }
    if let Some(cites) = fields.cites {
        recite(write, &mut note, &cites, &mut violations).await?;
    }
    violations.into_result()?;
    write.reserve(1, note.title.len() + note.bytes()).await?;

    sqlx::query!(
        "insert into notes select * from (select ($2::notes).*) as note where workspace_id = $1
         on conflict (workspace_id, ref) do update
         set (updated_at, version, status, title, markdown, cites) = (
             excluded.updated_at, excluded.version, excluded.status,
             excluded.title, excluded.markdown, excluded.cites
         )",
        write.workspace_id,
        &note as &Note,
    )
    .execute(&mut *write.connection)
    .await?;
    write.changes.add(Subject::Note, [note.r#ref]);
    Ok(note)
}

/// A ref that the note has already is not checked again: what it names may have been deleted since.
async fn recite(
    write: &mut Write<'_>,
    note: &mut Note,
    cites: &[Id],
    violations: &mut Violations,
) -> Result<()> {
    let added = cites.iter().map(|id| **id).filter(|id| !note.cites.contains(id));
    let uncitable = citations::uncitable(write, added.collect()).await?;
    uncite(write, note).await?;
    note.cites.clear();
    for (index, cited) in cites.iter().enumerate() {
        if uncitable.contains(cited) {
            violations.add(format_args!("/cites/{index}"), MUST_BE_CITABLE);
        } else if !note.cites.contains(cited) {
            note.cites.push(**cited);
        }
    }
    citations::add(write, CiterType::Note, note.cites.iter().map(|cited| (*cited, note.r#ref)).collect())
        .await
}

async fn uncite(write: &mut Write<'_>, note: &Note) -> Result<()> {
    if !note.cites.is_empty() {
        let statement =
            sqlx::query!("select from uncite($1, $2, $3)", write.workspace_id, note.r#ref, &note.cites);
        statement.execute(&mut *write.connection).await?;
    }
    Ok(())
}

pub async fn delete(write: &mut Write<'_>, note: Uuid, guard: &Preconditions) -> Result<()> {
    let note = find_to_change(write, note, guard).await?;
    uncite(write, &note).await?;
    sqlx::query!("delete from notes where workspace_id = $1 and ref = $2", write.workspace_id, note.r#ref)
        .execute(&mut *write.connection)
        .await?;
    write.changes.add(Subject::Note, [note.r#ref]);
    Ok(())
}

async fn find_to_change(write: &mut Write<'_>, note: Uuid, guard: &Preconditions) -> Result<Note> {
    let note =
        find(write.connection, write.workspace_id, note).await?.ok_or_else(|| Error::not_found("note"))?;
    guard.check(note.revision()).map(|()| note)
}

pub async fn find_readable(caller: &Caller, note: Uuid) -> Result<Option<Note>> {
    let mut connection = caller.tenant().warm_connection().await?;
    let found = find(&mut connection, caller.workspace_id(), note).await;
    Ok(connection.finish(found)?.filter(|note| may_read(caller, note.made_by.as_deref())))
}

async fn find(
    connection: &mut sqlx::PgConnection,
    workspace_id: Uuid,
    note: Uuid,
) -> sqlx::Result<Option<Note>> {
    sqlx::query_scalar!(
        r#"select notes as "note!: Note" from notes where workspace_id = $1 and ref = $2"#,
        workspace_id,
        note
    )
    .fetch_optional(connection)
    .await
}

/// The note of this kind that an action made from this excerpt, while it exists.
pub async fn made_from(write: &mut Write<'_>, excerpt: Uuid, kind: NoteKind) -> Result<Option<Uuid>> {
    let note = sqlx::query_scalar!(
        "select ref from notes where workspace_id = $1 and made_from = $2 and kind = $3",
        write.workspace_id,
        excerpt,
        kind as NoteKind,
    );
    Ok(note.fetch_optional(&mut *write.connection).await?)
}

pub async fn list(caller: &Caller, filter: NoteFilter, paging: PagingOfTexts<Uuid>) -> Result<Page<Note>> {
    let notes = sqlx::query!(
        r#"select notes as "note!: Note" from notes
           where workspace_id = $1 and ref > $2
               and ($4::note_kind is null or kind = $4) and ($5::question_status is null or status = $5)
           order by ref limit $3"#,
        caller.workspace_id(),
        paging.after,
        paging.rows_to_fetch(),
        filter.kind as Option<NoteKind>,
        filter.status as Option<QuestionStatus>,
    );
    paging.fetch(caller.tenant(), notes.map(|row| (row.note.r#ref, row.note)), Note::bytes).await
}
