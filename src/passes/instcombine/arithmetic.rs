//! Rules for sums and products. A new instruction has `nsw` only where the old ones' implies it.

use super::Combiner;
use crate::ir::{Detail, Flags, NewNode, NodeId, Op, Value, because, eval};

pub fn constant_to_the_right(combiner: &mut Combiner, node: NodeId) -> Option<()> {
    let graph = &*combiner.editor;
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
    combiner.worklist.extend(rewrite.uses(node).map(|it| it.user));
    combiner.retry = Some(node);
    Some(())
}

pub fn identity(combiner: &mut Combiner, node: NodeId) -> Option<()> {
    use Op::*;
    let (op, ty, x, y) = combiner.parts(node)?;
    let zero = Value::int(ty, 0);
    let (result, law) = match (op, y.signed()) {
        (Add | Sub, Some(0)) => (x, "adding or subtracting 0 changes nothing"),
        (Shl | LShr | AShr, Some(0)) => (x, "shifting by 0 changes nothing"),
        (Or | Xor, Some(0)) | (And, Some(-1)) => (x, "this mask changes no bit"),
        (Mul | SDiv | UDiv, Some(1)) => (x, "multiplying or dividing by 1 changes nothing"),
        (Mul, Some(0)) => (zero, "x * 0 is 0"),
        (And, Some(0)) | (Or, Some(-1)) => (y, "this mask decides every bit"),
        (SRem | URem, Some(1)) => (zero, "dividing by 1 leaves no remainder"),
        (Shl | LShr | AShr | SDiv | UDiv | SRem | URem, None) if x == zero => {
            (zero, "0 stays 0, however it is shifted or divided")
        }
        (SRem, Some(-1)) => (zero, "dividing by -1 leaves no remainder"),
        (Sub | Xor, _) if x == y => (zero, "its operands cancel"),
        (And | Or, _) if x == y => (x, "its operands are the same"),
        _ => return None,
    };
    combiner.replace(node, result, because!("{} is {}: {}", node, result, law))
}

pub fn cancel_in_sum(combiner: &mut Combiner, node: NodeId) -> Option<()> {
    let (_, ty, left, right) = combiner.parts(node)?;
    for (x, y) in [(left, right), (right, left)] {
        let Some((minuend, subtracted)) = combiner.binary(y, Op::Sub) else { continue };
        if subtracted == x {
            let reason = because!("{} is {}: it takes {} away and adds it again", node, minuend, x);
            return combiner.replace(node, minuend, reason);
        }
        if minuend.signed() == Some(0) {
            let reason = because!("{} negates {}, so {} can use `sub` on that instead", y, subtracted, node);
            return combiner.replace_with(node, y.node(), NewNode::binary(Op::Sub, ty, x, subtracted), reason);
        }
    }
    let doubled =
        (left == right && ty.int_bits()? > 1).then(|| NewNode::binary(Op::Shl, ty, left, Value::int(ty, 1)))?;
    combiner.replace_with(node, None, doubled, because!("{} adds {} to itself, which is shifting left", node, left))
}

pub fn cancel_in_difference(combiner: &mut Combiner, node: NodeId) -> Option<()> {
    let (_, ty, x, y) = combiner.parts(node)?;
    let zero = Value::int(ty, 0);
    // Each side as a sum, if only with 0, in both orders.
    let orders = |value: Value| {
        let (a, b) = combiner.binary(value, Op::Add).unwrap_or((value, zero));
        [(a, b), (b, a)]
    };
    let pairs = orders(x).into_iter().flat_map(|left| orders(y).map(|right| (left, right)));
    let shared = pairs.into_iter().find(|(left, right)| left.0 == right.0 && left.0 != zero);
    let (left, right, law) = match (shared, combiner.binary(x, Op::Sub), combiner.binary(y, Op::Sub)) {
        (Some(((_, left), (_, right))), ..) => (left, right, "what it adds, it takes away again"),
        (_, _, Some((a, b))) if a == x => (b, zero, "x - (x - y) is y"),
        (_, _, Some((a, b))) if a == zero => {
            let reason = because!("{} negates {}, so {} can use `add` on that instead", y, b, node);
            return combiner.replace_with(node, y.node(), NewNode::binary(Op::Add, ty, x, b), reason);
        }
        (_, _, Some((a, b))) if x == zero && combiner.is_single_use(y) => (b, a, "-(x - y) is y - x"),
        (_, Some((a, b)), _) if a == y => (zero, b, "(x - y) - x is -y"),
        _ => return None,
    };
    if right == zero {
        return combiner.replace(node, left, because!("{} is {}: {}", node, left, law));
    }
    combiner.simplify(node, NewNode::binary(Op::Sub, ty, left, right), law)
}

/// `(x op a) op b` is `x op (a op b)`, for the opcodes that associate.
pub fn gather_constants(combiner: &mut Combiner, node: NodeId) -> Option<()> {
    let (op, ty, inner, b) = combiner.parts(node)?;
    let (x, a) = combiner.binary(inner, op)?;
    let both = eval::fold(op, Detail::None, ty, &[a.constant()?, b.constant()?])?;
    let is_true_sum = op == Op::Add && a.signed()?.checked_add(b.signed()?) == Value::from(both).signed();
    let promised = combiner.editor.flags(node) & combiner.editor.flags(inner.node()?) & Flags::NSW;
    let new = NewNode::binary(op, ty, x, both).flags(if is_true_sum { promised } else { Flags::empty() });
    let reason = because!("`{}` with {} and then {} is one `{}` with {}", op, a, b, op, both);
    combiner.replace_with(node, inner.node(), new, reason)
}

