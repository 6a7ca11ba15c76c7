//! The rules that put one cheaper node in the place of another. The first that fits a node applies.

use std::panic::Location;

use super::offset_of;
use crate::ir::{Const, Graph, NewNode, NodeId, Op, Value};

pub struct Rule {
    pub text: &'static str,
    pub apply: fn(&Graph, NodeId) -> Option<NewNode<'static>>,
    pub location: &'static Location<'static>,
}

#[track_caller]
const fn rule(text: &'static str, apply: fn(&Graph, NodeId) -> Option<NewNode<'static>>) -> Rule {
    Rule { text, apply, location: Location::caller() }
}

pub const RULES: &[Rule] = &[
    rule("a constant goes on the right", constant_to_the_right),
    rule("(x + a) + b is x + (a + b), one offset for a load or store to take", merge_offsets),
    rule("x * 2^n is x << n", |graph, node| by_power_of_two(graph, node, Op::Mul, Op::Shl)),
    rule("unsigned x / 2^n is x >> n", |graph, node| by_power_of_two(graph, node, Op::UDiv, Op::LShr)),
    rule("unsigned x % 2^n is x & (2^n - 1)", |graph, node| by_power_of_two(graph, node, Op::URem, Op::And)),
    rule("two extensions are one", merge_extensions),
    rule("cutting an extended value is extending or cutting the value itself", cut_extension),
];

fn constant_to_the_right(graph: &Graph, node: NodeId) -> Option<NewNode<'static>> {
    let (op, ty) = (graph.op(node), graph.ty(node));
    let [left, right] = (op.commutes() && ty.is_int()).then(|| [0, 1].map(|index| graph.input(node, index)))?;
    (left.signed().is_some() && right.constant().is_none()).then(|| NewNode::binary(op, ty, right, left))
}

fn merge_offsets(graph: &Graph, node: NodeId) -> Option<NewNode<'static>> {
    let (inner, second) = offset_of(graph, node.into())?;
    let (base, first) =
        offset_of(graph, inner).filter(|_| graph.parent(node) == inner.node().and_then(|it| graph.parent(it)))?;
    let offset = Const::int(graph.value_type(graph.input(node, 1)), first.wrapping_add(second));
    Some(NewNode::binary(Op::Add, graph.ty(node), base, offset))
}

fn by_power_of_two(graph: &Graph, node: NodeId, dear: Op, cheap: Op) -> Option<NewNode<'static>> {
    let power = (graph.op(node) == dear).then(|| graph.input(node, 1).unsigned())?.filter(|it| it.is_power_of_two())?;
    let (ty, right) = (graph.ty(node), if cheap == Op::And { power - 1 } else { power.ilog2().into() });
    Some(NewNode::binary(cheap, ty, graph.input(node, 0), Value::int(ty, right as i64)))
}

/// The opcode and the operand of the extension that is the operand of `node`.
fn extended(graph: &Graph, node: NodeId) -> Option<(Op, Value)> {
    let made_by = |op: Op| Some((op, graph.input(graph.made_by(graph.input(node, 0), op)?, 0)));
    made_by(Op::ZExt).or_else(|| made_by(Op::SExt))
}

/// After a `zext` the sign is 0, so a `sext` adds zeros too.
fn merge_extensions(graph: &Graph, node: NodeId) -> Option<NewNode<'static>> {
    let (inner, source) = extended(graph, node)?;
    let merges = graph.op(node) == inner || graph.op(node) == Op::SExt;
    merges.then(|| NewNode::new(inner, graph.ty(node)).operand(source))
}

fn cut_extension(graph: &Graph, node: NodeId) -> Option<NewNode<'static>> {
    let (inner, source) = extended(graph, node).filter(|_| graph.op(node) == Op::Trunc)?;
    let still_extends = graph.value_type(source).int_bits()? < graph.ty(node).int_bits()?;
    Some(NewNode::new(if still_extends { inner } else { Op::Trunc }, graph.ty(node)).operand(source))
}
