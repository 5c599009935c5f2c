//! The shapes of batches and items, for the spec. `batch` reads them and `items` writes them without
//! building these types.

#![expect(dead_code, reason = "only the spec reads them")]

use excerpta_foundation::tags::Tag;
use excerpta_search::Match;
use serde_json::{Value, json};
use utoipa::openapi::schema::{AdditionalProperties, SchemaType};
use utoipa::openapi::{Array, Object, Ref, Type};
use utoipa::{OpenApi, ToSchema};

use crate::lookup;
use crate::rules::{
    Author, Color, Comment, ExternalId, Location, MAX_ANCHOR_DEPTH, MAX_ANCHOR_LENGTH, MAX_ENTRIES, Quote,
    Title, WebUrl,
};

/// The schemas that utoipa does not find by itself.
#[derive(OpenApi)]
#[openapi(components(schemas(Item, FoundExcerpt, super::write::SyncResult)))]
pub struct Components;

/// An excerpt as a plugin sends it. A field that is `null` is absent, and unknown fields are ignored.
/// In `quote`, `note`, `location` and `color`, each NUL or unpaired surrogate is stored as U+FFFD.
#[derive(ToSchema)]
#[schema(rename_all = "camelCase")]
pub struct Item {
    external_id: ExternalId,
    quote: Quote,
    note: Option<Comment>,
    location: Option<Location>,
    url: Option<WebUrl>,
    #[schema(schema_with = anchor)]
    anchor: Option<()>,
    color: Option<Color>,
    /// When it was highlighted. A fraction is cut off. It must fit in a signed 64-bit integer.
    time: Option<f64>,
}

/// An excerpt as it was sent, with `null` for what was absent.
#[derive(ToSchema, serde::Serialize)]
#[schema(rename_all = "camelCase", examples(json!({
    "externalId": "walden:1", "quote": "Simplify, simplify.", "note": null, "location": "ch. 2", "url": null,
    "color": "yellow", "time": 1_798_408_000_000_i64, "anchor": {"start": 1520, "end": 1539},
    "ref": "5f0c1e7a-94b2-3d68-e1a7-0b9c4f62d835", "deleted": false,
})))]
pub struct StoredItem {
    #[serde(flatten)]
    item: lookup::Item,
    /// Names this excerpt until it is erased: a removal, a move and a reinstall all keep it.
    r#ref: String,
    /// Whether it is marked removed.
    deleted: bool,
}

#[derive(ToSchema, serde::Serialize)]
#[serde(deny_unknown_fields)]
#[schema(examples(json!({
    "title": "Walden", "author": "Henry David Thoreau",
    "items": [{"externalId": "walden:1", "quote": "Simplify, simplify.", "location": "ch. 2", "color": "yellow"}],
})))]
pub struct Replacement {
    #[schema(value_type = Option<Title>)]
    title: (),
    #[schema(value_type = Option<Author>)]
    author: (),
    #[schema(value_type = Option<WebUrl>)]
    url: (),
    #[schema(schema_with = items)]
    items: (),
}

/// `upsert` and `remove` share one limit on their length, and no id may be in both. A `null` clears
/// `title`, `author` or `url`.
#[derive(ToSchema, serde::Serialize)]
#[serde(deny_unknown_fields)]
#[schema(examples(json!({
    "upsert": [{"externalId": "walden:2", "quote": "Our life is frittered away by detail.", "note": "Still true."}],
    "remove": ["walden:1"],
})))]
pub struct Patch {
    #[schema(value_type = Option<Title>)]
    title: (),
    #[schema(value_type = Option<Author>)]
    author: (),
    #[schema(value_type = Option<WebUrl>)]
    url: (),
    #[schema(schema_with = items)]
    upsert: Option<()>,
    #[schema(schema_with = removals)]
    remove: Option<()>,
}

#[derive(ToSchema, serde::Serialize)]
#[serde(deny_unknown_fields)]
#[schema(examples(json!({"title": "Walden", "author": "Henry David Thoreau"})))]
pub struct SourceDetails {
    #[schema(value_type = Option<Title>)]
    title: (),
    #[schema(value_type = Option<Author>)]
    author: (),
    #[schema(value_type = Option<WebUrl>)]
    url: (),
}

#[derive(ToSchema, serde::Serialize)]
#[serde(deny_unknown_fields)]
#[schema(examples(json!({"items": [{"externalId": "walden:1", "quote": "Simplify, simplify."}]})))]
pub struct StagedPage {
    #[schema(schema_with = items)]
    items: (),
}

#[derive(ToSchema, serde::Serialize)]
#[schema(examples(json!(found_example())))]
pub struct FoundExcerpt {
    #[serde(flatten)]
    excerpt: lookup::Excerpt,
    /// Up to 200, in `quote`, `note`, and the source's `title` and `author`.
    matches: Vec<Match>,
}

/// What the call does not name stays as it is.
#[derive(ToSchema, serde::Serialize)]
#[serde(deny_unknown_fields)]
#[schema(examples(json!({"tags": ["simplicity"]})))]
pub struct ExcerptMarks {
    /// A hidden excerpt is found only with `state=hidden`.
    hidden: Option<bool>,
    /// They take the place of those that it has.
    #[schema(value_type = Option<Vec<Tag>>, max_items = 50)]
    tags: (),
}

pub fn excerpt_example() -> Value {
    json!({
        "kind": "excerpt", "externalId": "walden:1", "quote": "Simplify, simplify.", "note": null, "location": "ch. 2",
        "url": null, "color": "yellow", "time": null, "anchor": null, "ref": "5f0c1e7a-94b2-3d68-e1a7-0b9c4f62d835",
        "deleted": false, "hidden": false, "tags": ["simplicity"], "pluginId": "example.reader",
        "label": "Example reader", "openUrl": null,
        "source": {"key": "walden", "title": "Walden", "author": "Henry David Thoreau", "url": null},
    })
}

fn found_example() -> Value {
    let mut found = excerpt_example();
    found["matches"] = json!([{"field": "title", "start": 0, "end": 6}]);
    found
}

fn items() -> Array {
    list_of::<Item>("No two may have the same `externalId`.")
}

fn removals() -> Array {
    list_of::<ExternalId>("Ids to mark removed. One that is not live in this source is passed over.")
}

fn list_of<T: ToSchema>(description: &str) -> Array {
    let list = Array::builder().items(Ref::from_schema_name(T::name()));
    list.max_items(Some(MAX_ENTRIES.into())).description(Some(description)).build()
}

pub fn anchor() -> Object {
    let description = format!(
        "The plugin's own record of where the excerpt is: stored, never interpreted. \
         Up to {MAX_ANCHOR_LENGTH} characters as compact JSON, and {MAX_ANCHOR_DEPTH} deep."
    );
    Object::builder()
        .schema_type(SchemaType::from_iter([Type::Object, Type::Null]))
        .additional_properties(Some(AdditionalProperties::FreeForm(true)))
        .description(Some(description))
        .build()
}
