//! Relative tables. For a 64-bit target, clang halves a `switch`'s table of addresses by storing each as its distance
//! from the table, to be read by `llvm.load.relative`. Where nothing else looks at the table, that is undone.

use std::borrow::Cow;

use super::Parser;
use crate::ir::read::lexer::Kind;
use crate::ir::read::syntax::{Name, Operand, Term};
use crate::ir::{Map, Op, Set, Type, TypeKind};

#[derive(Default)]
pub struct RelativeTables<'s> {
    /// For each name that `llvm.load.relative` reads, how many other tokens spell it.
    other_mentions: Map<&'s str, usize>,
    /// Those that now hold addresses.
    pub undone: Set<Cow<'s, str>>,
}

impl<'s> Parser<'s, '_, '_> {
    pub(super) fn find_relative_tables(&mut self) {
        let globals: Vec<usize> = (0..self.tokens.len()).filter(|&at| self.tokens[at].kind == Kind::Global).collect();
        let is_load = |at: usize| self.text_at(at).starts_with("@llvm.load.relative.");
        let is_call = |at: usize| (at.saturating_sub(4)..at).any(|before| self.text_at(before) == "call");
        let reads = globals.windows(2).filter(|pair| is_load(pair[0]) && is_call(pair[0]));
        let reads: Set<usize> = reads.map(|pair| pair[1]).collect();
        let mut others: Map<&str, usize> = reads.iter().map(|&at| (self.text_at(at), 0)).collect();
        for &at in globals.iter().filter(|at| !reads.contains(at)) {
            others.entry(self.text_at(at)).and_modify(|count| *count += 1);
        }
        self.relative.other_mentions = others;
    }

    /// The addresses that the internal global `name` stands for, if it is such a table.
    pub(super) fn undo_relative_table(&mut self, name: &Name<'s>, contents: &Operand<'s>) -> Option<Operand<'s>> {
        let Term::Aggregate(entries) = &contents.term else { return None };
        // Its definition and its entries.
        if self.relative.other_mentions.get(self.source.slice(name.span)) != Some(&(1 + entries.len())) {
            return None;
        }
        let target = |entry: &Operand<'s>| {
            let [difference] = operands_of(entry, Op::Trunc).filter(|_| entry.ty == Type::I32)? else { return None };
            let [target, table] = operands_of(difference, Op::Sub)? else { return None };
            let table = &operands_of(table, Op::PtrToInt)?[0].term;
            let is_this = matches!(table, Term::Address { symbol, offset: 0 } if *symbol == name.text);
            Some(operands_of(target, Op::PtrToInt).filter(|it| is_this && it[0].ty == Type::PTR)?[0].clone())
        };
        let targets: Vec<Operand> = entries.iter().map(target).collect::<Option<_>>()?;
        let ty = self.editor.intern_type(TypeKind::Array { element: Type::PTR, length: targets.len() as u64 });
        self.relative.undone.insert(name.text.clone());
        Some(Operand { ty, span: contents.span, term: Term::Aggregate(targets) })
    }
}

fn operands_of<'a, 's>(operand: &'a Operand<'s>, op: Op) -> Option<&'a [Operand<'s>]> {
    match &operand.term {
        Term::Expression(expression) if expression.op == op => Some(&expression.operands),
        _ => None,
    }
}
