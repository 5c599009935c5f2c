//! Editor nodes as HTML in which no text can become markup, of a browser's or of Anki's own.

use std::borrow::Cow;

use excerpta_foundation::body::{Field, Object};
use excerpta_foundation::text::WEB_URL;

const MARKS: [(&str, &str); 5] =
    [("bold", "b"), ("italic", "i"), ("underline", "u"), ("strikethrough", "s"), ("code", "code")];
const ELEMENTS: [(&str, &str); 11] = [
    ("paragraph", "p"),
    ("heading", "h3"),
    ("blockquote", "blockquote"),
    ("code-block", "pre"),
    ("bulleted-list", "ul"),
    ("numbered-list", "ol"),
    ("list-item", "li"),
    ("table", "table"),
    ("table-row", "tr"),
    ("table-cell", "td"),
    ("footnote", "div"),
];
/// One long answer may be shown at many nodes.
const LONGEST_WITH_REPEATS: usize = 1 << 20;

/// Braces and colons would open and end a cloze, and a bracket a sound or LaTeX.
pub fn escaped(text: &str) -> String {
    let mut html = String::with_capacity(text.len());
    let mut characters = text.chars().peekable();
    let mut before = None;
    while let Some(character) = characters.next() {
        let is_at_an_end = before.is_none() || characters.peek().is_none();
        match character {
            '&' => html += "&amp;",
            '<' => html += "&lt;",
            '>' => html += "&gt;",
            '\n' => html += "<br>",
            ':' if !is_at_an_end && before != Some(':') && characters.peek() != Some(&':') => html.push(':'),
            '"' | '{' | '}' | ':' | '[' => html += &format!("&#{};", u32::from(character)),
            _ if character.is_control() => html.push(' '),
            _ => html.push(character),
        }
        before = Some(character);
    }
    html
}

/// A card keeps what it does not know, so a field may be of any type.
pub fn text<'a>(object: Object<'a>, name: &str) -> Cow<'a, str> {
    object
        .optional(name)
        .filter(|field| field.json().starts_with('"'))
        .and_then(Field::string)
        .unwrap_or_default()
}

pub fn is_true(object: Object<'_>, name: &str) -> bool {
    object.optional(name).is_some_and(|field| field.json() == "true")
}

pub fn objects<'a>(object: Object<'a>, name: &str) -> impl Iterator<Item = Object<'a>> + use<'a> {
    let list = object
        .optional(name)
        .filter(|field| field.json().starts_with('['))
        .and_then(|list| list.list(usize::MAX));
    list.into_iter().flatten().filter(|entry| entry.json().starts_with('{')).map(Object)
}

struct Blank<'a> {
    id: Cow<'a, str>,
    placeholder: Cow<'a, str>,
    cloze: String,
    is_placed: bool,
}

/// The nodes under `name`. A blank is at its nodes, else at its placeholder, else after the rest.
pub fn of_nodes<'a>(holder: Object<'a>, name: &str, blanks: impl Iterator<Item = Object<'a>>) -> String {
    let blank = |blank| Blank {
        id: text(blank, "id"),
        placeholder: text(blank, "placeholder"),
        cloze: format!("{{{{c1::{}}}}}", escaped(&text(blank, "answer"))),
        is_placed: false,
    };
    let mut writer = Writer { html: String::new(), blanks: blanks.map(blank).collect() };
    objects(holder, name).for_each(|node| writer.note_blank_nodes(node));
    objects(holder, name).for_each(|node| writer.node(node));
    for blank in writer.blanks.iter().filter(|blank| !blank.is_placed) {
        writer.html.extend(["<p>", &blank.cloze, "</p>"]);
    }
    writer.html
}

struct Writer<'a> {
    html: String,
    blanks: Vec<Blank<'a>>,
}

impl Writer<'_> {
    fn blank_of(&self, node: Object<'_>) -> Option<usize> {
        let id = Some(text(node, "blankId")).filter(|_| text(node, "type") == "flashcard-blank")?;
        self.blanks.iter().position(|blank| blank.id == id)
    }

    fn note_blank_nodes(&mut self, node: Object<'_>) {
        match self.blank_of(node) {
            Some(index) => self.blanks[index].placeholder = Cow::default(),
            None => objects(node, "children").for_each(|child| self.note_blank_nodes(child)),
        }
    }

    fn node(&mut self, node: Object<'_>) {
        if node.optional("children").is_none() {
            return self.leaf(node);
        }
        if let Some(index) = self.blank_of(node) {
            return self.place(index);
        }
        let (r#type, url) = (text(node, "type"), text(node, "url"));
        let (tag, attributes) = match &*r#type {
            "divider" => return self.html += "<hr>",
            "flashcard-blank" => return self.html += &escaped(&text(node, "answer")),
            "link" | "image" if !url.is_empty() && (WEB_URL.fits)(&url) => {
                ("a", format!(r#" href="{}""#, escaped(&url)))
            }
            _ => (
                ELEMENTS.iter().find(|(known, _)| *known == r#type).map_or("span", |(_, tag)| tag),
                String::new(),
            ),
        };
        self.html.extend(["<", tag, &attributes, ">"]);
        objects(node, "children").for_each(|child| self.node(child));
        self.html.extend(["</", tag, ">"]);
    }

    fn leaf(&mut self, leaf: Object<'_>) {
        let tags: Vec<&str> =
            MARKS.iter().filter(|(mark, _)| is_true(leaf, mark)).map(|(_, tag)| *tag).collect();
        self.html.extend(tags.iter().flat_map(|tag| ["<", tag, ">"]));
        let (words, mut written) = (text(leaf, "text"), 0);
        for (at, _) in words.char_indices() {
            if let Some(index) = self.waiting_at(&words[at..]).filter(|_| at >= written) {
                self.html += &escaped(&words[written..at]);
                self.place(index);
                written = at + self.blanks[index].placeholder.len();
            }
        }
        self.html += &escaped(&words[written..]);
        self.html.extend(tags.iter().rev().flat_map(|tag| ["</", tag, ">"]));
    }

    /// The longest placeholder counts. Blanks that share one take its occurrences in turn, and the last takes the rest.
    fn waiting_at(&self, rest: &str) -> Option<usize> {
        let here = self
            .blanks
            .iter()
            .enumerate()
            .filter(|(_, it)| !it.placeholder.is_empty() && rest.starts_with(&*it.placeholder));
        let turn = |index: usize, blank: &Blank<'_>| if blank.is_placed { index } else { usize::MAX - index };
        here.max_by_key(|(index, blank)| (blank.placeholder.len(), turn(*index, blank)))
            .map(|(index, _)| index)
    }

    fn place(&mut self, index: usize) {
        let blank = &mut self.blanks[index];
        self.html +=
            if blank.is_placed && self.html.len() > LONGEST_WITH_REPEATS { "…" } else { &blank.cloze };
        blank.is_placed = true;
    }
}
