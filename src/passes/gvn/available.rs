//! Is the value of a load known already? The search goes back from the load along every path, until it meets an
//! access of the same place, or something that may write there. Where it passes a phi that the address depends on, it
//! goes on with that phi's input: LLVM calls this phi translation.

use crate::analysis::alias::{Accesses, Aliases, Location, Mode, Transfer, plain_access};
use crate::analysis::{BlockIndex, Dominators};
use crate::ir::{Const, Graph, Map, NodeId, Op, Type, Value};

/// How many accesses the search for one load looks at. An edge counts as `EDGE_STEPS` of them.
const MOST_STEPS: usize = 192;
const EDGE_STEPS: usize = 3;

/// An access, and the value that it shows to be in memory.
#[derive(Clone, Copy)]
pub struct Source {
    pub node: NodeId,
    pub value: Value,
}

#[derive(Clone, Copy)]
pub enum Obstacle {
    /// It may write there, or writes there another type.
    Clobber(NodeId),
    /// It stores there on an earlier iteration. `licm` does better with that, since it can remove the store too.
    StoreInLoop(NodeId),
    /// On some path nothing has touched the place.
    NoAccess,
    TooFar,
}

/// A block that the search has entered from its end.
pub struct Visit {
    pub block: BlockIndex,
    pub location: Location,
    /// `None` if the value passes through.
    pub source: Option<Source>,
}

pub struct Search<'a> {
    pub graph: &'a Graph,
    pub accesses: &'a Accesses<'a>,
    pub dominators: &'a Dominators,
    /// What each load that is gone was replaced by.
    pub replaced: &'a Map<NodeId, Value>,
    pub load: NodeId,
    pub block: BlockIndex,
    pub location: &'a Location,
    pub visits: Vec<Visit>,
    pub steps: usize,
}

impl Search<'_> {
    /// Looks at the accesses of `block` before `end`, the last first.
    pub fn scan(&mut self, block: BlockIndex, end: usize, location: &Location) -> Result<Option<Source>, Obstacle> {
        let (graph, ty, accesses) = (self.graph, self.graph.ty(self.load), self.accesses.of(self.graph, block));
        for access in accesses[..end.min(accesses.len())].iter().rev() {
            let (node, op) = (access.node, graph.op(access.node));
            self.spend(1)?;
            let is_same = || {
                plain_access(graph, node).is_some_and(|it| it.1 == ty)
                    && access.effect(graph).target().is_same(location)
            };
            let value = match op {
                Op::Alloca if location.address.base == node.into() => Const::Undef(ty).into(),
                Op::Load if node != self.load && is_same() => self.replaced.get(&node).copied().unwrap_or(node.into()),
                Op::Store if is_same() => graph.input(node, 0),
                _ if !graph.is_live(node) || (op == Op::Load && plain_access(graph, node).is_some()) => continue,
                _ if !self.accesses.aliases.mode_at(graph, access.effect(graph), location).contains(Mode::WRITE) => {
                    continue;
                }
                _ if access.effect(graph).covers(location) => {
                    filling(graph, node, ty).ok_or(Obstacle::Clobber(node))?
                }
                _ => return Err(Obstacle::Clobber(node)),
            };
            if value.node().is_none_or(|value| graph.is_live(value)) {
                return Ok(Some(Source { node, value }));
            }
        }
        Ok(None)
    }

    /// Finds the value at the end of `predecessor`, which leads to `block`. If it fails, it leaves `visits` as it was.
    pub fn follow(&mut self, predecessor: BlockIndex, block: BlockIndex) -> Result<(), Obstacle> {
        let known = self.visits.len();
        self.follow_all(predecessor, block).inspect_err(|_| self.visits.truncate(known))
    }

    fn follow_all(&mut self, predecessor: BlockIndex, block: BlockIndex) -> Result<(), Obstacle> {
        let cfg = self.accesses.cfg;
        let mut edges = vec![(predecessor, block, self.location.clone(), false)];
        while let Some((from, to, later, has_looped)) = edges.pop() {
            self.spend(EDGE_STEPS)?;
            let (location, has_looped) = match self.translate(&later, from, to)? {
                Some(translated) => (translated, false),
                None => (later, has_looped || self.dominators.dominates(to, from)),
            };
            if let Some(visit) = self.visits.iter().find(|visit| visit.block == from) {
                // A block can hand on only one value.
                if visit.location.is_same(&location) { continue } else { return Err(Obstacle::NoAccess) }
            }
            let source = self.scan(from, usize::MAX, &location)?;
            match source {
                Some(Source { node, .. }) if has_looped && self.graph.op(node) == Op::Store => {
                    return Err(Obstacle::StoreInLoop(node));
                }
                Some(_) => {}
                None if from == self.block && location.is_same(self.location) => {}
                None if from == self.block || from == 0 => return Err(Obstacle::NoAccess),
                None => {
                    if cfg.predecessors[from].len() > MOST_STEPS {
                        return Err(Obstacle::TooFar);
                    }
                    let earlier = cfg.predecessors[from].iter().filter(|&&earlier| cfg.is_reachable(earlier));
                    edges.extend(earlier.map(|&earlier| (earlier, from, location.clone(), has_looped)));
                }
            }
            self.visits.push(Visit { block: from, location, source });
        }
        Ok(())
    }

    /// `location` as it is called on the other side of an edge, if that is different.
    fn translate(&self, location: &Location, from: BlockIndex, to: BlockIndex) -> Result<Option<Location>, Obstacle> {
        let (graph, cfg) = (self.graph, self.accesses.cfg);
        if location.address.values().all(|value| graph.parent(value) != Some(cfg.blocks[to])) {
            return Ok(None);
        }
        if cfg.predecessors[to].len() > MOST_STEPS {
            return Err(Obstacle::TooFar);
        }
        let address = location.address.before(graph, cfg.blocks[to], cfg.blocks[from]).ok_or(Obstacle::NoAccess)?;
        Ok(Some(Aliases::locate_address(graph, address, location.size)))
    }

    fn spend(&mut self, steps: usize) -> Result<(), Obstacle> {
        self.steps += steps;
        if self.steps > MOST_STEPS { Err(Obstacle::TooFar) } else { Ok(()) }
    }
}

fn filling(graph: &Graph, memset: NodeId, ty: Type) -> Option<Value> {
    Transfer::of(graph, memset).filter(|it| !it.is_volatile)?.filling(graph, ty).map(Value::from)
}
