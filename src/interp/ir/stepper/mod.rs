//! Runs a program one instruction at a time, and describes where it stands.
//!
//! A place in a run is the number of instructions executed before it. The machine is deterministic and changes no
//! file, so going back is starting again and going forwards to a smaller number.
//!
//! Phis are not counted and never stood at: they all take their values at once, as part of the branch.

mod describe;
mod launch;
mod outline;
mod output;
mod state;
mod wording;

use std::cell::OnceCell;

pub use launch::{Argument, Invocation};
pub use state::{Activation, Ending, Reading, State};

use super::code::Code;
use super::{Callee, Frame, Machine};
use crate::interp::Stop;
use crate::interp::image::Image;
use crate::interp::library::Library;
use crate::ir::{Graph, Map, NodeId, Op, Set};
use launch::Provisions;
use outline::{Cells, Outline};
use output::Output;

/// Less than `run` gives, since each call costs more here, but more than the 8 MiB that Linux does.
const STACK_BYTES: u64 = 64 << 20;

/// Where to stop. A run that ends first stops there.
#[derive(Clone, Debug)]
pub enum Goal {
    /// After this many instructions in all.
    Count(u64),
    /// At the next instruction with no more than this many calls under way.
    Depth(usize),
    /// At the start of the next block.
    Block,
    AnyOf(Set<NodeId>),
    /// At the start of this call of a function, counted from 1.
    Call(NodeId, u64),
    End,
}

pub struct Stepper<'p, 'io> {
    machine: Machine<'p>,
    library: Library<'io>,
    output: Output,
    invocation: &'p Invocation,
    /// The code that makes the first call, unless that is `main` started as a program.
    launcher: Option<&'p Code>,
    provisions: Provisions,

    executed: u64,
    ending: Option<Ending>,
    outlines: Vec<Outline<'p>>,
    outline_of: Map<NodeId, usize>,
    /// One for each call under way. The first stays after it has returned, so that its values can be seen.
    tracks: Vec<Track>,
    calls_made: u64,
    cells: Cells,
    /// When the block before this one was entered, and when this one was.
    block_entries: [u64; 2],
}

/// What is known of one call.
#[derive(Clone, Copy)]
struct Track {
    outline: usize,
    /// Which call of the run it is, and which of its function.
    serial: u64,
    ordinal: u64,
    first_cell: u64,
    /// In its outline: the instruction that is next, or that waits for a callee.
    instruction: Option<u32>,
    came_from: Option<NodeId>,
    /// When the instruction before that one began, and when that one did.
    beginnings: [u64; 2],
}

/// Starts `invocation`, and lets `work` have it, standing before the first instruction.
pub fn start<T>(graph: &Graph, invocation: &Invocation, mut input: &[u8], work: impl FnOnce(&mut Stepper) -> T) -> T {
    let (image, mut memory) = Image::load(graph, STACK_BYTES, 0);
    let callees: Vec<OnceCell<Callee>> = image.functions.iter().map(|_| OnceCell::new()).collect();
    let prepared = launch::prepare(&image, &mut memory, invocation);
    let (code, provisions, failure) = match prepared {
        Ok((code, provisions)) => (code, provisions, None),
        Err(stop) => (Code::new(invocation.function), Provisions::default(), Some(stop)),
    };
    let output = Output::default();
    let (mut standard, mut errors) = (output.clone(), output.clone());
    let mut stepper = Stepper {
        machine: Machine::new(&image, &callees, memory, &code, u64::MAX),
        library: Library::new(&mut input, &mut standard).with_errors(&mut errors),
        output,
        invocation,
        launcher: invocation.arguments.is_some().then_some(&code),
        provisions,
        executed: 0,
        ending: None,
        outlines: Vec::new(),
        outline_of: Map::default(),
        tracks: Vec::new(),
        calls_made: 0,
        cells: Cells::default(),
        block_entries: [0; 2],
    };
    let begun = failure.map_or_else(|| stepper.begin(), Err);
    stepper.note_ending(begun);
    work(&mut stepper)
}

impl Stepper<'_, '_> {
    pub fn executed(&self) -> u64 {
        self.executed
    }

    pub fn depth(&self) -> usize {
        self.tracks.len()
    }

    /// When the instruction before this one in the same call began, or else the call itself.
    pub fn before_in_call(&self) -> u64 {
        let track = self.tracks.last().filter(|_| self.ending.is_none());
        track.map_or(self.executed.saturating_sub(1), |track| track.beginnings[0])
    }

    /// When a block was last entered, before now.
    pub fn last_block_entry(&self) -> u64 {
        self.block_entries[usize::from(self.block_entries[1] < self.executed)]
    }

    /// Executes at most `most` instructions, and says whether that was enough to reach `goal` or the end. A goal that
    /// names no single moment is the next such place, and not this one.
    pub fn run_to(&mut self, goal: &Goal, most: u64) -> bool {
        if self.ending.is_some() || (matches!(goal, Goal::Count(_) | Goal::Call(..)) && self.is_at(goal)) {
            return true;
        }
        for _ in 0..most {
            self.executed += 1;
            let outcome = self.advance();
            self.note_ending(outcome);
            if self.ending.is_some() || self.is_at(goal) {
                return true;
            }
        }
        false
    }

