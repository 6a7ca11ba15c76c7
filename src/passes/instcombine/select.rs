//! Rules for `select`. The arm that is not chosen may be poison, so none makes a `select` into an `and` or an `or`.

use super::Combiner;
use crate::ir::{Const, Detail, IntPredicate, NewNode, NodeId, Op, Type, Value, because};

fn parts(combiner: &Combiner, node: NodeId) -> (Type, [Value; 3]) {
    (combiner.editor.ty(node), [0, 1, 2].map(|index| combiner.editor.input(node, index)))
}

pub fn decide(combiner: &mut Combiner, node: NodeId) -> Option<()> {
    let (ty, [condition, if_true, if_false]) = parts(combiner, node);
    if let Some(bit) = condition.unsigned() {
        let chosen = if bit == 1 { if_true } else { if_false };
        return combiner.replace(node, chosen, because!("{} is {}: its condition is {}", node, chosen, condition));
    }
    // Equal pointers may still belong to different objects.
    let compared = combiner.binary(condition, Op::ICmp).filter(|_| ty.is_int());
    let compares_arms = compared.is_some_and(|it| it == (if_true, if_false) || it == (if_false, if_true));
    let result = match condition.node().map(|it| combiner.editor.detail(it)) {
        _ if if_true == if_false => if_true,
        Some(Detail::IntCompare(IntPredicate::Eq)) if compares_arms => if_false,
        Some(Detail::IntCompare(IntPredicate::Ne)) if compares_arms => if_true,
        _ => return None,
    };
    combiner.replace(node, result, because!("{} is {} either way", node, result))
}

pub fn of_bits(combiner: &mut Combiner, node: NodeId) -> Option<()> {
    let (ty, [condition, if_true, if_false]) = parts(combiner, node);
    let not = NewNode::binary(Op::Xor, Type::I1, condition, Const::bool(true));
    let reason = |when: &'static str| because!("{} is 1 when {} is {} and 0 when not", node, condition, when);
    match (if_true.unsigned()?, if_false.unsigned()?, ty) {
        (1, 0, Type::I1) => combiner.replace(node, condition, reason("true")),
        (1, 0, _) => combiner.replace_with(node, None, NewNode::new(Op::ZExt, ty).operand(condition), reason("true")),
        (0, 1, Type::I1) => combiner.replace_with(node, None, not, reason("false")),
        (0, 1, _) => combiner.build(node, reason("false"), |make| NewNode::new(Op::ZExt, ty).operand(make(not))),
        _ => None,
    }
}

pub fn of_negation(combiner: &mut Combiner, node: NodeId) -> Option<()> {
    let (ty, [condition, if_true, if_false]) = parts(combiner, node);
    let (opposite, _) = combiner.with_constant(condition, Op::Xor).filter(|it| it.1 == -1)?;
    let swapped = NewNode::new(Op::Select, ty).operands([opposite, if_false, if_true]);
    combiner.simplify(node, swapped, "swapping the choices negates the condition")
}

pub fn nested(combiner: &mut Combiner, node: NodeId) -> Option<()> {
    let (ty, old) = parts(combiner, node);
    let inner = |arm: usize| {
        let select = combiner.editor.made_by(old[arm], Op::Select).map(|it| parts(combiner, it).1);
        select.filter(|it| it[0] == old[0]).map_or(old[arm], |it| it[arm])
    };
    let new = Some([old[0], inner(1), inner(2)]).filter(|&new| new != old)?;
    combiner.simplify(node, NewNode::new(Op::Select, ty).operands(new), "within a choice, its condition is known")
}

/// `c ? x + a : x + b` is `x + (c ? a : b)`. Two constants stay where they are, since they cost nothing there.
pub fn of_like_arms(combiner: &mut Combiner, node: NodeId) -> Option<()> {
    let (ty, [condition, if_true, if_false]) = parts(combiner, node);
    let (op, _, a, b) = combiner.parts(if_true.node()?).filter(|it| !it.0.is_division())?;
    let (c, d) = combiner.binary(if_false, op)?;
    let differing = if a == c { [b, d] } else { Some([a, c]).filter(|_| b == d)? };
    differing.iter().find_map(|it| it.node())?;
    (combiner.is_single_use(if_true) && combiner.is_single_use(if_false)).then_some(())?;
    let reason = because!("{} and {} differ in one operand, so {} need only choose that", if_true, if_false, node);
    combiner.build(node, reason, |make| {
        let chosen = make(NewNode::new(Op::Select, ty).operand(condition).operands(differing));
        if a == c { NewNode::binary(op, ty, a, chosen) } else { NewNode::binary(op, ty, chosen, b) }
    })
}
