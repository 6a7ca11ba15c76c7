//! Replaces a jump to a tiny block by a copy of that block. It runs when the blocks are in their final order, and so
//! knows which jumps cost an instruction. The usual targets are a return, and the step and test of a loop.

use super::allocated::{append_copies, end_of, jump_target, leaves_function, work_of};
use super::block_placement::test_for_likely_way;
use super::branch_odds::Odds;
use crate::analysis::Analyses;
use crate::ir::{Editor, Graph, NodeId, Op, because};

/// The most instructions that a block may have, beside its terminator, to be copied.
const MOST_INSTRUCTIONS: usize = 4;
/// The same, counting copies that emit nothing.
const MOST_NODES: usize = 16;
/// A copy may end in a jump itself. This many are followed.
const MOST_JUMPS: usize = 2;
/// How many copies of blocks a function may get.
const BUDGET: usize = 256;

pub fn run(editor: &mut Editor, analyses: &mut Analyses) {
    let jumpers = editor.blocks(analyses.function()).filter(|&block| tiny_target(editor, block).is_some());
    let jumpers: Vec<NodeId> = jumpers.collect();
    if jumpers.is_empty() {
        return;
    }
    let (cfg, loops) = (analyses.cfg(editor), analyses.loops(editor));
    let odds = Odds::new(editor, &cfg, &loops);
    let mut guesses: Vec<_> = (0..cfg.len()).map(|block| odds.guess(block)).collect();
    let mut budget = BUDGET;
    for block in jumpers.into_iter().flat_map(|block| [block; MOST_JUMPS]) {
        let Some(target) = editor.is_live(block).then(|| tiny_target(editor, block)).flatten() else { continue };
        let reason = match loops.innermost(cfg.index(target)) {
            _ if budget == 0 => return,
            _ if leaves_function(editor, target) => {
                because!("{} can return by itself, not by way of {}", block, target)
            }
            Some(_) => because!("{} is tiny and in a loop, so a copy of it saves {} a jump", target, block),
            None => continue,
        };
        budget -= 1;
        let jump = end_of(editor, block);
        append_copies(editor, target, block, &reason);
        editor.rewrite(jump, reason).erase(jump);
        if !editor.is_used(target) {
            editor.rewrite(target, because!("nothing leads to {} any more", target)).erase_for(target, Some(block));
        }
        guesses[cfg.index(block)] = guesses[cfg.index(target)];
        if let Some(guess) = guesses[cfg.index(block)] {
            test_for_likely_way(editor, block, cfg.blocks[guess.likely], guess.why);
        }
    }
}

fn tiny_target(graph: &Graph, block: NodeId) -> Option<NodeId> {
    let target = jump_target(graph, block).filter(|&it| it != block && Some(it) != graph.next(block))?;
    // A copy of a block that falls through to the next would only jump there.
    let saves_a_jump = match graph.op(end_of(graph, target)) {
        Op::ArmB => jump_target(graph, target).is_none_or(|it| it != target && Some(it) != graph.next(target)),
        _ => leaves_function(graph, target),
    };
    let is_tiny = graph.instructions(target).nth(MOST_NODES).is_none()
        && work_of(graph, target).count() <= MOST_INSTRUCTIONS
        && work_of(graph, target).all(|node| graph.op(node) != Op::ArmCall);
    (saves_a_jump && is_tiny).then_some(target)
}
