//! Greedy register allocation, after LLVM's.
//!
//! Variables wait in a queue, the longest first. Each takes a register that is free throughout its live interval. If
//! none is, it evicts variables of lower spill weight, and they go back in the queue. Failing that it is split, and its
//! pieces join the queue. Each split is finer than the last, and nothing can evict a piece that serves a single
//! instruction, so the process ends.

mod choice;
mod region;
mod registers;
mod returns_twice;
mod slots;
mod spill;
mod split;
mod weight;

use std::cmp::Reverse;
use std::collections::BinaryHeap;

pub use spill::{can_repeat, invariant_definition, recipe};
pub use weight::{Weight, loop_depth};

use super::coalesce::sides;
use super::liveness::{self, Budget, Interval, Line, Mention, Mentions, Point, Ranges, length};
use super::{abi, frame};
use crate::analysis::Analyses;
use crate::ir::{Detail, Editor, Flags, NodeId, Op, Reason, Register, because};
use registers::{Occupant, Registers};
use spill::{Home, Transfers};
use split::{Cut, Piece, Splitter};

pub fn run(editor: &mut Editor, analyses: &mut Analyses) {
    let function = analyses.function();
    let returns_twice = returns_twice::protect_variables(editor, analyses);
    let line = Line::new(editor, analyses);
    let intervals = liveness::intervals(editor, &line, |it| editor.register(it) != Some(Register::Flags));
    let (fixed, free): (Vec<_>, Vec<_>) = intervals.into_iter().partition(|it| editor.register(it.variable).is_some());
    let mut allocator = Allocator {
        registers: Registers::new(editor, &fixed),
        candidates: free.into_iter().map(|interval| Candidate::whole(editor, &line, interval)).collect(),
        queue: BinaryHeap::new(),
        homes: Vec::new(),
        budget: Budget::new(&line),
        frame_room: slots::room_without_scratch(editor, function),
        has_frame_pointer: frame::moves_sp(editor, function),
        line,
    };
    // Arguments and results get their own registers before a longer interval can take those for no gain.
    for index in 0..allocator.candidates.len() {
        if !allocator.take_hint(editor, index) {
            allocator.enqueue(index);
        }
    }
    while let Some((.., Reverse(index))) = allocator.queue.pop() {
        allocator.allocate(editor, index);
    }
    if !returns_twice {
        slots::share(editor, &allocator.homes);
    }
    for copy in allocator.line.nodes {
        if editor.op(copy) == Op::Copy {
            settle_copy(editor, copy);
        }
    }
}

/// A variable that wants a register: one of the function's own, or a piece of one.
struct Candidate {
    variable: NodeId,
    ranges: Ranges,
    /// Without `transfers`.
    mentions: Mentions,
    weight: Weight,
    is_invariant: bool,
    crosses_call: bool,
    times_evicted: u32,
    next_cut: Cut,
    /// For a piece, an index into `Allocator::homes`.
    home: Option<usize>,
    transfers: Transfers,
}

impl Candidate {
    fn whole(editor: &Editor, line: &Line, Interval { variable, ranges, mentions }: Interval) -> Candidate {
        let is_invariant = invariant_definition(editor, line, &mentions).is_some();
        Candidate {
            weight: Weight::new(line, &ranges, &mentions, is_invariant),
            crosses_call: ranges.iter().any(|range| line.calls_within(range)),
            times_evicted: 0,
            next_cut: if is_local(line, &ranges, &mentions) { Cut::Blocks } else { Cut::IdleLoops(None) },
            home: None,
            transfers: Transfers::new(),
            variable,
            ranges,
            mentions,
            is_invariant,
        }
    }
}

/// Whether an interval lies within one block.
fn is_local(line: &Line, ranges: &Ranges, mentions: &[Mention]) -> bool {
    let block = &line.extents[mentions[0].block()];
    block.start < ranges[0].start && ranges[ranges.len() - 1].end < block.end
}

struct Allocator {
    line: Line,
    registers: Registers,
    candidates: Vec<Candidate>,
    queue: BinaryHeap<(Point, Reverse<Point>, Reverse<usize>)>,
    homes: Vec<Home>,
    budget: Budget,
    /// Once this is negative, the frame may need the scratch register.
    frame_room: i64,
    has_frame_pointer: bool,
}

