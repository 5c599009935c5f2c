//! How many requests a day each plugin may make of a member's models. The member's own are not counted.

use std::time::Duration;

use axum::Json;
use excerpta_foundation::body::Valid;
use excerpta_foundation::caller::{Allowed, Caller, Viewer};
use excerpta_foundation::error::Kind;
use excerpta_foundation::paging::{Page, PagingByName};
use excerpta_foundation::params::Path;
use excerpta_foundation::secret::now_ms;
use excerpta_foundation::validation::{Validate, Violations};
use excerpta_foundation::write::Lock;
use excerpta_foundation::{Error, Result};
use serde::{Deserialize, Serialize};
use sqlx::PgExecutor;
use utoipa::ToSchema;

const DEFAULT_REQUESTS_PER_DAY: i32 = 100;
const MAX_REQUESTS_PER_DAY: i32 = 1_000_000;
const DAY_SECONDS: u64 = 86_400;

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
#[schema(examples(json!({
    "pluginId": "example.reader", "requestsPerDay": 100, "requestsToday": 3, "totalRequests": 41, "totalTokens": 30_250,
})))]
pub struct Quota {
    plugin_id: String,
    requests_per_day: i32,
    /// Since midnight in UTC.
    requests_today: i32,
    total_requests: i64,
    /// As the model's server reported them.
    total_tokens: i64,
}

#[derive(Deserialize, ToSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
#[schema(examples(json!({"requestsPerDay": 20})))]
pub struct NewQuota {
    #[schema(minimum = 0, maximum = 1_000_000)]
    requests_per_day: i32,
}

impl Validate for NewQuota {
    fn validate(&self, violations: &mut Violations) {
        if !(0..=MAX_REQUESTS_PER_DAY).contains(&self.requests_per_day) {
            violations.add("/requestsPerDay", format!("must be from 0 to {MAX_REQUESTS_PER_DAY}"));
        }
    }
}

/// List each plugin's quota on your models, and its usage
#[utoipa::path(
    get, path = "/v1/ai/quotas", operation_id = "listQuotas", tag = "Models",
    security(("userToken" = ["viewer"])), params(PagingByName),
    responses((status = 200, description = "One for each installed plugin, by its id.", body = Page<Quota>)),
)]
pub async fn list(member: Allowed<Viewer>, paging: PagingByName) -> Result<Json<Page<Quota>>> {
    let quotas = select(member.tenant().pool(), &member, None, &paging.after, paging.rows_to_fetch()).await?;
    Ok(Json(paging.page(quotas, |quota| quota.plugin_id.clone())))
}

/// Set a plugin's quota on your models
#[utoipa::path(
    put, path = "/v1/ai/quotas/{pluginId}", operation_id = "setQuota", tag = "Models",
    security(("userToken" = ["viewer"])), request_body = NewQuota,
    params(("pluginId" = String, Path, description = "An installed plugin.", example = "example.reader")),
    responses((status = 200, description = "The quota.", body = Quota)),
)]
pub async fn set(
    member: Allowed<Viewer>,
    Path(plugin_id): Path<String>,
    Valid(quota): Valid<NewQuota>,
) -> Result<Json<Quota>> {
    let plugin_id = plugin_id.replace('\0', " ");
    let statement = sqlx::query!(
        "insert into model_quotas (workspace_id, user_id, plugin_id, requests_per_day)
         select m.workspace_id, user_id, plugin_id, $4 from members m, installations i
         where m.workspace_id = $1 and user_id = $2 and i.workspace_id = $1 and plugin_id = $3 for key share of m
         on conflict (workspace_id, user_id, plugin_id) do update set requests_per_day = $4",
        member.workspace_id(),
        member.user_id(),
        plugin_id,
        quota.requests_per_day,
    );
    let stored = member.write(Lock::Member, async |write| {
        statement.execute(&mut *write.connection).await?;
        select(&mut *write.connection, write.caller, Some(&plugin_id), "", 1).await
    });
    stored.await?.pop().map(Json).ok_or_else(|| Error::not_found("installed plugin"))
}

async fn select(
    database: impl PgExecutor<'_>,
    member: &Caller,
    only: Option<&str>,
    after: &str,
    limit: i64,
) -> Result<Vec<Quota>> {
    let quotas = sqlx::query_as!(
        Quota,
        r#"select i.plugin_id, coalesce(requests_per_day, $6) as "requests_per_day!",
               case when day = utc_today() then requests else 0 end as "requests_today!",
               coalesce(total_requests, 0) as "total_requests!", coalesce(total_tokens, 0) as "total_tokens!"
           from installations i
           left join model_quotas q on q.workspace_id = $1 and q.user_id = $2 and q.plugin_id = i.plugin_id
           where i.workspace_id = $1 and ($3::text is null or i.plugin_id = $3) and i.plugin_id > $4
           order by i.plugin_id limit $5"#,
        member.workspace_id(),
        member.user_id(),
        only,
        after,
        limit,
        DEFAULT_REQUESTS_PER_DAY,
    );
    Ok(quotas.fetch_all(database).await?)
}

/// Counts a request before it is made, so that many at once cannot pass the quota.
pub async fn reserve(caller: &Caller, plugin_id: &str) -> Result<()> {
    let reserved = sqlx::query!(
        "insert into model_quotas as q (workspace_id, user_id, plugin_id, day, requests, total_requests)
         select workspace_id, user_id, $3, utc_today(), 1, 1 from members where workspace_id = $1 and user_id = $2
         for key share
         on conflict (workspace_id, user_id, plugin_id) do update
         set day = excluded.day, total_requests = q.total_requests + 1,
             requests = case when q.day = excluded.day then q.requests else 0 end + 1
         where case when q.day = excluded.day then q.requests else 0 end < coalesce(q.requests_per_day, $4)",
        caller.workspace_id(),
        caller.user_id(),
        plugin_id,
        DEFAULT_REQUESTS_PER_DAY,
    );
    if reserved.execute(caller.tenant().pool()).await?.rows_affected() > 0 {
        return Ok(());
    }
    let retry_after = Duration::from_secs(DAY_SECONDS - now_ms().unsigned_abs() / 1000 % DAY_SECONDS);
    let detail = "This plugin has used up its requests of the user's models for today.";
    Err(Error::new(Kind::Throttled { retry_after }, "quota_exhausted", detail))
}

/// Settles a reserved request: it gives it back if it cost nothing, or adds its tokens.
pub async fn settle(caller: &Caller, plugin_id: &str, tokens: Option<u32>) -> Result<()> {
    sqlx::query!(
        "update model_quotas
         set requests = greatest(requests - $4, 0), total_requests = total_requests - $4,
             total_tokens = total_tokens + $5
         where workspace_id = $1 and user_id = $2 and plugin_id = $3",
        caller.workspace_id(),
        caller.user_id(),
        plugin_id,
        i32::from(tokens.is_none()),
        i64::from(tokens.unwrap_or(0)),
    )
    .execute(caller.tenant().pool())
    .await?;
    Ok(())
}
