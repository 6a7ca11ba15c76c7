//! Reads a `State` off the machine.

use std::collections::BTreeSet;

use super::outline::{Kept, Source};
use super::wording::{self, Name, Object, Wording};
use super::{Activation, Ending, Reading, State, Stepper, Track};
use crate::interp::ir::arm::registers::{JUNK, RegisterFile};
use crate::ir::print::{Line, Tag};
use crate::ir::{Const, Level, Map, NodeId, Op, Register, Set, Type};

const MOST_CALLS_SHOWN: usize = 64;

impl Stepper<'_, '_> {
    pub fn state(&self) -> State {
        let (wording, (output, output_dropped)) = (self.wording(), self.output.tail());
        let (mut values, mut seen) = (Map::default(), Set::default());
        for track in self.shown_tracks().filter(|track| seen.insert(track.outline)) {
            for kept in &self.outlines[track.outline].values {
                let Some(reading) = self.reading(&wording, track, kept) else { continue };
                let further = |it: &mut Reading| _ = it.text.plain(", ").append(&reading.text);
                values.entry(kept.node).and_modify(further).or_insert(reading);
            }
        }
        let blocks = self.outlines.iter().flat_map(|outline| &outline.blocks).filter(|block| block.entries > 0);
        let arrays = self.provisions.buffers.iter().map(|it| wording.array(it.address, it.element, it.length));
        State {
            executed: self.executed,
            ending: self.ending.clone(),
            stack: self.shown_tracks().map(|track| self.activation(&wording, track)).collect(),
            depth: self.tracks.len(),
            values,
            variables: self.variables(&wording),
            arrays: arrays.collect(),
            registers: self.registers(),
            counts: blocks.map(|block| (block.node, block.entries)).collect(),
            output,
            output_dropped,
            has_asked_for_input: self.library.has_asked_for_input(),
        }
    }

    /// What the launcher's call gave.
    pub(super) fn returned(&mut self) -> Ending {
        _ = self.library.flush();
        let ty = self.machine.image.graph.signature(self.invocation.function).result.ty;
        Ending::Returned(match self.provisions.result {
            Some((address, ty)) => self.wording().contents(address, ty),
            None => (ty != Type::VOID).then(|| self.wording().value(ty, &self.machine.slots)),
        })
    }

    fn shown_tracks(&self) -> impl Iterator<Item = &Track> {
        let outermost = self.tracks.first().filter(|_| self.tracks.len() > MOST_CALLS_SHOWN);
        self.tracks.iter().rev().take(MOST_CALLS_SHOWN).chain(outermost)
    }

    fn bits(&self, track: &Track, kept: &Kept) -> Option<Vec<u64>> {
        kept.cells.clone().map(|cell| self.cells.get(track, cell)).collect()
    }

    fn reading(&self, wording: &Wording, track: &Track, kept: &Kept) -> Option<Reading> {
        let predecessor = kept.predecessor.and_then(|cell| NodeId::from_number(self.cells.get(track, cell)? as u32));
        // The address of an `alloca` would only name it again.
        let Some((address, ty, count)) = self.allocated(track, kept) else {
            return Some(Reading { text: wording.value(kept.ty, &self.bits(track, kept)?), predecessor });
        };
        let (contents, mut text) = (wording.contents(address, ty)?, Line::default());
        text.push(Tag::Comment, "holds ").append(&count.map_or(contents, |count| wording.array(address, ty, count)));
        Some(Reading { text, predecessor })
    }

    /// The address and the type of an `alloca` that has run, and its count if it has one.
    fn allocated(&self, track: &Track, kept: &Kept) -> Option<(u64, Type, Option<u64>)> {
        let graph = self.machine.image.graph;
        let ty = graph.detail_type(kept.node).filter(|_| graph.op(kept.node) == Op::Alloca)?;
        let bits = self.bits(track, kept)?;
        Some((bits[0], ty, graph.inputs(kept.node).next().and_then(|count| count.unsigned().or(bits.get(1).copied()))))
    }

