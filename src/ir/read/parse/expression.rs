//! Constant expressions. In a function they become instructions; in an initialiser they must fold to what a linker
//! can fill in, which is a number, or an address and an offset.

use std::borrow::Cow;

use super::{Parsed, Parser, unsupported};
use crate::ir::read::syntax::{Instruction, Operand, Term};
use crate::ir::{Const, Detail, FloatPredicate, IntPredicate, Op, Type, TypeKind, Value, print, sign_extend, truncate};
use crate::source::Diagnostic;

/// A symbol's address, or nothing, plus a number.
type Sum<'s> = (Option<Cow<'s, str>>, i64);

pub fn starts_expression(op: Op) -> bool {
    op.is_cast()
        || op.is_int_binary()
        || op.is_float_binary()
        || matches!(op, Op::GetElementPtr | Op::ICmp | Op::FCmp | Op::Select)
}

impl<'s> Parser<'s, '_, '_> {
    /// `op (operands)`, whose result is written to be of type `ty`.
    pub(super) fn expression(&mut self, op: Op, ty: Type) -> Parsed<Term<'s>> {
        let start = self.span();
        self.advance();
        let flags = self.instruction_flags(op);
        let mut detail = match op {
            Op::ICmp => Detail::IntCompare(self.word("a predicate such as `eq`", IntPredicate::from_name)?),
            Op::FCmp => Detail::FloatCompare(self.word("a predicate such as `oeq`", FloatPredicate::from_name)?),
            _ => Detail::None,
        };
        self.expect("(")?;
        if op == Op::GetElementPtr {
            detail = Detail::Type(self.sized_type()?);
            self.expect(",")?;
        }
        let (operands, gives) = if op.is_cast() {
            let source = self.typed_constant()?;
            self.expect("to")?;
            let to = self.ty()?;
            self.expect(")")?;
            (vec![source], to)
        } else {
            let operands = self.list(")", Self::typed_constant)?;
            let gives = match (op, operands.as_slice()) {
                (Op::GetElementPtr, [base, ..]) => base.ty,
                (Op::ICmp | Op::FCmp, [left, _]) => self.shaped_like(left.ty, Type::I1),
                (Op::Select, [_, chosen, _]) => chosen.ty,
                (_, [left, _]) if op != Op::Select => left.ty,
                _ => return Err(Diagnostic::at(self.span_from(start), "this has the wrong number of operands")),
            };
            (operands, gives)
        };
        let span = self.span_from(start);
        operands.iter().try_for_each(|operand| self.refuse_unsupported(operand.ty, operand.span).map(drop))?;
        if gives != ty {
            let [gives, wanted] = [gives, ty].map(|ty| print::ty(self.editor, ty));
            return Err(Diagnostic::at(span, format!("this is {gives}, but is used here as {wanted}")));
        }
        let expression = Instruction { flags, ..Instruction::new(op, ty, operands).detail(detail) };
        match (op, &expression.operands[0]) {
            (Op::Bitcast, source) if source.ty == ty => Ok(source.term.clone()),
            (Op::GetElementPtr, Operand { term: Term::Address { symbol, offset }, .. })
                if expression.operands[1..]
                    .iter()
                    .all(|index| index.constant().is_some_and(|it| it.bits().is_some())) =>
            {
                let more = self.gep_offset(&expression);
                let more = more.ok_or_else(|| Diagnostic::at(span, "these indices do not lead into that type"))?;
                Ok(Term::Address { symbol: symbol.clone(), offset: offset.wrapping_add(more) })
            }
            _ => Ok(Term::Expression(Box::new(expression))),
        }
    }

    fn gep_offset(&self, gep: &Instruction) -> Option<i64> {
        let Detail::Type(over) = gep.detail else { return None };
        let indices =
            gep.operands[1..].iter().map(|it| it.constant().map(Value::Const).filter(|it| it.signed().is_some()));
        Some(self.editor.gep_terms(over, indices.collect::<Option<Vec<_>>>()?.into_iter())?.0)
    }

    /// Folds the expressions in a global's contents. Memory has no types, so an address that is stored as an integer
    /// is given the type `ptr`, and a number that is stored as a pointer the type of an integer.
    pub(super) fn fold_initialiser(&mut self, contents: Operand<'s>) -> Parsed<Operand<'s>> {
        let Operand { ty, span, .. } = contents;
        let elements = match contents.term {
            Term::Aggregate(elements) => elements,
            Term::Expression(ref expression) => {
                let what = format!("the constant expression `{}` in an initialiser", expression.op.name());
                return match self.sum(&contents).ok_or_else(|| unsupported(span, what))? {
                    (Some(symbol), offset) => {
                        Ok(Operand { ty: Type::PTR, span, term: Term::Address { symbol, offset } })
                    }
                    (None, number) => {
                        let ty = Type::int(self.editor.types().bits(ty) as u32);
                        Ok(Operand::from_constant(Const::int(ty, number), span))
                    }
                };
            }
            _ => return Ok(contents),
        };
        let elements = elements.into_iter().map(|it| self.fold_initialiser(it)).collect::<Parsed<Vec<_>>>()?;
        let (fields, types): (Vec<Type>, _) =
            (elements.iter().map(|element| element.ty).collect(), self.editor.types());
        let ty = match *types.kind(ty) {
            _ if types.members(ty).map(|member| member.0).eq(fields.iter().copied()) => ty,
            TypeKind::Vector { .. } => return Err(unsupported(span, "a vector of addresses that are cast")),
            TypeKind::Struct { packed, .. } => self.editor.intern_type(TypeKind::Struct { fields, packed, name: None }),
            _ => self.editor.intern_type(TypeKind::Struct { fields, packed: false, name: None }),
        };
        Ok(Operand { ty, span, term: self.gather(ty, elements) })
    }

    fn sum(&self, operand: &Operand<'s>) -> Option<Sum<'s>> {
        let types = self.editor.types();
        let bits = (operand.ty.is_int() || operand.ty == Type::PTR).then(|| types.bits(operand.ty) as u32)?;
        let (symbol, number) = match &operand.term {
            Term::Const(constant) => (None, constant.bits()? as i64),
            Term::Address { symbol, offset } => (Some(symbol.clone()), *offset),
            Term::Expression(expression) => {
                let (first, number) = self.sum(&expression.operands[0])?;
                match expression.op {
                    Op::PtrToInt | Op::IntToPtr | Op::Trunc | Op::ZExt => (first, number),
                    Op::GetElementPtr => (first, number.wrapping_add(self.gep_offset(expression)?)),
                    op => match (op, first, self.sum(expression.operands.get(1)?)?) {
                        (Op::Add, symbol, (None, more)) | (Op::Add, None, (symbol, more)) => {
                            (symbol, number.wrapping_add(more))
                        }
                        (Op::Sub, symbol, (None, less)) => (symbol, number.wrapping_sub(less)),
                        (Op::Sub, symbol, (other, less)) if symbol == other => (None, number.wrapping_sub(less)),
                        _ => return None,
                    },
                }
            }
            _ => return None,
        };
        match symbol {
            Some(_) => (u64::from(bits) == types.bits(Type::PTR)).then(|| (symbol, sign_extend(number as u64, bits))),
            None => Some((None, truncate(number as u64, bits) as i64)),
        }
    }
}
