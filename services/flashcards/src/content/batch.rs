//! Reads a batch of cards, on every core.

use std::sync::atomic::{AtomicUsize, Ordering};

use excerpta_foundation::body::{self, MAX_FORM_BYTES};
use excerpta_foundation::heavy;
use excerpta_foundation::json::RawList;
use excerpta_foundation::validation::Violations;
use excerpta_foundation::{Error, Result};
use serde::Deserialize;
use serde_json::value::RawValue;

use super::{NewCard, too_large};
use crate::rules::{MAX_BATCH_CARDS, MAX_STORED_BATCH_BYTES};

/// Enough work to be worth handing to another core.
const GROUP_SIZE: usize = 512;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Batch<'a> {
    #[serde(borrow)]
    cards: RawList<'a, MAX_BATCH_CARDS>,
}

#[derive(Default)]
struct Group {
    cards: Vec<NewCard>,
    violations: Violations,
}

pub fn read(text: &str) -> Result<Vec<NewCard>> {
    let sent = body::parse::<Batch<'_>>(text)?.cards.within_limit("/cards")?;
    let (mut all, bytes) = (Group::default(), AtomicUsize::new(0));
    let (first, rest) = sent.split_at(sent.len().min(GROUP_SIZE));
    let mut later: Vec<Group> = rest.chunks(GROUP_SIZE).map(|_| Group::default()).collect();
    heavy::fan_out(|jobs| {
        for (number, (group, sent)) in (1..).zip(later.iter_mut().zip(rest.chunks(GROUP_SIZE))) {
            let bytes = &bytes;
            jobs.add(move || group.read(sent, number * GROUP_SIZE, bytes));
        }
        all.read(first, 0, &bytes);
    });
    if bytes.into_inner() > MAX_STORED_BATCH_BYTES {
        let rule = format!("must be at most {MAX_STORED_BATCH_BYTES} bytes with their Markdown as nodes");
        return Err(Error::invalid("/cards", rule));
    }
    for group in later {
        all.cards.extend(group.cards);
        all.violations.append(group.violations);
    }
    all.violations.into_result().map(|()| all.cards)
}

impl Group {
    /// `bytes` adds up the whole batch, because Markdown grows as it becomes nodes.
    fn read(&mut self, sent: &[&RawValue], first_index: usize, bytes: &AtomicUsize) {
        for (index, card) in (first_index..).zip(sent) {
            if self.violations.is_full() || bytes.load(Ordering::Relaxed) > MAX_STORED_BATCH_BYTES {
                return;
            }
            let pointer = format_args!("/cards/{index}");
            if card.get().len() > MAX_FORM_BYTES {
                self.violations.add(pointer, too_large());
                continue;
            }
            match NewCard::from_json(card.get()) {
                Ok(card) => {
                    bytes.fetch_add(card.bytes(), Ordering::Relaxed);
                    self.cards.push(card);
                }
                Err(broken) => self.violations.append_under(pointer, broken),
            }
        }
    }
}