impl Allocator {
    /// Long intervals are hardest to fit, and go first. Those within a block pack best in the order of the code.
    fn enqueue(&mut self, index: usize) {
        let Candidate { ranges, mentions, .. } = &self.candidates[index];
        let priority = if is_local(&self.line, ranges, mentions) { 0 } else { length(ranges) };
        self.queue.push((priority, Reverse(ranges[0].start), Reverse(index)));
    }

    fn allocate(&mut self, editor: &mut Editor, index: usize) {
        if self.take_hint(editor, index) {
            return;
        }
        let candidate = &self.candidates[index];
        let (variable, weight, depth) = (candidate.variable, candidate.weight, self.depth(index));
        if let Some(register) = self.first_free(editor, candidate) {
            if self.is_not_worth_saving(candidate, register) {
                return self.split(editor, index, "is not worth saving a register for");
            }
            let kind = if candidate.crosses_call { "register that survives calls and" } else { "register that" };
            let reason = because!(
                "{} (weight {}, loop depth {}) takes {}, the first {} is free wherever it is live",
                variable,
                weight,
                depth,
                register,
                kind
            );
            return self.assign(editor, index, register, reason);
        }
        match self.cheapest_eviction(editor, candidate) {
            Ok((register, victims)) => self.take_by_force(editor, index, register, &victims),
            Err(obstacle) => {
                assert!(weight != Weight::Needed, "an instruction needs more registers than there are");
                if let Some((register, holder)) = obstacle {
                    let Candidate { variable: other, weight: theirs, .. } = self.candidates[holder];
                    let reason = because!(
                        "{} (weight {}) cannot take {} from {} (weight {}), which needs it as much",
                        variable,
                        weight,
                        register,
                        other,
                        theirs
                    );
                    editor.note(variable, reason);
                }
                self.split(editor, index, "finds no register");
            }
        }
    }

    fn take_by_force(&mut self, editor: &mut Editor, index: usize, register: Register, victims: &[usize]) {
        let Candidate { variable, weight, .. } = self.candidates[index];
        let depth = self.depth(index);
        for &victim in victims {
            let Candidate { variable: loser, weight: lower, .. } = self.candidates[victim];
            let reason =
                because!("{} (weight {}) gives up {} to {} (weight {})", loser, lower, register, variable, weight);
            self.evict(editor, victim, reason);
        }
        let reason =
            because!("{} (weight {}, loop depth {}) takes {}, now that it is free", variable, weight, depth, register);
        self.assign(editor, index, register, reason);
    }

    fn depth(&self, index: usize) -> u32 {
        loop_depth(&self.line, &self.candidates[index].mentions)
    }

    fn take_hint(&mut self, editor: &mut Editor, index: usize) -> bool {
        let Candidate { variable, weight, .. } = self.candidates[index];
        let Some((register, partner)) = self.best_hint(editor, &self.candidates[index]) else { return false };
        let reason = because!(
            "{} (weight {}, loop depth {}) takes {}, to share it with {} and so save a copy",
            variable,
            weight,
            self.depth(index),
            register,
            partner
        );
        self.assign(editor, index, register, reason);
        true
    }

    #[track_caller]
    fn assign(&mut self, editor: &mut Editor, index: usize, register: Register, reason: Reason) {
        let Candidate { variable, ref ranges, .. } = self.candidates[index];
        self.registers.take(register, ranges, index);
        editor.rewrite(variable, reason).change(variable, |traits| traits.detail = Detail::Register(register));
    }

    #[track_caller]
    fn evict(&mut self, editor: &mut Editor, index: usize, reason: Reason) {
        let Candidate { variable, ref ranges, ref mut times_evicted, .. } = self.candidates[index];
        self.registers.release(editor.register(variable).expect("a victim holds a register"), ranges);
        *times_evicted += 1;
        editor.rewrite(variable, reason).change(variable, |traits| traits.detail = Detail::None);
        self.enqueue(index);
    }

