//! What a node is made of.

use std::fmt;
use std::num::NonZeroU32;

use super::{
    Condition, Const, FloatPredicate, FrameSlot, IntPredicate, Intrinsic, Name, Op, Register, Shift, Text, Type,
    sign_extend,
};
use crate::source::Diagnostic;

/// A node's number, counted from 1 in order of creation across the module. It is never reused.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct NodeId(NonZeroU32);

impl NodeId {
    pub fn from_number(number: u32) -> Option<NodeId> {
        NonZeroU32::new(number).map(NodeId)
    }

    pub fn number(self) -> u32 {
        self.0.get()
    }

    /// The node's position in a table of all nodes.
    pub fn index(self) -> usize {
        self.0.get() as usize - 1
    }
}

impl fmt::Display for NodeId {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "#{}", self.0)
    }
}

impl fmt::Debug for NodeId {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, out)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Value {
    /// A node's first result; or the block, variable or address that the node stands for.
    Node(NodeId),
    /// A later result of a node that has several. The first is `Node`, so the number is at least 1.
    Result(NodeId, u8),
    /// A node's effect, which in the selection DAG orders it before its users.
    Chain(NodeId),
    Const(Const),
}

impl Value {
    pub fn i32(value: i32) -> Value {
        Const::i32(value).into()
    }

    pub fn int(ty: Type, value: i64) -> Value {
        Const::int(ty, value).into()
    }

    /// Result `index` of `node`, counted from 0.
    pub fn result(node: NodeId, index: usize) -> Value {
        if index == 0 { Value::Node(node) } else { Value::Result(node, index as u8) }
    }

    /// The node whose use list holds the uses of this value.
    pub fn node(self) -> Option<NodeId> {
        match self {
            Value::Node(node) | Value::Result(node, _) | Value::Chain(node) => Some(node),
            Value::Const(_) => None,
        }
    }

    pub fn constant(self) -> Option<Const> {
        match self {
            Value::Const(constant) => Some(constant),
            _ => None,
        }
    }

    /// An integer constant, read as signed: `i1 true` is -1.
    pub fn signed(self) -> Option<i64> {
        match self {
            Value::Const(Const::Int { ty, bits }) => Some(sign_extend(bits, ty.int_bits()?)),
            _ => None,
        }
    }

    /// An integer constant, read as unsigned.
    pub fn unsigned(self) -> Option<u64> {
        match self {
            Value::Const(Const::Int { bits, .. }) => Some(bits),
            _ => None,
        }
    }

    pub fn is_chain(self) -> bool {
        matches!(self, Value::Chain(_))
    }
}

impl From<NodeId> for Value {
    fn from(node: NodeId) -> Value {
        Value::Node(node)
    }
}

impl From<Const> for Value {
    fn from(constant: Const) -> Value {
        Value::Const(constant)
    }
}

/// Operands that the opcode table lists come first. Chains, written variables and implicit registers follow them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Operand {
    pub value: Value,
    pub role: Role,
    /// The register in which the calling convention wants the value.
    pub pinned: Option<Register>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Role {
    Read,
    /// The node assigns its result to this variable.
    Write,
    /// A register that the assembly does not name: the arguments of a call, or the flags.
    ImplicitRead,
    ImplicitWrite,
}

impl Role {
    pub fn writes(self) -> bool {
        matches!(self, Role::Write | Role::ImplicitWrite)
    }
}

impl Operand {
    pub fn new(value: impl Into<Value>, role: Role) -> Operand {
        Operand { value: value.into(), role, pinned: None }
    }

    pub fn write(variable: NodeId) -> Operand {
        Operand::new(variable, Role::Write)
    }

    pub fn pinned(value: Value, register: Register) -> Operand {
        Operand { value, role: Role::Read, pinned: Some(register) }
    }

    /// Whether this is one of the operands that the opcode table lists.
    pub fn is_input(self) -> bool {
        self.role == Role::Read && !self.value.is_chain()
    }
}

