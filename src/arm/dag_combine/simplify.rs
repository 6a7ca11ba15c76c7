//! Operations that are only another name for a value that exists already. The legalisers ask before making a node.

use crate::ir::{Const, Detail, Graph, IntPredicate, Op, Type, Value, eval};

/// The value that the operation would give, and why.
pub fn simplify(graph: &Graph, op: Op, ty: Type, detail: Detail, inputs: &[Value]) -> Option<(Value, &'static str)> {
    use Op::*;
    if let Some(constant) = fold(op, ty, detail, inputs) {
        return Some((constant.into(), "its operands are constants"));
    }
    let is = |value: Value, number: i64| value.signed() == Some(number);
    let is_too_far =
        |amount: Value| amount.unsigned().zip(ty.int_bits()).is_some_and(|(by, bits)| by == u64::from(bits));
    let source_of = |value: Value, op: Op| graph.made_by(value, op).map(|cast| graph.input(cast, 0));
    let undoes = |value: Option<Value>| value.filter(|&source| graph.value_type(source) == ty);
    Some(match (op, inputs) {
        (Add | Sub | Or | Xor | Shl | LShr | AShr, &[x, y]) if is(y, 0) => (x, "0 changes nothing here"),
        (Mul | SDiv | UDiv, &[x, y]) if y.unsigned() == Some(1) => (x, "1 changes nothing here"),
        (And, &[x, y]) if is(y, -1) => (x, "its mask keeps every bit"),
        (Or, &[_, y]) if is(y, -1) => (y, "it sets every bit"),
        (Mul | And, &[_, zero]) if is(zero, 0) => (zero, "one operand is 0"),
        (Shl | LShr | AShr, &[zero, _]) if is(zero, 0) => (zero, "it shifts 0"),
        (Shl | LShr, &[_, amount]) if is_too_far(amount) => (Value::int(ty, 0), "it shifts out every bit"),
        (Select, &[_, x, y]) if x == y => (x, "both its choices are the same"),
        (Select, &[condition, x, y]) => (if condition.unsigned()? != 0 { x } else { y }, "its condition is constant"),
        (ICmp, &[x, y]) if ty.is_int() => match detail {
            Detail::IntCompare(predicate) if x == y => {
                (Value::int(ty, predicate.holds(1, 0, 0).into()), "it compares a value with itself")
            }
            Detail::IntCompare(IntPredicate::Ult) if is(y, 0) => (Value::int(ty, 0), "nothing unsigned is below 0"),
            _ => return None,
        },
        (Trunc, &[x]) => (undoes(source_of(x, ZExt).or(source_of(x, SExt)))?, "it undoes an extension"),
        (Bitcast, &[x]) => (undoes(source_of(x, Bitcast))?, "it undoes a bitcast"),
        (DagPair, &[low, high]) if low.node().is_some_and(|split| high == Value::Result(split, 1)) => {
            (undoes(source_of(low, DagSplit))?, "it joins the words that were split")
        }
        _ => return None,
    })
}

fn fold(op: Op, ty: Type, detail: Detail, inputs: &[Value]) -> Option<Const> {
    let constants: Vec<Const> = inputs.iter().map(|input| input.constant()).collect::<Option<_>>()?;
    let bits: Vec<u64> = constants.iter().map(|constant| constant.bits()).collect::<Option<_>>()?;
    match (op, detail) {
        (Op::DagPair, _) => Const::from_bits(ty, bits[0] | bits[1] << 32),
        (_, Detail::Intrinsic(intrinsic)) if ty.is_int() => Const::from_bits(ty, eval::intrinsic(intrinsic, ty, &bits)),
        _ => eval::fold(op, detail, ty, &constants),
    }
}

/// `value` as a base and the constant that is added to it.
pub fn offset_of(graph: &Graph, value: Value) -> Option<(Value, i64)> {
    let sum = graph.made_by(value, Op::Add)?;
    Some((graph.input(sum, 0), graph.input(sum, 1).signed()?))
}
