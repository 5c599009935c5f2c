-- The books of workspace $1: those with the ids $2 or else all, and of the plugin $3 or else any.
-- $4 and $5 bound `updated`, $6 and $7 `last_highlight_at`. $8 is a category and $9 a source.
-- $10 whether erased ones count, $11 the first id where they are listed by id, $12 offset, $13 limit
with shown as (
    select b.id, b.created_at, b.updated_at, b.last_highlight_at, b.cover_url, b.plugin_id,
        coalesce(b.category, case when s.url is null then 'books' else 'articles' end) as category,
        coalesce(b.source_type, ltrim(b.plugin_id, '@')) as source,
        s.id is null as is_deleted, s.key, coalesce(nullif(s.title, ''), s.key, '') as title, s.author, s.url,
        coalesce(s.live_count, 0) as live_count
    from (
        select * from readwise_books where workspace_id = $1 and $2::bigint[] is null
        union all
        select found.* from (select distinct unnest($2)) as wanted (id),
            lateral (select * from readwise_books where workspace_id = $1 and id = wanted.id limit 1) as found
    ) as b
    left join lateral (
        select * from sources where workspace_id = $1 and id = b.source_id and erased_at is null limit 1
    ) as s on true
    where ($3::text is null or b.plugin_id = $3)
        and ($4::bigint is null or b.updated_at > $4) and ($5::bigint is null or b.updated_at < $5)
        and ($6::bigint is null or b.last_highlight_at > $6) and ($7::bigint is null or b.last_highlight_at < $7)
), matching as (
    select * from shown
    where ($8::text is null or category = $8) and ($9::text is null or source = $9) and ($10 or not is_deleted)
)
select (select count(*) from matching) as "count!",
    array(
        select (
            id, updated_at, last_highlight_at, live_count, is_deleted,
            plugin_id, key, title, author, url, category, source, cover_url
        )::readwise_book
        from matching where $11::bigint is null or id >= $11
        order by case when $11 is null then created_at end, id offset $12 limit $13
    ) as "books!: Vec<Book>"
