-- The change log, which the feed and the search index follow: see "The change log" in docs/architecture.md.

create type change_subject as enum ('excerpt', 'note', 'deck', 'card');

-- A workspace's changes are numbered from 1 without a gap. It has a row from its first change on.
create table change_logs (
    workspace_id uuid primary key references workspaces on delete cascade,
    last bigint not null,
    -- How far the search index has come, and how far the log has expired.
    indexed bigint not null default 0,
    forgotten bigint not null default 0,
    -- When the indexer should next come. Null while it has nothing to do.
    index_due_at timestamptz,
    -- When the oldest change that is still kept was made.
    oldest_at timestamptz
) with (fillfactor = 50);

-- The indexer's queue, and expiry's. Most writes change neither column, and so neither index.
create index change_logs_to_index on change_logs (index_due_at) where index_due_at is not null;
create index change_logs_to_expire on change_logs (oldest_at) where oldest_at is not null;

-- A run of changes to things of one subject and one group, such as the excerpts of a source.
create table changes (
    workspace_id uuid not null,
    -- The number of its last entry.
    last bigint not null,
    changed_at timestamptz not null default clock_timestamp(),
    group_id uuid not null,
    subject change_subject not null,
    -- False where nothing that a search looks at has changed.
    is_searched boolean not null,
    -- For each thing, 4 bytes of place and 16 of id.
    entries bytea not null,
    primary key (workspace_id, last)
);

-- Ids do not compress, and a run always fits in a page.
alter table changes alter entries set storage plain;

create type change_run as (subject change_subject, group_id uuid, entries bytea, is_searched boolean);

-- Held from before a change is dated until it commits. A reader that goes by those dates waits for it.
create function log_lock_of(workspace uuid) returns bigint
    language sql immutable
    return uuid_hash_extended(workspace, 1);

-- A transaction's last step. It holds the log's row until it commits, so changes become visible in the
-- order of their numbers and no reader passes over one.
create function log_changes(workspace uuid, runs change_run[]) returns void language plpgsql as $$
declare
    run change_run;
    total integer := 0;
    number bigint;
begin
    foreach run in array runs loop
        total := total + length(run.entries) / 20;
    end loop;
    if total = 0 then
        return;
    end if;

    perform pg_advisory_xact_lock(log_lock_of(workspace));
    insert into change_logs as log (workspace_id, last, index_due_at, oldest_at)
    values (workspace, total, now(), now())
    on conflict (workspace_id) do update set
        last = log.last + total,
        index_due_at = coalesce(log.index_due_at, excluded.index_due_at),
        oldest_at = coalesce(log.oldest_at, excluded.oldest_at)
    returning last - total into number;

    foreach run in array runs loop
        number := number + length(run.entries) / 20;
        insert into changes (workspace_id, last, group_id, subject, entries, is_searched)
        values (workspace, number, run.group_id, run.subject, run.entries, run.is_searched);
    end loop;
end
$$;
