-- What a plugin keeps in a workspace, and the workspace's audit log.

-- Outlives the installation. What an id has written belongs to that id from that origin.
create table plugin_data (
    workspace_id uuid not null references workspaces on delete cascade,
    plugin_id text collate "C" not null,
    origin plugin_origin not null,
    stored_keys integer not null default 0,
    stored_bytes bigint not null default 0,
    primary key (workspace_id, plugin_id)
);

create table stored_values (
    workspace_id uuid not null references workspaces on delete cascade,
    plugin_id text collate "C" not null,
    key text collate "C" not null,
    revision uuid not null,
    updated_at timestamptz not null,
    -- JSON as it was sent.
    value text not null,
    primary key (workspace_id, plugin_id, key)
);

create table audit_events (
    workspace_id uuid not null references workspaces on delete cascade,
    id uuid not null,
    at timestamptz not null default now(),
    actor_id uuid not null,
    -- The member whom it concerns, if any.
    member_id uuid,
    -- The action and its details, as JSON.
    event text not null,
    primary key (workspace_id, id)
);
