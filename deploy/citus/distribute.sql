-- Spreads a migrated database over the workers of a Citus cluster: see docs/scaling.md. Run it on the
-- coordinator, and again after each upgrade. It leaves alone the tables that it has already spread.
--
-- Users, sessions and the catalog stay on the coordinator. As reference tables, each would take one writer at a time.

begin;

set local citus.multi_shard_modify_mode = sequential;

-- No key may cross between the two kinds of table. The service keeps these rules itself as well.
alter table users drop constraint if exists users_home_workspace_id_fkey;
alter table members drop constraint if exists members_user_id_fkey;

do $$
declare
    unspread regclass[] := array(
        select oid from pg_class
        where relkind = 'r' and relnamespace = current_schema()::regnamespace
            and (relname = 'workspaces' or oid in (select attrelid from pg_attribute where attname = 'workspace_id'))
            and oid not in (select logicalrelid from pg_dist_partition)
    );
    name regclass;
    key record;
    restorations text[] := '{}';
    restoration text;
begin
    -- Nor between a table that is spread and one that is not yet.
    for key in
        select conrelid::regclass as holder, conname, pg_get_constraintdef(oid) as definition
        from pg_constraint where contype = 'f' and conrelid = any(unspread)
    loop
        restorations := restorations
            || format('alter table %s add constraint %I %s', key.holder, key.conname, key.definition);
        execute format('alter table %s drop constraint %I', key.holder, key.conname);
    end loop;

    -- Tables that are spread by a uuid are split alike, so a workspace lies on one worker.
    foreach name in array unspread loop
        perform create_distributed_table(name, case when name = 'workspaces'::regclass then 'id' else 'workspace_id' end);
    end loop;

    foreach restoration in array restorations loop
        execute restoration;
    end loop;
end
$$;

commit;

-- Workers do not get a session's settings. A function in a worker's query reads only its own workspace, which
-- lies on that worker.
select format('alter database %I set %s', current_database(), setting)
from unnest(array[
    'enable_seqscan = off', 'jit = off', 'citus.allow_nested_distributed_execution = on',
    -- A join of the two kinds fetches one workspace's rows, and does not send all users to the workers.
    'citus.local_table_join_policy = ''prefer-distributed'''
]) as setting
\gexec
