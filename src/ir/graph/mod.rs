//! The node store, for all three levels.
//!
//! Nothing is ever deleted from it. An erased node, or one that the cursor has not reached, keeps its data and is
//! merely unlinked, so any id can be described at any step. Only an `Edit` changes the store.

mod edit;
mod snapshot;

use std::iter::successors;
use std::num::NonZeroU32;

use smallvec::SmallVec;

pub use edit::Edit;
pub use snapshot::Snapshot;

use super::name::Stems;
use super::{Const, Interner, Name, NodeId, Op, Operand, Place, Text, Traits, Type, Types, Value};
use crate::source::Span;

#[derive(Clone, Debug)]
pub struct Graph {
    pub(super) types: Types,
    pub(super) stems: Stems,
    /// The members of each `Const::Aggregate`.
    pub(super) aggregates: Interner<Box<[Const]>>,
    /// The input's `target datalayout` and `target triple`, if it is LLVM IR that has them.
    pub(super) target: [Option<String>; 2],
    pub(super) input_notes: std::sync::Arc<super::InputNotes>,
    pub(super) opaque_lines: Vec<super::OpaqueLine>,
    pub(super) texts: Interner<std::sync::Arc<str>>,
    nodes: Vec<Node>,
    cells: Vec<Cell>,
    lists: Vec<List>,
}

#[derive(Clone, Debug)]
struct Node {
    traits: Traits,
    span: Span,
    life: Life,
    operands: SmallVec<[CellId; 4]>,
    first_use: Option<CellId>,
    position: Position,
    next: Option<NodeId>,
    /// The first of the lists that this node owns, if it is a function or a block.
    children: ListId,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Life {
    Unborn,
    Live,
    Erased,
}

/// One operand of one node, linked into the use list of its value. A cell's operand never changes: setting an
/// operand swaps in a new cell, and the old one waits, still knowing its neighbours, for the edit to be undone.
#[derive(Clone, Debug)]
struct Cell {
    operand: Operand,
    user: NodeId,
    index: u32,
    previous: Option<CellId>,
    next: Option<CellId>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct CellId(NonZeroU32);

#[derive(Clone, Debug)]
struct List {
    owner: Option<NodeId>,
    first: Option<NodeId>,
    last: Option<NodeId>,
}

type ListId = u32;
const GLOBALS: ListId = 0;
const FUNCTIONS: ListId = 1;
/// A function's three lists, from its first.
const BLOCKS: ListId = 0;
const ARGUMENTS: ListId = 1;
const LOCALS: ListId = 2;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Position {
    list: ListId,
    previous: Option<NodeId>,
}

/// Operand number `index` of `user`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Use {
    pub user: NodeId,
    pub index: usize,
    pub operand: Operand,
}

/// The sizes of the store, to which it can shrink back once all later edits are undone.
#[derive(Clone, Copy, Debug)]
pub(super) struct Extent([usize; 3]);

impl Default for Graph {
    fn default() -> Graph {
        Graph {
            types: Types::default(),
            stems: Stems::default(),
            aggregates: Interner::default(),
            target: [None, None],
            input_notes: Default::default(),
            opaque_lines: Vec::new(),
            texts: Interner::default(),
            nodes: Vec::new(),
            cells: Vec::new(),
            lists: vec![List { owner: None, first: None, last: None }; 2],
        }
    }
}

impl Graph {
    pub fn types(&self) -> &Types {
        &self.types
    }

    /// How many nodes the whole record creates, whatever the step.
    pub fn node_count(&self) -> usize {
        self.nodes.len()
    }

    /// The node shown as `#number`, if the record ever creates it.
    pub fn node_numbered(&self, number: u32) -> Option<NodeId> {
        NodeId::from_number(number).filter(|node| node.index() < self.nodes.len())
    }

    fn node(&self, node: NodeId) -> &Node {
        &self.nodes[node.index()]
    }

