-- The next $2 changes of workspace $1 that are not indexed, and a segment that has been stale for $3 days.
with log as (
    select indexed, last from change_logs where workspace_id = $1
), due as (
    select last, (subject, group_id, entries, is_searched)::change_run as run, is_searched from changes
    where workspace_id = $1 and last > (select indexed from log) and last <= (select indexed + $2 from log)
    order by last
)
select last > indexed + $2 as "is_behind!", (select max(last) from due) as through,
    array(select run from due where is_searched) as "runs!: Vec<Run>",
    array(select last from due where is_searched) as "ends!",
    (
        select id from search_segments
        where workspace_id = $1 and stale_since + $3 * interval '1 day' < now() limit 1
    ) as stale
from log
