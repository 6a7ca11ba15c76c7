//! Rules for casts.

use super::Combiner;
use crate::analysis::Interval;
use crate::ir::{NewNode, NodeId, Op, Type, Value, because, truncate};

pub fn cast_twice(combiner: &mut Combiner, node: NodeId) -> Option<()> {
    use Op::*;
    let graph = &*combiner.editor;
    let (op, ty, source) = (graph.op(node), graph.ty(node), graph.input(node, 0));
    if graph.value_type(source) == ty {
        return combiner.replace(node, source, because!("{} casts {} to the type that it has", node, source));
    }
    let inner = source.node().filter(|&inner| graph.op(inner).is_cast())?;
    let original = graph.input(inner, 0);
    let from = graph.value_type(original);
    let once = match (graph.op(inner), op) {
        (ZExt | SExt, Trunc) | (FpExt, FpTrunc) if from == ty => {
            return combiner.replace(node, original, because!("{} narrows {} back to {}", node, inner, original));
        }
        (first @ (ZExt | SExt), Trunc) if from.int_bits()? < ty.int_bits()? => first,
        (ZExt | SExt | Trunc, Trunc) => Trunc,
        (first @ ZExt, ZExt | SExt) | (first @ SExt, SExt) => first,
        _ => return None,
    };
    let reason = because!("{} and {} cast {} twice, where once will do", inner, node, original);
    combiner.replace_with(node, Some(inner), NewNode::new(once, ty).operand(original), reason)
}

/// A value is cut, and then widened to the type that it had.
pub fn widen_again(combiner: &mut Combiner, node: NodeId) -> Option<()> {
    let graph = &*combiner.editor;
    let (ty, cut) = (graph.ty(node), graph.input(node, 0));
    let x = combiner.unary(cut, Op::Trunc).filter(|&x| graph.value_type(x) == ty)?;
    let kept = graph.value_type(cut).int_bits()?;
    if graph.op(node) == Op::ZExt {
        let mask = NewNode::binary(Op::And, ty, x, Value::int(ty, truncate(u64::MAX, kept) as i64));
        return combiner.simplify(node, mask, "cutting bits off and putting zeros back is masking");
    }
    Interval::full(kept).covers(combiner.known(x)?.interval()).then_some(())?;
    combiner.replace(node, x, because!("{} is {}, which is small enough to lose nothing in {}", node, x, cut))
}

/// The low word of a sum, a product or a mask depends only on the low words of its operands.
pub fn narrow_arithmetic(combiner: &mut Combiner, node: NodeId) -> Option<()> {
    let wide = combiner.editor.input(node, 0);
    let (op, _, x, y) = combiner.parts(wide.node()?).filter(|it| it.0.commutes() || it.0 == Op::Sub)?;
    let is_free = |value: Value| {
        value.signed().is_some() || combiner.unary(value, Op::ZExt).or(combiner.unary(value, Op::SExt)).is_some()
    };
    (combiner.editor.ty(node) == Type::I32 && combiner.is_single_use(wide) && (is_free(x) || is_free(y)))
        .then_some(())?;
    let reason = because!("{} keeps only the low word of {}, so that can work on words", node, wide);
    combiner.build(node, reason, |make| {
        let [x, y] = [x, y].map(|value| match value.signed() {
            Some(constant) => Value::int(Type::I32, constant),
            None => make(NewNode::new(Op::Trunc, Type::I32).operand(value)),
        });
        NewNode::binary(op, Type::I32, x, y)
    })
}
