//! An excerpt as Markdown. Its words are plain text, and stay so: none of them becomes markup.

use excerpta_excerpts::Excerpt;

/// The quote, its attribution, and the reader's comment.
pub fn of(excerpt: &Excerpt) -> String {
    let comment = excerpt.item.comment().map(|comment| format!("\n{}\n", paragraphs(comment, "")));
    let quote = paragraphs(&excerpt.item.quote, "> ");
    format!("{quote}\n>\n> — {}\n{}", attribution(excerpt), comment.unwrap_or_default())
}

fn attribution(Excerpt { source, item, open_url, .. }: &Excerpt) -> String {
    let inline = |text: &str| Some(escaped(&one_line(text))).filter(|text| !text.is_empty());
    let title =
        inline(source.name()).map(|title| match open_url.as_deref().filter(|url| url.len() <= 8000) {
            Some(url) => link(&title, url),
            None => title,
        });
    let parts = [source.author.as_deref().and_then(inline), title, item.location.as_deref().and_then(inline)];
    parts.into_iter().flatten().collect::<Vec<_>>().join(", ")
}

/// `label` is Markdown already.
pub fn link(label: &str, url: &str) -> String {
    format!("[{label}](<{}>)", escaped(url).replace('>', r"\>"))
}

pub fn one_line(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// Keeps the text's line breaks. An indent would start a code block, so it goes.
pub fn paragraphs(text: &str, prefix: &str) -> String {
    let text = text.trim().replace("\r\n", "\n");
    let lines: Vec<&str> = text.split(['\n', '\r']).map(str::trim).collect();
    let paragraphs = lines.split(|line| line.is_empty()).filter(|lines| !lines.is_empty()).map(|lines| {
        lines.iter().map(|line| format!("{prefix}{}", escaped(line))).collect::<Vec<_>>().join("  \n")
    });
    paragraphs.collect::<Vec<_>>().join(&format!("\n{}\n", prefix.trim_end()))
}

/// Escapes only what could be markup where it stands, so that ordinary prose reads as it was written.
pub fn escaped(line: &str) -> String {
    let after_number = line.len() - line.trim_start_matches(|c: char| c.is_ascii_digit()).len();
    let mut markdown = String::with_capacity(line.len());
    for (at, character) in line.char_indices() {
        let before = line[..at].chars().next_back();
        let after = line[at + character.len_utf8()..].chars().next();
        let is_markup = match character {
            '\\' | '`' | '*' | '[' | ']' | '<' | '~' | '|' | '$' => true,
            '_' => !before.zip(after).is_some_and(|(a, b)| a.is_alphanumeric() && b.is_alphanumeric()),
            '&' => after.is_some_and(|after| after == '#' || after.is_ascii_alphabetic()),
            // Obsidian's tags, block ids, highlights and comments.
            '#' | '^' => before.is_none_or(char::is_whitespace),
            '=' | '%' if after == Some(character) || before == Some(character) => true,
            '>' | '-' | '+' | '=' | ':' => at == 0,
            '.' | ')' => at > 0 && at == after_number && after.is_none_or(char::is_whitespace),
            _ => false,
        };
        if is_markup {
            markdown.push('\\');
        }
        markdown.push(character);
    }
    markdown
}
