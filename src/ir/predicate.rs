//! The relations that `icmp` and `fcmp` test.

use std::cmp::Ordering;

use super::sign_extend;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum IntPredicate {
    Eq,
    Ne,
    Slt,
    Sge,
    Sgt,
    Sle,
    Ult,
    Uge,
    Ugt,
    Ule,
}

impl IntPredicate {
    /// Each predicate stands beside its negation.
    const ALL: [(IntPredicate, &str); 10] = {
        use IntPredicate::*;
        [
            (Eq, "eq"),
            (Ne, "ne"),
            (Slt, "slt"),
            (Sge, "sge"),
            (Sgt, "sgt"),
            (Sle, "sle"),
            (Ult, "ult"),
            (Uge, "uge"),
            (Ugt, "ugt"),
            (Ule, "ule"),
        ]
    };

    pub fn from_name(name: &str) -> Option<IntPredicate> {
        Self::ALL.iter().find(|row| row.1 == name).map(|row| row.0)
    }

    pub fn name(self) -> &'static str {
        Self::ALL[self as usize].1
    }

    pub fn negated(self) -> IntPredicate {
        Self::ALL[self as usize ^ 1].0
    }

    /// The predicate that says the same of the operands in the other order.
    pub fn swapped(self) -> IntPredicate {
        use IntPredicate::*;
        match self {
            Eq | Ne => self,
            Slt => Sgt,
            Sgt => Slt,
            Sle => Sge,
            Sge => Sle,
            Ult => Ugt,
            Ugt => Ult,
            Ule => Uge,
            Uge => Ule,
        }
    }

    pub fn all() -> impl Iterator<Item = IntPredicate> {
        Self::ALL.into_iter().map(|row| row.0)
    }

    /// Two integers are equal, or else each of the signed and unsigned orders puts one first. That makes five outcomes,
    /// and this has a bit for each that the predicate accepts.
    pub fn outcomes(self) -> u8 {
        use IntPredicate::*;
        match self {
            Eq => 0b00001,
            Slt => 0b00110,
            Sgt => 0b11000,
            Ult => 0b01010,
            Ugt => 0b10100,
            Ne | Sge | Sle | Uge | Ule => 0b11111 ^ self.negated().outcomes(),
        }
    }

    pub fn is_equality(self) -> bool {
        matches!(self, IntPredicate::Eq | IntPredicate::Ne)
    }

    pub fn is_signed(self) -> bool {
        use IntPredicate::*;
        matches!(self, Slt | Sge | Sgt | Sle)
    }

    /// Compares two `width`-bit integers whose higher bits are zero.
    #[inline]
    pub fn holds(self, width: u32, left: u64, right: u64) -> bool {
        use IntPredicate::*;
        let order =
            if self.is_signed() { sign_extend(left, width).cmp(&sign_extend(right, width)) } else { left.cmp(&right) };
        match self {
            Eq => order.is_eq(),
            Ne => order.is_ne(),
            Slt | Ult => order.is_lt(),
            Sge | Uge => order.is_ge(),
            Sgt | Ugt => order.is_gt(),
            Sle | Ule => order.is_le(),
        }
    }
}

/// Comparing two floats has one of four outcomes, and a predicate is the set of outcomes that it accepts.
/// Its number is that set: 1 for equal, 2 for greater, 4 for less, 8 for unordered (either is NaN).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum FloatPredicate {
    False,
    Oeq,
    Ogt,
    Oge,
    Olt,
    Ole,
    One,
    Ord,
    Uno,
    Ueq,
    Ugt,
    Uge,
    Ult,
    Ule,
    Une,
    True,
}

impl FloatPredicate {
    const ALL: [(FloatPredicate, &str); 16] = {
        use FloatPredicate::*;
        [
            (False, "false"),
            (Oeq, "oeq"),
            (Ogt, "ogt"),
            (Oge, "oge"),
            (Olt, "olt"),
            (Ole, "ole"),
            (One, "one"),
            (Ord, "ord"),
            (Uno, "uno"),
            (Ueq, "ueq"),
            (Ugt, "ugt"),
            (Uge, "uge"),
            (Ult, "ult"),
            (Ule, "ule"),
            (Une, "une"),
            (True, "true"),
        ]
    };

    pub fn from_name(name: &str) -> Option<FloatPredicate> {
        Self::ALL.iter().find(|row| row.1 == name).map(|row| row.0)
    }

    pub fn name(self) -> &'static str {
        Self::ALL[self as usize].1
    }

    pub fn negated(self) -> FloatPredicate {
        Self::ALL[self as usize ^ 15].0
    }

    #[inline]
    pub fn holds(self, left: f64, right: f64) -> bool {
        let outcome = match left.partial_cmp(&right) {
            Some(Ordering::Equal) => 1,
            Some(Ordering::Greater) => 2,
            Some(Ordering::Less) => 4,
            None => 8,
        };
        self as u8 & outcome != 0
    }
}
