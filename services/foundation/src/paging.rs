//! Lists, a page at a time. A cursor holds the key of the last item, so no page costs more than the first.

use std::fmt::{self, Display};
use std::str::FromStr;

use axum::extract::{FromRequestParts, MatchedPath};
use axum::http::request::Parts;
use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use futures_util::TryStreamExt;
use serde::{Deserialize, Serialize};
use sqlx::postgres::PgRow;
use utoipa::openapi::path::{Parameter, ParameterIn};
use utoipa::openapi::{Object, Required, Type};
use utoipa::{IntoParams, ToSchema};
use uuid::Uuid;

use crate::caller::{Statement, Tenant};
use crate::params::Filter;
use crate::{Error, Result};

/// A page of things that may be large ends early once it holds this much text.
pub const PAGE_BYTES: usize = 8 << 20;

/// One page of a list.
#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Page<T> {
    items: Vec<T>,
    /// Send it as `cursor` to get the next page. It is `null` on the last.
    #[schema(required)]
    next_cursor: Option<String>,
}

impl<T> Page<T> {
    pub fn new(items: Vec<T>, next_cursor: Option<String>) -> Self {
        Self { items, next_cursor }
    }

    /// For a list that is always short.
    pub fn only(items: Vec<T>) -> Self {
        Self { items, next_cursor: None }
    }

    pub fn try_map<U>(self, convert: impl FnMut(T) -> Result<U>) -> Result<Page<U>> {
        Ok(Page {
            items: self.items.into_iter().map(convert).collect::<Result<_>>()?,
            next_cursor: self.next_cursor,
        })
    }
}

/// Which page a caller asks for, of a list that is ordered by `Key`.
pub struct Paging<Key, const MAX: u16 = 1000, const USUAL: u16 = MAX> {
    pub limit: u16,
    /// On the first page this is the default key, which comes before all others.
    pub after: Key,
    /// A cursor starts with this, so that another list refuses it.
    list: String,
}

pub type PagingById = Paging<Uuid>;
pub type PagingByName = Paging<String>;
/// For notes and cards, which are larger than most things.
pub type PagingOfTexts<Key> = Paging<Key, 1000, 100>;

/// A key of two parts. The first must not hold a space.
#[derive(Default, Clone, Copy)]
pub struct Pair<A, B>(pub A, pub B);

impl<A: Display, B: Display> Display for Pair<A, B> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{} {}", self.0, self.1)
    }
}

impl<A: FromStr, B: FromStr> FromStr for Pair<A, B> {
    type Err = ();

    fn from_str(text: &str) -> Result<Self, ()> {
        let (a, b) = text.split_once(' ').ok_or(())?;
        Ok(Self(a.parse().map_err(drop)?, b.parse().map_err(drop)?))
    }
}

impl<Key: Display, const MAX: u16, const USUAL: u16> Paging<Key, MAX, USUAL> {
    /// One more than the page holds: that row tells whether another page follows.
    pub fn rows_to_fetch(&self) -> i64 {
        i64::from(self.limit) + 1
    }

    pub fn page<T>(&self, mut rows: Vec<T>, key_of: impl Fn(&T) -> Key) -> Page<T> {
        let next_cursor = self.cut(&mut rows, key_of);
        Page { items: rows, next_cursor }
    }

    /// Cuts `rows` down to the page, and gives the cursor of the next page if there is one.
    pub fn cut<T>(&self, rows: &mut Vec<T>, key_of: impl Fn(&T) -> Key) -> Option<String> {
        let has_more = rows.len() > self.limit.into();
        rows.truncate(self.limit.into());
        rows.last().filter(|_| has_more).map(|last| self.cursor_after(&key_of(last)))
    }

    /// Lowers the limit if items of these sizes in bytes would make the page too large.
    pub fn shrink_to(&mut self, sizes: impl Iterator<Item = usize>) {
        let totals = sizes.scan(0, |total, size| {
            *total += size;
            Some(*total)
        });
        let filling = (1..self.limit).zip(totals).find(|(_, total)| *total >= PAGE_BYTES);
        self.limit = filling.map_or(self.limit, |(count, _)| count);
    }

