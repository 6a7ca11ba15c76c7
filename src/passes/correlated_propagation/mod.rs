//! Correlated propagation: below a branch its condition is known, which bounds the values that it tested, and those
//! computed from them. The bounds decide later comparisons and make divisions cheaper. Keeps the CFG.

mod solve;

use crate::analysis::{Analyses, Interval, PathFacts};
use crate::ir::{Detail, Editor, Flags, Graph, IntPredicate, NewNode, NodeId, Op, Place, Value, because};

pub fn run(editor: &mut Editor, analyses: &mut Analyses) {
    let is_customer = |op: Op| op.is_division() || matches!(op, Op::ICmp | Op::Switch | Op::Select | Op::Br);
    if !editor.body(analyses.function()).any(|node| is_customer(editor.op(node)) && editor.operand_count(node) > 1) {
        return;
    }
    let (cfg, dominators) = (analyses.cfg(editor), analyses.dominators(editor));
    // Users go first, so that each finding still meets the operands of which it speaks.
    for (node, finding) in solve::solve(editor, &cfg, &dominators).into_iter().rev() {
        apply(editor, node, finding);
    }
}

/// What the facts at an instruction allow.
enum Finding {
    /// An earlier comparison of the same operands settles it.
    Implied(bool, NodeId),
    /// It has this result, given the interval of its first operand.
    Constant(i64, Interval),
    KnownOperand(usize, i64),
    NeverWraps,
    /// A remainder whose dividend is less than the divisor, or less than twice that.
    BelowDivisor,
    BelowTwiceDivisor,
    Unsigned,
    MayBeNegative,
}

/// `result` is the interval of `node` itself.
fn examine(graph: &Graph, facts: &PathFacts, node: NodeId, result: Option<Interval>) -> Option<Finding> {
    let op = graph.op(node);
    let input = |index: usize| facts.interval(graph, graph.input(node, index));
    if let Some(constant) = result.and_then(Interval::only) {
        if let Detail::IntCompare(predicate) = graph.detail(node)
            && let Some((holds, earlier)) = facts.implied(predicate, graph.input(node, 0), graph.input(node, 1))
        {
            return Some(Finding::Implied(holds, earlier));
        }
        return Some(Finding::Constant(constant, input(0).or(result)?));
    }
    if op.is_division() {
        let (dividend, divisor) = (input(0)?, input(1)?);
        let is_remainder = matches!(op, Op::SRem | Op::URem);
        let is_by_power_of_two = divisor.only().is_some_and(|it| it > 0 && it.count_ones() == 1);
        let is_signed = matches!(op, Op::SDiv | Op::SRem);
        return match () {
            _ if dividend.least < 0 => (is_signed && is_by_power_of_two).then_some(Finding::MayBeNegative),
            _ if divisor.least < 0 || divisor.most == 0 => None,
            _ if is_remainder && dividend.most < divisor.least => Some(Finding::BelowDivisor),
            _ if is_remainder && dividend.most / 2 < divisor.least && !is_by_power_of_two => {
                Some(Finding::BelowTwiceDivisor)
            }
            _ => is_signed.then_some(Finding::Unsigned),
        };
    }
    if op == Op::Add && !graph.flags(node).contains(Flags::NSW) {
        let fits = input(0)?.without_wrapping(op, input(1)?, graph.ty(node).int_bits()?).is_some();
        if fits && graph.made_by(graph.input(node, 0), Op::Phi).is_some() {
            return Some(Finding::NeverWraps);
        }
    }
    // A store or a call would have to build the constant, where the value is in a register already.
    let gains = op.is_int_binary() || matches!(op, Op::ICmp | Op::Br | Op::Switch | Op::Select);
    let count = if op.is_int_binary() || op == Op::ICmp { 2 } else { usize::from(gains) };
    let mut variables = (0..count).filter(|&index| graph.input(node, index).constant().is_none());
    variables.find_map(|index| Some(Finding::KnownOperand(index, input(index)?.only()?)))
}

fn apply(editor: &mut Editor, node: NodeId, finding: Finding) {
    let (op, ty, x) = (editor.op(node), editor.ty(node), editor.input(node, 0));
    let y = editor.inputs(node).nth(1).unwrap_or(x);
    match finding {
        Finding::Implied(holds, earlier) => {
            let result = Value::int(ty, holds.into());
            let reason =
                because!("{} is {}: the way here is by a branch on {}, which settles it", node, result, earlier);
            editor.rewrite(node, reason).replace(node, result);
        }
        Finding::Constant(number, Interval { least, most }) => {
            let result = Value::int(ty, number);
            let reason = match y.constant() {
                Some(_) if op != Op::Select && editor.value_type(x).is_int() => {
                    because!("{} is {}: here {} is from {} to {}", node, result, x, least, most)
                }
                _ => because!("{} is {} for all the values that its operands can have here", node, result),
            };
            editor.rewrite(node, reason).replace(node, result);
        }
        Finding::KnownOperand(index, number) => {
            let operand = editor.input(node, index);
            let constant = Value::int(editor.value_type(operand), number);
            let reason = because!("on every way to {}, {} is {}", node, operand, constant);
            editor.rewrite(node, reason).set_input(node, index, constant);
        }
        Finding::NeverWraps => {
            let reason = because!("here {} is too far from the end of its type for {} to wrap", x, node);
            editor.rewrite(node, reason).change(node, |traits| traits.flags |= Flags::NSW);
        }
        Finding::BelowDivisor => {
            let reason = because!("{} is {}, which here is not negative and is less than {}", node, x, y);
            editor.rewrite(node, reason).replace(node, x);
        }
        Finding::BelowTwiceDivisor => {
            let reason = because!("here {} is from 0 to less than twice {}, so {} subtracts at most once", x, y, node);
            let mut rewrite = editor.rewrite(node, reason);
            let less = rewrite.create(Place::Before(node), NewNode::binary(Op::Sub, ty, x, y));
            let is_below = rewrite.create(Place::Before(node), NewNode::icmp(IntPredicate::Slt, x, y));
            rewrite.replace_with(node, NewNode::new(Op::Select, ty).operands([is_below.into(), x, less.into()]));
        }
        Finding::Unsigned => {
            let unsigned = NewNode::binary(if op == Op::SDiv { Op::UDiv } else { Op::URem }, ty, x, y);
            let reason = because!("neither {} nor {} is negative here, so {} can be unsigned", x, y, node);
            editor.rewrite(node, reason).replace_with(node, unsigned);
        }
        Finding::MayBeNegative => {
            editor.note(node, because!("{} is no plain shift or mask: {} may be negative here", node, x));
        }
    }
}
