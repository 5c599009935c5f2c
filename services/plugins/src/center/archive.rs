//! Reads a ZIP, and refuses one that would not unpack safely and alike on every system.

use std::collections::{BTreeMap, HashMap};
use std::io::Read;

use excerpta_foundation::validation::{Checked, PointerStep};
use excerpta_foundation::{Error, Result};
use flate2::bufread::DeflateDecoder;
use rawzip::{CompressionMethod, ZipArchive, ZipFileHeaderRecord, ZipSliceArchive};

const MAX_ENTRIES: usize = 512;
const MAX_INFLATED_BYTES: usize = 32 << 20;
/// As much as a file system takes for one name.
const MAX_NAME_BYTES: usize = 255;
/// macOS adds an entry for each file and folder.
const MAX_CLUTTER: usize = 2 * MAX_ENTRIES;
const CLUTTER: [&str; 4] = ["__macosx", ".ds_store", "thumbs.db", "desktop.ini"];
const PRIVATE: [&[u8]; 3] = [b".env", b".env.local", b".git"];

/// The files by their paths, without the top folder if all are in one.
pub type Files = BTreeMap<String, Vec<u8>>;

pub fn unpack(bytes: &[u8]) -> Result<Files> {
    let not_a_zip = |error: rawzip::Error| Error::invalid("", format!("must be a ZIP file ({error})"));
    let archive = ZipArchive::from_slice(bytes).map_err(not_a_zip)?;
    let (mut entries, mut names, mut files) = (archive.entries(), Names::default(), Files::new());
    let (mut counts, mut room, mut first_offset) = ([0, 0], MAX_INFLATED_BYTES, None::<u64>);
    while let Some(entry) = entries.next_entry().map_err(not_a_zip)? {
        // Windows PowerShell writes backslashes.
        let raw: Vec<u8> = entry
            .file_path()
            .as_bytes()
            .iter()
            .map(|byte| if *byte == b'\\' { b'/' } else { *byte })
            .collect();
        let name = String::from_utf8_lossy(&raw);
        let is_clutter =
            name.split('/').any(|part| part.starts_with("._") || CLUTTER.contains(&&*part.to_lowercase()));
        counts[usize::from(is_clutter)] += 1;
        if counts[0] > MAX_ENTRIES || counts[1] > MAX_CLUTTER {
            return Err(refusal(&name, format!("is past the limit of {MAX_ENTRIES} entries")));
        }
        first_offset = first_offset.into_iter().chain([entry.local_header_offset()]).min();
        let is_folder = name.ends_with('/');
        let content = names.add(&raw, is_folder).and_then(|()| inflate(&archive, &entry, room));
        let content = content.map_err(|cause| refusal(&name, cause))?;
        room -= content.len();
        if !is_folder && !is_clutter {
            files.insert(parts_of(&raw).map(String::from_utf8_lossy).collect::<Vec<_>>().join("/"), content);
        }
    }
    // Other programs go by the count, and would find other entries.
    if (counts[0] + counts[1]) as u64 != archive.entries_hint()
        || first_offset.is_some_and(|offset| offset > 0)
    {
        return Err(Error::invalid(
            "",
            "must be a ZIP file with nothing before it, and as many entries as it claims",
        ));
    }
    Ok(without_top_folder(files))
}

fn refusal(name: &str, cause: String) -> Error {
    let shown = name[..name.floor_char_boundary(200)].escape_debug();
    Error::invalid(PointerStep(name).to_string(), format!("is the entry \"{shown}\", which {cause}"))
}

fn parts_of(name: &[u8]) -> impl Iterator<Item = &[u8]> {
    name.split(|byte| *byte == b'/').filter(|part| !matches!(*part, b"" | b"."))
}

/// Each path so far in lower case, and whether it is a folder.
#[derive(Default)]
struct Names(HashMap<Vec<u8>, bool>);

impl Names {
    fn add(&mut self, name: &[u8], is_folder: bool) -> Checked {
        if name.starts_with(b"/") || name.contains(&b':') || parts_of(name).any(|part| part == b"..") {
            return Err("leads out of the package".into());
        }
        let is_nameless = !is_folder && parts_of(name).next().is_none();
        if is_nameless || name.len() > MAX_NAME_BYTES || name.iter().any(u8::is_ascii_control) {
            return Err(format!("must have a path of 1 to {MAX_NAME_BYTES} bytes with no control character"));
        }
        // Names from a Chinese Windows are not UTF-8.
        let lowered =
            str::from_utf8(name).map_or_else(|_| name.to_vec(), |name| name.to_lowercase().into_bytes());
        let parts: Vec<_> = parts_of(&lowered).collect();
        if parts.iter().any(|part| PRIVATE.contains(part)) {
            return Err("may hold secrets, and everyone could download it".into());
        }
        for depth in 1..=parts.len() {
            let is_folder = is_folder || depth < parts.len();
            if self
                .0
                .insert(parts[..depth].join(&b'/'), is_folder)
                .is_some_and(|was_folder| !(was_folder && is_folder))
            {
                return Err("has the same path as another, letter case aside".into());
            }
        }
        Ok(())
    }
}

/// It goes by the bytes that come out, whatever the entry claims.
fn inflate(
    archive: &ZipSliceArchive<&[u8]>,
    entry: &ZipFileHeaderRecord<'_>,
    room: usize,
) -> Checked<Vec<u8>> {
    const TYPE_BITS: u32 = 0o170_000;
    const UNKNOWN_FILE_OR_FOLDER: [u32; 3] = [0, 0o100_000, 0o040_000];
    if !UNKNOWN_FILE_OR_FOLDER.contains(&(entry.mode().value() & TYPE_BITS)) {
        return Err("is a link or a device, and not a file".into());
    }
    if entry.flags().is_encrypted() {
        return Err("is encrypted".into());
    }
    let damaged = |error: &dyn std::fmt::Display| format!("is damaged ({error})");
    let stored = archive.get_entry(entry.wayfinder()).map_err(|error| damaged(&error))?;
    // Some programs unpack by the other of an entry's two names.
    if stored.local_header().file_path().as_bytes() != entry.file_path().as_bytes() {
        return Err("has two different names".into());
    }
    let reader: Box<dyn Read> = match entry.compression_method() {
        CompressionMethod::STORE => Box::new(stored.data()),
        CompressionMethod::DEFLATE => Box::new(DeflateDecoder::new(stored.data())),
        _ => return Err("must be compressed with Deflate, or not at all".into()),
    };
    let mut content = Vec::new();
    stored
        .verifying_reader(reader)
        .take(room as u64 + 1)
        .read_to_end(&mut content)
        .map_err(|error| damaged(&error))?;
    if content.len() > room {
        return Err(format!("takes the package past {} MiB once unpacked", MAX_INFLATED_BYTES >> 20));
    }
    Ok(content)
}

fn without_top_folder(files: Files) -> Files {
    let top = files.keys().next().and_then(|first| first.split_once('/')).map(|(top, _)| format!("{top}/"));
    match top.filter(|top| files.keys().all(|path| path.starts_with(top))) {
        Some(top) => files.into_iter().map(|(path, content)| (path[top.len()..].into(), content)).collect(),
        None => files,
    }
}
