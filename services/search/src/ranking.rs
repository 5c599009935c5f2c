//! The order of results, and the choice of one page of them.

use std::collections::BinaryHeap;
use std::fmt;
use std::str::FromStr;

use excerpta_foundation::changes::Locator;
use excerpta_foundation::paging::Pair;
use serde::Deserialize;
use utoipa::ToSchema;

#[derive(Debug, Clone, Copy, Default, PartialEq, Deserialize, ToSchema)]
#[serde(rename_all = "lowercase")]
pub enum Order {
    #[default]
    Relevance,
    Newest,
    Written,
}

/// The least comes first. No two documents have the same.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Rank {
    weakness: u32,
    age: u64,
    pub locator: Locator,
}

impl Rank {
    pub fn of(score: f32, time: Option<i64>, locator: Locator, order: Order) -> Self {
        let age = time.map_or(u64::MAX, |time| time.abs_diff(i64::MAX));
        let (weakness, age) = match order {
            Order::Relevance => (!score.abs().to_bits(), age),
            Order::Newest => (0, age),
            Order::Written => (0, 0),
        };
        Self { weakness, age, locator }
    }
}

impl fmt::Display for Rank {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { weakness, age, locator: Locator { group, place, id } } = self;
        write!(formatter, "{weakness} {age} {} {place} {}", group.simple(), id.simple())
    }
}

impl FromStr for Rank {
    type Err = ();

    fn from_str(text: &str) -> Result<Self, ()> {
        let Pair(weakness, Pair(age, Pair(group, Pair(place, id)))) = text.parse()?;
        Ok(Self { weakness, age, locator: Locator { group, place, id } })
    }
}

/// Keeps the first ranks after a cursor, each with its document's size in bytes.
pub struct Shortlist {
    pub after: Rank,
    pub room: usize,
    kept: BinaryHeap<(Rank, usize)>,
}

impl Shortlist {
    pub fn new(after: Rank, room: usize) -> Self {
        Self { after, room, kept: BinaryHeap::new() }
    }

    pub fn offer(&mut self, rank: Rank, bytes: usize) {
        if rank > self.after && self.has_room_for(rank) {
            self.kept.push((rank, bytes));
            if self.kept.len() > self.room {
                self.kept.pop();
            }
        }
    }

    /// Whether it is not full, or holds a worse rank.
    pub fn has_room_for(&self, rank: Rank) -> bool {
        self.kept.len() < self.room || self.kept.peek().is_some_and(|last| rank < last.0)
    }

    pub fn into_sorted(self) -> Vec<(Rank, usize)> {
        self.kept.into_sorted_vec()
    }
}
