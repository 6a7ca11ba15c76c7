//! A pointer as `base + offset + scale * value + ...`, so that `&a[i + 1]` and `&a[i] + 1` compare equal.
//!
//! The sum wraps at the width of a pointer, just as the arithmetic that it is read from does, so it needs no `nsw`.

use smallvec::{SmallVec, smallvec};

use crate::ir::{Const, Flags, Graph, NodeId, Op, Value, sign_extend};

/// How many instructions are looked through for one address.
const MOST_STEPS: usize = 24;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Address {
    pub offset: i64,
    pub base: Value,
    /// Integers, sign-extended or cut to `width`, each with its scale. They are in order of id, and no scale is 0.
    terms: SmallVec<[(NodeId, i64); 2]>,
    width: u32,
}

impl Address {
    pub fn of(graph: &Graph, pointer: Value) -> Address {
        let width = 8 * graph.types().pointer_bytes() as u32;
        let mut address = Address { base: pointer, offset: 0, terms: SmallVec::new(), width };
        address.rebase(graph, pointer, &mut { MOST_STEPS });
        address
    }

    /// The same address as a predecessor of `block` sees it: each of that block's phis gives way to its input.
    /// `None` if it depends on another instruction of `block`, which has no value yet.
    pub fn before(&self, graph: &Graph, block: NodeId, predecessor: NodeId) -> Option<Address> {
        let input = |phi: NodeId| {
            graph.made_by(phi.into(), Op::Phi)?;
            graph.incoming(phi).find(|&(_, from)| from == predecessor).map(|(value, _)| value)
        };
        let is_here = |node: NodeId| graph.parent(node) == Some(block);
        let (mut address, mut steps) = (self.clone(), MOST_STEPS);
        address.terms.retain(|&mut (value, _)| !is_here(value));
        for &(phi, scale) in self.terms.iter().filter(|term| is_here(term.0)) {
            address.add_index(graph, input(phi)?, scale, &mut steps)?;
        }
        if let Some(phi) = self.base.node().filter(|&base| is_here(base)) {
            address.rebase(graph, input(phi)?, &mut steps);
        }
        Some(address)
    }

    /// The SSA values that it is computed from.
    pub fn values(&self) -> impl Iterator<Item = NodeId> + '_ {
        self.base.node().into_iter().chain(self.terms.iter().map(|&(value, _)| value))
    }

    /// Whether it is a constant number of bytes from its base.
    pub fn is_fixed(&self) -> bool {
        self.terms.is_empty()
    }

    /// How many bytes after `other` it is, if that is a constant.
    pub fn distance_from(&self, other: &Address) -> Option<i64> {
        (self.base == other.base && self.terms == other.terms)
            .then(|| self.wrap(self.offset.wrapping_sub(other.offset)))
    }

    pub fn advance(&mut self, bytes: i64) {
        self.offset = self.wrap(self.offset.wrapping_add(bytes));
    }

    /// For two addresses with one base. Whatever the terms in which they differ come to, it is a multiple of the
    /// power of two that divides all their scales, so the distance is known modulo that.
    pub(super) fn may_overlap(&self, size: u64, other: &Address, other_size: u64) -> bool {
        let scale_in = |address: &Address, value| address.terms.iter().find(|it| it.0 == value).map_or(0, |it| it.1);
        let values = self.terms.iter().chain(&other.terms).map(|&(value, _)| value);
        let differences = values.map(|value| scale_in(self, value).wrapping_sub(scale_in(other, value)));
        let period = 1u128 << differences.map(i64::trailing_zeros).fold(self.width, u32::min);
        let distance = self.offset.wrapping_sub(other.offset) as u128 & (period - 1);
        distance < other_size.into() || distance + u128::from(size) > period
    }

    fn wrap(&self, number: i64) -> i64 {
        sign_extend(number as u64, self.width)
    }

    /// Makes `pointer` the base, and then goes back through the `getelementptr`s that made it.
    fn rebase(&mut self, graph: &Graph, pointer: Value, steps: &mut usize) {
        self.base = pointer;
        while let Some(gep) = graph.made_by(self.base, Op::GetElementPtr).filter(|_| *steps > 0) {
            *steps -= 1;
            let terms = graph.detail_type(gep).and_then(|over| graph.gep_terms(over, graph.inputs(gep).skip(1)));
            let Some((offset, scaled)) = terms.filter(|it| it.1.iter().all(|term| term.0.node().is_some())) else {
                return;
            };
            self.advance(offset);
            for (index, stride) in scaled {
                self.add_index(graph, index, stride as i64, steps);
            }
            self.base = graph.input(gep, 0);
        }
        if let Value::Const(Const::Address { symbol, offset }) = self.base {
            self.base = symbol.into();
            self.advance(offset);
        }
    }

    /// `None` if `index` is a constant that is no number, such as `undef`.
    fn add_index(&mut self, graph: &Graph, index: Value, scale: i64, steps: &mut usize) -> Option<()> {
        let mut pending: SmallVec<[(Value, i64); 4]> = smallvec![(index, scale)];
        while let Some((value, scale)) = pending.pop() {
            if let Some(number) = value.signed() {
                self.advance(number.wrapping_mul(scale));
                continue;
            }
            let node = value.node()?;
            match self.summands(graph, node).filter(|_| *steps > 0) {
                Some(summands) => {
                    *steps -= 1;
                    pending.extend(summands.into_iter().map(|(part, factor)| (part, factor.wrapping_mul(scale))));
                }
                None => self.add_term(node, scale),
            }
        }
        Some(())
    }

    /// `node` as a sum of values times constants. Extending a narrow sum is not the sum of the extensions if it wraps.
    fn summands(&self, graph: &Graph, node: NodeId) -> Option<SmallVec<[(Value, i64); 2]>> {
        let (op, bits) = (graph.op(node), graph.ty(node).int_bits()?);
        let is_exact = bits >= self.width || graph.flags(node).contains(Flags::NSW);
        let summands: SmallVec<[(Value, i64); 2]> = match op {
            Op::SExt => smallvec![(graph.input(node, 0), 1)],
            Op::Add if is_exact => smallvec![(graph.input(node, 0), 1), (graph.input(node, 1), 1)],
            Op::Sub if is_exact => smallvec![(graph.input(node, 0), 1), (graph.input(node, 1), -1)],
            Op::Mul if is_exact => smallvec![(graph.input(node, 0), graph.input(node, 1).signed()?)],
            Op::Shl if is_exact => {
                let shift = graph.input(node, 1).unsigned().filter(|&shift| shift < bits.into())?;
                smallvec![(graph.input(node, 0), 1 << shift)]
            }
            _ => return None,
        };
        summands.iter().all(|(part, _)| part.node().is_some() || part.signed().is_some()).then_some(summands)
    }

    fn add_term(&mut self, value: NodeId, mut scale: i64) {
        let position = self.terms.partition_point(|term| term.0 < value);
        if self.terms.get(position).is_some_and(|term| term.0 == value) {
            scale = scale.wrapping_add(self.terms.remove(position).1);
        }
        if self.wrap(scale) != 0 {
            self.terms.insert(position, (value, self.wrap(scale)));
        }
    }
}
