//! Finds the value that reaches a block, for a pass that has given one value several definitions, and makes the phis
//! that this takes.
//!
//! It follows Braun and others, "Simple and Efficient Construction of Static Single Assignment Form" (2013): walk back
//! from the use, suppose a phi in every block on the way, and drop each that merges only one value. It reads the edges
//! as they are now and needs no dominators, so it serves halfway through a change to the CFG. A question costs as much
//! as there are blocks between the use and the definitions that no earlier question has crossed.

use std::rc::Rc;

use smallvec::SmallVec;

use crate::ir::{Const, Graph, Map, NewNode, NodeId, Op, Place, Rewrite, Set, Type, Use, Value};

/// All definitions come before the first question.
pub struct SsaUpdater {
    ty: Type,
    namesake: NodeId,
    at_end: Map<NodeId, Value>,
    at_start: Map<NodeId, Value>,
    /// For a value that leaves a loop, the blocks that it leaves from.
    exiting: Option<Rc<Set<NodeId>>>,
    /// The phis that it has made.
    pub phis: Vec<NodeId>,
}

#[derive(Clone, Copy, PartialEq)]
enum Source {
    Known(Value),
    /// The phi that is supposed at the start of this block of the walk.
    Phi(usize),
}

struct Supposed {
    block: NodeId,
    inputs: SmallVec<[(Source, NodeId); 2]>,
    /// Itself, for as long as it seems to be needed.
    stands_for: Source,
}

impl SsaUpdater {
    /// New phis are named after `namesake`.
    pub fn new(ty: Type, namesake: NodeId) -> SsaUpdater {
        let (at_end, at_start, exiting, phis) = Default::default();
        SsaUpdater { ty, namesake, at_end, at_start, exiting, phis }
    }

    /// For `node`, which is the value at the end of each of `exiting`. It goes from those only into a phi, even if
    /// that has a single input.
    pub fn leaving(ty: Type, node: NodeId, exiting: Rc<Set<NodeId>>) -> SsaUpdater {
        SsaUpdater { exiting: Some(exiting), ..SsaUpdater::new(ty, node) }
    }

    fn is_exiting(&self, block: NodeId) -> bool {
        self.exiting.as_ref().is_some_and(|blocks| blocks.contains(&block))
    }

    /// Says what the value is at the end of `block`.
    pub fn define(&mut self, block: NodeId, value: Value) {
        self.at_end.insert(block, value);
    }

    /// How many blocks its questions have crossed, for a pass that keeps a budget.
    pub fn blocks_crossed(&self) -> usize {
        self.at_start.len()
    }

    fn value_at_end(&mut self, rewrite: &mut Rewrite, block: NodeId) -> Value {
        self.at_end.get(&block).copied().unwrap_or_else(|| self.value_at_start(rewrite, block))
    }

    /// `undef` along a path that passes no definition.
    pub fn value_at_start(&mut self, rewrite: &mut Rewrite, block: NodeId) -> Value {
        if let Some(&value) = self.at_start.get(&block) {
            return value;
        }
        let mut walk = self.walk_back(rewrite, block);
        self.drop_trivial_phis(&mut walk);
        let needed: Vec<usize> = (0..walk.len()).rev().filter(|&it| walk[it].stands_for == Source::Phi(it)).collect();
        let first_new = self.phis.len();
        for &index in &needed {
            let phi = NewNode::new(Op::Phi, self.ty).named_after(self.namesake);
            let phi = rewrite.create(Place::StartOf(walk[index].block), phi);
            walk[index].stands_for = Source::Known(phi.into());
            self.phis.push(phi);
        }
        let value_of = |walk: &mut [Supposed], source: Source| match resolve(walk, source) {
            Source::Known(value) => value,
            Source::Phi(_) => unreachable!("each phi has been made or dropped"),
        };
        for (&index, &phi) in needed.iter().zip(&self.phis[first_new..]) {
            for (source, from) in std::mem::take(&mut walk[index].inputs) {
                rewrite.add_incoming(phi, value_of(&mut walk, source), from);
            }
        }
        for index in 0..walk.len() {
            self.at_start.insert(walk[index].block, value_of(&mut walk, Source::Phi(index)));
        }
        self.at_start[&block]
    }

    /// Gives a use the value that reaches it. Unless it is a phi's, it must not follow a definition in its own block.
    pub fn repair(&mut self, rewrite: &mut Rewrite, at: Use) {
        let block = rewrite.block_of_use(at);
        let value = match rewrite.op(at.user) {
            Op::Phi => self.value_at_end(rewrite, block),
            _ => self.value_at_start(rewrite, block),
        };
        rewrite.set_input(at.user, at.index, value);
    }

    fn walk_back(&self, graph: &Graph, start: NodeId) -> Vec<Supposed> {
        let (mut blocks, mut walk) = (vec![start], Vec::new());
        let mut indices: Map<NodeId, usize> = Map::from_iter([(start, 0)]);
        while let Some(&block) = blocks.get(walk.len()) {
            let mut inputs = SmallVec::new();
            for from in graph.incoming_edges(block).map(|edge| graph.block_of(edge.user)) {
                let source = match self.at_end.get(&from).or_else(|| self.at_start.get(&from)) {
                    Some(&value) => Source::Known(value),
                    None if self.is_exiting(from) => Source::Known(self.namesake.into()),
                    None => Source::Phi(*indices.entry(from).or_insert_with(|| {
                        blocks.push(from);
                        blocks.len() - 1
                    })),
                };
                inputs.push((source, from));
            }
            inputs.reverse();
            walk.push(Supposed { block, inputs, stands_for: Source::Phi(walk.len()) });
        }
        walk
    }

    /// Dropping one phi can make another trivial. The walk went backwards, so its end comes first. Then the sweeps go
    /// to and fro, since a nest of loops gives way from the inside out, and the use may be inside it or after it.
    fn drop_trivial_phis(&self, walk: &mut [Supposed]) {
        let is_exit = |index: usize| walk[index].inputs.iter().any(|&(_, from)| self.is_exiting(from));
        let mut open: Vec<usize> = (0..walk.len()).rev().filter(|&index| !is_exit(index)).collect();
        loop {
            let count = open.len();
            open.retain(|&index| {
                let inputs = walk[index].inputs.clone();
                let sources = inputs.into_iter().map(|(source, _)| resolve(walk, source));
                let mut others = sources.filter(|&source| source != Source::Phi(index));
                let first = others.next().unwrap_or(Source::Known(Const::Undef(self.ty).into()));
                let is_needed = others.any(|other| other != first);
                if !is_needed {
                    walk[index].stands_for = first;
                }
                is_needed
            });
            if open.len() == count {
                return;
            }
            open.reverse();
        }
    }
}

/// Follows dropped phis to what they stand for, and shortens the way for the next time.
fn resolve(walk: &mut [Supposed], start: Source) -> Source {
    let mut end = start;
    while let Source::Phi(index) = end
        && walk[index].stands_for != end
    {
        end = walk[index].stands_for;
    }
    let mut at = start;
    while let Source::Phi(index) = at
        && at != end
    {
        at = std::mem::replace(&mut walk[index].stands_for, end);
    }
    end
}
