//! A folder for Obsidian: a file for each source and each note. A note links to what it cites.

use std::io::Write;

use excerpta_excerpts::{Holder, Walk, Walked, sources_of};
use excerpta_foundation::json::quoted;
use excerpta_materials::actions::quotation::{escaped, link, one_line, paragraphs};
use excerpta_materials::transfer::notes;
use foldhash::HashMap;
use futures_util::TryStreamExt;
use uuid::Uuid;

use super::file_names::FileNames;
use super::zip::Zip;
use super::{Snapshot, each, wait};
use crate::highlight::Highlight;

const NOTES_AT_ONCE: i64 = 50;

/// By the id of a source or the ref of a note.
type Paths = HashMap<Uuid, String>;

pub fn write(snapshot: &mut Snapshot<'_>, out: &mut dyn Write) -> anyhow::Result<()> {
    let (mut zip, mut names, mut paths) = (Zip::new(out), FileNames::default(), Paths::default());
    let mut excerpts = Shown::begin(snapshot)?;
    while let Some(source) = excerpts.peek(snapshot)?.map(|first| first.source.clone()) {
        let path = names.distinct("Sources", name_of(&source));
        zip.add(&format!("{path}.md"), |file| {
            write_properties(file, &source)?;
            while excerpts.peek(snapshot)?.is_some_and(|next| next.source.id == source.id) {
                excerpts.window.next().map_or(Ok(()), |excerpt| write_excerpt(file, &excerpt))?;
            }
            Ok(())
        })?;
        paths.insert(source.id, path);
    }
    each(notes(snapshot.connection, snapshot.workspace_id, Uuid::nil(), None), |note| {
        let title = if note.title.trim().is_empty() {
            note.markdown.trim().lines().next().unwrap_or_default()
        } else {
            &note.title
        };
        paths.insert(note.stamp.id, names.distinct("Notes", title));
        Ok(())
    })?;
    write_notes(snapshot, &mut zip, &paths)?;
    zip.finish()
}

/// The excerpts that are neither removed nor hidden.
struct Shown {
    walk: Walk,
    window: std::vec::IntoIter<Walked>,
}

impl Shown {
    fn begin(snapshot: &mut Snapshot<'_>) -> anyhow::Result<Self> {
        Ok(Self {
            walk: wait(Walk::begin(snapshot.connection, snapshot.workspace_id, None))?,
            window: Default::default(),
        })
    }

    fn peek(&mut self, snapshot: &mut Snapshot<'_>) -> anyhow::Result<Option<&Walked>> {
        while self.window.len() == 0
            && let Some(mut window) = wait(self.walk.next(snapshot.connection))?
        {
            window.retain(|excerpt| !excerpt.removed && !excerpt.hidden);
            self.window = window.into_iter();
        }
        Ok(self.window.as_slice().first())
    }
}

fn name_of(source: &Holder) -> &str {
    if source.title.trim().is_empty() { &source.key } else { &source.title }
}

fn write_properties(file: &mut dyn Write, source: &Holder) -> anyhow::Result<()> {
    let properties = [
        ("title", Some(name_of(source))),
        ("author", source.author.as_deref()),
        ("url", source.url.as_deref()),
        ("from", Some(&source.label)),
    ];
    writeln!(file, "---")?;
    for (name, text) in properties {
        text.map_or(Ok(()), |text| writeln!(file, "{name}: {}", yaml_string(text)))?;
    }
    Ok(writeln!(file, "---")?)
}

/// A JSON string is one, without the characters that YAML has no place for.
fn yaml_string(text: &str) -> String {
    quoted(&one_line(text).replace(|it: char| it.is_control() || matches!(it, '\u{fffe}' | '\u{ffff}'), ""))
}

fn write_excerpt(file: &mut dyn Write, excerpt: &Walked) -> anyhow::Result<()> {
    let Highlight { quote, note, location, url, .. } = Highlight::stored(&excerpt.text)?;
    let location =
        location.map(|location| escaped(&one_line(&location))).filter(|location| !location.is_empty());
    let place = match url {
        Some(url) => Some(link(location.as_deref().unwrap_or("↗"), &url)),
        None => location,
    };
    let details: Vec<String> = place.into_iter().chain(excerpt.tags.iter().map(|tag| hashtag(tag))).collect();
    let mut text = format!("\n{}\n", paragraphs(&quote, "> "));
    if !details.is_empty() {
        text.extend([">\n> — ", &details.join(" "), "\n"]);
    }
    text += &format!("\n^{}\n", excerpt.r#ref.simple());
    if let Some(note) = note.filter(|note| !note.trim().is_empty()) {
        text.extend(["\n", &paragraphs(&note, ""), "\n"]);
    }
    Ok(file.write_all(text.as_bytes())?)
}

fn hashtag(tag: &str) -> String {
    format!("#{}", tag.trim().replace(|it: char| !it.is_alphanumeric() && it != '/', "-"))
}

fn write_notes(snapshot: &mut Snapshot<'_>, zip: &mut Zip<'_>, paths: &Paths) -> anyhow::Result<()> {
    let mut after = Uuid::nil();
    loop {
        let page: Vec<_> = wait(
            notes(snapshot.connection, snapshot.workspace_id, after, Some(NOTES_AT_ONCE)).try_collect(),
        )?;
        let Some(last) = page.last() else { return Ok(()) };
        after = last.stamp.id;
        let cited: Vec<Uuid> = page.iter().flat_map(|note| &note.cites).copied().collect();
        let sources = wait(sources_of(snapshot.connection, snapshot.workspace_id, &cited))?;
        let sources: HashMap<Uuid, Option<Uuid>> = cited.into_iter().zip(sources).collect();
        let list_item = |cited: &Uuid| match sources[cited] {
            Some(source) => Some(format!("- [[{}#^{}]]\n", paths.get(&source)?, cited.simple())),
            None => Some(format!("- [[{}]]\n", paths.get(cited)?)),
        };
        for note in page {
            let links: String = note.cites.iter().filter_map(list_item).collect();
            let links = if links.is_empty() { links } else { format!("\n---\n\n{links}") };
            let text = format!(
                "---\ntitle: {}\n---\n\n{}\n{links}",
                yaml_string(&note.title),
                note.markdown.trim_end()
            );
            zip.add(&format!("{}.md", paths[&note.stamp.id]), |file| Ok(file.write_all(text.as_bytes())?))?;
        }
    }
}
