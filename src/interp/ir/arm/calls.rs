//! Calls and returns in lowered code, and the rules of the AAPCS that each must keep.

use smallvec::SmallVec;

use super::registers::{FLAGS, JUNK, LR, REGISTER_SLOTS, RegisterFile, RegisterSet, Registers, SP, SP_AT_ENTRY};
use crate::arm::abi::{Arguments, Location, REGISTER_BYTES, Run, STACK_ALIGNMENT};
use crate::interp::Stop;
use crate::interp::ir::code::Code;
use crate::interp::ir::{Callee, Frame, Machine};
use crate::interp::library::{Access, Argument, CType, Library, LibraryFunction, Missing, Variadics};
use crate::interp::memory::Memory;
use crate::interp::task::Reply;
use crate::ir::{Register, Type};

impl<'p> Machine<'p> {
    #[inline(always)]
    pub(super) fn branch_with_link(&mut self, address: u32, library: &mut Library) -> Result<(), Stop> {
        self.check_alignment()?;
        match self.callee_at(address.into())? {
            Callee::Defined(code) if code.is_lowered() => self.enter_with_registers(code),
            callee => self.call_unlowered(callee, library),
        }
    }

    /// The callee takes the place of the running function, if it and the caller are both lowered.
    #[inline(never)]
    pub(super) fn tail_call(&mut self, address: u32, library: &mut Library) -> Result<(), Stop> {
        let has_lowered_caller =
            self.callers.last().is_some_and(|it| it.code.is_lowered()) && !self.returns_to_library();
        let code = match self.callee_at(address.into())? {
            Callee::Defined(code) if code.is_lowered() && has_lowered_caller => code,
            _ => return self.branch_with_link(address, library),
        };
        if self.frame.code.arm.has_frame {
            self.check_epilogue(self.registers()[LR.slot()] as u32)?;
        } else {
            let before = *self.registers_of_caller();
            let saved = (4..12).map(Register::Core).chain((8..16).map(Register::Double));
            saved.for_each(|register| self.registers_mut().write(register, before.read(register)));
            self.memory.stack_pointer = self.registers()[SP_AT_ENTRY.slot()];
        }
        self.make_room(code, self.frame.base as usize)?;
        self.frame = Frame { code, next: 0, ..self.frame };
        self.link();
        Ok(())
    }

    #[inline(always)]
    pub(super) fn check_alignment(&self) -> Result<(), Stop> {
        match self.memory.stack_pointer {
            sp if sp.is_multiple_of(STACK_ALIGNMENT.into()) => Ok(()),
            sp => Err(Stop::fault(format_args!("at a call sp must be aligned to 8 bytes, but it is {sp:#x}"))),
        }
    }

    #[inline(always)]
    fn enter_with_registers(&mut self, code: &'p Code) -> Result<(), Stop> {
        let (caller, from) = (self.frame, self.frame.base as usize);
        let base = from + caller.code.slot_count();
        self.make_room(code, base)?;
        self.slots.copy_within(from..from + REGISTER_SLOTS, base);
        self.callers.push(caller);
        self.frame = Frame { code, next: 0, base: base as u32, stack_pointer: self.memory.stack_pointer as u32 };
        self.link();
        Ok(())
    }

    /// Finishes the registers of a frame that has just begun. The linker may put a veneer in any call, which is free
    /// to change `ip` and the flags.
    #[inline(always)]
    pub(super) fn link(&mut self) {
        let (sp, return_address, registers) = (self.memory.stack_pointer, self.return_address(), self.registers_mut());
        (registers[SP.slot()], registers[SP_AT_ENTRY.slot()]) = (sp, sp);
        (registers[LR.slot()], registers[FLAGS.slot()]) = (return_address.into(), JUNK[FLAGS.slot()]);
        registers.write(Register::IP, JUNK.read(Register::IP));
    }

    /// Code has no addresses here, so a return address only tells the running calls apart.
    #[inline(always)]
    fn return_address(&self) -> u32 {
        0xc0de_0000u32.wrapping_add(4 * self.callers.len() as u32)
    }

    /// What the running function found in the callee-saved registers.
    #[inline(always)]
    pub(super) fn registers_of_caller(&self) -> &Registers {
        let caller = self.callers.last().filter(|caller| caller.code.is_lowered());
        caller.and_then(|caller| self.slots[caller.base as usize..].first_chunk()).unwrap_or(&JUNK)
    }

    /// Of the caller-saved registers, the caller gets only `results`.
    #[inline(always)]
    pub(super) fn branch_back(
        &mut self,
        address: u32,
        results: RegisterSet,
        library: &mut Library,
    ) -> Result<(), Stop> {
        if self.frame.code.arm.has_frame {
            self.check_epilogue(address)?;
        }
        let caller = self.callers.last().filter(|caller| caller.code.is_lowered() && !self.returns_to_library());
        let Some(caller) = caller else { return self.return_from_lowered(results, library) };
        let (older, newer) = self.slots.split_at_mut(self.frame.base as usize);
        let (Some(to), Some(from)) = (older[caller.base as usize..].first_chunk_mut(), newer.first_chunk()) else {
            unreachable!("both functions are lowered")
        };
        hand_back(to, from, results);
        self.leave();
        Ok(())
    }

