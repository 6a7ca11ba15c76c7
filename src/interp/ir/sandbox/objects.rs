//! The globals, buffers and locals in memory: their bounds, what each byte holds, and how to undo a call's writes.

use std::collections::BTreeMap;
use std::ops::Range;

use crate::interp::Stop;
use crate::interp::image::Image;
use crate::interp::library::{Event, data};
use crate::interp::memory::{LIBRARY_DATA, Memory};
use crate::ir::{Const, Map, NodeId};

/// Unused bytes between objects, so that a pointer just past one is not in the next.
pub const GAP: u64 = 8;
/// Memory is saved and compared in pieces of this size, so a vast array costs only what is written of it.
const CHUNK: u64 = 256;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Mark {
    Untouched,
    Number,
    Pointer,
    RestOfPointer,
    Undefined,
}

const MARKS: [Mark; 5] = [Mark::Untouched, Mark::Number, Mark::Pointer, Mark::RestOfPointer, Mark::Undefined];

#[derive(Clone)]
pub struct Object {
    pub extent: Range<u64>,
    /// A global, or the parameter that points to a buffer. A local has none.
    pub owner: Option<NodeId>,
}

pub struct Objects {
    /// By rising address.
    globals: Vec<Object>,
    /// By falling address.
    stack: Vec<Object>,
    /// By their starts.
    heap: BTreeMap<u64, Object>,
    extents: Map<NodeId, Range<u64>>,
    /// A `Mark` for each byte of memory. Zeros take no room until they are touched.
    marks: Vec<u8>,
    /// What each written chunk held before, by its owner and its offset.
    saved: BTreeMap<(NodeId, u64), Vec<u8>>,
}

impl Objects {
    pub fn new(image: &Image, memory: &Memory) -> Objects {
        let graph = image.graph;
        let object = |symbol| {
            let start = image.bits(Const::Address { symbol, offset: 0 }).ok()?;
            let size = graph.types().size(graph.initialiser(symbol)?.ty());
            Some(Object { extent: start..start + size, owner: Some(symbol) })
        };
        let mut globals: Vec<Object> = graph.globals().filter_map(object).collect();
        globals.push(Object { extent: LIBRARY_DATA, owner: None });
        globals.sort_by_key(|object| object.extent.start);
        let extents = globals.iter().filter_map(|object| Some((object.owner?, object.extent.clone()))).collect();
        let marks = vec![0; memory.end() as usize];
        Objects { globals, stack: Vec::new(), heap: BTreeMap::new(), extents, marks, saved: BTreeMap::new() }
    }

    /// Undoes the last call.
    pub fn restore(&mut self, memory: &mut Memory) {
        for ((owner, offset), bytes) in std::mem::take(&mut self.saved) {
            let (start, size) = (self.extents[&owner].start + offset, bytes.len() as u64);
            // A write to a constant was refused, and is refused again.
            if let Ok(chunk) = memory.write(start, size) {
                chunk.copy_from_slice(&bytes);
            }
            self.mark(start..start + size, Mark::Untouched);
        }
        self.stack.clear();
        self.heap.clear();
        memory.heap.clear();
        data::reset(memory);
        self.mark(LIBRARY_DATA, Mark::Untouched);
        memory.stack_pointer = memory.end();
    }

    /// Adds an object that has just been pushed on the stack.
    pub fn push(&mut self, extent: Range<u64>, owner: Option<NodeId>, mark: Mark) {
        self.extents.extend(owner.map(|owner| (owner, extent.clone())));
        self.mark(extent.clone(), mark);
        self.stack.push(Object { extent, owner });
    }

