//! The operations of the committed OpenAPI document.

use std::sync::LazyLock;

use serde_json::Value;

pub const COMMITTED_SPEC: &str = include_str!("../../../openapi/openapi.json");

pub static SPEC: LazyLock<Value> = LazyLock::new(|| serde_json::from_str(COMMITTED_SPEC).unwrap());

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
pub fn example_of(content: &'static Value) -> Option<&'static Value> {
    let schema = resolve(&content["schema"]);
    let item = resolve(&schema["properties"]["items"]["items"]);
    content.get("example").or(schema["examples"].get(0)).or(item["examples"].get(0))
}
