//! An estimate of how many registers a loop leaves free.
//!
//! A value from outside that the loop reads is live throughout. For the loop's own values, its blocks are taken as one
//! straight line. A value that only passes by is not counted, since the allocator can park it in memory.

use super::Loop;
use crate::ir::{Graph, Map, NodeId, Op, Set, Type, Value};
use crate::passes::edges::phi_inputs_from;

/// Core registers, then single-precision ones: how many can be allocated, and how many of those a call may change.
const REGISTERS: [usize; 2] = [13, 32];
const LOST_IN_CALLS: [usize; 2] = [5, 16];

pub struct Pressure {
    spare: [usize; 2],
    /// How often the loop reads each value from outside.
    reads: Map<Value, u32>,
}

impl Pressure {
    pub fn of(graph: &Graph, it: &Loop) -> Pressure {
        let (mut reads, mut live) = (Map::<Value, u32>::default(), Set::<Value>::default());
        let (mut throughout, mut now, mut peak) = ([0; 2], [0; 2], [0; 2]);
        for block in it.forest.blocks(it.index).iter().rev().map(|&block| it.cfg.blocks[block]) {
            for node in std::iter::successors(graph.last_instruction(block), |&node| graph.previous(node)) {
                for (kind, size) in graph.results(node).filter(|it| live.remove(it)).map(|it| room(graph, it)) {
                    now[kind] -= size;
                }
                let op = graph.op(node);
                let lost = if op.clobbers_caller_saved() { LOST_IN_CALLS } else { [0; 2] };
                peak = [0, 1].map(|kind| peak[kind].max(now[kind] + lost[kind]));

                let to_phis = op.is_terminator().then(|| phi_inputs_from(graph, block)).into_iter().flatten();
                let inputs = graph.inputs(node).filter(|_| op != Op::Phi).chain(to_phis.map(|input| input.value));
                for input in inputs.filter(|&input| is_in_register(graph, input)) {
                    let (kind, size) = room(graph, input);
                    if it.defines(graph, input) {
                        now[kind] += if live.insert(input) { size } else { 0 };
                    } else if *reads.entry(input).and_modify(|count| *count += 1).or_insert(1) == 1 {
                        throughout[kind] += size;
                    }
                }
            }
        }
        Pressure { spare: [0, 1].map(|kind| REGISTERS[kind].saturating_sub(throughout[kind] + peak[kind])), reads }
    }

    pub fn is_read_once(&self, outsider: Value) -> bool {
        self.reads.get(&outsider) == Some(&1)
    }

    /// Sets a register aside for the result of `node`, if there is one.
    pub fn take_register(&mut self, graph: &Graph, node: NodeId) -> bool {
        let (kind, size) = room(graph, node.into());
        self.spare[kind].checked_sub(size).map(|left| self.spare[kind] = left).is_some()
    }
}

/// Whether the result of `node` would fit the register of `value`.
pub fn are_alike(graph: &Graph, value: Value, node: NodeId) -> bool {
    room(graph, value) == room(graph, node.into())
}

fn is_in_register(graph: &Graph, value: Value) -> bool {
    value.node().is_some_and(|node| graph.op(node).is_instruction() || graph.op(node) == Op::Argument)
}

/// The kind of register that `value` needs, and how many.
fn room(graph: &Graph, value: Value) -> (usize, usize) {
    match graph.value_type(value) {
        Type::FLAGS => (0, 0),
        Type::FLOAT => (1, 1),
        Type::DOUBLE => (1, 2),
        _ => (0, 1),
    }
}
