//! A vector or an aggregate runs as the scalars that it is made of, each in a slot of its own.

use smallvec::SmallVec;

use crate::ir::{Const, Graph, Type, TypeKind, print};

/// The most scalars in one value. Memory may hold larger types.
pub const MAX_PARTS: usize = 1024;
/// Empty structs hold no scalars, so the members at all depths have a limit too.
const MAX_MEMBERS: usize = 8 * MAX_PARTS;

#[derive(Clone, Copy)]
pub struct Part {
    pub ty: Type,
    /// In bits, since a vector's lanes are packed without padding: `<8 x i1>` is one byte.
    pub offset: u64,
}

pub type Parts = SmallVec<[Part; 4]>;

/// In order of address. `void` has none.
pub fn of(graph: &Graph, whole: Type) -> Result<Parts, String> {
    let types = graph.types();
    let refuse = |why: &str| Err(format!("a value of type {} {why}", print::ty(graph, whole)));
    let (mut parts, mut pending) = (Parts::new(), Parts::from_slice(&[Part { ty: whole, offset: 0 }]));
    let mut members = 0;
    while let Some(Part { ty, offset }) = pending.pop() {
        let first = pending.len();
        match *types.kind(ty) {
            _ if ty.is_scalar() => parts.push(Part { ty, offset }),
            TypeKind::Void => {}
            TypeKind::Flags => parts.push(Part { ty: Type::I32, offset }),
            TypeKind::Results(ref results) => pending.extend(results.iter().map(|&ty| Part { ty, offset })),
            TypeKind::Vector { element, length } => {
                let lane = |index| Part { ty: element, offset: offset + index * types.bits(element) };
                pending.extend((0..length).take(MAX_MEMBERS + 1).map(lane));
            }
            TypeKind::Array { .. } | TypeKind::Struct { .. } => {
                let member = |(ty, at): (Type, u64)| Part { ty, offset: offset + 8 * at.min(u32::MAX.into()) };
                pending.extend(types.members(ty).take(MAX_MEMBERS + 1).map(member));
            }
            _ => return refuse("is not supported"),
        }
        pending[first..].reverse();
        members += pending.len() - first;
        if members > MAX_MEMBERS || parts.len() > MAX_PARTS {
            return refuse(&format!("is too large to run: the limit is {MAX_PARTS} scalars"));
        }
    }
    Ok(parts)
}

/// The scalars of a constant whose type `of` accepts.
pub fn of_constant(graph: &Graph, whole: Const) -> Result<Vec<Const>, String> {
    let (mut scalars, mut pending) = (Vec::new(), vec![whole]);
    while let Some(constant) = pending.pop() {
        match constant {
            Const::Aggregate { .. } => {
                // The graph leaves out the zeros at the end.
                let (first, stated) = (pending.len(), graph.elements(constant));
                pending.extend(stated);
                pending.extend(graph.types().members(constant.ty()).skip(stated.len()).map(|(ty, _)| Const::zero(ty)));
                pending[first..].reverse();
            }
            _ => scalars.extend(of(graph, constant.ty())?.iter().map(|_| constant)),
        }
    }
    Ok(scalars)
}
