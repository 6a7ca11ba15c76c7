//! The natural loops of a function as a forest, each with its blocks. `loops.rs` finds them; this arranges them for
//! the loop passes. An unreachable block is in no loop.

use std::ops::Range;

use super::{BlockIndex, Cfg, LoopDepths};

/// A loop's position in its forest. A loop comes after the one round it.
pub type LoopIndex = usize;

#[derive(Debug, PartialEq)]
pub struct Loop {
    pub header: BlockIndex,
    pub parent: Option<LoopIndex>,
    /// How many levels of loops it holds: 0 if it is innermost.
    pub height: u32,
    /// Its stretch of `LoopForest::order`.
    stretch: Range<usize>,
}

#[derive(Debug, PartialEq)]
pub struct LoopForest {
    pub loops: Vec<Loop>,
    /// The reachable blocks, each before its successors but along back edges, and with each loop's blocks together.
    pub order: Vec<BlockIndex>,
    positions: Vec<usize>,
    innermost: Vec<Option<LoopIndex>>,
}

impl LoopForest {
    /// Loop passes leave alone a loop that holds more levels than this. A walk over the blocks of each of the others
    /// then meets no block more often than that, however deep the nest.
    pub const MOST_LEVELS: u32 = 8;

    pub fn new(cfg: &Cfg, depths: &LoopDepths) -> LoopForest {
        let (mut loops, mut innermost) = (Vec::new(), vec![None; cfg.len()]);
        for &block in &cfg.reverse_postorder {
            innermost[block] = match depths.header(block) {
                Some(header) if header == block => {
                    let parent = depths.outer_header(header).and_then(|outer| innermost[outer]);
                    loops.push(Loop { header, parent, height: 0, stretch: 0..0 });
                    Some(loops.len() - 1)
                }
                header => header.and_then(|header| innermost[header]),
            };
        }
        let mut sizes = vec![0; loops.len()];
        innermost.iter().flatten().for_each(|&index| sizes[index] += 1);
        for index in (0..loops.len()).rev() {
            if let Some(parent) = loops[index].parent {
                sizes[parent] += sizes[index];
                loops[parent].height = loops[parent].height.max(loops[index].height + 1);
            }
        }
        // Each loop is dealt a stretch of its parent's when its header comes up, and its own stretch grows as it deals.
        let (mut order, mut positions) = (vec![0; cfg.reverse_postorder.len()], vec![usize::MAX; cfg.len()]);
        let mut dealt = 0;
        let mut deal = |loops: &mut [Loop], from: Option<LoopIndex>, count: usize| {
            let end = from.map_or(&mut dealt, |index| &mut loops[index].stretch.end);
            *end += count;
            *end - count
        };
        for &block in &cfg.reverse_postorder {
            if let Some(index) = innermost[block].filter(|&index| loops[index].header == block) {
                let parent = loops[index].parent;
                let start = deal(&mut loops, parent, sizes[index]);
                loops[index].stretch = start..start;
            }
            positions[block] = deal(&mut loops, innermost[block], 1);
            order[positions[block]] = block;
        }
        LoopForest { loops, order, positions, innermost }
    }

    /// The loops that loop passes work on, each after all those within it, and otherwise in the order of the code.
    pub fn innermost_first(&self) -> Vec<LoopIndex> {
        let is_low = |&index: &LoopIndex| self.loops[index].height <= LoopForest::MOST_LEVELS;
        let mut indices: Vec<LoopIndex> = (0..self.loops.len()).filter(is_low).collect();
        indices.sort_by_key(|&index| (self.loops[index].stretch.end, self.loops[index].height));
        indices
    }

    pub fn innermost(&self, block: BlockIndex) -> Option<LoopIndex> {
        self.innermost[block]
    }

    /// The loop that `block` is the header of.
    pub fn headed_by(&self, block: BlockIndex) -> Option<LoopIndex> {
        self.innermost[block].filter(|&index| self.loops[index].header == block)
    }

    pub fn contains(&self, index: LoopIndex, block: BlockIndex) -> bool {
        self.loops[index].stretch.contains(&self.positions[block])
    }

    /// The header first, and with those of its inner loops.
    pub fn blocks(&self, index: LoopIndex) -> &[BlockIndex] {
        &self.order[self.loops[index].stretch.clone()]
    }

    /// The edges that leave a loop.
    pub fn exits<'a>(&'a self, cfg: &'a Cfg, index: LoopIndex) -> impl Iterator<Item = (BlockIndex, BlockIndex)> + 'a {
        let edges = self.blocks(index).iter().flat_map(|&from| cfg.successors[from].iter().map(move |&to| (from, to)));
        edges.filter(move |&(_, to)| !self.contains(index, to))
    }

    /// The only block that leads into a loop, if it leads nowhere else. `loop-simplify` gives every loop one.
    pub fn preheader(&self, cfg: &Cfg, index: LoopIndex) -> Option<BlockIndex> {
        self.only_predecessor(cfg, index, false).filter(|&block| cfg.successors[block].len() == 1)
    }

    /// The source of a loop's only back edge. `loop-simplify` gives every loop one.
    pub fn latch(&self, cfg: &Cfg, index: LoopIndex) -> Option<BlockIndex> {
        self.only_predecessor(cfg, index, true)
    }

    fn only_predecessor(&self, cfg: &Cfg, index: LoopIndex, is_inside: bool) -> Option<BlockIndex> {
        let all = cfg.predecessors[self.loops[index].header].iter().copied();
        let mut wanted = all.filter(|&from| self.contains(index, from) == is_inside);
        wanted.next().filter(|_| wanted.next().is_none())
    }
}
