//! The compact form in which a function runs: steps over a frame of numbered 64-bit slots.
//!
//! A frame holds the arguments, then the variables, the results of instructions, and the function's constants,
//! so every operand is a slot. Each holds its value's encoding, as `ir::eval` wants it. A vector or an
//! aggregate takes a slot for each of its scalars, so steps know only scalars.

use std::cell::OnceCell;

use smallvec::{SmallVec, smallvec};

use super::arm::instruction::ArmCode;
use super::slots::Places;
use crate::interp::Stop;
use crate::ir::{FloatPredicate, IntPredicate, Intrinsic, Level, Map, NodeId, Op, Param, Type};

pub type Slot = u32;
/// A position in `Code::steps`.
pub type Target = u32;

pub struct Code {
    pub function: NodeId,
    pub level: Level,
    /// The function's type, unless it is variadic. A call of this very type needs no further check.
    pub fixed_signature: Option<Type>,
    pub steps: Vec<Step>,
    /// The instruction that each step comes from.
    pub origins: Vec<NodeId>,
    /// The bits in each slot of the arguments, and of the variables.
    pub parameter_widths: Vec<u32>,
    pub variable_widths: Vec<u32>,
    /// In a function that uses `va_start`, holds the address of the list of its further arguments.
    pub list: Option<Slot>,
    pub calls_set_jump: bool,
    /// The constant that stands for `undef` and `poison`.
    pub undefined: Option<Slot>,
    /// The constants that are addresses, each with the symbol from which it is reckoned.
    pub addresses: Vec<(Slot, NodeId)>,
    pub first_constant: usize,
    /// The first slot of each argument, variable and result.
    pub homes: Map<NodeId, Slot>,
    pub constants: Vec<u64>,
    pub calls: Vec<Call>,
    pub switches: Vec<Switch>,
    pub computations: Vec<Computation>,
    pub returned_parts: Vec<Places>,
    pub stops: Vec<Stop>,
    pub arm: ArmCode,
    /// Which steps count as an instruction, once somebody has asked.
    pub counted: OnceCell<Vec<bool>>,
}

impl Code {
    pub fn new(function: NodeId) -> Code {
        Code {
            function,
            level: Level::Ir,
            fixed_signature: None,
            steps: Vec::new(),
            origins: Vec::new(),
            parameter_widths: Vec::new(),
            variable_widths: Vec::new(),
            list: None,
            calls_set_jump: false,
            undefined: None,
            addresses: Vec::new(),
            first_constant: 0,
            homes: Map::default(),
            constants: Vec::new(),
            calls: Vec::new(),
            switches: Vec::new(),
            computations: Vec::new(),
            returned_parts: Vec::new(),
            stops: Vec::new(),
            arm: ArmCode::default(),
            counted: OnceCell::new(),
        }
    }

    /// Whether it is called by the AAPCS, and its first slots are ARM's registers.
    #[inline(always)]
    pub fn is_lowered(&self) -> bool {
        self.level != Level::Ir
    }

    pub fn slot_count(&self) -> usize {
        self.first_constant + self.constants.len()
    }

    /// The slots that `step` reads, and the one that it writes.
    pub fn operands(&self, step: Step) -> (SmallVec<[Slot; 4]>, Option<Slot>) {
        use Step::*;
        match step {
            Move { to, from } | Negate { to, from, .. } | Cast { to, from, .. } => (smallvec![from], Some(to)),
            Add32 { to, left, right }
            | Sub32 { to, left, right }
            | Mul32 { to, left, right }
            | Int { to, left, right, .. }
            | Float { to, left, right, .. }
            | IntCompare { to, left, right, .. }
            | FloatCompare { to, left, right, .. } => (smallvec![left, right], Some(to)),
            Select { to, condition, if_true, if_false } => (smallvec![condition, if_true, if_false], Some(to)),
            Allocate { to, count, .. } => (smallvec![count], Some(to)),
            Index { to, base, index, .. } => (smallvec![base, index], Some(to)),
            Load32 { to, address } | Load { to, address, .. } => (smallvec![address], Some(to)),
            Store32 { from, address, .. } | Store { from, address, .. } => (smallvec![from, address], None),
            CopyBytes { destination, source, size } => (smallvec![destination, source, size], None),
            SaveStack { to } => (SmallVec::new(), Some(to)),
            Compute(index) => {
                let computation = &self.computations[index as usize];
                (computation.arguments.clone(), Some(computation.to))
            }
            ReturnParts(index) => (self.returned_parts[index as usize].clone(), None),
            Branch { condition: from, .. } | Return(from) | RestoreStack { from } => (smallvec![from], None),
            Switch(index) => (smallvec![self.switches[index as usize].value], None),
            Call(index) => {
                let call = &self.calls[index as usize];
                (call.arguments.iter().map(|&(_, slot)| slot).chain([call.callee]).collect(), Some(call.to))
            }
            Jump(_) | Stop(_) | Arm => (SmallVec::new(), None),
        }
    }
}

