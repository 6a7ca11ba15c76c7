//! `globals-aa` marks the globals that no argument points into. A pass from outside knows nothing of that.

use std::collections::BTreeSet;

use crate::ir::{Const, Editor, Flags, Graph, NodeId, Op, Set, Value, because};
use crate::passes::globals_aa;

/// Takes the mark from each global that may be handed to a function now. Only the `doubted` functions and globals can
/// have begun to hand one on.
pub fn recheck(editor: &mut Editor, doubted: &BTreeSet<NodeId>) {
    let exported = doubted.iter().copied().filter(|&it| !editor.flags(it).contains(Flags::INTERNAL));
    let exposed = handed_on(editor, doubted).into_iter().chain(exported);
    let is_marked = |&it: &NodeId| editor.op(it) == Op::Global && editor.flags(it).contains(Flags::NEVER_PASSED);
    for global in exposed.filter(is_marked).collect::<BTreeSet<_>>() {
        let reason = because!("after this pass, an argument may point into {}", global);
        editor.rewrite(global, reason).change(global, |traits| traits.flags -= Flags::NEVER_PASSED);
    }
}

/// The nodes whose value may get to an argument by way of `symbols`. Unlike `globals-aa`, this sees through the phis
/// that `loop-reduce` has made since, so that a mark is not lost for their sake.
fn handed_on(graph: &Graph, symbols: &BTreeSet<NodeId>) -> Set<NodeId> {
    let derives = |node| {
        matches!(graph.op(node), Op::GetElementPtr | Op::Phi | Op::Select) && graph.assigned_variable(node).is_none()
    };
    let having = |op: Op| symbols.iter().copied().filter(move |&symbol| graph.op(symbol) == op);
    let mut pending: Vec<Value> = having(Op::Global).flat_map(|global| graph.inputs(global)).collect();
    for node in having(Op::Function).flat_map(|function| graph.body(function)).filter(|&node| !derives(node)) {
        let inputs = graph.inputs(node).enumerate();
        pending.extend(inputs.filter(|it| !globals_aa::only_accesses(graph, node, it.0)).map(|it| it.1));
    }
    let mut reached = Set::default();
    while let Some(value) = pending.pop() {
        match value {
            Value::Const(Const::Address { symbol, .. }) => _ = reached.insert(symbol),
            Value::Const(constant) => pending.extend(graph.elements(constant).iter().map(|&it| Value::from(it))),
            Value::Node(node) if reached.insert(node) && derives(node) => pending.extend(graph.inputs(node)),
            _ => {}
        }
    }
    reached
}
