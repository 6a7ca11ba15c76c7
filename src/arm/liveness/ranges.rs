//! Sets of ranges of the line.

use std::collections::BTreeMap;
use std::ops::Range;

use smallvec::SmallVec;

use super::Point;

/// Sorted, and not touching.
pub type Ranges = SmallVec<[Range<Point>; 1]>;

pub fn normalise(ranges: &mut [Range<Point>]) -> Ranges {
    ranges.sort_unstable_by_key(|range| range.start);
    let mut merged = Ranges::new();
    for range in ranges.iter() {
        match merged.last_mut() {
            Some(last) if range.start <= last.end => last.end = last.end.max(range.end),
            _ => merged.push(range.clone()),
        }
    }
    merged
}

pub fn length(ranges: &[Range<Point>]) -> Point {
    ranges.iter().map(|range| range.end - range.start).sum()
}

pub fn containing(ranges: &[Range<Point>], point: Point) -> Option<&Range<Point>> {
    ranges.get(ranges.partition_point(|range| range.end <= point)).filter(|range| range.start <= point)
}

/// Ranges that do not overlap, each with an owner: what a register, or a merged variable, is busy with.
pub struct Occupancy<T>(BTreeMap<Point, (Point, T)>);

impl<T> Default for Occupancy<T> {
    fn default() -> Self {
        Occupancy(Default::default())
    }
}

impl<T: Copy> Occupancy<T> {
    pub fn insert(&mut self, range: &Range<Point>, owner: T) {
        self.0.insert(range.start, (range.end, owner));
    }

    pub fn remove(&mut self, range: &Range<Point>) {
        self.0.remove(&range.start);
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn ranges(&self) -> impl Iterator<Item = Range<Point>> + '_ {
        self.0.iter().map(|(&start, &(end, _))| start..end)
    }

    pub fn is_free(&self, range: &Range<Point>) -> bool {
        self.0.range(..range.end).next_back().is_none_or(|(_, &(end, _))| end <= range.start)
    }

    /// The owners of what overlaps `range`.
    pub fn overlapping(&self, range: Range<Point>) -> impl Iterator<Item = T> + '_ {
        self.0
            .range(..range.end)
            .rev()
            .take_while(move |(_, (end, _))| *end > range.start)
            .map(|(_, &(_, owner))| owner)
    }
}
