//! Which values an instruction reads and defines. A value is an instruction's result, an argument or a variable.

use smallvec::SmallVec;

use crate::ir::print::{READ_HOLE, WRITE_HOLE};
use crate::ir::{Detail, Graph, NodeId, Op, Value};

pub fn as_value(graph: &Graph, value: Value) -> Option<NodeId> {
    let is_value = |&it: &NodeId| graph.op(it).is_instruction() || matches!(graph.op(it), Op::Argument | Op::Variable);
    value.node().filter(|_| !value.is_chain()).filter(is_value)
}

/// What `node` reads where it stands. A phi reads nothing there, but at the ends of its predecessors.
pub fn reads(graph: &Graph, node: NodeId) -> impl Iterator<Item = NodeId> + '_ {
    let count = if graph.op(node) == Op::Phi { 0 } else { usize::MAX };
    let (count, in_text) = match graph.detail(node) {
        Detail::Verbatim { text, .. } if count > 0 => (0, reads_in_text(graph, node, graph.text(text))),
        _ => (count, SmallVec::new()),
    };
    let values = graph.operands(node).take(count).filter(|it| !it.role.writes()).map(|it| it.value);
    values.chain(in_text).filter_map(|value| as_value(graph, value))
}

/// In a dump, a note for a debugger reads nothing, nor does a register marked `undef`. One that is written in part is
/// read too.
fn reads_in_text(graph: &Graph, node: NodeId, text: &str) -> SmallVec<[Value; 2]> {
    if text.starts_with("#dbg_") || graph.mnemonic(node).starts_with("DBG_") || text.contains("(metadata ") {
        return SmallVec::new();
    }
    let nodes = |writes| graph.operands(node).filter(move |it| it.role.writes() == writes && it.value.node().is_some());
    let is_defined = |at: usize| !text[..at].ends_with("undef ");
    let read = text.match_indices(READ_HOLE).zip(nodes(false)).filter(|((at, _), _)| is_defined(*at));
    let is_part = |at: usize| is_defined(at) && text[at + 1..].starts_with('.');
    let kept = text.match_indices(WRITE_HOLE).zip(nodes(true)).filter(|((at, _), _)| is_part(*at));
    read.chain(kept).map(|(_, operand)| operand.value).collect()
}

/// The variables that `node` assigns, and `node` itself if it has a result of its own.
pub fn defines(graph: &Graph, node: NodeId) -> impl Iterator<Item = NodeId> + '_ {
    let assigned = graph.operands(node).filter(|it| it.role.writes()).filter_map(|it| it.value.node());
    let is_own = graph.results(node).next().is_some() && (assigned.clone().next().is_none() || graph.is_used(node));
    assigned.chain(is_own.then_some(node))
}
