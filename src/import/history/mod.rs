//! Makes a run of each dump, and keeps account of how much of each function the dumps have shown.

mod checks;
mod imported;
mod loops;
mod symbols;

pub use imported::{Coverage, Gap, Imported, Origin};
pub use symbols::NOT_SHOWN;

use std::sync::Arc;

use super::dump::{Dump, Shown, Unit};
use super::infer::{self, Draft, Memory, Witness, WitnessKind};
use super::locations::{Locations, Metadata};
use super::remarks::{self, Remark};
use super::verbatim::{self, Item, ItemKind, Reader, fingerprint};
use crate::ir::print::{self, READ_HOLE};
use crate::ir::{Editor, Map, NodeId, Op, PassRun, Set, Snapshot, Stage, Step, because};
use crate::source::{Diagnostic, Source};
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
    types: Set<String>,
    /// A log may have a million runs, which share a few names.
    pass_names: Set<Arc<str>>,
    functions: Map<NodeId, Function>,
    /// Those that have a gap from the next run on.
    doubted: Vec<NodeId>,
    /// That of the latest dump that was of one. LLVM 14 to 17 do not say which function a loop is in.
    latest: Option<NodeId>,
    /// The size of the files that have been read, and of all of them, which is 0 if it is not known.
    bytes_before: u64,
    bytes_total: u64,
}

/// What the dumps of one function have left behind.
#[derive(Default)]
struct Function {
    memory: Memory,
    /// Of the latest dump, if that was whole.
    fingerprint: Option<u64>,
    /// That dump defined its debug locations.
    is_located: bool,
    loops: Option<loops::Loops>,
    is_machine_code: bool,
}

