-- Tools that members wrote: see "Custom tools" in docs/architecture.md.

create table custom_tools (
    workspace_id uuid not null references workspaces on delete cascade,
    -- The member's id, or the workspace's own.
    holder_id uuid not null,
    name text collate "C" not null,
    user_id uuid check (user_id = holder_id),
    -- New with every install.
    version uuid not null,
    source text not null,
    -- Both JSON: what the tool says of itself, and which of its permissions it has.
    details text not null,
    granted text not null,
    primary key (workspace_id, holder_id, name),
    foreign key (workspace_id, user_id) references members on delete cascade
);

-- A tool has a folder for each member, so that it carries nothing from one to another.
create table tool_files (
    workspace_id uuid not null,
    user_id uuid not null,
    -- The tool's place and name.
    folder text collate "C" not null,
    path text collate "C" not null,
    content bytea not null,
    primary key (workspace_id, user_id, folder, path),
    foreign key (workspace_id, user_id) references members on delete cascade
);

-- A member's past runs and saved arguments in the playground.
create table playground_entries (
    workspace_id uuid not null,
    user_id uuid not null,
    id uuid not null,
    is_preset boolean not null,
    -- JSON.
    entry text not null,
    primary key (workspace_id, user_id, id),
    foreign key (workspace_id, user_id) references members on delete cascade
);
