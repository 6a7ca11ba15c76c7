//! The typing rules of the operators. Each builds its expression from checked operands, folded if they are constants.

use super::{Checked, Checker, fail, fold};
use crate::frontend::operator::Operator;
use crate::frontend::program::{Expr, ExprKind, Logic, Operation};
use crate::frontend::types::{Arithmetic, CType};
use crate::source::Span;

impl Checker<'_> {
    pub(super) fn unary(&self, operator: &str, operand: Expr, span: Span) -> Checked<Expr> {
        if operator == "!" {
            let operand = self.condition(operand)?;
            return Ok(match fold::truth(&operand) {
                Some(truth) => fold::int((!truth).into(), span),
                None => Expr::new(ExprKind::Not(Box::new(operand)), CType::INT, span),
            });
        }
        let ty = self.number(&operand)?.promoted();
        let operand = fold::converted(operand, ty);
        match (operator, operand.constant()) {
            ("~", _) => self.binary(Operator::Xor, operand, fold::int(-1, span), span),
            ("-", Some(constant)) => Ok(fold::constant(fold::negate(constant), ty, span)),
            ("-", None) => Ok(Expr::new(ExprKind::Negate(Box::new(operand)), ty, span)),
            _ => Ok(operand),
        }
    }

    pub(super) fn binary(&self, operator: Operator, mut left: Expr, mut right: Expr, span: Span) -> Checked<Expr> {
        if (left.ty.is_pointer() || right.ty.is_pointer()) && !self.is_sysy() {
            return self.pointer_binary(operator, left, right, span);
        }
        let (left_type, right_type) = (self.number(&left)?, self.number(&right)?);
        if operator.compares() {
            (left, right) = (narrowed(left, right_type), narrowed(right, left_type));
        }
        let operation = self.operation(operator, self.number(&left)?, right, span)?;
        Ok(applied(left, operation))
    }

    pub(super) fn operation(
        &self,
        operator: Operator,
        left: Arithmetic,
        right: Expr,
        span: Span,
    ) -> Checked<Operation> {
        let common = left.common(self.number(&right)?);
        if operator.needs_integers() && !common.is_integer() {
            return fail(span, format!("this operator works on integers, not on `{}`", common.name()));
        }
        let ty = if operator.shifts() { left.promoted() } else { common };
        Ok(Operation { operator, ty, right: fold::converted(right, ty), span })
    }

    pub(super) fn logical(&self, logic: Logic, left: Expr, right: Expr, span: Span) -> Checked<Expr> {
        let (left, right) = (self.condition(left)?, self.condition(right)?);
        let decisive = logic == Logic::Or;
        let known = fold::truth(&left).and_then(|left| if left == decisive { Some(left) } else { fold::truth(&right) });
        if let Some(truth) = known {
            return Ok(fold::int(truth.into(), span));
        }
        let mut operands = match left.kind {
            ExprKind::Logical(same, operands) if same == logic => operands,
            _ => vec![left],
        };
        operands.push(right);
        Ok(Expr::new(ExprKind::Logical(logic, operands), CType::INT, span))
    }

    pub(super) fn conditional(&self, test: Expr, if_true: Expr, if_false: Expr, span: Span) -> Checked<Expr> {
        let (test, one, other) = (self.condition(test)?, &if_true.ty, &if_false.ty);
        let ty = match one.arithmetic().zip(other.arithmetic()) {
            Some((one, other)) => Some(one.common(other).into()),
            None if self.is_sysy() || one.record().is_some() => one.is_compatible(other).then(|| one.clone()),
            None if one.is_void() || other.is_void() => Some(CType::VOID),
            None => super::pointer::common_type(&if_true, &if_false),
        };
        let Some(ty) = ty else {
            return fail(span, format!("`?:` cannot choose between {} and {}", self.show(one), self.show(other)));
        };
        let (if_true, if_false) = (self.converted(if_true, &ty), self.converted(if_false, &ty));
        Ok(match fold::truth(&test) {
            Some(true) => if_true,
            Some(false) => if_false,
            None => Expr::new(ExprKind::Conditional(Box::new([test, if_true, if_false])), ty, span),
        })
    }
}

/// Arithmetic that the source implies but does not spell, on two numbers that become `ty`.
pub fn arithmetic(operator: Operator, ty: Arithmetic, left: Expr, right: Expr, span: Span) -> Expr {
    applied(left, Operation { operator, ty, right: fold::converted(right, ty), span })
}

fn applied(left: Expr, operation: Operation) -> Expr {
    let (ty, span) = (operation.result_type(), operation.span);
    let known = left.constant().zip(left.ty.arithmetic());
    if let Some(result) = known.and_then(|(left, left_type)| fold::binary(left, left_type, &operation)) {
        return fold::constant(result, ty, span);
    }
    let (first, mut operations) = match left.kind {
        ExprKind::Chain(first, operations) => (first, operations),
        _ => (Box::new(left), Vec::new()),
    };
    operations.push(operation);
    Expr::new(ExprKind::Chain(first, operations), ty, span)
}

/// In `x == -2147483648` the constant is a `long long`, but its value fits the type of `x`, where it compares alike.
fn narrowed(value: Expr, other: Arithmetic) -> Expr {
    let target = other.promoted();
    let is_wider = value.ty.arithmetic() == Some(Arithmetic::LongLong) && target < Arithmetic::LongLong;
    let fits = is_wider && fold::integer_value(&value).is_some_and(|value| target.range().contains(&value));
    if fits { fold::converted(value, target) } else { value }
}
