//! mem2reg as it is taught: the words and marks for its lessons.

use std::rc::Rc;

use serde_json::{Value as Json, json};

use super::Debugger;
use super::overlay::{MOST_SHOWN, ids, set};
use super::position::{At, Position};
use crate::analysis::Analyses;
use crate::ir::print::{self, Line};
use crate::ir::{Graph, Journal, Map, NodeId, Set, Topic};
use crate::passes::phi_placement::unpruned_sites;

/// A lesson, worked out for showing.
#[derive(Default)]
pub struct Taught {
    pub sentence: Line,
    pub defining: Vec<NodeId>,
    /// The blocks of the iterated frontier that get a phi, and those that do not.
    pub placed: Vec<NodeId>,
    pub pruned: Vec<NodeId>,
}

impl Taught {
    /// `graph` stands at `position`. The pass prunes as it searches, so the whole frontier is found only here.
    pub fn at(journal: &Journal, graph: &Graph, position: Position) -> Option<Taught> {
        let At::Lesson(index) = position.at else { return None };
        let (lesson, mut it) = (&journal.lessons()[index], Taught::default());
        let subject = print::value(graph, lesson.node);
        let blocks = |blocks: &[NodeId]| set(graph, "", blocks.iter().copied(), MOST_SHOWN);
        match (&lesson.topic, index.checked_sub(1).map(|before| &journal.lessons()[before].topic)) {
            (Topic::Definitions(defining), _) => {
                it.defining.clone_from(defining);
                it.sentence.append(&subject).plain(" is stored to in ").append(&blocks(defining));
                it.sentence.plain(": these are its defining blocks");
            }
            (Topic::Frontier(placed), Some(Topic::Definitions(defining))) => {
                let mut analyses = Analyses::new(graph.function_of(lesson.node)?);
                let (cfg, kept) = (analyses.cfg(graph), placed.iter().collect::<Set<_>>());
                let sites =
                    unpruned_sites(defining.iter().map(|&it| cfg.index(it)).collect(), &analyses.frontiers(graph));
                let frontier: Vec<NodeId> = sites.iter().map(|site| cfg.blocks[site.block]).collect();
                it.pruned = frontier.iter().copied().filter(|block| !kept.contains(block)).collect();
                (it.defining, it.placed) = (defining.clone(), placed.clone());
                it.sentence.plain("their iterated dominance frontier is ").append(&blocks(&frontier));
                match it.pruned.is_empty() {
                    true => it.sentence.plain("; ").append(&subject).plain(" is live there, so pruning drops nothing"),
                    false => {
                        it.sentence.plain("; pruning drops ").append(&blocks(&it.pruned));
                        it.sentence.plain(", where ").append(&subject).plain(" is dead")
                    }
                };
            }
            _ if graph.previous(lesson.node).is_none() => {
                it.sentence.plain("the phis are placed; renaming walks down the dominator tree from ").append(&subject);
                it.sentence.plain(", with a stack of values for each slot");
            }
            _ => _ = it.sentence.plain("renaming enters ").append(&subject).plain(" and pushes its new phis"),
        }
        Some(it)
    }

    /// Each block that it is about, with its marks.
    pub fn marks(&self) -> Map<NodeId, String> {
        let mut marks = Map::<NodeId, String>::default();
        for (blocks, mark) in [(&self.defining, 'D'), (&self.placed, 'φ'), (&self.pruned, '×')] {
            blocks.iter().for_each(|&block| marks.entry(block).or_default().push(mark));
        }
        marks
    }

    pub fn meaning(mark: char) -> &'static str {
        match mark {
            'D' => "defines it",
            'φ' => "gets a phi",
            _ => "is pruned",
        }
    }

    pub fn fields(&self, subject: NodeId) -> Json {
        let [defining, placed, pruned] = [&self.defining, &self.placed, &self.pruned].map(|it| ids(it.iter().copied()));
        json!({ "subject": subject.number(), "defining": defining, "placed": placed, "pruned": pruned })
    }
}

impl Debugger {
    /// Several panes ask, and a frontier takes a search of the function, so the last answer is kept.
    pub fn taught(&self) -> Option<Rc<Taught>> {
        let mut cached = self.taught.borrow_mut();
        if cached.as_ref().is_none_or(|(position, _)| *position != self.position) {
            *cached = Taught::at(self.journal(), self.graph(), self.position).map(|it| (self.position, Rc::new(it)));
        }
        cached.as_ref().map(|(_, taught)| taught.clone())
    }
}
