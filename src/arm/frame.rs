//! Frame lowering: places the slots, turns them into offsets from `sp`, and adds the prologue and epilogues.
//!
//! From high addresses to low, a frame holds: the caller's stack arguments, homes for the argument registers that
//! must lie next to them, the saved core registers, the saved VFP registers, the slots from largest to smallest, and
//! the stack arguments of our own calls. Small slots go nearest to `sp`, within reach of short offsets.
//!
//! In most functions `sp` stays put between prologue and epilogue. One that moves it keeps the old value in a frame
//! pointer, and finds its slots at the same offsets from that.
//!
//! The prologue comes at the entry, unless `shrink-wrap` has marked that `FRAMELESS`. Then there is one wherever such a
//! block leads to another.

use std::collections::BTreeSet;

use super::allocated::{end_of, leaves_function};
use super::instr::PhysicalRegisters;
use super::{abi, encoding, refusal};
use crate::analysis::Analyses;
use crate::ir::{
    Detail, Editor, Flags, FrameArea, FrameSlot, Graph, NewNode, NodeId, Op, Operand, Place, Register, Rewrite, Type,
    Use, Value, because,
};
use crate::source::Diagnostic;

pub fn run(editor: &mut Editor, analyses: &mut Analyses) -> Result<(), Diagnostic> {
    let function = analyses.function();
    let base = if moves_sp(editor, function) { abi::FRAME_POINTER } else { Register::SP };
    let (mut core, vfp) = registers_to_save(editor, function, base);
    let slots: Vec<NodeId> = editor.locals(function).filter(|&local| editor.op(local) == Op::Slot).collect();
    let above_saves = home_bytes(editor, &slots);
    let slot_bytes = place_slots(editor, &slots);
    let pushed = |core: &[Register]| u64::from(above_saves) + 4 * core.len() as u64 + 8 * vfp.len() as u64;
    let mut total = slot_bytes + pushed(&core);
    // Only slots and callees care how `sp` is aligned.
    if slot_bytes > 0 || above_saves > 0 || base != Register::SP || makes_calls(editor, function) {
        total = total.next_multiple_of(abi::STACK_ALIGNMENT.into());
    }
    if slot_bytes == 0 && total > pushed(&core) && !core.is_empty() {
        // To save one more register costs no instruction, as moving `sp` would.
        core.extend((4..12).map(Register::Core).find(|it| !core.contains(it)));
        core.sort();
    }
    let pushed = pushed(&core);
    let total = i32::try_from(total).map_err(|_| refusal(editor, function, "a stack frame of 2 GiB or more"))?;

    let (registers, below_saves) = (PhysicalRegisters::new(function), total - pushed as i32);
    let holds_value =
        |it: NodeId| editor.register(it) == Some(abi::SCRATCH) && !editor.flags(it).contains(Flags::PHYSICAL);
    let has_scratch = !editor.variables(function).any(holds_value);
    let mut frame = Frame { registers, has_scratch, base, core, vfp, above_saves: above_saves as i32, below_saves };
    for slot in slots {
        let FrameSlot { area, offset, .. } = describe(editor, slot);
        let (base, area_start) = match area {
            FrameArea::Incoming => (base, total),
            FrameArea::ArgumentList => (base, total - abi::REGISTER_BYTES as i32),
            FrameArea::Outgoing => (Register::SP, 0),
            FrameArea::Placed | FrameArea::Unplaced => (base, 0),
        };
        let uses: Vec<Use> = editor.uses(slot).collect();
        let start = area_start.wrapping_add(offset as i32);
        uses.into_iter().rev().for_each(|it| frame.address_from(editor, base, it, start));
    }
    let (frameless, framed): (Vec<NodeId>, Vec<NodeId>) =
        editor.blocks(function).partition(|&block| editor.flags(block).contains(Flags::FRAMELESS));
    let ways_in = frameless.iter().flat_map(|&block| editor.successors(block)).chain(editor.entry(function));
    let starts: BTreeSet<NodeId> = ways_in.filter(|&block| !editor.flags(block).contains(Flags::FRAMELESS)).collect();
    starts.into_iter().for_each(|block| frame.prologue(editor, function, block));
    for block in framed {
        if leaves_function(editor, block) {
            frame.epilogue(editor, end_of(editor, block));
        }
    }
    let reason = because!("from here on {} answers for sp, lr and the registers that its caller keeps", function);
    editor.rewrite(function, reason).change(function, |traits| traits.flags |= Flags::HAS_FRAME);
    Ok(())
}

fn makes_calls(graph: &Graph, function: NodeId) -> bool {
    graph.body(function).any(|node| graph.op(node).clobbers_caller_saved())
}

/// Whether the function needs a frame pointer.
pub fn moves_sp(graph: &Graph, function: NodeId) -> bool {
    graph.body(function).any(|node| graph.op(node) == Op::ArmWriteSp)
}

