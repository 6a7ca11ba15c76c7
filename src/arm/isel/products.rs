//! Patterns for multiplication: with an addition thrown in, or by a constant as shifts.

use super::matcher::{Matcher, word};
use crate::arm::instr::Instr;
use crate::ir::Op::*;
use crate::ir::{Shift, ShiftKind, Type, Value};

pub fn accumulate(m: &mut Matcher) -> Option<Instr> {
    let (x, (a, b)) = m.orders().find_map(|(x, product)| Some((x, m.swallow(product, Mul)?)))?;
    let op = if m.op() == Add { ArmMla } else { ArmMls };
    Some(m.instr(op).with(m.register(a)).with(m.register(b)).with(m.register(x)))
}

/// Two instructions, as the constant and an `mla` would be; but in a loop the constant will be hoisted.
pub fn accumulate_by_shifts(m: &mut Matcher) -> Option<Instr> {
    let (x, (a, factor)) = m.orders().find_map(|(x, product)| Some((x, m.swallow(product, Mul)?)))?;
    let (odd_multiple, twos) = as_shifts(m, a, word(factor)?).filter(|_| !m.is_in_loop())?;
    let op = if m.op() == Add { ArmAdd } else { ArmSub };
    Some(m.instr(op).with(m.register(x)).with(odd_multiple).shifted(left(twos)))
}

pub fn accumulate_high(m: &mut Matcher) -> Option<Instr> {
    let (x, (a, b)) = m.orders().find_map(|(x, product)| Some((x, m.swallow(product, DagSignedHighMul)?)))?;
    Some(m.instr(ArmSmmla).with(m.register(a)).with(m.register(b)).with(m.register(x)))
}

/// `vmla` rounds the product and then the sum, so no result changes. `vmls` would change the sign of a NaN.
pub fn accumulate_float(m: &mut Matcher) -> Option<Instr> {
    let (x, (a, b)) = m.orders().find_map(|(x, product)| Some((x, m.swallow(product, FMul)?)))?;
    Some(m.instr(ArmVmla).with(m.register(x)).with(m.register(a)).with(m.register(b)))
}

pub fn wide(m: &mut Matcher) -> Option<Instr> {
    let op = match (m.op(), m.graph.inputs(m.root).count()) {
        (DagWideMul, 2) => ArmUmull,
        (DagWideMul, _) => ArmUmlal,
        (_, 2) => ArmSmull,
        _ => ArmSmlal,
    };
    Some(m.graph.inputs(m.root).fold(m.instr(op), |instr, input| instr.with(m.register(input))))
}

pub fn by_shifts(m: &mut Matcher) -> Option<Instr> {
    let (x, factor) = m.orders().find_map(|(x, factor)| Some((x, word(factor)?)))?;
    match as_shifts(m, x, factor)? {
        (odd_multiple, 0) => Some(odd_multiple),
        _ if m.is_in_loop() => None,
        (odd_multiple, twos) => Some(m.instr(ArmLsl).with(odd_multiple).with(Value::i32(twos as i32))),
    }
}

/// The one instruction that multiplies `x` by the odd part of `factor`, and the shift that remains.
fn as_shifts(m: &Matcher, x: Value, factor: i32) -> Option<(Instr, u32)> {
    let twos = Some(factor.trailing_zeros()).filter(|&twos| twos < 32)?;
    let odd = i64::from(factor >> twos);
    let forms = [(ArmAdd, odd - 1), (ArmRsb, odd + 1), (ArmSub, 1 - odd)];
    let (op, power) = forms.into_iter().find(|&(_, power)| power > 0 && power.count_ones() == 1)?;
    Some((Instr::new(op, Type::I32).with(m.register(x)).with(m.register(x)).shifted(left(power.ilog2())), twos))
}

fn left(amount: u32) -> Option<Shift> {
    (amount > 0).then_some(Shift { kind: ShiftKind::Lsl, amount: amount as u8 })
}
