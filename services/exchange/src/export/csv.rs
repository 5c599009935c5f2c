//! Every live excerpt, as a row that a spreadsheet shows as text.

use std::io::Write;

use csv::{Terminator, WriterBuilder};
use excerpta_excerpts::Walked;
use jiff::Timestamp;

use super::Snapshot;
use crate::highlight::Highlight;
use crate::spreadsheet::{COLUMNS, EXPORTED_COLUMNS, cell_of_tags, guarded};

/// Without it, Excel reads the file in the system's own encoding.
const BYTE_ORDER_MARK: &str = "\u{feff}";

pub fn write(snapshot: &mut Snapshot<'_>, out: &mut dyn Write) -> anyhow::Result<()> {
    out.write_all(BYTE_ORDER_MARK.as_bytes())?;
    let mut rows = WriterBuilder::new()
        .terminator(Terminator::CRLF)
        .quote_style(csv::QuoteStyle::Always)
        .from_writer(out);
    rows.write_record(COLUMNS[..EXPORTED_COLUMNS].iter().map(|(_, names)| names[0]))?;
    snapshot.each_excerpt(|Walked { source, removed, hidden, tags, text, .. }| {
        if removed {
            return Ok(());
        }
        let Highlight { external_id, quote, note, location, url, color, time, anchor } =
            Highlight::stored(&text)?;
        let (tags, time) = (cell_of_tags(&tags), time.map(cell_of_time));
        let cells: [Option<&str>; EXPORTED_COLUMNS] = [
            Some(&quote),
            Some(&source.title),
            source.author.as_deref(),
            note.as_deref(),
            location.as_deref(),
            color.as_deref(),
            Some(&tags),
            time.as_deref(),
            url.as_deref(),
            source.url.as_deref(),
            hidden.then_some("yes"),
            anchor.as_ref().map(|anchor| anchor.get()),
            Some(&source.plugin_id),
            Some(&source.key),
            Some(&external_id),
        ];
        Ok(rows.write_record(
            cells.map(|cell| guarded(cell.unwrap_or_default())).iter().map(|cell| cell.as_bytes()),
        )?)
    })?;
    Ok(rows.flush()?)
}

fn cell_of_time(time: i64) -> String {
    let written = Timestamp::from_millisecond(time).map(|time| time.to_string()).ok();
    written.filter(|written| !written.starts_with('-')).unwrap_or_else(|| format!("{time} ms"))
}
