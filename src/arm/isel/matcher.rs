//! The pieces that patterns are built from: operands, addressing modes and conditions.

use crate::arm::encoding;
use crate::arm::instr::{Input, Instr, materialise};
use crate::ir::{Condition, Detail, FloatPredicate, Graph, IntPredicate, NodeId, Op, Shift, ShiftKind, Type, Value};

/// One attempt to match a pattern at `root`.
pub struct Matcher<'g> {
    pub graph: &'g Graph,
    pub root: NodeId,
    /// The other nodes whose work the match does, each before its own operands.
    pub covered: Vec<NodeId>,
}

/// An integer constant as a machine word.
pub fn word(value: Value) -> Option<i32> {
    value.constant().filter(|constant| !constant.ty().is_float())?.bits().map(|bits| bits as i32)
}

pub fn immediate(value: i32) -> Option<Input> {
    encoding::is_immediate(value).then(|| Value::i32(value).into())
}

impl<'g> Matcher<'g> {
    pub fn new(graph: &'g Graph, root: NodeId) -> Self {
        Matcher { graph, root, covered: Vec::new() }
    }

    pub fn op(&self) -> Op {
        self.graph.op(self.root)
    }

    pub fn input(&self, index: usize) -> Value {
        self.graph.input(self.root, index)
    }

    /// An instruction with the root's result type.
    pub fn instr(&self, op: Op) -> Instr {
        Instr::new(op, self.graph.ty(self.root))
    }

    /// The root's two operands: as they are, then swapped if it commutes.
    pub fn orders(&self) -> impl Iterator<Item = (Value, Value)> + use<> {
        let (x, y) = (self.input(0), self.input(1));
        std::iter::once((x, y)).chain(self.op().commutes().then_some((y, x)))
    }

    pub fn register(&self, value: Value) -> Input {
        materialise(self.graph, value).map_or(value.into(), Input::Made)
    }

    pub fn register_input(&self, index: usize) -> Input {
        self.register(self.input(index))
    }

    /// The operands of the `op` behind `value`. It must be in the root's block, or its work might move into a loop.
    pub fn nearby(&self, value: Value, op: Op) -> Option<(NodeId, Value, Value)> {
        let node =
            self.graph.made_by(value, op).filter(|&node| self.graph.parent(node) == self.graph.parent(self.root))?;
        Some((node, self.graph.input(node, 0), self.graph.input(node, 1)))
    }

    /// As `nearby`, for work that is too dear to do twice: the root must be its only user.
    pub fn swallow(&mut self, value: Value, op: Op) -> Option<(Value, Value)> {
        let (node, x, y) = self.nearby(value, op).filter(|&(node, ..)| self.graph.has_one_use(node))?;
        self.covered.push(node);
        Some((x, y))
    }

    /// The load behind `value`, if nothing else reads its result. The match takes over its place in the chain.
    pub fn swallow_load(&mut self, value: Value) -> Option<NodeId> {
        let (graph, block) = (self.graph, self.graph.parent(self.root));
        let has_one_reader = |load: NodeId| graph.uses(load).filter(|it| it.operand.is_input()).nth(1).is_none();
        let load =
            graph.made_by(value, Op::Load).filter(|&load| graph.parent(load) == block && has_one_reader(load))?;
        self.covered.push(load);
        Some(load)
    }

    /// `value` as a register shifted by a constant.
    pub fn shifted(&mut self, value: Value) -> Option<(Input, Shift)> {
        let kinds = [(Op::Shl, ShiftKind::Lsl), (Op::LShr, ShiftKind::Lsr), (Op::AShr, ShiftKind::Asr)];
        let ((node, x, amount), kind) =
            kinds.into_iter().find_map(|(op, kind)| Some((self.nearby(value, op)?, kind)))?;
        let amount = word(amount).filter(|amount| (1..32).contains(amount))? as u8;
        self.covered.push(node);
        Some((self.register(x), Shift { kind, amount }))
    }

