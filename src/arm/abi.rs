//! The Procedure Call Standard for the Arm Architecture (AAPCS): where arguments go and who keeps which registers.

use std::ops::Range;

use crate::ir::{Register, Type};

/// Where frame lowering builds a large offset. It is allocated only in functions whose frame is too small to have one.
pub const SCRATCH: Register = Register::IP;

/// Points at the slots of a function whose `sp` moves. Other functions use it like any other register.
pub const FRAME_POINTER: Register = Register::Core(11);

pub const STACK_ALIGNMENT: u32 = 8;

/// What r0 to r3 hold. In a `FrameArea::ArgumentList`, the stack arguments come after this many bytes.
pub const REGISTER_BYTES: u32 = 16;

/// Whether a call may change `register`: r0 to r3, ip, lr, d0 to d7 and the flags.
pub fn is_caller_saved(register: Register) -> bool {
    match register {
        Register::Core(number) => number < 4 || register == Register::IP || register == Register::LR,
        Register::Single(number) => number < 16,
        Register::Double(number) => number < 8,
        Register::Flags => true,
    }
}

/// The registers that can hold a value of type `ty`. Those that cost no saving and restoring come first.
pub fn allocatable(ty: Type) -> impl Iterator<Item = Register> + Clone {
    const CORE: [u8; 14] = [0, 1, 2, 3, 12, 14, 4, 5, 6, 7, 8, 9, 10, 11];
    let (make, count): (fn(u8) -> Register, u8) = match ty {
        Type::FLOAT => (Register::Single, 32),
        Type::DOUBLE => (Register::Double, 16),
        _ => (|index| Register::Core(CORE[usize::from(index)]), CORE.len() as u8),
    };
    (0..count).map(make)
}

/// Where a call leaves results of these types: each in the first free register of its kind, from r0, s0 or d0.
pub fn result_registers(types: impl IntoIterator<Item = Type>) -> Option<Vec<Register>> {
    let mut convention = Arguments::default();
    types.into_iter().map(|ty| convention.place(ty).register()).collect()
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Location {
    Register(Register),
    /// At this offset from the caller's `sp`.
    Stack(u32),
}

impl Location {
    pub fn register(self) -> Option<Register> {
        match self {
            Location::Register(register) => Some(register),
            Location::Stack(_) => None,
        }
    }
}

/// Values of one type that travel side by side: words, floats or doubles.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Run {
    pub unit: Type,
    pub count: u32,
    /// In bytes. It holds for registers too: at 8 a run starts in an even one, and at 16 in an even d register.
    pub align: u32,
}

impl Run {
    fn unit_bytes(self) -> u32 {
        if self.unit == Type::DOUBLE { 8 } else { 4 }
    }
}

/// Deals out locations to a call's arguments, in order. The rules' numbers are those of the AAPCS.
#[derive(Default)]
pub struct Arguments {
    next_core: u32,
    /// One bit for each of s0 to s15.
    taken_singles: u32,
    pub stack_bytes: u32,
}

impl Arguments {
    /// Places one word, float or double.
    pub fn place(&mut self, unit: Type) -> Location {
        self.place_run(Run { unit, count: 1, align: if unit == Type::DOUBLE { 8 } else { 4 } })[0]
    }

    pub fn place_run(&mut self, run: Run) -> Vec<Location> {
        let (registers, stack) = self.deal(run);
        let on_stack = stack.step_by(run.unit_bytes() as usize).map(Location::Stack);
        registers.into_iter().map(Location::Register).chain(on_stack).collect()
    }

    /// The registers for the start of `run`, and the bytes of stack for the rest.
    pub fn deal(&mut self, run: Run) -> (Vec<Register>, Range<u32>) {
        let registers = if run.unit.is_float() { self.in_vfp(run) } else { self.in_core(run) };
        let left = (run.count - registers.len() as u32) * run.unit_bytes();
        if left > 0 {
            self.stack_bytes = self.stack_bytes.next_multiple_of(run.align.min(STACK_ALIGNMENT)) + left;
        }
        (registers, self.stack_bytes - left..self.stack_bytes)
    }

