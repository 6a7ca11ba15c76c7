//! What a record of another compiler's pipeline knows beside its journal.

use std::sync::OnceLock;

use indexmap::IndexMap;

use crate::analysis::Fault;
use crate::import::{Extent, Lineup, Unit};
use crate::ir::{Journal, Map, NodeId, Site, Snapshot};
use crate::source::Diagnostic;

#[derive(Debug, Default)]
pub struct Imported {
    /// One for each of the journal's runs.
    pub runs: Vec<Origin>,
    /// The `target` lines and the definitions of types, by name, as last seen. They are part of no step.
    pub targets: IndexMap<String, String>,
    pub types: IndexMap<String, String>,
    /// What was run to make the dumps, as a line for a shell, if we ran it.
    pub command: Option<String>,
    /// Its logs are not kept. This has a line for a shell that prints each, by what reasons call it.
    pub log_commands: Map<String, String>,
    /// Why the dumps end early, if they do.
    pub stop: Option<Diagnostic>,
    /// The functions that a run's dump shows, for each that is on neither one function nor the module.
    pub cycles: Map<usize, Vec<NodeId>>,
    lineup: OnceLock<Lineup>,
    /// For each function, the runs from whose end on it has each gap, or none.
    gaps: Map<NodeId, Vec<(usize, Option<Gap>)>>,
    /// What a type, or else a target line, was before each run that changed it.
    superseded: Map<(bool, String), Vec<(usize, String)>>,
    redefining_runs: Vec<usize>,
    /// The runs from whose end on a symbol is defined twice, or none is.
    repeats: Vec<(usize, Option<NodeId>)>,
    /// Each global and declaration, as the first dump that showed it had it.
    pub(super) first_lines: Map<NodeId, Snapshot>,
    /// What the verifier has against each file.
    pub(super) faults: Map<usize, Vec<Fault>>,
}

#[derive(Clone, Copy, Debug)]
pub struct Origin {
    pub unit: Unit,
    /// Where the dump starts.
    pub site: Site,
    pub bytes: Extent,
    /// How many lines the dump has, if it is of the whole module.
    pub module_lines: u32,
    pub coverage: Coverage,
    /// The dump is a file of its own, and no part of a log.
    pub is_file: bool,
}

/// How much a run's dump shows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Coverage {
    Module,
    /// All that the pass ran on, or that it changed nothing.
    Unit,
    /// The pass may have done more than it shows.
    Part,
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

    /// The last run, up to `run`, at whose end `function` has no gap.
    pub fn last_complete(&self, function: NodeId, run: usize) -> Option<usize> {
        let gaps = self.gaps.get(&function)?;
        let starts = gaps[..gaps.partition_point(|it| it.0 <= run)].iter().rev().filter_map(|it| it.0.checked_sub(1));
        std::iter::once(run).chain(starts).find(|&run| self.gap(function, run).is_none())
    }

    /// How many runs come before the first that leaves machine IR.
    pub fn runs_of_ir(&self) -> usize {
        let gaps = self.gaps.values().flatten();
        gaps.filter(|it| it.1 == Some(Gap::MachineCode)).map(|it| it.0).min().unwrap_or(self.runs.len())
    }

    /// Only the state that a file holds is verified as it is read.
    pub fn faults_after(&self, run: usize) -> &[Fault] {
        self.faults.get(&run).map_or(&[], Vec::as_slice)
    }

    /// The first word of the target's triple.
    pub fn architecture(&self) -> Option<&str> {
        self.targets.get("triple")?.split(['"', '-']).nth(1).filter(|word| !word.is_empty())
    }

    pub fn first_line(&self, symbol: NodeId) -> Option<&Snapshot> {
        self.first_lines.get(&symbol)
    }

    /// One of `types` or `targets` as it is at the end of `run`, or will first be.
    pub fn line_at(&self, is_type: bool, name: &str, run: usize) -> &str {
        let older = self.superseded.get(&(is_type, name.to_owned())).and_then(|it| it.iter().find(|it| it.0 > run));
        older.map_or(if is_type { &self.types[name] } else { &self.targets[name] }, |it| &it.1)
    }

    /// The first run whose dump has the body of `function`.
    pub fn first_showing(&self, function: NodeId) -> Option<usize> {
        Some(self.gaps.get(&function)?.first()?.0)
    }

    pub fn lineup(&self, journal: &Journal) -> &Lineup {
        self.lineup.get_or_init(|| Lineup::new(journal, self))
    }

    /// A symbol that is defined twice at the end of `run`. The graph holds the first definition.
    pub fn repeated(&self, run: usize) -> Option<NodeId> {
        self.repeats[..self.repeats.partition_point(|it| it.0 <= run)].last()?.1
    }

    /// Whether the dumps show one function and never the module, as those of `opt` on a small test do.
    pub fn has_lone_function(&self) -> bool {
        self.gaps.len() == 1 && self.runs.iter().all(|it| it.coverage != Coverage::Module)
    }

    /// Whether `run` redefines a type, the target or a symbol, which is no edit.
    pub fn redefines(&self, run: usize) -> bool {
        self.redefining_runs.binary_search(&run).is_ok()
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

    pub(super) fn set_repeated(&mut self, symbol: Option<NodeId>) {
        if self.repeated(usize::MAX) != symbol {
            self.repeats.push((self.runs.len() - 1, symbol));
            self.redefining_runs.push(self.runs.len() - 1);
        }
    }

    pub(super) fn remember_line(&mut self, is_type: bool, name: &str, text: &str) {
        let lines = if is_type { &mut self.types } else { &mut self.targets };
        if lines.get(name).is_none_or(|known| known != text.trim()) {
            let Some(old) = lines.insert(name.to_owned(), text.trim().to_owned()) else { return };
            self.superseded.entry((is_type, name.to_owned())).or_default().push((self.runs.len() - 1, old));
            self.redefining_runs.push(self.runs.len() - 1);
        }
    }
}
