//! The limits on what a plugin sends.

use excerpta_foundation::text::{TextRule, WEB_URL};
use excerpta_foundation::text_rules;
use excerpta_foundation::validation::Violations;

/// For `items`, and for `upsert` and `remove` together.
pub const MAX_ENTRIES: u16 = 20_000;
/// For all pages of a replacement together.
pub const MAX_STAGED_ITEMS: i32 = 200_000;
pub const MAX_STAGED_BYTES: i64 = 256 << 20;
pub const MAX_PAGE_NUMBER: i32 = 200_000;
/// Unfinished, for each plugin. Past this, its oldest is dropped.
pub const MAX_REPLACEMENTS: i64 = 100;
/// In code points of compact JSON.
pub const MAX_ANCHOR_LENGTH: usize = 8000;
pub const MAX_ANCHOR_DEPTH: usize = 64;
/// For an item's unknown fields, which are otherwise ignored.
pub const MAX_IGNORED_DEPTH: usize = 128;

text_rules! {
    /// Names a source within its plugin. It may hold any character but NUL.
    pub SourceKey = TextRule::up_to(512).not_blank();
    /// A source's title.
    pub Title = TextRule::up_to(500);
    /// A source's author.
    pub Author = TextRule::up_to(500);
    /// An http or https URL. `""` means none.
    pub WebUrl = TextRule::up_to(4000).shaped(&WEB_URL);
    /// Names an excerpt within its plugin, across all sources. It is compared exactly, and may hold
    /// neither NUL nor an unpaired surrogate.
    pub ExternalId = TextRule::up_to(512).not_blank();
    /// The highlighted words.
    pub Quote = TextRule::up_to(20_000).not_blank();
    /// The reader's comment.
    pub Comment = TextRule::up_to(20_000);
    /// Where in the source it is, for people, such as `p. 12`.
    pub Location = TextRule::up_to(500);
    /// The highlight's colour, in any notation.
    pub Color = TextRule::up_to(50);
    /// The name that users see beside this plugin's excerpts.
    pub Label = TextRule::up_to(100).not_blank();
}

pub fn check_provider(label: &str, open_url: Option<&str>, violations: &mut Violations) {
    violations.check("/label", Label::RULE.check(label));
    violations.check("/openUrl", WebUrl::RULE.check_optional(open_url));
    let uses = |placeholder| open_url.map_or(0, |template| template.matches(placeholder).count());
    if uses("{sourceKey}").max(uses("{externalId}")) > 2 {
        violations.add("/openUrl", "must have `{sourceKey}` and `{externalId}` at most twice each");
    }
}
