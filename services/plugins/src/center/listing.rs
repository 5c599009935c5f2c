//! Which plugins are listed, and which of them a search finds. Each node keeps their words in memory, and
//! checks for each search that the catalog has not changed since.

use std::cmp::Reverse;
use std::sync::Arc;
use std::time::{Duration, Instant};

use excerpta_foundation::Result;
use excerpta_foundation::database::Database;
use excerpta_foundation::heavy::run_heavy;
use excerpta_foundation::paging::Pair;
use excerpta_search::{PlainQuery, PlainText};
use sqlx::PgConnection;
use tokio::sync::Mutex;

use super::package::Category;

/// Install counts decide the order, and change without a new revision.
const MAX_AGE: Duration = Duration::from_secs(60);

static KEPT: Mutex<Option<Arc<Listing>>> = Mutex::const_new(None);

/// The least comes first: 0 for a match in the name, then the most installs, then the id.
pub type Standing = Pair<u8, Pair<u32, String>>;

pub struct Listing {
    revision: i64,
    read_at: Instant,
    /// The most installed first, and then by id.
    plugins: Vec<Listed>,
}

struct Listed {
    id: String,
    rarity: u32,
    categories: Vec<Category>,
    name: PlainText,
    all_words: PlainText,
}

impl Listing {
    pub async fn current(database: &Database) -> Result<Arc<Self>> {
        let mut connection = database.warm().await?;
        let revision =
            sqlx::query_scalar!("select catalog_revision from site").fetch_one(&mut *connection).await;
        let revision = connection.finish(revision)?;
        let mut kept = KEPT.lock().await;
        match kept.as_ref().filter(|kept| kept.revision >= revision && kept.read_at.elapsed() < MAX_AGE) {
            Some(kept) => Ok(Arc::clone(kept)),
            None => Ok(Arc::clone(kept.insert(Self::read(database, revision).await?.into()))),
        }
    }

    async fn read(database: &Database, revision: i64) -> Result<Self> {
        let rows = sqlx::query!(
            r#"select c.id, install_count, name, description, keywords, categories as "categories: Vec<Category>"
               from catalog_plugins c join packages p on p.plugin_id = c.id and p.version = c.version"#
        );
        let mut rows = rows.fetch_all(database.pool()).await?;
        let plugins = run_heavy(rows.len() > 100, || {
            rows.sort_unstable_by(|a, b| {
                (Reverse(a.install_count), &a.id).cmp(&(Reverse(b.install_count), &b.id))
            });
            let listed = rows.into_iter().map(|row| Listed {
                name: PlainText::of([&*row.name]),
                all_words: PlainText::of(
                    [&row.name, &row.id, &row.description].into_iter().chain(&row.keywords).map(|it| &**it),
                ),
                rarity: !row.install_count.max(0).cast_unsigned(),
                categories: row.categories,
                id: row.id,
            });
            listed.collect()
        });
        Ok(Self { revision, read_at: Instant::now(), plugins })
    }

    /// Up to `count` after a standing, in order.
    pub fn search(
        &self,
        query: &PlainQuery,
        category: Option<Category>,
        after: &Standing,
        count: usize,
    ) -> Vec<Standing> {
        let Pair(tier, Pair(rarity, id)) = after;
        let of_tier = |wanted: u8| {
            let ahead =
                self.plugins.iter().filter(move |it| (wanted, it.rarity, &it.id) > (*tier, *rarity, id));
            let found = ahead.filter(move |it| {
                category.is_none_or(|category| it.categories.contains(&category))
                    && if wanted == 0 {
                        query.matches(&it.name)
                    } else {
                        query.matches(&it.all_words) && !query.matches(&it.name)
                    }
            });
            found.map(move |it| Pair(wanted, Pair(it.rarity, it.id.clone())))
        };
        of_tier(0).chain(of_tier(1)).take(count).collect()
    }
}

/// Lists the plugin under its highest approved version. The caller holds its row.
pub async fn refresh(transaction: &mut PgConnection, plugin_id: &str) -> Result<()> {
    let approved = sqlx::query_scalar!(
        "select version from packages where plugin_id = $1 and status = 'approved'",
        plugin_id
    );
    let highest = approved
        .fetch_all(&mut *transaction)
        .await?
        .into_iter()
        .max_by_key(|version| semver::Version::parse(version).ok());
    sqlx::query!(
        "with plugin as (update catalog_plugins set version = $2 where id = $1 and version is distinct from $2 returning id)
         update site set catalog_revision = catalog_revision + 1 where exists (table plugin)",
        plugin_id,
        highest,
    )
    .execute(transaction)
    .await?;
    Ok(())
}
