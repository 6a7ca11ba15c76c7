//! Expansion: an operation that has no instruction, in terms of others. Those may need legalising in their turn, so
//! most of these recipes serve every width.

use super::builder::{Builder, intrinsic_of};
use super::{Method, division, overflow, split};
use crate::ir::{
    Detail, Flags, FloatPredicate, Graph, IntPredicate, Intrinsic, NewNode, NodeId, Op, Shape, Type, Value,
};

pub fn method(graph: &Graph, node: NodeId) -> Method {
    use Intrinsic::*;
    let (op, is_narrowed) = (graph.op(node), graph.detail_type(node).is_some());
    let build = match (op, intrinsic_of(graph, node)) {
        _ if op.is_division() && graph.input(node, 1).unsigned() > Some(0) => return division::method(graph, node),
        (Op::SRem | Op::URem, _) => remainder,
        (Op::FCmp, _) => float_compare,
        (Op::Load, _) if is_narrowed => load_three_bytes,
        (Op::Store, _) if is_narrowed => store_three_bytes,
        (Op::Load, _) => return ("goes through core registers", load_misaligned),
        (Op::Store, _) => return ("goes through core registers", store_misaligned),
        (_, None) => return ("needs no instruction", |b| b.replace(&[b.args[0]])),
        (_, Some(CountTrailingZeros)) => count_trailing_zeros,
        (_, Some(CountOnes)) => count_ones,
        (_, Some(SMax | SMin | UMax | UMin)) => extreme,
        (_, Some(Abs)) => absolute,
        (_, Some(FunnelLeft | FunnelRight)) => funnel_shift,
        (_, Some(SAddSat | UAddSat | SSubSat | USubSat)) => overflow::saturate,
        (_, Some(FMulAdd)) => multiply_add,
        (_, Some(CopySign)) => copy_sign,
        (_, Some(intrinsic)) if intrinsic.shape() == Shape::Overflow => overflow::report,
        (_, Some(intrinsic)) => unreachable!("no row expands `{}`", intrinsic.name()),
    };
    ("is expanded", build)
}

fn remainder(b: &mut Builder) {
    let (x, y, ty) = (b.args[0], b.args[1], b.result);
    let divide = if b.root_op() == Op::SRem { Op::SDiv } else { Op::UDiv };
    let quotient = b.create(NewNode::binary(divide, ty, x, y).named("quotient"));
    let product = b.create(NewNode::binary(Op::Mul, ty, quotient, y).named("product"));
    let remainder = b.create(NewNode::binary(Op::Sub, ty, x, product).taking_name_of(b.root));
    b.replace(&[remainder.into()]);
}

fn float_compare(b: &mut Builder) {
    use FloatPredicate::*;
    let either = |b: &mut Builder, halves: [FloatPredicate; 2]| {
        let inputs = [b.args[0], b.args[1]];
        let [first, second] = halves.map(|half| b.make(Op::FCmp, Type::I32, Detail::FloatCompare(half), &inputs));
        b.binary(Op::Or, first, second)
    };
    let holds = match b.detail(b.root) {
        Detail::FloatCompare(One) => either(b, [Olt, Ogt]),
        Detail::FloatCompare(Ueq) => either(b, [Oeq, Uno]),
        detail => Value::i32((detail == Detail::FloatCompare(True)).into()),
    };
    let result = b.narrowed(holds, b.result, Flags::NUW);
    b.replace(&[result]);
}

fn load_three_bytes(b: &mut Builder) {
    let (low, third) = (b.load(Type::I32, Type::I16, 0), b.load(Type::I32, Type::I8, 2));
    let high = b.with_constant(Op::Shl, third, 16);
    let result = b.binary(Op::Or, low, high);
    b.replace(&[result]);
}

fn store_three_bytes(b: &mut Builder) {
    let third = b.binary(Op::LShr, b.args[0], Value::i32(16));
    b.store(b.args[0], Type::I16, 0);
    b.store(third, Type::I8, 2);
    b.replace(&[]);
}

