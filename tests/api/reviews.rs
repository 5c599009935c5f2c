//! Reviewing cards.

use excerpta_foundation::secret::now_ms;
use excerpta_harness::{User, qa, wait_until};
use serde_json::{Value, json};

use crate::{DAY, LONG_AGO, SERVER, column};

fn deck_of(count: usize) -> (User, Vec<String>) {
    let owner = SERVER.sign_up();
    let cards = owner.cards(vec![qa(&owner.deck("Deck"), "Why?"); count]);
    (owner, cards)
}

#[track_caller]
fn assert_memory(review: &Value, stability: f64, difficulty: f64) {
    let is_near = |field: &str, expected: f64| (review[field].as_f64().unwrap() - expected).abs() < 0.001;
    assert!(is_near("stability", stability) && is_near("memoryDifficulty", difficulty), "{review}");
}

/// The figures are those of the Python package `fsrs`, another implementation of FSRS-6.
#[test]
fn reviews_follow_fsrs_6() {
    let (owner, cards) = deck_of(1);
    let history = [
        (0, "good", 2.3065, 2.1181, "review", 2 * DAY),
        (2, "good", 10.9643, 2.1112, "review", 11 * DAY),
        (13, "hard", 32.2033, 4.7483, "review", 32 * DAY),
        (50, "again", 2.4420, 8.2590, "relearning", 600_000),
        (50, "good", 2.4420, 8.2460, "review", 2 * DAY),
        (53, "easy", 9.1929, 7.6451, "review", 9 * DAY),
    ];
    for (day, rating, stability, difficulty, state, interval) in history {
        let time = LONG_AGO + day * DAY;
        let review = owner.review(&cards[0], rating, Some(time)).ok();
        assert_memory(&review, stability, difficulty);
        assert_eq!((&review["state"], &review["due"]), (&json!(state), &json!(time + interval)));
    }
    assert_eq!(owner.list("/v1/reviews")[0]["lapses"], 1);
}

#[test]
fn each_rating_gives_the_interval_that_was_shown() {
    let (owner, cards) = deck_of(1);
    owner.review(&cards[0], "good", Some(now_ms() - 9 * DAY - DAY / 2)).ok();
    let shown = owner.list("/v1/reviews/due")[0]["schedule"].take();
    let intervals = ["again", "hard", "good", "easy"].map(|rating| {
        let review = owner.review(&cards[0], rating, None).ok();
        assert!(owner.list("/v1/reviews/due").is_empty());
        assert_eq!(owner.call("POST", "/v1/reviews/last/undo").send().ok()["schedule"], shown);
        let interval = review["due"].as_i64().unwrap() - review["reviewedAt"].as_i64().unwrap();
        assert_eq!(shown["intervals"][rating], interval);
        interval
    });
    assert!(intervals.is_sorted_by(|a, b| a < b));
}

#[test]
fn the_daily_limit_holds_back_new_cards_only() {
    let (owner, cards) = deck_of(30);
    let due = || owner.ids("/v1/reviews/due", 7);
    assert_eq!(due(), cards[..20]);

    owner.review(&cards[0], "good", None).ok();
    owner.review(&cards[29], "good", Some(LONG_AGO)).ok();
    assert_eq!(due(), [&cards[29..], &cards[1..20]].concat());
    assert_eq!(
        owner.list("/v1/decks")[0]["counts"],
        json!({"due": 1, "new": 28, "newToday": 19, "suspended": 0})
    );

    owner.patch("/v1/reviews/settings", json!({"newCardsPerDay": 0})).ok();
    assert_eq!(due(), cards[29..]);
    let refused = |change| owner.patch("/v1/reviews/settings", change).pointers();
    assert_eq!(
        [refused(json!({"newCardsPerDay": -1})), refused(json!({"timeZone": "Mars"}))],
        [["/newCardsPerDay"], ["/timeZone"]]
    );
}

#[test]
fn the_day_starts_at_the_members_midnight() {
    let (owner, cards) = deck_of(3);
    // This zone's clocks show about noon, so the day cannot turn during the test.
    let hours_behind = now_ms() % DAY / 3_600_000 - 12;
    let zone = json!({"newCardsPerDay": 1, "timeZone": format!("etc/gmt{hours_behind:+}")});
    owner.patch("/v1/reviews/settings", zone).ok();
    let midnight = now_ms() - (now_ms() - hours_behind * 3_600_000) % DAY;

    owner.review(&cards[0], "easy", Some(midnight - 1000)).ok();
    assert_eq!(owner.ids("/v1/reviews/due", 9), cards[1..2]);
    owner.review(&cards[1], "easy", Some(midnight + 1000)).ok();
    assert!(owner.list("/v1/reviews/due").is_empty());
}

#[test]
fn a_card_is_counted_as_due_from_its_very_time() {
    let (owner, cards) = deck_of(2);
    for (card, minutes_ago) in cards.iter().zip([11, 9]) {
        owner.review(card, "again", Some(now_ms() - minutes_ago * 60_000)).ok();
    }
    assert_eq!(owner.ids("/v1/reviews/due", 9), cards[..1]);
    assert_eq!(owner.list("/v1/decks")[0]["counts"]["due"], 1);
}

