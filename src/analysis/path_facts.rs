//! What the branches along a path say of the values that they test: an interval for each integer, and how the two
//! operands of each comparison stand to each other. Facts are forgotten in the opposite order to that of learning.

use super::Interval;
use crate::ir::{Detail, Flags, Graph, IntPredicate, Map, NodeId, Op, Type, Use, Value};

/// How far into a condition made of `and`, `or` and `not` the comparisons are sought.
const MOST_DEPTH: u32 = 4;

#[derive(Default)]
pub struct PathFacts {
    intervals: Map<NodeId, Interval>,
    relations: Map<(Value, Value), Relation>,
    undo: Vec<Undo>,
}

#[derive(Clone, Copy)]
struct Relation {
    /// Those of `IntPredicate::outcomes` that are still possible.
    outcomes: u8,
    latest_compare: NodeId,
}

enum Undo {
    Interval(NodeId, Option<Interval>),
    Relation((Value, Value), Option<Relation>),
}

impl PathFacts {
    /// A point to which `forget_since` can return.
    pub fn mark(&self) -> usize {
        self.undo.len()
    }

    pub fn forget_since(&mut self, mark: usize) {
        for undo in self.undo.drain(mark..).rev() {
            match undo {
                Undo::Interval(node, Some(old)) => _ = self.intervals.insert(node, old),
                Undo::Interval(node, None) => _ = self.intervals.remove(&node),
                Undo::Relation(pair, Some(old)) => _ = self.relations.insert(pair, old),
                Undo::Relation(pair, None) => _ = self.relations.remove(&pair),
            }
        }
    }

    /// `None` unless `value` is an integer.
    pub fn interval(&self, graph: &Graph, value: Value) -> Option<Interval> {
        let known = match value {
            Value::Node(node) => self.intervals.get(&node).copied(),
            _ => value.signed().map(Interval::exactly),
        };
        known.or_else(|| graph.value_type(value).int_bits().map(Interval::full))
    }

    pub fn set(&mut self, value: Value, interval: Interval) {
        if let Value::Node(node) = value {
            self.undo.push(Undo::Interval(node, self.intervals.insert(node, interval)));
        }
    }

    /// Learns that a terminator has gone by `edge`.
    pub fn follow(&mut self, graph: &Graph, edge: Use) {
        let Some(condition) = graph.condition(edge.user) else { return };
        if graph.op(edge.user) == Op::Br {
            self.learn(graph, condition, edge.index == 1, MOST_DEPTH);
        } else if let Some(case) = graph.input(edge.user, edge.index - 1).signed().filter(|_| edge.index > 1) {
            self.set(condition, Interval::exactly(case));
        }
    }

    fn learn(&mut self, graph: &Graph, condition: Value, is_true: bool, depth: u32) {
        self.set(condition, Interval::exactly(-i64::from(is_true)));
        let Some(node) = condition.node().filter(|_| depth > 0) else { return };
        let input = |index: usize| graph.input(node, index);
        let both = match (graph.op(node), graph.detail(node), is_true) {
            (_, Detail::IntCompare(predicate), _) => {
                return self.learn_comparison(graph, node, if is_true { predicate } else { predicate.negated() });
            }
            (Op::Xor, ..) if input(1).unsigned() == Some(1) => return self.learn(graph, input(0), !is_true, depth - 1),
            (Op::And, _, true) | (Op::Or, _, false) => [0, 1],
            (Op::Select, _, true) if input(2).unsigned() == Some(0) => [0, 1],
            (Op::Select, _, false) if input(1).unsigned() == Some(1) => [0, 2],
            _ => return,
        };
        both.into_iter().for_each(|index| self.learn(graph, input(index), is_true, depth - 1));
    }

    fn learn_comparison(&mut self, graph: &Graph, compare: NodeId, predicate: IntPredicate) {
        let (x, y) = (graph.input(compare, 0), graph.input(compare, 1));
        let (pair, accepted) = in_order(predicate, x, y);
        let old = self.relations.get(&pair).copied();
        let outcomes = old.map_or(accepted, |old| old.outcomes & accepted);
        self.relations.insert(pair, Relation { outcomes, latest_compare: compare });
        self.undo.push(Undo::Relation(pair, old));

        let Some((left, right)) = self.interval(graph, x).zip(self.interval(graph, y)) else { return };
        let width = graph.value_type(x).int_bits().expect("only an integer has an interval");
        for (value, own, predicate, other) in [(x, left, predicate, right), (y, right, predicate.swapped(), left)] {
            let Some(narrowed) = own.satisfying(predicate, other, width).filter(|&it| it != own) else { continue };
            self.set(value, narrowed);
            self.narrow_source(graph, value, narrowed, width);
        }
    }

    /// What bounds `x + c` bounds `x`, as in a range check.
    fn narrow_source(&mut self, graph: &Graph, sum: Value, interval: Interval, width: u32) -> Option<()> {
        let add = graph.made_by(sum, Op::Add)?;
        let (source, added) = (graph.input(add, 0), Interval::exactly(graph.input(add, 1).signed()?));
        let narrowed = interval.without_wrapping(Op::Sub, added, width)?.intersection(self.interval(graph, source)?)?;
        self.set(source, narrowed);
        Some(())
    }

    /// The result of a comparison, if earlier ones of the same operands settle it, and the latest of those.
    pub fn implied(&self, predicate: IntPredicate, x: Value, y: Value) -> Option<(bool, NodeId)> {
        let (pair, accepted) = in_order(predicate, x, y);
        let Relation { outcomes, latest_compare } = *self.relations.get(&pair)?;
        (outcomes & accepted == 0 || outcomes & !accepted == 0).then_some((outcomes & accepted != 0, latest_compare))
    }

    /// The results of `node`, if it gives an integer. `read` may put other values in the place of its operands.
    pub fn evaluate(&self, graph: &Graph, node: NodeId, read: impl Fn(Value) -> Value) -> Option<Interval> {
        let (op, width) = (graph.op(node), graph.ty(node).int_bits()?);
        let value = |index: usize| read(graph.input(node, index));
        let input = |index: usize| self.interval(graph, value(index));
        let source_width = || graph.value_type(value(0)).int_bits();
        match (op, graph.detail(node)) {
            (Op::ICmp, Detail::IntCompare(predicate)) => {
                let (x, y) = (value(0), value(1));
                let holds = (x == y && graph.value_type(x) == Type::PTR).then(|| predicate.holds(1, 0, 0));
                let holds = holds.or_else(|| input(0)?.compare(predicate, input(1)?, source_width()?));
                let holds = holds.or_else(|| Some(self.implied(predicate, x, y)?.0))?;
                Some(Interval::exactly(-i64::from(holds)))
            }
            (Op::ZExt | Op::SExt | Op::Trunc, _) => Some(input(0)?.cast(op, source_width()?, width)),
            (Op::Select, _) => match input(0)?.only() {
                Some(condition) => input(if condition == 0 { 2 } else { 1 }),
                None => Some(input(1)?.union(input(2)?)),
            },
            _ if op.is_int_binary() => {
                let (left, right) = (input(0)?, input(1)?);
                Some(left.apply(op, graph.flags(node).contains(Flags::NSW), right, width))
            }
            _ => None,
        }
    }
}

/// The key of two operands, whichever comes first, and the outcomes that `predicate` accepts of them in that order.
fn in_order(predicate: IntPredicate, x: Value, y: Value) -> ((Value, Value), u8) {
    if x.node() >= y.node() { ((x, y), predicate.outcomes()) } else { ((y, x), predicate.swapped().outcomes()) }
}
