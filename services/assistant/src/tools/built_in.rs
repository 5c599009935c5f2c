//! The tools that call the service's own operations. `built_in.json` holds what a model is told of them.

use std::sync::LazyLock;

use excerpta_excerpts::Excerpt;
use excerpta_flashcards::NewCard;
use excerpta_foundation::Result;
use excerpta_foundation::body::{Form, parse};
use excerpta_foundation::caller::{
    Allowed, Anyone, Caller, CreateCards, ReadAllMaterials, ReadCards, Viewer,
};
use excerpta_foundation::language::Language;
use excerpta_foundation::paging::Paging;
use excerpta_foundation::params::Id;
use excerpta_foundation::text::TextRule;
use excerpta_foundation::write::Lock;
use excerpta_materials::actions::{self, Act, Actions};
use excerpta_materials::{Material, SearchedNote};
use excerpta_search::{Found, Results, SearchTerms};
use futures_util::future::BoxFuture;
use jsonschema::Validator;
use serde::Serialize;
use serde_json::{Value, json};
use uuid::Uuid;

use super::{Definition, Object, schema};

/// Of a text in a list of results.
const GLIMPSE: TextRule = TextRule::up_to(600);

/// Who calls, and what the operations need besides.
#[derive(Clone)]
pub struct Context {
    pub caller: Caller,
    pub actions: Actions,
    pub language: Language,
}

impl Context {
    /// Checks the caller again after a wait, so that a body which was held back does not outlive its token.
    pub async fn confirm(&mut self) -> Result<()> {
        if self.caller.tenant().is_due_for_a_check() {
            self.caller = self.caller.authenticate_again().await?;
        }
        Ok(())
    }
}

/// It gives JSON, which is the result's content and its card's data alike.
type Run = for<'a> fn(&'a Context, &'a Value) -> BoxFuture<'a, Result<String>>;

pub struct BuiltIn {
    pub definition: Definition,
    pub validator: Validator,
    pub is_for: fn(&Caller) -> bool,
    pub writes: bool,
    pub run: Run,
}

macro_rules! tool {
    ($name:ident, $right:ty, $writes:literal) => {
        BuiltIn::new(stringify!($name), Caller::may::<$right>, $writes, |context, arguments| {
            Box::pin($name(context, arguments))
        })
    };
}

pub static BUILT_IN: LazyLock<[BuiltIn; 8]> = LazyLock::new(|| {
    [
        tool!(search_excerpts, ReadAllMaterials, false),
        tool!(search_notes, ReadAllMaterials, false),
        tool!(read_material, Anyone, false),
        tool!(list_sources, Viewer, false),
        tool!(list_decks, ReadCards, false),
        tool!(create_deck, CreateCards, true),
        tool!(create_card, CreateCards, true),
        tool!(run_action, Act, true),
    ]
});

pub fn named(name: &str) -> Option<&'static BuiltIn> {
    BUILT_IN.iter().find(|tool| tool.definition.name == name)
}

impl BuiltIn {
    fn new(name: &str, is_for: fn(&Caller) -> bool, writes: bool, run: Run) -> Self {
        let mut all: Value = serde_json::from_str(include_str!("built_in.json")).expect("it is JSON");
        let mut input_schema: Object =
            serde_json::from_value(all[name].take()).expect("each tool is described");
        let description = input_schema
            .remove("description")
            .and_then(|it| it.as_str().map(String::from))
            .unwrap_or_default();
        input_schema
            .extend([("type".into(), "object".into()), ("additionalProperties".into(), false.into())]);
        let validator = schema::compile(&input_schema).expect("each tool's schema is good");
        Self {
            definition: Definition { name: name.into(), description, input_schema },
            validator,
            is_for,
            writes,
            run,
        }
    }
}

fn text<'a>(arguments: &'a Value, name: &str) -> &'a str {
    arguments[name].as_str().unwrap_or_default()
}

fn paging<Key: std::str::FromStr + Default, const MAX: u16, const USUAL: u16>(
    list: &str,
    arguments: &Value,
    usual_limit: u16,
) -> Result<Paging<Key, MAX, USUAL>> {
    let limit = arguments["limit"].as_u64().and_then(|limit| limit.try_into().ok());
    Paging::of(list, limit.unwrap_or(usual_limit), arguments["cursor"].as_str().filter(|it| !it.is_empty()))
}

/// Models fill in what they have no use for with `""`.
fn those_given(arguments: &Value, names: &[&str]) -> String {
    let given = names.iter().filter(|name| !text(arguments, name).is_empty());
    Value::from_iter(given.map(|name| (*name, arguments[name].clone()))).to_string()
}

