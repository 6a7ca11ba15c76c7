//! Finds every access of an `alloca`, with the bytes that it touches.

use std::ops::Range;

use smallvec::SmallVec;

use crate::analysis::alias::{Transfer, plain_access};
use crate::ir::{Graph, NodeId, Op, Reason, Set, Type, because};

/// How many scalars a struct or array that is loaded or stored whole may have, counting each level.
const MOST_MEMBERS: usize = 32;

pub struct Survey {
    /// Those of one instruction are together.
    pub slices: Vec<Slice>,
    /// The `getelementptr`s into it, each after the one that it starts from.
    pub pointers: Vec<NodeId>,
}

pub struct Slice {
    pub node: NodeId,
    pub bytes: Range<u64>,
    pub kind: Kind,
}

/// Indices for `extractvalue`, from a whole value to one of its scalars. A scalar has none.
pub type Path = SmallVec<[u32; 2]>;

pub enum Kind {
    Load(Type, Path),
    Store(Type, Path),
    Fill,
    CopyIn,
    CopyOut,
}

pub fn survey(graph: &Graph, alloca: NodeId) -> Result<Survey, Reason> {
    if graph.inputs(alloca).any(|count| count.signed() != Some(1)) {
        return Err(because!("{} is not split: it has a count of elements", alloca));
    }
    let size = graph.types().size(graph.detail_type(alloca).expect("an alloca has a type"));
    let (mut found, mut copies) = (Survey { slices: Vec::new(), pointers: Vec::new() }, Set::default());
    let mut pending = vec![(alloca, 0i64)];
    while let Some((pointer, offset)) = pending.pop() {
        for at in graph.uses(pointer) {
            let node = at.user;
            let within = |length: u64| {
                let start = u64::try_from(offset).ok().filter(|start| start.saturating_add(length) <= size);
                start.ok_or_else(|| because!("{} is not split: {} reaches outside it", alloca, node))
            };
            let volatile = || because!("{} is not split: {} is volatile", alloca, node);
            match (graph.op(node), at.index) {
                (Op::GetElementPtr, _) => {
                    let terms = graph.detail_type(node).and_then(|ty| graph.gep_terms(ty, graph.inputs(node).skip(1)));
                    let Some((step, _)) = terms.filter(|(_, scaled)| scaled.is_empty()) else {
                        return Err(because!("{} is not split: {} has an index that is not constant", alloca, node));
                    };
                    pending.push((node, offset.wrapping_add(step)));
                    found.pointers.push(node);
                }
                (op @ Op::Load, _) | (op @ Op::Store, 1) => {
                    let (_, ty) = plain_access(graph, node).ok_or_else(volatile)?;
                    let start = within(graph.types().size(ty))?;
                    let too_large = || because!("{} is not split: {} moves too large a part of it", alloca, node);
                    for (ty, at, path) in scalars_of(graph, ty).ok_or_else(too_large)? {
                        let bytes = start + at..start + at + graph.types().size(ty);
                        let kind = if op == Op::Load { Kind::Load(ty, path) } else { Kind::Store(ty, path) };
                        found.slices.push(Slice { node, bytes, kind });
                    }
                }
                _ => {
                    let escapes = || because!("{} is not split: {} takes its address", alloca, node);
                    let transfer = Transfer::of(graph, node).ok_or_else(escapes)?;
                    if transfer.is_volatile {
                        return Err(volatile());
                    }
                    let Some(length) = transfer.length.filter(|_| transfer.from.is_some() || transfer.byte.is_some())
                    else {
                        return Err(because!("{} is not split: what {} does is not constant", alloca, node));
                    };
                    if !copies.insert(node) {
                        return Err(because!("{} is not split: {} copies within it", alloca, node));
                    }
                    let kind = match transfer.from {
                        None => Kind::Fill,
                        Some(_) if at.index == 1 => Kind::CopyIn,
                        Some(_) => Kind::CopyOut,
                    };
                    let start = within(length)?;
                    found.slices.push(Slice { node, bytes: start..start + length, kind });
                }
            }
        }
    }
    Ok(found)
}

/// The scalars and vectors in a value of type `ty`, each with its offset. `None` if it has too many, or none.
fn scalars_of(graph: &Graph, ty: Type) -> Option<SmallVec<[(Type, u64, Path); 1]>> {
    let types = graph.types();
    let mut parts: SmallVec<[_; 1]> = smallvec::smallvec![(ty, 0, Path::new())];
    let mut next = 0;
    while let Some((ty, start, path)) = parts.get(next).cloned() {
        next += 1;
        if !types.is_value(ty) || types.size(ty) == 0 {
            return None;
        }
        if types.is_aggregate(ty) {
            for ((member, offset), index) in types.members(ty).zip(0..).take(MOST_MEMBERS) {
                parts.push((member, start + offset, path.iter().copied().chain([index]).collect()));
            }
        }
        if parts.len() > MOST_MEMBERS {
            return None;
        }
    }
    parts.retain(|part| !types.is_aggregate(part.0));
    Some(parts)
}
