//! Executes functions that the back end has begun on: the selection DAG, and ARM code at each of its stages.
//!
//! Such a *lowered* function has a frame of slots like any other, whose first slots are ARM's registers. Values in SSA
//! and virtual registers come after them, so one instruction serves whether or not its operands have been allocated.
//! A call hands the callee a copy of the registers. The caller's own stay as they were, which is how callee-saved
//! registers survive before there is a prologue, and how an epilogue is checked afterwards.

mod bridge;
mod calls;
mod execute;
pub mod instruction;
pub mod registers;
mod routines;

use super::Machine;
use crate::interp::Stop;
use crate::interp::library::Library;
use execute::Leap;
use registers::Registers;

impl Machine<'_> {
    /// Takes over from `run_straight` at the `Step::Arm` that it has just met, and goes on to the next other step.
    #[inline(never)]
    pub(super) fn run_arm<const ONE_STEP: bool>(&mut self, library: &mut Library) -> Result<(), Stop> {
        (self.frame.next, self.fuel) = (self.frame.next - 1, self.fuel + 1);
        loop {
            match self.execute::<ONE_STEP>()? {
                Leap::None => return Ok(()),
                Leap::Call(address) => self.branch_with_link(address, library)?,
                Leap::TailCall(address) => self.tail_call(address, library)?,
                Leap::Routine(routine) => self.call_routine(routine)?,
                Leap::Return { address, results } => self.branch_back(address, results, library)?,
            }
            if ONE_STEP || !self.frame.code.is_lowered() {
                return Ok(());
            }
        }
    }

    /// Those of the running function, which must be lowered.
    #[inline(always)]
    pub(super) fn registers(&self) -> &Registers {
        self.slots[self.frame.base as usize..].first_chunk().expect("the function is lowered")
    }

    #[inline(always)]
    fn registers_mut(&mut self) -> &mut Registers {
        self.slots[self.frame.base as usize..].first_chunk_mut().expect("the function is lowered")
    }
}
