//! A copy that stays on a split back edge costs a jump on every turn. It can run before the loop's last test instead,
//! which leaves the edge's block empty.

use std::ops::Range;

use super::sides;
use crate::analysis::BlockIndex;
use crate::arm::liveness::{Line, Point};
use crate::arm::regalloc::can_repeat;
use crate::ir::{Editor, Graph, Map, NewNode, NodeId, Op, Place, Rewrite, Set, because};

/// Each value that the exit still needs costs one more copy on every turn. Past this many, the jump is cheaper.
const MOST_KEPT: usize = 2;
/// Each renaming scans the exit block.
const MOST_RENAMED: usize = 8;

/// A block with nothing but copies and constants, between a test that may leave a loop and the loop's header.
pub struct BackEdge {
    pub block: BlockIndex,
    test: BlockIndex,
    pub exit: BlockIndex,
}

pub fn find(graph: &Graph, line: &Line) -> Vec<BackEdge> {
    let Line { cfg, loops, .. } = line;
    let back_edge = |block: BlockIndex| {
        let (&[test], &[header]) = (&cfg.predecessors[block][..], &cfg.successors[block][..]) else { return None };
        let (index, &[one, other]) = (loops.headed_by(header)?, &cfg.successors[test][..]) else { return None };
        let exit = if one == block { other } else { one };
        let is_move = |node: NodeId| graph.op(node) == Op::Copy || can_repeat(graph, node);
        let is_edge = loops.innermost(test) == Some(index)
            && loops.contains(index, block)
            && !loops.contains(index, exit)
            && graph.terminator(cfg.blocks[test]).is_some_and(|it| graph.op(it) == Op::ArmB)
            && moves(graph, cfg.blocks[block]).all(is_move);
        is_edge.then_some(BackEdge { block, test, exit })
    };
    (0..cfg.len()).filter_map(back_edge).collect()
}

/// All of `block` but its jump.
pub fn moves(graph: &Graph, block: NodeId) -> impl Iterator<Item = NodeId> {
    graph.instructions(block).filter(|&node| !graph.op(node).is_terminator())
}

impl BackEdge {
    /// Where the exit needs a value that the moves overwrite, it gets that back from a copy.
    pub fn empty(&self, editor: &mut Editor, line: &Line, is_live: impl Fn(NodeId, Point) -> bool) {
        let Range { start, end } = line.extents[self.exit];
        let is_live_at_exit = |variable: NodeId| is_live(variable, start);
        let [block, test, exit] = [self.block, self.test, self.exit].map(|it| line.cfg.blocks[it]);
        let mut moves: Vec<NodeId> = moves(editor, block).collect();
        let Some(&first) = moves.first() else { return };
        let targets: Vec<NodeId> = moves.iter().filter_map(|&node| editor.assigned_variable(node)).collect();
        let needed: Vec<NodeId> = targets.iter().copied().filter(|&target| is_live_at_exit(target)).collect();
        let mut keepers = keepers(editor, &moves);
        keepers.retain(|variable, _| is_live_at_exit(*variable));
        let unkept: Vec<NodeId> = needed.iter().copied().filter(|it| !keepers.contains_key(it)).collect();
        let is_exit_shared = line.cfg.predecessors[self.exit].len() > 1;
        if let Some(&value) = if is_exit_shared { needed.first() } else { unkept.get(MOST_KEPT) } {
            return editor.note(first, because!("it stays on the back edge: {} needs the old {}", exit, value));
        }
        if targets.iter().collect::<Set<_>>().len() < targets.len() {
            return;
        }

        let reason =
            because!("the copies in {} go before the test in {}, which saves a jump on every turn", block, test);
        let mut rewrite = editor.rewrite(first, reason);
        let function = rewrite.function_of(block).expect("a block is in a function");
        let branch = rewrite.terminator(test).expect("a test ends in a branch");
        moves.iter().for_each(|&node| rewrite.move_to(node, Place::Before(branch)));
        for variable in unkept {
            let ty = rewrite.ty(variable);
            let old = rewrite.create(Place::EndOf(function), NewNode::new(Op::Variable, ty).named_after(variable));
            let keeper = rewrite.create(Place::Before(first), NewNode::copy(ty, old, variable));
            keepers.insert(variable, keeper);
            moves.insert(0, keeper);
        }
        // Each goes to the start of the exit, so the copies are undone from the last to the first.
        for (count, copy) in moves.into_iter().enumerate() {
            let source = rewrite.input(copy, 0).node().filter(|source| keepers.get(source) == Some(&copy));
            if let Some((source, target)) = source.zip(rewrite.assigned_variable(copy)) {
                let is_read_in_place = count < MOST_RENAMED
                    && rename_within(&mut rewrite, exit, [source, target], is_live(source, end - 1));
                if !is_read_in_place {
                    rewrite.create(Place::StartOf(exit), NewNode::copy(rewrite.ty(source), source, target));
                }
            }
        }
    }
}

/// Makes `block` read `keeper` for the value that `old` has on entry, if that value goes no further and lasts.
fn rename_within(rewrite: &mut Rewrite, block: NodeId, [old, keeper]: [NodeId; 2], is_live_out: bool) -> bool {
    let (mut reads, mut is_keeper_changed, mut is_overwritten) = (Vec::new(), false, false);
    for node in rewrite.instructions(block) {
        for (index, operand) in rewrite.operands(node).enumerate() {
            match (operand.value.node(), operand.role.writes()) {
                (Some(it), false) if it == old && (is_keeper_changed || rewrite.op(node).is_tied()) => return false,
                (Some(it), false) if it == old => reads.push((node, index)),
                (Some(it), true) if it == old => is_overwritten = true,
                (Some(it), true) if it == keeper => is_keeper_changed = true,
                _ => {}
            }
        }
        if is_overwritten {
            break;
        }
    }
    if is_live_out && !is_overwritten {
        return false;
    }
    for (node, index) in reads {
        rewrite.set_input(node, index, keeper);
        if rewrite.op(node) == Op::Copy && sides(rewrite, node)[1] == keeper {
            rewrite.erase_for(node, Some(keeper));
        }
    }
    true
}

/// For each variable that is copied before `moves` overwrite it, that copy.
fn keepers(graph: &Graph, moves: &[NodeId]) -> Map<NodeId, NodeId> {
    let (mut copies, mut keepers) = (Map::default(), Map::default());
    for &node in moves {
        keepers.extend(graph.assigned_variable(node).and_then(|target| Some((target, *copies.get(&target)?))));
        if graph.op(node) == Op::Copy {
            copies.insert(sides(graph, node)[0], node);
        }
    }
    keepers
}
