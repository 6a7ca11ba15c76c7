//! Breakpoints. The record is already there, so each is only a test that a search applies to every position.

use std::cmp::Ordering;
use std::fmt;

use super::condition::{Condition, Subject};
use super::position::{At, Position};
use crate::ir::{Edit, Graph, Map, NodeId, Value};
use crate::pipeline::Record;
use crate::pipeline::table::is_called;
use crate::source::FileLine;

#[derive(Clone, Debug)]
pub struct Breakpoint {
    pub number: u32,
    pub trigger: Trigger,
    pub condition: Option<Condition>,
    pub is_enabled: bool,
}

/// Where a node is `None`, any node will do.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Trigger {
    Create(Option<NodeId>),
    Erase(Option<NodeId>),
    AnyEdit,
    Watch(NodeId),
    /// A pass's name, perhaps with which of its runs, as in `gvn:2`.
    Pass(String),
    Line(FileLine),
}

impl Trigger {
    pub fn node(&self) -> Option<NodeId> {
        match *self {
            Trigger::Create(node) | Trigger::Erase(node) => node,
            Trigger::Watch(node) => Some(node),
            _ => None,
        }
    }
}

impl Breakpoint {
    /// The passes that it names.
    pub fn passes(&self) -> impl Iterator<Item = &str> {
        let own = if let Trigger::Pass(name) = &self.trigger { Some(name.as_str()) } else { None };
        own.into_iter().chain(self.condition.iter().flat_map(Condition::passes))
    }

    /// `graph` stands at `position`.
    pub fn is_hit(&self, record: &Record, graph: &Graph, position: Position, search: &mut Search) -> bool {
        let Search { users, named_runs } = search;
        let journal = &record.journal;
        let run = &journal.runs()[position.run];
        let edit = (position.at == At::Edit).then(|| journal.edit(position.step));
        let is_pass = |name: &str| match named_runs.get(name) {
            Some(runs) => runs.binary_search(&position.run).is_ok(),
            None => is_called(&run.name, name),
        };
        let is_triggered = match (&self.trigger, edit) {
            (Trigger::Pass(name), _) => {
                let is_this_run = || run.row.is_some() && record.options.pipeline.find(name) == Ok(run.row);
                position.at == At::Begin && (is_pass(name) || is_this_run())
            }
            (Trigger::Create(wanted), Some(&Edit::Create { node }))
            | (Trigger::Erase(wanted), Some(&Edit::Erase { node, .. })) => wanted.is_none_or(|wanted| wanted == node),
            (Trigger::AnyEdit, Some(_)) => true,
            (&Trigger::Watch(watched), Some(edit)) => {
                edit.node() == watched || users.is_concerned(graph, edit, watched)
            }
            (Trigger::Line(line), Some(edit)) => {
                line.compare(&record.source, graph.span(edit.node())) == Some(Ordering::Equal)
            }
            _ => false,
        };
        let subject =
            || Subject { is_pass: &is_pass, function: position.function(journal), node: edit.map(Edit::node) };
        self.is_enabled && is_triggered && self.condition.as_ref().is_none_or(|it| it.holds(record, graph, &subject()))
    }
}

/// What one search for a breakpoint keeps from one position to the next.
pub struct Search {
    users: KnownUsers,
    /// In another compiler's pipeline, the runs that each name in a breakpoint stands for.
    named_runs: Map<String, Vec<usize>>,
}

impl Search {
    pub fn new(record: &Record, breakpoints: &[Breakpoint]) -> Search {
        let look_up = |name: &str| Some((name.to_owned(), record.lineup()?.find_all(name).unwrap_or_default()));
        let named_runs = breakpoints.iter().flat_map(Breakpoint::passes).filter_map(look_up).collect();
        Search { users: KnownUsers::default(), named_runs }
    }
}

/// What one search has learnt of who uses a watched node, so that a wide phi is not read afresh at each of its edits.
#[derive(Default)]
struct KnownUsers(Map<[NodeId; 2], bool>);

impl KnownUsers {
    /// Whether `edit` gives `watched` a user, takes one away, or changes one. It must be shown every edit on the way.
    fn is_concerned(&mut self, graph: &Graph, edit: &Edit, watched: NodeId) -> bool {
        const FEW_OPERANDS: usize = 8;
        let cells = match *edit {
            Edit::SetOperand { old, new, .. } => [Some(old), Some(new)],
            Edit::AddOperands { cells, .. } | Edit::RemoveOperands { cells, .. } => [Some(cells.0), cells.1],
            _ => [None, None],
        };
        let (user, is_watched) = (edit.node(), |value: Value| value.node() == Some(watched));
        if cells.into_iter().flatten().any(|cell| is_watched(graph.cell_value(cell))) {
            self.0.remove(&[user, watched]);
            return true;
        }
        let is_user = || graph.operands(user).any(|operand| is_watched(operand.value));
        if graph.operand_count(user) <= FEW_OPERANDS {
            return is_user();
        }
        *self.0.entry([user, watched]).or_insert_with(is_user)
    }
}

impl fmt::Display for Breakpoint {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let subject = self.trigger.node().map_or("a node".to_owned(), |node| node.to_string());
        match &self.trigger {
            Trigger::Create(_) => write!(out, "{subject} is created"),
            Trigger::Erase(_) => write!(out, "{subject} is erased"),
            Trigger::AnyEdit => write!(out, "{subject} is edited"),
            Trigger::Watch(_) => write!(out, "{subject} or its users change"),
            Trigger::Pass(name) => write!(out, "{name} begins"),
            Trigger::Line(line) => write!(out, "{subject} from line {line} is edited"),
        }?;
        self.condition.as_ref().map_or(Ok(()), |condition| write!(out, " if {}", condition.text))
    }
}
