//! `qsort` and `bsearch`, which ask the program how its elements compare.

use super::{Argument, Call, Library, Row, row};
use crate::interp::Stop;
use crate::interp::memory::Memory;
use crate::interp::task::{Progress, Task};
use crate::ir::Type;

pub const ROWS: &[Row] = &[
    row("void qsort(void *, size_t, size_t, comparison_t)", sort),
    row("void *bsearch(const void *, const void *, size_t, size_t, comparison_t)", search),
];

fn sort(call: &mut Call) -> Result<u64, Stop> {
    let [base, count, size, compare] = call.words();
    if count < 2 || size == 0 {
        return Ok(0);
    }
    call.memory.write(base, count.saturating_mul(size))?;
    let mut merges = Vec::new();
    plan_merges(0, count, &mut merges);
    call.continue_with(Sort { base, size, compare, merges, heads: None, merged: Vec::new() })
}

fn search(call: &mut Call) -> Result<u64, Stop> {
    let [key, base, high, size, compare] = call.words();
    call.continue_with(Search { key, base, size, compare, low: 0, high, probe: None })
}

fn comparison(function: u64, pointers: [u64; 2]) -> Progress {
    let arguments = pointers.map(|bits| Argument { ty: Type::PTR, bits }).to_vec();
    Progress::Call { function, arguments, result: Type::I32 }
}

/// A top-down merge sort. It is stable, as glibc's is, so equal elements end in the same order as on ARM.
struct Sort {
    base: u64,
    size: u64,
    compare: u64,
    /// The start, middle and end of the merge in hand, which is last, and of those that hold it.
    merges: Vec<[u64; 3]>,
    /// The two elements being compared.
    heads: Option<[u64; 2]>,
    merged: Vec<u8>,
}

/// Goes down to the first merge that the elements from `start` to `end` need.
fn plan_merges(mut start: u64, mut end: u64, merges: &mut Vec<[u64; 3]>) {
    while end - start > 1 {
        let middle = start.midpoint(end);
        merges.push([start, middle, end]);
        if middle - start > 1 { end = middle } else { start = middle }
    }
}

impl Task for Sort {
    fn resume(&mut self, _: &mut Library, memory: &mut Memory, order: u64) -> Result<Progress, Stop> {
        while let Some(&merge) = self.merges.last() {
            let [start, middle, end] = merge.map(|index| self.base + index * self.size);
            let mut heads = [start, middle];
            if let Some(compared) = self.heads.take() {
                let lesser = usize::from(order as i32 > 0);
                self.merged.extend(memory.read(compared[lesser], self.size)?);
                heads = compared;
                heads[lesser] += self.size;
            }
            if heads[0] < middle && heads[1] < end {
                self.heads = Some(heads);
                return Ok(comparison(self.compare, heads));
            }
            // What is left of the second half is in its place already.
            self.merged.extend(memory.read(heads[0], middle - heads[0])?);
            memory.write(start, self.merged.len() as u64)?.copy_from_slice(&self.merged);
            self.merged.clear();
            self.merges.pop();
            if let Some(&[_, middle, end]) = self.merges.last().filter(|outer| outer[1] == merge[2]) {
                plan_merges(middle, end, &mut self.merges);
            }
        }
        Ok(Progress::Done(0))
    }
}

struct Search {
    key: u64,
    base: u64,
    size: u64,
    compare: u64,
    low: u64,
    high: u64,
    /// The index of the element being compared.
    probe: Option<u64>,
}

impl Task for Search {
    fn resume(&mut self, _: &mut Library, _: &mut Memory, order: u64) -> Result<Progress, Stop> {
        let element = |index: u64| self.base.wrapping_add(index.wrapping_mul(self.size));
        match (self.probe, (order as i32).signum()) {
            (None, _) => {}
            (Some(index), 0) => return Ok(Progress::Done(element(index))),
            (Some(index), -1) => self.high = index,
            (Some(index), _) => self.low = index + 1,
        }
        if self.low == self.high {
            return Ok(Progress::Done(0));
        }
        let middle = self.low.midpoint(self.high);
        self.probe = Some(middle);
        Ok(comparison(self.compare, [self.key, element(middle)]))
    }
}
