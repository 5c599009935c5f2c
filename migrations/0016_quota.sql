-- How much a workspace may store, and how much it does.

-- Null means the site's setting.
alter table workspaces add quota_megabytes integer;

-- About what a workspace takes in Postgres: its values as stored, or for cards as sent, and a round figure for each
-- row with its index entries. It reads a row for 64 excerpts, and none for a card or a review.
create function stored_bytes_of(workspace uuid) returns bigint language plpgsql stable as $$
begin
    return coalesce(sum(bytes), 0)::bigint from (
        select sum(300 + length(key) + length(title) + coalesce(length(url), 0) + 130::bigint * place_count)
        from sources where workspace_id = workspace
        union all
        select sum(120 + pg_column_size(entries)) from roster_blocks where workspace_id = workspace
        union all
        select sum(120 + pg_column_size(compressed)) from text_chunks where workspace_id = workspace
        union all
        select sum(400 + pg_column_size(steps) + coalesce(pg_column_size(details), 0))
        from sync_changes where workspace_id = workspace
        union all
        select sum(130 + pg_column_size(entries)) from changes where workspace_id = workspace
        union all
        select sum(200 + coalesce(length(cover_url), 0) + 250::bigint * live_count)
        from readwise_books where workspace_id = workspace
        union all
        select sum(200 + length(external_id)) from readwise_links where workspace_id = workspace
        union all
        select sum(byte_count) from search_segments where workspace_id = workspace
        union all
        select sum(130 + pg_column_size(packed)) from replacement_pages where workspace_id = workspace
        union all
        select sum(200 + pg_column_size(title) + pg_column_size(markdown) + 150 * cardinality(cites))
        from notes where workspace_id = workspace
        union all
        select sum(200 + 2 * pg_column_size(name) + pg_column_size(description) + card_bytes)
        from decks where workspace_id = workspace
        union all
        select 300 * sum(review_count) from deck_progress where workspace_id = workspace
        union all
        select sum(200 + pg_column_size(content) + pg_column_size("references"))
        from card_sessions where workspace_id = workspace
        union all
        select sum(300 + bytes) from conversations where workspace_id = workspace
        union all
        select sum(500 + pg_column_size(tools)) from tool_groups where workspace_id = workspace
        union all
        select 200 * count(*) from tool_choices where workspace_id = workspace
        union all
        select sum(300 + pg_column_size(source) + pg_column_size(details)) from custom_tools where workspace_id = workspace
        union all
        select sum(200 + pg_column_size(content)) from tool_files where workspace_id = workspace
        union all
        select sum(200 + pg_column_size(entry)) from playground_entries where workspace_id = workspace
        union all
        select sum(pg_column_size(renderer)) from installations where workspace_id = workspace
        union all
        select sum(150 + pg_column_size(body)) from stored_answers where workspace_id = workspace
        union all
        select sum(200::bigint * stored_keys + stored_bytes) from plugin_data where workspace_id = workspace
    ) as parts (bytes);
end
$$;
