//! Spill code: a split variable gets a home, and each of its pieces a variable, with the loads and stores that it needs.
//! A value that can be computed from nothing needs no slot and no store: its "load" is that computation.

use smallvec::SmallVec;

use super::split::Piece;
use crate::arm::coalesce::sides;
use crate::arm::instr::{is_invariant, memory_ops};
use crate::arm::liveness::{Line, Mention, POINTS, Ranges};
use crate::ir::{
    Detail, Flags, FrameArea, FrameSlot, Graph, NewNode, NodeId, Op, Operand, Place, Rewrite, Type, Value,
};

/// Where the value of a split variable is while none of its pieces holds it.
pub struct Home {
    /// The interval of the variable before it was split.
    pub live: Ranges,
    pub slot: Option<NodeId>,
    /// Lacks only the variable to write.
    load: NewNode<'static>,
    ty: Type,
}

/// The loads and stores of one piece.
pub type Transfers = SmallVec<[NodeId; 2]>;

/// The only instruction that writes a variable with these mentions, if it could as well be run anywhere else.
pub fn invariant_definition(graph: &Graph, line: &Line, mentions: &[Mention]) -> Option<NodeId> {
    let mut writes = mentions.iter().filter(|it| it.writes).map(|it| line.node(it.point));
    writes.next().filter(|&write| writes.next().is_none() && can_repeat(graph, write))
}

/// Whether `node` is invariant, and names no register but its one result.
pub fn can_repeat(graph: &Graph, node: NodeId) -> bool {
    is_invariant(graph, node)
        && graph.operands(node).filter(|it| graph.made_by(it.value, Op::Variable).is_some()).count() == 1
}

/// `definition` without the variable that it writes.
pub fn recipe(graph: &Graph, definition: NodeId) -> NewNode<'static> {
    NewNode::like(graph.traits(definition)).operands(graph.inputs(definition))
}

pub fn slot_bytes(ty: Type) -> u32 {
    if ty == Type::DOUBLE { 8 } else { 4 }
}

impl Home {
    pub fn new(rewrite: &mut Rewrite, variable: NodeId, live: Ranges, definition: Option<NodeId>) -> Home {
        let ty = rewrite.ty(variable);
        if let Some(definition) = definition {
            let load = recipe(rewrite, definition);
            rewrite.also_from([definition]);
            rewrite.erase(definition);
            return Home { live, slot: None, load, ty };
        }
        let (function, size) = (rewrite.function_of(variable).expect("a variable is in a function"), slot_bytes(ty));
        let slot = NewNode::new(Op::Slot, Type::PTR).aligned(Some(size.into())).taking_name_of(variable);
        let slot = slot.detail(Detail::Slot(FrameSlot { area: FrameArea::Unplaced, size, offset: 0 }));
        let slot = rewrite.create(Place::EndOf(function), slot.flags(Flags::SPILL));
        Home { live, slot: Some(slot), load: NewNode::binary(memory_ops(ty).0, ty, slot, Value::i32(0)), ty }
    }

    fn load(&self, target: NodeId) -> NewNode<'static> {
        self.load.clone().operand(Operand::write(target))
    }

    fn store(&self, source: NodeId) -> NewNode<'static> {
        let slot = self.slot.expect("a variable that is written again has a slot");
        NewNode::new(memory_ops(self.ty).1, Type::VOID).operands([source.into(), slot.into(), Value::i32(0)])
    }

    /// Puts a new variable in the place of `whole` within `piece`. One that would only serve a copy is not made,
    /// since the copy's other side can be loaded or stored directly.
    pub fn carve(
        &self,
        rewrite: &mut Rewrite,
        line: &mut Line,
        whole: NodeId,
        piece: &Piece,
    ) -> Option<(NodeId, Transfers)> {
        let Mention { point, reads, writes, .. } = piece.mentions[0];
        let first = line.node(point);
        if piece.is_tiny() && rewrite.op(first) == Op::Copy && reads != writes {
            let [source, target] = sides(rewrite, first);
            let direct = if reads { self.load(target) } else { self.store(source) };
            line.nodes[(point / POINTS) as usize] = rewrite.replace_with(first, direct);
            return None;
        }

        let function = rewrite.function_of(whole).expect("a variable is in a function");
        let variable = rewrite.create(Place::EndOf(function), NewNode::new(Op::Variable, self.ty).named_after(whole));
        // Between two instructions, stores come to stand before loads, as their points do.
        let mut transfers = Transfers::new();
        for site in &piece.loads {
            transfers.push(rewrite.create(Place::Before(line.node(site.point)), self.load(variable)));
        }
        for node in piece.mentions.iter().map(|it| line.node(it.point)) {
            for index in 0..rewrite.operand_count(node) {
                if rewrite.input(node, index) == whole.into() {
                    rewrite.set_input(node, index, variable);
                }
            }
        }
        for node in piece.stores.iter().map(|site| line.node(site.point)) {
            let place = if rewrite.op(node) == Op::Block { Place::StartOf(node) } else { Place::After(node) };
            transfers.push(rewrite.create(place, self.store(variable)));
        }
        Some((variable, transfers))
    }
}