/// ARMv7's `ldr` and `str` work at any address.
fn load_misaligned(b: &mut Builder) {
    if b.result == Type::DOUBLE {
        return split::load(b);
    }
    let word = b.load(Type::I32, Type::I32, 0);
    let result = b.cast(Op::Bitcast, word, Type::FLOAT);
    b.replace(&[result]);
}

fn store_misaligned(b: &mut Builder) {
    if b.value_type(b.args[0]) == Type::DOUBLE {
        return split::store(b);
    }
    let word = b.cast(Op::Bitcast, b.args[0], Type::I32);
    b.store(word, Type::I32, 0);
    b.replace(&[]);
}

fn count_trailing_zeros(b: &mut Builder) {
    let reversed = b.unary(Intrinsic::ReverseBits, b.args[0]);
    let result = b.unary(Intrinsic::CountLeadingZeros, reversed);
    b.replace(&[result]);
}

/// Each round adds neighbouring fields into fields twice as wide. The product then sums the bytes in its top byte.
fn count_ones(b: &mut Builder) {
    let mut fields = b.args[0];
    for (width, every_other) in [(1, 0x5555_5555), (2, 0x3333_3333), (4, 0x0f0f_0f0f)] {
        let shifted = b.with_constant(Op::LShr, fields, width);
        let [even, odd] = [fields, shifted].map(|it| b.with_constant(Op::And, it, every_other));
        fields = b.binary(Op::Add, even, odd);
    }
    let sums = b.with_constant(Op::Mul, fields, 0x0101_0101);
    let result = b.with_constant(Op::LShr, sums, 24);
    b.replace(&[result]);
}

fn extreme(b: &mut Builder) {
    let predicate = match b.root_intrinsic() {
        Some(Intrinsic::SMax) => IntPredicate::Sgt,
        Some(Intrinsic::SMin) => IntPredicate::Slt,
        Some(Intrinsic::UMax) => IntPredicate::Ugt,
        _ => IntPredicate::Ult,
    };
    let first_wins = b.compare(predicate, b.args[0], b.args[1]);
    let result = b.select(first_wins, b.args[0], b.args[1]);
    b.replace(&[result]);
}

fn absolute(b: &mut Builder) {
    let result = overflow::magnitude(b, b.args[0]);
    b.replace(&[result]);
}

/// In the DAG, a shift by the whole width gives 0, so an amount of 0 is no special case.
fn funnel_shift(b: &mut Builder) {
    let (high, low, width) = (b.args[0], b.args[1], b.width(b.args[0]));
    let amount = match width.is_power_of_two() {
        true => b.with_constant(Op::And, b.args[2], width - 1),
        false => b.with_constant(Op::URem, b.args[2], width),
    };
    let rest = b.binary(Op::Sub, b.like(amount, width.into()), amount);
    let (left, right) = if b.root_intrinsic() == Some(Intrinsic::FunnelLeft) { (amount, rest) } else { (rest, amount) };
    let (high, low) = (b.binary(Op::Shl, high, left), b.binary(Op::LShr, low, right));
    let result = b.binary(Op::Or, high, low);
    b.replace(&[result]);
}

fn multiply_add(b: &mut Builder) {
    let product = b.binary(Op::FMul, b.args[0], b.args[1]);
    let result = b.binary(Op::FAdd, product, b.args[2]);
    b.replace(&[result]);
}

fn copy_sign(b: &mut Builder) {
    let join = |b: &mut Builder, magnitude: Value, sign: Value| {
        let (magnitude, sign) =
            (b.with_constant(Op::And, magnitude, i32::MAX), b.with_constant(Op::And, sign, i32::MIN));
        b.binary(Op::Or, magnitude, sign)
    };
    let result = if b.result == Type::FLOAT {
        let [magnitude, sign] = [0, 1].map(|index| b.cast(Op::Bitcast, b.args[index], Type::I32));
        let word = join(b, magnitude, sign);
        b.cast(Op::Bitcast, word, Type::FLOAT)
    } else {
        let ([low, magnitude], [_, sign]) = (b.words(b.args[0]), b.words(b.args[1]));
        let high = join(b, magnitude, sign);
        b.pair(Type::DOUBLE, [low, high])
    };
    b.replace(&[result]);
}
