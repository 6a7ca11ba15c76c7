//! `globals-aa` marks the globals that no argument points into. A pass from outside knows nothing of that.

use crate::ir::{Const, Editor, Flags, Graph, NodeId, Op, Set, Value, because};
use crate::passes::globals_aa;

/// Takes the mark from each global that may be handed to a function now. The module must be valid.
pub fn recheck(editor: &mut Editor) {
    if !editor.globals().any(|global| editor.flags(global).contains(Flags::NEVER_PASSED)) {
        return;
    }
    let passed = handed_on(editor);
    let is_exposed = |&it: &NodeId| passed.contains(&it) || !editor.flags(it).contains(Flags::INTERNAL);
    let marked = editor.globals().filter(|&it| editor.flags(it).contains(Flags::NEVER_PASSED));
    for global in marked.filter(is_exposed).collect::<Vec<_>>() {
        let reason = because!("after this pass, an argument may point into {}", global);
        editor.rewrite(global, reason).change(global, |traits| traits.flags -= Flags::NEVER_PASSED);
    }
}

/// The nodes whose value may get to an argument. Unlike `globals-aa`, this sees through the phis that `loop-reduce`
/// has made since, so that a mark is not lost for their sake.
fn handed_on(graph: &Graph) -> Set<NodeId> {
    let derives = |node| {
        matches!(graph.op(node), Op::GetElementPtr | Op::Phi | Op::Select) && graph.assigned_variable(node).is_none()
    };
    let mut pending: Vec<Value> = graph.globals().flat_map(|global| graph.inputs(global)).collect();
    for node in graph.functions().flat_map(|function| graph.body(function)).filter(|&node| !derives(node)) {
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
