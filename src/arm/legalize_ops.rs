//! Rewrites the operations for which ARM has no instruction, in terms of others or as calls to a library.

use super::Cpu;
use super::abi::{Arguments, Location};
use crate::analysis::Analyses;
use crate::ir::{
    Const, Detail, Editor, FloatPredicate, NewNode, NodeId, Op, Operand, Place, Routine, Type, Value, because,
};

pub fn run(editor: &mut Editor, analyses: &mut Analyses, cpu: Cpu) {
    for node in editor.body(analyses.function()).collect::<Vec<_>>() {
        let node = match editor.op(node) {
            Op::SRem => expand_remainder(editor, node, Op::SDiv),
            Op::URem => expand_remainder(editor, node, Op::UDiv),
            _ => node,
        };
        match (editor.op(node), editor.detail(node)) {
            (Op::SDiv, _) if !cpu.divides() => call_library(editor, node, Routine::SignedDivide),
            (Op::UDiv, _) if !cpu.divides() => call_library(editor, node, Routine::UnsignedDivide),
            (Op::FRem, _) if editor.ty(node) == Type::FLOAT => call_library(editor, node, Routine::FloatRemainder),
            (Op::FRem, _) => call_library(editor, node, Routine::DoubleRemainder),
            (_, Detail::FloatCompare(predicate)) => expand_float_compare(editor, node, predicate),
            _ => {}
        }
    }
}

/// Returns the division, which may not be legal either.
fn expand_remainder(editor: &mut Editor, node: NodeId, divide: Op) -> NodeId {
    let (x, y) = (editor.input(node, 0), editor.input(node, 1));
    let mut rewrite =
        editor.rewrite(node, because!("ARM has no remainder, so {} is {} - {} / {} * {}", node, x, x, y, y));
    let quotient = rewrite.create(Place::Before(node), NewNode::binary(divide, Type::I32, x, y).named("quotient"));
    let product =
        rewrite.create(Place::Before(node), NewNode::binary(Op::Mul, Type::I32, quotient, y).named("product"));
    rewrite.replace_with(node, NewNode::binary(Op::Sub, Type::I32, x, product));
    quotient
}

/// The routine touches no memory of ours, so the call needs no chain.
fn call_library(editor: &mut Editor, node: NodeId, routine: Routine) {
    let (ty, callee) = (editor.ty(node), Const::Routine(routine));
    let mut convention = Arguments::default();
    let arguments = editor.inputs(node).map(|value| match convention.place(ty) {
        Location::Register(register) => Operand::pinned(value, register),
        _ => unreachable!("two arguments fit in registers"),
    });
    let call = NewNode::new(Op::DagCall, ty).operand(callee).operands(arguments);
    let reason = because!("this CPU has no instruction for `{}`, so {} calls {}", editor.op(node), node, callee);
    editor.rewrite(node, reason).replace_with(node, call);
}

fn expand_float_compare(editor: &mut Editor, node: NodeId, predicate: FloatPredicate) {
    use FloatPredicate::*;
    let halves = match predicate {
        One => [Olt, Ogt],
        Ueq => [Oeq, Uno],
        True | False => {
            let reason = because!("{} is {} whatever it compares", node, predicate.name());
            return editor.rewrite(node, reason).replace(node, Value::i32((predicate == True).into()));
        }
        _ => return,
    };
    let (x, y) = (editor.input(node, 0), editor.input(node, 1));
    let reason = because!(
        "no ARM condition means `{}`, so {} is `{}` or `{}`",
        predicate.name(),
        node,
        halves[0].name(),
        halves[1].name()
    );
    let mut rewrite = editor.rewrite(node, reason);
    let [first, second] = halves.map(|half| {
        rewrite
            .create(Place::Before(node), NewNode::binary(Op::FCmp, Type::I32, x, y).detail(Detail::FloatCompare(half)))
    });
    rewrite.replace_with(node, NewNode::binary(Op::Or, Type::I32, first, second));
}
