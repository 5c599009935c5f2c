//! CSV: Readwise's export, its import template, the service's own, and any other with a `Highlight` column.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::sync::Arc;

use excerpta_excerpts::import::{Row, Shelf};
use excerpta_excerpts::rules::WebUrl;
use serde_json::value::RawValue;

use super::dates::{Date, DateOrder};
use super::file::{Failure, File};
use super::format::{Format, start_of};
use super::naming::{self, Namesakes};
use super::report::Cause;
use super::sink::{Sink, row};
use super::table::{Header, Rows};
use crate::highlight::{Highlight, anchor_of};
use crate::spreadsheet::{Column, tags_in};

/// The time of day may have a column of its own.
fn date_in<'a>(rows: &'a Rows<'_>) -> Cow<'a, str> {
    match [Column::Date, Column::Time].map(|column| rows.cell(column)) {
        [whole, ""] | ["", whole] => whole.into(),
        parts => parts.join(" ").into(),
    }
}

/// The order that the dates of the column agree on.
fn order_of_dates(file: &dyn File, header: &Header) -> Result<Option<DateOrder>, Failure> {
    let (mut rows, mut found) = (Rows::of(file, header), None);
    while rows.advance()? {
        if let Some(Date::Telling(order, _)) = Date::read(&date_in(&rows))
            && *found.get_or_insert(order) != order
        {
            return Ok(None);
        }
    }
    Ok(found)
}

struct Reading<'a, 's> {
    file: &'a dyn File,
    rows: Rows<'a>,
    sink: &'a mut Sink<'s>,
    /// The outer `None` is an order that nobody has looked for yet.
    date_order: Option<Option<DateOrder>>,
    namesakes: Namesakes,
    /// The last row's source, and the cells that named it.
    shelf: Option<(Arc<Shelf>, [String; 5])>,
}

pub fn read(file: &dyn File, date_order: Option<DateOrder>, sink: &mut Sink<'_>) -> Result<(), Failure> {
    let header = Header::find(&String::from_utf8_lossy(&start_of(file)?));
    let header = header.ok_or_else(|| Failure::at(1, "no row names a `Highlight` column."))?;
    let (rows, date_order) = (Rows::of(file, &header), date_order.map(Some));
    if !header.unused.is_empty() {
        let reason = format!("These columns are not read: `{}`.", header.unused.join("`, `"));
        sink.remarks.add(rows.line, Cause::FieldDropped, reason);
    }
    let mut reading = Reading { file, rows, sink, date_order, namesakes: Namesakes::default(), shelf: None };
    while reading.rows.advance()? {
        if let Some(row) = reading.row()? {
            reading.sink.add_row(row)?;
        }
    }
    Ok(())
}

impl Reading<'_, '_> {
    fn row(&mut self) -> Result<Option<Row>, Failure> {
        let (rows, line) = (&self.rows, self.rows.line);
        let is_header_again = [Column::Quote, Column::Title]
            .iter()
            .all(|column| Column::named(rows.cell(*column)).is_some_and(|(named, _)| named == *column));
        // A table that was copied from a chat ends in its code fence.
        let is_fence = rows.record.as_slice() == "```";
        if is_header_again || is_fence || rows.record.iter().all(|cell| cell.trim().is_empty()) {
            return Ok(None);
        }
        let (quote, note) = match (rows.text(Column::Quote), rows.text(Column::Note)) {
            (Some(quote), note) => (quote, note),
            (None, Some(note)) => (note, None),
            (None, None) => {
                self.sink.remarks.add(line, Cause::Empty, "It has no text.");
                return Ok(None);
            }
        };
        let [location, url, color] =
            [Column::Location, Column::Url, Column::Color].map(|column| rows.text(column));
        let location = location.or_else(|| rows.text(Column::Page));
        let (anchor, time) = (self.anchor(), self.time()?);
        let mut highlight =
            Highlight { external_id: String::new(), quote, note, location, url, color, time, anchor };
        self.sink.spare_text(line, &mut highlight);
        let shelf = self.shelf(highlight.url.as_deref());

        let place = highlight.location.as_deref().unwrap_or_default().as_bytes();
        let id =
            self.own_name(Column::ExternalId).or_else(|| self.namesakes.id_of(&shelf, place, &highlight));
        let Some(id) = id else {
            self.sink.remarks.add(line, Cause::Repeated, "It repeats an earlier row.");
            return Ok(None);
        };
        highlight.external_id = naming::fitted(&id);
        let hidden =
            ["yes", "true", "1"].iter().any(|yes| self.rows.cell(Column::Hidden).eq_ignore_ascii_case(yes));
        let tags = self.sink.good_tags(line, tags_in(self.rows.cell(Column::Tags)));
        Ok(Some(Row { hidden, tags, ..row(line, &shelf, &highlight) }))
    }

