//! Library functions that call back into the program, as `qsort` and `exit` do.
//!
//! Such a function never calls the machine, which would put the program's recursion on the host's stack. It leaves a
//! task, which the machine asks what to call next, and resumes with each result.

use super::Stop;
use super::library::{Argument, Library};
use super::memory::Memory;
use crate::ir::Type;

/// What a call of the library comes to.
pub enum Reply {
    /// The encoding of the result. Any bits above those of its type are to be ignored.
    Value(u64),
    Task(Box<dyn Task>),
}

pub trait Task {
    /// `result` is that of the call last asked for, and 0 at first.
    fn resume(&mut self, library: &mut Library, memory: &mut Memory, result: u64) -> Result<Progress, Stop>;
}

pub enum Progress {
    /// Call the function at this address, then resume the task.
    Call { function: u64, arguments: Vec<Argument>, result: Type },
    /// The library function returns this.
    Done(u64),
}
