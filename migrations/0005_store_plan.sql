-- Stores a sync's plan in one round trip. The service decides everything; this only writes.

create type source_write as (
    id uuid,
    -- The revision that the plan was made from, or null for a new source.
    planned_from uuid,
    fingerprint uuid,
    key text,
    title text,
    author text,
    url text,
    live_before integer,
    live_count integer,
    lost integer,
    place_count integer,
    vacancy_count integer,
    chunk_count integer,
    -- Null if none of its excerpts changes.
    steps bytea,
    details bytea
);

create type part_write as (source_id uuid, number integer, bytes bytea);

create type location_write as (ref uuid, source_id uuid, block integer);

create type sync_counts as (inserted integer, updated integer, deleted integer, moved integer);

-- A plan that another write has overtaken fails with serialization_failure or unique_violation. Plans with one
-- revision add up to one sync, if no two touch the same excerpt.
create function store_plan(
    workspace uuid,
    plugin text,
    token uuid,
    member uuid,
    undone uuid,
    new_revision uuid,
    -- Null if no excerpt changes. Otherwise the new revision is also the sync's id.
    counts sync_counts,
    source_writes source_write[],
    blocks part_write[],
    chunks part_write[],
    added location_write[],
    relocated location_write[],
    runs change_run[]
) returns void language plpgsql as $$
declare
    source source_write;
    is_mass_removal boolean := false;
begin
    -- Every writer takes this lock first, so no two can deadlock.
    perform from providers where workspace_id = workspace and plugin_id = plugin for no key update;

    foreach source in array source_writes loop
        if source.planned_from is null then
            insert into sources (
                workspace_id, id, revision, fingerprint, plugin_id, key, title, author, url,
                live_count, place_count, vacancy_count, chunk_count
            ) values (
                workspace, source.id, new_revision, source.fingerprint, plugin, source.key,
                source.title, source.author, source.url,
                source.live_count, source.place_count, source.vacancy_count, source.chunk_count
            );
        else
            update sources
            set revision = new_revision, fingerprint = source.fingerprint,
                title = source.title, author = source.author, url = source.url,
                live_count = source.live_count, place_count = source.place_count,
                vacancy_count = source.vacancy_count, chunk_count = source.chunk_count
            where workspace_id = workspace and id = source.id and revision = source.planned_from;

            if not found then
                raise serialization_failure using message = 'the source changed since it was read';
            end if;
        end if;

        if source.steps is not null then
            is_mass_removal := is_mass_removal or is_most(source.lost, source.live_before);
            insert into sync_changes as earlier
                (workspace_id, sync_id, source_id, live_before, live_after, lost, steps, details)
            values (
                workspace, new_revision, source.id,
                source.live_before, source.live_count, source.lost, source.steps, source.details
            )
            on conflict (workspace_id, sync_id, source_id) do update set
                live_after = excluded.live_after, lost = earlier.lost + excluded.lost,
                steps = earlier.steps || excluded.steps, details = coalesce(earlier.details, excluded.details);
        end if;
    end loop;

    if counts is null then
        perform log_changes(workspace, runs);
        return;
    end if;

    if cardinality(added) > 0 then
        insert into excerpt_locations (workspace_id, ref, source_id, block)
        select workspace, * from unnest(added);
    end if;

    -- Upserts find their rows by the key, whatever the statistics say. A join might scan.
    if cardinality(relocated) > 0 then
        insert into excerpt_locations (workspace_id, ref, source_id, block)
        select workspace, * from unnest(relocated)
        on conflict (workspace_id, ref)
        do update set source_id = excluded.source_id, block = excluded.block;
    end if;

    insert into roster_blocks (workspace_id, source_id, number, entries)
    select workspace, * from unnest(blocks)
    on conflict (workspace_id, source_id, number) do update set entries = excluded.entries;

    insert into text_chunks (workspace_id, source_id, number, compressed)
    select workspace, * from unnest(chunks);

    insert into syncs as earlier (
        workspace_id, id, plugin_id, token_id, user_id, undoes, is_mass_removal,
        inserted, updated, deleted, moved
    ) values (
        workspace, new_revision, plugin, token, member, undone, is_mass_removal,
        counts.inserted, counts.updated, counts.deleted, counts.moved
    )
    on conflict (workspace_id, id) do update set
        inserted = earlier.inserted + excluded.inserted, updated = earlier.updated + excluded.updated,
        moved = earlier.moved + excluded.moved, is_mass_removal = earlier.is_mass_removal or excluded.is_mass_removal;
    perform log_changes(workspace, runs);
end
$$;

-- Gives imported marks to the excerpts that have none of the user's, and returns their refs.
create function mark_unmarked(workspace uuid, imported excerpt_marks[]) returns setof uuid language plpgsql as $$
declare
    marks excerpt_marks;
begin
    foreach marks in array imported loop
        update excerpt_locations set hidden = marks.hidden, tags = marks.tags
        where workspace_id = workspace and ref = marks.ref and tags is null;
        if found then
            return next marks.ref;
        end if;
    end loop;
end
$$;
