//! Patterns that set the flags and act on them.

use super::matcher::{Matcher, immediate, word};
use crate::arm::encoding;
use crate::arm::instr::{Instr, constant};
use crate::ir::Op::*;
use crate::ir::{Condition, Detail, FloatPredicate, IntPredicate, NodeId, Op, Type, Value};

pub fn branch(m: &mut Matcher) -> Option<Instr> {
    let (flags, condition) = test(m, m.graph.condition(m.root)?);
    Some(m.instr(ArmB).with(flags).with(m.input(1)).with(m.input(2)).when(condition))
}

/// The result takes over the register of one choice, and the other is moved in. An immediate needs no register to be
/// moved from, and a phi's register is likely to be where the result goes next.
pub fn select(m: &mut Matcher) -> Option<Instr> {
    let (flags, condition) = test(m, m.input(0));
    let keenness_to_stay = |choice: Value| match word(choice).and_then(immediate) {
        Some(_) => 0,
        None => 1 + u8::from(m.graph.made_by(choice, Phi).is_some()),
    };
    let (kept, moved, condition) = match (m.input(1), m.input(2)) {
        (yes, no) if keenness_to_stay(yes) > keenness_to_stay(no) => (yes, no, condition.negated()),
        (yes, no) => (no, yes, condition),
    };
    Some(m.instr(ArmMovIf).with(m.register(kept)).with(m.register_or_immediate(moved)).with(flags).when(condition))
}

pub fn value(m: &mut Matcher) -> Option<Instr> {
    let (flags, condition) = test(m, m.root.into());
    Some(m.instr(ArmMovIf).with(constant(0)).with(Value::i32(1)).with(flags).when(condition))
}

/// Only 0 has 32 leading zeros.
pub fn value_without_flags(m: &mut Matcher) -> Option<Instr> {
    let (x, top_bit) = match (m.graph.detail(m.root), word(m.input(1))?) {
        (Detail::IntCompare(IntPredicate::Slt), 0) => (m.register_input(0), 31),
        (Detail::IntCompare(IntPredicate::Eq), 0) => (m.instr(ArmClz).with(m.register_input(0)).into(), 5),
        _ => return None,
    };
    Some(m.instr(ArmLsr).with(x).with(Value::i32(top_bit)))
}

/// `and` or `or` of two compares: the second overrules the first one's 0 or 1, and needs none of its own.
pub fn both_or_either(m: &mut Matcher) -> Option<Instr> {
    comparison(m, m.input(0))?;
    comparison(m, m.input(1)).filter(|&second| m.graph.has_one_use(second))?;
    let (flags, condition) = test(m, m.input(1));
    let (outcome, condition) = if m.op() == And { (0, condition.negated()) } else { (1, condition) };
    Some(m.instr(ArmMovIf).with(m.input(0)).with(Value::i32(outcome)).with(flags).when(condition))
}

/// A compare of two `i64`s that `legalize-types` has split.
pub fn long_value(m: &mut Matcher) -> Option<Instr> {
    let (flags, condition) = test_long(m, m.root.into())?;
    Some(m.instr(ArmMovIf).with(constant(0)).with(Value::i32(1)).with(flags).when(condition))
}

fn comparison(m: &Matcher, value: Value) -> Option<NodeId> {
    m.graph.made_by(value, ICmp).or(m.graph.made_by(value, FCmp))
}

fn flags(op: Op) -> Instr {
    Instr::new(op, Type::FLAGS)
}

/// Sets the flags so that the returned condition holds exactly when `value` is true.
///
/// Flags do not survive other compares or calls, so each user of a comparison makes it anew, in whatever block it is.
/// `peephole-opt` takes out the repeats.
fn test(m: &mut Matcher, value: Value) -> (Instr, Condition) {
    let Some(compare) = comparison(m, value) else {
        return test_long(m, value).unwrap_or_else(|| test_words(m, IntPredicate::Ne, value, Value::i32(0)));
    };
    m.covered.extend((compare != m.root).then_some(compare));
    let (x, y) = (m.graph.input(compare, 0), m.graph.input(compare, 1));
    match m.graph.detail(compare) {
        Detail::FloatCompare(predicate) => {
            let right = if y.constant().is_some_and(|it| it.is_zero()) { y.into() } else { m.register(y) };
            (flags(ArmVcmp).with(m.register(x)).with(right), float_condition(predicate))
        }
        Detail::IntCompare(predicate) if word(x).is_some() => test_words(m, predicate.swapped(), y, x),
        Detail::IntCompare(predicate) => test_words(m, predicate, x, y),
        _ => unreachable!("a comparison has a predicate"),
    }
}

