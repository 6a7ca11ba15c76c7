//! Where SSA values are live, on a line that has room for the copies that leaving SSA may insert.
//!
//! Each block has three parts. Its *head* is where its phis hold their values, up to the copies after them. Its
//! *body* runs from there to the copies before its terminator, which is where phi inputs are read. Its *tail* is the
//! rest. The terminator is in the tail, so a value that it reads is not safe from those copies.

use std::ops::Range;

use crate::analysis::{BlockIndex, Cfg};
use crate::ir::{Graph, Map, NodeId, Op};

pub type Point = u32;
pub type Piece = Range<Point>;

/// As in the allocator's liveness, walks are rationed so that many long-lived values cannot take quadratic time.
const OWN_STEPS: usize = 64;
const SHARED_STEPS_PER_INSTRUCTION: usize = 64;

pub struct Ranges<'a> {
    cfg: &'a Cfg,
    /// Each block's body. Its head is the point before, and its tail the point after.
    bodies: Vec<Piece>,
    /// Where each instruction's inputs stop being needed and its result starts.
    points: Map<NodeId, Point>,
    shared_steps: usize,
}

impl<'a> Ranges<'a> {
    pub fn new(graph: &Graph, cfg: &'a Cfg) -> Self {
        let (mut bodies, mut points, mut next) = (Vec::new(), Map::default(), 0);
        for &block in &cfg.blocks {
            let start = next + 1;
            next = start;
            for node in graph.instructions(block) {
                next += u32::from(graph.op(node) != Op::Phi);
                points.insert(node, next);
            }
            bodies.push(start..next);
            next += 1;
        }
        Ranges { cfg, bodies, shared_steps: SHARED_STEPS_PER_INSTRUCTION * points.len(), points }
    }

    pub fn head(&self, block: NodeId) -> Piece {
        let start = self.bodies[self.cfg.index(block)].start;
        start - 1..start
    }

    pub fn tail(&self, block: NodeId) -> Piece {
        let end = self.bodies[self.cfg.index(block)].end;
        end..end + 1
    }

    /// Whether a value that is live in `pieces` is live past the copies at the end of `block`.
    pub fn reaches_end(&self, pieces: &[Piece], block: NodeId) -> bool {
        pieces.binary_search_by_key(&self.tail(block).start, |piece| piece.start).is_ok()
    }

    /// The heads, tails and parts of bodies, in order, where the instruction `value` would be live if every phi had
    /// its copies. `None` if finding out would take too long.
    pub fn pieces(&mut self, graph: &Graph, value: NodeId) -> Option<Vec<Piece>> {
        let (cfg, home, defined) = (self.cfg, self.cfg.index(graph.block_of(value)), self.points[&value]);
        // How far into each block it is needed. Even a value that is never read takes its place as it is written.
        let mut needed: Map<BlockIndex, Point> = Map::from_iter([(home, defined + 1)]);
        let mut pending: Vec<(BlockIndex, Point)> = Vec::new();
        for it in graph.uses(value) {
            let (block, is_phi) = (graph.block_of_use(it), graph.op(it.user) == Op::Phi);
            let until = if is_phi { self.tail(block).start } else { self.points[&it.user] };
            pending.push((cfg.index(block), until + u32::from(graph.op(it.user).is_terminator())));
        }
        let mut own_steps = OWN_STEPS * (pending.len() + 1);
        while let Some((block, until)) = pending.pop() {
            let steps = if own_steps > 0 { &mut own_steps } else { &mut self.shared_steps };
            *steps = steps.checked_sub(1)?;
            if !needed.contains_key(&block) {
                pending.extend(cfg.predecessors[block].iter().map(|&from| (from, self.bodies[from].end + 1)));
            }
            needed.entry(block).and_modify(|known| *known = until.max(*known)).or_insert(until);
        }

        let mut pieces = Vec::new();
        for (block, until) in needed {
            let body = &self.bodies[block];
            pieces.extend((block != home).then(|| self.head(cfg.blocks[block])));
            pieces.push(if block == home { defined } else { body.start }..until.min(body.end));
            pieces.extend((until > body.end).then(|| self.tail(cfg.blocks[block])));
        }
        pieces.sort_by_key(|piece| piece.start);
        Some(pieces)
    }
}
