//! Executes IR, and through `arm` the levels below it. Calls go on a stack of our own, so the program's recursion is never the host's.

mod adapt;
mod arm;
mod calls;
mod code;
mod count;
mod decode;
mod long_jump;
mod parts;
pub mod sandbox;
mod slots;
pub mod stepper;
mod straight;

use std::cell::OnceCell;

use super::Stop;
use super::fuel::Fuel;
use super::image::Image;
use super::library::{Argument, Library, LibraryFunction};
use super::memory::Memory;
use crate::ir::{Map, NodeId, Param, Type};
use calls::Waiting;
use code::{Call, Code, Step};
use long_jump::{LONG_JUMP, SET_JUMP};
use straight::Transfer;

/// What each call takes from the program's stack, for the return address and saved registers of real code.
const CALL_BYTES: u64 = 16;
/// Frames of slots are not on the program's stack, but may be only this many times its size.
const FRAME_BYTES_PER_STACK_BYTE: u64 = 4;

/// Runs `main` until it stops, and says why and at which node. If `fuel` is counting, it is told what was executed.
pub fn execute(image: &Image, memory: Memory, library: &mut Library, main: NodeId, fuel: &Fuel) -> (Stop, NodeId) {
    let callees: Vec<OnceCell<Callee>> = image.functions.iter().map(|_| OnceCell::new()).collect();
    if image.is_set_aside(main) {
        return (image.why_missing(main), main);
    }
    let code = decode::function(image, main);
    let mut machine = Machine::new(image, &callees, memory, &code, 0);
    machine.reserve = Some(fuel);
    if let Err(stop) = machine.start(main) {
        return (stop, main);
    }
    let Err(stop) = if fuel.executed.is_some() { machine.run_counting(library) } else { machine.run(library) };
    fuel.executed.into_iter().for_each(|count| count.set(machine.executed));
    fuel.give_back(machine.fuel);
    (stop, machine.frame.code.origins[machine.frame.next.saturating_sub(1) as usize])
}

enum Callee {
    Defined(Box<Code>),
    Library(&'static LibraryFunction),
    SetJump,
    LongJump,
    Undefined(NodeId),
}

struct Machine<'p> {
    image: &'p Image<'p>,
    /// One for each function of the image.
    callees: &'p [OnceCell<Callee>],
    memory: Memory,
    fuel: u64,
    /// Where more comes from when `fuel` is used up.
    reserve: Option<&'p Fuel<'p>>,
    /// The slots of all frames, end to end.
    slots: Vec<u64>,
    frame: Frame<'p>,
    callers: Vec<Frame<'p>>,
    waiting: Vec<Waiting>,
    /// The bytes after the variable arguments that were last passed, which no `va_arg` should read.
    after_extras: std::ops::Range<u64>,
    /// The instructions so far. Only ARM's are included, unless `run_counting` runs the program.
    executed: u64,
    /// The slots of lowered frames as each `setjmp` found them, by its buffer, its depth and its step.
    saved_slots: Map<(u64, usize, u32), Vec<u64>>,
}

#[derive(Clone, Copy)]
struct Frame<'p> {
    code: &'p Code,
    /// The step after the one that is running.
    next: u32,
    /// Where its slots start.
    base: u32,
    /// What the stack pointer was before the call.
    stack_pointer: u32,
}

impl<'p> Frame<'p> {
    #[inline(always)]
    fn pending_call(&self) -> &'p Call {
        let Step::Call(index) = self.code.steps[self.next as usize - 1] else {
            unreachable!("a caller waits at a call")
        };
        &self.code.calls[index as usize]
    }
}

