//! Which constants fit in an A32 instruction.

use crate::ir::{Op, Type};

/// An immediate operand is eight bits, rotated by an even amount.
pub fn is_immediate(value: i32) -> bool {
    (0..16).any(|step| (value as u32).rotate_left(2 * step) <= 0xff)
}

/// Whether `mov`, `mvn` or `movw` alone can build `value`.
pub fn is_one_move(value: i32) -> bool {
    value >> 16 == 0 || is_immediate(value) || is_immediate(!value)
}

/// Immediates that add up to `value`, the smallest first. There are at most four.
pub fn immediate_parts(value: i32) -> impl Iterator<Item = i32> {
    let mut rest = value;
    std::iter::from_fn(move || {
        let lowest = (rest != 0).then(|| rest.trailing_zeros() & !1)?;
        let part = rest & (0xff << lowest);
        rest -= part;
        Some(part)
    })
}

/// Whether the load or store `op` can add `offset` to its base.
pub fn is_offset(op: Op, offset: i32) -> bool {
    match op {
        Op::ArmVldr | Op::ArmVstr => offset.unsigned_abs() <= 1020 && offset % 4 == 0,
        Op::ArmLdrh | Op::ArmStrh | Op::ArmLdrsb | Op::ArmLdrsh => offset.unsigned_abs() <= 255,
        _ => offset.unsigned_abs() <= 4095,
    }
}

/// The bits of any offset that `op` can hold itself. It is a load, a store or `add`.
pub fn low_offset_bits(op: Op) -> i32 {
    match op {
        Op::ArmVldr | Op::ArmVstr => 0x3fc,
        Op::ArmLdr | Op::ArmStr | Op::ArmLdrb | Op::ArmStrb => 0xfff,
        _ => 0xff,
    }
}

/// `vmov` holds ±n/16 × 2^r, for n from 16 to 31 and r from -3 to 4.
pub fn is_float_immediate(ty: Type, bits: u64) -> bool {
    let magnitude = crate::ir::eval::float_value(ty, bits).abs();
    (-3..=4).map(|r| magnitude * 16.0 / 2f64.powi(r)).any(|n| (16.0..=31.0).contains(&n) && n.fract() == 0.0)
}
