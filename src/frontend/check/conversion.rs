//! From one type to another: as an assignment converts, and as a cast does.

use std::rc::Rc;

use super::{Checked, Checker, fail, fold};
use crate::frontend::program::{Element, Expr, ExprKind, Known, Storage, Variable};
use crate::frontend::types::{Arithmetic, CType, Form};
use crate::source::Diagnostic;

impl Checker<'_> {
    pub(super) fn number(&self, value: &Expr) -> Checked<Arithmetic> {
        let complaint = |what: String| Diagnostic::at(value.span, format!("expected a number, but this is {what}"));
        Err(match value.ty.form {
            Form::Arithmetic(ty) => return Ok(ty),
            Form::Void => complaint("`void` and has no value".into()),
            Form::Pointer(_) if self.is_sysy() => complaint(format!("an array ({})", self.show(&value.ty)))
                .help("a subscript picks an element; only C has arithmetic on pointers"),
            _ => complaint(self.show(&value.ty)),
        }
        .into())
    }

    pub(super) fn integer(&self, value: &Expr, role: &str) -> Checked<Arithmetic> {
        match self.number(value)? {
            ty if ty.is_integer() => Ok(ty),
            _ => fail(value.span, format!("{role} must be an integer, but this is {}", self.show(&value.ty))),
        }
    }

    /// Something to be compared with zero. The address of a global never is.
    pub(super) fn condition(&self, value: Expr) -> Checked<Expr> {
        if !value.ty.is_pointer() || self.is_sysy() {
            self.number(&value)?;
        } else if let Some(Known::Address(_, 0)) = self.known(&value) {
            return Ok(fold::int(1, value.span));
        }
        Ok(value)
    }

    /// Converts `value` as if to assign it to a variable of type `target`. Like gcc, C lets pass what it would only
    /// warn of: a pointer of another type, or an integer for a pointer.
    pub(super) fn assignable(&self, value: Expr, target: &CType) -> Checked<Expr> {
        let suits = match (&target.form, &value.ty.form) {
            (Form::Arithmetic(ty), Form::Pointer(_)) if ty.is_integer() && !self.is_sysy() => true,
            (Form::Arithmetic(_), _) => self.number(&value).map(|_| true)?,
            (Form::Pointer(wanted), Form::Pointer(given)) => {
                !self.is_sysy() || wanted.is_void() || given.is_void() || wanted.is_compatible_unqualified(given)
            }
            (Form::Pointer(_), _) => value.ty.is_integer() && !self.is_sysy(),
            _ => target.is_complete() && value.ty.is_compatible_unqualified(target),
        };
        if !suits {
            return fail(
                value.span,
                format!("expected {}, but this is {}", self.show(&target.unqualified()), self.show(&value.ty)),
            );
        }
        Ok(self.converted(value, target))
    }

    pub(super) fn cast(&mut self, value: Expr, target: &CType) -> Checked<Expr> {
        let is_address = |ty: &CType| ty.is_pointer() || ty.is_integer();
        let suits = target.is_void()
            || (is_address(target) && is_address(&value.ty))
            || (target.arithmetic().is_some() && value.ty.arithmetic().is_some())
            || (target.record().is_some() && value.ty.is_compatible_unqualified(target));
        if suits {
            return Ok(self.converted(value, target));
        }
        // GNU C casts to a union from the type of any of its members.
        let layout = target.record().filter(|record| record.is_union).and_then(|union| union.layout());
        let span = value.span;
        let Some(field) = layout.iter().flat_map(|it| &it.fields).find(|it| it.ty.is_compatible_unqualified(&value.ty))
        else {
            return fail(span, format!("{} cannot be cast to {}", self.show(&value.ty), self.show(target)));
        };
        let union = self.program.variables.push(Variable::new("union", span, target.clone(), Storage::Temporary));
        let elements = vec![Element { offset: 0, bits: field.bits, value: Rc::new(value) }];
        let place = Expr::new(ExprKind::CompoundLiteral(union, elements), target.clone(), span);
        Ok(Expr::new(ExprKind::Read(Box::new(place)), target.unqualified(), span))
    }

    /// For a conversion that is known to be allowed.
    pub(super) fn converted(&self, value: Expr, target: &CType) -> Expr {
        let (ty, span) = (target.unqualified(), value.span);
        match (&target.form, value.ty.is_pointer()) {
            (&Form::Arithmetic(target), true) => match self.known(&value) {
                // As in the old `offsetof`, `(size_t) &((T *) 0)->member`.
                Some(Known::Number(number)) => fold::converted(fold::constant(number, Arithmetic::Int, span), target),
                Some(Known::Address(_, 0)) if target == Arithmetic::Bool => fold::integer(1, target, span),
                _ => fold::converted(value, target),
            },
            (&Form::Arithmetic(target), false) => fold::converted(value, target),
            (Form::Pointer(_), _) if value.constant().is_some() => {
                Expr { ty, ..fold::converted(value, Arithmetic::Int) }
            }
            (Form::Record(_), _) => value,
            _ => Expr::new(ExprKind::Convert(Box::new(value)), ty, span),
        }
    }
}
