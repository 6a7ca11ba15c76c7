//! The functions that a program may call without defining: SysY's run time and a little of C's. They behave as
//! `runtime/sysy.c` does over glibc on ARM.

mod console;
mod exit;
mod float_text;
mod printf;
mod scanf;
mod sort;
#[cfg(test)]
mod tests;

use std::io::{BufRead, Write};

use super::Stop;
use super::memory::Memory;
use super::task::{Reply, Task};
use crate::ir::{Intrinsic, Type, eval};
use console::Console;
pub use exit::Exit;

pub struct Library<'io> {
    console: Console<'io>,
    /// The addresses that `atexit` was given.
    exit_handlers: Vec<u64>,
}

#[derive(Clone, Copy)]
pub struct Argument {
    pub ty: Type,
    pub bits: u64,
}

/// One call, whose arguments fit the function's parameters.
struct Call<'a, 'io> {
    console: &'a mut Console<'io>,
    memory: &'a mut Memory,
    arguments: &'a [Argument],
    pointer_bits: u32,
    exit_handlers: &'a mut Vec<u64>,
    task: Option<Box<dyn Task>>,
}

pub struct LibraryFunction {
    name: &'static str,
    parameters: &'static [Class],
    result: Class,
    body: fn(&mut Call) -> Result<u64, Stop>,
}

/// The memory that a call is about to touch, strings aside.
pub enum Footprint {
    None,
    Reads {
        from: u64,
        size: u64,
    },
    Fills {
        to: u64,
        size: u64,
    },
    Copies {
        to: u64,
        from: u64,
        size: u64,
    },
    /// The next number of the input is how many words it will write.
    ReadsArray {
        to: u64,
    },
}

/// The IR types that may stand for a C type. Compilers differ in how they declare these functions.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Class {
    Void,
    Int,
    /// An `int` of which only the low byte counts.
    Char,
    Size,
    Float,
    Pointer,
}

const FUNCTIONS: &[LibraryFunction] = {
    use Class::*;
    const fn row(
        name: &'static str,
        parameters: &'static [Class],
        result: Class,
        body: fn(&mut Call) -> Result<u64, Stop>,
    ) -> LibraryFunction {
        LibraryFunction { name, parameters, result, body }
    }
    &[
        row("getint", &[], Int, |call| get_int(call.console)),
        row("getch", &[], Char, get_char),
        row("getfloat", &[], Float, |call| get_float(call.console)),
        row("getarray", &[Pointer], Int, |call| get_array(call, get_int)),
        row("getfarray", &[Pointer], Int, |call| get_array(call, get_float)),
        row("putint", &[Int], Void, |call| call.console.write(int_text(call.bits(0)).as_bytes())),
        row("putch", &[Char], Void, put_char),
        row("putfloat", &[Float], Void, |call| call.console.write(hex_float_text(call.bits(0)).as_bytes())),
        row("putarray", &[Int, Pointer], Void, |call| put_array(call, int_text)),
        row("putfarray", &[Int, Pointer], Void, |call| put_array(call, hex_float_text)),
        row("putstr", &[Pointer], Void, put_string),
        row("putf", &[Pointer], Void, printf::print),
        row("_sysy_starttime", &[], Void, |_| Ok(0)),
        row("_sysy_stoptime", &[], Void, |_| Ok(0)),
        row("starttime", &[], Void, |_| Ok(0)),
        row("stoptime", &[], Void, |_| Ok(0)),
        row("getchar", &[], Char, get_char),
        row("putchar", &[Char], Char, put_char),
        row("puts", &[Pointer], Int, |call| Ok(put_string(call)? + call.console.write(b"\n")?)),
        row("printf", &[Pointer], Int, printf::print),
        row("memset", &[Pointer, Char, Size], Pointer, fill),
        row("memcpy", &[Pointer, Pointer, Size], Pointer, copy),
        row("memmove", &[Pointer, Pointer, Size], Pointer, copy),
        row("exit", &[Char], Void, exit::exit),
        row("atexit", &[Pointer], Int, exit::at_exit),
        row("qsort", &[Pointer, Size, Size, Pointer], Void, sort::sort),
        row("bsearch", &[Pointer, Pointer, Size, Size, Pointer], Pointer, sort::search),
        row("abort", &[], Void, |_| Err(Stop::fault("the program called `abort`"))),
    ]
};

impl LibraryFunction {
    pub fn named(name: &str) -> Option<&'static LibraryFunction> {
        let name = match Intrinsic::from_name(name) {
            Some(Intrinsic::Memset) => "memset",
            Some(Intrinsic::Memcpy | Intrinsic::Memmove) => "memmove",
            _ => name,
        };
        FUNCTIONS.iter().find(|function| function.name == name)
    }

    pub fn footprint(&self, arguments: &[u64]) -> Footprint {
        match (self.name, arguments) {
            ("putarray" | "putfarray", &[count, from, ..]) => Footprint::Reads { from, size: array_bytes(count) },
            ("memset", &[to, _, size, ..]) => Footprint::Fills { to, size },
            ("memcpy" | "memmove", &[to, from, size, ..]) => Footprint::Copies { to, from, size },
            ("getarray" | "getfarray", &[to, ..]) => Footprint::ReadsArray { to },
            _ => Footprint::None,
        }
    }

    /// Whether real code that called it so would work. Further arguments do no harm, nor does taking the `int` that
    /// C gives to an undeclared function.
    fn accepts(&self, arguments: &[Argument], result: Type) -> bool {
        arguments.len() >= self.parameters.len()
            && self.parameters.iter().zip(arguments).all(|(class, argument)| class.admits(argument.ty))
            && (result == Type::VOID || self.result.admits(result))
    }

    fn prototype(&self) -> String {
        let parameters: Vec<&str> = self.parameters.iter().map(|class| class.name()).collect();
        format!("{} {}({})", self.result.name(), self.name, parameters.join(", "))
    }
}

