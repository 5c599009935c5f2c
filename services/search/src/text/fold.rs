//! What each character counts as, once case, accents, width and traditional forms are set aside.

use std::sync::OnceLock;

use icu_casemap::CaseMapper;
use icu_normalizer::DecomposingNormalizer;
use icu_properties::props::{
    DefaultIgnorableCodePoint, GeneralCategory, GeneralCategoryGroup, LineBreak, Script,
};
use icu_properties::{CodePointMapData, CodePointSetData};

use super::hanzi;

const PAGE_SIZE: u32 = 256;
const PAGE_COUNT: usize = (char::MAX as u32 / PAGE_SIZE) as usize + 1;
const ZERO_WIDTH_SPACE: char = '\u{200b}';
const FOOTNOTE_MARKS: &str = "⁰¹²³⁴⁵⁶⁷⁸⁹™℠®©";
/// A PDF wraps lines in the middle of Chinese words, and a foreign name has dots.
const SEAMS: &str = "\n\r\u{200b}·・•\"'";
const KANA_VOICING: [char; 2] = ['\u{3099}', '\u{309a}'];

type Folded = Box<[(char, Class)]>;

/// Worked out when first met, because the libraries take a microsecond for a character.
static PAGES: [OnceLock<Box<[Folded]>>; PAGE_COUNT] = [const { OnceLock::new() }; PAGE_COUNT];

#[derive(Clone, Copy, PartialEq)]
pub enum Class {
    /// A letter or digit of a script that puts spaces between words.
    Letter,
    /// One of Chinese, Japanese, Korean, Thai and the like.
    Unspaced,
    /// A token by itself, so that `C++` is not `C`.
    Symbol,
    /// Belongs to the character before it.
    Mark,
    /// Parts words, but a run of unspaced characters goes on across it.
    Seam,
    Break,
}

impl Class {
    pub fn is_continued_by(self, next: Self) -> bool {
        next == Self::Mark || (self, next) == (Self::Letter, Self::Letter)
    }
}

/// It is empty for a character that makes no difference.
#[inline]
pub fn fold(character: char) -> &'static [(char, Class)] {
    let (page, index) = (u32::from(character) / PAGE_SIZE, u32::from(character) % PAGE_SIZE);
    let characters = (page * PAGE_SIZE..).take(PAGE_SIZE as usize).map(char::from_u32);
    let folds = || characters.map(|character| character.map(work_out).unwrap_or_default()).collect();
    &PAGES[page as usize].get_or_init(folds)[index as usize]
}

fn work_out(character: char) -> Folded {
    if FOOTNOTE_MARKS.contains(character) {
        return [(' ', Class::Seam)].into();
    }
    let decompose = |text: &str| DecomposingNormalizer::new_nfkd().normalize(text).into_owned();
    let lowered = decompose(&CaseMapper::new().fold_string(&decompose(&character.to_string())));
    let plain = lowered.chars().filter(|character| !is_ignored(*character)).flat_map(without_stroke);
    let mut parts: Vec<_> =
        plain.map(hanzi::representative).map(|character| (character, class_of(character))).collect();
    match (category_of(character), &mut parts[..]) {
        // A Korean vowel by itself, as in ㅠㅠ, is no part of the syllable before it.
        (GeneralCategory::OtherLetter, [(jamo, class @ Class::Mark)]) if *jamo != character => {
            *class = Class::Unspaced
        }
        // Nor is ½ or ① a part of the word before it, unlike the ₂ of H₂O.
        (GeneralCategory::OtherNumber, _) if !('₀'..='₉').contains(&character) => {
            parts = [&[(' ', Class::Seam)], &parts[..], &[(' ', Class::Seam)]].concat();
        }
        _ => {}
    }
    parts.into()
}

/// Other scripts' marks stay, because there they are vowels.
fn is_ignored(character: char) -> bool {
    let script = CodePointMapData::<Script>::new().get(character);
    let is_accent = category_of(character) == GeneralCategory::NonspacingMark
        && matches!(script, Script::Inherited | Script::Hebrew | Script::Arabic)
        && !KANA_VOICING.contains(&character);
    let is_invisible = CodePointSetData::new::<DefaultIgnorableCodePoint>().contains(character);
    is_accent || is_invisible && character != ZERO_WIDTH_SPACE
}

/// Unicode does not decompose these, but people type them so.
fn without_stroke(character: char) -> Vec<char> {
    match character {
        'ø' => vec!['o'],
        'ł' => vec!['l'],
        'đ' => vec!['d'],
        'ħ' => vec!['h'],
        'ı' => vec!['i'],
        'æ' => vec!['a', 'e'],
        'œ' => vec!['o', 'e'],
        other => vec![other],
    }
}

fn class_of(character: char) -> Class {
    use GeneralCategory::{
        ClosePunctuation, CurrencySymbol, FinalPunctuation, InitialPunctuation, MathSymbol, OpenPunctuation,
        OtherSymbol,
    };
    use LineBreak as Line;

    let category = category_of(character);
    if GeneralCategoryGroup::Mark.contains(category) {
        return Class::Mark;
    }
    if matches!(category, MathSymbol | CurrencySymbol | OtherSymbol) || "%#&@".contains(character) {
        return Class::Symbol;
    }
    if !GeneralCategoryGroup::Letter.union(GeneralCategoryGroup::Number).contains(category) {
        let encloses =
            matches!(category, OpenPunctuation | ClosePunctuation | InitialPunctuation | FinalPunctuation);
        return if encloses || SEAMS.contains(character) { Class::Seam } else { Class::Break };
    }
    match CodePointMapData::<LineBreak>::new().get(character) {
        // A decomposed Hangul syllable starts with JL.
        Line::JV | Line::JT => Class::Mark,
        Line::JL | Line::ID | Line::CJ | Line::NS | Line::SA => Class::Unspaced,
        _ => Class::Letter,
    }
}

fn category_of(character: char) -> GeneralCategory {
    CodePointMapData::<GeneralCategory>::new().get(character)
}
