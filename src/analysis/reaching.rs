//! Reaching definitions: an assignment reaches a read if some path between them assigns the variable no more.
//!
//! Each question is one search of the CFG, which suits a person who asks about one instruction at a time. It looks
//! only into blocks that mention the variable, and no further than it must.

use std::collections::BTreeSet;
use std::iter::successors;

use super::{BlockIndex, Cfg};
use crate::ir::{Graph, Map, NodeId, Op, Set, Use};

pub struct ReachingDefinitions<'g> {
    graph: &'g Graph,
    cfg: Cfg,
}

/// Where one variable is read and assigned. An instruction reads just before it assigns.
#[derive(Default)]
struct Mentions {
    readers: Set<NodeId>,
    writers: Set<NodeId>,
    /// For each block, its instructions that are either, in no order.
    within: Map<BlockIndex, Vec<NodeId>>,
    /// For each block, the phis that read at its end.
    at_end: Map<BlockIndex, Vec<NodeId>>,
}

#[derive(Debug)]
pub struct Reaching {
    pub variable: NodeId,
    /// In order of id.
    pub definitions: Vec<NodeId>,
    /// Some path from the entry does not assign it.
    pub may_be_unassigned: bool,
}

impl<'g> ReachingDefinitions<'g> {
    pub fn new(graph: &'g Graph, function: NodeId) -> Self {
        ReachingDefinitions { graph, cfg: Cfg::new(graph, function) }
    }

    /// The assignments of `variable` that `reader` may see.
    pub fn reaching(&self, reader: NodeId, variable: NodeId) -> Reaching {
        let (graph, mentions) = (self.graph, self.mentions(variable));
        let reads = graph.uses(variable).filter(|it| it.user == reader && !it.operand.role.writes());
        // Each is a block, and the instruction before which to look, or else its end.
        let place = |it: Use| Some((self.block_of_read(it)?, (graph.op(reader) != Op::Phi).then_some(reader)));
        let mut pending: Vec<(BlockIndex, Option<NodeId>)> = reads.filter_map(place).collect();
        let (mut definitions, mut may_be_unassigned, mut seen) = (BTreeSet::new(), false, Set::default());
        while let Some((block, before)) = pending.pop() {
            let is_writer = |node: &NodeId| mentions.writers.contains(node);
            let last = match before {
                _ if !mentions.within.get(&block).is_some_and(|nodes| nodes.iter().any(is_writer)) => None,
                Some(node) => graph.previous(node),
                None => graph.last_instruction(self.cfg.blocks[block]),
            };
            match successors(last, |&node| graph.previous(node)).find(is_writer) {
                Some(write) => _ = definitions.insert(write),
                None => {
                    may_be_unassigned |= block == 0;
                    let unseen = self.cfg.predecessors[block].iter().filter(|&&from| seen.insert(from));
                    pending.extend(unseen.map(|&from| (from, None)));
                }
            }
        }
        Reaching { variable, definitions: definitions.into_iter().collect(), may_be_unassigned }
    }

    /// The instructions that may read what `writer` assigns to `variable`.
    pub fn reached(&self, writer: NodeId, variable: NodeId) -> BTreeSet<NodeId> {
        let (graph, mentions) = (self.graph, self.mentions(variable));
        // Each is a block, and the instruction after which to look, or else its start.
        let mut pending = Vec::from_iter(self.block_of(writer).map(|block| (block, Some(writer))));
        let (mut readers, mut seen) = (BTreeSet::new(), Set::default());
        'paths: while let Some((block, after)) = pending.pop() {
            let first = after.map_or_else(|| graph.instructions(self.cfg.blocks[block]).next(), |it| graph.next(it));
            let most = mentions.within.get(&block).into_iter().flatten().filter(|&&node| Some(node) != after).count();
            let is_mention = |node: &NodeId| mentions.readers.contains(node) || mentions.writers.contains(node);
            for node in successors(first, |&node| graph.next(node)).filter(is_mention).take(most) {
                readers.extend(mentions.readers.get(&node));
                if mentions.writers.contains(&node) {
                    continue 'paths;
                }
            }
            readers.extend(mentions.at_end.get(&block).into_iter().flatten());
            pending.extend(self.cfg.successors[block].iter().filter(|&&to| seen.insert(to)).map(|&to| (to, None)));
        }
        readers
    }

    fn mentions(&self, variable: NodeId) -> Mentions {
        let mut mentions = Mentions::default();
        for it in self.graph.uses(variable) {
            let writes = it.operand.role.writes();
            let Some(block) = (if writes { self.block_of(it.user) } else { self.block_of_read(it) }) else { continue };
            if !writes && self.graph.op(it.user) == Op::Phi {
                mentions.at_end.entry(block).or_default().push(it.user);
                continue;
            }
            if !mentions.readers.contains(&it.user) && !mentions.writers.contains(&it.user) {
                mentions.within.entry(block).or_default().push(it.user);
            }
            if writes { &mut mentions.writers } else { &mut mentions.readers }.insert(it.user);
        }
        mentions
    }

    fn block_of(&self, instruction: NodeId) -> Option<BlockIndex> {
        self.cfg.find(self.graph.parent(instruction)?)
    }

    /// A phi reads at the end of a predecessor.
    fn block_of_read(&self, Use { user, index, .. }: Use) -> Option<BlockIndex> {
        match self.graph.op(user) {
            Op::Phi => self.cfg.find(self.graph.operands(user).nth(index + 1)?.value.node()?),
            _ => self.block_of(user),
        }
    }
}
