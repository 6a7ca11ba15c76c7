//! Joins the runs of a split variable into pieces, along the paths that stay within a region.
//!
//! A piece holds the value wherever a mention lies behind and a read ahead. So it is loaded as late as can be, except
//! that a loop's own mentions lie behind its header, which moves the load out of the loop.

use std::ops::Range;

use super::split::{Cut, Piece, Scope, Site, Splitter, runs};
use crate::analysis::{BlockIndex, LoopIndex};
use crate::arm::liveness::{Line, Mention, POINTS, Point, WRITE, containing, normalise};
use crate::ir::{Map, Set};

/// Each is part of the one before, so a later cut never joins what an earlier one has parted.
#[derive(Clone, Copy)]
pub enum Region {
    Loop(LoopIndex),
    /// Without the inner loops that do not mention the variable.
    BusyLoops(Scope),
    /// Without any inner loop.
    BetweenLoops(Scope),
    /// Without calls, too.
    BetweenCalls(Scope),
}

impl Region {
    pub fn is_cut_in(self, line: &Line, range: &Range<Point>) -> bool {
        matches!(self, Region::BetweenCalls(_)) && line.calls_within(range)
    }

    fn contains(self, line: &Line, mentions: &[Mention], block: BlockIndex) -> bool {
        let scope = match self {
            Region::Loop(index) => return line.loops.contains(index, block),
            Region::BusyLoops(scope) | Region::BetweenLoops(scope) | Region::BetweenCalls(scope) => scope,
        };
        let is_busy = |inner: LoopIndex| {
            let extent = line.loop_extent(inner);
            let next = mentions.get(mentions.partition_point(|it| it.point < extent.start));
            matches!(self, Region::BusyLoops(_)) && next.is_some_and(|it| it.point < extent.end)
        };
        scope.is_none_or(|index| line.loops.contains(index, block))
            && line.loop_within(scope, block).is_none_or(is_busy)
    }

    /// `None` if the walks run out of steps.
    pub fn pieces(self, splitter: &mut Splitter, mentions: &[Mention], next: Cut) -> Option<Vec<Piece>> {
        let (line, live) = (splitter.line, splitter.live);
        let blocks = line.blocks_between(mentions[0].point, mentions[mentions.len() - 1].point);
        if blocks > splitter.budget.begin_walk(mentions) {
            return None;
        }
        let runs: Vec<&[Mention]> = runs(mentions, |gap| self.is_cut_in(line, &gap)).collect();
        let mut web = Web {
            region: self,
            line,
            pieces: runs.iter().map(|run| Piece::of_run(run, live, next)).collect(),
            leaders: (0..runs.len()).collect(),
            last_runs: runs.iter().enumerate().map(|(index, run)| (run[0].block(), index)).collect(),
            reached: Set::default(),
        };
        web.spread_forwards(splitter, mentions)?;
        let mut wanted = web.fed_from_above();
        if let Region::Loop(index) = self {
            web.leaders.fill(0);
            wanted.extend(web.store_at_exits(splitter, index)?.into_iter().map(|exit| (0, exit)));
        }
        web.connect_backwards(splitter, wanted)?;
        Some(web.finish())
    }
}

struct Web<'a> {
    region: Region,
    line: &'a Line,
    /// One for each run, until `finish`.
    pieces: Vec<Piece>,
    /// A union-find forest over them.
    leaders: Vec<usize>,
    /// For each block that has any.
    last_runs: Map<BlockIndex, usize>,
    /// The blocks into which some path brings the value in a register.
    reached: Set<BlockIndex>,
}

