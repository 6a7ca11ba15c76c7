//! The types of numbers, and C's rules for converting between them.

use crate::ir::{Op, Type};

/// From `Int` on, they are in the order in which the usual arithmetic conversions prefer them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Arithmetic {
    Bool,
    Char,
    SignedChar,
    UnsignedChar,
    Short,
    UnsignedShort,
    Int,
    Unsigned,
    Long,
    UnsignedLong,
    LongLong,
    UnsignedLongLong,
    Float,
    Double,
    LongDouble,
}

use Arithmetic::*;

impl Arithmetic {
    /// `size_t`, which is also `wchar_t` and `char32_t`.
    pub const SIZE: Arithmetic = Unsigned;

    pub fn ir(self) -> Type {
        match self {
            Float => Type::FLOAT,
            Double | LongDouble => Type::DOUBLE,
            _ => Type::int(self.bits()),
        }
    }

    /// In memory, where a `_Bool` takes a byte.
    pub fn bits(self) -> u32 {
        match self {
            Bool | Char | SignedChar | UnsignedChar => 8,
            Short | UnsignedShort => 16,
            Int | Unsigned | Long | UnsignedLong | Float => 32,
            LongLong | UnsignedLongLong | Double | LongDouble => 64,
        }
    }

    pub fn is_integer(self) -> bool {
        self < Float
    }

    /// A plain `char` is unsigned on ARM.
    pub fn is_signed(self) -> bool {
        matches!(self, SignedChar | Short | Int | Long | LongLong)
    }

    /// The values of an integer type.
    pub fn range(self) -> std::ops::Range<i128> {
        let count = if self == Bool { 2 } else { 1 << self.bits() };
        if self.is_signed() { -count / 2..count / 2 } else { 0..count }
    }

    /// The integer promotions: nothing is computed in a type narrower than `int`.
    pub fn promoted(self) -> Arithmetic {
        self.max(Int)
    }

    /// The usual arithmetic conversions: the type in which an operator combines values of these two.
    pub fn common(self, other: Arithmetic) -> Arithmetic {
        match (self, other) {
            // A `long` cannot hold every `unsigned`.
            (Long, Unsigned) | (Unsigned, Long) => UnsignedLong,
            _ => self.max(other).promoted(),
        }
    }

    /// The instruction that converts to `target`, unless the bits stay as they are. A `_Bool` is made by comparing.
    pub fn cast_to(self, target: Arithmetic) -> Option<Op> {
        let widens = target.bits() > self.bits();
        Some(match (self.is_integer(), target.is_integer()) {
            _ if self.ir() == target.ir() => return None,
            (true, true) if !widens => Op::Trunc,
            (true, true) if self.is_signed() => Op::SExt,
            (true, true) => Op::ZExt,
            (true, false) if self.is_signed() => Op::SiToFp,
            (true, false) => Op::UiToFp,
            (false, true) if target.is_signed() => Op::FpToSi,
            (false, true) => Op::FpToUi,
            (false, false) if widens => Op::FpExt,
            (false, false) => Op::FpTrunc,
        })
    }

    pub fn name(self) -> &'static str {
        match self {
            Bool => "_Bool",
            Char => "char",
            SignedChar => "signed char",
            UnsignedChar => "unsigned char",
            Short => "short",
            UnsignedShort => "unsigned short",
            Int => "int",
            Unsigned => "unsigned",
            Long => "long",
            UnsignedLong => "unsigned long",
            LongLong => "long long",
            UnsignedLongLong => "unsigned long long",
            Float => "float",
            Double => "double",
            LongDouble => "long double",
        }
    }
}
