//! Calls between lowered code and IR, which midway through `dag-build` are in one module. The bridge does for the IR's
//! side what `dag-build` will: it moves typed values to and from the places that the AAPCS gives them. The library's
//! callbacks and the call of `main` cross it too.

use super::calls::{Passed, hand_back, unit_bytes};
use super::registers::{JUNK, RegisterFile, RegisterSet};
use crate::arm::abi::{Arguments, Location, REGISTER_BYTES, STACK_ALIGNMENT};
use crate::arm::convention::{self, Member, Placed, Plan, Returned};
use crate::interp::Stop;
use crate::interp::ir::code::Code;
use crate::interp::ir::{Machine, parts};
use crate::interp::library::{Argument, Library};
use crate::interp::varargs::Convention;
use crate::ir::{Extension, Graph, NodeId, Param, Register, Type, sign_extend, truncate};

impl<'p> Machine<'p> {
    /// Gives a lowered function, whose frame has just begun, the scalars of the arguments that `params` describes.
    pub(in crate::interp::ir) fn pass_in_registers(
        &mut self,
        params: &[Param],
        arguments: &[Argument],
    ) -> Result<(), Stop> {
        let (graph, function) = (self.image.graph, self.frame.code.function);
        let declared = graph.signature(function);
        // What the call does not state, the callee does.
        let complete =
            |(index, &own): (usize, &Param)| if own == own.ty.into() { declared.param(index, own.ty) } else { own };
        let params: Vec<Param> = params.iter().enumerate().map(complete).collect();
        let plan = plan(graph, function, &params, declared.result.ty)?;

        let mut registers = *self.registers_of_caller();
        registers.clobber();
        if let Returned::InMemory = plan.result {
            registers.write(Register::Core(0), self.room_for(declared.result.ty));
            self.memory.push(graph.types().size(declared.result.ty), STACK_ALIGNMENT.into())?;
        }
        let sp = self.memory.push(plan.rest.stack_bytes.into(), STACK_ALIGNMENT.into())?;
        let mut scalars = arguments.iter().map(|argument| argument.bits);
        for (param, placed) in params.iter().zip(&plan.arguments) {
            let units = match *placed {
                Placed::Parts(ref members) => split(graph, members, param.extension, &mut scalars),
                Placed::Copy { size, ref registers, ref stack } => {
                    let mut bytes = self.memory.read(scalars.next().unwrap_or(0), size.into())?.to_vec();
                    bytes.resize(bytes.len().next_multiple_of(4), 0);
                    let in_registers = registers.iter().copied().map(Location::Register);
                    let locations = in_registers.chain(stack.clone().step_by(4).map(Location::Stack));
                    let words = bytes.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word).into());
                    locations.zip(words).map(|(location, word)| (location, Type::I32, word)).collect()
                }
            };
            for (location, unit, bits) in units {
                match location {
                    Location::Register(register) => registers.write(register, bits),
                    Location::Stack(offset) => self.memory.store(sp + u64::from(offset), unit_bytes(unit), bits)?,
                }
            }
        }
        *self.registers_mut() = registers;
        self.link();
        Ok(())
    }

    /// Where the running function leaves a result that is too large for the registers, if its caller is not lowered.
    fn room_for(&self, result: Type) -> u64 {
        let end = u64::from(self.frame.stack_pointer).saturating_sub(self.image.graph.types().size(result));
        end - end % u64::from(STACK_ALIGNMENT)
    }

    #[inline(never)]
    pub(super) fn return_from_lowered(&mut self, results: RegisterSet, library: &mut Library) -> Result<(), Stop> {
        let (graph, function, mut registers) = (self.image.graph, self.frame.code.function, JUNK);
        hand_back(&mut registers, self.registers(), results);
        let Some(caller) = self.callers.last().filter(|_| !self.returns_to_library()) else {
            let is_void = graph.signature(function).result.ty == Type::VOID;
            return self.return_value(if is_void { 0 } else { registers.read(Register::Core(0)) }, library);
        };
        let (call, base) = (caller.pending_call(), caller.base);
        let scalars = match plan(graph, function, &[], call.used_result)?.result {
            Returned::Parts(members) => {
                self.join(&Passed { registers, sp: 0, convention: Arguments::default() }, &members)?
            }
            Returned::InMemory => {
                let room = self.room_for(call.used_result);
                let load = |(offset, width): (u64, u32)| {
                    self.memory.load(room + offset, width.div_ceil(8) as usize).map(|bits| truncate(bits, width))
                };
                self.layout(call.used_result)?.into_iter().map(load).collect::<Result<_, _>>()?
            }
        };
        self.leave();
        self.slots[(base + call.to) as usize..][..scalars.len()].copy_from_slice(&scalars);
        Ok(())
    }

    /// Starts a frame of IR, with the arguments that the running function has put in their places.
    pub(super) fn enter_from_lowered(&mut self, code: &'p Code) -> Result<(), Stop> {
        let (graph, sp) = (self.image.graph, self.memory.stack_pointer);
        let signature = graph.signature(code.function);
        let plan = plan(graph, code.function, &signature.params, signature.result.ty)?;
        let passed = Passed { registers: *self.registers(), sp, convention: Arguments::default() };
        let (list, mut scalars) = (passed.spill(&mut self.memory)?, Vec::new());
        for placed in &plan.arguments {
            match placed {
                Placed::Parts(members) => scalars.extend(self.join(&passed, members)?),
                Placed::Copy { registers, stack, .. } => scalars.push(match registers.first() {
                    Some(&Register::Core(number)) => list + 4 * u64::from(number),
                    _ => list + u64::from(REGISTER_BYTES + stack.start),
                }),
            }
        }
        let unnamed = self.memory.push(4, 4)?;
        self.memory.store(unnamed, 4, list + u64::from(plan.rest.next_in_list()))?;
        if code.list.is_some() && Convention::of(graph) != Convention::Arm {
            return Err(Stop::unsupported("ARM code cannot call a function that has another machine's `va_list`"));
        }
        self.enter(code)?;
        self.frame.stack_pointer = sp as u32;
        let slots = &mut self.slots[self.frame.base as usize..];
        slots.iter_mut().zip(scalars).take(code.parameter_widths.len()).for_each(|(slot, bits)| *slot = bits);
        code.list.into_iter().for_each(|slot| slots[slot as usize] = unnamed);
        Ok(())
    }

    /// Gives the running function the scalars of the result of `callee`, which is IR and has just returned.
    #[inline(never)]
    pub(in crate::interp::ir) fn return_to_lowered(&mut self, callee: NodeId, scalars: &[u64]) -> Result<(), Stop> {
        let (graph, room) = (self.image.graph, self.registers().read(Register::Core(0)));
        let result = graph.signature(callee).result;
        self.registers_mut().clobber();
        let Returned::Parts(members) = plan(graph, callee, &[], result.ty)?.result else {
            return self.layout(result.ty)?.into_iter().zip(scalars).try_for_each(|((offset, width), &bits)| {
                self.memory.store(room + offset, width.div_ceil(8) as usize, bits)
            });
        };
        for (location, _, bits) in split(graph, &members, result.extension, &mut scalars.iter().copied()) {
            self.registers_mut().write(location.register().expect("a result is in registers"), bits);
        }
        Ok(())
    }

    /// The scalars of `members`.
    fn join(&self, passed: &Passed, members: &[Member]) -> Result<Vec<u64>, Stop> {
        let mut scalars = Vec::new();
        for member in members {
            let mut whole = 0;
            for (index, &location) in member.locations.iter().enumerate() {
                let bits = passed.at(&self.memory, location, member.unit)?;
                whole |= u128::from(bits) << (8 * unit_bytes(member.unit) * index);
            }
            let (count, width) = lanes(self.image.graph, member.ty);
            scalars.extend((0..count).map(|lane| truncate((whole >> (lane * width)) as u64, width)));
        }
        Ok(scalars)
    }

    /// The offset in bytes and the width in bits of each scalar of `ty`.
    fn layout(&self, ty: Type) -> Result<Vec<(u64, u32)>, Stop> {
        let parts = parts::of(self.image.graph, ty).map_err(Stop::unsupported)?;
        Ok(parts.iter().map(|part| (part.offset / 8, lanes(self.image.graph, part.ty).1)).collect())
    }
}

