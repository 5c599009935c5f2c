-- $1 workspace, $2 conversation, $3 its member, $4 the number that events must be below, $5 how many, $6 how many bytes
--
-- It gives one event past either limit, which tells that there are more.
select turn is not null and leased_until < now() as "is_abandoned!",
    array(
        select (number, at, event)::logged_event from (
            select *, sum(octet_length(event)) over (order by number desc rows between unbounded preceding and 2 preceding) as before
            from conversation_events where workspace_id = $1 and conversation_id = $2 and number < $4 and not is_delta
            order by number desc limit $5::bigint + 1
        ) as latest
        where coalesce(before, 0) < $6 order by number desc
    ) as "events!: Vec<Row>",
    array(
        select (number, at, event)::logged_event from (
            select * from conversation_events
            where workspace_id = $1 and conversation_id = $2 and number > settled and is_delta
            union all
            select found.* from unnest(waiting) as wanted, lateral (
                select * from conversation_events where workspace_id = $1 and conversation_id = $2 and number = wanted limit 1
            ) as found
        ) as open
        where $4 > last order by number desc
    ) as "open!: Vec<Row>"
from conversations where workspace_id = $1 and id = $2 and user_id = $3
