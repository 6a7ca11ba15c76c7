//! Cuts of edges and blocks.

use super::{Site, begin, instructions, zero_like};
use crate::analysis::Cfg;
use crate::ir::{Const, Editor, Graph, NewNode, NodeId, Op, Place, Rewrite, Type};
use crate::passes::unreachable;

/// Each conditional branch or switch, to be left with its successor number `index`.
pub fn branches(graph: &Graph, index: usize) -> Vec<Site> {
    instructions(graph)
        .filter(|&node| graph.condition(node).is_some())
        .map(|it| Site { index, ..Site::at(it) })
        .collect()
}

pub fn keep_one_edge(editor: &mut Editor, Site { node, index, .. }: Site) {
    let block = editor.block_of(node);
    let mut successors: Vec<NodeId> = editor.successors(block).collect();
    let kept = successors.remove(index.min(successors.len() - 1));
    let mut rewrite = begin(editor, node);
    successors.into_iter().for_each(|successor| forget_edge(&mut rewrite, block, successor));
    rewrite.replace_with(node, NewNode::jump(kept));
}

pub fn cases(graph: &Graph) -> Vec<Site> {
    let of = |node| (2..graph.operand_count(node)).step_by(2).map(move |index| Site { index, ..Site::at(node) });
    instructions(graph).filter(|&node| graph.op(node) == Op::Switch).flat_map(of).collect()
}

pub fn erase_case(editor: &mut Editor, Site { node, index, .. }: Site) {
    let (block, target) = (editor.block_of(node), editor.input(node, index + 1).node().expect("a target is a block"));
    let mut rewrite = begin(editor, node);
    forget_edge(&mut rewrite, block, target);
    rewrite.remove_pair(node, index);
}

pub fn jumps(graph: &Graph) -> Vec<Site> {
    instructions(graph).filter(|&it| graph.op(it) == Op::Br && graph.condition(it).is_none()).map(Site::at).collect()
}

pub fn return_at_once(editor: &mut Editor, Site { node, .. }: Site) {
    let (block, target) = ends_of(editor, node);
    let result = editor.signature(editor.parent(block).expect("a block is in a function")).result.ty;
    let mut rewrite = begin(editor, node);
    forget_edge(&mut rewrite, block, target);
    let value = (result != Type::VOID).then(|| Const::zero(result));
    rewrite.replace_with(node, NewNode::new(Op::Ret, Type::VOID).operands(value));
}

pub fn erase_unreachable(editor: &mut Editor, site: Site) {
    let cfg = Cfg::new(editor, site.node);
    unreachable::erase_unreachable(editor, &cfg);
}

/// The blocks that nothing leads to, where there are others. Without its entry, a function starts at its next block.
pub fn first_blocks(graph: &Graph) -> Vec<Site> {
    let blocks = graph.functions().flat_map(|function| graph.blocks(function));
    let has_sibling = |&block: &NodeId| graph.next(block).or(graph.previous(block)).is_some();
    blocks.filter(has_sibling).filter(|&block| graph.incoming_edges(block).next().is_none()).map(Site::at).collect()
}

pub fn erase_block(editor: &mut Editor, Site { node: block, .. }: Site) {
    let mut rewrite = begin(editor, block);
    for successor in rewrite.successors(block).collect::<Vec<_>>() {
        forget_edge(&mut rewrite, block, successor);
    }
    for node in rewrite.instructions(block).collect::<Vec<_>>() {
        rewrite.replace_uses(node, zero_like(&rewrite, node));
    }
    rewrite.erase(block);
}

/// Merges the jump's target into its block, or else bypasses a block that only jumps.
pub fn remove_jump(editor: &mut Editor, Site { node, .. }: Site) {
    let (block, target) = ends_of(editor, node);
    let mut rewrite = begin(editor, node);
    if block != target && rewrite.incoming_edges(target).nth(1).is_none() {
        for phi in rewrite.phis(target).collect::<Vec<_>>() {
            rewrite.replace(phi, rewrite.input(phi, 0));
        }
        rewrite.erase(node);
        for instruction in rewrite.instructions(target).collect::<Vec<_>>() {
            rewrite.move_to(instruction, Place::EndOf(block));
        }
        rewrite.replace(target, block);
    } else if block != target && rewrite.previous(node).is_none() && rewrite.previous(block).is_some() {
        let edges: Vec<_> = rewrite.incoming_edges(block).collect();
        for phi in rewrite.phis(target).collect::<Vec<_>>() {
            let Some((value, _)) = rewrite.incoming(phi).find(|input| input.1 == block) else { continue };
            edges.iter().for_each(|edge| rewrite.add_incoming(phi, value, rewrite.block_of(edge.user)));
        }
        forget_edge(&mut rewrite, block, target);
        rewrite.replace(block, target);
    }
}

fn ends_of(graph: &Graph, jump: NodeId) -> (NodeId, NodeId) {
    (graph.block_of(jump), graph.input(jump, 0).node().expect("a target is a block"))
}

/// Takes one edge's input from each phi of `to`.
fn forget_edge(rewrite: &mut Rewrite, from: NodeId, to: NodeId) {
    for phi in rewrite.phis(to).collect::<Vec<_>>() {
        let Some(pair) = rewrite.incoming(phi).position(|input| input.1 == from) else { continue };
        rewrite.remove_pair(phi, 2 * pair);
    }
}