/// How far the argument list reaches below the caller's `sp`.
fn home_bytes(graph: &Graph, slots: &[NodeId]) -> u32 {
    let in_list = slots.iter().map(|&slot| describe(graph, slot)).filter(|it| it.area == FrameArea::ArgumentList);
    in_list.map(|it| abi::REGISTER_BYTES.saturating_sub(it.offset)).max().unwrap_or(0)
}

fn describe(graph: &Graph, slot: NodeId) -> FrameSlot {
    match graph.detail(slot) {
        Detail::Slot(description) => description,
        _ => unreachable!("{slot} is a slot"),
    }
}

/// The callee-saved registers that the function changes. `lr` is among them if any core register is, so that one
/// `pop` can restore them and return. `vpush` needs an unbroken run of registers.
fn registers_to_save(graph: &Graph, function: NodeId, base: Register) -> (Vec<Register>, Vec<Register>) {
    let (mut core, mut last_double) = (BTreeSet::new(), 0);
    let changed = graph.locals(function).filter(|&it| graph.is_used(it)).filter_map(|it| graph.register(it));
    for register in changed.chain((base != Register::SP).then_some(base)) {
        match register {
            Register::Core(_) if register == Register::LR || !abi::is_caller_saved(register) => {
                core.extend([register, Register::LR])
            }
            Register::Single(number) => last_double = last_double.max(number / 2),
            Register::Double(number) => last_double = last_double.max(number),
            _ => {}
        }
    }
    if makes_calls(graph, function) {
        core.insert(Register::LR);
    }
    let vfp = (0..=last_double).map(Register::Double).filter(|&register| !abi::is_caller_saved(register));
    (core.into_iter().collect(), vfp.collect())
}

/// Returns the bytes that the slots and outgoing arguments take.
fn place_slots(editor: &mut Editor, slots: &[NodeId]) -> u64 {
    let in_area = |area: FrameArea| {
        let described = slots.iter().map(|&slot| (slot, describe(editor, slot)));
        described.filter(|(_, it)| it.area == area).map(|(slot, it)| (it.size, slot)).collect::<Vec<_>>()
    };
    let mut end: u64 = in_area(FrameArea::Outgoing).iter().map(|&(size, _)| u64::from(size)).sum();
    let mut unplaced = in_area(FrameArea::Unplaced);
    unplaced.sort();
    for (size, slot) in unplaced {
        if !editor.is_used(slot) {
            editor.rewrite(slot, because!("nothing uses {}, so it needs no room in the frame", slot)).erase(slot);
            continue;
        }
        let offset = end.next_multiple_of(editor.traits(slot).align().unwrap_or(1));
        end = offset + u64::from(size);
        let placed = Detail::Slot(FrameSlot { area: FrameArea::Placed, size, offset: offset as u32 });
        let reason = because!("{} goes {} bytes above sp, after the smaller slots", slot, offset);
        editor.rewrite(slot, reason).change(slot, |traits| traits.detail = placed);
    }
    end
}

struct Frame {
    registers: PhysicalRegisters,
    /// The allocator leaves it free unless it is sure that every offset fits.
    has_scratch: bool,
    /// What the slots are found from: `sp`, or the frame pointer.
    base: Register,
    core: Vec<Register>,
    vfp: Vec<Register>,
    above_saves: i32,
    below_saves: i32,
}

impl Frame {
    /// `mention` is of a slot that starts `start` bytes above `base`. The operand after it is an offset into it.
    fn address_from(&mut self, editor: &mut Editor, base: Register, mention: Use, start: i32) {
        let Use { user, index, operand } = mention;
        let offset = start.wrapping_add(editor.input(user, index + 1).signed().expect("a slot has an offset") as i32);
        let op = editor.op(user);
        let fits = if op == Op::ArmAdd { encoding::is_immediate(offset) } else { encoding::is_offset(op, offset) };
        assert!(fits || self.has_scratch, "an offset of {offset} needs the scratch register, which holds a value");
        let reason = match fits {
            true => because!("this part of {} is {} bytes above {}", operand.value, i64::from(offset), base),
            false => because!(
                "this part of {} is {} bytes above {}, too far for {} to encode",
                operand.value,
                i64::from(offset),
                base,
                op
            ),
        };
        let mut rewrite = editor.rewrite(user, reason);
        let base = self.registers.get(&mut rewrite, base);
        let mut address = [base.into(), Value::i32(offset)];
        let near = offset & encoding::low_offset_bits(op);
        if !fits && encoding::is_immediate(offset - near) {
            let scratch = self.registers.get(&mut rewrite, abi::SCRATCH);
            let far = NewNode::binary(Op::ArmAdd, Type::PTR, base, Value::i32(offset - near));
            rewrite.create(Place::Before(user), far.operand(Operand::write(scratch)));
            address = [scratch.into(), Value::i32(near)];
        } else if !fits {
            let scratch = self.in_scratch(&mut rewrite, user, offset);
            address[1] = scratch.into();
            if matches!(op, Op::ArmVldr | Op::ArmVstr) {
                // These cannot add a register to their base.
                let sum = NewNode::binary(Op::ArmAdd, Type::PTR, base, scratch).operand(Operand::write(scratch));
                rewrite.create(Place::Before(user), sum);
                address = [scratch.into(), Value::i32(0)];
            }
        }
        (index..).zip(address).for_each(|(index, value)| rewrite.set_input(user, index, value));
    }

