//! What machine nodes carry beside their operands: registers, conditions, shifts and frame slots.

use std::fmt;

use super::{Intrinsic, Type};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Register {
    /// r0 to r15.
    Core(u8),
    /// s0 to s31.
    Single(u8),
    /// d0 to d15. Each overlaps two singles: d1 is s2 and s3.
    Double(u8),
    /// The condition flags.
    Flags,
}

impl Register {
    pub const IP: Register = Register::Core(12);
    pub const SP: Register = Register::Core(13);
    pub const LR: Register = Register::Core(14);
    pub const PC: Register = Register::Core(15);
    pub const UNIT_COUNT: usize = 49;

    /// The smallest pieces of storage that make up this register. Two registers overlap if they share a unit.
    pub fn units(self) -> std::ops::Range<usize> {
        let (first, count) = match self {
            Register::Core(number) => (number, 1),
            Register::Single(number) => (16 + number, 1),
            Register::Double(number) => (16 + 2 * number, 2),
            Register::Flags => (48, 1),
        };
        usize::from(first)..usize::from(first + count)
    }
}

impl fmt::Display for Register {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Register::Core(number @ 12..) => out.write_str(["ip", "sp", "lr", "pc"][usize::from(number - 12)]),
            Register::Core(number) => write!(out, "r{number}"),
            Register::Single(number) => write!(out, "s{number}"),
            Register::Double(number) => write!(out, "d{number}"),
            Register::Flags => out.write_str("cpsr"),
        }
    }
}

/// The predicate of an ARM instruction, in the order of its encoding, where each stands beside its negation.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Condition {
    Eq,
    Ne,
    Hs,
    Lo,
    Mi,
    Pl,
    Vs,
    Vc,
    Hi,
    Ls,
    Ge,
    Lt,
    Gt,
    Le,
    #[default]
    Always,
}

impl Condition {
    pub fn suffix(self) -> &'static str {
        ["eq", "ne", "hs", "lo", "mi", "pl", "vs", "vc", "hi", "ls", "ge", "lt", "gt", "le", ""][self as usize]
    }

    pub fn negated(self) -> Condition {
        use Condition::*;
        [Ne, Eq, Lo, Hs, Pl, Mi, Vc, Vs, Ls, Hi, Lt, Ge, Le, Gt][self as usize]
    }
}

/// The shift that ARM applies, for free, to an instruction's last register operand.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Shift {
    pub kind: ShiftKind,
    pub amount: u8,
}

impl Shift {
    /// The amount of a shift by a register, which is the instruction's third operand.
    pub const BY_REGISTER: u8 = 0;
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ShiftKind {
    Lsl,
    Lsr,
    Asr,
    Ror,
}

impl fmt::Display for Shift {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(["lsl", "lsr", "asr", "ror"][self.kind as usize])?;
        if self.amount == Shift::BY_REGISTER { Ok(()) } else { write!(out, " #{}", self.amount) }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct FrameSlot {
    pub area: FrameArea,
    pub size: u32,
    /// From the start of the area.
    pub offset: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum FrameArea {
    /// An argument on the caller's stack.
    Incoming,
    /// Arguments whose address is taken. The area starts 16 bytes below the caller's `sp`, so that r0 to r3 have
    /// homes just before the arguments on the stack.
    ArgumentList,
    /// A local or a spill that frame lowering has yet to place.
    Unplaced,
    /// Placed, with its offset from `sp` as the prologue leaves it.
    Placed,
    /// Stack arguments for calls, which start at `sp`.
    Outgoing,
}

/// What the back end calls where ARM has no instruction. All but those of libm are in the Run-time ABI for Arm, whose
/// reserved names a program's own `memset` cannot clash with.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Routine {
    /// `(address, length, byte)`, unlike C's.
    Memset,
    Memcpy,
    Memmove,
    SignedDivide,
    UnsignedDivide,
    SignedDivideLong,
    UnsignedDivideLong,
    LongToFloat,
    LongToDouble,
    UnsignedLongToFloat,
    UnsignedLongToDouble,
    FloatToLong,
    DoubleToLong,
    FloatToUnsignedLong,
    DoubleToUnsignedLong,
    FloatRemainder,
    DoubleRemainder,
    /// The function of libm that does what an intrinsic does, on `float` or on `double`.
    Math(Intrinsic, Type),
}

impl Routine {
    pub fn symbol(self) -> &'static str {
        match self {
            Routine::Memset => "__aeabi_memset",
            Routine::Memcpy => "__aeabi_memcpy",
            Routine::Memmove => "__aeabi_memmove",
            Routine::SignedDivide => "__aeabi_idiv",
            Routine::UnsignedDivide => "__aeabi_uidiv",
            Routine::SignedDivideLong => "__aeabi_ldivmod",
            Routine::UnsignedDivideLong => "__aeabi_uldivmod",
            Routine::LongToFloat => "__aeabi_l2f",
            Routine::LongToDouble => "__aeabi_l2d",
            Routine::UnsignedLongToFloat => "__aeabi_ul2f",
            Routine::UnsignedLongToDouble => "__aeabi_ul2d",
            Routine::FloatToLong => "__aeabi_f2lz",
            Routine::DoubleToLong => "__aeabi_d2lz",
            Routine::FloatToUnsignedLong => "__aeabi_f2ulz",
            Routine::DoubleToUnsignedLong => "__aeabi_d2ulz",
            Routine::FloatRemainder => "fmodf",
            Routine::DoubleRemainder => "fmod",
            Routine::Math(intrinsic, ty) => {
                let (_, name) = LIBM.iter().find(|row| row.0 == intrinsic).expect("libm has this function");
                if ty == Type::FLOAT { name } else { &name[..name.len() - 1] }
            }
        }
    }

    /// Whether `symbol` is, or is reserved for, the name of a routine.
    pub fn might_be_called(symbol: &str) -> bool {
        let mut names = LIBM.iter().map(|row| row.1).chain(["fmodf"]);
        symbol.starts_with("__aeabi_") || names.any(|name| name == symbol || name.strip_suffix('f') == Some(symbol))
    }

    /// Whether it takes and gives floats in core registers, as the Run-time ABI's helpers do even under hard-float.
    pub fn is_soft_float(self) -> bool {
        self.symbol().starts_with("__aeabi_")
    }
}

/// Each intrinsic's function on `float`. That on `double` has no `f`.
const LIBM: &[(Intrinsic, &str)] = &[
    (Intrinsic::Fma, "fmaf"),
    (Intrinsic::MinNum, "fminf"),
    (Intrinsic::MaxNum, "fmaxf"),
    (Intrinsic::Floor, "floorf"),
    (Intrinsic::Ceil, "ceilf"),
    (Intrinsic::Trunc, "truncf"),
    (Intrinsic::Round, "roundf"),
    (Intrinsic::Rint, "rintf"),
    (Intrinsic::NearbyInt, "nearbyintf"),
    (Intrinsic::Sin, "sinf"),
    (Intrinsic::Cos, "cosf"),
    (Intrinsic::Tan, "tanf"),
    (Intrinsic::Exp, "expf"),
    (Intrinsic::Exp2, "exp2f"),
    (Intrinsic::Log, "logf"),
    (Intrinsic::Log2, "log2f"),
    (Intrinsic::Log10, "log10f"),
    (Intrinsic::Pow, "powf"),
    (Intrinsic::Ldexp, "ldexpf"),
];
