//! A function in the selection DAG or in machine code: its way in, the order of its blocks, and the DAG's own nodes.

use smallvec::SmallVec;

use super::{Decoded, Decoder, Label};
use crate::arm::abi::{REGISTER_BYTES, STACK_ALIGNMENT};
use crate::interp::ir::arm::instruction::Instruction;
use crate::interp::ir::arm::registers::{Cell, SP, SP_AT_ENTRY};
use crate::interp::ir::code::{Slot, Step};
use crate::interp::ir::slots::Places;
use crate::ir::{Detail, FrameArea, FrameSlot, Graph, Level, NodeId, Op, Set, Type, Value};

impl Decoder<'_> {
    pub(super) fn lowered_function(&mut self, function: NodeId) {
        let graph = self.graph;
        if !self.code.arm.has_frame {
            self.stand_in_for_prologue(function);
        }
        for argument in graph.arguments(function).filter(|&argument| graph.is_used(argument)) {
            if let (Some(register), Ok(to)) = (graph.register(argument), self.cell(argument.into())) {
                self.copy(argument, graph.ty(argument), to, Cell::of(register));
            }
        }
        for block in graph.blocks(function) {
            self.place(Label::Block(block));
            let nodes = graph.instructions(block).filter(|&node| graph.op(node) != Op::Phi).collect();
            for node in if self.code.level == Level::Dag { in_order_of_need(graph, nodes) } else { nodes } {
                if let Err(message) = self.lowered_node(node) {
                    self.refuse(node, message);
                    break;
                }
            }
        }
        self.finish_edges();
    }

    /// Takes stack for the frame slots, and works out the address of each.
    fn stand_in_for_prologue(&mut self, function: NodeId) {
        let graph = self.graph;
        let described = |local: NodeId| match graph.detail(local) {
            Detail::Slot(slot) => Some((local, slot)),
            _ => None,
        };
        let slots: Vec<(NodeId, FrameSlot)> = graph.locals(function).filter_map(described).collect();
        let outgoing = slots.iter().filter(|(_, it)| it.area == FrameArea::Outgoing);
        let (mut end, mut addresses) = (outgoing.map(|(_, it)| u64::from(it.size)).sum::<u64>(), Vec::new());
        for &(node, FrameSlot { area, size, offset }) in slots.iter().filter(|(node, _)| graph.is_used(*node)) {
            match area {
                FrameArea::Outgoing => self.slots.alias(node, SP.slot() as Slot),
                FrameArea::Incoming => addresses.push((node, SP_AT_ENTRY, offset)),
                FrameArea::ArgumentList => addresses.push((node, SP_AT_ENTRY, offset.wrapping_sub(REGISTER_BYTES))),
                FrameArea::Unplaced | FrameArea::Placed => {
                    let start = end.next_multiple_of(graph.traits(node).align().unwrap_or(1));
                    addresses.push((node, SP, start as u32));
                    end = start + u64::from(size);
                }
            }
        }
        let bytes = (end + u64::from(REGISTER_BYTES)).next_multiple_of(STACK_ALIGNMENT.into());
        let immediate = bytes.min(i32::MAX as u64) as u32;
        self.emit_arm(function, Instruction { to: SP, left: SP, immediate, ..Instruction::new(Op::ArmSub) });
        for (node, left, immediate) in addresses {
            let to = self.cell(node.into()).expect("a frame slot has an address");
            self.emit_arm(function, Instruction { to, left, immediate, ..Instruction::new(Op::ArmAdd) });
        }
    }

    fn lowered_node(&mut self, node: NodeId) -> Decoded {
        use Op::{Copy, DagCall, DagReadSp, DagTrap, DagWriteSp, Ret, Store};
        let graph = self.graph;
        match graph.op(node) {
            op if op.is_arm() => self.machine_node(node),
            Copy | Ret | DagCall | DagReadSp | DagWriteSp | DagTrap => self.machine_node(node),
            op if op.is_dag() => self.dag_node(node),
            op if op.is_terminator() => self.terminator(node).map(|step| self.emit(node, step)),
            Store if let Some(offset) = offset_in_outgoing(graph, graph.input(node, 1)) => {
                let (value, to) = (self.slots.read(graph.input(node, 0))?, self.slots.scratch(3));
                let right = self.slots.number(offset.into());
                self.emit(node, Step::Add32 { to, left: SP.slot() as Slot, right });
                self.store(node, to, &value)
            }
            _ => self.instruction(node),
        }
    }

    fn dag_node(&mut self, node: NodeId) -> Decoded {
        let graph = self.graph;
        let mut read_all = |values: &mut dyn Iterator<Item = Value>| {
            values.map(|value| self.slots.read(value)).collect::<Result<SmallVec<[Places; 4]>, _>>()
        };
        let (inputs, results) = (read_all(&mut graph.inputs(node))?, read_all(&mut graph.results(node))?.concat());
        match (graph.op(node), graph.detail(node), inputs.concat().as_slice(), results.as_slice()) {
            (Op::DagIntrinsic, Detail::Intrinsic(intrinsic), ..) => self.compute(node, intrinsic, &inputs, &results),
            (Op::DagVector, _, lanes, _) => {
                self.move_at_once(results.iter().zip(lanes).map(|(&to, &from)| (node, to, from)));
            }
            (Op::DagSplit, _, &[whole], &[low, high]) => self.split(node, whole, low, high),
            (Op::DagWideMul | Op::DagSignedWideMul, _, &[ref addend @ .., left, right], &[low, to]) => {
                self.wide_product(node, to, [left, right], low);
                for (&word, place) in addend.iter().zip([0, 32]) {
                    let right = self.shifted(node, Op::Shl, low, word, place);
                    self.emit(node, Step::Int { op: Op::Add, width: 64, to, left: to, right });
                }
                self.split(node, to, low, to);
            }
            (Op::DagSignedHighMul, _, &[left, right], &[to]) => {
                let spare = self.slots.scratch(3);
                self.wide_product(node, to, [left, right], spare);
                self.shifted(node, Op::LShr, to, to, 32);
            }
            (Op::DagPair, _, &[low, high], &[to]) => {
                let right = self.shifted(node, Op::Shl, to, high, 32);
                self.emit(node, Step::Int { op: Op::Or, width: 64, to, left: low, right });
            }
            _ => return Err(self.cannot_run(node)),
        }
        Ok(())
    }

    fn wide_product(&mut self, node: NodeId, to: Slot, mut factors: [Slot; 2], spare: Slot) {
        if self.graph.op(node) != Op::DagWideMul {
            for (factor, to) in factors.iter_mut().zip([to, spare]) {
                let from = std::mem::replace(factor, to);
                self.emit(node, Step::Cast { op: Op::SExt, types: [Type::I32, Type::I64], to, from });
            }
        }
        self.emit(node, Step::Int { op: Op::Mul, width: 64, to, left: factors[0], right: factors[1] });
    }

    fn split(&mut self, node: NodeId, whole: Slot, low: Slot, high: Slot) {
        self.emit(node, Step::Cast { op: Op::Trunc, types: [Type::I64, Type::I32], to: low, from: whole });
        self.shifted(node, Op::LShr, high, whole, 32);
    }
}

