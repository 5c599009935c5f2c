//! Turns Markdown into nodes. HTML stays text, and only a web address becomes a link or an image.

use excerpta_foundation::json::quoted;
use excerpta_foundation::text::WEB_URL;
use excerpta_foundation::validation::Checked;
use pulldown_cmark::{CodeBlockKind, Event, Options, Parser, Tag};

use super::nodes::{LEAF_NODE, Nodes, too_deep, too_large};
use crate::json_text::JsonText;
use crate::rules::{MAX_KEPT_DEPTH, MAX_NODE_DEPTH, MAX_NODES_BYTES};

/// Math is recognised only so that its `_`, `*` and `\` come through unchanged.
const EXTENSIONS: Options = Options::ENABLE_FOOTNOTES
    .union(Options::ENABLE_STRIKETHROUGH)
    .union(Options::ENABLE_TABLES)
    .union(Options::ENABLE_MATH);
const MARKS: [&str; 4] = ["bold", "italic", "strikethrough", "code"];

pub fn to_nodes(markdown: &str) -> Checked<Nodes<'static>> {
    let mut writer = Writer { json: "[".into(), ..Writer::default() };
    for event in Parser::new_ext(markdown, EXTENSIONS) {
        writer.event(event);
        if writer.depth > MAX_NODE_DEPTH || writer.open.len() > MAX_KEPT_DEPTH {
            return Err(too_deep());
        }
        if writer.json.len() >= MAX_NODES_BYTES {
            return Err(too_large());
        }
    }
    Ok(Nodes { json: JsonText::new(writer.json + "]"), has_text: writer.has_text, blanks: Vec::new() })
}

/// What a pair of Markdown's tags becomes.
#[derive(Clone, Copy, PartialEq)]
enum Span {
    Element,
    Mark(&'static str),
    /// Only its text.
    Nothing,
}

#[derive(Default)]
struct Writer {
    json: String,
    open: Vec<Span>,
    depth: usize,
    /// The text of the next leaf. The parser splits text at every character that might have been markup.
    unwritten: String,
    has_text: bool,
}

impl Writer {
    fn event(&mut self, event: Event<'_>) {
        match event {
            Event::Start(tag) => self.start(&tag),
            Event::End(_) => self.end(),
            Event::Text(text) | Event::Html(text) | Event::InlineHtml(text) => self.unwritten.push_str(&text),
            Event::SoftBreak | Event::HardBreak => self.unwritten.push('\n'),
            Event::InlineMath(math) => self.unwritten.extend(["$", &math, "$"]),
            Event::DisplayMath(math) => self.unwritten.extend(["$$", &math, "$$"]),
            Event::Code(code) => {
                self.mark("code");
                self.unwritten.push_str(&code);
                self.end();
            }
            Event::Rule => {
                self.element("divider", "");
                self.end();
            }
            Event::FootnoteReference(label) => self.unwritten.extend(["[^", &label, "]"]),
            Event::TaskListMarker(_) => {}
        }
    }

    fn start(&mut self, tag: &Tag<'_>) {
        let attribute = |name: &str, text: &str| format!(",\"{name}\":{}", quoted(text));
        let is_web = |url: &str| !url.is_empty() && (WEB_URL.fits)(url);
        match tag {
            Tag::Strong => self.mark("bold"),
            Tag::Emphasis => self.mark("italic"),
            Tag::Strikethrough => self.mark("strikethrough"),
            Tag::Paragraph | Tag::HtmlBlock => self.element("paragraph", ""),
            Tag::Heading { level, .. } => self.element("heading", &format!(",\"level\":{}", *level as u8)),
            Tag::BlockQuote(_) => self.element("blockquote", ""),
            Tag::CodeBlock(CodeBlockKind::Fenced(language)) => {
                self.element("code-block", &attribute("language", language))
            }
            Tag::CodeBlock(CodeBlockKind::Indented) => self.element("code-block", ""),
            Tag::List(Some(start)) => self.element("numbered-list", &format!(",\"start\":{start}")),
            Tag::List(None) => self.element("bulleted-list", ""),
            Tag::Item => self.element("list-item", ""),
            Tag::FootnoteDefinition(label) => self.element("footnote", &attribute("label", label)),
            Tag::Table(_) => self.element("table", ""),
            Tag::TableHead => self.element("table-row", ",\"header\":true"),
            Tag::TableRow => self.element("table-row", ""),
            Tag::TableCell => self.element("table-cell", ""),
            Tag::Link { dest_url, .. } if is_web(dest_url) => {
                self.element("link", &attribute("url", dest_url))
            }
            Tag::Image { dest_url, .. } if is_web(dest_url) => {
                self.element("image", &attribute("url", dest_url))
            }
            _ => {
                self.flush();
                self.open.push(Span::Nothing);
            }
        }
    }

    fn mark(&mut self, name: &'static str) {
        self.flush();
        self.open.push(Span::Mark(name));
    }

    fn element(&mut self, r#type: &str, attributes: &str) {
        self.flush();
        self.begin_node(r#type);
        self.json.extend([attributes, ",\"children\":["]);
        self.open.push(Span::Element);
        self.depth += 1;
    }

    fn end(&mut self) {
        self.flush();
        if self.open.last() == Some(&Span::Element) {
            // Editors need a leaf in every element.
            if self.json.ends_with('[') {
                self.leaf();
            }
            self.json.push_str("]}");
            self.depth -= 1;
        }
        self.open.pop();
    }

    fn flush(&mut self) {
        if !self.unwritten.is_empty() {
            self.leaf();
        }
    }

    fn leaf(&mut self) {
        self.begin_node(LEAF_NODE);
        self.has_text |= !self.unwritten.trim().is_empty();
        self.json.extend([",\"text\":", &quoted(&std::mem::take(&mut self.unwritten))]);
        for mark in MARKS {
            if self.open.contains(&Span::Mark(mark)) {
                self.json.extend([",\"", mark, "\":true"]);
            }
        }
        self.json.push('}');
    }

    fn begin_node(&mut self, r#type: &str) {
        let separator = if self.json.ends_with('[') { "" } else { "," };
        self.json.extend([separator, "{\"type\":\"", r#type, "\""]);
    }
}
