-- The search index: see "Search" in docs/architecture.md. All of it can be made again from what it indexes.

create table search_segments (
    workspace_id uuid not null references change_logs on delete cascade,
    id uuid not null,
    -- Since when it has held the words of something that has changed.
    stale_since timestamptz,
    subject change_subject not null,
    byte_count integer not null,
    -- A bit for each document that has changed since, up to the last such.
    dead bytea not null default '',
    -- A byte for each document's length, and the bounds of each page: enough to tell which pages to read.
    lengths bytea not null,
    bounds bytea not null,
    primary key (workspace_id, subject, id)
);

alter table search_segments alter lengths set storage external, alter bounds set storage external;

create index stale_segments on search_segments (stale_since) where stale_since is not null;

-- A run of a segment's terms in order, each with the places where it occurs.
create table search_terms (
    workspace_id uuid not null,
    segment_id uuid not null,
    last_term bytea not null,
    lists bytea not null,
    primary key (workspace_id, segment_id, last_term)
) with (toast_tuple_target = 8160);

alter table search_terms alter last_term set storage plain, alter lists set storage external;

-- What a segment knows of each document besides its terms, 128 documents to a row.
create table search_pages (
    workspace_id uuid not null,
    segment_id uuid not null,
    number integer not null,
    records bytea not null,
    primary key (workspace_id, segment_id, number)
);

alter table search_pages alter records set storage plain;

-- The advisory lock of whoever changes a workspace's index.
create function index_lock_of(workspace uuid) returns bigint
    language sql immutable
    return uuid_hash_extended(workspace, 0);
