//! A plugin that has registered to write excerpts.

use axum::extract::FromRequestParts;
use axum::http::request::Parts;
use excerpta_foundation::caller::Plugin;
use excerpta_foundation::changes::{Changes, Subject};
use excerpta_foundation::database::WarmConnection;
use excerpta_foundation::error::Kind;
use excerpta_foundation::{App, Error, Result, queue};
use siphasher::sip128::SipHasher13;
use sqlx::PgConnection;
use uuid::Uuid;

use crate::store::{survey, write};

/// The bits of a ref that come from the whole id. The others come from its stem.
const OWN_BITS: u128 = u128::MAX >> 24;

/// Exists only for a plugin that is enabled and registered.
pub struct Provider {
    pub plugin: Plugin,
    pub ids: Ids,
}

impl Provider {
    pub fn workspace_id(&self) -> Uuid {
        self.plugin.tenant.workspace_id()
    }

    /// For work that may have waited, so it checks the token again.
    pub async fn connect(&self) -> Result<WarmConnection<'_>> {
        self.plugin.confirm().await?;
        self.plugin.tenant.warm_connection().await
    }

    pub async fn lock(&self, transaction: &mut PgConnection) -> Result<()> {
        write::lock(transaction, self.workspace_id(), &self.plugin.id).await
    }
}

impl FromRequestParts<App> for Provider {
    type Rejection = Error;

    async fn from_request_parts(parts: &mut Parts, app: &App) -> Result<Self> {
        let plugin = Plugin::from_request_parts(parts, app).await?;
        let ids = Ids::of(&plugin).ok_or_else(|| {
            let detail = "Register with `PUT /v1/provider` before the first write.";
            Error::new(Kind::Conflict, "provider_not_registered", detail)
        })?;
        Ok(Self { plugin, ids })
    }
}

/// Turns one provider's own names into ids, by a keyed hash. So an id needs no lookup, and is the
/// same after a removal, a move or a reinstall. Stored data depends on `excerpt` and `source`.
#[derive(Clone, Copy)]
pub struct Ids(Uuid);

impl Ids {
    /// `None` until the plugin has registered.
    pub fn of(plugin: &Plugin) -> Option<Self> {
        plugin.provider_hash_key.map(Self)
    }

    pub fn keyed_by(hash_key: Uuid) -> Self {
        Self(hash_key)
    }

    /// Ids such as `book:17` that share all but their last part also share the first 24 bits of their
    /// refs. A sync then writes a few neighbouring pages of the index, however large the library is.
    /// Ids of one part all share the empty stem.
    pub fn excerpt(self, external_id: &str) -> Uuid {
        let stem = external_id.rsplit_once([':', '/', '#']).map_or("", |(stem, _)| stem);
        let key = self.0.as_u128();
        Uuid::from_u128(hash(key, stem) & !OWN_BITS | hash(key, external_id) & OWN_BITS)
    }

    /// A provider's writes run one after another.
    pub async fn wait_in_line(self) -> queue::Front {
        queue::wait("sync", self.0).await
    }

    pub fn source(self, key: &str) -> Uuid {
        Uuid::from_u128(hash(!self.0.as_u128(), key))
    }
}

/// Equal for refs that lie together in an index. Each further bit halves a neighbourhood.
pub fn neighbourhood(excerpt: Uuid, further_bits: u32) -> u128 {
    excerpt.as_u128() & !(OWN_BITS >> further_bits)
}

fn hash(key: u128, name: &str) -> u128 {
    SipHasher13::new_with_key(&key.to_be_bytes()).hash(name.as_bytes()).as_u128()
}

pub async fn register(plugin: &Plugin, label: &str, open_url: Option<&str>) -> Result<()> {
    // The row is also the lock of the provider's syncs.
    let _front = match Ids::of(plugin) {
        Some(ids) => Some(ids.wait_in_line().await),
        None => None,
    };
    let workspace_id = plugin.tenant.workspace_id();
    let mut transaction = plugin.tenant.pool().begin().await?;
    let changed = sqlx::query!(
        "insert into providers (workspace_id, plugin_id, label, open_url) values ($1, $2, $3, $4)
         on conflict (workspace_id, plugin_id) do update set label = $3, open_url = $4
         where (providers.label, providers.open_url) is distinct from ($3, $4)",
        workspace_id,
        plugin.id,
        label,
        open_url,
    );
    if changed.execute(&mut *transaction).await?.rows_affected() > 0 {
        log_every_excerpt(&mut transaction, workspace_id, &plugin.id).await?;
    }
    Ok(transaction.commit().await?)
}

/// Each of them is shown with its provider's label and link.
async fn log_every_excerpt(
    transaction: &mut PgConnection,
    workspace_id: Uuid,
    plugin_id: &str,
) -> Result<()> {
    let sources = sqlx::query_scalar!(
        "select id from sources where workspace_id = $1 and plugin_id = $2 and key is not null",
        workspace_id,
        plugin_id,
    );
    let (sources, mut changes) = (sources.fetch_all(&mut *transaction).await?, Changes::default());
    changes.add(Subject::Excerpt, survey::locators_in(transaction, workspace_id, &sources).await?);
    Ok(changes.only_for_the_feed().log(transaction, workspace_id).await?)
}
