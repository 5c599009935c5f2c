//! Decides from lists of spots which documents match, how strongly, and where.

use serde::Serialize;
use utoipa::ToSchema;

use crate::corpus::{self, Field, Texts};
use crate::query::{Lists, Query, Term};
use crate::spot::Spot;

const MAX_MATCHES: usize = 200;
/// No number of longer words that start with a term counts for as much as the word itself.
const PARTIAL_STRENGTH: f32 = 0.25;
/// A term's strength nears 1 as it is repeated, and is half that at this weight.
const SATURATION: f32 = 1.2;
/// For each two terms that stand together as they were typed.
const NEIGHBOUR_STRENGTH: f32 = 0.5;
/// That of a text of about 200 bytes.
const USUAL_LENGTH: f32 = 30.0;

#[derive(Clone, Copy)]
pub struct Hit {
    pub document: u32,
    pub score: f32,
}

/// A part of a field that a term of `q` matched. Its ends count Unicode code points.
#[derive(Serialize, ToSchema)]
pub struct Match {
    field: &'static str,
    start: usize,
    /// The first that is not in it.
    end: usize,
}

/// The matches among documents of these lengths, which are numbered from 0, in order.
pub fn hits(query: &Query, fields: &[Field], lists: &Lists, lengths: &[u8]) -> Vec<Hit> {
    let mut needed = query.terms.iter().map(|term| &term.last).chain(&query.required);
    if needed.any(|key| lists[*key].is_empty()) {
        return Vec::new();
    }
    let occurrences: Vec<_> = query.terms.iter().map(|term| occurrences(term, lists)).collect();
    let mut terms: Vec<_> = occurrences.iter().map(|spots| Walk::over(spots)).collect();
    let walks = |keys: &[usize]| keys.iter().map(|key| Walk::over(&lists[*key])).collect::<Vec<_>>();
    let (mut required, mut excluded) = (walks(&query.required), walks(&query.excluded));

    let candidates: Vec<u32> = match terms.iter().chain(&required).min_by_key(|walk| walk.ahead.len()) {
        Some(rarest) => rarest
            .ahead
            .chunk_by(|a, b| a.document() == b.document())
            .map(|spots| spots[0].document())
            .collect(),
        None => (0..).take(lengths.len()).collect(),
    };
    let judge = |document: u32| {
        let is_hit = terms.iter_mut().chain(&mut required).all(|walk| walk.reaches(document))
            && !excluded.iter_mut().any(|walk| walk.reaches(document));
        // A square root comes out the same on every processor, so nodes agree on a cursor.
        let dilution = (f32::from(lengths[document as usize]) + USUAL_LENGTH).sqrt();
        is_hit.then(|| Hit { document, score: strength(query, fields, &terms) / dilution })
    };
    candidates.into_iter().filter_map(judge).collect()
}

fn occurrences(term: &Term, lists: &Lists) -> Vec<Spot> {
    let mut ends = lists[term.last].clone();
    for &(key, distance) in &term.earlier {
        let mut earlier = lists[key].iter().peekable();
        ends.retain(|end| {
            end.back(distance).is_some_and(|wanted| {
                while earlier.next_if(|spot| **spot < wanted).is_some() {}
                earlier.peek() == Some(&&wanted)
            })
        });
    }
    ends
}

/// Goes through a list a document at a time.
struct Walk<'a> {
    here: &'a [Spot],
    ahead: &'a [Spot],
}

impl<'a> Walk<'a> {
    fn over(spots: &'a [Spot]) -> Self {
        Self { here: &[], ahead: spots }
    }

    /// Moves on to the document, and says whether it has a spot there.
    fn reaches(&mut self, document: u32) -> bool {
        let passed = self.ahead.iter().take_while(|spot| spot.document() < document).count();
        let rest = &self.ahead[passed..];
        (self.here, self.ahead) =
            rest.split_at(rest.iter().take_while(|spot| spot.document() == document).count());
        !self.here.is_empty()
    }
}

/// It depends on the one document alone, so a page's place in the results holds while others change.
fn strength(query: &Query, fields: &[Field], terms: &[Walk<'_>]) -> f32 {
    let strength_of = |walk: &Walk<'_>, is_partial| {
        let spots = walk.here.iter().filter(|spot| spot.is_partial() == is_partial);
        let weight: f32 = spots.map(|spot| fields[spot.field() as usize].weight).sum();
        weight / (weight + SATURATION)
    };
    let strengths =
        terms.iter().map(|walk| strength_of(walk, false) + PARTIAL_STRENGTH * strength_of(walk, true));
    let neighbours = terms.windows(2).zip(query.terms.iter().skip(1)).filter(|(pair, second)| {
        let mut places_before = pair[1].here.iter().filter_map(|end| end.back(second.reach() + 1));
        places_before.any(|place| pair[0].here.binary_search(&place).is_ok())
    });
    strengths.chain(neighbours.map(|_| NEIGHBOUR_STRENGTH)).sum()
}

/// In order, with those that touch joined.
pub fn matches(query: &Query, fields: &[Field], texts: Texts<'_>) -> Vec<Match> {
    if query.terms.is_empty() {
        return Vec::new();
    }
    let (mut lists, mut spans) = (query.empty_lists(), Vec::new());
    corpus::visit_tokens(texts, 0, &mut String::new(), |token, spot| {
        query.note(token.folded, spot, &mut lists);
        spans.push((spot, token.span.clone()));
    });
    let span_at = |spot: Spot| Some(&spans[spans.binary_search_by_key(&spot, |(spot, _)| *spot).ok()?].1);
    let ranges = query.terms.iter().flat_map(|term| {
        occurrences(term, &lists).into_iter().take(MAX_MATCHES).filter_map(|end| {
            Some((end.field(), span_at(end.back(term.reach())?)?.start, span_at(end.back(0)?)?.end))
        })
    });
    let mut ranges: Vec<_> = ranges.collect();
    ranges.sort_unstable();
    ranges.dedup_by(|(field, start, end), (earlier_field, _, earlier_end)| {
        let touches = field == earlier_field && start <= earlier_end;
        if touches {
            *earlier_end = (*earlier_end).max(*end);
        }
        touches
    });
    let named = |(field, start, end)| Match { field: fields[field as usize].name, start, end };
    ranges.into_iter().take(MAX_MATCHES).map(named).collect()
}
