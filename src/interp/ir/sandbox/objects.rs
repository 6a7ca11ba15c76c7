//! The globals, buffers, locals and heap blocks in memory: their bounds and lifetimes, and how to undo a call's writes.

use std::collections::BTreeMap;
use std::num::NonZeroU32;
use std::ops::Range;

use super::marks::{Mark, Marks};
use crate::interp::image::Image;
use crate::interp::library::data;
use crate::interp::memory::{LIBRARY_DATA, Memory};
use crate::ir::{Const, Map, NodeId};

/// Unused bytes between objects, so that a pointer just past one is not in the next.
pub const GAP: u64 = 8;
/// Memory is saved and compared in pieces of this size, so a vast array costs only what is written of it.
const CHUNK: u64 = 256;

/// Names one object for ever, though its address and its entry may come to be another's.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Tag {
    entry: u32,
    generation: NonZeroU32,
}

#[derive(Clone)]
pub struct Object {
    pub extent: Range<u64>,
    /// The global, parameter, `alloca` or call that it comes from.
    pub maker: Option<NodeId>,
    /// A global, or the parameter that points to a buffer: what `restore` puts back.
    pub owner: Option<NodeId>,
    pub is_live: bool,
    generation: NonZeroU32,
}

/// An access that `object`, from which its address was derived, does not allow.
pub struct Trespass {
    pub access: &'static str,
    pub address: u64,
    pub size: u64,
    pub object: Option<Object>,
}

pub struct Objects {
    entries: Vec<Object>,
    /// The entries of dead objects, by their maker's number. Only the same maker takes one, so a stale tag has a name.
    vacant: Vec<Vec<u32>>,
    /// Each with its start, by rising address.
    globals: Vec<(u64, Tag)>,
    /// By falling address.
    stack: Vec<(u64, Tag)>,
    heap: BTreeMap<u64, Tag>,
    owned: Map<NodeId, Tag>,
    pub marks: Marks,
    /// What each written chunk held before, by its owner and its offset.
    saved: BTreeMap<(NodeId, u64), Vec<u8>>,
}

impl Objects {
    pub fn new(image: &Image, memory: &Memory) -> Objects {
        let graph = image.graph;
        let mut objects = Objects {
            entries: Vec::new(),
            vacant: vec![Vec::new(); graph.node_count() + 1],
            globals: Vec::new(),
            stack: Vec::new(),
            heap: BTreeMap::new(),
            owned: Map::default(),
            marks: Marks::new(memory.end()),
            saved: BTreeMap::new(),
        };
        let placed = |symbol| {
            let start = image.bits(Const::Address { symbol, offset: 0 }).ok()?;
            Some((start..start + graph.types().size(graph.initialiser(symbol)?.ty()), Some(symbol)))
        };
        for (extent, symbol) in graph.globals().filter_map(placed).chain([(LIBRARY_DATA, None)]) {
            let global = (extent.start, objects.add(extent, symbol, symbol));
            objects.globals.push(global);
        }
        objects.globals.sort_by_key(|global| global.0);
        objects
    }

    /// Undoes the last call.
    pub fn restore(&mut self, memory: &mut Memory) {
        for ((owner, offset), bytes) in std::mem::take(&mut self.saved) {
            let (start, size) = (self.extent(owner).start + offset, bytes.len() as u64);
            // A write to a constant was refused, and is refused again.
            if let Ok(chunk) = memory.write(start, size) {
                chunk.copy_from_slice(&bytes);
            }
            self.marks.set(start..start + size, Mark::Untouched);
        }
        self.pop_below(u64::MAX);
        std::mem::take(&mut self.heap).into_values().for_each(|tag| self.end(tag));
        memory.heap.clear();
        data::reset(memory);
        self.marks.set(LIBRARY_DATA, Mark::Untouched);
        memory.stack_pointer = memory.end();
    }

    fn add(&mut self, extent: Range<u64>, maker: Option<NodeId>, owner: Option<NodeId>) -> Tag {
        let mut object = Object { extent, maker, owner, is_live: true, generation: NonZeroU32::MIN };
        let entry = self.vacant[maker.map_or(0, NodeId::number) as usize].pop();
        let tag = match entry {
            Some(entry) => {
                object.generation = self.entries[entry as usize].generation.checked_add(1).unwrap_or(NonZeroU32::MIN);
                let tag = Tag { entry, generation: object.generation };
                self.entries[entry as usize] = object;
                tag
            }
            None => {
                self.entries.push(object);
                Tag { entry: self.entries.len() as u32 - 1, generation: NonZeroU32::MIN }
            }
        };
        self.owned.extend(owner.map(|owner| (owner, tag)));
        tag
    }

