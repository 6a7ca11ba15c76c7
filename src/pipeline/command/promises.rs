//! Our passes have marked functions and globals with what they proved. A command knows nothing of that, so what it
//! has touched is proved again, and loses the marks that no longer hold.

use super::adopt::Adoption;
use crate::analysis::{Analyses, callees_first};
use crate::ir::attribute::PROMISES;
use crate::ir::{Editor, Flags, because};
use crate::passes::function_attrs;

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
    crate::pipeline::global_marks::recheck(editor);
}
