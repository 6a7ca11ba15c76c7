//! The lines that answers and panes are made of. A node's line is printed only if it is shown.

use crate::ir::print::{self, Line, Tag};
use crate::ir::{Graph, NodeId, Op, Step};

#[derive(Clone, Debug)]
pub enum Row {
    Node(NodeId),
    Text(Line),
    /// A line about something that happened to a node at a step.
    Moment(Line, Step, NodeId),
}

impl Row {
    pub fn text(tag: Tag, text: impl std::fmt::Display) -> Row {
        let mut line = Line::default();
        line.push(tag, text);
        Row::Text(line)
    }

    pub fn line(&self, graph: &Graph) -> Line {
        match self {
            Row::Node(node) => numbered(graph, *node, &print::node(graph, *node)),
            Row::Text(line) | Row::Moment(line, ..) => line.clone(),
        }
    }

    /// As `line`, with nothing cut short.
    pub fn full_line(&self, graph: &Graph) -> Line {
        match self {
            Row::Node(node) => numbered(graph, *node, &print::node_in_full(graph, *node)),
            _ => self.line(graph),
        }
    }

    pub fn node(&self) -> Option<NodeId> {
        match *self {
            Row::Node(node) | Row::Moment(_, _, node) => Some(node),
            Row::Text(_) => None,
        }
    }
}

/// `text`, which is about `node`, after a column that holds its id.
pub fn numbered(graph: &Graph, node: NodeId, text: &Line) -> Line {
    let indent = usize::from(!matches!(graph.op(node), Op::Block | Op::Function | Op::Global));
    let mut line = Line::default();
    line.link(Tag::Id, node, node);
    let gap = id_width(graph) - line.text().len() + indent;
    line.plain(" ".repeat(gap)).append(text);
    line
}

/// The width of the column of ids, with the space after it.
pub fn id_width(graph: &Graph) -> usize {
    graph.node_count().max(1).ilog10() as usize + "#1 ".len()
}

/// A node in a few words: `#41 %n.1`, or `#16 store`.
pub fn label(graph: &Graph, node: NodeId) -> Line {
    let mut line = Line::default();
    line.link(Tag::Id, node, node).plain(" ");
    match graph.has_name(node) {
        true => line.append(&print::value(graph, node)),
        false => line.link(Tag::Opcode, node, graph.mnemonic(node)),
    };
    line
}
