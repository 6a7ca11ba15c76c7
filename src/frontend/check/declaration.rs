//! Declarations, and the variables and type names that they make.

use super::declarator::Declarator;
use super::specifiers::{Class, Specifiers};
use super::{Checked, Checker, Failure, Symbol, fail, refuse, unexpected};
use crate::frontend::lexer::{Token, TokenKind};
use crate::frontend::program::{Entity, Initialiser, Origin, Statement, StatementKind, Storage, Variable, VariableId};
use crate::frontend::syntax::{Kind, Node, group_length};
use crate::frontend::types::{CType, Length};
use crate::source::{Diagnostic, Span};

impl<'s> Checker<'s> {
    /// Gives the statements that make room for its variables on the stack.
    pub(super) fn declaration(&mut self, node: Node<'s>) -> Vec<Statement> {
        let mut statements = Vec::new();
        if node.kind() == Kind::StaticAssertion {
            self.attempt(|checker| checker.static_assertion(node));
            return statements;
        }
        let specifiers = self.attempt(|checker| {
            let specifiers = checker.evaluating_lengths(&mut statements, |checker| checker.specifiers(node))?;
            if node.children().nth(1).is_none() && checker.is_sysy() && node.tokens().len() == 2 {
                return fail(node.span(), "this declaration names nothing");
            }
            Ok(specifiers)
        });
        for item in node.children().skip(1) {
            let specifiers = specifiers.as_ref().ok_or(Failure::Silent);
            if self.attempt(|checker| checker.declare(specifiers?, item, &mut statements)).is_none() {
                self.bind_as_broken(item);
            }
        }
        statements
    }

    fn static_assertion(&mut self, node: Node<'s>) -> Checked<()> {
        let Some(condition) = node.parts::<2>()[1].child("size") else { return unexpected(node, "a condition") };
        if self.integer_constant(condition, "a static assertion")? != 0 {
            return Ok(());
        }
        let strings = self.tree.tokens()[condition.end()..node.end()].iter().filter(|it| it.kind == TokenKind::String);
        fail(
            condition.span(),
            strings.fold("the static assertion fails".into(), |text: String, it| text + " " + it.text),
        )
    }

    fn evaluating_lengths<T>(
        &mut self,
        out: &mut Vec<Statement>,
        work: impl FnOnce(&mut Self) -> Checked<T>,
    ) -> Checked<T> {
        let (result, lengths) = self.with_lengths(work)?;
        if let Some(length) = lengths.first().filter(|_| self.function.is_none()) {
            return fail(length.span, "outside a function, an array's length must be a constant");
        }
        out.extend(lengths.into_iter().map(Statement::evaluating));
        Ok(result)
    }

    pub(super) fn bind_as_broken(&mut self, declarator: Node<'s>) {
        if let Some(name) = declarator.tokens().iter().find(|token| token.kind == TokenKind::Name) {
            self.scopes.bind(name.text, Symbol::Broken);
        }
    }

    fn declare(&mut self, specifiers: &Specifiers, item: Node<'s>, out: &mut Vec<Statement>) -> Checked<()> {
        let (node, initialiser) = match item.kind() {
            Kind::InitDeclarator => (item.parts::<1>()[0], item.child("value")),
            _ => (item, None),
        };
        let mut declarator = self.evaluating_lengths(out, |checker| checker.declarator(specifiers, Some(node)))?;
        let Some(name) = declarator.name else { return unexpected(item, "a name") };
        let function = declarator.ty.function().cloned();
        if initialiser.is_some() && (function.is_some() || specifiers.class == Some(Class::Typedef)) {
            return fail(item.span(), "only a variable can have an initialiser");
        }
        if specifiers.class == Some(Class::Typedef) {
            return self.declare_typedef(name, declarator);
        }
        if let Some(ty) = function {
            let origin = if ty.has_prototype { Origin::Prototype } else { Origin::OpenDeclaration };
            let function = self.declare_function(specifiers, name, declarator.span, ty, origin)?;
            return self.rename(Entity::Function(function), node);
        }
        if specifiers.is_inferred {
            let Some(value) = initialiser else { return fail(item.span(), "`__auto_type` needs an initialiser") };
            declarator.ty = self.unevaluated(|checker| checker.value(value))?.ty.qualified(specifiers.ty.qualifiers);
        }
        let variable = self.declare_variable(specifiers, name, declarator, initialiser.is_some())?;
        self.rename(Entity::Variable(variable), node)?;
        if specifiers.is_thread_local {
            self.thread_locals.push((Entity::Variable(variable), name.span));
        }
        out.extend(self.initialise(variable, initialiser)?.map(|kind| Statement::new(kind, item.span())));
        Ok(())
    }