impl<T: Into<Value>> From<T> for Operand {
    fn from(value: T) -> Operand {
        Operand::new(value, Role::Read)
    }
}

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct Flags: u32 {
        const NUW = 1;
        const NSW = 1 << 1;
        const EXACT = 1 << 2;
        const INBOUNDS = 1 << 3;
        const VOLATILE = 1 << 4;
        /// A global that is never written.
        const CONSTANT = 1 << 5;
        /// A global or function that the linker does not see.
        const INTERNAL = 1 << 6;
        /// A variable that stands for a register itself, and not for a value that was given one.
        const PHYSICAL = 1 << 7;
        /// A load or store that also leaves its address in its base's register, which is its last result.
        const PRE_INDEXED = 1 << 8;
        /// The same, but it uses the base as it was, and adds the offset afterwards.
        const POST_INDEXED = 1 << 9;
        /// An ARM instruction that does nothing unless its condition holds. It reads the flags, and all that it writes.
        const PREDICATED = 1 << 10;
        /// A block that runs before the prologue, and so leaves the stack and the saved registers alone.
        const FRAMELESS = 1 << 11;
        /// A definition that gives way to another of its name when the program is linked.
        const WEAK = 1 << 12;
        /// A slot that the register allocator made.
        const SPILL = 1 << 13;
        /// A function that a pass gave up on. It may be half lowered, so it must not run.
        const REFUSED = 1 << 14;
        /// A function in machine code that has its prologue and epilogues.
        const HAS_FRAME = 1 << 15;

        /// A function that reads no memory but its own frame.
        const READS_NOTHING = 1 << 16;
        /// A function that writes no memory but its own frame, and does no input or output.
        const WRITES_NOTHING = 1 << 17;
        /// A function that reaches the program's memory only through its pointer arguments. It may do input and output.
        const ONLY_THROUGH_ARGUMENTS = 1 << 18;
        /// A function that always comes back to its caller.
        const WILL_RETURN = 1 << 19;
        /// A function that is never active twice at once.
        const NO_RECURSE = 1 << 20;
        /// A function that keeps no copy of any pointer argument, and returns none.
        const NO_CAPTURE = 1 << 21;
        const NO_INLINE = 1 << 22;
        const ALWAYS_INLINE = 1 << 23;
        /// An internal function or global that stays in the module as it is, even when nothing uses it.
        const KEPT = 1 << 24;

        /// A global that no function's pointer argument ever points into.
        const NEVER_PASSED = 1 << 30;
    }
}

/// Which vocabulary a function is in, and so what the order within its blocks means.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Level {
    Ir,
    /// Only data and chain edges order a block.
    Dag,
    Machine,
}

/// The one further fact that some opcodes carry; the opcode table says which.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Detail {
    None,
    Type(Type),
    IntCompare(IntPredicate),
    FloatCompare(FloatPredicate),
    Function {
        signature: Type,
        level: Level,
    },
    Intrinsic(Intrinsic),
    Register(Register),
    Slot(FrameSlot),
    Machine {
        condition: Condition,
        shift: Option<Shift>,
    },
    /// An index for `Graph::opaque_line`.
    Opaque(u32),
    /// A line of another compiler's dump, with a hole for each operand. All that its opcode says is whether it is a
    /// phi or ends a block, so no pass, verifier or interpreter may be given it.
    Verbatim {
        text: Text,
        mnemonic: Text,
    },
}

/// What an opaque node stands for.
#[derive(Clone, Debug)]
pub struct OpaqueLine {
    /// As written, from after the result's name.
    pub text: String,
    /// Why it is not understood.
    pub why: Diagnostic,
}

/// All of a node but its operands and its place.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Traits {
    pub op: Op,
    pub ty: Type,
    pub name: Name,
    pub flags: Flags,
    /// The base-2 logarithm of the alignment, where the input states one.
    pub align_log2: Option<u8>,
    pub detail: Detail,
}

impl Traits {
    pub fn align(&self) -> Option<u64> {
        self.align_log2.map(|log2| 1 << log2)
    }

    pub fn condition(&self) -> Condition {
        match self.detail {
            Detail::Machine { condition, .. } => condition,
            _ => Condition::Always,
        }
    }

    pub fn shift(&self) -> Option<Shift> {
        match self.detail {
            Detail::Machine { shift, .. } => shift,
            _ => None,
        }
    }
}
