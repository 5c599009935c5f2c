//! Seeded, made-up highlights and cards: half in Latin letters and half in Chinese.

use rand::rngs::StdRng;
use rand::seq::{IndexedRandom, index};
use rand::{RngExt, SeedableRng};
use serde_json::{Value, json};

#[derive(Clone, Copy)]
pub enum IdStyle {
    /// `source:item`, as the guide for plugins advises.
    Prefixed,
    /// Like a UUID, with nothing in common within a source.
    Random,
}

pub struct Corpus {
    random: StdRng,
    id_style: IdStyle,
    words: Vec<String>,
    hanzi: Vec<String>,
}

impl Corpus {
    pub fn new(seed: u64, id_style: IdStyle) -> Self {
        let mut random = StdRng::seed_from_u64(seed);
        let mut word = || (0..random.random_range(2..10)).map(|_| random.random_range('a'..='z')).collect();
        let words = (0..10_000).map(|_| word()).collect();
        let hanzi = (0..3500).map(|_| random.random_range('\u{4e00}'..='\u{9fa5}').into()).collect();
        Self { random, id_style, words, hanzi }
    }

    /// About 290 bytes each.
    pub fn items(&mut self, source: &str, count: usize) -> Vec<Value> {
        (0..count).map(|_| self.item(source)).collect()
    }

    /// Gives `count` of the items, chosen at random, a new note.
    pub fn edit(&mut self, items: &mut [Value], count: usize) {
        for chosen in index::sample(&mut self.random, items.len(), count) {
            items[chosen]["note"] = format!("{} {}", self.prose(10), self.random.random::<u32>()).into();
        }
    }

    /// Cards of every type, about 450 bytes each, with up to two of 40 tags.
    pub fn cards(&mut self, deck: &str, count: usize) -> Vec<Value> {
        (0..count).map(|number| self.card(deck, number)).collect()
    }

    fn card(&mut self, deck: &str, number: usize) -> Value {
        let (r#type, data) = match number % 8 {
            0 => (
                "boolean",
                json!({"booleanAnswer": self.random.random::<bool>(), "explanation": self.prose(10)}),
            ),
            1 | 2 => {
                ("cloze", json!({"blanks": [{"id": "1", "placeholder": "____", "answer": self.prose(4)}]}))
            }
            choice @ (3 | 4) => {
                let options = ["a", "b", "c", "d"]
                    .map(|id| json!({"id": id, "label": self.prose(4), "isCorrect": id == "b"}));
                (if choice == 3 { "single-choice" } else { "multiple-choice" }, json!({"options": options}))
            }
            _ => ("qa", json!({"answer": self.prose(20)})),
        };
        let tags = self.random.random_range(0..=2);
        let tags: Vec<_> =
            index::sample(&mut self.random, 40, tags).iter().map(|tag| format!("topic-{tag}")).collect();
        let prompt =
            json!([{"type": "paragraph", "children": [{"type": "formatted", "text": self.prose(14)}]}]);
        json!({"deckId": deck, "type": r#type, "prompt": prompt, "data": data, "tags": tags})
    }

    fn item(&mut self, source: &str) -> Value {
        let id = match self.id_style {
            IdStyle::Prefixed => format!("{source}:{:016x}", self.random.random::<u64>()),
            IdStyle::Random => format!("{:032x}", self.random.random::<u128>()),
        };
        let mut item = json!({
            "externalId": id,
            "quote": self.prose(26),
            "location": format!("p. {}", self.random.random_range(1..600)),
            "time": self.random.random_range(1_500_000_000_000..1_800_000_000_000_i64),
        });
        if self.random.random_ratio(1, 4) {
            item["note"] = self.prose(10).into();
        }
        if self.random.random() {
            item["color"] = json!(["yellow", "green", "blue"].choose(&mut self.random));
        }
        if self.random.random() {
            let offset = self.random.random_range(0..400_000);
            item["anchor"] = json!({"from": offset, "to": offset + self.random.random_range(20..300)});
        }
        item
    }

    /// About so many words, or twice as many characters of Chinese. One in five needs JSON escapes.
    fn prose(&mut self, words: usize) -> String {
        let length = self.random.random_range(words / 4..words * 7 / 4);
        let (vocabulary, length, space) =
            if self.random.random() { (&self.words, length, " ") } else { (&self.hanzi, 2 * length, "") };
        let mut pick = || {
            // Halving the range a random number of times makes a few words very common, as in real text.
            let range = vocabulary.len() >> self.random.random_range(0..12);
            vocabulary[self.random.random_range(0..range)].as_str()
        };
        let text = (0..length).map(|_| pick()).collect::<Vec<_>>().join(space);
        if self.random.random_ratio(1, 5) { format!("\"{text}\"\n") } else { text }
    }
}
