//! Reads server-sent events.

use std::collections::HashMap;
use std::io::{BufRead, BufReader};

use serde_json::Value;
use ureq::BodyReader;

pub struct Events(pub(crate) BufReader<BodyReader<'static>>);

#[derive(Debug)]
pub struct Event {
    /// `message` unless the stream names it.
    pub name: String,
    pub id: Option<String>,
    pub data: Value,
}

impl Iterator for Events {
    type Item = Event;

    fn next(&mut self) -> Option<Event> {
        let mut fields = HashMap::new();
        for line in (&mut self.0).lines().map(Result::unwrap) {
            match line.split_once(": ") {
                Some((name, value)) => drop(fields.insert(name.to_owned(), value.to_owned())),
                None if fields.contains_key("data") => {
                    return Some(Event {
                        name: fields.remove("event").unwrap_or("message".into()),
                        id: fields.remove("id"),
                        data: serde_json::from_str(&fields["data"]).unwrap(),
                    });
                }
                None => {}
            }
        }
        None
    }
}
