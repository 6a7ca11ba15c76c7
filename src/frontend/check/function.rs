//! Prototypes and definitions of functions.

use std::rc::Rc;

use super::declarator::Parameters;
use super::specifiers::{Class, Specifiers};
use super::{Checked, Checker, Symbol, fail};
use crate::frontend::lexer::Token;
use crate::frontend::program::{Definition, Entity, Function, FunctionId, Origin, Statement, StatementKind, Variable};
use crate::frontend::syntax::Node;
use crate::frontend::types::{Arithmetic, CType, FunctionType};
use crate::source::Span;

impl<'s> Checker<'s> {
    pub(super) fn function_definition(&mut self, node: Node<'s>) -> Checked<()> {
        let [_, head, body] = node.parts();
        let first_use = self.uses.len();
        let (function, declared) = self.function_head(node).inspect_err(|_| self.bind_as_broken(head))?;
        self.uses[first_use..].iter_mut().for_each(|(user, _)| *user = Some(function));
        self.function = Some(function);
        let mut statements: Vec<Statement> = declared.lengths.into_iter().map(Statement::evaluating).collect();
        // The parameters are in the same scope as the body's own variables.
        self.scoped(|checker| {
            checker.scopes.bind_all(declared.symbols);
            checker.tags.bind_all(declared.tags);
            statements.extend(checker.statements(body.children().filter(|item| item.start() > body.start())));
        });
        self.finish_jumps();
        self.function = None;
        let body = Statement::new(StatementKind::Block(statements), body.span());
        self.program.definitions.push(Definition { function, parameters: declared.variables, body });
        Ok(())
    }

    fn function_head(&mut self, definition: Node<'s>) -> Checked<(FunctionId, Parameters<'s>)> {
        let [_, head, body] = definition.parts();
        let (span, specifiers) = (definition.first_token().span.to(head.span()), self.specifiers(definition)?);
        let declarator = self.declarator(&specifiers, Some(head))?;
        let (Some(name), Some(ty), Some(mut parameters)) =
            (declarator.name, declarator.ty.function(), declarator.parameters)
        else {
            return fail(declarator.span, "expected a list of parameters, `=` or `;` after this");
        };
        if specifiers.class == Some(Class::Typedef) {
            return fail(span, "a `typedef` cannot have a body");
        }
        let ty = if ty.has_prototype {
            ty.clone()
        } else {
            self.scoped(|checker| checker.old_style_type(name, ty, &mut parameters, body))?
        };
        if !ty.result.is_void() && !ty.result.is_complete() {
            return fail(span, format!("this returns {}, which is not defined yet", self.show(&ty.result)));
        }
        for parameter in parameters.variables.iter().map(|&id| &self.program.variables[id]) {
            if parameter.name.is_empty() && self.is_sysy() {
                return fail(parameter.span, "this parameter needs a name");
            } else if !parameter.ty.is_complete() {
                return fail(parameter.span, format!("this is {}, which has no size", self.show(&parameter.ty)));
            }
        }
        Ok((self.declare_function(&specifiers, name, span, ty, Origin::Definition)?, parameters))
    }

