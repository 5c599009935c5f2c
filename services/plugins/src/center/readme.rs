//! A publisher's Markdown as HTML that is safe to put in a page.
//!
//! An HTML parser opens each unclosed element again, with its attributes, at every later tag. So each block is
//! sanitized by itself, and what that could cost is counted first.

use ammonia::UrlRelative;
use excerpta_foundation::validation::Checked;
use pulldown_cmark::{Event, Options, Parser, html};

const MAX_TAGS: usize = 12_000;
/// In bytes of raw HTML, times the tags of its block.
const MAX_COST: usize = 8 << 20;
const COST_OF_A_TAG: usize = 50;
const MAX_HTML_BYTES: usize = 1 << 20;

pub fn to_html(markdown: &str) -> Checked<String> {
    let mut sanitizer = ammonia::Builder::new();
    // A relative link would lead into the service, and not into the package.
    sanitizer.url_schemes(["https", "http", "mailto"].into()).url_relative(UrlRelative::Deny);
    sanitizer.link_rel(Some("nofollow noopener noreferrer"));

    let (mut safe, mut tags, mut cost) = (String::new(), 0, 0);
    for block in blocks_of(markdown) {
        let raw_size: usize = block.iter().map(raw_size_of).sum();
        let mut unsafe_html = String::new();
        html::push_html(&mut unsafe_html, block.into_iter());
        let own_tags = unsafe_html.matches('<').count();
        (tags, cost) = (tags + own_tags, cost + raw_size * own_tags);
        if tags > MAX_TAGS || cost > MAX_COST {
            return Err(format!(
                "must make at most {MAX_TAGS} HTML tags, and have no long block of raw HTML"
            ));
        }
        safe += &sanitizer.clean(&unsafe_html).to_string();
        if safe.len() > MAX_HTML_BYTES {
            return Err(format!("must make at most {} MiB of HTML", MAX_HTML_BYTES >> 20));
        }
    }
    Ok(safe)
}

fn raw_size_of(event: &Event<'_>) -> usize {
    match event {
        Event::Html(raw) | Event::InlineHtml(raw) => raw.len() + COST_OF_A_TAG * raw.matches('<').count(),
        _ => 0,
    }
}

fn blocks_of(markdown: &str) -> impl Iterator<Item = Vec<Event<'_>>> {
    let mut events = Parser::new_ext(markdown, Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH);
    std::iter::from_fn(move || {
        let (mut block, mut depth) = (Vec::new(), 0);
        while block.is_empty() || depth > 0 {
            let event = events.next()?;
            depth += i32::from(matches!(event, Event::Start(_))) - i32::from(matches!(event, Event::End(_)));
            block.push(event);
        }
        Some(block)
    })
}
