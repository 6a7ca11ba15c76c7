//! Runs the machine a step at a time, and keeps beside each value whether the program defines it.

use std::ops::Range;

use smallvec::SmallVec;

use super::objects::{GAP, Mark, Objects};
use super::{Argument, BUFFER_LENGTH, Hazards, Request, poison};
use crate::interp::Stop;
use crate::interp::ir::code::{Call, Computation, Slot, Step};
use crate::interp::ir::straight::Transfer;
use crate::interp::ir::{Callee, Machine};
use crate::interp::library::{self, Access, Event, Library, LibraryFunction};
use crate::interp::memory::Memory;
use crate::interp::task::Reply;
use crate::ir::{NodeId, Op, Passing, Type, sign_extend, truncate};

/// What is in a variable or a local before it is written. Zero would hide a missing assignment of zero.
const JUNK: u8 = 0x5b;
/// Work on a stretch of memory takes a step for this many bytes, so that fuel bounds time.
const BYTES_PER_STEP: u64 = 64;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Shade {
    Defined,
    /// An integer made from a pointer. It depends on the layout of memory, but the distance between two does not.
    Address,
    Undefined,
}

pub struct Watch<'p, 'w> {
    pub machine: Machine<'p>,
    /// The instruction that is running.
    pub place: NodeId,
    objects: &'w mut Objects,
    hazards: Option<&'w mut Hazards>,
    /// One for each of the machine's slots.
    shades: Vec<Shade>,
    is_strict: bool,
}

impl<'p, 'w> Watch<'p, 'w> {
    pub fn new(
        machine: Machine<'p>,
        objects: &'w mut Objects,
        hazards: Option<&'w mut Hazards>,
        request: &Request,
    ) -> Self {
        Watch { machine, place: request.function, objects, hazards, shades: Vec::new(), is_strict: request.is_strict }
    }

    pub fn start(&mut self, request: &Request) -> Result<(), Stop> {
        let (graph, machine) = (self.machine.image.graph, &mut self.machine);
        let signature = graph.signature(request.function);
        let mut types = signature.params.iter().chain([&signature.result]).map(|param| param.ty);
        if machine.frame.code.list.is_some() || types.any(|ty| !ty.is_scalar() && ty != Type::VOID) {
            let what = "a function that takes or returns a vector, an aggregate or variable arguments";
            return Err(Stop::unsupported(format_args!("{what} is compared only through its callers")));
        }
        if request.arguments.is_empty() {
            machine.start(request.function)?;
            self.objects.push(machine.memory.stack_pointer..machine.memory.end(), None, Mark::Number);
        }
        machine.make_room(machine.frame.code, 0)?;
        for (slot, (parameter, argument)) in graph.arguments(request.function).zip(request.arguments).enumerate() {
            machine.slots[slot] = match *argument {
                Argument::Number(bits) => bits,
                Argument::Buffer { element, ref values } => {
                    let (memory, size) = (&mut machine.memory, graph.types().size(element));
                    let start = memory.push(BUFFER_LENGTH * size + GAP, GAP)?;
                    memory.write(start, BUFFER_LENGTH * size)?.fill(0);
                    (0..)
                        .zip(values)
                        .try_for_each(|(at, &bits)| memory.store(start + at * size, size as usize, bits))?;
                    self.objects.push(start..start + BUFFER_LENGTH * size, Some(parameter), Mark::Untouched);
                    start
                }
            };
        }
        machine.frame.stack_pointer = machine.memory.stack_pointer as u32;
        self.begin_frame(&[]);
        Ok(())
    }

