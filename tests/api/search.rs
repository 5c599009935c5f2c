//! Searching and listing excerpts, notes and cards. Each case is tried before and after indexing.

use excerpta_harness::{Client, Plugin, User, encoded, qa};
use proptest::prelude::*;
use proptest::test_runner::TestRunner;
use serde_json::{Value, json};

use crate::history::undo;
use crate::{SERVER, column, numbered, quote, quotes, with};

/// A workspace whose indexer waits until it is told.
fn library() -> (User, Plugin) {
    let owner = SERVER.sign_up();
    SERVER.pause_indexer(&owner.workspace_id);
    (owner.clone(), owner.provider("reader"))
}

fn before_and_after_indexing(owner: &User, check: impl Fn()) {
    check();
    SERVER.index(owner);
    check();
    SERVER.pause_indexer(&owner.workspace_id);
}

fn texts(quotes: &[&str]) -> Vec<Value> {
    quotes.iter().map(|text| json!({"externalId": text, "quote": text})).collect()
}

/// The `externalId` of each result, best first.
pub fn listed(caller: &Client, parameters: &str) -> Vec<String> {
    let found = caller.pages(&format!("/v1/excerpts?{parameters}"), 1000).concat();
    found.iter().map(|excerpt| excerpt["externalId"].as_str().unwrap().into()).collect()
}

pub fn found(caller: &Client, q: &str) -> Vec<String> {
    listed(caller, &format!("order=written&q={}", encoded(q)))
}

pub fn mark(member: &Client, excerpt: &str, marks: Value) -> Value {
    member.patch(&format!("/v1/excerpts/{excerpt}"), marks).ok()
}

#[test]
fn a_term_is_found_however_it_is_written_and_nowhere_else() {
    #[rustfmt::skip]
    let cases: &[(&str, &[&str], &[&str])] = &[
        // A quote, what finds it, and what does not.
        ("清晨默想片刻。", &["默想", "默", "晨默想片", "默想 清晨", "“默想”"], &["默认", "想默", "默片"]),
        ("他沉默，想起往事", &["沉默", "想起", "沉默，想起"], &["默想"]),
        ("Un café, naïve Straße", &["Cafe", "CAFÉ", "cafe\u{301}", "naive", "strasse", "caf"], &["afe", "cafes"]),
        ("ＧＰＴ－４ and ｶﾞｲﾄﾞ", &["gpt", "GPT-4", "ガイド", "イ"], &["カ", "gpt-5"]),
        ("學習與軟體，看著裡面", &["学习", "软体", "看着", "里面", "裏面", "學习"], &["软件"]),
        ("头发干燥", &["頭髮", "乾燥", "发"], &["头干"]),
        ("用GPT模型写作", &["GPT模型", "gpt", "模型", "用gp", "GPT 模型"], &["GPT写作", "pt模型"]),
        ("도서관에서 책", &["도서", "관에", "책"], &["도관", "채"]),
        ("정말 좋아ㅠㅠ", &["좋아", "ㅠㅠ"], &["좋앙"]),
        ("所谓“心流”，卡尔·马克思的文\r\n字，人⺠", &["所谓心流", "卡尔马克思", "文字", "人民", "「心流」"], &["流卡"]),
        ("the mind¹ wanders, Kindle™, 5½ H₂O", &["\"mind wanders\"", "\"kindle\"", "h2o", "½"], &["51", "mind1"]),
        ("ภาษาไทย", &["ไทย"], &["ยท"]),
        ("Łódź og Søren, λόγος, İzmir", &["lodz", "soren", "ΛΟΓΟΣ", "izmir"], &["odz"]),
        ("hy\u{ad}phen don’t", &["hyphen", "don't"], &["phen"]),
        ("C++ is 100% 🎉", &["c++", "100%", "🎉", "%"], &["c#", "10%", "_", "*", "\\", "\"\""]),
        ("to be, or not to be", &["\"to be or\"", "\"not to\" or", "\"be", "be to"], &["\"be to\"", "\"to b\"", "be zebra"]),
    ];
    let (owner, reader) = library();
    reader.replace("book", texts(&cases.iter().map(|(text, ..)| *text).collect::<Vec<_>>())).ok();
    before_and_after_indexing(&owner, || {
        for (text, finders, others) in cases {
            let finds = |q: &&str| found(&owner, q).contains(&text.to_string());
            assert_eq!(finders.iter().find(|q| !finds(q)), None, "{text}");
            assert_eq!(others.iter().find(|q| finds(q)), None, "{text}");
        }
        assert_eq!((found(&owner, "。！").len(), found(&owner, " ").len()), (0, cases.len()));
    });
}

