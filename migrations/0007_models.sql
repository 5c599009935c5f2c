-- Each member's AI models, and how much of them each plugin may spend.

create type model_purpose as enum ('chat', 'flashcardGeneration');

create table model_assignments (
    workspace_id uuid not null,
    user_id uuid not null,
    purpose model_purpose not null,
    base_url text not null,
    model text not null,
    -- AES-256-GCM under the site's secret, and bound to this row's key and URL.
    sealed_key bytea,
    primary key (workspace_id, user_id, purpose),
    foreign key (workspace_id, user_id) references members on delete cascade
);

-- Outlives the installation, so that installing again gives a plugin no fresh allowance.
create table model_quotas (
    workspace_id uuid not null,
    user_id uuid not null,
    plugin_id text collate "C" not null,
    -- Null until the member sets it.
    requests_per_day integer,
    -- The day, in UTC, that `requests` counts.
    day date,
    requests integer not null default 0,
    total_requests bigint not null default 0,
    total_tokens bigint not null default 0,
    primary key (workspace_id, user_id, plugin_id),
    foreign key (workspace_id, user_id) references members on delete cascade
);

create function utc_today() returns date
    language sql stable
    return (now() at time zone 'UTC')::date;