    /// Where the next word would go, as an offset into a `FrameArea::ArgumentList`.
    pub fn next_in_list(&self) -> u32 {
        4 * self.next_core + self.stack_bytes
    }

    /// C.1 and C.2: the lowest registers that are free, so a float fills the gap that aligning a double left. A run
    /// is never split, and once one has gone to the stack no gap is filled any more.
    fn in_vfp(&mut self, run: Run) -> Vec<Register> {
        let singles = run.count * run.unit_bytes() / 4;
        let mask = |first: u32| ((1 << singles) - 1) << first;
        let mut starts = (0..=16 - singles).step_by(run.align as usize / 4);
        let Some(first) = starts.find(|&first| self.taken_singles & mask(first) == 0) else {
            self.taken_singles = u32::MAX;
            return Vec::new();
        };
        self.taken_singles |= mask(first);
        let register = |index: u32| match run.unit {
            Type::DOUBLE => Register::Double((first / 2 + index) as u8),
            _ => Register::Single((first + index) as u8),
        };
        (0..run.count).map(register).collect()
    }

    /// C.3 to C.6: a run may be split between the last registers and the stack, but only while the stack is empty,
    /// so that the callee can make it whole by storing those registers just below the rest.
    fn in_core(&mut self, run: Run) -> Vec<Register> {
        let first = self.next_core.next_multiple_of(run.align.min(STACK_ALIGNMENT) / 4);
        self.next_core = (first + run.count).min(4);
        let may_start = first + run.count <= 4 || self.stack_bytes == 0;
        (first..self.next_core).filter(|_| may_start).map(|number| Register::Core(number as u8)).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::{Arguments, Location, Run};
    use crate::ir::Type;

    const WORD: Run = words(1, 4);
    const LONG: Run = words(2, 8);
    const FLOAT: Run = floats(1);
    const DOUBLE: Run = doubles(1);
    const QUAD: Run = Run { unit: Type::DOUBLE, count: 2, align: 16 };

    const fn words(count: u32, align: u32) -> Run {
        Run { unit: Type::I32, count, align }
    }

    const fn floats(count: u32) -> Run {
        Run { unit: Type::FLOAT, count, align: 4 }
    }

    const fn doubles(count: u32) -> Run {
        Run { unit: Type::DOUBLE, count, align: 8 }
    }

    #[track_caller]
    fn check(runs: &[Run], expected: &str) {
        let mut arguments = Arguments::default();
        let show = |location: Location| match location {
            Location::Register(register) => register.to_string(),
            Location::Stack(offset) => format!("+{offset}"),
        };
        let place = |&run: &Run| arguments.place_run(run).into_iter().map(show).collect::<Vec<_>>().join(" ");
        assert_eq!(runs.iter().map(place).collect::<Vec<_>>().join(", "), expected);
    }

    #[test]
    fn floats_fill_gaps_until_one_goes_to_the_stack() {
        check(&[FLOAT, DOUBLE, FLOAT, WORD], "s0, d1, s1, r0");
        check(&[FLOAT, DOUBLE, floats(2), FLOAT], "s0, d1, s4 s5, s1");
        check(&[FLOAT, QUAD, DOUBLE], "s0, d2 d3, d1");
        check(&[FLOAT, doubles(4), doubles(4), FLOAT], "s0, d1 d2 d3 d4, +0 +8 +16 +24, +32");
    }

    #[test]
    fn pairs_start_at_even_registers_and_leave_no_gap_to_fill() {
        check(&[WORD, LONG, WORD, LONG], "r0, r2 r3, +0, +8 +12");
        check(&[words(3, 4), LONG, WORD], "r0 r1 r2, +0 +4, +8");
    }

    #[test]
    fn words_are_split_only_while_the_stack_is_empty() {
        check(&[WORD, words(4, 4), WORD], "r0, r1 r2 r3 +0, +4");
        check(&[WORD, words(4, 8)], "r0, r2 r3 +0 +4");
        let full = "d0 d1 d2 d3, d4 d5 d6 d7, +0, r0 r1, +4 +8 +12, +16";
        check(&[doubles(4), doubles(4), FLOAT, words(2, 4), words(3, 4), WORD], full);
    }
}
