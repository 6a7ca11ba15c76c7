//! How to describe a node that is yet to be made, and where it goes.

use smallvec::SmallVec;

use super::{Detail, Flags, FloatPredicate, IntPredicate, Level, Name, NodeId, Op, Operand, Traits, Type, Value};

/// Where a node goes. A parent keeps each kind of child in a list of its own, chosen by the child's opcode.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Place {
    /// After the last global, or the last function.
    Module,
    StartOf(NodeId),
    EndOf(NodeId),
    Before(NodeId),
    After(NodeId),
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Naming<'a> {
    /// The next free number, if the node has a result to name.
    Automatic,
    Like(&'a str),
    Exactly(&'a str),
    After(NodeId),
    TakenFrom(NodeId),
}

/// A node for `Rewrite::create` to make.
#[derive(Clone, Debug)]
pub struct NewNode<'a> {
    pub(super) traits: Traits,
    pub(super) naming: Naming<'a>,
    pub(super) operands: SmallVec<[Operand; 4]>,
}

impl<'a> NewNode<'a> {
    /// A node with result type `ty`. That of a global, function, slot or `alloca` is `ptr`.
    pub fn new(op: Op, ty: Type) -> Self {
        let traits = Traits { op, ty, name: Name::NONE, flags: Flags::empty(), align_log2: None, detail: Detail::None };
        NewNode { traits, naming: Naming::Automatic, operands: SmallVec::new() }
    }

    /// A node like the one that has `traits`, but with no operands or name yet.
    pub fn like(traits: &Traits) -> Self {
        NewNode { traits: *traits, ..NewNode::new(traits.op, traits.ty) }
    }

    pub fn traits(&self) -> &Traits {
        &self.traits
    }

    pub fn binary(op: Op, ty: Type, left: impl Into<Value>, right: impl Into<Value>) -> Self {
        NewNode::new(op, ty).operands([left.into(), right.into()])
    }

    pub fn icmp(predicate: IntPredicate, left: impl Into<Value>, right: impl Into<Value>) -> Self {
        NewNode::binary(Op::ICmp, Type::I1, left, right).detail(Detail::IntCompare(predicate))
    }

    pub fn fcmp(predicate: FloatPredicate, left: impl Into<Value>, right: impl Into<Value>) -> Self {
        NewNode::binary(Op::FCmp, Type::I1, left, right).detail(Detail::FloatCompare(predicate))
    }

    pub fn store(value: impl Into<Value>, address: impl Into<Value>) -> Self {
        NewNode::binary(Op::Store, Type::VOID, value, address)
    }

    pub fn jump(target: NodeId) -> Self {
        NewNode::new(Op::Br, Type::VOID).operand(target)
    }

    pub fn branch(condition: impl Into<Value>, if_true: NodeId, if_false: NodeId) -> Self {
        NewNode::new(Op::Br, Type::VOID).operands([condition.into(), if_true.into(), if_false.into()])
    }

    pub fn block() -> Self {
        NewNode::new(Op::Block, Type::LABEL)
    }

    pub fn function(signature: Type) -> Self {
        NewNode::new(Op::Function, Type::PTR).detail(Detail::Function { signature, level: Level::Ir })
    }

    pub fn copy(ty: Type, variable: NodeId, source: impl Into<Value>) -> Self {
        NewNode::new(Op::Copy, ty).operand(source.into()).operand(Operand::write(variable))
    }

    pub fn operand(mut self, operand: impl Into<Operand>) -> Self {
        self.operands.push(operand.into());
        self
    }

    pub fn operands<T: Into<Operand>>(mut self, operands: impl IntoIterator<Item = T>) -> Self {
        self.operands.extend(operands.into_iter().map(Into::into));
        self
    }

    pub fn detail(mut self, detail: Detail) -> Self {
        self.traits.detail = detail;
        self
    }

    pub fn flags(mut self, flags: Flags) -> Self {
        self.traits.flags |= flags;
        self
    }

    /// `bytes` is a power of two.
    pub fn aligned(mut self, bytes: Option<u64>) -> Self {
        self.traits.align_log2 = bytes.map(|bytes| bytes.trailing_zeros() as u8);
        self
    }

    /// Names it `wish`, with a number added if that is taken.
    pub fn named(self, wish: &'a str) -> Self {
        NewNode { naming: Naming::Like(wish), ..self }
    }

    /// Gives it the name that the input gave it. The caller knows that no other node in scope has that name.
    pub fn named_exactly(self, name: &'a str) -> Self {
        NewNode { naming: Naming::Exactly(name), ..self }
    }

    /// Gives it the stem of `other`'s name, with a new number.
    pub fn named_after(self, other: NodeId) -> Self {
        NewNode { naming: Naming::After(other), ..self }
    }

    /// Gives it the very name of `other`, which it replaces in this rewrite.
    pub fn taking_name_of(self, other: NodeId) -> Self {
        NewNode { naming: Naming::TakenFrom(other), ..self }
    }
}
