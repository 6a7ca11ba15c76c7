//! Keeps phis in step with the CFG, for the passes that change it. A phi has one input for each edge into its block.

use std::cmp::Reverse;

use crate::ir::{Editor, Graph, NewNode, NodeId, Op, Place, Reason, Rewrite, Set, Use, Value};

/// The value that a phi takes along one edge, and the index of the operand that holds it.
#[derive(Clone, Copy)]
pub struct PhiInput {
    pub phi: NodeId,
    pub index: usize,
    pub value: Value,
}

/// The phi inputs along every edge out of `block`. They are found through its use list, so wide phis cost nothing.
pub fn phi_inputs_from(graph: &Graph, block: NodeId) -> impl Iterator<Item = PhiInput> + '_ {
    let mentions = graph.uses(block).filter(|mention| graph.op(mention.user) == Op::Phi);
    mentions.map(|it| PhiInput { phi: it.user, index: it.index - 1, value: graph.input(it.user, it.index - 1) })
}

/// Those along the edges from `block` to `target`, in the order of the phis' ids.
pub fn phi_inputs_along(graph: &Graph, block: NodeId, target: NodeId) -> Vec<PhiInput> {
    let mut inputs: Vec<PhiInput> =
        phi_inputs_from(graph, block).filter(|it| graph.block_of(it.phi) == target).collect();
    inputs.sort_by_key(|input| input.phi);
    inputs
}

/// A phi's value from each predecessor, once, however many edges lead from it.
pub fn inputs_of(graph: &Graph, phi: NodeId) -> Vec<(Value, NodeId)> {
    let mut seen = Set::default();
    graph.incoming(phi).filter(|&(_, from)| seen.insert(from)).collect()
}

pub fn remove_phi_inputs(rewrite: &mut Rewrite, mut inputs: Vec<PhiInput>) {
    // Removing an input moves the phi's last one, so work from the end.
    inputs.sort_by_key(|input| (input.phi, Reverse(input.index)));
    inputs.into_iter().for_each(|input| rewrite.remove_pair(input.phi, input.index));
}

/// Puts a jump to `target`, which is one of its successors, in the place of `branch`.
#[track_caller]
pub fn jump_instead(editor: &mut Editor, branch: NodeId, target: NodeId, reason: Reason) {
    // Each phi of the target keeps one input from this block; the other edges are gone.
    let mut kept = Set::default();
    let inputs = phi_inputs_from(editor, editor.block_of(branch));
    let lost = inputs.filter(|input| editor.block_of(input.phi) != target || !kept.insert(input.phi)).collect();
    let mut rewrite = editor.rewrite(branch, reason);
    remove_phi_inputs(&mut rewrite, lost);
    rewrite.replace_with(branch, NewNode::jump(target));
}

/// Leads `edges`, which are all of those from their blocks to `block`, through a new block called `name`. Gives the edge
/// from that to `block`.
pub fn split_predecessors(rewrite: &mut Rewrite, block: NodeId, edges: &[Use], name: &str) -> Use {
    let mut seen = Set::default();
    let sources: Vec<NodeId> = edges.iter().map(|it| rewrite.block_of(it.user)).filter(|&it| seen.insert(it)).collect();
    let last = *sources.last().expect("there is an edge to split");
    let middle = rewrite.create(Place::After(last), NewNode::block().named(name));
    let jump = rewrite.create(Place::EndOf(middle), NewNode::jump(block));
    edges.iter().for_each(|edge| rewrite.set_input(edge.user, edge.index, middle));

    let inputs = sources.iter().flat_map(|&from| phi_inputs_from(rewrite, from).map(move |input| (input, from)));
    let mut inputs: Vec<(PhiInput, NodeId)> = inputs.filter(|it| rewrite.block_of(it.0.phi) == block).collect();
    inputs.sort_by_key(|(input, _)| (input.phi, input.index));
    for moved in inputs.chunk_by(|one, next| one.0.phi == next.0.phi) {
        let (PhiInput { phi, index, value }, _) = moved[0];
        if moved.iter().any(|(input, _)| input.value != value) {
            let operands = moved.iter().flat_map(|&(input, from)| [input.value, from.into()]);
            let merged = NewNode::new(Op::Phi, rewrite.ty(phi)).operands(operands).named_after(phi);
            let merged = rewrite.create(Place::Before(jump), merged);
            rewrite.set_input(phi, index, merged);
        }
        rewrite.set_input(phi, index + 1, middle);
        remove_phi_inputs(rewrite, moved[1..].iter().map(|&(input, _)| input).collect());
    }
    Use { user: jump, index: 0, operand: block.into() }
}
