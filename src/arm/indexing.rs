//! Folds the step of a pointer into a load or store through it: `ldr r0, [r1], #4` or `ldr r0, [r1, #4]!`.
//!
//! It runs after allocation, when it is plain which additions keep their register, so the allocator need not know that
//! a load can have two results. The accesses that the step moves past have their offsets corrected.

use smallvec::SmallVec;

use super::allocated::register_of;
use super::encoding;
use crate::analysis::Analyses;
use crate::ir::{Condition, Editor, Flags, Graph, NodeId, Op, Operand, Register, Value, because};

/// How many instructions are searched on either side of a step.
const WINDOW: usize = 32;

pub fn run(editor: &mut Editor, analyses: &mut Analyses) {
    for step in editor.body(analyses.function()).filter_map(|node| Step::of(editor, node)).collect::<Vec<_>>() {
        let _ = fold(editor, &step, true) || fold(editor, &step, false);
    }
}

/// `add register, register, #amount`
struct Step {
    node: NodeId,
    register: Register,
    amount: i32,
}

impl Step {
    fn of(graph: &Graph, node: NodeId) -> Option<Step> {
        let sign = [(Op::ArmAdd, 1), (Op::ArmSub, -1)].into_iter().find(|it| it.0 == graph.op(node))?.1;
        let register = graph.register(graph.assigned_variable(node)?).filter(|&it| it != Register::SP)?;
        let amount = sign * graph.input(node, 1).signed().filter(|it| it.abs() < 4096)? as i32;
        let is_in_place = register_of(graph, graph.input(node, 0)) == Some(register);
        (is_in_place && graph.traits(node).condition() == Condition::Always).then_some(Step { node, register, amount })
    }
}

/// A load or store of `[register, #offset]`, which has no other use for the register.
#[derive(Clone, Copy)]
struct Access {
    node: NodeId,
    /// Which operand is the base.
    base: usize,
    offset: i32,
}

impl Access {
    fn of(graph: &Graph, node: NodeId, register: Register) -> Option<Access> {
        use Op::*;
        let base = match graph.op(node) {
            ArmLdr | ArmLdrb | ArmLdrh | ArmLdrsb | ArmLdrsh | ArmVldr => 0,
            ArmStr | ArmStrb | ArmStrh | ArmVstr => 1,
            _ => return None,
        };
        let is_only_base = graph
            .operands(node)
            .enumerate()
            .all(|(at, it)| (register_of(graph, it.value) == Some(register)) == (at == base));
        let offset = graph.input(node, base + 1).signed().filter(|_| is_only_base)? as i32;
        Some(Access { node, base, offset })
    }
}

/// Moves `step` backward or forward until an access can take it, and says whether one did.
fn fold(editor: &mut Editor, step: &Step, is_backward: bool) -> bool {
    let onward = if is_backward { Graph::previous } else { Graph::next };
    let shift = if is_backward { -step.amount } else { step.amount };
    let mut passed: SmallVec<[Access; 4]> = SmallVec::new();
    let mut node = step.node;
    for _ in 0..WINDOW {
        let Some(next) = onward(editor, node) else { break };
        node = next;
        let op = editor.op(node);
        if op.clobbers_caller_saved() || op.is_terminator() {
            break;
        }
        if !editor.operands(node).any(|it| register_of(editor, it.value) == Some(step.register)) {
            continue;
        }
        let Some(access) = Access::of(editor, node, step.register) else { break };
        // From the pointer as it is before the step.
        let distance = access.offset + if is_backward { 0 } else { step.amount };
        let can_step = !matches!(op, Op::ArmVldr | Op::ArmVstr)
            && editor.traits(node).condition() == Condition::Always
            && encoding::is_offset(op, step.amount);
        if can_step && (distance == 0 || distance == step.amount) {
            let mode = if distance == 0 { Flags::POST_INDEXED } else { Flags::PRE_INDEXED };
            apply(editor, step, access, mode, &passed, is_backward);
            return true;
        }
        let offset = access.offset + shift;
        if !encoding::is_offset(op, offset) {
            break;
        }
        passed.push(Access { offset, ..access });
    }
    false
}

fn apply(editor: &mut Editor, step: &Step, access: Access, mode: Flags, passed: &[Access], is_backward: bool) {
    let (old, new) = (editor.input(step.node, 0), editor.assigned_variable(step.node).expect("a step has a result"));
    let when = if mode == Flags::PRE_INDEXED { "before" } else { "after" };
    let reason = because!(
        "{} can add {} to {} itself, {} it uses the address",
        access.node,
        i64::from(step.amount),
        step.register,
        when
    );
    let mut rewrite = editor.rewrite(access.node, reason);
    rewrite.also_from([step.node]);
    for it in passed {
        rewrite.set_input(it.node, it.base, if is_backward { new.into() } else { old });
        rewrite.set_input(it.node, it.base + 1, Value::i32(it.offset));
    }
    if !is_backward {
        rewrite.set_input(access.node, access.base, old);
    }
    rewrite.set_input(access.node, access.base + 1, Value::i32(step.amount));
    rewrite.add_operand(access.node, Operand::write(new));
    rewrite.change(access.node, |traits| traits.flags |= mode);
    rewrite.erase_for(step.node, Some(access.node));
}
