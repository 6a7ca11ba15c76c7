//! One loop in the form that `loop-simplify` gives it, in terms of the graph's own blocks.

use std::rc::Rc;

use super::{Analyses, BlockIndex, Cfg, Dominators, LoopForest, LoopIndex};
use crate::ir::{Graph, Map, NodeId, Op, Value};

/// It stays true while a pass rewrites other loops, but for those within it.
pub struct SimpleLoop {
    pub index: LoopIndex,
    pub header: NodeId,
    pub preheader: NodeId,
    pub latch: NodeId,
    cfg: Rc<Cfg>,
    dominators: Rc<Dominators>,
    forest: Rc<LoopForest>,
}

impl SimpleLoop {
    /// The loops that loop passes work on, each after those within it.
    pub fn all(graph: &Graph, analyses: &mut Analyses) -> Vec<SimpleLoop> {
        let (cfg, dominators, forest) = (analyses.cfg(graph), analyses.dominators(graph), analyses.loops(graph));
        let simple = |index: LoopIndex| {
            let blocks = [forest.loops[index].header, forest.preheader(&cfg, index)?, forest.latch(&cfg, index)?];
            let [header, preheader, latch] = blocks.map(|block| cfg.blocks[block]);
            let (cfg, dominators, forest) = (cfg.clone(), dominators.clone(), forest.clone());
            Some(SimpleLoop { index, header, preheader, latch, cfg, dominators, forest })
        };
        forest.innermost_first().into_iter().filter_map(simple).collect()
    }

    pub fn parent(&self) -> Option<LoopIndex> {
        self.forest.loops[self.index].parent
    }

    pub fn is_innermost(&self) -> bool {
        self.forest.loops[self.index].height == 0
    }

    /// Whether no block can run twice in one turn: it holds no loop, not even an irreducible one.
    pub fn is_flat(&self) -> bool {
        let blocks = self.forest.blocks(self.index);
        let positions: Map<BlockIndex, usize> = blocks.iter().copied().zip(0..).collect();
        let leads_back = |from: usize, to: &BlockIndex| positions.get(to).is_some_and(|at| (1..=from).contains(at));
        !(0..blocks.len()).any(|from| self.cfg.successors[blocks[from]].iter().any(|to| leads_back(from, to)))
    }

    /// The header first, and each before its successors but along back edges.
    pub fn blocks(&self) -> impl Iterator<Item = NodeId> + '_ {
        self.forest.blocks(self.index).iter().map(|&block| self.cfg.blocks[block])
    }

    pub fn instructions<'a>(&'a self, graph: &'a Graph) -> impl Iterator<Item = NodeId> + 'a {
        self.blocks().flat_map(|block| graph.instructions(block))
    }

    /// The edges that leave it.
    pub fn exits(&self) -> impl Iterator<Item = (NodeId, NodeId)> + '_ {
        self.forest.exits(&self.cfg, self.index).map(|(from, to)| (self.cfg.blocks[from], self.cfg.blocks[to]))
    }

    pub fn contains(&self, block: NodeId) -> bool {
        self.cfg.find(block).is_some_and(|block| self.forest.contains(self.index, block))
    }

    /// Whether no turn goes on to the next without passing `block`.
    pub fn always_passes(&self, block: NodeId) -> bool {
        self.dominators.dominates(self.cfg.index(block), self.cfg.index(self.latch))
    }

    /// The blocks that dominate the header, the nearest first.
    pub fn blocks_above(&self) -> impl Iterator<Item = NodeId> + '_ {
        let above = |&block: &BlockIndex| self.dominators.immediate(block);
        std::iter::successors(Some(self.cfg.index(self.preheader)), above).map(|block| self.cfg.blocks[block])
    }

    pub fn defines(&self, graph: &Graph, node: NodeId) -> bool {
        graph.op(node).is_instruction() && self.contains(graph.block_of(node))
    }

    pub fn is_invariant(&self, graph: &Graph, value: Value) -> bool {
        !value.node().is_some_and(|node| self.defines(graph, node))
    }

    /// Whether `node` is a phi of the header, which carries a value from each turn to the next.
    pub fn carries(&self, graph: &Graph, node: NodeId) -> bool {
        graph.op(node) == Op::Phi && graph.block_of(node) == self.header
    }

    /// What a phi of the header is in the first turn.
    pub fn initial(&self, graph: &Graph, phi: NodeId) -> Value {
        graph.input(phi, 2 - self.latch_operand(graph, phi))
    }

    /// What a phi of the header will be in the next turn.
    pub fn next(&self, graph: &Graph, phi: NodeId) -> Value {
        graph.input(phi, self.latch_operand(graph, phi))
    }

    fn latch_operand(&self, graph: &Graph, phi: NodeId) -> usize {
        if graph.input(phi, 1) == self.latch.into() { 0 } else { 2 }
    }
}
