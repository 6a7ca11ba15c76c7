//! The part of <stdlib.h> that manages the heap.

use super::access::Event;
use super::errno::{EINVAL, ENOMEM};
use super::{Call, Row, row};
use crate::interp::Stop;

pub const ROWS: &[Row] = &[
    row("void *malloc(size_t)", |call| allocate(call, call.word(0))),
    row("void *calloc(size_t, size_t)", allocate_zeros),
    row("void *realloc(void *, size_t)", |call| reallocate(call, call.word(0), call.word(1))),
    row("void *aligned_alloc(size_t, size_t)", allocate_aligned),
    row("void free(void *)", |call| free(call, call.word(0))),
];

pub fn allocate(call: &mut Call, size: u64) -> Result<u64, Stop> {
    let block = call.memory.memory.heap.allocate(size, size, 1);
    announce(call, block, size)
}

fn announce(call: &mut Call, block: Option<u64>, size: u64) -> Result<u64, Stop> {
    match block {
        Some(block) => call.memory.tell(Event::Allocates(block..block + size)).map(|()| block),
        None => call.fail(ENOMEM, 0),
    }
}

fn allocate_zeros(call: &mut Call) -> Result<u64, Stop> {
    let size = call.word(0).saturating_mul(call.word(1));
    let block = allocate(call, size)?;
    if block != 0 {
        // Every new block holds zeros, but only here may the program count on them.
        call.memory.tell(Event::Writes { to: block, size, is_pointer: false })?;
    }
    Ok(block)
}

fn allocate_aligned(call: &mut Call) -> Result<u64, Stop> {
    let [align, size] = call.words();
    if !align.is_power_of_two() {
        return call.fail(EINVAL, 0);
    }
    let block = call.memory.memory.heap.allocate(size, size, align);
    announce(call, block, size)
}

pub fn reallocate(call: &mut Call, old: u64, size: u64) -> Result<u64, Stop> {
    match (old, size) {
        (0, _) => return allocate(call, size),
        (_, 0) => return free(call, old),
        _ => {}
    }
    let heap = &mut call.memory.memory.heap;
    let old_size = heap.size(old)?;
    if heap.resize(old, size) {
        return announce(call, Some(old), size);
    }
    // With room to spare, growing an array by one element at a time takes linear time.
    let block = heap.allocate(size, size.saturating_add(size / 4), 1).or_else(|| heap.allocate(size, size, 1));
    let block = announce(call, block, size)?;
    if block != 0 {
        call.memory.copy(block, old, size.min(old_size))?;
        free(call, old)?;
    }
    Ok(block)
}

fn free(call: &mut Call, block: u64) -> Result<u64, Stop> {
    if block != 0 {
        call.memory.memory.heap.free(block)?;
        call.memory.tell(Event::Frees(block))?;
    }
    Ok(0)
}
