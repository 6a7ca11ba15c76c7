//! Rules for comparisons and for what uses them.

use super::Combiner;
use crate::ir::{Const, Detail, IntPredicate, NewNode, NodeId, Op, Type, because};

pub fn simplify_icmp(combiner: &mut Combiner, node: NodeId) -> Option<()> {
    let Detail::IntCompare(predicate) = combiner.editor.detail(node) else { return None };
    let (x, y) = combiner.binary(node, Op::ICmp).filter(|_| combiner.editor.ty(node) == Type::I1)?;
    if x == y {
        let result = Const::bool(predicate.holds(1, 0, 0));
        return combiner.replace(node, result, because!("{} is {}: it compares {} with itself", node, result, x));
    }
    // Front ends widen a condition to an int, only to compare it with 0 again.
    let condition = combiner.editor.input(combiner.editor.made_by(x, Op::ZExt)?, 0);
    if combiner.editor.value_type(condition) != Type::I1 {
        return None;
    }
    match (predicate, y.signed()?) {
        (IntPredicate::Ne, 0) | (IntPredicate::Eq, 1) => {
            combiner.replace(node, condition, because!("{} only asks whether {} is true", node, condition))
        }
        (IntPredicate::Eq, 0) | (IntPredicate::Ne, 1) => {
            let not = NewNode::binary(Op::Xor, Type::I1, condition, Const::bool(true));
            combiner.replace_with(node, x.node(), not, because!("{} only asks whether {} is false", node, condition))
        }
        _ => None,
    }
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

pub fn simplify_select(combiner: &mut Combiner, node: NodeId) -> Option<()> {
    let graph = &*combiner.editor;
    graph.made_by(node.into(), Op::Select)?;
    let (ty, [condition, if_true, if_false]) = (graph.ty(node), [0, 1, 2].map(|index| graph.input(node, index)));
    if let Some(bit) = condition.unsigned() {
        let chosen = if bit == 1 { if_true } else { if_false };
        return combiner.replace(node, chosen, because!("{} is {}: its condition is {}", node, chosen, condition));
    }
    if if_true == if_false {
        return combiner.replace(node, if_true, because!("{} is {} either way", node, if_true));
    }
    if (if_true.unsigned()?, if_false.unsigned()?) != (1, 0) {
        return None;
    }
    let reason = because!("{} is 1 when {} is true and 0 when not, so it is that bit", node, condition);
    if ty == Type::I1 {
        return combiner.replace(node, condition, reason);
    }
    combiner.replace_with(node, None, NewNode::new(Op::ZExt, ty).operand(condition), reason)
}
