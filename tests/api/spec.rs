//! The OpenAPI document.

use std::sync::LazyLock;

use serde_json::Value;

use crate::SERVER;

const COMMITTED: &str = include_str!("../../openapi/openapi.json");

static SPEC: LazyLock<Value> = LazyLock::new(|| SERVER.client().get("/openapi.json").ok());

pub struct Operation {
    pub id: String,
    pub method: String,
    pub path: String,
    pub spec: &'static Value,
}

impl Operation {
    pub fn tag(&self) -> &str {
        self.spec["tags"][0].as_str().unwrap()
    }

    pub fn request_example(&self) -> Option<Value> {
        example_of(&self.spec["requestBody"]["content"]["application/json"]).cloned()
    }
}

pub fn operations() -> Vec<Operation> {
    let entries = |object: &'static Value| object.as_object().unwrap();
    let of_path = |(path, methods): (&'static String, _)| {
        entries(methods).iter().map(move |(method, spec)| Operation {
            id: spec["operationId"].as_str().unwrap().into(),
            method: method.to_uppercase(),
            path: path.clone(),
            spec,
        })
    };
    entries(&SPEC["paths"]).iter().flat_map(of_path).collect()
}

fn resolve(schema: &'static Value) -> &'static Value {
    schema["$ref"].as_str().map_or(schema, |target| SPEC.pointer(&target[1..]).unwrap())
}

/// The content's own example, or its schema's, or for a list that of its items.
fn example_of(content: &'static Value) -> Option<&'static Value> {
    let schema = resolve(&content["schema"]);
    let item = resolve(&schema["properties"]["items"]["items"]);
    content.get("example").or(schema["examples"].get(0)).or(item["examples"].get(0))
}

#[test]
fn the_committed_spec_is_the_one_that_is_served() {
    assert!(
        SERVER.client().get("/openapi.json").text() == COMMITTED,
        "the routes have changed: run `make spec`"
    );
}

#[test]
fn every_operation_is_described_in_full() {
    for Operation { id, spec, .. } in operations() {
        assert!(spec["summary"].is_string() && spec["security"].is_array(), "{id}");
        let responses = spec["responses"].as_object().unwrap();
        for (status, response) in responses {
            let is_problem = response["content"].get("application/problem+json").is_some();
            assert_eq!(is_problem, status.as_str() >= "400", "{id} {status}");
        }
        let bodies = responses.values().chain(spec.get("requestBody"));
        for content in
            bodies.filter_map(|body| body["content"].as_object()).flat_map(|content| content.values())
        {
            assert!(example_of(content).is_some(), "{id} lacks an example");
        }
    }
}

#[test]
fn every_reference_resolves() {
    for (_, target) in COMMITTED.lines().filter_map(|line| line.split_once(r##""$ref": "#"##)) {
        assert!(SPEC.pointer(target.trim_end_matches(['"', ','])).is_some(), "{target}");
    }
}

#[test]
fn the_reference_page_needs_no_other_host() {
    let client = SERVER.client();
    assert_eq!(client.get("/docs").header("location"), Some("docs/"));
    let page = client.get("/docs/");
    assert!(!page.text().contains("//"), "{}", page.text());
    for script in page.text().split("src=\"").skip(1).map(|rest| rest.split('"').next().unwrap()) {
        assert_eq!(client.get(&format!("/docs/{}", script.trim_start_matches("./"))).status, 200);
    }
    assert!(client.get("/docs/swagger-initializer.js").text().contains(r#""validatorUrl": "none""#));
}