    fn activation(&self, wording: &Wording, track: &Track) -> Activation {
        let outline = &self.outlines[track.outline];
        let arguments = outline.values.iter().take_while(|kept| kept.cells.end <= outline.arguments.end);
        Activation {
            function: outline.code.function,
            ordinal: track.ordinal,
            arguments: arguments.filter_map(|kept| Some(self.reading(wording, track, kept)?.text)).collect(),
            instruction: track.instruction.map(|index| outline.instructions[index as usize].node),
            came_from: track.came_from,
        }
    }

    /// Those that have been assigned in the innermost call, while the machine still has that.
    fn variables(&self, wording: &Wording) -> Vec<(NodeId, Line)> {
        let Some(track) = self.tracks.last().filter(|_| self.has_frame()) else { return Vec::new() };
        let (graph, outline) = (self.machine.image.graph, &self.outlines[track.outline]);
        let done = outline.values.iter().filter(|kept| self.cells.get(track, kept.cells.start).is_some());
        let assigned: Set<NodeId> = done.filter_map(|kept| graph.assigned_variable(kept.node)).collect();
        let read = |variable: NodeId| {
            let sources = Source::of(graph, outline.code, variable.into());
            let bits: Vec<u64> = sources.into_iter().map(|source| source.read(&self.machine)).collect();
            (variable, wording.value(graph.ty(variable), &bits))
        };
        let variables = graph.variables(outline.code.function);
        variables.filter(|&it| assigned.contains(&it) && graph.register(it).is_none()).map(read).collect()
    }

    /// The core registers and the flags, and those of the VFP that the function names.
    fn registers(&self) -> Vec<(String, String)> {
        let (graph, code) = (self.machine.image.graph, self.machine.frame.code);
        if code.level != Level::Machine || !self.has_frame() {
            return Vec::new();
        }
        let pinned = graph.body(code.function).flat_map(|node| graph.operands(node)).filter_map(|it| it.pinned);
        let named = graph.locals(code.function).filter(|&it| graph.is_used(it)).filter_map(|it| graph.register(it));
        let core = (0..15).map(Register::Core).chain([Register::Flags]);
        let all: BTreeSet<Register> = core.chain(pinned).chain(named).filter(|&it| it != Register::PC).collect();
        let describe = |register: Register| {
            let bits = self.machine.registers().read(register);
            let value = if bits == JUNK.read(register) { "?".to_owned() } else { wording::register(register, bits) };
            (register.to_string(), value)
        };
        all.into_iter().map(describe).collect()
    }

    /// Whether the machine's frame is that of the innermost track. An ending may have come between the two.
    fn has_frame(&self) -> bool {
        let is_over = matches!(self.ending, Some(Ending::Exited(_) | Ending::Returned(_)));
        let depth = self.machine.callers.len() + usize::from(self.launcher.is_none());
        let is_running = |track: &Track| std::ptr::eq(self.outlines[track.outline].code, self.machine.frame.code);
        !is_over && depth == self.tracks.len() && self.tracks.last().is_some_and(is_running)
    }

    /// Knows the globals, the arrays made for arguments, and the locals of the calls that are shown.
    fn wording(&self) -> Wording<'_> {
        let (image, graph) = (self.machine.image, self.machine.image.graph);
        let global = |node: NodeId| {
            let start = image.bits(Const::Address { symbol: node, offset: 0 }).ok()?;
            Some(Object { name: Name::Near(node), start, size: graph.types().size(graph.detail_type(node)?) })
        };
        let mut objects: Vec<Object> = graph.globals().filter_map(global).collect();
        for (number, buffer) in (1..).zip(&self.provisions.buffers) {
            let size = buffer.length * graph.types().size(buffer.element);
            objects.push(Object { name: Name::Array(number), start: buffer.address, size });
        }
        for (position, track) in self.shown_tracks().enumerate() {
            let local = |kept: &Kept| {
                let (start, ty, count) = self.allocated(track, kept)?;
                let size = graph.types().size(ty).saturating_mul(count.unwrap_or(1));
                Some(Object {
                    name: if position == 0 { Name::Near(kept.node) } else { Name::Callers(kept.node) },
                    start,
                    size,
                })
            };
            objects.extend(self.outlines[track.outline].values.iter().filter_map(local));
        }
        Wording::new(image, &self.machine.memory, objects)
    }
}
