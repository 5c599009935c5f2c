//! Cards as a corpus.

use excerpta_foundation::Result;
use excerpta_foundation::caller::Tenant;
use excerpta_foundation::changes::{Locator, Subject};
use excerpta_foundation::json::name_of;
use excerpta_search::{
    Corpus, Document, Facet, Field, Found, Results, Search, SearchPaging, SearchTerms, Searchable, Texts,
    Visitor,
};
use futures_util::TryStreamExt;
use serde::Serialize;
use sqlx::PgConnection;
use uuid::Uuid;

use super::{Card, CardFilter};
use crate::content::words::CardWords;

pub const CARDS: Corpus = Corpus {
    subject: Subject::Card,
    fields: &[
        Field { name: "prompt", weight: 1.0 },
        Field { name: "answers", weight: 1.0 },
        Field { name: "detail", weight: 0.5 },
        Field { name: "remarks", weight: 0.5 },
    ],
    load: |connection, workspace_id, locators, visit| {
        Box::pin(load(connection, workspace_id, locators, visit))
    },
};

#[derive(Serialize)]
pub struct SearchedCard {
    #[serde(flatten)]
    card: Card,
    words: CardWords,
}

pub async fn search(
    tenant: &Tenant,
    terms: SearchTerms,
    filter: CardFilter,
    paging: SearchPaging,
) -> Result<Results<Found<SearchedCard>>> {
    let search = Search::new(&CARDS, terms)?
        .only("deck", filter.deck_id.map(|id| id.to_string()).as_deref())
        .only("type", filter.r#type.map(name_of).as_deref())
        .only("tag", filter.tag.as_deref());
    let read = async |connection: &mut PgConnection, locators: &[Locator]| {
        let mut cards = Vec::new();
        visit_cards(connection, tenant.workspace_id(), locators, |card| cards.push(card))
            .await
            .map(|()| cards)
    };
    search.run(tenant, paging, read).await
}

async fn load(
    connection: &mut PgConnection,
    workspace_id: Uuid,
    locators: &[Locator],
    visit: Visitor<'_>,
) -> Result<()> {
    let visit_one = |searched: SearchedCard| {
        let card = &searched.card;
        let (deck, r#type) = (card.deck_id.to_string(), name_of(card.r#type));
        let mut facets = vec![Facet("deck", &deck), Facet("type", &r#type)];
        facets.extend(card.tags.iter().map(|tag| Facet("tag", tag)));
        visit(&Document {
            locator: searched.locator(),
            time: Some(card.updated_at),
            bytes: card.bytes(),
            texts: searched.texts(),
            facets: &facets,
        });
    };
    visit_cards(connection, workspace_id, locators, visit_one).await
}

async fn visit_cards(
    connection: &mut PgConnection,
    workspace_id: Uuid,
    locators: &[Locator],
    mut visit: impl FnMut(SearchedCard),
) -> Result<()> {
    let ids: Vec<Uuid> = locators.iter().map(|locator| locator.id).collect();
    let mut cards = sqlx::query_scalar!(
        r#"select (select cards from cards where workspace_id = $1 and id = wanted) as "card: Card"
           from unnest($2::uuid[]) as wanted"#,
        workspace_id,
        &ids,
    )
    .fetch(connection);
    while let Some(card) = cards.try_next().await? {
        if let Some(card) = card {
            visit(SearchedCard {
                words: CardWords::of(&card.prompt, card.detail.as_ref(), &card.data),
                card,
            });
        }
    }
    Ok(())
}

impl Searchable for SearchedCard {
    fn locator(&self) -> Locator {
        self.card.id.into()
    }

    fn texts(&self) -> Texts<'_> {
        let CardWords { prompt, answers, detail, remarks } = &self.words;
        [prompt, answers, detail, remarks]
    }
}
