//! The numbers and pointers that a stretch of A's memory holds, by the types of its globals and buffers.

use std::ops::Range;

use super::cases::Case;
use crate::interp::sandbox::Argument;
use crate::ir::{Graph, NodeId, Op, Type, TypeKind, print};

pub struct Scalar {
    pub ty: Type,
    pub bytes: Range<u64>,
    owner: NodeId,
    /// The indices that lead to it.
    path: Vec<u64>,
}

impl Scalar {
    /// As in `leaves 3 in @g[8][2]`.
    pub fn left(&self, graph: &Graph, value: &str) -> String {
        let indices: String = self.path.iter().map(|index| format!("[{index}]")).collect();
        format!("leaves {value} in {}{indices}", print::value(graph, self.owner))
    }
}

/// Those that overlap `bytes` of `owner`, which is a global, or a parameter that `case` gives a buffer.
pub fn within(graph: &Graph, case: &Case, owner: NodeId, mut bytes: Range<u64>) -> impl Iterator<Item = Scalar> {
    let whole = type_of(graph, case, owner);
    std::iter::from_fn(move || {
        let whole = whole?;
        let scalar = bytes.find_map(|offset| scalar_at(graph, owner, whole, offset))?;
        bytes.start = scalar.bytes.end;
        Some(scalar)
    })
}

/// That of a global, or of each element of a buffer.
fn type_of(graph: &Graph, case: &Case, owner: NodeId) -> Option<Type> {
    if graph.op(owner) == Op::Global {
        return Some(graph.initialiser(owner)?.ty());
    }
    let index = graph.arguments(graph.parent(owner)?).position(|parameter| parameter == owner)?;
    if let Argument::Buffer { element, .. } = case.arguments[index] { Some(element) } else { None }
}

/// There is none in padding.
fn scalar_at(graph: &Graph, owner: NodeId, mut ty: Type, offset: u64) -> Option<Scalar> {
    let (types, mut start, mut path) = (graph.types(), 0, Vec::new());
    if graph.op(owner) != Op::Global {
        path.push(offset / types.size(ty));
        start = offset - offset % types.size(ty);
    }
    while !ty.is_scalar() {
        let within = offset - start;
        let (index, (member, at)) = match *types.kind(ty) {
            TypeKind::Array { element, .. } => {
                let index = within.checked_div(types.size(element))?;
                (index, (element, index * types.size(element)))
            }
            _ => (0..).zip(types.members(ty)).find(|&(_, (it, at))| (at..at + types.size(it)).contains(&within))?,
        };
        path.push(index);
        (start, ty) = (start + at, member);
    }
    Some(Scalar { ty, bytes: start..start + types.size(ty), owner, path })
}
