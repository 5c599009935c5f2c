//! Gathers documents in memory, and stores them as a segment.

use anyhow::Context;
use excerpta_foundation::Result;
use excerpta_foundation::changes::Subject;
use excerpta_foundation::copy::Copy;
use excerpta_foundation::heavy::run_heavy;
use foldhash::HashMap;
use sqlx::PgConnection;
use uuid::Uuid;

use super::pages::{self, Bounds, RECORDS_PER_PAGE, Record};
use crate::corpus::{self, Document};
use crate::spot::{PackedSpots, Spot};

/// Two rows of terms fill a page of Postgres. A term with more spots than that has a row to itself.
const ROW_BYTES: usize = 3900;
const USUAL_RECORD_BYTES: usize = 30;
const HEAVY_TERMS: usize = 5000;

#[derive(Default)]
pub struct Draft {
    terms: HashMap<Box<str>, PackedSpots>,
    records: Vec<Record>,
    lengths: Vec<u8>,
    document_count: u32,
    /// About what it will take when stored.
    pub bytes: usize,
    buffer: String,
}

impl Draft {
    pub fn add(&mut self, document: &Document<'_>) {
        let mut note = |term: &str, spot: Spot| {
            self.bytes += match self.terms.get_mut(term) {
                Some(spots) => spots.push(spot),
                None => term.len() + self.terms.entry(term.into()).or_default().push(spot),
            };
        };
        document.visit_facets(self.document_count, &mut self.buffer, &mut note);
        corpus::visit_tokens(document.texts, self.document_count, &mut self.buffer, |token, spot| {
            note(token.folded, spot)
        });
        self.records.push(Record::of(document));
        self.lengths.push(document.length());
        self.document_count += 1;
        self.bytes += USUAL_RECORD_BYTES;
    }

    pub async fn store(
        self,
        transaction: &mut PgConnection,
        workspace_id: Uuid,
        subject: Subject,
    ) -> Result<()> {
        if self.records.is_empty() {
            return Ok(());
        }
        let id = Uuid::now_v7();
        let pages = self.records.chunks(RECORDS_PER_PAGE as usize);
        let bounds: Vec<_> = pages.clone().filter_map(Bounds::of).collect();
        sqlx::query!(
            "insert into search_segments (workspace_id, id, subject, lengths, byte_count, bounds)
             values ($1, $2, $3, $4, $5, $6)",
            workspace_id,
            id,
            subject as Subject,
            self.lengths,
            i32::try_from(self.bytes).context("a segment is too large")?,
            postcard::to_stdvec(&bounds).context("packing a segment's bounds")?,
        )
        .execute(&mut *transaction)
        .await?;

        let statement = "copy search_pages (workspace_id, segment_id, number, records) from stdin binary";
        let mut copy = Copy::start(transaction, statement).await?;
        for (number, page) in (0_i32..).zip(pages) {
            copy.row(&[&workspace_id, &id, &number, &pages::encode(page).context("packing records")?])
                .await?;
        }
        copy.finish().await?;

        let rows =
            run_heavy(self.terms.len() > HEAVY_TERMS, || rows_of(&self.terms)).context("packing terms")?;
        let statement = "copy search_terms (workspace_id, segment_id, last_term, lists) from stdin binary";
        let mut copy = Copy::start(transaction, statement).await?;
        for (last_term, lists) in rows {
            copy.row(&[&workspace_id, &id, &last_term.as_bytes(), &lists]).await?;
        }
        Ok(copy.finish().await?)
    }
}

/// A row is pairs of a term and its packed spots, end to end in postcard, under the last of its terms.
fn rows_of(terms: &HashMap<Box<str>, PackedSpots>) -> postcard::Result<Vec<(&str, Vec<u8>)>> {
    let mut terms: Vec<(&str, &[u8])> = terms.iter().map(|(term, spots)| (&**term, &*spots.bytes)).collect();
    terms.sort_unstable_by_key(|(term, _)| *term);
    let mut rows = Vec::<(&str, Vec<u8>)>::new();
    for (term, spots) in terms {
        let open = rows.pop_if(|(_, lists)| lists.len() + term.len() + spots.len() <= ROW_BYTES);
        rows.push((term, postcard::to_extend(&(term, spots), open.unwrap_or_default().1)?));
    }
    Ok(rows)
}
