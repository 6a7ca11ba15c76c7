//! Syntax tree to `Program`: resolves names, applies the typing rules, and finds every error that is not of syntax.

mod builtin;
mod builtin_arithmetic;
mod call;
mod conversion;
mod declaration;
mod declarator;
mod expression;
mod fold;
mod function;
mod initialiser;
mod jump;
mod known;
mod needed;
mod overriding;
mod place;
mod pointer;
mod specifiers;
mod statement;
mod tagged;
mod type_query;
mod typing;

use std::rc::Rc;

use super::program::{Entity, Expr, ExprKind, FunctionId, Program, Storage, Variable};
use super::scopes::Scopes;
use super::syntax::{Kind, Node, Tree};
use super::types::{Arithmetic, CType, Record};
use super::{MAX_NESTING, too_deep, unsupported};
use crate::ir::{Map, Set};
use crate::source::{Diagnostic, Language, Source, Span};

/// More errors than this help nobody.
const MAX_ERRORS: usize = 20;

pub fn check<'s>(source: &'s Source, tree: &'s Tree<'s>) -> Result<Program<'s>, Vec<Diagnostic>> {
    let mut checker = Checker {
        source,
        tree,
        program: Program::default(),
        scopes: Scopes::new(),
        tags: Scopes::new(),
        linked: Map::default(),
        own_functions: call::names_of_functions(tree.tokens()),
        function: None,
        jumps: jump::Jumps::default(),
        lengths: Vec::new(),
        uses: Vec::new(),
        thread_locals: Vec::new(),
        va_list: None,
        depth: 0,
        errors: Vec::new(),
    };
    for item in tree.root().children() {
        checker.attempt(|checker| checker.top_level(item));
    }
    checker.finish_module();
    let Checker { program, mut errors, .. } = checker;
    errors.sort_by_key(|error| error.span.start);
    if errors.is_empty() { Ok(program) } else { Err(errors) }
}

struct Checker<'s> {
    source: &'s Source,
    tree: &'s Tree<'s>,
    program: Program<'s>,
    scopes: Scopes<'s, Symbol>,
    tags: Scopes<'s, CType>,
    /// The functions and global variables, in scope or not. All declarations of such a name mean the same thing.
    linked: Map<&'s str, Entity>,
    /// Those that the file declares outside any function, before this point or after it.
    own_functions: Set<&'s str>,
    function: Option<FunctionId>,
    jumps: jump::Jumps<'s>,
    /// Assignments of the lengths of variable-length arrays, which whoever asked for their types has yet to place.
    lengths: Vec<Expr>,
    /// Each use of something that is not on the stack, with the function that it is in.
    uses: Vec<(Option<FunctionId>, Entity)>,
    thread_locals: Vec<(Entity, Span)>,
    va_list: Option<Rc<Record>>,
    depth: usize,
    errors: Vec<Diagnostic>,
}

#[derive(Clone)]
enum Symbol {
    Entity(Entity),
    Typedef(CType, Span),
    Enumerator(i128, Arithmetic, Span),
    /// A name whose declaration is wrong or missing. That has been reported, so its uses are not.
    Broken,
}

enum Failure {
    Error(Box<Diagnostic>),
    /// A consequence of an error that has been reported.
    Silent,
}

impl From<Diagnostic> for Failure {
    fn from(error: Diagnostic) -> Failure {
        Failure::Error(Box::new(error))
    }
}

type Checked<T> = Result<T, Failure>;

fn fail<T>(span: Span, message: impl Into<String>) -> Checked<T> {
    Err(Diagnostic::at(span, message).into())
}

fn refuse<T>(span: Span, what: &str) -> Checked<T> {
    Err(unsupported(span, what).into())
}

/// Fails on a node that tree-sitter's grammar allows where ours has `wanted`.
fn unexpected<T>(node: Node, wanted: &str) -> Checked<T> {
    fail(node.span(), format!("expected {wanted} here"))
}

impl<'s> Checker<'s> {
    fn top_level(&mut self, item: Node<'s>) -> Checked<()> {
        match item.kind() {
            Kind::FunctionDefinition => self.function_definition(item),
            Kind::Declaration | Kind::StaticAssertion => {
                self.declaration(item);
                Ok(())
            }
            Kind::ExpressionStatement if item.children().next().is_none() => Ok(()),
            _ => fail(item.span(), "a statement must be inside a function"),
        }
    }

    fn is_sysy(&self) -> bool {
        self.source.language == Language::SysY
    }

    fn show(&self, ty: &CType) -> String {
        format!("`{}`", ty.spelled(self.source.language))
    }

    /// Records the error of `work`, if any, so that checking can go on with what follows.
    fn attempt<T>(&mut self, work: impl FnOnce(&mut Self) -> Checked<T>) -> Option<T> {
        let failure = match work(self) {
            Ok(result) => return Some(result),
            Err(failure) => failure,
        };
        if let Failure::Error(error) = failure {
            self.report(*error);
        }
        None
    }

    fn report(&mut self, error: Diagnostic) {
        let line = |error: &Diagnostic| self.source.line_of(error.span);
        let repeats =
            self.errors.last().is_some_and(|last| last.message == error.message && line(last) == line(&error));
        if !repeats && self.errors.len() < MAX_ERRORS {
            self.errors.push(error);
        }
    }

    /// Every recursion passes through here, which bounds the depth of the `Program` too.
    fn nested<T>(&mut self, node: Node, work: impl FnOnce(&mut Self) -> Checked<T>) -> Checked<T> {
        if self.depth >= MAX_NESTING {
            return Err(too_deep(node.first_token().span).into());
        }
        let outer = self.depth;
        self.depth += 1;
        let result = work(self);
        self.depth = outer;
        result
    }

    fn scoped<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        self.scopes.enter();
        self.tags.enter();
        let result = work(self);
        self.scopes.leave();
        self.tags.leave();
        result
    }

    /// Checks code that never runs, such as the operand of `sizeof`. What it names need not exist.
    fn unevaluated<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        let count = self.uses.len();
        let result = work(self);
        self.uses.truncate(count);
        result
    }

    /// Puts `value` in a hidden variable, so that it can be used twice and evaluated once. Gives the assignment,
    /// and a way to read the variable.
    fn hold(&mut self, value: Expr) -> (Expr, impl Fn() -> Expr + use<>) {
        let (ty, span) = (value.ty.clone(), value.span);
        let variable = self.program.variables.push(Variable::new("tmp", span, ty.clone(), Storage::Temporary));
        let place = move || Expr::new(ExprKind::Entity(Entity::Variable(variable)), ty.clone(), span);
        let assignment = Expr { kind: ExprKind::Assign(Box::new([place(), value])), ..place() };
        (assignment, move || Expr { kind: ExprKind::Read(Box::new(place())), ..place() })
    }
}

/// `(effects..., value)`
fn after(mut effects: Vec<Expr>, value: Expr) -> Expr {
    if effects.is_empty() {
        return value;
    }
    let (ty, span) = (value.ty.clone(), value.span);
    effects.push(value);
    Expr::new(ExprKind::Comma(effects), ty, span)
}
