-- Decks, cards and card sessions. The service reads whole rows of `cards`, so a new column goes last.
--
-- A predicate such as `where type is not null` is always true. It keeps the planner from using that
-- index for a lookup by another key, which looks as cheap while statistics are stale.

create table decks (
    workspace_id uuid not null references workspaces on delete cascade,
    id uuid not null,
    created_at bigint not null,
    updated_at bigint not null,
    -- Each card that arrives takes the next position, and none is given out twice.
    next_position bigint not null default 0,
    card_count integer not null default 0,
    -- What its cards count for in the quota.
    card_bytes bigint not null default 0,
    version integer not null default 1,
    name text collate "C" not null,
    description text not null,
    primary key (workspace_id, id)
) with (fillfactor = 80);

-- Finds the deck that is named after a source.
create index decks_by_name on decks (workspace_id, name, id) where name is not null;

create type card_type as enum ('qa', 'boolean', 'cloze', 'single-choice', 'multiple-choice');

create type card_difficulty as enum ('foundation', 'standard', 'advanced');

-- A batch fills this table and the next, so they have no foreign keys.
create table cards (
    workspace_id uuid not null,
    id uuid not null,
    deck_id uuid not null,
    position bigint not null,
    created_at bigint not null,
    updated_at bigint not null,
    version integer not null,
    type card_type not null,
    difficulty card_difficulty not null,
    -- JSON as text, which keeps the order of keys and the spelling of numbers.
    prompt text not null,
    detail text,
    data text not null,
    "references" text not null,
    tags text[] not null,
    -- The refs among its references.
    cites uuid[] not null,
    -- The excerpt that the flashcard action made it from.
    made_from uuid,
    primary key (workspace_id, id)
);

-- Lists a deck's cards, and finds those that a member has not started.
create index cards_by_deck on cards (workspace_id, deck_id, position) where deck_id is not null;

create index cards_by_type on cards (workspace_id, type, id) where type is not null;

-- An action that is run again finds its card.
create unique index cards_by_origin on cards (workspace_id, made_from) where made_from is not null;

-- The `tags` of cards, the other way round.
create table card_tags (
    workspace_id uuid not null,
    card_id uuid not null,
    tag text collate "C" not null,
    primary key (workspace_id, tag, card_id)
);

-- Counts cards into a deck, and gives the first of their positions, or null if there is no such deck.
create function take_positions(workspace uuid, deck uuid, arrivals integer, bytes bigint) returns bigint
language sql as $$
    update decks
    set card_count = card_count + arrivals, next_position = next_position + arrivals, card_bytes = card_bytes + bytes
    where workspace_id = workspace and id = deck
    returning next_position - arrivals
$$;

-- Deletes the rows that find a card by its tags and citations, each by its key.
create function unindex_card(workspace uuid, card uuid, tags text[], cites uuid[]) returns void
language plpgsql as $$
declare
    former_tag text collate "C";
begin
    foreach former_tag in array tags loop
        delete from card_tags where workspace_id = workspace and tag = former_tag and card_id = card;
    end loop;
    perform uncite(workspace, card, cites) where cites <> '{}';
end
$$;

create type card_session_mode as enum ('manual', 'ai');

create type card_session_status as enum ('open', 'completed', 'cancelled');

create table card_sessions (
    workspace_id uuid not null,
    id uuid not null,
    -- When the plugin opened it, or a user last did anything in it.
    active_at timestamptz not null default now(),
    mode card_session_mode not null,
    status card_session_status not null default 'open',
    deck_id uuid,
    plugin_id text collate "C" not null,
    title text,
    content text not null,
    "references" text not null,
    card_ids uuid[] not null default '{}',
    primary key (workspace_id, id),
    foreign key (workspace_id, plugin_id) references installations on delete cascade
);

create unique index one_open_session on card_sessions (workspace_id, plugin_id) where status = 'open';

-- An open session lapses once nobody has touched it for an hour, or its plugin may not go on.
create view live_card_sessions as
    select workspace_id, id, plugin_id, title from card_sessions join installations using (workspace_id, plugin_id)
    where status = 'open' and active_at >= now() - interval '1 hour'
        and enabled and (mode <> 'ai' or 'ai:flashcardGeneration' = any(granted));

-- Makes a lapse final: before a new session opens, and when an installation changes.
create function cancel_lapsed_sessions(workspace uuid, plugin text) returns void language plpgsql as $$
declare
    lapsed uuid;
begin
    select id into lapsed from card_sessions session
    where workspace_id = workspace and plugin_id = plugin and status = 'open'
        and not exists (select from live_card_sessions where workspace_id = workspace and id = session.id);
    if found then
        update card_sessions set status = 'cancelled' where workspace_id = workspace and id = lapsed and status = 'open';
    end if;
end
$$;
