-- The plugin center, which belongs to the whole site, and the device flow.

create table catalog_plugins (
    id text collate "C" primary key,
    -- Null once the account is deleted. Nobody else gets the id, because workspaces trust it.
    publisher_id uuid references users on delete set null,
    -- The highest that is approved. Without one, it is not listed.
    version text,
    install_count integer not null default 0
);

-- Ids that differ only in case would pass for one another.
create unique index catalog_ids on catalog_plugins (lower(id));

create index catalog_by_publisher on catalog_plugins (publisher_id);

create type plugin_category as enum ('sync', 'import', 'export', 'flashcards', 'ai', 'tools', 'other');

create type package_status as enum ('pending', 'approved', 'rejected', 'withdrawn');

create type package_file as (path text, sha256 text);

-- A row stays for good, so a version never names other bytes.
create table packages (
    plugin_id text collate "C" not null references catalog_plugins,
    version text not null,
    id uuid not null unique,
    submitted_at timestamptz not null default now(),
    reviewed_at timestamptz,
    status package_status not null default 'pending',
    size integer not null,
    sha256 text not null,
    comment text,
    name text not null,
    description text not null,
    permissions permission[] not null,
    keywords text[] not null,
    categories plugin_category[] not null,
    -- These six are null once it is withdrawn.
    manifest text,
    readme_html text,
    changelog_html text,
    renderer text,
    files package_file[],
    zip bytea,
    primary key (plugin_id, version)
);

alter table packages alter zip set storage external;

create index review_queue on packages (id) where status = 'pending';

-- Grows whenever the listed plugins change, so that a node knows when to read them again.
alter table site add catalog_revision bigint not null default 0;

create table publishing_tokens (
    user_id uuid not null references users on delete cascade,
    id uuid not null,
    name text not null,
    created_at timestamptz not null default now(),
    expires_at timestamptz,
    last_used_at timestamptz,
    primary key (user_id, id)
);

create type device_request_status as enum ('pending', 'approved', 'denied');

create table device_requests (
    user_code text primary key,
    -- A keyed hash, so that the database holds nothing to redeem.
    device_code_proof text not null unique,
    plugin_id text not null,
    device_name text,
    status device_request_status not null default 'pending',
    expires_at timestamptz not null,
    polled_at timestamptz,
    -- The token that its approval made.
    approved_in uuid,
    token_id uuid
);
