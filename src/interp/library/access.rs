//! The library's way to the program's memory. Whoever checks the program's own accesses is told of these too.

use std::ops::Range;

use crate::interp::Stop;
use crate::interp::memory::Memory;
use crate::interp::varargs::{Convention, VaList};
use crate::ir::Graph;

/// The size of a `char` and of a `wchar_t`. Functions on text take one of them as `unit`, and count in units.
pub const NARROW: u64 = 1;
pub const WIDE: u64 = 4;

/// A limit that no string reaches.
pub const UNLIMITED: u64 = u64::MAX;

/// What a library function is about to do, in bytes.
pub enum Event {
    Reads {
        from: u64,
        size: u64,
    },
    Writes {
        to: u64,
        size: u64,
        is_pointer: bool,
    },
    Copies {
        to: u64,
        from: u64,
        size: u64,
    },
    /// A block has come to be on the heap, or has changed its size.
    Allocates(Range<u64>),
    Frees(u64),
    Prints {
        size: u64,
    },
}

impl Event {
    /// How many bytes it concerns.
    pub fn size(&self) -> u64 {
        match *self {
            Event::Reads { size, .. } | Event::Writes { size, .. } => size,
            Event::Copies { size, .. } | Event::Prints { size } => size,
            Event::Allocates(ref block) => block.end - block.start,
            Event::Frees(_) => 0,
        }
    }
}

/// May stop the program by returning an error.
pub type Observer<'a> = dyn FnMut(Event, &Memory) -> Result<(), Stop> + 'a;

pub struct Access<'a> {
    pub memory: &'a mut Memory,
    pub pointer_bytes: u64,
    graph: &'a Graph,
    observer: Option<&'a mut Observer<'a>>,
}

impl<'a> Access<'a> {
    /// `graph` says which target the memory is laid out for.
    pub fn new(memory: &'a mut Memory, graph: &'a Graph, observer: Option<&'a mut Observer<'a>>) -> Access<'a> {
        Access { memory, pointer_bytes: graph.types().pointer_bytes(), graph, observer }
    }

    pub fn variadic_list(&self, argument: u64) -> Result<VaList, Stop> {
        VaList::from_argument(Convention::of(self.graph), self.memory, argument)
    }

    pub fn tell(&mut self, event: Event) -> Result<(), Stop> {
        self.observer.as_mut().map_or(Ok(()), |observer| observer(event, self.memory))
    }

    pub fn read(&mut self, from: u64, size: u64) -> Result<&[u8], Stop> {
        self.tell(Event::Reads { from, size })?;
        self.memory.read(from, size)
    }

    pub fn write(&mut self, to: u64, size: u64) -> Result<&mut [u8], Stop> {
        self.tell(Event::Writes { to, size, is_pointer: false })?;
        self.memory.write(to, size)
    }

    pub fn copy(&mut self, to: u64, from: u64, size: u64) -> Result<(), Stop> {
        self.tell(Event::Copies { to, from, size })?;
        self.memory.copy(to, from, size)
    }

    pub fn put(&mut self, to: u64, bytes: &[u8]) -> Result<(), Stop> {
        self.write(to, bytes.len() as u64).map(|place| place.copy_from_slice(bytes))
    }

    pub fn load(&mut self, from: u64, size: u64) -> Result<u64, Stop> {
        self.read(from, size).map(number)
    }

    pub fn store(&mut self, to: u64, size: u64, value: u64) -> Result<(), Stop> {
        self.put(to, &value.to_le_bytes()[..size as usize])
    }

    pub fn load_pointer(&mut self, from: u64) -> Result<u64, Stop> {
        self.load(from, self.pointer_bytes)
    }

    pub fn store_pointer(&mut self, to: u64, value: u64) -> Result<(), Stop> {
        self.tell(Event::Writes { to, size: self.pointer_bytes, is_pointer: true })?;
        self.memory.store(to, self.pointer_bytes as usize, value)
    }

    /// The index of the first character that is `wanted`, or `limit`. Nothing after it is read.
    pub fn find(&mut self, from: u64, unit: u64, limit: u64, mut wanted: impl FnMut(u64) -> bool) -> Result<u64, Stop> {
        let characters = self.memory.tail(from).chunks_exact(unit as usize).zip(0..limit);
        let index = characters.take_while(|&(character, _)| !wanted(number(character))).count() as u64;
        self.read(from, (index + 1).min(limit) * unit).map(|_| index)
    }

    pub fn length(&mut self, string: u64, unit: u64, limit: u64) -> Result<u64, Stop> {
        self.find(string, unit, limit, |character| character == 0)
    }

    /// A string of `char`, without its terminator.
    pub fn string(&mut self, string: u64) -> Result<Vec<u8>, Stop> {
        let length = self.length(string, NARROW, UNLIMITED)?;
        self.memory.read(string, length).map(<[u8]>::to_vec)
    }
}

/// Of at most eight little-endian bytes.
#[inline]
pub fn number(bytes: &[u8]) -> u64 {
    bytes.iter().rev().fold(0, |value, &byte| value << 8 | u64::from(byte))
}
