//! What the arithmetic opcodes compute. The interpreter and every constant folder share it, so they cannot disagree.
//!
//! Numbers are their encodings in a `u64`, with an integer's higher bits zero. Where LLVM leaves a result open,
//! as poison, the result here is the one that ARM's instruction gives.

mod intrinsic;
pub mod rounded;

pub use intrinsic::{intrinsic, overflows};

use super::{Const, Detail, Op, Type, sign_extend, truncate};

/// `None` for a division by zero.
#[inline]
pub fn int_binary(op: Op, width: u32, left: u64, right: u64) -> Option<u64> {
    let signed = |bits: u64| sign_extend(bits, width);
    // ARM shifts by the low byte of the amount.
    let amount = (right & 0xff) as u32;
    let result = match op {
        Op::Add => left.wrapping_add(right),
        Op::Sub => left.wrapping_sub(right),
        Op::Mul => left.wrapping_mul(right),
        Op::SDiv | Op::SRem if right == 0 => return None,
        Op::SDiv => signed(left).wrapping_div(signed(right)) as u64,
        Op::SRem => signed(left).wrapping_rem(signed(right)) as u64,
        Op::UDiv => left.checked_div(right)?,
        Op::URem => left.checked_rem(right)?,
        Op::Shl => left.unbounded_shl(amount),
        Op::LShr => left.unbounded_shr(amount),
        Op::AShr => signed(left).unbounded_shr(amount) as u64,
        Op::And => left & right,
        Op::Or => left | right,
        Op::Xor => left ^ right,
        _ => unreachable!("{} is not integer arithmetic", op.name()),
    };
    Some(truncate(result, width))
}

/// The number that `bits` encodes in the float type `ty`. Every `float` is exactly a `double`.
#[inline]
pub fn float_value(ty: Type, bits: u64) -> f64 {
    if ty == Type::FLOAT { f32::from_bits(bits as u32).into() } else { f64::from_bits(bits) }
}

#[inline]
pub fn float_bits(ty: Type, value: f64) -> u64 {
    if ty == Type::FLOAT { (value as f32).to_bits().into() } else { value.to_bits() }
}

#[inline]
pub fn float_binary(op: Op, ty: Type, left: u64, right: u64) -> u64 {
    // A double has over twice a float's digits, so rounding twice gives the same as rounding once.
    let (left, right) = (float_value(ty, left), float_value(ty, right));
    let result = match op {
        Op::FAdd => left + right,
        Op::FSub => left - right,
        Op::FMul => left * right,
        Op::FDiv => left / right,
        Op::FRem => left % right,
        _ => unreachable!("{} is not floating-point arithmetic", op.name()),
    };
    float_result(ty, result, &[left, right])
}

/// Machines differ in the sign of a new NaN. ARM's is positive.
#[inline]
fn float_result(ty: Type, result: f64, operands: &[f64]) -> u64 {
    let is_new_nan = result.is_nan() && !operands.iter().any(|operand| operand.is_nan());
    float_bits(ty, if is_new_nan { f64::from_bits(0x7ff8 << 48) } else { result })
}

#[inline]
pub fn float_negate(ty: Type, bits: u64) -> u64 {
    bits ^ if ty == Type::FLOAT { 1 << 31 } else { 1 << 63 }
}

/// A pointer counts as 64 bits wide here: whoever has pointers cuts them to size.
#[inline]
pub fn cast(op: Op, from: Type, to: Type, bits: u64) -> u64 {
    let width = |ty: Type| ty.int_bits().unwrap_or(64);
    let result = match op {
        Op::Trunc | Op::ZExt | Op::PtrToInt | Op::IntToPtr | Op::Bitcast => bits,
        Op::SExt => sign_extend(bits, width(from)) as u64,
        Op::FpTrunc | Op::FpExt => float_bits(to, float_value(from, bits)),
        Op::FpToSi if width(to) <= 32 => float_value(from, bits) as i32 as u64,
        Op::FpToSi => float_value(from, bits) as i64 as u64,
        Op::FpToUi if width(to) <= 32 => (float_value(from, bits) as u32).into(),
        Op::FpToUi => float_value(from, bits) as u64,
        Op::SiToFp if to == Type::FLOAT => (sign_extend(bits, width(from)) as f32).to_bits().into(),
        Op::SiToFp => (sign_extend(bits, width(from)) as f64).to_bits(),
        Op::UiToFp if to == Type::FLOAT => (bits as f32).to_bits().into(),
        Op::UiToFp => (bits as f64).to_bits(),
        _ => unreachable!("{} is not a cast", op.name()),
    };
    truncate(result, width(to))
}

/// The result, of type `ty`, of arithmetic, a comparison or a cast on numbers.
/// `None` for other opcodes and operands, and for a division by zero, which is left for run time.
pub fn fold(op: Op, detail: Detail, ty: Type, inputs: &[Const]) -> Option<Const> {
    let from = inputs.first()?.ty();
    let (first, last) = (inputs.first()?.bits()?, inputs.last()?.bits()?);
    let bits = match (op, detail) {
        (Op::ICmp, Detail::IntCompare(predicate)) => predicate.holds(from.int_bits().unwrap_or(64), first, last).into(),
        (Op::FCmp, Detail::FloatCompare(predicate)) => {
            predicate.holds(float_value(from, first), float_value(from, last)).into()
        }
        (Op::FNeg, _) => float_negate(ty, first),
        (Op::Freeze, _) => first,
        _ if op.is_int_binary() => int_binary(op, ty.int_bits()?, first, last)?,
        _ if op.is_float_binary() => float_binary(op, ty, first, last),
        _ if op.is_cast() => cast(op, from, ty, first),
        _ => return None,
    };
    Const::from_bits(ty, bits)
}
