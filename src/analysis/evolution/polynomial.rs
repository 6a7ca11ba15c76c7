//! Sums of products of values, modulo the size of an integer type. Equal sums are written alike.

use smallvec::SmallVec;

use crate::ir::{NodeId, Type, sign_extend};

const MOST_TERMS: usize = 6;
const MOST_FACTORS: usize = 3;

/// An address is a sum in which one term is a pointer.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Polynomial {
    pub ty: Type,
    pub constant: i64,
    /// In the order of their factors. No coefficient is 0.
    pub terms: SmallVec<[Term; 2]>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Term {
    pub coefficient: i64,
    /// In order, and at least one.
    pub factors: SmallVec<[NodeId; 4]>,
}

impl Polynomial {
    pub fn constant(ty: Type, constant: i64) -> Polynomial {
        Polynomial::new(ty, constant, [])
    }

    pub fn symbol(ty: Type, node: NodeId) -> Polynomial {
        Polynomial::new(ty, 0, [Term { coefficient: 1, factors: [node].into_iter().collect() }])
    }

    /// One term alone, and `without` one of its factors.
    pub(super) fn of_term(ty: Type, term: &Term, without: Option<NodeId>) -> Polynomial {
        let factors = term.factors.iter().copied().filter(|&factor| Some(factor) != without).collect();
        Polynomial::new(ty, 0, [Term { coefficient: term.coefficient, factors }])
    }

    fn new(ty: Type, mut constant: i64, unordered: impl IntoIterator<Item = Term>) -> Polynomial {
        let mut terms: SmallVec<[Term; 2]> = SmallVec::new();
        for term in unordered {
            match terms.binary_search_by(|other| other.factors.cmp(&term.factors)) {
                _ if term.factors.is_empty() => constant = constant.wrapping_add(term.coefficient),
                Ok(at) => terms[at].coefficient = terms[at].coefficient.wrapping_add(term.coefficient),
                Err(at) => terms.insert(at, term),
            }
        }
        let wrap = |number: i64| sign_extend(number as u64, ty.int_bits().expect("an integer type"));
        terms.retain(|term| {
            term.coefficient = wrap(term.coefficient);
            term.coefficient != 0
        });
        Polynomial { ty, constant: wrap(constant), terms }
    }

    pub fn width(&self) -> u32 {
        self.ty.int_bits().expect("an integer type")
    }

    pub fn as_constant(&self) -> Option<i64> {
        self.terms.is_empty().then_some(self.constant)
    }

    /// By how much it exceeds `other`, if that is a constant.
    pub fn above(&self, other: &Polynomial) -> Option<i64> {
        let difference = sign_extend(self.constant.wrapping_sub(other.constant) as u64, self.width());
        (self.ty == other.ty && self.terms == other.terms).then_some(difference)
    }

    pub fn symbols(&self) -> impl Iterator<Item = NodeId> + '_ {
        self.terms.iter().flat_map(|term| term.factors.iter().copied())
    }

    pub fn is_small(&self) -> bool {
        self.terms.len() <= MOST_TERMS && self.terms.iter().all(|term| term.factors.len() <= MOST_FACTORS)
    }

    pub fn offset(&self, by: i64) -> Polynomial {
        Polynomial::new(self.ty, self.constant.wrapping_add(by), self.terms.iter().cloned())
    }

    pub fn plus(&self, other: &Polynomial) -> Polynomial {
        let terms = self.terms.iter().chain(&other.terms).cloned();
        Polynomial::new(self.ty, self.constant.wrapping_add(other.constant), terms)
    }

    pub fn minus(&self, other: &Polynomial) -> Polynomial {
        self.plus(&other.scaled(-1))
    }

    pub fn scaled(&self, by: i64) -> Polynomial {
        let scale = |term: &Term| Term { coefficient: term.coefficient.wrapping_mul(by), ..term.clone() };
        Polynomial::new(self.ty, self.constant.wrapping_mul(by), self.terms.iter().map(scale))
    }

    /// `None` if the product is not small.
    pub fn times(&self, other: &Polynomial) -> Option<Polynomial> {
        let multiply = |(one, two): (&Term, &Term)| {
            let mut factors: SmallVec<[NodeId; 4]> = one.factors.iter().chain(&two.factors).copied().collect();
            factors.sort();
            Term { coefficient: one.coefficient.wrapping_mul(two.coefficient), factors }
        };
        let pairs = self.terms.iter().flat_map(|one| other.terms.iter().map(move |two| (one, two)));
        let by_constant = other.scaled(self.constant);
        let terms = pairs.map(multiply).chain(self.scaled(other.constant).terms).chain(by_constant.terms);
        Some(Polynomial::new(self.ty, by_constant.constant, terms)).filter(Polynomial::is_small)
    }
}
