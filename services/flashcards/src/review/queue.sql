-- A page of the due queue of workspace $1 and member $2, in deck $3 or in all, at time $4, after the
-- key ($5, $6, $7). Each branch follows an index and stops at the page's end.
select due as "due!", id as "id!", position as "position!", memory as "memory: Memory",
    (select cards from cards where workspace_id = $1 and id = card_id) as "card!: Card"
from (
    (
        select queued_for as due, card_id as id, 0::bigint as position, card_id, memory from schedules
        where $3::uuid is null and workspace_id = $1 and user_id = $2 and not suspended
            and queued_for <= $4 and (queued_for, card_id) > ($5, $6)
        order by queued_for, card_id limit $8
    ) union all (
        select queued_for, card_id, 0, card_id, memory from schedules
        where workspace_id = $1 and user_id = $2 and deck_id = $3
            and queued_for <= $4 and (queued_for, card_id) > ($5, $6)
        order by queued_for, card_id limit $8
    ) union all (
        select 9223372036854775807, deck.id, today.position, today.id, null
        from (
            select id, card_count, next_position from decks
            where workspace_id = $1
                and id between coalesce($3, '00000000-0000-0000-0000-000000000000')
                    and coalesce($3, 'ffffffff-ffff-ffff-ffff-ffffffffffff')
                and ($5 < 9223372036854775807 or id >= $6)
            order by id
        ) as deck,
        deck_standing($1, $2, deck.id, deck.card_count) as standing,
        lateral (
            select unstarted.*
            from (
                (
                    select first, last from new_runs
                    where workspace_id = $1 and deck_id = deck.id and user_id = $2 order by first
                ) union all (
                    select 0, null
                    where not exists (select from new_runs where workspace_id = $1 and deck_id = deck.id and user_id = $2)
                )
            ) as run,
            lateral (
                select id, position from cards
                where workspace_id = $1 and deck_id = deck.id
                    and position between run.first and coalesce(run.last, deck.next_position)
                order by position
            ) as unstarted
            limit standing.new_today
        ) as today
        where (9223372036854775807, deck.id, today.position) > ($5, $6, $7)
    )
    limit $8
) as queue
