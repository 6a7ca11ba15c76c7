//! Runs the machine a step at a time, and keeps a shade beside each value.

use smallvec::SmallVec;

use super::judge::{Judge, Rigour};
use super::marks::Mark;
use super::objects::{GAP, Tag};
use super::shade::{Cause, Shade};
use super::{Argument, BUFFER_LENGTH, Hazards};
use crate::interp::Stop;
use crate::interp::ir::Machine;
use crate::interp::ir::code::{Slot, Step};
use crate::interp::ir::straight::Transfer;
use crate::interp::library::Library;
use crate::ir::{Map, NodeId, Type, truncate};

/// What is in a variable or a local before it is written. Zero would hide a missing assignment of zero.
const JUNK: u8 = 0x5b;
/// Work on a stretch of memory takes a step for this many bytes, so that fuel bounds time.
pub const BYTES_PER_STEP: u64 = 64;
/// Of all frames together. A shade is several times the size of its value.
const MAX_SHADES: usize = 24 << 20;
/// A larger array that a loop declares keeps its contents, since forgetting them at each turn would outweigh the loop.
const MOST_BYTES_FORGOTTEN: u64 = 4096;

pub struct Watch<'p, 'w> {
    pub machine: Machine<'p>,
    pub judge: Judge<'p, 'w>,
    hazards: Option<&'w mut Hazards>,
    /// One for each of the machine's slots.
    shades: Vec<Shade>,
    forgotten_before: Map<NodeId, Vec<NodeId>>,
}

impl<'p, 'w> Watch<'p, 'w> {
    pub fn new(machine: Machine<'p>, judge: Judge<'p, 'w>, hazards: Option<&'w mut Hazards>) -> Self {
        let forgotten_before =
            if judge.rigour == Rigour::Noting { judge.graph.forgotten_before() } else { Map::default() };
        Watch { machine, judge, hazards, shades: Vec::new(), forgotten_before }
    }

    /// With no `arguments`, `function` is started as `main` is.
    pub fn start(&mut self, function: NodeId, arguments: &[Argument]) -> Result<(), Stop> {
        let (graph, machine) = (self.machine.image.graph, &mut self.machine);
        let signature = graph.signature(function);
        let mut types = signature.params.iter().chain([&signature.result]).map(|param| param.ty);
        if machine.frame.code.list.is_some() || types.any(|ty| !ty.is_scalar() && ty != Type::VOID) {
            let what = "a function that takes or returns a vector, an aggregate or variable arguments";
            return Err(Stop::unsupported(format_args!("{what} is compared only through its callers")));
        }
        if arguments.is_empty() {
            machine.start(function)?;
            self.judge.objects.push(machine.memory.stack_pointer..machine.memory.end(), None, None, Mark::Number);
        }
        machine.make_room(machine.frame.code, 0)?;
        for (slot, (parameter, argument)) in graph.arguments(function).zip(arguments).enumerate() {
            machine.slots[slot] = match *argument {
                Argument::Number(bits) => bits,
                Argument::Buffer { element, ref values } => {
                    let (memory, size) = (&mut machine.memory, graph.types().size(element));
                    let start = memory.push(BUFFER_LENGTH * size + GAP, GAP)?;
                    memory.write(start, BUFFER_LENGTH * size)?.fill(0);
                    (0..)
                        .zip(values)
                        .try_for_each(|(at, &bits)| memory.store(start + at * size, size as usize, bits))?;
                    self.judge.objects.push(
                        start..start + BUFFER_LENGTH * size,
                        Some(parameter),
                        Some(parameter),
                        Mark::Untouched,
                    );
                    start
                }
            };
        }
        machine.frame.stack_pointer = machine.memory.stack_pointer as u32;
        self.begin_frame(&[])
    }

    /// Returns the result and its shade, or `None` if the machine's fuel runs out. It can then be given more.
    pub fn run(&mut self, library: &mut Library) -> Result<Option<(u64, Shade)>, Stop> {
        while self.machine.fuel > 0 {
            let frame = self.machine.frame;
            let (step, base) = (frame.code.steps[frame.next as usize], frame.base as usize);
            self.judge.place = frame.code.origins[frame.next as usize];
            let is_first_step = || frame.code.origins[..frame.next as usize].last() != Some(&self.judge.place);
            if !self.forgotten_before.is_empty() && is_first_step() {
                self.forget_locals();
            }
            if let Some(hazards) = &mut self.hazards {
                hazards.before_step(&mut self.machine, step, &self.shades, &self.judge.objects.marks);
            }
            self.inspect(step)?;
            let size = match step {
                Step::Allocate { count, size, .. } => self.value(count).saturating_mul(self.value(size)),
                _ => 0,
            };
            let result = match (self.machine.run_straight::<true>()?, step) {
                (Transfer::Call(call), _) => self.call(call, library).map(|()| None)?,
                (Transfer::ReturnParts(parts), _) => self.leave(parts, library)?,
                (Transfer::Arm, _) => {
                    return Err(Stop::unsupported("only IR can be watched, and this function has left that level"));
                }
                (_, Step::Return(slot)) => self.leave(&[slot], library)?,
                (_, Step::Allocate { to, .. }) => self.add_local(to, size).map(|()| None)?,
                (_, Step::RestoreStack { .. }) => {
                    self.judge.objects.pop_below(self.machine.memory.stack_pointer);
                    None
                }
                _ => None,
            };
            if result.is_some() {
                return Ok(result);
            }
            if let Some(hazards) = &mut self.hazards {
                hazards.after_step(&mut self.machine, step, base);
            }
        }
        Ok(None)
    }

