//! The graphs of one function, as boxes of text and the edges between them.

use indexmap::IndexSet;
use unicode_width::UnicodeWidthChar;

use crate::analysis::{Cfg, Dominators};
use crate::debugger::rows::{self, Row};
use crate::debugger::{Debugger, cfg_sketch};
use crate::draw::layout::{Sketch, SketchBox, SketchEdge};
use crate::ir::print::{self, Line, Tag};
use crate::ir::{Graph, NodeId, Op, Set};
use crate::source::printable;

/// A line is cut after this many columns.
const WIDEST_LINE: usize = 120;
/// The label of an edge that orders effects and carries no value, as in LLVM.
pub const CHAIN: &str = "ch";

#[derive(Clone, Copy, Debug, PartialEq, clap::ValueEnum)]
pub enum GraphKind {
    /// Blocks with their instructions, and the branches between them
    Cfg,
    /// The CFG with only the blocks' names, which fits a slide
    Blocks,
    /// The dominator tree
    Dom,
    /// An edge from each value to each instruction that uses it
    DefUse,
    /// The selection DAG of each block
    Dag,
}

pub struct Picture {
    pub title: String,
    pub(super) is_tree: bool,
    pub(super) panels: Vec<Panel>,
}

/// A part of a picture that no edge leaves.
pub(super) struct Panel {
    pub heading: Option<String>,
    pub boxes: Vec<TextBox>,
}

pub(super) struct TextBox {
    pub node: NodeId,
    /// Safe to show, and no wider than `WIDEST_LINE`. If there are several, the first is a heading.
    pub lines: Vec<Line>,
    /// It is an unreachable block, or a value from another block's DAG.
    pub is_outside: bool,
    pub edges: Vec<SketchEdge>,
}

impl Picture {
    /// Of `function` at the cursor. `when` ends the title, as in `after gvn`.
    pub fn new(debugger: &Debugger, function: NodeId, kind: GraphKind, when: &str) -> Picture {
        let (graph, whole) = (debugger.graph(), |boxes| vec![Panel { heading: None, boxes }]);
        let (name, panels) = match kind {
            GraphKind::Cfg | GraphKind::Blocks => ("CFG", whole(control_flow(graph, function, kind == GraphKind::Cfg))),
            GraphKind::Dom => ("Dominator tree", whole(dominator_tree(graph, function))),
            GraphKind::DefUse => ("Def-use graph", whole(def_use(graph, function))),
            GraphKind::Dag => ("DAG", graph.blocks(function).map(|block| dag(debugger, block)).collect()),
        };
        Picture {
            title: format!("{name} of {} {when}", print::value(graph, function)),
            is_tree: kind == GraphKind::Dom,
            panels,
        }
    }
}

fn control_flow(graph: &Graph, function: NodeId, has_code: bool) -> Vec<TextBox> {
    let cfg = Cfg::new(graph, function);
    let text_box = |(index, SketchBox { edges, .. }): (usize, SketchBox)| {
        let block = cfg.blocks[index];
        let lines = std::iter::once(block).chain(graph.instructions(block)).map(|node| Row::Node(node).line(graph));
        let text =
            if has_code { TextBox::new(block, lines) } else { TextBox::new(block, [print::value(graph, block)]) };
        TextBox { edges, is_outside: !cfg.is_reachable(index), ..text }
    };
    cfg_sketch(graph, &cfg).boxes.into_iter().enumerate().map(text_box).collect()
}

fn dominator_tree(graph: &Graph, function: NodeId) -> Vec<TextBox> {
    let cfg = Cfg::new(graph, function);
    let text_box = |(index, &block): (usize, &NodeId)| TextBox {
        is_outside: !cfg.is_reachable(index),
        ..TextBox::new(block, [print::value(graph, block)])
    };
    let mut boxes: Vec<TextBox> = cfg.blocks.iter().enumerate().map(text_box).collect();
    let dominators = Dominators::new(&cfg);
    for &block in &dominators.preorder {
        dominators.immediate(block).into_iter().for_each(|parent| boxes[parent].lead_to(block, ""));
    }
    boxes
}

/// A variable is a box between those that assign it and those that read it, which keeps the edges linear in number.
fn def_use(graph: &Graph, function: NodeId) -> Vec<TextBox> {
    let is_value = |&node: &NodeId| {
        graph.is_live(node) && graph.parent(node).is_some() && !matches!(graph.op(node), Op::Block | Op::Function)
    };
    let mut edges = IndexSet::new();
    for user in graph.body(function) {
        for operand in graph.operands(user).filter(|operand| !operand.value.is_chain()) {
            let Some(value) = operand.value.node().filter(is_value) else { continue };
            edges.insert(if operand.role.writes() { (user, value) } else { (value, user) });
        }
    }
    let nodes: IndexSet<NodeId> = edges.iter().flat_map(|&(from, to)| [from, to]).collect();
    let line = |node: NodeId| match graph.op(node) {
        Op::Argument => {
            let mut line = rows::label(graph, node);
            line.push(Tag::Comment, " argument");
            line
        }
        _ => rows::numbered(graph, node, &print::node(graph, node)),
    };
    let mut boxes: Vec<TextBox> = nodes.iter().map(|&node| TextBox::new(node, [line(node)])).collect();
    let index = |node: NodeId| nodes.get_index_of(&node).expect("both ends of an edge have a box");
    edges.into_iter().for_each(|(from, to)| boxes[index(from)].lead_to(index(to), ""));
    boxes
}

fn dag(debugger: &Debugger, block: NodeId) -> Panel {
    let (graph, dag) = (debugger.graph(), debugger.block_dag(block));
    let (mut boxes, mut drawn) = (Vec::<TextBox>::new(), Set::default());
    for (row, it) in dag.nodes.iter().enumerate() {
        boxes.push(TextBox { is_outside: it.is_outside, ..TextBox::new(it.node, [dag.text(graph, row).line]) });
    }
    // A phi's inputs belong to the ends of other blocks.
    for (row, it) in dag.nodes.iter().enumerate().filter(|(_, it)| !it.is_outside && graph.op(it.node) != Op::Phi) {
        for value in graph.operands(it.node).map(|operand| operand.value) {
            let from = value.node().and_then(|node| dag.rows.get(&node));
            if let Some(&from) = from.filter(|&&from| drawn.insert((from, row, value.is_chain()))) {
                boxes[from].lead_to(row, if value.is_chain() { CHAIN } else { "" });
            }
        }
    }
    Panel { heading: Some(rows::label(graph, block).to_string()), boxes }
}

impl Panel {
    pub fn sketch(&self, is_tree: bool) -> Sketch {
        let boxes = self.boxes.iter().map(|it| SketchBox { label: String::new(), edges: it.edges.clone() });
        Sketch { boxes: boxes.collect(), is_tree }
    }
}

impl TextBox {
    fn new(node: NodeId, lines: impl IntoIterator<Item = Line>) -> TextBox {
        TextBox { node, lines: lines.into_iter().map(fitted).collect(), is_outside: false, edges: Vec::new() }
    }

    fn lead_to(&mut self, to: usize, label: &str) {
        self.edges.push(SketchEdge { to, label: label.to_owned() });
    }
}

fn fitted(line: Line) -> Line {
    let (mut fitted, mut width) = (Line::default(), 0);
    for piece in line.pieces() {
        let text = printable(piece.text);
        let end = text.find(|character: char| {
            width += character.width().unwrap_or(0);
            width > WIDEST_LINE
        });
        fitted.push(piece.tag, &text[..end.unwrap_or(text.len())]);
        if end.is_some() {
            fitted.plain("…");
            break;
        }
    }
    fitted
}
