//! Statements become blocks and branches.

use super::{Exits, Lowerer, NOTHING, last_character};
use crate::frontend::program::{Expr, Loop, LoopKind, Statement, StatementKind};
use crate::ir::{NodeId, Value, because};
use crate::source::Span;

impl Lowerer<'_, '_> {
    pub(super) fn statement(&mut self, statement: &Statement) {
        let span = statement.span;
        match statement.kind {
            // What follows a `return` or a `break` can never run, unless it has a label.
            _ if self.block.is_none() && !statement.has_entry => return,
            StatementKind::Block(_) | StatementKind::Label(_) => {}
            _ => self.ensure_block(span),
        }
        match &statement.kind {
            StatementKind::Block(statements) => _ = self.block_of(statements, None, span),
            StatementKind::Declare(variable, elements) => self.declare(*variable, elements.as_ref(), span),
            StatementKind::DeclareArray(variable, count) => self.declare_array(*variable, count),
            StatementKind::Evaluate(expression) => self.for_effect(expression),
            StatementKind::If(arms, otherwise) => self.if_statement(arms, otherwise.as_deref(), span),
            StatementKind::Loop(repeated) if repeated.kind == LoopKind::Do => self.do_loop(repeated, span),
            StatementKind::Loop(repeated) => self.while_loop(repeated, span),
            StatementKind::Switch(switch) => self.switch(switch, span),
            StatementKind::Label(label) => self.label(*label, span),
            StatementKind::Goto(label) => self.goto(*label, span),
            StatementKind::Break => {
                let Exits { on_break: target, on_continue, arrays } =
                    *self.exits.last().expect("`break` has a way out");
                self.release_arrays(arrays, span);
                let reason = match on_continue {
                    Some(_) => because!("`break` leaves the innermost loop, for {}", target),
                    None => because!("`break` leaves the `switch`, for {}", target),
                };
                self.jump(span, reason, target);
            }
            StatementKind::Continue => {
                let innermost = self.exits.iter().rev().find_map(|exits| Some((exits.on_continue?, exits.arrays)));
                let (target, arrays) = innermost.expect("`continue` is in a loop");
                self.release_arrays(arrays, span);
                self.jump(span, because!("`continue` skips the rest of the loop's body, for {}", target), target);
            }
            StatementKind::Return(result) => {
                self.leave_function(
                    result.as_ref(),
                    span,
                    because!("{} leaves the function, and so ends its block", span),
                );
            }
        }
    }

    /// A block, or a statement expression with its value.
    pub(super) fn block_of(&mut self, statements: &[Statement], last: Option<&Expr>, span: Span) -> Value {
        let arrays = self.saved_stacks.len();
        statements.iter().for_each(|statement| self.statement(statement));
        let value = last.map_or(NOTHING, |last| {
            self.ensure_block(last.span);
            self.value(last)
        });
        self.release_arrays(arrays, last_character(span));
        self.saved_stacks.truncate(arrays);
        value
    }

    fn for_effect(&mut self, expression: &Expr) {
        let start = self.current_block();
        self.evaluate(expression);
        // An expression that jumps away leaves a block for the rest of itself, which may have stayed empty.
        let end = self.current_block();
        if end != start && !self.editor.is_used(end) && self.editor.instructions(end).next().is_none() {
            self.last_block = start;
            self.resume_in(end);
        }
    }

    fn if_statement(&mut self, arms: &[(Expr, Statement)], otherwise: Option<&Statement>, whole: Span) {
        let mut end = None;
        for (index, (condition, body)) in arms.iter().enumerate() {
            let reason = because!("what runs if {} holds needs a block of its own", condition.span);
            let then = self.block_after(self.current_block(), "if.then", body.span, reason);
            let rest = arms.get(index + 1).map(|(next, _)| next.span).or(otherwise.map(|last| last.span));
            let reason = because!("what runs if {} does not hold needs a block of its own", condition.span);
            let rest = rest.map(|span| self.block_after(then, "if.else", span, reason));
            let end = *end.get_or_insert_with(|| {
                let reason = because!("the paths through `if` {} meet again in a new block", condition.span);
                self.block_after(rest.unwrap_or(then), "if.end", last_character(whole), reason)
            });
            self.branch_on(condition, then, rest.unwrap_or(end));
            self.resume_in(then);
            self.if_arm(body, end);
            rest.inspect(|&rest| self.enter(rest));
        }
        let end = end.expect("an `if` has an arm");
        if let Some(last) = otherwise {
            self.if_arm(last, end);
        }
        self.resume_in(end);
    }

