//! Importing `My Clippings.txt`.

use excerpta_harness::User;
use proptest::prelude::*;
use serde_json::{Value, json};

use crate::imports::{counts, excerpts, remarks};
use crate::{SERVER, column, seeded};

const BOOK: &str = "Walden (Annotated) (Thoreau, Henry (ed.))";
/// 3 May 2021, 18:10 in UTC.
const EVENING: i64 = 1_620_065_400_000;

fn entry(title: &str, heading: &str, text: &str) -> String {
    format!("\u{feff}{title}\r\n{heading}\r\n\r\n{text}\r\n==========\r\n")
}

fn clipping(kind: &str, place: &str, minute: usize, text: &str) -> String {
    entry(
        BOOK,
        &format!("- Your {kind} on Location {place} | Added on Monday, May 3, 2021 6:{minute:02}:00 PM"),
        text,
    )
}

fn quotes_and_notes(owner: &User) -> Value {
    excerpts(owner).iter().map(|it| json!([it["quote"], it["note"]])).collect()
}

#[test]
fn every_language_and_the_older_forms_are_read() {
    let headings = [
        [
            "- Your Highlight on page 7 | Location 100-101 | Added on Monday, May 3, 2021 6:10:00 PM",
            "- Your Note on page 7 | Location 101",
            "- Your Bookmark on page 7",
        ],
        [
            "- Your Highlight on page 7 | location 100-101 | Added on Monday, 3 May 2021 18:10:00",
            "- Your Note at location 101",
            "- Your Bookmark at location 9",
        ],
        [
            "- Deine Markierung auf Seite 7 | bei Position 100-101 | Hinzugefügt am Montag, 3. Mai 2021 18:10:00",
            "- Deine Notiz bei Position 101",
            "- Dein Lesezeichen auf Seite 7",
        ],
        [
            "- La subrayado en la página 7 | posición 100-101 | Añadido el lunes, 3 de mayo de 2021 18:10:00",
            "- La nota en la posición 101",
            "- El marcador en la página 7",
        ],
        [
            "- Votre surlignement sur la page 7 | emplacement 100-101 | Ajouté le lundi 3 mai 2021 18:10:00",
            "- Votre note à l'emplacement 101",
            "- Votre signet sur la page 7",
        ],
        [
            "- La tua evidenziazione a pagina 7 | posizione 100-101 | Aggiunto in data lunedì 3 maggio 2021 18:10:00",
            "- La tua nota alla posizione 101",
            "- Il tuo segnalibro a pagina 7",
        ],
        [
            "- 7ページ|位置No. 100-101のハイライト |作成日: 2021年5月3日月曜日 18:10:00",
            "- 位置No. 101のメモ",
            "- 7ページのブックマーク",
        ],
        [
            "- Je highlight op pagina 7 | locatie 100 t/m 101 | Toegevoegd op maandag 3 mei 2021 18:10:00",
            "- Je notitie op locatie 101",
            "- Je bladwijzer op pagina 7",
        ],
        [
            "- Seu destaque na página 7 | posição 100-101 | Adicionado: segunda-feira, 3 de maio de 2021 18:10:00",
            "- Sua nota na posição 101",
            "- Seu marcador na página 7",
        ],
        [
            "– Ваш выделенный отрывок на странице 7 | Место 100–101 | Добавлено: понедельник, 3 мая 2021 г. в 18:10:00",
            "– Ваша заметка | Место 101",
            "– Ваша закладка на странице 7",
        ],
        [
            "- 您在第 7 页（位置 #100-101）的标注 | 添加于 2021年5月3日星期一 下午6:10:00",
            "- 您在位置 #101 的笔记",
            "- 您在第 7 页的书签",
        ],
        [
            "- Highlight on Page 7 | Loc. 100-01  | Added on Monday, May 03, 21, 06:10 PM",
            "- Note Loc. 101",
            "- Bookmark Loc. 9",
        ],
        [
            "- Markierung auf Seite 7 | Pos. 100-1  | Hinzugefügt am Dienstag, 4. Mai 2021 1.39 Uhr GMT+07:29",
            "- Notiz Pos. 101",
            "- Lesezeichen Pos. 9",
        ],
        [
            "- Highlight on Page 7 | Loc. 100-01 | Added on Monday, 3 May 21 11:10:00 GMT-07:00",
            "- Note Loc. 101",
            "- Bookmark Loc. 9",
        ],
    ];
    let of_language = |(number, [highlight, note, bookmark]): (usize, &[&str; 3])| {
        entry(BOOK, highlight, &format!("Words {number}"))
            + &entry(BOOK, note, &format!("On {number}"))
            + &entry(BOOK, bookmark, "")
    };
    let owner = SERVER.sign_up();
    let report = owner.import("kindle", headings.iter().enumerate().map(of_language).collect::<String>());
    assert_eq!(counts(&report), [14, 0]);
    assert_eq!(
        remarks(&report, "skipped"),
        (0..14).map(|it| json!([11 + 15 * it, "bookmark"])).collect::<Value>()
    );
    for excerpt in excerpts(&owner) {
        let note = excerpt["quote"].as_str().unwrap().replace("Words", "On");
        let read = json!([
            excerpt["note"],
            excerpt["location"],
            excerpt["time"],
            excerpt["source"]["title"],
            excerpt["source"]["author"]
        ]);
        assert_eq!(
            read,
            json!([note, "p. 7, Loc. 100-101", EVENING, "Walden (Annotated)", "Thoreau, Henry (ed.)"])
        );
    }
}

