-- A member's conversations: see "Conversations" in docs/architecture.md.

-- Every write takes this row's lock, so events become visible in the order of their numbers.
create table conversations (
    workspace_id uuid not null,
    id uuid not null,
    user_id uuid not null,
    title text not null,
    -- New with every turn. Conversations are listed by it.
    revision uuid not null,
    created_at timestamptz not null default now(),
    updated_at timestamptz not null default now(),
    bytes bigint not null default 0,
    -- The columns from here on sum the log up. Each integer is the number of an event.
    last integer not null default 0,
    -- The deltas up to here are repeated by a whole message.
    settled integer not null default 0,
    -- Messages that the model has yet to get.
    waiting integer[] not null default '{}',
    -- The turn under way, its latest step, and until when its node answers for it.
    turn integer,
    step integer,
    leased_until timestamptz,
    is_cancelled boolean not null default false,
    -- The call that waits for the member.
    asking integer,
    primary key (workspace_id, id),
    foreign key (workspace_id, user_id) references members on delete cascade
) with (fillfactor = 70);

-- The predicate has the same purpose as that of `sources_by_key`.
create index conversations_by_member on conversations (workspace_id, user_id, revision) where revision is not null;

-- Rows are only ever added.
create table conversation_events (
    workspace_id uuid not null,
    conversation_id uuid not null,
    number integer not null,
    at bigint not null,
    is_delta boolean not null,
    -- JSON as text, because jsonb refuses \u0000.
    event text not null,
    primary key (workspace_id, conversation_id, number),
    foreign key (workspace_id, conversation_id) references conversations on delete cascade
);

-- Pages the history without a look at the many deltas.
create index conversation_history on conversation_events (workspace_id, conversation_id, number) where not is_delta;

create type logged_event as (number integer, at bigint, event text);
