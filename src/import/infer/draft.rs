//! A function's body as plain lines that refer to each other: the form in which two of its states are compared.

use smallvec::SmallVec;

use crate::ir::{Detail, Graph, Map, Name, NewNode, NodeId, Op, Role, Traits, Type, Value};
use crate::source::Span;

/// The arguments, then the variables, then each block followed by its instructions.
#[derive(Debug, Default)]
pub struct Draft {
    pub lines: Vec<Line>,
}

#[derive(Debug)]
pub struct Line {
    /// In the types of the graph that is to be edited. The name is not among them, nor is `wording`.
    pub traits: Traits,
    pub wording: Option<Wording>,
    /// Empty if it has none.
    pub name: String,
    /// The name is only a count, which says nothing of who the line is.
    pub is_numbered: bool,
    pub operands: SmallVec<[(Role, Target); 3]>,
    /// Its line in the witness.
    pub number: u32,
    /// Where a node that is made for it points in the source, if that is known.
    pub span: Span,
    /// A hash of its debug location, or 0.
    pub place: u64,
    /// The node with that location in the function that it was inlined from, or in the IR that it was selected from.
    pub origin: Option<NodeId>,
}

/// What becomes a `Detail::Verbatim`, but only if a node comes to need it. Most lines of most dumps are old news.
#[derive(Debug)]
pub struct Wording {
    pub text: String,
    pub mnemonic: String,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Target {
    Line(usize),
    /// A constant, a global or a function.
    Value(Value),
    /// A value or a block that is in the function, but not in this part of it.
    Outside {
        name: String,
        is_block: bool,
    },
}

impl Line {
    pub fn new(op: Op, ty: Type, name: String) -> Line {
        Line::like(NewNode::new(op, ty).traits(), name)
    }

    pub fn like(traits: &Traits, name: String) -> Line {
        let is_numbered = is_number(&name);
        let (traits, operands) = (Traits { name: Name::NONE, ..*traits }, SmallVec::new());
        Line { traits, wording: None, name, is_numbered, operands, number: 0, span: Span::NONE, place: 0, origin: None }
    }

    /// Whether someone chose its name.
    pub fn is_named(&self) -> bool {
        !self.name.is_empty() && !self.is_numbered
    }

    pub fn is_block(&self) -> bool {
        self.traits.op == Op::Block
    }

    /// The lines that it uses.
    pub fn targets(&self) -> impl Iterator<Item = usize> {
        self.operands.iter().filter_map(|(_, target)| if let Target::Line(line) = target { Some(*line) } else { None })
    }
}

pub fn is_number(name: &str) -> bool {
    !name.is_empty() && name.bytes().all(|byte| byte.is_ascii_digit())
}

impl Draft {
    /// The function as the graph has it, or some `blocks` of it, with the node of each line.
    pub fn of(graph: &Graph, function: NodeId, blocks: Option<&[NodeId]>, memory: &Memory) -> (Draft, Vec<NodeId>) {
        let with_contents = |block: NodeId| std::iter::once(block).chain(graph.instructions(block));
        let nodes: Vec<NodeId> = match blocks {
            Some(blocks) => blocks.iter().copied().flat_map(with_contents).collect(),
            None => {
                let locals = graph.arguments(function).chain(graph.locals(function));
                locals.chain(graph.blocks(function).flat_map(with_contents)).collect()
            }
        };
        let lines: Map<NodeId, usize> = nodes.iter().copied().zip(0..).collect();
        let target = |value: Value| match value {
            Value::Node(node) if let Some(&line) = lines.get(&node) => Target::Line(line),
            Value::Node(node) if blocks.is_some() && graph.parent(node).is_some() => {
                Target::Outside { name: memory.name(graph, node), is_block: graph.op(node) == Op::Block }
            }
            _ => Target::Value(value),
        };
        let line = |&node: &NodeId| {
            let mut line = Line::like(graph.traits(node), memory.name(graph, node));
            if let Detail::Verbatim { text, mnemonic } = line.traits.detail {
                line.traits.detail = Detail::None;
                line.wording = Some(Wording { text: graph.text(text).into(), mnemonic: graph.text(mnemonic).into() });
            }
            if let Some(written) = memory.0.get(&node) {
                (line.is_numbered, line.place) = (written.is_numbered, written.place);
            }
            line.operands = graph.operands(node).map(|it| (it.role, target(it.value))).collect();
            Line { span: graph.span(node), ..line }
        };
        (Draft { lines: nodes.iter().map(line).collect() }, nodes)
    }
}

/// What the latest dump said of each node that the graph does not hold, since it is no change.
#[derive(Debug, Default)]
pub struct Memory(Map<NodeId, Written>);

#[derive(Debug)]
struct Written {
    name: String,
    is_numbered: bool,
    place: u64,
}

impl Memory {
    /// What the latest dump called `node`.
    pub fn name(&self, graph: &Graph, node: NodeId) -> String {
        self.0.get(&node).map_or_else(|| graph.name(node), |written| written.name.clone())
    }

    pub(super) fn replace(&mut self, graph: &Graph, old: &[NodeId], draft: &Draft, nodes: &[NodeId]) {
        old.iter().filter(|&&node| !graph.is_live(node)).for_each(|node| _ = self.0.remove(node));
        for (Line { name, is_numbered, place, .. }, &node) in draft.lines.iter().zip(nodes) {
            if *place == 0 && *is_numbered == is_number(name) && *name == graph.name(node) {
                self.0.remove(&node);
            } else {
                self.0.insert(node, Written { name: name.clone(), is_numbered: *is_numbered, place: *place });
            }
        }
    }
}
