//! Where ARM's registers are among the slots of a frame, and what a call does to them.

use crate::interp::ir::code::Slot;
use crate::ir::Register;

/// One half of a slot. A single-precision register may be either half. Anything else is named by its low half.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Cell(u32);

/// r0 to r15 are slots 0 to 15, and d0 to d15 follow.
pub const FIRST_DOUBLE: usize = 16;
pub const SP: Cell = Cell::of(Register::SP);
pub const LR: Cell = Cell::of(Register::LR);
pub const PC: Cell = Cell::of(Register::PC);
/// N, Z, C and V, from bit 3 down to bit 0.
pub const FLAGS: Cell = Cell::at(32);
/// The rest are not ARM's. An immediate operand is added to this one.
pub const ZERO: Cell = Cell::at(33);
pub const SP_AT_ENTRY: Cell = Cell::at(34);
/// Holds an operand on its way from the shifter.
pub const SHIFTED: Cell = Cell::at(35);
pub const REGISTER_SLOTS: usize = 36;

impl Cell {
    pub const fn at(slot: Slot) -> Cell {
        Cell(2 * slot)
    }

    pub const fn of(register: Register) -> Cell {
        match register {
            Register::Core(number) => Cell::at(number as Slot),
            Register::Single(number) => Cell(2 * FIRST_DOUBLE as u32 + number as u32),
            Register::Double(number) => Cell::at(FIRST_DOUBLE as Slot + number as Slot),
            Register::Flags => FLAGS,
        }
    }

    #[inline(always)]
    pub const fn slot(self) -> usize {
        (self.0 / 2) as usize
    }

    #[inline(always)]
    pub fn half(self, slots: &[u64]) -> u32 {
        (slots[self.slot()] >> (self.0 % 2 * 32)) as u32
    }

    #[inline(always)]
    pub fn set_half(self, slots: &mut [u64], bits: u32) {
        let (slot, shift) = (&mut slots[self.slot()], self.0 % 2 * 32);
        *slot = *slot & !(0xffff_ffff << shift) | u64::from(bits) << shift;
    }
}

pub type Registers = [u64; REGISTER_SLOTS];

/// What a register holds when the program has no right to expect anything of it. Each has its own, none is an address
/// in use, and no compare sets all four flags.
pub const JUNK: Registers = {
    let (mut junk, mut slot) = ([0; REGISTER_SLOTS], 0);
    while slot < FLAGS.slot() {
        let word = 0xdead_0051 + 0x100 * slot as u64;
        junk[slot] = if slot < FIRST_DOUBLE { word } else { word << 32 | (word + 0x80) };
        slot += 1;
    }
    junk[FLAGS.slot()] = 0b1111;
    junk
};

pub trait RegisterFile {
    fn read(&self, register: Register) -> u64;
    /// Bits that do not fit are dropped.
    fn write(&mut self, register: Register, bits: u64);
    /// Fills the caller-saved registers with junk: r0 to r3, ip, lr, d0 to d7 and the flags.
    fn clobber(&mut self);
    /// A callee-saved register, of r4 to r11 and d8 to d15, that is not as it was `before`.
    fn changed_since(&self, before: &Registers) -> Option<Register>;
}

impl RegisterFile for Registers {
    #[inline]
    fn read(&self, register: Register) -> u64 {
        match register {
            Register::Double(_) => self[Cell::of(register).slot()],
            _ => Cell::of(register).half(self).into(),
        }
    }

    #[inline]
    fn write(&mut self, register: Register, bits: u64) {
        match register {
            Register::Double(_) => self[Cell::of(register).slot()] = bits,
            _ => Cell::of(register).set_half(self, bits as u32),
        }
    }

    #[inline]
    fn clobber(&mut self) {
        self[..4].copy_from_slice(&JUNK[..4]);
        self[FIRST_DOUBLE..][..8].copy_from_slice(&JUNK[FIRST_DOUBLE..][..8]);
        for cell in [Cell::of(Register::IP), LR, FLAGS] {
            self[cell.slot()] = JUNK[cell.slot()];
        }
    }

    #[inline]
    fn changed_since(&self, before: &Registers) -> Option<Register> {
        let difference = |first: usize| (first..first + 8).fold(0, |all, slot| all | (self[slot] ^ before[slot]));
        if difference(4) | difference(FIRST_DOUBLE + 8) == 0 {
            return None;
        }
        let mut saved = (4..12).map(Register::Core).chain((8..16).map(Register::Double));
        saved.find(|&register| self.read(register) != before.read(register))
    }
}

/// Some of r0 to r15 and s0 to s15, as a bit for each of their `Register::units`.
#[derive(Clone, Copy)]
pub struct RegisterSet(pub u32);

impl RegisterSet {
    pub fn of(registers: impl IntoIterator<Item = Register>) -> RegisterSet {
        let units = registers.into_iter().flat_map(Register::units);
        RegisterSet(units.fold(0, |set, unit| set | 1u32.unbounded_shl(unit as u32)))
    }

    #[inline]
    pub fn iter(self) -> impl Iterator<Item = Register> {
        bits(self.0).map(|unit| if unit < 16 { Register::Core(unit as u8) } else { Register::Single(unit as u8 - 16) })
    }
}

/// The positions of the ones in `mask`, lowest first.
#[inline(always)]
pub fn bits(mut mask: u32) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lowest = (mask != 0).then(|| mask.trailing_zeros() as usize);
        mask &= mask.wrapping_sub(1);
        lowest
    })
}
