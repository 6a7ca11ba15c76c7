//! Runs IR and watches every step. That is slower than a plain run, but knows what that does not: which bits are
//! undefined, which object a pointer belongs to, and which memory was written. `check` runs a whole program once. A
//! `Sandbox` calls one function again and again, each time from the module's first state.

mod calls;
mod findings;
mod hazards;
mod inspect;
mod judge;
mod marks;
mod objects;
mod poison;
mod shade;
mod watch;

use std::cell::OnceCell;
use std::ops::Range;

pub use hazards::{Hazard, Hazards, Route, Sighting, is_meant_as_copy};

use super::{Callee, Machine, resolve};
use crate::interp::fuel::Fuel;
use crate::interp::image::Image;
use crate::interp::library::Library;
use crate::interp::memory::Memory;
use crate::interp::{self, Doubt, STACK_BYTES, Stop, locate};
use crate::ir::{Const, Flags, Graph, NodeId, Type, truncate};
use crate::source::Diagnostic;
use findings::Findings;
use judge::{Judge, Rigour};
use marks::Mark;
use objects::{GAP, Objects};
use watch::Watch;

pub struct Sandbox<'g> {
    image: Image<'g>,
    callees: Vec<OnceCell<Callee>>,
    memory: Memory,
    objects: Objects,
    echoes_writes: bool,
}

pub struct Request<'a> {
    pub function: NodeId,
    /// With none, the function is started as `main` is.
    pub arguments: &'a [Argument],
    pub input: &'a [u8],
    pub fuel: u64,
    /// Whether to stop where an undefined value would decide what happens, or to go on with junk.
    pub is_strict: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Argument {
    Number(u64),
    /// A pointer to `BUFFER_LENGTH` numbers: these, and then zeros.
    Buffer {
        element: Type,
        values: Vec<u64>,
    },
}

pub const BUFFER_LENGTH: u64 = 1024;

pub struct Outcome {
    pub ending: Ending,
    pub output: Vec<u8>,
    pub steps: u64,
    pub has_read_input: bool,
}

pub enum Ending {
    Returned(Option<Datum>),
    Exited(u8),
    Fault(Diagnostic),
    /// It reached what cannot be run, or cannot be watched.
    Unsupported(Diagnostic),
    OutOfFuel,
}

/// A value, in terms that do not depend on where things are in memory.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Datum {
    Undefined,
    /// Also a pointer to nothing, such as null.
    Number(Type, u64),
    /// `target` is a global, a function, or the parameter that was given a buffer.
    Pointer {
        target: NodeId,
        offset: u64,
    },
}

/// Runs `main` once, and stops at undefined behaviour.
pub(in crate::interp) fn check(
    graph: &Graph,
    main: NodeId,
    library: &mut Library,
    fuel: &Fuel,
) -> (interp::Ending, Vec<Doubt>) {
    let Sandbox { image, callees, memory, mut objects, .. } = Sandbox::new(graph);
    let code = super::decode::function(&image, main);
    let judge =
        Judge { graph, rigour: Rigour::Noting, objects: &mut objects, findings: Findings::default(), place: main };
    let mut watch = Watch::new(Machine::new(&image, &callees, memory, &code, 0), judge, None);
    let mut ended = watch.start(main, &[]);
    let stop = loop {
        match ended.and_then(|()| fuel.draw()) {
            Ok(ration) => watch.machine.fuel = ration,
            Err(stop) => break stop,
        }
        ended = watch.run(library).map(drop);
    };
    fuel.give_back(watch.machine.fuel);
    let Findings { flaw, doubts, .. } = watch.judge.findings;
    (flaw.map_or_else(|| interp::Ending::of(graph, stop, watch.judge.place), interp::Ending::Undefined), doubts)
}

impl<'g> Sandbox<'g> {
    pub fn new(graph: &'g Graph) -> Sandbox<'g> {
        let (image, memory) = Image::load(graph, STACK_BYTES, GAP);
        let callees = image.functions.iter().map(|_| OnceCell::new()).collect();
        let objects = Objects::new(&image, &memory);
        Sandbox { image, callees, memory, objects, echoes_writes: true }
    }

    /// Leaves out of an outcome's `output` what is written to `stderr` and to files.
    pub fn keeping_only_standard_output(self) -> Sandbox<'g> {
        Sandbox { echoes_writes: false, ..self }
    }

    /// Whether a global or a function has an address.
    pub fn holds(&self, symbol: NodeId) -> bool {
        self.image.bits(Const::Address { symbol, offset: 0 }).is_ok()
    }

