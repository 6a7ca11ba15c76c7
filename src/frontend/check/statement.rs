//! Statements. After an error in one, checking goes on with the next.

use super::{Checked, Checker, Failure, fail, unexpected};
use crate::frontend::program::{Expr, ExprKind, Loop, LoopKind, Statement, StatementKind};
use crate::frontend::syntax::{Kind, Node};
use crate::frontend::types::CType;

impl<'s> Checker<'s> {
    /// The contents of a block, in the scope that is open.
    pub(super) fn statements(&mut self, items: impl Iterator<Item = Node<'s>>) -> Vec<Statement> {
        let mut statements = Vec::new();
        for node in items {
            match node.kind() {
                Kind::Declaration | Kind::StaticAssertion => statements.extend(self.declaration(node)),
                _ => statements.extend(self.statement(node)),
            }
        }
        statements
    }

    /// `None` once an error has been recorded.
    pub(super) fn statement(&mut self, node: Node<'s>) -> Option<Statement> {
        let kind = self.attempt(|checker| checker.nested(node, |checker| checker.statement_kind(node)))?;
        Some(Statement::new(kind, node.span()))
    }

    fn statement_kind(&mut self, node: Node<'s>) -> Checked<StatementKind> {
        match node.kind() {
            Kind::Block => Ok(StatementKind::Block(self.in_block(|checker| checker.statements(node.children())))),
            Kind::ExpressionStatement => match node.children().next() {
                Some(expression) => self.value(expression).map(StatementKind::Evaluate),
                None => Ok(StatementKind::Block(Vec::new())),
            },
            Kind::If => self.if_statement(node).ok_or(Failure::Silent),
            Kind::While | Kind::Do => self.while_loop(node).ok_or(Failure::Silent),
            Kind::For => self.in_block(|checker| checker.for_loop(node)).ok_or(Failure::Silent),
            Kind::Switch => self.switch(node),
            Kind::Case | Kind::Default | Kind::Labelled => Ok(StatementKind::Block(self.labelled(node))),
            Kind::Goto => Ok(StatementKind::Goto(self.goto(node))),
            Kind::Break if self.jumps.loops == 0 && self.jumps.switches.is_empty() => {
                fail(node.span(), "`break` must be inside a loop or a `switch`")
            }
            Kind::Continue if self.jumps.loops == 0 => fail(node.span(), "`continue` must be inside a loop"),
            Kind::Break => Ok(StatementKind::Break),
            Kind::Continue => Ok(StatementKind::Continue),
            Kind::Return => self.return_statement(node),
            _ => unexpected(node, "a statement"),
        }
    }

    fn in_block<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        let barrier = self.jumps.barrier;
        let result = self.scoped(work);
        self.jumps.barrier = barrier;
        result
    }

    /// `({ ... })`, which has the value of its last statement if that is an expression.
    pub(super) fn statement_expression(&mut self, block: Node<'s>) -> Checked<Expr> {
        if self.function.is_none() {
            return fail(block.span(), "a statement expression must be inside a function");
        }
        let errors = self.errors.len();
        let mut statements = self.in_block(|checker| {
            checker.jumps.enter_expression();
            checker.statements(block.children())
        });
        if self.errors.len() > errors {
            return Err(Failure::Silent);
        }
        // Labels make a block of themselves and their statement.
        let last = block.children().last().map(Node::kind);
        if last == Some(Kind::Labelled)
            && let Some(Statement { kind: StatementKind::Block(parts), .. }) = statements.pop()
        {
            statements.extend(parts);
        }
        let value = match statements.pop() {
            Some(Statement { kind: StatementKind::Evaluate(value), .. }) if last != Some(Kind::Declaration) => {
                Some(Box::new(value))
            }
            other => {
                statements.extend(other);
                None
            }
        };
        let ty = value.as_ref().map_or(CType::VOID, |value| value.ty.clone());
        Ok(Expr::new(ExprKind::Statements(statements, value), ty, block.span()))
    }

    fn test(&mut self, node: Node<'s>) -> Option<Expr> {
        self.attempt(|checker| checker.value(node).and_then(|value| checker.condition(value)))
    }

    /// Follows `else if` by a loop, so that a chain of them may have any length.
    fn if_statement(&mut self, mut node: Node<'s>) -> Option<StatementKind> {
        let mut arms = Vec::new();
        let otherwise = loop {
            let [condition, then] = node.parts();
            arms.push(self.test(condition).zip(self.statement(then)));
            match node.children().nth(2).map(Node::parts) {
                Some([next]) if next.kind() == Kind::If => node = next,
                Some([last]) => break Some(Box::new(self.statement(last)?)),
                None => break None,
            }
        };
        Some(StatementKind::If(arms.into_iter().collect::<Option<_>>()?, otherwise))
    }

    fn while_loop(&mut self, node: Node<'s>) -> Option<StatementKind> {
        let (kind, (condition, body)) = match (node.kind(), node.parts()) {
            (Kind::Do, [body, condition]) => {
                let body = self.loop_body(body);
                (LoopKind::Do, self.test(condition).zip(body)?)
            }
            (_, [condition, body]) => (LoopKind::While, self.test(condition).zip(self.loop_body(body))?),
        };
        Some(StatementKind::Loop(Box::new(Loop { kind, condition: Some(condition), advance: None, body })))
    }

    /// A block of the loop's first part, and then the loop.
    fn for_loop(&mut self, node: Node<'s>) -> Option<StatementKind> {
        let mut statements = match node.child("initializer") {
            Some(first) if matches!(first.kind(), Kind::Declaration | Kind::StaticAssertion) => self.declaration(first),
            Some(first) => {
                self.attempt(|checker| checker.value(first)).map(Statement::evaluating).into_iter().collect()
            }
            None => Vec::new(),
        };
        let condition = node.child("condition").and_then(|condition| self.test(condition));
        let advance = node.child("update").and_then(|advance| self.attempt(|checker| checker.value(advance)));
        let repeated = Loop { kind: LoopKind::For, condition, advance, body: self.loop_body(node.child("body")?)? };
        statements.push(Statement::new(StatementKind::Loop(Box::new(repeated)), node.span()));
        Some(StatementKind::Block(statements))
    }

    fn loop_body(&mut self, node: Node<'s>) -> Option<Statement> {
        self.jumps.loops += 1;
        let body = self.statement(node);
        self.jumps.loops -= 1;
        body
    }

    fn return_statement(&mut self, node: Node<'s>) -> Checked<StatementKind> {
        let value = node.children().next().map(|value| self.value(value)).transpose()?;
        let function = &self.program.functions[self.function.expect("a statement is in a function")];
        let (name, result) = (function.name, &function.ty.result);
        match value {
            // As gcc does, C evaluates the value and drops it.
            Some(value) if result.is_void() && !value.ty.is_void() && !self.is_sysy() => {
                let leave = Statement::new(StatementKind::Return(None), node.span());
                Ok(StatementKind::Block(vec![Statement::evaluating(value), leave]))
            }
            Some(value) if result.is_void() && !value.ty.is_void() => {
                fail(value.span, format!("`{name}` is `void`, so it cannot return a value"))
            }
            value if result.is_void() => Ok(StatementKind::Return(value)),
            Some(value) => Ok(StatementKind::Return(Some(self.assignable(value, result)?))),
            // Before `void`, a function that gave nothing was written as one that gives `int`.
            None if !function.ty.has_prototype && result.is_integer() => Ok(StatementKind::Return(None)),
            None => fail(node.span(), format!("`{name}` must return a value of type {}", self.show(result))),
        }
    }
}
