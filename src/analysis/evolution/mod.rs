//! Scalar evolution: what a value is in turn `k` of a loop. It knows *affine recurrences*, `start + k * step`, written
//! `{start,+,step}`, where neither part changes in the loop. All arithmetic is modular, as the machine's is, so a
//! recurrence is exact even if the value wraps. Only comparisons need to know that it does not: see `trips`.
//!
//! A value is first written as a polynomial in the invariants and the header's phis. A phi whose next value is itself
//! plus an invariant is an *induction variable*, and a polynomial that is linear in those is a recurrence.

mod bounds;
mod guards;
mod polynomial;
mod trips;

pub use bounds::Bounds;
pub use guards::Relation;
pub use polynomial::Polynomial;
pub use trips::{Count, Trip};

use super::SimpleLoop;
use crate::ir::{Const, Graph, Map, NodeId, Op, Type, Value};

/// How many instructions deep a value is taken apart.
const MOST_DEPTH: usize = 16;
/// The most inputs of a phi that is looked through.
const MOST_MERGED: usize = 8;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Recurrence {
    pub start: Polynomial,
    pub step: Polynomial,
}

impl Recurrence {
    pub fn is_invariant(&self) -> bool {
        self.step.as_constant() == Some(0)
    }
}

pub struct Evolution<'a> {
    it: &'a SimpleLoop,
    formulas: Map<NodeId, Option<Polynomial>>,
    /// What the branches on the way to the loop have shown. Found when first wanted.
    guards: Option<Vec<Relation>>,
}

impl<'a> Evolution<'a> {
    pub fn new(it: &'a SimpleLoop) -> Evolution<'a> {
        Evolution { it, formulas: Map::default(), guards: None }
    }

    /// The recurrence of an integer, or of a pointer in bytes.
    pub fn of(&mut self, graph: &Graph, value: Value) -> Option<Recurrence> {
        let formula = self.formula(graph, value, 0)?;
        let mut start = Polynomial::constant(formula.ty, formula.constant);
        let mut step = Polynomial::constant(formula.ty, 0);
        for term in &formula.terms {
            let mut carried = term.factors.iter().copied().filter(|&factor| self.it.carries(graph, factor));
            match (carried.next(), carried.next()) {
                (None, _) => start = start.plus(&Polynomial::of_term(formula.ty, term, None)),
                (Some(phi), None) => {
                    let (variable, rest) =
                        (self.induction(graph, phi)?, Polynomial::of_term(formula.ty, term, Some(phi)));
                    start = start.plus(&variable.start.times(&rest)?);
                    step = step.plus(&variable.step.times(&rest)?);
                }
                _ => return None,
            }
        }
        Some(Recurrence { start, step })
    }

    fn induction(&mut self, graph: &Graph, phi: NodeId) -> Option<Recurrence> {
        let next = self.formula(graph, self.it.next(graph, phi), 0)?;
        let step = next.minus(&Polynomial::symbol(next.ty, phi));
        if step.symbols().any(|symbol| self.it.carries(graph, symbol) || graph.ty(symbol) == Type::PTR) {
            return None;
        }
        Some(Recurrence { start: self.formula(graph, self.it.initial(graph, phi), 0)?, step })
    }

    fn formula(&mut self, graph: &Graph, value: Value, depth: usize) -> Option<Polynomial> {
        let ty = match graph.value_type(value) {
            Type::PTR => Type::int(8 * graph.types().pointer_bytes() as u32),
            ty => Some(ty).filter(|ty| ty.is_int())?,
        };
        let node = match value {
            Value::Node(node) => node,
            Value::Const(Const::Address { symbol, offset }) => {
                return Some(Polynomial::symbol(ty, symbol).offset(offset));
            }
            _ => return Some(Polynomial::constant(ty, value.signed()?)),
        };
        if self.it.carries(graph, node) {
            return Some(Polynomial::symbol(ty, node));
        }
        if let Some(known) = self.formulas.get(&node) {
            return known.clone();
        }
        // A cycle, through the phi of an inner loop, finds this.
        self.formulas.insert(node, None);
        let is_invariant = !self.it.defines(graph, node);
        let is_opened = depth < MOST_DEPTH && (!is_invariant || hides_constant(graph, node));
        let parts = is_opened.then(|| self.take_apart(graph, node, ty, depth + 1)).flatten();
        let formula = parts.filter(Polynomial::is_small).or_else(|| is_invariant.then(|| Polynomial::symbol(ty, node)));
        self.formulas.insert(node, formula.clone());
        formula
    }

    fn take_apart(&mut self, graph: &Graph, node: NodeId, ty: Type, depth: usize) -> Option<Polynomial> {
        let mut formula = |value: Value| self.formula(graph, value, depth);
        let input = |index: usize| graph.input(node, index);
        match graph.op(node) {
            Op::Add => Some(formula(input(0))?.plus(&formula(input(1))?)),
            Op::Sub => Some(formula(input(0))?.minus(&formula(input(1))?)),
            Op::Mul => formula(input(0))?.times(&formula(input(1))?),
            Op::Shl => {
                let amount = input(1).unsigned().filter(|&amount| amount < graph.types().bits(ty))?;
                Some(formula(input(0))?.scaled(1 << amount))
            }
            Op::GetElementPtr => {
                let (offset, indices) = graph.gep_terms(graph.detail_type(node)?, graph.inputs(node).skip(1))?;
                indices.into_iter().try_fold(formula(input(0))?.offset(offset), |sum, (index, stride)| {
                    // An index of another width is extended or cut first, which is not affine.
                    Some(sum.plus(&formula(index).filter(|index| index.ty == ty)?.scaled(stride as i64)))
                })
            }
            // Paths that each add 1 to a counter, as before a `continue`, agree.
            Op::Phi if graph.operand_count(node) <= 2 * MOST_MERGED => {
                let first = formula(input(0))?;
                graph.incoming(node).all(|(other, _)| formula(other).as_ref() == Some(&first)).then_some(first)
            }
            _ => None,
        }
    }
}

/// Whether an invariant is worth taking apart: `n + 1` and `n` should be seen to differ by a constant.
fn hides_constant(graph: &Graph, node: NodeId) -> bool {
    match graph.op(node) {
        Op::Add | Op::Sub | Op::Mul | Op::Shl => graph.inputs(node).any(|input| input.signed().is_some()),
        op => op == Op::GetElementPtr,
    }
}
