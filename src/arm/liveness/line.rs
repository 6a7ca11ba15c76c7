//! A function's instructions laid in one line, with each loop's blocks together, and how often each block runs.

use std::ops::Range;
use std::rc::Rc;

use crate::analysis::{Analyses, BlockIndex, Cfg, LoopDepths, LoopForest, LoopIndex};
use crate::ir::{Graph, NodeId};

/// A place on the line. Each label and instruction has four: for a reload, its reads, its writes, and a spill.
pub type Point = u32;
pub const POINTS: Point = 4;
/// From an instruction's first point to where its reads have ended and its writes begin.
pub const WRITE: Point = 2;

/// How often a loop is taken to turn.
const TURNS: f32 = 10.0;
/// However many branches lead to a block, it is taken to run on this share of its loop's turns.
const LEAST_SHARE: f32 = 0.125;

pub struct Line {
    pub cfg: Rc<Cfg>,
    pub loops: Rc<LoopForest>,
    pub depths: Rc<LoopDepths>,
    /// Each block's label, then its instructions.
    pub nodes: Vec<NodeId>,
    /// Each block's stretch.
    pub extents: Vec<Range<Point>>,
    /// A guess at how often each block runs for one call of the function.
    pub frequencies: Vec<f32>,
    pub(super) order: Vec<BlockIndex>,
    calls: Vec<Point>,
}

impl Line {
    pub fn new(graph: &Graph, analyses: &mut Analyses) -> Line {
        let (cfg, loops, depths) = (analyses.cfg(graph), analyses.loops(graph), analyses.loop_depths(graph));
        let unreachable = (0..cfg.len()).filter(|&block| !cfg.is_reachable(block));
        let order: Vec<BlockIndex> = loops.order.iter().copied().chain(unreachable).collect();
        let (mut nodes, mut extents, mut calls) = (Vec::new(), vec![0..0; cfg.len()], Vec::new());
        for &block in &order {
            let start = POINTS * nodes.len() as Point;
            nodes.push(cfg.blocks[block]);
            for node in graph.instructions(cfg.blocks[block]) {
                calls.extend(graph.op(node).clobbers_caller_saved().then_some(POINTS * nodes.len() as Point));
                nodes.push(node);
            }
            extents[block] = start..POINTS * nodes.len() as Point;
        }
        Line { frequencies: frequencies(&cfg, &loops), cfg, loops, depths, nodes, extents, order, calls }
    }

    pub fn node(&self, point: Point) -> NodeId {
        self.nodes[(point / POINTS) as usize]
    }

    pub fn has_calls(&self) -> bool {
        !self.calls.is_empty()
    }

    /// Whether a call overwrites registers within `range`.
    pub fn calls_within(&self, range: &Range<Point>) -> bool {
        let next = self.calls.partition_point(|call| call + WRITE < range.start);
        self.calls.get(next).is_some_and(|call| call + WRITE < range.end)
    }

    /// How many blocks begin between two points.
    pub fn blocks_between(&self, first: Point, last: Point) -> usize {
        let begun_by = |point: Point| self.order.partition_point(|&block| self.extents[block].start <= point);
        begun_by(last) - begun_by(first)
    }

    pub fn loop_extent(&self, index: LoopIndex) -> Range<Point> {
        let blocks = self.loops.blocks(index);
        self.extents[blocks[0]].start..self.extents[blocks[blocks.len() - 1]].end
    }

    /// The outermost loop that holds `block` and lies within `scope`, which is a loop or the whole function. The outer
    /// levels of a very deep nest do not count.
    pub fn loop_within(&self, scope: Option<LoopIndex>, block: BlockIndex) -> Option<LoopIndex> {
        let loops = &self.loops.loops;
        let around = std::iter::successors(self.loops.innermost(block), |&index| loops[index].parent);
        around.take_while(|&index| Some(index) != scope && loops[index].height <= LoopForest::MOST_LEVELS).last()
    }
}

/// A branch goes each way equally often, except that a loop is left only as often as it is entered.
fn frequencies(cfg: &Cfg, forest: &LoopForest) -> Vec<f32> {
    let leaves = |from: BlockIndex, to: BlockIndex| forest.innermost(from).is_some_and(|it| !forest.contains(it, to));
    let (mut entries, mut exits) = (vec![0.0; forest.loops.len()], vec![0.0; forest.loops.len()]);
    for &block in &forest.order {
        if let Some(index) = forest.innermost(block) {
            exits[index] += cfg.successors[block].iter().filter(|&&to| leaves(block, to)).count() as f32;
        }
    }
    let (mut frequencies, mut inflow) = (vec![0.0f32; cfg.len()], vec![0.0f32; cfg.len()]);
    for &block in &forest.order {
        let headed = forest.headed_by(block);
        let around = headed.map_or(forest.innermost(block), |index| forest.loops[index].parent);
        let most = around.map_or(1.0, |index| frequencies[forest.loops[index].header]);
        let mut frequency = if block == 0 { most } else { inflow[block].clamp(most * LEAST_SHARE, most) };
        if let Some(index) = headed {
            entries[index] = frequency;
            frequency *= if forest.loops[index].height <= LoopForest::MOST_LEVELS { TURNS } else { 1.0 };
        }
        frequencies[block] = frequency.max(LEAST_SHARE);
        let staying = cfg.successors[block].iter().filter(|&&to| !leaves(block, to)).count() as f32;
        for &to in &cfg.successors[block] {
            let left = forest.innermost(block).filter(|_| leaves(block, to));
            inflow[to] += left.map_or(frequency / staying, |index| entries[index] / exits[index]);
        }
    }
    frequencies
}