impl Web<'_> {
    /// The run whose register can hold the value to the end of `block`, and the stretch that this takes.
    fn closing_run(&self, block: BlockIndex) -> Option<(usize, Range<Point>)> {
        let run = *self.last_runs.get(&block)?;
        let last = self.pieces[run].mentions.last().expect("a run has a mention");
        Some((run, last.point + WRITE..self.line.extents[block].end))
            .filter(|(_, rest)| !self.region.is_cut_in(self.line, rest))
    }

    fn passes_through(&self, block: BlockIndex) -> bool {
        self.reached.contains(&block)
            && !self.last_runs.contains_key(&block)
            && !self.region.is_cut_in(self.line, &self.line.extents[block])
    }

    fn spread_forwards(&mut self, splitter: &mut Splitter, mentions: &[Mention]) -> Option<()> {
        let line = self.line;
        let mut pending: Vec<BlockIndex> = self.pieces.iter().map(|piece| piece.mentions[0].block()).collect();
        pending.dedup();
        pending.retain(|&block| self.closing_run(block).is_some());
        while let Some(block) = pending.pop() {
            for &to in &line.cfg.successors[block] {
                splitter.budget.step()?;
                let is_live = containing(splitter.live, line.extents[to].start).is_some();
                if is_live && self.region.contains(line, mentions, to) && self.reached.insert(to) {
                    pending.extend(self.passes_through(to).then_some(to));
                }
            }
        }
        Some(())
    }

    /// Takes the load from each run that can have the value from the start of its block. Gives those, with the blocks.
    fn fed_from_above(&mut self) -> Vec<(usize, BlockIndex)> {
        let (mut fed, mut previous) = (Vec::new(), None);
        for (run, piece) in self.pieces.iter_mut().enumerate() {
            let first = piece.mentions[0];
            let (block, is_first) = (first.block(), previous.replace(first.block) != Some(first.block));
            let lead = self.line.extents[block].start..first.point;
            if is_first && first.reads && self.reached.contains(&block) && !self.region.is_cut_in(self.line, &lead) {
                piece.loads.clear();
                piece.ranges.push(lead);
                fed.push((run, block));
            }
        }
        fed
    }

    /// Moves a loop's stores to its exits, if they run less often there and nothing else leads to those. Gives them.
    fn store_at_exits(&mut self, splitter: &mut Splitter, index: LoopIndex) -> Option<Vec<BlockIndex>> {
        let line = self.line;
        let inside: f32 = self.pieces.iter().flat_map(|it| &it.stores).map(|it| line.frequencies[it.block]).sum();
        if self.pieces.iter().all(|piece| piece.stores.is_empty()) {
            return Some(Vec::new());
        }
        line.loops.blocks(index).iter().try_for_each(|_| splitter.budget.step())?;
        let mut exits: Vec<BlockIndex> = line.loops.exits(&line.cfg, index).map(|(_, to)| to).collect();
        exits.retain(|&exit| containing(splitter.live, line.extents[exit].start).is_some());
        exits.sort_unstable();
        exits.dedup();
        let is_own = |&exit: &BlockIndex| line.cfg.predecessors[exit].iter().all(|&it| line.loops.contains(index, it));
        if !exits.iter().all(is_own) || exits.iter().map(|&exit| line.frequencies[exit]).sum::<f32>() > inside {
            return Some(Vec::new());
        }
        self.pieces.iter_mut().for_each(|piece| piece.stores.clear());
        for &block in &exits {
            let point = line.extents[block].start;
            self.pieces[0].stores.push(Site { point, block });
            self.pieces[0].ranges.push(point..point + POINTS);
        }
        Some(exits)
    }

    /// `pending` has the runs that want the value in their register at the start of a block.
    fn connect_backwards(&mut self, splitter: &mut Splitter, mut pending: Vec<(usize, BlockIndex)>) -> Option<()> {
        let (line, mut crossed_by) = (self.line, Map::default());
        while let Some((run, block)) = pending.pop() {
            for &from in &line.cfg.predecessors[block] {
                splitter.budget.step()?;
                let extent = line.extents[from].clone();
                if let Some((source, rest)) = self.closing_run(from) {
                    self.join(run, source);
                    self.pieces[run].ranges.push(rest);
                } else if let Some(&other) = crossed_by.get(&from) {
                    self.join(run, other);
                } else if self.passes_through(from) {
                    crossed_by.insert(from, run);
                    self.pieces[run].ranges.push(extent);
                    pending.push((run, from));
                } else {
                    // A load does no harm on the way to other blocks, so the edge needs no block of its own.
                    let terminator = extent.end - POINTS;
                    self.pieces[run].loads.push(Site { point: terminator, block: from });
                    self.pieces[run].ranges.push(terminator..extent.end);
                }
            }
        }
        Some(())
    }

    fn leader(&mut self, mut run: usize) -> usize {
        while self.leaders[run] != run {
            self.leaders[run] = self.leaders[self.leaders[run]];
            run = self.leaders[run];
        }
        run
    }

    /// The earliest run leads, so that `finish` meets it first.
    fn join(&mut self, one: usize, other: usize) {
        let (one, other) = (self.leader(one), self.leader(other));
        self.leaders[one.max(other)] = one.min(other);
    }

    fn finish(mut self) -> Vec<Piece> {
        let (mut joined, mut positions) = (Vec::<Piece>::new(), vec![0; self.pieces.len()]);
        for (run, piece) in std::mem::take(&mut self.pieces).into_iter().enumerate() {
            let leader = self.leader(run);
            if leader == run {
                positions[run] = joined.len();
                joined.push(piece);
            } else {
                let whole = &mut joined[positions[leader]];
                whole.mentions.extend(piece.mentions);
                whole.ranges.extend(piece.ranges);
                whole.loads.extend(piece.loads);
                whole.stores.extend(piece.stores);
            }
        }
        for piece in &mut joined {
            piece.ranges = normalise(&mut piece.ranges);
            piece.loads.sort_unstable();
            piece.loads.dedup();
        }
        joined
    }
}
