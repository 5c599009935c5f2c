//! Editor nodes: elements with a `type` and `children`, down to leaves with `text`. They are kept as
//! sent, whatever their types and attributes.

use excerpta_foundation::body::{Field, Object};
use excerpta_foundation::json;
use serde_json::{Value, json};

use super::{BLANK_NODE, markdown};
use crate::json_text::JsonText;
use crate::rules::{MAX_KEPT_DEPTH, MAX_NODE_DEPTH, MAX_NODES_BYTES, Markdown};

pub const LEAF_NODE: &str = "formatted";

pub struct Nodes<'a> {
    pub json: JsonText,
    /// Whether any of it is more than white space.
    pub has_text: bool,
    pub blanks: Vec<Object<'a>>,
}

impl<'a> Nodes<'a> {
    /// Reads nodes, or Markdown in their place.
    pub fn read(field: Field<'a>) -> Option<Self> {
        if field.json().starts_with('"') {
            return field.check(markdown::to_nodes(&field.text(&Markdown::RULE)?));
        }
        if !field.json().starts_with('[') {
            return field.refuse("must be Markdown or an array of nodes");
        }
        if field.json().len() > MAX_NODES_BYTES {
            return field.refuse(too_large());
        }
        let mut walk = Walk { root: field, has_text: false, blanks: Vec::new() };
        walk.children(field, 0)?;
        Some(Self { json: kept(field)?, has_text: walk.has_text, blanks: walk.blanks })
    }
}

pub fn leaf(text: &str) -> Value {
    json!({"type": LEAF_NODE, "text": text})
}

pub fn paragraph(children: &[Value]) -> Value {
    json!({"type": "paragraph", "children": children})
}

pub fn too_large() -> String {
    format!("must be at most {MAX_NODES_BYTES} bytes as nodes in compact JSON")
}

pub fn too_deep() -> String {
    format!("must be at most {MAX_NODE_DEPTH} elements deep")
}

/// JSON that is stored without being understood, if clients' parsers will be able to read it back.
pub fn kept(field: Field<'_>) -> Option<JsonText> {
    if json::is_deeper_than(field.json(), MAX_KEPT_DEPTH) {
        return field
            .refuse(format!("must have at most {MAX_KEPT_DEPTH} arrays and objects inside one another"));
    }
    field.check(JsonText::checked(field.json()))
}

struct Walk<'a> {
    root: Field<'a>,
    has_text: bool,
    blanks: Vec<Object<'a>>,
}

impl<'a> Walk<'a> {
    /// `depth` counts the elements that the list is in.
    fn children(&mut self, list: Field<'a>, depth: usize) -> Option<()> {
        if depth > MAX_NODE_DEPTH {
            return self.root.refuse(too_deep());
        }
        list.list_of(usize::MAX, |node| self.node(node.object()?, depth)).map(drop)
    }

    fn node(&mut self, node: Object<'a>, depth: usize) -> Option<()> {
        if let (Some(text), None, 1..) = (node.optional("text"), node.optional("children"), depth) {
            self.has_text |= !text.string()?.trim().is_empty();
            return Some(());
        }
        let r#type = node.required("type").and_then(Field::string);
        if r#type.as_deref() == Some(BLANK_NODE) {
            self.blanks.push(node);
        }
        self.children(node.required("children")?, depth + 1).and(r#type.map(drop))
    }
}

/// The words of Markdown or of good nodes, with each blank filled in.
pub fn plain_text(field: Field<'_>) -> Option<String> {
    if field.json().starts_with('"') {
        return field.string().map(String::from);
    }
    let nodes = field.list_of(usize::MAX, Field::object)?;
    let is_inline = nodes.iter().any(|node| node.optional("children").is_none());
    let text_of = |node: Object<'_>| {
        let is_blank =
            node.optional("type").is_some_and(|r#type| r#type.json().trim_matches('"') == BLANK_NODE);
        let answer = node.optional("answer").filter(|answer| is_blank && answer.json().starts_with('"'));
        match (answer, node.optional("children")) {
            (Some(answer), _) => answer.string().map(String::from),
            (None, Some(children)) => Some(plain_text(children)? + if is_inline { "" } else { "\n" }),
            (None, None) => node.optional("text")?.string().map(String::from),
        }
    };
    nodes.into_iter().map(text_of).collect()
}
