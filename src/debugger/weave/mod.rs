//! The rows of the IR and diff panes, in a form that a step changes only in a few places.
//!
//! A weave is a function's nodes in the order of its listing, with those that the pass has erased still among them,
//! each after the node that it followed. The listing and the diff are both selections from that one order. It is
//! built in one pass over the function and the edits, and then follows the cursor an edit at a time.

mod follow;
mod heights;

use std::cell::Cell;

use super::Timeline;
use super::diff::{self, DiffRow};
use crate::ir::{Edit, Graph, Map, NodeId, Op, Step};
use heights::Heights;

#[derive(Debug)]
pub struct Weave {
    function: NodeId,
    /// The diff is of the edits after `begin`, up to `step`.
    begin: Step,
    step: Step,
    nodes: Vec<NodeId>,
    /// The rows of each node in the listing, and in the diff.
    listed: Heights,
    changed: Heights,
    /// How many rows of the diff each block's instructions have. If they have any, the block needs one as a heading.
    changed_within: Map<NodeId, usize>,
    /// Where a node was last found. The next is mostly near it.
    last_found: Cell<usize>,
}

/// The lists that a weave is made of, in its order, except that each block is followed by its instructions.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Hash)]
enum Section {
    Globals,
    Function,
    Arguments,
    Locals,
    Blocks,
    Instructions,
}

impl Section {
    fn of(graph: &Graph, node: NodeId) -> Section {
        match graph.op(node) {
            Op::Global => Section::Globals,
            Op::Function => Section::Function,
            Op::Argument => Section::Arguments,
            Op::Variable | Op::Slot => Section::Locals,
            Op::Block => Section::Blocks,
            _ => Section::Instructions,
        }
    }
}

impl Weave {
    /// Of `function` where `timeline` stands, with what the edits after `begin` have done to it.
    pub fn new(timeline: &Timeline, function: NodeId, begin: Step) -> Weave {
        let (graph, stretch) = (timeline.graph(), Stretch::new(timeline, begin));
        let (nodes, listed, changed, changed_within, last_found) = Default::default();
        let mut weave =
            Weave { function, begin, step: timeline.step(), nodes, listed, changed, changed_within, last_found };
        let push = |weave: &mut Weave, node: NodeId| {
            weave.nodes.push(node);
            weave.listed.each.push(is_listed(graph, node).into());
            weave.changed.each.push(if stretch.is_edited[node.index()] {
                diff::height(timeline, begin, node)
            } else {
                0
            });
        };
        stretch.list(None, Section::Globals, graph.globals(), |node| push(&mut weave, node));
        push(&mut weave, function);
        stretch.list(Some(function), Section::Arguments, graph.arguments(function), |node| push(&mut weave, node));
        stretch.list(Some(function), Section::Locals, graph.locals(function), |node| push(&mut weave, node));
        stretch.list(Some(function), Section::Blocks, graph.blocks(function), |block| {
            let entry = weave.nodes.len();
            push(&mut weave, block);
            stretch.list(Some(block), Section::Instructions, graph.instructions(block), |node| push(&mut weave, node));
            if let rows @ 1.. = heights::sum(&weave.changed.each[entry + 1..]) {
                weave.changed_within.insert(block, rows);
                weave.changed.each[entry] = weave.changed.each[entry].max(1);
            }
        });
        weave.listed.add_up();
        weave.changed.add_up();
        weave
    }

    pub fn is_of(&self, function: NodeId, begin: Step, step: Step) -> bool {
        (self.function, self.begin, self.step) == (function, begin, step)
    }

    pub fn listing_length(&self) -> usize {
        self.listed.total()
    }

    pub fn listed_at(&self, row: usize) -> Option<NodeId> {
        Some(self.nodes[self.listed.entry_at(row)?.0])
    }

    pub fn row_in_listing(&self, node: NodeId) -> Option<usize> {
        self.listed.row_of(self.find(node)?)
    }

    pub fn diff_length(&self) -> usize {
        self.changed.total()
    }

    pub fn diff_at(&self, timeline: &Timeline, row: usize) -> Option<DiffRow> {
        let (entry, nth) = self.changed.entry_at(row)?;
        let node = self.nodes[entry];
        Some(diff::rows_of(timeline, self.begin, node).into_iter().nth(nth).unwrap_or(DiffRow::heading(node)))
    }

