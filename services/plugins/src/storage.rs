//! JSON values that a plugin keeps in a workspace. Nobody else reads them, not even the members.

use axum::Json;
use axum::http::StatusCode;
use axum::http::header::{CONTENT_TYPE, ETAG};
use axum::response::{IntoResponse, Response};
use excerpta_foundation::body::Upload;
use excerpta_foundation::caller::{Allowed, AnyPlugin, Plugin};
use excerpta_foundation::error::Kind;
use excerpta_foundation::etag::{Preconditions, Revision};
use excerpta_foundation::idempotency::{Answer, IdempotencyKey};
use excerpta_foundation::paging::{Page, PagingByName};
use excerpta_foundation::params::{Filter, Path};
use excerpta_foundation::write::{Lock, Write};
use excerpta_foundation::{Error, Result, json};
use serde::{Deserialize, Serialize};
use utoipa::openapi::schema::SchemaType;
use utoipa::openapi::{Object, RefOr, Schema};
use utoipa::{IntoParams, PartialSchema, ToSchema};
use uuid::Uuid;

use crate::manifest::PluginId;

const MAX_VALUE_BYTES: usize = 1 << 20;
const QUOTA_BYTES: i64 = 64 << 20;
const QUOTA_KEYS: i32 = 100_000;

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Path)]
pub struct KeyPath {
    /// Shaped like a plugin's id.
    #[param(value_type = PluginId, inline, example = "last-sync")]
    key: String,
}

impl KeyPath {
    fn key(&self) -> Result<&str> {
        PluginId::RULE.check_parameter("key", self.key.as_str())?;
        Ok(&self.key)
    }
}

/// For the spec.
enum StoredValue {}

impl ToSchema for StoredValue {}

impl PartialSchema for StoredValue {
    fn schema() -> RefOr<Schema> {
        let any = Object::builder().schema_type(SchemaType::AnyValue).description(Some("Any JSON value."));
        any.examples([serde_json::json!({"page": 3})]).into()
    }
}

/// Store a value
///
/// With `If-Match` it is a compare-and-swap. Storage outlives an uninstall, unless the user erases the plugin's data.
#[utoipa::path(
    put, path = "/v1/storage/{key}", operation_id = "putStorage", tag = "Storage",
    security(("pluginToken" = [])), params(KeyPath, Preconditions, IdempotencyKey), request_body = StoredValue,
    responses(
        (status = 204, description = "It is stored.", headers(("ETag" = String, description = "The value's revision."))),
        (status = 409, description = "`quota_exhausted`: the plugin may keep 64 MiB, under 100,000 keys."),
        (status = 413, description = "`body_too_large`: more than 1 MiB."),
    ),
)]
pub async fn put(
    plugin: Allowed<AnyPlugin>,
    Path(path): Path<KeyPath>,
    guard: Preconditions,
    idempotency_key: IdempotencyKey,
    body: Upload<MAX_VALUE_BYTES>,
) -> Result<Answer> {
    let key = path.key()?;
    let value =
        body.decode().await?.0.read(|text| json::check_syntax(text).map(|()| text.trim().to_owned()))?;
    let revision = Uuid::new_v4();
    let attempt = idempotency_key.attempt(&plugin, value.as_bytes());
    let stored = attempt.write(Lock::Member, async |write| {
        write.reserve(1, value.len()).await?;
        make_room(write, key, &guard, Some(&value)).await?;
        sqlx::query!(
            "insert into stored_values (workspace_id, plugin_id, key, revision, value, updated_at)
             values ($1, $2, $3, $4, $5, now())
             on conflict (workspace_id, plugin_id, key) do update
             set revision = $4, value = $5, updated_at = excluded.updated_at",
            write.workspace_id,
            write.caller.plugin_id(),
            key,
            revision,
            value,
        )
        .execute(&mut *write.connection)
        .await?;
        Ok(Answer::no_content(Revision(Some(revision)).to_string()))
    });
    stored.await
}

/// Checks the guard, and counts `value` in place of what the key has. It holds the plugin's storage until the commit.
async fn make_room(
    write: &mut Write<'_>,
    key: &str,
    guard: &Preconditions,
    value: Option<&str>,
) -> Result<()> {
    let (workspace_id, plugin_id) = (write.workspace_id, write.caller.plugin_id());
    sqlx::query!(
        "select from plugin_data where workspace_id = $1 and plugin_id = $2 for no key update",
        workspace_id,
        plugin_id
    )
    .execute(&mut *write.connection)
    .await?;
    let usage = sqlx::query!(
        "with old as (
             select revision, octet_length(value) as size from stored_values where workspace_id = $1 and plugin_id = $2 and key = $3
         )
         update plugin_data
         set stored_keys = stored_keys + ($4::integer is not null)::integer - (select count(*) from old),
             stored_bytes = stored_bytes + coalesce($4, 0) - coalesce((select size from old), 0)
         where workspace_id = $1 and plugin_id = $2
         returning stored_keys, stored_bytes, (select revision from old)",
        workspace_id,
        plugin_id,
        key,
        value.and_then(|value| i32::try_from(value.len()).ok()),
    );
    let usage =
        usage.fetch_optional(&mut *write.connection).await?.ok_or_else(|| Error::not_found("workspace"))?;
    guard.check(Revision(usage.revision))?;
    if usage.stored_keys > QUOTA_KEYS || usage.stored_bytes > QUOTA_BYTES {
        let detail = format!(
            "A plugin may keep {} MiB under {QUOTA_KEYS} keys. Delete some first.",
            QUOTA_BYTES >> 20
        );
        return Err(Error::new(Kind::Conflict, "quota_exhausted", detail));
    }
    Ok(())
}

