//! Register allocation over the whole function, by priority and eviction.
//!
//! Each variable in turn takes a register that is free throughout its live interval. If none is, it evicts variables
//! that would cost less to spill, and they go back in the queue; failing that it is spilled itself. Spilling leaves
//! tiny intervals round each mention, which nothing can evict, so the process ends.

mod returns_twice;
mod spill;

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::ops::Range;

use smallvec::SmallVec;

use super::coalesce::sides;
use super::liveness::{Interval, Liveness, Occupancy, POINTS, Point, Ranges, WRITE, normalise};
use super::{abi, frame};
use crate::analysis::{Analyses, LoopDepths};
use crate::ir::{Detail, Editor, Flags, Graph, Map, NodeId, Op, Reason, Register, Type, because};

/// A register is not worth taking from more variables than this.
const MOST_EVICTIONS: usize = 10;

pub fn run(editor: &mut Editor, analyses: &mut Analyses) {
    let function = analyses.function();
    let cfg = analyses.cfg(editor);
    returns_twice::protect_variables(editor, function, &cfg);
    let Liveness { intervals, points } = Liveness::new(editor, &cfg);
    let depths = analyses.loop_depths(editor);
    let (fixed, free): (Vec<_>, Vec<_>) = intervals.into_iter().partition(|it| editor.register(it.variable).is_some());
    let units = reserve_units(editor, function, &fixed, &points);
    let mut allocator = Allocator { points, units, candidates: Vec::new(), queue: BinaryHeap::new() };
    for interval in free {
        let weight = spill_weight(editor, &interval, &depths);
        let is_global = interval.mentions.iter().any(|mention| mention.block != interval.mentions[0].block);
        allocator.add(Candidate { variable: interval.variable, ranges: interval.ranges, weight, is_global });
    }
    while let Some((.., Reverse(candidate))) = allocator.queue.pop() {
        allocator.allocate(editor, candidate);
    }

    for copy in editor.body(function).filter(|&node| editor.op(node) == Op::Copy).collect::<Vec<_>>() {
        settle_copy(editor, copy);
    }
}

/// A copy within one register does nothing. Erasing it alone would cut a def-use chain, so its two sides become one
/// variable. Where one is a physical register they cannot, and the copy stays, to be left out of the assembly.
fn settle_copy(editor: &mut Editor, copy: NodeId) {
    let [source, target] = sides(editor, copy);
    let Some(register) = editor.register(source).filter(|&it| Some(it) == editor.register(target)) else { return };
    if [source, target].iter().any(|&side| editor.flags(side).contains(Flags::PHYSICAL)) {
        return editor.note(copy, because!("both sides of the copy are in {}, so it emits no instruction", register));
    }
    let fewer = editor.uses(source).zip(editor.uses(target)).count();
    let (merged, kept) = if editor.uses(source).nth(fewer).is_none() { (source, target) } else { (target, source) };
    let reason = because!("{} and {} are both in {}, so they are one, with no copy", source, target, register);
    let mut rewrite = editor.rewrite(copy, reason);
    rewrite.erase_for(copy, Some(kept));
    if merged != kept {
        rewrite.replace(merged, kept);
    }
}

struct Candidate {
    variable: NodeId,
    ranges: Ranges,
    /// What it would cost to keep it in memory.
    weight: f32,
    is_global: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Occupant {
    /// An argument, a result, or a call's clobber.
    Convention,
    Candidate(usize),
}

struct Allocator {
    points: Map<NodeId, Point>,
    /// What each unit of each register is busy with.
    units: Vec<Occupancy<Occupant>>,
    candidates: Vec<Candidate>,
    queue: BinaryHeap<(Point, Reverse<usize>)>,
}

fn length(ranges: &[Range<Point>]) -> Point {
    ranges.iter().map(|range| range.end - range.start).sum()
}

/// Mentions count ten times more for each loop round them. Dividing by length favours evicting what sits idle.
fn spill_weight(graph: &Graph, interval: &Interval, depths: &LoopDepths) -> f32 {
    const DEEPEST: u32 = 8;
    const SHORTEST: Point = 25 * POINTS;
    let frequency = |block: u32| 10f32.powi(depths.of(block as usize).min(DEEPEST) as i32);
    let traffic: f32 = interval.mentions.iter().map(|mention| frequency(mention.block)).sum();
    let discount = if spill::invariant_definition(graph, interval.variable).is_some() { 0.5 } else { 1.0 };
    discount * traffic / (length(&interval.ranges) + SHORTEST) as f32
}

fn reserve_units(
    graph: &Graph,
    function: NodeId,
    fixed: &[Interval],
    points: &Map<NodeId, Point>,
) -> Vec<Occupancy<Occupant>> {
    let mut reserved = vec![Vec::new(); Register::UNIT_COUNT];
    for interval in fixed {
        let register = graph.register(interval.variable).expect("a fixed variable has a register");
        register.units().for_each(|unit| reserved[unit].extend(interval.ranges.iter().cloned()));
    }
    let calls = graph.body(function).filter(|&node| graph.op(node).clobbers_caller_saved());
    let clobbers: Vec<Range<Point>> = calls.map(|call| points[&call] + WRITE..points[&call] + WRITE + 1).collect();
    for register in
        abi::allocatable(Type::I32).chain(abi::allocatable(Type::DOUBLE)).filter(|&it| abi::is_caller_saved(it))
    {
        register.units().for_each(|unit| reserved[unit].extend(clobbers.iter().cloned()));
    }
    if frame::moves_sp(graph, function) {
        abi::FRAME_POINTER.units().for_each(|unit| reserved[unit].push(0..Point::MAX));
    }
    let occupy = |ranges: Vec<Range<Point>>| {
        let mut unit = Occupancy::default();
        normalise(ranges).iter().for_each(|range| unit.insert(range, Occupant::Convention));
        unit
    };
    reserved.into_iter().map(occupy).collect()
}

impl Allocator {
    fn add(&mut self, candidate: Candidate) {
        self.candidates.push(candidate);
        self.enqueue(self.candidates.len() - 1);
    }

