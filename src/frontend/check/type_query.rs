//! Expressions that ask about a type: `sizeof`, `_Alignof`, `typeof` and `_Generic`.

use super::typing::arithmetic;
use super::{Checked, Checker, after, fail, fold};
use crate::frontend::NOT_ASSIGNABLE;
use crate::frontend::operator::Operator;
use crate::frontend::program::{Entity, Expr, ExprKind};
use crate::frontend::syntax::{Kind, Node};
use crate::frontend::types::{Arithmetic, CType, Length};
use crate::source::Span;

const SIZE: Arithmetic = Arithmetic::SIZE;

impl<'s> Checker<'s> {
    /// The type that `node` names or has. Only an expression with a variable-length array in its type is evaluated.
    pub(super) fn type_of(&mut self, node: Node<'s>) -> Checked<CType> {
        match node.kind() {
            Kind::TypeOperand => return self.type_name(node.parts::<1>()[0]),
            Kind::TypeName => return self.type_name(node),
            _ => {}
        }
        let first_use = self.uses.len();
        let operand = self.expression(node)?;
        let ty = operand.ty.clone();
        if operand.bit_field().is_some() {
            return fail(node.span(), "`sizeof`, `_Alignof` and `typeof` do not take a bit-field");
        } else if ty.is_variably_modified() && !matches!(operand.kind, ExprKind::Entity(_)) {
            let effects = self.value_of(operand)?;
            self.lengths.push(effects);
        } else {
            self.uses.truncate(first_use);
        }
        Ok(ty)
    }

    pub(super) fn size_or_alignment(&mut self, node: Node<'s>) -> Checked<Expr> {
        let ([operand], span) = (node.parts(), node.span());
        if operand.kind() == Kind::Assignment {
            return fail(operand.parts::<1>()[0].token_after().span, NOT_ASSIGNABLE);
        }
        let is_size = node.first_token().text == "sizeof";
        if !is_size && operand.kind() != Kind::TypeName {
            let place = self.unevaluated(|checker| checker.expression(operand))?;
            return Ok(fold::integer(self.alignment_of(&place).into(), SIZE, span));
        }
        let (ty, effects) = self.with_lengths(|checker| checker.type_of(operand))?;
        if !ty.is_complete() && !ty.is_void() && ty.function().is_none() {
            return fail(operand.span(), format!("the size of {} is not known", self.show(&ty)));
        }
        Ok(match is_size {
            true if ty.has_variable_size() => after(effects, self.size_of(&ty, span)),
            true => self.size_of(&ty, span),
            false => fold::integer(ty.align().into(), SIZE, span),
        })
    }

    fn alignment_of(&self, place: &Expr) -> u64 {
        match &place.kind {
            &ExprKind::Entity(Entity::Variable(id)) => self.program.variables[id].align(),
            ExprKind::Member(record, field) => record.ty.layout().map_or(1, |layout| layout.fields[*field].align),
            _ => place.ty.align(),
        }
    }

    pub(super) fn size_of(&self, ty: &CType, span: Span) -> Expr {
        let fixed = fold::integer(ty.fixed_part().bytes().into(), SIZE, span);
        arithmetic(Operator::Multiply, SIZE, self.fixed_parts(ty, span), fixed, span)
    }

    /// How many times an object of type `ty` holds `ty.fixed_part()`.
    pub(super) fn fixed_parts(&self, ty: &CType, span: Span) -> Expr {
        let lengths = ty.derivation().take_while(|ty| ty.has_variable_size()).map(|array| match array.length() {
            Some(Length::Variable(id)) => {
                let place = Expr::new(ExprKind::Entity(Entity::Variable(id)), SIZE, span);
                Expr::new(ExprKind::Read(Box::new(place)), SIZE, span)
            }
            Some(Length::Fixed(length)) => fold::integer(length.into(), SIZE, span),
            _ => fold::integer(0, SIZE, span),
        });
        let product = lengths.reduce(|left, right| arithmetic(Operator::Multiply, SIZE, left, right, span));
        product.unwrap_or_else(|| fold::integer(1, SIZE, span))
    }

    pub(super) fn generic_selection(&mut self, node: Node<'s>) -> Checked<Expr> {
        let [subject] = node.parts();
        let ty = self.unevaluated(|checker| checker.expression(subject))?.ty.decayed();
        let associations: Vec<Node> = node.children().skip(1).collect();
        let (mut chosen, mut default) = (None, None);
        for &[name, value] in associations.as_chunks().0 {
            if name.first_token().text == "default" {
                default = Some(value);
            } else if self.type_name(name)?.is_compatible(&ty) {
                // Two enums are one type here, so a second match is no error.
                chosen = chosen.or(Some(value));
            }
        }
        let Some(chosen) = chosen.or(default) else {
            return fail(subject.span(), format!("this `_Generic` has no choice for {}", self.show(&ty)));
        };
        for &[_, other] in associations.as_chunks().0.iter().filter(|[_, value]| value.start() != chosen.start()) {
            self.unevaluated(|checker| checker.expression(other))?;
        }
        self.expression(chosen)
    }
}
