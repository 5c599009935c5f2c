//! What an import did, and what it has to say about lines of the file.

use std::sync::Arc;

use excerpta_excerpts::import::{Refusal, Row};
use excerpta_foundation::text::TextRule;
use foldhash::HashSet;
use serde::Serialize;
use utoipa::ToSchema;
use uuid::Uuid;
use xxhash_rust::xxh3::xxh3_64;

use super::Format;

const MAX_REMARKS: usize = 10_000;
const MAX_SAMPLES: usize = 5;
const SAMPLE: TextRule = TextRule::up_to(300);

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
#[schema(as = ImportReport, examples(json!({
    "format": "kindle", "inserted": 1, "updated": 0, "syncId": "01a4f0e7-90d2-7b61-8e3f-c25a7d104b96",
    "notes": 0, "decks": 0, "cards": 0, "reviews": 0, "sourceCount": 1,
    "samples": [{"title": "Walden", "author": "Henry David Thoreau", "quote": "Simplify, simplify."}],
    "skipped": [{"line": 6, "code": "bookmark", "reason": "It is a bookmark."}], "skippedCount": 1,
    "warnings": [], "warningCount": 0,
})))]
pub struct Report {
    format: Format,
    /// Excerpts that are new.
    pub inserted: i32,
    /// Excerpts that were changed or restored.
    pub updated: i32,
    /// `null` when no excerpt changed, and in a dry run.
    #[schema(value_type = Option<String>, required)]
    pub sync_id: Option<Uuid>,
    /// This and the next three count what an Excerpta export added besides.
    pub notes: usize,
    pub decks: usize,
    pub cards: usize,
    pub reviews: usize,
    /// How many sources the file has.
    source_count: usize,
    /// The first excerpt of each of the first five.
    samples: Vec<Sample>,
    #[serde(flatten)]
    remarks: Remarks,
    #[serde(skip)]
    sources: HashSet<u64>,
}

#[derive(Serialize, ToSchema)]
#[schema(as = ImportSample)]
struct Sample {
    title: String,
    #[schema(required)]
    author: Option<String>,
    quote: String,
}

#[derive(Default, Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
#[schema(as = ImportRemarks)]
pub struct Remarks {
    /// Up to 10,000 of the entries that were left out.
    skipped: Vec<Remark>,
    skipped_count: usize,
    /// Up to 10,000 of the entries that came in without one of their fields.
    warnings: Vec<Remark>,
    warning_count: usize,
}

#[derive(Serialize, ToSchema)]
#[schema(as = ImportRemark)]
struct Remark {
    /// Where the entry starts. For KOReader, it is the entry's number in the file.
    line: u64,
    code: Cause,
    reason: String,
}

#[derive(Clone, Copy, Serialize, ToSchema)]
#[serde(rename_all = "snake_case")]
#[schema(as = ImportCause)]
pub enum Cause {
    Bookmark,
    Empty,
    ClippingLimit,
    Unreadable,
    Repeated,
    BrokenRule,
    SourceErased,
    DateUnreadable,
    DateAmbiguous,
    FieldDropped,
}

impl Remarks {
    pub fn add(&mut self, line: u64, code: Cause, reason: impl Into<String>) {
        let (list, count) = match code {
            Cause::DateUnreadable | Cause::DateAmbiguous | Cause::FieldDropped => {
                (&mut self.warnings, &mut self.warning_count)
            }
            _ => (&mut self.skipped, &mut self.skipped_count),
        };
        *count += 1;
        if list.len() < MAX_REMARKS {
            list.push(Remark { line, code, reason: reason.into() });
        }
    }
}

impl Report {
    pub fn new(format: Format) -> Self {
        let ((inserted, updated, sync_id), (notes, decks, cards, reviews)) = Default::default();
        let (source_count, samples, remarks, sources) = Default::default();
        Self {
            format,
            inserted,
            updated,
            sync_id,
            notes,
            decks,
            cards,
            reviews,
            source_count,
            samples,
            remarks,
            sources,
        }
    }

    pub fn preview(&mut self, rows: &[Row]) {
        for Row { shelf, item, .. } in
            rows.chunk_by(|a, b| Arc::ptr_eq(&a.shelf, &b.shelf)).map(|run| &run[0])
        {
            if self.sources.insert(xxh3_64(shelf.key.as_bytes())) && self.samples.len() < MAX_SAMPLES {
                let item: serde_json::Value = serde_json::from_str(item).unwrap_or_default();
                let quote = SAMPLE.cut(item["quote"].as_str().unwrap_or_default()).into();
                self.samples.push(Sample {
                    title: shelf.details.title.clone(),
                    author: shelf.details.author.clone(),
                    quote,
                });
            }
        }
        self.source_count = self.sources.len();
    }

    pub fn refuse(&mut self, refusals: Vec<(u64, Refusal)>) {
        for (line, refusal) in refusals {
            match refusal {
                Refusal::BrokenRule(rule) => self.remarks.add(line, Cause::BrokenRule, rule + "."),
                Refusal::Repeated => self.remarks.add(line, Cause::Repeated, "It repeats an earlier entry."),
                Refusal::SourceErased => self.remarks.add(
                    line,
                    Cause::SourceErased,
                    "Its source was erased, and has not been allowed again.",
                ),
            }
        }
    }

    /// Adds the reader's remarks.
    pub fn with(mut self, mut remarks: Remarks) -> Self {
        remarks.skipped_count += self.remarks.skipped_count;
        remarks.skipped.append(&mut self.remarks.skipped);
        remarks.skipped.sort_by_key(|remark| remark.line);
        remarks.skipped.truncate(MAX_REMARKS);
        remarks.warnings.sort_by_key(|remark| remark.line);
        Self { remarks, ..self }
    }
}
