//! Tidies the branches that allocation leaves. It erases blocks that do nothing but jump, most of them split edges whose
//! copies were all coalesced away, folds a branch whose two ways have become one, and merges blocks that always run
//! one after the other.

use super::allocated::{Fork, absorb_successors, jump, jump_target, work_of};
use crate::analysis::Analyses;
use crate::ir::{Editor, Flags, Map, NodeId, Op, Rewrite, because};

pub fn run(editor: &mut Editor, analyses: &mut Analyses) {
    if editor.blocks(analyses.function()).nth(1).is_none() {
        return;
    }
    let cfg = analyses.cfg(editor);
    let blocks = || cfg.reverse_postorder.iter().map(|&block| cfg.blocks[block]);
    let mut mentions = Map::default();
    // Targets go before the blocks that jump to them, so that no edge is redirected twice.
    for block in blocks().rev() {
        fold_needless_branch(editor, block);
        if block != cfg.blocks[0] {
            bypass_if_empty(editor, block, &mut mentions);
        }
    }
    for block in blocks() {
        if editor.is_live(block) {
            absorb_successors(editor, block);
        }
    }
}

fn fold_needless_branch(editor: &mut Editor, block: NodeId) {
    if let Some(Fork { branch, ways: [(_, one), (_, other)], .. }) = Fork::ending(editor, block)
        && one == other
    {
        editor.rewrite(branch, because!("both ways of {} lead to {}", branch, one)).replace_with(branch, jump(one));
    }
}

fn bypass_if_empty(editor: &mut Editor, block: NodeId, mentions: &mut Map<NodeId, usize>) {
    let Some(target) = jump_target(editor, block).filter(|&target| target != block) else { return };
    if work_of(editor, block).next().is_some() {
        return;
    }
    let copies: Vec<NodeId> = editor.instructions(block).filter(|&node| editor.op(node) == Op::Copy).collect();
    let reason = match copies.is_empty() {
        true => because!("{} only jumps to {}, so its predecessors can go there directly", block, target),
        false => because!("{} only copies registers to themselves, so its predecessors can go to {}", block, target),
    };
    let mut rewrite = editor.rewrite(block, reason);
    copies.into_iter().for_each(|copy| merge_sides(&mut rewrite, copy, mentions));
    rewrite.replace(block, target);
}

/// Makes one variable of the two that `copy` links, so that def-use chains outlive it. The one with fewer `mentions`
/// gives way, and so no operand is changed more than a logarithmic number of times.
fn merge_sides(rewrite: &mut Rewrite, copy: NodeId, mentions: &mut Map<NodeId, usize>) {
    let Some((source, target)) = rewrite.input(copy, 0).node().zip(rewrite.assigned_variable(copy)) else { return };
    if source == target {
        return;
    }
    let mut sides = [source, target].map(|it| (*mentions.entry(it).or_insert_with(|| rewrite.uses(it).count()), it));
    sides.sort();
    let [(few, lesser), (many, greater)] = sides;
    mentions.insert(greater, few + many);
    match rewrite.flags(lesser).contains(Flags::PHYSICAL) {
        true => rewrite.replace_uses(lesser, greater),
        false => rewrite.replace(lesser, greater),
    }
}
