//! Constants. They are not nodes: they have no id and no use list, and equal constants compare equal.

use super::{NodeId, Routine, Type};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Const {
    /// `bits` is zero above the type's width.
    Int {
        ty: Type,
        bits: u64,
    },
    /// `bits` is the IEEE 754 encoding in the type's own format.
    Float {
        ty: Type,
        bits: u64,
    },
    /// A null pointer, or an array, vector or struct of zeros.
    Zero(Type),
    Undef(Type),
    Poison(Type),
    /// The address `offset` bytes into a global or function.
    Address {
        symbol: NodeId,
        offset: i64,
    },
    /// The address of a library routine that the back end calls. The IR level has none.
    Routine(Routine),
    /// An array, vector or struct, whose members `Graph::elements` gives.
    Aggregate {
        ty: Type,
        elements: u32,
    },
}

impl Const {
    /// `value`, wrapped to the width of `ty`.
    pub fn int(ty: Type, value: i64) -> Const {
        Const::Int { ty, bits: truncate(value as u64, ty.int_bits().expect("an integer type")) }
    }

    pub fn i32(value: i32) -> Const {
        Const::int(Type::I32, value.into())
    }

    pub fn bool(value: bool) -> Const {
        Const::int(Type::I1, value.into())
    }

    pub fn f32(value: f32) -> Const {
        Const::Float { ty: Type::FLOAT, bits: value.to_bits().into() }
    }

    pub fn f64(value: f64) -> Const {
        Const::Float { ty: Type::DOUBLE, bits: value.to_bits() }
    }

    pub fn zero(ty: Type) -> Const {
        Const::from_bits(ty, 0).unwrap_or(Const::Zero(ty))
    }

    /// The number of type `ty` that `bits` encodes.
    pub fn from_bits(ty: Type, bits: u64) -> Option<Const> {
        if ty.is_int() {
            return Some(Const::int(ty, bits as i64));
        }
        ty.is_float().then_some(Const::Float { ty, bits })
    }

    /// The encoding of a number, or of the null pointer.
    pub fn bits(self) -> Option<u64> {
        match self {
            Const::Int { bits, .. } | Const::Float { bits, .. } => Some(bits),
            Const::Zero(Type::PTR) => Some(0),
            _ => None,
        }
    }

    pub fn ty(self) -> Type {
        match self {
            Const::Int { ty, .. } | Const::Float { ty, .. } | Const::Aggregate { ty, .. } => ty,
            Const::Zero(ty) | Const::Undef(ty) | Const::Poison(ty) => ty,
            Const::Address { .. } | Const::Routine(_) => Type::PTR,
        }
    }

    /// Whether every bit is zero, which is not so for `-0.0`.
    pub fn is_zero(self) -> bool {
        matches!(self, Const::Zero(_)) || self.bits() == Some(0)
    }

    pub fn is_undefined(self) -> bool {
        matches!(self, Const::Undef(_) | Const::Poison(_))
    }
}

/// The low `width` bits of `bits`.
#[inline]
pub fn truncate(bits: u64, width: u32) -> u64 {
    bits & (u64::MAX >> (64 - width))
}

/// The low `width` bits of `bits`, read as a signed number.
#[inline]
pub fn sign_extend(bits: u64, width: u32) -> i64 {
    ((bits << (64 - width)) as i64) >> (64 - width)
}