impl<'p> Machine<'p> {
    fn new(image: &'p Image, callees: &'p [OnceCell<Callee>], memory: Memory, code: &'p Code, fuel: u64) -> Self {
        let frame = Frame { code, next: 0, base: 0, stack_pointer: memory.stack_pointer as u32 };
        Machine {
            image,
            callees,
            memory,
            fuel,
            reserve: None,
            slots: Vec::new(),
            frame,
            callers: Vec::new(),
            waiting: Vec::new(),
            after_extras: 0..0,
            executed: 0,
            saved_slots: Map::default(),
        }
    }

    /// Calls `main` as a C program with no command-line arguments and an empty environment is called.
    fn start(&mut self, main: NodeId) -> Result<(), Stop> {
        const PROGRAM_NAME: &[u8] = b"a.out\0";
        let graph = self.image.graph;
        self.make_room(self.frame.code, 0)?;
        match *graph.signature(main).params.iter().map(|param| param.ty).collect::<Vec<_>>() {
            [] => {}
            [Type::I32] => self.slots[0] = 1,
            ref all @ ([Type::I32, Type::PTR] | [Type::I32, Type::PTR, Type::PTR]) => {
                let (length, pointer) = (PROGRAM_NAME.len() as u64, graph.types().pointer_bytes());
                let name = self.memory.push(length, 1)?;
                self.memory.write(name, length)?.copy_from_slice(PROGRAM_NAME);
                let vector = self.memory.push(2 * pointer, pointer)?;
                self.memory.store(vector, pointer as usize, name)?;
                self.memory.store(vector + pointer, pointer as usize, 0)?;
                self.slots[..all.len()].copy_from_slice(&[1, vector, vector + pointer][..all.len()]);
            }
            _ => return Err(Stop::fault("`main` takes no other parameters than `argc`, `argv` and `envp`")),
        }
        self.memory.push(CALL_BYTES, 8)?;
        if self.frame.code.is_lowered() {
            let params: &[Param] = &graph.signature(main).params;
            let argument = |(param, &bits): (&Param, _)| Argument { ty: param.ty, bits };
            self.pass_in_registers(params, &params.iter().zip(&self.slots).map(argument).collect::<Vec<_>>())?;
        }
        Ok(())
    }

    fn run(&mut self, library: &mut Library) -> Result<std::convert::Infallible, Stop> {
        loop {
            self.advance::<false>(library)?;
        }
    }

    /// Takes one step at any level, or as many as it conveniently can.
    #[inline(always)]
    fn advance<const ONE_STEP: bool>(&mut self, library: &mut Library) -> Result<(), Stop> {
        match self.run_straight::<ONE_STEP>()? {
            Transfer::Call(call) => self.call(call, library),
            Transfer::Return(value) => self.return_value(value, library),
            Transfer::ReturnParts(parts) => self.return_parts(parts, library),
            Transfer::Arm => self.run_arm::<ONE_STEP>(library),
            Transfer::Pause => Ok(()),
        }
    }

    /// Readies the slots from `base` on as a frame of `code`.
    fn make_room(&mut self, code: &Code, base: usize) -> Result<(), Stop> {
        let end = base + code.slot_count();
        if end > self.slots.len() {
            if (end * size_of::<u64>()) as u64 > FRAME_BYTES_PER_STACK_BYTE * self.memory.stack_bytes() {
                return Err(self.memory.exhausted());
            }
            self.slots.resize(end, 0);
        }
        self.slots[base + code.first_constant..end].copy_from_slice(&code.constants);
        Ok(())
    }
}

/// A program's own definition wins over the library's, as it does when linking.
fn resolve(image: &Image, function: NodeId) -> Callee {
    let name = image.graph.name(function);
    match image.graph.entry(function) {
        Some(_) if image.is_set_aside(function) => Callee::Undefined(function),
        Some(_) => Callee::Defined(Box::new(decode::function(image, function))),
        None if SET_JUMP.contains(&&*name) => Callee::SetJump,
        None if LONG_JUMP.contains(&&*name) => Callee::LongJump,
        None => LibraryFunction::named(&name).map_or(Callee::Undefined(function), Callee::Library),
    }
}
