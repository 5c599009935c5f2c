//! The columns of a CSV file, and how the service's own cells are spelt.

use std::borrow::Cow;

#[derive(Clone, Copy, PartialEq)]
pub enum Column {
    Quote,
    Title,
    Author,
    Note,
    Location,
    Color,
    Tags,
    Date,
    Url,
    SourceUrl,
    Hidden,
    Anchor,
    Plugin,
    SourceKey,
    ExternalId,
    LocationType,
    Asin,
    DocumentTags,
    Page,
    Time,
}

/// In the order of [`Column`]. The first name of each is the one that an export writes.
pub const COLUMNS: [(Column, &[&str]); 20] = [
    (
        Column::Quote,
        &["Highlight", "Highlights", "Highlight text", "Quote", "Text", "Excerpt", "摘录", "划线", "标注"],
    ),
    (Column::Title, &["Title", "Book Title", "Book", "Source", "标题", "书名"]),
    (Column::Author, &["Author", "Book Author", "Authors", "作者"]),
    (Column::Note, &["Note", "Notes", "Comment", "Annotation", "笔记", "想法"]),
    (Column::Location, &["Location", "位置"]),
    (Column::Color, &["Color", "Colour", "颜色"]),
    (Column::Tags, &["Tags", "标签"]),
    (Column::Date, &["Highlighted at", "Date", "日期"]),
    (Column::Url, &["URL", "Link", "链接"]),
    (Column::SourceUrl, &["Source URL"]),
    (Column::Hidden, &["Hidden"]),
    (Column::Anchor, &["Anchor"]),
    (Column::Plugin, &["Plugin"]),
    (Column::SourceKey, &["Source key"]),
    (Column::ExternalId, &["External ID"]),
    (Column::LocationType, &["Location Type"]),
    (Column::Asin, &["Amazon Book ID"]),
    (Column::DocumentTags, &["Document tags"]),
    (Column::Page, &["Page", "页码"]),
    (Column::Time, &["Time", "时间"]),
];
pub const EXPORTED_COLUMNS: usize = 15;
const LONGEST_NAME: usize = 30;

impl Column {
    /// With the place of the name among its own. Case, spaces and punctuation make no difference.
    pub fn named(name: &str) -> Option<(Self, usize)> {
        fn letters(text: &str) -> impl Iterator<Item = char> {
            text.chars().filter(|it| it.is_alphanumeric()).map(|it| it.to_ascii_lowercase())
        }

        let name = Some(name).filter(|name| name.len() <= LONGEST_NAME)?;
        COLUMNS.iter().find_map(|(column, names)| {
            Some((*column, names.iter().position(|known| letters(known).eq(letters(name)))?))
        })
    }
}

fn could_run(text: &str) -> bool {
    text.starts_with(['\t', '\r', '\n'])
        || text.trim_start().starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠'])
}

/// A spreadsheet takes a cell that starts with `'` for text.
pub fn guarded(text: &str) -> Cow<'_, str> {
    if could_run(text.trim_start_matches('\'')) { format!("'{text}").into() } else { text.into() }
}

pub fn unguarded(cell: &str) -> &str {
    cell.strip_prefix('\'').filter(|text| could_run(text.trim_start_matches('\''))).unwrap_or(cell)
}

/// Separated by commas, or as JSON where that would lose something.
pub fn cell_of_tags(tags: &[String]) -> String {
    Some(tags.join(", "))
        .filter(|cell| tags_in(cell) == tags)
        .unwrap_or_else(|| serde_json::json!(tags).to_string())
}

pub fn tags_in(cell: &str) -> Vec<String> {
    let listed = || cell.split(',').map(str::trim).filter(|tag| !tag.is_empty()).map(String::from).collect();
    cell.starts_with('[').then(|| serde_json::from_str(cell).ok()).flatten().unwrap_or_else(listed)
}
