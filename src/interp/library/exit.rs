//! `exit`, and the functions that `atexit` has it call.

use super::{Call, Library};
use crate::interp::Stop;
use crate::interp::memory::Memory;
use crate::interp::task::{Progress, Task};
use crate::ir::Type;

pub fn exit(call: &mut Call) -> Result<u64, Stop> {
    let status = call.bits(0) as u8;
    if call.exit_handlers.is_empty() { Err(Stop::Exit(status)) } else { call.continue_with(Exit(status)) }
}

pub fn at_exit(call: &mut Call) -> Result<u64, Stop> {
    call.exit_handlers.push(call.bits(0));
    Ok(0)
}

/// Ends the program with this status, as a return from `main` does too.
pub struct Exit(pub u8);

impl Task for Exit {
    fn resume(&mut self, library: &mut Library, _: &mut Memory, _: u64) -> Result<Progress, Stop> {
        let function = library.exit_handlers.pop().ok_or(Stop::Exit(self.0))?;
        Ok(Progress::Call { function, arguments: Vec::new(), result: Type::VOID })
    }
}
