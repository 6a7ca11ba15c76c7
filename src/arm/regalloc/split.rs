//! Live-range splitting: a variable that gets no register is cut into *pieces*, which each try for one.
//!
//! Between pieces the value is at its *home*, a stack slot or a recipe. So a piece only has to load it on the way in
//! and store what it writes, and no piece knows of another. One that gets no register is cut again, each time more
//! finely, down to single instructions. This file chooses the cuts; `spill` carries them out.

use std::ops::Range;

use smallvec::SmallVec;

use super::region::Region;
use crate::analysis::{BlockIndex, LoopIndex};
use crate::arm::liveness::{Budget, Line, Mention, Mentions, POINTS, Point, Ranges, WRITE, containing, length};

/// A loop, or the whole function.
pub type Scope = Option<LoopIndex>;

/// The ways to cut, in the order in which they are tried.
#[derive(Clone, Copy, PartialEq)]
pub enum Cut {
    IdleLoops(Scope),
    /// Each loop's piece starts again from `IdleLoops`. The piece between the loops goes on to `Calls`.
    Loops(Scope),
    Calls(Scope),
    Blocks,
    Gaps,
    Everywhere,
}

impl Cut {
    pub fn words(self) -> &'static str {
        match self {
            Cut::IdleLoops(_) => "round the loops that do not use it",
            Cut::Loops(_) => "at the edges of loops",
            Cut::Calls(_) => "round calls",
            Cut::Blocks => "at calls and at the edges of blocks",
            Cut::Gaps => "at the long gaps between its uses",
            Cut::Everywhere => "at each use",
        }
    }
}

/// An instruction or a label, by its first point.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Site {
    pub point: Point,
    pub block: BlockIndex,
}

pub struct Piece {
    pub mentions: Mentions,
    pub ranges: Ranges,
    /// A load goes before each of these, and a store after each of those.
    pub loads: SmallVec<[Site; 1]>,
    pub stores: SmallVec<[Site; 1]>,
    /// What to do if it gets no register either.
    pub next: Cut,
}

impl Piece {
    /// The piece for a *run*: mentions in one block, with the value in a register from the first to the last.
    /// `live` is the interval of the variable as it was before any split.
    pub fn of_run(run: &[Mention], live: &[Range<Point>], next: Cut) -> Piece {
        let site = |mention: &Mention| Site { point: mention.point, block: mention.block() };
        let (first, last) = (run[0], run[run.len() - 1]);
        let is_live_after = containing(live, last.point + POINTS - 1).is_some();
        let stored = run.iter().rfind(|it| it.writes).filter(|_| is_live_after);
        let start = first.point + if first.reads { 0 } else { WRITE };
        let end = last.point + if last.writes { POINTS } else { WRITE };
        Piece {
            mentions: run.into(),
            ranges: std::iter::once(start..end).collect(),
            loads: first.reads.then(|| site(&first)).into_iter().collect(),
            stores: stored.map(site).into_iter().collect(),
            next,
        }
    }

    pub fn is_local(&self) -> bool {
        matches!(&self.ranges[..], [only] if only.start >= self.mentions[0].point
            && only.end <= self.mentions[self.mentions.len() - 1].point + POINTS)
            && self.mentions.iter().all(|it| it.block == self.mentions[0].block)
    }

    /// Whether it serves one instruction, and so cannot be cut again.
    pub fn is_tiny(&self) -> bool {
        self.mentions.len() == 1 && self.is_local()
    }

    /// How many of its loads and stores run.
    pub fn cost(&self, line: &Line) -> f32 {
        self.loads.iter().chain(&self.stores).map(|site| line.frequencies[site.block]).sum()
    }
}

/// Cuts `mentions` at the edges of blocks, before each new value, and wherever `is_cut` says of the gap between two.
pub fn runs(mentions: &[Mention], is_cut: impl Fn(Range<Point>) -> bool) -> impl Iterator<Item = &[Mention]> {
    mentions.chunk_by(move |one, next| one.block == next.block && next.reads && !is_cut(one.point..next.point))
}

pub struct Splitter<'a> {
    pub line: &'a Line,
    /// The interval of the variable as it was before any split.
    pub live: &'a [Range<Point>],
    pub budget: &'a mut Budget,
}