#[test]
fn terms_may_be_in_any_field_and_each_match_is_marked_in_code_points() {
    let (owner, reader) = library();
    let item = json!({"externalId": "a", "quote": "😀 Cafe\u{301}s 里默想默想", "note": "deep work", "location": "elsewhere"});
    reader.put("/v1/sources/book", json!({"title": "Walden", "author": "Thoreau", "items": [item]})).ok();
    before_and_after_indexing(&owner, || {
        let mut page =
            owner.get(&format!("/v1/excerpts?q={}", encoded("cafe 默想 \"deep work\" thor walden"))).ok();
        let range = |field, start, end| json!({"field": field, "start": start, "end": end});
        let expected =
            [("quote", 2, 8), ("quote", 10, 14), ("note", 0, 9), ("title", 0, 6), ("author", 0, 7)];
        let hit = page["items"][0].as_object_mut().unwrap();
        assert_eq!(
            hit.remove("matches").unwrap(),
            json!(expected.map(|(field, start, end)| range(field, start, end)))
        );
        assert_eq!(json!(hit), owner.get(&format!("/v1/materials/{}", hit["ref"].as_str().unwrap())).ok());
        assert_eq!([found(&owner, "elsewhere"), found(&owner, "\"work walden\"")], [[""; 0]; 2]);
    });
}

#[test]
fn the_best_comes_first_and_pages_miss_nothing() {
    let (owner, reader) = library();
    let best_first =
        ["deep work", "work, and deep", "work is not always deep, as this longer one says", "workers deeply"];
    reader.replace("book", texts(&[best_first[2], best_first[0], best_first[3], best_first[1]])).ok();
    let arts = ["Art is long, and time is fleeting.", "Artful artists' articles."];
    reader.replace("arts", texts(&arts)).ok();
    let equals =
        (0..120).map(|time| json!({"externalId": time.to_string(), "quote": "same", "time": time / 2 - 9}));
    reader.replace("shelf", equals.collect::<Vec<_>>()).ok();
    before_and_after_indexing(&owner, || {
        assert_eq!([listed(&owner, "q=deep+work"), listed(&owner, "q=art")], [&best_first[..], &arts]);
        let first = owner.get("/v1/excerpts?q=same").ok();
        assert_eq!((first["items"].as_array().unwrap().len(), &first["total"]), (50, &json!(120)));
        let times = column(&owner.pages("/v1/excerpts?q=same", 7).concat(), "time");
        assert_eq!(times, (0..120).rev().map(|time| time / 2 - 9).collect::<Vec<_>>());
        assert_eq!(found(&owner, "same"), (0..120).map(|id| id.to_string()).collect::<Vec<_>>());
    });
}

#[test]
fn a_short_page_has_the_best_of_many() {
    let (owner, reader) = library();
    let item = |id: usize| json!({"externalId": id.to_string(), "quote": "word ".repeat(id * 7 % 23 + 1), "time": id * 31 % 1009});
    reader.replace("book", (0..2000).map(item).collect::<Vec<_>>()).ok();
    let first_pages = |order: &str| {
        let mut cursor = String::new();
        [(); 4].map(|()| {
            let page = owner.get(&format!("/v1/excerpts?q=word&order={order}&limit=2&cursor={cursor}"));
            cursor = page.field("nextCursor");
            page.ok()
        })
    };
    let scanned = ["relevance", "newest", "written"].map(first_pages);
    SERVER.index(&owner);
    assert_eq!(["relevance", "newest", "written"].map(first_pages), scanned);
}

