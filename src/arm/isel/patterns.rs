//! The selection patterns. For each node the first row that matches wins, so larger patterns come first.

use std::panic::Location;

use super::matcher::{Matcher, immediate, word};
use super::{addresses, conditions, products};
use crate::arm::instr::{Input, Instr};
use crate::ir::Op::*;
use crate::ir::{Condition, Const, Detail, IntPredicate, Intrinsic, NodeId, Op, Type, Value};

pub struct Pattern {
    pub roots: &'static [Op],
    pub text: &'static str,
    pub select: fn(&mut Matcher) -> Option<Instr>,
    pub location: &'static Location<'static>,
}

#[track_caller]
const fn row(roots: &'static [Op], text: &'static str, select: fn(&mut Matcher) -> Option<Instr>) -> Pattern {
    Pattern { roots, text, select, location: Location::caller() }
}

/// ARM's data-processing instructions, whose second operand may be an immediate or a shifted register.
const FLEXIBLE: &[Op] = &[Add, Sub, And, Or, Xor];
const SHIFTS: &[Op] = &[Shl, LShr, AShr];
const ACCESSES: &[Op] = &[Load, Store];

pub const PATTERNS: &[Pattern] = &[
    row(&[Add], "frame slot + constant", slot_address),
    row(&[Add], "a + b + the carry of x + y", add_with_carry),
    row(&[Sub], "a - b - the borrow of x - y", subtract_with_borrow),
    row(&[Add, Sub], "x ± a * (2^n ± 1) * 2^m", products::accumulate_by_shifts),
    row(&[Add, Sub], "x ± a * b", products::accumulate),
    row(&[Add], "x + the high word of a * b", products::accumulate_high),
    row(&[FAdd], "x + a * b, each rounded", products::accumulate_float),
    row(&[Mul], "x * (2^n ± 1) * 2^m", products::by_shifts),
    row(&[And, Or], "both compares, or either", conditions::both_or_either),
    row(&[Xor, Sub], "x ^ -1, or -1 - x", not),
    row(&[And], "x & 0xffff", zero_extend),
    row(&[And], "(x >> n) & a mask of low bits", unsigned_field),
    row(&[Or], "x << n | x >> 32 - n", rotate),
    row(FLEXIBLE, "register, immediate", with_immediate),
    row(&[And], "x & ~y", clear_bits),
    row(&[Sub], "immediate - register", subtract_from_immediate),
    row(FLEXIBLE, "register, shifted register", with_shifted),
    row(FLEXIBLE, "register, register shifted by a register", with_shifted_by_register),
    row(&[AShr], "a byte or halfword loaded, then sign-extended", addresses::signed_load),
    row(&[AShr], "(x << n) >> n, for a byte or halfword", sign_extend),
    row(&[AShr], "(x << m) >> n", signed_field),
    row(SHIFTS, "shift by a constant", shift_by_constant),
    row(&[Add, Sub, And, Or, Xor, Shl, LShr, AShr, Mul, SDiv, UDiv], "all in registers", in_registers),
    row(&[DagWideMul, DagSignedWideMul], "a product of two words in full", products::wide),
    row(&[DagSignedHighMul], "the high word of a product", in_registers),
    row(&[DagIntrinsic], "an intrinsic that is one instruction", intrinsic),
    row(&[FAdd, FSub, FMul, FDiv, FNeg, FpExt, FpTrunc], "all in VFP registers", in_registers),
    row(&[Bitcast, DagSplit, DagPair], "move between core and VFP registers", in_registers),
    row(&[SiToFp, UiToFp], "move to the VFP, then convert", int_to_float),
    row(&[FpToSi, FpToUi], "convert, then move from the VFP", float_to_int),
    row(&[ICmp], "x < 0 or x == 0, as a bit", conditions::value_without_flags),
    row(&[ICmp, FCmp], "compare, then 0 or 1 by the flags", conditions::value),
    row(&[Select], "compare 64 bits, then 0 or 1 by the flags", conditions::long_value),
    row(&[Select], "compare, then move by the flags", conditions::select),
    row(ACCESSES, "[base + constant]", addresses::with_offset),
    row(ACCESSES, "[base + index, perhaps shifted]", addresses::with_index),
    row(ACCESSES, "[base]", addresses::plain),
    row(&[Br], "compare, then branch by the flags", conditions::branch),
    row(&[Br], "jump", |m| Some(m.instr(ArmB).with(m.input(0)))),
    row(&[Switch], "check the bound, then jump through a table", jump_table),
    row(&[DagCall], "call", call),
    row(&[DagReadSp], "move from sp", |m| Some(m.instr(ArmReadSp))),
    row(&[DagWriteSp], "move to sp", |m| Some(m.instr(ArmWriteSp).with(m.register_input(0)))),
    row(&[DagTrap], "trap", |m| Some(m.instr(ArmTrap))),
    row(&[Ret], "return", |m| Some(with_pinned_inputs(m, m.instr(ArmRet), 0))),
    row(&[Unreachable], "trap", |m| Some(m.instr(ArmUdf))),
];

