//! The kinds of file, and telling one by its start.

use std::io::Read;

use excerpta_excerpts::import::ALL_PLUGINS;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::file::{Failure, File};
use super::kindle;
use super::table::Header;

const START_BYTES: u64 = 256 << 10;
const SIGNATURES: [(&[u8], &str); 7] = [
    (b"PK\x03\x04", "a ZIP file or an Excel workbook. Unpack it, or save the sheet as “CSV UTF-8”"),
    (b"\xd0\xcf\x11\xe0", "an Excel workbook. Save the sheet as “CSV UTF-8”"),
    (b"\x1f\x8b", "a gzip file. Unpack it first"),
    (b"%PDF", "a PDF"),
    (b"SQLite format", "an SQLite database"),
    (b"{\\rtf", "rich text. Save it as plain text"),
    (b"<", "a web page or XML"),
];

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "lowercase")]
#[schema(as = ImportFormat)]
pub enum Format {
    Kindle,
    Csv,
    Koreader,
    Excerpta,
}

impl Format {
    pub const ALL: [Self; 4] = [Self::Kindle, Self::Csv, Self::Koreader, Self::Excerpta];

    /// The id and the label of the provider that its syncs are listed under.
    pub fn provider(self) -> (&'static str, &'static str) {
        match self {
            Self::Kindle => ("@kindle", "Kindle"),
            Self::Csv => ("@csv", "CSV"),
            Self::Koreader => ("@koreader", "KOReader"),
            Self::Excerpta => (ALL_PLUGINS, "Excerpta"),
        }
    }

    fn description(self) -> &'static str {
        match self {
            Self::Kindle => "a Kindle's `My Clippings.txt`",
            Self::Csv => "a CSV file with a `Highlight` column",
            Self::Koreader => "KOReader's JSON export",
            Self::Excerpta => "an Excerpta export",
        }
    }

    fn fits(self, start: &str) -> bool {
        let is_json = start.trim_start().trim_start_matches('[').trim_start().starts_with('{');
        match self {
            Self::Excerpta => {
                is_json
                    && start
                        .lines()
                        .next()
                        .is_some_and(|line| line.replace(' ', "").contains(r#""format":"excerpta""#))
            }
            Self::Koreader => {
                is_json && [r#""entries""#, r#""documents""#].iter().any(|name| start.contains(name))
            }
            Self::Kindle => {
                kindle::is_start(start) && Header::find(start).is_none_or(|header| header.known_count() < 2)
            }
            Self::Csv => !is_json && Header::find(start).is_some(),
        }
    }

    /// The one that was `named` if the file is of it, or with none named the one that it looks like.
    pub fn of(file: &dyn File, named: Option<Self>) -> Result<Self, Failure> {
        let bytes = start_of(file)?;
        let start = String::from_utf8_lossy(&bytes);
        let signature =
            SIGNATURES.iter().find(|(signature, _)| bytes.trim_ascii_start().starts_with(signature));
        let mut candidates =
            named.into_iter().chain([Self::Excerpta, Self::Koreader, Self::Kindle, Self::Csv]);
        let seeming = match candidates
            .find(|format| format.fits(&start))
            .filter(|_| signature.is_none_or(|(it, _)| *it == b"<"))
        {
            Some(format) if named.is_none_or(|named| named == format) => return Ok(format),
            Some(format) => format.description(),
            None if let Some((_, kind)) = signature => kind,
            None if start.trim().is_empty() => "an empty file",
            None if start.contains('\0') => "binary data, or text that should be saved as UTF-8",
            None if let Some(at) =
                start.find(char::REPLACEMENT_CHARACTER).filter(|at| at + 4 < start.len()) =>
            {
                return Err(Failure::undecodable(start[..at].matches('\n').count() as u64 + 1));
            }
            None if start.trim_start().starts_with(['{', '[']) => "JSON of another kind",
            None => "text with no clippings, and no row that names a `Highlight` column",
        };
        let wanted = named.map_or("a file that can be imported", Self::description);
        Err(Failure::of("file_of_another_kind", format!("This is not {wanted}. It looks like {seeming}.")))
    }
}

pub fn start_of(file: &dyn File) -> Result<Vec<u8>, Failure> {
    let mut bytes = Vec::new();
    file.text().take(START_BYTES).read_to_end(&mut bytes)?;
    Ok(bytes)
}
