-- What the Readwise API lists by: see "The Readwise mirror" in docs/architecture.md. No sync writes here.
-- Times are microseconds since 1970.

-- How far a workspace's mirror has followed the change log. It has a row from its first read on.
create table readwise_mirrors (
    workspace_id uuid primary key references workspaces on delete cascade,
    seen bigint not null,
    -- Set while it lists the sources anew, because changes that it had not seen have expired.
    relisted_to uuid
);

-- A source. The row outlives an erasure, which clients must hear of.
create table readwise_books (
    workspace_id uuid not null,
    id bigint not null,
    source_id uuid not null,
    created_at bigint not null,
    updated_at bigint not null,
    last_highlight_at bigint,
    live_count integer not null default 0,
    plugin_id text collate "C" not null,
    -- These three come from clients. All else can be worked out again.
    category text,
    source_type text,
    cover_url text,
    primary key (workspace_id, id)
) with (fillfactor = 80);

-- An excerpt, without its text.
create table readwise_highlights (
    workspace_id uuid not null,
    id bigint not null,
    ref uuid not null,
    book_id bigint not null,
    source_id uuid not null,
    created_at bigint not null,
    updated_at bigint not null,
    highlighted_at bigint,
    -- -1 while it is on its way to another book.
    place integer not null,
    -- Of its text.
    bytes integer not null,
    is_deleted boolean not null,
    -- An id is a part of its ref. Should two be equal, both highlights are still listed.
    primary key (workspace_id, id, ref)
);

-- Lists a book.
create index readwise_highlights_by_book on readwise_highlights (workspace_id, book_id, place) where place >= 0;

-- A link that does not name the highlight whose id is made from it: one was given it later, or has lost it.
create table readwise_links (
    workspace_id uuid not null references workspaces on delete cascade,
    plugin_id text collate "C" not null,
    link uuid not null,
    source_id uuid not null,
    external_id text not null,
    primary key (workspace_id, plugin_id, link)
);

create type readwise_highlight as (
    id bigint, ref uuid, book_id bigint, source_id uuid, created_at bigint, updated_at bigint, highlighted_at bigint,
    place integer, is_deleted boolean, bytes integer
);

create type readwise_book as (
    id bigint, updated_at bigint, last_highlight_at bigint, live_count integer, is_deleted boolean,
    plugin_id text, key text, title text, author text, url text, category text, source text, cover_url text
);

create type readwise_book_change as (id bigint, source_id uuid, created_at bigint, updated_at bigint);

create type readwise_book_facts as (
    id bigint, source_id uuid, is_changed boolean, last_highlight_at bigint,
    category text, source_type text, cover_url text
);

create function epoch_us(moment timestamptz) returns bigint
    language sql immutable strict
    return extract(epoch from moment - timestamptz 'epoch') * 1000000;

-- It waits for the commit under way, so every change that it does not count is dated later than this call.
create function readwise_backlog(workspace uuid, out target bigint, out backlog bigint, out is_relisting boolean)
language plpgsql as $$
declare
    mirror readwise_mirrors;
    log change_logs;
begin
    perform pg_advisory_xact_lock_shared(log_lock_of(workspace));
    select * into log from change_logs where workspace_id = workspace;
    select * into mirror from readwise_mirrors where workspace_id = workspace;
    target := coalesce(log.last, 0);
    backlog := target - coalesce(mirror.seen, 0);
    is_relisting := mirror.relisted_to is not null or coalesce(mirror.seen, 0) < coalesce(log.forgotten, 0);
end
$$;

-- One step of catching up. `departed` are excerpts that have moved to a place which a later step finds.
create function advance_readwise_mirror(
    workspace uuid,
    now_seen bigint,
    now_relisted_to uuid,
    highlights readwise_highlight[],
    departed readwise_highlight[],
    erased readwise_highlight[],
    books readwise_book_change[]
) returns void language plpgsql as $$
declare
    highlight readwise_highlight;
    book readwise_book_change;
    holder bigint;
    owner text;
    live integer;
    latest bigint;
