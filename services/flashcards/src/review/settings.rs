//! How many new cards a member takes on in a day, and where that day is.

use excerpta_foundation::caller::Caller;
use excerpta_foundation::validation::{Validate, Violations};
use excerpta_foundation::write::Write;
use excerpta_foundation::{Error, Result};
use serde::{Deserialize, Serialize};
use sqlx::{PgConnection, PgExecutor};
use tokio::sync::OnceCell;
use utoipa::ToSchema;

const MAX_NEW_CARDS_PER_DAY: i32 = 9999;

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
#[schema(examples(json!({"newCardsPerDay": 20, "timeZone": "UTC"})))]
pub struct StudySettings {
    /// For each deck.
    new_cards_per_day: i32,
    /// A day starts at midnight here.
    time_zone: String,
}

#[derive(Deserialize, ToSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
#[schema(examples(json!({"newCardsPerDay": 30, "timeZone": "Asia/Shanghai"})))]
pub struct StudySettingsChange {
    #[schema(minimum = 0, maximum = 9999)]
    new_cards_per_day: Option<i32>,
    /// A name from the IANA time zone database.
    time_zone: Option<String>,
}

impl Validate for StudySettingsChange {
    fn validate(&self, violations: &mut Violations) {
        if self.new_cards_per_day.is_some_and(|limit| !(0..=MAX_NEW_CARDS_PER_DAY).contains(&limit)) {
            violations.add("/newCardsPerDay", format!("must be from 0 to {MAX_NEW_CARDS_PER_DAY}"));
        }
    }
}

pub async fn find(database: impl PgExecutor<'_>, member: &Caller) -> Result<StudySettings> {
    let settings = sqlx::query_as!(
        StudySettings,
        r#"select new_cards_per_day as "new_cards_per_day!", time_zone as "time_zone!" from study_settings_of($1, $2)"#,
        member.workspace_id(),
        member.user_id(),
    );
    Ok(settings.fetch_one(database).await?)
}

pub async fn update(write: &mut Write<'_>, change: StudySettingsChange) -> Result<StudySettings> {
    let mut settings = find(&mut *write.connection, write.caller).await?;
    settings.new_cards_per_day = change.new_cards_per_day.unwrap_or(settings.new_cards_per_day);
    if let Some(name) = change.time_zone {
        settings.time_zone = time_zone_called(write.connection, &name).await?;
    }
    sqlx::query!(
        "insert into study_settings (workspace_id, user_id, new_cards_per_day, time_zone) values ($1, $2, $3, $4)
         on conflict (workspace_id, user_id) do update set new_cards_per_day = $3, time_zone = $4",
        write.workspace_id,
        write.caller.user_id(),
        settings.new_cards_per_day,
        settings.time_zone,
    )
    .execute(&mut *write.connection)
    .await?;
    Ok(settings)
}

async fn time_zone_called(connection: &mut PgConnection, name: &str) -> Result<String> {
    // To list them, Postgres reads every zone's file.
    static NAMES: OnceCell<Vec<String>> = OnceCell::const_new();
    let list =
        || sqlx::query_scalar!(r#"select name as "name!" from pg_timezone_names"#).fetch_all(connection);
    let known = NAMES.get_or_try_init(list).await?.iter().find(|known| known.eq_ignore_ascii_case(name));
    known.cloned().ok_or_else(|| {
        Error::invalid("/timeZone", "must be the name of a time zone, such as `Asia/Shanghai`")
    })
}
