-- The sources of workspace $1 with some of their blocks, and the marks in those: the block that holds the
-- ref $2, and the blocks of the sources $3 with the numbers $4. A source that is gone gives no row.
select s.id, s.plugin_id, s.key, s.title, s.author, s.url, p.label, p.open_url,
    array(
        select entries from unnest(numbers) as wanted, lateral (
            select entries from roster_blocks
            where workspace_id = $1 and source_id = s.id and number = wanted limit 1
        ) as block
    ) as "blocks!",
    array(
        select unnest(array(
            select (ref, hidden, tags)::excerpt_marks from excerpt_locations
            where workspace_id = $1 and source_id = s.id and block = wanted and tags is not null
        ))
        from unnest(numbers) as wanted
    ) as "marks!: Vec<Marks>"
from (
    select source_id, array_agg(block) as numbers from (
        select source_id, block from excerpt_locations where workspace_id = $1 and ref = $2
        union all
        select * from unnest($3::uuid[], $4::integer[])
    ) as wanted
    group by source_id
) by_source,
lateral (select * from sources where workspace_id = $1 and id = by_source.source_id limit 1) s,
lateral (select * from providers where workspace_id = $1 and plugin_id = s.plugin_id limit 1) p