    #[inline(always)]
    pub(super) fn value(&self, slot: Slot) -> u64 {
        self.machine.slots[(self.machine.frame.base + slot) as usize]
    }

    #[inline(always)]
    pub(super) fn shade(&self, slot: Slot) -> Shade {
        self.shades[(self.machine.frame.base + slot) as usize]
    }

    #[inline(always)]
    pub(super) fn shaded(&self, slot: Slot) -> (u64, Shade) {
        (self.value(slot), self.shade(slot))
    }

    #[inline(always)]
    pub(super) fn set_shade(&mut self, slot: Slot, shade: Shade) {
        self.shades[(self.machine.frame.base + slot) as usize] = shade;
    }

    /// The value in `slot`, which is about to decide `what`.
    #[inline(always)]
    pub(super) fn decides(&mut self, slot: Slot, what: &str) -> Result<u64, Stop> {
        self.judge.decides(&self.shades[(self.machine.frame.base + slot) as usize], what).map(|()| self.value(slot))
    }

    /// The pointers in `slots` whose objects are known.
    pub(super) fn tagged(&self, slots: impl IntoIterator<Item = Slot>) -> SmallVec<[(u64, Tag); 4]> {
        slots.into_iter().filter_map(|slot| Some((self.value(slot), self.shade(slot).tag?))).collect()
    }

    fn add_local(&mut self, to: Slot, size: u64) -> Result<(), Stop> {
        let start = self.machine.memory.stack_pointer;
        self.machine.memory.write(start, size)?.fill(JUNK);
        let tag = self.judge.objects.push(start..start + size, Some(self.judge.place), None, Mark::Unwritten);
        self.set_shade(to, Shade::pointer(Some(tag)));
        self.charge(size);
        Ok(())
    }

    /// A declaration without a value has been reached once more (C11 6.2.4).
    fn forget_locals(&mut self) {
        for alloca in self.forgotten_before.get(&self.judge.place).into_iter().flatten() {
            let tag = self.machine.frame.code.homes.get(alloca).and_then(|&slot| self.shade(slot).tag);
            let extent = tag.and_then(|tag| self.judge.objects.live(tag)).map(|object| object.extent.clone());
            if let Some(extent) = extent.filter(|extent| extent.end - extent.start <= MOST_BYTES_FORGOTTEN) {
                self.judge.objects.marks.set(extent, Mark::Unwritten);
            }
        }
    }

    pub(super) fn charge(&mut self, bytes: u64) {
        self.machine.fuel = self.machine.fuel.saturating_sub(bytes / BYTES_PER_STEP);
    }

    pub(super) fn begin_frame(&mut self, parameters: &[Shade]) -> Result<(), Stop> {
        let (code, base) = (self.machine.frame.code, self.machine.frame.base as usize);
        if base + code.slot_count() > MAX_SHADES {
            let depth = self.machine.callers.len();
            return Err(Stop::fault(format_args!("calls are nested {depth} deep, and the checks can follow no more")));
        }
        self.shades.truncate(base);
        self.shades.extend(parameters);
        self.shades.resize(base + code.slot_count(), Shade::DEFINED);
        for (slot, &width) in (base + code.parameter_widths.len()..).zip(&code.variable_widths) {
            self.machine.slots[slot] = truncate(u64::from_le_bytes([JUNK; 8]), width);
            self.shades[slot] = Shade::undefined(Cause::Unknown);
        }
        if let Some(slot) = code.undefined {
            self.set_shade(slot, Shade::undefined(Cause::Unknown));
        }
        for &(slot, symbol) in &code.addresses {
            self.set_shade(slot, Shade::pointer(self.judge.objects.tag_of(symbol)));
        }
        if let Some(hazards) = &mut self.hazards {
            hazards.begin_frame(base..self.shades.len());
        }
        Ok(())
    }
}
