//! Makes the graph read as a dump does: its globals, its functions, one loop, or machine IR.

use super::{Gap, History, loops, symbols};
use crate::import::infer::{self, Draft, Memory, Witness, WitnessKind};
use crate::import::locations::Metadata;
use crate::import::verbatim::{self, Item, ItemKind, Reader, fingerprint};
use crate::ir::print::{self, READ_HOLE};
use crate::ir::{Graph, NodeId, Op, Snapshot, because};

/// What the dumps of one function have left behind.
#[derive(Default)]
pub struct Function {
    memory: Memory,
    /// Of the latest dump, if that was whole.
    pub fingerprint: Option<u64>,
    /// That dump defined its debug locations.
    is_located: bool,
    loops: Option<loops::Loops>,
    pub is_machine_code: bool,
}

impl History<'_, '_> {
    /// Gives the functions that `text` defines.
    pub(super) fn show_items(&mut self, text: &str, is_module: bool, witness: Witness) -> Vec<NodeId> {
        let (items, metadata) = (verbatim::items(text), Metadata::of(text));
        let mut items: Vec<(Item, String)> = items.into_iter().filter_map(|it| Some((it, it.name()?))).collect();
        let repeated = symbols::keep_one_of_each(&mut items);
        let at = |item: &Item| Witness { line: witness.line + item.line, ..witness };
        let mut present = Vec::new();
        for (item, name) in &items {
            match item.kind {
                ItemKind::Target | ItemKind::Type => {
                    self.imported.remember_line(item.kind == ItemKind::Type, name, item.text)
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

    /// There is none if the dumps have a global of that name.
    pub(super) fn function_called(&mut self, name: &str, witness: Witness) -> Option<NodeId> {
        Some(self.symbols.mention(self.editor, name, true, witness)).filter(|&it| self.editor.op(it) == Op::Function)
    }

    fn read<T>(&mut self, witness: Witness, read: impl FnOnce(&mut Reader) -> T) -> T {
        let symbol = &mut |name: &str, is_called: bool| self.symbols.mention(self.editor, name, is_called, witness);
        read(&mut Reader { types: &self.imported.types, symbol, first_line: witness.line })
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
            let header = with_attributes(with_arguments(self.editor, &shown.header, &nodes), item);
            self.symbols.describe(self.editor, function, &header, &[], witness);
            self.functions.entry(function).or_default().fingerprint = Some(print);
        }
        self.imported.set_gap(function, None);
    }

    pub(super) fn show_machine_code(&mut self, text: &str, witness: Witness) -> Option<NodeId> {
        let name = verbatim::machine_function_name(text)?;
        let function = self.function_called(name, witness)?;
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

    pub(super) fn show_loop(&mut self, function: NodeId, text: &str, witness: Witness) {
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

/// `header`, with its holes filled by the first of `nodes`.
fn with_arguments(graph: &Graph, header: &str, nodes: &[NodeId]) -> String {
    let mut arguments = nodes.iter().map(|&argument| print::value(graph, argument).to_string());
    let pieces = header.split(READ_HOLE).map(String::from);
    pieces.reduce(|header, piece| header + &arguments.next().unwrap_or_default() + &piece).unwrap_or_default()
}

/// The group that `#0` stands for is not in a function's dump, but this comment is.
fn with_attributes(wording: String, item: &Item) -> String {
    match item.attributes {
        "" => wording,
        attributes => format!("{wording} ; {}", crate::source::printable(attributes)),
    }
}
