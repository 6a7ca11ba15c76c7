//! Gives every result a variable, its *virtual register*, and meets each instruction's constraints with copies.
//!
//! A value that must be in a certain register is copied there at the last moment, and out of it at the first, so
//! that the allocator is free everywhere else. Most of these copies vanish once both sides get the same register.

use super::abi;
use super::instr::{PhysicalRegisters, materialise};
use crate::analysis::Analyses;
use crate::ir::{Editor, NewNode, NodeId, Op, Operand, Place, Register, Rewrite, Role, Type, Value, because};

pub fn run(editor: &mut Editor, analyses: &mut Analyses) {
    let function = analyses.function();
    for copy in editor.body(function).filter(|&node| editor.op(node) == Op::Copy).collect::<Vec<_>>() {
        select_constant_copy(editor, copy);
    }
    let is_constrained = |op: Op| op.is_tied() || op.clobbers_caller_saved();
    for node in editor.body(function).filter(|&node| is_constrained(editor.op(node))).collect::<Vec<_>>() {
        assign_through_copy(editor, node);
    }
    let body: Vec<NodeId> = editor.body(function).collect();
    let mut registers = PhysicalRegisters::new(function);
    for argument in editor.arguments(function).collect::<Vec<_>>() {
        let Some(register) = editor.register(argument).filter(|_| editor.is_used(argument)) else { continue };
        let reason = because!("{} is copied out of {}, which leaves that register free", argument, register);
        let mut rewrite = editor.rewrite(argument, reason);
        let (from, to) =
            (registers.get(&mut rewrite, register), replace_by_variable(&mut rewrite, function, argument.into()));
        rewrite.create(Place::Before(body[0]), NewNode::copy(rewrite.ty(to), to, from));
    }
    for node in body {
        pin_operands(editor, node, &mut registers);
        if editor.operands(node).all(|operand| !operand.role.writes()) {
            define_results(editor, function, node, &mut registers);
        }
    }
}

/// A phi's constant inputs were not selected, since there was no place yet for their instructions.
fn select_constant_copy(editor: &mut Editor, copy: NodeId) {
    let (source, target) = (editor.input(copy, 0), editor.assigned_variable(copy).map(Operand::write));
    let Some(instr) = materialise(editor, source) else { return };
    let mut rewrite =
        editor.rewrite(copy, because!("{} is in no register to copy from, so it is built in place", source));
    let new = instr.prepare(&mut rewrite, copy).operands(target);
    rewrite.replace_with(copy, new);
}

/// Leaving SSA may have made `node` assign a phi's variable, but it cannot put its result just anywhere.
fn assign_through_copy(editor: &mut Editor, node: NodeId) {
    let Some(variable) = editor.assigned_variable(node) else { return };
    let mut rewrite = editor
        .rewrite(node, because!("{} cannot choose its register, so a copy takes its result to {}", node, variable));
    rewrite.remove_operand(node, rewrite.operand_count(node) - 1);
    rewrite.create(Place::After(node), NewNode::copy(rewrite.ty(node), variable, node));
}

fn replace_by_variable(rewrite: &mut Rewrite, function: NodeId, value: Value) -> NodeId {
    let variable = NewNode::new(Op::Variable, rewrite.value_type(value));
    let variable = match value {
        Value::Node(node) => variable.taking_name_of(node),
        _ => variable,
    };
    let variable = rewrite.create(Place::EndOf(function), variable);
    rewrite.replace_uses(value, variable);
    variable
}

fn pin_operands(editor: &mut Editor, node: NodeId, registers: &mut PhysicalRegisters) {
    for index in 0..editor.operand_count(node) {
        let Operand { value, pinned: Some(register), .. } = editor.operand(node, index) else { continue };
        let mut rewrite = editor.rewrite(node, because!("the calling convention wants {} in {}", value, register));
        let variable = registers.get(&mut rewrite, register);
        rewrite.create(Place::Before(node), NewNode::copy(rewrite.value_type(value), variable, value));
        rewrite.set_operand(node, index, Operand::new(variable, Role::ImplicitRead));
    }
}

fn define_results(editor: &mut Editor, function: NodeId, node: NodeId, registers: &mut PhysicalRegisters) {
    let (op, ty) = (editor.op(node), editor.ty(node));
    if ty == Type::FLAGS {
        let mut rewrite = editor.rewrite(node, because!("the result of {} is in the flags register", node));
        let flags = registers.get(&mut rewrite, Register::Flags);
        for it in rewrite.uses(node).collect::<Vec<_>>() {
            rewrite.set_operand(it.user, it.index, Operand::new(flags, Role::ImplicitRead));
        }
        rewrite.add_operand(node, Operand::new(flags, Role::ImplicitWrite));
        if op == Op::ArmSbcs {
            let unread = rewrite.create(Place::EndOf(function), NewNode::new(Op::Variable, Type::I32).named("unread"));
            rewrite.add_operand(node, Operand::write(unread));
        }
    } else if op.clobbers_caller_saved() && ty != Type::VOID {
        let results: Vec<Value> = editor.results(node).collect();
        let homes = abi::result_registers(results.iter().map(|&result| editor.value_type(result)));
        let mut last = node;
        for (result, register) in results.into_iter().zip(homes.expect("a call's results fit in registers")) {
            let mut rewrite = editor.rewrite(node, because!("the result of {} comes back in {}", result, register));
            let from = registers.get(&mut rewrite, register);
            rewrite.add_operand(node, Operand::new(from, Role::ImplicitWrite));
            if rewrite.uses(node).any(|it| it.operand.value == result) {
                let to = replace_by_variable(&mut rewrite, function, result);
                last = rewrite.create(Place::After(last), NewNode::copy(rewrite.ty(to), to, from));
            }
        }
    } else if op.is_tied() {
        for (index, result) in editor.results(node).enumerate() {
            let kept = editor.input(node, index);
            let reason = because!("{} may leave its register as it was, so that must hold {} beforehand", node, kept);
            let mut rewrite = editor.rewrite(node, reason);
            let variable = replace_by_variable(&mut rewrite, function, result);
            rewrite.create(Place::Before(node), NewNode::copy(rewrite.ty(variable), variable, kept));
            rewrite.set_input(node, index, variable);
            rewrite.add_operand(node, Operand::write(variable));
        }
    } else {
        let results = editor.results(node);
        let mut rewrite = editor.rewrite(node, because!("{} gets a virtual register", node));
        for result in results {
            let variable = replace_by_variable(&mut rewrite, function, result);
            rewrite.add_operand(node, Operand::write(variable));
        }
    }
}
