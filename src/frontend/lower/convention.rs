//! How the hard-float AAPCS passes each C type, said in the IR as clang says it. A back end sees only IR types, so
//! the front end must pick those that land a struct in the right registers.

use super::Lowerer;
use crate::frontend::types::{CType, Form, FunctionType, Length};
use crate::ir::{Extension, Param, Passing, Signature, Type, TypeKind};

/// A larger struct is copied by the back end, and not loaded word by word.
const MOST_COERCED_BYTES: u64 = 64;
const MOST_HOMOGENEOUS_MEMBERS: u64 = 4;

#[derive(Clone, Copy)]
pub enum Route {
    /// `void`, or a struct with nothing in it.
    Nothing,
    /// A number or a pointer.
    Scalar(Param),
    /// A struct's bytes, as a value of this type.
    Coerced(Type),
    /// The address of a struct: `byval` or `sret`.
    Memory(Param),
}

impl Route {
    pub fn param(self) -> Option<Param> {
        match self {
            Route::Nothing => None,
            Route::Scalar(param) | Route::Memory(param) => Some(param),
            Route::Coerced(ty) => Some(ty.into()),
        }
    }
}

impl Lowerer<'_, '_> {
    /// `extras` are the arguments that a call gives to `...`.
    pub(super) fn signature(&mut self, function: &FunctionType, extras: &[CType]) -> Type {
        let (hidden, result) = match self.result_route(function) {
            Route::Memory(pointer) => (Some(pointer), None),
            route => (None, route.param()),
        };
        let mut params = |types: &[CType]| -> Vec<Param> {
            types.iter().filter_map(|ty| self.argument_route(ty, function.variadic).param()).collect()
        };
        let (named, mut extras) = (params(&function.parameters), params(extras));
        if extras.iter().all(|extra| extra.passing == Passing::Value) {
            extras.clear();
        }
        let (result, params) = (result.unwrap_or(Type::VOID.into()), hidden.into_iter().chain(named).collect());
        self.editor.intern_type(TypeKind::Function(Signature { result, params, variadic: function.variadic, extras }))
    }

    pub(super) fn argument_route(&mut self, ty: &CType, is_variadic: bool) -> Route {
        self.common_route(ty, is_variadic).unwrap_or_else(|| match (ty.bytes(), argument_align(ty)) {
            (..=MOST_COERCED_BYTES, 4) => Route::Coerced(self.array_type(Type::I32, ty.bytes().div_ceil(4))),
            // It starts in an even register.
            (..=MOST_COERCED_BYTES, _) => Route::Coerced(self.array_type(Type::I64, ty.bytes().div_ceil(8))),
            (_, align) => {
                Route::Memory(Param { passing: Passing::ByVal { ty: self.ir_type(ty), align }, ..Type::PTR.into() })
            }
        })
    }

    pub(super) fn result_route(&mut self, function: &FunctionType) -> Route {
        let ty = &function.result;
        self.common_route(ty, function.variadic).unwrap_or_else(|| match ty.bytes() {
            bytes @ ..=4 => Route::Coerced(Type::int(8 * bytes.next_power_of_two() as u32)),
            _ => Route::Memory(Param { passing: Passing::StructReturn(self.ir_type(ty)), ..Type::PTR.into() }),
        })
    }

    /// The rules that arguments and results share. A variadic function uses no float registers.
    fn common_route(&mut self, ty: &CType, is_variadic: bool) -> Option<Route> {
        if ty.is_scalar() {
            let extension = match ty.arithmetic().filter(|ty| ty.bits() < 32) {
                Some(narrow) if narrow.is_signed() => Extension::Sign,
                Some(_) => Extension::Zero,
                None => Extension::None,
            };
            return Some(Route::Scalar(Param { extension, ..self.ir_type(ty).into() }));
        }
        let Some(layout) = ty.layout().filter(|layout| layout.bytes > 0) else { return Some(Route::Nothing) };
        let mut float = None;
        let count = count_floats(ty, &mut float).filter(|_| !is_variadic)?;
        let is_flat = layout.fields.len() as u64 == count && layout.fields.iter().all(|field| field.ty.is_scalar());
        Some(Route::Coerced(if is_flat { self.ir_type(ty) } else { self.array_type(float?, count) }))
    }
}

/// Among the arguments, a value is aligned to 4 or 8 bytes. An `aligned` on a whole struct does not count.
pub fn argument_align(ty: &CType) -> u64 {
    ty.layout().map_or(ty.bytes(), |layout| layout.natural_align).clamp(4, 8)
}

/// How many floats a *homogeneous aggregate* holds: up to four of one type, and nothing else, not even padding.
fn count_floats(ty: &CType, float: &mut Option<Type>) -> Option<u64> {
    let count = match &ty.form {
        Form::Arithmetic(number) if !number.is_integer() => {
            return (*float.get_or_insert(number.ir()) == number.ir()).then_some(1);
        }
        Form::Array(element, Length::Fixed(length @ 1..)) => count_floats(element, float)? * u64::from(*length),
        Form::Record(record) if ty.bytes() <= 8 * MOST_HOMOGENEOUS_MEMBERS => {
            let combine = if record.is_union { u64::max } else { u64::saturating_add };
            record
                .layout()?
                .fields
                .iter()
                .try_fold(0, |sum, field| Some(combine(sum, count_floats(&field.ty, float)?)))?
        }
        _ => return None,
    };
    let bytes = count * if *float == Some(Type::DOUBLE) { 8 } else { 4 };
    (count <= MOST_HOMOGENEOUS_MEMBERS && bytes == ty.bytes()).then_some(count)
}
