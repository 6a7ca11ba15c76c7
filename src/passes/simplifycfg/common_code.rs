//! Moves what both arms of a branch do to before the branch, or to after they meet.

use super::{Fork, Simplifier, jump_target};
use crate::ir::{Flags, Graph, NewNode, NodeId, Op, Place, Traits, because};

/// How far into each arm a shared instruction is sought.
const MOST_DEPTH: usize = 6;

/// Whether two instructions do the same thing, if to different operands and with different promises.
fn are_alike(graph: &Graph, one: NodeId, other: NodeId) -> bool {
    let essence = |it: &Traits| (it.op, it.ty, it.detail, it.align_log2, it.flags & Flags::VOLATILE);
    essence(graph.traits(one)) == essence(graph.traits(other))
}

pub fn hoist(simplifier: &mut Simplifier, block: NodeId) -> Option<()> {
    let graph = &*simplifier.editor;
    let Fork { branch, condition, targets } = Fork::ending(graph, block)?;
    targets.iter().all(|&arm| graph.only_edge_into(arm).is_some()).then_some(())?;
    // Nothing passes an effect. An operand that the two share is in neither arm, so it is ready before the branch.
    let candidates = |arm: NodeId| {
        let early = graph.instructions(arm).take(MOST_DEPTH).take_while(|&node| !graph.has_effect(node));
        // A comparison is best left beside the branch that reads its flags.
        early.filter(|&node| !matches!(graph.op(node), Op::Phi | Op::Alloca | Op::ICmp | Op::FCmp))
    };
    let (kept, twin) = candidates(targets[0]).find_map(|one| {
        let is_twin = |&other: &NodeId| are_alike(graph, one, other) && graph.inputs(one).eq(graph.inputs(other));
        Some((one, candidates(targets[1]).find(is_twin)?))
    })?;
    let reason = because!("{} and {} are the same, and one runs whichever way {} goes", kept, twin, branch);
    let mut rewrite = simplifier.editor.rewrite(twin, reason);
    let promised = rewrite.flags(twin);
    rewrite.change(kept, |traits| traits.flags &= promised);
    let compare = condition.node().filter(|&it| {
        rewrite.next(it) == Some(branch) && rewrite.op(it) == Op::ICmp && rewrite.inputs(kept).all(|it| it != condition)
    });
    rewrite.move_to(kept, Place::Before(compare.unwrap_or(branch)));
    rewrite.replace(twin, kept);
    Some(())
}

/// Arms that end by storing to one address need only pick the value.
pub fn sink(simplifier: &mut Simplifier, block: NodeId) -> Option<()> {
    let graph = &*simplifier.editor;
    let Fork { targets, .. } = Fork::ending(graph, block)?;
    let join = jump_target(graph, targets[0]).filter(|&join| jump_target(graph, targets[1]) == Some(join))?;
    let last_store = |arm: NodeId| graph.previous(graph.terminator(arm)?).filter(|&it| graph.op(it) == Op::Store);
    let (one, other) = (last_store(targets[0])?, last_store(targets[1])?);
    let (address, values) = (graph.input(one, 1), [one, other].map(|store| graph.input(store, 0)));
    let ty = Some(graph.value_type(values[0])).filter(|&ty| ty.is_scalar() && ty == graph.value_type(values[1]))?;
    let is_same_place = are_alike(graph, one, other) && graph.input(other, 1) == address;
    (is_same_place && graph.incoming_edges(join).nth(2).is_none()).then_some(())?;

    let first = graph.instructions(join).find(|&node| graph.op(node) != Op::Phi)?;
    let reason = because!("both ways into {} end by storing to {}, so one store there will do", join, address);
    let mut rewrite = simplifier.editor.rewrite(one, reason);
    rewrite.also_from([other]);
    if values[0] != values[1] {
        let phi = NewNode::new(Op::Phi, ty).operands([values[0], targets[0].into(), values[1], targets[1].into()]);
        let phi = rewrite.create(Place::Before(first), phi.named("stored"));
        rewrite.set_input(one, 0, phi);
    }
    rewrite.move_to(one, Place::Before(first));
    rewrite.erase_for(other, Some(one));
    Some(())
}
