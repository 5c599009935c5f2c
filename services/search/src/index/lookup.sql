-- Each segment of workspace $1 and subject $2, with its rows that may hold a term in one of the ranges
-- from $3 to $4, laid end to end. The last such row is the first that ends at or after the range's end.
select id, lengths, bounds, dead as "dead: Dead", (
    select coalesce(string_agg((
        select lists from search_terms where workspace_id = $1 and segment_id = s.id and last_term = wanted
    ), ''), '')
    from (
        select distinct unnest(array(
            select last_term from search_terms
            where workspace_id = $1 and segment_id = s.id and last_term between low and coalesce((
                select last_term from search_terms
                where workspace_id = $1 and segment_id = s.id and last_term >= high order by last_term limit 1
            ), high)
        )) as wanted
        from unnest($3::bytea[], $4::bytea[]) as ranges (low, high)
    ) as found
) as "rows!"
from search_segments s where workspace_id = $1 and subject = $2
