-- What each member has studied: see "How reviews are stored" in docs/architecture.md.

create type rating as enum ('again', 'hard', 'good', 'easy');

create type study_state as enum ('new', 'learning', 'review', 'relearning');

-- Where a member stands with a card after a review.
create type memory as (
    state study_state,
    review_count integer,
    lapses integer,
    reviewed_at bigint,
    due bigint,
    stability real,
    difficulty real
);

-- A member has a row for a card once they have reviewed or suspended it, which starts the card.
create table schedules (
    workspace_id uuid not null,
    card_id uuid not null,
    user_id uuid not null,
    deck_id uuid not null,
    suspended boolean not null,
    -- Null before the first review.
    memory memory,
    -- The memory's `due`, unless the card is suspended.
    queued_for bigint,
    primary key (workspace_id, card_id, user_id)
);

-- The due queue of a workspace and of a deck. Each predicate is one that only that query states.
create index schedules_due on schedules (workspace_id, user_id, queued_for, card_id)
    where queued_for is not null and not suspended;

create index schedules_due_in_deck on schedules (workspace_id, user_id, deck_id, queued_for, card_id)
    where queued_for is not null and deck_id is not null;

create index schedules_suspended on schedules (workspace_id, user_id, card_id) where suspended;

create table reviews (
    workspace_id uuid not null,
    card_id uuid not null,
    user_id uuid not null,
    id uuid not null,
    -- The deck whose daily limit a first review counts against.
    deck_id uuid not null,
    -- From 1, for each member and card.
    number integer not null,
    rating rating not null,
    -- As this review left it. Undoing the next review goes back to it.
    memory memory not null,
    primary key (workspace_id, card_id, user_id, number)
);

-- A member's log.
create unique index reviews_by_id on reviews (workspace_id, user_id, id) where id is not null;

-- Counts the new cards that a member has reviewed in a deck today.
create index first_reviews on reviews (workspace_id, user_id, deck_id, ((memory).reviewed_at))
    where number = 1;

-- Sums a member's schedules in a deck, so that neither its counts nor its new cards need a scan.
create table deck_progress (
    workspace_id uuid not null,
    deck_id uuid not null,
    user_id uuid not null,
    started_count integer not null,
    suspended_count integer not null,
    -- A card is new to the member unless its position is in here.
    started int8multirange not null,
    primary key (workspace_id, deck_id, user_id),
    foreign key (workspace_id, deck_id) references decks on delete cascade
) with (fillfactor = 70);

create table study_settings (
    workspace_id uuid not null references workspaces on delete cascade,
    user_id uuid not null,
    new_cards_per_day integer not null,
    time_zone text not null,
    primary key (workspace_id, user_id)
);

create function study_settings_of(workspace uuid, member uuid)
returns table (new_cards_per_day integer, time_zone text) language sql stable as $$
    select coalesce(new_cards_per_day, 20), coalesce(time_zone, 'UTC')
    from (select) as defaults
    left join study_settings on workspace_id = workspace and user_id = member
$$;

-- What a deck holds for a member. `new_today` is as many of its new cards as the daily limit has room for.
create function deck_standing(workspace uuid, member uuid, deck uuid, card_count integer)
returns table (new_count integer, new_today integer, suspended_count integer, started int8multirange)
language sql stable as $$
    select card_count - coalesce(started_count, 0),
        case when card_count = coalesce(started_count, 0) then 0 else least(
            card_count - coalesce(started_count, 0),
            (select new_cards_per_day from study_settings_of(workspace, member)) - (
                select count(*)::integer from (
                    select from reviews
                    where workspace_id = workspace and user_id = member and deck_id = deck and number = 1
                        and (memory).reviewed_at >= (
                            select epoch_ms(date_trunc('day', now(), time_zone))
                            from study_settings_of(workspace, member)
                        )
                    limit (select new_cards_per_day from study_settings_of(workspace, member))
                ) as reviewed_today
            )
        ) end,
        coalesce(suspended_count, 0),
        coalesce(started, '{}')
    from (select) as unstudied
    left join deck_progress on workspace_id = workspace and deck_id = deck and user_id = member
