-- Plugins that a workspace has installed, and their tokens.

create type permission as enum (
    'materials:read',
    'flashcards:read',
    'flashcards:write',
    'flashcards:manage',
    'ai:flashcardGeneration'
);

create type plugin_origin as enum ('own', 'catalog');

create table installations (
    workspace_id uuid not null references workspaces on delete cascade,
    plugin_id text collate "C" not null,
    name text not null,
    version text not null,
    -- JSON as text, because jsonb refuses \u0000.
    manifest text not null,
    requested permission[] not null,
    granted permission[] not null check (granted <@ requested),
    -- What an upgrade has newly asked for, until the user decides.
    pending permission[] not null default '{}',
    origin plugin_origin not null,
    enabled boolean not null default true,
    -- For a plugin with no package: the module that draws its tools' results.
    renderer text,
    installed_at timestamptz not null default now(),
    primary key (workspace_id, plugin_id)
);

-- A token works only while its row is here: revoking deletes it.
create table plugin_tokens (
    workspace_id uuid not null,
    id uuid not null,
    plugin_id text collate "C" not null,
    name text not null,
    created_by uuid not null,
    created_at timestamptz not null default now(),
    expires_at timestamptz,
    last_used_at timestamptz,
    primary key (workspace_id, id),
    foreign key (workspace_id, plugin_id) references installations on delete cascade,
    foreign key (workspace_id, created_by) references members on delete cascade
);

-- A read should not wait for the disk.
create function record_token_use(workspace uuid, token uuid) returns void language plpgsql as $$
begin
    set local synchronous_commit = off;
    update plugin_tokens set last_used_at = now() where workspace_id = workspace and id = token;
end
$$;
