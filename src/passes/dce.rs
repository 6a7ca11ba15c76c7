//! Dead code elimination: erases each instruction that has no user and no effect, and then whatever only it used.
//!
//! Like LLVM's `dce`, it leaves a cycle of instructions that only use each other.

use crate::analysis::Analyses;
use crate::ir::{Editor, Graph, NodeId, Op, Reason, Type, because};

pub fn run(editor: &mut Editor, analyses: &mut Analyses) {
    let all: Vec<NodeId> = editor.body(analyses.function()).collect();
    let mut pending = all.clone();
    while let Some(node) = pending.pop() {
        if is_dead(editor, node) {
            pending.extend(editor.inputs(node).filter_map(|input| input.node()));
            editor.rewrite(node, because!("nothing uses {}, and it has no effect", node)).erase(node);
        }
    }
    for node in all {
        if let Some(reason) = why_it_stays(editor, node) {
            editor.note(node, reason);
        }
    }
}

/// Only for an instruction that looks dead. Nobody expects a call of the library to go.
fn why_it_stays(graph: &Graph, node: NodeId) -> Option<Reason> {
    let only_user = |node: NodeId| graph.uses(node).next().filter(|_| graph.has_one_use(node)).map(|it| it.user);
    let is_unused = graph.is_live(node) && graph.ty(node) != Type::VOID && !graph.is_used(node);
    match graph.op(node) {
        Op::Load if is_unused => Some(because!("nothing uses {}, but it is volatile", node)),
        Op::Call if is_unused => {
            let callee = graph.callee(node).filter(|&it| graph.entry(it).is_some())?;
            let effect =
                if graph.writes_memory(node) { "write to memory or do input or output" } else { "never return" };
            Some(because!("nothing uses {}, but {} may {}", node, callee, effect))
        }
        Op::Phi => {
            let user = only_user(node).filter(|&it| only_user(it) == Some(node) && !graph.has_effect(it))?;
            Some(because!("{} and {} only use each other, but it takes adce to see that", node, user))
        }
        _ => None,
    }
}

pub fn is_dead(graph: &Graph, node: NodeId) -> bool {
    graph.is_live(node) && graph.op(node).is_instruction() && !graph.is_used(node) && !graph.has_effect(node)
}