fn answer(value: &impl Serialize) -> Result<String> {
    Ok(serde_json::to_string(value).map_err(anyhow::Error::from)?)
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Hits<T> {
    total: usize,
    hits: Vec<T>,
    #[serde(skip_serializing_if = "Option::is_none")]
    next_cursor: Option<String>,
}

fn hits<'a, T, Hit: Serialize>(results: &'a Results<T>, hit: impl Fn(&'a T) -> Hit) -> Result<String> {
    let Results { total, items, next_cursor } = results;
    answer(&Hits { total: *total, hits: items.iter().map(hit).collect(), next_cursor: next_cursor.clone() })
}

fn glimpse(text: &str) -> String {
    let start = GLIMPSE.cut(text);
    format!("{start}{}", if start.len() < text.len() { "…" } else { "" })
}

#[derive(Serialize)]
struct ExcerptHit<'a> {
    r#ref: Uuid,
    quote: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    note: Option<String>,
    source: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    author: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    location: Option<&'a str>,
}

pub async fn find_excerpts(caller: &Caller, arguments: &Value) -> Result<Results<Found<Excerpt>>> {
    let (terms, filter) = (
        SearchTerms::of(text(arguments, "query")),
        those_given(arguments, &["sourceKey", "pluginId", "tag"]),
    );
    excerpta_excerpts::search(caller.tenant(), terms, parse(&filter)?, paging("excerpts", arguments, 10)?)
        .await
}

async fn search_excerpts(Context { caller, .. }: &Context, arguments: &Value) -> Result<String> {
    hits(&find_excerpts(caller, arguments).await?, |found| {
        let excerpt = &found.thing;
        ExcerptHit {
            r#ref: excerpt.r#ref,
            quote: glimpse(&excerpt.item.quote),
            note: excerpt.item.comment().map(glimpse),
            source: excerpt.source.name(),
            author: excerpt.source.author.as_deref(),
            location: excerpt.item.location.as_deref(),
        }
    })
}

pub async fn find_notes(caller: &Caller, arguments: &Value) -> Result<Results<Found<SearchedNote>>> {
    let (terms, paging) = (SearchTerms::of(text(arguments, "query")), paging("notes", arguments, 10)?);
    excerpta_materials::search_notes(caller.tenant(), terms, Default::default(), paging).await
}

async fn search_notes(Context { caller, .. }: &Context, arguments: &Value) -> Result<String> {
    hits(&find_notes(caller, arguments).await?, |found| {
        let note = &found.thing.note;
        json!({"ref": note.r#ref, "kind": note.kind, "title": note.title, "text": glimpse(&found.thing.prose)})
    })
}

async fn read_material(Context { caller, .. }: &Context, arguments: &Value) -> Result<String> {
    match Material::find(caller, *Id::new(text(arguments, "ref"))).await? {
        Material::Excerpt(excerpt) => answer(&excerpt),
        Material::Note(note) => answer(&note),
    }
}

async fn list_sources(Context { caller, .. }: &Context, arguments: &Value) -> Result<String> {
    let paging = paging("sources", arguments, 50)?;
    answer(&excerpta_excerpts::search_sources(caller.tenant(), arguments["query"].as_str(), &paging).await?)
}

async fn list_decks(Context { caller, .. }: &Context, arguments: &Value) -> Result<String> {
    answer(&excerpta_flashcards::list_decks(caller, &paging("decks", arguments, 100)?).await?)
}

async fn create_deck(context: &Context, arguments: &Value) -> Result<String> {
    let (caller, deck) =
        (Allowed::<CreateCards>::new(context.caller.clone())?, Form::new(&arguments.to_string()).valid()?);
    answer(
        &caller
            .write(Lock::Workspace, async |write| excerpta_flashcards::create_deck(write, deck).await)
            .await?,
    )
}

async fn create_card(context: &Context, arguments: &Value) -> Result<String> {
    let caller = Allowed::<CreateCards>::new(context.caller.clone())?;
    let card = Form::new(&arguments.to_string()).read(NewCard::read)?;
    answer(
        &caller
            .write(Lock::Workspace, async |write| excerpta_flashcards::create_card(write, card, None).await)
            .await?,
    )
}

async fn run_action(context: &Context, arguments: &Value) -> Result<String> {
    let (caller, options) =
        (Allowed::new(context.caller.clone())?, Form::new(&those_given(arguments, &["title", "deckId"])));
    let (material, action) = (*Id::new(text(arguments, "ref")), text(arguments, "action"));
    answer(&actions::run(&caller, context.actions, material, action, &options, context.language).await?)
}