    fn cell(&self, cell: CellId) -> &Cell {
        &self.cells[cell.0.get() as usize - 1]
    }

    /// Created, and not yet erased.
    pub fn is_live(&self, node: NodeId) -> bool {
        self.node(node).life == Life::Live
    }

    /// Created, whether or not it has been erased since.
    pub fn is_born(&self, node: NodeId) -> bool {
        self.node(node).life != Life::Unborn
    }

    pub fn traits(&self, node: NodeId) -> &Traits {
        &self.node(node).traits
    }

    pub fn op(&self, node: NodeId) -> Op {
        self.traits(node).op
    }

    pub fn ty(&self, node: NodeId) -> Type {
        self.traits(node).ty
    }

    /// The node's name without its `%` or `@`; empty if it has none.
    pub fn name(&self, node: NodeId) -> String {
        self.stems.text(self.traits(node).name)
    }

    pub fn has_name(&self, node: NodeId) -> bool {
        self.traits(node).name != Name::NONE
    }

    pub fn text(&self, text: Text) -> &str {
        &self.texts[text.0 as usize]
    }

    pub fn span(&self, node: NodeId) -> Span {
        self.node(node).span
    }

    /// The members of an aggregate constant, without the zeros at its end. Any other constant has none.
    pub fn elements(&self, constant: Const) -> &[Const] {
        match constant {
            Const::Aggregate { elements, .. } => &self.aggregates[elements as usize],
            _ => &[],
        }
    }

    pub fn operand_count(&self, node: NodeId) -> usize {
        self.node(node).operands.len()
    }

    pub fn operand(&self, node: NodeId, index: usize) -> Operand {
        self.cell(self.node(node).operands[index]).operand
    }

    pub fn operands(&self, node: NodeId) -> impl DoubleEndedIterator<Item = Operand> + ExactSizeIterator + Clone + '_ {
        self.node(node).operands.iter().map(|&cell| self.cell(cell).operand)
    }

