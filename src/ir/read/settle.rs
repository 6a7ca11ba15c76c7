//! What can be decided only once all of a function's names are known.

use super::dialect::{Liberties, Liberty};
use super::numbering::{Block, Body};
use super::syntax::{Instruction, Operand, Statement, Term};
use crate::ir::{Const, Detail, IntPredicate, Map, Op, Param, Set, Type};

pub fn body(body: &mut Body, params: &[Param], liberties: &mut Liberties) {
    body.types = find_types(body, params);
    let starts_with_phi = |block: &&Block| block.statements.first().is_some_and(|it| it.last_step().op == Op::Phi);
    let joins = body.blocks.iter().filter(starts_with_phi).map(|block| block.name.text.to_string()).collect();
    for block in &mut body.blocks {
        if block.is_stray {
            liberties.push((Liberty::StrayCode, block.name.span));
            close_stray_block(block, &joins);
        }
        for statement in &mut block.statements {
            match statement.last_step().op {
                Op::Br => settle_condition(statement, &body.types, liberties),
                op if op.is_opaque() => settle_opaque(statement, &body.types),
                _ => {}
            }
        }
    }
}

/// A name has the type of its first definition that is understood, or else that of its first use.
fn find_types(body: &Body, params: &[Param]) -> Map<String, Type> {
    let is_opaque = |statement: &&Statement| statement.last_step().op.is_opaque();
    let understood = || body.statements().filter(|statement| !is_opaque(statement));
    let arguments = body.arguments.iter().zip(params).map(|(name, param)| (name, param.ty));
    let labels = body.blocks.iter().map(|block| (&block.name, Type::LABEL));
    let results = understood().filter_map(|it| Some((it.name.as_ref()?, it.last_step().ty)));
    let mut types = Map::default();
    for (name, ty) in arguments.chain(labels).chain(results) {
        types.entry(name.text.to_string()).or_insert(ty);
    }
    let unknown: Set<&str> =
        body.statements().filter(is_opaque).filter_map(|it| Some(&*it.name.as_ref()?.text)).collect();
    let operands = understood().flat_map(|statement| &statement.steps).flat_map(|step| &step.operands);
    let uses = operands.filter(|it| it.ty != Type::LABEL).filter_map(|it| Some((it.local()?, it.ty)));
    for (name, ty) in uses.filter(|(name, _)| unknown.contains(name)).chain(unknown.iter().map(|&it| (it, Type::I32))) {
        types.entry(name.to_owned()).or_insert(ty);
    }
    types
}

/// Code that is never run needs no terminator of its own, and no phi expects a value from it.
fn close_stray_block(block: &mut Block, joins: &Set<String>) {
    let last = block.statements.last().expect("a statement opened the block");
    let (span, step) = (last.span, last.last_step());
    if matches!(step.op, Op::Br | Op::Switch)
        && step.operands.iter().filter_map(Operand::local).any(|it| joins.contains(it))
    {
        block.statements.pop();
    }
    if !block.is_terminated() {
        let steps = vec![Instruction::new(Op::Unreachable, Type::VOID, [])];
        let translation = Some("it follows a terminator, so it is never run");
        block.statements.push(Statement::new(None, span, (steps, translation)));
    }
}

/// A branch on an `i32` asks whether it is not zero, whichever of `i1` and `i32` is written beside it.
fn settle_condition(branch: &mut Statement, types: &Map<String, Type>, liberties: &mut Liberties) {
    let [condition, _, _] = &mut branch.steps[0].operands[..] else { return };
    let (written, span) = (condition.ty, condition.span);
    let real = condition.local().and_then(|name| types.get(name).copied()).unwrap_or(written);
    if !matches!((written, real), (Type::I32, Type::I1) | (Type::I1 | Type::I32, Type::I32)) {
        return;
    }
    liberties.push((Liberty::WideCondition, span));
    condition.ty = real;
    if real == Type::I32 {
        let number = std::mem::replace(condition, Operand { ty: Type::I1, span, term: Term::Step(0) });
        let test = Instruction::new(Op::ICmp, Type::I1, [number, Operand::from_constant(Const::i32(0), span)]);
        branch.steps.insert(0, test.detail(Detail::IntCompare(IntPredicate::Ne)));
        branch.translation = Some("any i32 but zero is true");
    }
}

/// Of the names that an opaque line seems to mention, keeps those that exist.
fn settle_opaque(statement: &mut Statement, types: &Map<String, Type>) {
    let step = &mut statement.steps[0];
    if let Some(name) = &statement.name {
        step.ty = types[&*name.text];
    }
    step.operands.retain(|operand| {
        operand
            .local()
            .is_none_or(|name| types.get(name).is_some_and(|&ty| operand.ty != Type::LABEL || ty == Type::LABEL))
    });
}
