//! A copy that stays on a split back edge costs a jump on every turn. It can run before the loop's last test instead,
//! which leaves the edge's block empty.

use crate::analysis::BlockIndex;
use crate::arm::liveness::Line;
use crate::arm::regalloc::can_repeat;
use crate::ir::{Editor, Graph, NewNode, NodeId, Op, Place, because};

/// Each value that the exit still needs costs one more copy on every turn. Past this many, the jump is cheaper.
const MOST_KEPT: usize = 2;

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
    pub fn empty(&self, editor: &mut Editor, line: &Line, is_live_at_exit: impl Fn(NodeId) -> bool) {
        let [block, test, exit] = [self.block, self.test, self.exit].map(|it| line.cfg.blocks[it]);
        let moves: Vec<NodeId> = moves(editor, block).collect();
        let Some(&first) = moves.first() else { return };
        let written = moves.iter().filter_map(|&node| editor.assigned_variable(node));
        let needed: Vec<NodeId> = written.filter(|&variable| is_live_at_exit(variable)).collect();
        if needed.len() > if line.cfg.predecessors[self.exit].len() == 1 { MOST_KEPT } else { 0 } {
            return editor.note(first, because!("it stays on the back edge: {} needs the old {}", exit, needed[0]));
        }
        let reason =
            because!("the copies in {} go before the test in {}, which saves a jump on every turn", block, test);
        let mut rewrite = editor.rewrite(first, reason);
        let function = rewrite.function_of(block).expect("a block is in a function");
        let branch = rewrite.terminator(test).expect("a test ends in a branch");
        for variable in needed {
            let ty = rewrite.ty(variable);
            let old = rewrite.create(Place::EndOf(function), NewNode::new(Op::Variable, ty).named_after(variable));
            rewrite.create(Place::Before(branch), NewNode::copy(ty, old, variable));
            rewrite.create(Place::StartOf(exit), NewNode::copy(ty, variable, old));
        }
        moves.into_iter().for_each(|node| rewrite.move_to(node, Place::Before(branch)));
    }
}
