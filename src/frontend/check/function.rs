//! Prototypes and definitions of functions.

use super::declarator::{Declarator, Specifiers, specifiers};
use super::{Checked, Checker, Symbol, fail, refuse, unexpected};
use crate::frontend::lexer::{Token, TokenKind};
use crate::frontend::program::{
    Definition, Function, FunctionId, Origin, Statement, StatementKind, Storage, Variable, VariableId,
};
use crate::frontend::syntax::{Kind, Node};
use crate::frontend::types::{CType, FunctionType};

impl<'s> Checker<'s> {
    pub(super) fn function_definition(&mut self, node: Node<'s>) -> Checked<()> {
        let [_, head, body] = node.parts();
        let (function, parameters) = self.function_head(node).inspect_err(|_| self.bind_as_broken(head))?;
        self.function = Some(function);
        // The parameters are in the same scope as the body's own variables.
        let (parameters, statements) = self.scoped(|checker| {
            let declared =
                parameters.into_iter().filter_map(|it| checker.attempt(|checker| checker.bind_parameter(it)));
            (declared.collect(), checker.statements(body))
        });
        self.function = None;
        let body = Statement { kind: StatementKind::Block(statements), span: body.span() };
        self.program.definitions.push(Definition { function, parameters, body });
        Ok(())
    }

    fn function_head(&mut self, definition: Node<'s>) -> Checked<(FunctionId, Vec<Variable<'s>>)> {
        let [_, head, body] = definition.parts();
        if body.kind() != Kind::Block {
            return fail(head.last_token().span, "expected `;` or `{` after this");
        }
        let specifiers = specifiers(definition)?;
        let declarator = self.declarator(&specifiers.ty, head)?;
        let span = definition.span().to(head.span());
        self.declare_function(&specifiers, Declarator { span, ..declarator }, Origin::Definition)
    }

    fn bind_parameter(&mut self, parameter: Variable<'s>) -> Checked<VariableId> {
        if parameter.name.is_empty() {
            return fail(parameter.span, "this parameter needs a name");
        }
        let name = Token { kind: TokenKind::Name, text: parameter.name, span: parameter.span, pack: None };
        let id = self.program.variables.push(parameter);
        self.bind(name, Symbol::Variable(id))?;
        Ok(id)
    }

    pub(super) fn declare_function(
        &mut self,
        specifiers: &Specifiers,
        declarator: Declarator<'s>,
        origin: Origin,
    ) -> Checked<(FunctionId, Vec<Variable<'s>>)> {
        let Declarator { name: Some(name), span, ty: result, parameter_list: Some(list) } = declarator else {
            return fail(declarator.span, "expected a list of parameters, `=` or `;` after this");
        };
        let parameters = self.parameters(list)?;
        let variadic = list.children().last().is_some_and(|last| last.kind() == Kind::Ellipsis);
        if variadic && origin == Origin::Definition {
            return refuse(span, "definitions of variadic functions");
        }
        if name.text == "main" && (result != CType::INT || !parameters.is_empty()) {
            return fail(span, "`main` must be declared as `int main()`");
        }
        let ty = FunctionType { result, parameters: parameters.iter().map(|it| it.ty.clone()).collect(), variadic };
        let is_static = specifiers.is_static;
        let id = self.link_function(Function { name: name.text, span, ty, origin, is_static, is_called: false })?;
        self.bind(name, Symbol::Function(id))?;
        Ok((id, parameters))
    }

    fn parameters(&mut self, list: Node<'s>) -> Checked<Vec<Variable<'s>>> {
        if matches!(list.tokens(), [_, only, _] if only.text == "void") {
            return Ok(Vec::new());
        }
        let ends_list = |node: &Node| node.kind() == Kind::Ellipsis && node.token_after().text == ")";
        list.children().filter(|node| !ends_list(node)).map(|node| self.parameter(node)).collect()
    }

    fn parameter(&mut self, node: Node<'s>) -> Checked<Variable<'s>> {
        if node.kind() != Kind::Parameter {
            return unexpected(node, "a parameter with its type");
        }
        let (Specifiers { ty, is_const, .. }, span) = (specifiers(node)?, node.span());
        // Without a name, the type itself stands in as a declarator that changes nothing.
        let declarator = self.declarator(&ty, node.children().last().unwrap_or(node))?;
        if declarator.parameter_list.is_some() {
            return refuse(span, "pointers to functions");
        }
        if declarator.ty == CType::Void {
            return fail(span, "a parameter cannot be `void`");
        }
        let name = declarator.name.map_or("", |name| name.text);
        Ok(Variable { name, span, ty: declarator.ty.decayed(), is_const, storage: Storage::Stack, contents: None })
    }

    /// Merges a declaration with the earlier ones of the same function.
    pub(super) fn link_function(&mut self, new: Function<'s>) -> Checked<FunctionId> {
        let id = match self.linked.get(new.name) {
            Some(&Symbol::Function(id)) => id,
            Some(&other) => return Err(self.clash(new.span, other, "is already a variable")),
            None => {
                self.linked.insert(new.name, Symbol::Function(self.program.functions.next_key()));
                return Ok(self.program.functions.push(new));
            }
        };
        let old = &self.program.functions[id];
        if old.origin == Origin::Definition && new.origin == Origin::Definition {
            return Err(self.clash(new.span, Symbol::Function(id), "is already defined"));
        }
        let is_open = |it: &Function| it.origin == Origin::OpenDeclaration && !it.is_called;
        if old.ty.result != new.ty.result || (old.ty != new.ty && !is_open(old) && !is_open(&new)) {
            return Err(self.clash(new.span, Symbol::Function(id), "was declared with another type"));
        }
        let old = &mut self.program.functions[id];
        old.is_static |= new.is_static;
        if new.origin > old.origin {
            (old.span, old.ty, old.origin) = (new.span, new.ty, new.origin);
        }
        Ok(id)
    }
}
