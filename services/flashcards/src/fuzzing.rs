//! This crate's parsers, for `make fuzz`. Each takes any input, and panics only on a fault.

use excerpta_foundation::body::{Form, read_fields};
use excerpta_foundation::json::{check_syntax, quoted};

use crate::action::cloze::Cloze;
use crate::content::NewCard;
use crate::content::passage::Passage;
use crate::content::words::CardWords;
use crate::generation::Drafts;
use crate::json_text::JsonText;

/// A card that was accepted is accepted again as it reads back.
pub fn card(text: &str) {
    if let Some(card) = check_syntax(text).ok().and_then(|()| read_fields(text, NewCard::read_draft).ok()) {
        CardWords::of(&card.prompt, card.detail.as_ref(), &card.data);
        let again = read_fields(JsonText::of(&card).as_str(), NewCard::read_draft);
        assert!(again.is_ok(), "{:?}", again.err());
    }
}

pub fn markdown(text: &str) {
    card(&format!(r#"{{"type":"qa","prompt":{},"data":{{"answer":"a"}}}}"#, quoted(text)));
}

pub fn model_answer(text: &str) {
    let (passage, ()) =
        Passage::from_form(&Form::new(r#"{"content":"A passage."}"#), &[], |_| ()).expect("it is a passage");
    for draft in Drafts::read(text, &passage).unwrap_or_default().drafts {
        card(JsonText::of(&draft).as_str());
    }
}

pub fn cloze(quote: &str) {
    if let Some(Cloze { before, answer, after }) = Cloze::of(quote) {
        assert!(!answer.trim().is_empty() && quote.contains(&[before, answer, after].concat()));
    }
}
