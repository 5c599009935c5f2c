//! From an excerpt to a note or a flashcard.

use excerpta_harness::{Client, Plugin, Reply, User};
use proptest::prelude::*;
use pulldown_cmark::{Event, Options, Parser, Tag};
use serde_json::{Value, json};

use crate::concurrency::at_once;
use crate::{SERVER, column, quote, seeded, text_of};

fn run(caller: &Client, excerpt: &str, action: &str, options: Value) -> Reply {
    caller.post(&format!("/v1/materials/{excerpt}/actions/{action}"), options)
}

struct Desk {
    owner: User,
    reader: Plugin,
}

impl Desk {
    fn new() -> Self {
        let owner = SERVER.sign_up();
        Self { reader: owner.provider("reader"), owner }
    }

    /// What the action makes of a new excerpt.
    fn made(&self, action: &str, quote: &str, note: Option<&str>) -> Value {
        let item = json!({"externalId": rand::random::<u64>().to_string(), "quote": quote, "note": note, "location": "p. 2"});
        self.reader
            .put("/v1/sources/book", json!({"title": "Walden", "author": "Thoreau", "items": [item]}))
            .ok();
        let result = run(&self.owner, &self.reader.excerpt(item), action, json!({}));
        let path = match action {
            "flashcard" => format!("/v1/cards/{}", result.field("cardId")),
            _ => format!("/v1/notes/{}", result.field("ref")),
        };
        self.owner.get(&path).ok()
    }
}

#[test]
fn the_list_has_what_the_caller_may_do_in_its_language() {
    let Desk { owner, reader } = Desk::new();
    let path = format!("/v1/materials/{}/actions", reader.excerpt(quote("a")));
    let labels = |language| column(&owner.with_header("Accept-Language", language).list(&path), "label");

    assert_eq!(column(&owner.list(&path), "id"), ["card", "question", "flashcard"]);
    assert_eq!(column(&reader.list(&path), "id"), ["card", "question"]);
    assert!(owner.add_member("viewer").list(&path).is_empty());
    assert!(owner.install("onlooker", &["materials:read", "flashcards:write"]).list(&path).is_empty());
    assert_eq!(labels("fr, en;q=0.5, ZH-cn;q=0.8"), ["转为卡片", "转为问题", "转为闪卡"]);
    assert_eq!(labels("en-GB, zh")[0], "Make a note");
    assert_eq!(labels("zh;q=0, ;;")[0], "Make a note");
}

#[test]
fn a_note_quotes_the_excerpt_with_its_comment_and_attribution() {
    let desk = Desk::new();
    let card = desk.made("card", "Simplify,\nsimplify.\n\n# Not a heading", Some("Is it *that* easy?"));
    let markdown = "> Simplify,  \n> simplify.\n>\n> \\# Not a heading\n>\n> — Thoreau, Walden, p. 2\n\nIs it \\*that\\* easy?\n";
    assert_eq!((&card["kind"], &card["markdown"]), (&json!("card"), &json!(markdown)));
    assert_eq!(card["title"], "Simplify, simplify. # Not a heading");

    let question = desk.made("question", "Simplify.", Some("What, exactly?"));
    assert_eq!((&question["title"], &question["status"]), (&json!("What, exactly?"), &json!("open")));
    assert_eq!(
        desk.owner.get(&format!("/v1/materials/{}", question["cites"][0].as_str().unwrap())).field("quote"),
        "Simplify."
    );
}

#[test]
fn an_action_gives_the_same_thing_while_that_exists() {
    let Desk { owner, reader } = Desk::new();
    let excerpt = reader.excerpt(quote("a"));
    for (action, field, list) in
        [("card", "ref", "notes"), ("question", "ref", "notes"), ("flashcard", "cardId", "cards")]
    {
        let results = at_once(4, |_| run(&owner, &excerpt, action, json!({})).ok());
        assert_eq!(column(&results, field), vec![results[0][field].clone(); 4]);
        assert_eq!(results.iter().filter(|result| result["created"] == true).count(), 1);

        owner.delete(&format!("/v1/{list}/{}", results[0][field].as_str().unwrap())).ok();
        assert_ne!(run(&owner, &excerpt, action, json!({})).ok()[field], results[0][field]);
    }
    run(&owner, &excerpt, "juggle", json!({})).problem(404, "not_found");
}

#[test]
fn running_an_action_again_gives_a_plugin_no_look_at_the_users_note() {
    let Desk { owner, reader } = Desk::new();
    let excerpt = reader.excerpt(quote("a"));
    let note = run(&owner, &excerpt, "card", json!({"title": "Private"})).field("ref");
    assert_eq!(run(&reader, &excerpt, "card", json!({})).field("ref"), note);
    reader.get(&format!("/v1/materials/{note}")).problem(404, "not_found");

    let its_own = run(&reader, &excerpt, "question", json!({"title": "Why?"})).field("ref");
    assert_eq!(reader.get(&format!("/v1/materials/{its_own}")).field("title"), "Why?");
}

