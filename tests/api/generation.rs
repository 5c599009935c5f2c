//! Cards from a model, which a script plays.

use std::thread;

use excerpta_harness::{Client, Line, Plugin, Reply, Script, User};
use serde_json::{Value, json};
use sqlx::Row;

use crate::cards::paragraph;
use crate::concurrency::at_once;
use crate::idempotency::keyed;
use crate::{MODELS, SERVER, column, own_server, text_of};

pub const GRANT: &str = "ai:flashcardGeneration";
const ASSIGNMENT: &str = "/v1/ai/models/flashcardGeneration";
const SAVE: &str = "/v1/cards/generate-and-save";
const CARD: &str = Line::CARD;

pub fn generate(caller: &Client) -> Reply {
    caller.post("/v1/cards/generate", json!({"content": "F = ma"}))
}

fn cloze(prompt: &str, answers: &[&str]) -> Value {
    let blanks: Vec<_> = answers.iter().map(|answer| json!({"answer": answer})).collect();
    json!({"type": "cloze", "prompt": prompt, "data": {"blanks": blanks}})
}

fn with_model(lines: impl Into<Vec<Line>>) -> (User, Plugin, Script) {
    let owner = SERVER.sign_up();
    let (plugin, model) =
        (owner.install("plugin", &[GRANT, "flashcards:write"]), MODELS.script(lines).assign_to(&owner));
    (owner, plugin, model)
}

#[test]
fn drafts_of_every_type_can_be_posted_as_they_are() {
    let options = json!([{"label": "ma", "isCorrect": true}, {"label": "mv", "isCorrect": false}]);
    let written = json!({"cards": [
        {"type": "qa", "prompt": "What is F?", "data": {"answer": "ma"}, "deckId": "its own", "references": [], "why": 1},
        {"type": "boolean", "prompt": "F is ma.", "data": {"booleanAnswer": true}},
        {"type": "cloze", "prompt": "A mass has ma, and ma is 力.", "data": {"blanks": [{"answer": "ma"}, {"answer": "力"}]}},
        {"type": "cloze", "prompt": "F is _____.", "data": {"blanks": [{"answer": "ma"}]}},
        {"type": "single-choice", "prompt": "F?", "data": {"options": options}},
        {"type": "multiple-choice", "prompt": "And F?", "data": {"options": options}},
    ]});
    let (owner, plugin, model) = with_model([Line::Says(written.to_string())]);
    let deck = owner.deck("Deck");
    let passage = json!({"content": paragraph("F = ma"), "title": "Newton", "deckId": deck});
    let drafts = plugin.post("/v1/cards/generate", passage).ok()["drafts"].take();
    assert!(owner.list("/v1/cards").is_empty());

    plugin.cards(drafts.as_array().unwrap().clone());
    let cards = owner.list(&format!("/v1/cards?deckId={deck}"));
    let itself = json!([{"refType": "custom", "customContent": paragraph("F = ma"), "title": "Newton"}]);
    assert_eq!(column(&cards, "references"), vec![itself; 6]);
    assert_eq!(
        [2, 3].map(|index| text_of(&cards[index]["prompt"])),
        ["A mass has {{1}}, and {{1}} is {{2}}.", "F is {{1}}."]
    );
    assert_eq!(cards[2]["data"]["blanks"][1], json!({"id": "2", "answer": "力", "placeholder": "{{2}}"}));

    let request = &model.requests()[0]["body"];
    assert_eq!(
        (&request["model"], &request["response_format"]["type"]),
        (&json!("scripted"), &json!("json_schema"))
    );
    assert_eq!(request["response_format"]["json_schema"]["schema"]["properties"]["cards"]["maxItems"], 2);
    assert_eq!(request["messages"][1], json!({"role": "user", "content": "Title: Newton\n\nF = ma\n"}));
}

#[test]
fn cards_are_found_in_an_untidy_answer() {
    let answers = [
        format!("<think>Perhaps [{{a}}].</think>Here [as asked]:\n```json\n[\n{CARD}\n]\n```"),
        format!("{{\"flashcards\": [{CARD}, {CARD}, {{\"type\": \"qa\", \"pro"),
        format!("[{}]", CARD.replace("ma", r"\u0000\ud83d")),
    ];
    let (_, plugin, _) = with_model(answers.clone().map(Line::Says));
    for answer in answers {
        assert_eq!(
            column(generate(&plugin).ok()["drafts"].as_array().unwrap(), "prompt"),
            [paragraph("What is F?")],
            "{answer}"
        );
    }
}

