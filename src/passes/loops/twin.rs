//! A second loop beside an old one, which the preheader chooses between. A `Copier` fills it.

use indexmap::IndexMap;

use super::copier::Copier;
use crate::analysis::SimpleLoop;
use crate::ir::{Graph, NewNode, NodeId, Op, Place, Rewrite, Value};

pub struct Twin {
    pub header: NodeId,
    /// Each phi of the old header, with the new one's.
    phis: IndexMap<NodeId, NodeId>,
}

impl Twin {
    /// Makes the header, which is entered if `condition` holds.
    pub fn beside(rewrite: &mut Rewrite, it: &SimpleLoop, condition: Value, name: &str) -> Twin {
        let header = rewrite.create(Place::After(it.preheader), NewNode::block().named(name));
        let jump = rewrite.terminator(it.preheader).expect("a preheader jumps to its loop");
        rewrite.replace_with(jump, NewNode::branch(condition, header, it.header));
        let mut phis = IndexMap::new();
        for phi in rewrite.phis(it.header).collect::<Vec<_>>() {
            let new = NewNode::new(Op::Phi, rewrite.ty(phi)).operands([it.initial(rewrite, phi), it.preheader.into()]);
            phis.insert(phi, rewrite.create(Place::EndOf(header), new.named_after(phi)));
        }
        Twin { header, phis }
    }

    pub fn copier<'a>(&self, graph: &Graph, blocks: &'a [NodeId]) -> Copier<'a> {
        Copier::new(graph, blocks, self.header, |phi| self.phis[&phi].into())
    }

    /// Gives the phis what the last copy leaves for them, along the back edge from `latch`.
    pub fn close(&self, rewrite: &mut Rewrite, it: &SimpleLoop, copier: &Copier, latch: NodeId) {
        for (&phi, &copy) in &self.phis {
            rewrite.add_incoming(copy, copier.value(it.next(rewrite, phi)), latch);
        }
    }
}
