//! Redundant loads. A load whose value is known on every path to it is replaced, by a phi if the paths differ. If the
//! value is known from all predecessors but one, a load in that one makes it so: this is partial redundancy
//! elimination, and no path gets longer by it.

use super::available::{Obstacle, Search, Source, Visit};
use crate::analysis::alias::{Accesses, Address, Location};
use crate::analysis::{BlockIndex, Dominators};
use crate::ir::{Const, Editor, Graph, Map, NewNode, NodeId, Op, Place, Rewrite, Type, Value, because};
use crate::passes::ssa_update::SsaUpdater;

/// How many instructions of its block may come before a load that is copied to a predecessor.
const MOST_BEFORE: usize = 64;
/// How many of those may be copied with it, to compute its address.
const MOST_COPIED: usize = 4;

pub struct Loads<'a> {
    pub accesses: Accesses<'a>,
    dominators: &'a Dominators,
    replaced: Map<NodeId, Value>,
    /// The latest load that stayed, for each address and type. It serves only to word notes.
    latest: Map<(Address, Type), (NodeId, BlockIndex)>,
}

enum Finding {
    Known(Source),
    /// Paths bring different values, and perhaps one predecessor brings none.
    Merged {
        visits: Vec<Visit>,
        lacking: Option<BlockIndex>,
    },
}

impl<'a> Loads<'a> {
    pub fn new(accesses: Accesses<'a>, dominators: &'a Dominators) -> Self {
        Loads { accesses, dominators, replaced: Map::default(), latest: Map::default() }
    }

    pub fn visit(&mut self, editor: &mut Editor, load: NodeId, (block, position): (BlockIndex, usize)) {
        let location = self.accesses.of(editor, block)[position].effect(editor).target().clone();
        let value = match self.find(editor, load, &location, (block, position)) {
            Ok(Finding::Known(Source { node, value })) => {
                let reason = match editor.op(node) {
                    Op::Alloca => because!("{} is {}: nothing has written to {} yet", load, value, node),
                    _ => because!("{} is {}: nothing has written there since {}", load, value, node),
                };
                editor.rewrite(load, reason).replace(load, value);
                value
            }
            Ok(Finding::Merged { visits, lacking }) => self.merge(editor, load, &visits, lacking),
            Err(obstacle) => return self.decline(editor, load, block, location, obstacle),
        };
        self.replaced.insert(load, value);
    }

    fn find(
        &self,
        graph: &Graph,
        load: NodeId,
        location: &Location,
        (block, position): (BlockIndex, usize),
    ) -> Result<Finding, Obstacle> {
        let (accesses, dominators, replaced, cfg) =
            (&self.accesses, self.dominators, &self.replaced, self.accesses.cfg);
        let mut search =
            Search { graph, accesses, dominators, replaced, load, block, location, visits: Vec::new(), steps: 0 };
        if let Some(source) = search.scan(block, position, location)? {
            return Ok(Finding::Known(source));
        }
        let mut lacking = None;
        for &from in cfg.predecessors[block].iter().filter(|&&from| cfg.is_reachable(from)) {
            if let Err(obstacle) = search.follow(from, block) {
                // A load on an edge of its own, and not round a loop, runs only where this one would have.
                let can_take_load = cfg.successors[from].len() == 1 && !dominators.dominates(block, from);
                if !can_take_load || lacking.replace((from, obstacle)).is_some() {
                    return Err(obstacle);
                }
            }
        }
        let visits = search.visits;
        let mut sources = visits.iter().filter_map(|visit| visit.source);
        let first = sources.next().ok_or(lacking.map_or(Obstacle::NoAccess, |(_, obstacle)| obstacle))?;
        match lacking {
            None if sources.next().is_none() => Ok(Finding::Known(first)),
            None => Ok(Finding::Merged { visits, lacking: None }),
            Some((from, _)) if self.repays_copy(graph, load, block, location, &visits) && can_copy(graph, load) => {
                Ok(Finding::Merged { visits, lacking: Some(from) })
            }
            Some((_, obstacle)) => Err(obstacle),
        }
    }

    /// Carrying a value round a loop takes a register throughout, which is worth it only to avoid waiting for a store.
    fn repays_copy(
        &self,
        graph: &Graph,
        load: NodeId,
        block: BlockIndex,
        location: &Location,
        visits: &[Visit],
    ) -> bool {
        let is_header =
            self.accesses.cfg.predecessors[block].iter().any(|&from| self.dominators.dominates(block, from));
        let sources = || visits.iter().filter_map(|visit| visit.source);
        let varies = location.address.values().any(|value| graph.parent(value) == graph.parent(load));
        !is_header || (varies && sources().all(|source| graph.op(source.node) == Op::Store))
    }

