//! Makes a run of each dump, and keeps account of how much of each function the dumps have shown.

mod checks;
mod contents;
mod imported;
mod loops;
mod symbols;

pub use imported::{Coverage, Gap, Imported, Origin};
pub use symbols::NOT_SHOWN;

use std::sync::Arc;

use super::dump::{Dump, Shown, Unit};
use super::infer::{Witness, WitnessKind};
use super::locations::Locations;
use super::remarks::{self, Remark};
use crate::ir::{Editor, Map, NodeId, PassRun, Set, Stage, Step};
use crate::source::{Diagnostic, Source};
use contents::Function;
use symbols::Symbols;

/// The name of the run that shows the program, or one function, before any pass.
pub const START: &str = "start";

/// The record ends with the dump that takes it past this many nodes.
const MOST_NODES: usize = 20_000_000;

pub struct History<'e, 'g> {
    editor: &'e mut Editor<'g>,
    imported: Imported,
    symbols: Symbols,
    locations: Locations<'e>,
    /// Those that wait for the dump of the pass that made them.
    pub remarks: Vec<Remark>,
    /// A log may have a million runs, which share a few names.
    pass_names: Set<Arc<str>>,
    functions: Map<NodeId, Function>,
    /// Those that have a gap from the next run on.
    doubted: Vec<NodeId>,
    /// That of the latest dump that was of one. LLVM 14 to 18 do not say which function a loop is in.
    latest: Option<NodeId>,
    /// The size of the files that have been read, and of all of them, which is 0 if it is not known.
    bytes_before: u64,
    bytes_total: u64,
}

impl<'e, 'g> History<'e, 'g> {
    pub fn new(editor: &'e mut Editor<'g>, source: &'e Source) -> Self {
        let (imported, symbols, functions, remarks) = Default::default();
        let locations = Locations::new(source);
        History {
            editor,
            imported,
            symbols,
            locations,
            remarks,
            pass_names: Set::default(),
            functions,
            doubted: Vec::new(),
            latest: None,
            bytes_before: 0,
            bytes_total: 0,
        }
    }

