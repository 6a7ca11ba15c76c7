//! Places each function so that page boundaries miss its inner loops. On hardware, a loop on two pages takes two entries
//! of the TLB. qemu cannot link a branch to another page, and runs such a loop several times slower.
//!
//! The text starts on a page, and padding goes only between functions, where it is never executed.

use super::AsmLine;
use crate::ir::{Graph, Map, NodeId, Op};

pub const PAGE_LOG2: u32 = 12;
const PAGE_WORDS: usize = 1 << (PAGE_LOG2 - 2);
const MOST_PADDING_WORDS: usize = 256;
/// Loops that lie deeper are taken to run no more often.
const MOST_DEPTH: i32 = 12;

/// The words of text so far.
#[derive(Default)]
pub struct Text(usize);

impl Text {
    /// Adds the function that has `lines`, and gives the bytes of padding that must come before it.
    pub fn place(&mut self, graph: &Graph, lines: &[AsmLine]) -> usize {
        let words = lines.iter().filter(|line| graph.op(line.node) != Op::Block).count();
        let mut padding = 0;
        if self.0 % PAGE_WORDS + words > PAGE_WORDS {
            let depths = loop_depths(graph, lines, words);
            let cost = |padding: &usize| {
                let boundaries = (PAGE_WORDS - (self.0 + padding) % PAGE_WORDS..words).step_by(PAGE_WORDS);
                boundaries.map(|word| 1u64 << (3 * depths[word].min(MOST_DEPTH))).sum::<u64>()
            };
            padding = (0..=MOST_PADDING_WORDS).min_by_key(cost).unwrap_or(0);
        }
        self.0 += padding + words;
        4 * padding
    }
}

/// For each word, how many loops have code both before it and from it on. A loop reaches from a block to the last
/// branch back to it.
fn loop_depths(graph: &Graph, lines: &[AsmLine], words: usize) -> Vec<i32> {
    let (mut starts, mut ends, mut word) = (Map::<NodeId, usize>::default(), vec![0; words + 1], 0);
    let mut lines = lines.iter().peekable();
    while let Some(label) = lines.next() {
        starts.insert(label.node, word);
        while lines.next_if(|line| graph.op(line.node) != Op::Block).is_some() {
            word += 1;
        }
        graph.successors(label.node).filter_map(|to| starts.get(&to)).for_each(|&start| ends[start] = word);
    }
    let mut depths = vec![0; words + 1];
    for (start, &end) in ends.iter().enumerate().filter(|&(start, &end)| end > start) {
        depths[start + 1] += 1;
        depths[end] -= 1;
    }
    (1..=words).for_each(|word| depths[word] += depths[word - 1]);
    depths
}
