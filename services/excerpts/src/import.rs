//! An import, of a file or through the Readwise API: one sync over any number of sources, stored in rounds so that
//! it holds the text of only one. Each round is a batch, a plan and a write like any other.

use std::collections::BTreeMap;
use std::mem::take;
use std::sync::Arc;

use excerpta_foundation::Result;
use excerpta_foundation::body::MAX_SMALL_BYTES;
use excerpta_foundation::changes::{Locator, Subject};
use excerpta_foundation::heavy::{map_on_all_cores, run_heavy};
use excerpta_foundation::write::Write;
use foldhash::{HashMap, HashSet};
use serde_json::value::{RawValue, to_raw_value};
use uuid::Uuid;

use crate::batch::{Batch, Item};
use crate::plan::{Plan, Survey};
use crate::provider::Ids;
use crate::roster::Roster;
use crate::source::Details;
use crate::store::located::Marks;
use crate::store::walk::{Walk, Walked};
use crate::store::write::{self, Author, Rows};
use crate::store::{survey, texts};
use crate::sync::HEAVY_PLACES;

/// The provider of a sync that may write to any plugin's sources. Its lock is that of them all.
pub const ALL_PLUGINS: &str = "@excerpta";

pub struct Import {
    provider: Writer,
    sync_id: Uuid,
    dry_run: bool,
    pub inserted: i32,
    pub updated: i32,
    /// The sources and excerpts of earlier rounds.
    seen: HashSet<Uuid>,
    new_refs: HashMap<Uuid, Uuid>,
}

/// A provider that an import writes for.
#[derive(Clone)]
pub struct Writer {
    plugin_id: String,
    ids: Ids,
    /// No round repeats an excerpt, so without this none needs to be looked for.
    had_sources: bool,
}

/// Its key and details must break no rule.
#[derive(Clone)]
pub struct Shelf {
    pub key: String,
    pub details: Details,
    /// Stays with the source until another write changes it.
    pub fingerprint: Option<Uuid>,
}

pub struct Row {
    pub line: u64,
    pub shelf: Arc<Shelf>,
    /// Well-formed JSON, which is checked as an item.
    pub item: String,
    /// Its ref where it was exported.
    pub former_ref: Option<Uuid>,
    pub removed: bool,
    pub hidden: bool,
    pub tags: Vec<String>,
}

/// Why a row was left out.
pub enum Refusal {
    BrokenRule(String),
    Repeated,
    SourceErased,
}

/// The good rows of one source in one round.
struct Group {
    id: Uuid,
    shelf: Arc<Shelf>,
    is_first: bool,
    lines: Vec<u64>,
    items: Vec<(Item, bool)>,
    marks: Vec<Marks>,
}

impl Import {
    pub async fn begin(write: &mut Write<'_>, plugin_id: &str, label: &str, dry_run: bool) -> Result<Self> {
        let provider = Writer::register(write, plugin_id, label, None, dry_run).await?;
        if plugin_id == ALL_PLUGINS {
            write::lock(write.connection, write.workspace_id, plugin_id).await?;
        }
        let (seen, new_refs) = Default::default();
        Ok(Self { provider, sync_id: Uuid::now_v7(), dry_run, inserted: 0, updated: 0, seen, new_refs })
    }

    pub fn writer(&self) -> Writer {
        self.provider.clone()
    }

    /// The ref that an exported one has here.
    pub fn new_ref(&self, former: Uuid) -> Uuid {
        self.new_refs.get(&former).copied().unwrap_or(former)
    }

    /// What the importing provider has in the sources with these keys.
    pub async fn stored(&self, write: &mut Write<'_>, keys: &[&str]) -> Result<Vec<Walked>> {
        let sources: Vec<Uuid> = keys.iter().map(|key| self.provider.ids.source(key)).collect();
        let (mut walk, mut stored) =
            (Walk::begin(write.connection, write.workspace_id, Some(&sources)).await?, Vec::new());
        while let Some(window) = walk.next(write.connection).await? {
            stored.extend(window);
        }
        Ok(stored)
    }

    /// Stores a round, and gives the lines that it left out.
    pub async fn add(
        &mut self,
        write: &mut Write<'_>,
        writer: &Writer,
        rows: Vec<Row>,
    ) -> Result<Vec<(u64, Refusal)>> {
        let is_heavy = rows.len() > HEAVY_PLACES
            || rows.iter().map(|row| row.item.len()).sum::<usize>() > MAX_SMALL_BYTES;
        let mut refusals = Vec::new();
        let mut groups = run_heavy(is_heavy, || self.group(writer.ids, rows, &mut refusals));
        let sources: Vec<Uuid> = groups.iter().map(|group| group.id).collect();
        let items = groups.iter().filter(|_| writer.had_sources).flat_map(|group| &group.items);
        let excerpts: Vec<Uuid> = items.map(|(item, _)| item.excerpt).collect();
        let found = survey::for_import(write.connection, write.workspace_id, &sources, &excerpts).await?;
        // An export is exact. Other files may just lack a column.
        if self.provider.plugin_id != ALL_PLUGINS {
            keep_absent_fields(write, writer.ids, &mut groups, &found).await?;
        }

        let (plan, marks) = run_heavy(is_heavy, || plan(groups, found, &mut refusals));
        self.inserted += plan.counts.inserted;
        self.updated += plan.counts.updated;
        if self.dry_run {
            return Ok(refusals);
        }
        let marked: HashSet<Uuid> = marks.iter().map(|marks| marks.excerpt).collect();
        let marked =
            plan.rosters.iter().flat_map(Roster::locators).filter(|it| marked.contains(&it.id)).collect();
        self.store(write, writer, plan, is_heavy).await?;
        mark(write, &marks, marked).await.map(|()| refusals)
    }

