//! A plugin may give a function an effect that it had promised not to have. Later passes would then drop or merge
//! calls of it, so the promises that no longer hold are taken back, from it and from its callers.

use std::collections::BTreeSet;

use crate::analysis::{Analyses, verify_function};
use crate::ir::attribute::PROMISES;
use crate::ir::{Editor, Flags, NodeId, Op, Step, Type, because};
use crate::passes::{function_attrs, globals_aa};
use crate::pipeline::global_marks;

/// Looks at the functions whose calls or accesses have been edited since `begin`.
pub fn recheck(editor: &mut Editor, begin: Step) {
    let edited = (begin + 1..=editor.journal().last_step()).map(|step| editor.journal().edit(step).node());
    let edited: Vec<NodeId> = edited.collect();
    let moves_pointer = |&node: &NodeId| {
        let mut inputs = editor.inputs(node).enumerate().skip(usize::from(editor.op(node) == Op::Call));
        editor.is_live(node)
            && inputs.any(|(at, it)| editor.value_type(it) == Type::PTR && !globals_aa::only_accesses(editor, node, at))
    };
    let movers: BTreeSet<NodeId> =
        edited.iter().copied().filter(moves_pointer).filter_map(|it| editor.function_of(it)).collect();
    if !movers.is_empty() && movers.iter().all(|&function| verify_function(editor, function).is_empty()) {
        global_marks::recheck(editor);
    }
    let effects =
        edited.into_iter().filter(|&it| editor.is_live(it) && matches!(editor.op(it), Op::Call | Op::Load | Op::Store));
    let mut doubted: BTreeSet<NodeId> = effects.filter_map(|node| editor.function_of(node)).collect();
    while let Some(function) = doubted.pop_first() {
        let mut lost = editor.flags(function) & PROMISES;
        // The driver reports invalid IR, of which nothing can be proved.
        if lost.is_empty() || !verify_function(editor, function).is_empty() {
            continue;
        }
        if editor.variables(function).next().is_none() && !editor.flags(function).contains(Flags::WEAK) {
            lost -= function_attrs::prove(editor, &mut Analyses::new(function)).0;
        }
        if !lost.is_empty() {
            let reason = because!("after the plugin's edits, not all that {} promised can be proved", function);
            editor.rewrite(function, reason).change(function, |traits| traits.flags -= lost);
            doubted.extend(editor.uses(function).filter_map(|usage| editor.function_of(usage.user)));
        }
    }
}
