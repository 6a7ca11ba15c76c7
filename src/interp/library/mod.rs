//! The functions that a program may call without defining: SysY's run time and C's library, as glibc has it on ARM.
//!
//! Each header has a file with a table of prototypes and bodies, and `table` gathers them. Unless the library is given
//! the disk, nothing here has an effect on the host or differs from one run to the next.

mod access;
mod calendar;
mod console;
mod ctype;
pub mod data;
mod errno;
mod exit;
mod files;
mod float_text;
mod format;
mod malloc;
mod math;
mod numbers;
mod printf;
mod prototype;
mod scanf;
mod scanner;
mod sort;
mod stdio;
mod stdlib;
mod streams;
mod string;
mod style;
mod sysy;
mod table;
#[cfg(test)]
mod tests;
mod time;
mod unistd;
mod variadic;
mod wchar;

use std::io::{BufRead, Write};

use smallvec::SmallVec;

use super::Stop;
use super::task::{Reply, Task};
use super::varargs::VaList;
use crate::ir::{Type, eval, sign_extend};
pub use access::{Access, Event};
use console::Console;
use errno::Errno;
pub use exit::Exit;
use files::{Disk, Files, Overlay};
pub use prototype::CType;
use prototype::Prototype;
use streams::Stream;
pub use table::LibraryFunction;
use table::{Row, row};
use variadic::Typed;
pub use variadic::{Missing, Variadics};

/// -1, at any width.
const EOF: u64 = u64::MAX;

pub struct Library<'io> {
    console: Console<'io>,
    files: Box<dyn Files>,
    /// With `None` for one that has been closed.
    streams: Vec<Option<Stream>>,
    echoes_writes: bool,
    /// The addresses that `atexit` was given.
    exit_handlers: Vec<u64>,
    random: Option<stdlib::Random>,
    microseconds: u64,
}

#[derive(Clone, Copy)]
pub struct Argument {
    pub ty: Type,
    pub bits: u64,
}

impl<'io> Library<'io> {
    /// What the program writes to `stderr` is dropped, and what it does to files stays in memory.
    pub fn new(input: &'io mut dyn BufRead, output: &'io mut dyn Write) -> Library<'io> {
        Library {
            console: Console::new(input, output),
            files: Box::<Overlay>::default(),
            streams: Stream::standard(),
            echoes_writes: false,
            exit_handlers: Vec::new(),
            random: None,
            microseconds: 0,
        }
    }

    /// Gives the program a `stderr`.
    pub fn with_errors(mut self, errors: &'io mut dyn Write) -> Library<'io> {
        self.console.errors = Some(errors);
        self
    }

    /// Likewise, and lets it change real files.
    pub fn on_disk(self, errors: &'io mut dyn Write) -> Library<'io> {
        Library { files: Box::new(Disk), ..self.with_errors(errors) }
    }

    /// Copies to the output all that is written to `stderr` and to files, so that two runs can be told apart by it.
    pub fn echoing_writes(self) -> Library<'io> {
        Library { echoes_writes: true, ..self }
    }

    /// A call in IR, whose types are checked first.
    pub fn call(
        &mut self,
        function: &LibraryFunction,
        arguments: &[Argument],
        result: Type,
        memory: Access,
    ) -> Result<Reply, Stop> {
        let (prototype, pointer_bits) = (&function.prototype, 8 * memory.pointer_bytes as u32);
        if !prototype.accepts(arguments.iter().map(|argument| argument.ty), result, pointer_bits) {
            let text = prototype.text.replace("byte", "int");
            return Err(Stop::fault(format_args!("the call does not match the library's `{text}`")));
        }
        let count = prototype.parameters.len() + usize::from(prototype.returns_in_memory(pointer_bits));
        let (named, arguments) = arguments.split_at(count);
        let named: SmallVec<[u64; 6]> = named.iter().map(|argument| argument.bits).collect();
        self.call_untyped(function, &named, &mut Typed { arguments, pointer_bits }, memory)
    }

    /// `named` holds, zero-extended, what the function's prototype asks for.
    pub fn call_untyped(
        &mut self,
        function: &LibraryFunction,
        mut named: &[u64],
        variadics: &mut dyn Variadics,
        memory: Access,
    ) -> Result<Reply, Stop> {
        let prototype = &function.prototype;
        let has_address = prototype.returns_in_memory(8 * memory.pointer_bytes as u32);
        let result_address = if has_address { named.split_off_first().copied() } else { None };
        let (library, arguments) = (self, named);
        let mut call =
            Call { library, memory, prototype, result_address, arguments, variadics, list: None, task: None };
        let value = (function.body)(&mut call)?;
        Ok(call.task.map_or(Reply::Value(value), Reply::Task))
    }

    /// Whether the program has tried to read its standard input, even if that was empty.
    pub fn has_asked_for_input(&self) -> bool {
        self.console.has_asked_for_input
    }

    /// As at the end of a C program, a file that cannot be written goes unreported.
    pub fn flush(&mut self) -> Result<(), Stop> {
        self.streams.iter_mut().flatten().for_each(|stream| _ = stream.flush());
        self.console.flush()
    }
}

