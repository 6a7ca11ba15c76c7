//! Constant evaluation. It is all done by `ir::eval`, so a constant has the value that running the code would give.

use crate::frontend::program::{Expr, ExprKind, Operation};
use crate::frontend::types::Arithmetic;
use crate::ir::{Const, Detail, Op, Value, eval};
use crate::source::Span;

pub fn constant(value: Const, ty: Arithmetic, span: Span) -> Expr {
    Expr::new(ExprKind::Constant(value), ty, span)
}

pub fn integer(value: i128, ty: Arithmetic, span: Span) -> Expr {
    constant(Const::int(ty.ir(), value as i64), ty, span)
}

pub fn int(value: i32, span: Span) -> Expr {
    constant(Const::i32(value), Arithmetic::Int, span)
}

pub fn integer_value(expression: &Expr) -> Option<i128> {
    let value = Value::from(expression.constant()?);
    if expression.ty.arithmetic()?.is_signed() {
        value.signed().map(i128::from)
    } else {
        value.unsigned().map(i128::from)
    }
}

/// `value`, converted to the integer type `ty`.
pub fn wrapped(value: i128, ty: Arithmetic) -> i128 {
    let range = ty.range();
    range.start + (value - range.start).rem_euclid(range.end - range.start)
}

/// Whether a constant is other than zero.
pub fn truth(expression: &Expr) -> Option<bool> {
    Some(match expression.constant()? {
        Const::Float { ty, bits } => eval::float_value(ty, bits) != 0.0,
        integer => !integer.is_zero(),
    })
}

/// A number or a pointer as a number of type `target`.
pub fn converted(value: Expr, target: Arithmetic) -> Expr {
    // gcc extends the sign of a pointer.
    let (from, span) = (value.ty.arithmetic().unwrap_or(Arithmetic::Int), value.span);
    match value.constant() {
        _ if value.ty.arithmetic() == Some(target) => value,
        Some(_) if target == Arithmetic::Bool => integer((truth(&value) == Some(true)).into(), target, span),
        Some(known) => constant(convert(known, from, target), target, span),
        None => Expr::new(ExprKind::Convert(Box::new(value)), target, span),
    }
}

fn convert(value: Const, from: Arithmetic, to: Arithmetic) -> Const {
    from.cast_to(to).map_or(value, |op| eval::fold(op, Detail::None, to.ir(), &[value]).expect("any number converts"))
}

pub fn negate(value: Const) -> Const {
    let ty = value.ty();
    let (op, inputs) = if ty.is_float() { (Op::FNeg, &[value][..]) } else { (Op::Sub, &[Const::zero(ty), value][..]) };
    eval::fold(op, Detail::None, ty, inputs).expect("any number has a negation")
}

/// `None` if the right operand is no constant, or for a division by zero, which is left for run time.
pub fn binary(left: Const, left_type: Arithmetic, operation: &Operation) -> Option<Const> {
    let (op, detail, ty) = operation.operator.instruction(operation.ty);
    let result = eval::fold(op, detail, ty, &[convert(left, left_type, operation.ty), operation.right.constant()?])?;
    Const::from_bits(operation.result_type().ir(), result.bits()?)
}
