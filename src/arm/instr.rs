//! A description of ARM instructions to be made, and how to get any constant or address into a register.

use super::encoding;
use crate::ir::{
    Condition, Const, Detail, Flags, FrameArea, Graph, Map, NewNode, NodeId, Op, Operand, Place, Register, Rewrite,
    Shift, Type, Value,
};

/// One instruction, with any that only serve it.
#[derive(Clone, Debug)]
pub struct Instr {
    pub op: Op,
    pub ty: Type,
    pub inputs: Vec<(Input, Option<Register>)>,
    pub condition: Condition,
    pub shift: Option<Shift>,
}

#[derive(Clone, Debug)]
pub enum Input {
    /// A value that is already in a register, or that the instruction holds itself: an immediate, label or symbol.
    Ready(Value),
    Made(Instr),
}

impl<T: Into<Value>> From<T> for Input {
    fn from(value: T) -> Input {
        Input::Ready(value.into())
    }
}

impl From<Instr> for Input {
    fn from(instr: Instr) -> Input {
        Input::Made(instr)
    }
}

impl Instr {
    pub fn new(op: Op, ty: Type) -> Instr {
        Instr { op, ty, inputs: Vec::new(), condition: Condition::Always, shift: None }
    }

    pub fn with(self, input: impl Into<Input>) -> Instr {
        self.with_pinned(input.into(), None)
    }

    pub fn with_pinned(mut self, input: Input, register: Option<Register>) -> Instr {
        self.inputs.push((input, register));
        self
    }

    pub fn when(self, condition: Condition) -> Instr {
        Instr { condition, ..self }
    }

    pub fn shifted(self, shift: Option<Shift>) -> Instr {
        Instr { shift, ..self }
    }

    /// Creates the instructions that serve this one just before `before`, and describes this one.
    pub fn prepare(self, rewrite: &mut Rewrite, before: NodeId) -> NewNode<'static> {
        self.prepare_with(&mut |served: Instr| {
            let new = served.prepare(rewrite, before);
            rewrite.create(Place::Before(before), new)
        })
    }

    /// As `prepare`, with `make` to create each instruction that serves this one.
    pub fn prepare_with(self, make: &mut dyn FnMut(Instr) -> NodeId) -> NewNode<'static> {
        let Instr { op, ty, inputs, condition, shift } = self;
        let operands = inputs.into_iter().map(|(input, pinned)| {
            let value = match input {
                Input::Ready(value) => value,
                Input::Made(instr) => make(instr).into(),
            };
            Operand { pinned, ..value.into() }
        });
        NewNode::new(op, ty).operands(operands).detail(Detail::Machine { condition, shift })
    }
}

pub fn constant(value: i32) -> Instr {
    Instr::new(Op::ArmConst, Type::I32).with(Value::i32(value))
}

/// The instructions that put `value` in a register, unless it is the kind of value that is in one already.
pub fn materialise(graph: &Graph, value: Value) -> Option<Instr> {
    let address = |symbol: NodeId| Instr::new(Op::ArmAddress, Type::PTR).with(symbol);
    Some(match value {
        Value::Const(Const::Address { symbol, offset }) => {
            let offset = offset as i32;
            let offset =
                if encoding::is_immediate(offset) { Value::i32(offset).into() } else { constant(offset).into() };
            Instr::new(Op::ArmAdd, Type::PTR).with(address(symbol)).with_pinned(offset, None)
        }
        // Any value will do for an undefined one.
        Value::Const(it) => number(it.ty(), it.bits().unwrap_or(0)),
        Value::Node(node) => match graph.op(node) {
            Op::Global | Op::Function => address(node),
            Op::Slot => Instr::new(Op::ArmAdd, Type::PTR).with(node).with(Value::i32(0)),
            _ => return None,
        },
        _ => return None,
    })
}

fn number(ty: Type, bits: u64) -> Instr {
    let low = constant(bits as i32);
    match ty {
        _ if !ty.is_float() => Instr { ty, ..low },
        _ if encoding::is_float_immediate(ty, bits) => Instr::new(Op::ArmVmov, ty).with(Const::Float { ty, bits }),
        Type::FLOAT => Instr::new(Op::ArmVmov, ty).with(low),
        _ => Instr::new(Op::ArmVmov, ty).with(low).with(constant((bits >> 32) as i32)),
    }
}

/// The load and the store for a value that is `ty` in memory.
pub fn memory_ops(ty: Type) -> (Op, Op) {
    match ty {
        Type::I1 | Type::I8 => (Op::ArmLdrb, Op::ArmStrb),
        Type::I16 => (Op::ArmLdrh, Op::ArmStrh),
        Type::FLOAT | Type::DOUBLE => (Op::ArmVldr, Op::ArmVstr),
        _ => (Op::ArmLdr, Op::ArmStr),
    }
}

/// Whether `node` gives the same result wherever it is put, because it reads no register and no memory that changes.
pub fn is_invariant(graph: &Graph, node: NodeId) -> bool {
    let slot = || graph.made_by(graph.input(node, 0), Op::Slot);
    match graph.op(node) {
        Op::ArmConst | Op::ArmAddress => true,
        Op::ArmVmov => graph.input(node, 0).constant().is_some(),
        Op::ArmAdd => slot().is_some(),
        Op::ArmLdr | Op::ArmVldr => {
            slot().is_some_and(|slot| matches!(graph.detail(slot), Detail::Slot(it) if it.area == FrameArea::Incoming))
        }
        _ => false,
    }
}

/// The variables that stand for physical registers in one function, each made when first needed.
pub struct PhysicalRegisters {
    function: NodeId,
    variables: Map<Register, NodeId>,
}

impl PhysicalRegisters {
    pub fn new(function: NodeId) -> PhysicalRegisters {
        PhysicalRegisters { function, variables: Map::default() }
    }

    pub fn get(&mut self, rewrite: &mut Rewrite, register: Register) -> NodeId {
        *self.variables.entry(register).or_insert_with(|| create_physical(rewrite, self.function, register))
    }
}

/// A new variable of `function` that stands for `register`.
pub fn create_physical(rewrite: &mut Rewrite, function: NodeId, register: Register) -> NodeId {
    let ty = match register {
        Register::Core(_) => Type::I32,
        Register::Single(_) => Type::FLOAT,
        Register::Double(_) => Type::DOUBLE,
        Register::Flags => Type::FLAGS,
    };
    let name = register.to_string();
    let variable = NewNode::new(Op::Variable, ty).detail(Detail::Register(register)).named(&name);
    rewrite.create(Place::EndOf(function), variable.flags(Flags::PHYSICAL))
}
