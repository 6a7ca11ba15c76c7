//! The passes that reshape loops. A *turn* is one run of a loop from its header to its back edge or to an exit.

mod builder;
mod copier;
pub mod deletion;
pub mod indvars;
pub mod reduce;
pub mod rotate;
mod twin;
pub mod unroll;
pub mod unswitch;

use super::dce::is_dead;
use super::unreachable::erase_unreachable;
use super::{lcssa, loop_simplify};
use crate::analysis::{Analyses, Cfg, SimpleLoop};
use crate::ir::{Editor, NodeId, Set, Value, because};

/// So many levels of a nest can go in one run of a pass.
const MOST_ROUNDS: usize = 4;

/// Offers each loop to `reshape`, which says whether it changed the CFG, and may leave blocks unreachable. The loop
/// round a changed one waits for the next round, with new analyses.
fn reshape_each(
    editor: &mut Editor,
    analyses: &mut Analyses,
    mut reshape: impl FnMut(&mut Editor, &SimpleLoop) -> bool,
) {
    let mut pending: Set<NodeId> = SimpleLoop::all(editor, analyses).iter().map(|it| it.header).collect();
    for _ in 0..MOST_ROUNDS {
        let (mut has_changed, mut waiting) = (false, Set::default());
        for it in SimpleLoop::all(editor, analyses) {
            if waiting.contains(&it.index) || (pending.remove(&it.header) && reshape(editor, &it)) {
                has_changed = true;
                waiting.extend(it.parent());
            }
        }
        if has_changed {
            erase_unreachable(editor, &Cfg::new(editor, analyses.function()));
            analyses.invalidate();
        }
        if waiting.is_empty() {
            return;
        }
        if loop_simplify::is_needed(editor, analyses) {
            loop_simplify::run(editor, analyses);
            analyses.invalidate();
        }
        lcssa::run(editor, analyses);
    }
}

/// Erases `value` if the loop computes it for nothing, and then whatever only that used.
fn erase_if_dead(editor: &mut Editor, it: &SimpleLoop, value: Value) {
    let mut pending: Vec<NodeId> = value.node().into_iter().collect();
    while let Some(node) = pending.pop() {
        if is_dead(editor, node) && it.defines(editor, node) {
            pending.extend(editor.inputs(node).filter_map(Value::node));
            editor.rewrite(node, because!("nothing uses {} any more", node)).erase(node);
        }
    }
}
