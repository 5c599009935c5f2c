//! Refuses a query parameter or a body that a route would ignore. A misspelt filter would otherwise list
//! everything, and a `dryRun` where there is none would delete.

use std::collections::HashMap;
use std::sync::Arc;

use axum::body::HttpBody;
use axum::extract::{MatchedPath, Request, State};
use axum::http::Method;
use excerpta_foundation::error::Kind;
use excerpta_foundation::{Error, Result};
use serde_json::Value;

/// Room for the `{}` or `null` that some clients always send.
const EMPTY_BODY_BYTES: u64 = 4;

/// By route and method.
#[derive(Clone)]
pub struct Inputs(Arc<HashMap<String, Vec<(Method, Input)>>>);

struct Input {
    parameters: Vec<String>,
    takes_body: bool,
}

impl Inputs {
    pub fn of(spec: &Value) -> Self {
        let entries = |object: &Value| object.as_object().cloned().unwrap_or_default();
        let input = |(method, operation): (String, Value)| {
            let in_query =
                operation["parameters"].as_array().into_iter().flatten().filter(|it| it["in"] == "query");
            let parameters = in_query.filter_map(|it| Some(it["name"].as_str()?.into())).collect();
            Some((
                method.to_uppercase().parse().ok()?,
                Input { parameters, takes_body: operation["requestBody"].is_object() },
            ))
        };
        let routes = entries(&spec["paths"]).into_iter();
        Self(Arc::new(
            routes
                .map(|(path, methods)| (path, entries(&methods).into_iter().filter_map(input).collect()))
                .collect(),
        ))
    }

    fn find(&self, request: &Request) -> Option<&Input> {
        let methods = self.0.get(request.extensions().get::<MatchedPath>()?.as_str())?;
        methods.iter().find(|(method, _)| method == request.method()).map(|(_, input)| input)
    }
}

pub async fn check(State(inputs): State<Inputs>, request: Request) -> Result<Request> {
    let Some(input) = inputs.find(&request) else { return Ok(request) };
    // A list that is always short need not page, and `_` defeats caches.
    let harmless: &[&str] = if request.method() == Method::GET { &["limit", "cursor", "_"] } else { &[] };
    let mut names = url::form_urlencoded::parse(request.uri().query().unwrap_or_default().as_bytes())
        .map(|(name, _)| name);
    if let Some(name) =
        names.find(|name| !harmless.contains(&&**name) && !input.parameters.iter().any(|known| known == name))
    {
        let known = if input.parameters.is_empty() {
            "none".into()
        } else {
            format!("`{}`", input.parameters.join("`, `"))
        };
        let cause = format!("is not a parameter of this route, which takes {known}");
        return Err(Error::bad_parameter(&name[..name.floor_char_boundary(100)], cause));
    }
    if !input.takes_body && request.body().size_hint().lower() > EMPTY_BODY_BYTES {
        return Err(Error::new(
            Kind::Malformed,
            "malformed_body",
            "This route takes no body. Its options go in the query.",
        ));
    }
    Ok(request)
}
