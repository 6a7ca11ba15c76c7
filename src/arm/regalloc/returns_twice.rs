//! Calls of `setjmp` and its kin return a second time, along an edge that the CFG does not show.
//!
//! `longjmp` brings back the callee-saved registers, but not the frame. A variable that coalescing made of several
//! values may by then have had its spill slot overwritten with a later one. So each such variable crosses the call in
//! one of its own, which nothing else writes.

use crate::analysis::Analyses;
use crate::arm::liveness::{self, Line, POINTS, Point, containing};
use crate::ir::{Editor, NewNode, Op, Place, because};

/// Tells whether the function has such a call. If so its slots cannot be shared: one that looks dead may be read again.
pub fn protect_variables(editor: &mut Editor, analyses: &mut Analyses) -> bool {
    let function = analyses.function();
    if !editor.calls_setjmp(function) {
        return false;
    }
    let line = Line::new(editor, analyses);
    let mut intervals = liveness::intervals(editor, &line, |variable| editor.register(variable).is_none());
    intervals.retain(|it| it.mentions.iter().filter(|it| it.writes).count() > 1);
    for (index, &call) in line.nodes.iter().enumerate() {
        if !editor.returns_twice(call) {
            continue;
        }
        let just_after = POINTS * (index as Point + 1) - 1;
        let crossing = intervals.iter().filter(|it| containing(&it.ranges, just_after).is_some());
        for variable in crossing.map(|it| it.variable) {
            let reason =
                because!("{} may return again after {} has changed, so a copy keeps its value", call, variable);
            let (ty, mut rewrite) = (editor.ty(variable), editor.rewrite(call, reason));
            let kept = rewrite.create(Place::EndOf(function), NewNode::new(Op::Variable, ty).named_after(variable));
            rewrite.create(Place::Before(call), NewNode::copy(ty, kept, variable));
            rewrite.create(Place::After(call), NewNode::copy(ty, variable, kept));
        }
    }
    true
}
