//! Hides the answers in a cloze that a model wrote as a whole sentence.

use std::ops::Range;

use serde_json::Value;

use crate::rules::MAX_BLANKS;

/// Models also write blanks so, although they are asked not to.
const RULED_LINE: &str = "___";

/// Gives the prompt with a placeholder for each blank, which it adds to the blank.
pub fn place(mut prompt: String, mut blanks: Vec<&mut Value>) -> Result<String, String> {
    let is_a_question = blanks.len() == 1 && prompt.contains(['?', '？']);
    for (index, blank) in blanks.iter_mut().take(MAX_BLANKS).enumerate() {
        let answer = blank["answer"].as_str().unwrap_or_default().trim();
        if answer.is_empty() || blank["placeholder"].is_string() {
            continue;
        }
        let broken = |rule| Err(format!("`/data/blanks/{index}/answer` must {rule}."));
        let mut places = places_of(answer, &prompt);
        if places.is_empty() {
            places.extend(ruled_line_in(&prompt));
        }
        match places.as_slice() {
            // The blank is then shown after the question.
            [] if is_a_question && !prompt.to_lowercase().contains(&answer.to_lowercase()) => continue,
            [] => return broken("occur in the prompt"),
            [only]
                if !prompt[..only.start]
                    .chars()
                    .chain(prompt[only.end..].chars())
                    .any(char::is_alphanumeric) =>
            {
                return broken("not be the whole prompt");
            }
            _ => {}
        }
        let placeholder = format!("{{{{{}}}}}", index + 1);
        places.into_iter().rev().for_each(|place| prompt.replace_range(place, &placeholder));
        blank["placeholder"] = placeholder.into();
    }
    Ok(prompt)
}

/// Wherever `answer` is not part of a longer word or of an earlier placeholder.
fn places_of(answer: &str, prompt: &str) -> Vec<Range<usize>> {
    let joins = |edge: Option<char>, neighbour: Option<char>| {
        edge.is_some_and(|edge| edge.is_ascii_alphanumeric())
            && neighbour.is_some_and(|neighbour| neighbour.is_ascii_alphanumeric())
    };
    let stands_alone = |place: &Range<usize>| {
        let (before, after) = (&prompt[..place.start], &prompt[place.end..]);
        let is_placeholder = before.ends_with("{{") && after.starts_with("}}");
        let is_in_a_word = joins(answer.chars().next(), before.chars().next_back())
            || joins(answer.chars().next_back(), after.chars().next());
        !is_placeholder && !is_in_a_word
    };
    // Only ASCII is folded, which keeps every offset.
    let [folded_prompt, folded_answer] = [prompt, answer].map(str::to_ascii_lowercase);
    let places = folded_prompt.match_indices(&folded_answer).map(|(start, _)| start..start + answer.len());
    places.filter(stands_alone).take(MAX_BLANKS).collect()
}

fn ruled_line_in(prompt: &str) -> Option<Range<usize>> {
    let start = prompt.find(RULED_LINE)?;
    Some(start..prompt.len() - prompt[start..].trim_start_matches('_').len())
}
