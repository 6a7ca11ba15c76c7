//! The forward dataflow: which symbol each instruction finds in each place that it reads.
//!
//! A table of all places for every block would be quadratic. So there is one table, carried down the dominator tree,
//! and a place gets a join only in the iterated frontier of the blocks that write it, as when SSA is built.

use indexmap::IndexMap;
use smallvec::SmallVec;

use super::code::{Action, Code, Place, Places, clobbered};
use crate::analysis::{BlockIndex, Cfg, Dominators, Frontiers};
use crate::ir::{Map, NodeId, Set};

/// One word that the function computes with. In a loop, it is the latest to have been made.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Symbol {
    Unassigned,
    /// What a unit of a register held when the function was called.
    Entry(usize),
    Invariant {
        first: NodeId,
        word: usize,
    },
    Result {
        block: BlockIndex,
        node: NodeId,
        word: usize,
    },
    Junk {
        block: BlockIndex,
        call: NodeId,
    },
    /// `index` is into `Flow::joins`.
    Join {
        block: BlockIndex,
        index: usize,
    },
}

#[derive(Default)]
pub struct Flow {
    /// For each `Work`, what it finds in the places that it reads.
    pub reads: Map<NodeId, SmallVec<[Symbol; 2]>>,
    /// What each edge brings. All the joins of a block, in any `Flow`, have its edges in the same order.
    pub joins: Vec<Vec<Symbol>>,
}

impl Flow {
    pub fn of(code: &Code, cfg: &Cfg, dominators: &Dominators, frontiers: &Frontiers) -> Flow {
        let mut flow = Flow::default();
        let mut joins_in = vec![Vec::new(); cfg.len()];
        for (place, traffic) in traffic(code, cfg) {
            for block in traffic.joins(dominators, frontiers) {
                joins_in[block].push((place, flow.joins.len()));
                flow.joins.push(Vec::new());
            }
        }

        let mut blocks = cfg.reverse_postorder.clone();
        blocks.sort_by_key(|&block| dominators.subtree(block).start);
        let (mut state, mut path) = (State::default(), Vec::new());
        for block in blocks {
            while let Some((_, length)) = path.pop_if(|&mut (above, _)| !dominators.dominates(above, block)) {
                state.undo_to(length);
            }
            path.push((block, state.overwritten.len()));
            joins_in[block].iter().for_each(|&(place, index)| state.set(place, Symbol::Join { block, index }));
            code.0[block].iter().for_each(|action| flow.perform(action, block, &mut state));
            for &(place, index) in cfg.successors[block].iter().flat_map(|&successor| &joins_in[successor]) {
                flow.joins[index].push(state.get(place));
            }
        }
        flow
    }

    fn perform(&mut self, action: &Action, block: BlockIndex, state: &mut State) {
        match action {
            Action::Move { from, to } => {
                let symbols: SmallVec<[Symbol; 2]> = from.iter().map(|&place| state.get(place)).collect();
                to.iter().zip(symbols).for_each(|(&place, symbol)| state.set(place, symbol));
            }
            &Action::Invariant { first, ref to } => {
                to.iter().zip(0..).for_each(|(&place, word)| state.set(place, Symbol::Invariant { first, word }));
            }
            Action::Work(work) => {
                let node = work.instruction.node;
                self.reads.insert(node, work.reads.iter().map(|&(_, place)| state.get(place)).collect());
                if work.instruction.traits.op.clobbers_caller_saved() {
                    clobbered().for_each(|place| state.set(place, Symbol::Junk { block, call: node }));
                }
                for (&place, word) in work.writes.iter().zip(0..) {
                    state.set(place, Symbol::Result { block, node, word });
                }
            }
        }
    }
}

/// What each place holds, and how to get back to what it held in a block higher in the tree.
#[derive(Default)]
struct State {
    symbols: Map<Place, Symbol>,
    overwritten: Vec<(Place, Symbol)>,
}

impl State {
    fn get(&self, place: Place) -> Symbol {
        let at_entry = if let Place::Unit(unit) = place { Symbol::Entry(unit) } else { Symbol::Unassigned };
        self.symbols.get(&place).copied().unwrap_or(at_entry)
    }

    fn set(&mut self, place: Place, symbol: Symbol) {
        self.overwritten.push((place, self.get(place)));
        self.symbols.insert(place, symbol);
    }

    fn undo_to(&mut self, length: usize) {
        self.symbols.extend(self.overwritten.drain(length..).rev());
    }
}

/// The blocks that write a place, and those that read what it held when they began.
#[derive(Default)]
struct Traffic {
    writers: SmallVec<[BlockIndex; 2]>,
    readers: SmallVec<[BlockIndex; 2]>,
}

fn traffic(code: &Code, cfg: &Cfg) -> IndexMap<Place, Traffic, rustc_hash::FxBuildHasher> {
    let mut all: IndexMap<Place, Traffic, _> = IndexMap::default();
    for &block in &cfg.reverse_postorder {
        for action in &code.0[block] {
            let (reads, writes): (Places, Places) = match action {
                Action::Move { from, to } => (from.clone(), to.clone()),
                Action::Invariant { to, .. } => (Places::new(), to.clone()),
                Action::Work(work) => {
                    let junk = work.instruction.traits.op.clobbers_caller_saved().then(clobbered).into_iter().flatten();
                    (work.reads.iter().map(|read| read.1).collect(), junk.chain(work.writes.clone()).collect())
                }
            };
            for (place, is_write) in reads.iter().map(|&it| (it, false)).chain(writes.iter().map(|&it| (it, true))) {
                let Traffic { writers, readers } = all.entry(place).or_default();
                if writers.last() != Some(&block) {
                    if is_write { writers } else { readers }.push(block);
                }
            }
        }
    }
    all
}

impl Traffic {
    /// The blocks where different symbols may meet, and then be read.
    fn joins(&self, dominators: &Dominators, frontiers: &Frontiers) -> Vec<BlockIndex> {
        let sees_one_write = |&reader: &BlockIndex| matches!(self.writers[..], [writer] if writer != reader && dominators.dominates(writer, reader));
        if self.readers.iter().all(sees_one_write) {
            return Vec::new();
        }
        let (mut joins, mut seen, mut pending) = (Vec::new(), Set::default(), self.writers.to_vec());
        while let Some(block) = pending.pop() {
            for &join in frontiers.of(block).iter().filter(|&&join| seen.insert(join)) {
                joins.push(join);
                pending.push(join);
            }
        }
        joins
    }
}
