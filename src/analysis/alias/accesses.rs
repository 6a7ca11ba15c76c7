//! The instructions of each block that touch memory, so that a search along the CFG passes over the rest.
//! A block is listed, and an effect worked out, only when a search first comes to it.

use std::cell::OnceCell;

use smallvec::{SmallVec, smallvec};

use super::{Aliases, Effect};
use crate::analysis::{BlockIndex, Cfg};
use crate::ir::{Graph, NodeId, Op};

/// How many accesses and edges `interference` looks at.
const MOST_STEPS: usize = 128;

pub struct Access {
    /// It may have been erased since it was listed.
    pub node: NodeId,
    effect: OnceCell<Box<Effect>>,
}

impl Access {
    pub fn effect(&self, graph: &Graph) -> &Effect {
        self.effect.get_or_init(|| Effect::of(graph, self.node).into())
    }
}

pub struct Accesses<'a> {
    pub cfg: &'a Cfg,
    pub aliases: Aliases,
    blocks: Vec<OnceCell<Vec<Access>>>,
}

/// Why memory may not be as it was.
pub enum Interference {
    Writer(NodeId),
    TooFar,
}

impl<'a> Accesses<'a> {
    pub fn new(function: NodeId, cfg: &'a Cfg) -> Self {
        Accesses { cfg, aliases: Aliases::new(function), blocks: (0..cfg.len()).map(|_| OnceCell::new()).collect() }
    }

    /// An `alloca` is listed too: it is where its memory begins.
    pub fn is_listed(op: Op) -> bool {
        op.reads_memory() || op.writes_memory() || op == Op::Alloca
    }

    pub fn of(&self, graph: &Graph, block: BlockIndex) -> &[Access] {
        self.blocks[block].get_or_init(|| {
            let listed = graph.instructions(self.cfg.blocks[block]).filter(|&it| Accesses::is_listed(graph.op(it)));
            listed.map(|node| Access { node, effect: OnceCell::new() }).collect()
        })
    }

    /// Forgets the effect of an access whose operands have changed. Positions in its block are fixed from then on.
    pub fn refresh(&mut self, graph: &Graph, block: BlockIndex, position: usize) {
        self.of(graph, block);
        if let Some(accesses) = self.blocks[block].get_mut() {
            accesses[position].effect.take();
        }
    }

    /// Lists a new last access of `block`.
    pub fn append(&mut self, block: BlockIndex, node: NodeId) {
        if let Some(accesses) = self.blocks[block].get_mut() {
            accesses.push(Access { node, effect: OnceCell::new() });
        }
    }

    /// What may change the memory that `reader` reads, between `earlier` and a position that it dominates.
    pub fn interference(
        &self,
        graph: &Graph,
        reader: &Effect,
        earlier: NodeId,
        (block, position): (BlockIndex, usize),
    ) -> Option<Interference> {
        let mut pending: SmallVec<[_; 8]> = smallvec![(block, &self.of(graph, block)[..position])];
        let (mut seen, mut steps) = (SmallVec::<[BlockIndex; 16]>::new(), 0);
        'paths: while let Some((block, accesses)) = pending.pop() {
            for access in accesses.iter().rev() {
                steps += 1;
                match access.node {
                    node if node == earlier => continue 'paths,
                    _ if steps > MOST_STEPS => return Some(Interference::TooFar),
                    node if !graph.is_live(node) || !graph.op(node).writes_memory() => {}
                    node if self.aliases.may_clobber(graph, access.effect(graph), reader) => {
                        return Some(Interference::Writer(node));
                    }
                    _ => {}
                }
            }
            steps += self.cfg.predecessors[block].len();
            if steps > MOST_STEPS {
                return Some(Interference::TooFar);
            }
            for &from in self.cfg.predecessors[block].iter().filter(|&&from| self.cfg.is_reachable(from)) {
                if !seen.contains(&from) {
                    seen.push(from);
                    pending.push((from, self.of(graph, from)));
                }
            }
        }
        None
    }
}
