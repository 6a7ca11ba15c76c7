//! The callee's side of the calling convention: receiving arguments, and returning.
//!
//! Afterwards each `Argument` node that is used is one word, float or double, and names its register.

use super::convention::{self, Member, Placed, Returned};
use super::parts::Converter;
use super::slots::slot;
use super::{Builder, offset_address};
use crate::arm::abi::{Location, REGISTER_BYTES};
use crate::ir::{
    Detail, Editor, FrameArea, Intrinsic, NewNode, NodeId, Op, Operand, Place, Register, Rewrite, Type, Value, because,
};
use crate::source::Diagnostic;

/// What later instructions need to know of the function's own call.
#[derive(Default)]
pub struct Received {
    /// The registers for the result, unless there is a `result_address`.
    result: Vec<Member>,
    result_address: Option<NodeId>,
    /// The slot at which the unnamed arguments start.
    pub unnamed: Option<NodeId>,
}

fn in_register(unit: Type, register: Register) -> NewNode<'static> {
    NewNode::new(Op::Argument, unit).detail(Detail::Register(register))
}

impl Builder {
    pub(super) fn receive_arguments(&mut self, editor: &mut Editor) -> Result<(), Diagnostic> {
        let (function, signature) = (self.function, editor.signature(self.function).clone());
        let plan = convention::plan(editor, function, &signature.params, signature.result.ty, signature.variadic)?;
        let arguments: Vec<NodeId> = editor.arguments(function).collect();
        let first = editor.body(function).next().expect("the function is defined");
        match plan.result {
            Returned::Parts(members) => self.received.result = members,
            Returned::InMemory => {
                let reason = because!("the result of {} overflows the registers, so r0 brings its address", function);
                let address = in_register(Type::PTR, Register::Core(0)).named("result");
                self.received.result_address =
                    Some(editor.rewrite(function, reason).create(Place::StartOf(function), address));
            }
        }

        for (argument, placed) in arguments.into_iter().zip(&plan.arguments) {
            match *placed {
                Placed::Parts(ref members) => self.receive(editor, first, argument, members, convention::rule(placed)),
                Placed::Copy { size, ref registers, ref stack } => {
                    let (start, reason) = match registers.first() {
                        Some(&register @ Register::Core(number)) => (
                            4 * u32::from(number),
                            because!(
                                "the copy at {} starts in {}; stored below the stack arguments, it is whole again",
                                argument,
                                register
                            ),
                        ),
                        _ => (REGISTER_BYTES + stack.start, because!("{} is a copy on the caller's stack", argument)),
                    };
                    let mut rewrite = editor.rewrite(argument, reason);
                    let home = slot(FrameArea::ArgumentList, start, size.next_multiple_of(4)).taking_name_of(argument);
                    let home = rewrite.create(Place::EndOf(function), home);
                    self.save_registers(&mut rewrite, first, Place::Before(argument), home, registers);
                    rewrite.replace(argument, home);
                }
            }
        }

        let starts_list = |node: NodeId| editor.intrinsic(node) == Some(Intrinsic::VaStart);
        if signature.variadic && editor.body(function).any(starts_list) {
            let start = plan.rest.next_in_list();
            let registers: Vec<Register> = (start / 4..4).map(|number| Register::Core(number as u8)).collect();
            let reason = because!(
                "{} registers may hold unnamed arguments; stored below those on the stack, they make one list",
                registers.len()
            );
            let mut rewrite = editor.rewrite(function, reason);
            let home = slot(FrameArea::ArgumentList, start, 4 * registers.len() as u32).named("unnamed");
            let home = rewrite.create(Place::EndOf(function), home);
            self.save_registers(&mut rewrite, first, Place::EndOf(function), home, &registers);
            self.received.unnamed = Some(home);
        }
        Ok(())
    }

    fn receive(
        &mut self,
        editor: &mut Editor,
        first: NodeId,
        argument: NodeId,
        members: &[Member],
        rule: &'static str,
    ) {
        if let [Member { ty, unit, ref locations }] = *members
            && let [location] = locations[..]
            && ty == editor.ty(argument)
            && (ty == unit || ty.is_int())
        {
            return self.receive_scalar(editor, first, argument, unit, location);
        }
        let converter = Converter::new(editor, first);
        let mut rewrite = editor.rewrite(argument, because!("{} {}", argument, rule));
        let mut values = Vec::new();
        for member in members {
            let part = |&location: &Location| match location {
                Location::Register(register) => {
                    let part = in_register(member.unit, register).named_after(argument);
                    rewrite.create(Place::Before(argument), part).into()
                }
                Location::Stack(offset) => {
                    self.load_incoming(&mut rewrite, first, argument, member.unit, offset).into()
                }
            };
            let parts: Vec<Value> = member.locations.iter().map(part).collect();
            values.push(converter.join(&mut rewrite, &parts, member));
        }
        self.members.replace(&mut rewrite, argument, values);
    }

