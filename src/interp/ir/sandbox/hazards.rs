//! Notes each read of a variable that a copy may have overwritten too soon, and can hand the reader the old value.
//!
//! The copies that stand for phis belong on one edge, and happen all at once. Written in a block, a copy is also seen
//! by the rest of that block and on the block's other edges. Each of these ways to see it is a *hazard*. Most are
//! meant; one is a fault if the program is right without it.
//!
//! An `alloca` that is only loaded and stored can stand for a variable. It goes by the slot that holds its address.

use std::ops::Range;
use std::rc::Rc;

use indexmap::IndexMap;

use super::marks::Marks;
use super::shade::Shade;
use crate::interp::ir::Machine;
use crate::interp::ir::code::{Slot, Step};
use crate::ir::{Const, Graph, NodeId, Op, Set, Value, eval};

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

pub struct Hazards {
    /// In the order in which they happened.
    pub seen: IndexMap<Hazard, Sighting>,
    repaired: Vec<Hazard>,
    /// The stores that count as copies.
    stores: Rc<Set<NodeId>>,
    /// For each slot, the copy that last wrote it.
    overwrites: Vec<Option<Overwrite>>,
    /// The slots that copies have written in the current block of each frame.
    pending: Vec<usize>,
    /// Variables that hold their old value for one step, each with its real one.
    lent: Vec<(Home, u64)>,
}

/// Where a variable's value is.
#[derive(Clone, Copy, PartialEq)]
enum Home {
    Slot(usize),
    Memory { address: u64, size: usize },
}

impl Home {
    /// An access to a local that is gone faults when its step runs, so nothing need be said of it here.
    fn get(self, machine: &Machine) -> u64 {
        match self {
            Home::Slot(slot) => machine.slots[slot],
            Home::Memory { address, size } => machine.memory.load(address, size).unwrap_or(0),
        }
    }

    fn set(self, machine: &mut Machine, value: u64) {
        match self {
            Home::Slot(slot) => machine.slots[slot] = value,
            Home::Memory { address, size } => _ = machine.memory.store(address, size, value),
        }
    }
}

#[derive(Clone, Copy)]
struct Overwrite {
    copy: NodeId,
    home: Home,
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
    /// For a run in which no copy is seen through any of `repaired`. Each of `stores` is to an `alloca` of one scalar,
    /// which is only ever loaded and stored, and as that type.
    pub fn new(stores: Rc<Set<NodeId>>, repaired: &[Hazard]) -> Hazards {
        let (seen, repaired) = (IndexMap::new(), repaired.to_vec());
        Hazards { seen, repaired, stores, overwrites: Vec::new(), pending: Vec::new(), lent: Vec::new() }
    }

    pub(super) fn begin_frame(&mut self, slots: Range<usize>) {
        self.overwrites.truncate(slots.start);
        self.overwrites.resize(slots.end, None);
    }

    pub(super) fn before_step(&mut self, machine: &mut Machine, step: Step, shades: &[Shade], marks: &Marks) {
        let (graph, frame) = (machine.image.graph, machine.frame);
        let (node, index) = (frame.code.origins[frame.next as usize], |slot: Slot| (frame.base + slot) as usize);
        let (mut reads, written) = frame.code.operands(step);
        // The slot that is written, where its value is, and whether a copy is about to destroy that.
        let written = if let Some((slot, size)) = stored_by(step).filter(|_| self.stores.contains(&node)) {
            reads.retain(|read| *read != slot);
            let address = machine.slots[index(slot)];
            let is_defined = marks.first_undefined(address..address + size as u64).is_none();
            Some((index(slot), Home::Memory { address, size }, is_defined))
        } else {
            let is_copy = graph.assigned_variable(node).is_some_and(|it| graph.ty(it).is_scalar())
                && is_meant_as_copy(graph, node);
            written.map(index).map(|slot| (slot, Home::Slot(slot), is_copy && shades[slot].unset == 0))
        };
        let old = written.map_or(0, |(_, home, _)| home.get(machine));
        reads.into_iter().for_each(|slot| self.before_read(machine, node, index(slot)));
        let Some((slot, home, destroys)) = written else { return };
        self.lent.retain(|&(lent, _)| lent != home);
        self.overwrites[slot] = destroys.then_some(Overwrite { copy: node, home, old, successor: None });
        self.pending.extend(destroys.then_some(slot));
    }

    fn before_read(&mut self, machine: &mut Machine, reader: NodeId, slot: usize) {
        let Some(Overwrite { copy, home, old, successor }) = self.overwrites[slot] else { return };
        let (new, hazard) =
            (home.get(machine), Hazard { copy, route: successor.map_or(Route::Within(reader), Route::Edge) });
        if new == old {
            return;
        }
        if self.repaired.contains(&hazard) {
            self.lent.push((home, new));
            home.set(machine, old);
        } else {
            self.seen.entry(hazard).or_insert(Sighting { reader, old, new });
        }
    }

    /// `base` is that of the frame in which `step` ran.
    pub(super) fn after_step(&mut self, machine: &mut Machine, step: Step, base: usize) {
        self.lent.drain(..).for_each(|(home, value)| home.set(machine, value));
        let (graph, frame) = (machine.image.graph, machine.frame);
        let successor = match step {
            Step::Branch { .. } | Step::Switch(_) => graph.parent(frame.code.origins[frame.next as usize]),
            Step::Jump(_) | Step::Return(_) | Step::ReturnParts(_) => None,
            _ => return,
        };
        while let Some(slot) = self.pending.pop_if(|slot| *slot >= base) {
            let (Some(overwrite), Some(block)) = (self.overwrites[slot].take(), successor) else { continue };
            if self.repaired.contains(&Hazard { copy: overwrite.copy, route: Route::Edge(block) }) {
                overwrite.home.set(machine, overwrite.old);
            } else {
                self.overwrites[slot] = Some(Overwrite { successor, ..overwrite });
            }
        }
    }
}

/// The slot that holds the address at which `step` stores, and how many bytes it does.
fn stored_by(step: Step) -> Option<(Slot, usize)> {
    match step {
        Step::Store32 { address, .. } => Some((address, 4)),
        Step::Store { address, width, .. } => Some((address, width.div_ceil(8).into())),
        _ => None,
    }
}
