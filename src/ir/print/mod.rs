//! Nodes as text. The IR level is LLVM's syntax; the DAG and machine levels extend it.

mod instruction;
mod line;
mod module;
mod sparse;
mod value;
mod variables;
mod verbatim;

use std::fmt::Write;

pub use line::{Line, Tag};
pub use module::module;
pub use verbatim::{READ_HOLE, WRITE_HOLE};

use super::{Detail, Flags, FrameArea, Graph, Level, Map, Mention, Name, NodeId, Op, Reason, Snapshot, Type, Value};
use crate::source::{Source, printable};

/// A node as one line, for a person: very long constants and operand lists are cut short.
pub fn node(graph: &Graph, node: NodeId) -> Line {
    snapshot(graph, &Snapshot::of(graph, node))
}

pub fn snapshot(graph: &Graph, snapshot: &Snapshot) -> Line {
    Printer::brief(graph).line(|printer| printer.node(snapshot))
}

/// A snapshot of a time when some of its operands had other `names`.
pub fn former(graph: &Graph, snapshot: &Snapshot, names: &[(NodeId, Name)], is_in_full: bool) -> Line {
    let printer = if is_in_full { Printer::new(graph) } else { Printer::brief(graph) };
    Printer { names: names.iter().copied().collect(), ..printer }.line(|printer| printer.node(snapshot))
}

/// The first line of a function whose body has been erased, as it was with these arguments.
pub fn former_definition(graph: &Graph, snapshot: &Snapshot, arguments: &[NodeId]) -> Line {
    Printer::new(graph).line(|printer| match snapshot.traits.detail {
        Detail::Verbatim { .. } => printer.node(snapshot),
        _ => printer.header_with(snapshot.node, snapshot.traits.flags, true, arguments.iter().copied()),
    })
}

/// A node as one line, however long.
pub fn node_in_full(graph: &Graph, node: NodeId) -> Line {
    snapshot_in_full(graph, &Snapshot::of(graph, node))
}

pub fn snapshot_in_full(graph: &Graph, snapshot: &Snapshot) -> Line {
    Printer::new(graph).line(|printer| printer.node(snapshot))
}

/// A value as an operand shows it. A node with no name, such as a store, is called by its opcode and id.
pub fn value(graph: &Graph, value: impl Into<Value>) -> Line {
    Printer::brief(graph).line(|printer| printer.mention(value.into()))
}

pub fn ty(graph: &Graph, ty: Type) -> String {
    Printer::brief(graph).line(|printer| printer.ty(ty)).to_string()
}

pub fn reason(graph: &Graph, source: &Source, reason: &Reason) -> Line {
    const LONGEST_QUOTE: usize = 48;
    Printer::brief(graph).line(|printer| {
        let (template, mut mentions) = match &reason.mentions[..] {
            [Mention::Template(template), rest @ ..] => (printable(graph.text(*template)), rest.iter()),
            all => (reason.template.into(), all.iter()),
        };
        for words in template.split("{}") {
            printer.out.plain(words);
            match mentions.next() {
                Some(&Mention::Value(value)) => printer.mention(value),
                Some(&Mention::Type(ty)) => printer.ty(ty),
                Some(Mention::Number(number)) => printer.put(Tag::Constant, number),
                Some(Mention::Words(words)) => printer.plain(words),
                Some(Mention::Register(register)) => printer.put(Tag::Register, register),
                Some(&Mention::Source(span)) => printer.plain(format_args!("`{}`", source.quote(span, LONGEST_QUOTE))),
                Some(&Mention::Text(text) | &Mention::Template(text)) => printer.plain(printable(graph.text(text))),
                None => {}
            }
        }
    })
}

/// The nodes that make up a function's listing, one to a line.
pub fn rows(graph: &Graph, function: NodeId) -> impl Iterator<Item = NodeId> + '_ {
    let slots = graph.locals(function).filter(|&local| graph.op(local) == Op::Slot);
    let body = graph.blocks(function).flat_map(|block| std::iter::once(block).chain(graph.instructions(block)));
    std::iter::once(function).chain(slots).chain(body)
}

/// A function with the names that the debugger shows.
pub fn function(graph: &Graph, function: NodeId) -> String {
    let mut text = String::new();
    Printer::new(graph).function(function, &[], &mut text);
    text
}

struct Printer<'g> {
    graph: &'g Graph,
    out: Line,
    /// How many members of a list to show.
    longest_list: usize,
    numbers: Map<NodeId, usize>,
    /// In the place of those that the graph has.
    names: Map<NodeId, Name>,
}

impl<'g> Printer<'g> {
    fn new(graph: &'g Graph) -> Self {
        Printer {
            graph,
            out: Line::default(),
            longest_list: usize::MAX,
            numbers: Map::default(),
            names: Map::default(),
        }
    }

    fn brief(graph: &'g Graph) -> Self {
        Printer { longest_list: 40, ..Printer::new(graph) }
    }

    fn is_brief(&self) -> bool {
        self.longest_list < usize::MAX
    }

    fn line(&mut self, print: impl FnOnce(&mut Self)) -> Line {
        print(self);
        std::mem::take(&mut self.out)
    }

    fn plain(&mut self, text: impl std::fmt::Display) {
        self.out.plain(text);
    }

    fn put(&mut self, tag: Tag, text: impl std::fmt::Display) {
        self.out.push(tag, text);
    }

    fn keyword(&mut self, word: &str) {
        self.out.push(Tag::Keyword, word).plain(" ");
    }