/// What has found no register, and the pieces that it has been cut into so far.
struct Job {
    mentions: usize,
    length: Point,
    pieces: Vec<Piece>,
    /// The coarsest cut that made a piece.
    cut: Option<Cut>,
}

impl Splitter<'_> {
    /// Cuts what has these `mentions` and `ranges` by the first cut from `first` on that gains something.
    pub fn split(&mut self, mentions: &[Mention], ranges: &[Range<Point>], first: Cut) -> (Cut, Vec<Piece>) {
        let mut job = Job { mentions: mentions.len(), length: length(ranges), pieces: Vec::new(), cut: None };
        if !mentions.is_empty() {
            self.cut(&mut job, mentions, first);
        }
        (job.cut.unwrap_or(Cut::Everywhere), job.pieces)
    }

    fn cut(&mut self, job: &mut Job, mentions: &[Mention], cut: Cut) {
        let line = self.line;
        match cut {
            Cut::IdleLoops(scope) => {
                let mut in_loops = mentions.iter().filter(|it| line.loop_within(scope, it.block()).is_some());
                // A write in a loop is better stored at its exits, which takes a piece for that loop.
                if in_loops.clone().next().is_some() && in_loops.all(|it| !it.writes) {
                    self.connect(job, mentions, cut, Region::BusyLoops(scope), Cut::Loops(scope));
                } else {
                    self.cut(job, mentions, Cut::Loops(scope));
                }
            }
            Cut::Loops(scope) => {
                let (inner, mut between) = (|it: &Mention| line.loop_within(scope, it.block()), Mentions::new());
                for group in mentions.chunk_by(|one, next| inner(one) == inner(next)) {
                    match inner(&group[0]) {
                        Some(index) => self.connect(job, group, cut, Region::Loop(index), Cut::IdleLoops(Some(index))),
                        None => between.extend_from_slice(group),
                    }
                }
                if !between.is_empty() {
                    self.connect(job, &between, cut, Region::BetweenLoops(scope), Cut::Calls(scope));
                }
            }
            Cut::Calls(scope) if line.has_calls() => {
                self.connect(job, mentions, cut, Region::BetweenCalls(scope), Cut::Blocks)
            }
            Cut::Calls(_) | Cut::Blocks => {
                for run in runs(mentions, |gap| line.calls_within(&gap)) {
                    self.offer(job, Cut::Blocks, Piece::of_run(run, self.live, Cut::Gaps));
                }
            }
            Cut::Gaps => {
                let (span, gaps) = (mentions[mentions.len() - 1].point - mentions[0].point, mentions.len() - 1);
                for run in runs(mentions, |gap| gap.len() * gaps >= span as usize) {
                    self.offer(job, cut, Piece::of_run(run, self.live, Cut::Everywhere));
                }
            }
            Cut::Everywhere => job.pieces.extend(mentions.chunks(1).map(|it| Piece::of_run(it, self.live, cut))),
        }
    }

    fn connect(&mut self, job: &mut Job, mentions: &[Mention], cut: Cut, region: Region, next: Cut) {
        let Some(pieces) = region.pieces(self, mentions, next) else { return self.cut(job, mentions, next) };
        for piece in pieces {
            let runs = runs(&piece.mentions, |gap| region.is_cut_in(self.line, &gap));
            let cost_apart: f32 = runs.map(|run| Piece::of_run(run, self.live, next).cost(self.line)).sum();
            if piece.is_local() {
                self.offer(job, cut, Piece { next: Cut::Blocks, ..piece });
            } else if piece.cost(self.line) < cost_apart {
                self.offer(job, cut, piece);
            } else {
                self.cut(job, &piece.mentions, next);
            }
        }
    }

    /// A piece that is no smaller than the whole would find no register either.
    fn offer(&mut self, job: &mut Job, cut: Cut, piece: Piece) {
        if piece.is_tiny() {
            job.pieces.push(piece);
        } else if piece.mentions.len() == job.mentions && length(&piece.ranges) >= job.length {
            self.cut(job, &piece.mentions, piece.next);
        } else {
            job.cut.get_or_insert(cut);
            job.pieces.push(piece);
        }
    }
}