    /// Returns the result and whether it is defined, or `None` if the fuel runs out.
    pub fn run(&mut self, library: &mut Library) -> Result<Option<(u64, bool)>, Stop> {
        while self.machine.fuel > 0 {
            let frame = self.machine.frame;
            let (step, base) = (frame.code.steps[frame.next as usize], frame.base as usize);
            let (reads, written) = frame.code.operands(step);
            self.place = frame.code.origins[frame.next as usize];
            if let Some(hazards) = &mut self.hazards {
                let is_defined = written.is_some_and(|to| self.shades[base + to as usize] != Shade::Undefined);
                hazards.before_step(&mut self.machine, &reads, written, is_defined);
            }
            let mut shade = self.inspect(step, &reads)?;
            let size = match step {
                Step::Allocate { count, size, .. } => Some(self.value(count).saturating_mul(self.value(size))),
                _ => None,
            };
            match self.machine.run_straight::<true>()? {
                Transfer::Pause => size.map_or(Ok(()), |size| self.add_local(size))?,
                Transfer::Call(call) => {
                    self.call(call, library)?;
                    shade = Shade::Defined;
                }
                Transfer::Return(value) => {
                    if !self.machine.leave() {
                        return Ok(Some((value, shade == Shade::Defined)));
                    }
                    self.machine.deliver(value);
                    self.receive(base, &reads);
                }
                Transfer::Arm => {
                    return Err(Stop::unsupported("only IR can be watched, and this function has left that level"));
                }
                Transfer::ReturnParts(parts) => {
                    self.machine.return_parts(parts, library)?;
                    self.receive(base, parts);
                }
            }
            self.objects.pop_below(self.machine.memory.stack_pointer);
            if let Some(to) = written {
                self.shades[base + to as usize] = shade;
            }
            if let Some(hazards) = &mut self.hazards {
                hazards.after_step(&mut self.machine, step, base);
            }
        }
        Ok(None)
    }

    /// Gives the caller the shades of `returned`, which are slots of the frame at `base` that has just ended.
    fn receive(&mut self, base: usize, returned: &[Slot]) {
        let (frame, call) = (self.machine.frame, self.machine.frame.pending_call());
        if call.used_result != Type::VOID {
            for (to, &from) in (frame.base + call.to..).zip(returned) {
                self.shades[to as usize] = self.shades[base + from as usize];
            }
        }
    }

    fn value(&self, slot: Slot) -> u64 {
        self.machine.slots[(self.machine.frame.base + slot) as usize]
    }

    fn shade(&self, slot: Slot) -> Shade {
        self.shades[(self.machine.frame.base + slot) as usize]
    }

    fn require(&self, is_defined: bool) -> Result<(), Stop> {
        match is_defined || !self.is_strict {
            true => Ok(()),
            false => Err(Stop::fault("what happens depends on an undefined value")),
        }
    }

    fn require_defined(&self, slot: Slot) -> Result<u64, Stop> {
        self.require(self.shade(slot) == Shade::Defined).map(|()| self.value(slot))
    }

