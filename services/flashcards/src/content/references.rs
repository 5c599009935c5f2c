//! Where a card comes from: materials by their refs, or content of its own.

use std::borrow::Cow;
use std::collections::HashSet;
use std::fmt::Display;

use excerpta_foundation::Result;
use excerpta_foundation::body::Field;
use excerpta_foundation::params::Id;
use excerpta_foundation::validation::Violations;
use excerpta_foundation::write::Write;
use excerpta_materials::citations::{self, MUST_BE_CITABLE};
use serde::{Deserialize, Serialize};
use uuid::Uuid;

use super::nodes::Nodes;
use super::read_id;
use crate::json_text::JsonText;
use crate::rules::{MAX_REFERENCES, MAX_REFERENCES_BYTES, ReferenceTitle};

#[derive(Serialize)]
#[serde(transparent)]
pub struct References {
    pub json: JsonText,
    /// Each ref, with the index of its reference.
    #[serde(skip)]
    cited: Vec<(usize, Uuid)>,
}

#[derive(Serialize)]
#[serde(tag = "refType", rename_all = "lowercase", rename_all_fields = "camelCase")]
pub enum Reference<'a> {
    Content { content_ref: Id, title: Cow<'a, str> },
    Custom { custom_content: JsonText, title: Cow<'a, str> },
}

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum RefType {
    Content,
    Custom,
}

impl Default for References {
    fn default() -> Self {
        Self::of(&[])
    }
}

impl References {
    pub fn of(references: &[Reference<'_>]) -> Self {
        let cited = references.iter().enumerate().filter_map(|(index, reference)| match reference {
            Reference::Content { content_ref, .. } => Some((index, **content_ref)),
            Reference::Custom { .. } => None,
        });
        Self { json: JsonText::of(&references), cited: cited.collect() }
    }

    pub fn read(list: Field<'_>) -> Option<Self> {
        let read = Self::of(&list.list_of(MAX_REFERENCES, read_reference)?);
        if read.json.as_str().len() > MAX_REFERENCES_BYTES {
            return list.refuse(format!(
                "must be at most {MAX_REFERENCES_BYTES} bytes, with their Markdown as nodes"
            ));
        }
        Some(read)
    }

    pub fn rename(&mut self, new_ref: impl Fn(Uuid) -> Uuid) {
        let spelling = |cited: Uuid| format!(r#""contentRef":"{cited}""#);
        let mut json = self.json.as_str().to_owned();
        for (_, cited) in &mut self.cited {
            let former = std::mem::replace(cited, new_ref(*cited));
            json = json.replace(&spelling(former), &spelling(*cited));
        }
        self.json = JsonText::new(json);
    }

    pub fn refs(&self) -> impl Iterator<Item = Uuid> {
        self.cited.iter().map(|(_, cited)| *cited)
    }

    /// Notes each of these refs that is among `uncitable`. `prefix` is the pointer of their card.
    pub fn refuse(&self, uncitable: &HashSet<Uuid>, prefix: impl Display, violations: &mut Violations) {
        for (index, _) in self.cited.iter().filter(|(_, cited)| uncitable.contains(cited)) {
            violations.add(format_args!("{prefix}/references/{index}/contentRef"), MUST_BE_CITABLE);
        }
    }

    /// Refs that are `already` cited are let through: the caller need not be able to read them.
    pub async fn check(
        &self,
        write: &mut Write<'_>,
        already: &[Uuid],
        violations: &mut Violations,
    ) -> Result<()> {
        let added = self.refs().filter(|cited| !already.contains(cited)).collect();
        self.refuse(&citations::uncitable(write, added).await?, "", violations);
        Ok(())
    }
}

fn read_reference(reference: Field<'_>) -> Option<Reference<'_>> {
    let reference = reference.object()?;
    let title =
        reference.optional("title").and_then(|title| title.text(&ReferenceTitle::RULE)).unwrap_or_default();
    let field = |name| {
        reference.allow_only(&["refType", name, "title"], &[]);
        reference.required(name)
    };
    Some(match reference.required("refType")?.choice()? {
        RefType::Content => Reference::Content { content_ref: read_id(field("contentRef")?)?, title },
        RefType::Custom => {
            Reference::Custom { custom_content: Nodes::read(field("customContent")?)?.json, title }
        }
    })
}
