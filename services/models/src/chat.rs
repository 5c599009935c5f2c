//! Asks a member's model for JSON, by the chat completions API of OpenAI.

use std::time::Duration;

use anyhow::Context;
use axum::http::StatusCode;
use excerpta_foundation::caller::Caller;
use excerpta_foundation::error::{Kind, describe};
use excerpta_foundation::outbound::{Arriving, Failure, Limits, Reply};
use excerpta_foundation::slots::Slots;
use excerpta_foundation::{App, Error, Result, json};
use serde_json::{Value, json};
use url::Url;

use crate::assignments::Purpose;
use crate::quotas;

const LIMITS: Limits = Limits { time: Duration::from_secs(180), answer_bytes: 1 << 20 };
const REQUESTS: Slots =
    Slots { count: 16, code: "model_busy", work: "requests to the user's models under way" };
/// Bounds the bill for a model that never stops, and leaves room for one that thinks first.
const MAX_ANSWER_TOKENS: u32 = 8000;
const MAX_COMPLAINT_LENGTH: usize = 300;

pub struct Model<'a> {
    app: &'a App,
    caller: &'a Caller,
    endpoint: Url,
    pub name: String,
    key: Option<String>,
}

pub struct Question<'a> {
    /// They must hold the word "JSON", and describe the answer for servers that ignore `schema`.
    pub instructions: &'a str,
    pub text: &'a str,
    /// A JSON Schema, as text: a model writes its fields in the order that the schema has them.
    pub schema: &'a str,
}

impl<'a> Model<'a> {
    /// The caller's own model or, for a plugin, that of the member who made its token.
    pub async fn of(app: &'a App, caller: &'a Caller, purpose: Purpose) -> Result<Self> {
        let assignment = sqlx::query!(
            "select base_url, model, sealed_key from model_assignments
             where workspace_id = $1 and user_id = $2 and purpose = $3",
            caller.workspace_id(),
            caller.user_id(),
            purpose as Purpose,
        );
        let unassigned = |cause: &str| {
            let detail = format!("{cause} The user assigns one with `PUT /v1/ai/models/{}`.", purpose.name());
            Error::new(Kind::Conflict, "model_not_assigned", detail)
        };
        let assignment = caller.tenant().fetch_all(assignment).await?.pop();
        let assignment = assignment.ok_or_else(|| unassigned("There is no model for this."))?;
        let key = assignment.sealed_key.map(|sealed| {
            let opened = app.secret().open(
                &sealed,
                &purpose.of_key(caller.workspace_id(), caller.user_id(), &assignment.base_url),
            );
            opened.ok_or_else(|| unassigned("The model's key was stored under another secret."))
        });
        let endpoint = endpoint_under(&assignment.base_url)?;
        Ok(Self { app, caller, endpoint, name: assignment.model, key: key.transpose()? })
    }

    /// Gives the text of the answer, which may be anything. Dropping the future ends the request.
    /// `for_plugin` is the plugin whose quota it counts against.
    pub async fn ask(&self, question: &Question<'_>, for_plugin: Option<&str>) -> Result<String> {
        let _call = REQUESTS.take(self.caller.user_id())?;
        let Some(plugin_id) = for_plugin else {
            return self.read(self.send(question).await).map(|(text, _)| text);
        };
        quotas::reserve(self.caller, plugin_id).await?;
        let reply = self.send(question).await;
        let was_free = match &reply {
            Ok(reply) => !reply.status.is_success(),
            Err(failure) => matches!(failure, Failure::NotPublic | Failure::Unreachable(_)),
        };
        let answer = self.read(reply);
        let tokens = answer.as_ref().map_or(0, |(_, tokens)| *tokens);
        // The answer is paid for, and is worth more than the count.
        if let Err(error) = quotas::settle(self.caller, plugin_id, (!was_free).then_some(tokens)).await {
            tracing::warn!(cause = describe(&error.into()), "cannot count a model's usage");
        }
        answer.map(|(text, _)| text)
    }

