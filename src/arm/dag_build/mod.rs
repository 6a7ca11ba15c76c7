//! Turns a function's IR into a selection DAG.
//!
//! Arithmetic means the same at both levels and stays as it is. What the IR leaves implicit is spelled out:
//! `alloca`s become frame slots, `getelementptr`s become arithmetic, structs and arrays fall apart into their members,
//! calls follow the calling convention, and chain edges record the order of effects. From here until `schedule`, only
//! edges order a block.

mod aggregates;
mod arguments;
mod calls;
pub mod convention;
mod foreign;
mod intrinsics;
mod parts;
mod slots;

use super::{encoding, set_level};
use crate::analysis::Analyses;
use crate::ir::{Detail, Editor, Flags, Graph, Level, NewNode, NodeId, Op, Place, Rewrite, Type, Value, because, eval};
use crate::source::Diagnostic;

pub fn run(editor: &mut Editor, analyses: &mut Analyses) -> Result<(), Diagnostic> {
    let (function, cfg) = (analyses.function(), analyses.cfg(editor));
    foreign::adapt(editor, function)?;
    // In this order a value is lowered before all its users but phis.
    let blocks = cfg.reverse_postorder.iter().map(|&block| editor.instructions(cfg.blocks[block]).collect());
    let blocks: Vec<Vec<NodeId>> = blocks.collect();
    let mut builder = Builder {
        function,
        chain: Chain::default(),
        members: aggregates::Members::default(),
        allocas: slots::Allocas::survey(editor, &cfg, function),
        outgoing: calls::OutgoingArea::measure(editor, function)?,
        received: arguments::Received::default(),
    };
    let reason = because!("{} becomes a DAG, in which only data and chain edges order a block", function);
    set_level(&mut editor.rewrite(function, reason), function, Level::Dag);

    builder.receive_arguments(editor)?;
    for instructions in blocks {
        instructions.into_iter().try_for_each(|node| builder.lower(editor, node))?;
        builder.chain = Chain::default();
    }
    builder.members.complete_phis(editor)
}

struct Builder {
    function: NodeId,
    chain: Chain,
    members: aggregates::Members,
    allocas: slots::Allocas,
    outgoing: calls::OutgoingArea,
    received: arguments::Received,
}

impl Builder {
    fn lower(&mut self, editor: &mut Editor, node: NodeId) -> Result<(), Diagnostic> {
        match editor.op(node) {
            Op::Alloca => self.allocate(editor, node)?,
            Op::GetElementPtr => expand_address(editor, node),
            Op::Call => match editor.intrinsic(node) {
                Some(intrinsic) => self.lower_intrinsic(editor, node, intrinsic)?,
                None => self.lower_call(editor, node)?,
            },
            Op::Ret if editor.operand_count(node) > 0 => self.lower_return(editor, node)?,
            _ if aggregates::handles_one(editor, node) => self.take_apart(editor, node)?,
            Op::Load if !editor.flags(node).contains(Flags::VOLATILE) => {
                let reason = because!("{} must wait for the last write to memory", node);
                self.chain.read(&mut editor.rewrite(node, reason), node);
            }
            Op::Load | Op::Store => {
                let reason = because!("{} must wait for earlier uses of memory", node);
                self.chain.write(&mut editor.rewrite(node, reason), node);
            }
            op if op.is_terminator() => {
                let reason = because!("{} leaves the block, so it comes after all its effects", node);
                self.chain.write(&mut editor.rewrite(node, reason), node);
            }
            _ => {}
        }
        Ok(())
    }
}

/// The effects of a block so far. Loads may pass each other, but nothing may pass a store or a call.
#[derive(Default)]
struct Chain {
    last_write: Option<NodeId>,
    reads_since: Vec<NodeId>,
    /// The last node that used the outgoing area, or moved it.
    last_call: Option<NodeId>,
}

impl Chain {
    fn read(&mut self, rewrite: &mut Rewrite, node: NodeId) {
        self.last_write.into_iter().for_each(|write| rewrite.add_operand(node, Value::Chain(write)));
        self.reads_since.push(node);
    }

    fn write(&mut self, rewrite: &mut Rewrite, node: NodeId) {
        let earlier = self.last_write.replace(node).filter(|_| self.reads_since.is_empty());
        earlier
            .into_iter()
            .chain(self.reads_since.drain(..))
            .for_each(|it| rewrite.add_operand(node, Value::Chain(it)));
    }