    fn list<T>(&mut self, items: impl IntoIterator<Item = T>, separator: &str, mut each: impl FnMut(&mut Self, T)) {
        for (index, item) in items.into_iter().enumerate() {
            if index > 0 {
                self.plain(separator);
            }
            if index == self.longest_list {
                return self.plain("…");
            }
            each(self, item);
        }
    }

    fn row(&mut self, node: NodeId, text: &mut String) {
        let snapshot = Snapshot::of(self.graph, node);
        let indent = if snapshot.traits.op.is_instruction() || snapshot.traits.op == Op::Slot { "  " } else { "" };
        writeln!(text, "{indent}{}", self.line(|printer| printer.node(&snapshot))).expect("writing to a string");
    }

    /// The variables in `started` are given `undef` before all else.
    fn function(&mut self, function: NodeId, started: &[NodeId], text: &mut String) {
        for node in rows(self.graph, function) {
            self.row(node, text);
            if Some(node) == self.graph.entry(function) {
                for &variable in started {
                    let (name, ty) = (self.name(variable), ty(self.graph, self.graph.ty(variable)));
                    writeln!(text, "  %{name} = copy {ty} undef").expect("writing to a string");
                }
            }
        }
        if self.graph.entry(function).is_some() {
            text.push_str("}\n");
        }
    }

    fn node(&mut self, snapshot: &Snapshot) {
        let node = snapshot.node;
        match snapshot.traits.op {
            _ if let Detail::Verbatim { text, mnemonic } = snapshot.traits.detail => {
                self.verbatim(snapshot, self.graph.text(text), self.graph.text(mnemonic))
            }
            Op::Global => self.global(snapshot),
            Op::Function => self.function_header(node, snapshot.traits.flags),
            Op::Block if !self.graph.has_name(node) => self.put(Tag::Comment, "; a block with no label"),
            Op::Block => {
                let name = self.spelling_of(node, snapshot.traits.name);
                self.out.link(Tag::Label, node, name).plain(":");
            }
            Op::Argument | Op::Variable | Op::Slot => self.local(snapshot),
            _ => self.instruction(snapshot),
        }
    }

    /// `@name = internal constant `, or the like.
    fn global_header(&mut self, Snapshot { node, traits, operands }: &Snapshot) {
        self.reference(*node);
        self.plain(" = ");
        if operands.is_empty() {
            self.keyword("external")
        } else {
            self.linkage(traits.flags)
        }
        self.keyword(if traits.flags.contains(Flags::CONSTANT) { "constant" } else { "global" });
    }

    fn linkage(&mut self, flags: Flags) {
        if flags.contains(Flags::INTERNAL) {
            self.keyword("internal");
        } else if flags.contains(Flags::WEAK) {
            self.keyword("weak");
        }
    }

    fn global(&mut self, snapshot @ Snapshot { traits, operands, .. }: &Snapshot) {
        self.global_header(snapshot);
        match (operands.first(), traits.detail) {
            (Some(initialiser), _) => self.typed(initialiser.value),
            (None, Detail::Type(ty)) => self.ty(ty),
            (None, _) => {}
        }
        self.alignment(traits.align());
    }

    fn function_header(&mut self, function: NodeId, flags: Flags) {
        self.header_with(function, flags, self.graph.entry(function).is_some(), self.graph.arguments(function));
    }

    fn header_with(
        &mut self,
        function: NodeId,
        flags: Flags,
        is_defined: bool,
        mut arguments: impl Iterator<Item = NodeId>,
    ) {
        let (graph, signature) = (self.graph, self.graph.signature(function));
        self.keyword(if is_defined { "define" } else { "declare" });
        if is_defined {
            self.linkage(flags);
        }
        self.result(signature.result);
        self.plain(" ");
        self.reference(function);
        if graph.level(function) == Level::Ir {
            self.parameters(signature, |printer, param| {
                printer.param(param);
                if let Some(argument) = arguments.next() {
                    printer.plain(" ");
                    printer.reference(argument);
                }
            });
        } else {
            // The calling convention has made one argument of each register.
            self.plain("(");
            self.list(arguments.collect::<Vec<_>>(), ", ", |printer, argument| {
                printer.typed(argument.into());
                printer.pin(graph.register(argument));
            });
            self.plain(")");
        }
        for word in super::attribute::words(flags).filter(|_| graph.level(function) == Level::Ir) {
            self.plain(" ");
            self.put(Tag::Comment, word);
        }
        if is_defined {
            self.plain(" {");
        }
    }

    fn local(&mut self, Snapshot { node, traits, .. }: &Snapshot) {
        self.mention(Value::Node(*node));
        self.plain(" = ");
        self.out.push(Tag::Opcode, traits.op.name()).plain(" ");
        match traits.detail {
            Detail::Slot(slot) => {
                self.out.push(Tag::Constant, slot.size).plain(" bytes");
                match slot.area {
                    FrameArea::Unplaced => {}
                    FrameArea::Incoming => self.plain(format_args!(" at the caller's sp+{}", slot.offset)),
                    FrameArea::ArgumentList => {
                        self.plain(format_args!(" at the caller's sp{:+}", i64::from(slot.offset) - 16))
                    }
                    FrameArea::Placed | FrameArea::Outgoing => self.plain(format_args!(" at sp+{}", slot.offset)),
                }
            }
            Detail::Register(register) => {
                self.ty(traits.ty);
                self.pin(Some(register));
            }
            // A dump's types are only text.
            _ if self
                .graph
                .parent(*node)
                .is_some_and(|it| matches!(self.graph.detail(it), Detail::Verbatim { .. })) => {}
            _ => self.ty(traits.ty),
        }
    }

    fn alignment(&mut self, align: Option<u64>) {
        if let Some(align) = align {
            self.put(Tag::Comment, format_args!(", align {align}"));
        }
    }
}
