//! What a stretch of the journal did to a node. It is read off the edits; no text is compared. A `Weave` puts the rows
//! of a whole function in order.

use smallvec::{SmallVec, smallvec};

use super::Timeline;
use super::rows::numbered;
use crate::ir::print::{self, Line};
use crate::ir::{Detail, Edit, Graph, Name, NodeId, Op, Snapshot, Step, Value, attribute};

#[derive(Debug, PartialEq)]
pub struct DiffRow {
    pub node: NodeId,
    pub change: Change,
    /// The last step of the stretch that edited the node, or 0.
    pub step: Step,
    /// The node as it was, where that differs from what the graph holds.
    before: Option<Box<Snapshot>>,
    /// If it is a function that has been erased with its body.
    former_arguments: Option<Vec<NodeId>>,
    /// Those that the operands of a removed row had, where they have been renamed since.
    former_names: Vec<(NodeId, Name)>,
}

/// A node that was edited in place has a `Removed` row and an `Added` one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Change {
    Added,
    Removed,
    Moved,
    /// The label of a block that holds changes.
    Context,
}

impl Change {
    pub fn sign(self) -> char {
        match self {
            Change::Added => '+',
            Change::Removed => '-',
            Change::Moved => '>',
            Change::Context => ' ',
        }
    }
}

impl DiffRow {
    pub(super) fn heading(block: NodeId) -> DiffRow {
        DiffRow::new(block, Change::Context, 0, None)
    }

    fn new(node: NodeId, change: Change, step: Step, before: Option<Box<Snapshot>>) -> DiffRow {
        DiffRow { node, change, step, before, former_arguments: None, former_names: Vec::new() }
    }

    pub fn line(&self, graph: &Graph) -> Line {
        self.printed(graph, false)
    }

    /// As `line`, with nothing cut short.
    pub fn full_line(&self, graph: &Graph) -> Line {
        self.printed(graph, true)
    }

    fn printed(&self, graph: &Graph, is_in_full: bool) -> Line {
        let print = |snapshot: &Snapshot| match &self.former_arguments {
            Some(arguments) => print::former_definition(graph, snapshot, arguments),
            None => print::former(graph, snapshot, &self.former_names, is_in_full),
        };
        let text = self.before.as_deref().map_or_else(|| print(&Snapshot::of(graph, self.node)), print);
        numbered(graph, self.node, &text)
    }
}

/// The rows for what the edits after step `begin` have done to `node`, up to where `timeline` stands.
pub(super) fn rows_of(timeline: &Timeline, begin: Step, node: NodeId) -> SmallVec<[DiffRow; 2]> {
    let mut rows = rows_by_present_names(timeline, begin, node);
    // Only another compiler renames a node.
    if let Some(row) =
        rows.first_mut().filter(|row| row.change == Change::Removed && timeline.record.imported.is_some())
    {
        let (graph, before) = (timeline.graph(), as_it_was(timeline, begin, node));
        let operands = before.operands.iter().filter_map(|operand| operand.value.node());
        let names = operands.map(|operand| (operand, name_at(timeline, begin, operand)));
        row.former_names = names.filter(|&(operand, name)| name != graph.traits(operand).name).collect();
        row.before = Some(before.into());
    }
    rows
}

/// The edits of `node` after step `begin`, up to where `timeline` stands, the latest first.
fn steps_since(timeline: &Timeline, begin: Step, node: NodeId) -> impl Iterator<Item = Step> {
    timeline.lives().edits(node).skip_while(|&step| step > timeline.step()).take_while(move |&step| step > begin)
}

fn as_it_was(timeline: &Timeline, begin: Step, node: NodeId) -> Snapshot {
    let mut snapshot = Snapshot::of(timeline.graph(), node);
    steps_since(timeline, begin, node).for_each(|step| snapshot.undo(timeline.graph(), timeline.journal().edit(step)));
    snapshot
}

fn name_at(timeline: &Timeline, begin: Step, node: NodeId) -> Name {
    let earlier = |later: Name, step: Step| match timeline.journal().edit(step) {
        Edit::Change { traits, .. } => traits[0].name,
        _ => later,
    };
    steps_since(timeline, begin, node).fold(timeline.graph().traits(node).name, earlier)
}

