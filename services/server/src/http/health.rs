//! Probes for whatever runs the service.

use axum::Json;
use axum::extract::State;
use excerpta_foundation::{App, Result};
use serde::Serialize;
use utoipa::ToSchema;
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

pub fn routes() -> OpenApiRouter<App> {
    OpenApiRouter::new().routes(routes!(live)).routes(routes!(ready))
}

#[derive(Serialize, ToSchema)]
#[schema(examples(json!({"status": "ok"})))]
struct Health {
    status: &'static str,
}

const HEALTHY: Json<Health> = Json(Health { status: "ok" });

/// Check that the process lives
#[utoipa::path(
    get, path = "/healthz", operation_id = "checkLiveness", tag = "Health",
    responses((status = 200, description = "It lives.", body = Health)),
)]
async fn live() -> Json<Health> {
    HEALTHY
}

/// Check that the service can serve
#[utoipa::path(
    get, path = "/readyz", operation_id = "checkReadiness", tag = "Health",
    responses((status = 200, description = "The database answers.", body = Health)),
)]
async fn ready(State(app): State<App>) -> Result<Json<Health>> {
    sqlx::query!("select from site").execute(app.site_database().pool()).await?;
    Ok(HEALTHY)
}
