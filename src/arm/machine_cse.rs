//! Shares an instruction with an equal one that dominates it: mostly constants and addresses, which isel builds anew
//! for each user, and the quotient that a division and a remainder both need.
//!
//! Sharing keeps a register busy in between, so the earlier instruction must be close, with no call or loop between.

use smallvec::SmallVec;

use super::encoding;
use crate::analysis::{Analyses, BlockIndex};
use crate::ir::{Detail, Editor, FrameArea, Graph, Map, NodeId, Op, Rewrite, Type, Value, because};

/// How many instructions apart two may be, for each instruction that sharing saves.
const REACH: usize = 16;

pub fn run(editor: &mut Editor, analyses: &mut Analyses) {
    let (cfg, dominators, forest) = (analyses.cfg(editor), analyses.dominators(editor), analyses.loops(editor));
    let mut latest: Map<Expression, (NodeId, BlockIndex, usize)> = Map::default();
    let (mut position, mut barrier, mut current_loop) = (0, 0, None);
    for &block in &forest.order {
        if std::mem::replace(&mut current_loop, forest.innermost(block)) != current_loop {
            barrier = position;
        }
        let mut next = editor.instructions(cfg.blocks[block]).next();
        while let Some(node) = next {
            (next, position) = (editor.next(node), position + 1);
            if editor.op(node).clobbers_caller_saved() {
                barrier = position;
            }
            if !is_movable(editor, node) {
                continue;
            }
            let entry = latest.entry(expression(editor, node, |input| input)).or_insert((node, block, position));
            let (earlier, home, last_needed) = *entry;
            let is_close = last_needed > barrier && position - last_needed <= REACH * cost(editor, node);
            let is_worth_it = cost(editor, node) > 1 || editor.op(node) != Op::ArmConst || is_operand(editor, node);
            if earlier != node && is_close && is_worth_it && dominators.dominates(home, block) {
                entry.2 = position;
                let reason =
                    because!("{} computes the same as {}, whose register can hold it until here", node, earlier);
                merge(&mut editor.rewrite(node, reason), node, earlier);
            } else {
                *entry = (node, block, position);
            }
        }
    }
}

/// All that decides the result of a movable instruction.
pub type Expression = (Op, Type, Detail, SmallVec<[Value; 3]>);

pub fn expression(graph: &Graph, node: NodeId, canonical: impl Fn(Value) -> Value) -> Expression {
    (graph.op(node), graph.ty(node), graph.detail(node), graph.inputs(node).map(canonical).collect())
}

/// Whether `node` gives the same result wherever its operands are to be had. No ARM arithmetic traps, not even a
/// division by zero. The outgoing area moves with `sp`.
pub fn is_movable(graph: &Graph, node: NodeId) -> bool {
    let op = graph.op(node);
    let is_steady = |input: Value| match input.node() {
        Some(it) if let Detail::Slot(slot) = graph.detail(it) => slot.area != FrameArea::Outgoing,
        _ => graph.value_type(input) != Type::FLAGS,
    };
    op.is_arm()
        && !(op.reads_memory() || op.writes_memory() || op.is_terminator())
        && graph.ty(node) != Type::FLAGS
        && graph.inputs(node).all(is_steady)
}

/// Roughly how many plain instructions `node` is worth.
pub fn cost(graph: &Graph, node: NodeId) -> usize {
    match graph.op(node) {
        Op::ArmConst if graph.input(node, 0).signed().is_some_and(|it| !encoding::is_one_move(it as i32)) => 2,
        Op::ArmAddress => 3,
        Op::ArmSdiv | Op::ArmUdiv | Op::ArmVdiv | Op::ArmVsqrt => 8,
        _ => 1,
    }
}

/// Whether some user reads `node` where it is. The others need a copy in a register of their own, which costs as much
/// as building a small constant there.
pub fn is_operand(graph: &Graph, node: NodeId) -> bool {
    graph.uses(node).any(|it| {
        let op = graph.op(it.user);
        it.operand.pinned.is_none() && op != Op::Phi && !(op.is_tied() && it.index < graph.results(it.user).count())
    })
}

pub fn merge(rewrite: &mut Rewrite, node: NodeId, into: NodeId) {
    for (old, new) in rewrite.results(node).zip(rewrite.results(into)) {
        rewrite.replace_uses(old, new);
    }
    rewrite.erase_for(node, Some(into));
}
