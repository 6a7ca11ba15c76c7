//! Overlays: an analysis of the function at the cursor, laid over its listing and its CFG, or printed on its own.
//!
//! Each is computed afresh from the graph as it stands, so none may assume what the verifier checks.

mod control;
mod interference;
mod intervals;
mod values;

use std::rc::Rc;

use clap::ValueEnum;
use serde_json::{Map as Fields, Value as Json};

pub(super) use control::draw_dominator_tree;

use super::rows::Row;
use super::{Debugger, Reply};
use crate::analysis::{BlockIndex, Cfg, LiveSets};
use crate::draw::layout::Sketch;
use crate::ir::print::{self, Line, Tag};
use crate::ir::{Detail, Graph, Level, NodeId, Op, Step};

/// How many members all the live sets of a function, or all its frontiers, may have. They can grow as its square.
const MOST_MEMBERS: usize = 500_000;
/// How many members of a set an annotation shows.
pub(super) const MOST_SHOWN: usize = 24;

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum Overlay {
    Dom,
    Frontiers,
    Loops,
    Critical,
    Live,
    Ranges,
    Interference,
    Intervals,
}

impl Overlay {
    /// The word for it in a command.
    pub fn word(self) -> &'static str {
        ["dom", "frontiers", "loops", "critical", "live", "ranges", "interference", "intervals"][self as usize]
    }

    pub fn title(self) -> &'static str {
        [
            "dominator tree",
            "frontiers",
            "loops",
            "critical edges",
            "live sets",
            "live ranges",
            "interference",
            "intervals",
        ][self as usize]
    }

    pub fn summary(self) -> &'static str {
        match self {
            Overlay::Dom => "The dominator tree: the blocks that every path to a block passes",
            Overlay::Frontiers => "Dominance frontiers: where a block's definitions meet others",
            Overlay::Loops => "Natural loops, with their headers, latches and depths",
            Overlay::Critical => "Edges from a fork to a join, which have no place for a copy",
            Overlay::Live => "The values that are live into and out of each block",
            Overlay::Ranges => "Live ranges, as bars beside the code",
            Overlay::Interference => "Congruence classes, and whether their members interfere",
            Overlay::Intervals => "The allocator's intervals and weights, in a lane for each register",
        }
    }

    fn find(self, graph: &Graph, function: NodeId) -> Rc<dyn Findings> {
        let (cfg, is_dump) = (Cfg::new(graph, function), matches!(graph.detail(function), Detail::Verbatim { .. }));
        let found: Option<Rc<dyn Findings>> = match self {
            Overlay::Dom => Some(Rc::new(control::Tree::new(cfg))),
            Overlay::Frontiers => control::Frontier::new(cfg).map(|it| Rc::new(it) as _),
            Overlay::Loops => Some(Rc::new(control::Loops::new(cfg))),
            Overlay::Critical => Some(Rc::new(control::Critical(cfg))),
            Overlay::Interference if is_dump => {
                return Rc::new(Unavailable("none: dumps do not say which values are equal"));
            }
            Overlay::Intervals if is_dump => {
                return Rc::new(Unavailable("none: dumps do not show the allocator's intervals"));
            }
            Overlay::Ranges | Overlay::Interference if graph.level(function) == Level::Dag => {
                return Rc::new(Unavailable("none: a DAG has no order yet"));
            }
            Overlay::Intervals if graph.level(function) != Level::Machine || cfg.blocks.is_empty() => {
                return Rc::new(Unavailable("none: only machine code has intervals"));
            }
            Overlay::Intervals => Some(Rc::new(intervals::Intervals::new(graph, function))),
            _ => LiveSets::within(graph, &cfg, MOST_MEMBERS).map(|sets| match self {
                Overlay::Ranges => Rc::new(values::Ranges::new(graph, function, cfg, sets)) as _,
                Overlay::Interference => Rc::new(interference::Classes::new(graph, function, &cfg, &sets)) as _,
                _ => Rc::new(values::Live { cfg, sets }) as _,
            }),
        };
        found.unwrap_or_else(|| Rc::new(Unavailable("cut short: the sets are too large")))
    }
}

/// What an overlay has found. `selected` is the node that the user is looking at.
pub trait Findings {
    /// For `print`.
    fn rows(&self, graph: &Graph) -> Vec<Row>;

    fn fields(&self) -> Json;

