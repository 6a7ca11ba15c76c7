//! Rules for shifts and masks.

use super::Combiner;
use crate::ir::{Flags, NewNode, NodeId, Op, Type, Value, because, truncate};

pub fn shift_twice(combiner: &mut Combiner, node: NodeId) -> Option<()> {
    let (op, ty, ..) = combiner.parts(node)?;
    let (inner, second) = combiner.shift(node.into(), op)?;
    let (x, first) = combiner.shift(inner, op)?;
    let (both, widest) = (first + second, i64::from(ty.int_bits()?) - 1);
    if op == Op::LShr && both > widest {
        return combiner.replace(node, Value::int(ty, 0), because!("{} and {} shift out every bit", inner, node));
    }
    let reason = because!("{} shifts {} by {} and then by {}, which is one shift", node, x, first, second);
    combiner.replace_with(node, inner.node(), NewNode::binary(op, ty, x, Value::int(ty, both.min(widest))), reason)
}

/// A shift that undoes another only clears the bits that fell off.
pub fn shift_back(combiner: &mut Combiner, node: NodeId) -> Option<()> {
    let (op, ty, ..) = combiner.parts(node)?;
    let (inner, by) = combiner.shift(node.into(), op)?;
    let (opposites, lossless): (&[Op], _) = match op {
        Op::Shl => (&[Op::LShr, Op::AShr], Flags::EXACT),
        Op::LShr => (&[Op::Shl], Flags::NUW),
        _ => (&[Op::Shl], Flags::NSW),
    };
    let (x, _) = opposites.iter().find_map(|&opposite| combiner.shift(inner, opposite)).filter(|it| it.1 == by)?;
    if combiner.editor.flags(inner.node()?).contains(lossless) {
        return combiner.replace(node, x, because!("{} is {}: it undoes {}, which loses no bit", node, x, inner));
    }
    let mask = match op {
        Op::Shl => -1 << by,
        Op::LShr => (truncate(u64::MAX, ty.int_bits()?) >> by) as i64,
        _ => return None,
    };
    combiner.simplify(node, NewNode::binary(Op::And, ty, x, Value::int(ty, mask)), "shifting there and back is masking")
}

/// One operand is also an operand of the other.
pub fn absorb(combiner: &mut Combiner, node: NodeId) -> Option<()> {
    let (op, _, left, right) = combiner.parts(node)?;
    let (result, law) = [(left, right), (right, left)].into_iter().find_map(|(x, other)| {
        let (inner, _, a, b) = combiner.parts(other.node()?).filter(|it| it.2 == x || it.3 == x)?;
        match (op, inner) {
            (Op::Xor, Op::Xor) => Some((if a == x { b } else { a }, "x ^ (x ^ y) is y")),
            (Op::And, Op::Or) | (Op::Or, Op::And) => Some((x, "x & (x | y) and x | (x & y) are x")),
            (Op::And, Op::And) | (Op::Or, Op::Or) => Some((other, "the same mask again changes nothing")),
            _ => None,
        }
    })?;
    combiner.replace(node, result, because!("{} is {}: {}", node, result, law))
}

pub fn by_known_bits(combiner: &mut Combiner, node: NodeId) -> Option<()> {
    let (op, ty, x, y) = combiner.parts(node)?;
    let (left, right) = (combiner.known(x)?, combiner.known(y)?);
    let result = left.apply(op, right);
    if result.possible() == result.ones {
        let constant = Value::int(ty, result.ones as i64);
        return combiner.replace(node, constant, because!("{} is {} for any bits that {} can have", node, constant, x));
    }
    let is_idle = match op {
        Op::And => left.possible() & !right.ones == 0,
        Op::Or => right.possible() & !left.ones == 0,
        Op::AShr if left.is_non_negative() => {
            let reason = because!("{} is never negative, so {} shifts in zeros", x, node);
            return combiner.replace_with(node, None, NewNode::binary(Op::LShr, ty, x, y), reason);
        }
        _ => false,
    };
    is_idle.then(|| combiner.replace(node, x, because!("{} is {}: {} changes no bit that it can have", node, x, y)))?
}

/// Logic on widened conditions is logic on the conditions.
pub fn narrow_logic(combiner: &mut Combiner, node: NodeId) -> Option<()> {
    let (op, ty, left, right) = combiner.parts(node)?;
    let condition = |value: Value| {
        let source = combiner.unary(value, Op::ZExt)?;
        (combiner.editor.value_type(source) == Type::I1 && combiner.is_single_use(value)).then_some(source)
    };
    let (x, y) =
        (condition(left)?, if right.unsigned() == Some(1) { Value::int(Type::I1, 1) } else { condition(right)? });
    let reason = because!("{} works on conditions, so it can do that before they are widened", node);
    combiner.build(node, reason, |make| NewNode::new(Op::ZExt, ty).operand(make(NewNode::binary(op, Type::I1, x, y))))
}
