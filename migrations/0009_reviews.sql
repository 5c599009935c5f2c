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

-- The next three tables sum a member's schedules up, so that neither counts nor new cards need a scan.

create table deck_progress (
    workspace_id uuid not null,
    deck_id uuid not null,
    user_id uuid not null,
    started_count integer not null,
    suspended_count integer not null,
    review_count bigint not null,
    primary key (workspace_id, deck_id, user_id),
    foreign key (workspace_id, deck_id) references decks on delete cascade
) with (fillfactor = 70);

create table due_days (
    workspace_id uuid not null,
    deck_id uuid not null,
    user_id uuid not null,
    -- Its start in UTC, as `day_of` gives it.
    day bigint not null,
    count integer not null,
    primary key (workspace_id, deck_id, user_id, day),
    foreign key (workspace_id, deck_id) references decks on delete cascade
) with (fillfactor = 70);

-- The runs of positions that hold the cards which are new to a member. The last has no end, and a
-- member with none has not touched the deck.
create table new_runs (
    workspace_id uuid not null,
    deck_id uuid not null,
    user_id uuid not null,
    first bigint not null,
    last bigint,
    primary key (workspace_id, deck_id, user_id, first),
    foreign key (workspace_id, deck_id) references decks on delete cascade
);

create function day_of(ms bigint) returns bigint
    language sql immutable
    return ms - ms % 86400000;

create table study_settings (
    workspace_id uuid not null references workspaces on delete cascade,
    user_id uuid not null,
    new_cards_per_day integer not null,
    time_zone text not null,
    primary key (workspace_id, user_id)
);

create function study_settings_of(workspace uuid, member uuid, out new_cards_per_day integer, out time_zone text)
language plpgsql stable as $$
begin
    select own.new_cards_per_day, own.time_zone into new_cards_per_day, time_zone
    from study_settings own where workspace_id = workspace and user_id = member;
    if not found then
        new_cards_per_day := 20;
        time_zone := 'UTC';
    end if;
end
$$;

-- What a deck holds for a member. `new_today` is as many of its new cards as the daily limit has room for.
create function deck_standing(
    workspace uuid, member uuid, deck uuid, card_count integer,
    out new_count integer, out new_today integer, out suspended_count integer
) language plpgsql stable as $$
declare
    progress deck_progress;
    settings record;
    midnight bigint;
begin
    select * into progress from deck_progress where workspace_id = workspace and deck_id = deck and user_id = member;
    new_count := card_count - coalesce(progress.started_count, 0);
    suspended_count := coalesce(progress.suspended_count, 0);
    new_today := 0;
    if new_count > 0 then
        settings := study_settings_of(workspace, member);
        midnight := epoch_ms(date_trunc('day', now(), settings.time_zone));
        select least(new_count, settings.new_cards_per_day - count(*)) into new_today from (
            select from reviews
            where workspace_id = workspace and user_id = member and deck_id = deck and number = 1
                and (memory).reviewed_at >= midnight
            limit settings.new_cards_per_day
        ) as reviewed_today;
    end if;
end
$$;

-- Counts a schedule in with a `sign` of 1, or out with -1.
create function tally(schedule schedules, sign integer) returns void language plpgsql as $$
declare
    due_day bigint := day_of(schedule.queued_for);
    left_that_day integer;
begin
    insert into deck_progress as progress (workspace_id, deck_id, user_id, started_count, suspended_count, review_count)
    values (
        schedule.workspace_id, schedule.deck_id, schedule.user_id,
        sign, sign * schedule.suspended::integer, sign * coalesce((schedule.memory).review_count, 0)
    )
    on conflict (workspace_id, deck_id, user_id) do update set
        started_count = progress.started_count + excluded.started_count,
        suspended_count = progress.suspended_count + excluded.suspended_count,
        review_count = progress.review_count + excluded.review_count;

    if due_day is not null then
        insert into due_days as days (workspace_id, deck_id, user_id, day, count)
        values (schedule.workspace_id, schedule.deck_id, schedule.user_id, due_day, sign)
        on conflict (workspace_id, deck_id, user_id, day) do update set count = days.count + sign
        returning count into left_that_day;
    end if;

    if left_that_day = 0 then
        delete from due_days
        where (workspace_id, deck_id, user_id, day)
            = (schedule.workspace_id, schedule.deck_id, schedule.user_id, due_day);
    end if;
