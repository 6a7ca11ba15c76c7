//! Rules for integer arithmetic. A new instruction has no `nsw` or `nuw`, which the old one's need not imply.

use super::Combiner;
use crate::ir::{Detail, NewNode, NodeId, Op, Type, Value, because, eval};

fn parts(combiner: &Combiner, node: NodeId) -> Option<(Op, Type, Value, Value)> {
    let graph = &*combiner.editor;
    let (op, ty) = (graph.op(node), graph.ty(node));
    (op.is_int_binary() && ty.is_int()).then(|| (op, ty, graph.input(node, 0), graph.input(node, 1)))
}

pub fn constant_to_the_right(combiner: &mut Combiner, node: NodeId) -> Option<()> {
    let graph = &*combiner.editor;
    if !graph.op(node).commutes() && graph.op(node) != Op::ICmp {
        return None;
    }
    let (constant @ Value::Const(_), other @ Value::Node(_)) = (graph.input(node, 0), graph.input(node, 1)) else {
        return None;
    };
    let reason = because!("the constant of {} goes on the right, where the other rules look for it", node);
    let mut rewrite = combiner.editor.rewrite(node, reason);
    rewrite.set_input(node, 0, other);
    rewrite.set_input(node, 1, constant);
    if let Detail::IntCompare(predicate) = rewrite.detail(node) {
        rewrite.change(node, |traits| traits.detail = Detail::IntCompare(predicate.swapped()));
    }
    combiner.worklist.extend(rewrite.uses(node).map(|it| it.user).chain([node]));
    Some(())
}

pub fn identity(combiner: &mut Combiner, node: NodeId) -> Option<()> {
    use Op::*;
    let (op, ty, x, y) = parts(combiner, node)?;
    let zero = Value::int(ty, 0);
    let (result, law) = match (op, y.signed()) {
        (Add | Sub, Some(0)) => (x, "adding or subtracting 0 changes nothing"),
        (Shl | LShr | AShr, Some(0)) => (x, "shifting by 0 changes nothing"),
        (Or | Xor, Some(0)) | (And, Some(-1)) => (x, "this mask changes no bit"),
        (Mul | SDiv | UDiv, Some(1)) => (x, "multiplying or dividing by 1 changes nothing"),
        (Mul, Some(0)) => (zero, "x * 0 is 0"),
        (And, Some(0)) | (Or, Some(-1)) => (y, "this mask decides every bit"),
        (SRem | URem, Some(1)) => (zero, "dividing by 1 leaves no remainder"),
        (Sub | Xor, _) if x == y => (zero, "its operands cancel"),
        (And | Or, _) if x == y => (x, "its operands are the same"),
        _ => return None,
    };
    combiner.replace(node, result, because!("{} is {}: {}", node, result, law))
}

pub fn cancel(combiner: &mut Combiner, node: NodeId) -> Option<()> {
    let (op, ty, x, y) = parts(combiner, node)?;
    let negated = combiner.binary(y, Op::Sub).filter(|(minuend, _)| minuend.signed() == Some(0)).map(|(_, it)| it);
    match (op, negated) {
        (Op::Sub, Some(inner)) if x.signed() == Some(0) => {
            combiner.replace(node, inner, because!("{} is {}: the two negations cancel", node, inner))
        }
        (Op::Add | Op::Sub, Some(inner)) => {
            let opposite = if op == Op::Add { Op::Sub } else { Op::Add };
            let reason = because!("{} negates {}, so {} can use `{}` on that instead", y, inner, node, opposite);
            combiner.replace_with(node, y.node(), NewNode::binary(opposite, ty, x, inner), reason)
        }
        (Op::Sub, None) => {
            let (a, b) = combiner.binary(x, Op::Add)?;
            let rest = [(a, b), (b, a)].into_iter().find(|&(_, added)| added == y)?.0;
            combiner.replace(node, rest, because!("{} is {}: it adds {} and takes it away again", node, rest, y))
        }
        (Op::Add, None) => {
            let (rest, _) = combiner.binary(x, Op::Sub).filter(|&(_, subtracted)| subtracted == y)?;
            combiner.replace(node, rest, because!("{} is {}: it takes {} away and adds it again", node, rest, y))
        }
        _ => None,
    }
}

/// `(x op a) op b` is `x op (a op b)`, for the opcodes that associate.
pub fn gather_constants(combiner: &mut Combiner, node: NodeId) -> Option<()> {
    let (op, ty, inner, b) = parts(combiner, node).filter(|(op, ..)| op.commutes())?;
    let (x, a) = combiner.binary(inner, op)?;
    let both = eval::fold(op, Detail::None, ty, &[a.constant()?, b.constant()?])?;
    let reason = because!("`{}` with {} and then {} is one `{}` with {}", op, a, b, op, both);
    combiner.replace_with(node, inner.node(), NewNode::binary(op, ty, x, both), reason)
}

pub fn reduce_strength(combiner: &mut Combiner, node: NodeId) -> Option<()> {
    let (op, ty, x, y) = parts(combiner, node)?;
    let (signed, unsigned) = (y.signed()?, y.unsigned()?);
    let with = |op: Op, constant: i64| NewNode::binary(op, ty, x, Value::int(ty, constant));
    let log2 = i64::from(unsigned.trailing_zeros());
    let (new, law) = match op {
        Op::Sub => (with(Op::Add, signed.wrapping_neg()), "subtracting a constant is adding its negative"),
        Op::Mul | Op::SDiv if signed == -1 => {
            (NewNode::binary(Op::Sub, ty, Value::int(ty, 0), x), "multiplying or dividing by -1 is negating")
        }
        _ if !unsigned.is_power_of_two() => return None,
        Op::Mul => (with(Op::Shl, log2), "multiplying by a power of two is shifting left"),
        Op::UDiv => (with(Op::LShr, log2), "unsigned division by a power of two is shifting right"),
        Op::URem => (with(Op::And, signed.wrapping_sub(1)), "the unsigned remainder by a power of two is a mask"),
        _ => return None,
    };
    combiner.replace_with(node, None, new, because!("{} has a simpler form: {}", node, law))
}
