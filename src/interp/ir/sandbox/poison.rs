//! Where LLVM leaves the result of arithmetic open, so that a compiler may change it.

use crate::ir::{Flags, Intrinsic, Op, Type, eval, sign_extend, truncate};

pub fn from_arithmetic(op: Op, flags: Flags, width: u32, left: u64, right: u64) -> bool {
    let (signed_left, signed_right) = (i128::from(sign_extend(left, width)), i128::from(sign_extend(right, width)));
    let (left, right) = (u128::from(left), u128::from(right));
    let overflows = |signed: i128| signed != sign_extend(signed as u64, width).into();
    let breaks_promise = |signed: i128, unsigned: u128| {
        (flags.contains(Flags::NSW) && overflows(signed))
            || (flags.contains(Flags::NUW) && unsigned != truncate(unsigned as u64, width).into())
    };
    let is_exact = flags.contains(Flags::EXACT);
    match op {
        Op::Add => breaks_promise(signed_left + signed_right, left + right),
        Op::Sub => breaks_promise(signed_left - signed_right, left.wrapping_sub(right)),
        Op::Mul => breaks_promise(signed_left * signed_right, left * right),
        Op::Shl | Op::LShr | Op::AShr if right >= width.into() => true,
        Op::Shl => breaks_promise(signed_left << right, left << right),
        Op::LShr | Op::AShr => is_exact && left % (1 << right) != 0,
        Op::SDiv | Op::SRem if right != 0 => {
            overflows(signed_left / signed_right) || (is_exact && signed_left % signed_right != 0)
        }
        Op::UDiv if right != 0 => is_exact && left % right != 0,
        _ => false,
    }
}

/// The edge case that the flag of `llvm.abs`, `llvm.ctlz` or `llvm.cttz` promises not to meet.
pub fn from_intrinsic(intrinsic: Intrinsic, width: u32, arguments: &[u64]) -> bool {
    match (intrinsic, arguments) {
        (Intrinsic::Abs, &[number, 1]) => number == 1 << (width - 1),
        (Intrinsic::CountLeadingZeros | Intrinsic::CountTrailingZeros, [0, 1]) => true,
        _ => false,
    }
}

/// A float that does not fit the integer that it is converted to.
pub fn from_cast(op: Op, [from, to]: [Type; 2], bits: u64) -> bool {
    let count = || 2f64.powi(to.int_bits().unwrap_or(64) as i32);
    let range = match op {
        Op::FpToSi => -count() / 2.0..count() / 2.0,
        Op::FpToUi => 0.0..count(),
        _ => return false,
    };
    !range.contains(&eval::float_value(from, bits).trunc())
}
