//! Scalarising: each element of a vector, or *lane*, becomes a value of its own.
//!
//! An operation becomes an `extractelement` of each lane of its operands, a scalar operation for each lane, and a
//! `dag.vector` of the results. Each extract then meets the `dag.vector` of its operand, and both fold away.

use super::Method;
use super::builder::{Builder, intrinsic_of};
use crate::ir::{Const, Detail, Graph, IntPredicate, Intrinsic, NewNode, NodeId, Op, Shape, Type, Value};

pub fn method(graph: &Graph, node: NodeId) -> Option<Method> {
    use Op::*;
    let is_known = |operand: usize| graph.input(node, operand).constant().is_some();
    Some(match graph.op(node) {
        ExtractElement if is_known(1) => ("is the lane that went into its vector", extract),
        ExtractElement => ("compares its index with each lane's, and selects that lane", extract),
        InsertElement if is_known(2) => ("is the same lanes but one", insert),
        InsertElement => ("compares its index with each lane's, and selects the new element there", insert),
        ShuffleVector => ("only picks lanes, which takes no instruction", shuffle),
        Bitcast => ("deals the same bits out to other lanes", bitcast),
        Phi => ("becomes a phi for each lane", phi),
        Load => ("loads lane by lane", load),
        Store => ("stores lane by lane", store),
        DagIntrinsic if intrinsic_of(graph, node)?.shape() == Shape::Reduce => ("takes in one lane at a time", reduce),
        FNeg | ICmp | FCmp | Select | Freeze | Copy | DagIntrinsic => ("is done on each lane", each_lane),
        op if op.is_int_binary() || op.is_float_binary() || op.is_cast() => ("is done on each lane", each_lane),
        _ => return None,
    })
}

/// The type and number of lanes. A scalar counts as one lane.
fn shape(b: &Builder, ty: Type) -> (Type, usize) {
    (b.types().lane(ty), b.types().lanes(ty).unwrap_or(1) as usize)
}

fn is_vector(b: &Builder, value: Value) -> bool {
    b.types().lanes(b.value_type(value)).is_some()
}

fn give(b: &mut Builder, lanes: Vec<Value>) {
    let result = match b.types().lanes(b.result) {
        Some(_) => b.create(NewNode::new(Op::DagVector, b.result).operands(lanes).taking_name_of(b.root)).into(),
        None => lanes[0],
    };
    b.replace(&[result]);
}

/// A scalar operand, such as the condition of some `select`s, serves every lane.
fn each_lane(b: &mut Builder) {
    let (element, count) = shape(b, b.result);
    let lane_of = |b: &mut Builder, arg: Value, lane: usize| match arg {
        _ if !is_vector(b, arg) => arg,
        Value::Const(vector) => constant_lane(b, vector, lane),
        _ => {
            let ty = b.types().lane(b.value_type(arg));
            b.create(NewNode::binary(Op::ExtractElement, ty, arg, Value::i32(lane as i32)).named("lane")).into()
        }
    };
    let lanes = (0..count).map(|lane| {
        let inputs: Vec<Value> = b.args.clone().into_iter().map(|arg| lane_of(b, arg, lane)).collect();
        b.make(b.root_op(), element, b.detail(b.root), &inputs)
    });
    let lanes = lanes.collect();
    give(b, lanes);
}

fn constant_lane(b: &Builder, vector: Const, lane: usize) -> Value {
    b.elements(vector).get(lane).copied().unwrap_or(Const::zero(b.types().lane(vector.ty()))).into()
}

/// Whether `index` is `lane`. An index of a narrow type cannot name every lane.
fn names_lane(b: &mut Builder, index: Value, lane: usize) -> Value {
    let number = b.like(index, lane as i64);
    if number.unsigned() == Some(lane as u64) { b.compare(IntPredicate::Eq, index, number) } else { Value::i32(0) }
}

/// An index that is out of range gives poison, for which any lane will do.
fn extract(b: &mut Builder) {
    let (vector, index) = (b.args[0], b.args[1]);
    if let Some((glue, lane)) = b.made_by(vector, Op::DagVector).zip(index.unsigned()) {
        let lane = b.input(glue, if lane < b.operand_count(glue) as u64 { lane as usize } else { 0 });
        return b.replace(&[lane]);
    }
    let lanes = b.lanes(vector);
    let mut result = lanes[0];
    for (lane, &value) in lanes.iter().enumerate().skip(1) {
        let is_this = names_lane(b, index, lane);
        result = b.select(is_this, value, result);
    }
    b.replace(&[result]);
}