    fn in_scratch(&mut self, rewrite: &mut Rewrite, before: NodeId, value: i32) -> NodeId {
        let scratch = self.registers.get(rewrite, abi::SCRATCH);
        let constant = NewNode::new(Op::ArmConst, Type::I32).operand(Value::i32(value));
        rewrite.create(Place::Before(before), constant.operand(Operand::write(scratch)));
        scratch
    }

    /// Sets `sp` to `bytes` above or below `from`, in steps that need no scratch register.
    fn move_sp(&mut self, rewrite: &mut Rewrite, before: NodeId, op: Op, from: Register, bytes: i32) {
        let mut parts: Vec<i32> = encoding::immediate_parts(bytes).collect();
        parts.extend((bytes == 0 && from != Register::SP).then_some(0));
        for (index, part) in parts.into_iter().enumerate() {
            let from = if index == 0 { from } else { Register::SP };
            let [from, sp] = [from, Register::SP].map(|register| self.registers.get(rewrite, register));
            let step = NewNode::binary(op, Type::PTR, from, Value::i32(part));
            rewrite.create(Place::Before(before), step.operand(Operand::write(sp)));
        }
    }

    fn variables(&mut self, rewrite: &mut Rewrite, registers: Vec<Register>) -> Vec<NodeId> {
        registers.into_iter().map(|register| self.registers.get(rewrite, register)).collect()
    }

    fn prologue(&mut self, editor: &mut Editor, function: NodeId, block: NodeId) {
        let first = editor.instructions(block).next().expect("a block has a terminator");
        if self.above_saves > 0 {
            let reason = because!("the homes of argument registers come first, to lie next to the stack arguments");
            self.move_sp(&mut editor.rewrite(function, reason), first, Op::ArmSub, Register::SP, self.above_saves);
        }
        let (saved, bytes) = (self.core.len() + self.vfp.len(), i64::from(self.below_saves));
        let reason = because!(
            "the prologue saves the registers that the caller keeps ({}) and takes {} bytes of stack",
            saved,
            bytes
        );
        let mut rewrite = editor.rewrite(function, reason);
        for (op, registers) in [(Op::ArmPush, self.core.clone()), (Op::ArmVpush, self.vfp.clone())] {
            if !registers.is_empty() {
                let push = NewNode::new(op, Type::VOID).operands(self.variables(&mut rewrite, registers));
                rewrite.create(Place::Before(first), push);
            }
        }
        self.move_sp(&mut rewrite, first, Op::ArmSub, Register::SP, self.below_saves);
        drop(rewrite);
        if self.base != Register::SP {
            let reason = because!("sp moves within {}, so {} keeps the frame's address", function, self.base);
            let mut rewrite = editor.rewrite(function, reason);
            let [base, sp] = [self.base, Register::SP].map(|register| self.registers.get(&mut rewrite, register));
            rewrite.create(Place::Before(first), NewNode::copy(Type::I32, base, sp));
        }
    }

    fn epilogue(&mut self, editor: &mut Editor, ret: NodeId) {
        let mut rewrite =
            editor.rewrite(ret, because!("the epilogue gives back the stack and restores the saved registers"));
        self.move_sp(&mut rewrite, ret, Op::ArmAdd, self.base, self.below_saves);
        self.pop(&mut rewrite, ret, Op::ArmVpop, self.vfp.clone());
        if self.above_saves > 0 || rewrite.op(ret) == Op::ArmTailCall {
            self.pop(&mut rewrite, ret, Op::ArmPop, self.core.clone());
            return self.move_sp(&mut rewrite, ret, Op::ArmAdd, Register::SP, self.above_saves);
        }
        // Popping the saved lr into pc returns.
        let core = self.core.iter().map(|&register| if register == Register::LR { Register::PC } else { register });
        for variable in self.variables(&mut rewrite, core.collect()) {
            rewrite.add_operand(ret, Operand::write(variable));
        }
    }

    fn pop(&mut self, rewrite: &mut Rewrite, before: NodeId, op: Op, registers: Vec<Register>) {
        if !registers.is_empty() {
            let restored = self.variables(rewrite, registers).into_iter().map(Operand::write);
            rewrite.create(Place::Before(before), NewNode::new(op, Type::VOID).operands(restored));
        }
    }
}
