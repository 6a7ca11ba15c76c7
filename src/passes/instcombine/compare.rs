//! Rules for comparisons and for the logic that joins them.

use super::Combiner;
use crate::analysis::Interval;
use crate::ir::{Const, Detail, Flags, IntPredicate, NewNode, NodeId, Op, Type, Value, because, truncate};
use crate::passes::conjunction::Conjunction;

fn parts(combiner: &Combiner, node: NodeId) -> Option<(IntPredicate, Value, Value)> {
    let Detail::IntCompare(predicate) = combiner.editor.detail(node) else { return None };
    let (x, y) = combiner.binary(node, Op::ICmp).filter(|_| combiner.editor.ty(node) == Type::I1)?;
    Some((predicate, x, y))
}

pub fn decide(combiner: &mut Combiner, node: NodeId) -> Option<()> {
    let (predicate, x, y) = parts(combiner, node)?;
    if x == y {
        let result = Const::bool(predicate.holds(1, 0, 0));
        return combiner.replace(node, result, because!("{} is {}: it compares {} with itself", node, result, x));
    }
    let right = combiner.known(y).filter(|it| it.zeros | it.ones != 0)?;
    let left = combiner.known(x)?;
    let differs = predicate.is_equality() && left.ones & right.zeros | left.zeros & right.ones != 0;
    let by_size = left.interval().compare(predicate, right.interval(), left.width);
    let result = Const::bool(by_size.or(differs.then_some(predicate == IntPredicate::Ne))?);
    combiner.replace(node, result, because!("{} is {} for any bits that {} and {} can have", node, result, x, y))
}

/// Front ends widen a condition to an int, only to compare it with 0 again.
pub fn test_of_condition(combiner: &mut Combiner, node: NodeId) -> Option<()> {
    let (predicate, x, y) = parts(combiner, node)?;
    let condition = combiner.unary(x, Op::ZExt).unwrap_or(x);
    let width =
        combiner.editor.value_type(x).int_bits().filter(|_| combiner.editor.value_type(condition) == Type::I1)?;
    let constant = y.unsigned()?;
    match [0, 1].map(|bit| predicate.holds(width, bit, constant)) {
        [false, true] => {
            combiner.replace(node, condition, because!("{} only asks whether {} is true", node, condition))
        }
        [true, false] => {
            let not = NewNode::binary(Op::Xor, Type::I1, condition, Const::bool(true));
            combiner.replace_with(node, x.node(), not, because!("{} only asks whether {} is false", node, condition))
        }
        _ => None,
    }
}

/// Moves what is done to the left side over to the constant on the right.
pub fn undo_arithmetic(combiner: &mut Combiner, node: NodeId) -> Option<()> {
    let (predicate, left, right) = parts(combiner, node)?;
    let (c, inner) = (right.signed()?, left.node()?);
    let (op, ty, x, y) = combiner.parts(inner).filter(|_| combiner.is_single_use(left))?;
    let is_ordered = predicate.is_signed() && combiner.editor.flags(inner).contains(Flags::NSW);
    let is_equality = predicate.is_equality();
    let (x, y, law) = match (op, x.signed(), y.signed()) {
        (Op::Add, _, Some(a)) if is_equality => (x, Value::int(ty, c.wrapping_sub(a)), "x + a == c when x == c - a"),
        (Op::Add, _, Some(a)) if is_ordered => {
            let moved = Interval::exactly(c).without_wrapping(Op::Sub, Interval::exactly(a), ty.int_bits()?)?;
            (x, Value::int(ty, moved.least), "x + a does not wrap, so it stands to c as x does to c - a")
        }
        (Op::Xor, _, Some(a)) if is_equality => (x, Value::int(ty, c ^ a), "x ^ a == c when x == c ^ a"),
        (Op::Sub, Some(a), _) if is_equality => (y, Value::int(ty, a.wrapping_sub(c)), "a - x == c when x == a - c"),
        (Op::Sub | Op::Xor, ..) if is_equality && c == 0 => (x, y, "two numbers differ by 0 when they are equal"),
        (Op::Sub, ..) if is_ordered && c == 0 => (x, y, "x - y does not wrap, so it stands to 0 as x does to y"),
        _ => return None,
    };
    combiner.simplify(node, NewNode::icmp(predicate, x, y), law)
}

/// A signed remainder by a power of two has the sign of the dividend and, if that is positive, its low bits.
pub fn test_of_remainder(combiner: &mut Combiner, node: NodeId) -> Option<()> {
    let (predicate, remainder, y) = parts(combiner, node).filter(|it| it.0.is_equality())?;
    let (x, divisor) = combiner.with_constant(remainder, Op::SRem)?;
    let wanted = y.signed().filter(|&it| (0..divisor).contains(&it) && divisor.count_ones() == 1)?;
    let ty = combiner.editor.value_type(x);
    let sign = if wanted == 0 { 0 } else { 1 << (ty.int_bits()? - 1) };
    (wanted == 0 || combiner.is_single_use(remainder)).then_some(())?;
    let bits = if wanted == 0 { "low bits" } else { "low bits and the sign" };
    let reason = because!("whether {} is {} depends only on the {} of {}", remainder, y, bits, x);
    combiner.build(node, reason, |make| {
        let masked = make(NewNode::binary(Op::And, ty, x, Value::int(ty, sign | (divisor - 1))));
        NewNode::icmp(predicate, masked, y)
    })
}

