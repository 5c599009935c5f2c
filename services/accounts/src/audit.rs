//! Reading the audit log.

use anyhow::Context;
use axum::Json;
use excerpta_foundation::Result;
use excerpta_foundation::audit::Event;
use excerpta_foundation::caller::{Member, Owner};
use excerpta_foundation::paging::{Page, Paging};
use serde::Serialize;
use utoipa::ToSchema;
use uuid::Uuid;

type AuditPaging = Paging<Uuid, 1000, 100>;

#[derive(Serialize, ToSchema)]
#[schema(examples(json!({
    "id": "01a4f0e1-52aa-7d38-a6c0-17b3f9e2c840", "at": 1_798_408_000_000_i64, "member": null,
    "actor": {"id": "01a4f0c2-7b1e-7c55-9d0a-3f6e2b8c4d17", "email": "reader@example.com"},
    "action": "token_created", "pluginId": "example.reader", "tokenName": "laptop",
})))]
pub struct AuditEvent {
    #[schema(value_type = String)]
    id: Uuid,
    at: i64,
    actor: Person,
    /// Whom it concerns.
    #[schema(required)]
    member: Option<Person>,
    #[serde(flatten)]
    event: Event,
}

#[derive(Serialize, ToSchema)]
struct Person {
    #[schema(value_type = String)]
    id: Uuid,
    /// `null` once the account is deleted.
    #[schema(required)]
    email: Option<String>,
}

/// Read the audit log
///
/// It tells of installations, grants, tokens, invitations, members and erasures, and lasts as long as the workspace.
#[utoipa::path(
    get, path = "/v1/audit-log", operation_id = "listAuditEvents", tag = "Workspaces",
    security(("userToken" = ["owner"])), params(AuditPaging),
    responses((status = 200, description = "The events, the latest first.", body = Page<AuditEvent>)),
)]
pub async fn list(owner: Member<Owner>, paging: AuditPaging) -> Result<Json<Page<AuditEvent>>> {
    let rows = sqlx::query!(
        r#"with page as materialized (
               select * from audit_events where workspace_id = $1 and id <= $2 order by id desc limit $3
           )
           select id, epoch_ms(at) as "at!", actor_id, member_id, event,
               (select email from users where id = actor_id) as actor_email,
               (select email from users where id = member_id) as member_email
           from page order by id desc"#,
        owner.tenant.workspace_id(),
        paging.highest_id(),
        paging.rows_to_fetch(),
    );
    let events = paging.page(owner.tenant.fetch_all(rows).await?, |row| row.id).try_map(|row| {
        Ok(AuditEvent {
            id: row.id,
            at: row.at,
            actor: Person { id: row.actor_id, email: row.actor_email },
            member: row.member_id.map(|id| Person { id, email: row.member_email }),
            event: serde_json::from_str(&row.event).context("reading an audit event")?,
        })
    });
    events.map(Json)
}
