-- Notes, and what cites what. From here on, a time that the service computes or sends as it is stored
-- is a bigint of milliseconds since 1970.

-- The answers to requests with an Idempotency-Key.
create table stored_answers (
    workspace_id uuid not null references workspaces on delete cascade,
    -- Hashes: of the caller and its key, and of the request's path and body.
    key uuid not null,
    fingerprint uuid not null,
    expires_at timestamptz not null,
    status smallint not null,
    etag text,
    body bytea not null,
    primary key (workspace_id, key)
);

alter table stored_answers alter body set storage external;

create type note_kind as enum ('card', 'question');

create type question_status as enum ('open', 'answered');

create table notes (
    workspace_id uuid not null references workspaces on delete cascade,
    ref uuid not null,
    created_at bigint not null,
    updated_at bigint not null,
    version integer not null,
    kind note_kind not null,
    status question_status check ((status is not null) = (kind = 'question')),
    title text not null,
    markdown text not null,
    cites uuid[] not null,
    -- The excerpt that an action made it from, and the plugin that ran the action and so may read it.
    made_from uuid,
    made_by text collate "C",
    primary key (workspace_id, ref)
);

-- An action that is run again finds its note.
create unique index notes_by_origin on notes (workspace_id, made_from, kind) where made_from is not null;

create type citer_type as enum ('note', 'card');

-- The `cites` of notes and cards, the other way round. A batch of cards fills it, so it has no
-- foreign keys.
create table citations (
    workspace_id uuid not null,
    cited uuid not null,
    citer uuid not null,
    citer_type citer_type not null,
    primary key (workspace_id, cited, citer)
);

-- Deletes each row by its key. A join with the list might scan while statistics are stale.
create function uncite(workspace uuid, former_citer uuid, refs uuid[]) returns void language plpgsql as $$
declare
    ref uuid;
begin
    foreach ref in array refs loop
        delete from citations where workspace_id = workspace and cited = ref and citer = former_citer;
    end loop;
end
$$;