/// The outgoing area moves with `sp`, so an address in it means something only at the moment of its store.
fn offset_in_outgoing(graph: &Graph, address: Value) -> Option<u32> {
    let (base, offset) = match graph.made_by(address, Op::Add) {
        Some(sum) => (graph.input(sum, 0), graph.input(sum, 1).signed()?),
        None => (address, 0),
    };
    let is_outgoing = matches!(graph.detail(base.node()?), Detail::Slot(FrameSlot { area: FrameArea::Outgoing, .. }));
    is_outgoing.then_some(offset as u32)
}

/// Orders a block of the DAG by its edges alone, so that a missing chain shows at once and not when `schedule` happens
/// to exploit it. A node runs only when something needs it, and chains are followed before data, so that no division
/// comes before a call that might not return. What the terminator does not need goes just before it.
fn in_order_of_need(graph: &Graph, nodes: Vec<NodeId>) -> Vec<NodeId> {
    let (mut unseen, mut order) = (nodes.iter().copied().collect::<Set<NodeId>>(), Vec::new());
    let terminator = nodes.last().copied().filter(|&last| graph.op(last).is_terminator());
    // Each entry says whether the node's operands are already in `order`. The top one is taken first.
    let mut pending: Vec<(NodeId, bool)> = nodes.iter().rev().map(|&node| (node, false)).collect();
    pending.extend(terminator.map(|node| (node, false)));
    while let Some((node, is_ready)) = pending.pop() {
        if is_ready {
            order.extend(Some(node).filter(|_| Some(node) != terminator));
        } else if unseen.remove(&node) {
            pending.push((node, true));
            for is_chain in [false, true] {
                let operands = graph.operands(node).rev().filter(|operand| operand.value.is_chain() == is_chain);
                pending.extend(operands.filter_map(|operand| Some((operand.value.node()?, false))));
            }
        }
    }
    order.extend(terminator);
    order
}
