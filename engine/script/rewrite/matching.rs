//! Finds, after an edit, the wait or the anonymous function that stands for an earlier one, by its [`Context`].
//!
//! Each old one is scored against each new one by the words they share, rare words counting for more, and the two
//! lists are aligned in order as a diff would. A pair stands only if every alignment without it is clearly worse.

use std::collections::{BTreeMap, BTreeSet};

use serde::Deserialize;

use super::tokens::{Span, Tokens};

/// Matching takes time by the square of their number.
pub(crate) const MAX_MATCHED: usize = 1000;

/// A few words of the source each, without punctuation or comments. Saves of format 1 hold these.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
pub struct Context {
    /// The statement that waits, or the function.
    pub statement: String,
    /// The end of the code since the one before.
    pub before: String,
    /// The start of the code up to the next.
    pub after: String,
    /// The heads of the blocks around it.
    pub within: String,
}

const MAX_WORDS: usize = 24;
const MAX_WORD_BYTES: usize = 32;

/// The part of a pair's score by which it must beat the next best reading of the edit.
const MARGIN: f64 = 0.1;

/// Having nothing on one side, as at the start of a function, is weak evidence.
const EMPTY_WEIGHT: f64 = 0.25;

struct Feature {
    text: fn(&Context) -> &str,
    weight: f64,
    /// Whether it is near enough to the wait to pick it out alone.
    near: bool,
}

/// What has just run outweighs what comes next, so lines inserted after a parked wait get played.
const FEATURES: [Feature; 4] = [
    Feature { text: |wait| &wait.before, weight: 3.0, near: true },
    Feature { text: |wait| &wait.statement, weight: 2.5, near: true },
    Feature { text: |wait| &wait.after, weight: 2.0, near: true },
    Feature { text: |wait| &wait.within, weight: 1.5, near: false },
];

/// Describes the waits, or the functions, of one body. Each is its span and the heads of the blocks around it.
pub(super) fn describe(tokens: &Tokens, body: &Span, places: &[(Span, Vec<Span>)]) -> Vec<Context> {
    let contexts = places.iter().enumerate().map(|(index, (own, within))| {
        let from = places[..index].last().map_or(body.start, |(previous, _)| previous.end);
        let to = places.get(index + 1).map_or(body.end, |(next, _)| next.start);
        Context {
            statement: first_words(tokens.words(own.clone())),
            before: last_words(tokens.words(from..own.start)),
            after: first_words(tokens.words(own.end..to)),
            within: last_words(within.iter().flat_map(|head| tokens.words(head.clone()))),
        }
    });
    contexts.collect()
}

fn first_words<'s>(words: impl Iterator<Item = &'s str>) -> String {
    words.take(MAX_WORDS).map(|word| &word[..word.floor_char_boundary(MAX_WORD_BYTES)]).collect::<Vec<_>>().join(" ")
}

fn last_words<'s>(words: impl DoubleEndedIterator<Item = &'s str>) -> String {
    first_words(words.rev().take(MAX_WORDS).collect::<Vec<_>>().into_iter().rev())
}

/// For each old one, its index among the new ones: None if it is gone, or if it could as well be one as another.
pub fn match_contexts(old: &[&Context], new: &[&Context]) -> Vec<Option<usize>> {
    let same =
        |(old, new): (&&Context, &&Context)| FEATURES.iter().all(|feature| (feature.text)(old) == (feature.text)(new));
    if old.len() == new.len() && old.iter().zip(new).all(same) {
        return (0..old.len()).map(Some).collect();
    }
    if old.len().max(new.len()) > MAX_MATCHED {
        return vec![None; old.len()];
    }
    let (rows, columns, scores) = (old.len(), new.len(), scores(old, new));
    let above = best_totals(rows, columns, |row, column| scores[row][column]);
    let reversed = best_totals(rows, columns, |row, column| scores[rows - 1 - row][columns - 1 - column]);
    let below = |row: usize, column: usize| reversed[rows - row][columns - column];
    let choose = |row: usize| {
        let paired = |column: usize| above[row][column] + scores[row][column] + below(row + 1, column + 1);
        let best = (0..columns).max_by(|&a, &b| paired(a).total_cmp(&paired(b)))?;
        let unpaired = (0..=columns).map(|column| above[row][column] + below(row + 1, column));
        let rival = (0..columns).filter(|&column| column != best).map(paired).chain(unpaired).fold(0.0, f64::max);
        (scores[row][best] > 0.0 && paired(best) - rival > MARGIN * scores[row][best]).then_some(best)
    };
    (0..rows).map(choose).collect()
}

