//! Finds the globals that no pointer argument can point into, and marks them for alias analysis, which sees only one
//! function at a time. A store through an argument then leaves them alone, as `a[i] = 0` does a global `n`.

use crate::analysis::alias::Transfer;
use crate::ir::{Const, Editor, Flags, Graph, NodeId, Op, Set, Value, because};

pub fn run(editor: &mut Editor) {
    let is_candidate =
        |&it: &NodeId| editor.flags(it) & (Flags::INTERNAL | Flags::CONSTANT | Flags::NEVER_PASSED) == Flags::INTERNAL;
    let candidates: Vec<NodeId> = editor.globals().filter(is_candidate).collect();
    if candidates.is_empty() {
        return;
    }
    let within_constants = taken_within_constants(editor);
    for global in candidates {
        if !within_constants.contains(&global) && stays_in_sight(editor, global) {
            let reason = because!("the address of {} is never handed on, so no argument points into it", global);
            editor.rewrite(global, reason).change(global, |traits| traits.flags |= Flags::NEVER_PASSED);
        }
    }
}

/// The globals whose address gets out by way of a constant, which no use list shows.
fn taken_within_constants(graph: &Graph) -> Set<NodeId> {
    let mut taken: Set<NodeId> = graph.globals().flat_map(|global| graph.symbols_in(global)).collect();
    for node in graph.functions().flat_map(|function| graph.body(function)) {
        for (index, value) in graph.inputs(node).enumerate() {
            match value {
                Value::Const(Const::Address { symbol, .. }) => {
                    let is_step = graph.op(node) == Op::GetElementPtr;
                    if !(if is_step { stays_in_sight(graph, node) } else { only_accesses(graph, node, index) }) {
                        taken.insert(symbol);
                    }
                }
                Value::Const(Const::Aggregate { .. }) => {
                    taken.extend(graph.symbols_in(node));
                    break;
                }
                _ => {}
            }
        }
    }
    taken
}

fn stays_in_sight(graph: &Graph, pointer: NodeId) -> bool {
    let mut pending = vec![pointer];
    while let Some(pointer) = pending.pop() {
        for at in graph.uses(pointer) {
            if graph.op(at.user) == Op::GetElementPtr {
                pending.push(at.user);
            } else if !only_accesses(graph, at.user, at.index) {
                return false;
            }
        }
    }
    true
}

/// Whether `node` lets no function of the module have the pointer that is its operand number `index`.
pub fn only_accesses(graph: &Graph, node: NodeId, index: usize) -> bool {
    match graph.op(node) {
        Op::Load | Op::ICmp => true,
        Op::Store => index == 1,
        Op::Call => {
            let is_library = graph.callee(node).is_some_and(|callee| graph.entry(callee).is_none());
            Transfer::of(graph, node).is_some()
                || (is_library && graph.callee_flags(node).contains(Flags::NO_CAPTURE | Flags::ONLY_THROUGH_ARGUMENTS))
        }
        _ => false,
    }
}