/// The same where a constant is subtracted from.
pub fn gather_across_subtraction(combiner: &mut Combiner, node: NodeId) -> Option<()> {
    let (op, ty, left, right) = combiner.parts(node)?;
    let subtracted_from = |value: Value| combiner.binary(value, Op::Sub).and_then(|(a, x)| Some((a.signed()?, x)));
    let minus = |constant: i64, x: Value| NewNode::binary(Op::Sub, ty, Value::int(ty, constant), x);
    let (new, law) = if op == Op::Add {
        let (b, (a, x)) = (right.signed()?, subtracted_from(left)?);
        (minus(a.wrapping_add(b), x), "(a - x) + b is (a + b) - x")
    } else if let Some((b, x)) = subtracted_from(right) {
        let difference = Value::int(ty, left.signed()?.wrapping_sub(b));
        (NewNode::binary(Op::Add, ty, x, difference), "a - (b - x) is x + (a - b)")
    } else {
        let (a, (x, b)) = (left.signed()?, combiner.with_constant(right, Op::Add)?);
        (minus(a.wrapping_sub(b), x), "a - (x + b) is (a - b) - x")
    };
    combiner.simplify(node, new, law)
}

/// `value` as something times a constant, if it is a product, a left shift or a negation.
fn scaled(combiner: &Combiner, value: Value) -> Option<(Value, i64)> {
    let shifted = || combiner.shift(value, Op::Shl).map(|(x, by)| (x, 1 << by));
    let negated = || combiner.binary(value, Op::Sub).filter(|it| it.0.signed() == Some(0)).map(|it| (it.1, -1));
    combiner.with_constant(value, Op::Mul).or_else(shifted).or_else(negated)
}

pub fn gather_factors(combiner: &mut Combiner, node: NodeId) -> Option<()> {
    let ty = combiner.parts(node)?.1;
    let (inner, b) = scaled(combiner, node.into())?;
    let (x, a) = scaled(combiner, inner)?;
    let both = Value::int(ty, a.wrapping_mul(b));
    // A negated shift is cheaper than a multiplication, and a factor that others need is computed anyway.
    if !both.unsigned()?.is_power_of_two() && (a == -1 || b == -1 || !combiner.is_single_use(inner)) {
        return None;
    }
    let reason = because!("{} multiplies {} by {} and then by {}, which is by {}", node, x, a, b, both);
    combiner.replace_with(node, inner.node(), NewNode::binary(Op::Mul, ty, x, both), reason)
}

/// `x * z + y * z` is `(x + y) * z`.
pub fn factor_out(combiner: &mut Combiner, node: NodeId) -> Option<()> {
    let (op, ty, left, right) = combiner.parts(node)?;
    let ((a, b), (c, d)) = (combiner.binary(left, Op::Mul)?, combiner.binary(right, Op::Mul)?);
    let orders = [(a, b, c, d), (a, b, d, c), (b, a, c, d), (b, a, d, c)];
    let (x, shared, y, _) = orders.into_iter().find(|order| order.1 == order.3)?;
    (combiner.is_single_use(left) && combiner.is_single_use(right)).then_some(())?;
    let reason = because!("{} and {} both multiply by {}, which {} can do once", left, right, shared, node);
    combiner.build(node, reason, |make| NewNode::binary(Op::Mul, ty, make(NewNode::binary(op, ty, x, y)), shared))
}

pub fn reduce_strength(combiner: &mut Combiner, node: NodeId) -> Option<()> {
    let (op, ty, x, y) = combiner.parts(node)?;
    let (signed, unsigned) = (y.signed()?, y.unsigned()?);
    let with = |op: Op, constant: i64| NewNode::binary(op, ty, x, Value::int(ty, constant));
    let (log2, flags) = (i64::from(unsigned.trailing_zeros()), combiner.editor.flags(node));
    // The least number is its own negative, and as a factor it is no shift of a positive 1.
    let nsw = if unsigned == 1 << (ty.int_bits()? - 1) { Flags::empty() } else { flags & Flags::NSW };
    let (new, law) = match op {
        Op::Sub => (with(Op::Add, signed.wrapping_neg()).flags(nsw), "subtracting a constant is adding its negative"),
        Op::Mul | Op::SDiv if signed == -1 => {
            (NewNode::binary(Op::Sub, ty, Value::int(ty, 0), x), "multiplying or dividing by -1 is negating")
        }
        _ if !unsigned.is_power_of_two() => return None,
        Op::Mul => (with(Op::Shl, log2).flags(nsw), "multiplying by a power of two is shifting left"),
        Op::SDiv if flags.contains(Flags::EXACT) && signed > 0 => {
            (with(Op::AShr, log2).flags(Flags::EXACT), "exact division by a power of two is shifting right")
        }
        Op::UDiv => (with(Op::LShr, log2), "unsigned division by a power of two is shifting right"),
        Op::URem => (with(Op::And, signed.wrapping_sub(1)), "the unsigned remainder by a power of two is a mask"),
        _ => return None,
    };
    combiner.simplify(node, new, law)
}
