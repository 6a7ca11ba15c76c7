//! Rules for constants, phis, casts and addresses.

use smallvec::SmallVec;

use super::Combiner;
use crate::ir::{Const, Flags, Graph, NewNode, NodeId, Op, Shape, Type, TypeKind, Value, because, eval};

pub fn fold_constants(combiner: &mut Combiner, node: NodeId) -> Option<()> {
    let graph = &*combiner.editor;
    let inputs: SmallVec<[Const; 2]> = graph.inputs(node).map(Value::constant).collect::<Option<_>>()?;
    let Some(result) = eval::fold(graph.op(node), graph.detail(node), graph.ty(node), &inputs) else {
        if graph.op(node).is_division() && inputs[1].is_zero() {
            combiner.editor.note(node, because!("{} is not folded: it divides by zero", node));
        }
        return None;
    };
    combiner.replace(node, result, because!("{} has only constant operands, and comes to {}", node, result))
}

/// Only on integers: the target's own library may round a function such as `sin` another way.
pub fn fold_intrinsic(combiner: &mut Combiner, call: NodeId) -> Option<()> {
    let (graph, ty) = (&*combiner.editor, combiner.editor.ty(call));
    let intrinsic = graph.intrinsic(call).filter(|it| matches!(it.shape(), Shape::Int(_) | Shape::IntAndFlag))?;
    let arguments: SmallVec<[u64; 3]> = graph.inputs(call).skip(1).map(Value::unsigned).collect::<Option<_>>()?;
    let result = Const::from_bits(ty, eval::intrinsic(intrinsic, graph.value_type(graph.input(call, 1)), &arguments))?;
    combiner.replace(call, result, because!("{} has only constant arguments, and comes to {}", call, result))
}

pub fn simplify_phi(combiner: &mut Combiner, phi: NodeId) -> Option<()> {
    let graph = &*combiner.editor;
    graph.made_by(phi.into(), Op::Phi)?;
    // Inputs that agree go on agreeing, so a wide phi that is visited again resumes at the last that did.
    let settled = combiner.settled_inputs.entry(phi).or_default();
    let inputs = (*settled..graph.operand_count(phi) / 2).map(|pair| (pair, graph.input(phi, 2 * pair)));
    let mut only = None;
    for (pair, value) in inputs.filter(|&(_, value)| value != phi.into()) {
        if *only.get_or_insert(value) != value {
            return None;
        }
        *settled = pair;
    }
    let only = only?;
    combiner.replace(phi, only, because!("{} can only ever be {}", phi, only))
}

pub fn simplify_cast(combiner: &mut Combiner, node: NodeId) -> Option<()> {
    let graph = &*combiner.editor;
    let (op, ty) = (graph.op(node), graph.ty(node));
    let source = op.is_cast().then(|| graph.input(node, 0))?;
    if graph.value_type(source) == ty {
        return combiner.replace(node, source, because!("{} casts {} to the type that it has", node, source));
    }
    let inner = source.node().filter(|&inner| matches!(graph.op(inner), Op::ZExt | Op::SExt | Op::FpExt))?;
    let original = graph.input(inner, 0);
    match (graph.op(inner), op) {
        (_, Op::Trunc | Op::FpTrunc) if graph.value_type(original) == ty => {
            combiner.replace(node, original, because!("{} narrows {} back to {}", node, inner, original))
        }
        (first @ Op::ZExt, Op::ZExt | Op::SExt) | (first @ Op::SExt, Op::SExt) => {
            let reason = because!("{} and {} widen {} twice, where once will do", inner, node, original);
            combiner.replace_with(node, Some(inner), NewNode::new(first, ty).operand(original), reason)
        }
        _ => None,
    }
}

pub fn zero_offset(combiner: &mut Combiner, node: NodeId) -> Option<()> {
    let (base, 0) = constant_offset(combiner.editor, node.into())? else { return None };
    combiner.replace(node, base, because!("{} is {}: it steps no bytes from there", node, base))
}

pub fn load_constant(combiner: &mut Combiner, load: NodeId) -> Option<()> {
    /// Bounds the search for a base, which a long chain of offsets would repeat for every load.
    const MOST_STEPS: usize = 8;
    let graph = &*combiner.editor;
    graph.made_by(load.into(), Op::Load).filter(|_| !graph.flags(load).contains(Flags::VOLATILE))?;
    let steps = std::iter::successors(Some((graph.input(load, 0), 0i64)), |&(address, offset)| {
        constant_offset(graph, address).map(|(base, more)| (base, offset.wrapping_add(more)))
    });
    let (base, offset) = steps.take(MOST_STEPS).last()?;
    let is_fixed = |&global: &NodeId| graph.flags(global) & (Flags::CONSTANT | Flags::WEAK) == Flags::CONSTANT;
    let global = graph.made_by(base, Op::Global).filter(is_fixed)?;
    let value = number_at(graph, graph.initialiser(global)?, u64::try_from(offset).ok()?, graph.ty(load))?;
    combiner.replace(load, value, because!("{} is constant, and holds {} where {} reads it", global, value, load))
}

/// `address` as a base and a known number of bytes from it.
fn constant_offset(graph: &Graph, address: Value) -> Option<(Value, i64)> {
    if let Value::Const(Const::Address { symbol, offset }) = address {
        return Some((symbol.into(), offset));
    }
    let gep = graph.made_by(address, Op::GetElementPtr)?;
    let (offset, unknown) = graph.gep_terms(graph.detail_type(gep)?, graph.inputs(gep).skip(1))?;
    unknown.is_empty().then(|| (graph.input(gep, 0), offset))
}

/// The number of type `ty` that starts `offset` bytes into `data`.
fn number_at(graph: &Graph, mut data: Const, mut offset: u64, ty: Type) -> Option<Const> {
    let types = graph.types();
    while ty.is_scalar() && offset + types.size(ty) <= types.size(data.ty()) {
        match (data, types.kind(data.ty())) {
            (Const::Zero(_), _) => return Some(Const::zero(ty)),
            (Const::Aggregate { .. }, &TypeKind::Array { element, .. }) => {
                let (index, within) = (offset / types.size(element), offset % types.size(element));
                (data, offset) =
                    (graph.elements(data).get(index as usize).copied().unwrap_or(Const::zero(element)), within);
            }
            _ => return (data.ty() == ty && data.bits().is_some()).then_some(data),
        }
    }
    None
}
