-- For member $2 of workspace $1, each day from $4 days ago to $4 days ahead. $3 is a deck, or null for all.
with days as materialized (
    select day::date as date, epoch_ms(day at time zone time_zone) as start
    from study_settings_of($1, $2),
        date_trunc('day', now() at time zone time_zone) as today,
        generate_series(today - make_interval(days => $4), today + make_interval(days => $4 + 1), '1 day') as day
), period as materialized (
    select array_agg(start order by start) as starts, max(start) as finish from days
), done as (
    select width_bucket((memory).reviewed_at, (select starts from period)) as number, count(*)
    from reviews
    where workspace_id = $1 and user_id = $2 and id >= $5 and ($3::uuid is null or deck_id = $3)
    group by 1
), due as (
    -- What is overdue is due today.
    select greatest(width_bucket(queued_for, (select starts from period)), $4 + 1) as number, count(*)
    from schedules
    where workspace_id = $1 and user_id = $2 and queued_for < (select finish from period) and not suspended
        and ($3::uuid is null or deck_id = $3)
    group by 1
)
select date::text as "date!", coalesce(done.count, 0) as "done!", coalesce(due.count, 0) as "due!"
from (select date, row_number() over (order by date) as number from days) as numbered
left join done using (number)
left join due using (number)
where number <= 2 * $4 + 1
order by number