begin
    -- What a crash loses is worked out again, with the same times.
    set local synchronous_commit = off;

    insert into readwise_highlights as stored
        (workspace_id, id, ref, book_id, source_id, created_at, updated_at, highlighted_at, place, is_deleted, bytes)
    select workspace, * from unnest(highlights)
    on conflict (workspace_id, id, ref) do update set
        book_id = excluded.book_id, source_id = excluded.source_id, place = excluded.place,
        updated_at = greatest(stored.updated_at, excluded.updated_at),
        highlighted_at = excluded.highlighted_at, is_deleted = excluded.is_deleted, bytes = excluded.bytes;

    foreach highlight in array departed loop
        update readwise_highlights set place = -1
        where workspace_id = workspace and id = highlight.id and ref = highlight.ref and book_id = highlight.book_id;
    end loop;

    -- It is reported in the book where clients last saw it. The one that it was erased from may be gone.
    foreach highlight in array erased loop
        insert into readwise_highlights as stored
            (workspace_id, id, ref, book_id, source_id, created_at, updated_at, place, is_deleted, bytes)
        values (
            workspace, highlight.id, highlight.ref, highlight.book_id, highlight.source_id,
            highlight.created_at, highlight.updated_at, highlight.place, true, 0
        )
        on conflict (workspace_id, id, ref) do update set
            place = greatest(stored.place, 0), updated_at = greatest(stored.updated_at, excluded.updated_at),
            highlighted_at = null, is_deleted = true, bytes = 0
        returning book_id into holder;
        continue when holder = highlight.book_id;
        update readwise_books set updated_at = greatest(updated_at, highlight.updated_at)
        where workspace_id = workspace and id = holder;
    end loop;

    foreach book in array books loop
        select count(*), max(highlighted_at) into live, latest from readwise_highlights
        where workspace_id = workspace and book_id = book.id and place >= 0 and not is_deleted;

        update readwise_books
        set updated_at = greatest(updated_at, book.updated_at), live_count = live, last_highlight_at = latest
        where workspace_id = workspace and id = book.id;
        continue when found;

        select plugin_id into owner from sources where workspace_id = workspace and id = book.source_id;
        continue when not found;
        insert into readwise_books
            (workspace_id, id, source_id, plugin_id, created_at, updated_at, live_count, last_highlight_at)
        values (workspace, book.id, book.source_id, owner, book.created_at, book.updated_at, live, latest);
    end loop;

    insert into readwise_mirrors (workspace_id, seen, relisted_to) values (workspace, now_seen, now_relisted_to)
    on conflict (workspace_id) do update set seen = excluded.seen, relisted_to = excluded.relisted_to;
end
$$;

-- Keeps what a client says of its books. A new cover is in no log, so it is dated here, under the log's lock.
create function describe_readwise_books(workspace uuid, plugin text, books readwise_book_facts[])
returns void language plpgsql as $$
declare
    moment bigint;
begin
    perform pg_advisory_xact_lock(log_lock_of(workspace));
    moment := epoch_us(clock_timestamp());

    insert into readwise_books as stored (
        workspace_id, id, source_id, plugin_id, created_at, updated_at, last_highlight_at, category, source_type, cover_url
    )
    -- The books of one call keep their order. `excluded` has only the table's columns, so `updated_at` also carries
    -- `is_changed`: it is `moment` only for a book whose highlights have changed.
    select workspace, id, source_id, plugin, moment - cardinality(books) + ordinality,
        case when is_changed then moment else moment - 1 end, last_highlight_at, category, source_type, cover_url
    from unnest(books) with ordinality
    on conflict (workspace_id, id) do update set
        updated_at = moment,
        last_highlight_at = greatest(stored.last_highlight_at, excluded.last_highlight_at),
        category = coalesce(excluded.category, stored.category),
        source_type = coalesce(excluded.source_type, stored.source_type),
        cover_url = coalesce(excluded.cover_url, stored.cover_url)
    where excluded.updated_at = moment
        or coalesce(excluded.category, stored.category) is distinct from stored.category
        or coalesce(excluded.source_type, stored.source_type) is distinct from stored.source_type
        or coalesce(excluded.cover_url, stored.cover_url) is distinct from stored.cover_url;
end
$$;

-- Leaves only ids. The mirror learns from the log that they are deleted.
create function erase_readwise_books(workspace uuid, erased uuid[]) returns void language plpgsql as $$
declare
    book bigint;
begin
    delete from readwise_links where workspace_id = workspace and source_id = any(erased);
    for book in
        update readwise_books set last_highlight_at = null, category = null, source_type = null, cover_url = null
        where workspace_id = workspace and source_id = any(erased) returning id
    loop
        update readwise_highlights set highlighted_at = null
        where workspace_id = workspace and book_id = book and place >= 0;
    end loop;
end
$$;