    fn split(&mut self, editor: &mut Editor, index: usize, trouble: &'static str) {
        let depth = self.depth(index);
        let whole = &mut self.candidates[index];
        let (variable, ranges) = (whole.variable, std::mem::take(&mut whole.ranges));
        let mut mentions = std::mem::take(&mut whole.mentions);
        let definition = invariant_definition(editor, &self.line, &mentions).filter(|_| whole.home.is_none());
        mentions.retain(|it| definition.is_none() || !it.writes);
        let live = whole.home.map_or(&ranges, |home| &self.homes[home].live);
        let mut splitter = Splitter { line: &self.line, live, budget: &mut self.budget };
        let (cut, pieces) = splitter.split(&mentions, &ranges, whole.next_cut);

        let is_invariant = whole.home.map_or(definition.is_some(), |home| self.homes[home].slot.is_none());
        let fate = match (cut, is_invariant) {
            (Cut::Everywhere, false) => "and it is the cheapest to keep on the stack",
            (Cut::Everywhere, true) => "and it is cheap to compute again at each use",
            (_, false) => "with its value on the stack between the pieces",
            (_, true) => "and each piece computes it again",
        };
        let (weight, how) = (whole.weight, cut.words());
        let reason = match cut {
            Cut::Everywhere => because!("{} (weight {}, loop depth {}) {}, {}", variable, weight, depth, trouble, fate),
            _ => because!(
                "{} (weight {}, loop depth {}) {}, so it is split {}, {}",
                variable,
                weight,
                depth,
                trouble,
                how,
                fate
            ),
        };
        let mut rewrite = editor.rewrite(variable, reason);
        whole.transfers.drain(..).for_each(|transfer| rewrite.erase(transfer));
        let had_room = self.frame_room >= 0;
        let home = whole.home.unwrap_or_else(|| {
            self.frame_room -= if is_invariant { 0 } else { i64::from(spill::slot_bytes(rewrite.ty(variable))) };
            self.homes.push(Home::new(&mut rewrite, variable, ranges, definition));
            self.homes.len() - 1
        });
        let first_piece = self.candidates.len();
        for piece in pieces {
            if let Some((part, transfers)) = self.homes[home].carve(&mut rewrite, &mut self.line, variable, &piece) {
                self.add_piece(part, piece, home, transfers);
            }
        }
        let heaviest = self.candidates[first_piece..].iter().max_by_key(|it| it.weight.number());
        let slot = self.homes[home].slot.filter(|_| cut == Cut::Everywhere);
        rewrite.erase_for(variable, slot.or(heaviest.map(|it| it.variable)));
        drop(rewrite);
        if had_room && self.frame_room < 0 {
            self.clear_scratch(editor);
        }
    }

    fn add_piece(&mut self, variable: NodeId, piece: Piece, home: usize, transfers: Transfers) {
        let is_invariant = self.homes[home].slot.is_none();
        let sites = piece.loads.iter().chain(&piece.stores);
        let at_sites = sites.map(|it| Mention { point: it.point, block: it.block as u32, reads: true, writes: false });
        let all: Mentions = piece.mentions.iter().copied().chain(at_sites).collect();
        let weight = Weight::new(&self.line, &piece.ranges, &all, is_invariant);
        self.candidates.push(Candidate {
            weight: if piece.is_tiny() { Weight::Needed } else { weight },
            crosses_call: piece.ranges.iter().any(|range| self.line.calls_within(range)),
            ranges: piece.ranges,
            mentions: piece.mentions,
            times_evicted: 0,
            next_cut: piece.next,
            home: Some(home),
            variable,
            is_invariant,
            transfers,
        });
        self.enqueue(self.candidates.len() - 1);
    }

    fn clear_scratch(&mut self, editor: &mut Editor) {
        let everywhere = 0..Point::MAX;
        let holders: Vec<Occupant> =
            self.registers.occupants(abi::SCRATCH, std::slice::from_ref(&everywhere)).collect();
        for holder in holders {
            let Occupant::Candidate(index) = holder else { continue };
            let variable = self.candidates[index].variable;
            if editor.register(variable).is_some() {
                let reason =
                    because!("{} gives up {}, which so large a frame needs for its offsets", variable, abi::SCRATCH);
                self.evict(editor, index, reason);
            }
        }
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