    pub fn editor(&mut self) -> &mut Editor<'g> {
        self.editor
    }

    /// The first run, which stands where our front end does. `dump` shows the program before any pass.
    pub fn start(&mut self, dump: Dump) {
        self.run(dump, Stage::FrontEnd);
    }

    /// One more run. If no `start` came first, an empty one is put in.
    pub fn add(&mut self, dump: Dump) {
        if self.imported.runs.is_empty() {
            self.start(Dump { pass: START, unit: Unit::Module, function: None, shown: Shown::Unchanged, ..dump });
        }
        self.run(dump, Stage::MiddleEnd);
    }

    /// A run that is no pass of the compiler's, and so is left out if it shows nothing new.
    pub fn catch_up(&mut self, dump: Dump) {
        if self.is_empty() {
            return self.start(dump);
        }
        let remarks = std::mem::take(&mut self.remarks);
        self.add(dump);
        self.remarks = remarks;
        if self.editor.withdraw_idle_pass() {
            self.imported.runs.pop();
        }
    }

    /// Something of which there is no dump may change the function `name` before the next run.
    pub fn doubt_next(&mut self, name: &str) {
        self.doubted.extend(self.symbols.find(name));
    }

    /// The latest run may have changed the function `name`, which its dump does not show.
    pub fn doubt(&mut self, name: &str) {
        if let Some(function) = self.symbols.find(name) {
            self.leave_gap(function, Gap::Unseen);
        }
    }

    pub fn knows(&self, name: &str) -> bool {
        self.symbols.find(name).is_some()
    }

    pub fn has_shown(&self, name: &str) -> bool {
        self.symbols.find(name).is_some_and(|it| self.imported.latest_gap(it) != Some(Gap::NeverShown))
    }

    pub fn function_names(&self) -> Vec<String> {
        self.editor.defined_functions().map(|function| self.editor.name(function)).collect()
    }

    pub fn is_empty(&self) -> bool {
        self.imported.runs.is_empty()
    }

    /// Ends the record early. The first reason counts.
    pub fn stop(&mut self, why: Diagnostic) {
        self.imported.stop.get_or_insert(why);
    }

    pub fn set_commands(&mut self, command: String, log_commands: Map<String, String>) {
        (self.imported.command, self.imported.log_commands) = (Some(command), log_commands);
    }

    pub fn has_stopped(&self) -> bool {
        self.imported.stop.is_some()
    }

    pub fn expect_bytes(&mut self, total: u64) {
        self.bytes_total = total;
    }

    /// Tells whoever watches how far into its file the reading has come. It unwinds if they have cancelled.
    pub fn reach(&mut self, offset: u64) {
        self.editor.report_bytes(self.bytes_before + offset, self.bytes_total);
        if self.editor.node_count() > MOST_NODES {
            let error = Diagnostic::new(format!("the dumps are over the limit of {MOST_NODES} nodes"));
            self.stop(error.help("log fewer functions, with -filter-print-funcs="));
        }
    }

    pub fn end_file(&mut self, size: u64) {
        self.bytes_before += size;
        self.reach(0);
    }

    pub fn finish(mut self) -> Result<Imported, Diagnostic> {
        let notices = self.locations.take_notice().into_iter().chain(remarks::notice_of_last(&self.remarks));
        notices.for_each(|notice| self.editor.notice(notice));
        if self.functions.values().all(|it| it.fingerprint.is_none())
            && self.editor.defined_functions().next().is_none()
        {
            let help = "a loop's dump needs its function's: add -print-module-scope";
            let has_loops = self.imported.runs.iter().any(|run| run.unit == Unit::Loop);
            let error = Diagnostic::new("the dumps show no whole function");
            return Err(self.imported.stop.unwrap_or(if has_loops { error.help(help) } else { error }));
        }
        Ok(self.imported)
    }

    fn run(&mut self, dump: Dump, stage: Stage) {
        let mut run = PassRun { is_inferred: true, ..PassRun::new(dump.pass, stage) };
        run.name = self.pass_names.get(dump.pass).cloned().unwrap_or(run.name);
        self.pass_names.insert(run.name.clone());
        self.editor.begin_pass(run, Step::MAX);
        let (file, line) = (self.editor.intern_text(dump.file), dump.line);
        let subject = dump.function.filter(|_| dump.unit != Unit::Module).and_then(|name| self.symbols.find(name));
        let witness = Witness { file, line, kind: WitnessKind::Dump, subject };
        let coverage = match dump.shown {
            Shown::Module(_) => Coverage::Module,
            Shown::Nothing | Shown::Loop(_) => Coverage::Part,
            _ => Coverage::Unit,
        };
        // In a log, a banner comes first.
        let is_file = coverage == Coverage::Module && line <= 1;
        self.imported.runs.push(Origin {
            unit: dump.unit,
            site: witness.site(line),
            bytes: dump.bytes,
            module_lines: if let Shown::Module(text) = dump.shown { text.lines().count() as u32 } else { 0 },
            coverage,
            is_file,
        });
        std::mem::take(&mut self.doubted).into_iter().for_each(|function| self.leave_gap(function, Gap::Unseen));
        let shown = match dump.shown {
            Shown::Unchanged | Shown::Nothing | Shown::Loop(_) => Vec::new(),
            Shown::Module(text) => self.show_items(text, true, witness),
            Shown::Functions(text) => self.show_items(text, false, witness),
            Shown::Machine(text) => self.show_machine_code(text, witness).into_iter().collect(),
        };
        let function = match (dump.unit, dump.function, &shown[..]) {
            (Unit::Module, ..) => None,
            (_, Some(name), _) => self.function_called(name, witness),
            (_, None, &[only]) => Some(only),
            (Unit::Loop, None, _) => self.latest,
            _ => None,
        };
        match (dump.shown, function) {
            (Shown::Loop(text), Some(function)) => self.show_loop(function, text, witness),
            (Shown::Nothing, Some(function)) => self.leave_gap(function, Gap::Unseen),
            (Shown::Nothing, None) => {
                let all: Vec<NodeId> = self.editor.defined_functions().collect();
                all.into_iter().for_each(|function| self.leave_gap(function, Gap::Unseen));
            }
            _ => {}
        }
        if let Some(function) = function.filter(|_| stage != Stage::FrontEnd) {
            self.editor.report_function(function);
        }
        if function.is_none() && dump.unit != Unit::Module {
            self.imported.cycles.insert(self.imported.runs.len() - 1, shown.clone());
        }
        if stage != Stage::FrontEnd && !self.remarks.is_empty() {
            remarks::attach(self.editor, &std::mem::take(&mut self.remarks), function, &mut self.locations, witness);
        }
        self.latest = function.or(self.latest);
        if dump.unit == Unit::CallGraph && coverage == Coverage::Unit {
            self.doubt_callers(dump.pass, &shown);
        }
        let is_first_broken = is_file && self.verify();
        self.editor.end_pass(!is_first_broken);
    }

    fn leave_gap(&mut self, function: NodeId, gap: Gap) {
        if !self.functions.get(&function).is_some_and(|it| it.is_machine_code) {
            self.imported.set_gap(function, Some(gap));
        }
    }
}
