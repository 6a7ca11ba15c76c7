//! A machine function, reduced to what each instruction does to places.

use smallvec::SmallVec;

use crate::analysis::BlockIndex;
use crate::ir::{
    Condition, Detail, FrameArea, Graph, Map, NodeId, Op, Register, Role, Set, Shift, Snapshot, Type, Value,
};

/// Room for one word.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Place {
    /// One of `Register::units`.
    Unit(usize),
    /// A word of a spill slot, or of a variable that has no register.
    Word(NodeId, u64),
}

pub type Places = SmallVec<[Place; 2]>;

pub enum Action {
    /// A copy, a spill or a reload.
    Move {
        from: Places,
        to: Places,
    },
    /// `first` is the first instruction that was seen to compute the same.
    Invariant {
        first: NodeId,
        to: Places,
    },
    Work(Box<Work>),
}

/// An instruction that the pass has to keep.
pub struct Work {
    pub instruction: Snapshot,
    /// Each place, with the variable that names it.
    pub reads: Vec<(NodeId, Place)>,
    pub writes: Places,
    /// The operands that have a register.
    pub fixed: Vec<(usize, Register)>,
}

/// The actions of each block.
pub struct Code(pub Vec<Vec<Action>>);

/// What the old function and the new one must be read alike by.
pub struct Vocabulary {
    /// Any slot that the pass adds is a spill slot.
    old_slots: Set<NodeId>,
    /// Arguments on the stack that nothing but loads mention.
    unchanging: Set<NodeId>,
    invariants: Map<Recipe, NodeId>,
}

/// An instruction, and how many words it gives.
type Recipe = (Op, Condition, Option<Shift>, Vec<Value>, usize);

impl Code {
    pub fn of(graph: &Graph, function: NodeId, vocabulary: &mut Vocabulary) -> Code {
        let actions = |block| graph.instructions(block).map(|node| vocabulary.action(graph, node)).collect();
        Code(graph.blocks(function).map(actions).collect())
    }

    pub fn work_in(&self, block: BlockIndex) -> impl Iterator<Item = &Work> {
        self.0[block].iter().filter_map(|action| if let Action::Work(work) = action { Some(&**work) } else { None })
    }
}

impl Vocabulary {
    pub fn new(graph: &Graph, function: NodeId) -> Vocabulary {
        let slots = || graph.locals(function).filter(|&local| graph.op(local) == Op::Slot);
        let is_unchanging = |&slot: &NodeId| {
            matches!(graph.detail(slot), Detail::Slot(it) if it.area == FrameArea::Incoming)
                && graph.uses(slot).all(|it| graph.op(it.user).reads_memory() && !graph.op(it.user).writes_memory())
        };
        let unchanging = slots().filter(is_unchanging).collect();
        Vocabulary { old_slots: slots().collect(), unchanging, invariants: Map::default() }
    }

    pub fn spill_slot(&self, graph: &Graph, value: Value) -> Option<NodeId> {
        graph.made_by(value, Op::Slot).filter(|slot| !self.old_slots.contains(slot))
    }

    fn action(&mut self, graph: &Graph, node: NodeId) -> Action {
        let (mut reads, mut writes, mut fixed) = (Vec::new(), Places::new(), Vec::new());
        for (index, operand) in graph.operands(node).enumerate() {
            let Some(variable) = graph.made_by(operand.value, Op::Variable) else { continue };
            fixed.extend(graph.register(variable).map(|register| (index, register)));
            match operand.role {
                Role::Write | Role::ImplicitWrite => writes.extend(places(graph, variable)),
                Role::Read | Role::ImplicitRead => {
                    reads.extend(places(graph, variable).iter().map(|&it| (variable, it)))
                }
            }
        }
        let (op, traits) = (graph.op(node), graph.traits(node));
        let read: Places = reads.iter().map(|read| read.1).collect();
        if op == Op::Copy && read.len() == writes.len() {
            return Action::Move { from: read, to: writes };
        }
        if let Some(slot) = self.spilled(graph, node, read.len() + writes.len()) {
            let (from, to) = if op.writes_memory() { (read, slot) } else { (slot, writes) };
            return Action::Move { from, to };
        }
        let is_steady = !op.reads_memory() || graph.inputs(node).any(|it| self.is_unchanging(it));
        if reads.is_empty() && is_steady && !op.writes_memory() && graph.assigned_variable(node).is_some() {
            let recipe = (op, traits.condition(), traits.shift(), graph.inputs(node).collect(), writes.len());
            return Action::Invariant { first: *self.invariants.entry(recipe).or_insert(node), to: writes };
        }
        Action::Work(Box::new(Work { instruction: Snapshot::of(graph, node), reads, writes, fixed }))
    }

    fn is_unchanging(&self, value: Value) -> bool {
        value.node().is_some_and(|slot| self.unchanging.contains(&slot))
    }

    /// The words of a spill slot that `node` loads or stores, if it moves a whole register, and plainly.
    fn spilled(&self, graph: &Graph, node: NodeId, words: usize) -> Option<Places> {
        let base = match graph.op(node) {
            Op::ArmLdr | Op::ArmVldr => 0,
            Op::ArmStr | Op::ArmVstr => 1,
            _ => return None,
        };
        let (slot, offset) =
            (self.spill_slot(graph, graph.input(node, base))?, graph.input(node, base + 1).unsigned()?);
        let is_plain = offset % 4 == 0 && graph.traits(node).condition() == Condition::Always;
        is_plain.then(|| (offset / 4..).take(words).map(|word| Place::Word(slot, word)).collect())
    }
}

pub fn places(graph: &Graph, variable: NodeId) -> Places {
    match graph.register(variable) {
        Some(register) => register.units().map(Place::Unit).collect(),
        None => {
            (0..if graph.ty(variable) == Type::DOUBLE { 2 } else { 1 }).map(|it| Place::Word(variable, it)).collect()
        }
    }
}

/// What the AAPCS lets a call change.
pub fn clobbered() -> impl Iterator<Item = Place> {
    let registers = [0, 1, 2, 3, 12, 14].map(Register::Core).into_iter().chain((0..8).map(Register::Double));
    registers.chain([Register::Flags]).flat_map(Register::units).map(Place::Unit)
}