impl Class {
    fn admits(self, ty: Type) -> bool {
        match self {
            Class::Void | Class::Int => ty == Type::I32,
            Class::Char => matches!(ty, Type::I8 | Type::I16 | Type::I32),
            Class::Size => ty.is_int(),
            Class::Float => ty == Type::FLOAT,
            Class::Pointer => ty == Type::PTR,
        }
    }

    fn name(self) -> &'static str {
        match self {
            Class::Void => "void",
            Class::Int | Class::Char => "int",
            Class::Size => "size_t",
            Class::Float => "float",
            Class::Pointer => "void *",
        }
    }
}

impl<'io> Library<'io> {
    pub fn new(input: &'io mut dyn BufRead, output: &'io mut dyn Write) -> Library<'io> {
        Library { console: Console::new(input, output), exit_handlers: Vec::new() }
    }

    pub fn call(
        &mut self,
        function: &LibraryFunction,
        arguments: &[Argument],
        result: Type,
        memory: &mut Memory,
        pointer_bits: u32,
    ) -> Result<Reply, Stop> {
        if !function.accepts(arguments, result) {
            return Err(Stop::fault(format_args!("the call does not match the library's `{}`", function.prototype())));
        }
        let Library { console, exit_handlers } = self;
        let mut call = Call { console, memory, arguments, pointer_bits, exit_handlers, task: None };
        let value = (function.body)(&mut call)?;
        Ok(call.task.map_or(Reply::Value(value), Reply::Task))
    }

    /// What `getint` would return, if the input is all in memory.
    pub fn peek_int(&mut self) -> Result<u64, Stop> {
        get_int(&mut Console::new(&mut self.console.waiting(), &mut std::io::sink()))
    }

    pub fn flush(&mut self) -> Result<(), Stop> {
        self.console.flush()
    }
}

impl Call<'_, '_> {
    /// Leaves the rest of the call, and its result, to `task`.
    fn continue_with(&mut self, task: impl Task + 'static) -> Result<u64, Stop> {
        self.task = Some(Box::new(task));
        Ok(0)
    }

    fn bits(&self, index: usize) -> u64 {
        self.arguments[index].bits
    }
}

/// The size of an `int` and of a `float`.
const WORD: usize = 4;

fn get_int(console: &mut Console) -> Result<u64, Stop> {
    Ok((scanf::int(console)?.unwrap_or(0) as u32).into())
}

fn get_float(console: &mut Console) -> Result<u64, Stop> {
    Ok(scanf::float(console)?.unwrap_or(0.0).to_bits().into())
}

fn get_char(call: &mut Call) -> Result<u64, Stop> {
    const EOF: u64 = u32::MAX as u64;
    Ok(call.console.take_if(|_| true)?.map_or(EOF, u64::from))
}

/// The size of `count` elements, where `count` is the encoding of an `int`.
pub fn array_bytes(count: u64) -> u64 {
    (count as i32).max(0) as u64 * WORD as u64
}

/// The addresses of the first `count` elements, where `count` is the encoding of an `int`.
fn elements(array: u64, count: u64) -> impl Iterator<Item = u64> {
    (0..(count as i32).max(0) as u64).map(move |index| array.wrapping_add(index * WORD as u64))
}

fn get_array(call: &mut Call, get: fn(&mut Console) -> Result<u64, Stop>) -> Result<u64, Stop> {
    let count = get_int(call.console)?;
    for address in elements(call.bits(0), count) {
        call.memory.store(address, WORD, get(call.console)?)?;
    }
    Ok(count)
}

fn int_text(bits: u64) -> String {
    (bits as i32).to_string()
}

fn hex_float_text(bits: u64) -> String {
    printf::hex_float(eval::float_value(Type::FLOAT, bits))
}

fn put_char(call: &mut Call) -> Result<u64, Stop> {
    let byte = call.bits(0) as u8;
    call.console.write(&[byte]).map(|_| byte.into())
}

fn put_string(call: &mut Call) -> Result<u64, Stop> {
    call.console.write(call.memory.string(call.bits(0), u64::MAX)?)
}

fn put_array(call: &mut Call, text: fn(u64) -> String) -> Result<u64, Stop> {
    call.console.write(format!("{}:", int_text(call.bits(0))).as_bytes())?;
    for address in elements(call.bits(1), call.bits(0)) {
        call.console.write(format!(" {}", text(call.memory.load(address, WORD)?)).as_bytes())?;
    }
    call.console.write(b"\n")
}

fn fill(call: &mut Call) -> Result<u64, Stop> {
    let [address, byte, size] = [0, 1, 2].map(|index| call.bits(index));
    call.memory.write(address, size)?.fill(byte as u8);
    Ok(address)
}

fn copy(call: &mut Call) -> Result<u64, Stop> {
    let [to, from, size] = [0, 1, 2].map(|index| call.bits(index));
    call.memory.copy(to, from, size).map(|()| to)
}
