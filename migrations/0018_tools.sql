-- Tools that the assistant and MCP clients can call: see "Tools" in docs/architecture.md.

-- A member's token for an MCP client. It works only while its row is here.
create table client_tokens (
    workspace_id uuid not null,
    id uuid not null,
    user_id uuid not null,
    name text not null,
    may_write boolean not null,
    created_at timestamptz not null default now(),
    expires_at timestamptz,
    last_used_at timestamptz,
    primary key (workspace_id, id),
    foreign key (workspace_id, user_id) references members on delete cascade
);

-- All null for a token that is dead. Its use is kept to the minute, and a read does not wait for the disk.
create function client_of(workspace uuid, token uuid, out member uuid, out role member_role, out may_write boolean)
language plpgsql as $$
declare
    used_at timestamptz;
begin
    select t.user_id, m.role, t.may_write, t.last_used_at into member, role, may_write, used_at
    from client_tokens t join members m using (workspace_id, user_id)
    where t.workspace_id = workspace and t.id = token and (t.expires_at is null or t.expires_at > now());
    if found and (used_at is null or used_at < now() - interval '1 minute') then
        set local synchronous_commit = off;
        update client_tokens set last_used_at = now() where workspace_id = workspace and id = token;
    end if;
end
$$;

create type tool_log_line as (at bigint, is_error boolean, message text);

-- A plugin's group has the id `plugin~key`, and a member's own server `~uuid`.
create table tool_groups (
    workspace_id uuid not null,
    id text collate "C" not null,
    plugin_id text collate "C",
    user_id uuid,
    name text not null,
    description text,
    -- JSON: each tool's name, description, schema and hints. An outside server's are as it last listed them.
    tools text not null,
    -- An outside server. Without it, the tools run in the plugin's process.
    url text,
    sealed_headers bytea,
    is_failing boolean not null default false,
    -- An owner gave the URL and headers in the plugin's place. The row then outlasts the registration.
    is_overridden boolean not null default false,
    is_registered boolean not null default true,
    -- The plugin's stream of calls. Its node renews the time.
    connection_id uuid,
    connected_until timestamptz,
    log tool_log_line[] not null default '{}',
    primary key (workspace_id, id),
    check ((plugin_id is null) <> (user_id is null)),
    foreign key (workspace_id, plugin_id) references installations on delete cascade,
    foreign key (workspace_id, user_id) references members on delete cascade
);

-- A member's switches. They name no row of `tool_groups`, so that they survive a new registration.
create table tool_choices (
    workspace_id uuid not null,
    user_id uuid not null,
    group_id text collate "C" not null,
    -- Empty for the group itself.
    tool text collate "C" not null,
    enabled boolean not null,
    -- The version of the tool that may run without a question.
    allowed_version uuid,
    primary key (workspace_id, user_id, group_id, tool),
    foreign key (workspace_id, user_id) references members on delete cascade
);

-- A call on its way to a plugin and back, between nodes. Deleting it cancels it.
create table tool_calls (
    workspace_id uuid not null references workspaces on delete cascade,
    id uuid not null,
    plugin_id text collate "C" not null,
    connection_id uuid not null,
    expires_at timestamptz not null,
    tool text not null,
    -- Both JSON.
    arguments text not null,
    result text,
    primary key (workspace_id, id)
);

-- The tools whose results their plugin's module draws.
create table tool_renderers (
    workspace_id uuid not null,
    group_id text collate "C" not null,
    tool text collate "C" not null,
    plugin_id text collate "C" not null,
    primary key (workspace_id, group_id, tool),
    foreign key (workspace_id, plugin_id) references installations on delete cascade
);
