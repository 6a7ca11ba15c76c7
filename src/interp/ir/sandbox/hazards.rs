//! Notes each read of a variable that a copy may have overwritten too soon, and can hand the reader the old value.
//!
//! The copies that stand for phis belong on one edge, and happen all at once. Written in a block, a copy is also seen
//! by the rest of that block and on the block's other edges. Each of these ways to see it is a *hazard*. Most are
//! meant; one is a fault if the program is right without it.

use std::ops::Range;

use indexmap::IndexMap;

use crate::interp::ir::Machine;
use crate::interp::ir::code::{Slot, Step};
use crate::ir::{Const, Graph, NodeId, Op, Value, eval};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Hazard {
    pub copy: NodeId,
    pub route: Route,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Route {
    /// To this later instruction of the copy's block.
    Within(NodeId),
    /// Along the edge to this block, which is one of several.
    Edge(NodeId),
}

/// The first read through a hazard that got another value than the variable had before the copy.
#[derive(Clone, Copy, Debug)]
pub struct Sighting {
    pub reader: NodeId,
    pub old: u64,
    pub new: u64,
}

#[derive(Default)]
pub struct Hazards {
    /// In the order in which they happened.
    pub seen: IndexMap<Hazard, Sighting>,
    repaired: Vec<Hazard>,
    /// For each slot, the copy that last wrote it.
    overwrites: Vec<Option<Overwrite>>,
    /// The slots that copies have written in the current block of each frame.
    pending: Vec<usize>,
    /// Slots that hold their old value for one step, each with its real one.
    lent: Vec<(usize, u64)>,
}

#[derive(Clone, Copy)]
struct Overwrite {
    copy: NodeId,
    old: u64,
    /// Where the copy's block went, once it has ended.
    successor: Option<NodeId>,
}

/// LLVM has no copy, so compilers print whatever leaves a value as it is, or nearly: `fadd` of 0 changes -0.
pub fn is_meant_as_copy(graph: &Graph, node: NodeId) -> bool {
    let number = |value: Value| match value.constant()? {
        Const::Float { ty, bits } => Some(eval::float_value(ty, bits)),
        _ => value.signed().map(|number| number as f64),
    };
    let has_operand = |neutral: f64| {
        graph.inputs(node).skip(usize::from(!graph.op(node).commutes())).any(|it| number(it) == Some(neutral))
    };
    match graph.op(node) {
        Op::Copy => true,
        Op::Add | Op::Sub | Op::Or | Op::Xor | Op::FAdd | Op::FSub => has_operand(0.0),
        Op::Mul | Op::FMul => has_operand(1.0),
        Op::Bitcast => graph.value_type(graph.input(node, 0)) == graph.ty(node),
        Op::GetElementPtr => graph.inputs(node).skip(1).all(|index| index.signed() == Some(0)),
        _ => false,
    }
}

impl Hazards {
    /// For a run in which no copy is seen through any of `repaired`.
    pub fn repairing(repaired: &[Hazard]) -> Hazards {
        Hazards { repaired: repaired.to_vec(), ..Hazards::default() }
    }

    pub(super) fn begin_frame(&mut self, slots: Range<usize>) {
        self.overwrites.truncate(slots.start);
        self.overwrites.resize(slots.end, None);
    }

    /// `is_defined` says whether `written` has a value to lose.
    pub(super) fn before_step(
        &mut self,
        machine: &mut Machine,
        reads: &[Slot],
        written: Option<Slot>,
        is_defined: bool,
    ) {
        let (graph, frame) = (machine.image.graph, machine.frame);
        let node = frame.code.origins[frame.next as usize];
        let written = written.map(|slot| (frame.base + slot) as usize).map(|slot| (slot, machine.slots[slot]));
        for slot in reads.iter().map(|&slot| (frame.base + slot) as usize) {
            let new = machine.slots[slot];
            let Some(Overwrite { copy, old, successor }) = self.overwrites[slot].filter(|it| it.old != new) else {
                continue;
            };
            let hazard = Hazard { copy, route: successor.map_or(Route::Within(node), Route::Edge) };
            if self.repaired.contains(&hazard) {
                self.lent.push((slot, new));
                machine.slots[slot] = old;
            } else {
                self.seen.entry(hazard).or_insert(Sighting { reader: node, old, new });
            }
        }
        let Some((slot, old)) = written else { return };
        self.lent.retain(|&(lent, _)| lent != slot);
        let is_copy = is_defined
            && graph.assigned_variable(node).is_some_and(|it| graph.ty(it).is_scalar())
            && is_meant_as_copy(graph, node);
        self.overwrites[slot] = is_copy.then_some(Overwrite { copy: node, old, successor: None });
        self.pending.extend(is_copy.then_some(slot));
    }

    /// `base` is that of the frame in which `step` ran.
    pub(super) fn after_step(&mut self, machine: &mut Machine, step: Step, base: usize) {
        self.lent.drain(..).for_each(|(slot, value)| machine.slots[slot] = value);
        let (graph, frame) = (machine.image.graph, machine.frame);
        let successor = match step {
            Step::Branch { .. } | Step::Switch(_) => graph.parent(frame.code.origins[frame.next as usize]),
            Step::Jump(_) | Step::Return(_) | Step::ReturnParts(_) => None,
            _ => return,
        };
        while let Some(slot) = self.pending.pop_if(|slot| *slot >= base) {
            let (Some(overwrite), Some(block)) = (self.overwrites[slot].take(), successor) else { continue };
            if self.repaired.contains(&Hazard { copy: overwrite.copy, route: Route::Edge(block) }) {
                machine.slots[slot] = overwrite.old;
            } else {
                self.overwrites[slot] = Some(Overwrite { successor, ..overwrite });
            }
        }
    }
}