#[test]
fn a_draft_that_nobody_could_answer_fails() {
    let cloze = |answers| cloze("What is F?", answers);
    let twins = [true, false].map(|is_correct| json!({"label": "ma", "isCorrect": is_correct}));
    let choice = json!({"type": "single-choice", "prompt": "F?", "data": {"options": twins}});
    let written = json!([cloze(&["ma"]), cloze(&["ma", "force"]), cloze(&["What is F?"]), choice]);
    let (_, plugin, _) = with_model([Line::Says(written.to_string())]);
    assert_eq!(column(generate(&plugin).ok()["failed"].as_array().unwrap(), "index"), [1, 2, 3]);
}

#[test]
fn a_prompt_is_plain_text_with_its_answers_hidden() {
    let cases: [(&str, &[&str], &str); _] = [
        ("Photosynthesis makes sugar.", &["photosynthesis"], "{{1}} makes sugar."),
        ("DNA复制发生在S期。", &["复制"], "DNA{{1}}发生在S期。"),
        ("2*3*4 calls __init__ after </think>.", &["after", "1"], ""),
        ("2*3*4 calls __init__ after </think>.", &["after"], "2*3*4 calls __init__ {{1}} </think>."),
        ("Paris is the capital of ____.", &["Paris", "France"], "{{1}} is the capital of {{2}}."),
        ("Force is big.", &["mass"], ""),
    ];
    let written = cases.map(|(prompt, answers, _)| Line::Says(json!([cloze(prompt, answers)]).to_string()));
    let (_, plugin, _) = with_model(written);
    for (.., expected) in cases {
        let prompt = generate(&plugin).json()["drafts"][0]["prompt"].clone();
        assert_eq!(if prompt.is_null() { String::new() } else { text_of(&prompt) }, expected);
    }
}

#[test]
fn drafts_that_are_not_read_are_reported() {
    let answers =
        [format!("[{CARD}, {{oops}}, {CARD}]"), format!("[{CARD}"), format!("[{}]", [CARD; 60].join(","))];
    let (_, plugin, _) = with_model(answers.map(Line::Says));
    for index in [1, 1, 50] {
        assert_eq!(column(generate(&plugin).ok()["failed"].as_array().unwrap(), "index"), [index]);
    }
}

#[test]
fn a_member_has_only_so_many_requests_under_way() {
    let (owner, plugin, model) = with_model([Line::SaysLater(format!("[{CARD}]"))]);
    thread::scope(|scope| {
        scope.spawn(|| at_once(16, |_| generate(&plugin).ok()));
        excerpta_harness::wait_until("all are asked", || (model.requests().len() == 16).then_some(()));
        generate(&owner).problem(429, "model_busy");
        model.release();
    });
    generate(&owner).ok();
}

#[test]
fn a_server_that_refuses_a_schema_is_asked_for_any_json() {
    let (_, plugin, model) = with_model([Line::Answers(400, "{}".into()), Line::says_a_card()]);
    generate(&plugin).ok();
    assert_eq!(model.requests()[1]["body"]["response_format"], json!({"type": "json_object"}));
}

#[test]
fn each_failure_has_its_own_code() {
    let bad_card = format!("[{}]", CARD.replace("ma", " "));
    let lines = [
        Line::Says("I cannot.".into()),
        Line::Says(bad_card),
        Line::Answers(200, "<html>".into()),
        Line::Answers(503, String::new()),
    ];
    let (owner, plugin, model) = with_model(lines);
    plugin.post("/v1/cards/generate", json!({"content": " \n"})).problem(422, "content_blank");
    assert_eq!(plugin.post(SAVE, json!({"content": "F"})).pointers(), ["/deckId"]);
    assert_eq!(plugin.post(SAVE, json!({"content": "F", "deckId": "nonsense"})).pointers(), ["/deckId"]);
    generate(&owner.install("ungranted", &[])).problem(403, "permission_denied");
    generate(&owner.add_member("editor")).problem(409, "model_not_assigned");
    assert!(model.requests().is_empty());

    generate(&plugin).problem(502, "model_answer_unusable");
    assert!(
        generate(&plugin).problem(502, "model_answer_unusable").contains("`/data/answer` must not be blank")
    );
    assert!(generate(&plugin).problem(502, "model_failed").contains("`baseUrl`"));
    assert!(generate(&plugin).problem(502, "model_failed").contains("503"));
    let usage = json!({"pluginId": "plugin", "requestsPerDay": 100, "requestsToday": 3, "totalRequests": 3, "totalTokens": 100});
    assert_eq!(owner.list("/v1/ai/quotas")[0], usage);
}