$$;

-- Counts a member's schedule into its deck's progress with a `sign` of 1, or out of it with -1.
create function tally_schedule(
    workspace uuid, member uuid, deck uuid, card_position bigint, suspended boolean, sign integer
) returns void language plpgsql as $$
declare
    -- Reaches back to the card before, so that the gaps which deleted cards leave do not split `started`.
    span int8multirange := int8multirange(int8range(
        coalesce((
            select max(position) + 1 from cards
            where workspace_id = workspace and deck_id = deck and position < card_position
        ), 0),
        card_position + 1
    ));
begin
    insert into deck_progress as progress
        (workspace_id, deck_id, user_id, started_count, suspended_count, started)
    values (workspace, deck, member, sign, sign * suspended::integer, span)
    on conflict (workspace_id, deck_id, user_id) do update set
        started_count = progress.started_count + excluded.started_count,
        suspended_count = progress.suspended_count + excluded.suspended_count,
        started = case when sign > 0 then progress.started + span else progress.started - span end;
end
$$;

-- The one way to change a schedule. With no memory and not suspended, the card is new again.
create function store_schedule(workspace uuid, member uuid, card uuid, is_suspended boolean, new_memory memory)
returns void language plpgsql as $$
declare
    is_started boolean := is_suspended or new_memory is distinct from null;
    was_suspended boolean;
    deck uuid;
    card_position bigint;
begin
    select deck_id, position into deck, card_position from cards where workspace_id = workspace and id = card;

    delete from schedules where workspace_id = workspace and card_id = card and user_id = member
    returning suspended into was_suspended;

    if is_started then
        insert into schedules (workspace_id, card_id, user_id, deck_id, suspended, memory, queued_for)
        values (
            workspace, card, member, deck, is_suspended, new_memory,
            case when not is_suspended then new_memory.due end
        );
    end if;

    if not is_started or was_suspended is distinct from is_suspended then
        perform tally_schedule(workspace, member, deck, card_position, was_suspended, -1)
        where was_suspended is not null;
        perform tally_schedule(workspace, member, deck, card_position, is_suspended, 1) where is_started;
    end if;
end
$$;

-- Takes a card to the end of another deck with every member's schedule, and gives its position there.
-- With a null deck, it only counts the card out of its own.
create function move_card(workspace uuid, card uuid, new_deck uuid) returns bigint language plpgsql as $$
declare
    old_deck uuid;
    new_position bigint := take_positions(workspace, new_deck, 1);
    schedule record;
begin
    select deck_id into old_deck from cards where workspace_id = workspace and id = card;
    update decks set card_count = card_count - 1 where workspace_id = workspace and id = old_deck;

    for schedule in select user_id, suspended from schedules where workspace_id = workspace and card_id = card loop
        -- Its old position stays among the started ones: no card will have it again.
        update deck_progress
        set started_count = started_count - 1, suspended_count = suspended_count - schedule.suspended::integer
        where workspace_id = workspace and deck_id = old_deck and user_id = schedule.user_id;

        perform tally_schedule(workspace, schedule.user_id, new_deck, new_position, schedule.suspended, 1)
        where new_position is not null;
    end loop;

    if new_position is not null then
        update schedules set deck_id = new_deck where workspace_id = workspace and card_id = card;
        update cards set deck_id = new_deck, position = new_position where workspace_id = workspace and id = card;
    end if;
    return new_position;
end
$$;

-- Deletes a card and all that names it. Its deck's counts are the caller's to mend.
create function delete_card(workspace uuid, card uuid) returns void language plpgsql as $$
declare
    gone record;
begin
    delete from cards where workspace_id = workspace and id = card returning tags, cites into gone;
    perform unindex_card(workspace, card, gone.tags, gone.cites);
    delete from schedules where workspace_id = workspace and card_id = card;
    if found then
        delete from reviews where workspace_id = workspace and card_id = card;
    end if;
end
$$;
