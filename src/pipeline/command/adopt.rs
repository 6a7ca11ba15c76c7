//! Edits the real graph until it says what a command's output does.
//!
//! Text does not carry all that the graph knows, and some of it reads back in another form. So the output is compared
//! with the command's input, read back in the same way, and only where those two differ is the graph touched.

use super::carry::Carrier;
use super::text::Module;
use crate::import::infer::{self, Draft, Memory, Target, Witness, WitnessKind};
use crate::ir::attribute::PROMISES;
use crate::ir::{
    Const, Detail, Editor, Flags, Graph, Map, Name, NewNode, NodeId, Op, Place, Reason, Rewrite, Set, Text, Traits,
    Type, because, print,
};
use crate::source::Span;

#[derive(Default)]
pub struct Adoption {
    /// The functions and globals that have been created or changed.
    pub edited: Set<NodeId>,
    /// Where the output spells a node, for those that have been compared.
    pub places: Map<NodeId, Span>,
}

pub fn adopt(editor: &mut Editor, before: &Module, after: &Module, pass: &str) -> Adoption {
    let file = editor.intern_text(&format!("the output of {pass}"));
    let [mut sent, carrier] = [before, after].map(|module| Carrier::new(&module.graph, editor));
    // Reading keeps the order of the symbols.
    let (globals, functions) =
        (before.graph.globals().zip(editor.globals()), before.graph.functions().zip(editor.functions()));
    sent.symbols = globals.chain(functions).collect();
    let drops_alignments = is_mostly_unaligned(&before.graph) && alignments(&after.graph).all(|is_stated| is_stated);
    let mut adopter = Adopter {
        trusts_text: !carrier.has_redefined_struct,
        has_attribute_groups: after.source.text.contains("\nattributes #"),
        drops_alignments,
        editor,
        before: &before.graph,
        after,
        sent,
        carrier,
        file,
        adoption: Adoption::default(),
    };
    adopter.run();
    adopter.adoption
}

struct Adopter<'a, 'g> {
    editor: &'a mut Editor<'g>,
    before: &'a Graph,
    after: &'a Module,
    /// From `before`, and from `after`.
    sent: Carrier<'a>,
    carrier: Carrier<'a>,
    file: Text,
    /// A function that reads as it did also means what it did.
    trusts_text: bool,
    /// LLVM moves promises into groups, from which they are not read. That does not take them back.
    has_attribute_groups: bool,
    /// LLVM spells out the alignments that go without saying, which is no change.
    drops_alignments: bool,
    adoption: Adoption,
}

impl Adopter<'_, '_> {
    fn run(&mut self) {
        let (before, after) = (self.before, &self.after.graph);
        let known = symbols(before).filter(|symbol| self.sent.symbols.contains_key(symbol));
        let by_name: Map<String, NodeId> = known.map(|symbol| (spelling(before, symbol), symbol)).collect();
        let (mut pairs, mut previous) = (Vec::new(), None);
        for new in symbols(after) {
            let namesake = by_name.get(&spelling(after, new)).copied();
            let old = namesake.filter(|&old| before.op(old) == after.op(new));
            self.trusts_text &= old == namesake;
            let real = match old {
                Some(old) => self.sent.symbols[&old],
                None => {
                    // LLVM calls a copy of `f` `f.specialized.1`, or the like.
                    let model = after.name(new).split('.').next().and_then(|stem| by_name.get(stem));
                    self.create(new, previous, model.map(|old| self.sent.symbols[old]))
                }
            };
            self.carrier.symbols.insert(new, real);
            self.adoption.places.insert(real, after.written_at(new));
            previous = Some(real);
            pairs.push((old, new, real));
        }
        for &(old, new, real) in &pairs {
            let step = self.editor.journal().last_step();
            old.into_iter().for_each(|old| self.update_header(old, new, real));
            match after.op(new) {
                Op::Global => self.update_contents(old, new, real),
                _ => self.update_body(old, new, real),
            }
            if self.editor.journal().last_step() > step {
                self.adoption.edited.insert(real);
            }
        }
        let kept: Set<NodeId> = pairs.iter().map(|pair| pair.2).collect();
        let gone: Vec<NodeId> = symbols(self.editor).filter(|symbol| !kept.contains(symbol)).collect();
        for symbol in gone.into_iter().rev() {
            self.rewrite(symbol, because!("inferred: {} is missing from the command's output", symbol)).erase(symbol);
        }
    }

    /// A global holds `poison` until all symbols are there.
    fn create(&mut self, new: NodeId, previous: Option<NodeId>, model: Option<NodeId>) -> NodeId {
        let (after, traits) = (&self.after.graph, self.carrier.traits(self.editor, new));
        let name = spelling(after, new);
        let node = if after.traits(new).name.is_number() {
            NewNode::like(&traits)
        } else {
            NewNode::like(&traits).named_exactly(&name)
        };
        let contents =
            after.initialiser(new).map(|contents| Const::Poison(self.carrier.ty(self.editor, contents.ty())));
        let place = previous.filter(|&it| self.editor.op(it) == traits.op).map_or(Place::Module, Place::After);
        let (span, site) = (model.map_or(Span::NONE, |it| self.editor.span(it)), self.witness(after.written_at(new)));
        let mut rewrite = self.editor.rewrite_at(span, because!("inferred: it is new in the command's output"));
        rewrite.also_from(model);
        rewrite.decided_at(site.site(site.line));
        let real = rewrite.create(place, node.operands(contents));
        self.adoption.edited.insert(real);
        real
    }

