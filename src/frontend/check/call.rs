//! Calls, to the program's functions and to those that are known without a declaration.

use std::rc::Rc;

use super::{Checked, Checker, Symbol, fail, fold};
use crate::frontend::lexer::{Token, TokenKind};
use crate::frontend::program::{Entity, Expr, ExprKind, Function, FunctionId, Origin};
use crate::frontend::syntax::{Kind, Node};
use crate::frontend::types::{CType, FunctionType};
use crate::frontend::{headers, runtime};
use crate::ir::Set;
use crate::source::{Diagnostic, Span};

impl<'s> Checker<'s> {
    pub(super) fn call(&mut self, node: Node<'s>) -> Checked<Expr> {
        let ([mut callee, list], span) = (node.parts(), node.span());
        while callee.kind() == Kind::Parenthesised {
            [callee] = callee.parts();
        }
        let name =
            Some(callee.first_token()).filter(|name| callee.kind() == Kind::Atom && name.kind == TokenKind::Name);
        let undeclared = name.filter(|name| self.scopes.find(name.text).is_none());
        if let Some(name) = undeclared {
            if let Some(result) = self.builtin(name, list, span)? {
                return Ok(result);
            }
            if let Some(timer) = runtime::timer_function(name.text) {
                return self.timer(Token { text: timer, ..name }, list, span);
            }
        }
        let function = name.map(|name| self.function_named(name)).transpose()?.flatten();
        let pointer = function.is_none().then(|| self.value(callee)).transpose()?;
        let arguments = list.children().map(|argument| self.value(argument)).collect::<Checked<_>>()?;
        match function {
            Some(function) => self.call_function(function, arguments, callee.span(), span),
            None => self.apply(pointer.expect("a callee that is no function is a value"), None, arguments, span),
        }
    }

    fn timer(&mut self, name: Token<'s>, list: Node<'s>, span: Span) -> Checked<Expr> {
        if list.children().next().is_some() {
            return fail(list.span(), "a timer takes no arguments");
        }
        let line = fold::int(self.source.line_at(span.start) as i32, span);
        match self.function_named(name)? {
            Some(function) => self.call_function(function, vec![line], name.span, span),
            None => fail(span, format!("`{}` is a variable, not a function", name.text)),
        }
    }

    /// `None` if the name is that of something else, which may point to a function.
    fn function_named(&mut self, name: Token<'s>) -> Checked<Option<FunctionId>> {
        let symbol = self.scopes.find(name.text);
        match symbol {
            Some(&Symbol::Entity(Entity::Function(function))) => Ok(Some(function)),
            // In SysY, a local variable may share its name with a function, and does not hide it.
            Some(Symbol::Entity(_)) if self.is_sysy() => self.undeclared_function(name),
            Some(_) => Ok(None),
            None => match self.undeclared_function(name)? {
                None if self.is_sysy() => {
                    self.scopes.bind(name.text, Symbol::Broken);
                    let help =
                        "declare a function before its first call; only the SysY run time, such as `putf`, is built in";
                    Err(Diagnostic::at(name.span, format!("the function `{}` is not declared", name.text))
                        .help(help)
                        .into())
                }
                None => {
                    let ty = FunctionType {
                        result: CType::INT,
                        parameters: Vec::new(),
                        variadic: false,
                        has_prototype: false,
                    };
                    self.assume_function(name, ty, Origin::Implicit).map(Some)
                }
                known => Ok(known),
            },
        }
    }

    /// A function that is not in scope, but is known all the same.
    pub(super) fn undeclared_function(&mut self, name: Token<'s>) -> Checked<Option<FunctionId>> {
        let builtin = name.text.strip_prefix("__builtin_");
        let name = Token { text: builtin.unwrap_or(name.text), ..name };
        match self.linked.get(name.text) {
            Some(&Entity::Function(function)) => return Ok(Some(function)),
            Some(Entity::Variable(_)) => return Ok(None),
            None => {}
        }
        // A function of the program's own may have the name of one in a header, and be called before it is declared.
        let from_header = || headers::function_type(name.text).filter(|_| !self.own_functions.contains(name.text));
        let library = || runtime::library_function_type(name.text).or_else(from_header).filter(|_| !self.is_sysy());
        match runtime::function_type(name.text)
            .map(|ty| (ty, Origin::RunTime))
            .or_else(|| Some((library()?, Origin::Library)))
        {
            Some((ty, origin)) => self.assume_function(name, ty, origin).map(Some),
            None if builtin.is_some() => fail(name.span, format!("`__builtin_{}` is not supported", name.text)),
            None => Ok(None),
        }
    }