    fn end(&mut self, tag: Tag) {
        let object = &mut self.entries[tag.entry as usize];
        object.is_live = false;
        self.vacant[object.maker.map_or(0, NodeId::number) as usize].push(tag.entry);
    }

    /// Adds an object that has just been pushed on the stack.
    pub fn push(&mut self, extent: Range<u64>, maker: Option<NodeId>, owner: Option<NodeId>, mark: Mark) -> Tag {
        self.marks.set(extent.clone(), mark);
        let (start, tag) = (extent.start, self.add(extent, maker, owner));
        self.stack.push((start, tag));
        tag
    }

    pub fn pop_below(&mut self, stack_pointer: u64) {
        while let Some((_, tag)) = self.stack.pop_if(|local| local.0 < stack_pointer) {
            self.end(tag);
        }
    }

    /// A block has come to be on the heap, or has changed its size.
    pub fn allocate(&mut self, extent: Range<u64>, call: NodeId) {
        self.marks.cover(extent.end);
        let kept = match self.heap.get(&extent.start) {
            Some(tag) => std::mem::replace(&mut self.entries[tag.entry as usize].extent, extent.clone()).end,
            None => {
                let tag = self.add(extent.clone(), Some(call), None);
                self.heap.insert(extent.start, tag);
                extent.start
            }
        };
        self.marks.set(kept.min(extent.end)..extent.end, Mark::Unwritten);
    }

    pub fn free(&mut self, start: u64) {
        self.heap.remove(&start).into_iter().for_each(|tag| self.end(tag));
    }

    pub fn has_heap(&self) -> bool {
        !self.heap.is_empty()
    }

    pub fn tag_of(&self, owner: NodeId) -> Option<Tag> {
        self.owned.get(&owner).copied()
    }

    pub fn extent(&self, owner: NodeId) -> Range<u64> {
        self.entries[self.owned[&owner].entry as usize].extent.clone()
    }

    pub fn maker(&self, tag: Tag) -> Option<NodeId> {
        self.entries[tag.entry as usize].maker
    }

    #[inline(always)]
    pub fn live(&self, tag: Tag) -> Option<&Object> {
        Some(&self.entries[tag.entry as usize]).filter(|it| it.is_live && it.generation == tag.generation)
    }

    /// The object that `address` is in, or is just past.
    pub fn tag_at(&self, address: u64) -> Option<Tag> {
        let on_stack = || self.stack.get(self.stack.partition_point(|local| local.0 > address)).map(|local| local.1);
        let global = || self.globals[..self.globals.partition_point(|it| it.0 <= address)].last().map(|it| it.1);
        let on_heap = self.heap.range(..=address).next_back().map(|(_, &tag)| tag);
        on_heap.or_else(on_stack).or_else(global).filter(|tag| address <= self.entries[tag.entry as usize].extent.end)
    }

    pub fn around(&self, address: u64) -> Option<&Object> {
        self.live(self.tag_at(address)?)
    }

    /// Fails unless the object that `tag` names, or without one any object, holds all `size` bytes at `address`.
    #[inline(always)]
    pub fn check(&self, access: &'static str, tag: Option<Tag>, address: u64, size: u64) -> Result<Tag, Box<Trespass>> {
        let tag = tag.or_else(|| self.tag_at(address));
        let holds =
            |object: &Object| object.extent.start <= address && address.saturating_add(size) <= object.extent.end;
        tag.filter(|&tag| self.live(tag).is_some_and(holds)).ok_or_else(|| {
            let object =
                tag.map(|tag| Object { is_live: self.live(tag).is_some(), ..self.entries[tag.entry as usize].clone() });
            Box::new(Trespass { access, address, size, object })
        })
    }

    /// To be called before a write to `bytes`, which have been checked.
    pub fn save(&mut self, tag: Tag, bytes: Range<u64>, memory: &Memory) {
        let Some(Object { extent, owner: Some(owner), .. }) = self.live(tag).cloned() else { return };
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
}
