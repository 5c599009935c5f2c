//! Which model a member uses for what.

use axum::Json;
use axum::extract::State;
use axum::http::StatusCode;
use excerpta_foundation::body::Valid;
use excerpta_foundation::caller::{Allowed, Viewer};
use excerpta_foundation::paging::Page;
use excerpta_foundation::params::Path;
use excerpta_foundation::text::{Shape, TextRule, WEB_URL};
use excerpta_foundation::validation::{Checked, Validate, Violations};
use excerpta_foundation::write::Lock;
use excerpta_foundation::{App, Error, Result, text_rules};
use serde::{Deserialize, Serialize};
use url::Url;
use utoipa::{IntoParams, ToSchema};
use uuid::Uuid;

const HEADER_VALUE: Shape = Shape {
    name: "printable ASCII",
    pattern: "^[^\u{0}]*$",
    fits: |text| text.trim().bytes().all(|byte| byte == b' ' || byte.is_ascii_graphic()),
};

text_rules! {
    /// Where an OpenAI-compatible API starts, such as `https://api.example.com/v1`. Its address must be
    /// public, or one that the operator allows.
    BaseUrl = TextRule::up_to(2000).not_blank().shaped(&WEB_URL);
    /// The model's name on that server.
    ModelName = TextRule::up_to(200).not_blank();
    /// Sent as a bearer token. It is stored encrypted, and never read back.
    ApiKey = TextRule::up_to(4000).shaped(&HEADER_VALUE);
}

#[derive(Debug, Clone, Copy, Serialize, Deserialize, ToSchema, sqlx::Type)]
#[serde(rename_all = "camelCase")]
#[sqlx(type_name = "model_purpose", rename_all = "camelCase")]
#[schema(as = ModelPurpose)]
pub enum Purpose {
    Chat,
    FlashcardGeneration,
}

impl Purpose {
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Chat => "chat",
            Self::FlashcardGeneration => "flashcardGeneration",
        }
    }

    /// What a key is sealed for. Copied to another row or left under another URL, it does not open.
    pub(crate) fn of_key(self, workspace_id: Uuid, user_id: Uuid, base_url: &str) -> String {
        format!("model key {workspace_id} {user_id} {} {base_url}", self.name())
    }
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Path)]
pub struct PurposePath {
    /// What the model is for.
    #[param(inline)]
    purpose: Purpose,
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
#[schema(examples(json!({
    "purpose": "flashcardGeneration", "baseUrl": "https://api.example.com/v1", "model": "example-small", "hasApiKey": true,
})))]
pub struct ModelAssignment {
    purpose: Purpose,
    base_url: String,
    model: String,
    has_api_key: bool,
}

#[derive(Deserialize, ToSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
#[schema(examples(json!({"baseUrl": "https://api.example.com/v1", "model": "example-small", "apiKey": "YOUR KEY"})))]
pub struct NewModelAssignment {
    #[schema(value_type = BaseUrl)]
    base_url: String,
    #[schema(value_type = ModelName)]
    model: String,
    #[schema(value_type = Option<ApiKey>)]
    api_key: Option<String>,
}

impl Validate for NewModelAssignment {
    fn validate(&self, violations: &mut Violations) {
        violations.check("/baseUrl", self.url());
        violations.check("/model", ModelName::RULE.check(&self.model));
        violations.check("/apiKey", ApiKey::RULE.check_optional(self.api_key.as_deref()));
    }
}

impl NewModelAssignment {
    fn url(&self) -> Checked<Url> {
        BaseUrl::RULE.check(self.base_url.trim())?;
        let url = Url::parse(&self.base_url).map_err(|error| format!("must be a URL: {error}"))?;
        if !url.username().is_empty() || url.password().is_some() {
            return Err("must hold no name or password; send a key as `apiKey`".into());
        }
        Ok(url)
    }
}

/// Assign your model
///
/// It replaces the one before, with its key. No other member sees it or uses it, and the plugins whose
/// tokens you made use it as far as you grant.
#[utoipa::path(
    put, path = "/v1/ai/models/{purpose}", operation_id = "assignModel", tag = "Models",
    security(("userToken" = ["viewer"])), params(PurposePath), request_body = NewModelAssignment,
    responses((status = 200, description = "The assignment.", body = ModelAssignment)),
)]
pub async fn assign(
    member: Allowed<Viewer>,
    State(app): State<App>,
    Path(PurposePath { purpose }): Path<PurposePath>,
    Valid(sent): Valid<NewModelAssignment>,
) -> Result<Json<ModelAssignment>> {
    let url = sent.url().map_err(|rule| Error::invalid("/baseUrl", rule))?;
    if app.outbound().refuses(&url).await {
        let rule =
            "must have a public address, or a host and port in the operator's `EXCERPTA_OUTBOUND_ALLOW`";
        return Err(Error::invalid("/baseUrl", rule));
    }
    let (base_url, model) = (sent.base_url.trim().to_owned(), sent.model.trim().to_owned());
    let key = sent.api_key.as_deref().map(str::trim).filter(|key| !key.is_empty());
    let sealed_key = key
        .map(|key| {
            app.secret().seal(key, &purpose.of_key(member.workspace_id(), member.user_id(), &base_url))
        })
        .transpose()?;
    let statement = sqlx::query!(
        "insert into model_assignments (workspace_id, user_id, purpose, base_url, model, sealed_key)
         select workspace_id, user_id, $3, $4, $5, $6 from members where workspace_id = $1 and user_id = $2
         for key share
         on conflict (workspace_id, user_id, purpose) do update set base_url = $4, model = $5, sealed_key = $6",
        member.workspace_id(),
        member.user_id(),
        purpose as Purpose,
        base_url,
        model,
        sealed_key,
    );
    member.write(Lock::Member, async |write| Ok(statement.execute(&mut *write.connection).await?)).await?;
    Ok(Json(ModelAssignment { purpose, base_url, model, has_api_key: key.is_some() }))
}

/// List your models
#[utoipa::path(
    get, path = "/v1/ai/models", operation_id = "listModels", tag = "Models", security(("userToken" = ["viewer"])),
    responses((status = 200, description = "Your assignments, on one page.", body = Page<ModelAssignment>)),
)]
pub async fn list(member: Allowed<Viewer>) -> Result<Json<Page<ModelAssignment>>> {
    let assignments = sqlx::query_as!(
        ModelAssignment,
        r#"select purpose as "purpose: _", base_url, model, sealed_key is not null as "has_api_key!"
           from model_assignments where workspace_id = $1 and user_id = $2 order by purpose"#,
        member.workspace_id(),
        member.user_id(),
    );
    Ok(Json(Page::only(member.tenant().fetch_all(assignments).await?)))
}

/// Forget your model and its key
#[utoipa::path(
    delete, path = "/v1/ai/models/{purpose}", operation_id = "unassignModel", tag = "Models",
    security(("userToken" = ["viewer"])), params(PurposePath),
    responses((status = 204, description = "You have no model for this purpose.")),
)]
pub async fn unassign(
    member: Allowed<Viewer>,
    Path(PurposePath { purpose }): Path<PurposePath>,
) -> Result<StatusCode> {
    sqlx::query!(
        "delete from model_assignments where workspace_id = $1 and user_id = $2 and purpose = $3",
        member.workspace_id(),
        member.user_id(),
        purpose as Purpose,
    )
    .execute(member.tenant().pool())
    .await?;
    Ok(StatusCode::NO_CONTENT)
}