#[test]
fn a_resized_highlight_is_one_excerpt_and_every_note_is_kept() {
    let file = [
        clipping("Highlight", "10-11", 1, "I went to the woods"),
        clipping("Note", "11", 2, "Why?"),
        clipping("Highlight", "10-12", 3, "I went to the woods because I wished"),
        clipping("Note", "12", 4, "Two\nlines"),
        clipping("Highlight", "10-11", 5, "Something else"),
        clipping("Highlight", "10-11", 6, "Some"),
        clipping("Highlight", "90-91", 7, "Something else"),
        clipping("Note", "50", 8, "Alone"),
        clipping("Note", "50", 9, "Alone too"),
        clipping("Highlight", "60", 10, " <您已达到本内容的剪贴上限>"),
        clipping("Highlight", "61", 11, ""),
        clipping("Highlight", "62", 12, "<div>"),
        entry(BOOK, "- Your Highlight on page xii | Added on some day", "Undated"),
    ];
    let owner = SERVER.sign_up();
    let report = owner.import("auto", file.concat());
    assert_eq!(remarks(&report, "skipped"), json!([[47, "clipping_limit"], [52, "empty"]]));
    assert_eq!(remarks(&report, "warnings"), json!([[62, "date_unreadable"]]));
    let expected = json!([
        ["<div>", null],
        ["Alone", null],
        ["Alone too", null],
        ["I went to the woods because I wished", "Why?\n\nTwo\nlines"],
        ["Some", null],
        ["Something else", null],
        ["Something else", null],
        ["Undated", null],
    ]);
    assert_eq!(quotes_and_notes(&owner), expected);
}

#[test]
fn a_later_copy_updates_a_resized_excerpt_and_an_older_one_takes_nothing_back() {
    let owner = SERVER.sign_up();
    let older = clipping("Highlight", "10-11", 1, "Our life is frittered away by detail")
        + &clipping("Note", "11", 1, "True");
    owner.import("kindle", &older).ok();
    let refs = column(&excerpts(&owner), "ref");

    let later = older.clone() + &clipping("Highlight", "11-12", 2, "is frittered away by detail. Simplify");
    assert_eq!(
        [&later, &later, &older].map(|file| counts(&owner.import("kindle", file))),
        [[0, 1], [0, 0], [0, 0]]
    );
    let cleared = clipping("Highlight", "11-13", 3, "is frittered away by detail. Simplify, simplify")
        + &clipping("Note", "13", 3, "Twice");
    assert_eq!(counts(&owner.import("kindle", cleared)), [0, 1]);
    assert_eq!(
        quotes_and_notes(&owner),
        json!([["is frittered away by detail. Simplify, simplify", "True\n\nTwice"]])
    );
    assert_eq!(column(&excerpts(&owner), "ref"), refs);
}

#[test]
fn a_word_within_a_highlight_is_its_own_and_a_note_stays_where_it_was_put() {
    let owner = SERVER.sign_up();
    let older = [
        clipping("Highlight", "10-14", 1, "The mass of men lead lives of quiet desperation"),
        clipping("Note", "12", 5, "On the first"),
        clipping("Note", "50", 6, "Early"),
    ];
    owner.import("kindle", older.concat()).ok();
    let later =
        older.concat() + &clipping("Highlight", "12", 7, "lives") + &clipping("Highlight", "50", 8, "Late");
    assert_eq!(counts(&owner.import("kindle", later)), [2, 0]);
    assert_eq!(
        column(&excerpts(&owner), "note"),
        [Value::Null, Value::Null, json!("On the first"), Value::Null]
    );
}

proptest! {
    #![proptest_config(seeded(30))]

    #[test]
    fn the_same_file_again_changes_nothing_and_no_note_is_lost(
        marks in prop::collection::vec((any::<bool>(), 0..30_usize, 1..12_usize), 2..25),
        cut in 1..25_usize,
    ) {
        let entries = marks.iter().enumerate().map(|(minute, &(is_note, start, length))| match is_note {
            true => clipping("Note", &(start / 5).to_string(), minute, &format!("Note {minute}.")),
            false => {
                let words: Vec<_> = (start..start + length).map(|number| format!("word{number}")).collect();
                clipping("Highlight", &format!("{}-{}", start / 5, (start + length - 1) / 5), minute, &words.join(" "))
            }
        });
        let (entries, owner) = (entries.collect::<Vec<_>>(), SERVER.sign_up());
        owner.import("kindle", entries[..cut.min(entries.len())].concat()).ok();
        owner.import("kindle", entries.concat()).ok();
        prop_assert_eq!(counts(&owner.import("kindle", entries.concat())), [0, 0]);
        let stored = quotes_and_notes(&owner).to_string();
        for (minute, _) in marks.iter().enumerate().filter(|(_, (is_note, ..))| *is_note) {
            let note = format!("Note {minute}.");
            prop_assert!(stored.contains(&note));
        }
    }
}

#[test]
fn a_note_joins_its_highlight_on_a_page_in_roman_numerals() {
    let owner = SERVER.sign_up();
    let at = |kind, page, text| {
        entry(BOOK, &format!("- Your {kind} on page {page} | Added on Monday, May 3, 2021 6:10:00 PM"), text)
    };
    let file = [
        at("Highlight", "ix-xi", "Preface"),
        at("Highlight", "10", "Chapter"),
        at("Note", "x", "On the preface"),
    ];
    owner.import("kindle", file.concat()).ok();
    assert_eq!(quotes_and_notes(&owner), json!([["Chapter", null], ["Preface", "On the preface"]]));
}
