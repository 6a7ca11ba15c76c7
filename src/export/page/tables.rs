//! What a page holds once, however many passes show it. All else refers to it by index.

use std::collections::BTreeMap;
use std::hash::Hash;

use indexmap::IndexSet;
use serde::{Serialize, Serializer};
use unicode_width::UnicodeWidthStr;

use super::about::without_folders;
use crate::analysis::Cfg;
use crate::debugger::{Timeline, cfg_sketch};
use crate::draw::layout::scene::Scene;
use crate::ir::print::Line;
use crate::ir::{Edit, Graph, NodeId, Step};
use crate::source::{Source, Span, printable};

/// A CFG is laid out afresh whenever it changes, and searched afresh for each slot's frontier, so past this many blocks
/// both are left out.
const MOST_BLOCKS: usize = 500;

pub fn is_small(graph: &Graph, function: NodeId) -> bool {
    graph.blocks(function).nth(MOST_BLOCKS).is_none()
}

pub struct Table<T>(IndexSet<T>);

impl<T> Default for Table<T> {
    fn default() -> Self {
        Table(IndexSet::new())
    }
}

impl<T: Hash + Eq> Table<T> {
    pub fn add(&mut self, item: T) -> usize {
        self.0.insert_full(item).0
    }
}

impl<T: Serialize> Serialize for Table<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(&self.0)
    }
}

#[derive(Default, Serialize)]
pub struct Tables {
    /// Names of passes and of tags, places in passes, and remarks.
    pub strings: Table<String>,
    /// Text, its tag, and the node that it refers to or 0.
    words: Table<(String, usize, u32)>,
    lines: Table<Vec<usize>>,
    /// Each block's number and name, and the drawing.
    cfgs: Table<(Vec<(u32, String)>, Scene)>,
    nodes: BTreeMap<u32, Life>,
    /// The name and the lines of each file that a node comes from.
    files: Vec<(String, Vec<String>)>,
}

/// Steps, nodes, files and lines all count from 1, and 0 is none.
struct Life {
    birth: Step,
    origin: u32,
    death: Step,
    heir: u32,
    file: usize,
    line: usize,
}

/// As an array, since every node has one.
impl Serialize for Life {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        (self.birth, self.origin, self.death, self.heir, self.file, self.line).serialize(serializer)
    }
}

impl Tables {
    pub fn line(&mut self, line: &Line) -> usize {
        let words = line.pieces().map(|piece| {
            let tag = self.strings.add(format!("{:?}", piece.tag));
            self.words.add((printable(piece.text).into_owned(), tag, piece.node.map_or(0, NodeId::number)))
        });
        let words = words.collect();
        self.lines.add(words)
    }

    pub fn cfg(&mut self, graph: &Graph, function: NodeId) -> Option<usize> {
        let cfg = is_small(graph, function).then(|| Cfg::new(graph, function))?;
        let sketch = cfg_sketch(graph, &cfg);
        let names = sketch.boxes.iter().map(|it| printable(&it.label).into_owned());
        let blocks: Vec<(u32, String)> = cfg.blocks.iter().map(|block| block.number()).zip(names).collect();
        let sizes: Vec<_> = blocks.iter().map(|(_, name)| (name.width(), 1)).collect();
        Some(self.cfgs.add((blocks, Scene::new(&sketch, &sizes))))
    }

    /// Adds the nodes of `only`, or all, and the files that they come from.
    pub fn add_lives(&mut self, timeline: &Timeline, only: Option<NodeId>) {
        let (graph, journal, source) = (timeline.graph(), timeline.journal(), &timeline.record.source);
        let mut files = Table::default();
        for step in 1..=journal.last_step() {
            match *journal.edit(step) {
                Edit::Create { node } if only.is_none() || graph.function_of(node) == only => {
                    let origins = journal.origins(&journal.rewrites()[journal.rewrite_at(step)]);
                    // A header does not come along just for what it declares.
                    let is_wanted = |span: &Span| span.is_in_main_file() || graph.op(node).is_instruction();
                    let span = Some(graph.span(node)).filter(|span| !span.is_none()).filter(is_wanted);
                    let place = |span: Span| {
                        (files.add(source.file_at(span.start).span().start) + 1, source.line_at(span.start))
                    };
                    let (file, line) = span.map(place).unwrap_or_default();
                    let origin = origins.first().map_or(0, |origin| origin.number());
                    self.nodes.insert(node.number(), Life { birth: step, origin, death: 0, heir: 0, file, line });
                }
                Edit::Erase { node, heir } if let Some(life) = self.nodes.get_mut(&node.number()) => {
                    (life.death, life.heir) = (step, heir.map_or(0, NodeId::number));
                }
                _ => {}
            }
        }
        self.files = files.0.into_iter().map(|start| file(source.file_at(start))).collect();
    }
}

fn file(file: &Source) -> (String, Vec<String>) {
    let keeping_tabs = |line: &str| line.split('\t').map(printable).collect::<Vec<_>>().join("\t");
    (without_folders(&file.name()), file.text.lines().map(keeping_tabs).collect())
}
