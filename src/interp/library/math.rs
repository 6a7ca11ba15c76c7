//! <math.h>. `T` stands for each of the three floating types. A `float` is worked out as a `double` and then rounded.

use std::num::FpCategory;

use super::errno::{EDOM, ERANGE};
use super::{CType, Call, Row, numbers, row};
use crate::interp::Stop;
use crate::ir::eval::{self, rounded};

pub const ROWS: &[Row] = &[
    row("T sin(T)", |call| unary(call, rounded::sin)),
    row("T cos(T)", |call| unary(call, rounded::cos)),
    row("T tan(T)", |call| unary(call, rounded::tan)),
    row("T asin(T)", |call| unary(call, rounded::asin)),
    row("T acos(T)", |call| unary(call, rounded::acos)),
    row("T atan(T)", |call| unary(call, rounded::atan)),
    row("T sinh(T)", |call| unary(call, libm::sinh)),
    row("T cosh(T)", |call| unary(call, libm::cosh)),
    row("T tanh(T)", |call| unary(call, libm::tanh)),
    row("T asinh(T)", |call| unary(call, libm::asinh)),
    row("T acosh(T)", |call| unary(call, libm::acosh)),
    row("T atanh(T)", |call| unary(call, libm::atanh)),
    row("T exp(T)", |call| never_zero(call, rounded::exp(call.real(0)))),
    row("T exp2(T)", |call| never_zero(call, rounded::exp2(call.real(0)))),
    row("T exp10(T)", |call| never_zero(call, rounded::exp10(call.real(0)))),
    row("T expm1(T)", |call| unary(call, libm::expm1)),
    row("T log(T)", |call| unary(call, rounded::log)),
    row("T log2(T)", |call| unary(call, rounded::log2)),
    row("T log10(T)", |call| unary(call, rounded::log10)),
    row("T log1p(T)", |call| unary(call, libm::log1p)),
    row("T logb(T)", |call| call.real_result(exponent(call.real(0)))),
    row("T sqrt(T)", |call| unary(call, libm::sqrt)),
    row("T cbrt(T)", |call| unary(call, libm::cbrt)),
    row("T erf(T)", |call| unary(call, libm::erf)),
    row("T erfc(T)", |call| never_zero(call, libm::erfc(call.real(0)))),
    row("T tgamma(T)", |call| never_zero(call, libm::tgamma(call.real(0)))),
    row("T lgamma(T)", |call| unary(call, libm::lgamma)),
    row("T fabs(T)", |call| unary(call, libm::fabs)),
    row("T floor(T)", |call| unary(call, libm::floor)),
    row("T ceil(T)", |call| unary(call, libm::ceil)),
    row("T trunc(T)", |call| unary(call, libm::trunc)),
    row("T round(T)", |call| unary(call, libm::round)),
    row("T rint(T)", |call| unary(call, libm::rint)),
    row("T nearbyint(T)", |call| unary(call, libm::rint)),
    row("long lround(T)", |call| to_integer(call, libm::round)),
    row("long lrint(T)", |call| to_integer(call, libm::rint)),
    row("long long llround(T)", |call| to_integer(call, libm::round)),
    row("long long llrint(T)", |call| to_integer(call, libm::rint)),
    row("T pow(T, T)", |call| never_zero(call, rounded::pow(call.real(0), call.real(1)))),
    row("T atan2(T, T)", |call| binary(call, rounded::atan2)),
    row("T hypot(T, T)", |call| binary(call, rounded::hypot)),
    row("T fmod(T, T)", |call| binary(call, libm::fmod)),
    row("T remainder(T, T)", |call| binary(call, libm::remainder)),
    row("T fmin(T, T)", |call| binary(call, libm::fmin)),
    row("T fmax(T, T)", |call| binary(call, libm::fmax)),
    row("T fdim(T, T)", |call| binary(call, libm::fdim)),
    row("T copysign(T, T)", |call| binary(call, libm::copysign)),
    row("T nextafter(T, T)", next_after),
    row("T fma(T, T, T)", multiply_add),
    row("T ldexp(T, int)", |call| never_zero(call, libm::scalbn(call.real(0), call.int(1)))),
    row("T scalbn(T, int)", |call| never_zero(call, libm::scalbn(call.real(0), call.int(1)))),
    row("T frexp(T, int *)", split_exponent),
    row("T modf(T, T *)", split_fraction),
    row("int ilogb(T)", integer_exponent),
    row("T nan(const char *)", not_a_number),
    row("int __isnan(T)", |call| Ok(call.real(0).is_nan().into())),
    row("int __isinf(T)", |call| Ok(if call.real(0).is_infinite() { call.real(0).signum() as i64 as u64 } else { 0 })),
    row("int __finite(T)", |call| Ok(call.real(0).is_finite().into())),
    row("int __signbit(T)", |call| Ok(call.real(0).is_sign_negative().into())),
    row("int __fpclassify(double)", |call| Ok(category(call.real(0).classify()))),
    row("int __fpclassifyf(float)", |call| Ok(category((call.real(0) as f32).classify()))),
];