#[test]
fn a_quota_holds_for_calls_at_once_and_a_reinstall_until_the_next_day() {
    let (owner, plugin, model) = with_model([Line::says_a_card()]);
    owner.put("/v1/ai/quotas/plugin", json!({"requestsPerDay": 2})).ok();
    let mut statuses = at_once(5, |_| generate(&plugin).status);
    statuses.sort_unstable();
    assert_eq!((statuses, model.requests().len()), (vec![200, 200, 429, 429, 429], 2));

    owner.delete("/v1/installations/plugin").ok();
    let plugin = owner.install("plugin", &[GRANT]);
    let refused = generate(&plugin);
    refused.problem(429, "quota_exhausted");
    assert!(refused.header("retry-after").is_some());
    generate(&owner).ok();

    SERVER
        .sql(&format!("update model_quotas set day = day - 1 where workspace_id = '{}'", owner.workspace_id));
    generate(&plugin).ok();
    assert_eq!(owner.put("/v1/ai/quotas/plugin", json!({"requestsPerDay": 0})).ok()["requestsToday"], 1);
    generate(&plugin).problem(429, "quota_exhausted");
}

#[test]
fn saving_reports_each_failure_keeps_the_rest_and_is_safe_to_retry() {
    let written = format!("[{CARD}, {}, 7, {}]", CARD.replace("qa", "essay"), CARD.replace("F?", "force?"));
    let (owner, plugin, model) = with_model([Line::Says(written)]);
    let passage = json!({"content": "F = ma", "deckId": owner.deck("Deck"), "references": []});
    let answers = at_once(3, |_| keyed(&plugin, "key").post(SAVE, passage.clone()).ok());

    assert_eq!((&answers, model.requests().len()), (&vec![answers[0].clone(); 3], 1));
    assert_eq!(answers[0]["cards"], Value::from(owner.list("/v1/cards")));
    assert_eq!(column(&owner.list("/v1/cards"), "references"), [json!([]), json!([])]);
    assert_eq!(column(answers[0]["failed"].as_array().unwrap(), "index"), [1, 2]);
}

#[test]
fn revoking_or_disabling_ends_a_generation_and_saves_nothing() {
    let changes = [
        (json!({"permissions": ["flashcards:write"]}), "permission_denied", false),
        (json!({"enabled": false}), "plugin_disabled", false),
        (json!({"permissions": [GRANT]}), "permission_denied", true),
    ];
    for (change, code, answers_right_after) in changes {
        let (owner, plugin, model) = with_model([Line::SaysLater(format!("[{CARD}]"))]);
        let passage = json!({"content": "F = ma", "deckId": owner.deck("Deck")});
        thread::scope(|scope| {
            scope.spawn(|| plugin.post(SAVE, passage).problem(403, code));
            model.wait_until_asked();
            owner.patch("/v1/installations/plugin", change).ok();
            if answers_right_after {
                model.release();
            }
        });
        model.wait_until_hung_up_on();
        assert!(owner.list("/v1/cards").is_empty());
    }
}

#[test]
fn a_key_goes_to_its_own_server_and_nowhere_else() {
    const KEY: &str = "sk-confidential";
    let server = own_server();
    let owner = server.sign_up();
    let plugin = owner.install("plugin", &[GRANT]);
    let complaint = json!({"error": {"message": format!("The key {KEY} of account 7 is wrong.")}});
    let model = MODELS.script([Line::Answers(401, complaint.to_string())]);
    let assign = |key: Option<&str>| {
        owner.put(ASSIGNMENT, json!({"baseUrl": format!("{}/", model.base_url), "model": "m", "apiKey": key}))
    };
    assert_eq!(assign(Some("a\r\nb")).pointers(), ["/apiKey"]);
    let assigned = assign(Some(KEY)).ok();

    let [to_owner, to_plugin] =
        [&*owner, &*plugin].map(|caller| generate(caller).problem(502, "model_failed"));
    assert!(to_owner.contains("account 7") && !to_plugin.contains("account 7"));
    assert_eq!(model.requests()[0]["authorization"], format!("Bearer {KEY}"));
    let stored: String = server.sql("select encode(sealed_key, 'escape') from model_assignments")[0].get(0);
    assert!([assigned.to_string(), to_owner, stored, server.log()].iter().all(|text| !text.contains(KEY)));
    assert_eq!(owner.list("/v1/ai/models"), [assigned]);
    assert!(owner.add_member("owner").list("/v1/ai/models").is_empty());

    server.sql("update model_assignments set base_url = base_url || '?elsewhere'");
    generate(&owner).problem(409, "model_not_assigned");
    assert_eq!(assign(None).ok()["hasApiKey"], false);
    generate(&owner);
    assert_eq!(model.requests()[2]["authorization"], Value::Null);

    assign(Some(KEY)).ok();
    assert!(server.launcher.run(&["admin", "reset-secret"]).status.success());
    assert!(server.sql("select from model_assignments where sealed_key is null").len() == 1);
}
