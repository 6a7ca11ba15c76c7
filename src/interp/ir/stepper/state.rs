//! Where a run stands, in terms that need the machine no more.

use crate::ir::print::Line;
use crate::ir::{Map, NodeId};

#[derive(Clone, Debug, Default)]
pub struct State {
    pub executed: u64,
    pub ending: Option<Ending>,
    /// Innermost first. Of a deep stack, only the innermost calls and the outermost.
    pub stack: Vec<Activation>,
    pub depth: usize,
    /// What each instruction and argument last gave, in the innermost call of its function.
    pub values: Map<NodeId, Reading>,
    /// What each variable of the innermost call holds.
    pub variables: Vec<(NodeId, Line)>,
    /// What each array that was made for an argument holds. The first is called `array1`.
    pub arrays: Vec<Line>,
    /// By name, while the innermost call is of machine code.
    pub registers: Vec<(String, String)>,
    /// How often each block has been entered, if ever.
    pub counts: Map<NodeId, u64>,
    pub output: String,
    /// How many bytes came before `output`.
    pub output_dropped: u64,
    pub has_asked_for_input: bool,
}

#[derive(Clone, Debug)]
pub enum Ending {
    Returned(Option<Line>),
    Exited(u8),
    Fault(String),
    Unsupported(String),
}

/// A call that is under way.
#[derive(Clone, Debug)]
pub struct Activation {
    pub function: NodeId,
    /// Which call of that function it is, counted from 1.
    pub ordinal: u64,
    pub arguments: Vec<Line>,
    /// The one that is next, that waits for a callee, or at which the run ended.
    pub instruction: Option<NodeId>,
    /// The block from which that of the instruction was entered.
    pub came_from: Option<NodeId>,
}

#[derive(Clone, Debug)]
pub struct Reading {
    pub text: Line,
    /// For a phi, the block whose input it took.
    pub predecessor: Option<NodeId>,
}