fn rows_by_present_names(timeline: &Timeline, begin: Step, node: NodeId) -> SmallVec<[DiffRow; 2]> {
    let (graph, journal) = (timeline.graph(), timeline.journal());
    let mut steps = steps_since(timeline, begin, node).peekable();
    let Some(&step) = steps.peek() else { return SmallVec::new() };
    let row = |change: Change, before: Option<Box<Snapshot>>| DiffRow::new(node, change, step, before);
    if journal.birth(node) > Some(begin) {
        return graph.is_live(node).then(|| row(Change::Added, None)).into_iter().collect();
    }
    let (mut is_moved, mut before) = (false, None::<Box<Snapshot>>);
    // An operand that was added must come off before any earlier edit is undone, even if it does not show.
    let mut unseen = None;
    for edit in steps.map(|step| journal.edit(step)) {
        match edit {
            Edit::Erase { .. } => {}
            Edit::Move { .. } => is_moved = true,
            Edit::AddOperands { .. } if keeps_the_name(graph, edit) => unseen = Some(edit),
            _ if keeps_the_name(graph, edit) => {}
            _ => {
                let before = before.get_or_insert_with(|| Snapshot::of(graph, node).into());
                unseen.take().into_iter().chain([edit]).for_each(|edit| before.undo(graph, edit));
            }
        }
    }
    // Of all that can change about a function, its line shows only the attributes.
    let differs = |before: &Snapshot| match graph.op(node) {
        Op::Function if !matches!(before.traits.detail, Detail::Verbatim { .. }) => {
            attribute::words(before.traits.flags).ne(attribute::words(graph.flags(node)))
        }
        _ => *before != Snapshot::of(graph, node),
    };
    match graph.is_live(node) {
        false => smallvec![DiffRow {
            former_arguments: former_arguments(timeline, node, step),
            ..row(Change::Removed, before)
        }],
        true if before.as_deref().is_some_and(differs) => {
            smallvec![row(Change::Removed, before), row(Change::Added, None)]
        }
        true if is_moved => smallvec![row(Change::Moved, None)],
        true => SmallVec::new(),
    }
}

/// The arguments of a function that is erased at `step`, if it had a body. Its parts go just before it, the last first.
fn former_arguments(timeline: &Timeline, node: NodeId, step: Step) -> Option<Vec<NodeId>> {
    let (graph, journal) = (timeline.graph(), timeline.journal());
    let begin = (graph.op(node) == Op::Function).then(|| journal.rewrites()[journal.rewrite_at(step)].begin)?;
    let erased = (begin + 1..step).rev().map(|step| journal.edit(step).node());
    let mut parts = erased.take_while(|&part| graph.parent(part) == Some(node)).peekable();
    let arguments = std::iter::from_fn(|| parts.next_if(|&part| graph.op(part) == Op::Argument)).collect();
    parts.any(|part| graph.op(part) == Op::Block).then_some(arguments)
}

/// How many rows `rows_of` gives for a node that was live at some time from step `begin` on.
pub(super) fn height(timeline: &Timeline, begin: Step, node: NodeId) -> u8 {
    match timeline.graph().is_live(node) {
        is_live if timeline.journal().birth(node) > Some(begin) => is_live.into(),
        true => rows_by_present_names(timeline, begin, node).len() as u8,
        false => 1,
    }
}

/// Whether `edit` only puts a node in the place of one whose name it took over, so that the line reads the same.
pub fn keeps_the_name(graph: &Graph, edit: &Edit) -> bool {
    let (old, new) = match *edit {
        Edit::SetOperand { old, new, .. } => (graph.cell_value(old), graph.cell_value(new)),
        Edit::AddOperands { node, cells: (assigned, None) } => (node.into(), graph.cell_value(assigned)),
        _ => return false,
    };
    let (Value::Node(old), Value::Node(new)) = (old, new) else { return false };
    let name = |node: NodeId| (graph.traits(node).name, graph.function_of(node), graph.parent(node).is_some());
    old != new && graph.has_name(old) && name(old) == name(new)
}