    /// Memory stays as the call leaves it until the next call.
    pub fn call(&mut self, request: &Request, hazards: Option<&mut Hazards>) -> Outcome {
        self.objects.restore(&mut self.memory);
        let (image, function) = (&self.image, request.function);
        let index = image.functions.iter().position(|&it| it == function).expect("a function of this module");
        let Callee::Defined(code) = self.callees[index].get_or_init(|| resolve(image, function)) else {
            unreachable!("only a defined function is called")
        };
        let (memory, fuel) = (std::mem::take(&mut self.memory), request.fuel);
        let machine = Machine::new(image, &self.callees, memory, code, fuel);
        let (graph, rigour) = (image.graph, if request.is_strict { Rigour::Strict } else { Rigour::Lenient });
        let judge = Judge { graph, rigour, objects: &mut self.objects, findings: Findings::default(), place: function };
        let mut watch = Watch::new(machine, judge, hazards);

        let (mut input, mut output) = (request.input, Vec::new());
        let ended = watch.start(function, request.arguments).and_then(|()| {
            let library = Library::new(&mut input, &mut output);
            watch.run(&mut if self.echoes_writes { library.echoing_writes() } else { library })
        });
        let (place, steps) = (watch.judge.place, fuel - watch.machine.fuel);
        self.memory = watch.machine.memory;
        let ending = match (ended, graph.signature(function).result.ty) {
            (Ok(None), _) => Ending::OutOfFuel,
            (Ok(Some(_)), _) if self.objects.has_heap() && graph.function_named("main") != Some(function) => {
                let message = "what it leaves on the heap is compared only through its callers";
                Ending::Unsupported(locate(graph, place, message))
            }
            (Ok(Some(_)), Type::VOID) => Ending::Returned(None),
            (Ok(Some((_, shade))), _) if request.is_strict && !shade.is_defined() => {
                Ending::Returned(Some(Datum::Undefined))
            }
            (Ok(Some((bits, _))), ty) => Ending::Returned(Some(self.datum(ty, bits))),
            (Err(Stop::Exit(status)), _) => Ending::Exited(status),
            (Err(Stop::Fault(message)), _) => Ending::Fault(locate(graph, place, &message)),
            (Err(Stop::Unsupported(message)), _) => Ending::Unsupported(locate(graph, place, &message)),
        };
        Outcome { ending, output, steps, has_read_input: input.len() < request.input.len() }
    }

    /// Stretches of globals and buffers, which hold every byte of them that the last call wrote.
    pub fn written(&self) -> impl Iterator<Item = (NodeId, Range<u64>)> + '_ {
        self.objects.written()
    }

    pub fn was_written(&self, owner: NodeId, offsets: Range<u64>) -> bool {
        self.objects.marks.of(self.addresses(owner, offsets)).any(|mark| mark != Mark::Untouched)
    }

    pub fn holds_pointer(&self, owner: NodeId, offsets: Range<u64>) -> bool {
        self.objects
            .marks
            .of(self.addresses(owner, offsets))
            .any(|it| matches!(it, Mark::Pointer | Mark::RestOfPointer))
    }

    pub fn is_defined(&self, owner: NodeId, offsets: Range<u64>) -> bool {
        self.objects.marks.first_undefined(self.addresses(owner, offsets)).is_none()
    }

    /// What is at `offset` in a global or a buffer, read as a `ty` unless a pointer was stored there.
    pub fn read(&self, owner: NodeId, offset: u64, ty: Type) -> Datum {
        let Range { start, end } = self.objects.extent(owner);
        let (address, types) = (start + offset, self.image.graph.types());
        let ty = match self.objects.marks.of(address..address + 1).next() {
            Some(Mark::Pointer) => Type::PTR,
            Some(Mark::RestOfPointer) => return Datum::Number(ty, 0),
            _ => ty,
        };
        let bits = self.memory.load(address, types.size(ty).min(end - address) as usize).expect("it is in an object");
        self.datum(ty, truncate(bits, self.image.width(ty)))
    }

    /// The bytes of `target` from `offset` on, if it is a constant.
    pub fn constant_bytes(&self, target: NodeId, offset: u64) -> Option<&[u8]> {
        let is_constant = self.image.graph.flags(target).contains(Flags::CONSTANT);
        let Range { start, end } = is_constant.then(|| self.objects.extent(target))?;
        self.memory.read(start + offset, end - start - offset).ok()
    }

    fn addresses(&self, owner: NodeId, offsets: Range<u64>) -> Range<u64> {
        let start = self.objects.extent(owner).start;
        start + offsets.start..start + offsets.end
    }

    fn datum(&self, ty: Type, bits: u64) -> Datum {
        if ty != Type::PTR {
            return Datum::Number(ty, bits);
        }
        if let Some(index) = self.image.function_at(bits) {
            return Datum::Pointer { target: self.image.functions[index], offset: 0 };
        }
        match self.objects.around(bits).and_then(|object| Some((object.owner?, object.extent.start))) {
            Some((target, start)) => Datum::Pointer { target, offset: bits - start },
            // It points at a local that is gone.
            None if (self.memory.end() - STACK_BYTES..self.memory.end()).contains(&bits) => Datum::Undefined,
            None => Datum::Number(ty, bits),
        }
    }
}
