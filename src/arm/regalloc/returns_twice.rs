//! Calls of `setjmp` and its kin return a second time, along an edge that the CFG does not show.
//!
//! `longjmp` brings back the callee-saved registers, but not the frame. A variable that coalescing made of several
//! values may by then have had its spill slot overwritten with a later one. So each such variable crosses the call in
//! one of its own, which nothing else writes.

use crate::analysis::Cfg;
use crate::arm::liveness::{Liveness, POINTS};
use crate::ir::{Editor, Graph, NewNode, NodeId, Op, Place, because};

const NAMES: [&str; 5] = ["setjmp", "sigsetjmp", "vfork", "getcontext", "swapcontext"];

fn returns_twice(graph: &Graph, node: NodeId) -> bool {
    let callee = (graph.op(node) == Op::ArmCall).then(|| graph.callee(node)).flatten();
    callee.is_some_and(|callee| NAMES.contains(&graph.name(callee).trim_start_matches('_')))
}

pub fn protect_variables(editor: &mut Editor, function: NodeId, cfg: &Cfg) {
    let calls: Vec<NodeId> = editor.body(function).filter(|&node| returns_twice(editor, node)).collect();
    if calls.is_empty() {
        return;
    }
    let Liveness { mut intervals, points } = Liveness::new(editor, cfg);
    intervals
        .retain(|it| editor.register(it.variable).is_none() && it.mentions.iter().filter(|it| it.writes).count() > 1);
    for call in calls {
        let just_after = points[&call] + POINTS - 1;
        let crossing = intervals.iter().filter(|it| it.ranges.iter().any(|range| range.contains(&just_after)));
        for variable in crossing.map(|it| it.variable) {
            let reason =
                because!("{} may return again after {} has changed, so a copy keeps its value", call, variable);
            let (ty, mut rewrite) = (editor.ty(variable), editor.rewrite(call, reason));
            let kept = rewrite.create(Place::EndOf(function), NewNode::new(Op::Variable, ty).named_after(variable));
            rewrite.create(Place::Before(call), NewNode::copy(ty, kept, variable));
            rewrite.create(Place::After(call), NewNode::copy(ty, variable, kept));
        }
    }
}