/// `Add32` and its kin are the commonest cases of `Int`, `Load` and `Store`, with less left to decide at run time.
#[derive(Clone, Copy)]
pub enum Step {
    Move {
        to: Slot,
        from: Slot,
    },
    Add32 {
        to: Slot,
        left: Slot,
        right: Slot,
    },
    Sub32 {
        to: Slot,
        left: Slot,
        right: Slot,
    },
    Mul32 {
        to: Slot,
        left: Slot,
        right: Slot,
    },
    Int {
        op: Op,
        width: u8,
        to: Slot,
        left: Slot,
        right: Slot,
    },
    Float {
        op: Op,
        ty: Type,
        to: Slot,
        left: Slot,
        right: Slot,
    },
    Negate {
        ty: Type,
        to: Slot,
        from: Slot,
    },
    IntCompare {
        predicate: IntPredicate,
        width: u8,
        to: Slot,
        left: Slot,
        right: Slot,
    },
    FloatCompare {
        predicate: FloatPredicate,
        ty: Type,
        to: Slot,
        left: Slot,
        right: Slot,
    },
    Cast {
        op: Op,
        types: [Type; 2],
        to: Slot,
        from: Slot,
    },
    Select {
        to: Slot,
        condition: Slot,
        if_true: Slot,
        if_false: Slot,
    },
    Allocate {
        align_log2: u8,
        to: Slot,
        count: Slot,
        size: Slot,
    },
    /// `base + index * stride`, where the index is a signed number of `width` bits.
    Index {
        width: u8,
        to: Slot,
        base: Slot,
        index: Slot,
        stride: Slot,
    },
    Load32 {
        to: Slot,
        address: Slot,
    },
    Load {
        width: u8,
        to: Slot,
        address: Slot,
    },
    Store32 {
        is_pointer: bool,
        from: Slot,
        address: Slot,
    },
    Store {
        is_pointer: bool,
        width: u8,
        from: Slot,
        address: Slot,
    },
    /// Each of its slots holds an address or a number of bytes.
    CopyBytes {
        destination: Slot,
        source: Slot,
        size: Slot,
    },
    SaveStack {
        to: Slot,
    },
    RestoreStack {
        from: Slot,
    },
    Return(Slot),
    Jump(Target),
    Branch {
        condition: Slot,
        if_true: Target,
        if_false: Target,
    },
    /// These five hold a position in one of `Code`'s tables.
    Switch(u32),
    Call(u32),
    Compute(u32),
    ReturnParts(u32),
    Stop(u32),
    /// The instruction at the same position in `Code::arm`.
    Arm,
}

pub struct Call {
    pub callee: Slot,
    /// The function type that the call assumes.
    pub signature: Type,
    /// How each argument is passed.
    pub params: Vec<Param>,
    /// The scalars of all the arguments.
    pub arguments: Vec<(Type, Slot)>,
    pub result_type: Type,
    /// The same, or `void` if nothing uses the result.
    pub used_result: Type,
    pub result_width: u32,
    /// The first slot of the result.
    pub to: Slot,
}

/// One scalar of the result of a pure intrinsic.
pub struct Computation {
    pub intrinsic: Intrinsic,
    pub is_overflow_flag: bool,
    /// That of the first argument's lanes.
    pub ty: Type,
    pub arguments: Places,
    pub to: Slot,
}

pub struct Switch {
    pub value: Slot,
    /// Sorted.
    pub cases: Vec<(u64, Target)>,
    pub default: Target,
}
