-- For member $2 of workspace $1, each day from $4 days ago to $4 days ahead. $3 is a deck, or null for all.
with days as materialized (
    select day::date as date, epoch_ms(day at time zone time_zone) as start
    from study_settings_of($1, $2),
        date_trunc('day', now() at time zone time_zone) as today,
        generate_series(today - make_interval(days => $4), today + make_interval(days => $4 + 1), '1 day') as day
), period as materialized (
    select array_agg(start order by start) as starts from days
), utc_days as materialized (
    -- `due_days` counts by these. One that lies within today or before it needs no look at its cards.
    select day_of(starts[$4 + 2]) as first_unsettled, starts[2 * $4 + 2] as finish from period
), done as (
    select width_bucket((memory).reviewed_at, (select starts from period)) as number, count(*)
    from reviews
    where workspace_id = $1 and user_id = $2 and id >= $5 and ($3::uuid is null or deck_id = $3)
    group by 1
), due as (
    -- What is overdue is due today.
    select number, sum(count)::bigint as count from (
        select $4 + 1 as number, count from due_days
        where workspace_id = $1 and user_id = $2 and ($3::uuid is null or deck_id = $3)
            and day < (select first_unsettled from utc_days)
        union all
        select greatest(width_bucket(queued_for, (select starts from period)), $4 + 1), count(*) from schedules
        where workspace_id = $1 and user_id = $2 and not suspended and ($3::uuid is null or deck_id = $3)
            and queued_for >= (select first_unsettled from utc_days) and queued_for < (select finish from utc_days)
        group by 1
    ) as parts
    group by 1
)
select date::text as "date!", coalesce(done.count, 0) as "done!", coalesce(due.count, 0) as "due!"
from (select date, row_number() over (order by date) as number from days) as numbered
left join done using (number)
left join due using (number)
where number <= 2 * $4 + 1
order by number