    fn declare_typedef(&mut self, name: Token<'s>, Declarator { ty, packing, .. }: Declarator) -> Checked<()> {
        if let Some(record) = ty.record() {
            record.name.get_or_init(|| name.text.into());
        }
        let stated_align = packing.least_align.map(|align| align as u32).or(ty.stated_align);
        self.bind(name, Symbol::Typedef(CType { stated_align, ..ty }, name.span))
    }

    fn declare_variable(
        &mut self,
        specifiers: &Specifiers,
        name: Token<'s>,
        Declarator { span, ty, packing, .. }: Declarator,
        is_initialised: bool,
    ) -> Checked<VariableId> {
        let (is_static, is_extern) = (specifiers.class == Some(Class::Static), specifiers.class == Some(Class::Extern));
        let storage = match self.function {
            Some(_) if is_extern && is_initialised => return fail(span, "a local `extern` cannot have an initialiser"),
            Some(function) if is_static => Storage::StaticIn(function),
            Some(_) if !is_extern => Storage::Stack,
            _ => Storage::Global { is_static, is_defined: is_initialised || !is_extern },
        };
        // A later declaration may complete the type of a global.
        let may_be_incomplete = is_extern || (self.function.is_none() && !self.is_sysy());
        if ty.is_void() && (is_initialised || !is_extern) {
            return fail(span, format!("the variable `{}` cannot be `void`", name.text));
        } else if ty.length() == Some(Length::Unknown) && !is_initialised && !may_be_incomplete {
            return fail(span, "this array needs a length or an initialiser");
        } else if !ty.is_complete() && !ty.is_array() && (is_initialised || !may_be_incomplete) {
            return fail(span, format!("`{}` is {}, which is not defined yet", name.text, self.show(&ty)));
        } else if ty.has_variable_size() && (is_initialised || storage != Storage::Stack) {
            return fail(span, "a variable-length array cannot be `static`, `extern` or initialised");
        } else if ty.is_const() && !is_initialised && !is_extern && self.is_sysy() {
            return fail(span, format!("the constant `{}` needs an initialiser", name.text));
        }
        let variable =
            Variable { least_align: packing.least_align.unwrap_or(1), ..Variable::new(name.text, span, ty, storage) };
        let id = match storage {
            Storage::Global { .. } => self.link_variable(variable, is_initialised)?,
            _ => self.program.variables.push(variable),
        };
        if let Storage::StaticIn(_) = storage {
            self.uses.push((self.function, Entity::Variable(id)));
        }
        self.bind(name, Symbol::Entity(Entity::Variable(id)))?;
        Ok(id)
    }

    /// C lets a global be declared many times, if all agree and one at most has an initialiser.
    fn link_variable(&mut self, new: Variable<'s>, is_initialised: bool) -> Checked<VariableId> {
        let id = match self.linked.get(new.name) {
            Some(&Entity::Variable(id)) => id,
            Some(&other) => {
                return Err(self.clash(new.name, new.span, &Symbol::Entity(other), "is already a function"));
            }
            None => {
                self.linked.insert(new.name, Entity::Variable(self.program.variables.next_key()));
                return Ok(self.program.variables.push(new));
            }
        };
        let clash = |complaint| Err(self.clash(new.name, new.span, &Symbol::Entity(Entity::Variable(id)), complaint));
        let is_defined = |it: &Variable| matches!(it.storage, Storage::Global { is_defined: true, .. });
        let old = &self.program.variables[id];
        if (is_initialised && old.contents.is_some()) || (self.is_sysy() && is_defined(old) && is_defined(&new)) {
            return clash("is already defined");
        }
        if !old.ty.is_compatible(&new.ty) {
            return clash("was declared with another type");
        }
        let is_static = [old, &new].iter().any(|it| matches!(it.storage, Storage::Global { is_static: true, .. }));
        let old = &mut self.program.variables[id];
        (old.ty, old.least_align) = (old.ty.composite(&new.ty), old.least_align.max(new.least_align));
        if is_defined(&new) {
            (old.storage, old.span) = (Storage::Global { is_static, is_defined: true }, new.span);
        }
        Ok(id)
    }

