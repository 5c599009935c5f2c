//! The OpenAPI document.

use excerpta_harness::spec::{COMMITTED_SPEC, Operation, SPEC, example_of, operations};

use crate::SERVER;

#[test]
fn the_committed_spec_is_the_one_that_is_served() {
    assert!(
        SERVER.client().get("/openapi.json").text() == COMMITTED_SPEC,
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
    for (_, target) in COMMITTED_SPEC.lines().filter_map(|line| line.split_once(r##""$ref": "#"##)) {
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
