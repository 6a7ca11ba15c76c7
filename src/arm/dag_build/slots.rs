//! Gives each `alloca` its memory: a fixed slot in the frame where that will do, or else new stack each time it runs.

use super::{Builder, emit, offset_address, resize, scale};
use crate::analysis::Cfg;
use crate::arm::abi::STACK_ALIGNMENT;
use crate::arm::refusal;
use crate::ir::{
    Detail, Editor, FrameArea, FrameSlot, Graph, NewNode, NodeId, Op, Place, Rewrite, Set, Type, Value, because,
};
use crate::source::Diagnostic;

/// Functions of SysY's run time that take an address. None keeps it.
const BORROWERS: [&str; 6] = ["getarray", "getfarray", "putarray", "putfarray", "putf", "putstr"];

pub fn slot(area: FrameArea, offset: u32, size: u32) -> NewNode<'static> {
    NewNode::new(Op::Slot, Type::PTR).detail(Detail::Slot(FrameSlot { area, size, offset }))
}

pub fn local_slot(size: u32, align: u64) -> NewNode<'static> {
    slot(FrameArea::Unplaced, 0, size).aligned(Some(align))
}

/// An `alloca` in a loop gives new memory on each turn. Students' compilers put them there meaning no such thing, and
/// would run out of stack. So one slot serves all turns, unless an address from an earlier turn could still be known.
pub struct Allocas {
    need_new_memory: Set<NodeId>,
}

impl Allocas {
    pub fn survey(graph: &Graph, cfg: &Cfg, function: NodeId) -> Allocas {
        let is_in_cycle = blocks_in_cycles(cfg);
        let repeats = |node: NodeId| graph.op(node) == Op::Alloca && is_in_cycle[cfg.index(graph.block_of(node))];
        Allocas { need_new_memory: graph.body(function).filter(|&it| repeats(it) && escapes(graph, it)).collect() }
    }
}

impl Builder {
    pub(super) fn allocate(&mut self, editor: &mut Editor, alloca: NodeId) -> Result<(), Diagnostic> {
        let ty = editor.detail_type(alloca).expect("an alloca has a type");
        let count = editor.inputs(alloca).next().unwrap_or(Value::i32(1));
        let align = editor.types().align(ty).max(editor.traits(alloca).align().unwrap_or(1));
        // The frame itself is only as aligned as sp, so a stricter local needs room to move up in.
        let slack = align.saturating_sub(STACK_ALIGNMENT.into());
        let size = editor.types().size(ty).saturating_mul(count.unsigned().unwrap_or(1));
        if i32::try_from(size.saturating_add(slack)).is_err() {
            return Err(refusal(editor, alloca, "a local of 2 GiB or more"));
        }

        let is_fixed = count.unsigned().is_some();
        if !is_fixed || self.allocas.need_new_memory.contains(&alloca) {
            let reason = match is_fixed {
                true => because!("{} is in a loop and its address may be kept, so each turn moves sp down", alloca),
                false => because!("the size of {} is known only at run time, so sp moves down to make room", alloca),
            };
            let mut rewrite = editor.rewrite(alloca, reason);
            let mut bytes = Value::i32(size as i32);
            if !is_fixed {
                let count = resize(&mut rewrite, alloca, count, Type::I32, Op::ZExt);
                bytes = scale(&mut rewrite, alloca, count, size, "bytes");
            }
            let address = self.grow_stack(&mut rewrite, alloca, bytes, align);
            rewrite.replace(alloca, address);
        } else if slack > 0 {
            let reason = because!(
                "{} must be aligned to {} bytes and sp is only to 8, so its slot has {} to spare for rounding up",
                alloca,
                align,
                slack
            );
            let mut rewrite = editor.rewrite(alloca, reason);
            let room = local_slot((size + slack) as u32, STACK_ALIGNMENT.into()).named_after(alloca);
            let room = rewrite.create(Place::EndOf(self.function), room);
            let highest = offset_address(&mut rewrite, alloca, room.into(), slack);
            let highest = emit(&mut rewrite, alloca, NewNode::new(Op::PtrToInt, Type::I32).operand(highest));
            let address = round_down(&mut rewrite, alloca, highest, align);
            rewrite.replace(alloca, address);
        } else {
            let mut rewrite = editor.rewrite(alloca, because!("{} gets {} bytes of the stack frame", alloca, size));
            let slot = local_slot(size as u32, align).taking_name_of(alloca);
            let slot = rewrite.create(Place::EndOf(self.function), slot);
            rewrite.replace(alloca, slot);
        }
        Ok(())
    }

