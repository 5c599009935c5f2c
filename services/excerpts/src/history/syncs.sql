-- Up to $7 syncs of workspace $1 with ids from $2 to $3, the latest first. $4 is a plugin, $5 the key of
-- one of its sources and $6 whether they are mass removals; each may be null. One branch runs.
select s.id as "id!", epoch_ms(synced_at) as "synced_at!", s.plugin_id as "plugin_id!", user_id, undoes,
    is_mass_removal as "mass_removal!", (inserted, updated, deleted, moved)::sync_counts as "counts!: Counts",
    (select label from providers where workspace_id = $1 and plugin_id = s.plugin_id) as "label!",
    (select name from plugin_tokens where workspace_id = $1 and id = token_id) as token_name,
    (select id from syncs where workspace_id = $1 and undoes = s.id order by synced_at desc limit 1) as undone_by,
    array(
        select (
            select (key, title, live_before, live_after, lost)::synced_source
            from sources where workspace_id = $1 and id = source_id
        )
        from sync_changes where workspace_id = $1 and sync_id = s.id
        order by is_most(lost, live_before) desc, lost desc, live_after, source_id limit $8
    ) as "sources!: Vec<SyncedSource>"
from (
    (
        select * from syncs
        where workspace_id = $1 and id between $2 and $3 and $5::text is null
            and ($4::text is null or plugin_id = $4) and ($6::boolean is null or is_mass_removal = $6)
        order by id desc limit $7
    ) union all (
        select sync.* from sync_changes c,
            lateral (select * from syncs where workspace_id = $1 and id = c.sync_id limit 1) as sync
        where c.workspace_id = $1 and c.sync_id between $2 and $3
            and ($6 is null or is_most(c.lost, c.live_before) = $6)
            and c.source_id = (select id from sources where workspace_id = $1 and plugin_id = $4 and key = $5)
        order by c.sync_id desc limit $7
    )
) as s
order by s.id desc