    /// In `int f(a, b) char a; { ... }`, the declarations before the `{` give the types. The arguments arrive promoted,
    /// unless there is a prototype too.
    fn old_style_type(
        &mut self,
        name: Token,
        ty: &FunctionType,
        parameters: &mut Parameters<'s>,
        body: Node<'s>,
    ) -> Checked<Rc<FunctionType>> {
        self.scopes.bind_all(parameters.symbols.clone());
        for declaration in body.children().take_while(|item| item.start() < body.start()) {
            let specifiers = self.specifiers(declaration)?;
            for item in declaration.children().skip(1) {
                let (declarator, lengths) = self.with_lengths(|checker| checker.declarator(&specifiers, Some(item)))?;
                let parameter = declarator.as_parameter(item.span());
                let Some(&Symbol::Entity(Entity::Variable(id))) = self.scopes.find_in_innermost(parameter.name) else {
                    return fail(item.span(), format!("`{}` is not in the list of parameters", parameter.name));
                };
                self.program.variables[id] = parameter;
                parameters.lengths.extend(lengths);
            }
        }
        let declared = || parameters.variables.iter().map(|&id| &self.program.variables[id]);
        let arriving = |it: &Variable| it.ty.unqualified().promoted_argument();
        if let Some(&Entity::Function(id)) = self.linked.get(name.text)
            && let Function { ty: prototype, origin: Origin::Prototype, .. } = &self.program.functions[id]
        {
            let agrees = |(it, stated): (&Variable, &CType)| {
                it.ty.is_compatible_unqualified(stated) || arriving(it).is_compatible(stated)
            };
            if declared().count() != prototype.parameters.len() || !declared().zip(&prototype.parameters).all(agrees) {
                return Err(self.clash(
                    name.text,
                    name.span,
                    &Symbol::Entity(Entity::Function(id)),
                    "was declared with another type",
                ));
            }
            return Ok(Rc::new(FunctionType { result: ty.result.clone(), ..FunctionType::clone(prototype) }));
        }
        Ok(Rc::new(FunctionType { parameters: declared().map(arriving).collect(), ..ty.clone() }))
    }

    pub(super) fn declare_function(
        &mut self,
        specifiers: &Specifiers,
        name: Token<'s>,
        span: Span,
        ty: Rc<FunctionType>,
        origin: Origin,
    ) -> Checked<FunctionId> {
        let is_plain = ty.result.arithmetic() == Some(Arithmetic::Int) && ty.parameters.is_empty();
        if name.text == "main" && self.is_sysy() && !is_plain {
            return fail(span, "`main` must be declared as `int main()`");
        }
        let is_static = specifiers.class == Some(Class::Static);
        let is_only_inline = specifiers.is_inline && specifiers.class != Some(Class::Extern) && name.text != "main";
        let function = Function { name: name.text, span, ty, origin, is_static, is_only_inline, is_needed: false };
        let id = self.link_function(function)?;
        self.bind(name, Symbol::Entity(Entity::Function(id)))?;
        Ok(id)
    }

    /// Merges a declaration with the earlier ones of the same function.
    pub(super) fn link_function(&mut self, new: Function<'s>) -> Checked<FunctionId> {
        let id = match self.linked.get(new.name) {
            Some(&Entity::Function(id)) => id,
            Some(&other) => {
                return Err(self.clash(new.name, new.span, &Symbol::Entity(other), "is already a variable"));
            }
            None => {
                self.linked.insert(new.name, Entity::Function(self.program.functions.next_key()));
                return Ok(self.program.functions.push(new));
            }
        };
        let clash = |complaint| Err(self.clash(new.name, new.span, &Symbol::Entity(Entity::Function(id)), complaint));
        let old = &self.program.functions[id];
        if old.origin == Origin::Definition && new.origin == Origin::Definition {
            return clash("is already defined");
        }
        let is_guess = old.origin == Origin::Library || (old.origin == Origin::Implicit && new.ty.result.is_void());
        if !is_guess && !old.ty.is_compatible(&new.ty) {
            if old.origin != Origin::Implicit {
                return clash("was declared with another type");
            }
            let error = clash("is called before this declaration, as a function that gives `int`");
            // So that it is not also reported as never declared.
            self.program.functions[id].origin = Origin::OpenDeclaration;
            return error;
        }
        let old = &mut self.program.functions[id];
        old.is_static |= new.is_static;
        old.is_only_inline = if old.is_static {
            old.is_only_inline || new.is_only_inline
        } else {
            old.is_only_inline && new.is_only_inline
        };
        if new.origin > old.origin {
            (old.span, old.ty, old.origin) = (new.span, new.ty, new.origin);
        }
        Ok(id)
    }
}
