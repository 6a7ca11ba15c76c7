//! Who holds each register at each point.

use std::ops::Range;

use crate::arm::liveness::{Interval, Occupancy, Point, normalise};
use crate::ir::{Graph, Register};

#[derive(Clone, Copy, PartialEq)]
pub enum Occupant {
    /// An argument or a result.
    Convention,
    Candidate(usize),
}

/// Kept by units, so that a double and the two singles that it overlaps exclude each other.
pub struct Registers {
    units: [Occupancy<Occupant>; Register::UNIT_COUNT],
}

impl Registers {
    /// `fixed` are the intervals of the variables that have a register from the start.
    pub fn new(graph: &Graph, fixed: &[Interval]) -> Registers {
        let mut taken: [Vec<Range<Point>>; Register::UNIT_COUNT] = std::array::from_fn(|_| Vec::new());
        for interval in fixed {
            let register = graph.register(interval.variable).expect("a fixed variable has a register");
            register.units().for_each(|unit| taken[unit].extend_from_slice(&interval.ranges));
        }
        let occupy = |mut ranges: Vec<Range<Point>>| {
            let mut unit = Occupancy::default();
            normalise(&mut ranges).iter().for_each(|range| unit.insert(range, Occupant::Convention));
            unit
        };
        Registers { units: taken.map(occupy) }
    }

    /// Whatever holds part of `register` within `ranges`.
    pub fn occupants(&self, register: Register, ranges: &[Range<Point>]) -> impl Iterator<Item = Occupant> {
        ranges.iter().flat_map(move |it| register.units().flat_map(|unit| self.units[unit].overlapping(it.clone())))
    }

    pub fn is_free(&self, register: Register, ranges: &[Range<Point>]) -> bool {
        register.units().all(|unit| ranges.iter().all(|range| self.units[unit].is_free(range)))
    }

    pub fn is_unused(&self, register: Register) -> bool {
        register.units().all(|unit| self.units[unit].is_empty())
    }

    pub fn take(&mut self, register: Register, ranges: &[Range<Point>], candidate: usize) {
        for unit in register.units() {
            ranges.iter().for_each(|range| self.units[unit].insert(range, Occupant::Candidate(candidate)));
        }
    }

    pub fn release(&mut self, register: Register, ranges: &[Range<Point>]) {
        for unit in register.units() {
            ranges.iter().for_each(|range| self.units[unit].remove(range));
        }
    }
}
