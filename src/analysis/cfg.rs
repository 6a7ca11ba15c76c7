//! The control-flow graph, with blocks numbered densely so that other analyses can use plain arrays.

use std::collections::VecDeque;

use smallvec::SmallVec;

use crate::ir::{Graph, Map, NodeId};

/// A block's position in its function. The entry is 0.
pub type BlockIndex = usize;

/// Two edges between the same blocks, as a `switch` can have, are listed twice.
#[derive(Debug, PartialEq)]
pub struct Cfg {
    pub blocks: Vec<NodeId>,
    pub successors: Vec<SmallVec<[BlockIndex; 2]>>,
    pub predecessors: Vec<SmallVec<[BlockIndex; 2]>>,
    /// The reachable blocks as a depth-first search from the entry meets them, each with the block it came from.
    pub preorder: Vec<(BlockIndex, BlockIndex)>,
    /// The reachable blocks, each before its successors but along back edges.
    pub reverse_postorder: Vec<BlockIndex>,
    reachable: Vec<bool>,
    indices: Map<NodeId, BlockIndex>,
}

impl Cfg {
    pub fn new(graph: &Graph, function: NodeId) -> Cfg {
        let blocks: Vec<NodeId> = graph.blocks(function).collect();
        let indices: Map<NodeId, BlockIndex> = blocks.iter().copied().zip(0..).collect();
        let targets = |&block: &NodeId| graph.successors(block).filter_map(|to| indices.get(&to).copied()).collect();
        let successors: Vec<SmallVec<_>> = blocks.iter().map(targets).collect();
        let mut predecessors = vec![SmallVec::new(); blocks.len()];
        for (from, targets) in successors.iter().enumerate() {
            targets.iter().for_each(|&to: &BlockIndex| predecessors[to].push(from));
        }
        let reachable = vec![false; blocks.len()];
        let (preorder, reverse_postorder) = (Vec::new(), Vec::new());
        let mut cfg = Cfg { blocks, successors, predecessors, preorder, reverse_postorder, reachable, indices };
        if !cfg.blocks.is_empty() {
            cfg.search();
        }
        cfg
    }

    /// Takes the last successor first, so that reverse postorder has `then` before `else` and a body before its exit.
    fn search(&mut self) {
        self.reachable[0] = true;
        self.preorder.push((0, 0));
        let mut path = vec![(0, self.successors[0].iter())];
        while let Some((block, untried)) = path.last_mut() {
            match untried.rfind(|&&successor| !self.reachable[successor]) {
                Some(&successor) => {
                    self.reachable[successor] = true;
                    self.preorder.push((successor, *block));
                    path.push((successor, self.successors[successor].iter()));
                }
                None => self.reverse_postorder.extend(path.pop().map(|(finished, _)| finished)),
            }
        }
        self.reverse_postorder.reverse();
    }

    /// A shortest path from the entry to `goal` that does not pass `avoided`.
    pub fn path_avoiding(&self, avoided: BlockIndex, goal: BlockIndex) -> Option<Vec<BlockIndex>> {
        let (mut came_from, mut queue) = (vec![None; self.len()], VecDeque::from([(0, 0)]));
        while let Some((from, block)) = queue.pop_front() {
            if block != avoided && came_from[block].is_none() {
                came_from[block] = Some(from);
                queue.extend(self.successors[block].iter().map(|&to| (block, to)));
            }
        }
        let back = |&block: &BlockIndex| came_from[block].filter(|_| block != 0);
        let mut path: Vec<BlockIndex> = std::iter::successors(came_from[goal].and(Some(goal)), back).collect();
        path.reverse();
        Some(path).filter(|path| !path.is_empty())
    }

    /// The edges that go against reverse postorder. Every cycle has one, even a cycle that is no natural loop.
    pub fn retreating_edges(&self) -> Vec<(BlockIndex, BlockIndex)> {
        let (mut is_passed, mut edges) = (vec![false; self.len()], Vec::new());
        for &from in &self.reverse_postorder {
            is_passed[from] = true;
            edges.extend(self.successors[from].iter().filter(|&&to| is_passed[to]).map(|&to| (from, to)));
        }
        edges
    }

    /// The graph with every edge turned round, whose dominators are this one's post-dominators. Block `n` is `n + 1`
    /// there, and 0 is a new entry that leads to each of `exits`. Its blocks are known only by number.
    pub fn reversed(&self, exits: &[BlockIndex]) -> Cfg {
        let shifted = |blocks: &[BlockIndex]| blocks.iter().map(|block| block + 1).collect::<SmallVec<_>>();
        let successors = [shifted(exits)].into_iter().chain(self.predecessors.iter().map(|it| shifted(it))).collect();
        let mut predecessors = vec![SmallVec::new()];
        predecessors.extend(self.successors.iter().map(|it| shifted(it)));
        exits.iter().for_each(|exit| predecessors[exit + 1].push(0));
        let (blocks, reachable) = ([&self.blocks[..1], &self.blocks].concat(), vec![false; self.len() + 1]);
        let (preorder, reverse_postorder, indices) = Default::default();
        let mut cfg = Cfg { blocks, successors, predecessors, preorder, reverse_postorder, reachable, indices };
        cfg.search();
        cfg
    }

    pub fn len(&self) -> usize {
        self.blocks.len()
    }

    pub fn index(&self, block: NodeId) -> BlockIndex {
        self.indices[&block]
    }

    pub fn find(&self, block: NodeId) -> Option<BlockIndex> {
        self.indices.get(&block).copied()
    }

    pub fn is_reachable(&self, block: BlockIndex) -> bool {
        self.reachable[block]
    }
}