    /// An export's key or id. Each plugin has its own, so here the plugin's id goes before it.
    fn own_name(&self, column: Column) -> Option<String> {
        let name = self.rows.text(column).filter(|_| self.rows.header.is_own())?;
        let plugin = self.rows.text(Column::Plugin).filter(|plugin| plugin != Format::Csv.provider().0);
        Some(plugin.map(|plugin| format!("{plugin}/{name}")).unwrap_or(name))
    }

    fn shelf(&mut self, item_url: Option<&str>) -> Arc<Shelf> {
        let url = match self.rows.header.has(Column::SourceUrl) {
            true => self.rows.cell(Column::SourceUrl),
            false => item_url.unwrap_or_default(),
        };
        let [title, author, plugin, key] =
            [Column::Title, Column::Author, Column::Plugin, Column::SourceKey].map(|it| self.rows.cell(it));
        let cells = [title, author, plugin, key, url];
        if let Some((shelf, _)) = self.shelf.as_ref().filter(|(_, last)| *last == cells) {
            return shelf.clone();
        }
        let mut url = Some(url.to_owned()).filter(|url| !url.is_empty());
        self.sink.drop_if_broken(self.rows.line, "source's URL", &mut url, &WebUrl::RULE);
        let shelf = match self.own_name(Column::SourceKey) {
            Some(key) => naming::shelf_at(&key, title, author, url),
            None => naming::shelf(title, author, url),
        };
        self.shelf.insert((shelf.into(), cells.map(String::from))).0.clone()
    }

    fn anchor(&mut self) -> Option<Box<RawValue>> {
        if let Some(cell) = self.rows.text(Column::Anchor) {
            let anchor = RawValue::from_string(cell).ok().filter(|anchor| anchor.get().starts_with('{'));
            if anchor.is_none() {
                self.sink.remarks.add(
                    self.rows.line,
                    Cause::FieldDropped,
                    "It came in without its anchor, which must be a JSON object.",
                );
            }
            return anchor;
        }
        let extras = [
            ("locationType", Column::LocationType),
            ("asin", Column::Asin),
            ("documentTags", Column::DocumentTags),
        ];
        let extras: BTreeMap<_, _> = extras
            .map(|(name, column)| (name, self.rows.cell(column)))
            .into_iter()
            .filter(|(_, cell)| !cell.is_empty())
            .collect();
        anchor_of(&Some(extras).filter(|extras| !extras.is_empty())?)
    }

    fn time(&mut self) -> Result<Option<i64>, Failure> {
        let cell = &date_in(&self.rows);
        // An export writes a time that no calendar has room for as a number.
        let count = cell.strip_suffix(" ms").and_then(|count| count.parse().ok());
        if cell.is_empty() || count.is_some() {
            return Ok(count);
        }
        let date = Date::read(cell);
        if let (Some(Date::Ambiguous { .. }), None) = (date, self.date_order) {
            self.date_order = Some(order_of_dates(self.file, self.rows.header)?);
        }
        let time = date.and_then(|date| date.settled(self.date_order.flatten()));
        if time.is_none() {
            let (code, cause) = match date {
                Some(_) => (
                    Cause::DateAmbiguous,
                    "could have the day or the month first. Say which with `dateOrder`",
                ),
                None => (Cause::DateUnreadable, "cannot be read"),
            };
            let cell = &cell[..cell.floor_char_boundary(60)];
            self.sink.remarks.add(
                self.rows.line,
                code,
                format!("It came in without its date, because `{cell}` {cause}."),
            );
        }
        Ok(time)
    }
}