/// One call, whose arguments fit the function's prototype.
struct Call<'a, 'm, 'io> {
    library: &'a mut Library<'io>,
    memory: Access<'m>,
    prototype: &'a Prototype,
    result_address: Option<u64>,
    arguments: &'a [u64],
    variadics: &'a mut dyn Variadics,
    /// What a function such as `vprintf` reads instead.
    list: Option<VaList>,
    task: Option<Box<dyn Task>>,
}

impl Call<'_, '_, '_> {
    fn word(&self, index: usize) -> u64 {
        self.arguments[index]
    }

    fn words<const N: usize>(&self) -> [u64; N] {
        std::array::from_fn(|index| self.word(index))
    }

    fn int(&self, index: usize) -> i32 {
        self.word(index) as i32
    }

    fn signed(&self, index: usize) -> i64 {
        sign_extend(self.word(index), self.prototype.parameters[index].bits(self.pointer_bits()))
    }

    fn real(&self, index: usize) -> f64 {
        let is_float = self.prototype.parameters[index] == CType::Float;
        eval::float_value(if is_float { Type::FLOAT } else { Type::DOUBLE }, self.word(index))
    }

    /// Readies the variable arguments of a function that has a format, and returns the format.
    fn begin_variadics(&mut self) -> Result<u64, Stop> {
        let last = self.arguments.len() - 1;
        if self.prototype.is_variadic {
            return Ok(self.word(last));
        }
        self.list = Some(self.memory.variadic_list(self.word(last))?);
        Ok(self.word(last - 1))
    }

    fn next_variadic(&mut self, ty: Type) -> Result<u64, Missing> {
        match &mut self.list {
            Some(list) => Variadics::next(list, self.memory.memory, ty),
            None => self.variadics.next(self.memory.memory, ty),
        }
    }

    fn pointer_bits(&self) -> u32 {
        8 * self.memory.pointer_bytes as u32
    }

    fn is_c23(&self) -> bool {
        self.prototype.name.starts_with("__isoc23_")
    }

    fn result_bits(&self) -> u32 {
        self.prototype.result.bits(self.pointer_bits())
    }

    /// The type of a floating result.
    fn real_type(&self) -> Type {
        if self.prototype.result == CType::Float { Type::FLOAT } else { Type::DOUBLE }
    }

    fn real_result(&self, value: f64) -> Result<u64, Stop> {
        Ok(eval::float_bits(self.real_type(), value))
    }

    /// Sets `errno`, and returns `result`.
    fn fail(&mut self, error: Errno, result: u64) -> Result<u64, Stop> {
        self.memory.store(data::ERRNO, 4, error.0 as u64).map(|()| result)
    }

    /// Leaves the rest of the call, and its result, to `task`.
    fn continue_with(&mut self, task: impl Task + 'static) -> Result<u64, Stop> {
        self.task = Some(Box::new(task));
        Ok(0)
    }
}
