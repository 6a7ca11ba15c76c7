//! Aggressive dead code elimination, from Cytron and others (1991), section 7.1.
//!
//! `dce` erases what it can prove dead; this keeps only what it can prove live. So it also erases cycles that only
//! feed themselves, and branches on which nothing live depends. Every loop stays, since one that never ends has an
//! effect: `loop-deletion` erases those that can be shown to end.

use super::unreachable::erase_unreachable;
use crate::analysis::{Analyses, BlockIndex, Cfg, Dominators, Frontiers};
use crate::ir::{Editor, Graph, NewNode, NodeId, Op, Set, because};

/// Control dependences can number the square of the blocks. Past this many for each block, every branch stays.
const MOST_DEPENDENCES_PER_BLOCK: usize = 32;

pub fn run(editor: &mut Editor, analyses: &mut Analyses) {
    let mut cfg = analyses.cfg(editor);
    if cfg.reverse_postorder.len() < cfg.len() {
        erase_unreachable(editor, &cfg);
        analyses.invalidate();
        cfg = analyses.cfg(editor);
    }
    let control = Control::new(&cfg);
    let live = mark(editor, &cfg, control.as_ref());

    let dead = editor.body(analyses.function()).filter(|node| !live.contains(node) && !is_jump(editor, *node));
    let mut has_cut_edges = false;
    for node in dead.collect::<Vec<_>>().into_iter().rev() {
        if let Some(control) = control.as_ref().filter(|_| editor.op(node).is_terminator()) {
            let join = cfg.blocks[control.where_ways_meet(cfg.index(editor.block_of(node)))];
            let reason = because!("nothing that matters depends on which way {} goes, and all lead to {}", node, join);
            editor.rewrite(node, reason).replace_with(node, NewNode::jump(join));
            has_cut_edges = true;
        } else {
            editor.rewrite(node, because!("nothing that has an effect depends on {}", node)).erase(node);
        }
    }
    if has_cut_edges {
        erase_unreachable(editor, &Cfg::new(editor, analyses.function()));
    }
}

fn is_jump(graph: &Graph, node: NodeId) -> bool {
    graph.op(node) == Op::Br && graph.operand_count(node) == 1
}

/// Which branches decide whether a block runs: those in its dominance frontier in the reversed CFG.
struct Control {
    /// The blocks that end the function or go round a loop again. Every path comes to one.
    exits: Vec<BlockIndex>,
    post_dominators: Dominators,
    frontiers: Frontiers,
}

impl Control {
    fn new(cfg: &Cfg) -> Option<Control> {
        cfg.successors.iter().find(|targets| targets.len() > 1)?;
        let mut exits: Vec<BlockIndex> = (0..cfg.len()).filter(|&block| cfg.successors[block].is_empty()).collect();
        exits.extend(cfg.retreating_edges().into_iter().map(|(from, _)| from));
        let reversed = cfg.reversed(&exits);
        let post_dominators = Dominators::new(&reversed);
        let frontiers = Frontiers::within(&reversed, &post_dominators, MOST_DEPENDENCES_PER_BLOCK * cfg.len())?;
        Some(Control { exits, post_dominators, frontiers })
    }

    fn deciders(&self, block: BlockIndex) -> impl Iterator<Item = BlockIndex> {
        self.frontiers.of(block + 1).iter().map(|decider| decider - 1)
    }

    fn where_ways_meet(&self, block: BlockIndex) -> BlockIndex {
        let join = self.post_dominators.immediate(block + 1).and_then(|join| join.checked_sub(1));
        join.expect("a branch that chooses between exits is live")
    }
}

fn mark(graph: &Graph, cfg: &Cfg, control: Option<&Control>) -> Set<NodeId> {
    let end_of = |block: BlockIndex| graph.terminator(cfg.blocks[block]).expect("a block has a terminator");
    let is_root = |&node: &NodeId| match graph.op(node) {
        Op::Br | Op::Switch => control.is_none(),
        _ => graph.has_effect(node),
    };
    let mut pending: Vec<NodeId> =
        cfg.blocks.iter().flat_map(|&block| graph.instructions(block)).filter(is_root).collect();
    pending.extend(control.iter().flat_map(|control| &control.exits).map(|&exit| end_of(exit)));
    let (mut live, mut is_block_live) = (Set::default(), vec![false; cfg.len()]);
    while let Some(node) = pending.pop() {
        if !live.insert(node) {
            continue;
        }
        for input in graph.inputs(node).filter_map(|input| input.node()) {
            match graph.op(input) {
                // It matters to a phi which edge was taken.
                Op::Block if graph.op(node) == Op::Phi => pending.extend(graph.terminator(input)),
                op if op.is_instruction() => pending.push(input),
                _ => {}
            }
        }
        if let Some(control) = control {
            let block = cfg.index(graph.block_of(node));
            if !std::mem::replace(&mut is_block_live[block], true) {
                pending.extend(control.deciders(block).map(end_of));
            }
        }
    }
    live
}
