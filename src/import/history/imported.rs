//! What a record of another compiler's pipeline knows beside its journal.

use indexmap::IndexMap;

use crate::import::{Extent, Unit};
use crate::ir::{Map, NodeId, Site};
use crate::source::Diagnostic;

#[derive(Debug, Default)]
pub struct Imported {
    /// One for each of the journal's runs.
    pub runs: Vec<Origin>,
    /// The `target` lines and the definitions of types, by name, as last seen. They are part of no step.
    pub targets: IndexMap<String, String>,
    pub types: IndexMap<String, String>,
    /// Why the dumps end early, if they do.
    pub stop: Option<Diagnostic>,
    /// For each function, the runs from whose end on it has each gap, or none.
    gaps: Map<NodeId, Vec<(usize, Option<Gap>)>>,
}

#[derive(Clone, Copy, Debug)]
pub struct Origin {
    pub unit: Unit,
    /// Where the dump starts.
    pub site: Site,
    pub bytes: Extent,
}

/// Why the graph does not hold a function as IR just as the compiler had it. Such a state is shown, but never run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Gap {
    NeverShown,
    /// The latest dump was of one loop, and the rest is as an earlier one had it.
    Loop,
    /// A pass ran, and there is no dump of what it left.
    Unseen,
    CutShort,
    MachineCode,
}

impl Imported {
    /// What `function` lacks at the end of `run`.
    pub fn gap(&self, function: NodeId, run: usize) -> Option<Gap> {
        let gaps = self.gaps.get(&function).map_or(&[][..], Vec::as_slice);
        gaps[..gaps.partition_point(|it| it.0 <= run)].last().map_or(Some(Gap::NeverShown), |it| it.1)
    }

    pub(super) fn latest_gap(&self, function: NodeId) -> Option<Gap> {
        self.gap(function, usize::MAX)
    }

    pub(super) fn set_gap(&mut self, function: NodeId, gap: Option<Gap>) {
        let latest = self.latest_gap(function);
        if latest != gap && (latest != Some(Gap::NeverShown) || matches!(gap, None | Some(Gap::MachineCode))) {
            self.gaps.entry(function).or_default().push((self.runs.len() - 1, gap));
        }
    }

    pub(super) fn remember_line(&mut self, is_type: bool, name: &str, text: &str) {
        let lines = if is_type { &mut self.types } else { &mut self.targets };
        if lines.get(name).is_none_or(|known| known != text.trim()) {
            lines.insert(name.to_owned(), text.trim().to_owned());
        }
    }
}