    /// Why some or all of it is missing.
    fn shortfall(&self) -> Option<&'static str> {
        None
    }

    /// What goes before a row of the listing. It is as wide for every node, and for a row that has none.
    fn margin(&self, _graph: &Graph, _node: Option<NodeId>, _selected: Option<NodeId>) -> Line {
        Line::default()
    }

    /// A comment to follow a node's line.
    fn beside(&self, _graph: &Graph, _node: NodeId) -> Option<Line> {
        None
    }

    /// Comments for the lines after it.
    fn under(&self, _graph: &Graph, _node: NodeId) -> Vec<Line> {
        Vec::new()
    }

    /// What the margin means.
    fn legend(&self) -> &'static str {
        ""
    }

    /// Marks up the CFG, which has a box for each block, and says what the marks mean.
    fn draw(&self, _graph: &Graph, _sketch: &mut Sketch, _selected: Option<NodeId>) -> String {
        String::new()
    }
}

struct Unavailable(&'static str);

impl Findings for Unavailable {
    fn rows(&self, _graph: &Graph) -> Vec<Row> {
        Vec::new()
    }

    fn fields(&self) -> Json {
        Json::Null
    }

    fn shortfall(&self) -> Option<&'static str> {
        Some(self.0)
    }
}

/// The last findings, with what they are of.
pub(super) type Cached = Option<((Overlay, NodeId, Step), Rc<dyn Findings>)>;

impl Debugger {
    pub fn overlay(&self) -> Option<Overlay> {
        self.overlay
    }

    /// What the overlay that is switched on finds in the current function at the cursor.
    pub fn findings(&self) -> Option<Rc<dyn Findings>> {
        let function = self.function.filter(|&function| self.graph().is_live(function))?;
        let (key, mut cached) = ((self.overlay?, function, self.position.step), self.findings.borrow_mut());
        cached.take_if(|(old, _)| *old != key);
        Some(cached.get_or_insert_with(|| (key, key.0.find(self.graph(), function))).1.clone())
    }

    /// `line`, which is that of a row of the listing, with the overlay's margin and comment.
    pub fn annotate(&self, node: Option<NodeId>, line: Line, selected: Option<NodeId>) -> Line {
        let Some(findings) = self.findings() else { return line };
        let mut annotated = findings.margin(self.graph(), node, selected);
        annotated.append(&line);
        if let Some(comment) = node.and_then(|node| findings.beside(self.graph(), node)) {
            annotated.push(Tag::Comment, " ; ").append(&comment);
        }
        annotated
    }

    pub(super) fn print_overlay(&self, overlay: Overlay, function: NodeId) -> Reply {
        let graph = self.graph();
        let findings = overlay.find(graph, function);
        let shortfall = findings.shortfall().map(|why| Row::text(Tag::Comment, format_args!("; {why}")));
        let mut reply = Reply::rows(String::new(), shortfall.into_iter().chain(findings.rows(graph)).collect());
        if let Json::Object(fields) = findings.fields() {
            reply.fields = fields;
        }
        let nodes = graph.arguments(function).chain(graph.locals(function)).chain(print::rows(graph, function));
        let named = nodes.filter(|&node| graph.has_name(node));
        let names: Fields<_, _> = named.map(|node| (node.number().to_string(), graph.name(node).into())).collect();
        reply.with("incomplete", findings.shortfall()).with("names", names)
    }
}

/// `words`, then the first `most` of `members` in braces.
pub(super) fn set(graph: &Graph, words: &str, members: impl IntoIterator<Item = NodeId>, most: usize) -> Line {
    let (mut line, mut members) = (Line::default(), members.into_iter());
    line.push(Tag::Comment, words).plain("{");
    for (index, member) in members.by_ref().take(most).enumerate() {
        line.plain(if index == 0 { "" } else { ", " }).append(&print::value(graph, member));
    }
    line.plain(if members.next().is_some() { ", …}" } else { "}" });
    line
}

/// `words`, then `node`.
fn phrase(graph: &Graph, words: impl std::fmt::Display, node: NodeId) -> Line {
    let mut line = Line::default();
    line.push(Tag::Comment, words).append(&print::value(graph, node));
    line
}

fn joined(mut first: Line, rest: Line) -> Line {
    first.append(&rest);
    first
}

pub(super) fn ids(nodes: impl IntoIterator<Item = NodeId>) -> Vec<u32> {
    nodes.into_iter().map(NodeId::number).collect()
}

/// Puts a mark before the label of each box.
pub(super) fn mark_boxes<T: std::fmt::Display>(sketch: &mut Sketch, mark: impl Fn(BlockIndex) -> T) {
    sketch.boxes.iter_mut().enumerate().for_each(|(block, it)| it.label = format!("{} {}", mark(block), it.label));
}

fn selected_block(graph: &Graph, cfg: &Cfg, selected: Option<NodeId>) -> Option<BlockIndex> {
    let node = selected?;
    cfg.find(if graph.op(node) == Op::Block { node } else { graph.parent(node)? })
}

/// An assignment stands for its variable.
fn selected_value(graph: &Graph, selected: Option<NodeId>) -> Option<NodeId> {
    selected.map(|node| graph.assigned_variable(node).unwrap_or(node))
}