    /// Long intervals are hardest to fit, and go first. Those within a block pack best in the order of the code.
    fn enqueue(&mut self, index: usize) {
        let candidate = &self.candidates[index];
        self.queue.push((if candidate.is_global { length(&candidate.ranges) } else { 0 }, Reverse(index)));
    }

    fn allocate(&mut self, editor: &mut Editor, index: usize) {
        let variable = self.candidates[index].variable;
        let is_free = |register: Register| self.occupants(index, register).next().is_none();
        if let Some((register, partner)) = hints(editor, variable).into_iter().find(|hint| is_free(hint.0)) {
            let reason = because!("{} takes {}, to share it with {} and so save a copy", variable, register, partner);
            return self.assign(editor, index, register, reason);
        }
        let registers = abi::allocatable(editor.ty(variable));
        if let Some(register) = registers.clone().find(|&register| is_free(register)) {
            let reason =
                because!("{} takes {}, the first register that is free wherever it is live", variable, register);
            return self.assign(editor, index, register, reason);
        }

        let evictions = registers.filter_map(|register| Some((register, self.victims(index, register)?)));
        let cost = |victims: &[usize]| victims.iter().map(|&victim| self.candidates[victim].weight).sum::<f32>();
        if let Some((register, victims)) = evictions.min_by(|one, other| cost(&one.1).total_cmp(&cost(&other.1))) {
            victims.into_iter().for_each(|victim| self.evict(editor, victim, variable));
            return self.assign(
                editor,
                index,
                register,
                because!("{} takes {}, now that it is free", variable, register),
            );
        }

        assert!(self.candidates[index].weight.is_finite(), "an instruction needs more registers than there are");
        for (variable, range) in spill::spill(editor, variable, &mut self.points) {
            self.add(Candidate { variable, ranges: Ranges::from([range]), weight: f32::INFINITY, is_global: false });
        }
    }

    /// Whatever holds part of `register` while candidate `index` is live.
    fn occupants(&self, index: usize, register: Register) -> impl Iterator<Item = Occupant> + '_ {
        let ranges = self.candidates[index].ranges.iter();
        ranges.flat_map(move |range| register.units().flat_map(|unit| self.units[unit].overlapping(range.clone())))
    }

    /// The candidates that hold `register`, if there are few and each is cheaper to spill than candidate `index`.
    fn victims(&self, index: usize, register: Register) -> Option<SmallVec<[usize; 2]>> {
        let mut victims = SmallVec::new();
        for occupant in self.occupants(index, register) {
            let Occupant::Candidate(other) = occupant else { return None };
            if !victims.contains(&other) {
                victims.push(other);
            }
            if self.candidates[other].weight >= self.candidates[index].weight || victims.len() > MOST_EVICTIONS {
                return None;
            }
        }
        Some(victims)
    }

    #[track_caller]
    fn assign(&mut self, editor: &mut Editor, index: usize, register: Register, reason: Reason) {
        let Candidate { variable, ref ranges, .. } = self.candidates[index];
        for unit in register.units() {
            ranges.iter().for_each(|range| self.units[unit].insert(range, Occupant::Candidate(index)));
        }
        editor.rewrite(variable, reason).change(variable, |traits| traits.detail = Detail::Register(register));
    }

    fn evict(&mut self, editor: &mut Editor, index: usize, by: NodeId) {
        let Candidate { variable, ref ranges, .. } = self.candidates[index];
        let register = editor.register(variable).expect("a victim holds a register");
        for unit in register.units() {
            ranges.iter().for_each(|range| self.units[unit].remove(range));
        }
        let reason = because!("{} gives up {} to {}, which would cost more to spill", variable, register, by);
        editor.rewrite(variable, reason).change(variable, |traits| traits.detail = Detail::None);
        self.enqueue(index);
    }
}

/// The registers of the variables that `variable` is copied to or from, each with one such variable.
fn hints(graph: &Graph, variable: NodeId) -> Vec<(Register, NodeId)> {
    let copies = graph.uses(variable).filter(|it| graph.op(it.user) == Op::Copy);
    let partners = copies.map(|it| sides(graph, it.user)[1 - it.index]);
    let mut hints: Vec<_> = partners.filter_map(|partner| Some((graph.register(partner)?, partner))).collect();
    hints.sort();
    hints.dedup_by_key(|hint| hint.0);
    hints
}
