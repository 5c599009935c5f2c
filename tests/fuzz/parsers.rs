//! `PARSER` names the one to fuzz. Each has a first input in `seeds/`.

#![no_main]

use std::sync::LazyLock;

static PARSER: LazyLock<String> = LazyLock::new(|| std::env::var("PARSER").expect("PARSER should be set"));

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let parse: fn(&str) = match PARSER.as_str() {
        "package" => return excerpta_plugins::fuzzing::package(bytes),
        "csv" | "export" | "kindle" | "koreader" => return excerpta_exchange::fuzzing::file(bytes),
        "cell" => excerpta_exchange::fuzzing::cell,
        "card" => excerpta_flashcards::fuzzing::card,
        "cloze" => excerpta_flashcards::fuzzing::cloze,
        "form" => excerpta_foundation::fuzzing::form,
        "forwarded-for" => excerpta_server::fuzzing::forwarded_for,
        "headers" => excerpta_foundation::fuzzing::headers,
        "markdown" => excerpta_flashcards::fuzzing::markdown,
        "model-answer" => excerpta_flashcards::fuzzing::model_answer,
        "query" => excerpta_search::fuzzing::query,
        "readme" => excerpta_plugins::fuzzing::readme,
        "readwise" => excerpta_exchange::fuzzing::readwise,
        "sync" => excerpta_excerpts::fuzzing::sync,
        other => panic!("there is no parser called {other}"),
    };
    parse(&String::from_utf8_lossy(bytes));
});
