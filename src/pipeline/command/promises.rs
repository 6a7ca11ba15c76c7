//! Our passes have marked functions and globals with what they proved. A command knows nothing of that, so what it
//! has touched is proved again, and loses the marks that no longer hold.

use super::adopt::Adoption;
use crate::analysis::{Analyses, callees_first};
use crate::ir::attribute::PROMISES;
use crate::ir::{Const, Editor, Flags, Graph, NodeId, Op, Set, Value, because};
use crate::passes::{function_attrs, globals_aa};

/// The module must be valid.
pub fn recheck(editor: &mut Editor, Adoption { edited, .. }: &Adoption) {
    if edited.is_empty() {
        return;
    }
    let (mut doubted, functions) = (edited.clone(), editor.defined_functions().collect::<Vec<_>>());
    for component in callees_first(editor, &functions) {
        let uses_doubted = |node| editor.symbols_in(node).iter().any(|symbol| doubted.contains(symbol));
        if !component.iter().any(|&it| doubted.contains(&it) || editor.body(it).any(uses_doubted)) {
            continue;
        }
        for &function in &component {
            // The members of a cycle would vouch for each other, and the proofs need SSA form.
            let can_prove = component.len() == 1
                && editor.variables(function).next().is_none()
                && !editor.flags(function).contains(Flags::WEAK)
                && editor.body(function).all(|node| !editor.op(node).is_opaque());
            let mut lost = editor.flags(function) & PROMISES;
            if can_prove && !lost.is_empty() {
                lost -= function_attrs::prove(editor, &mut Analyses::new(function)).0;
            }
            if !lost.is_empty() {
                let reason = because!("after the command, not all that {} promised can be proved", function);
                editor.rewrite(function, reason).change(function, |traits| traits.flags -= lost);
                doubted.insert(function);
            }
        }
    }
    let passed = handed_on(editor);
    let is_exposed = |&it: &NodeId| passed.contains(&it) || !editor.flags(it).contains(Flags::INTERNAL);
    let marked = editor.globals().filter(|&it| editor.flags(it).contains(Flags::NEVER_PASSED));
    for global in marked.filter(is_exposed).collect::<Vec<_>>() {
        let reason = because!("after the command, an argument may point into {}", global);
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
