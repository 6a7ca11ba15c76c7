//! How long a run may go on. Steps are handed out in rations, so that the inner loop only counts down.

use std::cell::Cell;

use super::Stop;
use crate::ir::Control;

/// Few enough that a cancelled run ends at once.
const RATION: u64 = 1 << 20;

#[derive(Default)]
pub struct Fuel<'c> {
    left: Cell<u64>,
    control: Option<&'c Control>,
    has_run_out: Cell<bool>,
    /// Gets the number of instructions executed, however the run ends: ARM's in machine code, and else nodes.
    pub executed: Option<&'c Cell<u64>>,
}

impl<'c> Fuel<'c> {
    pub fn new(steps: u64, control: Option<&'c Control>) -> Fuel<'c> {
        Fuel { left: Cell::new(steps), control, has_run_out: Cell::new(false), executed: None }
    }

    pub fn counting(self, executed: Option<&'c Cell<u64>>) -> Fuel<'c> {
        Fuel { executed, ..self }
    }

    /// At least one more step.
    #[cold]
    pub fn draw(&self) -> Result<u64, Stop> {
        let ration = self.left.get().min(RATION);
        if ration == 0 || self.control.is_some_and(Control::is_cancelled) {
            self.has_run_out.set(true);
            return Err(Stop::fault("out of fuel: the program has not ended within its limit of steps"));
        }
        self.left.update(|left| left - ration);
        Ok(ration)
    }

    /// Takes back what a run that has ended did not use of its last ration.
    pub fn give_back(&self, steps: u64) {
        self.left.update(|left| left + steps);
    }

    pub fn left(&self) -> u64 {
        self.left.get()
    }

    /// Whether `draw` has failed.
    pub fn has_run_out(&self) -> bool {
        self.has_run_out.get()
    }
}
