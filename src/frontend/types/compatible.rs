//! When two types count as the same, and what they say together (C11 6.2.7).

use std::rc::Rc;

use super::{CType, Form, FunctionType, Length};

impl CType {
    pub fn is_compatible(&self, other: &CType) -> bool {
        self.qualifiers == other.qualifiers
            && match (&self.form, &other.form) {
                (Form::Void, Form::Void) => true,
                (Form::Arithmetic(one), Form::Arithmetic(other)) => one == other,
                (Form::Pointer(one), Form::Pointer(other)) => one.is_compatible(other),
                (Form::Array(_, Length::Fixed(one)), Form::Array(_, Length::Fixed(other))) if one != other => false,
                (Form::Array(one, _), Form::Array(other, _)) => one.is_compatible(other),
                (Form::Function(one), Form::Function(other)) => Rc::ptr_eq(one, other) || one.is_compatible(other),
                (Form::Record(one), Form::Record(other)) => Rc::ptr_eq(one, other),
                _ => false,
            }
    }

    pub fn is_compatible_unqualified(&self, other: &CType) -> bool {
        self.unqualified().is_compatible(&other.unqualified())
    }

    /// All that two compatible types say: `int[]` and `int[3]` make `int[3]`.
    pub fn composite(&self, other: &CType) -> CType {
        let form = match (&self.form, &other.form) {
            (Form::Pointer(one), Form::Pointer(other)) => Form::Pointer(one.composite(other).into()),
            (Form::Array(one, length), Form::Array(other, other_length)) => {
                let knows_less = *length == Length::Unknown || matches!(other_length, Length::Fixed(_));
                Form::Array(one.composite(other).into(), if knows_less { *other_length } else { *length })
            }
            (Form::Function(one), Form::Function(other)) if !one.has_prototype => Form::Function(other.clone()),
            (form, _) => form.clone(),
        };
        CType { form, ..*self }
    }
}

impl FunctionType {
    pub fn is_compatible(&self, other: &FunctionType) -> bool {
        // Without a prototype, a call promotes its arguments.
        let suits_any_call = |ty: &FunctionType| {
            !ty.variadic
                && ty.parameters.iter().all(|parameter| parameter.is_compatible(&parameter.promoted_argument()))
        };
        self.result.is_compatible(&other.result)
            && match (self.has_prototype, other.has_prototype) {
                (true, true) => {
                    self.variadic == other.variadic
                        && self.parameters.len() == other.parameters.len()
                        && self.parameters.iter().zip(&other.parameters).all(|(one, other)| one.is_compatible(other))
                }
                _ => suits_any_call(self) && suits_any_call(other),
            }
    }
}
