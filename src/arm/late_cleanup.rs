//! Drops an instruction whose result is in its register already: a copy back, a constant that is built again, a compare
//! whose flags still hold, or a reload of what has just been spilled. Such waste shows only once registers are known.
//!
//! What is known flows down a block, and on into each successor that has no other predecessor.

use smallvec::SmallVec;

use super::abi;
use super::allocated::{Units, is_self_copy, read_by, register_of, slot_in, units, written_by};
use super::instr::memory_ops;
use crate::analysis::Analyses;
use crate::ir::{Editor, Flags, Graph, NewNode, NodeId, Op, Register, Value, because};

/// Only this many of the latest facts are kept.
const MOST_FACTS: usize = 8;

/// An instruction whose operands have not changed since it ran.
#[derive(Clone, Copy)]
struct Fact {
    node: NodeId,
    /// The registers that it reads or writes.
    registers: Units,
}

type Facts = SmallVec<[Fact; MOST_FACTS]>;

pub fn run(editor: &mut Editor, analyses: &mut Analyses) {
    let cfg = analyses.cfg(editor);
    let mut pending: Vec<_> =
        (0..cfg.len()).rev().filter(|&it| cfg.predecessors[it].len() != 1).map(|it| (it, Facts::new())).collect();
    while let Some((block, mut facts)) = pending.pop() {
        let mut next = editor.instructions(cfg.blocks[block]).next();
        while let Some(node) = next {
            next = editor.next(node);
            if !is_self_copy(editor, node)
                && let Some(node) = simplify(editor, node, &facts)
            {
                learn(editor, node, &mut facts);
            }
        }
        let heirs = cfg.successors[block].iter().filter(|&&to| cfg.predecessors[to].len() == 1);
        pending.extend(heirs.map(|&to| (to, facts.clone())));
    }
}

/// Gives what does the work of `node` now, unless nothing has to.
fn simplify(editor: &mut Editor, node: NodeId, facts: &Facts) -> Option<NodeId> {
    if !is_tracked(editor, node) || editor.op(node).writes_memory() {
        return Some(node);
    }
    let known = facts.iter().rev().find_map(|fact| Some((fact.node, same_result(editor, fact.node, node)?)));
    let Some((earlier, holder)) = known else { return Some(node) };
    let (target, register) = (result_of(editor, node), register_of(editor, holder)?);
    let is_in_place = register_of(editor, target) == Some(register);
    if !is_in_place && !editor.op(node).reads_memory() {
        return Some(node);
    }
    let reason = because!("since {}, {} has held what {} would give", earlier, register, node);
    let (ty, mut rewrite) = (editor.ty(node), editor.rewrite(node, reason));
    if holder == target || register == Register::Flags {
        rewrite.erase_for(node, Some(earlier));
        return None;
    }
    let copy = rewrite.replace_with(node, NewNode::copy(ty, target.node()?, holder));
    (!is_in_place).then_some(copy)
}

/// The variable in which `earlier` left what `node` computes.
fn same_result(graph: &Graph, earlier: NodeId, node: NodeId) -> Option<Value> {
    let same = |(one, other): (Value, Value)| {
        one == other || register_of(graph, one).is_some_and(|it| Some(it) == register_of(graph, other))
    };
    let (op, first) = (graph.op(earlier), graph.input(earlier, 0));
    let has_inputs = |skipped: usize| {
        let (before, now) = (graph.inputs(earlier).skip(skipped), graph.inputs(node));
        before.clone().count() == now.clone().count() && before.zip(now).all(same)
    };
    let is_alike = |holder: &Value| {
        let size = |value: Value| register_of(graph, value).map(|it| std::mem::discriminant(&it));
        size(*holder) == size(result_of(graph, node))
    };
    let holder = if op == graph.op(node) && graph.traits(earlier).shift() == graph.traits(node).shift() && has_inputs(0)
    {
        Some(result_of(graph, earlier))
    } else if op == Op::Copy && graph.op(node) == Op::Copy {
        let is_reverse = same((result_of(graph, earlier), graph.input(node, 0)));
        is_reverse.then_some(first)
    } else {
        let is_reload = op.writes_memory() && memory_ops(graph.ty(node)) == (graph.op(node), op) && has_inputs(1);
        is_reload.then_some(first)
    };
    holder.filter(is_alike)
}

fn result_of(graph: &Graph, node: NodeId) -> Value {
    graph.operands(node).next_back().expect("it has a result").value
}

fn is_tracked(graph: &Graph, node: NodeId) -> bool {
    match graph.op(node) {
        Op::Copy | Op::ArmConst | Op::ArmAddress | Op::ArmCmp | Op::ArmCmn | Op::ArmTst | Op::ArmVcmp => true,
        Op::ArmLdr | Op::ArmVldr | Op::ArmStr | Op::ArmVstr => {
            slot_in(graph, node).is_some()
                && graph.inputs(node).last().is_some_and(|offset| offset.constant().is_some())
                && !graph.flags(node).contains(Flags::VOLATILE)
        }
        _ => false,
    }
}

fn learn(graph: &Graph, node: NodeId, facts: &mut Facts) {
    let (written, slot) = (written_by(graph, node), slot_in(graph, node));
    // `frame` may need the scratch register to reach a slot.
    let changed = written | slot.map_or(0, |_| units(abi::SCRATCH));
    facts.retain(|fact| fact.registers & changed == 0);
    if graph.op(node).writes_memory() {
        facts.retain(|fact| slot_in(graph, fact.node).is_none_or(|own| slot.is_some_and(|it| it != own)));
    }
    if is_tracked(graph, node) {
        if facts.len() == MOST_FACTS {
            facts.remove(0);
        }
        facts.push(Fact { node, registers: written | read_by(graph, node) });
    }
}
