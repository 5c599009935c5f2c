//! Takes a sync back, by a sync of its own. Old text is still where it was, so it writes none.

use anyhow::Context;
use excerpta_foundation::caller::{Allowed, Editor};
use excerpta_foundation::error::Kind;
use excerpta_foundation::heavy::{Turn, run_heavy};
use excerpta_foundation::{Error, Result};
use foldhash::HashMap;
use sqlx::{Connection, PgConnection};
use uuid::Uuid;

use super::trail::{self, Step, Trail};
use crate::batch;
use crate::plan::{BYTES_OF_A_CHANGE, Counts, Plan, Reversal};
use crate::provider::Ids;
use crate::roster::{Entry, PLACES_PER_BLOCK, Roster};
use crate::store::write::{self, Author, Rows};
use crate::store::{survey, texts};
use crate::sync::{self, HEAVY_PLACES};

/// Gives its counts and, unless it is a dry run, its own id.
pub async fn undo(editor: &Allowed<Editor>, sync_id: Uuid, dry_run: bool) -> Result<(Counts, Option<Uuid>)> {
    let sync = sqlx::query!(
        r#"select plugin_id, inserted + updated + deleted as "size!",
               (select hash_key from providers where workspace_id = $1 and plugin_id = s.plugin_id) as "hash_key!", undoes
           from syncs s where workspace_id = $1 and id = $2"#,
        editor.workspace_id(),
        sync_id,
    );
    let sync = editor.tenant().fetch_all(sync).await?.pop().ok_or_else(|| Error::not_found("sync"))?;
    let _front = Ids::keyed_by(sync.hash_key).wait_in_line().await;
    let turn = Turn::wait_if(sync.size.unsigned_abs() as usize > HEAVY_PLACES).await?;
    editor.renewed().await?;

    let author = Author::caller(editor, &sync.plugin_id, Some(sync_id));
    let mut connection = editor.tenant().warm_connection().await?;
    let undone = async {
        // A full workspace can take a plugin's sync back, but not go back and forth without end.
        if sync.undoes.is_some() {
            editor
                .tenant()
                .reserve(&mut connection, sync.size.unsigned_abs() as usize * BYTES_OF_A_CHANGE)
                .await?;
        }
        undo_on(&mut connection, &author, sync_id, dry_run).await
    }
    .await;
    editor.tenant().announce_changes();
    sync::disconnect(connection, turn, undone)
}

async fn undo_on(
    connection: &mut PgConnection,
    author: &Author<'_>,
    sync_id: Uuid,
    dry_run: bool,
) -> Result<(Counts, Option<Uuid>)> {
    let workspace_id = author.workspace_id;
    let mut transaction = connection.begin().await?;
    write::lock(&mut transaction, workspace_id, author.plugin_id).await?;
    let Trail { steps, details } = trail::whole(&mut transaction, workspace_id, sync_id).await?;
    if steps.is_empty() {
        // It was erased or has expired while this call waited.
        return Err(Error::not_found("sync"));
    }
    let is_heavy = steps.len() > HEAVY_PLACES;

    let excerpts: Vec<Uuid> = steps.iter().map(|step| step.excerpt).collect();
    let left =
        steps.iter().filter_map(|step| step.before.filter(|before| before.source_id != step.after.source_id));
    let left = left.map(|spot| (spot.source_id, spot.place / PLACES_PER_BLOCK)).unzip();
    let mut rosters = survey::holding(&mut transaction, workspace_id, &excerpts, &left).await?;
    let current = run_heavy(is_heavy, || current_entries(&rosters, &steps))?;
    let changed = count_changed(&mut transaction, workspace_id, &steps, &current).await?;
    if changed > 0 {
        let undos = sqlx::query!(
            "select id from syncs where workspace_id = $1 and undoes = $2 limit 1",
            workspace_id,
            sync_id
        );
        let detail = match undos.fetch_optional(&mut *transaction).await? {
            Some(undo) => {
                format!("It was undone by the sync {}, and its excerpts are not as it left them.", undo.id)
            }
            None => format!(
                "{changed} of its {} excerpts have changed since. Undo the later syncs of those sources first.",
                steps.len()
            ),
        };
        return Err(Error::new(Kind::Conflict, "sync_superseded", detail));
    }
    let reversals = reversals(&mut transaction, workspace_id, &steps, &current).await?;

    for source in rosters.iter_mut().map(|roster| &mut roster.source) {
        if let Some(change) = details.get(&source.id).filter(|change| change.after == source.details) {
            source.details = change.before.clone();
        }
    }
    let plan = run_heavy(is_heavy, || Plan::undoing(rosters, &reversals))?;
    let counts = plan.counts;
    if dry_run || !plan.changes_excerpts() {
        transaction.rollback().await?;
        return Ok((counts, None));
    }
    let stored = run_heavy(is_heavy, || Rows::of(plan))?.store(&mut transaction, author).await?;
    let id = stored.context("an undo was overtaken under its lock")?;
    transaction.commit().await?;
    Ok((counts, Some(id)))
}

/// For each step, the source that holds its excerpt now, and its entry there.
fn current_entries(rosters: &[Roster], steps: &[Step]) -> anyhow::Result<Vec<(Uuid, Entry)>> {
    let entries = rosters
        .iter()
        .flat_map(|roster| roster.entries().map(|entry| (entry.excerpt, (roster.source.id, entry))));
    let entries: HashMap<_, _> = entries.collect();
    steps
        .iter()
        .map(|step| entries.get(&step.excerpt).copied().context("a synced excerpt is in no source"))
        .collect()
}

/// An excerpt that was edited and then edited back is as the sync left it, though its text is stored twice.
async fn count_changed(
    connection: &mut PgConnection,
    workspace_id: Uuid,
    steps: &[Step],
    current: &[(Uuid, Entry)],
) -> Result<usize> {
    let (mut changed, mut rewritten, mut digests) = (0, Vec::new(), Vec::new());
    for (Step { after, .. }, (source_id, entry)) in steps.iter().zip(current) {
        if (*source_id, entry.state.removed) != (after.source_id, after.state.removed) {
            changed += 1;
        } else if entry.state.text != after.state.text {
            rewritten.push(after.text());
            digests.push(entry.digest);
        }
    }
    let as_left =
        texts::read(connection, workspace_id, &rewritten, |_, text| batch::digest_of_stored(text)).await?;
    Ok(changed + as_left.iter().zip(&digests).filter(|(as_left, now)| as_left != now).count())
}

async fn reversals(
    connection: &mut PgConnection,
    workspace_id: Uuid,
    steps: &[Step],
    current: &[(Uuid, Entry)],
) -> Result<Vec<Reversal>> {
    let former_text =
        |step: &Step| step.before.map(|before| before.text()).filter(|text| *text != step.after.text());
    let former_texts: Vec<_> = steps.iter().filter_map(former_text).collect();
    let digests =
        texts::read(connection, workspace_id, &former_texts, |_, text| batch::digest_of_stored(text)).await?;
    let mut digests = digests.into_iter();
    let reversals = steps.iter().zip(current).map(|(step, (_, entry))| {
        let digest = former_text(step).and_then(|_| digests.next()).unwrap_or(entry.digest);
        let mut spot = step.before.unwrap_or(step.after);
        spot.state.removed |= step.before.is_none();
        Reversal {
            source_id: spot.source_id,
            place: spot.place,
            entry: Entry { state: spot.state, digest, ..*entry },
        }
    });
    Ok(reversals.collect())
}
