//! The two legalisers. `types` leaves only values that fit a register, and `operations` only operations that isel has
//! a pattern for. Both ask `target` about each node in turn, and then about the nodes that they made in its place.
//!
//! The DAG is well typed after every rewrite, thanks to *glue*. A node's users still get a value of the old type,
//! rebuilt from the legal parts by a `trunc`, a `dag.pair` or a `dag.vector`. When a user's turn comes it reaches
//! through the glue for the parts, and the glue goes with its last user.

mod builder;
mod division;
mod expand;
mod libcall;
mod overflow;
mod promote;
mod scalarise;
mod split;

use std::collections::VecDeque;

use super::target::{self, Action, Subject, Verdict};
use super::{Cpu, refusal};
use crate::analysis::Analyses;
use crate::ir::{Editor, Flags, Graph, NodeId, Op, Routine, Set, Type, Value, because, print};
use crate::passes::dce;
use crate::source::Diagnostic;
use builder::{Builder, Made};

/// How a node is rewritten: in words that follow its name, and in code.
type Method = (&'static str, fn(&mut Builder));

pub fn types(editor: &mut Editor, analyses: &mut Analyses, cpu: Cpu) -> Result<(), Diagnostic> {
    // On glue these flags state facts. In the input they are only promises, which a program may break.
    let promises = Flags::NUW | Flags::NSW;
    let is_suspect = |&node: &NodeId| editor.op(node) == Op::Trunc && editor.flags(node).intersects(promises);
    for node in editor.body(analyses.function()).filter(is_suspect).collect::<Vec<_>>() {
        let reason = because!("{} may yet cut off bits, so the promise that it does not is dropped", node);
        editor.rewrite(node, reason).change(node, |traits| traits.flags -= promises);
    }
    let is_due = |graph: &Graph, node: NodeId| !is_glue(graph, node) && target::type_verdict(graph, node).is_some();
    legalise(editor, analyses, cpu, is_due)
}

pub fn operations(editor: &mut Editor, analyses: &mut Analyses, cpu: Cpu) -> Result<(), Diagnostic> {
    legalise(editor, analyses, cpu, |_, _| true)
}

/// In reverse postorder a node comes after its operands, so it finds glue for each. Only a phi can come before, so
/// the nodes that take its inputs apart wait until the end.
fn legalise(
    editor: &mut Editor,
    analyses: &mut Analyses,
    cpu: Cpu,
    is_due: fn(&Graph, NodeId) -> bool,
) -> Result<(), Diagnostic> {
    let cfg = analyses.cfg(editor);
    let blocks = cfg.reverse_postorder.iter().map(|&block| cfg.blocks[block]);
    let mut queue: VecDeque<NodeId> = blocks.flat_map(|block| editor.instructions(block)).collect();
    let mut last_phi = None;
    while let Some(node) = queue.pop_front() {
        let is_due = editor.is_live(node) && is_due(editor, node);
        let Some(verdict) = is_due.then(|| target::verdict(editor, node, cpu)).flatten() else { continue };
        let unsupported = |ty: Type| format!("`{}` on {}", editor.op(node).name(), print::ty(editor, ty));
        let method = method(editor, node, verdict).map_err(|ty| refusal(editor, node, unsupported(ty)))?;
        if editor.op(node) == Op::Phi {
            let block = editor.block_of(node);
            let known = last_phi.filter(|&phi| editor.is_live(phi) && editor.block_of(phi) == block);
            last_phi = known.or_else(|| editor.phis(block).last());
        }
        let Made { here, on_edges } = apply(editor, node, verdict, method, last_phi);
        here.into_iter().rev().for_each(|made| queue.push_front(made));
        queue.extend(on_edges);
    }
    dce::run(editor, analyses);
    erase_dead_cycles(editor, analyses.function());
    Ok(())
}

/// Fails with a type that there is no way to get rid of.
fn method(graph: &Graph, node: NodeId, verdict: Verdict) -> Result<Method, Type> {
    let is_whole = |&input: &Value| {
        let is_glued = input.node().is_none_or(|it| is_glue(graph, it));
        !is_glued && graph.op(node) != Op::Phi && !target::has_registers(graph, graph.value_type(input))
    };
    if let Some(input) = graph.inputs(node).find(is_whole) {
        return Err(graph.value_type(input));
    }
    match (verdict.action, verdict.subject) {
        (Action::Scalarise, Subject::Type(ty)) => scalarise::method(graph, node).ok_or(ty),
        (Action::Split, _) => split::method(graph, node).ok_or(Type::I64),
        (Action::Promote(_), Subject::Type(_)) => Ok(promote::method(graph, node)),
        (Action::Call(_) | Action::CallMath, _) => Ok(("becomes a call", libcall::call)),
        _ => Ok(expand::method(graph, node)),
    }
}

fn apply(editor: &mut Editor, node: NodeId, verdict: Verdict, (how, build): Method, last_phi: Option<NodeId>) -> Made {
    let action = match (verdict.action, verdict.subject) {
        (Action::CallMath, Subject::Operation(target::Operation::Intrinsic(intrinsic))) => {
            Action::Call(Routine::Math(intrinsic, editor.ty(node)))
        }
        (action, _) => action,
    };
    let reason = match action {
        Action::Call(routine) => because!("{} {} of {}, by the row: {}", node, how, routine.symbol(), verdict.text),
        _ => because!("{} {}, by the row: {}", node, how, verdict.text),
    };
    let mut builder = Builder::new(editor, node, action, reason, last_phi);
    builder.rewrite.decided_at(verdict.location);
    build(&mut builder);
    builder.finish()
}

/// Whether `node` only rebuilds a value of an illegal type from the parts that stand for it.
fn is_glue(graph: &Graph, node: NodeId) -> bool {
    match graph.op(node) {
        Op::DagVector => true,
        Op::DagPair => graph.ty(node) == Type::I64,
        Op::Trunc => target::promotion(graph, graph.ty(node)) == Some(graph.value_type(graph.input(node, 0))),
        _ => false,
    }
}

/// Splitting a loop's counter leaves such a cycle, if nothing reads the high word.
fn erase_dead_cycles(editor: &mut Editor, function: NodeId) {
    let mut pending: Vec<NodeId> = editor.body(function).filter(|&node| editor.has_effect(node)).collect();
    let mut needed: Set<NodeId> = pending.iter().copied().collect();
    while let Some(node) = pending.pop() {
        let operands = editor.operands(node).filter_map(|operand| operand.value.node());
        pending.extend(operands.filter(|&it| editor.op(it).is_instruction() && needed.insert(it)));
    }
    let dead: Vec<NodeId> = editor.body(function).filter(|node| !needed.contains(node)).collect();
    let Some(&first) = dead.first() else { return };
    let reason = because!("{} is one of {} nodes whose results only go round a loop", first, dead.len());
    let mut rewrite = editor.rewrite(first, reason);
    dead.into_iter().rev().for_each(|node| rewrite.erase(node));
}