    /// An immediate if `value` fits one, or else a register.
    pub fn register_or_immediate(&self, value: Value) -> Input {
        word(value).and_then(immediate).unwrap_or_else(|| self.register(value))
    }

    /// The base of an address: a register, or a frame slot, which will become an offset from `sp`.
    pub fn base(&self, value: Value) -> Input {
        self.graph.made_by(value, Op::Slot).map_or_else(|| self.register(value), Input::from)
    }

    /// `address` as a base and a constant that the load or store `op` can add to it.
    pub fn base_and_offset(&mut self, op: Op, address: Value) -> Option<(Input, i32)> {
        let sum = self.graph.made_by(address, Op::Add)?;
        let (base, offset) = (self.graph.input(sum, 0), word(self.graph.input(sum, 1))?);
        // Frame lowering deals with a slot's offset, however large.
        (encoding::is_offset(op, offset) || self.graph.made_by(base, Op::Slot).is_some()).then(|| {
            self.covered.push(sum);
            (self.base(base), offset)
        })
    }

    /// Sets the flags so that the returned condition holds exactly when `value` is true.
    ///
    /// Flags do not survive other compares or calls, so each user of a comparison makes it anew.
    pub fn test(&mut self, value: Value) -> (Instr, Condition) {
        let flags = |op: Op| Instr::new(op, Type::FLAGS);
        let compare = self.graph.made_by(value, Op::ICmp).or(self.graph.made_by(value, Op::FCmp));
        let Some(compare) = compare else {
            return (flags(Op::ArmCmp).with(self.register(value)).with(Value::i32(0)), Condition::Ne);
        };
        self.covered.extend((compare != self.root).then_some(compare));
        let (x, y) = (self.graph.input(compare, 0), self.graph.input(compare, 1));
        match self.graph.detail(compare) {
            Detail::FloatCompare(predicate) => {
                let right = if y.constant().is_some_and(|it| it.is_zero()) { y.into() } else { self.register(y) };
                (flags(Op::ArmVcmp).with(self.register(x)).with(right), float_condition(predicate))
            }
            Detail::IntCompare(predicate) => {
                let (x, y, predicate) = if word(x).is_some() { (y, x, predicate.swapped()) } else { (x, y, predicate) };
                let negated = word(y).filter(|&y| !encoding::is_immediate(y)).and_then(|y| immediate(y.wrapping_neg()));
                let instr = match negated {
                    Some(negated) => flags(Op::ArmCmn).with(self.register(x)).with(negated),
                    None => flags(Op::ArmCmp).with(self.register(x)).with(self.register_or_immediate(y)),
                };
                (instr, int_condition(predicate))
            }
            _ => unreachable!("a comparison has a predicate"),
        }
    }
}

fn int_condition(predicate: IntPredicate) -> Condition {
    match predicate {
        IntPredicate::Eq => Condition::Eq,
        IntPredicate::Ne => Condition::Ne,
        IntPredicate::Slt => Condition::Lt,
        IntPredicate::Sge => Condition::Ge,
        IntPredicate::Sgt => Condition::Gt,
        IntPredicate::Sle => Condition::Le,
        IntPredicate::Ult => Condition::Lo,
        IntPredicate::Uge => Condition::Hs,
        IntPredicate::Ugt => Condition::Hi,
        IntPredicate::Ule => Condition::Ls,
    }
}

/// `vcmp` sets N for less, Z and C for equal, C for greater, and C and V for unordered.
fn float_condition(predicate: FloatPredicate) -> Condition {
    use FloatPredicate::*;
    match predicate {
        Oeq => Condition::Eq,
        Une => Condition::Ne,
        Ogt => Condition::Gt,
        Ule => Condition::Le,
        Oge => Condition::Ge,
        Ult => Condition::Lt,
        Olt => Condition::Mi,
        Uge => Condition::Pl,
        Ole => Condition::Ls,
        Ugt => Condition::Hi,
        Ord => Condition::Vc,
        Uno => Condition::Vs,
        One | Ueq | True | False => unreachable!("legalize-ops expands `{}`", predicate.name()),
    }
}
