//! The caller's side of the calling convention.

use std::ops::Range;

use super::aggregates::layout;
use super::convention::{self, Member, Placed, Plan, Returned};
use super::parts::Converter;
use super::slots::{local_slot, slot};
use super::{Builder, emit, offset_address, resize};
use crate::arm::abi::{Location, STACK_ALIGNMENT};
use crate::arm::refusal;
use crate::ir::{
    Const, Editor, FrameArea, Graph, NewNode, NodeId, Op, Operand, Param, Place, Reason, Register, Rewrite, Routine,
    Signature, Type, TypeKind, Value, because,
};
use crate::source::Diagnostic;

/// More of a `byval` argument than this goes to the stack by a call, not word by word.
const MOST_BYTES_MOVED: u32 = 32;

/// The bottom of the frame, which all of a function's calls share for their stack arguments. It starts at `sp`,
/// wherever that moves.
pub struct OutgoingArea {
    /// A multiple of the stack's alignment, so that an `alloca` can start right above it.
    pub size: u32,
    slot: Option<NodeId>,
}

impl OutgoingArea {
    pub fn measure(graph: &Graph, function: NodeId) -> Result<OutgoingArea, Diagnostic> {
        let mut size = 0;
        for call in graph.body(function).filter(|&it| graph.op(it) == Op::Call && graph.intrinsic(it).is_none()) {
            size = size.max(plan_call(graph, call)?.1.rest.stack_bytes);
        }
        Ok(OutgoingArea { size: size.next_multiple_of(STACK_ALIGNMENT), slot: None })
    }

    fn slot(&mut self, rewrite: &mut Rewrite, function: NodeId) -> NodeId {
        let new = slot(FrameArea::Outgoing, 0, self.size).named("outgoing");
        *self.slot.get_or_insert_with(|| rewrite.create(Place::EndOf(function), new))
    }
}

/// A call's own type may omit the `...`, a `signext` or a `byval`, but it is the callee that reads the arguments. Only
/// a declaration with no named parameter, which is C's `int f()`, says less than the call.
fn plan_call(graph: &Graph, call: NodeId) -> Result<(Vec<Param>, Plan), Diagnostic> {
    let callee = graph.callee(call);
    if let Some(name) = callee.map(|callee| graph.name(callee)).filter(|name| name.starts_with("llvm.")) {
        return Err(refusal(graph, call, format!("`{name}`")));
    }
    let is_telling = |&callee: &NodeId| {
        let Signature { variadic, params, .. } = graph.signature(callee);
        !(*variadic && params.is_empty()) || graph.entry(callee).is_some()
    };
    let (own, declared) = (graph.signature(call), graph.signature(callee.filter(is_telling).unwrap_or(call)));
    let param = |(index, value): (usize, Value)| {
        let ty = graph.value_type(value);
        Some(own.param(index, ty)).filter(|&stated| stated != ty.into()).unwrap_or(declared.param(index, ty))
    };
    let params: Vec<Param> = graph.inputs(call).skip(1).enumerate().map(param).collect();
    let plan = convention::plan(graph, call, &params, graph.ty(call), declared.variadic)?;
    Ok((params, plan))
}

fn describe(callee: Value, plan: &Plan) -> Reason {
    match (plan.rest.stack_bytes, &plan.result) {
        (_, Returned::InMemory) => {
            because!("the result of {} overflows the registers, so r0 passes room for it", callee)
        }
        (0, _) => because!("the call to {} passes its arguments in registers", callee),
        (bytes, _) => {
            because!("the call to {} passes what it can in registers, and {} bytes on the stack", callee, bytes)
        }
    }
}

