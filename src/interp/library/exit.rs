//! `exit`, and the functions that `atexit` has it call.

use super::{Call, EOF, Library, Row, row};
use crate::interp::Stop;
use crate::interp::memory::Memory;
use crate::interp::task::{Progress, Task};
use crate::ir::Type;

pub const ROWS: &[Row] = &[row("void exit(byte)", exit), row("int atexit(handler_t)", at_exit)];

const MAX_HANDLERS: usize = 1 << 16;

fn exit(call: &mut Call) -> Result<u64, Stop> {
    let status = call.word(0) as u8;
    if call.library.exit_handlers.is_empty() { Err(Stop::Exit(status)) } else { call.continue_with(Exit(status)) }
}

fn at_exit(call: &mut Call) -> Result<u64, Stop> {
    if call.library.exit_handlers.len() == MAX_HANDLERS {
        return Ok(EOF);
    }
    call.library.exit_handlers.push(call.arguments[0]);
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
