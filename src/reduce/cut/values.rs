//! Cuts of instructions and their operands.

use super::{Site, begin, instructions};
use crate::ir::{Const, Editor, Flags, Graph, NodeId, Op, Type, Value};

const PROMISES: Flags = Flags::NUW.union(Flags::NSW).union(Flags::EXACT).union(Flags::INBOUNDS).union(Flags::VOLATILE);

/// Stores, most calls, assignments to variables, and what is dead.
pub fn unused_instructions(graph: &Graph) -> Vec<Site> {
    instructions(graph).filter(|&node| !graph.op(node).is_terminator() && !graph.is_used(node)).map(Site::at).collect()
}

pub fn results(graph: &Graph, constant: impl Fn(NodeId) -> Option<Const>) -> Vec<Site> {
    let used = instructions(graph).filter(|&node| graph.is_used(node));
    used.filter_map(|node| Some(Site { constant: Some(constant(node)?), ..Site::at(node) })).collect()
}

pub fn replace_result(editor: &mut Editor, site: Site) {
    begin(editor, site.node).replace(site.node, site.constant.expect("the site has a constant"));
}

/// The instructions that have an operand number `nth` among those of their own type.
pub fn forwardable(graph: &Graph, nth: usize) -> Vec<Site> {
    let site = |node| {
        let mut alike = graph.inputs(node).enumerate().filter(|&(_, it)| graph.value_type(it) == graph.ty(node));
        Some(Site { index: alike.nth(nth)?.0, ..Site::at(node) })
    };
    instructions(graph).filter(|&node| graph.is_used(node)).filter_map(site).collect()
}

pub fn forward_operand(editor: &mut Editor, Site { node, index, .. }: Site) {
    let operand = editor.input(node, index);
    if operand != node.into() {
        begin(editor, node).replace(node, operand);
    }
}

pub fn operands(graph: &Graph, constant: impl Fn(Value) -> Option<Const>) -> Vec<Site> {
    let mut sites = Vec::new();
    for node in instructions(graph) {
        let fixed = usize::from(graph.op(node) == Op::Call);
        let count = if graph.op(node) == Op::Switch { 1 } else { usize::MAX };
        for (index, value) in graph.inputs(node).enumerate().take(count).skip(fixed) {
            let is_plain = value.constant().is_some_and(|it| it.is_zero() || Some(it) == one(it.ty()));
            let constant = constant(value).filter(|_| !is_plain);
            sites.extend(constant.map(|_| Site { node, index, constant }));
        }
    }
    sites
}

pub fn replace_operand(editor: &mut Editor, site: Site) {
    begin(editor, site.node).set_input(site.node, site.index, site.constant.expect("the site has a constant"));
}

pub fn zero_for(graph: &Graph, value: Value) -> Option<Const> {
    Some(graph.value_type(value)).filter(|&ty| graph.types().is_value(ty)).map(Const::zero)
}

pub fn one(ty: Type) -> Option<Const> {
    match ty {
        Type::FLOAT => Some(Const::f32(1.0)),
        Type::DOUBLE => Some(Const::f64(1.0)),
        _ => Const::from_bits(ty, 1),
    }
}

pub fn flagged(graph: &Graph) -> Vec<Site> {
    instructions(graph).filter(|&node| graph.flags(node).intersects(PROMISES)).map(Site::at).collect()
}

pub fn clear_flags(editor: &mut Editor, site: Site) {
    begin(editor, site.node).change(site.node, |traits| traits.flags -= PROMISES);
}
