//! What the inliner must know of a function before it copies it.

use crate::analysis::alias::fixed_size;
use crate::ir::{Flags, Graph, Level, NodeId, Op, Passing, Reason, because};

pub struct Callee {
    /// Roughly in instructions. Counting stops past the limit, so a huge function costs each caller little.
    pub size: usize,
    /// What its `alloca`s hold.
    pub frame_bytes: u64,
    pub calls_itself: bool,
}

impl Callee {
    /// Fails with why no call of `function` can be inlined.
    pub fn survey(graph: &Graph, function: NodeId, limit: usize) -> Result<Callee, Reason> {
        if let Some(why) = fault_of_header(graph, function) {
            return Err(because!("{} is not inlined: {}", function, why));
        }
        let mut callee = Callee { size: 0, frame_bytes: 0, calls_itself: false };
        for node in graph.body(function) {
            let obstacle = |why: &'static str| Err(because!("{} is not inlined: its {} {}", function, node, why));
            match graph.op(node) {
                Op::Alloca => match fixed_size(graph, node) {
                    Some(bytes) => callee.frame_bytes = callee.frame_bytes.saturating_add(bytes),
                    None => return obstacle("takes stack as it runs, which only a return gives back"),
                },
                Op::Call if graph.returns_twice(node) => return obstacle("can return twice, as `setjmp` does"),
                Op::Call => callee.calls_itself |= graph.callee(node) == Some(function),
                op if op.is_opaque() => return obstacle("is not understood"),
                _ => {}
            }
            callee.size += size_of(graph, node);
            if callee.size > limit {
                break;
            }
        }
        Ok(callee)
    }
}

fn fault_of_header(graph: &Graph, function: NodeId) -> Option<&'static str> {
    let (flags, signature) = (graph.flags(function), graph.signature(function));
    let takes_copy = signature.params.iter().any(|param| matches!(param.passing, Passing::ByVal { .. }));
    let faults = [
        (flags.contains(Flags::NO_INLINE), "it is marked `noinline`"),
        (flags.contains(Flags::WEAK), "it is weak, so the linker may choose another definition"),
        (flags.contains(Flags::REFUSED) || graph.level(function) != Level::Ir, "it is no longer plain IR"),
        (graph.locals(function).next().is_some(), "it has variables, and so is not in SSA form"),
        (signature.variadic, "it is variadic, and `va_start` needs a real call"),
        (takes_copy, "it takes a struct `byval`, and it is the call that makes the copy"),
    ];
    faults.into_iter().find_map(|(applies, why)| applies.then_some(why))
}

pub fn size_of(graph: &Graph, node: NodeId) -> usize {
    match graph.op(node) {
        Op::Call => graph.operand_count(node),
        Op::Phi | Op::Switch => (graph.operand_count(node) / 4).max(1),
        _ => 1,
    }
}
