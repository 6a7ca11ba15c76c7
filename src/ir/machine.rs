//! What machine nodes carry beside their operands: registers, conditions, shifts and frame slots.

use std::fmt;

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

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ShiftKind {
    Lsl,
    Lsr,
    Asr,
}

impl fmt::Display for Shift {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{} #{}", ["lsl", "lsr", "asr"][self.kind as usize], self.amount)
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

/// What the back end calls where ARM has no instruction. All but `fmod` are in the Run-time ABI for Arm, whose
/// reserved names a program's own `memset` cannot clash with.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Routine {
    /// `(address, length, byte)`, unlike C's.
    Memset,
    Memcpy,
    Memmove,
    SignedDivide,
    UnsignedDivide,
    FloatRemainder,
    DoubleRemainder,
}

impl Routine {
    pub fn symbol(self) -> &'static str {
        match self {
            Routine::Memset => "__aeabi_memset",
            Routine::Memcpy => "__aeabi_memcpy",
            Routine::Memmove => "__aeabi_memmove",
            Routine::SignedDivide => "__aeabi_idiv",
            Routine::UnsignedDivide => "__aeabi_uidiv",
            Routine::FloatRemainder => "fmodf",
            Routine::DoubleRemainder => "fmod",
        }
    }
}