impl<'e, 'g> History<'e, 'g> {
    pub fn new(editor: &'e mut Editor<'g>, source: &'e Source) -> Self {
        let (imported, symbols, types, functions, remarks) = Default::default();
        let locations = Locations::new(source);
        History {
            editor,
            imported,
            symbols,
            locations,
            remarks,
            types,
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

    pub fn set_command(&mut self, command: String) {
        self.imported.command = Some(command);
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
        let witness = Witness { file, line, kind: WitnessKind::Dump };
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
            (_, Some(name), _) => Some(self.symbols.mention(self.editor, name, true, witness))
                .filter(|&it| self.editor.op(it) == Op::Function),
            (_, None, &[only]) => Some(only),
            (Unit::Loop, None, _) => self.latest,
            _ => None,
        };
        match (dump.shown, function) {
            (Shown::Loop(text), Some(function)) => self.show_loop(function, text, witness),
            (Shown::Nothing, Some(function)) => self.leave_gap(function, Gap::Unseen),
            (Shown::Nothing, None) => self
                .editor
                .defined_functions()
                .collect::<Vec<_>>()
                .into_iter()
                .for_each(|it| self.leave_gap(it, Gap::Unseen)),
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

    /// Gives the functions that `text` defines.
    fn show_items(&mut self, text: &str, is_module: bool, witness: Witness) -> Vec<NodeId> {
        let (items, metadata) = (verbatim::items(text), Metadata::of(text));
        let mut items: Vec<(Item, String)> = items.into_iter().filter_map(|it| Some((it, it.name()?))).collect();
        let repeated = symbols::keep_one_of_each(&mut items);
        let at = |item: &Item| Witness { line: witness.line + item.line, ..witness };
        let mut present = Vec::new();
        for (item, name) in &items {
            match item.kind {
                ItemKind::Target | ItemKind::Type => {
                    self.imported.remember_line(item.kind == ItemKind::Type, name, item.text);
                    self.types
                        .extend((item.kind == ItemKind::Type && !self.types.contains(name)).then(|| name.clone()));
                }
                _ => {
                    let span = || self.locations.of_symbol(name, item, &metadata);
                    present.push((item, self.symbols.introduce(self.editor, name, item, span, at(item))));
                }
            }
        }
        // A global that is called before its line is read would be taken for a function.
        present.sort_by_key(|(item, _)| item.kind != ItemKind::Global);
        for &(item, node) in &present {
            if item.kind == ItemKind::Definition {
                self.show_function(node, item, &metadata, at(item));
            } else {
                self.show_symbol(node, item, at(item));
            }
        }
        if is_module {
            self.imported.set_repeated(repeated.and_then(|name| self.symbols.find(&name)));
            let kept = present.iter().map(|it| it.1).collect();
            for undefined in self.symbols.erase_others(self.editor, &kept, witness) {
                self.empty(undefined, witness);
            }
        }
        present.into_iter().filter(|(item, _)| item.kind == ItemKind::Definition).map(|it| it.1).collect()
    }

    fn read<T>(&mut self, witness: Witness, read: impl FnOnce(&mut Reader) -> T) -> T {
        let symbol = &mut |name: &str, is_called: bool| self.symbols.mention(self.editor, name, is_called, witness);
        read(&mut Reader { types: &self.types, symbol, first_line: witness.line })
    }

    fn show_symbol(&mut self, node: NodeId, item: &Item, witness: Witness) {
        if !self.symbols.is_news(node, item) {
            return;
        }
        let (wording, named) = self.read(witness, |reader| reader.symbol_line(item.text));
        self.empty(node, witness);
        self.symbols.describe(self.editor, node, &with_attributes(wording, item), &named, witness);
        self.imported.first_lines.entry(node).or_insert_with(|| Snapshot::of(self.editor, node));
    }

    /// Takes away the body of `symbol`, if it is a function that has one.
    fn empty(&mut self, symbol: NodeId, witness: Witness) {
        if self.editor.op(symbol) == Op::Function && self.editor.entry(symbol).is_some() {
            self.update(symbol, &Draft::default(), witness);
        }
    }

    fn show_function(&mut self, function: NodeId, item: &Item, metadata: &Metadata, witness: Witness) {
        let (known, text) = (self.functions.entry(function).or_default(), item.text.trim_end());
        let print = fingerprint(text) ^ fingerprint(item.attributes);
        // While LLVM generates code for one function, it still prints the IR of those that it has finished with.
        if known.is_machine_code {
            return;
        }
        if known.fingerprint != Some(print) || (!known.is_located && metadata.has_locations()) {
            known.is_located = metadata.has_locations();
            let mut shown = self.read(witness, |reader| reader.function(text));
            if !shown.is_closed {
                return self.leave_gap(function, Gap::CutShort);
            }
            self.locations.place_ir(&mut shown.draft, metadata);
            if self.imported.runs.len() == 1 {
                self.locations.place_as_written(&self.editor.name(function), &mut shown.draft, function);
            }
            let nodes = self.update(function, &shown.draft, witness);
            self.locations.remember(&shown.draft, &nodes);
            let mut arguments = nodes.iter().map(|&argument| print::value(self.editor, argument).to_string());
            let header = shown
                .header
                .split(READ_HOLE)
                .map(String::from)
                .reduce(|header, piece| header + &arguments.next().unwrap_or_default() + &piece);
            self.symbols.describe(
                self.editor,
                function,
                &with_attributes(header.unwrap_or_default(), item),
                &[],
                witness,
            );
            self.functions.entry(function).or_default().fingerprint = Some(print);
        }
        self.imported.set_gap(function, None);
    }

    fn show_machine_code(&mut self, text: &str, witness: Witness) -> Option<NodeId> {
        let name = verbatim::machine_function_name(text)?;
        let function = Some(self.symbols.mention(self.editor, name, true, witness));
        let function = function.filter(|&it| self.editor.op(it) == Op::Function)?;
        let (known, print) = (self.functions.entry(function).or_default(), fingerprint(text.trim_end()));
        if known.fingerprint == Some(print) {
            return Some(function);
        }
        let mut shown = self.read(witness, |reader| verbatim::machine_function(text, reader));
        if !shown.is_closed {
            return Some(function);
        }
        let known = self.functions.entry(function).or_default();
        if !std::mem::replace(&mut known.is_machine_code, true) {
            known.memory = Memory::default();
            let graph = &*self.editor;
            let parts: Vec<_> =
                graph.arguments(function).chain(graph.locals(function)).chain(graph.blocks(function)).collect();
            let mut rewrite = self.editor.rewrite(function, because!("{} is machine IR from this dump on", function));
            rewrite.decided_at(witness.site(witness.line));
            parts.into_iter().rev().for_each(|part| rewrite.erase(part));
        }
        self.imported.set_gap(function, Some(Gap::MachineCode));
        self.locations.place_machine_code(&mut shown.draft);
        self.update(function, &shown.draft, witness);
        self.symbols.describe(self.editor, function, &shown.header, &[], witness);
        self.functions.entry(function).or_default().fingerprint = Some(print);
        Some(function)
    }

    /// Makes the whole body of `function` read as `draft`.
    fn update(&mut self, function: NodeId, draft: &Draft, witness: Witness) -> Vec<NodeId> {
        let known = self.functions.entry(function).or_default();
        let kind = match self.imported.latest_gap(function) {
            Some(Gap::MachineCode) => WitnessKind::Dump,
            Some(Gap::NeverShown) if self.symbols.is_surely_new(function) => WitnessKind::Dump,
            Some(Gap::NeverShown) => WitnessKind::FirstDump,
            Some(_) => WitnessKind::DumpAfterGap,
            None => WitnessKind::Dump,
        };
        (known.fingerprint, known.loops) = (None, None);
        infer::update(self.editor, function, draft, None, &mut known.memory, Witness { kind, ..witness })
    }

    fn show_loop(&mut self, function: NodeId, text: &str, witness: Witness) {
        let known = self.functions.entry(function).or_default();
        if known.is_machine_code || self.editor.entry(function).is_none() {
            return;
        }
        let loops = known.loops.get_or_insert_with(|| loops::Loops::new(self.editor, function, &known.memory));
        if loops.is_news(text) {
            let draft = self.read(witness, |reader| reader.blocks(text));
            let known = self.functions.entry(function).or_default();
            let (loops, before) = (known.loops.as_mut().expect("just made"), self.editor.journal().last_step());
            loops.update(self.editor, text, &draft, &mut known.memory, witness);
            known.fingerprint.take_if(|_| self.editor.journal().last_step() > before);
        }
        self.leave_gap(function, Gap::Loop);
    }
}

/// The group that `#0` stands for is not in a function's dump, but this comment is.
fn with_attributes(wording: String, item: &Item) -> String {
    match item.attributes {
        "" => wording,
        attributes => format!("{wording} ; {}", crate::source::printable(attributes)),
    }
}
