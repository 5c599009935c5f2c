//! What keeps tenants apart in the SQL and the schema.

use serde_json::Value;
use sqlx::Row;

use crate::SERVER;

/// Statements that concern a user or the whole site, by a phrase that only they hold.
const ACROSS_WORKSPACES: &[&str] = &[
    "select workspace_id from members where user_id = $1",
    "select workspace_id from change_logs where index_due_at",
    "select workspace_id from change_logs where oldest_at",
    "select workspace_id from search_segments where stale_since",
    "from change_logs where workspace_id = any($1)",
    "where m.user_id = $1 and m.workspace_id > $2",
    "update site set secret_proof",
    "from members where user_id = $1 and role = 'owner'",
    "from model_assignments where workspace_id > $1",
    "from tool_groups where workspace_id > $1",
    "delete from tool_calls where expires_at",
    "delete from attempts where forgotten_at",
    "delete from stored_answers where expires_at",
    "delete from replacements where expires_at",
    "delete from card_sessions where active_at",
];

#[test]
fn every_statement_on_a_tenant_table_names_a_workspace() {
    let tables = SERVER
        .sql("select table_name::text from information_schema.columns where column_name = 'workspace_id'");
    let tables: Vec<String> = tables.iter().map(|row| row.get(0)).collect();
    let mut checked = 0;
    for file in std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/.sqlx")).unwrap() {
        let recorded: Value = serde_json::from_slice(&std::fs::read(file.unwrap().path()).unwrap()).unwrap();
        let statement = recorded["query"].as_str().unwrap().split_whitespace().collect::<Vec<_>>().join(" ");
        if ACROSS_WORKSPACES.iter().any(|phrase| statement.contains(phrase)) {
            continue;
        }
        let statement = statement.replace(")", " )") + " ";
        let count = |phrases: &[String]| {
            phrases.iter().map(|phrase| statement.matches(phrase).count()).sum::<usize>()
        };
        let uses = ["from", "join", "update", "into"]
            .map(|verb| tables.iter().map(move |table| format!("{verb} {table} ")));
        let uses = count(&uses.into_iter().flatten().collect::<Vec<_>>());
        let scopes =
            count(&["workspace_id = $", "workspace_id = coalesce($", "(workspace_id, "].map(String::from));
        assert!(scopes >= uses, "{statement}");
        checked += uses;
    }
    assert!(checked > 0);
}

/// That is what lets the schema be distributed by workspace.
#[test]
fn every_key_of_a_tenant_table_leads_with_its_workspace() {
    let keys = SERVER.sql(
        "select indexrelid::regclass::text, indkey[0] = attnum
         from pg_index join pg_attribute on attrelid = indrelid and attname = 'workspace_id' where indisunique
         union all
         select conname::text, conkey[1] = own.attnum
         from pg_constraint join pg_attribute own on attrelid = conrelid and attname = 'workspace_id'
         where contype = 'f'
             and exists (select from pg_attribute where attrelid = confrelid and attname = 'workspace_id')
         union all
         select attrelid::regclass || ' has a primary key', exists (select from pg_index where indrelid = attrelid and indisprimary)
         from pg_attribute join pg_class on pg_class.oid = attrelid where attname = 'workspace_id' and relkind = 'r'",
    );
    let wrong: Vec<String> = keys.iter().filter(|key| !key.get::<bool, _>(1)).map(|key| key.get(0)).collect();
    assert!(keys.len() > 60 && wrong.is_empty(), "{wrong:?}");
}
