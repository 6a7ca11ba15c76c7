//! Which bits of an integer are the same whenever it is computed, judged by the few instructions that lead to it.
//! Nothing is cached, so the answer is true in the middle of any pass.

use super::Interval;
use crate::ir::{Flags, Graph, NodeId, Op, Value, sign_extend, truncate};

/// One question looks at no more instructions than this, which also bounds the recursion.
const MOST_VISITS: u32 = 16;
const MOST_PHI_INPUTS: usize = 4;

/// Both masks are zero above `width`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct KnownBits {
    pub zeros: u64,
    pub ones: u64,
    pub width: u32,
}

impl KnownBits {
    /// `None` unless `value` is an integer.
    pub fn of(graph: &Graph, value: Value) -> Option<KnownBits> {
        graph.value_type(value).is_int().then(|| Search { graph, visits_left: MOST_VISITS }.value(value))
    }

    fn new(zeros: u64, ones: u64, width: u32) -> KnownBits {
        KnownBits { zeros: truncate(zeros, width), ones: truncate(ones, width), width }
    }

    /// Of a number that is no greater than `most`, unsigned.
    fn at_most(most: u64, width: u32) -> KnownBits {
        KnownBits::new(!u64::MAX.unbounded_shr(most.leading_zeros()), 0, width)
    }

    /// The bits that may be set, which is also the greatest unsigned value.
    pub fn possible(self) -> u64 {
        truncate(!self.zeros, self.width)
    }

    pub fn is_non_negative(self) -> bool {
        self.zeros >> (self.width - 1) == 1
    }

    pub fn interval(self) -> Interval {
        Interval::with_bits(self.zeros, self.ones, self.width)
    }

    fn either(self, other: KnownBits) -> KnownBits {
        KnownBits::new(self.zeros & other.zeros, self.ones & other.ones, self.width)
    }

    fn inverted(self) -> KnownBits {
        KnownBits { zeros: self.ones, ones: self.zeros, ..self }
    }

    /// A bit of a sum is known if both operands' are, and the least and the greatest sum carry the same into it.
    fn sum(self, other: KnownBits, carry: u64) -> KnownBits {
        let least = self.ones.wrapping_add(other.ones).wrapping_add(carry);
        let most = self.possible().wrapping_add(other.possible()).wrapping_add(carry);
        let known = (self.zeros | self.ones) & (other.zeros | other.ones) & !(least ^ most);
        KnownBits::new(!least & known, least & known, self.width)
    }

    /// Of the result of integer arithmetic.
    pub fn apply(self, op: Op, other: KnownBits) -> KnownBits {
        let KnownBits { zeros, ones, width } = self;
        let new = |zeros: u64, ones: u64| KnownBits::new(zeros, ones, width);
        let low_bits = |count: u32| !u64::MAX.unbounded_shl(count);
        let amount = Some(other.ones).filter(|&it| it == other.possible() && it < width.into());
        match (op, amount) {
            (Op::And, _) => new(zeros | other.zeros, ones & other.ones),
            (Op::Or, _) => new(zeros & other.zeros, ones | other.ones),
            (Op::Xor, _) => new(zeros & other.zeros | ones & other.ones, zeros & other.ones | ones & other.zeros),
            (Op::Add, _) => self.sum(other, 0),
            (Op::Sub, _) => self.sum(other.inverted(), 1),
            (Op::Mul, _) => {
                let high = KnownBits::at_most(self.possible().saturating_mul(other.possible()), width);
                new(high.zeros | low_bits(zeros.trailing_ones() + other.zeros.trailing_ones()), 0)
            }
            (Op::Shl, Some(by)) => new(!(self.possible() << by), ones << by),
            (Op::Shl, None) => new(low_bits(zeros.trailing_ones()), 0),
            (Op::LShr, Some(by)) => new(!(self.possible() >> by), ones >> by),
            (Op::AShr, Some(by)) => {
                new((sign_extend(zeros, width) >> by) as u64, (sign_extend(ones, width) >> by) as u64)
            }
            (Op::LShr, None) => KnownBits::at_most(self.possible(), width),
            (Op::UDiv, _) => KnownBits::at_most(self.possible() / other.ones.max(1), width),
            (Op::URem, _) => KnownBits::at_most(self.possible().min(other.possible().saturating_sub(1)), width),
            (Op::AShr | Op::SRem, _) if self.is_non_negative() => KnownBits::at_most(self.possible(), width),
            (Op::SDiv, _) if self.is_non_negative() && other.is_non_negative() => self.apply(Op::UDiv, other),
            _ => new(0, 0),
        }
    }
}