/// Read a value
#[utoipa::path(
    get, path = "/v1/storage/{key}", operation_id = "getStorage", tag = "Storage",
    security(("pluginToken" = [])), params(KeyPath),
    responses(
        (
            status = 200, description = "The value as it was sent.", body = StoredValue,
            headers(("ETag" = String, description = "The value's revision.")),
        ),
        (status = 404, description = "`not_found`: the key has no value, not even `null`."),
    ),
)]
pub async fn get(plugin: Plugin, Path(path): Path<KeyPath>) -> Result<Response> {
    let stored = sqlx::query!(
        "select revision, value from stored_values where workspace_id = $1 and plugin_id = $2 and key = $3",
        plugin.tenant.workspace_id(),
        plugin.id,
        path.key()?,
    );
    let stored = plugin.tenant.fetch_all(stored).await?.pop().ok_or_else(|| Error::not_found("key"))?;
    let headers =
        [(ETAG, Revision(Some(stored.revision)).to_string()), (CONTENT_TYPE, "application/json".into())];
    Ok((headers, stored.value).into_response())
}

/// Delete a value
#[utoipa::path(
    delete, path = "/v1/storage/{key}", operation_id = "deleteStorage", tag = "Storage",
    security(("pluginToken" = [])), params(KeyPath, Preconditions),
    responses((status = 204, description = "The key has no value, whether or not it had one.")),
)]
pub async fn delete(
    plugin: Allowed<AnyPlugin>,
    Path(path): Path<KeyPath>,
    guard: Preconditions,
) -> Result<StatusCode> {
    let key = path.key()?;
    let deleted = plugin.write(Lock::Member, async |write| {
        make_room(write, key, &guard, None).await?;
        sqlx::query!(
            "delete from stored_values where workspace_id = $1 and plugin_id = $2 and key = $3",
            write.workspace_id,
            write.caller.plugin_id(),
            key,
        )
        .execute(&mut *write.connection)
        .await?;
        Ok(StatusCode::NO_CONTENT)
    });
    deleted.await
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
#[schema(examples(json!({"key": "last-sync", "size": 10, "updatedAt": 1_798_408_000_000_i64})))]
pub struct StoredKey {
    key: String,
    /// Of the value, in bytes.
    size: i32,
    updated_at: i64,
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct KeyFilter {
    /// Only the keys that start so. An empty one takes all.
    #[param(nullable = false)]
    prefix: Option<String>,
}

/// List the keys
#[utoipa::path(
    get, path = "/v1/storage", operation_id = "listStorage", tag = "Storage",
    security(("pluginToken" = [])), params(KeyFilter, PagingByName),
    responses((status = 200, description = "The keys, by their code points.", body = Page<StoredKey>)),
)]
pub async fn list(
    plugin: Plugin,
    Filter(KeyFilter { prefix }): Filter<KeyFilter>,
    paging: PagingByName,
) -> Result<Json<Page<StoredKey>>> {
    PluginId::RULE.check_parameter("prefix", prefix.as_deref())?;
    // No key holds `~`, which comes after all that one may.
    let keys = sqlx::query_as!(
        StoredKey,
        r#"select key, octet_length(value) as "size!", epoch_ms(updated_at) as "updated_at!" from stored_values
           where workspace_id = $1 and plugin_id = $2 and key > $3 and key between $4 and $4 || '~'
           order by key limit $5"#,
        plugin.tenant.workspace_id(),
        plugin.id,
        paging.after,
        prefix.unwrap_or_default(),
        paging.rows_to_fetch(),
    );
    Ok(Json(paging.page(plugin.tenant.fetch_all(keys).await?, |stored| stored.key.clone())))
}

pub async fn erase_storage(write: &mut Write<'_>, plugin_id: &str) -> Result<()> {
    sqlx::query!(
        "with emptied as (delete from stored_values where workspace_id = $1 and plugin_id = $2)
         update plugin_data set stored_keys = 0, stored_bytes = 0 where workspace_id = $1 and plugin_id = $2",
        write.workspace_id,
        plugin_id,
    )
    .execute(&mut *write.connection)
    .await?;
    Ok(())
}
