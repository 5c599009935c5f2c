-- What the nodes of a site agree on among themselves.

alter table site
    -- New after a restore. A cursor of the change feed holds it, because the changes are then numbered again.
    add timeline uuid not null default gen_random_uuid(),
    -- When a node last took the hourly tidying on.
    add tidied_at timestamptz not null default now();