    /// Runs a statement whose rows may be large. It gives each item with its key.
    pub async fn fetch<T: Send + Unpin>(
        mut self,
        tenant: &Tenant,
        statement: Statement<'_, impl FnMut(PgRow) -> sqlx::Result<(Key, T)> + Send>,
        bytes_of: impl Fn(&T) -> usize,
    ) -> Result<Page<T>>
    where
        Key: Send + Unpin,
    {
        let mut connection = tenant.warm_connection().await?;
        let mut rows = statement.fetch(&mut *connection);
        let (mut page, mut bytes) = (Page { items: Vec::new(), next_cursor: None }, 0);
        while let Some((key, item)) = rows.try_next().await? {
            if page.items.len() < self.limit.into() && bytes < PAGE_BYTES {
                bytes += bytes_of(&item);
                page.items.push(item);
                self.after = key;
                continue;
            }
            page.next_cursor = Some(self.cursor_after(&self.after));
            if bytes >= PAGE_BYTES {
                // Dropping the connection stops the rows that are still to come.
                return Ok(page);
            }
        }
        drop(rows);
        connection.keep();
        Ok(page)
    }

    fn cursor_after(&self, key: &Key) -> String {
        URL_SAFE_NO_PAD.encode(format!("{} {key}", self.list))
    }
}

impl<const MAX: u16, const USUAL: u16> Paging<Uuid, MAX, USUAL> {
    /// For a list that has the latest first. On the first page it wraps round to the highest of all ids.
    pub fn highest_id(&self) -> Uuid {
        Uuid::from_u128(self.after.as_u128().wrapping_sub(1))
    }
}

pub fn limit_of(sent: Option<&str>, max: u16, usual: u16) -> Result<u16> {
    sent.map_or(Some(usual), |limit| limit.parse().ok().filter(|limit| (1..=max).contains(limit)))
        .ok_or_else(|| Error::bad_parameter("limit", format!("must be a whole number from 1 to {max}")))
}

pub fn bad_cursor() -> Error {
    Error::bad_parameter("cursor", "must be a `nextCursor` of this list")
}

fn decode_cursor<Key: FromStr>(cursor: &str, list: &str) -> Option<Key> {
    let text = String::from_utf8(URL_SAFE_NO_PAD.decode(cursor).ok()?).ok()?;
    text.strip_prefix(list)?.strip_prefix(' ').filter(|key| !key.contains('\0'))?.parse().ok()
}

impl<S: Send + Sync, Key: FromStr + Default, const MAX: u16, const USUAL: u16> FromRequestParts<S>
    for Paging<Key, MAX, USUAL>
{
    type Rejection = Error;

    async fn from_request_parts(parts: &mut Parts, state: &S) -> Result<Self> {
        #[derive(Deserialize)]
        struct Sent {
            limit: Option<String>,
            cursor: Option<String>,
        }

        let Filter(sent) = Filter::<Sent>::from_request_parts(parts, state).await?;
        let route = MatchedPath::from_request_parts(parts, state).await.map_err(anyhow::Error::from)?;
        Self::of(route.as_str(), limit_of(sent.limit.as_deref(), MAX, USUAL)?, sent.cursor.as_deref())
    }
}

impl<Key: FromStr + Default, const MAX: u16, const USUAL: u16> Paging<Key, MAX, USUAL> {
    pub fn of(list: &str, limit: u16, cursor: Option<&str>) -> Result<Self> {
        let after = cursor.map_or_else(|| Some(Key::default()), |cursor| decode_cursor(cursor, list));
        Ok(Self { limit, after: after.ok_or_else(bad_cursor)?, list: list.into() })
    }
}

impl<Key, const MAX: u16, const USUAL: u16> IntoParams for Paging<Key, MAX, USUAL> {
    fn into_params(_: impl Fn() -> Option<ParameterIn>) -> Vec<Parameter> {
        let parameter = |name: &str, description: &str, schema: Object| {
            Parameter::builder()
                .name(name)
                .parameter_in(ParameterIn::Query)
                .required(Required::False)
                .description(Some(description))
                .schema(Some(schema))
                .build()
        };
        let limit = Object::builder()
            .schema_type(Type::Integer)
            .minimum(Some(1))
            .maximum(Some(MAX))
            .default(Some(USUAL.into()));
        vec![
            parameter("limit", "The most items that the page may hold.", limit.build()),
            parameter("cursor", "The `nextCursor` of the page before.", Object::with_type(Type::String)),
        ]
    }
}