#[test]
fn a_cursor_holds_while_the_indexer_catches_up() {
    let (owner, reader) = library();
    let items = (0..30).map(|id| json!({"externalId": id.to_string(), "quote": "word ".repeat(id % 7 + 1)}));
    reader.replace("book", items.collect::<Vec<_>>()).ok();
    let (all, cursor) =
        (listed(&owner, "q=word"), owner.get("/v1/excerpts?q=word&limit=11").field("nextCursor"));
    SERVER.index(&owner);
    assert_eq!(column(&owner.list(&format!("/v1/excerpts?q=word&cursor={cursor}")), "externalId"), all[11..]);
}

#[test]
fn filters_narrow_a_search_or_a_list() {
    let (owner, reader) = library();
    let timed = |id, time: i64| with(quote(id), "time", time);
    reader.replace("book", [with(timed("a", 10), "color", "Yellow"), timed("b", 20), quote("gone")]).ok();
    reader.remove("book", &["gone"]).ok();
    mark(&owner, &reader.excerpt(quote("hidden")), json!({"hidden": true, "tags": ["x"]}));
    mark(&owner, &reader.excerpt(timed("b", 20)), json!({"tags": ["x", "y"]}));
    reader.replace("shelf", [timed("c", 30)]).ok();
    owner.provider("other").replace("book", [timed("d", 40)]).ok();
    before_and_after_indexing(&owner, || {
        for (filter, expected) in [
            ("pluginId=&sourceKey=&state=&since=", "d c b a"),
            ("pluginId=reader", "c b a"),
            ("sourceKey=book", "d b a"),
            ("pluginId=other&sourceKey=book", "d"),
            ("color=yELLOW", "a"),
            ("tag=x", "b"),
            ("tag=x&state=hidden", "hidden"),
            ("state=removed", "gone"),
            ("since=20&before=40", "c b"),
            ("tag=%00&pluginId=nobody", ""),
        ] {
            for q in ["", "words"] {
                assert_eq!(
                    listed(&owner, &format!("q={q}&order=newest&{filter}")).join(" "),
                    expected,
                    "{filter}"
                );
            }
        }
    });
    let cursor = format!("cursor={}&order=written", owner.get("/v1/excerpts?limit=1").field("nextCursor"));
    let repetitive = format!("q={}", encoded(&"哈".repeat(41)));
    for bad in [
        &cursor,
        &repetitive,
        "tags=x",
        "tag=a&tag=b",
        "state=gone",
        "since=today",
        "order=best",
        "cursor=x",
        &format!("q={}", "x".repeat(501)),
    ] {
        let name = bad.split('=').next().unwrap();
        assert!(owner.get(&format!("/v1/excerpts?{bad}")).problem(400, "invalid_parameter").contains(name));
    }
}

#[test]
fn a_search_is_exact_straight_after_an_edit_a_removal_a_rename_a_move_and_an_undo() {
    let (owner, reader) = library();
    reader.put("/v1/sources/book", json!({"title": "Pond", "items": numbered(200, "first")})).ok();
    let expect = |counts: [usize; 4]| {
        before_and_after_indexing(&owner, || {
            assert_eq!(["first", "second", "pond", "lake"].map(|q| found(&owner, q).len()), counts);
        });
    };
    expect([200, 0, 200, 0]);
    reader.upsert("book", numbered(3, "second")).ok();
    expect([197, 3, 200, 0]);
    let removal = reader.remove("book", &["0", "199"]).field("syncId");
    expect([196, 2, 198, 0]);
    reader.patch("/v1/sources/book", json!({"title": "Lake"})).ok();
    expect([196, 2, 0, 198]);
    undo(&owner, &removal).ok();
    expect([197, 3, 0, 200]);
    reader.upsert("shelf", numbered(5, "first")).ok();
    expect([200, 0, 0, 195]);
}

