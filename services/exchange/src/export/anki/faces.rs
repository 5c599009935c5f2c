//! What each type of card shows in Anki, before and after it is turned.

use std::iter::empty;

use excerpta_foundation::body::{Field, Object};

use super::html::{escaped, is_true, objects, of_nodes, text};

pub struct Faces {
    pub front: String,
    pub back: String,
    pub is_cloze: bool,
}

impl Faces {
    pub fn of(card: Object<'_>) -> Self {
        let (r#type, data) = (text(card, "type"), card.optional("data").map_or(card, Object));
        let is_cloze = r#type == "cloze";
        let mut front = of_nodes(card, "prompt", objects(data, "blanks").filter(|_| is_cloze));
        let mut back = match &*r#type {
            "qa" => escaped(&text(data, "answer")),
            "boolean" => {
                front += "<p>✓ / ✗</p>";
                if is_true(data, "booleanAnswer") { "✓ True" } else { "✗ False" }.into()
            }
            "cloze" => objects(data, "blanks").map(alternatives).collect(),
            _ => {
                let is_single = r#type == "single-choice";
                front += &options(data, |_, label| {
                    format!("<li>{} {label}</li>", if is_single { "○" } else { "☐" })
                });
                options(data, |option, label| {
                    let (class, mark) = if is_true(option, "isCorrect") {
                        (r#" class="correct""#, "✓")
                    } else {
                        ("", "✗")
                    };
                    format!(
                        "<li{class}>{mark} {label}{}</li>",
                        remark(&escaped(&text(option, "explanation")))
                    )
                })
            }
        };
        let hint = escaped(&text(data, "hint"));
        if !hint.is_empty() {
            front += &format!(r#"<details class="remark"><summary>?</summary>{hint}</details>"#);
        }
        back += &remark(&of_nodes(card, "detail", empty()));
        back.extend(["explanation", "referenceNotes"].map(|name| remark(&escaped(&text(data, name)))));
        back.extend(objects(card, "references").map(|reference| remark(&escaped(&text(reference, "title")))));
        Self { front, back, is_cloze }
    }
}

fn options(data: Object<'_>, item: impl Fn(Object<'_>, &str) -> String) -> String {
    let items: String =
        objects(data, "options").map(|option| item(option, &escaped(&text(option, "label")))).collect();
    format!(r#"<ol type="A">{items}</ol>"#)
}

fn alternatives(blank: Object<'_>) -> String {
    let others =
        blank.optional("alternativeAnswers").and_then(|list| list.list_of(usize::MAX, Field::string));
    match others.unwrap_or_default().join(" / ") {
        others if others.is_empty() => others,
        others => remark(&escaped(&format!("{} / {others}", text(blank, "answer")))),
    }
}

fn remark(html: &str) -> String {
    if html.is_empty() { String::new() } else { format!(r#"<div class="remark">{html}</div>"#) }
}