/// The best total of pairs in order, for the first so many rows and columns.
fn best_totals(rows: usize, columns: usize, score: impl Fn(usize, usize) -> f64) -> Vec<Vec<f64>> {
    let mut totals = vec![vec![0.0_f64; columns + 1]; rows + 1];
    for row in 0..rows {
        for column in 0..columns {
            let paired = totals[row][column] + score(row, column);
            totals[row + 1][column + 1] = paired.max(totals[row][column + 1]).max(totals[row + 1][column]);
        }
    }
    totals
}

/// Zero for a pair that has neither one feature the same nor two alike: position alone is no reason to match.
fn scores(old: &[&Context], new: &[&Context]) -> Vec<Vec<f64>> {
    let similarities = FEATURES.each_ref().map(|feature| similarity(feature, old, new));
    let score = |row: usize, column: usize| {
        let (mut total, mut signs) = (0.0, 0);
        for (feature, similarity) in FEATURES.iter().zip(&similarities) {
            let (text, similarity) = ((feature.text)(old[row]), similarity[row][column]);
            total += similarity * feature.weight * if text.is_empty() { EMPTY_WEIGHT } else { 1.0 };
            signs += match (feature.near, text.is_empty()) {
                (true, false) if text == (feature.text)(new[column]) => 2,
                (false, true) => 0,
                _ => usize::from(similarity > 0.0),
            };
        }
        if signs >= 2 { total } else { 0.0 }
    };
    (0..old.len()).map(|row| (0..new.len()).map(|column| score(row, column)).collect()).collect()
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Term<'w> {
    Word(&'w str),
    Whole(&'w str),
}

/// For each pair, from 0 to 1: the share of their terms that they have in common, scaled by the rarest of those.
/// The scale is squared, so that several pairs of mere lookalikes do not outweigh one pair with a line of its own.
fn similarity(feature: &Feature, old: &[&Context], new: &[&Context]) -> Vec<Vec<f64>> {
    let mut holders: BTreeMap<Term, [Vec<usize>; 2]> = BTreeMap::new();
    for (side, waits) in [old, new].into_iter().enumerate() {
        for (index, text) in waits.iter().copied().map(feature.text).enumerate() {
            let words = text.split_whitespace().take(MAX_WORDS).filter(|&word| word != "wait").map(Term::Word);
            for term in words.chain([Term::Whole(text)]).collect::<BTreeSet<_>>() {
                holders.entry(term).or_default()[side].push(index);
            }
        }
    }
    let (mut old_sizes, mut new_sizes) = (vec![0.0; old.len()], vec![0.0; new.len()]);
    let mut shared = vec![vec![(0.0, 0.0_f64); new.len()]; old.len()];
    for [rows, columns] in holders.values() {
        let rarity = 1.0 / rows.len().max(columns.len()) as f64;
        columns.iter().for_each(|&column| new_sizes[column] += rarity);
        for &row in rows {
            old_sizes[row] += rarity;
            for &column in columns {
                let (sum, rarest) = &mut shared[row][column];
                (*sum, *rarest) = (*sum + rarity, rarest.max(rarity));
            }
        }
    }
    let row = |(pairs, old_size): (&Vec<(f64, f64)>, &f64)| {
        pairs
            .iter()
            .zip(&new_sizes)
            .map(|((sum, rarest), new_size)| 2.0 * sum / (old_size + new_size) * rarest * rarest)
            .collect()
    };
    shared.iter().zip(&old_sizes).map(row).collect()
}
