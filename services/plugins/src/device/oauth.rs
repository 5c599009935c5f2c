//! The three OAuth endpoints. They follow their own protocol, so they are found by discovery and not in the spec.

use std::collections::HashMap;
use std::net::SocketAddr;

use axum::extract::{ConnectInfo, State};
use axum::http::StatusCode;
use axum::http::header::CACHE_CONTROL;
use axum::response::{IntoResponse, Response};
use axum::routing::{get, post};
use axum::{Json, Router};
use excerpta_foundation::body::{MAX_SMALL_BYTES, Upload};
use excerpta_foundation::caller::Permission;
use excerpta_foundation::secret::{Holder, random_text};
use excerpta_foundation::{App, Result, json, throttle};
use rand::seq::IndexedRandom;
use serde_json::{Value, json};

use super::{DEVICE_PAGE_PATH, Status};
use crate::manifest::PluginId;
use crate::tokens::TokenName;

const GRANT_TYPE: &str = "urn:ietf:params:oauth:grant-type:device_code";
const AUTHORIZATION_PATH: &str = "/oauth/device_authorization";
const TOKEN_PATH: &str = "/oauth/token";
const LIFETIME_SECONDS: i32 = 900;
const INTERVAL_SECONDS: i32 = 2;
/// In a quarter of an hour.
const REQUESTS_FROM_ADDRESS: i32 = 1000;
/// No vowels, so no words, and nothing that looks like a digit.
const CODE_LETTERS: &[u8] = b"BCDFGHJKLMNPQRSTVWXZ";

type Fields = HashMap<String, String>;

pub fn routes() -> Router<App> {
    Router::new()
        .route("/.well-known/oauth-authorization-server", get(describe))
        .route(AUTHORIZATION_PATH, post(authorize))
        .route(TOKEN_PATH, post(redeem))
}

async fn describe(State(app): State<App>) -> Json<Value> {
    let url = app.public_url();
    Json(json!({
        "issuer": url,
        "device_authorization_endpoint": format!("{url}{AUTHORIZATION_PATH}"),
        "token_endpoint": format!("{url}{TOKEN_PATH}"),
        "grant_types_supported": [GRANT_TYPE],
        "response_types_supported": [],
        "token_endpoint_auth_methods_supported": ["none"],
    }))
}

async fn authorize(
    State(app): State<App>,
    ConnectInfo(client): ConnectInfo<SocketAddr>,
    body: Upload<MAX_SMALL_BYTES>,
) -> Result<Response> {
    let fields = fields_of(body).await?;
    let Some(plugin_id) = fields.get("client_id").filter(|id| PluginId::RULE.check(id).is_ok()) else {
        return Ok(refusal(
            "invalid_request",
            "client_id must be the id of the plugin, in a form-encoded body.",
        ));
    };
    let device_name = fields.get("device_name").map(|name| TokenName::RULE.cut(name));
    let device_name = device_name.filter(|name| TokenName::RULE.check(name).is_ok());
    throttle::count(
        &app,
        &format!("device request from {}", throttle::network_of(client.ip())),
        REQUESTS_FROM_ADDRESS,
    )
    .await?;

    let device_code = random_text() + &random_text();
    let user_code = loop {
        let user_code: String = CODE_LETTERS
            .choose_iter(&mut rand::rng())
            .into_iter()
            .flatten()
            .take(8)
            .map(|it| char::from(*it))
            .collect();
        let stored = sqlx::query!(
            "insert into device_requests (user_code, device_code_proof, plugin_id, device_name, expires_at)
             values ($1, $2, $3, $4, now() + $5::integer * interval '1 second') on conflict do nothing",
            user_code,
            app.secret().proof(&statement_of(&device_code)),
            plugin_id,
            device_name,
            LIFETIME_SECONDS,
        );
        if stored.execute(app.site_database().pool()).await?.rows_affected() > 0 {
            break format!("{}-{}", &user_code[..4], &user_code[4..]);
        }
    };
    let page = format!("{}{DEVICE_PAGE_PATH}", app.public_url());
    Ok(answer(
        StatusCode::OK,
        json!({
            "device_code": device_code, "user_code": user_code, "expires_in": LIFETIME_SECONDS, "interval": INTERVAL_SECONDS,
            "verification_uri_complete": format!("{page}?code={user_code}"), "verification_uri": page,
        }),
    ))
}

async fn redeem(State(app): State<App>, body: Upload<MAX_SMALL_BYTES>) -> Result<Response> {
    let fields = fields_of(body).await?;
    if fields.get("grant_type").is_some_and(|sent| sent != GRANT_TYPE) {
        return Ok(refusal("unsupported_grant_type", "Only the device flow is offered."));
    }
    let [Some(_), Some(device_code), Some(client_id)] =
        ["grant_type", "device_code", "client_id"].map(|name| fields.get(name))
    else {
        return Ok(refusal(
            "invalid_request",
            "Send grant_type, device_code and client_id, in a form-encoded body.",
        ));
    };
    let mut transaction = app.site_database().pool().begin().await?;
    let request = sqlx::query!(
        r#"select user_code, plugin_id, status as "status: Status", approved_in, token_id, expires_at < now() as "has_expired!",
               polled_at + $2::integer * interval '0.5 second' > now() as is_hasty
           from device_requests where device_code_proof = any ($1) for update"#,
        &app.secret().proofs(&statement_of(device_code)),
        INTERVAL_SECONDS,
    );
    let request =
        request.fetch_optional(&mut *transaction).await?.filter(|request| request.plugin_id == *client_id);
    let Some(request) = request else {
        return Ok(refusal("invalid_grant", "The device_code is unknown, used or another plugin's."));
    };
    if request.has_expired {
        return Ok(refusal("expired_token", "The code has expired. Ask for a new one."));
    }
    if request.status == Status::Pending {
        sqlx::query!("update device_requests set polled_at = now() where user_code = $1", request.user_code)
            .execute(&mut *transaction)
            .await?;
        transaction.commit().await?;
        let code = if request.is_hasty == Some(true) { "slow_down" } else { "authorization_pending" };
        return Ok(refusal(code, "The user has not decided yet."));
    }
    let token = sqlx::query!(
        r#"with redeemed as (delete from device_requests where user_code = $3)
           update plugin_tokens t set expires_at = null where workspace_id = $1 and id = $2
           returning workspace_id, id, (
               select granted from installations where workspace_id = $1 and plugin_id = t.plugin_id
           ) as "granted!: Vec<Permission>""#,
        request.approved_in,
        request.token_id,
        request.user_code,
    );
    let Some(token) = token.fetch_optional(&mut *transaction).await? else {
        return Ok(refusal("access_denied", "The user has refused."));
    };
    transaction.commit().await?;
    Ok(answer(
        StatusCode::OK,
        json!({
            "access_token": app.secret().sign_token(token.id, Holder::PluginIn(token.workspace_id), None)?,
            "token_type": "Bearer",
            "scope": token.granted.into_iter().map(json::name_of).collect::<Vec<_>>().join(" "),
        }),
    ))
}

async fn fields_of(body: Upload<MAX_SMALL_BYTES>) -> Result<Fields> {
    Ok(body.decode().await?.0.inspect(|bytes| url::form_urlencoded::parse(bytes).into_owned().collect()))
}

fn statement_of(device_code: &str) -> String {
    format!("device code {device_code}")
}

fn refusal(code: &str, description: &str) -> Response {
    answer(StatusCode::BAD_REQUEST, json!({"error": code, "error_description": description}))
}

fn answer(status: StatusCode, body: Value) -> Response {
    (status, [(CACHE_CONTROL, "no-store")], Json(body)).into_response()
}
