//! The limits on decks and cards.

use excerpta_foundation::text::{Shape, TextRule};
use excerpta_foundation::text_rules;

pub const MAX_BATCH_CARDS: usize = 20_000;
/// As stored, which is with its Markdown turned into nodes. The same goes for the next three.
pub const MAX_CARD_BYTES: usize = 512 << 10;
pub const MAX_STORED_BATCH_BYTES: usize = 128 << 20;
pub const MAX_REFERENCES_BYTES: usize = 384 << 10;
pub const MAX_NODES_BYTES: usize = 256 << 10;
/// In elements inside one another.
pub const MAX_NODE_DEPTH: usize = 30;
/// In arrays and objects inside one another, for what is kept without being understood.
pub const MAX_KEPT_DEPTH: usize = 100;
pub const MAX_OPTIONS: usize = 50;
pub const MAX_BLANKS: usize = 100;
pub const MAX_ALTERNATIVES: usize = 50;
pub const MAX_REFERENCES: usize = 50;
pub const MAX_SESSION_CARDS: usize = 100;

/// Text for people is repaired, but a repaired id would name something else.
const UNREPAIRED: Shape = Shape {
    name: "free of NUL, unpaired surrogates and U+FFFD",
    pattern: "^[^\u{0}\u{fffd}]*$",
    fits: |text| !text.contains(char::REPLACEMENT_CHARACTER),
};

text_rules! {
    /// A deck's name. Two decks may have the same.
    pub DeckName = TextRule::up_to(500).not_blank();
    /// What a deck is for.
    pub DeckDescription = TextRule::up_to(5000);
    /// CommonMark, which reads back as nodes. HTML in it stays text.
    pub Markdown = TextRule::up_to(50_000);
    /// An answer, as plain text.
    pub AnswerText = TextRule::up_to(20_000).not_blank();
    /// Plain text that helps with a card.
    pub Remark = TextRule::up_to(20_000);
    /// Names an option or a blank within its card.
    pub PartId = TextRule::up_to(100).not_blank().shaped(&UNREPAIRED);
    /// What an option says, as plain text.
    pub OptionLabel = TextRule::up_to(2000).not_blank();
    /// The text in the prompt that stands for a blank.
    pub Placeholder = TextRule::up_to(200);
    /// What a card's source is called.
    pub ReferenceTitle = TextRule::up_to(1000);
}
