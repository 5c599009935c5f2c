//! A publisher's Markdown as HTML that is safe to put in a page.

use ammonia::UrlRelative;
use excerpta_foundation::validation::Checked;
use pulldown_cmark::{Options, Parser, html};

/// An HTML parser's time grows with the square of its open elements.
const MAX_TAGS: usize = 12_000;

pub fn to_html(markdown: &str) -> Checked<String> {
    let mut unsafe_html = String::new();
    html::push_html(
        &mut unsafe_html,
        Parser::new_ext(markdown, Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH),
    );
    if unsafe_html.matches('<').count() > MAX_TAGS {
        return Err(format!("must make at most {MAX_TAGS} HTML tags"));
    }
    let mut sanitizer = ammonia::Builder::new();
    // A relative link would lead into the service, and not into the package.
    sanitizer.url_schemes(["https", "http", "mailto"].into()).url_relative(UrlRelative::Deny);
    Ok(sanitizer.link_rel(Some("nofollow noopener noreferrer")).clean(&unsafe_html).to_string())
}