    /// Creates `new`, which reads or writes memory, as the latest effect.
    fn append(&mut self, rewrite: &mut Rewrite, before: NodeId, new: NewNode) -> NodeId {
        let node = rewrite.create(Place::Before(before), new);
        if rewrite.has_effect(node) {
            self.write(rewrite, node)
        } else {
            self.read(rewrite, node)
        }
        if matches!(rewrite.op(node), Op::DagCall | Op::DagWriteSp) {
            self.last_call = Some(node);
        }
        node
    }
}

/// The constant part comes last, where a load or store can take it as its offset.
fn expand_address(editor: &mut Editor, gep: NodeId) {
    let over = editor.detail_type(gep).expect("a getelementptr has a type");
    let (mut offset, scaled) = editor.gep_terms(over, editor.inputs(gep).skip(1)).expect("the verifier checked it");
    let reason = because!("{} is its base plus each index times the size of what that steps over", gep);
    let mut rewrite = editor.rewrite(gep, reason);

    let mut terms = Vec::new();
    for (mut index, stride) in scaled {
        if let Some((variable, moved)) = constant_part(&rewrite, gep, index, stride, offset) {
            (index, offset) = (variable, moved);
        }
        let index = resize(&mut rewrite, gep, index, Type::I32, Op::SExt);
        terms.push(scale(&mut rewrite, gep, index, stride, "offset"));
    }
    terms.extend((offset as i32 != 0).then(|| Value::i32(offset as i32)));

    let mut address = rewrite.input(gep, 0);
    let Some(last) = terms.pop() else { return rewrite.replace(gep, address) };
    for term in terms {
        address = emit(&mut rewrite, gep, NewNode::binary(Op::Add, Type::PTR, address, term).named("row"));
    }
    rewrite.replace_with(gep, NewNode::binary(Op::Add, Type::PTR, address, last));
}

/// `a[i + 1]` is 4 bytes past `a[i]`, so neighbouring elements can share one address. Gives `i` and the new offset, if
/// the sum is made just for `gep` and any load of a word can reach that far.
fn constant_part(graph: &Graph, gep: NodeId, index: Value, stride: u64, offset: i64) -> Option<(Value, i64)> {
    let (sum, sign) =
        [(Op::Add, 1), (Op::Sub, -1)].into_iter().find_map(|it| Some((graph.made_by(index, it.0)?, it.1)))?;
    let is_own = graph.ty(sum) == Type::I32 && graph.has_one_use(sum) && graph.parent(sum) == graph.parent(gep);
    let steps = sign * graph.input(sum, 1).signed().filter(|_| is_own)?;
    let moved = offset.wrapping_add(steps.wrapping_mul(stride as i64));
    encoding::is_offset(Op::ArmVldr, moved as i32).then(|| (graph.input(sum, 0), moved))
}

fn emit(rewrite: &mut Rewrite, before: NodeId, new: NewNode) -> Value {
    rewrite.create(Place::Before(before), new).into()
}

fn scale(rewrite: &mut Rewrite, before: NodeId, count: Value, size: u64, name: &str) -> Value {
    let (op, by) = match size {
        1 => return count,
        _ if size.is_power_of_two() => (Op::Shl, size.ilog2().into()),
        _ => (Op::Mul, size),
    };
    emit(rewrite, before, NewNode::binary(op, Type::I32, count, Value::i32(by as i32)).named(name))
}

fn offset_address(rewrite: &mut Rewrite, before: NodeId, base: Value, offset: u64) -> Value {
    match offset {
        0 => base,
        _ => emit(rewrite, before, NewNode::binary(Op::Add, Type::PTR, base, Value::i32(offset as i32))),
    }
}

/// The integer `value` at the width of `ty`: truncated, or widened by `extend`, just before `before`.
fn resize(rewrite: &mut Rewrite, before: NodeId, value: Value, ty: Type, extend: Op) -> Value {
    let op = match rewrite.value_type(value).int_bits().zip(ty.int_bits()) {
        Some((from, to)) if from < to => extend,
        Some((from, to)) if from > to => Op::Trunc,
        _ => return value,
    };
    let folded = value.constant().and_then(|constant| eval::fold(op, Detail::None, ty, &[constant]));
    folded.map_or_else(|| emit(rewrite, before, NewNode::new(op, ty).operand(value)), Value::Const)
}
