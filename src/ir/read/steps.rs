//! Several instructions where the input has one. Constant expressions become instructions here.

use super::numbering::Body;
use super::syntax::{Instruction, Meaning, Name, Operand, Statement, Term};
use crate::ir::{Const, Detail, IntPredicate, Map, Op, Type, Types};
use crate::source::Span;

/// The instructions of one statement, so far.
pub struct Steps<'s> {
    list: Vec<Instruction<'s>>,
    pub span: Span,
}

impl<'s> Steps<'s> {
    pub fn new(span: Span) -> Steps<'s> {
        Steps { list: Vec::new(), span }
    }

    /// The last step gives the result.
    pub fn because(self, translation: &'static str) -> Meaning<'s> {
        (self.list, Some(translation))
    }

    pub fn push(&mut self, step: Instruction<'s>) -> Operand<'s> {
        let result = Operand { ty: step.ty, span: self.span, term: Term::Step(self.list.len()) };
        self.list.push(step);
        result
    }

    pub fn add(&mut self, op: Op, ty: Type, operands: &[&Operand<'s>]) -> Operand<'s> {
        self.push(Instruction::new(op, ty, operands.iter().copied().cloned()))
    }

    pub fn compare(&mut self, predicate: IntPredicate, left: &Operand<'s>, right: &Operand<'s>) -> Operand<'s> {
        let comparison = Instruction::new(Op::ICmp, Type::I1, [left.clone(), right.clone()]);
        self.push(comparison.detail(Detail::IntCompare(predicate)))
    }

    /// The address `count` values of type `over` after `base`.
    pub fn advance(&mut self, base: &Operand<'s>, over: Type, count: &Operand<'s>) -> Operand<'s> {
        let gep = Instruction::new(Op::GetElementPtr, Type::PTR, [base.clone(), count.clone()]);
        self.push(gep.detail(Detail::Type(over)))
    }

    pub fn constant(&self, constant: Const) -> Operand<'s> {
        Operand::from_constant(constant, self.span)
    }

    pub fn int(&self, ty: Type, value: i64) -> Operand<'s> {
        self.constant(Const::int(ty, value))
    }

    /// Adds the steps that compute a constant expression. Any other operand needs none.
    fn compute(&mut self, operand: Operand<'s>, types: &Types) -> Operand<'s> {
        match operand.term {
            Term::Expression(mut expression) => {
                expression.operands = expression.operands.into_iter().map(|it| self.compute(it, types)).collect();
                self.push(*expression)
            }
            Term::Aggregate(elements) if elements.iter().any(has_expression) => {
                let op = if types.is_aggregate(operand.ty) { Op::InsertValue } else { Op::InsertElement };
                let empty = self.constant(Const::Poison(operand.ty));
                elements.into_iter().zip(0..).fold(empty, |whole, (element, index)| {
                    let element = self.compute(element, types);
                    self.add(op, operand.ty, &[&whole, &element, &self.int(Type::I32, index)])
                })
            }
            _ => operand,
        }
    }
}

fn has_expression(operand: &Operand) -> bool {
    match &operand.term {
        Term::Expression(_) => true,
        Term::Aggregate(elements) => elements.iter().any(has_expression),
        _ => false,
    }
}

const COMPUTED: &str = "a constant expression is computed by instructions";

/// Turns each constant expression into steps of the statement that uses it. Nothing can come before a phi, so its
/// expressions are computed in the entry block.
pub fn compute_expressions(body: &mut Body, types: &Types) {
    let mut hoisted = Vec::new();
    for statement in body.blocks.iter_mut().flat_map(|block| &mut block.statements) {
        if !statement.steps.iter().flat_map(|step| &step.operands).any(has_expression) {
            continue;
        }
        if statement.last_step().op != Op::Phi {
            compute_in_place(statement, types);
            continue;
        }
        // Two edges from one block must bring the very same value.
        let mut names: Map<String, Name> = Map::default();
        for pair in statement.steps[0].operands.chunks_mut(2).filter(|pair| has_expression(&pair[0])) {
            let name = names.entry(pair[1].local().unwrap_or_default().to_owned()).or_insert_with(|| {
                let name = Name { text: body.numbering.fresh("constant".to_owned()).into(), span: pair[0].span };
                let mut steps = Steps::new(name.span);
                steps.compute(pair[0].clone(), types);
                hoisted.push(Statement::new(Some(name.clone()), name.span, steps.because(COMPUTED)));
                name
            });
            pair[0].term = Term::Local(name.text.clone());
        }
    }
    let entry = &mut body.blocks[0].statements;
    let end = entry.len().saturating_sub(1);
    entry.splice(end..end, hoisted);
}

fn compute_in_place(statement: &mut Statement, types: &Types) {
    let (mut steps, mut results) = (Steps::new(statement.span), Vec::<Operand>::new());
    for mut step in std::mem::take(&mut statement.steps) {
        let renumbered = step.operands.into_iter().map(|operand| match operand.term {
            Term::Step(index) => results[index].clone(),
            _ => steps.compute(operand, types),
        });
        step.operands = renumbered.collect();
        results.push(steps.push(step));
    }
    (statement.steps, statement.translation) = steps.because(statement.translation.unwrap_or(COMPUTED));
}
