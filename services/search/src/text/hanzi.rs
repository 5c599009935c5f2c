//! Joins the simplified, traditional, Taiwan and Hong Kong forms of a character, by OpenCC's tables.
//!
//! A converter would choose a form by its neighbours, and a short query has none.

use std::sync::LazyLock;

use foldhash::HashMap;
use hanconv::RawDictionary::{HKVariants, TSCharacters, TWVariants};

/// Following the links from any form of a character ends at the same one.
type Links = HashMap<char, char>;

/// Text from a PDF often has these in place of the characters that look the same. Unicode does not decompose them.
const RADICALS: &str = "⺠⻁⻄⻅⻆⻉⻋⻑⻓⻔⻘⻙⻚⻛⻜⻝⻢⻣⻤⻥⻦⻧⻨⻩⻬⻮⻰";
const RADICALS_AS_WORDS: &str = "民虎西见角贝车長长门青韦页风飞食马骨鬼鱼鸟卤麦黄齐齿龙";

static LINKS: LazyLock<Links> = LazyLock::new(|| {
    let mut links = Links::default();
    for (form, others) in [TSCharacters, TWVariants, HKVariants].iter().flat_map(|table| table.var_iter()) {
        // The later ones are rare readings, and would join characters that readers keep apart.
        let other = others.into_iter().find(|other| *other != form);
        if let (Ok(form), Some(Ok(other))) = (form.parse(), other.map(str::parse)) {
            let (form, other) = (follow(&links, form), follow(&links, other));
            links.extend((form != other).then_some((form.max(other), form.min(other))));
        }
    }
    links.extend(RADICALS.chars().zip(RADICALS_AS_WORDS.chars()));
    links
});

pub fn representative(character: char) -> char {
    follow(&LINKS, character)
}

fn follow(links: &Links, form: char) -> char {
    links.get(&form).map_or(form, |next| follow(links, *next))
}
