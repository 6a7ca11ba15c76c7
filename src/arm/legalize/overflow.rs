//! Arithmetic that notices overflow, at any width. Each test gives a word that is 0 or 1.

use super::builder::Builder;
use crate::ir::IntPredicate::{Ne, Slt, Ugt, Ult};
use crate::ir::{Flags, Intrinsic, Op, Type, Value};

pub fn report(b: &mut Builder) {
    let (wrapped, overflows) = checked(b);
    let overflows = b.narrowed(overflows, Type::I1, Flags::NUW);
    b.replace(&[wrapped, overflows]);
}

pub fn saturate(b: &mut Builder) {
    let (wrapped, overflows) = checked(b);
    let limit = match b.root_intrinsic() {
        Some(Intrinsic::UAddSat) => b.like(wrapped, -1),
        Some(Intrinsic::USubSat) => b.like(wrapped, 0),
        // The true result has the sign of the first operand.
        _ => {
            let signs = b.with_constant(Op::AShr, b.args[0], b.width(wrapped) - 1);
            b.binary(Op::Xor, signs, signed_maximum(b, wrapped))
        }
    };
    let result = b.select(overflows, limit, wrapped);
    b.replace(&[result]);
}

/// The root's wrapped result, and whether it overflows.
fn checked(b: &mut Builder) -> (Value, Value) {
    use Intrinsic::*;
    let (x, y, intrinsic) = (b.args[0], b.args[1], b.root_intrinsic().expect("an intrinsic"));
    let op = match intrinsic {
        SAddOverflow | UAddOverflow | SAddSat | UAddSat => Op::Add,
        SMulOverflow | UMulOverflow => Op::Mul,
        _ => Op::Sub,
    };
    let wrapped = b.binary(op, x, y);
    let overflows = match intrinsic {
        UAddOverflow | UAddSat => b.compare(Ult, wrapped, x),
        USubOverflow | USubSat => b.compare(Ult, x, y),
        SAddOverflow | SAddSat => has_impossible_sign(b, wrapped, x, y),
        // If `x - y` is `wrapped`, then `x` is the sum of the other two.
        SSubOverflow | SSubSat => has_impossible_sign(b, x, wrapped, y),
        UMulOverflow => unsigned_product_exceeds(b, x, y, b.like(x, -1)),
        _ => {
            // There is one more negative number than there are positive ones.
            let signs = b.binary(Op::Xor, x, y);
            let is_negative = b.with_constant(Op::LShr, signs, b.width(x) - 1);
            let limit = b.binary(Op::Add, is_negative, signed_maximum(b, x));
            let (x, y) = (magnitude(b, x), magnitude(b, y));
            unsigned_product_exceeds(b, x, y, limit)
        }
    };
    (wrapped, overflows)
}

fn signed_maximum(b: &Builder, model: Value) -> Value {
    b.like(model, i64::MAX >> (64 - b.width(model)))
}

/// The absolute value, which is right for the most negative number too if it is read as unsigned.
pub fn magnitude(b: &mut Builder, x: Value) -> Value {
    let (is_negative, negated) = (b.compare_with(Slt, x, 0), b.binary(Op::Sub, b.like(x, 0), x));
    b.select(is_negative, negated, x)
}

/// Whether `x` and `y` have one sign and their `sum` the other.
fn has_impossible_sign(b: &mut Builder, sum: Value, x: Value, y: Value) -> Value {
    let (unlike_x, unlike_y) = (b.binary(Op::Xor, sum, x), b.binary(Op::Xor, sum, y));
    let unlike_both = b.binary(Op::And, unlike_x, unlike_y);
    b.compare_with(Slt, unlike_both, 0)
}

fn unsigned_product_exceeds(b: &mut Builder, x: Value, y: Value, limit: Value) -> Value {
    let width = b.width(x);
    let wide = if width <= 16 { Type::I32 } else { Type::I64 };
    let [x, y, limit] = [x, y, limit].map(|it| b.cast(Op::ZExt, it, wide));
    let product = b.binary(Op::Mul, x, y);
    let exceeds = b.compare(Ugt, product, limit);
    if width <= 32 {
        return exceeds;
    }
    // The product may not even fit 64 bits. It does if one high word is zero, and the other's column does not carry.
    let [x_high, y_high] = [x, y].map(|it| b.with_constant(Op::LShr, it, 32));
    let [x_low, y_low] = [x, y].map(|it| b.with_constant(Op::And, it, u32::MAX));
    let lows = b.binary(Op::Mul, x_low, y_low);
    let mut column = b.with_constant(Op::LShr, lows, 32);
    for (high, low) in [(x_high, y_low), (y_high, x_low)] {
        let cross = b.binary(Op::Mul, high, low);
        column = b.binary(Op::Add, column, cross);
    }
    let carries = b.compare_with(Ugt, column, u32::MAX.into());
    let [x_is_large, y_is_large] = [x_high, y_high].map(|it| b.compare_with(Ne, it, 0));
    let are_both_large = b.binary(Op::And, x_is_large, y_is_large);
    let is_too_long = b.binary(Op::Or, are_both_large, carries);
    b.binary(Op::Or, is_too_long, exceeds)
}
