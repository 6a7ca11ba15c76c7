//! loop-deletion: erases a loop that does nothing and is sure to end, and the back edge of one that turns only once.

use super::reshape_each;
use crate::analysis::evolution::Evolution;
use crate::analysis::{Analyses, SimpleLoop};
use crate::ir::{Const, Editor, Graph, NewNode, NodeId, Op, Value, because};
use crate::passes::edges::{phi_inputs_from, remove_phi_inputs};

pub fn run(editor: &mut Editor, analyses: &mut Analyses) {
    reshape_each(editor, analyses, |editor, it| delete(editor, it).or_else(|| cut_back_edge(editor, it)).is_some());
}

fn delete(editor: &mut Editor, it: &SimpleLoop) -> Option<()> {
    let is_idle = |node| matches!(editor.op(node), Op::Br | Op::Switch) || !editor.has_effect(node);
    let (_, exit) = it.exits().next()?;
    if !it.instructions(editor).all(is_idle) || it.exits().any(|(_, other)| other != exit) {
        return None;
    }
    let results: Vec<_> = editor.phis(exit).map(|phi| Some((phi, result(editor, it, phi)?))).collect::<Option<_>>()?;
    if !it.is_flat() {
        editor.note(it.header, because!("it does nothing, but stays: a loop within it may be endless"));
        return None;
    }
    let trip = Evolution::new(it).trip(editor).map_err(|why| editor.note(it.header, why)).ok()?;

    let (jump, entering) = (editor.terminator(it.preheader)?, phi_inputs_from(editor, it.preheader).collect());
    let reason =
        because!("the loop at {} has no effect and no result, and {} is sure to end it", it.header, trip.compare);
    let mut rewrite = editor.rewrite(it.header, reason);
    remove_phi_inputs(&mut rewrite, entering);
    rewrite.replace_with(jump, NewNode::jump(exit));
    results.into_iter().for_each(|(phi, value)| rewrite.add_incoming(phi, value, it.preheader));
    Some(())
}

/// What a phi in the exit is, if that does not depend on the loop or does not matter.
fn result(graph: &Graph, it: &SimpleLoop, phi: NodeId) -> Option<Value> {
    let first = graph.input(phi, 0);
    let is_fixed = it.is_invariant(graph, first) && graph.incoming(phi).all(|(value, _)| value == first);
    is_fixed.then_some(first).or_else(|| (!graph.is_used(phi)).then(|| Const::Undef(graph.ty(phi)).into()))
}

fn cut_back_edge(editor: &mut Editor, it: &SimpleLoop) -> Option<()> {
    let trip = Evolution::new(it).trip(editor).ok().filter(|trip| trip.most == 0)?;
    let staying =
        phi_inputs_from(editor, trip.exiting).filter(|input| editor.block_of(input.phi) == trip.stay).collect();
    let branch = editor.terminator(trip.exiting)?;
    let reason = because!("{} ends the loop at {} in its first turn, so it is no loop", trip.compare, it.header);
    let mut rewrite = editor.rewrite(branch, reason);
    remove_phi_inputs(&mut rewrite, staying);
    rewrite.replace_with(branch, NewNode::jump(trip.exit));
    Some(())
}
