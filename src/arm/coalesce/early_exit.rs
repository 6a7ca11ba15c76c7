//! A value that lives across a call needs a callee-saved register, which must be pushed first. If the function can
//! return before any call, a copy after that test keeps the quick path clear of such registers, and so of the push.

use crate::analysis::{Analyses, BlockIndex, Cfg};
use crate::arm::regalloc::can_repeat;
use crate::ir::{Editor, Graph, NewNode, NodeId, Op, Place, Use, because};

/// More values than this would not fit in the caller-saved registers anyway.
const MOST_VALUES: usize = 5;

/// The copies that this makes must not be coalesced.
pub fn copy_after_test(editor: &mut Editor, analyses: &mut Analyses) {
    let Some(start) = start_of_calls(editor, analyses) else { return };
    let (cfg, dominators) = (analyses.cfg(editor), analyses.dominators(editor));
    let (label, is_later) = (cfg.blocks[start], reachable_from(&cfg, start));
    let block_of = |graph: &Graph, mention: Use| cfg.index(graph.block_of(mention.user));

    let is_handed_over = |&variable: &NodeId| {
        let mut writes = editor.uses(variable).filter(|it| it.operand.role.writes());
        let mut later = editor.uses(variable).map(|it| block_of(editor, it)).filter(|&it| is_later[it]).peekable();
        editor.register(variable).is_none()
            && writes.next().is_some_and(|it| !is_later[block_of(editor, it)] && !can_repeat(editor, it.user))
            && writes.next().is_none()
            && later.peek().is_some()
            && later.all(|block| dominators.dominates(start, block))
    };
    let values: Vec<NodeId> = editor.variables(analyses.function()).filter(is_handed_over).collect();
    for &value in values.iter().rev().filter(|_| values.len() <= MOST_VALUES) {
        let reason = because!(
            "every call is in or after {}, so {} needs a register that survives them only from there",
            label,
            value
        );
        let (ty, mut rewrite) = (editor.ty(value), editor.rewrite(value, reason));
        let kept = rewrite.create(Place::EndOf(analyses.function()), NewNode::new(Op::Variable, ty).named_after(value));
        rewrite.replace_uses_if(value.into(), kept.into(), |graph, it| is_later[block_of(graph, it)]);
        rewrite.create(Place::StartOf(label), NewNode::copy(ty, kept, value));
    }
}

/// The last block, outside all loops, that dominates every call, if some return can do without it.
fn start_of_calls(graph: &Graph, analyses: &mut Analyses) -> Option<BlockIndex> {
    let cfg = analyses.cfg(graph);
    let has = |block: BlockIndex, wanted: fn(Op) -> bool| {
        graph.instructions(cfg.blocks[block]).any(|it| wanted(graph.op(it)))
    };
    let mut calling = cfg.reverse_postorder.iter().copied().filter(|&block| has(block, Op::clobbers_caller_saved));
    let first = calling.next().filter(|&block| block != 0)?;
    let (dominators, depths) = (analyses.dominators(graph), analyses.loop_depths(graph));
    let common = calling.fold(first, |one, other| dominators.nearest_common(one, other));
    let start = std::iter::successors(Some(common), |&it| dominators.immediate(it)).find(|&it| depths.of(it) == 0)?;
    let returns_without =
        |&block: &BlockIndex| !dominators.dominates(start, block) && has(block, |op| op == Op::ArmRet);
    cfg.reverse_postorder.iter().any(returns_without).then_some(start)
}

fn reachable_from(cfg: &Cfg, start: BlockIndex) -> Vec<bool> {
    let (mut is_reached, mut pending) = (vec![false; cfg.len()], vec![start]);
    while let Some(block) = pending.pop() {
        if !std::mem::replace(&mut is_reached[block], true) {
            pending.extend(&cfg.successors[block]);
        }
    }
    is_reached
}
