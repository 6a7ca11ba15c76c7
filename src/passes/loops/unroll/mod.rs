//! loop-unroll: copies the body of an innermost loop. `full` leaves no loop, and `partial` one that tests less often.

mod full;
mod partial;

use super::copier::can_copy;
use super::reshape_each;
use crate::analysis::{Analyses, SimpleLoop};
use crate::ir::{Editor, Graph, NodeId, Op};

/// How much one run may add to a function, in the units of `cost`.
const MOST_GROWTH: usize = 1500;
/// A loop with more instructions than this is not looked at.
const MOST_INSTRUCTIONS: usize = 150;

pub fn run(editor: &mut Editor, analyses: &mut Analyses) {
    let mut room = MOST_GROWTH;
    reshape_each(editor, analyses, |editor, it| {
        let is_candidate = is_candidate(editor, it);
        let is_gone = is_candidate && full::unroll(editor, it, &mut room).is_some();
        if is_candidate && !is_gone {
            // A loop stays, so the one round it is no candidate, and needs no new round.
            partial::unroll(editor, it, &mut room);
        }
        is_gone
    });
}

pub fn run_full(editor: &mut Editor, analyses: &mut Analyses) {
    let mut room = MOST_GROWTH;
    reshape_each(editor, analyses, |editor, it| {
        is_candidate(editor, it) && full::unroll(editor, it, &mut room).is_some()
    });
}

fn is_candidate(graph: &Graph, it: &SimpleLoop) -> bool {
    it.is_innermost()
        && it.instructions(graph).nth(MOST_INSTRUCTIONS).is_none()
        && it.instructions(graph).all(|node| can_copy(graph, node))
        && it.is_flat()
}

/// Roughly how many machine instructions a copy of `node` takes.
fn cost(graph: &Graph, node: NodeId) -> usize {
    match graph.op(node) {
        Op::Phi => 0,
        Op::GetElementPtr | Op::Br => usize::from(graph.inputs(node).skip(1).filter_map(|it| it.node()).count() > 0),
        Op::Call if graph.has_effect(node) => 10,
        op if op.is_division() => 3,
        _ => 1,
    }
}
