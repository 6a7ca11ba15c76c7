//! The pieces that patterns are built from: nearby nodes, registers, immediates and shifts.

use crate::analysis::{BlockIndex, Cfg, LoopDepths};
use crate::arm::encoding;
use crate::arm::instr::{Input, Instr, materialise};
use crate::ir::{Graph, NodeId, Op, Shift, ShiftKind, Value};

/// One attempt to match a pattern at `root`.
pub struct Matcher<'g> {
    pub graph: &'g Graph,
    pub root: NodeId,
    loops: Loops<'g>,
    /// The other nodes whose work the match does, each before its own operands.
    pub covered: Vec<NodeId>,
}

pub type Loops<'g> = (&'g Cfg, &'g LoopDepths);

/// A pattern looks at no more of a node's users than this.
const MOST_USERS: usize = 8;

/// An integer constant as a machine word.
pub fn word(value: Value) -> Option<i32> {
    value.constant().filter(|constant| !constant.ty().is_float())?.bits().map(|bits| bits as i32)
}

pub fn immediate(value: i32) -> Option<Input> {
    encoding::is_immediate(value).then(|| Value::i32(value).into())
}

impl<'g> Matcher<'g> {
    pub fn new(graph: &'g Graph, root: NodeId, loops: Loops<'g>) -> Self {
        Matcher { graph, root, loops, covered: Vec::new() }
    }

    /// The header of the innermost loop round `node`.
    fn loop_of(&self, node: NodeId) -> Option<BlockIndex> {
        let (cfg, depths) = self.loops;
        depths.header(cfg.index(self.graph.block_of(node)))
    }

    pub fn is_in_loop(&self) -> bool {
        self.loop_of(self.root).is_some()
    }

    pub fn users(&self, node: NodeId) -> impl Iterator<Item = NodeId> + use<'g> {
        self.graph.uses(node).take(MOST_USERS).map(|it| it.user)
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

    /// The operands of the `op` behind `value`. It may be in another block, but its work must not move into a loop.
    pub fn nearby(&self, value: Value, op: Op) -> Option<(NodeId, Value, Value)> {
        let is_near = |&node: &NodeId| {
            self.graph.parent(node) == self.graph.parent(self.root) || self.loop_of(node) == self.loop_of(self.root)
        };
        let node = self.graph.made_by(value, op).filter(is_near)?;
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

    /// `value` as a register shifted or rotated by a constant.
    pub fn shifted(&mut self, value: Value) -> Option<(Input, Shift)> {
        if let Some((x, amount)) = self.rotated(value) {
            return Some((self.register(x), Shift { kind: ShiftKind::Ror, amount }));
        }
        let (node, x, amount, kind) = self.shift_behind(value)?;
        // A sign extension is better left whole, since a load may be able to do it.
        let extends = |(_, _, up): (NodeId, Value, Value)| up == amount && matches!(word(up), Some(16 | 24));
        if kind == ShiftKind::Asr && self.nearby(x, Op::Shl).is_some_and(extends) {
            return None;
        }
        let amount = word(amount).filter(|amount| (1..32).contains(amount))? as u8;
        self.covered.push(node);
        Some((self.register(x), Shift { kind, amount }))
    }

    /// `value` as a register shifted by another. That takes a cycle more, so it is never done twice.
    pub fn shifted_by_register(&mut self, value: Value) -> Option<([Input; 2], Shift)> {
        let is_wanted =
            |&(node, _, amount, _): &(NodeId, _, Value, _)| self.graph.has_one_use(node) && word(amount).is_none();
        let (node, x, amount, kind) = self.shift_behind(value).filter(is_wanted)?;
        self.covered.push(node);
        Some(([x, amount].map(|it| self.register(it)), Shift { kind, amount: Shift::BY_REGISTER }))
    }

    fn shift_behind(&self, value: Value) -> Option<(NodeId, Value, Value, ShiftKind)> {
        let kinds = [(Op::Shl, ShiftKind::Lsl), (Op::LShr, ShiftKind::Lsr), (Op::AShr, ShiftKind::Asr)];
        kinds.into_iter().find_map(|(op, kind)| self.nearby(value, op).map(|(node, x, amount)| (node, x, amount, kind)))
    }

    /// `value` as `x << 32 - n | x >> n`.
    pub fn rotated(&mut self, value: Value) -> Option<(Value, u8)> {
        let (join, one, other) = self.nearby(value, Op::Or)?;
        let halves = |(high, low)| self.nearby(high, Op::Shl).zip(self.nearby(low, Op::LShr));
        let ((up, x, left), (down, y, right)) = [(one, other), (other, one)].into_iter().find_map(halves)?;
        let right =
            word(right).filter(|&right| x == y && (1..32).contains(&right) && word(left) == Some(32 - right))?;
        self.covered.extend([join, up, down].into_iter().filter(|&node| node != self.root));
        Some((x, right as u8))
    }

    /// `value` as the flexible second operand: a shifted register, an immediate or a register.
    pub fn flexible(&mut self, value: Value) -> (Input, Option<Shift>) {
        self.shifted(value).map_or_else(|| (self.register_or_immediate(value), None), |it| (it.0, Some(it.1)))
    }

    /// An immediate if `value` fits one, or else a register.
    pub fn register_or_immediate(&self, value: Value) -> Input {
        word(value).and_then(immediate).unwrap_or_else(|| self.register(value))
    }
}
