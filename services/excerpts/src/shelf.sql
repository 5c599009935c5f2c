-- The sources of workspace $1 that have the ids $2, or else up to $5 of those after plugin $3 and key $4.
select id as "id!", revision as "revision!", plugin_id as "plugin_id!", key as "key!", title as "title!",
    author, url, live_count as "live_count!", place_count - vacancy_count - live_count as "removed_count!",
    (select label from providers where workspace_id = $1 and plugin_id = s.plugin_id) as "label!",
    exists (select from installations where workspace_id = $1 and plugin_id = s.plugin_id) as "installed!"
from (
    (
        select found.* from unnest($2::uuid[]) as wanted (id),
            lateral (select * from sources where workspace_id = $1 and id = wanted.id limit 1) as found
        where erased_at is null
    ) union all (
        select * from sources
        where workspace_id = $1 and key is not null and (plugin_id, key) > ($3, $4) and erased_at is null
        order by plugin_id, key limit $5
    )
) as s
order by plugin_id, key
