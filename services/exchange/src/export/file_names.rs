//! Names that Windows, macOS, Linux and Obsidian's links all take.

use foldhash::HashMap;
use icu_normalizer::ComposingNormalizerBorrowed;

const MAX_BYTES: usize = 120;
const FORBIDDEN: &str = r#"/\:*?"<>|#^[]"#;
const DEVICES: [&str; 4] = ["con", "prn", "aux", "nul"];

/// By path in lower case, the last number that was put after it.
#[derive(Default)]
pub struct FileNames(HashMap<String, u32>);

impl FileNames {
    /// A path without its extension, which differs from every earlier one in more than case.
    pub fn distinct(&mut self, folder: &str, title: &str) -> String {
        let plain = format!("{folder}/{}", safe(title));
        let folded = |path: &str| path.to_uppercase().to_lowercase();
        let (mut path, mut number) = (plain.clone(), self.0.get(&folded(&plain)).copied().unwrap_or(1));
        while self.0.contains_key(&folded(&path)) {
            number += 1;
            path = format!("{plain} ({number})");
        }
        self.0.insert(folded(&path), 1);
        self.0.insert(folded(&plain), number);
        path
    }
}

pub fn safe(title: &str) -> String {
    let title = ComposingNormalizerBorrowed::new_nfc().normalize(title);
    let is_unsafe = |it: char| {
        it.is_control()
            || it.is_whitespace()
            || FORBIDDEN.contains(it)
            || matches!(it, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
    };
    let name = title.split(is_unsafe).filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ");
    let name = name[..name.floor_char_boundary(MAX_BYTES)].trim_matches(['.', ' ']);
    let stem = name.split('.').next().unwrap_or_default().trim_end().to_lowercase();
    let is_port =
        matches!(stem.as_bytes(), [b'c', b'o', b'm', b'0'..=b'9'] | [b'l', b'p', b't', b'0'..=b'9']);
    match name {
        "" => "Untitled".into(),
        _ if is_port || DEVICES.contains(&&*stem) => format!("_{name}"),
        _ => name.into(),
    }
}
