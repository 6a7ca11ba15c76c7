//! Where each variable of a machine function is live: where it holds a value that may still be read.
//!
//! The instructions are laid in one line, and a variable's *interval* is a set of ranges of that line. Each is found
//! by walking back from the variable's reads to its writes, one variable at a time.

mod budget;
mod line;
mod ranges;

use std::ops::Range;

use smallvec::SmallVec;

pub use budget::Budget;
pub use line::{Line, POINTS, Point, WRITE};
pub use ranges::{Occupancy, Ranges, containing, length, normalise};

use crate::analysis::BlockIndex;
use crate::ir::{Flags, Graph, Map, NodeId, Op, Value};

pub struct Interval {
    pub variable: NodeId,
    pub ranges: Ranges,
    pub mentions: Mentions,
}

/// In order, one for each instruction.
pub type Mentions = SmallVec<[Mention; 2]>;

#[derive(Clone, Copy)]
pub struct Mention {
    /// The instruction's first.
    pub point: Point,
    pub block: u32,
    pub reads: bool,
    pub writes: bool,
}

impl Mention {
    pub fn block(self) -> BlockIndex {
        self.block as BlockIndex
    }
}

/// The intervals of the variables and spill slots that are `wanted`, in order of first mention.
pub fn intervals(graph: &Graph, line: &Line, wanted: impl Fn(NodeId) -> bool) -> Vec<Interval> {
    let mut intervals = find_mentions(graph, line, wanted);
    let mut walker = Walker {
        line,
        last_write: vec![None; line.cfg.len()],
        live_out_for: vec![None; line.cfg.len()],
        budget: Budget::new(line),
        found: Vec::new(),
        live_in: Vec::new(),
    };
    let mut cycles = None;
    for interval in &mut intervals {
        interval.ranges = walker
            .walk(interval)
            .unwrap_or_else(|| hull(line, &interval.mentions, cycles.get_or_insert_with(|| find_cycles(line))));
    }
    intervals
}

fn find_mentions(graph: &Graph, line: &Line, wanted: impl Fn(NodeId) -> bool) -> Vec<Interval> {
    let (mut intervals, mut indices): (Vec<Interval>, Map<NodeId, usize>) = Default::default();
    for &block in &line.order {
        for point in line.extents[block].clone().step_by(POINTS as usize).skip(1) {
            let node = line.node(point);
            for operand in graph.operands(node) {
                let Value::Node(variable) = operand.value else { continue };
                let writes = match graph.op(variable) {
                    Op::Variable => operand.role.writes(),
                    Op::Slot if graph.flags(variable).contains(Flags::SPILL) => graph.op(node).writes_memory(),
                    _ => continue,
                };
                if !wanted(variable) {
                    continue;
                }
                let index = *indices.entry(variable).or_insert_with(|| {
                    intervals.push(Interval { variable, ranges: Ranges::new(), mentions: Mentions::new() });
                    intervals.len() - 1
                });
                let mentions = &mut intervals[index].mentions;
                match mentions.last_mut().filter(|last| last.point == point) {
                    Some(last) => (last.reads, last.writes) = (last.reads || !writes, last.writes || writes),
                    None => mentions.push(Mention { point, block: block as u32, reads: !writes, writes }),
                }
            }
        }
    }
    intervals
}

/// Its tables name the variable that an entry is for, so they need no clearing between variables.
struct Walker<'a> {
    line: &'a Line,
    last_write: Vec<Option<(NodeId, Point)>>,
    live_out_for: Vec<Option<NodeId>>,
    budget: Budget,
    found: Vec<Range<Point>>,
    /// Blocks whose predecessors have yet to be visited.
    live_in: Vec<BlockIndex>,
}

impl Walker<'_> {
    fn walk(&mut self, &Interval { variable, ref mentions, .. }: &Interval) -> Option<Ranges> {
        self.found.clear();
        self.live_in.clear();
        for mention in mentions {
            let at = mention.point + WRITE;
            if mention.reads {
                self.reach_back(variable, mention.block(), at);
            }
            if mention.writes {
                // Even a value that is never read takes a register as it is written.
                self.found.push(at..at + 1);
                self.last_write[mention.block()] = Some((variable, at));
            }
        }
        self.budget.begin_walk(mentions);
        let line = self.line;
        while let Some(block) = self.live_in.pop() {
            for &from in &line.cfg.predecessors[block] {
                self.budget.step()?;
                if self.live_out_for[from].replace(variable) != Some(variable) {
                    self.reach_back(variable, from, line.extents[from].end);
                }
            }
        }
        Some(normalise(&mut self.found))
    }

    /// From `end` to the latest write seen in `block`; or to its start, in which case the variable is live into it.
    fn reach_back(&mut self, variable: NodeId, block: BlockIndex, end: Point) {
        let start = match self.last_write[block] {
            Some((written, at)) if written == variable => at,
            _ => {
                self.live_in.extend((self.live_in.last() != Some(&block)).then_some(block));
                self.line.extents[block].start
            }
        };
        match self.found.last_mut().filter(|last| last.start == end) {
            Some(last) => last.start = start,
            None => self.found.push(start..end),
        }
    }
}

/// The stretches that edges lead back over.
fn find_cycles(line: &Line) -> Ranges {
    let edges = line.cfg.successors.iter().enumerate().flat_map(|(from, all)| all.iter().map(move |&to| (from, to)));
    let spans = edges.map(|(from, to)| line.extents[to].start..line.extents[from].end);
    normalise(&mut spans.filter(|span| !span.is_empty()).collect::<Vec<_>>())
}

/// A safe interval for a variable whose walk ran out of steps: no path between two mentions leaves it.
fn hull(line: &Line, mentions: &[Mention], cycles: &[Range<Point>]) -> Ranges {
    let (first, last) = (mentions[0], mentions[mentions.len() - 1]);
    let start = containing(cycles, first.point).unwrap_or(&line.extents[first.block()]).start;
    let end = containing(cycles, last.point).unwrap_or(&line.extents[last.block()]).end;
    std::iter::once(start..end).collect()
}
