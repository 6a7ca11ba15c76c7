//! The inner loop: the steps of one frame, up to its next call or its return.

use smallvec::SmallVec;

use super::Machine;
use super::code::{Call, Computation, Slot, Step};
use crate::interp::Stop;
use crate::interp::fuel::Fuel;
use crate::interp::memory::Memory;
use crate::ir::{Op, Type, eval, sign_extend, truncate};

pub enum Transfer<'p> {
    Call(&'p Call),
    Return(u64),
    ReturnParts(&'p [Slot]),
    /// An ARM instruction, which `run_arm` is to execute.
    Arm,
    /// One step was asked for, and it was none of these.
    Pause,
}

impl<'p> Machine<'p> {
    pub(super) fn run_straight<const ONE_STEP: bool>(&mut self) -> Result<Transfer<'p>, Stop> {
        let (code, memory) = (self.frame.code, &mut self.memory);
        let (steps, slots) = (code.steps.as_slice(), &mut self.slots[self.frame.base as usize..]);
        let pointer_mask = truncate(u64::MAX, self.image.width(Type::PTR));
        // Copies that can stay in the host's registers. They are put back however the loop ends.
        let (mut next, mut fuel) = (self.frame.next, self.fuel);

        macro_rules! slot {
            ($slot:expr) => {
                slots[$slot as usize]
            };
        }
        macro_rules! attempt {
            ($result:expr) => {
                match $result {
                    Ok(value) => value,
                    Err(stop) => break Err(stop),
                }
            };
        }
        macro_rules! int {
            ($op:expr, $width:expr, $left:expr, $right:expr) => {
                match eval::int_binary($op, $width, slot!($left), slot!($right)) {
                    Some(result) => result,
                    None => break Err(Stop::fault("division by zero")),
                }
            };
        }

        let transfer = loop {
            let step = &steps[next as usize];
            next += 1;
            if fuel == 0 {
                fuel = attempt!(self.reserve.unwrap_or(&Fuel::default()).draw());
            }
            fuel -= 1;
            match *step {
                Step::Move { to, from } => slot!(to) = slot!(from),
                Step::Add32 { to, left, right } => slot!(to) = int!(Op::Add, 32, left, right),
                Step::Sub32 { to, left, right } => slot!(to) = int!(Op::Sub, 32, left, right),
                Step::Mul32 { to, left, right } => slot!(to) = int!(Op::Mul, 32, left, right),
                Step::Int { op, width, to, left, right } => slot!(to) = int!(op, width.into(), left, right),
                Step::Float { op, ty, to, left, right } => {
                    slot!(to) = eval::float_binary(op, ty, slot!(left), slot!(right));
                }
                Step::Negate { ty, to, from } => slot!(to) = eval::float_negate(ty, slot!(from)),
                Step::IntCompare { predicate, width, to, left, right } => {
                    slot!(to) = predicate.holds(width.into(), slot!(left), slot!(right)).into();
                }
                Step::FloatCompare { predicate, ty, to, left, right } => {
                    let (left, right) = (eval::float_value(ty, slot!(left)), eval::float_value(ty, slot!(right)));
                    slot!(to) = predicate.holds(left, right).into();
                }
                Step::Cast { op, types, to, from } => slot!(to) = eval::cast(op, types[0], types[1], slot!(from)),
                Step::Select { to, condition, if_true, if_false } => {
                    slot!(to) = slot!(if slot!(condition) != 0 { if_true } else { if_false });
                }
                Step::Allocate { align_log2, to, count, size } => {
                    slot!(to) = attempt!(memory.push(slot!(count).saturating_mul(slot!(size)), 1 << align_log2));
                }
                Step::Index { width, to, base, index, stride } => {
                    let offset = (sign_extend(slot!(index), width.into()) as u64).wrapping_mul(slot!(stride));
                    slot!(to) = slot!(base).wrapping_add(offset) & pointer_mask;
                }
                Step::Load32 { to, address } => slot!(to) = attempt!(memory.load(slot!(address), 4)),
                Step::Load { width: 64, to, address } => slot!(to) = attempt!(memory.load(slot!(address), 8)),
                Step::Load { width: 8, to, address } => slot!(to) = attempt!(memory.load(slot!(address), 1)),
                Step::Load { width, to, address } => {
                    slot!(to) = truncate(attempt!(memory.load(slot!(address), width.div_ceil(8).into())), width.into());
                }
                Step::Store32 { from, address, .. } => attempt!(memory.store(slot!(address), 4, slot!(from))),
                Step::Store { width: 64, from, address, .. } => attempt!(memory.store(slot!(address), 8, slot!(from))),
                Step::Store { width: 8, from, address, .. } => attempt!(memory.store(slot!(address), 1, slot!(from))),
                Step::Store { width, from, address, .. } => {
                    attempt!(memory.store(slot!(address), width.div_ceil(8).into(), slot!(from)));
                }
                Step::CopyBytes { destination, source, size } => {
                    attempt!(memory.copy(slot!(destination), slot!(source), slot!(size)));
                }
                Step::SaveStack { to } => slot!(to) = memory.stack_pointer,
                Step::RestoreStack { from } => attempt!(restore_stack(memory, slot!(from), self.frame.stack_pointer)),
                Step::Compute(index) => compute(&code.computations[index as usize], slots),
                Step::Jump(target) => next = target,
                Step::Branch { condition, if_true, if_false } => {
                    next = if slot!(condition) != 0 { if_true } else { if_false };
                }
                Step::Switch(index) => {
                    let switch = &code.switches[index as usize];
                    let found = switch.cases.binary_search_by_key(&slot!(switch.value), |&(value, _)| value);
                    next = found.map_or(switch.default, |case| switch.cases[case].1);
                }
                Step::Call(index) => break Ok(Transfer::Call(&code.calls[index as usize])),
                Step::Stop(index) => break Err(code.stops[index as usize].clone()),
                Step::ReturnParts(index) => break Ok(Transfer::ReturnParts(&code.returned_parts[index as usize])),
                Step::Arm => break Ok(Transfer::Arm),
                Step::Return(from) => break Ok(Transfer::Return(slot!(from))),
            }
            if ONE_STEP {
                break Ok(Transfer::Pause);
            }
        };
        (self.frame.next, self.fuel) = (next, fuel);
        transfer
    }
}

/// Kept out of the loop, whose own values then stay in the host's registers.
#[inline(never)]
fn compute(computation: &Computation, slots: &mut [u64]) {
    let &Computation { intrinsic, is_overflow_flag, ty, ref arguments, to } = computation;
    let arguments: SmallVec<[u64; 16]> = arguments.iter().map(|&slot| slots[slot as usize]).collect();
    slots[to as usize] = match is_overflow_flag {
        true => eval::overflows(intrinsic, ty, arguments[0], arguments[1]).into(),
        false => eval::intrinsic(intrinsic, ty, &arguments),
    };
}

#[inline(never)]
fn restore_stack(memory: &mut Memory, saved: u64, before_call: u32) -> Result<(), Stop> {
    if !(memory.stack_pointer..=before_call.into()).contains(&saved) {
        return Err(Stop::fault(format_args!("`llvm.stackrestore` got {saved:#x}, which is not in this call's stack")));
    }
    memory.stack_pointer = saved;
    Ok(())
}
