//! Arithmetic on pointers, and comparing them.

use super::typing::arithmetic;
use super::{Checked, Checker, fail, fold};
use crate::frontend::operator::Operator;
use crate::frontend::program::{Expr, ExprKind};
use crate::frontend::types::{Arithmetic, CType};
use crate::source::Span;

impl Checker<'_> {
    pub(super) fn pointer_binary(&self, operator: Operator, left: Expr, right: Expr, span: Span) -> Checked<Expr> {
        let is_address = |value: &Expr| value.ty.is_pointer() || value.ty.is_integer();
        match (operator, left.ty.pointee(), right.ty.pointee()) {
            _ if operator.compares() && is_address(&left) && is_address(&right) => {
                Ok(self.compare(operator, left, right, span))
            }
            (Operator::Add | Operator::Subtract, Some(_), None) => self.offset(operator, left, right, span),
            (Operator::Add, None, Some(_)) => self.offset(operator, right, left, span),
            (Operator::Subtract, Some(one), Some(other)) if one.is_compatible_unqualified(other) => {
                self.difference(left, right, span)
            }
            _ => fail(
                span,
                format!("this operator does not work on {} and {}", self.show(&left.ty), self.show(&right.ty)),
            ),
        }
    }

    fn offset(&self, operator: Operator, pointer: Expr, count: Expr, span: Span) -> Checked<Expr> {
        let (ty, steps) = (pointer.ty.clone(), self.steps(operator, &pointer.ty, count)?);
        Ok(Expr::new(ExprKind::Offset(Box::new([pointer, steps])), ty, span))
    }

    /// By how many fixed parts of its elements a pointer or an array moves, when `count` is added or subtracted.
    pub(super) fn steps(&self, operator: Operator, ty: &CType, count: Expr) -> Checked<Expr> {
        let (element, span) = (self.stepped_over(ty, count.span)?, count.span);
        self.integer(&count, "a subscript or an offset")?;
        let mut steps = fold::converted(count, Arithmetic::Int);
        if element.has_variable_size() {
            steps = arithmetic(Operator::Multiply, Arithmetic::Int, steps, self.fixed_parts(element, span), span);
        }
        if operator == Operator::Subtract { self.unary("-", steps, span) } else { Ok(steps) }
    }

    fn stepped_over<'t>(&self, ty: &'t CType, span: Span) -> Checked<&'t CType> {
        let element = ty.pointee().or(ty.element()).expect("this is a pointer or an array");
        if !element.is_complete() && !element.is_void() && element.function().is_none() {
            return fail(span, format!("a pointer cannot step over {}, whose size is not known", self.show(element)));
        }
        Ok(element)
    }

    fn difference(&self, left: Expr, right: Expr, span: Span) -> Checked<Expr> {
        let size = self.size_of(self.stepped_over(&left.ty, span)?, span);
        let bytes = match self.offsets_in_one_object(&left, &right) {
            Some((left, right)) => fold::int(left.wrapping_sub(right), span),
            None => {
                let [left, right] = [left, right].map(|pointer| fold::converted(pointer, Arithmetic::Unsigned));
                arithmetic(Operator::Subtract, Arithmetic::Unsigned, left, right, span)
            }
        };
        Ok(match fold::integer_value(&size) {
            Some(0 | 1) => fold::converted(bytes, Arithmetic::Int),
            _ => arithmetic(Operator::Divide, Arithmetic::Int, bytes, size, span),
        })
    }

    fn compare(&self, operator: Operator, left: Expr, right: Expr, span: Span) -> Expr {
        let [left, right] = [left, right].map(|value| self.converted(value, &CType::VOID.pointer()));
        // Nothing starts at the null pointer.
        let against_null = || match (self.pointed_at(&right)?, self.pointed_at(&left)?) {
            ((None, 0), (Some(_), 0)) => Some((1, 0)),
            _ => None,
        };
        match self.offsets_in_one_object(&left, &right).or_else(against_null) {
            Some((left, right)) => {
                arithmetic(operator, Arithmetic::Unsigned, fold::int(left, span), fold::int(right, span), span)
            }
            None => Expr::new(ExprKind::ComparePointers(operator, Box::new([left, right])), CType::INT, span),
        }
    }

    fn offsets_in_one_object(&self, left: &Expr, right: &Expr) -> Option<(i32, i32)> {
        let (right, left) = (self.pointed_at(right)?, self.pointed_at(left)?);
        (left.0 == right.0).then_some((left.1 as i32, right.1 as i32))
    }
}

/// The type of `?:` where an arm is a pointer (C11 6.5.15).
pub fn common_type(one: &Expr, other: &Expr) -> Option<CType> {
    let is_null = |value: &Expr| {
        fold::truth(value) == Some(false)
            && value.ty.pointee().is_some_and(|to| to.is_void() && to.qualifiers.is_empty())
    };
    match (one.ty.pointee(), other.ty.pointee()) {
        (Some(_), _) if other.ty.is_integer() || is_null(other) => Some(one.ty.clone()),
        (_, Some(_)) if one.ty.is_integer() || is_null(one) => Some(other.ty.clone()),
        (Some(one), Some(other)) => {
            let pointee = if one.is_compatible_unqualified(other) { one.composite(other) } else { CType::VOID };
            Some(pointee.qualified(one.qualifiers | other.qualifiers).pointer())
        }
        _ => None,
    }
}
