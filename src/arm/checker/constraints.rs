//! What ARM and its calling convention ask of each instruction's registers, whatever they hold.

use super::code::{Vocabulary, places};
use super::show;
use crate::ir::{Detail, Flags, FrameArea, Graph, NodeId, Op, Register, Snapshot, Type, print};

/// As far as `vldr` reaches.
const LARGEST_SMALL_FRAME: u64 = 1020;

pub fn check(graph: &Graph, function: NodeId, vocabulary: &Vocabulary, needs_registers: bool) -> Result<(), String> {
    // `ip` serves the offsets of a large frame, and r11 finds the frame while `sp` moves.
    let mut reserved = vec![Register::SP, Register::PC];
    let size = |local: NodeId| if let Detail::Slot(slot) = graph.detail(local) { u64::from(slot.size) } else { 0 };
    let own_slots = graph
        .locals(function)
        .filter(|&it| matches!(graph.detail(it), Detail::Slot(it) if it.area == FrameArea::Unplaced));
    reserved.extend((own_slots.map(size).sum::<u64>() > LARGEST_SMALL_FRAME).then_some(Register::IP));
    reserved.extend(graph.body(function).any(|node| graph.op(node) == Op::ArmWriteSp).then_some(Register::Core(11)));
    for node in graph.body(function) {
        let mut variables = graph.operands(node).filter_map(|operand| graph.made_by(operand.value, Op::Variable));
        let complaint = variables
            .find_map(|variable| wrong_register(graph, variable, &reserved, needs_registers))
            .or_else(|| wrong_results(graph, node))
            .or_else(|| wrong_spill(graph, node, vocabulary));
        if let Some(complaint) = complaint {
            return Err(format!("in {}, {complaint}", show(graph, &Snapshot::of(graph, node))));
        }
    }
    Ok(())
}

fn wrong_register(graph: &Graph, variable: NodeId, reserved: &[Register], is_needed: bool) -> Option<String> {
    let (name, ty) = (|| print::value(graph, variable), graph.ty(variable));
    let Some(register) = graph.register(variable) else {
        return is_needed.then(|| format!("{} has no register", name()));
    };
    let fits = match register {
        Register::Core(number) => number < 16 && !ty.is_float() && ty != Type::FLAGS,
        Register::Single(number) => number < 32 && ty == Type::FLOAT,
        Register::Double(number) => number < 16 && ty == Type::DOUBLE,
        Register::Flags => ty == Type::FLAGS,
    };
    if !fits {
        return Some(format!("{register} cannot hold a value of type {}", print::ty(graph, ty)));
    }
    let is_taken = reserved.contains(&register) && !graph.flags(variable).contains(Flags::PHYSICAL);
    is_taken.then(|| format!("{register} is reserved"))
}

fn wrong_results(graph: &Graph, node: NodeId) -> Option<String> {
    let written = graph.operands(node).filter(|operand| operand.role.writes()).filter_map(|it| it.value.node());
    let written: Vec<_> = written.flat_map(|variable| places(graph, variable)).collect();
    if (0..written.len()).any(|index| written[..index].contains(&written[index])) {
        return Some("two results share a register".to_owned());
    }
    let tied = graph.inputs(node).take(graph.results(node).count()).filter_map(|it| graph.made_by(it, Op::Variable));
    let is_untied = graph.op(node).is_tied() && !tied.flat_map(|variable| places(graph, variable)).eq(written);
    is_untied.then(|| "the result is not in the register of the first operand, to which it is tied".to_owned())
}

fn wrong_spill(graph: &Graph, node: NodeId, vocabulary: &Vocabulary) -> Option<String> {
    let (index, slot) =
        graph.inputs(node).zip(0..).find_map(|(it, at)| Some((at, vocabulary.spill_slot(graph, it)?)))?;
    let variable = graph.operands(node).find_map(|operand| graph.made_by(operand.value, Op::Variable))?;
    if graph.ty(variable).is_float() != matches!(graph.op(node), Op::ArmVldr | Op::ArmVstr) {
        return Some("the instruction is for the other kind of register".to_owned());
    }
    let end = graph.inputs(node).nth(index + 1)?.unsigned()? + 4 * places(graph, variable).len() as u64;
    let fits = matches!(graph.detail(slot), Detail::Slot(it) if end <= it.size.into());
    (!fits).then(|| format!("the spill slot {} is too small", print::value(graph, slot)))
}