    /// The outgoing area must stay at `sp`, so the new memory takes its place and it moves further down.
    fn grow_stack(&mut self, rewrite: &mut Rewrite, alloca: NodeId, bytes: Value, align: u64) -> Value {
        let (outgoing, sp) = (u64::from(self.outgoing.size), self.read_sp(rewrite, alloca));
        let end = offset_address(rewrite, alloca, sp, outgoing);
        let end = emit(rewrite, alloca, NewNode::new(Op::PtrToInt, Type::I32).operand(end));
        let start = emit(rewrite, alloca, NewNode::binary(Op::Sub, Type::I32, end, bytes));
        let address = round_down(rewrite, alloca, start, align.max(STACK_ALIGNMENT.into()));
        let sp = offset_address(rewrite, alloca, address, outgoing.wrapping_neg());
        self.chain.append(rewrite, alloca, NewNode::new(Op::DagWriteSp, Type::VOID).operand(sp));
        address
    }

    pub(super) fn read_sp(&mut self, rewrite: &mut Rewrite, before: NodeId) -> Value {
        self.chain.append(rewrite, before, NewNode::new(Op::DagReadSp, Type::PTR).named("stack")).into()
    }
}

/// The address of `alloca`: the last multiple of `align` that is not above `number`.
fn round_down(rewrite: &mut Rewrite, alloca: NodeId, number: Value, align: u64) -> Value {
    let mask = Value::i32(align.wrapping_neg() as i32);
    let rounded = emit(rewrite, alloca, NewNode::binary(Op::And, Type::I32, number, mask).named("aligned"));
    emit(rewrite, alloca, NewNode::new(Op::IntToPtr, Type::PTR).operand(rounded).taking_name_of(alloca))
}

/// By Kosaraju's method: taken in reverse postorder, the blocks that reach one and are not yet claimed are its cycle.
fn blocks_in_cycles(cfg: &Cfg) -> Vec<bool> {
    let (mut leaders, mut is_in_cycle) = (vec![None; cfg.len()], vec![false; cfg.len()]);
    for &leader in &cfg.reverse_postorder {
        let mut pending = Vec::from_iter(leaders[leader].is_none().then_some(leader));
        leaders[leader].get_or_insert(leader);
        while let Some(block) = pending.pop() {
            for &from in &cfg.predecessors[block] {
                pending.extend(leaders[from].is_none().then_some(from));
                is_in_cycle[from] |= *leaders[from].get_or_insert(leader) == leader;
            }
        }
    }
    is_in_cycle
}

/// Whether the address of `alloca`, or one computed from it, is used for more than reaching its memory there and then.
fn escapes(graph: &Graph, alloca: NodeId) -> bool {
    let only_borrows = |call: NodeId| {
        let is_runtime = |callee: NodeId| graph.entry(callee).is_none() && BORROWERS.contains(&&*graph.name(callee));
        graph.intrinsic(call).is_some() || graph.callee(call).is_some_and(is_runtime)
    };
    let mut pending = vec![alloca];
    while let Some(address) = pending.pop() {
        for it in graph.uses(address) {
            match graph.op(it.user) {
                Op::Load => {}
                Op::Store if it.index == 1 => {}
                Op::Call if only_borrows(it.user) => {}
                Op::GetElementPtr | Op::Bitcast => pending.push(it.user),
                _ => return true,
            }
        }
    }
    false
}