    /// A round that is the body of a patch, for a source that exists.
    pub async fn patch(&mut self, write: &mut Write<'_>, key: &str, body: &str) -> Result<()> {
        let (ids, workspace_id) = (self.provider.ids, write.workspace_id);
        let (batch, source) = (Batch::patching(body, ids)?, ids.source(key));
        let found =
            survey::for_import(write.connection, workspace_id, &[source], &batch.named_excerpts()).await?;
        self.store(write, &self.provider, Plan::new(Survey::among(found, source, key), &batch), false).await
    }

    async fn store(
        &self,
        write: &mut Write<'_>,
        writer: &Writer,
        mut plan: Plan,
        is_heavy: bool,
    ) -> Result<()> {
        plan.rosters.retain(|roster| !roster.changes().is_empty() || roster.is_renamed());
        if plan.rosters.is_empty() {
            return Ok(());
        }
        if plan.needs_room() {
            write.reserve(0, plan.bytes()).await?;
        }
        let author = Author::caller(write.caller, &writer.plugin_id, None);
        let rows = run_heavy(is_heavy, || Rows::of(plan))?;
        write.changes.append(rows.store_part(write.connection, &author, self.sync_id).await?);
        Ok(())
    }

    fn group(&mut self, ids: Ids, rows: Vec<Row>, refusals: &mut Vec<(u64, Refusal)>) -> Vec<Group> {
        let (mut groups, mut indexes) = (Vec::new(), HashMap::default());
        self.seen.reserve(rows.len());
        let read = |mut row: Row| (Item::read(&take(&mut row.item), ids).map_err(Refusal::BrokenRule), row);
        let mut last: Option<(Arc<Shelf>, Uuid)> = None;
        for (item, Row { line, shelf, former_ref, removed, hidden, tags, .. }) in map_on_all_cores(rows, read)
        {
            let item = match item
                .and_then(|it| if self.seen.insert(it.excerpt) { Ok(it) } else { Err(Refusal::Repeated) })
            {
                Ok(item) => item,
                Err(refusal) => {
                    refusals.push((line, refusal));
                    continue;
                }
            };
            last.take_if(|(other, _)| !Arc::ptr_eq(other, &shelf));
            let id = last.get_or_insert_with(|| (shelf.clone(), ids.source(&shelf.key))).1;
            let index = *indexes.entry(id).or_insert_with(|| {
                let (lines, items, marks) = Default::default();
                groups.push(Group { id, shelf, is_first: self.seen.insert(id), lines, items, marks });
                groups.len() - 1
            });
            let group = &mut groups[index];
            self.new_refs.extend(former_ref.map(|former| (former, item.excerpt)));
            if hidden || !tags.is_empty() {
                group.marks.push(Marks { excerpt: item.excerpt, hidden, tags });
            }
            group.lines.push(line);
            group.items.push((item, removed));
        }
        groups
    }

    /// Gives the sync's id, if there was one.
    pub async fn finish(self, write: &mut Write<'_>) -> Result<Option<Uuid>> {
        let sync = sqlx::query_scalar!(
            "update syncs set plugin_id = $3 where workspace_id = $1 and id = $2 returning id",
            write.workspace_id,
            self.sync_id,
            self.provider.plugin_id,
        );
        Ok(sync.fetch_optional(&mut *write.connection).await?)
    }
}