/// The instruction that does the same as `op` on registers.
fn counterpart(op: Op) -> Op {
    match op {
        Add => ArmAdd,
        Sub => ArmSub,
        And => ArmAnd,
        Or => ArmOrr,
        Xor => ArmEor,
        Shl => ArmLsl,
        LShr => ArmLsr,
        AShr => ArmAsr,
        Mul => ArmMul,
        DagSignedHighMul => ArmSmmul,
        SDiv => ArmSdiv,
        UDiv => ArmUdiv,
        FAdd => ArmVadd,
        FSub => ArmVsub,
        FMul => ArmVmul,
        FDiv => ArmVdiv,
        FNeg => ArmVneg,
        FpExt | FpTrunc => ArmVcvt,
        Bitcast | DagSplit | DagPair => ArmVmov,
        _ => unreachable!("`{}` has no single counterpart", op.name()),
    }
}

fn in_registers(m: &mut Matcher) -> Option<Instr> {
    Some(m.graph.inputs(m.root).fold(m.instr(counterpart(m.op())), |instr, input| instr.with(m.register(input))))
}

fn slot_address(m: &mut Matcher) -> Option<Instr> {
    let (slot, offset) = (m.graph.made_by(m.input(0), Slot)?, word(m.input(1))?);
    Some(m.instr(ArmAdd).with(slot).with(Value::i32(offset)))
}

/// The operands of `value`, if it is 1 exactly when the first is below the second.
fn below(m: &Matcher, value: Value) -> Option<(NodeId, Value, Value)> {
    m.nearby(value, ICmp).filter(|&(compare, ..)| m.graph.detail(compare) == Detail::IntCompare(IntPredicate::Ult))
}

/// `cmn` adds just to set the flags.
fn add_with_carry(m: &mut Matcher) -> Option<Instr> {
    let (rest, compare, x, y) = m.orders().find_map(|(rest, carry)| {
        let (compare, sum, addend) = below(m, carry)?;
        let (_, x, y) = m.nearby(sum, Add).filter(|&(_, x, y)| addend == x || addend == y)?;
        Some((rest, compare, x, y))
    })?;
    m.covered.push(compare);
    let flags = Instr::new(ArmCmn, Type::FLAGS).with(m.register(x)).with(m.register_or_immediate(y));
    Some(with_carry(m, ArmAdc, rest, flags))
}

fn subtract_with_borrow(m: &mut Matcher) -> Option<Instr> {
    let (compare, x, y) = below(m, m.input(1))?;
    m.covered.push(compare);
    let flags = Instr::new(ArmCmp, Type::FLAGS).with(m.register(x)).with(m.register_or_immediate(y));
    Some(with_carry(m, ArmSbc, m.input(0), flags))
}

/// `rest` is what the carry is added to or taken from. If it is the same operation as the root, `op` does that too.
fn with_carry(m: &mut Matcher, op: Op, rest: Value, flags: Instr) -> Instr {
    let (a, b) = m.swallow(rest, m.op()).unwrap_or((rest, Value::i32(0)));
    m.instr(op).with(m.register(a)).with(m.register_or_immediate(b)).with(flags)
}

