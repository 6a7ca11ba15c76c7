//! The few laws of floating-point arithmetic that change no result, not even the sign of a zero.

use super::Combiner;
use crate::ir::{Const, NewNode, NodeId, Op, Type, Value, because, eval};

fn number(value: Value) -> Option<f64> {
    let Const::Float { ty, bits } = value.constant()? else { return None };
    Some(eval::float_value(ty, bits))
}

pub fn exact_laws(combiner: &mut Combiner, node: NodeId) -> Option<()> {
    let graph = &*combiner.editor;
    let (op, ty, x) = (graph.op(node), graph.ty(node), graph.input(node, 0));
    if op == Op::FNeg {
        let original = combiner.unary(x, Op::FNeg)?;
        return combiner.replace(node, original, because!("{} is {}: the two negations cancel", node, original));
    }
    let y = number(graph.input(node, 1))?;
    // The fraction of a power of two is all zeros. Within these bounds its reciprocal is a normal `float` too.
    let is_power_of_two = y.to_bits() << 12 == 0 && (1e-30..1e30).contains(&y.abs());
    match op {
        Op::FMul | Op::FDiv if y == 1.0 => {
            combiner.replace(node, x, because!("{} is {}: multiplying or dividing by 1 changes nothing", node, x))
        }
        Op::FDiv if is_power_of_two => {
            let product = NewNode::binary(Op::FMul, ty, x, Const::Float { ty, bits: eval::float_bits(ty, 1.0 / y) });
            combiner.simplify(node, product, "a power of two has an exact reciprocal, and multiplying is quicker")
        }
        _ => None,
    }
}

/// A `double` has over twice the digits of a `float`, so one operation on floats rounds the same by way of it.
pub fn narrow(combiner: &mut Combiner, node: NodeId) -> Option<()> {
    let graph = &*combiner.editor;
    let wide = graph.input(node, 0).node().filter(|&it| graph.ty(node) == Type::FLOAT && graph.has_one_use(it))?;
    let op = Some(graph.op(wide)).filter(|&op| op.is_float_binary() && op != Op::FRem)?;
    let as_float = |index: usize| {
        let exact = number(graph.input(wide, index)).filter(|&it| f64::from(it as f32) == it);
        exact.map(|it| Const::f32(it as f32).into()).or(combiner.unary(graph.input(wide, index), Op::FpExt))
    };
    let new = NewNode::binary(op, Type::FLOAT, as_float(0)?, as_float(1)?);
    combiner.replace_with(
        node,
        Some(wide),
        new,
        because!("{} widens floats only for {} to narrow the result", wide, node),
    )
}