    fn update_header(&mut self, old: NodeId, new: NodeId, real: NodeId) {
        let (was, is) = (self.sent.traits(self.editor, old), self.carrier.traits(self.editor, new));
        let mut traits = *self.editor.traits(real);
        let unsaid = if self.has_attribute_groups { PROMISES } else { Flags::empty() };
        traits.flags = (traits.flags - (was.flags - is.flags - unsaid)) | (is.flags - was.flags);
        if was.detail != is.detail {
            traits.detail = is.detail;
        }
        if was.align_log2 != is.align_log2 {
            traits.align_log2 = is.align_log2;
        }
        // Nothing here can vouch for a body that is elsewhere.
        let is_declared = is.op == Op::Function && self.after.graph.entry(new).is_none();
        if is_declared && (was.detail != is.detail || self.before.entry(old).is_some()) {
            traits.flags -= PROMISES | Flags::INTERNAL | Flags::WEAK;
        }
        self.rewrite(real, because!("inferred: {} differs in the command's output", real))
            .change(real, |it| *it = traits);
    }

    fn update_contents(&mut self, old: Option<NodeId>, new: NodeId, real: NodeId) {
        let was = old.and_then(|old| self.before.initialiser(old)).map(|it| self.sent.constant(self.editor, it));
        let is = self.after.graph.initialiser(new).map(|it| self.carrier.constant(self.editor, it));
        if was == is {
            return;
        }
        let mut rewrite = self.rewrite(real, because!("inferred: {} starts as this in the command's output", real));
        match (rewrite.operand_count(real), is) {
            (0, Some(contents)) => rewrite.add_operand(real, contents),
            (_, Some(contents)) => rewrite.set_input(real, 0, contents),
            (_, None) => rewrite.remove_operand(real, 0),
        }
        // A sparse array comes back as a struct.
        is.into_iter().for_each(|contents| rewrite.change(real, |it| it.detail = Detail::Type(contents.ty())));
    }

    fn update_body(&mut self, old: Option<NodeId>, new: NodeId, real: NodeId) {
        let after = &self.after.graph;
        let text = |graph: &Graph, function| print::function(graph, function);
        if self.trusts_text && old.is_some_and(|old| text(self.before, old) == text(after, new)) {
            return;
        }
        let (mut draft, written) = Draft::of(after, new, None, &Memory::default());
        for (line, &node) in draft.lines.iter_mut().zip(&written) {
            line.traits = Traits { name: Name::NONE, ..self.carrier.traits(self.editor, node) };
            let natural = accessed_type(after, node).map(|ty| after.types().align(ty));
            if self.drops_alignments && line.traits.align() == natural {
                line.traits.align_log2 = None;
            }
            for (_, target) in &mut line.operands {
                if let Target::Value(value) = target {
                    *value = self.carrier.value(self.editor, *value);
                }
            }
            (line.span, line.number) = (Span::NONE, self.witness(after.written_at(node)).line);
        }
        let witness = self.witness(after.written_at(new));
        let nodes = infer::update(self.editor, real, &draft, None, &mut Memory::default(), witness);
        self.adoption.places.extend(nodes.into_iter().zip(written.into_iter().map(|node| after.written_at(node))));
    }

    fn witness(&self, place: Span) -> Witness {
        Witness {
            file: self.file,
            line: self.after.source.line_of(place).unwrap_or(0) as u32,
            kind: WitnessKind::Output,
            subject: None,
        }
    }
}

impl<'g> Adopter<'_, 'g> {
    fn rewrite(&mut self, symbol: NodeId, reason: Reason) -> Rewrite<'_, 'g> {
        let witness = self.witness(self.adoption.places.get(&symbol).copied().unwrap_or_default());
        let mut rewrite = self.editor.rewrite(symbol, reason);
        rewrite.decided_at(witness.site(witness.line));
        rewrite
    }
}

fn symbols(graph: &Graph) -> impl Iterator<Item = NodeId> {
    graph.globals().chain(graph.functions())
}

/// A name as `named_exactly` takes it: `@"1"` is not `@1`.
fn spelling(graph: &Graph, symbol: NodeId) -> String {
    let name = graph.name(symbol);
    if name.parse::<u32>().is_ok() && !graph.traits(symbol).name.is_number() { format!("\"{name}\"") } else { name }
}

fn accessed_type(graph: &Graph, node: NodeId) -> Option<Type> {
    match graph.op(node) {
        Op::Alloca => graph.detail_type(node),
        Op::Load => Some(graph.ty(node)),
        Op::Store => Some(graph.value_type(graph.input(node, 0))),
        _ => None,
    }
}

/// For each instruction that could state an alignment, whether it does.
fn alignments(graph: &Graph) -> impl Iterator<Item = bool> {
    let nodes = graph.functions().flat_map(|function| graph.body(function));
    nodes.filter(|&node| accessed_type(graph, node).is_some()).map(|node| graph.traits(node).align().is_some())
}

fn is_mostly_unaligned(graph: &Graph) -> bool {
    alignments(graph).map(|is_stated| if is_stated { -1 } else { 1 }).sum::<i64>() >= 0
}
