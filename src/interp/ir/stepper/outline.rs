//! Finds a function's instructions and blocks again among the steps of its code, and says which values to keep.
//!
//! The machine reuses slots, and a variable or a register is assigned many times. So each result is copied to a cell
//! of its own, which then holds what that line last computed in that call.

use std::ops::Range;

use super::Track;
use crate::interp::ir::arm::registers::RegisterFile;
use crate::interp::ir::code::{Code, Slot};
use crate::interp::ir::{Machine, parts};
use crate::ir::{Graph, Level, Map, NodeId, Op, Register, Type, Value};

pub struct Outline<'p> {
    pub code: &'p Code,
    /// For each step, its instruction, and whether it is the first of that.
    steps: Vec<Option<(u32, bool)>>,
    pub instructions: Vec<Instruction>,
    pub blocks: Vec<Block>,
    pub values: Vec<Kept>,
    /// Where in the machine each cell is filled from.
    pub sources: Vec<Source>,
    pub arguments: Range<u32>,
    pub calls: u64,
}

pub struct Instruction {
    pub node: NodeId,
    pub block: u32,
    pub opens_block: bool,
    pub results: Range<u32>,
}

pub struct Block {
    pub node: NodeId,
    /// The cell after these holds the number of the block that they took their inputs from.
    pub phis: Range<u32>,
    pub entries: u64,
}

pub struct Kept {
    /// The instruction or argument that gives it.
    pub node: NodeId,
    pub ty: Type,
    /// One for each scalar. Those of an `alloca` end with its count, unless that is a constant.
    pub cells: Range<u32>,
    /// For a phi, the cell that names the predecessor.
    pub predecessor: Option<u32>,
}

/// Where the machine has one scalar of the running call.
#[derive(Clone, Copy)]
pub enum Source {
    Slot(Slot),
    Register(Register),
}

impl Source {
    /// One for each scalar of `value`, or none if it has no place.
    pub fn of(graph: &Graph, code: &Code, value: Value) -> Vec<Source> {
        let (ty, register) = (graph.value_type(value), value.node().and_then(|node| graph.register(node)));
        // Once the instructions are in a line, there is only one set of flags, even in SSA.
        let flags = (ty == Type::FLAGS && code.level == Level::Machine).then_some(Register::Flags);
        if let Some(register) = register.or(flags) {
            return vec![Source::Register(register)];
        }
        let Some(&home) = value.node().and_then(|node| code.homes.get(&node)) else { return Vec::new() };
        let first = home + if let Value::Result(_, index) = value { index.into() } else { 0 };
        let count = if ty == Type::FLAGS { 1 } else { parts::of(graph, ty).map_or(0, |parts| parts.len()) };
        (first..).take(count).map(Source::Slot).collect()
    }

    pub(super) fn read(self, machine: &Machine) -> u64 {
        match self {
            Source::Slot(slot) => machine.slots[(machine.frame.base + slot) as usize],
            Source::Register(register) => machine.registers().read(register),
        }
    }
}

impl<'p> Outline<'p> {
    pub fn new(graph: &Graph, code: &'p Code) -> Outline<'p> {
        let mut outline = Outline {
            code,
            steps: vec![None; code.steps.len()],
            instructions: Vec::new(),
            blocks: Vec::new(),
            values: Vec::new(),
            sources: Vec::new(),
            arguments: 0..0,
            calls: 0,
        };
        outline.arguments = outline.keep(graph, graph.arguments(code.function));

        // The moves for phis are part of the branch that they come before.
        let mut origins = code.origins.clone();
        for step in (1..origins.len()).rev() {
            if graph.op(origins[step - 1]) == Op::Phi {
                origins[step - 1] = origins[step];
            }
        }
        let (mut instructions, mut blocks) = (Map::<NodeId, u32>::default(), Map::<NodeId, u32>::default());
        for (step, &node) in origins.iter().enumerate().filter(|(_, node)| graph.op(**node).is_instruction()) {
            let is_first = !instructions.contains_key(&node);
            let index = *instructions.entry(node).or_insert_with(|| {
                let opens_block = !blocks.contains_key(&graph.block_of(node));
                let block = *blocks.entry(graph.block_of(node)).or_insert_with_key(|&it| outline.add_block(graph, it));
                let results = outline.keep(graph, [node]);
                outline.instructions.push(Instruction { node, block, opens_block, results });
                outline.instructions.len() as u32 - 1
            });
            outline.steps[step] = Some((index, is_first));
        }
        outline
    }

    fn add_block(&mut self, graph: &Graph, node: NodeId) -> u32 {
        let first = self.values.len();
        let phis = self.keep(graph, graph.phis(node));
        self.values[first..].iter_mut().for_each(|phi| phi.predecessor = Some(phis.end));
        self.sources.extend((!phis.is_empty()).then_some(Source::Slot(0)));
        self.blocks.push(Block { node, phis, entries: 0 });
        self.blocks.len() as u32 - 1
    }

    /// Gives cells to all that `nodes` compute or assign.
    fn keep(&mut self, graph: &Graph, nodes: impl IntoIterator<Item = NodeId>) -> Range<u32> {
        let first = self.sources.len() as u32;
        for node in nodes {
            let mut results: Vec<Value> =
                graph.operands(node).filter(|it| it.role.writes()).map(|it| it.value).collect();
            if results.is_empty() {
                results.extend(graph.results(node));
            }
            let count = graph.inputs(node).next().filter(|_| graph.op(node) == Op::Alloca);
            for value in results {
                let (ty, start) = (graph.value_type(value), self.sources.len() as u32);
                self.sources.extend(Source::of(graph, self.code, value));
                self.sources.extend(count.into_iter().flat_map(|count| Source::of(graph, self.code, count)));
                let cells = start..self.sources.len() as u32;
                self.values.extend((!cells.is_empty()).then_some(Kept { node, ty, cells, predecessor: None }));
            }
        }
        first..self.sources.len() as u32
    }

    pub fn cell_count(&self) -> u64 {
        self.sources.len() as u64
    }

    pub fn owner(&self, step: u32) -> Option<u32> {
        self.steps[step as usize].map(|(instruction, _)| instruction)
    }

    pub fn starting_at(&self, step: u32) -> Option<u32> {
        self.steps[step as usize].and_then(|(instruction, is_first)| is_first.then_some(instruction))
    }
}

/// The cells of all calls under way, end to end in a ring, so that deep recursion only forgets the outermost. Each
/// carries a tag that says whose it is, and so none need ever be cleared.
pub struct Cells(Vec<[u64; 2]>);

impl Default for Cells {
    fn default() -> Cells {
        Cells(vec![[0; 2]; Cells::COUNT as usize])
    }
}

impl Cells {
    const COUNT: u64 = 1 << 20;

    fn place_and_tag(track: &Track, cell: u32) -> (usize, u64) {
        let place = (track.first_cell + u64::from(cell)) % Cells::COUNT;
        (place as usize, track.serial << 12 | (u64::from(cell) / Cells::COUNT))
    }

    pub(super) fn set(&mut self, track: &Track, cell: u32, bits: u64) {
        let (place, tag) = Cells::place_and_tag(track, cell);
        self.0[place] = [bits, tag];
    }

    pub(super) fn get(&self, track: &Track, cell: u32) -> Option<u64> {
        let (place, tag) = Cells::place_and_tag(track, cell);
        let [bits, found] = self.0[place];
        (found == tag).then_some(bits)
    }
}