/// `x / 10 > 3` is `x > 39`: a quotient never falls as the dividend grows.
pub fn test_of_quotient(combiner: &mut Combiner, node: NodeId) -> Option<()> {
    let (predicate, quotient, y) = parts(combiner, node).filter(|it| it.0.is_signed())?;
    let (x, divisor) = combiner.with_constant(quotient, Op::SDiv).filter(|it| it.1 > 0)?;
    let (wanted, ty) = (y.signed().filter(|_| combiner.is_single_use(quotient))?, combiner.editor.value_type(x));
    // The least and the greatest dividend that give this quotient. Division rounds towards zero.
    let product = wanted.checked_mul(divisor)?;
    let bound = match predicate {
        IntPredicate::Slt | IntPredicate::Sge => product.checked_sub(if wanted <= 0 { divisor - 1 } else { 0 })?,
        _ => product.checked_add(if wanted >= 0 { divisor - 1 } else { 0 })?,
    };
    let constant = Some(Value::int(ty, bound)).filter(|it| it.signed() == Some(bound))?;
    combiner.simplify(node, NewNode::icmp(predicate, x, constant), "a bound on a quotient is a bound on the dividend")
}

/// `x & 4 == 4` is `x & 4 != 0`, which needs no second constant.
pub fn test_of_bit(combiner: &mut Combiner, node: NodeId) -> Option<()> {
    let (predicate, masked, bit) = parts(combiner, node).filter(|it| it.0.is_equality())?;
    combiner.binary(masked, Op::And).filter(|it| it.1 == bit && bit.unsigned().is_some_and(u64::is_power_of_two))?;
    let zero = Value::int(combiner.editor.value_type(bit), 0);
    combiner.simplify(node, NewNode::icmp(predicate.negated(), masked, zero), "a single bit is set when it is not 0")
}

/// Two widened words compare as the words do. Narrower ones are left wide, as ARM would have to widen them again.
pub fn narrow(combiner: &mut Combiner, node: NodeId) -> Option<()> {
    let (predicate, left, right) = parts(combiner, node)?;
    let op = if combiner.unary(left, Op::SExt).is_some() { Op::SExt } else { Op::ZExt };
    let is_word = |&value: &Value| combiner.editor.value_type(value) == Type::I32;
    let x = combiner.unary(left, op).filter(|it| is_word(it) && (op == Op::SExt || !predicate.is_signed()))?;
    let fits = |&c: &i64| if op == Op::SExt { i32::try_from(c).is_ok() } else { truncate(c as u64, 32) == c as u64 };
    let constant = right.signed().filter(fits).map(|c| Value::int(Type::I32, c));
    let y = constant.or(combiner.unary(right, op).filter(is_word))?;
    combiner.simplify(node, NewNode::icmp(predicate, x, y), "widening both sides changes no comparison")
}

/// Two comparisons under an `and`, an `or`, or a `select` that acts as one.
pub fn join(combiner: &mut Combiner, node: NodeId) -> Option<()> {
    let graph = &*combiner.editor;
    let input = |index: usize| graph.input(node, index);
    let (is_and, second) = match graph.op(node) {
        _ if graph.ty(node) != Type::I1 => return None,
        Op::Select if input(2).unsigned() == Some(0) => (true, input(1)),
        Op::Select if input(1).unsigned() == Some(1) => (false, input(2)),
        Op::Select => return None,
        op => (op == Op::And, input(1)),
    };
    // `a || b` is `!(!a && !b)`.
    let (first, both) = (input(0), Conjunction::of(graph, (input(0), is_and), (second, is_and))?);
    let reason = because!("{} and {} test the same thing, and one comparison can do for both", first, second);
    combiner.build(node, reason, |make| both.test(is_and, make))
}

pub fn negate(combiner: &mut Combiner, node: NodeId) -> Option<()> {
    let (compared, _) = combiner.binary(node, Op::Xor).filter(|&(_, mask)| mask == Const::bool(true).into())?;
    let (graph, compare) = (&*combiner.editor, compared.node()?);
    let opposite = match graph.detail(compare) {
        Detail::IntCompare(it) => NewNode::icmp(it.negated(), graph.input(compare, 0), graph.input(compare, 1)),
        Detail::FloatCompare(it) => NewNode::fcmp(it.negated(), graph.input(compare, 0), graph.input(compare, 1)),
        _ => return None,
    };
    let reason = because!("{} negates {}, so it is the opposite comparison", node, compare);
    combiner.replace_with(node, Some(compare), opposite, reason)
}
