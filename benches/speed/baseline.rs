//! The usual design, with no service in front: a row for each excerpt, and one prepared upsert for
//! each call. It pays for no HTTP, JSON, validation, authorization or history.

use std::time::Duration;

use excerpta_harness::Server;
use serde_json::Value;
use sqlx::Row;

use crate::contender::{Contender, Verb, quotes_of};
use crate::postgres::Postgres;

const SCHEMA: &str = "
    set work_mem = '64MB';
    set jit = off;
    create table books (
        id bigserial primary key, plugin integer not null, key text not null, title text not null,
        unique (plugin, key)
    );
    create table highlights (
        id bigserial primary key, plugin integer not null, book bigint not null references books,
        external_id text not null, quote text not null, note text, location text, url text, color text,
        anchor text, time bigint, removed boolean not null default false,
        unique (plugin, external_id)
    );
    create index on highlights (book)";

const UPSERT: &str = "
    with this_book as (
        insert into books (plugin, key, title) values (1, $1, $1)
        on conflict (plugin, key) do update set title = excluded.title
        returning id
    ), upserted as (
        insert into highlights as old (plugin, book, external_id, quote, note, location, url, color, anchor, time)
        select 1, (select id from this_book), * from unnest($3, $4, $5, $6, $7, $8, $9, $10)
        on conflict (plugin, external_id) do update
        set (book, quote, note, location, url, color, anchor, time, removed) = (
            excluded.book, excluded.quote, excluded.note, excluded.location, excluded.url,
            excluded.color, excluded.anchor, excluded.time, false
        )
        where (old.book, old.quote, old.note, old.location, old.url, old.color, old.anchor, old.time, old.removed)
            is distinct from (
                excluded.book, excluded.quote, excluded.note, excluded.location, excluded.url,
                excluded.color, excluded.anchor, excluded.time, false
            )
        returning id
    ), left_out as (
        update highlights set removed = true
        where $2 and book = (select id from this_book) and not removed
            and external_id not in (select * from unnest($3))
        returning id
    )
    select count(*) from (table upserted union all table left_out) changed";

const READ: &str = "
    select json_agg(highlights order by id)::text from highlights
    where book = (select id from books where plugin = 1 and key = $1)";

pub struct Baseline(Postgres);

impl Baseline {
    /// In a database of its own, on the server's Postgres.
    pub fn beside(server: &Server) -> Self {
        server.sql("create database baseline");
        let url = server.database_url().replace("/postgres?", "/baseline?");
        Self(Postgres::connect(&url, SCHEMA))
    }
}

impl Contender for Baseline {
    fn write(&self, verb: Verb, key: &str, items: &[Value]) -> (Duration, usize) {
        let text = |value: &Value| {
            (!value.is_null()).then(|| value.as_str().map_or_else(|| value.to_string(), String::from))
        };
        let mut query = sqlx::query(UPSERT).bind(key).bind(verb == Verb::Replace);
        for field in ["externalId", "quote", "note", "location", "url", "color", "anchor"] {
            query = query.bind(items.iter().map(|item| text(&item[field])).collect::<Vec<_>>());
        }
        query = query.bind(items.iter().map(|item| item["time"].as_i64()).collect::<Vec<_>>());
        let (time, rows) = self.0.time(query);
        (time, rows[0].get::<i64, _>(0).try_into().unwrap())
    }

    fn read(&self, key: &str) -> (Duration, Vec<Value>) {
        let (time, rows) = self.0.time(sqlx::query(READ).bind(key));
        (time, quotes_of(&serde_json::from_str::<Vec<Value>>(rows[0].get(0)).unwrap()))
    }
}