/// The fields of an anchor too.
async fn keep_absent_fields(
    write: &mut Write<'_>,
    ids: Ids,
    groups: &mut [Group],
    found: &[Roster],
) -> Result<()> {
    let entries = found
        .iter()
        .flat_map(|roster| roster.entries().map(|entry| (entry.excerpt, (roster.source.id, entry))));
    let entries: HashMap<_, _> = entries.collect();
    let changed = groups.iter_mut().flat_map(|group| &mut group.items).filter_map(|(item, _)| {
        let (source_id, entry) =
            entries.get(&item.excerpt).filter(|(_, entry)| entry.digest != item.digest)?;
        Some((item, (*source_id, entry.state.text)))
    });
    let (mut items, addresses): (Vec<_>, Vec<_>) = changed.unzip();
    let fill_in = |index: usize, stored: &[u8]| {
        let (mut fields, mut given) = (fields_of(stored)?, fields_of(&items[index].text)?);
        let anchor = fields.get("anchor").zip(given.get("anchor")).and_then(|(stored, given)| {
            let [stored, given] = [stored, given]
                .map(|anchor| serde_json::from_str::<BTreeMap<String, &RawValue>>(anchor.get()).ok());
            to_raw_value(&stored?.into_iter().chain(given?).collect::<BTreeMap<_, _>>()).ok()
        });
        given.extend(anchor.as_deref().map(|anchor| ("anchor".into(), anchor)));
        fields.extend(given);
        // Two anchors together may be too large.
        if let Ok(merged) = Item::read(&serde_json::to_string(&fields)?, ids) {
            *items[index] = merged;
        }
        Ok(())
    };
    texts::visit(write.connection, write.workspace_id, &addresses, fill_in).await
}

/// Those that are not `null`.
fn fields_of(object: &[u8]) -> serde_json::Result<BTreeMap<String, &RawValue>> {
    let fields: BTreeMap<String, Option<&RawValue>> = serde_json::from_slice(object)?;
    Ok(fields.into_iter().filter_map(|(name, value)| Some((name, value?))).collect())
}

fn plan(groups: Vec<Group>, found: Vec<Roster>, refusals: &mut Vec<(u64, Refusal)>) -> (Plan, Vec<Marks>) {
    let mut found: HashMap<Uuid, Roster> =
        found.into_iter().map(|roster| (roster.source.id, roster)).collect();
    let (mut targets, mut parts, mut marks, mut fingerprints) =
        (Vec::new(), Vec::new(), Vec::new(), Vec::new());
    for group in groups {
        let target = found.remove(&group.id).unwrap_or_else(|| Roster::unwritten(group.id, &group.shelf.key));
        if target.source.is_erased {
            refusals.extend(group.lines.iter().map(|line| (*line, Refusal::SourceErased)));
            continue;
        }
        let sets_details = group.is_first || target.source.revision.is_none();
        parts.push((sets_details.then(|| group.shelf.details.clone()), group.items));
        targets.push(target);
        marks.extend(group.marks);
        fingerprints.push(group.shelf.fingerprint);
    }
    let mut plan = Plan::spanning(targets, found.into_values().collect(), &Batch::importing(parts));
    for (target, fingerprint) in plan.rosters.iter_mut().zip(fingerprints) {
        target.source.fingerprint = fingerprint;
    }
    (plan, marks)
}

async fn mark(write: &mut Write<'_>, marks: &[Marks], mut locators: Vec<Locator>) -> Result<()> {
    if !marks.is_empty() {
        write.reserve(0, marks.iter().flat_map(|marks| &marks.tags).map(String::len).sum()).await?;
        let marked = sqlx::query_scalar!(
            r#"select mark_unmarked($1, $2) as "ref!""#,
            write.workspace_id,
            marks as &[Marks]
        );
        let marked: HashSet<Uuid> = marked.fetch_all(&mut *write.connection).await?.into_iter().collect();
        locators.retain(|locator| marked.contains(&locator.id));
        write.changes.add(Subject::Excerpt, locators);
    }
    Ok(())
}

impl Writer {
    pub fn source_id(&self, key: &str) -> Uuid {
        self.ids.source(key)
    }

    pub fn ref_of(&self, external_id: &str) -> Uuid {
        self.ids.excerpt(external_id)
    }

    /// It takes the provider's lock. One that the workspace has already stays as it is.
    pub async fn register(
        write: &mut Write<'_>,
        plugin_id: &str,
        label: &str,
        open_url: Option<&str>,
        dry_run: bool,
    ) -> Result<Self> {
        if !dry_run {
            sqlx::query!(
                "insert into providers (workspace_id, plugin_id, label, open_url) values ($1, $2, $3, $4)
                 on conflict do nothing",
                write.workspace_id,
                plugin_id,
                label,
                open_url,
            )
            .execute(&mut *write.connection)
            .await?;
        }
        let hash_key = sqlx::query_scalar!(
            "select hash_key from providers where workspace_id = $1 and plugin_id = $2 for no key update",
            write.workspace_id,
            plugin_id,
        );
        let hash_key = hash_key.fetch_optional(&mut *write.connection).await?.unwrap_or_else(Uuid::new_v4);
        // A statement of its own, so that it sees what was written until the lock was won.
        let source = sqlx::query!(
            "select id from sources where workspace_id = $1 and plugin_id = $2 and key is not null limit 1",
            write.workspace_id,
            plugin_id,
        );
        let had_sources = source.fetch_optional(&mut *write.connection).await?.is_some();
        Ok(Self { plugin_id: plugin_id.into(), ids: Ids::keyed_by(hash_key), had_sources })
    }
}
