-- People and the workspaces they share. Tables that have a workspace_id lead their keys with it;
-- the others belong to the whole site.

create function epoch_ms(moment timestamptz) returns bigint
    language sql immutable strict
    return floor(extract(epoch from moment - timestamptz 'epoch') * 1000);

create function from_epoch_ms(ms bigint) returns timestamptz
    language sql stable strict
    return to_timestamp(ms / 1000) + ms % 1000 * interval '1 millisecond';

create table site (
    only_row boolean primary key default true check (only_row),
    -- Derived from the secret, so that a node with another secret can tell.
    secret_proof text not null,
    -- Set for good by the first administrator, which ends the first-account link.
    claimed boolean not null default false
);

create table workspaces (
    id uuid primary key,
    name text not null,
    created_at timestamptz not null default now()
);

create table users (
    id uuid primary key,
    email text not null,
    -- The address in lower case. The service folds it, because lower() depends on the locale.
    email_key text not null constraint email_taken unique,
    name text,
    password_hash text not null,
    administrator boolean not null default false,
    home_workspace_id uuid not null references workspaces,
    created_at timestamptz not null default now()
);

-- Lets a workspace be deleted without a look at every user.
create index users_by_home on users (home_workspace_id);

create table sessions (
    user_id uuid not null references users on delete cascade,
    id uuid not null,
    created_at timestamptz not null default now(),
    expires_at timestamptz not null,
    primary key (user_id, id)
);

-- Counted here rather than in memory, so that the limits hold across nodes and restarts.
create table attempts (
    -- A keyed hash of what is counted: people type passwords into the address field.
    subject text primary key,
    count integer not null,
    forgotten_at timestamptz not null
);

create type member_role as enum ('viewer', 'editor', 'owner');

create table members (
    workspace_id uuid not null references workspaces on delete cascade,
    user_id uuid not null references users on delete cascade,
    role member_role not null,
    joined_at timestamptz not null default now(),
    primary key (workspace_id, user_id)
);

-- Lists a user's workspaces.
create index members_by_user on members (user_id, workspace_id);

create table invitations (
    workspace_id uuid not null,
    id uuid not null,
    role member_role not null,
    created_by uuid not null,
    created_at timestamptz not null default now(),
    expires_at timestamptz not null,
    primary key (workspace_id, id),
    foreign key (workspace_id, created_by) references members on delete cascade
);

-- The named workspace or else the user's own, or null if the session is over. Then their role there, if any.
create function seat_of(member uuid, session uuid, named uuid, out workspace uuid, out role member_role)
language plpgsql stable as $$
begin
    select coalesce(named, home_workspace_id) into workspace from sessions join users on users.id = user_id
    where user_id = member and sessions.id = session and expires_at > now();
    select members.role into role from members where workspace_id = workspace and user_id = member;
end
$$;
