//! Conditions, and the operators that evaluate only some of their operands: `&&`, `||` and `?:`.

use super::{Lowerer, NOTHING};
use crate::frontend::operator::Operator;
use crate::frontend::program::{Expr, ExprKind, Logic};
use crate::frontend::types::Arithmetic;
use crate::ir::{Const, NewNode, NodeId, Op, Type, Value, because, eval};
use crate::source::Span;

impl Lowerer<'_, '_> {
    /// Ends the current block. `&&`, `||` and `!` compute no value here: they only choose where the branches go.
    pub(super) fn branch_on(&mut self, condition: &Expr, if_true: NodeId, if_false: NodeId) {
        match &condition.kind {
            ExprKind::Not(operand) => self.branch_on(operand, if_false, if_true),
            ExprKind::Logical(logic, operands) => {
                let last = self.short_circuit(*logic, operands, if *logic == Logic::And { if_false } else { if_true });
                self.branch_on(last, if_true, if_false);
            }
            _ => {
                let (truth, span) = (self.truth(condition), condition.span);
                let reason = because!("control goes to {} if {} holds, and to {} if not", if_true, span, if_false);
                self.terminate(span, reason, NewNode::branch(truth, if_true, if_false));
            }
        }
    }

    /// Tests all operands but the last, which it returns. Any that decides the result goes to `decided`.
    fn short_circuit<'e>(&mut self, logic: Logic, operands: &'e [Expr], decided: NodeId) -> &'e Expr {
        for [operand, next] in operands.array_windows() {
            let (name, reason) = match logic {
                Logic::And => ("land.rhs", because!("`&&` evaluates {} only if {} holds", next.span, operand.span)),
                Logic::Or => {
                    ("lor.rhs", because!("`||` evaluates {} only if {} does not hold", next.span, operand.span))
                }
            };
            let undecided = self.block_after(self.current_block(), name, next.span, reason);
            match logic {
                Logic::And => self.branch_on(operand, undecided, decided),
                Logic::Or => self.branch_on(operand, decided, undecided),
            }
            self.resume_in(undecided);
        }
        operands.last().expect("an operator has operands")
    }

    /// Whether `expression` is other than zero, as an `i1`.
    pub(super) fn truth(&mut self, expression: &Expr) -> Value {
        let (value, span) = (self.evaluate(expression), expression.span);
        self.differs_from_zero(value, span)
    }

    pub(super) fn differs_from_zero(&mut self, value: Value, span: Span) -> Value {
        let ty = self.editor.value_type(value);
        if ty == Type::I1 {
            return value;
        }
        let (op, detail, _) =
            Operator::NotEqual.instruction(if ty.is_float() { Arithmetic::Double } else { Arithmetic::Int });
        let zero = Const::zero(ty);
        if let Some(known) = value.constant().and_then(|value| eval::fold(op, detail, Type::I1, &[value, zero])) {
            return known.into();
        }
        let test = NewNode::binary(op, Type::I1, value, zero).detail(detail).named("tobool");
        self.emit(span, because!("as a condition, {} holds if it is not zero", span), test).into()
    }

    /// The `i1` value of `a && b` or `a || b`.
    pub(super) fn logical(&mut self, logic: Logic, operands: &[Expr], span: Span) -> Value {
        let (name, end_name) = if logic == Logic::And { ("land", "land.end") } else { ("lor", "lor.end") };
        let end = self.meeting_block(self.current_block(), end_name, span);
        let last = self.short_circuit(logic, operands, end);
        let decided = Value::from(Const::bool(logic == Logic::Or));
        let early = self.editor.incoming_edges(end).map(|edge| [decided, self.editor.block_of(edge.user).into()]);
        let mut incoming: Vec<[Value; 2]> = early.collect();
        incoming.reverse();
        let truth = self.truth(last);
        incoming.push(self.bring(truth, last.span, end));
        self.resume_in(end);
        let reason =
            because!("{} is {} on a path that stopped early, and otherwise what {} is", span, decided, last.span);
        self.emit(span, reason, NewNode::new(Op::Phi, Type::I1).operands(incoming.concat()).named(name)).into()
    }

    pub(super) fn conditional(&mut self, [condition, if_true, if_false]: &[Expr; 3], span: Span) -> Value {
        let reason = because!("{} is evaluated only if {} holds", if_true.span, condition.span);
        let true_block = self.block_after(self.current_block(), "cond.true", if_true.span, reason);
        let reason = because!("{} is evaluated only if {} does not hold", if_false.span, condition.span);
        let false_block = self.block_after(true_block, "cond.false", if_false.span, reason);
        let end = self.meeting_block(false_block, "cond.end", span);
        self.branch_on(condition, true_block, false_block);
        let incoming = [(true_block, if_true), (false_block, if_false)].map(|(block, arm)| {
            self.resume_in(block);
            let value = self.value(arm);
            self.bring(value, arm.span, end)
        });
        self.resume_in(end);
        match self.value_type(&if_true.ty) {
            Type::VOID => NOTHING,
            ty => {
                let phi = NewNode::new(Op::Phi, ty).operands(incoming.concat()).named("cond");
                self.emit(span, because!("{} has the value of whichever arm ran", span), phi).into()
            }
        }
    }

    fn meeting_block(&mut self, previous: NodeId, name: &str, span: Span) -> NodeId {
        self.block_after(previous, name, span, because!("the paths through {} meet again in a new block", span))
    }

    /// Jumps to `end`, and gives the pair of operands for its phi.
    fn bring(&mut self, value: Value, span: Span, end: NodeId) -> [Value; 2] {
        let from = self.current_block();
        self.jump(span, because!("{} has been evaluated, and the paths meet at {}", span, end), end);
        [value, from.into()]
    }
}