    async fn send(&self, question: &Question<'_>) -> Result<Reply, Failure> {
        let messages = json!([
            {"role": "system", "content": question.instructions},
            {"role": "user", "content": question.text},
        ]);
        let schema = format!(r#"{{"name":"answer","strict":true,"schema":{}}}"#, question.schema);
        // Some servers, such as DeepSeek's, refuse a schema.
        let formats =
            [&format!(r#"{{"type":"json_schema","json_schema":{schema}}}"#), r#"{"type":"json_object"}"#];
        self.post(&messages, formats.map(|format| format!(r#""response_format":{format}"#)), &LIMITS)
            .await?
            .whole()
            .await
    }

    /// `options` are fields of the request: as OpenAI takes them now, and for a server that knows only an older form.
    pub(crate) async fn post(
        &self,
        messages: &Value,
        options: [String; 2],
        limits: &Limits,
    ) -> Result<Arriving, Failure> {
        let post = async |options: &str, limit_name: &str| {
            let model = json::quoted(&self.name);
            let body = format!(
                r#"{{"model":{model},"messages":{messages},{options},"{limit_name}":{MAX_ANSWER_TOKENS}}}"#
            );
            self.app.outbound().post_json(&self.endpoint, self.key.as_deref(), body, limits).await
        };
        let answer = post(&options[0], "max_completion_tokens").await?;
        match answer.status() {
            StatusCode::BAD_REQUEST | StatusCode::UNPROCESSABLE_ENTITY => {
                post(&options[1], "max_tokens").await
            }
            _ => Ok(answer),
        }
    }

    /// Gives the text, and the tokens that it cost.
    fn read(&self, reply: Result<Reply, Failure>) -> Result<(String, u32)> {
        let answer = self.completion(&reply.map_err(|failure| self.explain(failure, &LIMITS))?)?;
        let tokens = answer["usage"]["total_tokens"].as_u64().and_then(|tokens| tokens.try_into().ok());
        Ok((
            answer["choices"][0]["message"]["content"].as_str().unwrap_or_default().into(),
            tokens.unwrap_or(0),
        ))
    }

    pub(crate) fn completion(&self, reply: &Reply) -> Result<Value> {
        let answer = json::parse_repaired(&String::from_utf8_lossy(&reply.body)).unwrap_or_default();
        if !reply.status.is_success() {
            return Err(
                self.failed(&format!("answered with the status {}", reply.status), complaint_in(&answer))
            );
        }
        if answer["choices"][0].get("message").is_none() {
            return Err(self.failed("gave no chat completion. Is `baseUrl` right? Most end in `/v1`", None));
        }
        Ok(answer)
    }

    pub(crate) fn explain(&self, failure: Failure, limits: &Limits) -> Error {
        match failure {
            Failure::NotPublic => self.failed("has an address that is neither public nor allowed", None),
            Failure::Unreachable(cause) => self.failed("cannot be reached", Some(&describe(&cause))),
            Failure::BrokeOff => self.failed("broke its answer off", None),
            Failure::TooSlow => self.failed(&format!("took more than {} s", limits.time.as_secs()), None),
            Failure::TooLarge => self.failed(&format!("sent more than {} bytes", limits.answer_bytes), None),
        }
    }

    /// A server's own words may name the account or quote the key. Only the member gets them, less the key.
    pub(crate) fn failed(&self, what: &str, complaint: Option<&str>) -> Error {
        let complaint = complaint.filter(|_| self.caller.plugin_id().is_none()).map(|complaint| {
            let complaint =
                self.key.as_ref().map_or_else(|| complaint.into(), |key| complaint.replace(key, "…"));
            format!(
                ": {}",
                complaint.trim_end_matches('.').chars().take(MAX_COMPLAINT_LENGTH).collect::<String>()
            )
        });
        let detail = format!("The model's server {what}{}.", complaint.unwrap_or_default());
        Error::new(Kind::Upstream, "model_failed", detail)
    }
}

pub(crate) fn complaint_in(answer: &Value) -> Option<&str> {
    answer["error"]["message"].as_str().or(answer["error"].as_str())
}

/// People paste the base with a slash at its end, or the whole endpoint.
fn endpoint_under(base_url: &str) -> anyhow::Result<Url> {
    const PATH: &str = "/chat/completions";
    let mut url = Url::parse(base_url).context("reading a model's URL")?;
    url.set_path(&format!("{}{PATH}", url.path().trim_end_matches('/').trim_end_matches(PATH)));
    Ok(url)
}