#[test]
fn a_flashcard_goes_to_the_named_deck_or_to_its_sources() {
    let desk = Desk::new();
    let cards = [
        desk.made("flashcard", "Simplify, simplify.", Some("What is *the* advice?")),
        desk.made("flashcard", "Pond", None),
    ];
    assert_eq!(column(&desk.owner.list("/v1/decks"), "name"), ["Walden"]);
    assert_eq!(
        cards.each_ref().map(|card| text_of(&card["prompt"])),
        ["What is *the* advice?", "PondWhere is this from?"]
    );
    assert_eq!(
        column(&cards, "data"),
        [json!({"answer": "Simplify, simplify."}), json!({"answer": "Walden, Thoreau, p. 2"})]
    );

    let (excerpt, foreign) = (desk.reader.excerpt(quote("b")), SERVER.sign_up().deck("Theirs"));
    assert_eq!(run(&desk.owner, &excerpt, "flashcard", json!({"deckId": foreign})).pointers(), ["/deckId"]);
    let deck = desk.owner.deck("Mine");
    run(&desk.owner, &excerpt, "flashcard", json!({"deckId": deck})).ok();
    let references = json!([{"refType": "content", "contentRef": excerpt, "title": "Walden"}]);
    assert_eq!(column(&desk.owner.list(&format!("/v1/cards?deckId={deck}")), "references"), [references]);
}

#[test]
fn a_cloze_hides_a_telling_phrase() {
    let desk = Desk::new();
    for expected in [
        "Our life is frittered away by [detail].",
        "The tendency to favour what we already believe is called [confirmation bias].",
        "The treaty was signed in [1648], and it ended the war.",
        "Sleep [consolidates memory] (Walker, 2009, p. 45).",
        "Brine [freezes] at -21.1 °C.",
        "She named the effect “[lazy light]” in her notebook.",
        "[光合作用]是植物把光变成糖的过程。",
        "我们把这种现象称为[通货膨胀]，它很常见。",
        "婚姻是一座[围城]，人都想进去。",
        "学而不思则罔，[思而不学则殆]。",
    ] {
        let card = desk.made("flashcard", &expected.replace(['[', ']'], ""), None);
        let answer = card["data"]["blanks"][0]["answer"].as_str().unwrap();
        assert_eq!(text_of(&card["prompt"]).replace("[]", &format!("[{answer}]")), expected);
    }
    let long = format!("{}It was then that he reached Samarkand. It was so.", "It was not so. ".repeat(50));
    assert_eq!(
        text_of(&desk.made("flashcard", &long, None)["prompt"]),
        "It was not so. It was then that he reached []."
    );
}

#[test]
fn the_longest_excerpt_makes_each_thing() {
    let desk = Desk::new();
    for text in ["\u{1}", "*\n", "😀", "长", "long words, "]
        .map(|unit| unit.chars().cycle().take(20_000).collect::<String>())
    {
        for (action, note) in [
            ("card", Some(&*text.replace('*', "["))),
            ("flashcard", Some(&text[..text.floor_char_boundary(19_000)])),
            ("flashcard", None),
        ] {
            assert_eq!(desk.made(action, &text, note)["version"], 1);
        }
    }
}

fn prose() -> impl Strategy<Value = String> {
    let piece = prop_oneof![
        r"[-+=#>*_`~|$&<\[\]()!\\.:;]{1,3}",
        "[ \n]{1,4}",
        "[a-c1]{1,6}",
        "[学而不思，。]{1,4}",
        "&lt;|<b>|1\\. |\n---\n",
        "\\PC"
    ];
    prop::collection::vec(piece, 1..12)
        .prop_map(|pieces| pieces.concat())
        .prop_filter("not blank", |text| !text.trim().is_empty())
}

#[test]
fn any_words_stay_text_in_a_note_and_make_a_fair_flashcard() {
    let desk = Desk::new();
    proptest!(seeded(48), |(words in prose())| {
        let note = desk.made("card", &words, Some(&words));
        let mut shown = String::new();
        for event in Parser::new_ext(note["markdown"].as_str().unwrap(), Options::all() - Options::ENABLE_SMART_PUNCTUATION) {
            match event {
                Event::Text(text) => shown += &text,
                Event::Start(Tag::Paragraph | Tag::BlockQuote(None)) | Event::End(_) | Event::HardBreak => {}
                markup => panic!("{markup:?}"),
            }
        }
        let packed = |text: &str| text.replace(char::is_whitespace, "");
        prop_assert_eq!(packed(&shown), packed(&format!("{words}— Thoreau, Walden, p. 2{words}")));

        let card = desk.made("flashcard", &words, None);
        if let Some(answer) = card["data"]["blanks"][0]["answer"].as_str() {
            let [before, after] = [0, 2].map(|index| text_of(&card["prompt"][0]["children"][index]));
            prop_assert!(!before.contains(answer) && !after.contains(answer));
            prop_assert_eq!(before + answer + &after, words.trim());
        }
    });
}
