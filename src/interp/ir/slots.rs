//! Gives each value of a function its slots: one for each of its scalars, side by side.

use smallvec::SmallVec;

use super::arm::registers::REGISTER_SLOTS;
use super::code::Slot;
use super::parts;
use crate::interp::image::Image;
use crate::ir::{Const, Graph, Level, Map, NodeId, Op, Type, Value};

/// Where the scalars of one value are.
pub type Places = SmallVec<[Slot; 4]>;

pub struct Slots<'a> {
    image: &'a Image<'a>,
    /// The first slot of each.
    pub of_nodes: Map<NodeId, Slot>,
    of_constants: Map<u64, Slot>,
    /// An address has a slot apart from the same number, since the checks must know its symbol.
    of_addresses: Map<(NodeId, u64), Slot>,
    pub addresses: Vec<(Slot, NodeId)>,
    /// Slots for a value that lives only within one instruction or one edge.
    scratch: Vec<Slot>,
    pub undefined: Option<Slot>,
    pub first_constant: Slot,
    pub constants: Vec<u64>,
}

impl<'a> Slots<'a> {
    /// If they `may_share`, blocks share the slots of values that never leave them, which keeps frames small and
    /// recursion deep.
    pub fn new(image: &'a Image<'a>, function: NodeId, may_share: bool) -> Slots<'a> {
        let graph = image.graph;
        let is_lowered = graph.level(function) != Level::Ir;
        let needs_slots = |&node: &NodeId| graph.ty(node) != Type::VOID && !(is_lowered && needs_no_slot(graph, node));
        let results = |block| graph.instructions(block).filter(needs_slots);
        let is_lasting = |node: &NodeId| !may_share || outlives_block(graph, *node);
        let mut of_nodes = Map::default();
        // A value that cannot be run gets no slots, and whatever touches it faults.
        let mut place = |first: Slot, node: NodeId| {
            of_nodes.insert(node, first);
            first + parts::of(graph, graph.ty(node)).map_or(0, |parts| parts.len() as Slot)
        };
        let lasting = graph.blocks(function).flat_map(results).filter(is_lasting);
        let entities = graph.arguments(function).chain(graph.locals(function)).filter(needs_slots);
        let first_shared =
            entities.chain(lasting).fold(if is_lowered { REGISTER_SLOTS as Slot } else { 0 }, &mut place);
        let end = |block| results(block).filter(|node| !is_lasting(node)).fold(first_shared, &mut place);
        let first_constant = graph.blocks(function).map(end).max().unwrap_or(first_shared);
        Slots {
            image,
            of_nodes,
            of_constants: Map::default(),
            of_addresses: Map::default(),
            addresses: Vec::new(),
            scratch: Vec::new(),
            undefined: None,
            first_constant,
            constants: Vec::new(),
        }
    }

    /// Fails for a value that cannot be run, such as the address of a global that is not defined.
    pub fn read(&mut self, value: Value) -> Result<Places, String> {
        let graph = self.image.graph;
        let count = parts::of(graph, graph.value_type(value))?.len();
        let constant = match value {
            Value::Const(constant) => constant,
            Value::Node(symbol) if self.image.is_symbol(symbol) => Const::Address { symbol, offset: 0 },
            _ => {
                let node = value.node().expect("a value is a constant or a node's");
                // An opaque line's type is only a guess, which the verifier has not held its users to.
                return match (graph.opaque_line(node), self.of_nodes.get(&node)) {
                    (Some(line), _) => Err(line.why.message.clone()),
                    (None, Some(&first)) => {
                        let earlier = if let Value::Result(_, index) = value { index.into() } else { 0 };
                        Ok((first + earlier..).take(count).collect())
                    }
                    (None, None) => Ok(Places::new()),
                };
            }
        };
        parts::of_constant(graph, constant)?.into_iter().map(|scalar| self.constant(scalar)).collect()
    }

    fn constant(&mut self, scalar: Const) -> Result<Slot, String> {
        let bits = self.image.bits(scalar)?;
        let Const::Address { symbol, .. } = scalar else {
            return Ok(if scalar.is_undefined() { self.undefined() } else { self.number(bits) });
        };
        Ok(*self.of_addresses.entry((symbol, bits)).or_insert_with(|| {
            let slot = self.first_constant + self.constants.len() as Slot;
            self.constants.push(bits);
            self.addresses.push((slot, symbol));
            slot
        }))
    }

    /// Where the result of `node` goes: to the variable that it assigns, or to its own slots.
    pub fn written_by(&mut self, node: NodeId) -> Result<Places, String> {
        let assigned = self.image.graph.operands(node).next_back().filter(|operand| operand.role.writes());
        self.read(assigned.map_or(node.into(), |operand| operand.value))
    }

    /// Makes `slot` the place of `node`.
    pub fn alias(&mut self, node: NodeId, slot: Slot) {
        self.of_nodes.insert(node, slot);
    }

    pub fn number(&mut self, bits: u64) -> Slot {
        *self.of_constants.entry(bits).or_insert_with(|| {
            self.constants.push(bits);
            self.first_constant + self.constants.len() as Slot - 1
        })
    }

    pub fn undefined(&mut self) -> Slot {
        let slot = self.undefined.unwrap_or_else(|| self.fresh());
        *self.undefined.insert(slot)
    }

    pub fn scratch(&mut self, index: usize) -> Slot {
        while self.scratch.len() <= index {
            let slot = self.fresh();
            self.scratch.push(slot);
        }
        self.scratch[index]
    }

    /// A slot that nothing else uses.
    pub fn fresh(&mut self) -> Slot {
        self.constants.push(0);
        self.first_constant + self.constants.len() as Slot - 1
    }
}

/// In a lowered function: whether `node` is in a register, leaves its results to variables, or is of no more use.
fn needs_no_slot(graph: &Graph, node: NodeId) -> bool {
    match graph.op(node) {
        Op::Variable => graph.register(node).is_some(),
        Op::Argument | Op::Slot => !graph.is_used(node),
        _ => graph.operands(node).any(|operand| operand.role.writes()),
    }
}

fn outlives_block(graph: &Graph, node: NodeId) -> bool {
    let is_far = |user: NodeId| graph.op(user) == Op::Phi || graph.parent(user) != graph.parent(node);
    graph.op(node) == Op::Phi || graph.uses(node).any(|it| is_far(it.user))
}