#[test]
fn marks_outlive_every_sync_and_the_plugin_does_not_see_them() {
    let (owner, reader) = library();
    let excerpt = reader.excerpt(quote("a"));
    let path = format!("/v1/materials/{excerpt}");
    let read_back = || (reader.items("book"), reader.sources(), reader.get(&path).ok());
    let before = read_back();
    mark(&owner, &excerpt, json!({"tags": ["思考", "b", "b"]}));
    let marked = mark(&owner, &excerpt, json!({"hidden": true}));
    assert_eq!(
        (&marked["hidden"], &marked["tags"], read_back()),
        (&json!(true), &json!(["思考", "b"]), before)
    );

    reader.replace("book", []).ok();
    reader.replace("shelf", [with(with(quote("a"), "hidden", false), "tags", json!([]))]).ok();
    assert_eq!([listed(&owner, ""), listed(&owner, "state=hidden&tag=b")], [vec![], vec!["a"]]);
    assert_eq!(
        owner.pages("/v1/library/tags", 1).concat(),
        ["b", "思考"].map(|name| json!({"name": name, "count": 1}))
    );

    let refused =
        owner.patch(&format!("/v1/excerpts/{excerpt}"), json!({"hide": 1, "hidden": 1, "tags": [" "]}));
    assert_eq!(refused.pointers(), ["/hide", "/hidden", "/tags/0"]);
    mark(&owner, &excerpt, json!({"hidden": false, "tags": []}));
    assert_eq!((listed(&owner, ""), owner.list("/v1/library/tags")), (vec!["a".into()], vec![]));
}

#[test]
fn notes_and_cards_are_searched_alike() {
    let (owner, _) = library();
    let (deck, other) = (owner.deck("Deck"), owner.deck("Other"));
    let note = |fields| owner.post("/v1/notes", fields).field("ref");
    let notes = [
        note(json!({"title": "默想", "kind": "question"})),
        note(json!({"markdown": "> 每天**默**想   deep\n> work"})),
    ];
    let options = json!([{"id": "a", "label": "默想", "isCorrect": true}, {"id": "b", "label": "paragraph", "isCorrect": false}]);
    let cards = owner.cards([
        with(qa(&deck, "何谓*默*想？"), "tags", json!(["zen"])),
        json!({"deckId": other, "type": "single-choice", "prompt": "Which of these is it?", "data": {"options": options}}),
    ]);
    let search = |kind: &str, id: &str, filter: &str| {
        column(&owner.list(&format!("/v1/{kind}/search?q={}&order=written&{filter}", encoded("默想"))), id)
    };
    before_and_after_indexing(&owner, || {
        assert_eq!(
            [search("notes", "ref", ""), search("notes", "ref", "status=open")],
            [&notes[..], &notes[..1]]
        );
        assert_eq!(
            [search("cards", "id", ""), search("cards", "id", "tag=zen&type=qa")],
            [&cards[..], &cards[..1]]
        );
        let hit = &owner.list(&format!("/v1/notes/search?q={}", encoded("天默 \"deep work\"")))[0];
        assert_eq!(
            ["start", "end"].map(|end| column(hit["matches"].as_array().unwrap(), end)),
            [[3, 13], [7, 24]]
        );
        let hit = &owner.list("/v1/cards/search?q=paragraph")[..];
        assert_eq!((hit.len(), &hit[0]["words"]["answers"]), (1, &json!("默想\nparagraph")));
        assert_eq!(hit[0]["matches"], json!([{"field": "answers", "start": 3, "end": 12}]));
    });

    owner.patch(&format!("/v1/notes/{}", notes[0]), json!({"title": "默认"})).ok();
    owner.patch(&format!("/v1/cards/{}", cards[1]), json!({"deckId": deck})).ok();
    owner.delete(&format!("/v1/cards/{}", cards[0])).ok();
    before_and_after_indexing(&owner, || {
        assert_eq!(
            [search("notes", "ref", ""), search("cards", "id", &format!("deckId={deck}"))],
            [&notes[1..], &cards[1..]]
        );
    });
}

#[test]
fn notes_and_cards_are_searched_as_they_read() {
    let (owner, reader) = library();
    let markdown =
        "每天[默想](http://a.example/zed)片`刻`\n\n- read [deep](x) work at a caf&eacute;\n- 甲\n- 乙";
    owner.post("/v1/notes", json!({"markdown": markdown})).ok();
    let blanks = json!({"blanks": [{"id": "1", "placeholder": "____", "answer": "明月"}]});
    owner.card(json!({"deckId": owner.deck("Deck"), "type": "cloze", "prompt": "[床](http://a.example)前____光", "data": blanks}));
    let excerpt = reader.excerpt(with(quote("a"), "quote", "Our life is frittered away by detail."));
    owner.post(&format!("/v1/materials/{excerpt}/actions/flashcard"), json!({})).ok();

    let count = |kind, q| owner.list(&format!("/v1/{kind}/search?q={}", encoded(q))).len();
    assert_eq!(
        ["天默想片刻", "\"deep work\"", "\"cafe\"", "zed", "eacute", "甲乙"].map(|q| count("notes", q)),
        [1, 1, 1, 0, 0, 0]
    );
    assert_eq!(["床前明月光", "\"our life is frittered away by detail\""].map(|q| count("cards", q)), [1, 1]);
}