    fn if_arm(&mut self, body: &Statement, end: NodeId) {
        self.statement(body);
        self.jump(last_character(body.span), because!("this arm of the `if` is done, and goes on at {}", end), end);
    }

    /// A `while` or a `for`, which tests before each round.
    fn while_loop(&mut self, repeated: &Loop, whole: Span) {
        let [test_name, body_name, end_name] = match repeated.kind {
            LoopKind::For => ["for.cond", "for.body", "for.end"],
            _ => ["while.cond", "while.body", "while.end"],
        };
        let head = repeated.condition.as_ref().map_or(Span { end: repeated.body.span.start, ..whole }, |it| it.span);
        let reason = because!("every round of the loop starts at {}, so that needs a block to jump back to", head);
        let test = self.block_after(self.current_block(), test_name, head, reason);
        let body = self.block_after(test, body_name, repeated.body.span, because!("the loop's body needs a block"));
        let advance = repeated.advance.as_ref().map(|step| {
            let reason = because!("{} runs after each round, and after a `continue`, so it needs a block", step.span);
            (step, self.block_after(body, "for.inc", step.span, reason))
        });
        let on_continue = advance.map_or(test, |(_, block)| block);
        let end = self.loop_end(advance.map_or(body, |(_, block)| block), end_name, whole);

        self.jump(head, because!("the loop is entered at its test, {}", test), test);
        self.resume_in(test);
        match &repeated.condition {
            Some(condition) => self.branch_on(condition, body, end),
            None => self.jump(head, because!("a `for` with no condition always runs its body"), body),
        }
        self.loop_body(&repeated.body, body, end, on_continue);
        if let Some((step, block)) = advance {
            self.resume_in(block);
            if self.block.is_some() {
                self.evaluate(step);
                self.jump(step.span, because!("after {}, the loop goes back to its test, {}", step.span, test), test);
            }
        }
        self.resume_in(end);
    }

    fn do_loop(&mut self, repeated: &Loop, whole: Span) {
        let (condition, span) = (repeated.condition.as_ref().expect("a `do` loop has a condition"), repeated.body.span);
        let body = self.block_after(self.current_block(), "do.body", span, because!("the loop's body needs a block"));
        let reason =
            because!("{} is tested after each round, and after a `continue`, so it needs a block", condition.span);
        let test = self.block_after(body, "do.cond", condition.span, reason);
        let end = self.loop_end(test, "do.end", whole);

        self.jump(Span { end: span.start, ..whole }, because!("a `do` loop runs its body once before any test"), body);
        self.loop_body(&repeated.body, body, end, test);
        self.resume_in(test);
        if self.block.is_some() {
            self.branch_on(condition, body, end);
        }
        self.resume_in(end);
    }

    fn loop_end(&mut self, previous: NodeId, name: &str, whole: Span) -> NodeId {
        let reason = because!("what follows the loop needs a block, for a failed test or a `break` to go to");
        self.block_after(previous, name, last_character(whole), reason)
    }

    fn loop_body(&mut self, body: &Statement, block: NodeId, on_break: NodeId, next: NodeId) {
        self.resume_in(block);
        self.exits.push(Exits { on_break, on_continue: Some(next), arrays: self.saved_stacks.len() });
        self.statement(body);
        self.exits.pop();
        self.jump(last_character(body.span), because!("the loop's body is done, and goes round to {}", next), next);
    }
}