fn test_words(m: &mut Matcher, predicate: IntPredicate, x: Value, y: Value) -> (Instr, Condition) {
    let condition = int_condition(predicate);
    if matches!(condition, Condition::Eq | Condition::Ne)
        && word(y) == Some(0)
        && let Some((bits, mask)) = m.swallow(x, And)
    {
        let (mask, shift) = m.flexible(mask);
        return (flags(ArmTst).with(m.register(bits)).with(mask).shifted(shift), condition);
    }
    if let Some(negated) = word(y).filter(|&y| !encoding::is_immediate(y)).and_then(|y| immediate(y.wrapping_neg())) {
        return (flags(ArmCmn).with(m.register(x)).with(negated), condition);
    }
    let (right, shift) = m.flexible(y);
    (flags(ArmCmp).with(m.register(x)).with(right).shifted(shift), condition)
}

/// "By the low words if the high words are equal, else by the high words" is a subtraction with a borrow. Its Z flag
/// speaks for the high word alone, so `>` and `<=` swap their operands.
fn test_long(m: &mut Matcher, value: Value) -> Option<(Instr, Condition)> {
    use IntPredicate::*;
    let (graph, choice) = (m.graph, m.graph.made_by(value, Select)?);
    let part = |index: usize| {
        let compare = graph.made_by(graph.input(choice, index), ICmp)?;
        let Detail::IntCompare(predicate) = graph.detail(compare) else { return None };
        Some((compare, predicate, [0, 1].map(|side| graph.input(compare, side))))
    };
    let ((tie, equality, tied), (by_low, low_order, mut low), (by_high, mut order, mut high)) =
        (part(0)?, part(1)?, part(2)?);
    let orders_agree =
        matches!((low_order, order), (Ult, Ult | Slt) | (Ule, Ule | Sle) | (Ugt, Ugt | Sgt) | (Uge, Uge | Sge));
    if equality != Eq || tied != high || !orders_agree {
        return None;
    }
    if matches!(low_order, Ugt | Ule) {
        (order, low, high) = (order.swapped(), [low[1], low[0]], [high[1], high[0]]);
    }
    m.covered.extend([choice, tie, by_low, by_high].into_iter().filter(|&node| node != m.root));
    let subtract = |op: Op, [x, y]: [Value; 2]| flags(op).with(m.register(x)).with(m.register_or_immediate(y));
    Some((subtract(ArmSbcs, high).with(subtract(ArmCmp, low)), int_condition(order)))
}

fn int_condition(predicate: IntPredicate) -> Condition {
    match predicate {
        IntPredicate::Eq => Condition::Eq,
        IntPredicate::Ne => Condition::Ne,
        IntPredicate::Slt => Condition::Lt,
        IntPredicate::Sge => Condition::Ge,
        IntPredicate::Sgt => Condition::Gt,
        IntPredicate::Sle => Condition::Le,
        IntPredicate::Ult => Condition::Lo,
        IntPredicate::Uge => Condition::Hs,
        IntPredicate::Ugt => Condition::Hi,
        IntPredicate::Ule => Condition::Ls,
    }
}

/// `vcmp` sets N for less, Z and C for equal, C for greater, and C and V for unordered.
fn float_condition(predicate: FloatPredicate) -> Condition {
    use FloatPredicate::*;
    match predicate {
        Oeq => Condition::Eq,
        Une => Condition::Ne,
        Ogt => Condition::Gt,
        Ule => Condition::Le,
        Oge => Condition::Ge,
        Ult => Condition::Lt,
        Olt => Condition::Mi,
        Uge => Condition::Pl,
        Ole => Condition::Ls,
        Ugt => Condition::Hi,
        Ord => Condition::Vc,
        Uno => Condition::Vs,
        One | Ueq | True | False => unreachable!("legalize-ops expands `{}`", predicate.name()),
    }
}