#[test]
fn a_page_of_long_excerpts_ends_early() {
    let (owner, reader) = library();
    reader.replace("book", numbered(450, &"x".repeat(20_000))).ok();
    let sizes: Vec<_> = owner.pages("/v1/excerpts", 1000).iter().map(Vec::len).collect();
    assert_eq!((sizes.len(), sizes.iter().sum()), (2, 450));
    let swelling = format!("http://a.example/{}", "{sourceKey}".repeat(3));
    assert_eq!(
        reader.put("/v1/provider", json!({"label": "a", "openUrl": swelling})).pointers(),
        ["/openUrl"]
    );
}

#[test]
fn any_q_gives_results() {
    let (owner, reader) = library();
    reader.replace("book", quotes(&["a", "%", "默"])).ok();
    SERVER.index(&owner);
    SERVER.pause_indexer(&owner.workspace_id);
    reader.replace("shelf", texts(&["ﷺ ½ a\u{301}\u{301} \u{301}", "\u{1161}\u{3099}"])).ok();
    let typed = prop_oneof!["[-%_*?\\\\\"“”'()|&!:~^\0 a默ﷺ½\u{301}\u{3099}\u{200b}]{0,12}", "\\PC{0,40}"];
    let verdict = TestRunner::new(crate::seeded(150)).run(&typed, |q| {
        for hit in owner.list(&format!("/v1/excerpts?q={}", encoded(&q))) {
            prop_assert_eq!(hit["matches"] == json!([]), q.trim().is_empty());
        }
        Ok(())
    });
    verdict.unwrap();
    owner.get("/v1/excerpts?q=%ff%").ok();
}

#[test]
fn an_offset_starts_the_same_list_further_on() {
    let (owner, reader) = library();
    reader.replace("book", numbered(700, "Simplify.")).ok();
    before_and_after_indexing(&owner, || {
        let all = listed(&owner, "order=newest");
        for offset in [0, 1, 128, 699, 700, 100_000] {
            let rest = owner.pages(&format!("/v1/excerpts?order=newest&offset={offset}"), 300).concat();
            assert_eq!(column(&rest, "externalId"), all[offset.min(700)..]);
        }
    });
    assert!(owner.get("/v1/excerpts?offset=100001").problem(400, "invalid_parameter").contains("offset"));
}

#[test]
fn sources_are_found_by_title_and_author_with_the_last_written_first() {
    let (owner, reader) = library();
    let books = [("walden", "Walden", "Thoreau"), ("lunyu", "論語", "孔子"), ("untitled", "", "Thoreau")];
    for (key, title, author) in books {
        reader
            .put(
                &format!("/v1/sources/{key}"),
                json!({"title": title, "author": author, "items": [quote(key)]}),
            )
            .ok();
    }
    let keys = |q: &str| {
        column(&owner.pages(&format!("/v1/library/sources/search?q={}", encoded(q)), 1).concat(), "key")
    };
    assert_eq!(keys(""), ["untitled", "lunyu", "walden"]);
    assert_eq!(keys("thor"), ["untitled", "walden"]);
    assert_eq!([keys("论语"), keys("UNTIT")], [["lunyu"], ["untitled"]]);

    // A move writes two sources at once.
    reader.upsert("walden", [quote("lunyu")]).ok();
    assert_eq!((keys("").len(), &keys("")[2]), (3, &json!("untitled")));
    assert_eq!(owner.get("/v1/library/sources/reader/walden").ok()["count"], 2);

    owner.delete("/v1/library/sources/reader/walden").ok();
    assert_eq!(keys("thor"), ["untitled"]);
    owner.get("/v1/library/sources/reader/walden").problem(404, "not_found");
}
