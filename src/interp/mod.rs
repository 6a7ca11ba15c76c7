//! Runs a module. `image` lays it out in `memory`, `ir` executes its functions, and `library` stands in for those
//! that it only declares. Memory and the library know nothing of instructions, so that every level can share them.

mod fuel;
mod heap;
mod image;
mod ir;
mod library;
mod memory;
mod task;
#[cfg(test)]
mod tests;
mod trial;
mod varargs;

use std::cell::Cell;
use std::io::{self, BufWriter};

use crate::ir::{Graph, NodeId, print};
use crate::source::{Diagnostic, tell_of_byte_order_mark};
use fuel::Fuel;
use image::Image;
pub use ir::{sandbox, stepper};
use library::Library;
pub use trial::{Behaviour, Doubt, DoubtKind, Ending, Flaw, Trial};

const STACK_BYTES: u64 = 256 << 20;

/// What a shell reports of a program that SIGPIPE ended.
const CLOSED_PIPE_STATUS: u8 = 141;

/// Runs `main` and returns its exit status, or what stopped it. `fuel` limits the steps executed, of which most
/// instructions take one. Output is not buffered here, but is flushed before waiting for input and at the end.
/// No file is changed.
#[cfg(test)]
pub fn run(
    graph: &Graph,
    input: &mut dyn io::BufRead,
    output: &mut dyn io::Write,
    fuel: Option<u64>,
) -> Result<u8, Diagnostic> {
    run_with_stack(graph, Library::new(input, output), Fuel::new(fuel.unwrap_or(u64::MAX), None), STACK_BYTES)
}

/// Runs `main` as a process would be: on the standard streams, and free to change files. A `count` gets the number
/// of instructions executed.
pub fn run_on_host(graph: &Graph, count: Option<&Cell<u64>>) -> Result<u8, Diagnostic> {
    let (mut input, mut output, mut errors) =
        (io::BufReader::new(HostInput::default()), BufWriter::new(io::stdout().lock()), io::stderr());
    let fuel = Fuel::new(u64::MAX, None).counting(count);
    run_with_stack(graph, Library::new(&mut input, &mut output).on_disk(&mut errors), fuel, STACK_BYTES)
}

/// Standard input. Its start is looked at only when the program asks for it, since that may mean a wait.
#[derive(Default)]
struct HostInput {
    has_begun: bool,
}

impl io::Read for HostInput {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = io::stdin().read(buffer)?;
        if !std::mem::replace(&mut self.has_begun, true) {
            tell_of_byte_order_mark("the input", &buffer[..count]);
        }
        Ok(count)
    }
}

fn run_with_stack(graph: &Graph, mut library: Library, fuel: Fuel, stack_bytes: u64) -> Result<u8, Diagnostic> {
    let main = graph.function_named("main").filter(|&main| graph.entry(main).is_some());
    let main = main.ok_or_else(|| Diagnostic::new("there is no function `main` to run"))?;
    let (image, memory) = Image::load(graph, stack_bytes, 0);
    let (stop, place) = ir::execute(&image, memory, &mut library, main, &fuel);
    match (stop, library.flush()) {
        (Stop::Fault(message) | Stop::Unsupported(message), _) => Err(locate(graph, place, &message)),
        (Stop::Exit(_), Err(Stop::Fault(message) | Stop::Unsupported(message))) => Err(Diagnostic::new(message)),
        (Stop::Exit(_), Err(Stop::Exit(status))) | (Stop::Exit(status), Ok(())) => Ok(status),
    }
}

fn locate(graph: &Graph, node: NodeId, message: &str) -> Diagnostic {
    let function = graph.function_of(node).expect("only a function runs");
    Diagnostic::at(graph.span(node), format!("in {}: {message}", print::value(graph, function)))
}

/// Why a program goes no further.
#[derive(Clone, Debug, PartialEq, Eq)]
enum Stop {
    Exit(u8),
    /// The program did something wrong.
    Fault(String),
    /// It may be right, but needs what the interpreter lacks.
    Unsupported(String),
}

impl Stop {
    #[cold]
    fn fault(message: impl std::fmt::Display) -> Stop {
        Stop::Fault(message.to_string())
    }

    #[cold]
    fn unsupported(message: impl std::fmt::Display) -> Stop {
        Stop::Unsupported(message.to_string())
    }

    fn from_failed_write(error: io::Error) -> Stop {
        match error.kind() {
            io::ErrorKind::BrokenPipe => Stop::Exit(CLOSED_PIPE_STATUS),
            _ => Stop::fault(format_args!("the program's output cannot be written: {error}")),
        }
    }
}
