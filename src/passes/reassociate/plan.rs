//! The instructions that would compute an expression from its merged terms, lowest rank first and the constant last,
//! where an address can take it as an offset.

use super::expression::{Expression, Term};
use crate::ir::{Map, Op, Type, Value, sign_extend};

pub struct Plan {
    pub steps: Vec<Step>,
    pub result: Source,
}

pub struct Step {
    pub op: Op,
    pub left: Source,
    pub right: Source,
    pub rank: u32,
    /// The index of the old member that it goes before. Staying near the old places keeps few values live at once.
    pub before: usize,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Source {
    Value(Value),
    Step(usize),
}

impl Source {
    pub fn is_constant(self) -> bool {
        matches!(self, Source::Value(Value::Const(_)))
    }
}

impl Plan {
    pub fn new(expression: &Expression, rank_of: impl Fn(Value) -> u32) -> Plan {
        let Expression { family, ty, .. } = *expression;
        let (mut terms, constant) = merge(expression);
        terms.sort_by_key(|term| rank_of(term.value));
        // Starting with a term that is added saves a negation.
        let lowest = terms.first().map(|term| rank_of(term.value));
        if let Some(added) = terms.iter().take_while(|it| Some(rank_of(it.value)) == lowest).position(|it| it.times > 0)
        {
            terms[..=added].rotate_right(1);
        }

        let number = |number: i64| Source::Value(Value::int(ty, number));
        let mut constant = Some(number(constant));
        let mut steps = Vec::new();
        let (mut so_far, mut rank, mut before) = (None, 0, expression.members.len() - 1);
        for Term { value, times, reader } in terms {
            (rank, before) = (rank_of(value), before.min(reader));
            let mut push = |op: Op, left: Source, right: Source| {
                steps.push(Step { op, left, right, rank, before });
                Source::Step(steps.len() - 1)
            };
            let term = match times.unsigned_abs() {
                1 => Source::Value(value),
                size if size.is_power_of_two() => push(Op::Shl, Source::Value(value), number(size.ilog2().into())),
                size => push(Op::Mul, Source::Value(value), number(size as i64)),
            };
            let left = so_far.or_else(|| constant.take_if(|_| times < 0));
            so_far = Some(left.map_or(term, |left| push(if times < 0 { Op::Sub } else { family }, left, term)));
        }
        let result = match (so_far, constant.filter(|&it| it != number(neutral(family)))) {
            (Some(left), Some(right)) => {
                steps.push(Step { op: family, left, right, rank, before: 0 });
                Source::Step(steps.len() - 1)
            }
            (left, right) => left.or(right).unwrap_or(number(neutral(family))),
        };
        Plan { steps, result }
    }
}

fn neutral(family: Op) -> i64 {
    match family {
        Op::Mul => 1,
        Op::And => -1,
        _ => 0,
    }
}

/// The terms that are left when like ones are merged, in their old order, and what the constants come to.
fn merge(expression: &Expression) -> (Vec<Term>, i64) {
    let family = expression.family;
    let (mut terms, mut places, mut constant) = (Vec::<Term>::new(), Map::default(), neutral(family));
    for &term in &expression.terms {
        match (term.value.signed(), family) {
            (Some(number), Op::Add) => constant = constant.wrapping_add(number.wrapping_mul(term.times)),
            (Some(number), Op::Mul) => constant = constant.wrapping_mul(number),
            (Some(number), Op::And) => constant &= number,
            (Some(number), Op::Or) => constant |= number,
            (Some(number), _) => constant ^= number,
            (None, Op::Mul) => terms.push(term),
            (None, _) => {
                let place = *places.entry(term.value).or_insert_with(|| {
                    terms.push(Term { times: 0, ..term });
                    terms.len() - 1
                });
                terms[place].times = add_times(family, expression.ty, terms[place].times, term.times);
            }
        }
    }
    terms.retain(|term| term.times != 0);
    (terms, constant)
}

fn add_times(family: Op, ty: Type, one: i64, other: i64) -> i64 {
    match family {
        Op::Add => sign_extend(one.wrapping_add(other) as u64, ty.int_bits().expect("an integer")),
        Op::Xor => one ^ other,
        _ => 1,
    }
}
