//! What each byte of memory holds. The rarer facts, which would not fit in a byte, are kept by address.

use std::ops::Range;

use super::objects::Tag;
use super::shade::{Cause, Shade};
use crate::ir::{Map, truncate};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Mark {
    Untouched,
    Number,
    Pointer,
    RestOfPointer,
    /// Part of an integer that was made from a pointer.
    Address,
    /// Nothing has written it.
    Unwritten,
    /// It was written with some unset bits.
    Tainted,
}

const MARKS: [Mark; 7] = {
    use Mark::*;
    [Untouched, Number, Pointer, RestOfPointer, Address, Unwritten, Tainted]
};

pub struct Marks {
    /// A `Mark` for each byte. Zeros take no room until they are touched.
    bytes: Vec<u8>,
    /// For a byte marked `Pointer`, the pointer that was stored and its tag. Other entries are stale.
    pointers: Map<u32, (u32, Tag)>,
    /// Likewise for a byte marked `Tainted`, its unset bits.
    taints: Map<u32, (u8, Cause)>,
}

impl Marks {
    pub fn new(size: u64) -> Marks {
        Marks { bytes: vec![0; size as usize], pointers: Map::default(), taints: Map::default() }
    }

    pub fn cover(&mut self, end: u64) {
        self.bytes.resize(self.bytes.len().max(end as usize), 0);
    }

    #[inline(always)]
    pub fn set(&mut self, bytes: Range<u64>, mark: Mark) {
        let marks = &mut self.bytes[bytes.start as usize..bytes.end as usize];
        match marks {
            [_, _, _, _] => marks.copy_from_slice(&[mark as u8; 4]),
            _ => marks.fill(mark as u8),
        }
    }

    pub fn set_pointer(&mut self, bytes: Range<u64>, value: u64, tag: Option<Tag>) {
        self.set(bytes.clone(), Mark::RestOfPointer);
        self.bytes[bytes.start as usize] = Mark::Pointer as u8;
        match tag {
            Some(tag) => self.pointers.insert(bytes.start as u32, (value as u32, tag)),
            None => self.pointers.remove(&(bytes.start as u32)),
        };
    }

    /// Records the store of a value of `width` bits that is not wholly defined, into `object`.
    #[cold]
    pub fn set_shade(&mut self, bytes: Range<u64>, width: u32, shade: Shade, object: Tag) {
        self.set(bytes.clone(), if shade.is_address { Mark::Address } else { Mark::Number });
        let unset = truncate(shade.unset, width);
        // A bit-field's unset neighbours are only being put back, and whoever reads them next is to blame.
        let is_put_back =
            unset != truncate(u64::MAX, width) && matches!(shade.cause, Cause::Read(_, it) if it == object);
        let cause = if is_put_back { Cause::Unknown } else { shade.cause };
        for (address, unset) in bytes.zip(unset.to_le_bytes()).filter(|&(_, unset)| unset != 0) {
            self.bytes[address as usize] = Mark::Tainted as u8;
            self.taints.insert(address as u32, (unset, cause));
        }
    }

    /// The shade of a load of `bytes`, whose contents `value` gives. `read` is the cause of unset bits that have none.
    #[inline(always)]
    pub fn shade(&self, bytes: Range<u64>, read: Cause, value: impl Fn() -> u64) -> Shade {
        let marks = &self.bytes[bytes.start as usize..bytes.end as usize];
        if marks.iter().all(|&mark| mark <= Mark::Number as u8) {
            return Shade::DEFINED;
        }
        if let [first, rest @ ..] = marks
            && *first == Mark::Pointer as u8
            && rest.len() >= 3
            && rest.iter().all(|&mark| mark == Mark::RestOfPointer as u8)
        {
            let stored = self.pointers.get(&(bytes.start as u32)).filter(|stored| u64::from(stored.0) == value());
            return Shade::pointer(stored.map(|stored| stored.1));
        }
        self.mixed_shade(bytes, read)
    }

    #[cold]
    fn mixed_shade(&self, bytes: Range<u64>, read: Cause) -> Shade {
        let mut shade = Shade::DEFINED;
        for (address, mark) in bytes.clone().zip(self.of(bytes.clone())) {
            let (unset, cause) = match mark {
                Mark::Unwritten => (u8::MAX, Cause::Unknown),
                Mark::Tainted => self.taints[&(address as u32)],
                _ => (0, Cause::Unknown),
            };
            shade.unset |= u64::from(unset) << (8 * (address - bytes.start));
            shade.is_address |= mark == Mark::Address;
            if unset != 0 && shade.cause == Cause::Unknown {
                shade.cause = if cause == Cause::Unknown { read } else { cause };
            }
        }
        shade
    }

    pub fn copy(&mut self, to: Range<u64>, from: Range<u64>) {
        let moved = |address: u64| (to.start + (address - from.start)) as u32;
        let holding = |wanted: Mark| from.clone().zip(self.of(from.clone())).filter(move |it| it.1 == wanted);
        let pointers: Vec<_> =
            holding(Mark::Pointer).map(|(at, _)| (moved(at), self.pointers.get(&(at as u32)).copied())).collect();
        let taints: Vec<_> = holding(Mark::Tainted).map(|(at, _)| (moved(at), self.taints[&(at as u32)])).collect();
        self.taints.extend(taints);
        for (address, pointer) in pointers {
            match pointer {
                Some(pointer) => self.pointers.insert(address, pointer),
                None => self.pointers.remove(&address),
            };
        }
        self.bytes.copy_within(from.start as usize..from.end as usize, to.start as usize);
        let marks = &mut self.bytes[to.start as usize..to.end as usize];
        marks.iter_mut().for_each(|mark| *mark = (*mark).max(Mark::Number as u8));
    }

    pub fn of(&self, bytes: Range<u64>) -> impl Iterator<Item = Mark> + '_ {
        self.bytes[bytes.start as usize..bytes.end as usize].iter().map(|&mark| MARKS[mark as usize])
    }

    /// The address of the first of `bytes` that has unset bits, or else of the first that is part of an address.
    pub fn first_undefined(&self, bytes: Range<u64>) -> Option<u64> {
        let marks = &self.bytes[bytes.start as usize..bytes.end as usize];
        let first = |least: Mark| marks.iter().position(|&mark| mark >= least as u8);
        first(Mark::Address).map(|found| bytes.start + first(Mark::Unwritten).unwrap_or(found) as u64)
    }
}
