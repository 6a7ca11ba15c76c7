//! Spill weights: how much a variable is worth for each instruction through which it holds a register.

use std::fmt;
use std::ops::Range;

use crate::arm::liveness::{Line, Mention, POINTS, Point, length};

/// Without this, a gap of a few instructions would decide between two short intervals.
const ADDED_LENGTH: Point = 25;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Weight {
    /// Mentions for each 1,000 instructions of the interval, each counted as often as its block runs.
    Of(u64),
    /// It lives from one instruction to the next, so a spill would free nothing.
    Short,
    /// What is left of a spilled variable at one instruction.
    Needed,
}

impl Weight {
    /// What can be computed again needs no store and no load, and so weighs half.
    pub fn new(line: &Line, ranges: &[Range<Point>], mentions: &[Mention], is_invariant: bool) -> Weight {
        if matches!(ranges, [only] if only.end - only.start <= POINTS) {
            return Weight::Short;
        }
        let scale = if is_invariant { 500.0 } else { 1000.0 };
        Weight::Of((scale * traffic(line, mentions) / (length(ranges) / POINTS + ADDED_LENGTH) as f32) as u64)
    }

    pub fn number(self) -> Option<u64> {
        if let Weight::Of(number) = self { Some(number) } else { None }
    }
}

/// How many loads and stores would run if each mention went to memory.
pub fn traffic(line: &Line, mentions: &[Mention]) -> f32 {
    mentions.iter().map(|it| line.frequencies[it.block()] * f32::from(u8::from(it.reads) + u8::from(it.writes))).sum()
}

pub fn loop_depth(line: &Line, mentions: &[Mention]) -> u32 {
    mentions.iter().map(|it| line.depths.of(it.block())).max().unwrap_or(0)
}

impl fmt::Display for Weight {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.number() {
            Some(number) => number.fmt(out),
            None => out.pad("∞"),
        }
    }
}

impl From<Weight> for crate::ir::Mention {
    fn from(weight: Weight) -> Self {
        weight.number().map_or("∞".into(), Into::into)
    }
}