fn not(m: &mut Matcher) -> Option<Instr> {
    let (_, x) = m.orders().find(|&(all, _)| word(all) == Some(-1))?;
    let (x, shift) = m.flexible(x);
    Some(m.instr(ArmMvn).with(x).shifted(shift))
}

fn clear_bits(m: &mut Matcher) -> Option<Instr> {
    let (x, (complement, y, _)) =
        m.orders().find_map(|(x, mask)| Some((x, m.nearby(mask, Xor).filter(|&(.., all)| word(all) == Some(-1))?)))?;
    m.covered.push(complement);
    let (y, shift) = m.flexible(y);
    Some(m.instr(ArmBic).with(m.register(x)).with(y).shifted(shift))
}

fn zero_extend(m: &mut Matcher) -> Option<Instr> {
    let (x, _) = m.orders().find(|&(_, mask)| word(mask) == Some(0xffff))?;
    Some(m.instr(ArmUxth).with(m.register(x)))
}

fn sign_extend(m: &mut Matcher) -> Option<Instr> {
    let (x, amount) = m.swallow(m.input(0), Shl).filter(|&(_, amount)| amount == m.input(1))?;
    let op = match word(amount)? {
        24 => ArmSxtb,
        16 => ArmSxth,
        _ => return None,
    };
    Some(m.instr(op).with(m.register(x)))
}

fn unsigned_field(m: &mut Matcher) -> Option<Instr> {
    let mask = word(m.input(1)).filter(|&mask| mask > 0 && mask & mask.wrapping_add(1) == 0)?;
    let (x, lowest) = match m.swallow(m.input(0), LShr) {
        Some((x, amount)) => (x, word(amount)?),
        // A mask that is an immediate, or whose complement is, needs only `and` or `bic`.
        None => immediate(mask).or(immediate(!mask)).is_none().then_some((m.input(0), 0))?,
    };
    field(m, ArmUbfx, x, lowest, mask.count_ones() as i32)
}

fn signed_field(m: &mut Matcher) -> Option<Instr> {
    let (x, left) = m.swallow(m.input(0), Shl)?;
    let [left, right] = [left, m.input(1)].map(|amount| word(amount).filter(|amount| (1..32).contains(amount)));
    field(m, ArmSbfx, x, right? - left?, 32 - right?)
}

fn field(m: &Matcher, op: Op, x: Value, lowest: i32, width: i32) -> Option<Instr> {
    let fits = (0..=32 - width).contains(&lowest);
    fits.then(|| m.instr(op).with(m.register(x)).with(Value::i32(lowest)).with(Value::i32(width)))
}

fn rotate(m: &mut Matcher) -> Option<Instr> {
    let (x, amount) = m.rotated(m.root.into())?;
    Some(m.instr(ArmRor).with(m.register(x)).with(Value::i32(amount.into())))
}

fn intrinsic(m: &mut Matcher) -> Option<Instr> {
    let Detail::Intrinsic(intrinsic) = m.graph.detail(m.root) else { return None };
    let (op, operands): (Op, &[usize]) = match intrinsic {
        Intrinsic::CountLeadingZeros => (ArmClz, &[0]),
        Intrinsic::ReverseBits => (ArmRbit, &[0]),
        Intrinsic::SwapBytes => (ArmRev, &[0]),
        Intrinsic::FAbs => (ArmVabs, &[0]),
        Intrinsic::Sqrt => (ArmVsqrt, &[0]),
        Intrinsic::Fma => (ArmVfma, &[2, 0, 1]),
        _ => return None,
    };
    Some(operands.iter().fold(m.instr(op), |instr, &index| instr.with(m.register_input(index))))
}

