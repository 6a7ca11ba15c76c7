//! Guesses which way a branch goes, with no profile to tell. The guesses are a few of those in Ball and Larus's
//! "Branch Prediction for Free" (1993).

use super::allocated::{Fork, end_of, leaves_function};
use crate::analysis::{BlockIndex, Cfg, LoopForest};
use crate::ir::{Condition, Graph, Op};

pub struct Odds<'a> {
    graph: &'a Graph,
    cfg: &'a Cfg,
    loops: &'a LoopForest,
    /// Every path from such a block ends in a trap, or in a call such as `exit` that does not come back.
    pub is_cold: Vec<bool>,
}

#[derive(Clone, Copy)]
pub struct Guess {
    pub likely: BlockIndex,
    pub unlikely: BlockIndex,
    pub why: &'static str,
}

/// Whether the edge between two blocks, taken on some condition, is one that programs seldom take.
type IsRare = fn(&Odds, BlockIndex, Condition, BlockIndex) -> bool;

/// The first row that tells the two ways of a branch apart decides.
const RARE_WAYS: [(IsRare, &str); 4] = [
    (|odds, _, _, to| odds.is_cold[to], "the other way never returns"),
    (
        |odds, from, _, to| odds.loops.innermost(from).is_some_and(|it| !odds.loops.contains(it, to)),
        "the other way leaves the loop",
    ),
    (|odds, _, _, to| leaves_function(odds.graph, odds.cfg.blocks[to]), "the other way returns early"),
    (|_, _, condition, _| condition == Condition::Eq, "two values are seldom equal"),
];

impl<'a> Odds<'a> {
    pub fn new(graph: &'a Graph, cfg: &'a Cfg, loops: &'a LoopForest) -> Odds<'a> {
        let mut is_cold = vec![false; cfg.len()];
        for &block in cfg.reverse_postorder.iter().rev() {
            is_cold[block] = match cfg.successors[block].as_slice() {
                [] => graph.op(end_of(graph, cfg.blocks[block])) == Op::ArmUdf,
                successors => successors.iter().all(|&to| is_cold[to]),
            };
        }
        Odds { graph, cfg, loops, is_cold }
    }

    /// `None` if `block` has no conditional branch, or nothing speaks for either way.
    pub fn guess(&self, block: BlockIndex) -> Option<Guess> {
        let ways = Fork::ending(self.graph, self.cfg.blocks[block])?.ways.map(|(when, to)| (when, self.cfg.index(to)));
        RARE_WAYS.iter().find_map(|&(is_rare, why)| match ways.map(|(when, to)| is_rare(self, block, when, to)) {
            [false, true] => Some(Guess { likely: ways[0].1, unlikely: ways[1].1, why }),
            [true, false] => Some(Guess { likely: ways[1].1, unlikely: ways[0].1, why }),
            _ => None,
        })
    }
}