    /// What is in the parentheses of an `asm` after `declarator`, and the number of the token after all of that.
    pub(super) fn asm_label(&self, declarator: Node<'s>) -> (Option<&'s [Token<'s>]>, usize) {
        match &self.tree.tokens()[declarator.end()..] {
            [keyword, rest @ ..] if keyword.text == "__asm__" => {
                let length = group_length(rest);
                (rest.get(1..length.max(2) - 1), declarator.end() + 1 + length)
            }
            _ => (None, declarator.end()),
        }
    }

    /// `int f(void) asm("g")` has the linker know `f` as `g`.
    fn rename(&mut self, entity: Entity, declarator: Node<'s>) -> Checked<()> {
        let Some(label) = self.asm_label(declarator).0 else { return Ok(()) };
        let parts: Vec<&str> =
            label.iter().map(|token| token.text.trim_matches('"')).filter(|it| !it.is_empty()).collect();
        let is_plain = |name: &str| name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
        match (&parts[..], entity) {
            (&[name], Entity::Function(id)) if is_plain(name) => self.program.functions[id].name = name,
            (&[name], Entity::Variable(id)) if is_plain(name) && !self.program.variables[id].is_on_stack() => {
                self.program.variables[id].name = name;
            }
            _ => {
                return refuse(
                    declarator.token_after().span,
                    "`asm` labels that are not a global's name in one string",
                );
            }
        }
        if *self.linked.entry(parts[0]).or_insert(entity) != entity {
            return refuse(declarator.token_after().span, "`asm` labels that give two things one name");
        }
        Ok(())
    }

    /// Records what is known of the variable's contents, and gives the code that it needs, if any.
    fn initialise(&mut self, id: VariableId, initialiser: Option<Node<'s>>) -> Checked<Option<StatementKind>> {
        let Variable { span, ref ty, .. } = self.program.variables[id];
        if ty.has_variable_size() {
            let count = self.fixed_parts(ty, span);
            self.jumps.enter_array();
            return Ok(Some(StatementKind::DeclareArray(id, count)));
        }
        let elements = initialiser.map(|node| self.initialiser(id, node)).transpose()?;
        if let Some(elements) = &elements {
            self.record_contents(id, elements)?;
        }
        Ok(self.program.variables[id].is_on_stack().then_some(StatementKind::Declare(id, elements)))
    }

    pub(super) fn record_contents(&mut self, id: VariableId, elements: &Initialiser) -> Checked<()> {
        let variable = &self.program.variables[id];
        if variable.is_on_stack() && !variable.never_changes() {
            return Ok(());
        }
        match self.known_contents(elements) {
            Ok(contents) => self.program.variables[id].contents = Some(contents),
            // In C, a local `const` is merely read-only.
            Err(_) if variable.is_on_stack() && !self.is_sysy() => {}
            Err(span) => {
                let message = format!("the initialiser of `{}` must be a constant", variable.name);
                let help = "a constant is made of literals and `const` values, and does not divide by zero";
                return Err(Diagnostic::at(span, message).help(help).into());
            }
        }
        Ok(())
    }

    pub(super) fn bind(&mut self, name: Token<'s>, symbol: Symbol) -> Checked<()> {
        match (self.scopes.find_in_innermost(name.text), &symbol) {
            (None | Some(Symbol::Broken), _) => {}
            (Some(Symbol::Entity(old)), Symbol::Entity(new)) if old == new => {}
            (Some(Symbol::Typedef(old, _)), Symbol::Typedef(new, _)) if old.is_compatible(new) => {}
            (Some(old), _) => return Err(self.clash(name.text, name.span, old, "is already declared in this scope")),
        }
        self.scopes.bind(name.text, symbol);
        Ok(())
    }

    pub(super) fn clash(&self, name: &str, span: Span, earlier: &Symbol, complaint: &str) -> Failure {
        let first = match *earlier {
            Symbol::Entity(Entity::Variable(id)) => self.program.variables[id].span,
            Symbol::Entity(Entity::Function(id)) => self.program.functions[id].span,
            Symbol::Typedef(_, span) | Symbol::Enumerator(_, _, span) => span,
            Symbol::Broken => return Failure::Silent,
        };
        let mut help = format!("see line {}", self.source.line_at(first.start));
        if !(first.is_in_main_file() && span.is_in_main_file()) {
            help += &format!(" of {}", self.source.file_at(first.start).name());
        }
        Diagnostic::at(span, format!("`{name}` {complaint}")).help(help).into()
    }
}