/// A constant that does not fit may fit the opposite instruction: `add #-1` is `sub #1`.
fn with_immediate(m: &mut Matcher) -> Option<Instr> {
    let (x, value) = m.orders().find_map(|(x, y)| Some((x, word(y)?)))?;
    let opposite = match m.op() {
        Add => Some((ArmSub, value.wrapping_neg())),
        Sub => Some((ArmAdd, value.wrapping_neg())),
        And => Some((ArmBic, !value)),
        _ => None,
    };
    let mut forms = [(counterpart(m.op()), value)].into_iter().chain(opposite);
    forms.find_map(|(op, value)| Some(m.instr(op).with(m.register(x)).with(immediate(value)?)))
}

fn subtract_from_immediate(m: &mut Matcher) -> Option<Instr> {
    Some(m.instr(ArmRsb).with(m.register_input(1)).with(immediate(word(m.input(0))?)?))
}

fn with_shifted(m: &mut Matcher) -> Option<Instr> {
    either_way(m).into_iter().find_map(|(op, plain, shifted)| {
        let (register, shift) = m.shifted(shifted)?;
        Some(m.instr(op).with(m.register(plain)).with(register).shifted(Some(shift)))
    })
}

fn with_shifted_by_register(m: &mut Matcher) -> Option<Instr> {
    either_way(m).into_iter().find_map(|(op, plain, shifted)| {
        let ([register, amount], shift) = m.shifted_by_register(shifted)?;
        Some(m.instr(op).with(m.register(plain)).with(register).with(amount).shifted(Some(shift)))
    })
}

/// The root's instruction and operands, then the same with the operands exchanged.
fn either_way(m: &Matcher) -> [(Op, Value, Value); 2] {
    let (x, y, op) = (m.input(0), m.input(1), counterpart(m.op()));
    [(op, x, y), (if op == ArmSub { ArmRsb } else { op }, y, x)]
}

fn shift_by_constant(m: &mut Matcher) -> Option<Instr> {
    let amount = word(m.input(1)).filter(|amount| (1..32).contains(amount))?;
    Some(m.instr(counterpart(m.op())).with(m.register_input(0)).with(Value::i32(amount)))
}

/// `vcvt` works only within the VFP, where the integer sits in a single-precision register.
fn int_to_float(m: &mut Matcher) -> Option<Instr> {
    let op = if m.op() == SiToFp { ArmVcvtFromSigned } else { ArmVcvtFromUnsigned };
    Some(m.instr(op).with(Instr::new(ArmVmov, Type::FLOAT).with(m.register_input(0))))
}

fn float_to_int(m: &mut Matcher) -> Option<Instr> {
    let op = if m.op() == FpToSi { ArmVcvtToSigned } else { ArmVcvtToUnsigned };
    Some(m.instr(ArmVmov).with(Instr::new(op, Type::FLOAT).with(m.register_input(0))))
}

/// `lower-switch` leaves only switches whose cases count up from 0.
fn jump_table(m: &mut Matcher) -> Option<Instr> {
    let inputs: Vec<Value> = m.graph.inputs(m.root).collect();
    let bound = m.register_or_immediate(Value::i32(inputs.len() as i32 / 2 - 1));
    let flags = Instr::new(ArmCmp, Type::FLAGS).with(m.register_input(0)).with(bound);
    let table = m.instr(ArmTable).with(flags).with(m.register_input(0)).when(Condition::Lo);
    Some(inputs.into_iter().skip(1).step_by(2).fold(table, Instr::with))
}

fn call(m: &mut Matcher) -> Option<Instr> {
    let callee = m.input(0);
    let is_symbol = matches!(callee, Value::Const(Const::Routine(_))) || m.graph.made_by(callee, Function).is_some();
    let callee: Input = if is_symbol { callee.into() } else { m.register(callee) };
    Some(with_pinned_inputs(m, m.instr(ArmCall).with(callee), 1))
}

fn with_pinned_inputs(m: &Matcher, instr: Instr, first: usize) -> Instr {
    let operands = m.graph.operands(m.root).filter(|operand| operand.is_input()).skip(first);
    operands.fold(instr, |instr, operand| instr.with_pinned(m.register(operand.value), operand.pinned))
}