end
$$;

-- Cuts a position that is new to the member out of its run. A piece that holds no card is dropped.
create function cut_from_new(workspace uuid, deck uuid, member uuid, cut bigint) returns void
language plpgsql as $$
declare
    run_first bigint;
    run_last bigint;
begin
    delete from new_runs
    where workspace_id = workspace and deck_id = deck and user_id = member and first = (
        select max(first) from new_runs
        where workspace_id = workspace and deck_id = deck and user_id = member and first <= cut
    )
    returning first, last into run_first, run_last;

    insert into new_runs (workspace_id, deck_id, user_id, first, last)
    select workspace, deck, member, first, last
    from (values (coalesce(run_first, 0), cut - 1), (cut + 1, run_last)) as pieces (first, last)
    where last is null or last >= (
        select min(position) from cards where workspace_id = workspace and deck_id = deck and position >= first
    );
end
$$;

-- The one way to change a schedule. With no memory and not suspended, the card is new again.
create function store_schedule(workspace uuid, member uuid, card uuid, is_suspended boolean, new_memory memory)
returns void language plpgsql as $$
declare
    is_started boolean := is_suspended or new_memory is distinct from null;
    was_started boolean;
    schedule schedules;
    deck uuid;
    card_position bigint;
begin
    select deck_id, position into deck, card_position from cards where workspace_id = workspace and id = card;

    delete from schedules where workspace_id = workspace and card_id = card and user_id = member
    returning * into schedule;
    was_started := found;
    if was_started then
        perform tally(schedule, -1);
    end if;

    if is_started then
        insert into schedules (workspace_id, card_id, user_id, deck_id, suspended, memory, queued_for)
        values (
            workspace, card, member, deck, is_suspended, new_memory,
            case when not is_suspended then new_memory.due end
        )
        returning * into schedule;
        perform tally(schedule, 1);
    end if;

    if is_started and not was_started then
        perform cut_from_new(workspace, deck, member, card_position);
    elsif was_started and not is_started then
        insert into new_runs (workspace_id, deck_id, user_id, first, last)
        values (workspace, deck, member, card_position, card_position);
    end if;
end
$$;

-- Counts a card out of its deck, for every member, before it is moved or deleted.
create function leave_deck(workspace uuid, card uuid, bytes bigint) returns void language plpgsql as $$
declare
    deck uuid;
    card_position bigint;
    member uuid;
    schedule schedules;
begin
    select deck_id, position into deck, card_position from cards where workspace_id = workspace and id = card;
    update decks set card_count = card_count - 1, card_bytes = card_bytes - bytes
    where workspace_id = workspace and id = deck;

    for member in select user_id from deck_progress where workspace_id = workspace and deck_id = deck loop
        select * into schedule from schedules where workspace_id = workspace and card_id = card and user_id = member;
        if found then
            perform tally(schedule, -1);
        else
            perform cut_from_new(workspace, deck, member, card_position);
        end if;
    end loop;
end
$$;

-- Takes a card to the end of another deck with every member's schedule, if there is such a deck.
create function move_card(workspace uuid, card uuid, bytes bigint, deck uuid) returns boolean language plpgsql as $$
declare
    card_position bigint := take_positions(workspace, deck, 1, bytes);
    schedule schedules;
begin
    if card_position is null then
        return false;
    end if;
    perform leave_deck(workspace, card, bytes);
    update cards set deck_id = deck, position = card_position where workspace_id = workspace and id = card;

    for schedule in
        update schedules set deck_id = deck where workspace_id = workspace and card_id = card returning *
    loop
        perform tally(schedule, 1), cut_from_new(workspace, deck, schedule.user_id, card_position);
    end loop;
    return true;
end
$$;

-- Deletes a card and all that names it. It must have left its deck, unless that is deleted too.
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
