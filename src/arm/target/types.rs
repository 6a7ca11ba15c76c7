//! Which types have a register class, and what becomes of the others.

use std::panic::Location;

use super::{Action, Subject, Verdict};
use crate::ir::{Type, TypeKind, Types};

struct Row {
    covers: fn(&TypeKind) -> bool,
    action: Action,
    text: &'static str,
    location: &'static Location<'static>,
}

#[track_caller]
const fn row(covers: fn(&TypeKind) -> bool, action: Action, text: &'static str) -> Row {
    Row { covers, action, text, location: Location::caller() }
}

/// Of a node's types, that with the earliest row is dealt with first.
#[rustfmt::skip]
const ROWS: &[Row] = {
    use Action::*;
    use TypeKind::*;
    &[
        row(|ty| matches!(ty, Vector { .. }), Scalarise,          "vectors have no registers: scalarise"),
        row(|ty| matches!(ty, Int(33..64)),   Promote(Type::I64), "i33 to i63 have no registers: promote to i64"),
        row(|ty| matches!(ty, Int(64)),       Split,              "i64 has no registers: split into two words"),
        row(|ty| matches!(ty, Int(1..32)),    Promote(Type::I32), "i1 to i31 have no registers: promote to i32"),
        row(|ty| matches!(ty, Int(32) | Ptr), Legal,              "i32 and ptr live in r0 to r15"),
        row(|ty| matches!(ty, Float),         Legal,              "float lives in s0 to s31"),
        row(|ty| matches!(ty, Double),        Legal,              "double lives in d0 to d15"),
    ]
};

pub fn verdict(types: &Types, used: impl Iterator<Item = Type>) -> Option<Verdict> {
    let with_row = |ty: Type| Some((ROWS.iter().position(|row| (row.covers)(types.kind(ty)))?, ty));
    let (index, ty) = used.filter_map(with_row).min_by_key(|&(index, _)| index)?;
    let Row { action, text, location, .. } = ROWS[index];
    (action != Action::Legal).then_some(Verdict { action, subject: Subject::Type(ty), text, location })
}
