//! Sends the edges into a block that holds nothing but phis and a jump straight to its target.

use super::{Simplifier, jump_target};
use crate::ir::{Graph, Map, NodeId, Op, Use, Value, because};
use crate::passes::edges::{PhiInput, phi_inputs_from};

/// Past this many phis in its target, an empty block where edges meet stays: each edge would add an input to each.
const MOST_WIDENED_PHIS: usize = 16;

pub fn bypass(simplifier: &mut Simplifier, empty: NodeId) -> Option<()> {
    let graph = &*simplifier.editor;
    let target = jump_target(graph, empty).filter(|_| only_passes_on(graph, empty))?;
    let inputs: Vec<PhiInput> = phi_inputs_from(graph, empty).collect();
    let edges: Vec<Use> = graph.incoming_edges(empty).collect();
    let predecessors: Vec<NodeId> = edges.iter().rev().map(|edge| graph.block_of(edge.user)).collect();
    let (&first, others) = predecessors.split_first()?;

    if !others.is_empty() && [empty, target].iter().any(|block| simplifier.headers.contains(block)) {
        return simplifier
            .decline(empty, because!("{} is empty but stays: it gives a loop one way in or round", empty));
    }
    // A phi tells edges apart only by the block that they come from.
    let may_go_there =
        |edge: &Use| graph.op(edge.user) == Op::Switch || graph.inputs(edge.user).any(|other| other == target.into());
    if !inputs.is_empty() && edges.iter().any(may_go_there) {
        let reason = because!("{} is empty but stays: the phis of {} tell their edges apart by it", empty, target);
        return simplifier.decline(empty, reason);
    }
    if !others.is_empty() && inputs.len() > MOST_WIDENED_PHIS {
        let reason = because!("{} is empty but stays: without it, {} phis would each grow", empty, inputs.len());
        return simplifier.decline(empty, reason);
    }

    let merged = graph.phis(empty).flat_map(|phi| graph.incoming(phi).map(move |(it, from)| ((phi.into(), from), it)));
    let merged: Map<(Value, NodeId), Value> = merged.collect();
    let along = |value: Value, from: NodeId| merged.get(&(value, from)).copied().unwrap_or(value);
    let reason = because!("{} only jumps to {}, so its predecessors can go there directly", empty, target);
    let mut rewrite = simplifier.editor.rewrite(empty, reason);
    edges.iter().rev().for_each(|edge| rewrite.set_input(edge.user, edge.index, target));
    for PhiInput { phi, index, value } in inputs {
        rewrite.set_input(phi, index, along(value, first));
        rewrite.set_input(phi, index + 1, first);
        others.iter().for_each(|&from| rewrite.add_incoming(phi, along(value, from), from));
    }
    rewrite.erase_for(empty, Some(target));
    Some(())
}

/// Whether all that `block` holds before its jump are phis that only feed those of its successor.
fn only_passes_on(graph: &Graph, block: NodeId) -> bool {
    let feeds_phi = |it: Use| graph.op(it.user) == Op::Phi && graph.block_of_use(it) == block;
    let is_idle = |node: NodeId| graph.op(node) == Op::Phi && graph.uses(node).all(feeds_phi);
    graph.last_instruction(block).and_then(|jump| graph.previous(jump)).is_none_or(is_idle)
        && graph.phis(block).all(is_idle)
}
