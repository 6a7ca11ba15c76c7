//! What the passes after `regalloc` ask of machine code. They think in registers, whichever variables stand for them.

use super::abi;
use crate::analysis::Cfg;
use crate::ir::{
    Condition, Detail, Editor, Flags, Graph, NewNode, NodeId, Op, Operand, Place, Reason, Register, Rewrite, Type,
    Value, because,
};

/// A set of registers, as a bit for each of their `Register::units`.
pub type Units = u64;

/// r0 to r3, ip, lr, s0 to s15 and the flags.
const CALL_CLOBBERS: Units = 0b0101_0000_0000_1111 | 0xffff << 16 | 1 << 48;

pub fn units(register: Register) -> Units {
    register.units().fold(0, |all, unit| all | 1 << unit)
}

pub fn register_of(graph: &Graph, value: Value) -> Option<Register> {
    graph.register(graph.made_by(value, Op::Variable)?)
}

/// Whether a function that changes `register` must first save it. It needs `lr` to return.
pub fn must_be_saved(register: Register) -> bool {
    register == Register::LR || !abi::is_caller_saved(register)
}

fn units_of(graph: &Graph, operands: impl Iterator<Item = Operand>) -> Units {
    operands.filter_map(|it| register_of(graph, it.value)).fold(0, |all, register| all | units(register))
}

pub fn read_by(graph: &Graph, node: NodeId) -> Units {
    units_of(graph, graph.operands(node).filter(|it| !it.role.writes()))
}

pub fn written_by(graph: &Graph, node: NodeId) -> Units {
    let clobbered = if graph.op(node).clobbers_caller_saved() { CALL_CLOBBERS } else { 0 };
    clobbered | units_of(graph, graph.operands(node).filter(|it| it.role.writes()))
}

/// The frame slot that `node` reaches into, or takes the address of.
pub fn slot_in(graph: &Graph, node: NodeId) -> Option<NodeId> {
    graph.inputs(node).find_map(|input| graph.made_by(input, Op::Slot))
}

/// What is live before `node`, given what is live after it.
pub fn live_before(graph: &Graph, node: NodeId, after: Units) -> Units {
    after & !written_by(graph, node) | read_by(graph, node)
}

/// The registers that are live into each block. A set only grows, so a block is revisited at most once for each unit.
pub fn live_in(graph: &Graph, cfg: &Cfg) -> Vec<Units> {
    let summarise = |&block: &NodeId| {
        let step = |(read, written): (Units, Units), node| {
            (read | read_by(graph, node) & !written, written | written_by(graph, node))
        };
        graph.instructions(block).fold((0, 0), step)
    };
    let (mut live, written): (Vec<Units>, Vec<Units>) = cfg.blocks.iter().map(summarise).unzip();
    let mut pending = cfg.reverse_postorder.clone();
    while let Some(block) = pending.pop() {
        for &from in &cfg.predecessors[block] {
            let more = live[block] & !written[from] & !live[from];
            live[from] |= more;
            pending.extend((more != 0).then_some(from));
        }
    }
    live
}

/// Such a copy emits nothing. It stays only to link the def-use chains of two variables.
pub fn is_self_copy(graph: &Graph, node: NodeId) -> bool {
    graph.op(node) == Op::Copy && read_by(graph, node) == written_by(graph, node)
}

/// The instructions of `block` that emit something, but for its terminator.
pub fn work_of(graph: &Graph, block: NodeId) -> impl Iterator<Item = NodeId> + '_ {
    graph.instructions(block).filter(|&node| !graph.op(node).is_terminator() && !is_self_copy(graph, node))
}

pub fn end_of(graph: &Graph, block: NodeId) -> NodeId {
    graph.terminator(block).expect("a block ends in a terminator")
}

/// Whether `block` always ends by returning, or by a tail call.
pub fn leaves_function(graph: &Graph, block: NodeId) -> bool {
    let end = end_of(graph, block);
    matches!(graph.op(end), Op::ArmRet | Op::ArmTailCall) && !graph.flags(end).contains(Flags::PREDICATED)
}

pub fn has_one_predecessor(graph: &Graph, block: NodeId) -> bool {
    graph.incoming_edges(block).nth(1).is_none()
}

pub fn jump(target: NodeId) -> NewNode<'static> {
    NewNode::new(Op::ArmB, Type::VOID).operand(target)
}

/// Where `block` goes, if it ends in a branch with no condition.
pub fn jump_target(graph: &Graph, block: NodeId) -> Option<NodeId> {
    let end = end_of(graph, block);
    let is_jump = graph.op(end) == Op::ArmB && graph.traits(end).condition() == Condition::Always;
    graph.successors(block).next().filter(|_| is_jump)
}

/// A conditional branch.
#[derive(Clone, Copy)]
pub struct Fork {
    pub branch: NodeId,
    /// The variable that it reads the flags from.
    pub flags: Value,
    /// Each target, with the condition that leads there.
    pub ways: [(Condition, NodeId); 2],
}

impl Fork {
    pub fn ending(graph: &Graph, block: NodeId) -> Option<Fork> {
        let branch = end_of(graph, block);
        let (condition, mut targets) = (graph.traits(branch).condition(), graph.successors(block));
        if graph.op(branch) != Op::ArmB || condition == Condition::Always {
            return None;
        }
        let ways = [(condition, targets.next()?), (condition.negated(), targets.next()?)];
        Some(Fork { branch, flags: graph.input(branch, 0), ways })
    }

    /// Makes the branch test the opposite condition, to the same effect.
    pub fn reverse(self, rewrite: &mut Rewrite) {
        let [(_, first), (condition, second)] = self.ways;
        rewrite.change(self.branch, |traits| traits.detail = Detail::Machine { condition, shift: None });
        rewrite.set_input(self.branch, 1, second);
        rewrite.set_input(self.branch, 2, first);
    }
}

/// A description of an instruction just like `node`.
pub fn twin(graph: &Graph, node: NodeId) -> NewNode<'static> {
    NewNode::like(graph.traits(node)).operands(graph.operands(node))
}

/// Copies the instructions of `from` to the end of `to`. Each copy descends from its own original.
#[track_caller]
pub fn append_copies(editor: &mut Editor, from: NodeId, to: NodeId, reason: &Reason) {
    for node in editor.instructions(from).collect::<Vec<_>>() {
        let copy = twin(editor, node);
        editor.rewrite(node, reason.clone()).create(Place::EndOf(to), copy);
    }
}

/// While `block` jumps to one that nothing else leads to, makes the two one.
pub fn absorb_successors(editor: &mut Editor, block: NodeId) {
    while let Some(next) = jump_target(editor, block).filter(|&it| it != block && has_one_predecessor(editor, it)) {
        let mut rewrite = editor.rewrite(next, because!("only {} leads to {}, so they are one block", block, next));
        rewrite.erase(end_of(&rewrite, block));
        for node in rewrite.instructions(next).collect::<Vec<_>>() {
            rewrite.move_to(node, Place::EndOf(block));
        }
        rewrite.erase_for(next, Some(block));
    }
}