#[test]
fn only_a_cards_last_review_can_be_undone() {
    let (owner, cards) = deck_of(2);
    let reviews = [0, 0, 1].map(|card| owner.review(&cards[card], "good", None).field("id"));
    let undo = |id: &str| owner.call("POST", &format!("/v1/reviews/{id}/undo")).send();
    assert_eq!(owner.ids("/v1/reviews", 1), [2, 1, 0].map(|index| reviews[index].as_str()));
    assert_eq!(
        owner.ids(&format!("/v1/reviews?cardId={}", cards[0]), 1),
        [1, 0].map(|index| reviews[index].as_str())
    );

    undo(&reviews[0]).problem(409, "review_superseded");
    undo(&reviews[1]).ok();
    undo(&reviews[1]).problem(404, "not_found");
    assert_eq!(undo(&reviews[0]).ok()["schedule"]["state"], "new");
    assert_eq!(
        (owner.ids("/v1/reviews/due", 9), owner.ids("/v1/reviews", 9)),
        (cards[..1].into(), reviews[2..].into())
    );
}

#[test]
fn a_review_is_refused_at_a_time_that_cannot_be_or_while_suspended() {
    let (owner, cards) = deck_of(1);
    assert_eq!(owner.review(&cards[0], "good", Some(now_ms() / 1000)).pointers(), ["/reviewedAt"]);
    let with_fraction = json!({"rating": "good", "reviewedAt": LONG_AGO as f64 + 0.5});
    assert_eq!(
        owner.post(&format!("/v1/cards/{}/reviews", cards[0]), with_fraction).ok()["reviewedAt"],
        LONG_AGO
    );
    for time in [LONG_AGO - 1, -1, now_ms() * 1000, i64::MAX] {
        assert_eq!(owner.review(&cards[0], "good", Some(time)).pointers(), ["/reviewedAt"]);
    }
    assert_eq!(owner.review(&cards[0], "perfect", None).pointers(), ["/rating"]);
    owner.suspend(&cards[0], true).ok();
    owner.review(&cards[0], "good", None).problem(409, "card_suspended");
    assert_eq!(owner.list("/v1/reviews").len(), 1);
}

#[test]
fn typed_answers_are_graded_without_regard_to_case_width_and_outer_spaces() {
    let owner = SERVER.sign_up();
    let blanks = json!([
        {"id": "a", "answer": "Straße 7", "alternativeAnswers": ["GPT模型", "ガス", "café", "don't"]},
        {"id": "b", "answer": "10²"},
    ]);
    let deck = owner.deck("Deck");
    let card = owner
        .card(json!({"deckId": deck, "type": "cloze", "prompt": "Fill in.", "data": {"blanks": blanks}}));
    let grade = |answers| owner.post(&format!("/v1/cards/{card}/grade"), json!({"answers": answers}));

    for typed in [" STRASSE\u{3000}７\n", "ｇｐｔ模型", "ｶﾞｽ", "CAFE\u{301}", "Don’t"] {
        assert_eq!(grade(json!({"a": typed, "b": "１0²"})).ok()["correct"], true, "{typed}");
    }
    for answers in [json!({"a": "cafe", "b": "102"}), json!({"a": "Straße7"}), json!({"a": ""})] {
        assert_eq!(column(grade(answers).ok()["blanks"].as_array().unwrap(), "correct"), [false, false]);
    }
    assert_eq!(grade(json!({"c/d": "x"})).pointers(), ["/answers/c~1d"]);
    let other = owner.card(qa(&deck, "Why?"));
    owner.post(&format!("/v1/cards/{other}/grade"), json!({"answers": {}})).problem(409, "not_a_cloze");
}

#[test]
fn reviews_that_wait_for_a_long_write_leave_the_connections_to_other_tenants() {
    let server = crate::own_server();
    let (owner, other) = (server.sign_up(), server.sign_up());
    let (deck, viewers) = (owner.deck("Deck"), [(); 2].map(|()| owner.add_member("viewer")));
    let card = owner.card(qa(&deck, "Why?"));
    let is_waiting =
        |event| server.sql(&format!("select from pg_stat_activity where wait_event = '{event}'")).pop();
    std::thread::scope(|scope| {
        scope.spawn(|| server.sql("select from decks for update; select pg_sleep(1)"));
        wait_until("the deck is locked", || is_waiting("PgSleep"));
        let slow = scope.spawn(|| owner.card(qa(&deck, "How?")));
        wait_until("the write waits", || is_waiting("transactionid"));
        for viewer in &viewers {
            scope.spawn(|| viewer.review(&card, "good", None).ok());
        }
        while !slow.is_finished() {
            assert!(other.list("/v1/decks").is_empty() && is_waiting("advisory").is_none());
        }
    });
}

#[test]
fn reviews_done_and_due_are_counted_by_the_days_of_the_members_time_zone() {
    let (owner, cards) = deck_of(5);
    owner.patch("/v1/reviews/settings", json!({"timeZone": "Asia/Shanghai"})).ok();
    let midnight = (now_ms() + DAY / 3) / DAY * DAY - DAY / 3;
    // A first `good` is due again in two days.
    for (card, time) in cards.iter().zip([midnight, midnight - 1, midnight - 30 * DAY, LONG_AGO, midnight]) {
        owner.review(card, "good", Some(time)).ok();
    }
    owner.suspend(&cards[4], true).ok();

    let counted = |days: Vec<Value>| -> Vec<Value> {
        let days = (-30..=30).zip(days).map(|(number, day)| json!([number, day["done"], day["due"]]));
        days.filter(|day| day[1] != 0 || day[2] != 0).collect()
    };
    assert_eq!(
        json!(counted(owner.list("/v1/reviews/days"))),
        json!([[-30, 1, 0], [-1, 1, 0], [0, 2, 2], [1, 0, 1], [2, 0, 1]])
    );
    assert!(counted(owner.list(&format!("/v1/reviews/days?deckId={}", owner.deck("Other")))).is_empty());
    assert!(counted(owner.add_member("viewer").list("/v1/reviews/days")).is_empty());
}