    /// Every operand of a live node that refers to `node`, the newest first.
    pub fn uses(&self, node: NodeId) -> impl Iterator<Item = Use> + '_ {
        successors(self.node(node).first_use, |&cell| self.cell(cell).next).map(|cell| {
            let Cell { user, index, operand, .. } = *self.cell(cell);
            Use { user, index: index as usize, operand }
        })
    }

    /// The block of an instruction; the function of a block, argument or local. An erased node names its last.
    pub fn parent(&self, node: NodeId) -> Option<NodeId> {
        self.lists[self.node(node).position.list as usize].owner
    }

    pub fn next(&self, node: NodeId) -> Option<NodeId> {
        self.node(node).next
    }

    pub fn previous(&self, node: NodeId) -> Option<NodeId> {
        self.node(node).position.previous
    }

    fn list(&self, list: ListId) -> impl Iterator<Item = NodeId> + '_ {
        successors(self.lists[list as usize].first, |&node| self.next(node))
    }

    pub fn globals(&self) -> impl Iterator<Item = NodeId> + '_ {
        self.list(GLOBALS)
    }

    /// Declarations as well as definitions.
    pub fn functions(&self) -> impl Iterator<Item = NodeId> + '_ {
        self.list(FUNCTIONS)
    }

    fn list_of(&self, owner: NodeId, expected: Op, which: ListId) -> ListId {
        assert!(self.op(owner) == expected, "{owner} is not a {}", expected.name());
        self.node(owner).children + which
    }

    pub fn arguments(&self, function: NodeId) -> impl Iterator<Item = NodeId> + '_ {
        self.list(self.list_of(function, Op::Function, ARGUMENTS))
    }

    /// The function's variables and frame slots.
    pub fn locals(&self, function: NodeId) -> impl Iterator<Item = NodeId> + '_ {
        self.list(self.list_of(function, Op::Function, LOCALS))
    }

    pub fn blocks(&self, function: NodeId) -> impl Iterator<Item = NodeId> + '_ {
        self.list(self.list_of(function, Op::Function, BLOCKS))
    }

    pub fn instructions(&self, block: NodeId) -> impl Iterator<Item = NodeId> + '_ {
        self.list(self.list_of(block, Op::Block, 0))
    }

    pub fn last_instruction(&self, block: NodeId) -> Option<NodeId> {
        self.lists[self.list_of(block, Op::Block, 0) as usize].last
    }

    pub(super) fn position(&self, node: NodeId) -> Position {
        self.node(node).position
    }

    /// Where `place` is for a node whose opcode is `op`.
    pub(super) fn locate(&self, place: Place, op: Op) -> Position {
        let list_in = |parent: Option<NodeId>| match (op, parent) {
            (Op::Global, None) => GLOBALS,
            (Op::Function, None) => FUNCTIONS,
            (Op::Global | Op::Function, Some(_)) | (_, None) => panic!("a {} cannot go there", op.name()),
            (Op::Block, Some(function)) => self.list_of(function, Op::Function, BLOCKS),
            (Op::Argument, Some(function)) => self.list_of(function, Op::Function, ARGUMENTS),
            (Op::Variable | Op::Slot, Some(function)) => self.list_of(function, Op::Function, LOCALS),
            (_, Some(block)) => self.list_of(block, Op::Block, 0),
        };
        let at_end = |list: ListId| Position { list, previous: self.lists[list as usize].last };
        let (anchor, position) = match place {
            Place::Module => return at_end(list_in(None)),
            Place::StartOf(parent) => (parent, Position { list: list_in(Some(parent)), previous: None }),
            Place::EndOf(parent) => (parent, at_end(list_in(Some(parent)))),
            Place::Before(sibling) => (sibling, self.position(sibling)),
            Place::After(sibling) => (sibling, Position { previous: Some(sibling), ..self.position(sibling) }),
        };
        assert!(self.is_live(anchor), "nothing can be placed by {anchor}, which is erased");
        assert!(position.list == list_in(self.owner(position)), "a {} cannot go beside {anchor}", op.name());
        position
    }

    pub(super) fn owner(&self, position: Position) -> Option<NodeId> {
        self.lists[position.list as usize].owner
    }

    /// Stores a node that `Edit::Create` will bring to life.
    pub(super) fn store_node(
        &mut self,
        traits: Traits,
        span: Span,
        position: Position,
        operands: &[Operand],
    ) -> NodeId {
        let node = NodeId::from_number(self.nodes.len() as u32 + 1).expect("ids start at 1");
        let children = self.lists.len() as ListId;
        let list_count = match traits.op {
            Op::Function => 3,
            Op::Block => 1,
            _ => 0,
        };
        self.lists.resize(self.lists.len() + list_count, List { owner: Some(node), first: None, last: None });
        let operands = operands.iter().enumerate().map(|(index, &operand)| self.store_cell(node, index, operand));
        let operands = operands.collect();
        let life = Life::Unborn;
        self.nodes.push(Node { traits, span, life, operands, first_use: None, position, next: None, children });
        node
    }

    pub(super) fn store_cell(&mut self, user: NodeId, index: usize, operand: Operand) -> CellId {
        self.cells.push(Cell { operand, user, index: index as u32, previous: None, next: None });
        CellId(NonZeroU32::new(self.cells.len() as u32).expect("just pushed"))
    }

    pub(super) fn cell_at(&self, user: NodeId, index: usize) -> CellId {
        self.node(user).operands[index]
    }

    /// The value in one of the cells that an `Edit` names.
    pub fn cell_value(&self, cell: CellId) -> Value {
        self.cell(cell).operand.value
    }

    pub(super) fn extent(&self) -> Extent {
        Extent([self.nodes.len(), self.cells.len(), self.lists.len()])
    }

    pub(super) fn shrink_to(&mut self, Extent([nodes, cells, lists]): Extent) {
        self.nodes.truncate(nodes);
        self.cells.truncate(cells);
        self.lists.truncate(lists);
    }
}
