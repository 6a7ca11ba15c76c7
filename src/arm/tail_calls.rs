//! Turns a call whose result is at once returned into a jump. The frame is given back first, and the callee returns
//! straight to our caller, so a chain of such calls takes no stack.

use super::allocated::{Units, jump_target, must_be_saved, read_by, register_of, slot_in, units, written_by};
use super::instr::PhysicalRegisters;
use crate::analysis::Analyses;
use crate::ir::{Const, Detail, Editor, FrameArea, Graph, NewNode, NodeId, Op, Place, Register, Type, Value, because};

/// How many copies and jumps are followed from a call in search of a return.
const MOST_STEPS: usize = 32;

pub fn run(editor: &mut Editor, analyses: &mut Analyses) {
    let function = analyses.function();
    let calls: Vec<NodeId> =
        editor.body(function).filter(|&node| editor.op(node) == Op::ArmCall && is_returned(editor, node)).collect();
    if calls.is_empty() {
        return;
    }
    let obstacle = editor.body(function).find_map(|node| Some((node, keeps_frame(editor, node)?)));
    let mut registers = PhysicalRegisters::new(function);
    for call in calls {
        let on_stack = || Some((stack_argument(editor, call)?, "passes an argument in the frame"));
        match obstacle.or_else(on_stack) {
            Some((node, what)) => editor.note(call, because!("{} is not a tail call: {} {}", call, node, what)),
            None => convert(editor, call, &mut registers),
        }
    }
}

/// Whether only copies and jumps lie between `call` and a return, which finds each result where the call left it.
fn is_returned(graph: &Graph, call: NodeId) -> bool {
    if matches!(graph.input(call, 0), Value::Const(Const::Routine(_))) {
        return false;
    }
    let results = graph.operands(call).filter(|it| it.role.writes()).filter_map(|it| register_of(graph, it.value));
    // Each result, with the registers that hold it.
    let mut holders: Vec<(Units, Vec<Units>)> = results.map(units).map(|home| (home, vec![home])).collect();
    let mut next = graph.next(call);
    for _ in 0..MOST_STEPS {
        let Some(node) = next else { break };
        next = match graph.op(node) {
            Op::Copy => {
                let (from, to) = (read_by(graph, node), written_by(graph, node));
                for (_, places) in &mut holders {
                    let is_source = places.contains(&from);
                    places.retain(|place| place & to == 0);
                    places.extend(is_source.then_some(to));
                }
                graph.next(node)
            }
            Op::ArmRet => {
                let at_home = holders.iter().filter(|(home, places)| places.contains(home));
                return read_by(graph, node) & !at_home.fold(0, |all, (home, _)| all | home) == 0;
            }
            Op::ArmB => jump_target(graph, graph.block_of(node)).and_then(|it| graph.instructions(it).next()),
            _ => None,
        };
    }
    false
}

/// Why `node` means that the frame must outlast every call.
fn keeps_frame(graph: &Graph, node: NodeId) -> Option<&'static str> {
    let op = graph.op(node);
    match op {
        Op::ArmReadSp | Op::ArmWriteSp => Some("takes stack at run time, which the callee might reach"),
        Op::ArmCall if graph.returns_twice(node) => Some("may return again, and will need the frame"),
        _ if op.reads_memory() || op.writes_memory() => None,
        _ => slot_in(graph, node).map(|_| "takes an address in the frame, which the callee might use"),
    }
}

/// A store of an argument of `call`. It comes after the call before, unless that is of one of the back end's routines.
fn stack_argument(graph: &Graph, call: NodeId) -> Option<NodeId> {
    let is_outgoing = |slot: NodeId| matches!(graph.detail(slot), Detail::Slot(it) if it.area == FrameArea::Outgoing);
    std::iter::successors(graph.previous(call), |&node| graph.previous(node))
        .take_while(|&node| graph.op(node) != Op::ArmCall || graph.input(node, 0).constant().is_some())
        .find(|&node| slot_in(graph, node).is_some_and(is_outgoing))
}

fn convert(editor: &mut Editor, call: NodeId, registers: &mut PhysicalRegisters) {
    let (block, mut callee) = (editor.block_of(call), editor.input(call, 0));
    let reason = because!("nothing is left to do after {}, so {} can return to our caller itself", call, callee);
    let (mut onward, mut rewrite) = (jump_target(editor, block), editor.rewrite(call, reason));
    if register_of(&rewrite, callee).is_some_and(must_be_saved) {
        // The epilogue is about to restore that register.
        let ip = registers.get(&mut rewrite, Register::IP);
        rewrite.create(Place::Before(call), NewNode::copy(Type::PTR, ip, callee));
        callee = ip.into();
    }
    let arguments = rewrite.operands(call).skip(1).filter(|it| !it.role.writes());
    let jump = NewNode::new(Op::ArmTailCall, Type::VOID).operand(callee).operands(arguments);
    let jump = rewrite.create(Place::Before(call), jump);
    while let Some(rest) = rewrite.next(jump) {
        rewrite.erase_for(rest, Some(jump));
    }
    while let Some(unreached) = onward.filter(|&it| !rewrite.is_used(it)) {
        onward = jump_target(&rewrite, unreached);
        rewrite.erase(unreached);
    }
}