    fn is_at(&self, goal: &Goal) -> bool {
        let track = self.tracks.last().expect("a program that has not ended is in a call");
        let outline = &self.outlines[track.outline];
        match goal {
            Goal::Count(count) => self.executed >= *count,
            Goal::Depth(depth) => self.tracks.len() <= *depth,
            Goal::Block => self.block_entries[1] == self.executed,
            Goal::AnyOf(nodes) => {
                track.instruction.is_some_and(|index| nodes.contains(&outline.instructions[index as usize].node))
            }
            Goal::Call(function, ordinal) => outline.code.function == *function && track.ordinal == *ordinal,
            Goal::End => false,
        }
    }

    fn begin(&mut self) -> Result<(), Stop> {
        match self.launcher {
            Some(code) => self.machine.make_room(code, 0)?,
            None => self.machine.start(self.invocation.function)?,
        }
        self.follow_calls();
        if self.arrive() { Ok(()) } else { self.advance() }
    }

    /// Runs the machine up to the first step of another instruction.
    fn advance(&mut self) -> Result<(), Stop> {
        loop {
            let (depth, Frame { code, next, .. }) = (self.machine.callers.len(), self.machine.frame);
            let origin = self.machine.image.graph.op(code.origins[next as usize]);
            // A return whose condition has failed ends in a plain jump.
            let is_jump = code.arm.instructions.get(next as usize).is_some_and(|it| it.op == Op::Br);
            let may_leave = !is_jump
                && matches!(origin, Op::Call | Op::DagCall | Op::ArmCall | Op::ArmTailCall | Op::Ret | Op::ArmRet);
            self.machine.advance::<true>(&mut self.library)?;
            if self.launcher.is_some() && self.machine.callers.is_empty() {
                self.ending = Some(self.returned());
                return Ok(());
            }
            if may_leave || depth != self.machine.callers.len() {
                // After a return the library may go straight on to another call, as `qsort` does.
                if depth == self.machine.callers.len() && self.machine.frame.next == 0 {
                    self.tracks.pop();
                }
                self.follow_calls();
            }
            if self.arrive() {
                return Ok(());
            }
        }
    }

    /// Makes the tracks agree with the machine's frames.
    fn follow_calls(&mut self) {
        let frame = self.machine.frame;
        let depth = self.machine.callers.len() + usize::from(self.launcher.is_none());
        self.tracks.truncate(depth);
        if self.tracks.len() == depth {
            // After `longjmp`, this is not the call that the frame made last.
            if let Some(track) = self.tracks.last_mut() {
                track.instruction = self.outlines[track.outline].owner(frame.next - 1).or(track.instruction);
            }
            return;
        }
        let outline = *self.outline_of.entry(frame.code.function).or_insert_with(|| {
            self.outlines.push(Outline::new(self.machine.image.graph, frame.code));
            self.outlines.len() - 1
        });
        self.calls_made += 1;
        self.outlines[outline].calls += 1;
        self.tracks.push(Track {
            outline,
            serial: self.calls_made,
            ordinal: self.outlines[outline].calls,
            first_cell: self.tracks.last().map_or(0, |it| it.first_cell + self.outlines[it.outline].cell_count()),
            instruction: None,
            came_from: None,
            beginnings: [self.executed.saturating_sub(1); 2],
        });
    }

    /// If an instruction starts here, keeps the results of the one before it, and counts the block.
    fn arrive(&mut self) -> bool {
        let Some(track) = self.tracks.last_mut() else { return false };
        let outline = &mut self.outlines[track.outline];
        let Some(index) = outline.starting_at(self.machine.frame.next) else { return false };
        let (last, next) =
            (track.instruction.map(|it| &outline.instructions[it as usize]), &outline.instructions[index as usize]);
        let mut keep = |track: &Track, cells: &std::ops::Range<u32>| {
            for cell in cells.clone() {
                self.cells.set(track, cell, outline.sources[cell as usize].read(&self.machine));
            }
        };
        keep(track, last.map_or(&outline.arguments, |last| &last.results));
        if next.opens_block {
            track.came_from = last.map(|last| outline.blocks[last.block as usize].node);
            let block = &mut outline.blocks[next.block as usize];
            if let Some(from) = track.came_from.filter(|_| !block.phis.is_empty()) {
                keep(track, &block.phis);
                self.cells.set(track, block.phis.end, from.number().into());
            }
            block.entries += 1;
            self.block_entries = [self.block_entries[1], self.executed];
        }
        (track.instruction, track.beginnings) = (Some(index), [track.beginnings[1], self.executed]);
        true
    }

    fn note_ending(&mut self, outcome: Result<(), Stop>) {
        match outcome {
            Ok(()) => return,
            Err(Stop::Exit(status)) => self.ending = Some(Ending::Exited(status)),
            Err(Stop::Fault(message)) => self.ending = Some(Ending::Fault(message)),
            Err(Stop::Unsupported(message)) => self.ending = Some(Ending::Unsupported(message)),
        }
        _ = self.library.flush();
    }
}
