//! Decks, cards and reviews, as any caller makes them.

use serde_json::{Value, json};

use crate::{Client, Reply};

pub fn qa(deck: &str, prompt: &str) -> Value {
    json!({"deckId": deck, "type": "qa", "prompt": prompt, "data": {"answer": "So it is."}})
}

impl Client {
    /// Gives its id.
    pub fn deck(&self, name: &str) -> String {
        self.post("/v1/decks", json!({"name": name})).field("id")
    }

    /// Gives its id.
    pub fn card(&self, card: Value) -> String {
        self.post("/v1/cards", card).field("id")
    }

    /// Gives their ids.
    pub fn cards(&self, cards: impl IntoIterator<Item = Value>) -> Vec<String> {
        let batch = json!({"cards": cards.into_iter().collect::<Vec<_>>()});
        serde_json::from_value(self.post("/v1/cards/batch", batch).ok()["ids"].take()).unwrap()
    }

    pub fn review(&self, card: &str, rating: &str, reviewed_at: Option<i64>) -> Reply {
        self.post(&format!("/v1/cards/{card}/reviews"), json!({"rating": rating, "reviewedAt": reviewed_at}))
    }

    pub fn suspend(&self, card: &str, suspended: bool) -> Reply {
        self.patch(&format!("/v1/cards/{card}/schedule"), json!({"suspended": suspended}))
    }

    /// The ids in a list, across its pages.
    pub fn ids(&self, path: &str, page_size: usize) -> Vec<String> {
        self.pages(path, page_size).concat().iter().map(|item| item["id"].as_str().unwrap().into()).collect()
    }
}
