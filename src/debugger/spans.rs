//! From a place in the source to the nodes that came from it.

use std::ops::RangeInclusive;

use crate::ir::{Graph, NodeId, Op};
use crate::source::Span;

/// The nodes of the whole record that have a span, by where that starts and then by id.
pub struct Spans(Vec<(Span, NodeId)>);

impl Spans {
    pub fn new(graph: &Graph) -> Spans {
        let nodes = (1..).map_while(|number| graph.node_numbered(number));
        let nodes = nodes.filter(|&node| graph.op(node) != Op::Variable).map(|node| (graph.span(node), node));
        let mut spans: Vec<_> = nodes.filter(|(span, _)| !span.is_none()).collect();
        spans.sort_by_key(|(span, _)| span.start);
        Spans(spans)
    }

    pub fn starting_in(&self, offsets: RangeInclusive<u32>) -> impl Iterator<Item = (Span, NodeId)> + use<'_> {
        let start = self.0.partition_point(|(span, _)| span.start < *offsets.start());
        self.0[start..].iter().copied().take_while(move |(span, _)| span.start <= *offsets.end())
    }
}

/// Whether `node` is a global or is part of a function's definition, in the graph as it stands.
pub fn is_shown(graph: &Graph, node: NodeId) -> bool {
    graph.is_live(node) && graph.function_of(node).is_none_or(|function| graph.entry(function).is_some())
}
