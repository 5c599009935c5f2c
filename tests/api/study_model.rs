//! Random study by two members, compared with a plain model. The service keeps running counts and
//! runs of new cards, and the model works everything out from scratch.

use excerpta_harness::{Client, qa};
use proptest::prelude::*;
use serde_json::json;

use crate::{DAY, LONG_AGO, SERVER, column, seeded};

const NEW_PER_DAY: usize = 3;

#[derive(Debug, Clone, Copy)]
enum Step {
    Add,
    Move,
    Delete,
    ReviewLongAgo,
    ReviewNow,
    Undo,
    Suspend,
    Resume,
}

struct Card {
    id: String,
    deck: usize,
    members: [Study; 2],
}

#[derive(Default)]
struct Study {
    suspended: bool,
    reviews: Vec<Review>,
}

struct Review {
    id: String,
    due: i64,
    is_today: bool,
    deck: usize,
}

struct World {
    members: [Client; 2],
    decks: [String; 2],
    /// In the order that they came into their decks.
    cards: Vec<Card>,
    clock: i64,
}

impl World {
    fn new(people: &[excerpta_harness::User; 2]) -> Self {
        let workspace = people[0].post("/v1/workspaces", json!({"name": "Class"})).field("id");
        let invitation = people[0].in_workspace(&workspace).invite("viewer");
        people[1].post("/v1/memberships", json!({"invitation": invitation})).ok();
        let members = people.each_ref().map(|person| (*person.in_workspace(&workspace)).clone());
        for member in &members {
            member.patch("/v1/reviews/settings", json!({"newCardsPerDay": NEW_PER_DAY})).ok();
        }
        Self {
            decks: ["A", "B"].map(|name| members[0].deck(name)),
            members,
            cards: Vec::new(),
            clock: LONG_AGO,
        }
    }

    fn take(&mut self, step: Step, pick: usize, side: usize) {
        let (owner, member) = (&self.members[0], &self.members[side]);
        if matches!(step, Step::Add) || self.cards.is_empty() {
            let ids = owner.cards(vec![qa(&self.decks[side], "Why?"); 1 + pick % 4]);
            return self.cards.extend(ids.into_iter().map(|id| Card {
                id,
                deck: side,
                members: Default::default(),
            }));
        }
        let index = pick % self.cards.len();
        let card = &mut self.cards[index];
        let (path, study) = (format!("/v1/cards/{}", card.id), &mut card.members[side]);
        match step {
            Step::Move => {
                card.deck = 1 - card.deck;
                owner.patch(&path, json!({"deckId": self.decks[card.deck]})).ok();
                self.cards[index..].rotate_left(1);
            }
            Step::Delete => {
                owner.delete(&path).ok();
                self.cards.remove(index);
            }
            Step::ReviewLongAgo | Step::ReviewNow if !study.suspended => {
                let is_today =
                    matches!(step, Step::ReviewNow) || study.reviews.iter().any(|review| review.is_today);
                self.clock += DAY / 3;
                let review = member.review(&card.id, "again", (!is_today).then_some(self.clock));
                let due = review.ok()["due"].as_i64().unwrap();
                study.reviews.push(Review { id: review.field("id"), due, is_today, deck: card.deck });
            }
            Step::Undo if let Some(review) = study.reviews.pop() => {
                member.call("POST", &format!("/v1/reviews/{}/undo", review.id)).send().ok();
            }
            Step::Suspend | Step::Resume => {
                study.suspended = matches!(step, Step::Suspend);
                member.suspend(&card.id, study.suspended).ok();
            }
            _ => {}
        }
    }

    fn compare(&self, side: usize) {
        let member = &self.members[side];
        let (mut all_due, mut all_new, mut counts) = (Vec::new(), Vec::new(), Vec::new());
        for (deck, deck_id) in self.decks.iter().enumerate() {
            let studies = self.cards.iter().map(|card| (card, &card.members[side]));
            let firsts = studies.clone().filter_map(|(_, study)| study.reviews.first());
            let room = NEW_PER_DAY
                .saturating_sub(firsts.filter(|first| first.is_today && first.deck == deck).count());
            let (suspended, active): (Vec<_>, Vec<_>) =
                studies.filter(|(card, _)| card.deck == deck).partition(|(_, study)| study.suspended);
            let new: Vec<_> = active
                .iter()
                .filter(|(_, study)| study.reviews.is_empty())
                .map(|(card, _)| &card.id)
                .collect();
            let last_reviews =
                active.iter().filter_map(|(card, study)| Some((study.reviews.last()?, &card.id)));
            let due: Vec<_> =
                last_reviews.filter(|(last, _)| !last.is_today).map(|(last, id)| (last.due, id)).collect();
            let today = &new[..room.min(new.len())];

            assert_eq!(
                member.ids(&format!("/v1/reviews/due?deckId={deck_id}"), 2),
                queue(due.clone(), today)
            );
            counts.push(json!({"due": due.len(), "new": new.len(), "newToday": today.len(), "suspended": suspended.len()}));
            all_due.extend(due);
            all_new.extend(today);
        }
        assert_eq!(member.ids("/v1/reviews/due", 3), queue(all_due, &all_new));
        assert_eq!(column(&member.list("/v1/decks"), "counts"), counts);
        let mut suspended: Vec<_> =
            self.cards.iter().filter(|card| card.members[side].suspended).map(|card| &*card.id).collect();
        suspended.sort_unstable();
        assert_eq!(member.ids("/v1/reviews/suspended", 2), suspended);
    }
}

fn queue(mut due: Vec<(i64, &String)>, new: &[&String]) -> Vec<String> {
    due.sort_unstable();
    due.iter().map(|(_, id)| id).chain(new).map(|id| (*id).clone()).collect()
}

#[test]
fn queues_and_counts_match_the_model() {
    use Step::{Add, Delete, Move, Resume, ReviewLongAgo, ReviewNow, Suspend, Undo};
    let people = [SERVER.sign_up(), SERVER.sign_up()];
    let step = prop::sample::select(vec![
        Add,
        Move,
        Delete,
        ReviewLongAgo,
        ReviewLongAgo,
        ReviewNow,
        Undo,
        Undo,
        Suspend,
        Resume,
    ]);
    let round = prop::collection::vec((step, 0..60_usize, 0..2_usize), 20);
    proptest!(seeded(8), |(rounds in prop::collection::vec(round, 3))| {
        let mut world = World::new(&people);
        for steps in rounds {
            steps.into_iter().for_each(|(step, pick, side)| world.take(step, pick, side));
            (0..2).for_each(|side| world.compare(side));
        }
    });
}