    fn assume_function(
        &mut self,
        Token { text: name, span, .. }: Token<'s>,
        ty: FunctionType,
        origin: Origin,
    ) -> Checked<FunctionId> {
        let ty = Rc::new(ty);
        self.link_function(Function {
            name,
            span,
            ty,
            origin,
            is_static: false,
            is_only_inline: false,
            is_needed: false,
        })
    }

    fn call_function(&mut self, id: FunctionId, arguments: Vec<Expr>, name: Span, span: Span) -> Checked<Expr> {
        let function = &mut self.program.functions[id];
        if function.origin <= Origin::OpenDeclaration && function.ty.parameters.is_empty() {
            // The module must declare it somehow: as the C library has it, or else as this first call suggests.
            let known =
                runtime::library_function_type(function.name).filter(|known| known.variadic && !function.is_static);
            let parameters = arguments.iter().map(|argument| argument.ty.promoted_argument()).collect();
            function.origin = if known.is_some() { Origin::Library } else { function.origin };
            function.ty = Rc::new(known.unwrap_or(FunctionType { parameters, ..FunctionType::clone(&function.ty) }));
        }
        let callee = self.use_of(Entity::Function(id), name);
        let callee = self.address_of(callee, name)?;
        self.apply(callee, Some(id), arguments, span)
    }

    fn apply(&self, callee: Expr, function: Option<FunctionId>, arguments: Vec<Expr>, span: Span) -> Checked<Expr> {
        let Some(ty) = callee.ty.pointee().and_then(CType::function).cloned() else {
            return fail(callee.span, format!("this is {}, not a function", self.show(&callee.ty)));
        };
        let function = function.map(|id| &self.program.functions[id]);
        let parameters = if ty.has_prototype { &ty.parameters[..] } else { &[] };
        let (wanted, given) = (parameters.len(), arguments.len());
        if given < wanted || (given > wanted && ty.has_prototype && !ty.variadic) {
            let name = function.map_or("this function".into(), |function| format!("`{}`", function.name));
            let (least, plural) = (if ty.variadic { "at least " } else { "" }, if wanted == 1 { "" } else { "s" });
            return fail(span, format!("{name} takes {least}{wanted} argument{plural}, but is given {given}"));
        }
        if !ty.result.is_void() && !ty.result.is_complete() {
            return fail(span, format!("this gives {}, which is not defined yet", self.show(&ty.result)));
        }
        let is_run_time = function.is_some_and(|function| function.origin == Origin::RunTime);
        let innermost = |ty: &CType| ty.derivation().last().and_then(CType::arithmetic);
        let arguments = arguments.into_iter().enumerate().map(|(index, value)| match parameters.get(index) {
            // The run time takes an array of any rank.
            Some(wanted)
                if is_run_time
                    && wanted.is_pointer()
                    && value.ty.is_pointer()
                    && innermost(wanted) == innermost(&value.ty) =>
            {
                Ok(value)
            }
            Some(wanted) => self.assignable(value, wanted),
            None if value.ty.is_pointer() || value.ty.record().is_some() => Ok(value),
            None => {
                let promoted = CType::from(self.number(&value)?).promoted_argument();
                self.assignable(value, &promoted)
            }
        });
        Ok(Expr::new(ExprKind::Call(Box::new(callee), arguments.collect::<Checked<_>>()?), ty.result.clone(), span))
    }
}

/// The names that stand before a `(` outside all braces.
pub fn names_of_functions<'s>(tokens: &[Token<'s>]) -> Set<&'s str> {
    let (mut names, mut depth) = (Set::default(), 0);
    for [token, next] in tokens.array_windows() {
        depth += i32::from(token.text == "{") - i32::from(token.text == "}");
        if depth == 0 && token.kind == TokenKind::Name && next.text == "(" {
            names.insert(token.text);
        }
    }
    names
}
