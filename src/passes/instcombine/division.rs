//! Rules for division, which is the dearest arithmetic. Signed division rounds towards zero and a shift rounds down,
//! so much depends on knowing the sign.

use std::iter::successors;

use super::Combiner;
use crate::analysis::Interval;
use crate::ir::{Flags, Graph, NewNode, NodeId, Op, Place, Type, Value, because};

/// How many uses of a dividend are searched for its quotient, and how far apart in a block the two may be.
const MOST_USES: usize = 16;
const MOST_DISTANCE: usize = 64;

pub fn divide_twice(combiner: &mut Combiner, node: NodeId) -> Option<()> {
    let (op, ty, inner, second) = combiner.parts(node)?;
    let ((x, a), b) = (combiner.with_constant(inner, op)?, second.signed()?);
    let both = Interval::exactly(a).without_wrapping(Op::Mul, Interval::exactly(b), ty.int_bits()?)?.least;
    (a > 0 && b > 0).then_some(())?;
    let reason = because!("{} divides {} by {} and then by {}, which is by {}", node, x, a, b, both);
    combiner.replace_with(node, inner.node(), NewNode::binary(op, ty, x, Value::int(ty, both)), reason)
}

pub fn remainder_twice(combiner: &mut Combiner, node: NodeId) -> Option<()> {
    let (op, ty, inner, second) = combiner.parts(node)?;
    let (x, first) = combiner.binary(inner, op)?;
    if first == second {
        return combiner.replace(node, inner, because!("{} is {}, already a remainder by {}", node, inner, first));
    }
    first.signed().zip(second.signed()).filter(|&(a, b)| a > 0 && b > 0 && a % b == 0)?;
    combiner.simplify(node, NewNode::binary(op, ty, x, second), "x % (a * b) % b is x % b")
}

/// `x * 12 / 4` is `x * 3`, with nothing over, if the product does not wrap.
pub fn divide_product(combiner: &mut Combiner, node: NodeId) -> Option<()> {
    let (op, ty, product, divisor) = combiner.parts(node)?;
    let shifted = || combiner.shift(product, Op::Shl).map(|(x, by)| (x, 1 << by));
    let (x, factor) = combiner.with_constant(product, Op::Mul).or_else(shifted)?;
    let divisor = divisor.signed().filter(|&it| it > 0 && factor > 0 && factor % it == 0)?;
    let promise = if matches!(op, Op::SDiv | Op::SRem) { Flags::NSW } else { Flags::NUW };
    if !combiner.editor.flags(product.node()?).contains(promise) {
        combiner.editor.note(node, because!("{} does not cancel against {}, which may wrap round", node, product));
        return None;
    }
    let rest = Value::int(ty, if matches!(op, Op::SDiv | Op::UDiv) { factor / divisor } else { 0 });
    let reason = because!("{} does not wrap, so it is a multiple of {}, by which {} divides", product, divisor, node);
    combiner.replace_with(node, product.node(), NewNode::binary(Op::Mul, ty, x, rest).flags(promise), reason)
}

pub fn by_known_bits(combiner: &mut Combiner, node: NodeId) -> Option<()> {
    let (op, ty, x, y) = combiner.parts(node)?;
    let (dividend, divisor) = (combiner.known(x)?, combiner.known(y).filter(|it| it.possible() != 0)?);
    if matches!(op, Op::SDiv | Op::SRem) {
        (dividend.is_non_negative() && divisor.is_non_negative()).then_some(())?;
        let unsigned = NewNode::binary(if op == Op::SDiv { Op::UDiv } else { Op::URem }, ty, x, y);
        let reason = because!("neither {} nor {} is ever negative, so {} can be unsigned", x, y, node);
        return combiner.replace_with(node, None, unsigned, reason);
    }
    if dividend.possible() < divisor.ones {
        let result = if op == Op::UDiv { Value::int(ty, 0) } else { x };
        return combiner.replace(node, result, because!("{} is {}: {} is always less than {}", node, result, x, y));
    }
    (dividend.width > 32 && (dividend.possible() | divisor.possible()) >> 32 == 0).then_some(())?;
    let reason = because!("{} and {} fit in a word, so {} need not be a long division", x, y, node);
    combiner.build(node, reason, |make| {
        let [x, y] = [x, y].map(|wide| make(NewNode::new(Op::Trunc, Type::I32).operand(wide)));
        NewNode::new(Op::ZExt, ty).operand(make(NewNode::binary(op, Type::I32, x, y)))
    })
}

pub fn by_shifted_one(combiner: &mut Combiner, node: NodeId) -> Option<()> {
    let (op, ty, x, power) = combiner.parts(node).filter(|it| matches!(it.0, Op::UDiv | Op::URem))?;
    let (_, exponent) = combiner.binary(power, Op::Shl).filter(|it| it.0.unsigned() == Some(1))?;
    let reason = because!("{} is a power of two, so {} needs no division", power, node);
    combiner.build(node, reason, |make| match op {
        Op::UDiv => NewNode::binary(Op::LShr, ty, x, exponent),
        _ => NewNode::binary(Op::And, ty, x, make(NewNode::binary(Op::Add, ty, power, Value::int(ty, -1)))),
    })
}

/// `x % y` is `x - x / y * y`, which is cheaper if something needs `x / y` anyway.
pub fn share_quotient(combiner: &mut Combiner, node: NodeId) -> Option<()> {
    let (op, ty, x, y) = combiner.parts(node).filter(|it| !it.3.unsigned().is_some_and(u64::is_power_of_two))?;
    let (graph, divide) = (&*combiner.editor, if op == Op::SRem { Op::SDiv } else { Op::UDiv });
    let is_quotient = |it: NodeId| combiner.binary(it, divide) == Some((x, y)) && graph.flags(it).is_empty();
    let is_near = |it: NodeId| comes_just_before(graph, it, node) || comes_just_before(graph, node, it);
    let quotient = graph
        .uses(x.node().or(y.node())?)
        .take(MOST_USES)
        .map(|it| it.user)
        .find(|&it| is_quotient(it) && is_near(it))?;
    let is_late = comes_just_before(graph, node, quotient);

    combiner.revisit_neighbours(node);
    let reason = because!("{} divides the same numbers, so {} is what that leaves over", quotient, node);
    let mut rewrite = combiner.editor.rewrite(node, reason);
    if is_late {
        // It traps only where the remainder would have.
        rewrite.move_to(quotient, Place::Before(node));
    }
    let whole = rewrite.create(Place::Before(node), NewNode::binary(Op::Mul, ty, quotient, y));
    rewrite.replace_with(node, NewNode::binary(Op::Sub, ty, x, whole));
    Some(())
}

/// Whether `first` is earlier in the block of `second`, or in the only block that leads there.
fn comes_just_before(graph: &Graph, first: NodeId, second: NodeId) -> bool {
    let (from, to) = (graph.block_of(first), graph.block_of(second));
    if from == to {
        return successors(Some(first), |&it| graph.next(it)).take(MOST_DISTANCE).any(|it| it == second);
    }
    graph.only_edge_into(to).is_some_and(|edge| graph.block_of(edge.user) == from)
}
