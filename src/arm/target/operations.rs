//! Which operations have an instruction, and what becomes of the others. The first row that fits a node applies.

use std::panic::Location;

use super::{Action, Operation, Subject, Verdict};
use crate::arm::Cpu;
use crate::ir::{Detail, FloatPredicate, Graph, Intrinsic, NodeId, Op, Routine, Type};

struct Row {
    operations: Operations,
    when: When,
    action: Action,
    text: &'static str,
    location: &'static Location<'static>,
}

enum Operations {
    Ops(&'static [Op]),
    Intrinsics(&'static [Intrinsic]),
}

/// A type here is that of the node's first operand.
#[derive(Clone, Copy)]
enum When {
    Always,
    On(&'static [Type]),
    /// From the first type to the second.
    Casting(Type, Type),
    /// On that type, and on a CPU that has this feature.
    Having(fn(Cpu) -> bool, &'static [Type]),
    /// On one of these types, with a second operand that is a constant other than 0.
    ByConstant(&'static [Type]),
    Testing(&'static [FloatPredicate]),
    /// The operand and the result are of one type, or one is `i32` and the other `ptr`.
    SameRegister,
    /// A load or store of a float or double at an address that may not be a multiple of 4.
    Misaligned,
    /// A load or store of a word's three low bytes.
    ThreeBytes,
}

#[track_caller]
const fn row(operations: Operations, when: When, action: Action, text: &'static str) -> Row {
    Row { operations, when, action, text, location: Location::caller() }
}

const WORD: &[Type] = &[Type::I32];
const LONG: &[Type] = &[Type::I64];
const WORD_OR_LONG: &[Type] = &[Type::I32, Type::I64];
const FLOATS: &[Type] = &[Type::FLOAT, Type::DOUBLE];

#[rustfmt::skip]
const ROWS: &[Row] = {
    use Action::{Call, CallMath, Expand, Legal, Promote};
    use FloatPredicate::{False, One, True, Ueq};
    use Intrinsic::*;
    use Op::*;
    use Operations::*;
    use Routine::*;
    use When::*;
    const I64: Type = Type::I64;
    const FLOAT: Type = Type::FLOAT;
    const DOUBLE: Type = Type::DOUBLE;
    &[
        row(Ops(&[Add, Sub, Mul, And, Or, Xor, Shl, LShr, AShr, ICmp]), On(WORD), Legal, "the core does these"),
        row(Ops(&[SDiv, UDiv, SRem, URem]), ByConstant(WORD_OR_LONG), Expand, "a constant divisor needs no division"),
        row(Ops(&[SDiv, UDiv]), Having(Cpu::divides, WORD), Legal, "this CPU has sdiv and udiv"),
        row(Ops(&[SDiv]), On(WORD), Call(SignedDivide), "this CPU has no sdiv"),
        row(Ops(&[UDiv]), On(WORD), Call(UnsignedDivide), "this CPU has no udiv"),
        row(Ops(&[SDiv]), On(LONG), Call(SignedDivideLong), "no instruction divides 64 bits"),
        row(Ops(&[UDiv]), On(LONG), Call(UnsignedDivideLong), "no instruction divides 64 bits"),
        row(Ops(&[SRem, URem]), On(WORD_OR_LONG), Expand, "ARM has no remainder: x - x / y * y"),
        row(Ops(&[Freeze, Copy]), Always, Expand, "a register always holds some one value: use the operand"),
        row(Ops(&[Bitcast, PtrToInt, IntToPtr]), SameRegister, Expand, "no bit changes or moves: use the operand"),

        row(Ops(&[FAdd, FSub, FMul, FDiv, FNeg, FpExt, FpTrunc]), On(FLOATS), Legal, "the VFP does these"),
        row(Ops(&[FRem]), On(&[FLOAT]), Call(FloatRemainder), "the VFP has no remainder"),
        row(Ops(&[FRem]), On(&[DOUBLE]), Call(DoubleRemainder), "the VFP has no remainder"),
        row(Ops(&[FCmp]), Testing(&[One, Ueq]), Expand, "no one condition means `one` or `ueq`: test two"),
        row(Ops(&[FCmp]), Testing(&[True, False]), Expand, "`true` and `false` need no compare"),
        row(Ops(&[SiToFp]), Casting(I64, FLOAT), Call(LongToFloat), "vcvt takes only 32-bit integers"),
        row(Ops(&[SiToFp]), Casting(I64, DOUBLE), Call(LongToDouble), "vcvt takes only 32-bit integers"),
        row(Ops(&[UiToFp]), Casting(I64, FLOAT), Call(UnsignedLongToFloat), "vcvt takes only 32-bit integers"),
        row(Ops(&[UiToFp]), Casting(I64, DOUBLE), Call(UnsignedLongToDouble), "vcvt takes only 32-bit integers"),
        row(Ops(&[FpToSi]), Casting(FLOAT, I64), Call(FloatToLong), "vcvt gives only 32-bit integers"),
        row(Ops(&[FpToSi]), Casting(DOUBLE, I64), Call(DoubleToLong), "vcvt gives only 32-bit integers"),
        row(Ops(&[FpToUi]), Casting(FLOAT, I64), Call(FloatToUnsignedLong), "vcvt gives only 32-bit integers"),
        row(Ops(&[FpToUi]), Casting(DOUBLE, I64), Call(DoubleToUnsignedLong), "vcvt gives only 32-bit integers"),

        row(Ops(&[Load, Store]), Misaligned, Promote(Type::I32), "vldr and vstr need 4-byte alignment: move words"),
        row(Ops(&[Load, Store]), ThreeBytes, Expand, "no instruction moves three bytes: a halfword, then a byte"),

        row(Intrinsics(&[CountLeadingZeros, SwapBytes, ReverseBits]), On(WORD), Legal, "clz, rev and rbit"),
        row(Intrinsics(&[CountTrailingZeros]), On(WORD), Expand, "reverse the bits, then count leading zeros"),
        row(Intrinsics(&[CountOnes]), On(WORD), Expand, "add up the bits in pairs, then nibbles, then bytes"),
        row(Intrinsics(&[SMax, SMin, UMax, UMin, Abs]), Always, Expand, "compare, then select"),
        row(Intrinsics(&[FunnelLeft, FunnelRight]), Always, Expand, "shift both halves, then join them"),
        row(Intrinsics(&[UAddOverflow, USubOverflow]), Always, Expand, "wrap, and compare to find the carry"),
        row(Intrinsics(&[SAddOverflow, SSubOverflow]), Always, Expand, "wrap, and see if the sign is impossible"),
        row(Intrinsics(&[UMulOverflow, SMulOverflow]), Always, Expand, "see if the whole product fits"),
        row(Intrinsics(&[SAddSat, UAddSat, SSubSat, USubSat]), Always, Expand, "on overflow, select the limit"),

        row(Intrinsics(&[FAbs, Sqrt]), On(FLOATS), Legal, "vabs and vsqrt"),
        row(Intrinsics(&[Fma]), Having(Cpu::fuses, FLOATS), Legal, "VFPv4 has vfma"),
        row(Intrinsics(&[Fma]), On(FLOATS), CallMath, "only VFPv4 multiplies and adds with one rounding"),
        row(Intrinsics(&[FMulAdd]), On(FLOATS), Expand, "it may round twice: multiply, then add"),
        row(Intrinsics(&[CopySign]), On(FLOATS), Expand, "move the sign bit in a core register"),
        row(Intrinsics(&[MinNum, MaxNum]), On(FLOATS), CallMath, "vminnm and vmaxnm came only with ARMv8"),
        row(Intrinsics(&[Floor, Ceil, Intrinsic::Trunc, Round, Rint, NearbyInt]), On(FLOATS), CallMath,
            "vrint came only with ARMv8"),
        row(Intrinsics(&[Sin, Cos, Tan, Exp, Exp2, Log, Log2, Log10, Pow, Ldexp]), On(FLOATS), CallMath,
            "the VFP has no such function"),
    ]
};

pub fn verdict(graph: &Graph, node: NodeId, cpu: Cpu) -> Option<Verdict> {
    let operation = match graph.detail(node) {
        Detail::Intrinsic(intrinsic) => Operation::Intrinsic(intrinsic),
        _ => Operation::Op(graph.op(node)),
    };
    let lists = |row: &&Row| match (&row.operations, operation) {
        (Operations::Ops(ops), Operation::Op(op)) => ops.contains(&op),
        (Operations::Intrinsics(intrinsics), Operation::Intrinsic(intrinsic)) => intrinsics.contains(&intrinsic),
        _ => false,
    };
    let &Row { action, text, location, .. } = ROWS.iter().filter(lists).find(|row| row.when.holds(graph, node, cpu))?;
    Some(Verdict { action, subject: Subject::Operation(operation), text, location })
}

impl When {
    fn holds(self, graph: &Graph, node: NodeId, cpu: Cpu) -> bool {
        let as_word = |ty: Type| if ty == Type::PTR { Type::I32 } else { ty };
        let (operand, result) = (graph.value_type(graph.input(node, 0)), graph.ty(node));
        let accessed = if graph.op(node) == Op::Load { result } else { operand };
        match self {
            When::Always => true,
            When::On(types) => types.contains(&as_word(operand)),
            When::Casting(from, to) => (as_word(operand), result) == (from, to),
            When::Having(has, types) => has(cpu) && types.contains(&as_word(operand)),
            When::ByConstant(types) => types.contains(&result) && graph.input(node, 1).unsigned() > Some(0),
            When::Testing(wanted) => matches!(graph.detail(node), Detail::FloatCompare(it) if wanted.contains(&it)),
            When::SameRegister => as_word(operand) == as_word(result),
            When::Misaligned => accessed.is_float() && graph.traits(node).align().is_some_and(|bytes| bytes < 4),
            When::ThreeBytes => as_word(accessed) == Type::I32 && graph.detail_type(node) == Some(Type::int(24)),
        }
    }
}
