//! One little-endian, byte-addressed memory, all of it below 4 GiB. From address 0 upwards:
//!
//! ```text
//! nothing | the library's data | functions | constants | variables | nothing | free stack <- live stack | nothing | heap
//! ```
//!
//! All but the heap is one zeroed allocation, whose pages the operating system commits only when they are first touched.

use std::ops::Range;

use super::Stop;
use super::heap::Heap;

/// The stretch of nothing at address 0 and after the globals, which catches a null pointer or an overrun.
pub const GUARD_BYTES: u64 = 64 << 10;

/// It takes the end of the first stretch of nothing, so that it is in the same place for every program.
pub const LIBRARY_DATA: Range<u64> = GUARD_BYTES - (8 << 10)..GUARD_BYTES;

#[derive(Default)]
pub struct Memory {
    bytes: Vec<u8>,
    globals: Range<u64>,
    /// Globals below this are constant.
    first_writable: u64,
    stack: Range<u64>,
    /// The lowest live byte of the stack.
    pub stack_pointer: u64,
    pub heap: Heap,
}

/// Where the bytes of an access are kept.
enum Place {
    Fixed(Range<usize>),
    Heap(Range<usize>),
}

impl Memory {
    pub fn new(globals: Range<u64>, stack_bytes: u64) -> Memory {
        let bottom = (globals.end + GUARD_BYTES).next_multiple_of(GUARD_BYTES);
        let stack = bottom..bottom + stack_bytes;
        let bytes = vec![0; stack.end as usize];
        let heap = Heap::new(stack.end + GUARD_BYTES);
        Memory { bytes, first_writable: globals.start, globals, stack_pointer: stack.end, stack, heap }
    }

    /// Makes the globals below `address` constant.
    pub fn protect_below(&mut self, address: u64) {
        self.first_writable = address;
    }

    /// The address after the stack.
    pub fn end(&self) -> u64 {
        self.stack.end
    }

    pub fn stack_bytes(&self) -> u64 {
        self.stack.end - self.stack.start
    }

    /// Grows the stack, and returns the address of the new space. `align` is a power of two.
    #[inline]
    pub fn push(&mut self, size: u64, align: u64) -> Result<u64, Stop> {
        let address = self.stack_pointer.saturating_sub(size) & !(align - 1);
        if address < self.stack.start {
            return Err(self.exhausted());
        }
        self.stack_pointer = address;
        Ok(address)
    }

    /// Follows machine code's `sp`. One that has wrapped round below 0 is far above the stack.
    #[inline]
    pub fn move_stack_pointer(&mut self, address: u64) -> Result<(), Stop> {
        if !(self.stack.start..=self.stack.end).contains(&address) {
            let is_just_above = (self.stack.end..self.stack.end + GUARD_BYTES).contains(&address);
            return Err(if is_just_above { Stop::fault("sp has moved above the stack") } else { self.exhausted() });
        }
        self.stack_pointer = address;
        Ok(())
    }

    #[cold]
    pub fn exhausted(&self) -> Stop {
        Stop::fault(format_args!("the stack of {} MiB is exhausted", self.stack_bytes() >> 20))
    }

    /// The number in the `size` bytes at `address`, of which there are at most eight.
    #[inline(always)]
    pub fn load(&self, address: u64, size: usize) -> Result<u64, Stop> {
        let mut word = [0; 8];
        word[..size].copy_from_slice(self.read(address, size as u64)?);
        Ok(u64::from_le_bytes(word))
    }

    #[inline(always)]
    pub fn store(&mut self, address: u64, size: usize, value: u64) -> Result<(), Stop> {
        self.write(address, size as u64)?.copy_from_slice(&value.to_le_bytes()[..size]);
        Ok(())
    }

    #[inline(always)]
    pub fn read(&self, address: u64, size: u64) -> Result<&[u8], Stop> {
        Ok(match self.check("read", self.globals.start, address, size)? {
            Place::Fixed(range) => &self.bytes[range],
            Place::Heap(range) => &self.heap.bytes()[range],
        })
    }

    #[inline(always)]
    pub fn write(&mut self, address: u64, size: u64) -> Result<&mut [u8], Stop> {
        Ok(match self.check("write", self.first_writable, address, size)? {
            Place::Fixed(range) => &mut self.bytes[range],
            Place::Heap(range) => &mut self.heap.bytes_mut()[range],
        })
    }

    /// The two ranges may overlap.
    pub fn copy(&mut self, to: u64, from: u64, size: u64) -> Result<(), Stop> {
        let from = self.check("read", self.globals.start, from, size)?;
        let to = self.check("write", self.first_writable, to, size)?;
        match (to, from) {
            (Place::Fixed(to), Place::Fixed(from)) => self.bytes.copy_within(from, to.start),
            (Place::Heap(to), Place::Heap(from)) => self.heap.bytes_mut().copy_within(from, to.start),
            (Place::Fixed(to), Place::Heap(from)) => self.bytes[to].copy_from_slice(&self.heap.bytes()[from]),
            (Place::Heap(to), Place::Fixed(from)) => self.heap.bytes_mut()[to].copy_from_slice(&self.bytes[from]),
        }
        Ok(())
    }

    /// What lies from `address` on, unchecked. It is for finding out how much to `read`, as of a string.
    pub fn tail(&self, address: u64) -> &[u8] {
        self.heap.tail(address).or_else(|| self.bytes.get(usize::try_from(address).ok()?..)).unwrap_or_default()
    }

    #[inline(always)]
    fn check(&self, access: &str, first_global: u64, address: u64, size: u64) -> Result<Place, Stop> {
        let end = address.saturating_add(size);
        let (floor, ceiling) =
            if address >= self.stack_pointer { (address, self.stack.end) } else { (first_global, self.globals.end) };
        if (floor <= address && end <= ceiling) || (end <= LIBRARY_DATA.end && LIBRARY_DATA.start <= address) {
            Ok(Place::Fixed(address as usize..end as usize))
        } else if size == 0 {
            Ok(Place::Fixed(0..0))
        } else {
            self.heap.check(address, size).map(Place::Heap).ok_or_else(|| self.wild(access, address, size))
        }
    }

    #[cold]
    fn wild(&self, access: &str, address: u64, size: u64) -> Stop {
        let trouble = if address == 0 {
            "which is the null pointer"
        } else if address < GUARD_BYTES {
            "which is just past the null pointer"
        } else if self.globals.contains(&address) && address.saturating_add(size) <= self.globals.end {
            "which is in a constant"
        } else if (self.stack.start..self.stack_pointer).contains(&address) {
            "which is in a part of the stack that no running function owns"
        } else {
            self.heap.trouble(address).unwrap_or("which goes outside the globals and the stack")
        };
        Stop::fault(format_args!("wild address: a {size}-byte {access} at {address:#x}, {trouble}"))
    }
}