    #[inline(always)]
    fn check_epilogue(&self, address: u32) -> Result<(), Stop> {
        let (now, before) = (self.registers(), self.registers_of_caller());
        let moved = now[SP.slot()] as i64 - now[SP_AT_ENTRY.slot()] as i64;
        if moved != 0 {
            let (bytes, side) = (moved.abs(), if moved < 0 { "below" } else { "above" });
            return Err(Stop::fault(format_args!("it returns with sp {bytes} bytes {side} where it was at the call")));
        }
        if address != self.return_address() {
            return Err(Stop::fault(format_args!("it returns to {address:#x}, which is not where it was called from")));
        }
        now.changed_since(before).map_or(Ok(()), |register| {
            Err(Stop::fault(format_args!("it returns with {register} changed, which a callee must save")))
        })
    }

    #[inline(never)]
    fn call_unlowered(&mut self, callee: &'p Callee, library: &mut Library) -> Result<(), Stop> {
        let argument = |ty, number| Argument { ty, bits: self.registers().read(Register::Core(number)) };
        let arguments = [argument(Type::PTR, 0), argument(Type::I32, 1)];
        match *callee {
            Callee::Defined(ref code) => self.enter_from_lowered(code),
            Callee::Library(function) => self.call_library_from_lowered(function, library),
            Callee::SetJump => self.set_jump(&arguments).map(|result| self.deliver_in_r0(result)),
            Callee::LongJump => self.long_jump(&arguments),
            Callee::Undefined(function) => Err(self.image.why_missing(function)),
        }
    }

    /// The library is ARM's, even where the module was made for a machine with wider pointers.
    fn call_library_from_lowered(&mut self, function: &LibraryFunction, library: &mut Library) -> Result<(), Stop> {
        let (prototype, sp) = (&function.prototype, self.memory.stack_pointer);
        let mut passed = Passed { registers: *self.registers(), sp, convention: Arguments::default() };
        let hidden = prototype.returns_in_memory(32).then_some(&CType::Pointer);
        let named = hidden.into_iter().chain(&prototype.parameters).map(|&it| passed.take(&self.memory, unit_of(it)));
        let named = named.collect::<Result<SmallVec<[u64; 6]>, Stop>>()?;
        let mut access = Access::new(&mut self.memory, self.image.graph, None);
        access.pointer_bytes = 4;
        match library.call_untyped(function, &named, &mut passed, access)? {
            Reply::Value(result) => self.deliver_as(unit_of(prototype.result), result),
            Reply::Task(task) => self.begin_task(task, library)?,
        }
        Ok(())
    }

    pub(in crate::interp::ir) fn deliver_in_r0(&mut self, word: u64) {
        self.deliver_as(Type::I32, word);
    }

    /// Ends a call whose result is of type `ty`.
    pub(super) fn deliver_as(&mut self, ty: Type, bits: u64) {
        let registers = self.registers_mut();
        registers.clobber();
        match ty {
            Type::VOID => {}
            Type::FLOAT => registers.write(Register::Single(0), bits),
            Type::DOUBLE => registers.write(Register::Double(0), bits),
            Type::I64 => (0..2).for_each(|word| registers.write(Register::Core(word), bits >> (32 * word))),
            _ => registers.write(Register::Core(0), bits),
        }
    }
}

#[inline(always)]
pub fn hand_back(to: &mut Registers, from: &Registers, results: RegisterSet) {
    to.clobber();
    results.iter().for_each(|register| to.write(register, from.read(register)));
}

fn unit_of(ty: CType) -> Type {
    match ty {
        CType::Void | CType::Quotient => Type::VOID,
        CType::Float => Type::FLOAT,
        CType::Double => Type::DOUBLE,
        CType::LongLong => Type::I64,
        CType::Int | CType::Char | CType::Long | CType::Size | CType::Pointer => Type::I32,
    }
}

/// The arguments of a call, to be taken in order.
pub struct Passed {
    pub registers: Registers,
    pub sp: u64,
    pub convention: Arguments,
}

impl Passed {
    /// `ty` is `i32`, `i64`, `float` or `double`.
    pub fn take(&mut self, memory: &Memory, ty: Type) -> Result<u64, Stop> {
        if ty != Type::I64 {
            let location = self.convention.place(ty);
            return self.at(memory, location, ty);
        }
        let words = self.convention.place_run(Run { unit: Type::I32, count: 2, align: 8 });
        Ok(self.at(memory, words[1], Type::I32)? << 32 | self.at(memory, words[0], Type::I32)?)
    }

    pub fn at(&self, memory: &Memory, location: Location, unit: Type) -> Result<u64, Stop> {
        match location {
            Location::Register(register) => Ok(self.registers.read(register)),
            Location::Stack(offset) => memory.load(self.sp + u64::from(offset), unit_bytes(unit)),
        }
    }

    /// Stores r0 to r3 just below the arguments on the stack, and returns the address of the list that they all make.
    pub fn spill(&self, memory: &mut Memory) -> Result<u64, Stop> {
        let list = memory.push(REGISTER_BYTES.into(), 1)?;
        (0..4).try_for_each(|number| memory.store(list + 4 * number, 4, self.registers[number as usize]))?;
        Ok(list)
    }
}

pub fn unit_bytes(unit: Type) -> usize {
    if unit == Type::DOUBLE { 8 } else { 4 }
}

/// A variadic `double` travels like a `long long`.
impl Variadics for Passed {
    fn next(&mut self, memory: &Memory, ty: Type) -> Result<u64, Missing> {
        let unit = if matches!(ty, Type::I64 | Type::DOUBLE) { Type::I64 } else { Type::I32 };
        self.take(memory, unit).map_err(Missing::Stopped)
    }
}