    /// Checks a step that is about to run, and returns the shade of its result.
    fn inspect(&mut self, step: Step, reads: &[Slot]) -> Result<Shade, Stop> {
        let graph = self.machine.image.graph;
        let inherited = reads.iter().map(|&slot| self.shade(slot)).max().unwrap_or(Shade::Defined);
        let undefined_if = |is_poison| if is_poison { Shade::Undefined } else { inherited };
        let arithmetic = |op, width, left, right| {
            if op == Op::Sub && [left, right].map(|slot| self.shade(slot)) == [Shade::Address; 2] {
                return Shade::Defined;
            }
            let flags = graph.flags(self.place);
            undefined_if(poison::from_arithmetic(op, flags, width, self.value(left), self.value(right)))
        };
        Ok(match step {
            Step::Add32 { left, right, .. } => arithmetic(Op::Add, 32, left, right),
            Step::Sub32 { left, right, .. } => arithmetic(Op::Sub, 32, left, right),
            Step::Mul32 { left, right, .. } => arithmetic(Op::Mul, 32, left, right),
            Step::Int { op, width, left, right, .. } => {
                if matches!(op, Op::SDiv | Op::SRem | Op::UDiv | Op::URem) {
                    self.require_defined(right)?;
                }
                arithmetic(op, width.into(), left, right)
            }
            Step::Cast { op: Op::PtrToInt, from, .. } if self.value(from) != 0 => inherited.max(Shade::Address),
            Step::Cast { op: Op::IntToPtr, .. } if inherited == Shade::Address => Shade::Defined,
            Step::Cast { op, types, from, .. } => undefined_if(poison::from_cast(op, types, self.value(from))),
            Step::Select { condition, if_true, if_false, .. } => {
                self.shade(condition).max(self.shade(if self.value(condition) != 0 { if_true } else { if_false }))
            }
            // An index that leaves its object might land in another, and in which one depends on the layout.
            Step::Index { width, base, index, stride, .. } => {
                let offset = i128::from(sign_extend(self.value(index), width.into())) * i128::from(self.value(stride));
                let address = u64::try_from(i128::from(self.value(base)) + offset).unwrap_or(0);
                let extent = self.objects.around(self.value(base)).map(|object| &object.extent);
                undefined_if(extent.is_some_and(|extent| !(extent.start..=extent.end).contains(&address)))
            }
            Step::Load32 { address, .. } => self.load(address, 32)?,
            Step::Load { address, width, .. } => self.load(address, width)?,
            Step::Store32 { is_pointer, from, address } => self.store(from, address, 32, is_pointer)?,
            Step::Store { is_pointer, from, address, width } => self.store(from, address, width, is_pointer)?,
            Step::CopyBytes { destination, source, size } => {
                let (to, from) = (self.require_defined(destination)?, self.require_defined(source)?);
                self.copy(to, from, self.value(size)).map(|()| inherited)?
            }
            Step::Compute(index) => {
                let Computation { intrinsic, ty, .. } = self.machine.frame.code.computations[index as usize];
                let arguments: SmallVec<[u64; 4]> = reads.iter().map(|&slot| self.value(slot)).collect();
                undefined_if(poison::from_intrinsic(intrinsic, self.machine.image.width(ty), &arguments))
            }
            Step::Branch { .. } | Step::Switch(_) => self.require_defined(reads[0]).map(|_| inherited)?,
            Step::Allocate { count, .. } => {
                self.require_defined(count)?;
                self.machine.memory.push(GAP, 1).map(|_| inherited)?
            }
            _ => inherited,
        })
    }

    fn access(&self, address: Slot, width: u8) -> Result<Range<u64>, Stop> {
        let checked =
            self.require_defined(address).map_err(|_| Stop::fault("an address is out of bounds or undefined"));
        self.objects.check(checked?, width.div_ceil(8).into())
    }

    fn load(&self, address: Slot, width: u8) -> Result<Shade, Stop> {
        let bytes = self.access(address, width)?;
        Ok(if self.objects.is_defined(bytes) { Shade::Defined } else { Shade::Undefined })
    }

    fn store(&mut self, from: Slot, address: Slot, width: u8, is_pointer: bool) -> Result<Shade, Stop> {
        let bytes = self.access(address, width)?;
        let mark = match is_pointer {
            _ if self.is_strict && self.shade(from) != Shade::Defined => Mark::Undefined,
            true => Mark::Pointer,
            false => Mark::Number,
        };
        self.objects.save(bytes.clone(), &self.machine.memory);
        self.objects.mark(bytes, mark);
        Ok(Shade::Defined)
    }

    fn copy(&mut self, to: u64, from: u64, size: u64) -> Result<(), Stop> {
        self.objects.observe(Event::Copies { to, from, size }, &self.machine.memory, self.is_strict)?;
        self.charge(size);
        Ok(())
    }

    fn add_local(&mut self, size: u64) -> Result<(), Stop> {
        let start = self.machine.memory.stack_pointer;
        self.machine.memory.write(start, size)?.fill(JUNK);
        self.objects.push(start..start + size, None, Mark::Undefined);
        self.charge(size);
        Ok(())
    }

