//! How many loops each line of a draft is in. The layout does not tell: LLVM puts new blocks wherever is handy, so a
//! branch up the page need not close a loop.

use smallvec::SmallVec;

use super::draft::Line;
use crate::analysis::{BlockIndex, LoopDepths};

type Edges = Vec<SmallVec<[BlockIndex; 2]>>;

pub fn depths(lines: &[Line]) -> Vec<u32> {
    let mut count = 0usize;
    let block_of = |line: &Line| {
        count += usize::from(line.is_block());
        count.checked_sub(1)
    };
    let blocks: Vec<Option<BlockIndex>> = lines.iter().map(block_of).collect();
    let (mut successors, mut predecessors): (Edges, Edges) =
        (vec![SmallVec::new(); count], vec![SmallVec::new(); count]);
    for (line, &from) in lines.iter().zip(&blocks).filter(|(line, _)| line.traits.op.is_terminator()) {
        let targets = line.targets().filter(|&target| lines[target].is_block());
        for (from, to) in targets.filter_map(|target| from.zip(blocks[target])) {
            successors[from].push(to);
            predecessors[to].push(from);
        }
    }
    let (preorder, subtrees) = search(&successors);
    let is_under =
        |header: BlockIndex, block: BlockIndex| (subtrees[header].0..subtrees[header].1).contains(&subtrees[block].0);
    let loops = LoopDepths::in_tree(&preorder, &predecessors, is_under);
    blocks.into_iter().map(|block| block.map_or(0, |block| loops.of(block))).collect()
}

/// Every block in depth-first preorder, and where in that order the subtree of each starts and ends.
fn search(successors: &Edges) -> (Vec<BlockIndex>, Vec<(usize, usize)>) {
    let (mut preorder, mut subtrees) = (Vec::new(), vec![(0, 0); successors.len()]);
    let mut is_met = vec![false; successors.len()];
    // A block comes off the stack twice: to be entered, and then to be left.
    let mut stack: Vec<(BlockIndex, bool)> = (0..successors.len()).rev().map(|block| (block, false)).collect();
    while let Some((block, is_left)) = stack.pop() {
        if is_left {
            subtrees[block].1 = preorder.len();
        } else if !std::mem::replace(&mut is_met[block], true) {
            subtrees[block].0 = preorder.len();
            preorder.push(block);
            stack.push((block, true));
            stack.extend(successors[block].iter().map(|&successor| (successor, false)));
        }
    }
    (preorder, subtrees)
}
