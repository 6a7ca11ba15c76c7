//! Replaces a branch that only picks values by `select`s, and runs the little that its arms compute either way.

use super::{Fork, Simplifier, jump_target};
use crate::ir::{Flags, Graph, NewNode, NodeId, Op, Place, Type, because};
use crate::passes::edges::{PhiInput, phi_inputs_along, remove_phi_inputs};

/// Past this many selects, the branch is cheaper.
const MOST_SELECTS: usize = 2;

pub fn make_selects(simplifier: &mut Simplifier, block: NodeId) -> Option<()> {
    let graph = &*simplifier.editor;
    let Fork { branch, condition, targets } = Fork::ending(graph, block)?;
    let leads_to = targets.map(|arm| jump_target(graph, arm).filter(|_| graph.only_edge_into(arm).is_some()));
    // The blocks from which the two ways reach the join: a diamond, or a triangle.
    let (join, sources) = match leads_to {
        [Some(one), Some(other)] if one == other => (one, targets),
        [Some(join), _] if join == targets[1] => (join, [targets[0], block]),
        [_, Some(join)] if join == targets[0] => (join, [block, targets[1]]),
        _ => return None,
    };
    let arms = sources.into_iter().filter(|&arm| arm != block);
    let work = arms.clone().flat_map(|arm| graph.instructions(arm)).filter(|&node| graph.op(node) != Op::Br);
    let work: Vec<NodeId> = work.take(simplifier.most_speculated + 1).collect();
    let [if_true, if_false] = sources.map(|source| phi_inputs_along(graph, source, join));
    let differing: Vec<_> = if_true.iter().zip(&if_false).filter(|(one, other)| one.value != other.value).collect();

    if let Some((node, fault)) = work.iter().find_map(|&node| Some((node, obstacle(graph, node)?))) {
        // Nobody expects a `select` where no value is picked.
        differing.first()?;
        return simplifier.decline(branch, because!("{} does not become a `select`: {} {}", branch, node, fault));
    }
    if work.len() > simplifier.most_speculated || differing.len() > MOST_SELECTS {
        return simplifier.decline(branch, because!("{} stays: doing the work of both ways would cost more", branch));
    }
    if differing.iter().any(|(input, _)| !graph.ty(input.phi).is_scalar()) {
        return None;
    }
    if let Some((input, _)) = differing.iter().find(|it| is_tested_next(graph, [*it.0, *it.1], join))
        && !simplifier.headers.contains(&join)
        && !work.is_empty()
    {
        let reason =
            because!("{} stays: {} branches on {} at once, which suits jump-threading", branch, join, input.phi);
        return simplifier.decline(branch, reason);
    }

    let reason = match work.is_empty() {
        true => because!("the branch on {} only picks values for the phis of {}, as `select` can", condition, join),
        false => {
            because!("what the branch on {} guards is cheap and safe, so `select` can pick for {}", condition, join)
        }
    };
    let mut rewrite = simplifier.editor.rewrite(branch, reason);
    rewrite.also_from(differing.iter().map(|(input, _)| input.phi));
    for node in work {
        rewrite.move_to(node, Place::Before(branch));
        // Its promises may have rested on the branch.
        rewrite.change(node, |traits| traits.flags = Flags::empty());
    }
    for (&PhiInput { phi, index, value }, other) in differing {
        let select = NewNode::new(Op::Select, rewrite.ty(phi)).operands([condition, value, other.value]);
        let select = rewrite.create(Place::Before(branch), select.named_after(phi));
        rewrite.set_input(phi, index, select);
    }
    if_true.iter().for_each(|input| rewrite.set_input(input.phi, input.index + 1, block));
    remove_phi_inputs(&mut rewrite, if_false);
    rewrite.replace_with(branch, NewNode::jump(join));
    arms.for_each(|arm| rewrite.erase(arm));
    Some(())
}

/// Why `node` should not run when its result is not wanted.
fn obstacle(graph: &Graph, node: NodeId) -> Option<&'static str> {
    let op = graph.op(node);
    let is_word = |ty: Type| ty == Type::PTR || ty.int_bits().is_some_and(|bits| bits <= 32);
    let is_simple =
        op.is_int_binary() || matches!(op, Op::ICmp | Op::Select | Op::ZExt | Op::SExt | Op::Trunc | Op::GetElementPtr);
    match op {
        _ if graph.has_effect(node) => Some("has an effect"),
        Op::Load => Some("loads from an address that may be valid only there"),
        _ if op.is_division() && graph.input(node, 1).constant().is_none() => Some("might divide by zero"),
        _ if is_simple && !op.is_division() && is_word(graph.ty(node)) => None,
        _ => Some("is too dear to run in vain"),
    }
}

/// Whether a phi takes a constant along one of two edges, and its block ends by testing it.
fn is_tested_next(graph: &Graph, inputs: [PhiInput; 2], join: NodeId) -> bool {
    let Some(Fork { condition, .. }) = Fork::ending(graph, join) else { return false };
    let compare = graph.made_by(condition, Op::ICmp).filter(|&it| graph.input(it, 1).constant().is_some());
    compare.map_or(condition, |it| graph.input(it, 0)) == inputs[0].phi.into()
        && inputs.iter().any(|input| input.value.constant().is_some())
}
