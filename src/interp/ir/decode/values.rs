//! Instructions that compute or rearrange values. One on vectors becomes a step for each lane.

use smallvec::SmallVec;

use super::{Decoded, Decoder};
use crate::interp::ir::code::{Slot, Step};
use crate::interp::ir::parts;
use crate::interp::ir::slots::Places;
use crate::ir::{Detail, IntPredicate, NodeId, Op, Type, Value};

impl Decoder<'_> {
    pub(super) fn lanewise(&mut self, node: NodeId, inputs: &[Places], results: &[Slot]) -> Decoded {
        for (index, &to) in results.iter().enumerate() {
            let step = self.scalar(node, &lane(inputs, index), to).ok_or_else(|| self.cannot_run(node))?;
            self.emit(node, step);
        }
        Ok(())
    }

    fn scalar(&self, node: NodeId, inputs: &[Slot], to: Slot) -> Option<Step> {
        let graph = self.graph;
        let (op, ty) = (graph.op(node), graph.types().lane(graph.ty(node)));
        let source = graph.types().lane(graph.value_type(graph.inputs(node).next()?));
        let width = |ty: Type| self.width(ty) as u8;
        Some(match (op, graph.detail(node), inputs) {
            (Op::Add, _, &[left, right]) if width(ty) == 32 => Step::Add32 { to, left, right },
            (Op::Sub, _, &[left, right]) if ty == Type::I32 => Step::Sub32 { to, left, right },
            (Op::Mul, _, &[left, right]) if ty == Type::I32 => Step::Mul32 { to, left, right },
            (_, _, &[left, right]) if op.is_int_binary() => Step::Int { op, width: width(ty), to, left, right },
            (_, _, &[left, right]) if op.is_float_binary() => Step::Float { op, ty, to, left, right },
            (Op::FNeg, _, &[from]) => Step::Negate { ty, to, from },
            (Op::ICmp, Detail::IntCompare(predicate), &[left, right]) => {
                Step::IntCompare { predicate, width: width(source), to, left, right }
            }
            (Op::FCmp, Detail::FloatCompare(predicate), &[left, right]) => {
                Step::FloatCompare { predicate, ty: source, to, left, right }
            }
            (Op::Freeze | Op::Copy, _, &[from]) => Step::Move { to, from },
            (_, _, &[from]) if op.is_cast() => {
                let types = [source, ty].map(|ty| if ty == Type::PTR { Type::int(self.width(ty)) } else { ty });
                Step::Cast { op, types, to, from }
            }
            (Op::Select, _, &[condition, if_true, if_false]) => Step::Select { to, condition, if_true, if_false },
            _ => return None,
        })
    }

    /// Lane 0 holds the lowest bits, so each lane of the result gathers the stretches of the source that overlap it.
    pub(super) fn recut(&mut self, node: NodeId, source: &[Slot], results: &[Slot]) {
        let total = self.graph.types().bits(self.graph.ty(node));
        let [old, new] = [source, results].map(|lanes| total / lanes.len() as u64);
        let (piece, width) = (self.slots.scratch(0), new as u8);
        for (start, &to) in (0..).step_by(new as usize).zip(results) {
            let first = start / old;
            let lowest = self.shifted(node, Op::LShr, piece, source[first as usize], start % old);
            self.emit(node, Step::Cast { op: Op::Trunc, types: [Type::I64, Type::int(new as u32)], to, from: lowest });
            for index in first + 1..(start + new).div_ceil(old) {
                let right = self.shifted(node, Op::Shl, piece, source[index as usize], index * old - start);
                self.emit(node, Step::Int { op: Op::Or, width, to, left: to, right });
            }
        }
    }

    /// Returns where the result is: in `to`, unless there is nothing to do.
    pub(super) fn shifted(&mut self, node: NodeId, op: Op, to: Slot, left: Slot, amount: u64) -> Slot {
        if amount == 0 {
            return left;
        }
        let right = self.slots.number(amount);
        self.emit(node, Step::Int { op, width: 64, to, left, right });
        to
    }

    /// The five instructions that take values apart and put them together only move slots.
    pub(super) fn rearrange(&mut self, node: NodeId, inputs: &[Places], results: &[Slot]) -> Decoded {
        let graph = self.graph;
        let mut sources = inputs[0].clone();
        match graph.op(node) {
            Op::ExtractValue => _ = sources.drain(..self.parts_before(node, 1)?),
            Op::InsertValue => sources[self.parts_before(node, 2)?..][..inputs[1].len()].copy_from_slice(&inputs[1]),
            Op::ShuffleVector => {
                let mask = graph.input(node, 2).constant().ok_or_else(|| self.cannot_run(node))?;
                let both = [inputs[0].as_slice(), &inputs[1]].concat();
                sources.clear();
                for index in parts::of_constant(graph, mask)? {
                    let chosen = if index.is_undefined() { None } else { both.get(index.bits().unwrap_or(0) as usize) };
                    sources.push(chosen.copied().unwrap_or_else(|| self.slots.undefined()));
                }
            }
            op => {
                let last = inputs.len() - 1;
                match (op, graph.input(node, last).unsigned()) {
                    (_, None) => {
                        self.at_unknown_lane(node, inputs, results);
                        return Ok(());
                    }
                    (_, Some(index)) if index >= sources.len() as u64 => sources.fill(self.slots.undefined()),
                    (Op::ExtractElement, Some(index)) => sources[0] = sources[index as usize],
                    (_, Some(index)) => sources[index as usize] = inputs[1][0],
                }
            }
        }
        self.move_at_once(results.iter().zip(sources).map(|(&to, from)| (node, to, from)));
        Ok(())
    }

    /// How many scalars precede the member that the operands from `first_index` on lead to.
    fn parts_before(&self, node: NodeId, first_index: usize) -> Result<usize, String> {
        let (graph, whole) = (self.graph, self.graph.value_type(self.graph.input(node, 0)));
        let descend = |(ty, offset): (Type, u64), index: Value| {
            graph.types().member(ty, index.unsigned()?).map(|(member, at)| (member, offset + at))
        };
        let member = graph.inputs(node).skip(first_index).try_fold((whole, 0), descend);
        let (_, offset) = member.ok_or_else(|| self.cannot_run(node))?;
        Ok(parts::of(graph, whole)?.partition_point(|part| part.offset < 8 * offset))
    }

    /// `extractelement` or `insertelement` with a variable index asks of each lane whether it is the one.
    fn at_unknown_lane(&mut self, node: NodeId, inputs: &[Places], results: &[Slot]) {
        let (condition, found, left) = (self.slots.scratch(0), self.slots.scratch(1), inputs[inputs.len() - 1][0]);
        let extracts = self.graph.op(node) == Op::ExtractElement;
        for (index, &lane) in inputs[0].iter().enumerate() {
            let right = self.slots.number(index as u64);
            self.emit(node, Step::IntCompare { predicate: IntPredicate::Eq, width: 64, to: condition, left, right });
            let (to, if_true, if_false) = match extracts {
                true => (found, lane, if index == 0 { self.slots.undefined() } else { found }),
                false => (results[index], inputs[1][0], lane),
            };
            self.emit(node, Step::Select { to, condition, if_true, if_false });
        }
        if extracts {
            self.emit(node, Step::Move { to: results[0], from: found });
        }
    }
}

/// Each operand's slot for lane `index`. A scalar, such as the condition of a `select`, serves every lane.
pub fn lane(inputs: &[Places], index: usize) -> SmallVec<[Slot; 4]> {
    inputs.iter().map(|places| places[index.min(places.len() - 1)]).collect()
}
