//! What is known of a loop's invariants from the branches that lead to it, above all the guard that rotation makes.

use super::{Bounds, Evolution, Polynomial};
use crate::ir::{Detail, Graph, IntPredicate, Op, Type, Value};

/// How far up the dominator tree guards are looked for.
const MOST_BLOCKS_ABOVE: usize = 16;
/// How many parts of one condition, such as `a & b`, are looked at.
const MOST_PARTS: usize = 8;

#[derive(Clone, Debug, PartialEq)]
pub struct Relation {
    pub predicate: IntPredicate,
    pub left: Polynomial,
    pub right: Polynomial,
}

impl Relation {
    pub fn new(predicate: IntPredicate, left: &Polynomial, right: &Polynomial) -> Relation {
        Relation { predicate, left: left.clone(), right: right.clone() }
    }

    pub(super) fn implies(&self, other: &Relation) -> bool {
        use IntPredicate::*;
        let is_weaker = matches!(
            (self.predicate, other.predicate),
            (Slt, Sle | Ne) | (Sgt, Sge | Ne) | (Ult, Ule | Ne) | (Ugt, Uge | Ne) | (Eq, Sle | Sge | Ule | Uge)
        );
        (is_weaker || self.predicate == other.predicate) && self.left == other.left && self.right == other.right
    }
}

impl Evolution<'_> {
    /// Whether a relation between invariants holds whenever the loop is entered.
    pub(super) fn proves(&mut self, graph: &Graph, wanted: &Relation) -> bool {
        let [left, right] =
            [&wanted.left, &wanted.right].map(|it| self.bounds(graph, it, wanted.predicate.is_signed()));
        left.always(wanted.predicate, right)
            || (wanted.left == wanted.right && wanted.predicate.holds(1, 0, 0))
            || self.guards(graph).iter().any(|guard| guard.implies(wanted))
    }

    /// Of an invariant.
    pub(super) fn bounds(&mut self, graph: &Graph, of: &Polynomial, is_signed: bool) -> Bounds {
        let full = Bounds::full(of.width(), is_signed);
        if let Some(constant) = of.as_constant() {
            return Bounds::point(constant).fit(full);
        }
        // Guards on `n` bound `n + 1` better together than each alone, which may let it wrap.
        let bare = self.guarded_bounds(graph, &of.offset(of.constant.wrapping_neg()), is_signed);
        self.guarded_bounds(graph, of, is_signed).meet(bare.shifted(of.constant).fit(full))
    }

    fn guarded_bounds(&mut self, graph: &Graph, of: &Polynomial, is_signed: bool) -> Bounds {
        let full = Bounds::full(of.width(), is_signed);
        let mut bounds = evident_bounds(graph, of, full);
        for Relation { predicate, left, right } in self.guards(graph) {
            let Some(above) = of.above(left) else { continue };
            let is_equality = matches!(predicate, IntPredicate::Eq | IntPredicate::Ne);
            let range = if is_equality { full } else { Bounds::full(of.width(), predicate.is_signed()) };
            let left = evident_bounds(graph, left, range).restricted(*predicate, evident_bounds(graph, right, range));
            bounds = bounds.meet(left.shifted(above).fit(full));
        }
        bounds
    }

    /// Each both ways round.
    fn guards(&mut self, graph: &Graph) -> &[Relation] {
        if self.guards.is_none() {
            let (it, mut guards) = (self.it, Vec::new());
            for (block, above) in it.blocks_above().zip(it.blocks_above().skip(1)).take(MOST_BLOCKS_ABOVE) {
                let mut edges = graph.incoming_edges(block);
                let (Some(edge), None) = (edges.next(), edges.next()) else { continue };
                let is_branch = graph.op(edge.user) == Op::Br && graph.block_of(edge.user) == above;
                if let Some(condition) = graph.condition(edge.user).filter(|_| is_branch) {
                    self.learn(graph, condition, edge.index == 1, &mut guards);
                }
            }
            self.guards = Some(guards);
        }
        self.guards.as_deref().unwrap_or_default()
    }

    fn learn(&mut self, graph: &Graph, condition: Value, is_true: bool, guards: &mut Vec<Relation>) {
        let mut pending = vec![condition];
        for _ in 0..MOST_PARTS {
            let Some(node) = pending.pop().and_then(Value::node) else { return };
            let input = |index: usize| graph.input(node, index);
            match (graph.op(node), graph.detail(node), is_true) {
                (Op::And, _, true) | (Op::Or, _, false) => pending.extend([input(0), input(1)]),
                (Op::Select, _, true) if input(2) == Value::int(Type::I1, 0) => pending.extend([input(0), input(1)]),
                (Op::Select, _, false) if input(1) == Value::int(Type::I1, 1) => pending.extend([input(0), input(2)]),
                (Op::ICmp, Detail::IntCompare(predicate), _) => {
                    let [Some(left), Some(right)] = [0, 1].map(|at| self.formula(graph, input(at), 0)) else {
                        continue;
                    };
                    let predicate = if is_true { predicate } else { predicate.negated() };
                    guards.push(Relation::new(predicate.swapped(), &right, &left));
                    guards.push(Relation { predicate, left, right });
                }
                _ => {}
            }
        }
    }
}

/// What the instruction that makes a value shows of it, as `x & 7` is at most 7.
fn evident_bounds(graph: &Graph, of: &Polynomial, full: Bounds) -> Bounds {
    let node = match &of.terms[..] {
        [] => return Bounds::point(of.constant).fit(full),
        [term] if term.coefficient == 1 && term.factors.len() == 1 => term.factors[0],
        _ => return full,
    };
    let constant = graph.op(node).is_int_binary().then(|| graph.input(node, 1).signed()).flatten();
    let (signed, unsigned) = (Bounds::full(of.width(), true), Bounds::full(of.width(), false));
    let bounds = match (graph.op(node), constant.filter(|&constant| constant > 0).map(i128::from)) {
        (Op::ZExt | Op::SExt, _) => {
            let from = graph.types().bits(graph.value_type(graph.input(node, 0)));
            Bounds::full(from as u32, graph.op(node) == Op::SExt)
        }
        (Op::And, Some(mask)) => Bounds { low: 0, high: mask },
        (Op::URem, Some(divisor)) => Bounds { low: 0, high: divisor - 1 },
        (Op::SRem, Some(divisor)) => Bounds { low: 1 - divisor, high: divisor - 1 },
        (Op::SDiv, Some(divisor)) => Bounds { low: signed.low / divisor, high: signed.high / divisor },
        (Op::LShr, Some(amount @ ..64)) => Bounds { low: 0, high: unsigned.high >> amount },
        _ => return full,
    };
    bounds.shifted(of.constant).fit(full)
}