fn unary(call: &mut Call, function: fn(f64) -> f64) -> Result<u64, Stop> {
    checked(call, function(call.real(0)))
}

fn binary(call: &mut Call, function: fn(f64, f64) -> f64) -> Result<u64, Stop> {
    checked(call, function(call.real(0), call.real(1)))
}

fn operands<'c>(call: &'c Call) -> impl Iterator<Item = f64> + 'c {
    let types = call.prototype.parameters.iter().enumerate();
    types.filter(|(_, ty)| matches!(ty, CType::Float | CType::Double)).map(|(index, _)| call.real(index))
}

/// Sets `errno` if a NaN or an infinity arises here. A new NaN is positive, as on ARM, whatever the host makes.
fn checked(call: &mut Call, result: f64) -> Result<u64, Stop> {
    let bits = call.real_result(result)?;
    let rounded = eval::float_value(call.real_type(), bits);
    if rounded.is_nan() && !operands(call).any(f64::is_nan) {
        call.fail(EDOM, call.real_result(f64::from_bits(0x7ff8 << 48))?)
    } else if rounded.is_infinite() && operands(call).all(f64::is_finite) {
        call.fail(ERANGE, bits)
    } else {
        Ok(bits)
    }
}

/// For a function that, of ordinary numbers, gives zero only by underflow.
fn never_zero(call: &mut Call, result: f64) -> Result<u64, Stop> {
    let bits = checked(call, result)?;
    let is_ordinary = call.real(0) != 0.0 && operands(call).all(f64::is_finite);
    if is_ordinary && eval::float_value(call.real_type(), bits) == 0.0 { call.fail(ERANGE, bits) } else { Ok(bits) }
}

fn to_integer(call: &mut Call, round: fn(f64) -> f64) -> Result<u64, Stop> {
    let rounded = round(call.real(0));
    Ok(if call.result_bits() == 32 { rounded as i32 as u64 } else { rounded as i64 as u64 })
}

fn exponent(value: f64) -> f64 {
    match value.classify() {
        FpCategory::Zero => f64::NEG_INFINITY,
        FpCategory::Nan | FpCategory::Infinite => value.abs(),
        _ => libm::ilogb(value).into(),
    }
}

fn integer_exponent(call: &mut Call) -> Result<u64, Stop> {
    // `FP_ILOGB0` and `FP_ILOGBNAN` are ARM's.
    match exponent(call.real(0)) {
        exponent if exponent.is_finite() => Ok(exponent as i32 as u64),
        f64::NEG_INFINITY => call.fail(EDOM, -i32::MAX as u64),
        _ => call.fail(EDOM, i32::MAX as u64),
    }
}

fn next_after(call: &mut Call) -> Result<u64, Stop> {
    let [from, to] = [0, 1].map(|index| call.real(index));
    match call.prototype.result {
        CType::Float => checked(call, libm::nextafterf(from as f32, to as f32).into()),
        _ => checked(call, libm::nextafter(from, to)),
    }
}

/// By way of a `double`, a `float` would be rounded twice.
fn multiply_add(call: &mut Call) -> Result<u64, Stop> {
    let [left, right, addend] = [0, 1, 2].map(|index| call.real(index));
    match call.prototype.result {
        CType::Float => checked(call, libm::fmaf(left as f32, right as f32, addend as f32).into()),
        _ => checked(call, libm::fma(left, right, addend)),
    }
}

fn split_exponent(call: &mut Call) -> Result<u64, Stop> {
    let (fraction, exponent) = libm::frexp(call.real(0));
    call.memory.store(call.word(1), 4, exponent as u64)?;
    call.real_result(fraction)
}

fn split_fraction(call: &mut Call) -> Result<u64, Stop> {
    let (fraction, whole) = libm::modf(call.real(0));
    call.memory.store(call.word(1), (call.result_bits() / 8).into(), call.real_result(whole)?)?;
    call.real_result(fraction)
}

fn not_a_number(call: &mut Call) -> Result<u64, Stop> {
    Ok(numbers::nan(&call.memory.string(call.word(0))?, call.real_type()))
}

fn category(category: FpCategory) -> u64 {
    match category {
        FpCategory::Nan => 0,
        FpCategory::Infinite => 1,
        FpCategory::Zero => 2,
        FpCategory::Subnormal => 3,
        FpCategory::Normal => 4,
    }
}
