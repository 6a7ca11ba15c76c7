//! Runs `main` on given input, with no effect on the host, to see how it behaves.

use std::io::{self, Write};

use super::fuel::Fuel;
use super::image::Image;
use super::library::Library;
use super::{STACK_BYTES, Stop, ir, locate};
use crate::ir::{Control, Graph, NodeId};
use crate::source::Diagnostic;

#[derive(Clone, Copy)]
pub struct Trial<'a> {
    pub input: &'a [u8],
    /// The most steps to run.
    pub fuel: u64,
    /// A program that prints more bytes than this is out of fuel too.
    pub output_limit: usize,
    /// Whether to look for undefined behaviour, which is slower and needs every function to be IR.
    pub is_checked: bool,
    pub control: &'a Control,
}

#[derive(Clone, Debug)]
pub struct Behaviour {
    /// Standard output.
    pub output: Vec<u8>,
    pub ending: Ending,
    pub steps: u64,
    /// It has consumed some, which it cannot if there is none.
    pub has_read_input: bool,
    /// What a checked run went past, in order, and once for each instruction.
    pub doubts: Vec<Doubt>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Ending {
    Exited(u8),
    /// What stops any run, such as a wild address or `abort`.
    Fault(Flaw),
    /// What the checks found.
    Undefined(Flaw),
    Unsupported(Diagnostic),
    /// With the instruction that was running, if the steps ran out.
    OutOfFuel(Option<NodeId>),
    Cancelled,
}

/// Something that the program does wrong.
#[derive(Clone, Debug, PartialEq)]
pub struct Flaw {
    pub node: NodeId,
    pub what: Diagnostic,
    /// Another place that has a part in it.
    pub related: Option<Diagnostic>,
}

/// A result that a compiler is free to change. It is no fault until one does.
#[derive(Clone, Debug, PartialEq)]
pub struct Doubt {
    pub kind: DoubtKind,
    pub flaw: Flaw,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DoubtKind {
    /// It breaks the promise of a flag, such as `nsw`, and would be defined without that.
    Overflow,
    /// It has no right answer, as a shift by the whole width has none.
    Open,
    /// It depends on where things are in memory, or on what was there before.
    Layout,
    /// It has several right answers, as arithmetic with fast-math flags has. No run notes this: our passes take no such liberty.
    Latitude,
}

impl<'a> Trial<'a> {
    pub const OUTPUT_LIMIT: usize = 256 << 20;

    /// Without the checks.
    pub fn new(input: &'a [u8], fuel: u64, control: &'a Control) -> Trial<'a> {
        Trial { input, fuel, output_limit: Trial::OUTPUT_LIMIT, is_checked: false, control }
    }

    pub fn checked(self) -> Trial<'a> {
        Trial { is_checked: true, ..self }
    }

    pub fn run(self, graph: &Graph) -> Behaviour {
        let Some(main) = graph.function_named("main").filter(|&main| graph.entry(main).is_some()) else {
            let ending = Ending::Unsupported(Diagnostic::new("there is no function `main` to run"));
            return Behaviour { output: Vec::new(), ending, steps: 0, has_read_input: false, doubts: Vec::new() };
        };
        let (mut input, fuel) = (self.input, Fuel::new(self.fuel, Some(self.control)));
        let mut output = Capture { bytes: Vec::new(), limit: self.output_limit };
        let mut library = Library::new(&mut input, &mut output);
        let (ending, doubts) = if self.is_checked {
            ir::sandbox::check(graph, main, &mut library, &fuel)
        } else {
            let (image, memory) = Image::load(graph, STACK_BYTES, 0);
            let (stop, place) = ir::execute(&image, memory, &mut library, main, &fuel);
            (Ending::of(graph, stop, place), Vec::new())
        };
        _ = library.flush();
        let ending = match ending {
            _ if self.control.is_cancelled() => Ending::Cancelled,
            Ending::Fault(flaw) if fuel.has_run_out() => Ending::OutOfFuel(Some(flaw.node)),
            _ if fuel.has_run_out() || output.bytes.len() > output.limit => Ending::OutOfFuel(None),
            ending => ending,
        };
        let has_read_input = input.len() < self.input.len();
        Behaviour { output: output.bytes, ending, steps: self.fuel - fuel.left(), has_read_input, doubts }
    }
}

impl Ending {
    pub(super) fn of(graph: &Graph, stop: Stop, place: NodeId) -> Ending {
        match stop {
            Stop::Exit(status) => Ending::Exited(status),
            Stop::Fault(message) => Ending::Fault(Flaw::at(graph, place, &message)),
            Stop::Unsupported(message) => Ending::Unsupported(locate(graph, place, &message)),
        }
    }
}

impl Flaw {
    pub fn at(graph: &Graph, node: NodeId, message: &str) -> Flaw {
        Flaw { node, what: locate(graph, node, message), related: None }
    }
}

struct Capture {
    bytes: Vec<u8>,
    limit: usize,
}

impl Write for Capture {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if self.bytes.len() > self.limit {
            return Err(io::ErrorKind::StorageFull.into());
        }
        self.bytes.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