    pub fn diff(&self, timeline: &Timeline) -> Vec<DiffRow> {
        (0..).map_while(|row| self.diff_at(timeline, row)).collect()
    }

    /// The first row of `node` in the diff.
    pub fn row_in_diff(&self, node: NodeId) -> Option<usize> {
        self.changed.row_of(self.find(node)?)
    }

    /// The last row of the latest change that the diff shows, if that was made after step `since`.
    pub fn latest_in_diff(&self, timeline: &Timeline, since: Step) -> Option<usize> {
        let edited = (since + 1..=self.step).rev().map(|step| timeline.journal().edit(step).node());
        edited.filter(|&node| self.holds(timeline.graph(), node)).find_map(|node| {
            let further_rows = diff::height(timeline, self.begin, node).checked_sub(1)?;
            Some(self.row_in_diff(node)? + usize::from(further_rows))
        })
    }

    fn holds(&self, graph: &Graph, node: NodeId) -> bool {
        graph.function_of(node).is_none_or(|owner| owner == self.function)
    }

    /// A scan, which costs less than keeping an index up to date would.
    fn find(&self, node: NodeId) -> Option<usize> {
        const AT_ONCE: usize = 64;
        // With no early exit, the comparisons become vector instructions.
        let has = |chunk: &[NodeId]| chunk.iter().fold(false, |has, &it| has | (it == node));
        let near = self.last_found.get().min(self.nodes.len()).saturating_sub(AT_ONCE);
        let start_of_chunk =
            |from: usize, to: usize| Some(from + AT_ONCE * self.nodes[from..to].chunks(AT_ONCE).position(has)?);
        let start = start_of_chunk(near, self.nodes.len()).or_else(|| start_of_chunk(0, near))?;
        self.last_found.set(start + self.nodes[start..].iter().position(|&it| it == node)?);
        Some(self.last_found.get())
    }
}

/// Whether `print::rows` has it.
fn is_listed(graph: &Graph, node: NodeId) -> bool {
    match graph.op(node) {
        Op::Function => true,
        Op::Global | Op::Argument | Op::Variable => false,
        _ => graph.is_live(node),
    }
}

/// Which nodes a stretch of the journal edits, and where those that it erases stood. Both tables are by a node's index.
struct Stretch {
    is_edited: Vec<bool>,
    /// The number of the erased node that comes next, or 0.
    erased_after: Vec<u32>,
    /// Likewise for the start of each list.
    erased_first: Map<(Option<NodeId>, Section), u32>,
}

impl Stretch {
    fn new(timeline: &Timeline, begin: Step) -> Stretch {
        let graph = timeline.graph();
        let (mut is_edited, mut erased_after) = (vec![false; graph.node_count()], vec![0; graph.node_count()]);
        let mut erased_first = Map::default();
        // Going backwards, each erased node goes back into its list just as undoing would put it.
        for edit in (begin + 1..=timeline.step()).rev().map(|step| timeline.journal().edit(step)) {
            let node = edit.node();
            is_edited[node.index()] = true;
            if matches!(edit, Edit::Erase { .. }) {
                let link = match graph.previous(node) {
                    Some(previous) => &mut erased_after[previous.index()],
                    None => erased_first.entry((graph.parent(node), Section::of(graph, node))).or_default(),
                };
                erased_after[node.index()] = std::mem::replace(link, node.number());
            }
        }
        Stretch { is_edited, erased_after, erased_first }
    }

    /// Visits the members of one of `owner`'s lists: `live`, with the erased put back among them.
    fn list(
        &self,
        owner: Option<NodeId>,
        section: Section,
        live: impl Iterator<Item = NodeId>,
        mut visit: impl FnMut(NodeId),
    ) {
        let first = self.erased_first.get(&(owner, section)).and_then(|&number| NodeId::from_number(number));
        for node in first.into_iter().chain(live) {
            let next = |node: &NodeId| NodeId::from_number(self.erased_after[node.index()]);
            std::iter::successors(Some(node), next).for_each(&mut visit);
        }
    }
}
