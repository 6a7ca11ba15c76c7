//! Rules for addresses, and for loads from those that never change.

use super::Combiner;
use crate::ir::{Const, Flags, Graph, NewNode, NodeId, Op, Type, TypeKind, Value, because};

/// Joins a `getelementptr` to the one that gives its base. If that has a variable index it stays apart: it is
/// work that a loop might do once, and that others might share.
pub fn join_steps(combiner: &mut Combiner, node: NodeId) -> Option<()> {
    let graph = &*combiner.editor;
    let inner = graph.made_by(graph.input(node, 0), Op::GetElementPtr).filter(|_| graph.ty(node) == Type::PTR)?;
    let (count, first) = (graph.operand_count(inner), graph.inputs(node).nth(1)?);
    graph.inputs(inner).skip(1).all(|index| index.signed().is_some()).then_some(())?;
    let (mut reached, mut is_element) = (graph.detail_type(inner)?, true);
    for index in graph.inputs(inner).skip(2) {
        (reached, is_element) = match *graph.types().kind(reached) {
            TypeKind::Array { element, .. } => (element, true),
            _ => (graph.types().field(reached, index.unsigned()? as usize)?.0, false),
        };
    }
    let last = graph.input(inner, count - 1);
    let (ty, start) = (graph.value_type(last), last.signed().filter(|_| graph.detail_type(node) == Some(reached))?);
    let joined = match first.signed() {
        Some(0) => last,
        Some(step) if is_element => {
            start.checked_add(step).map(|sum| (sum, Value::int(ty, sum))).filter(|it| it.1.signed() == Some(it.0))?.1
        }
        _ => return None,
    };
    let operands = graph.inputs(inner).take(count - 1).chain([joined]).chain(graph.inputs(node).skip(2));
    let new = NewNode::new(Op::GetElementPtr, Type::PTR).detail(graph.detail(inner)).operands(operands);
    let new = new.flags(graph.flags(inner) & graph.flags(node));
    combiner.replace_with(node, Some(inner), new, because!("{} steps on from {}, so they are one step", node, inner))
}

pub fn zero_offset(combiner: &mut Combiner, node: NodeId) -> Option<()> {
    let (base, 0) = constant_offset(combiner.editor, node.into())? else { return None };
    // Where pointers are not ARM's, the back end needs this step's type to see that a load gives only an address.
    let graph = &*combiner.editor;
    let loads_pointer = |user: NodeId| graph.op(user) == Op::Load && graph.ty(user) == Type::PTR;
    (graph.types().pointer_bytes() == 4 || !graph.uses(node).any(|it| loads_pointer(it.user))).then_some(())?;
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
            (Const::Aggregate { .. }, TypeKind::Struct { .. }) => {
                let fields = types.members(data.ty()).enumerate().take_while(|&(_, (_, start))| start <= offset);
                let (index, (field, start)) = fields.last()?;
                (data, offset) =
                    (graph.elements(data).get(index).copied().unwrap_or(Const::zero(field)), offset - start);
            }
            _ => return (data.ty() == ty && data.bits().is_some()).then_some(data),
        }
    }
    None
}
