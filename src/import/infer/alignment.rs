//! Lines two lists up, as a diff does.

use std::ops::Range;

use imara_diff::{Algorithm, Diff, InternedInput};

use crate::ir::Map;

/// The diff takes time in the square of a stretch that has only frequent tokens, so a longer one is cut into pieces.
/// A few lines at each cut may then seem to have moved.
const LONGEST_MONOTONY: usize = 1 << 14;

/// The places of the tokens that both lists keep.
pub fn align(before: &[u64], after: &[u64]) -> Vec<(usize, usize)> {
    let start = before.iter().zip(after).take_while(|(one, other)| one == other).count();
    let tails = before[start..].iter().rev().zip(after[start..].iter().rev());
    let tail = tails.take_while(|(one, other)| one == other).count();
    let (old, new) = (&before[start..before.len() - tail], &after[start..after.len() - tail]);
    let longest = old.len().max(new.len());
    let is_monotonous = longest > LONGEST_MONOTONY && monotony(old, new).max(monotony(new, old)) > LONGEST_MONOTONY;
    let count = if is_monotonous { longest.div_ceil(LONGEST_MONOTONY / 8) } else { 1 };

    let mut pairs: Vec<(usize, usize)> = (0..start).zip(0..start).collect();
    for index in 0..count {
        let piece = |length: usize| start + length * index / count..start + length * (index + 1) / count;
        pairs.extend(diff(before, piece(old.len()), after, piece(new.len())));
    }
    pairs.extend((before.len() - tail..).zip(after.len() - tail..after.len()));
    pairs
}

fn diff(before: &[u64], old: Range<usize>, after: &[u64], new: Range<usize>) -> Vec<(usize, usize)> {
    let mut input = InternedInput::default();
    input.update_before(before[old.clone()].iter().copied());
    input.update_after(after[new.clone()].iter().copied());
    let diff = Diff::compute(Algorithm::Myers, &input);
    let kept = old.zip(0..).filter(|&(_, at)| !diff.is_removed(at));
    let arrived = new.zip(0..).filter(|&(_, at)| !diff.is_added(at));
    kept.zip(arrived).map(|(old, new)| (old.0, new.0)).collect()
}

/// The most tokens of `list` that are frequent in `other`, with no rare one among them.
fn monotony(list: &[u64], other: &[u64]) -> usize {
    let (frequent, mut counts) = (other.len().isqrt().div_ceil(2), Map::<u64, usize>::default());
    other.iter().for_each(|&token| *counts.entry(token).or_default() += 1);
    let stretches = list.iter().filter_map(|token| counts.get(token)).scan(0, |length, &count| {
        *length = if count >= frequent { *length + 1 } else { 0 };
        Some(*length)
    });
    stretches.max().unwrap_or(0)
}
