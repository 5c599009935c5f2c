//! An export of a whole workspace. A program wrote it, so a line that is wrong ends the import.

use std::collections::HashMap;
use std::sync::Arc;

use excerpta_excerpts::Details;
use excerpta_excerpts::import::{Row, Shelf};
use excerpta_flashcards::transfer::ArrivingCard;
use excerpta_foundation::body::{parse, parse_valid};
use excerpta_foundation::{Error, Result};
use serde::Deserialize;
use serde_json::value::RawValue;
use uuid::Uuid;

use super::file::{Failure, File, Lines};
use super::sink::{Round, Sink};
use crate::archive::{Heading, Record, SourceRecord, VERSION};

/// Reviews and schedules are stored a card at a time, so a round takes fewer cards than their size would allow.
const CARD_WEIGHT: usize = 8 << 10;

/// What an excerpt has besides its item.
#[derive(Deserialize)]
struct Standing {
    r#ref: Uuid,
    deleted: bool,
    hidden: bool,
    tags: Vec<String>,
}

#[derive(Default)]
struct Reading {
    has_plugin: bool,
    shelf: Option<Arc<Shelf>>,
}

pub fn read(file: &dyn File, sink: &mut Sink<'_>) -> Result<(), Failure> {
    let (mut lines, mut reading) = (Lines::of(file), Reading::default());
    let heading = lines.next()?.map(|(_, line)| serde_json::from_str(line));
    match heading {
        Some(Ok(Heading::Excerpta { version: VERSION, .. })) => {}
        Some(Ok(Heading::Excerpta { version, .. })) => {
            return Err(Failure::at(
                1,
                &format!("the file is of version {version}, and this service reads {VERSION}. Upgrade it."),
            ));
        }
        _ => return Err(Failure::at(1, "it must name the format and its version.")),
    }
    let mut has_ended = false;
    while let Some((number, line)) = lines.next()? {
        if line.trim().is_empty() {
            continue;
        }
        if has_ended {
            return Err(Failure::at(number, "nothing may follow the end."));
        }
        match reading
            .round_of(number, line, sink)
            .map_err(|error| Failure::at(number, &error.detail().replace("The body", "it")))?
        {
            Step::Add(round @ Round::Cards(_)) => sink.add(round, 1, line.len() + CARD_WEIGHT)?,
            Step::Row(row) => sink.add_row(row)?,
            Step::Add(round) => sink.add(round, 1, line.len())?,
            Step::Skip => {}
            Step::End => has_ended = true,
        }
    }
    has_ended
        .then_some(())
        .ok_or_else(|| Failure::of("file_invalid", "The file was cut short. Export it again."))
}

enum Step {
    Add(Round),
    Row(Row),
    Skip,
    End,
}

impl Reading {
    fn round_of(&mut self, line: u64, text: &str, sink: &mut Sink<'_>) -> Result<Step> {
        let fields: HashMap<Record, &RawValue> = parse(text)?;
        let (Some((record, fields)), 1) = (fields.iter().next(), fields.len()) else {
            return Err(Error::invalid("", "must have one field"));
        };
        let fields = fields.get();
        Ok(Step::Add(match record {
            Record::Plugin => {
                *self = Self { has_plugin: true, shelf: None };
                Round::Plugin(parse_valid(fields)?)
            }
            Record::Source if self.has_plugin => {
                let SourceRecord { key, title, author, url } = parse_valid(fields)?;
                self.shelf =
                    Some(Arc::new(Shelf { key, details: Details { title, author, url }, fingerprint: None }));
                return Ok(Step::Skip);
            }
            Record::Source => return Err(Error::invalid("", "must come after its plugin")),
            Record::Excerpt => {
                let shelf =
                    self.shelf.clone().ok_or_else(|| Error::invalid("", "must come after its source"))?;
                let Standing { r#ref, deleted: removed, hidden, tags } = parse(fields)?;
                let tags = sink.good_tags(line, tags);
                return Ok(Step::Row(Row {
                    line,
                    shelf,
                    item: fields.into(),
                    former_ref: Some(r#ref),
                    removed,
                    hidden,
                    tags,
                }));
            }
            Record::Note => Round::Notes(vec![parse_valid(fields)?]),
            Record::Deck => Round::Decks(vec![parse_valid(fields)?]),
            Record::Card => Round::Cards(vec![ArrivingCard::read(fields)?]),
            Record::End => return Ok(Step::End),
        }))
    }
}
