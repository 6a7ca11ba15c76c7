//! Resolves names and builds the graph: first every symbol, then each function's blocks, then its instructions.

use std::borrow::Cow;

use super::debug::Locator;
use super::dialect::{self, Liberty};
use super::numbering::{Body, Numbering};
use super::syntax::{Module, Name, Operand, Statement, Symbol, SymbolKind, Term, UnreadSymbol};
use crate::ir::{self, Const, Detail, Editor, Graph, Map, NewNode, NodeId, Op, Place, Type, Value, because, print};
use crate::source::{Diagnostic, Source, Span};

/// Later ones are named only where they are used.
const MAX_UNREAD_NOTICES: usize = 5;

/// Returns the errors.
pub fn module(module: Module, source: &Source, editor: &mut Editor) -> Vec<Diagnostic> {
    let Module { symbols, mut liberties, unread, unread_symbols, debug, is_from_c } = module;
    let notices = unread_symbols.iter().take(MAX_UNREAD_NOTICES).map(unread_notice).collect();
    editor.input_notes().is_from_c = is_from_c;
    editor.input_notes().unread = unread_symbols.into_iter().map(|symbol| symbol.line.text).collect();
    let locator = Locator::new(source, &debug);
    let mut builder = Builder { editor, locator, symbols: Map::default(), errors: Vec::new(), notices };
    let (aliases, symbols): (Vec<_>, Vec<_>) =
        symbols.into_iter().partition(|it| matches!(it.kind, SymbolKind::Alias(_)));
    let nodes: Vec<NodeId> = symbols.iter().map(|symbol| builder.declare(symbol)).collect();
    builder.resolve_aliases(&aliases);
    for (symbol, node) in symbols.into_iter().zip(nodes) {
        match symbol.kind {
            SymbolKind::Global { initialiser: Some(initialiser), .. } => {
                let (value, span) = (builder.constant(&initialiser), builder.editor.span(node));
                let reason = because!("the addresses that {} starts with are all known now", node);
                builder.editor.rewrite_at(span, reason).set_input(node, 0, value);
            }
            SymbolKind::Definition(body) => builder.function(node, body),
            _ => {}
        }
    }
    if is_from_c {
        liberties.extend(loose_calls(builder.editor).map(|span| (Liberty::LooseCall, span)));
    }
    builder.notices.extend(dialect::notices(liberties).into_iter().chain(builder.locator.into_notice()));
    let mut notices = builder.notices;
    notices.sort_by_key(|notice| notice.span.start);
    notices.into_iter().for_each(|notice| builder.editor.notice(notice));
    // A line that is not understood may be the cause of an error, and no verifier will follow to report it.
    if builder.errors.is_empty() { Vec::new() } else { [builder.errors, unread].concat() }
}

fn unread_notice(UnreadSymbol { name, line }: &UnreadSymbol) -> Diagnostic {
    let what = name.as_ref().map_or("this line".to_owned(), |name| format!("@{name}"));
    Diagnostic::notice(line.why.span, format!("{what} cannot be read, because {}", line.why.message))
        .help("it is left out of the program, and any line that uses it is opaque")
}

fn loose_calls(graph: &Graph) -> impl Iterator<Item = Span> {
    let calls = graph.functions().flat_map(|function| graph.body(function)).filter(|&it| graph.op(it) == Op::Call);
    let is_loose = |&call: &NodeId| graph.callee(call).is_some_and(|callee| !graph.call_agrees(call, callee));
    calls.filter(is_loose).map(|call| graph.written_at(call))
}

struct Builder<'s, 'e, 'g> {
    editor: &'e mut Editor<'g>,
    locator: Locator<'e>,
    /// An alias may stand for an address some bytes into a node.
    symbols: Map<Cow<'s, str>, (NodeId, i64)>,
    errors: Vec<Diagnostic>,
    notices: Vec<Diagnostic>,
}

/// What is known of one function's names so far.
#[derive(Default)]
struct Scope<'s> {
    numbering: Numbering,
    defined: Map<Cow<'s, str>, NodeId>,
    /// The uses, as indices into `uses`, of each name that is yet to be defined. Until then they hold `poison`.
    waiting: Map<Cow<'s, str>, Vec<usize>>,
    uses: Vec<WrittenUse>,
}

/// An operand that is a name, with the type that the input claims for it.
struct WrittenUse {
    user: NodeId,
    index: usize,
    ty: Type,
    span: Span,
}

