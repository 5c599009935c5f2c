-- Excerpts, stored by source and in bulk: see "How excerpts are stored" in docs/architecture.md.
-- The tables that a sync fills have no foreign keys, which would cost a check for each row.

-- Outlives the installation, so that a plugin that is installed again finds what it wrote.
create table providers (
    workspace_id uuid not null references workspaces on delete cascade,
    plugin_id text collate "C" not null,
    -- Keys the hash that makes refs and source ids. It never leaves the service, so no plugin can
    -- aim an id at another's excerpt.
    hash_key uuid not null default gen_random_uuid(),
    label text not null,
    open_url text,
    primary key (workspace_id, plugin_id)
);

create table sources (
    workspace_id uuid not null,
    id uuid not null,
    -- New with every write. It is the ETag, and what a writer checks before it stores its plan.
    revision uuid not null,
    -- What the last writer knew of the whole source, which any other write clears. For a replace it is a
    -- hash of the request: the same again needs no parsing.
    fingerprint uuid,
    live_count integer not null,
    -- Places given out so far, and those of them whose excerpt has moved to another source.
    place_count integer not null,
    vacancy_count integer not null,
    chunk_count integer not null,
    -- An erased source keeps only its key, and takes no writes until this row is deleted.
    erased_at timestamptz,
    plugin_id text collate "C" not null,
    key text collate "C" not null,
    title text not null,
    author text,
    url text,
    primary key (workspace_id, id)
) with (fillfactor = 80);

-- Lists a plugin's sources by key. The predicate is always true; it keeps the planner from using
-- this index for a lookup by id, which looks as cheap while statistics are stale.
create unique index sources_by_key on sources (workspace_id, plugin_id, key) where key is not null;

-- A source's roster, 64 places to a row: each excerpt's ref, digest and state, and where its text is.
create table roster_blocks (
    workspace_id uuid not null,
    source_id uuid not null,
    number integer not null,
    entries bytea not null,
    primary key (workspace_id, source_id, number)
) with (fillfactor = 70);

-- Hashes do not compress, and a block always fits in a page.
alter table roster_blocks alter entries set storage plain;

-- The excerpts' text, about 32 kB of it to a row. A sync only appends, so old versions stay.
create table text_chunks (
    workspace_id uuid not null,
    source_id uuid not null,
    number integer not null,
    compressed bytea not null,
    primary key (workspace_id, source_id, number)
);

alter table text_chunks alter compressed set storage external;

-- Finds an excerpt by its ref. The key also catches a new id that is really a move.
create table excerpt_locations (
    workspace_id uuid not null,
    ref uuid not null,
    source_id uuid not null,
    block integer not null,
    -- The user's own marks, which no sync touches. Both are null for an excerpt that has none.
    hidden boolean,
    tags text[],
    primary key (workspace_id, ref)
);

-- Finds a block's marks without a lookup for each excerpt.
create index marked_excerpts on excerpt_locations (workspace_id, source_id, block) where tags is not null;

create type excerpt_marks as (ref uuid, hidden boolean, tags text[]);

create table syncs (
    workspace_id uuid not null,
    id uuid not null,
    -- A plugin's token made it, or else a member did, by an import or by undoing another sync.
    token_id uuid,
    user_id uuid,
    undoes uuid,
    synced_at timestamptz not null default clock_timestamp(),
    inserted integer not null,
    updated integer not null,
    deleted integer not null,
    moved integer not null,
    -- Whether a source lost more than half of its live excerpts.
    is_mass_removal boolean not null,
    plugin_id text collate "C" not null,
    primary key (workspace_id, id)
);

create index undos on syncs (workspace_id, undoes) where undoes is not null;

-- What a sync did to one source: each excerpt that it left there, before and after.
create table sync_changes (
    workspace_id uuid not null,
    sync_id uuid not null,
    source_id uuid not null,
    live_before integer not null,
    live_after integer not null,
    -- Those that were live before, and were removed or moved away.
    lost integer not null,
    steps bytea not null,
    -- Its title, author and URL before and after, if the sync changed them.
    details bytea,
    primary key (workspace_id, sync_id, source_id)
);

alter table sync_changes alter steps set storage external;

-- Lists a source's syncs. The predicate has the same purpose as that of `sources_by_key`.
create index sync_changes_by_source on sync_changes (workspace_id, source_id, sync_id)
    where source_id is not null;

create function is_most(lost integer, live_before integer) returns boolean
    language sql immutable
    return lost > live_before / 2;

create type synced_source as (key text, title text, live_before integer, live_after integer, lost integer);