struct Search<'g> {
    graph: &'g Graph,
    visits_left: u32,
}

impl Search<'_> {
    fn value(&mut self, value: Value) -> KnownBits {
        let width = self.graph.value_type(value).int_bits().expect("only integers are followed");
        let known = match value {
            Value::Node(node) if self.visits_left > 0 => {
                self.visits_left -= 1;
                self.instruction(node, width)
            }
            _ => value.unsigned().map(|bits| KnownBits::new(!bits, bits, width)),
        };
        known.unwrap_or(KnownBits::new(0, 0, width))
    }

    fn instruction(&mut self, node: NodeId, width: u32) -> Option<KnownBits> {
        let (graph, op) = (self.graph, self.graph.op(node));
        let mut input = |index: usize| self.value(graph.input(node, index));
        Some(match op {
            Op::ZExt | Op::Trunc => {
                let source = input(0);
                KnownBits::new(!source.possible(), source.ones, width)
            }
            Op::SExt => {
                let KnownBits { zeros, ones, width: from } = input(0);
                KnownBits::new(sign_extend(zeros, from) as u64, sign_extend(ones, from) as u64, width)
            }
            Op::Select => input(1).either(input(2)),
            Op::Phi if graph.operand_count(node) <= 2 * MOST_PHI_INPUTS => self.phi(node, width)?,
            _ if op.is_int_binary() => {
                let (right, left) = (input(1), input(0));
                let mut result = left.apply(op, right);
                let keeps_sign = matches!(op, Op::Add | Op::Mul | Op::Shl) && graph.flags(node).contains(Flags::NSW);
                if keeps_sign && left.is_non_negative() && right.is_non_negative() {
                    result.zeros |= 1 << (width - 1) & !result.ones;
                }
                result
            }
            _ => return None,
        })
    }

    /// A counter that only steps up, and does not wrap, is never negative unless it starts so.
    fn phi(&mut self, phi: NodeId, width: u32) -> Option<KnownBits> {
        let graph = self.graph;
        let (mut known, mut lasting) = (None::<KnownBits>, u64::MAX);
        for (value, _) in graph.incoming(phi) {
            let add = graph.made_by(value, Op::Add).filter(|&add| graph.input(add, 0) == phi.into());
            if let Some((add, step)) = add.and_then(|add| Some((add, graph.input(add, 1).signed()?))) {
                let keeps_sign = step >= 0 && graph.flags(add).contains(Flags::NSW);
                lasting &= !u64::MAX.unbounded_shl(step.trailing_zeros()) | u64::from(keeps_sign) << (width - 1);
                continue;
            }
            let input = self.value(value);
            known = Some(known.map_or(input, |known| known.either(input)));
            known.filter(|known| known.zeros | known.ones != 0)?;
        }
        let ones = if lasting == u64::MAX { known?.ones } else { 0 };
        Some(KnownBits::new(known?.zeros & lasting, ones, width))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::ir::eval;

    #[test]
    fn no_result_contradicts_what_is_known() {
        use Op::*;
        // Each 3-bit number, with each choice of bits that are known.
        let cases: Vec<_> = (0..64).map(|it| (it & 7, KnownBits::new(!it & it >> 3, it & it >> 3, 3))).collect();
        for op in [Add, Sub, Mul, SDiv, UDiv, SRem, URem, Shl, LShr, AShr, And, Or, Xor] {
            for (&(x, left), &(y, right)) in cases.iter().flat_map(|one| cases.iter().map(move |other| (one, other))) {
                let (Some(result), known) = (eval::int_binary(op, 3, x, y), left.apply(op, right)) else { continue };
                assert_eq!((result & known.zeros, !result & known.ones), (0, 0), "{op:?} {left:?} {right:?}");
                assert!(known.interval().covers(Interval::exactly(sign_extend(result, 3))));
            }
        }
    }
}
