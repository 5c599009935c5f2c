-- $1 workspace, $2 target sources, $3 refs, $4 whether to read all of each target, $5 places in a block,
-- $6 and $7 the sources and numbers of further blocks
--
-- Each `limit 1` keeps its lookup a probe of the key. Flattened into a join, it could become a scan
-- of the whole workspace while statistics are stale, as they are after every first sync.
with wanted as (
    select located.*
    from unnest($3::uuid[]) as named (ref),
    lateral (
        select source_id, block from excerpt_locations
        where workspace_id = $1 and ref = named.ref limit 1
    ) located
    union all
    select id, generate_series(case when $4 then 0 else (place_count - 1) / $5 end, (place_count - 1) / $5)
    from unnest($2::uuid[]) as target,
    lateral (select id, place_count from sources where workspace_id = $1 and id = target limit 1) s
    union all
    select * from unnest($6::uuid[], $7::integer[])
)
select s.id, s.revision, s.fingerprint, s.key, s.title, s.author, s.url,
    s.live_count, s.place_count, s.vacancy_count, s.chunk_count, s.erased_at is not null as "is_erased!",
    array(
        select entries from unnest(by_source.numbers) as wanted_number, lateral (
            select entries from roster_blocks
            where workspace_id = $1 and source_id = s.id and number = wanted_number limit 1
        ) as block
    ) as "blocks!"
from (
    select source_id, array_agg(distinct block order by block) as numbers from wanted group by source_id
) by_source,
lateral (select * from sources where workspace_id = $1 and id = by_source.source_id limit 1) s
