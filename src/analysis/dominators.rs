//! Block A dominates block B if every path from the entry to B passes through A.
//!
//! This is the simple form of Lengauer and Tarjan, "A Fast Algorithm for Finding Dominators in a Flowgraph" (1979),
//! which takes O(E log N) time on any graph. An unreachable block is in no tree and, as in LLVM, counts as
//! dominated by every block.

use super::{BlockIndex, Cfg};

#[derive(Debug, PartialEq)]
pub struct Dominators {
    immediate: Vec<Option<BlockIndex>>,
    /// The reachable blocks, each followed at once by all those that it dominates.
    pub preorder: Vec<BlockIndex>,
    /// Each block's stretch of `preorder`.
    subtree: Vec<std::ops::Range<usize>>,
    /// For each block, one further up the tree, by which a climb of any height takes O(log N) steps.
    shortcuts: Vec<BlockIndex>,
}

impl Dominators {
    pub fn new(cfg: &Cfg) -> Dominators {
        let immediate = immediate_dominators(cfg);
        let mut sizes = vec![0; cfg.len()];
        for &block in cfg.reverse_postorder.iter().rev() {
            sizes[block] += 1;
            if let Some(parent) = immediate[block] {
                sizes[parent] += sizes[block];
            }
        }
        // A parent comes before its children in reverse postorder, and deals out its stretch to them in turn.
        let mut preorder = vec![0; cfg.reverse_postorder.len()];
        let mut subtree = vec![0..0; cfg.len()];
        let mut next_free = vec![0; cfg.len()];
        for &block in &cfg.reverse_postorder {
            let start = immediate[block].map_or(0, |parent| {
                next_free[parent] += sizes[block];
                next_free[parent] - sizes[block]
            });
            (preorder[start], subtree[block], next_free[block]) = (block, start..start + sizes[block], start + 1);
        }
        Dominators { shortcuts: shortcuts(&immediate, &preorder), immediate, preorder, subtree }
    }

    /// The closest block that strictly dominates `block`. The entry and unreachable blocks have none.
    pub fn immediate(&self, block: BlockIndex) -> Option<BlockIndex> {
        self.immediate[block]
    }

    /// Where `block` and all that it dominates stand in `preorder`.
    pub fn subtree(&self, block: BlockIndex) -> std::ops::Range<usize> {
        self.subtree[block].clone()
    }

    /// The closest block that dominates both of two reachable blocks.
    pub fn nearest_common(&self, one: BlockIndex, other: BlockIndex) -> BlockIndex {
        let below = self.highest_above(one, |block| !self.dominates(block, other));
        if self.dominates(below, other) { below } else { self.immediate[below].unwrap_or(below) }
    }

    /// Climbs the tree from `block` for as long as `holds`, which once false stays false further up.
    pub fn highest_above(&self, mut block: BlockIndex, holds: impl Fn(BlockIndex) -> bool) -> BlockIndex {
        while let Some(parent) = self.immediate[block].filter(|&parent| holds(parent)) {
            block = if holds(self.shortcuts[block]) { self.shortcuts[block] } else { parent };
        }
        block
    }

    /// Every block dominates itself.
    pub fn dominates(&self, above: BlockIndex, below: BlockIndex) -> bool {
        self.subtree[below].is_empty() || self.subtree[above].contains(&self.subtree[below].start)
    }
}

/// Two shortcuts of one length in a row are spanned by a longer one, as in Myers, "An Applicative Random-Access
/// Stack" (1983).
fn shortcuts(immediate: &[Option<BlockIndex>], preorder: &[BlockIndex]) -> Vec<BlockIndex> {
    let (mut shortcuts, mut lengths) = (vec![0; immediate.len()], vec![0; immediate.len()]);
    for &block in preorder {
        let Some(parent) = immediate[block] else { continue };
        let above = shortcuts[parent];
        (shortcuts[block], lengths[block]) =
            if lengths[parent] == lengths[above] { (shortcuts[above], 2 * lengths[above] + 1) } else { (parent, 1) };
    }
    shortcuts
}

/// Works on the numbers that the depth-first search gave the blocks.
fn immediate_dominators(cfg: &Cfg) -> Vec<Option<BlockIndex>> {
    let count = cfg.preorder.len();
    let mut numbers = vec![0; cfg.len()];
    cfg.preorder.iter().enumerate().for_each(|(number, &(block, _))| numbers[block] = number);

    let mut forest = Forest { semi: (0..count).collect(), best: (0..count).collect(), ancestor: vec![None; count] };
    let mut semidominated: Vec<Vec<usize>> = vec![Vec::new(); count];
    let mut dominator = vec![0; count];
    for (number, &(block, parent)) in cfg.preorder.iter().enumerate().skip(1).rev() {
        let parent = numbers[parent];
        for &predecessor in cfg.predecessors[block].iter().filter(|&&from| cfg.is_reachable(from)) {
            let best = forest.lowest_semidominator_above(numbers[predecessor]);
            forest.semi[number] = forest.semi[number].min(forest.semi[best]);
        }
        semidominated[forest.semi[number]].push(number);
        forest.ancestor[number] = Some(parent);
        for waiting in std::mem::take(&mut semidominated[parent]) {
            let best = forest.lowest_semidominator_above(waiting);
            dominator[waiting] = if forest.semi[best] < forest.semi[waiting] { best } else { parent };
        }
    }

    let mut immediate = vec![None; cfg.len()];
    for number in 1..count {
        if dominator[number] != forest.semi[number] {
            dominator[number] = dominator[dominator[number]];
        }
        immediate[cfg.preorder[number].0] = Some(cfg.preorder[dominator[number]].0);
    }
    immediate
}

/// The part of the search tree that has been processed, with its paths compressed.
struct Forest {
    semi: Vec<usize>,
    best: Vec<usize>,
    ancestor: Vec<Option<usize>>,
}

impl Forest {
    /// The paper's `eval`.
    fn lowest_semidominator_above(&mut self, start: usize) -> usize {
        let mut path = Vec::new();
        let mut at = start;
        while let Some(above) = self.ancestor[at].filter(|&above| self.ancestor[above].is_some()) {
            path.push((at, above));
            at = above;
        }
        for (at, above) in path.into_iter().rev() {
            if self.semi[self.best[above]] < self.semi[self.best[at]] {
                self.best[at] = self.best[above];
            }
            self.ancestor[at] = self.ancestor[above];
        }
        self.best[start]
    }
}
