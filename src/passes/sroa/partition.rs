//! Chooses the pieces. An aggregate is cut wherever an access begins or ends, so each access is of whole pieces.
//! Bytes that nothing reads get none.

use std::ops::Range;

use super::survey::{Kind, Slice};
use crate::ir::{Graph, NodeId, Reason, Type, TypeKind, because};

/// More values than this would only be spilled again.
const MOST_PIECES: usize = 128;
/// A `memcpy` becomes a load and a store for each piece that it covers.
const MOST_COPIED: usize = 16;
const WORD: u64 = 4;

pub struct Piece {
    pub bytes: Range<u64>,
    pub ty: Type,
}

/// The positions in `pieces` of those within `bytes`.
pub fn within(pieces: &[Piece], bytes: &Range<u64>) -> Range<usize> {
    let first_from = |offset: u64| pieces.partition_point(|piece| piece.bytes.start < offset);
    first_from(bytes.start)..first_from(bytes.end)
}

pub fn partition(graph: &Graph, alloca: NodeId, slices: &[Slice]) -> Result<Vec<Piece>, Reason> {
    let too_many = || because!("{} is not split: it would have too many pieces", alloca);
    let mut cuts: Vec<u64> = slices.iter().flat_map(|slice| [slice.bytes.start, slice.bytes.end]).collect();
    cuts.sort_unstable();
    cuts.dedup();
    if cuts.len() > 4 * MOST_PIECES {
        return Err(too_many());
    }
    let (mut is_read, mut wanted) = (vec![false; cuts.len()], vec![None::<Type>; cuts.len()]);
    for slice in slices {
        let [first, end] = [slice.bytes.start, slice.bytes.end].map(|at| cuts.partition_point(|&cut| cut < at));
        if matches!(slice.kind, Kind::Load(..) | Kind::CopyOut) {
            is_read[first..end].fill(true);
        }
        // Where a float or a pointer is also moved as an integer, it is the integer that is converted.
        if let Kind::Load(ty, _) | Kind::Store(ty, _) = slice.kind
            && end == first + 1
            && wanted[first].is_none_or(Type::is_int)
        {
            wanted[first] = Some(ty);
        }
    }

    let mut pieces = Vec::new();
    for index in (0..cuts.len()).filter(|&index| is_read[index]) {
        let (mut start, end) = (cuts[index], cuts[index + 1]);
        while start < end {
            let ty = wanted[index].unwrap_or_else(|| type_for(graph, alloca, start..end));
            let size = graph.types().size(ty);
            // An `i1` does not hold all the bits of its byte, which a copy must keep.
            pieces.push(Piece {
                bytes: start..start + size,
                ty: if ty.is_int() { Type::int(8 * size as u32) } else { ty },
            });
            if pieces.len() > MOST_PIECES {
                return Err(too_many());
            }
            start += size;
        }
    }
    slices.iter().find_map(|slice| misfit(graph, alloca, slice, &pieces)).map_or(Ok(pieces), Err)
}

/// For the first of some bytes that are only ever moved together with others: the member that is declared there, or
/// else an integer.
fn type_for(graph: &Graph, alloca: NodeId, bytes: Range<u64>) -> Type {
    let (types, room) = (graph.types(), bytes.end - bytes.start);
    let (mut ty, mut offset) = (graph.detail_type(alloca).expect("an alloca has a type"), bytes.start);
    while types.is_aggregate(ty) && offset < types.size(ty) {
        (ty, offset) = match *types.kind(ty) {
            TypeKind::Array { element, .. } => (element, offset % types.size(element)),
            _ => {
                let (field, at) = types.members(ty).take_while(|it| it.1 <= offset).last().expect("a field is at 0");
                (field, offset - at)
            }
        };
    }
    if offset == 0 && types.size(ty) <= room && (ty.is_float() || (ty == Type::PTR && is_number(graph, ty))) {
        return ty;
    }
    Type::int(8 << room.ilog2().min((bytes.start | WORD).trailing_zeros()))
}

/// Whether a value of type `ty` can become an integer and come back unharmed. The back end keeps only half of a
/// pointer of 8 bytes.
fn is_number(graph: &Graph, ty: Type) -> bool {
    ty.is_scalar() && (ty != Type::PTR || graph.types().pointer_bytes() == WORD)
}

/// Why `slice` cannot be made of `pieces`, if it cannot.
fn misfit(graph: &Graph, alloca: NodeId, slice: &Slice, pieces: &[Piece]) -> Option<Reason> {
    let parts = &pieces[within(pieces, &slice.bytes)];
    let are_numbers = || parts.iter().all(|piece| is_number(graph, piece.ty));
    let fits = match slice.kind {
        Kind::Load(ty, _) | Kind::Store(ty, _) => {
            parts.iter().all(|it| it.ty == ty && it.bytes == slice.bytes) || (is_number(graph, ty) && are_numbers())
        }
        Kind::Fill => are_numbers() || graph.input(slice.node, 2).unsigned() == Some(0),
        Kind::CopyIn | Kind::CopyOut if parts.len() > MOST_COPIED => {
            return Some(because!(
                "{} is not split: {} copies over {} pieces at once",
                alloca,
                slice.node,
                MOST_COPIED
            ));
        }
        Kind::CopyIn | Kind::CopyOut => are_numbers(),
    };
    (!fits).then(|| because!("{} is not split: {} overlaps a vector or a pointer in it", alloca, slice.node))
}