impl Builder {
    pub(super) fn lower_call(&mut self, editor: &mut Editor, call: NodeId) -> Result<(), Diagnostic> {
        let (params, plan) = plan_call(editor, call)?;
        let (callee, ty, converter) = (editor.input(call, 0), editor.ty(call), Converter::new(editor, call));
        let arguments: Vec<Value> = editor.inputs(call).skip(1).collect();
        let results: &[Member] = if let Returned::Parts(members) = &plan.result { members } else { &[] };
        let units: Vec<Type> = results.iter().flat_map(|it| it.locations.iter().map(|_| it.unit)).collect();
        let result_type = match units[..] {
            [] => Type::VOID,
            [only] => only,
            _ => editor.intern_type(TypeKind::Results(units)),
        };

        let mut rewrite = editor.rewrite(call, describe(callee, &plan));
        let (mut parts, mut room): (Vec<(Value, Location)>, _) = (Vec::new(), None);
        if let Returned::InMemory = plan.result {
            let new = local_slot(rewrite.types().size(ty) as u32, STACK_ALIGNMENT.into()).named("result");
            let address = rewrite.create(Place::EndOf(self.function), new).into();
            parts.push((address, Location::Register(Register::Core(0))));
            room = Some(address);
        }
        for ((value, param), placed) in arguments.into_iter().zip(params).zip(&plan.arguments) {
            match *placed {
                Placed::Parts(ref members) => {
                    for (value, member) in self.members.of(&rewrite, call, value)?.into_iter().zip(members) {
                        let split = converter.split(&mut rewrite, value, member, param.extension);
                        parts.extend(split.into_iter().zip(member.locations.iter().copied()));
                    }
                }
                Placed::Copy { size, ref registers, ref stack } => {
                    parts.extend(self.copy_by_value(&mut rewrite, call, value, size, registers, stack.clone()))
                }
            }
        }

        let operands = self.put_in_place(&mut rewrite, call, parts);
        let new = NewNode::new(Op::DagCall, result_type).operand(callee).operands(operands).taking_name_of(call);
        let lowered = self.chain.append(&mut rewrite, call, new);
        if !rewrite.is_used(call) {
            rewrite.erase_for(call, Some(lowered));
            return Ok(());
        }
        let mut returned = rewrite.results(lowered);
        let join = |member: &Member| {
            let parts: Vec<Value> = returned.by_ref().take(member.locations.len()).collect();
            converter.join(&mut rewrite, &parts, member)
        };
        let mut values: Vec<Value> = results.iter().map(join).collect();
        if let Some(room) = room {
            let members = layout(&rewrite, call, ty)?;
            values = self.load_members(&mut rewrite, call, room, &members);
        }
        self.members.replace(&mut rewrite, call, values);
        Ok(())
    }

    /// The call's operands: each part for a register pinned there, then a chain from each store to the stack.
    fn put_in_place(&mut self, rewrite: &mut Rewrite, call: NodeId, parts: Vec<(Value, Location)>) -> Vec<Operand> {
        let (mut pinned, mut stores) = (Vec::new(), Vec::new());
        for (value, location) in parts {
            match location {
                Location::Register(register) => pinned.push(Operand::pinned(value, register)),
                Location::Stack(offset) => {
                    let area = self.outgoing.slot(rewrite, self.function);
                    let address = NewNode::binary(Op::Add, Type::PTR, area, Value::i32(offset as i32));
                    let address = emit(rewrite, call, address);
                    // Only calls touch this area, so the store need wait for nothing else.
                    let store = NewNode::store(value, address).operands(self.chain.last_call.map(Value::Chain));
                    stores.push(Value::Chain(rewrite.create(Place::Before(call), store)).into());
                }
            }
        }
        [pinned, stores].concat()
    }

    /// Loads the words of the `size` bytes at `source`. If many go on the stack, they are copied there at once.
    fn copy_by_value(
        &mut self,
        rewrite: &mut Rewrite,
        call: NodeId,
        source: Value,
        size: u32,
        registers: &[Register],
        mut stack: Range<u32>,
    ) -> Vec<(Value, Location)> {
        if stack.end - stack.start > MOST_BYTES_MOVED {
            let in_registers = 4 * registers.len() as u32;
            self.outgoing.slot(rewrite, self.function);
            let sp = self.read_sp(rewrite, call);
            let to = offset_address(rewrite, call, sp, stack.start.into());
            let from = offset_address(rewrite, call, source, in_registers.into());
            self.call_routine(rewrite, call, Routine::Memcpy, [to, from, Value::i32((size - in_registers) as i32)]);
            stack = 0..0;
        }
        let locations = registers.iter().copied().map(Location::Register).chain(stack.step_by(4).map(Location::Stack));
        let word = |offset: u32| {
            // The last word may be short, and what follows it need not be ours to read.
            let ty = Type::int(8 * (size - offset).min(4));
            let address = offset_address(rewrite, call, source, offset.into());
            let load = self.chain.append(rewrite, call, NewNode::new(Op::Load, ty).operand(address).aligned(Some(1)));
            resize(rewrite, call, load.into(), Type::I32, Op::ZExt)
        };
        let locations: Vec<Location> = locations.collect();
        (0..size).step_by(4).take(locations.len()).map(word).zip(locations).collect()
    }

    /// Calls a routine that takes three words and changes memory.
    pub(super) fn call_routine(
        &mut self,
        rewrite: &mut Rewrite,
        before: NodeId,
        routine: Routine,
        arguments: [Value; 3],
    ) -> NodeId {
        let pinned = (0..).zip(arguments).map(|(number, value)| Operand::pinned(value, Register::Core(number)));
        let call = NewNode::new(Op::DagCall, Type::VOID).operand(Const::Routine(routine)).operands(pinned);
        self.chain.append(rewrite, before, call)
    }
}
