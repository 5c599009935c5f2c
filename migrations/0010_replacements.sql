-- A replace that arrives a page at a time. Nothing of it counts until it is committed.

create table replacements (
    workspace_id uuid not null,
    id uuid not null,
    expires_at timestamptz not null default now() + interval '1 day',
    -- Of all its pages together.
    item_count integer not null default 0,
    text_bytes bigint not null default 0,
    plugin_id text collate "C" not null,
    key text not null,
    title text not null,
    author text,
    url text,
    -- What its commit answered, for a commit that is sent again.
    counts sync_counts,
    sync_id uuid,
    revision uuid,
    primary key (workspace_id, id),
    foreign key (workspace_id, plugin_id) references installations on delete cascade
);

-- Finds a plugin's oldest unfinished one, to make room.
create index replacements_by_plugin on replacements (workspace_id, plugin_id, id) where counts is null;

create table replacement_pages (
    workspace_id uuid not null,
    replacement_id uuid not null,
    number integer not null,
    item_count integer not null,
    text_bytes bigint not null,
    -- Each item's ref, digest and text, so that the commit parses nothing.
    packed bytea not null,
    primary key (workspace_id, replacement_id, number),
    foreign key (workspace_id, replacement_id) references replacements on delete cascade
);

alter table replacement_pages alter packed set storage external;
