//! What a package says about itself.

use aws_lc_rs::digest::{SHA256, digest};
use excerpta_foundation::body::parse;
use excerpta_foundation::text::TextRule;
use excerpta_foundation::validation::Violations;
use excerpta_foundation::{Error, Result, text_rules};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::archive::{self, Files};
use super::readme;
use crate::manifest::Manifest;
use crate::renderer::RendererSource;

const MAX_TEXT_BYTES: usize = 256 << 10;
const MAX_KEYWORDS: usize = 10;
const MAX_CATEGORIES: usize = 7;
const MANIFEST: &str = "manifest.json";

text_rules! {
    /// What the plugin does, in a sentence.
    Description = TextRule::up_to(160).not_blank();
    /// A word that people might search for.
    Keyword = TextRule::up_to(50).not_blank();
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, ToSchema, sqlx::Type)]
#[serde(rename_all = "lowercase")]
#[sqlx(type_name = "plugin_category", rename_all = "lowercase")]
pub enum Category {
    Sync,
    Import,
    Export,
    Flashcards,
    Ai,
    Tools,
    Other,
}

/// What the catalog needs beyond any manifest.
#[derive(Serialize, Deserialize, ToSchema)]
pub struct CatalogFields {
    #[schema(value_type = Description, inline)]
    pub description: String,
    #[schema(value_type = Option<Vec<Keyword>>, inline, max_items = 10)]
    pub keywords: Option<Vec<String>>,
    #[schema(max_items = 7)]
    pub categories: Option<Vec<Category>>,
    /// The package's file that draws the results of its tools, such as `renderer.js`.
    renderer: Option<String>,
}

/// The `manifest.json` of a package.
#[derive(Serialize, ToSchema)]
pub struct PackageManifest {
    #[serde(flatten)]
    pub plugin: Manifest,
    #[serde(flatten)]
    pub catalog: CatalogFields,
}

pub struct Package {
    pub manifest: PackageManifest,
    pub readme_html: String,
    pub changelog_html: Option<String>,
    pub renderer: Option<String>,
    pub files: Vec<PackageFile>,
    pub sha256: String,
    pub zip: Vec<u8>,
}

/// A file as the service found it: without the top folder, and without what macOS and Windows add.
#[derive(Debug, Serialize, ToSchema, sqlx::Type)]
#[sqlx(type_name = "package_file")]
pub struct PackageFile {
    path: String,
    sha256: String,
}

fn sha256_of(bytes: &[u8]) -> String {
    digest(&SHA256, bytes).as_ref().iter().map(|byte| format!("{byte:02x}")).collect()
}

impl Package {
    pub fn read(zip: Vec<u8>) -> Result<Self> {
        let files = archive::unpack(&zip)?;
        let html_of = |name| {
            let html = text_of(&files, name)?.map(readme::to_html).transpose();
            html.map_err(|cause| Error::invalid(format!("/{name}"), cause))
        };
        let manifest = PackageManifest::read(text_of(&files, MANIFEST)?.ok_or_else(|| missing(MANIFEST))?)?;
        Ok(Self {
            renderer: manifest
                .catalog
                .renderer
                .as_deref()
                .map(|name| renderer_in(&files, name))
                .transpose()?,
            manifest,
            readme_html: html_of("README.md")?.ok_or_else(|| missing("README.md"))?,
            changelog_html: html_of("CHANGELOG.md")?,
            files: files
                .iter()
                .map(|(path, bytes)| PackageFile { path: path.clone(), sha256: sha256_of(bytes) })
                .collect(),
            sha256: sha256_of(&zip),
            zip,
        })
    }
}

fn renderer_in(files: &Files, name: &str) -> Result<String> {
    let source = files.get(name.trim_start_matches("./")).and_then(|bytes| str::from_utf8(bytes).ok());
    let source = source.ok_or_else(|| "must be in the package, as UTF-8".to_owned());
    let source = source.and_then(|source| RendererSource::RULE.check(source).map(|()| source.into()));
    source
        .map_err(|rule| Error::invalid(format!("/{MANIFEST}/renderer"), format!("names a file that {rule}")))
}

fn missing(name: &str) -> Error {
    Error::invalid(format!("/{name}"), "is required, at the root of the ZIP or in its one top folder")
}

fn text_of<'a>(files: &'a Files, name: &str) -> Result<Option<&'a str>> {
    let Some((_, bytes)) = files.iter().find(|(path, _)| path.eq_ignore_ascii_case(name)) else {
        return Ok(None);
    };
    let refuse = |rule: String| Error::invalid(format!("/{name}"), rule);
    if bytes.len() > MAX_TEXT_BYTES {
        return Err(refuse(format!("must be at most {} KiB", MAX_TEXT_BYTES >> 10)));
    }
    let text = str::from_utf8(bytes).ok().filter(|text| !text.contains('\0'));
    Ok(Some(text.ok_or_else(|| refuse("must be saved as UTF-8".into()))?.trim_start_matches('\u{feff}')))
}

impl PackageManifest {
    fn read(text: &str) -> Result<Self> {
        let read = || {
            let manifest = Self { plugin: parse(text)?, catalog: parse(text)? };
            let mut violations = Violations::default();
            manifest.plugin.validate("", &mut violations);
            manifest.catalog.validate(&mut violations);
            violations.into_result().map(|()| manifest)
        };
        read().map_err(|error| error.under(&format!("/{MANIFEST}")))
    }
}

impl CatalogFields {
    fn validate(&self, violations: &mut Violations) {
        violations.check("/description", Description::RULE.check(&self.description));
        for (index, keyword) in self.keywords.iter().flatten().enumerate() {
            violations.check(format_args!("/keywords/{index}"), Keyword::RULE.check(keyword));
        }
        if self.categories.as_ref().is_some_and(|categories| categories.len() > MAX_CATEGORIES) {
            violations.add("/categories", format!("must have at most {MAX_CATEGORIES} entries"));
        }
        if self.keywords.as_ref().is_some_and(|keywords| keywords.len() > MAX_KEYWORDS) {
            violations.add("/keywords", format!("must have at most {MAX_KEYWORDS} entries"));
        }
    }
}