fn insert(b: &mut Builder) {
    let mut lanes = b.lanes(b.args[0]);
    for (lane, value) in lanes.iter_mut().enumerate() {
        let is_this = names_lane(b, b.args[2], lane);
        *value = b.select(is_this, b.args[1], *value);
    }
    give(b, lanes);
}

fn shuffle(b: &mut Builder) {
    let both = [b.lanes(b.args[0]), b.lanes(b.args[1])].concat();
    let lanes = b.lanes(b.args[2]).into_iter().map(|index| both[index.unsigned().unwrap_or(0) as usize]).collect();
    give(b, lanes);
}

fn phi(b: &mut Builder) {
    let (element, count) = shape(b, b.result);
    let lanes = b.phis(element, count, |b, input| b.lanes(input));
    give(b, lanes);
}

fn reduce(b: &mut Builder) {
    use Intrinsic::*;
    let by_intrinsic = |intrinsic: Intrinsic| (Op::DagIntrinsic, Detail::Intrinsic(intrinsic));
    let (op, detail) = match b.root_intrinsic().expect("an intrinsic") {
        ReduceAdd => (Op::Add, Detail::None),
        ReduceMul => (Op::Mul, Detail::None),
        ReduceAnd => (Op::And, Detail::None),
        ReduceOr => (Op::Or, Detail::None),
        ReduceXor => (Op::Xor, Detail::None),
        ReduceSMax => by_intrinsic(SMax),
        ReduceSMin => by_intrinsic(SMin),
        ReduceUMax => by_intrinsic(UMax),
        ReduceUMin => by_intrinsic(UMin),
        other => unreachable!("`{}` is no reduction", other.name()),
    };
    let result = b.lanes(b.args[0]).into_iter().reduce(|so_far, lane| b.make(op, b.result, detail, &[so_far, lane]));
    b.replace(&[result.expect("a vector has a lane")]);
}

fn bitcast(b: &mut Builder) {
    let source = if is_vector(b, b.args[0]) { b.lanes(b.args[0]) } else { vec![b.args[0]] };
    let (element, count) = shape(b, b.result);
    let lanes = repack(b, &source, element, count);
    give(b, lanes);
}

/// Lanes are packed in memory, so those that do not fill whole bytes, such as `i1`s, travel inside bytes.
fn in_memory(b: &Builder, vector: Type) -> (Type, usize) {
    let (element, count) = shape(b, vector);
    let fills_bytes = b.types().bits(element).is_multiple_of(8);
    if fills_bytes { (element, count) } else { (Type::I8, b.types().bits(vector).div_ceil(8) as usize) }
}

fn load(b: &mut Builder) {
    let ((piece, pieces), (element, count)) = (in_memory(b, b.result), shape(b, b.result));
    let bytes = b.types().bits(piece) / 8;
    let loaded: Vec<Value> = (0..pieces as u64).map(|index| b.load(piece, piece, index * bytes)).collect();
    let lanes = repack(b, &loaded, element, count);
    give(b, lanes);
}

fn store(b: &mut Builder) {
    let ((piece, pieces), lanes) = (in_memory(b, b.value_type(b.args[0])), b.lanes(b.args[0]));
    let bytes = b.types().bits(piece) / 8;
    for (index, value) in (0..).zip(repack(b, &lanes, piece, pieces)) {
        b.store(value, piece, index * bytes);
    }
    b.replace(&[]);
}

/// Lays `source` end to end, the first in the lowest bits, and cuts from that `count` values of type `element`.
fn repack(b: &mut Builder, source: &[Value], element: Type, count: usize) -> Vec<Value> {
    let [from, to] = [b.value_type(source[0]), element].map(|ty| b.types().bits(ty) as usize);
    if from == to {
        return source.iter().map(|&lane| b.cast(Op::Bitcast, lane, element)).collect();
    }
    let source: Vec<Value> = source.iter().map(|&lane| b.cast(Op::Bitcast, lane, Type::int(from as u32))).collect();
    let cut = |start: usize| {
        let mut joined = Value::int(Type::int(to as u32), 0);
        for (index, &lane) in source.iter().enumerate().take((start + to).div_ceil(from)).skip(start / from) {
            let piece = b.with_constant(Op::LShr, lane, start.saturating_sub(index * from) as i64);
            let piece = b.resize(piece, Type::int(to as u32), Op::ZExt);
            let piece = b.with_constant(Op::Shl, piece, (index * from).saturating_sub(start) as i64);
            joined = b.binary(Op::Or, joined, piece);
        }
        b.cast(Op::Bitcast, joined, element)
    };
    (0..count).map(|lane| lane * to).map(cut).collect()
}