impl<'s> Builder<'s, '_, '_> {
    fn declare(&mut self, symbol: &Symbol<'s>) -> NodeId {
        let (new, verb) = match &symbol.kind {
            SymbolKind::Global { initialiser, align } => {
                // An initialiser may hold the address of a later symbol, so any with an address waits.
                let contents = initialiser.iter().map(|it| it.constant().unwrap_or(Const::Poison(it.ty)));
                let global = NewNode::new(Op::Global, Type::PTR).detail(Detail::Type(symbol.ty));
                (global.operands(contents).aligned(*align), if initialiser.is_some() { "defines" } else { "declares" })
            }
            SymbolKind::Alias(_) => unreachable!("an alias has no node"),
            SymbolKind::Declaration => (NewNode::function(symbol.ty), "declares"),
            SymbolKind::Implied => (NewNode::function(symbol.ty), "needs a declaration for"),
            SymbolKind::Definition(_) => (NewNode::function(symbol.ty), "defines"),
        };
        let (name, located) = (&symbol.name, self.locator.span(symbol.location));
        let reason = because!("the input {} {}", verb, name.span);
        let node = (self.editor.rewrite_at(located.unwrap_or(symbol.span), reason))
            .create(Place::Module, new.flags(symbol.flags).named_exactly(&name.text));
        self.note_written_at(node, symbol.span);
        self.define(name, (node, 0));
        node
    }

    fn define(&mut self, name: &Name<'s>, address: (NodeId, i64)) {
        if self.symbols.insert(name.text.clone(), address).is_some() {
            self.errors.push(Diagnostic::at(name.span, format!("@{} is defined or declared twice", name.text)));
        }
    }

    fn note_written_at(&mut self, node: NodeId, span: Span) {
        if self.editor.span(node) != span {
            self.editor.input_notes().written_at.insert(node, span);
        }
    }

