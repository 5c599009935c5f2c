//! What an account is known by.

use email_address::{EmailAddress, Options};
use excerpta_foundation::text::{Shape, TextRule};
use excerpta_foundation::text_rules;
use serde::Serialize;
use utoipa::ToSchema;
use uuid::Uuid;

const ADDRESS: Shape = Shape {
    name: "an email address",
    pattern: "@",
    fits: |text| {
        let options = Options::default().without_display_text();
        EmailAddress::parse_with_options(text.trim(), options).is_ok()
    },
};

text_rules! {
    /// An email address. Letter case and outer spaces make no difference.
    pub Email = TextRule::up_to(254).shaped(&ADDRESS);
    /// A name to show to people.
    pub DisplayName = TextRule::up_to(100).not_blank();
}

/// The same for every way of typing one address.
pub fn email_key(email: &str) -> String {
    email.trim().to_lowercase()
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
#[schema(as = User)]
pub struct Profile {
    #[schema(value_type = String)]
    pub id: Uuid,
    pub email: String,
    #[schema(required)]
    pub name: Option<String>,
    /// Whether this user administers the whole site.
    pub administrator: bool,
    /// The id of their own workspace.
    #[schema(value_type = String)]
    pub workspace_id: Uuid,
}
