//! Finds the one comparison that says what two say together, as `x - 48 <u 10` does for `x >= 48 && x <= 57`.
//!
//! It reads only values that both comparisons read, so it is safe even where the second might not have run.

use crate::ir::{Detail, Graph, IntPredicate, NewNode, Op, Type, Value};

/// `left + offset` stands in `predicate` to `right`.
pub struct Conjunction {
    predicate: IntPredicate,
    left: Value,
    offset: Option<Value>,
    right: Value,
}

impl Conjunction {
    /// Each condition comes with the truth that is asked of it.
    pub fn of(graph: &Graph, first: (Value, bool), second: (Value, bool)) -> Option<Conjunction> {
        let parts = |(condition, is_true): (Value, bool)| {
            let compare = graph.made_by(condition, Op::ICmp)?;
            let Detail::IntCompare(predicate) = graph.detail(compare) else { return None };
            Some((
                if is_true { predicate } else { predicate.negated() },
                graph.input(compare, 0),
                graph.input(compare, 1),
            ))
        };
        let ((p, a, b), (q, c, d)) = (parts(first)?, parts(second)?);
        if (a, b) == (c, d) || (a, b) == (d, c) {
            let outcomes = p.outcomes() & if a == c { q } else { q.swapped() }.outcomes();
            let predicate = IntPredicate::all().find(|it| it.outcomes() == outcomes)?;
            return Some(Conjunction { predicate, left: a, offset: None, right: b });
        }
        let ((x, one), (y, other)) = (Arc::accepted(graph, p, a, b)?, Arc::accepted(graph, q, c, d)?);
        (x == y).then(|| one.intersection(other))?.map(|both| both.test_of(x, graph.value_type(x)))
    }

    /// The comparison that gives `if_both` when both conditions are as asked. `make` creates what it needs first.
    pub fn test(&self, if_both: bool, make: &mut dyn FnMut(NewNode) -> Value) -> NewNode<'static> {
        let add =
            |offset: Value| NewNode::binary(Op::Add, offset.constant().expect("a number").ty(), self.left, offset);
        let left = self.offset.map_or(self.left, |offset| make(add(offset)));
        NewNode::icmp(if if_both { self.predicate } else { self.predicate.negated() }, left, self.right)
    }
}

/// `count` numbers from `start` upwards, on the circle of all the `size` numbers of a type.
#[derive(Clone, Copy)]
struct Arc {
    start: i128,
    count: i128,
    size: i128,
}

impl Arc {
    /// The value that a comparison with a constant tests, seen through any constant that is added, and what it accepts.
    fn accepted(graph: &Graph, predicate: IntPredicate, left: Value, right: Value) -> Option<(Value, Arc)> {
        use IntPredicate::*;
        let (bound, size) = (i128::from(right.unsigned()?), 1i128 << graph.value_type(right).int_bits()?);
        let least = if predicate.is_signed() { size / 2 } else { 0 };
        let below = (bound - least).rem_euclid(size);
        let (start, count) = match predicate {
            Eq => (bound, 1),
            Ne => (bound + 1, size - 1),
            Slt | Ult => (least, below),
            Sle | Ule => (least, below + 1),
            Sge | Uge => (bound, size - below),
            Sgt | Ugt => (bound + 1, size - below - 1),
        };
        let sum =
            graph.made_by(left, Op::Add).and_then(|it| Some((graph.input(it, 0), graph.input(it, 1).unsigned()?)));
        let (value, added) = sum.unwrap_or((left, 0));
        (count < size).then_some((value, Arc { start: (start - i128::from(added)).rem_euclid(size), count, size }))
    }

    /// `None` if they overlap at both ends.
    fn intersection(self, other: Arc) -> Option<Arc> {
        let head = |one: Arc, from: Arc| from.count.min(one.count - (from.start - one.start).rem_euclid(one.size));
        match (head(self, other), head(other, self)) {
            (count, ..=0) => Some(Arc { count: count.max(0), ..other }),
            (..=0, count) => Some(Arc { count, ..self }),
            (count, _) => (self.start == other.start).then_some(Arc { count, ..self }),
        }
    }

    fn test_of(self, left: Value, ty: Type) -> Conjunction {
        use IntPredicate::*;
        let Arc { start, count, size } = self;
        let number = |it: i128| Value::int(ty, it as i64);
        let end = (start + count) % size;
        let (predicate, offset, bound) = match () {
            _ if count == 0 || start == 0 && count > 1 => (Ult, None, count),
            _ if count == 1 => (Eq, None, start),
            _ if count == size - 1 => (Ne, None, end),
            _ if start == size / 2 => (Slt, None, end),
            _ if end == size / 2 => (Sge, None, start),
            _ if end == 0 => (Uge, None, start),
            _ => (Ult, Some(number(-start)), count),
        };
        Conjunction { predicate, left, offset, right: number(bound) }
    }
}