    fn merge(&mut self, editor: &mut Editor, load: NodeId, visits: &[Visit], lacking: Option<BlockIndex>) -> Value {
        let (cfg, block) = (self.accesses.cfg, editor.block_of(load));
        let reason = match lacking.map(|from| cfg.blocks[from]) {
            Some(from) => {
                because!("{} is known on every path into {} but from {}, so it moves there", load, block, from)
            }
            None => because!("every path to {} has already loaded or stored its value", load),
        };
        let mut updater = SsaUpdater::new(editor.ty(load), load);
        let mut rewrite = editor.rewrite(load, reason);
        for visit in visits {
            if let Some(source) = visit.source {
                updater.define(cfg.blocks[visit.block], source.value);
            }
        }
        if let Some(from) = lacking {
            let copy = copy_to(&mut rewrite, load.into(), block, cfg.blocks[from]);
            self.accesses.append(from, copy.node().expect("a load is copied"));
            updater.define(cfg.blocks[from], copy);
        }
        // The updater need not walk back through code that never runs.
        let merges = visits.iter().filter(|visit| visit.source.is_none()).map(|visit| visit.block);
        for &from in merges.chain([cfg.index(block)]).flat_map(|block| &cfg.predecessors[block]) {
            if !cfg.is_reachable(from) {
                updater.define(cfg.blocks[from], Const::Undef(rewrite.ty(load)).into());
            }
        }
        let value = updater.value_at_start(&mut rewrite, block);
        rewrite.replace(load, value);
        value
    }

    fn decline(&mut self, editor: &mut Editor, load: NodeId, block: BlockIndex, location: Location, why: Obstacle) {
        let earlier = self.latest.insert((location.address, editor.ty(load)), (load, block));
        let earlier = earlier.filter(|&(_, home)| self.dominators.dominates(home, block));
        let reason = match (why, earlier) {
            (Obstacle::StoreInLoop(store), _) => {
                because!("{} reads what {} stored on an earlier iteration, which is left to licm", load, store)
            }
            (Obstacle::Clobber(writer), Some((earlier, _))) => {
                because!("{} cannot reuse {}: {} may have written there", load, earlier, writer)
            }
            (Obstacle::TooFar, Some((earlier, _))) => {
                because!("{} cannot reuse {}: too much lies between to check", load, earlier)
            }
            _ => return,
        };
        editor.note(load, reason);
    }
}

/// Whether `load` surely runs once its block is entered, and its address can be computed in a predecessor.
fn can_copy(graph: &Graph, load: NodeId) -> bool {
    let block = graph.block_of(load);
    let mut before = std::iter::successors(graph.previous(load), |&node| graph.previous(node)).enumerate();
    if before.any(|(count, node)| count == MOST_BEFORE || graph.op(node).is_opaque() || graph.may_not_return(node)) {
        return false;
    }
    let (mut pending, mut copied) = (vec![graph.input(load, 0)], 0);
    while let Some(value) = pending.pop() {
        let Some(node) = value.node().filter(|&it| graph.parent(it) == Some(block) && graph.op(it) != Op::Phi) else {
            continue;
        };
        copied += 1;
        let is_arithmetic =
            matches!(graph.op(node), Op::GetElementPtr | Op::Add | Op::Sub | Op::Mul | Op::Shl | Op::SExt);
        if copied > MOST_COPIED || !is_arithmetic {
            return false;
        }
        pending.extend(graph.inputs(node));
    }
    true
}

/// Computes at the end of `predecessor` what `value` is about to be in `block`. `can_copy` has bounded the depth.
fn copy_to(rewrite: &mut Rewrite, value: Value, block: NodeId, predecessor: NodeId) -> Value {
    let Some(node) = value.node().filter(|&node| rewrite.parent(node) == Some(block)) else { return value };
    if rewrite.op(node) == Op::Phi {
        return rewrite.incoming(node).find(|&(_, from)| from == predecessor).expect("a phi has every edge").0;
    }
    let inputs: Vec<Value> = rewrite.inputs(node).collect();
    let inputs: Vec<Value> = inputs.into_iter().map(|input| copy_to(rewrite, input, block, predecessor)).collect();
    let copy = NewNode::like(rewrite.traits(node)).operands(inputs).named_after(node);
    let end = rewrite.terminator(predecessor).expect("a block has a terminator");
    rewrite.create(Place::Before(end), copy).into()
}