fn plan(graph: &Graph, callee: NodeId, params: &[Param], result: Type) -> Result<Plan, Stop> {
    let plan = convention::plan(graph, callee, params, result, graph.signature(callee).variadic);
    plan.map_err(|refusal| Stop::Unsupported(refusal.message))
}

/// Takes the scalars of `members`, and gives what goes in each of their locations.
fn split(
    graph: &Graph,
    members: &[Member],
    extension: Extension,
    scalars: &mut impl Iterator<Item = u64>,
) -> Vec<(Location, Type, u64)> {
    let mut units = Vec::new();
    for &Member { ty, unit, ref locations } in members {
        let (count, width) = lanes(graph, ty);
        let mut whole =
            (0..count).zip(&mut *scalars).fold(0, |all, (lane, bits)| all | u128::from(bits) << (lane * width));
        if ty.is_int() && extension == Extension::Sign {
            whole = sign_extend(whole as u64, width) as u128;
        }
        let piece = |(index, &location)| (location, unit, (whole >> (8 * unit_bytes(unit) * index)) as u64);
        units.extend(locations.iter().enumerate().map(piece));
    }
    units
}

/// How many scalars a scalar or vector has, and how many bits each has on ARM.
fn lanes(graph: &Graph, ty: Type) -> (u32, u32) {
    let (types, lane) = (graph.types(), graph.types().lane(ty));
    (types.lanes(ty).unwrap_or(1) as u32, if lane == Type::PTR { 32 } else { types.bits(lane) as u32 })
}