    /// An alias may name another, so each waits for its target.
    fn resolve_aliases(&mut self, aliases: &[Symbol<'s>]) {
        let (mut waiting, mut ready): (Map<&str, Vec<_>>, Vec<_>) = Default::default();
        for alias in aliases {
            let SymbolKind::Alias(target @ Operand { term: Term::Address { symbol, .. }, .. }) = &alias.kind else {
                continue;
            };
            let queue = if self.symbols.contains_key(symbol) { &mut ready } else { waiting.entry(symbol).or_default() };
            queue.push((&alias.name, target));
        }
        // What waits at the end has no target, which `constant` reports. Errors are sorted, so the order does not show.
        while let Some((name, target)) = ready.pop() {
            if let Const::Address { symbol, offset } = self.constant(target) {
                self.define(name, (symbol, offset));
            }
            ready.extend(waiting.remove(&*name.text).unwrap_or_default());
        }
        waiting.into_values().flatten().for_each(|(_, target)| _ = self.constant(target));
    }

    /// The value of any operand that does not depend on a function.
    fn constant(&mut self, operand: &Operand) -> Const {
        match &operand.term {
            Term::Const(constant) => *constant,
            Term::Address { symbol, offset } => match self.symbols.get(&**symbol) {
                Some(&(symbol, base)) => Const::Address { symbol, offset: base.wrapping_add(*offset) },
                None => {
                    self.errors.push(Diagnostic::at(operand.span, format!("@{symbol} is not defined or declared")));
                    Const::Poison(operand.ty)
                }
            },
            Term::Aggregate(elements) => {
                let elements = elements.iter().map(|element| self.constant(element)).collect();
                self.editor.aggregate(operand.ty, elements)
            }
            Term::Local(_) | Term::Step(_) | Term::Expression(_) => Const::Poison(operand.ty),
        }
    }

    fn function(&mut self, function: NodeId, body: Body<'s>) {
        if !body.numbering.errors.is_empty() {
            return self.errors.extend(body.numbering.errors);
        }
        let header = self.editor.span(function);
        let is_located = header != self.editor.written_at(function);
        let spans = if is_located { self.locator.body(&body, header) } else { Vec::new() };
        let located = |block: usize, statement: usize| spans.get(block).map(|it| *it.get(statement).unwrap_or(&header));
        let mut scope = Scope { numbering: body.numbering, ..Scope::default() };
        self.variables(function, &body.variables, &body.types, &mut scope);
        let params = self.editor.signature(function).params.clone();
        let mut rewrite = self.editor.rewrite(function, because!("the input gives {} these arguments", function));
        let mut assigned_arguments = Vec::new();
        for (name, param) in body.arguments.into_iter().zip(params) {
            let variable = scope.defined.get(&name.text).copied();
            let text =
                if variable.is_some() { scope.numbering.fresh(format!("arg.{}", name.text)).into() } else { name.text };
            let node =
                rewrite.create(Place::EndOf(function), NewNode::new(Op::Argument, param.ty).named_exactly(&text));
            assigned_arguments.extend(variable.map(|variable| (variable, node, name.span)));
            scope.defined.insert(text, node);
        }
        drop(rewrite);
        for (index, block) in body.blocks.iter().enumerate() {
            let span = located(index, 0).unwrap_or(block.name.span);
            let node = (self.editor.rewrite_at(span, because!("the input starts a block here")))
                .create(Place::EndOf(function), NewNode::block().named_exactly(&block.name.text));
            self.note_written_at(node, block.name.span);
            scope.defined.insert(block.name.text.clone(), node);
        }
        for (variable, argument, span) in assigned_arguments {
            let (entry, ty) = (scope.defined[&body.blocks[0].name.text], self.editor.ty(argument));
            (self.editor.rewrite_at(span, because!("{} is assigned later, and starts as the argument", variable)))
                .create(Place::EndOf(entry), NewNode::copy(ty, variable, argument));
        }
        for (index, block) in body.blocks.into_iter().enumerate() {
            let node = scope.defined[&block.name.text];
            for (position, statement) in block.statements.into_iter().enumerate() {
                // An opaque line is of interest as it is written.
                let span = located(index, position).filter(|_| !statement.last_step().op.is_opaque());
                self.statement(node, span.unwrap_or(statement.span), statement, &mut scope);
            }
        }
        // Errors are sorted by their place, so the table's order does not show.
        for (name, uses) in &scope.waiting {
            let message = format!("%{name} is not defined in {}", print::value(self.editor, function));
            let first = &scope.uses[uses[0]];
            let may_be_variable = !body.variables.is_empty() && first.ty != Type::LABEL;
            let help = may_be_variable.then(|| format!("nothing assigns %{name}: are its copies missing?"));
            self.errors.push(Diagnostic { help, ..Diagnostic::at(first.span, message) });
        }
        self.errors.extend(scope.uses.iter().filter_map(|written| check_written_type(self.editor, written).err()));
    }

    fn variables(
        &mut self,
        function: NodeId,
        variables: &[Name<'s>],
        types: &Map<String, Type>,
        scope: &mut Scope<'s>,
    ) {
        for name in variables {
            let reason = because!("the input assigns {} more than once, or by `move`, so it is a variable", name.span);
            let variable = NewNode::new(Op::Variable, types[&*name.text]).named_exactly(&name.text);
            let node = self.editor.rewrite_at(name.span, reason).create(Place::EndOf(function), variable);
            scope.defined.insert(name.text.clone(), node);
        }
        let Some(first) = variables.first() else { return };
        let [function, variable] = [function, scope.defined[&first.text]].map(|node| print::value(self.editor, node));
        let which = match variables.len() - 1 {
            0 => format!("{variable} is read as a variable"),
            1 => format!("{variable} and 1 other name are read as variables"),
            others => format!("{variable} and {others} other names are read as variables"),
        };
        let notice = Diagnostic::notice(first.span, format!("{function} is not in SSA form: {which}"));
        self.notices.push(notice.help("LLVM lets a name be defined only once; `into-ssa` rebuilds that form"));
    }

    fn statement(&mut self, block: NodeId, span: Span, mut statement: Statement<'s>, scope: &mut Scope<'s>) {
        for step in statement.steps.iter_mut().filter(|step| step.op.is_opaque()) {
            step.operands
                .retain(|it| !matches!(&it.term, Term::Address { symbol, .. } if !self.symbols.contains_key(symbol)));
        }
        let operands = statement.steps.iter().flat_map(|step| &step.operands);
        let constants: Vec<Const> = operands.map(|operand| self.constant(operand)).collect();
        let mut constants = constants.into_iter();
        let reason = match statement.translation {
            Some(translation) => because!("the input says {}: {}", statement.span, translation),
            None => because!("the input says {}", statement.span),
        };
        let earlier = statement.name.as_ref().and_then(|name| scope.defined.get(&name.text).copied());
        let variable = earlier.filter(|&node| self.editor.op(node) == Op::Variable);
        if let Some((variable, name)) = variable.zip(statement.name.as_ref()) {
            self.errors.extend(check_assigned_type(self.editor, variable, statement.last_step().ty, name.span).err());
        }
        let mut rewrite = self.editor.rewrite_at(span, reason);
        let name = statement.name.map(|name| name.text).unwrap_or_default();
        let unnamed = if statement.steps.last().is_some_and(|it| it.op == Op::Br) { "condition" } else { "operand" };
        let stem = if name.is_empty() { unnamed } else { &name };
        let mut made: Vec<NodeId> = Vec::new();
        for step in &statement.steps {
            let values = step.operands.iter().zip(&mut constants).map(|pair| match pair {
                (Operand { term: Term::Local(used), .. }, _) if let Some(&node) = scope.defined.get(used) => {
                    node.into()
                }
                (Operand { term: Term::Step(index), .. }, _) => made[*index].into(),
                (_, Const::Address { symbol, offset: 0 }) => symbol.into(),
                (_, constant) => Value::Const(constant),
            });
            let new = NewNode::new(step.op, step.ty).operands(values).detail(step.detail).flags(step.flags);
            let is_last = made.len() + 1 == statement.steps.len();
            let new = new.operands(variable.filter(|_| is_last).map(ir::Operand::write));
            let name = if is_last {
                name.clone()
            } else if step.ty == Type::VOID {
                "".into()
            } else {
                scope.numbering.fresh(format!("{}.{stem}", step.op.name())).into()
            };
            let user = rewrite.create(Place::EndOf(block), new.aligned(step.align).named_exactly(&name));
            step.operands.iter().enumerate().for_each(|(index, operand)| scope.note_use(user, index, operand));
            made.push(user);
        }
        if let Some(&node) = made.last().filter(|_| !name.is_empty() && variable.is_none()) {
            for waiting in scope.waiting.remove(&name).unwrap_or_default() {
                rewrite.set_input(scope.uses[waiting].user, scope.uses[waiting].index, node);
            }
            scope.defined.insert(name, node);
        }
        drop(rewrite);
        made.into_iter().for_each(|node| self.note_written_at(node, statement.span));
    }
}

impl<'s> Scope<'s> {
    fn note_use(&mut self, user: NodeId, index: usize, operand: &Operand<'s>) {
        let Term::Local(name) = &operand.term else { return };
        if !self.defined.contains_key(name) {
            self.waiting.entry(name.clone()).or_default().push(self.uses.len());
        }
        self.uses.push(WrittenUse { user, index, ty: operand.ty, span: operand.span });
    }
}

fn check_assigned_type(graph: &Graph, variable: NodeId, ty: Type, span: Span) -> Result<(), Diagnostic> {
    if graph.ty(variable) == ty {
        return Ok(());
    }
    let (name, here, elsewhere) =
        (print::value(graph, variable), print::ty(graph, ty), print::ty(graph, graph.ty(variable)));
    Err(Diagnostic::at(span, format!("{name} is given {here} here, but {elsewhere} elsewhere"))
        .help("a name that is assigned more than once keeps one type"))
}

/// The graph keeps no type beside an operand. A wrong one is left to the verifier where the instruction still
/// demands it, and is an error here where it would otherwise vanish.
fn check_written_type(graph: &Graph, &WrittenUse { user, index, ty, span }: &WrittenUse) -> Result<(), Diagnostic> {
    let value = graph.input(user, index);
    let is_opaque = |node: NodeId| graph.op(node).is_opaque();
    if is_opaque(user) || value.node().is_some_and(is_opaque) {
        return Ok(());
    }
    if graph.value_type(value) == ty || demanded_type(graph, user, index) == Some(ty) {
        return Ok(());
    }
    let (real, written) = (print::ty(graph, graph.value_type(value)), print::ty(graph, ty));
    Err(Diagnostic::at(span, format!("{} is {real}, but is used here as {written}", print::value(graph, value))))
}

fn demanded_type(graph: &Graph, user: NodeId, index: usize) -> Option<Type> {
    let type_of = |index: usize| graph.value_type(graph.input(user, index));
    Some(match (graph.op(user), index) {
        (Op::ICmp | Op::FCmp, _) => type_of(1 - index),
        (Op::Load | Op::GetElementPtr | Op::Call, 0) | (Op::Store, 1) => Type::PTR,
        (Op::Select, 0) => Type::I1,
        (Op::Br, 0) if graph.operand_count(user) == 3 => Type::I1,
        (Op::Br, _) => Type::LABEL,
        (Op::Phi | Op::Switch, _) if index % 2 == 1 => Type::LABEL,
        (Op::Switch, 0) if graph.operand_count(user) > 2 => type_of(2),
        (Op::Call, _) => graph.signature(user).params.get(index - 1)?.ty,
        (Op::Ret, _) => graph.signature(graph.function_of(user)?).result.ty,
        (Op::Phi | Op::Select | Op::FNeg | Op::Freeze | Op::Copy, _) => graph.ty(user),
        (op, _) if op.is_int_binary() || op.is_float_binary() => graph.ty(user),
        _ => return None,
    })
}