    fn charge(&mut self, bytes: u64) {
        self.machine.fuel = self.machine.fuel.saturating_sub(bytes / BYTES_PER_STEP);
    }

    fn call(&mut self, call: &'p Call, library: &mut Library) -> Result<(), Stop> {
        let slots = call.arguments.iter().map(|&(_, slot)| slot);
        let code = match self.machine.callee_at(self.require_defined(call.callee)?)? {
            Callee::Defined(code) => code,
            Callee::Library(function) => return self.call_library(call, function, library),
            Callee::SetJump | Callee::LongJump => return Err(Stop::unsupported("`setjmp` cannot be compared")),
            Callee::Undefined(_) => return self.machine.call(call, library),
        };
        let (named, stack_pointer) = (code.parameter_widths.len(), self.machine.memory.stack_pointer);
        // The list of variable arguments keeps no shades, so all that goes into it must be defined.
        if code.list.is_some() {
            slots.clone().skip(named).try_for_each(|slot| self.require_defined(slot).map(drop))?;
            let first_extra = self.machine.image.graph.signature(code.function).params.len();
            if call.params.iter().skip(first_extra).any(|param| matches!(param.passing, Passing::ByVal { .. })) {
                return Err(Stop::unsupported("a `byval` among variable arguments cannot be compared"));
            }
        }
        let shades: SmallVec<[Shade; 8]> = slots.take(named).map(|slot| self.shade(slot)).collect();
        self.machine.call(call, library)?;
        if code.list.is_some() {
            self.objects.push(self.machine.memory.stack_pointer..stack_pointer, None, Mark::Number);
        }
        self.begin_frame(&shades);
        Ok(())
    }

    /// What the library does to memory is checked and marked as the program's own accesses are.
    fn call_library(&mut self, call: &Call, function: &LibraryFunction, library: &mut Library) -> Result<(), Stop> {
        let argument = |&(ty, slot)| self.require_defined(slot).map(|bits| library::Argument { ty, bits });
        let arguments = call.arguments.iter().map(argument).collect::<Result<SmallVec<[_; 4]>, _>>()?;
        let Watch { machine: Machine { image, memory, fuel, .. }, objects, is_strict, .. } = self;
        let mut is_spent = false;
        let mut observer = |event: Event, memory: &Memory| {
            let left = fuel.checked_sub(event.size().div_ceil(BYTES_PER_STEP));
            (*fuel, is_spent) = (left.unwrap_or(0), left.is_none());
            if is_spent { Err(Stop::fault("out of fuel")) } else { objects.observe(event, memory, *is_strict) }
        };
        let access = Access::new(memory, image.graph, Some(&mut observer));
        match library.call(function, &arguments, call.result_type, access) {
            Ok(Reply::Value(result)) => self.machine.deliver(result),
            Ok(Reply::Task(_)) => {
                return Err(Stop::unsupported("a library function that calls the program back cannot be compared"));
            }
            Err(_) if is_spent => {}
            Err(stop) => return Err(stop),
        }
        Ok(())
    }

    fn begin_frame(&mut self, parameters: &[Shade]) {
        let (code, base) = (self.machine.frame.code, self.machine.frame.base as usize);
        self.shades.truncate(base);
        self.shades.extend(parameters);
        self.shades.resize(base + code.slot_count(), Shade::Defined);
        for (slot, &width) in (base + code.parameter_widths.len()..).zip(&code.variable_widths) {
            self.machine.slots[slot] = truncate(u64::from_le_bytes([JUNK; 8]), width);
            self.shades[slot] = Shade::Undefined;
        }
        if let Some(slot) = code.undefined {
            self.shades[base + slot as usize] = Shade::Undefined;
        }
        if let Some(hazards) = &mut self.hazards {
            hazards.begin_frame(base..self.shades.len());
        }
    }
}