    /// An argument that needs one location keeps its node.
    fn receive_scalar(&self, editor: &mut Editor, first: NodeId, argument: NodeId, unit: Type, location: Location) {
        let (ty, mut word) = (editor.ty(argument), argument);
        let mut rewrite = match location {
            Location::Register(register) => editor.rewrite(argument, because!("{} arrives in {}", argument, register)),
            _ => editor.rewrite(argument, because!("{} arrives on the stack: its registers are taken", argument)),
        };
        match location {
            Location::Register(register) => {
                rewrite.change(argument, |traits| (traits.ty, traits.detail) = (unit, Detail::Register(register)))
            }
            Location::Stack(offset) if rewrite.is_used(argument) => {
                word = self.load_incoming(&mut rewrite, first, argument, unit, offset);
                rewrite.replace_uses(argument, word);
            }
            Location::Stack(_) => {}
        }
        if unit != ty && rewrite.is_used(word) {
            let narrow = NewNode::new(Op::Trunc, ty).operand(word).named_after(argument);
            let narrow = rewrite.create(Place::Before(first), narrow);
            rewrite.replace_uses_if(word.into(), narrow.into(), |_, it| it.user != narrow);
        }
    }

    /// Nothing writes an incoming slot, so its load needs no chain.
    fn load_incoming(&self, rewrite: &mut Rewrite, first: NodeId, argument: NodeId, unit: Type, offset: u32) -> NodeId {
        let home = slot(FrameArea::Incoming, offset, if unit == Type::DOUBLE { 8 } else { 4 }).named("incoming");
        let home = rewrite.create(Place::EndOf(self.function), home);
        rewrite.create(Place::Before(first), NewNode::new(Op::Load, unit).operand(home).named_after(argument))
    }

    /// Receives `registers` as new arguments at `place`, and stores them in `home`.
    fn save_registers(
        &mut self,
        rewrite: &mut Rewrite,
        first: NodeId,
        place: Place,
        home: NodeId,
        registers: &[Register],
    ) {
        for (index, &register) in (0..).zip(registers) {
            let word = rewrite.create(place, in_register(Type::I32, register).named_after(home));
            let address = offset_address(rewrite, first, home.into(), 4 * index);
            self.chain.append(rewrite, first, NewNode::store(word, address));
        }
    }

    pub(super) fn lower_return(&mut self, editor: &mut Editor, ret: NodeId) -> Result<(), Diagnostic> {
        let (value, extension) = (editor.input(ret, 0), editor.signature(self.function).result.extension);
        let (members, converter) = (self.members.of(editor, ret, value)?, Converter::new(editor, ret));
        let locations = self.received.result.iter().flat_map(|member| &member.locations);
        let registers: Vec<Register> = locations.filter_map(|location| location.register()).collect();
        let reason = match (&registers[..], self.received.result_address) {
            (_, Some(address)) => because!("{} is returned through {}, the caller's room for it", value, address),
            ([], _) => because!("{} is empty, so nothing is returned", value),
            (&[only], _) => because!("{} is returned in {}, after all the block's effects", value, only),
            (&[first, ..], _) => because!("{} is returned in {} registers, from {}", value, registers.len(), first),
        };
        let mut rewrite = editor.rewrite(ret, reason);
        if let Some(address) = self.received.result_address {
            self.store_members(&mut rewrite, ret, value, address.into())?;
        }
        let split = |(value, member)| converter.split(&mut rewrite, value, member, extension);
        let parts: Vec<Value> = members.into_iter().zip(&self.received.result).flat_map(split).collect();
        let mut operands = parts.into_iter().zip(registers).map(|(part, register)| Operand::pinned(part, register));
        match operands.next() {
            Some(first) => rewrite.set_operand(ret, 0, first),
            None => rewrite.remove_operand(ret, 0),
        }
        operands.for_each(|operand| rewrite.add_operand(ret, operand));
        self.chain.write(&mut rewrite, ret);
        Ok(())
    }
}
