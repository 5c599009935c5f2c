-- Deleting for good. Loops delete by key, because a join with a list might scan while statistics are stale.

create function delete_sync(workspace uuid, sync uuid) returns void language plpgsql as $$
begin
    delete from sync_changes where workspace_id = workspace and sync_id = sync;
    delete from syncs where workspace_id = workspace and id = sync;
end
$$;

-- For a sync that has lost steps or sources. Its record is deleted once no step is left.
create function tidy_sync(workspace uuid, sync uuid) returns void language plpgsql as $$
begin
    perform from sync_changes where workspace_id = workspace and sync_id = sync and length(steps) > 0 limit 1;
    if found then
        update syncs set is_mass_removal = (
            select bool_or(is_most(lost, live_before)) from sync_changes where workspace_id = workspace and sync_id = sync
        )
        where workspace_id = workspace and id = sync;
    else
        perform delete_sync(workspace, sync);
    end if;
end
$$;

-- `refs` are the excerpts that the sources hold. The caller has their provider's lock.
create function erase_sources(workspace uuid, erased uuid[], refs uuid[]) returns void language plpgsql as $$
declare
    source uuid;
    sync uuid;
    excerpt uuid;
    new_revision uuid := gen_random_uuid();
begin
    foreach excerpt in array refs loop
        delete from excerpt_locations where workspace_id = workspace and ref = excerpt;
    end loop;

    foreach source in array erased loop
        delete from roster_blocks where workspace_id = workspace and source_id = source;
        delete from text_chunks where workspace_id = workspace and source_id = source;
        for sync in
            delete from sync_changes where workspace_id = workspace and source_id = source returning sync_id
        loop
            perform tidy_sync(workspace, sync);
        end loop;

        update sources
        set erased_at = now(), revision = new_revision, fingerprint = null, title = '', author = null,
            url = null, live_count = 0, place_count = 0, vacancy_count = 0, chunk_count = 0
        where workspace_id = workspace and id = source;
    end loop;
    perform erase_readwise_books(workspace, erased);
end
$$;

-- The caller has the workspace's own lock. A write that comes after this fails when it logs its changes.
create function delete_workspace(workspace uuid) returns void language plpgsql as $$
declare
    installed text[];
begin
    -- Waits for the writers under way, in the order in which they lock.
    delete from replacements where workspace_id = workspace;
    delete from providers where workspace_id = workspace;
    perform pg_advisory_xact_lock(index_lock_of(workspace));
    installed := array(select plugin_id from installations where workspace_id = workspace and origin = 'catalog');
    delete from workspaces where id = workspace;

    -- These have no foreign key to follow.
    delete from sources where workspace_id = workspace;
    delete from roster_blocks where workspace_id = workspace;
    delete from text_chunks where workspace_id = workspace;
    delete from excerpt_locations where workspace_id = workspace;
    delete from syncs where workspace_id = workspace;
    delete from sync_changes where workspace_id = workspace;
    delete from changes where workspace_id = workspace;
    delete from readwise_books where workspace_id = workspace;
    delete from readwise_highlights where workspace_id = workspace;
    delete from search_terms where workspace_id = workspace;
    delete from search_pages where workspace_id = workspace;
    delete from citations where workspace_id = workspace;
    delete from cards where workspace_id = workspace;
    delete from card_tags where workspace_id = workspace;
    delete from schedules where workspace_id = workspace;
    delete from reviews where workspace_id = workspace;

    -- Last, because other workspaces' installs wait for these rows.
    update catalog_plugins set install_count = install_count - 1 where id = any(installed);
end
$$;

-- What a user has studied outlives their membership. These find it when their account is deleted. The cast
-- keeps the planner from using them for a lookup within a workspace.
create index deck_progress_by_user on deck_progress ((user_id::text));
create index study_settings_by_user on study_settings ((user_id::text));

create function forget_study(workspace uuid, member uuid) returns void language sql as $$
    delete from reviews where workspace_id = workspace and user_id = member and id is not null;
    delete from schedules where workspace_id = workspace and user_id = member;
    delete from due_days where workspace_id = workspace and user_id = member;
    delete from new_runs where workspace_id = workspace and user_id = member;
    delete from deck_progress where workspace_id = workspace and user_id = member;
    delete from study_settings where workspace_id = workspace and user_id = member;
$$;