    /// Checks and records what the library is about to do.
    pub fn observe(&mut self, event: Event, memory: &Memory, is_strict: bool) -> Result<(), Stop> {
        match event {
            Event::Reads { from, size } => {
                if !self.is_defined(self.check(from, size)?) && is_strict {
                    return Err(Stop::fault("what happens depends on an undefined value"));
                }
            }
            Event::Writes { to, size, is_pointer } => {
                let bytes = self.check(to, size)?;
                self.save(bytes.clone(), memory);
                self.mark(bytes, if is_pointer { Mark::Pointer } else { Mark::Number });
            }
            Event::Copies { to, from, size } => {
                let (to, from) = (self.check(to, size)?, self.check(from, size)?);
                self.save(to.clone(), memory);
                self.copy_marks(to, from);
            }
            Event::Allocates(extent) => {
                self.marks.resize(self.marks.len().max(extent.end as usize), 0);
                let old = self.heap.insert(extent.start, Object { extent: extent.clone(), owner: None });
                self.mark(old.map_or(extent.start, |old| old.extent.end.min(extent.end))..extent.end, Mark::Undefined);
            }
            Event::Frees(start) => _ = self.heap.remove(&start),
            Event::Prints { .. } => {}
        }
        Ok(())
    }

    pub fn has_heap(&self) -> bool {
        !self.heap.is_empty()
    }

    pub fn pop_below(&mut self, stack_pointer: u64) {
        while self.stack.pop_if(|object| object.extent.start < stack_pointer).is_some() {}
    }

    pub fn extent(&self, owner: NodeId) -> Range<u64> {
        self.extents[&owner].clone()
    }

    /// The object that `address` is in, or is just past.
    pub fn around(&self, address: u64) -> Option<&Object> {
        let on_stack = self.stack.get(self.stack.partition_point(|object| object.extent.start > address));
        let global = || self.globals[..self.globals.partition_point(|object| object.extent.start <= address)].last();
        let on_heap = self.heap.range(..=address).next_back().map(|(_, object)| object);
        on_heap.or(on_stack).or_else(global).filter(|object| address <= object.extent.end)
    }

    /// Fails unless one object holds all `size` bytes at `address`, and returns their addresses.
    pub fn check(&self, address: u64, size: u64) -> Result<Range<u64>, Stop> {
        match self.around(address) {
            _ if size == 0 => Ok(0..0),
            Some(object) if size <= object.extent.end - address => Ok(address..address + size),
            _ => Err(Stop::fault(format_args!("a {size}-byte access is out of bounds"))),
        }
    }

    /// To be called before a write to `bytes`, which have been checked.
    pub fn save(&mut self, bytes: Range<u64>, memory: &Memory) {
        let Some(Object { extent, owner: Some(owner) }) = self.around(bytes.start).cloned() else { return };
        let first = (bytes.start - extent.start) / CHUNK * CHUNK;
        for offset in (first..bytes.end - extent.start).step_by(CHUNK as usize) {
            let start = extent.start + offset;
            let contents = || memory.read(start, CHUNK.min(extent.end - start)).expect("it is in an object").to_vec();
            self.saved.entry((owner, offset)).or_insert_with(contents);
        }
    }

    pub fn written(&self) -> impl Iterator<Item = (NodeId, Range<u64>)> + '_ {
        self.saved.iter().map(|(&(owner, offset), bytes)| (owner, offset..offset + bytes.len() as u64))
    }

    pub fn mark(&mut self, bytes: Range<u64>, mark: Mark) {
        let marks = &mut self.marks[bytes.start as usize..bytes.end as usize];
        marks.fill(mark as u8);
        if mark == Mark::Pointer {
            marks[1..].fill(Mark::RestOfPointer as u8);
        }
    }

    pub fn copy_marks(&mut self, to: Range<u64>, from: Range<u64>) {
        self.marks.copy_within(from.start as usize..from.end as usize, to.start as usize);
        let marks = &mut self.marks[to.start as usize..to.end as usize];
        marks.iter_mut().for_each(|mark| *mark = (*mark).max(Mark::Number as u8));
    }

    pub fn marks(&self, bytes: Range<u64>) -> impl Iterator<Item = Mark> + '_ {
        self.marks[bytes.start as usize..bytes.end as usize].iter().map(|&mark| MARKS[mark as usize])
    }

    pub fn is_defined(&self, bytes: Range<u64>) -> bool {
        !self.marks[bytes.start as usize..bytes.end as usize].contains(&(Mark::Undefined as u8))
    }
}
