//! The decoded form of an ARM instruction.

use super::registers::{Cell, ZERO};
use crate::interp::ir::code::Target;
use crate::ir::{Condition, Op, Routine};

/// What a lowered function has beside its steps.
#[derive(Default)]
pub struct ArmCode {
    /// One for each step. It is `Instruction::NONE` unless that is `Step::Arm`.
    pub instructions: Vec<Instruction>,
    /// The targets of each jump table, its default first.
    pub tables: Vec<Vec<Target>>,
    pub routines: Vec<Routine>,
    /// Whether it has its own prologue and epilogues, and so answers for `sp`, `lr` and the callee-saved registers.
    pub has_frame: bool,
}

/// Its second operand is `(right << shift) + immediate`, which covers a register, an immediate and a scaled index with
/// no decision at run time.
#[derive(Clone, Copy)]
pub struct Instruction {
    /// An ARM opcode. Where one of those has several forms, the opcode of the DAG that does the same tells them apart.
    pub op: Op,
    /// How many instructions it counts as.
    pub cost: u8,
    pub shift: u8,
    /// The precision of a VFP instruction.
    pub is_double: bool,
    /// Bit n says whether its condition passes when the flags are n.
    pub passes: u16,
    /// The result, or what a store stores.
    pub to: Cell,
    pub left: Cell,
    pub right: Cell,
    /// An addend, a second result, or the flags that it reads.
    pub third: Cell,
    /// Also a branch's target, a set of registers, or a position in one of `ArmCode`'s tables.
    pub immediate: u32,
}

impl Instruction {
    pub const NONE: Instruction = Instruction::new(Op::Opaque);

    pub const fn new(op: Op) -> Instruction {
        let (to, left, right, third) = (ZERO, ZERO, ZERO, ZERO);
        Instruction { op, cost: 0, shift: 0, is_double: false, passes: u16::MAX, to, left, right, third, immediate: 0 }
    }

    pub fn when(self, condition: Condition, flags: Cell) -> Instruction {
        let passes = (0..16).map(|nzcv| u16::from(passes(condition, nzcv)) << nzcv).sum();
        Instruction { passes, third: flags, ..self }
    }
}

/// The table of condition codes in the ARM Architecture Reference Manual.
fn passes(condition: Condition, nzcv: u8) -> bool {
    let [n, z, c, v] = [8, 4, 2, 1].map(|bit| nzcv & bit != 0);
    match condition {
        Condition::Eq => z,
        Condition::Ne => !z,
        Condition::Hs => c,
        Condition::Lo => !c,
        Condition::Mi => n,
        Condition::Pl => !n,
        Condition::Vs => v,
        Condition::Vc => !v,
        Condition::Hi => c && !z,
        Condition::Ls => !c || z,
        Condition::Ge => n == v,
        Condition::Lt => n != v,
        Condition::Gt => !z && n == v,
        Condition::Le => z || n != v,
        Condition::Always => true,
    }
}
