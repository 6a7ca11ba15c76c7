//! Scalar replacement of aggregates: a struct or array on the stack that is only ever accessed at constant offsets is
//! split into one slot for each piece, which `mem2reg` can then promote.
//!
//! `survey` finds the accesses, `partition` chooses the pieces, and `split` rewrites each access in terms of them.
//! Needs what `mem2reg` needs; keeps the CFG.

mod partition;
mod split;
mod survey;

use super::mem2reg;
use crate::analysis::Analyses;
use crate::ir::{Editor, Map, NodeId, Op, Reason, because};

/// Promoting a piece that held the address of another aggregate frees that one for the next round.
const MOST_ROUNDS: usize = 6;

pub fn run(editor: &mut Editor, analyses: &mut Analyses) {
    let function = analyses.function();
    let mut allocas: Vec<NodeId> = editor.body(function).filter(|&node| editor.op(node) == Op::Alloca).collect();
    let (mut obstacles, mut has_setjmp) = (Map::<NodeId, Reason>::default(), None);
    for _ in 0..MOST_ROUNDS {
        let (count, mut promotable) = (allocas.len(), Vec::new());
        allocas.retain(|&alloca| {
            if mem2reg::obstacle(editor, alloca).is_none() {
                promotable.push(alloca);
                return false;
            }
            let plan = survey::survey(editor, alloca).and_then(|found| {
                if *has_setjmp.get_or_insert_with(|| editor.calls_setjmp(function)) {
                    return Err(because!("{} is not split: it may be read after `setjmp` returns again", alloca));
                }
                Ok((partition::partition(editor, alloca, &found.slices)?, found))
            });
            match plan {
                Ok((pieces, found)) => promotable.extend(split::split(editor, alloca, &found, &pieces)),
                Err(reason) => _ = obstacles.insert(alloca, reason),
            }
            editor.is_live(alloca)
        });
        if !promotable.is_empty() {
            mem2reg::promote(editor, analyses, &promotable);
        }
        if allocas.len() == count {
            break;
        }
    }
    for alloca in allocas {
        editor.note(alloca, obstacles.remove(&alloca).expect("each that is left has been tried"));
    }
}
