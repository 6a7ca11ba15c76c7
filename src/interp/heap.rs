//! The memory that `malloc` gives out. As in AddressSanitizer, a shadow byte says how much of each 16-byte granule the
//! program may touch, a header keeps blocks apart, and a freed block waits in quarantine before it is used again.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::ops::Range;

use super::Stop;

pub const HEAP_BYTES: u64 = 1 << 30;
const QUARANTINE_BYTES: u64 = 1 << 20;

/// Also the size of a header, which holds the block's size and its capacity.
const GRANULE: u64 = 16;

/// A shadow is one of these, or how many of the granule's first bytes are in a live block.
const HEADER: u8 = 0x80;
const FREED_HEADER: u8 = 0x81;
const FREED: u8 = 0x82;

/// Within this file, a place is an offset from `base`.
#[derive(Default)]
pub struct Heap {
    base: u64,
    /// Empty until the first allocation.
    bytes: Vec<u8>,
    shadows: Vec<u8>,
    /// Everything from here on is still zero.
    untouched: u64,
    /// Free stretches, of which no two touch: their sizes by their starts, and as pairs of size and start.
    gaps: BTreeMap<u64, u64>,
    gaps_by_size: BTreeSet<(u64, u64)>,
    quarantine: VecDeque<Range<u64>>,
    quarantined_bytes: u64,
}

impl Heap {
    pub fn new(base: u64) -> Heap {
        Heap { base, ..Heap::default() }
    }

    /// Returns the address of `size` zeros, with room to grow to `capacity`. `align` is a power of two.
    pub fn allocate(&mut self, size: u64, capacity: u64, align: u64) -> Option<u64> {
        if capacity.max(align) > HEAP_BYTES {
            return None;
        }
        if self.bytes.is_empty() {
            (self.bytes, self.shadows) = (vec![0; HEAP_BYTES as usize], vec![0; (HEAP_BYTES / GRANULE) as usize]);
            self.add_gap(0..HEAP_BYTES);
        }
        let (capacity, align) = (capacity.next_multiple_of(GRANULE), align.max(GRANULE));
        let gap = self.take_gap(align + capacity).or_else(|| {
            self.shrink_quarantine(0);
            self.take_gap(align + capacity)
        })?;
        let start = (self.base + gap.start + GRANULE).next_multiple_of(align) - self.base;
        let end = start + capacity;
        self.add_gap(gap.start..start - GRANULE);
        self.add_gap(end..gap.end);

        let used_before = start..end.min(self.untouched).max(start);
        self.bytes[used_before.start as usize..used_before.end as usize].fill(0);
        self.shade(used_before, 0);
        self.untouched = self.untouched.max(end);
        self.shade(start - GRANULE..start, HEADER);
        self.set_header(start, [0, capacity]);
        self.resize(self.base + start, size);
        Some(self.base + start)
    }

    /// The size of the live block that starts at `address`.
    pub fn size(&self, address: u64) -> Result<u64, Stop> {
        let header = address.checked_sub(self.base + GRANULE).filter(|header| header.is_multiple_of(GRANULE));
        match header.map(|header| self.shadow(header)) {
            Some(HEADER) => Ok(self.header(address - self.base)[0]),
            Some(FREED_HEADER) => Err(Stop::fault(format_args!("double free: {address:#x} was freed before"))),
            _ => Err(Stop::fault(format_args!("wild free: {address:#x} is not the start of a block on the heap"))),
        }
    }

    /// Changes the size of a live block where it lies, if it has the capacity and would not waste most of it.
    pub fn resize(&mut self, address: u64, size: u64) -> bool {
        let start = address - self.base;
        let [old_size, capacity] = self.header(start);
        if size > capacity || (size < old_size && size < capacity / 2) {
            return false;
        }
        let whole = |size: u64| start + size - size % GRANULE;
        self.shade(whole(size.min(old_size))..start + old_size, 0);
        self.shade(whole(size.min(old_size))..whole(size), GRANULE as u8);
        self.shade(whole(size)..start + size, (size % GRANULE) as u8);
        self.set_header(start, [size, capacity]);
        true
    }

