//! Where an outside server is, and the headers that it wants. They are stored encrypted, and open only for that URL.

use std::collections::BTreeMap;

use axum::http::{HeaderName, HeaderValue};
use excerpta_foundation::caller::Tenant;
use excerpta_foundation::text::{TextRule, WEB_URL};
use excerpta_foundation::validation::{PointerStep, Violations};
use excerpta_foundation::{App, Error, Result, text_rules};
use serde::Deserialize;
use url::Url;
use utoipa::ToSchema;
use uuid::Uuid;

const MAX_HEADERS: usize = 20;
const MAX_HEADER_BYTES: usize = 8000;
/// The client sets them.
const RESERVED: [&str; 9] = [
    "accept",
    "connection",
    "content-length",
    "content-type",
    "host",
    "last-event-id",
    "te",
    "transfer-encoding",
    "upgrade",
];

text_rules! {
    /// Of an MCP server that speaks streamable HTTP. Its address must be public, or one that the operator allows.
    ToolServerUrl = TextRule::up_to(2000).not_blank().shaped(&WEB_URL);
}

pub type Headers = BTreeMap<String, String>;

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
#[schema(as = ToolServer, examples(json!({"url": "https://mcp.example.com/mcp", "headers": {"Authorization": "Bearer KEY"}})))]
pub struct Endpoint {
    #[schema(value_type = ToolServerUrl)]
    pub url: String,
    /// Up to 20. They are stored encrypted, and never read back.
    #[schema(value_type = Option<BTreeMap<String, String>>)]
    pub headers: Option<Headers>,
}

pub struct StoredEndpoint {
    pub url: String,
    pub sealed_headers: Option<Vec<u8>>,
}

impl Endpoint {
    pub fn validate(&self, pointer: &str, violations: &mut Violations) {
        if violations.check(format_args!("{pointer}/url"), ToolServerUrl::RULE.check(&self.url)).is_some()
            && Url::parse(&self.url).is_ok_and(|url| !url.username().is_empty() || url.password().is_some())
        {
            violations.add(format_args!("{pointer}/url"), "must not hold a password; put it in `headers`");
        }
        if self.headers.as_ref().is_some_and(|headers| headers.len() > MAX_HEADERS) {
            return violations
                .add(format_args!("{pointer}/headers"), format!("must have at most {MAX_HEADERS} entries"));
        }
        for (name, value) in self.headers.iter().flatten() {
            let rule = match HeaderName::try_from(name) {
                Err(_) => "must have the name of a header",
                Ok(name) if RESERVED.contains(&name.as_str()) || name.as_str().starts_with("mcp-") => {
                    "is set by the service"
                }
                Ok(_)
                    if name.len() + value.len() > MAX_HEADER_BYTES
                        || !value.is_ascii()
                        || HeaderValue::try_from(value).is_err() =>
                {
                    "must be at most 8000 characters of printable ASCII"
                }
                Ok(_) => continue,
            };
            violations.add(format_args!("{pointer}/headers{}", PointerStep(name)), rule);
        }
    }

    /// Refuses an address that could not be called.
    pub async fn seal(self, tenant: &Tenant, group_id: &str, pointer: &str) -> Result<StoredEndpoint> {
        let app = tenant.app();
        if app.outbound().refuses(&Url::parse(&self.url).map_err(anyhow::Error::from)?).await {
            let rule = "must be a public address, or one in the operator's EXCERPTA_OUTBOUND_ALLOW";
            return Err(Error::invalid(format!("{pointer}/url"), rule));
        }
        let headers = self
            .headers
            .filter(|headers| !headers.is_empty())
            .map(|headers| serde_json::json!(headers).to_string());
        let sealed = headers
            .map(|headers| app.secret().seal(&headers, &purpose(tenant.workspace_id(), group_id, &self.url)));
        Ok(StoredEndpoint { sealed_headers: sealed.transpose()?, url: self.url })
    }
}

impl StoredEndpoint {
    /// `None` if they were stored under another secret.
    pub fn headers(&self, tenant: &Tenant, group_id: &str) -> Option<Headers> {
        let Some(sealed) = &self.sealed_headers else { return Some(Headers::new()) };
        serde_json::from_str(
            &tenant.app().secret().open(sealed, &purpose(tenant.workspace_id(), group_id, &self.url))?,
        )
        .ok()
    }
}

fn purpose(workspace_id: Uuid, group_id: &str, url: &str) -> String {
    format!("the headers of {group_id} in {workspace_id} for {url}")
}

/// Moves them from the old secret to the current one.
pub async fn reseal_headers(app: &App) -> Result<()> {
    let (pool, secret) = (app.site_database().pool(), app.secret());
    let mut after = secret.has_old().then_some(Uuid::nil());
    while let Some(last) = after {
        let rows = sqlx::query!(
            r#"select workspace_id, id, url as "url!", sealed_headers as "sealed!"
               from tool_groups where workspace_id > $1 and sealed_headers is not null
               order by workspace_id fetch first 1000 rows with ties"#,
            last,
        );
        let rows = rows.fetch_all(pool).await?;
        after = rows.last().map(|row| row.workspace_id);
        for row in rows {
            let Some(resealed) = secret.reseal(&row.sealed, &purpose(row.workspace_id, &row.id, &row.url))?
            else {
                continue;
            };
            let update = sqlx::query!(
                "update tool_groups set sealed_headers = $4 where workspace_id = $1 and id = $2 and sealed_headers = $3",
                row.workspace_id,
                row.id,
                row.sealed,
                resealed,
            );
            update.execute(pool).await?;
        }
    }
    Ok(())
}
