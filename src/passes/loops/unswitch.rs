//! simple-loop-unswitch: a condition that is the same in every turn is asked once, before the loop, and chooses between
//! two copies of the loop that need not ask again. `simplifycfg` then clears away the side that the old one has lost.

use super::copier::can_copy;
use super::twin::Twin;
use crate::analysis::{Analyses, SimpleLoop};
use crate::ir::{Const, Editor, Graph, NewNode, NodeId, Op, Place, Type, because};
use crate::passes::options::{PassOption, Settings};

pub const OPTIONS: &[PassOption] = &[THRESHOLD];
const THRESHOLD: PassOption =
    PassOption::count("threshold", 48, 1000, "The most instructions in a loop that is copied");

/// How many instructions one run may add to a function, unless a single loop is allowed more.
const MOST_GROWTH: usize = 400;

pub fn run(editor: &mut Editor, analyses: &mut Analyses, settings: Settings) {
    let threshold = settings.count(&THRESHOLD);
    let mut room = MOST_GROWTH.max(threshold);
    for it in SimpleLoop::all(editor, analyses).iter().filter(|it| it.is_innermost()) {
        unswitch(editor, it, threshold, &mut room);
    }
}

fn unswitch(editor: &mut Editor, it: &SimpleLoop, threshold: usize, room: &mut usize) -> Option<()> {
    let (branch, condition) = it.blocks().find_map(|block| {
        let branch = editor.terminator(block).filter(|&last| editor.op(last) == Op::Br)?;
        Some((branch, editor.condition(branch)?.node().filter(|&node| is_fixed(editor, it, node))?))
    })?;
    let (size, limit) = (it.instructions(editor).count(), threshold.min(*room));
    if size > limit {
        let reason = because!("not unswitched: the loop has {} instructions to copy, over the {} allowed", size, limit);
        editor.note(branch, reason);
        return None;
    }
    if !it.is_flat() || !it.instructions(editor).all(|node| can_copy(editor, node)) {
        return None;
    }
    *room -= size;

    let jump = editor.terminator(it.preheader)?;
    let reason = because!("{} is the same in every turn, so it can choose between two loops at the start", condition);
    let mut rewrite = editor.rewrite(branch, reason);
    if it.defines(&rewrite, condition) {
        rewrite.move_to(condition, Place::Before(jump));
    }
    // The loop may never reach the branch, and then the condition may be poison.
    let frozen = NewNode::new(Op::Freeze, Type::I1).operand(condition).named_after(condition);
    let frozen = rewrite.create(Place::Before(jump), frozen);
    let twin = Twin::beside(&mut rewrite, it, frozen.into(), "unswitched");
    drop(rewrite);

    let blocks: Vec<NodeId> = it.blocks().collect();
    let mut copier = twin.copier(editor, &blocks);
    copier.assume(condition, Const::bool(true).into());
    copier.copy(editor, None, |node| because!("this is {} in the loop for when {} is true", node, condition));
    if let Some(latch) = copier.open_block() {
        let mut rewrite = editor.rewrite(it.latch, because!("the loop for when {} is true turns again", condition));
        rewrite.create(Place::EndOf(latch), NewNode::jump(twin.header));
        twin.close(&mut rewrite, it, &copier, latch);
    }

    let reason = because!("the loop at {} is entered only if {} is false", it.header, condition);
    let mut rewrite = editor.rewrite(branch, reason);
    for user in it.instructions(&rewrite).collect::<Vec<_>>() {
        for index in 0..rewrite.operand_count(user) {
            if rewrite.input(user, index) == condition.into() {
                rewrite.set_input(user, index, Const::bool(false));
            }
        }
    }
    Some(())
}

/// `licm` leaves a compare beside its branch, where the flags are.
fn is_fixed(graph: &Graph, it: &SimpleLoop, condition: NodeId) -> bool {
    let is_compare = matches!(graph.op(condition), Op::ICmp | Op::FCmp);
    !it.defines(graph, condition) || (is_compare && graph.inputs(condition).all(|input| it.is_invariant(graph, input)))
}
