//! The definitions that reach a point, for a walk that takes blocks in the dominator tree's preorder.

use crate::analysis::{BlockIndex, Cfg, Dominators};
use crate::ir::Value;

/// Down the dominator tree, and then the unreachable blocks. No definition reaches those, but their reads must go too.
pub fn renaming_order(cfg: &Cfg, dominators: &Dominators) -> impl Iterator<Item = BlockIndex> {
    let unreachable = (0..cfg.len()).filter(|&block| !cfg.is_reachable(block));
    dominators.preorder.iter().copied().chain(unreachable)
}

pub struct Stacks<'a> {
    cfg: &'a Cfg,
    dominators: &'a Dominators,
    /// For each slot, its definitions with their blocks.
    stacks: Vec<Vec<(BlockIndex, Value)>>,
}

impl<'a> Stacks<'a> {
    pub fn new(cfg: &'a Cfg, dominators: &'a Dominators, count: usize) -> Self {
        Stacks { cfg, dominators, stacks: vec![Vec::new(); count] }
    }

    pub fn push(&mut self, slot: usize, block: BlockIndex, value: Value) {
        self.stacks[slot].push((block, value));
    }

    /// The textbook pops a block's definitions on leaving it. Popping them when next looked at needs no recursion.
    pub fn top(&mut self, slot: usize, block: BlockIndex) -> Option<Value> {
        let stack = &mut self.stacks[slot];
        while stack.pop_if(|&mut (home, _)| !self.dominators.dominates(home, block)).is_some() {}
        stack.last().filter(|_| self.cfg.is_reachable(block)).map(|&(_, value)| value)
    }
}
