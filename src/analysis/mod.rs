//! Facts about a function that passes share. Each is a plain value. Walks over blocks use explicit stacks, and
//! what recurses through operands has a fixed limit.

pub mod alias;
mod call_graph;
mod cfg;
mod congruence;
mod dominators;
pub mod evolution;
mod frontiers;
mod interval;
mod known_bits;
mod live;
mod loop_forest;
mod loops;
mod mentions;
mod path_facts;
mod ranges;
mod reaching;
mod simple_loop;
mod verify;

use std::rc::Rc;

pub use call_graph::callees_first;
pub use cfg::{BlockIndex, Cfg};
pub use congruence::{Class, Congruence};
pub use dominators::Dominators;
pub use frontiers::Frontiers;
pub use interval::Interval;
pub use known_bits::KnownBits;
pub use live::LiveSets;
pub use loop_forest::{LoopForest, LoopIndex};
pub use loops::LoopDepths;
pub use mentions::{as_value, defines, reads};
pub use path_facts::PathFacts;
pub use ranges::{LiveRanges, Segment};
pub use reaching::{Reaching, ReachingDefinitions};
pub use simple_loop::SimpleLoop;
pub use verify::{Bypass, Fault, check_types, verify_function, verify_module};

use crate::ir::{AnalysisSet, AnalysisUse, Graph, NodeId};

/// The analyses of one function, each computed when first asked for. All depend on the CFG alone, so the driver
/// keeps them across passes that preserve it. A pass that edits the CFG must `invalidate` before it asks again.
pub struct Analyses {
    function: NodeId,
    /// Under the call-graph manager, the function with all those that are in a cycle of calls with it, in order.
    pub component: Rc<[NodeId]>,
    cfg: Option<Rc<Cfg>>,
    dominators: Option<Rc<Dominators>>,
    frontiers: Option<Rc<Frontiers>>,
    loop_depths: Option<Rc<LoopDepths>>,
    loops: Option<Rc<LoopForest>>,
    /// What has been asked for since `take_use`.
    asked: AnalysisSet,
}

impl Analyses {
    pub fn new(function: NodeId) -> Analyses {
        Analyses {
            function,
            component: [function].into(),
            cfg: None,
            dominators: None,
            frontiers: None,
            loop_depths: None,
            loops: None,
            asked: AnalysisSet::empty(),
        }
    }

    pub fn function(&self) -> NodeId {
        self.function
    }

    pub fn cached(&self) -> AnalysisSet {
        set_of([self.cfg.is_some(), self.dominators.is_some(), self.frontiers.is_some(), self.loop_depths.is_some()])
    }

    /// Ends the run of a pass that found `before` in the cache, and empties that unless it `is_kept`.
    pub fn take_use(&mut self, before: AnalysisSet, is_kept: bool) -> AnalysisUse {
        let asked = std::mem::take(&mut self.asked);
        if !is_kept {
            self.invalidate();
        }
        AnalysisUse { computed: asked - before, reused: asked & before, invalidated: (before | asked) - self.cached() }
    }

    pub fn invalidate(&mut self) {
        (self.cfg, self.dominators, self.frontiers, self.loop_depths, self.loops) = Default::default();
    }

    /// The cached analyses that differ from a recomputation.
    pub fn stale(&self, graph: &Graph) -> AnalysisSet {
        let mut fresh = Analyses::new(self.function);
        set_of([
            self.cfg.as_ref().is_some_and(|it| *it != fresh.cfg(graph)),
            self.dominators.as_ref().is_some_and(|it| *it != fresh.dominators(graph)),
            self.frontiers.as_ref().is_some_and(|it| *it != fresh.frontiers(graph)),
            self.loop_depths.as_ref().is_some_and(|it| *it != fresh.loop_depths(graph)),
        ])
    }

    pub fn cfg(&mut self, graph: &Graph) -> Rc<Cfg> {
        self.asked |= AnalysisSet::CFG;
        self.cfg.get_or_insert_with(|| Cfg::new(graph, self.function).into()).clone()
    }

    pub fn dominators(&mut self, graph: &Graph) -> Rc<Dominators> {
        let cfg = self.cfg(graph);
        self.asked |= AnalysisSet::DOMINATORS;
        self.dominators.get_or_insert_with(|| Dominators::new(&cfg).into()).clone()
    }

    pub fn frontiers(&mut self, graph: &Graph) -> Rc<Frontiers> {
        let (cfg, dominators) = (self.cfg(graph), self.dominators(graph));
        self.asked |= AnalysisSet::FRONTIERS;
        self.frontiers.get_or_insert_with(|| Frontiers::new(&cfg, &dominators).into()).clone()
    }

    pub fn loop_depths(&mut self, graph: &Graph) -> Rc<LoopDepths> {
        let (cfg, dominators) = (self.cfg(graph), self.dominators(graph));
        self.asked |= AnalysisSet::LOOPS;
        self.loop_depths.get_or_insert_with(|| LoopDepths::new(&cfg, &dominators).into()).clone()
    }

    pub fn loops(&mut self, graph: &Graph) -> Rc<LoopForest> {
        let (cfg, depths) = (self.cfg(graph), self.loop_depths(graph));
        self.loops.get_or_insert_with(|| LoopForest::new(&cfg, &depths).into()).clone()
    }
}

fn set_of(members: [bool; 4]) -> AnalysisSet {
    AnalysisSet::all().iter().zip(members).filter_map(|(analysis, is_member)| is_member.then_some(analysis)).collect()
}
