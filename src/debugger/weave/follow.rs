//! Keeps a weave up to date, an edit at a time, forwards or backwards.
//!
//! Erasing changes nothing in the order. A new node goes just before the next live one. A node that moves takes with
//! it its instructions, and the erased nodes that follow it.

use std::ops::Range;

use super::{Section, Weave, heights, is_listed};
use crate::debugger::{Timeline, diff};
use crate::ir::{Edit, Graph, NodeId, Step};

/// Past this many edits it is quicker to build the weave again.
const MOST_FOLLOWED: Step = 256;

impl Weave {
    /// The weave at `step`, for a pass that starts at `begin`, unless that is better built afresh. It leaves
    /// `timeline` anywhere near `step`.
    pub fn followed(mut self, timeline: &mut Timeline, begin: Step, step: Step) -> Option<Weave> {
        if begin != self.begin || step.abs_diff(self.step) > MOST_FOLLOWED {
            return None;
        }
        timeline.seek(self.step);
        while self.step != step {
            self.cross_edit(timeline, self.step < step)?;
        }
        self.listed.add_up();
        self.changed.add_up();
        Some(self)
    }

    fn cross_edit(&mut self, timeline: &mut Timeline, is_forwards: bool) -> Option<()> {
        let (graph, edit) = (timeline.graph(), timeline.journal().edit(self.step + Step::from(is_forwards)));
        let (node, is_creation) = (edit.node(), matches!(edit, Edit::Create { .. }));
        let (was_ours, old_block) = (self.holds(graph, node), block_of(graph, node));
        let is_move = was_ours && matches!(edit, Edit::Move { .. });
        let moved = if is_move { Some(self.find(node)?..self.end_of(graph, node)?) } else { None };

        self.step = if is_forwards { self.step + 1 } else { self.step - 1 };
        timeline.seek(self.step);
        let graph = timeline.graph();
        if was_ours != self.holds(graph, node) || !graph.is_born(self.function) {
            return None;
        }
        match moved {
            _ if !was_ours => return Some(()),
            Some(entries) => {
                let (nodes, listed, changed) = self.take_out(timeline, entries, old_block)?;
                self.put_in(timeline, &nodes, &listed, &changed)?;
            }
            None if is_creation && is_forwards => self.put_in(timeline, &[node], &[0], &[0])?,
            None if is_creation => {
                let entry = self.find(node)?;
                return self.take_out(timeline, entry..entry + 1, old_block).map(drop);
            }
            None => {}
        }
        self.measure(timeline, node)
    }

    /// The entry before which `node` and all that goes with it end, whether or not they are in the weave.
    fn end_of(&self, graph: &Graph, node: NodeId) -> Option<usize> {
        let section = Section::of(graph, node);
        match graph.next(node) {
            Some(next) => self.find(next),
            None if section == Section::Blocks => Some(self.nodes.len()),
            None => {
                let known = graph.previous(node).or(block_of(graph, node));
                let from = known.map_or(Some(0), |known| Some(self.find(known)? + 1))?;
                let is_beyond = |&other: &NodeId| match section {
                    Section::Instructions => Section::of(graph, other) == Section::Blocks,
                    _ => Section::of(graph, other) > section,
                };
                Some(self.nodes[from..].iter().position(is_beyond).map_or(self.nodes.len(), |offset| from + offset))
            }
        }
    }

    fn take_out(
        &mut self,
        timeline: &Timeline,
        entries: Range<usize>,
        block: Option<NodeId>,
    ) -> Option<(Vec<NodeId>, Vec<u8>, Vec<u8>)> {
        let nodes = self.nodes.drain(entries.clone()).collect();
        let listed = self.listed.each.drain(entries.clone()).collect();
        let changed: Vec<u8> = self.changed.each.drain(entries).collect();
        self.recount(timeline, block, heights::sum(&changed), 0)?;
        Some((nodes, listed, changed))
    }

    /// Puts entries where the graph has the first of them.
    fn put_in(&mut self, timeline: &Timeline, nodes: &[NodeId], listed: &[u8], changed: &[u8]) -> Option<()> {
        let at = self.end_of(timeline.graph(), nodes[0])?;
        self.nodes.splice(at..at, nodes.iter().copied());
        self.listed.each.splice(at..at, listed.iter().copied());
        self.changed.each.splice(at..at, changed.iter().copied());
        self.recount(timeline, block_of(timeline.graph(), nodes[0]), 0, heights::sum(changed))
    }

    /// Works out again how many rows `node` has.
    fn measure(&mut self, timeline: &Timeline, node: NodeId) -> Option<()> {
        let (graph, entry) = (timeline.graph(), self.find(node)?);
        let height = diff::height(timeline, self.begin, node).max(self.changed_within.contains_key(&node).into());
        self.listed.each[entry] = is_listed(graph, node).into();
        let old = std::mem::replace(&mut self.changed.each[entry], height);
        self.recount(timeline, block_of(graph, node), old.into(), height.into())
    }

    /// The instructions of `block` have lost and gained rows of the diff, so it may lose or gain its heading.
    fn recount(&mut self, timeline: &Timeline, block: Option<NodeId>, lost: usize, gained: usize) -> Option<()> {
        let Some(block) = block else { return Some(()) };
        let old = self.changed_within.remove(&block).unwrap_or(0);
        let new = old + gained - lost;
        self.changed_within.extend((new > 0).then_some((block, new)));
        if (old == 0) == (new == 0) { Some(()) } else { self.measure(timeline, block) }
    }
}

/// `None` unless `node` is an instruction.
fn block_of(graph: &Graph, node: NodeId) -> Option<NodeId> {
    graph.parent(node).filter(|_| Section::of(graph, node) == Section::Instructions)
}