    pub fn free(&mut self, address: u64) -> Result<(), Stop> {
        let (size, start) = (self.size(address)?, address - self.base);
        let block = start - GRANULE..start + self.header(start)[1];
        self.shade(block.start..start, FREED_HEADER);
        self.shade(start..start + size, FREED);
        self.shrink_quarantine(QUARANTINE_BYTES);
        self.quarantined_bytes += block.end - block.start;
        self.quarantine.push_back(block);
        Ok(())
    }

    /// Frees everything.
    pub fn clear(&mut self) {
        *self = Heap::new(self.base);
    }

    /// Where in `bytes` an access is, if one live block holds all of it. `size` is not zero.
    #[inline]
    pub fn check(&self, address: u64, size: u64) -> Option<Range<usize>> {
        let start = address.checked_sub(self.base)?;
        let last = start.checked_add(size - 1).filter(|&last| last < self.untouched)?;
        let (&of_last, others) = self.shadows[(start / GRANULE) as usize..=(last / GRANULE) as usize].split_last()?;
        let is_live = (last % GRANULE + 1..=GRANULE).contains(&of_last.into())
            && others.iter().all(|&shadow| shadow == GRANULE as u8);
        is_live.then_some(start as usize..last as usize + 1)
    }

    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    pub fn bytes_mut(&mut self) -> &mut [u8] {
        &mut self.bytes
    }

    /// Everything from `address` on, live or not.
    pub fn tail(&self, address: u64) -> Option<&[u8]> {
        self.bytes.get(usize::try_from(address.checked_sub(self.base)?).ok()?..self.untouched as usize)
    }

    /// What is wrong with an access at `address` that `check` refused, if it is on the heap at all.
    pub fn trouble(&self, address: u64) -> Option<&'static str> {
        let offset = address.checked_sub(self.base).filter(|&offset| offset < HEAP_BYTES && self.untouched > 0)?;
        Some(match self.shadow(offset) {
            FREED => "which is a use after free",
            _ => "which goes outside its block on the heap",
        })
    }

    fn shadow(&self, offset: u64) -> u8 {
        if offset < self.untouched { self.shadows[(offset / GRANULE) as usize] } else { 0 }
    }

    /// `offsets` starts at the start of a granule.
    fn shade(&mut self, offsets: Range<u64>, shadow: u8) {
        self.shadows[(offsets.start / GRANULE) as usize..offsets.end.div_ceil(GRANULE) as usize].fill(shadow);
    }

    fn header(&self, start: u64) -> [u64; 2] {
        let words = self.bytes[(start - GRANULE) as usize..start as usize].as_chunks().0;
        [words[0], words[1]].map(u64::from_le_bytes)
    }

    fn set_header(&mut self, start: u64, words: [u64; 2]) {
        self.bytes[(start - GRANULE) as usize..start as usize]
            .copy_from_slice(words.map(u64::to_le_bytes).as_flattened());
    }

    fn shrink_quarantine(&mut self, limit: u64) {
        while self.quarantined_bytes > limit
            && let Some(block) = self.quarantine.pop_front()
        {
            self.quarantined_bytes -= block.end - block.start;
            let before = self.gaps.range(..block.start).next_back().map(|(&start, &size)| start..start + size);
            let before = before.filter(|gap| gap.end == block.start).and_then(|gap| self.remove_gap(gap.start));
            let after = self.remove_gap(block.end);
            self.add_gap(before.map_or(block.start, |gap| gap.start)..after.map_or(block.end, |gap| gap.end));
        }
    }

    /// The smallest gap of at least `size` bytes.
    fn take_gap(&mut self, size: u64) -> Option<Range<u64>> {
        let &(_, start) = self.gaps_by_size.range((size, 0)..).next()?;
        self.remove_gap(start)
    }

    fn remove_gap(&mut self, start: u64) -> Option<Range<u64>> {
        let size = self.gaps.remove(&start)?;
        self.gaps_by_size.remove(&(size, start));
        Some(start..start + size)
    }

    fn add_gap(&mut self, gap: Range<u64>) {
        if !gap.is_empty() {
            self.gaps.insert(gap.start, gap.end - gap.start);
            self.gaps_by_size.insert((gap.end - gap.start, gap.start));
        }
    }
}
