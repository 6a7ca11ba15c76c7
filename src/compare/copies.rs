//! The copies that stand for a module's phis: which they are, and whether another order could mend them.

use crate::analysis::Cfg;
use crate::interp::sandbox::{Hazard, Route};
use crate::ir::{Graph, Map, NodeId, Op, Set};

/// Whether `graph` has copies, to variables or to memory, that may stand for phis of `original`.
pub fn has_copies_for_phis(original: &Graph, graph: &Graph) -> bool {
    graph.has_variables() || !stores_for_phis(original, graph).is_empty()
}

/// A front end stores to its locals too, so stores count only if phis have gone, and from loops, where the harm is done.
pub fn stores_for_phis(original: &Graph, graph: &Graph) -> Set<NodeId> {
    if phis_of_loops(original) <= phis_of_loops(graph) {
        return Set::default();
    }
    let nodes = graph.defined_functions().flat_map(|function| graph.body(function));
    let users = nodes.filter(|&node| is_variable_in_memory(graph, node)).flat_map(|alloca| graph.uses(alloca));
    users.map(|it| it.user).filter(|&user| graph.op(user) == Op::Store).collect()
}

fn phis_of_loops(graph: &Graph) -> usize {
    let count = |function| {
        let cfg = Cfg::new(graph, function);
        let headers: Set<NodeId> = cfg.retreating_edges().into_iter().map(|(_, to)| cfg.blocks[to]).collect();
        headers.into_iter().flat_map(|header| graph.phis(header)).count()
    };
    graph.defined_functions().map(count).sum()
}

/// Whether `node` is the `alloca` of a scalar that only its own loads and stores can reach.
fn is_variable_in_memory(graph: &Graph, node: NodeId) -> bool {
    let accessed = |access| match graph.op(access) {
        Op::Store => graph.value_type(graph.input(access, 0)),
        _ => graph.ty(access),
    };
    graph.op(node) == Op::Alloca
        && graph.detail_type(node).is_some_and(|ty| {
            ty.is_scalar()
                && graph
                    .uses(node)
                    .all(|it| graph.plain_address_operand(it.user) == Some(it.index) && accessed(it.user) == ty)
        })
}

/// Whether `reader`, which should come before `copy` in their block, must also come after it. Every other instruction
/// keeps the values that it reads, or gets the old ones if `repairs` says so.
pub fn form_cycle(graph: &Graph, copy: NodeId, reader: NodeId, repairs: &[Hazard]) -> bool {
    let mut followers: Map<NodeId, Vec<NodeId>> = Map::default();
    let mut order = |first, second| followers.entry(first).or_default().push(second);
    let (mut writers, mut readers) = (Map::default(), Map::<NodeId, Vec<NodeId>>::default());
    for node in graph.instructions(graph.block_of(copy)) {
        for value in graph.inputs(node).filter_map(|value| value.node()) {
            match writers.get(&value) {
                Some(&copy) if repairs.contains(&Hazard { copy, route: Route::Within(node) }) => order(node, copy),
                Some(&writer) => order(writer, node),
                None => {}
            }
            readers.entry(value).or_default().push(node);
        }
        let written = graph.assigned_variable(node).unwrap_or(node);
        let earlier = readers.remove(&written).into_iter().flatten().chain(writers.insert(written, node));
        earlier.for_each(|earlier| order(earlier, node));
    }
    let mut pending = vec![copy];
    while let Some(node) = pending.pop() {
        if node == reader {
            return true;
        }
        pending.extend(followers.remove(&node).unwrap_or_default());
    }
    false
}
