//! Reshapes the IR for a back end that selects one block at a time. No later pass relies on it.
//!
//! Each loop gets a preheader for `machine-licm`. A branch or select on `a && b` or `a || b` becomes two, so that each
//! compare is used straight from the flags, and none is turned into 0 or 1.

use crate::analysis::Analyses;
use crate::ir::{Editor, Graph, NewNode, NodeId, Op, Place, Type, Use, Value, because};
use crate::passes::edges::{phi_inputs_from, split_predecessors};

pub fn run(editor: &mut Editor, analyses: &mut Analyses) {
    add_preheaders(editor, analyses);
    let mut pending: Vec<NodeId> =
        editor.body(analyses.function()).filter(|&node| Junction::under(editor, node).is_some()).collect();
    while let Some(node) = pending.pop() {
        match Junction::under(editor, node).filter(|_| editor.is_live(node)) {
            Some(junction) if editor.op(node) == Op::Br => pending.extend(split_branch(editor, node, junction)),
            Some(junction) => pending.extend(split_select(editor, node, junction)),
            None => {}
        }
    }
}

fn add_preheaders(editor: &mut Editor, analyses: &mut Analyses) {
    let (cfg, forest) = (analyses.cfg(editor), analyses.loops(editor));
    for index in (0..forest.loops.len()).filter(|&index| forest.preheader(&cfg, index).is_none()) {
        let header = cfg.blocks[forest.loops[index].header];
        let source = |edge: &Use| cfg.index(editor.block_of(edge.user));
        let mut entering: Vec<Use> =
            editor.incoming_edges(header).filter(|edge| !forest.contains(index, source(edge))).collect();
        entering.sort_by_key(|edge| (source(edge), edge.index));
        let reason = because!("the loop at {} gets a preheader, where its constants can be built once", header);
        let name = format!("{}.preheader", editor.name(header));
        split_predecessors(&mut editor.rewrite(header, reason), header, &entering, &name);
    }
}

/// `first && second`, or `first || second`.
struct Junction {
    node: NodeId,
    is_and: bool,
    first: Value,
    second: Value,
}

impl Junction {
    /// The junction that the branch or select `user` decides on, and that nothing else needs.
    fn under(graph: &Graph, user: NodeId) -> Option<Junction> {
        let decides = matches!(graph.op(user), Op::Br | Op::Select) && graph.operand_count(user) == 3;
        let node = decides.then(|| graph.input(user, 0))?.node()?;
        let is_own = graph.ty(node) == Type::I1 && graph.has_one_use(node) && graph.parent(node) == graph.parent(user);
        if !is_own || graph.input(user, 1) == graph.input(user, 2) {
            return None;
        }
        let input = |index: usize| graph.input(node, index);
        let (is_and, second) = match graph.op(node) {
            op @ (Op::And | Op::Or) => (op == Op::And, input(1)),
            Op::Select if input(2).unsigned() == Some(0) => (true, input(1)),
            Op::Select if input(1).unsigned() == Some(1) => (false, input(2)),
            _ => return None,
        };
        Some(Junction { node, is_and, first: input(0), second })
    }
}

/// Returns the two branches.
fn split_branch(
    editor: &mut Editor,
    branch: NodeId,
    Junction { node, is_and, first, second }: Junction,
) -> [NodeId; 2] {
    let (block, undecided) = (editor.block_of(branch), if is_and { 1 } else { 2 });
    let targets = [1, 2].map(|index| editor.input(branch, index).node().expect("a target is a block"));
    let name = format!("{}.{}", editor.name(block), if is_and { "and" } else { "or" });
    let reason = because!("{} tests {} and then {}, so that neither has to become 0 or 1", branch, first, second);
    let mut rewrite = editor.rewrite(branch, reason);
    let middle = rewrite.create(Place::After(block), NewNode::block().named(&name));
    let next = rewrite.create(Place::EndOf(middle), NewNode::branch(second, targets[0], targets[1]));
    rewrite.set_input(branch, 0, first);
    rewrite.set_input(branch, undecided, middle);
    rewrite.erase_for(node, Some(next));
    for input in phi_inputs_from(&rewrite, block).collect::<Vec<_>>() {
        match rewrite.block_of(input.phi) == targets[undecided - 1] {
            true => rewrite.set_input(input.phi, input.index + 1, middle),
            false => rewrite.add_incoming(input.phi, input.value, middle),
        }
    }
    [branch, next]
}

/// Returns the two selects.
fn split_select(
    editor: &mut Editor,
    select: NodeId,
    Junction { node, is_and, first, second }: Junction,
) -> [NodeId; 2] {
    let reason =
        because!("{} chooses by {} and then by {}, so that neither has to become 0 or 1", select, second, first);
    let mut rewrite = editor.rewrite(select, reason);
    let choices = [1, 2].map(|index| rewrite.input(select, index));
    let inner = NewNode::like(rewrite.traits(select)).operand(second).operands(choices).named_after(select);
    let inner = rewrite.create(Place::Before(select), inner);
    rewrite.set_input(select, 0, first);
    rewrite.set_input(select, if is_and { 1 } else { 2 }, inner);
    rewrite.erase_for(node, Some(inner));
    [select, inner]
}
