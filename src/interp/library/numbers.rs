//! Numbers from the start of a text, as `strtol` and `strtod` read them.

use super::ctype::is_space;
use crate::ir::{Type, eval, truncate};

#[derive(Default)]
pub struct Number {
    pub bits: u64,
    /// How much of the text it took, which is nothing if there is no number.
    pub length: usize,
    pub is_out_of_range: bool,
}

#[derive(Clone, Copy)]
pub struct IntegerForm {
    /// From 2 to 36, or 0 for whichever the prefix says.
    pub base: u32,
    pub width: u32,
    pub is_signed: bool,
    /// C23 adds the prefix `0b`.
    pub is_c23: bool,
}

impl IntegerForm {
    /// The base that a prefix of `0` and this letter would choose.
    pub fn base_after(self, letter: u8) -> Option<u32> {
        match (letter.to_ascii_lowercase(), self.base) {
            (b'x', 0 | 16) => Some(16),
            (b'b', 0 | 2) if self.is_c23 => Some(2),
            _ => None,
        }
    }
}

/// One that is out of range gives the nearest that there is.
pub fn integer(text: &[u8], form: IntegerForm) -> Number {
    let (is_negative, rest) = sign(skip_space(text));
    let (base, rest) = match *rest {
        [b'0', letter, digit, ..] if let Some(base) = form.base_after(letter).filter(|&it| is_digit(digit, it)) => {
            (base, &rest[2..])
        }
        [b'0', ..] if form.base == 0 => (8, rest),
        _ => (if form.base == 0 { 10 } else { form.base }, rest),
    };
    let (digits, rest) = split_digits(rest, base);
    if digits.is_empty() {
        return Number::default();
    }
    let (magnitude, all_ones) = (value(digits, base), truncate(u64::MAX, form.width));
    let limit = if form.is_signed { all_ones / 2 + u64::from(is_negative) } else { all_ones };
    let is_out_of_range = magnitude > limit.into();
    let bits = match magnitude as u64 {
        _ if is_out_of_range && !form.is_signed => all_ones,
        _ if is_out_of_range && is_negative => limit.wrapping_neg(),
        _ if is_out_of_range => limit,
        magnitude if is_negative => magnitude.wrapping_neg(),
        magnitude => magnitude,
    };
    Number { bits, length: text.len() - rest.len(), is_out_of_range }
}

/// `ty` is `float` or `double`.
pub fn real(text: &[u8], ty: Type) -> Number {
    let (is_negative, rest) = sign(skip_space(text));
    let hex = || finite(after_word(rest, "0x")?, 16, ty);
    let Some(magnitude) = special(rest, ty).or_else(hex).or_else(|| finite(rest, 10, ty)) else {
        return Number::default();
    };
    let bits = if is_negative { eval::float_negate(ty, magnitude.bits) } else { magnitude.bits };
    Number { bits, length: text.len() - magnitude.rest.len(), is_out_of_range: magnitude.is_out_of_range }
}

/// A quiet NaN, which holds `payload` if that is a number.
pub fn nan(payload: &[u8], ty: Type) -> u64 {
    let number = integer(payload, IntegerForm { base: 0, width: 64, is_signed: false, is_c23: false });
    let payload = if number.length == payload.len() { number.bits } else { 0 };
    let quiet = 1 << (fraction_bits(ty) - 1);
    eval::float_bits(ty, f64::INFINITY) | quiet | (payload % quiet)
}

struct Magnitude<'t> {
    bits: u64,
    rest: &'t [u8],
    is_out_of_range: bool,
}

fn special(text: &[u8], ty: Type) -> Option<Magnitude<'_>> {
    let (bits, rest) = if let Some(rest) = after_word(text, "infinity").or(after_word(text, "inf")) {
        (eval::float_bits(ty, f64::INFINITY), rest)
    } else {
        let rest = after_word(text, "nan")?;
        let inside = rest.strip_prefix(b"(").unwrap_or_default();
        let length = inside.iter().take_while(|&&byte| byte.is_ascii_alphanumeric() || byte == b'_').count();
        inside[length..].strip_prefix(b")").map_or((nan(b"", ty), rest), |rest| (nan(&inside[..length], ty), rest))
    };
    Some(Magnitude { bits, rest, is_out_of_range: false })
}

fn finite(text: &[u8], base: u32, ty: Type) -> Option<Magnitude<'_>> {
    let (whole, rest) = split_digits(text, base);
    let (fraction, mut rest) = rest.strip_prefix(b".").map_or((&[][..], rest), |rest| split_digits(rest, base));
    if whole.is_empty() && fraction.is_empty() {
        return None;
    }
    let mut exponent = 0;
    if let Some((is_negative, after_sign)) = after_word(rest, if base == 16 { "p" } else { "e" }).map(sign)
        && let (digits @ [_, ..], after_digits) = split_digits(after_sign, 10)
    {
        exponent = if is_negative { -1 } else { 1 } * value(digits, 10).min(1 << 40) as i64;
        rest = after_digits;
    }
    let digits = [whole, fraction].concat();
    let (bits, is_exact) = match base {
        16 => round_hex(&digits, exponent - 4 * fraction.len() as i64, ty),
        _ => {
            let text = format!("{}e{}", digits.escape_ascii(), exponent - fraction.len() as i64);
            let bits = match ty {
                Type::FLOAT => text.parse::<f32>().ok()?.to_bits().into(),
                _ => text.parse::<f64>().ok()?.to_bits(),
            };
            // A tiny number that is exact would need a hundred decimal digits.
            (bits, digits.iter().all(|&digit| digit == b'0'))
        }
    };
    let is_tiny = bits >> fraction_bits(ty) == 0;
    let is_out_of_range = (is_tiny && !is_exact) || bits == eval::float_bits(ty, f64::INFINITY);
    Some(Magnitude { bits, rest, is_out_of_range })
}

/// The encoding nearest to the hex `digits` times 2 to the `exponent`, and whether it is exact.
fn round_hex(digits: &[u8], mut exponent: i64, ty: Type) -> (u64, bool) {
    let mut significand = 0u128;
    for digit in digits.iter().filter_map(|&digit| char::from(digit).to_digit(16)) {
        if significand < 1 << 64 {
            significand = significand << 4 | u128::from(digit);
        } else {
            // So far down, all that matters to rounding is whether anything is there.
            significand |= u128::from(digit != 0);
            exponent += 4;
        }
    }
    let Some(top_bit) = significand.checked_ilog2() else { return (0, true) };
    let (fraction_bits, bias) = (i64::from(fraction_bits(ty)), if ty == Type::FLOAT { 127 } else { 1023 });
    let leading = (exponent + i64::from(top_bit)).max(1 - bias);
    if leading > bias {
        return (eval::float_bits(ty, f64::INFINITY), false);
    }
    let dropped = (leading - fraction_bits - exponent).min(100);
    let (kept, lost) = match dropped {
        ..=0 => (significand << -dropped, 0),
        _ => (significand >> dropped, significand << (128 - dropped)),
    };
    let rounds_up = lost > 1 << 127 || (lost == 1 << 127 && kept % 2 == 1);
    // The leading one, and any carry from rounding, add themselves to the exponent.
    ((((leading + bias - 1) as u64) << fraction_bits) + kept as u64 + u64::from(rounds_up), lost == 0)
}

fn fraction_bits(ty: Type) -> u32 {
    if ty == Type::FLOAT { 23 } else { 52 }
}

fn skip_space(text: &[u8]) -> &[u8] {
    &text[text.iter().take_while(|&&byte| is_space(byte)).count()..]
}

/// Whether there is a minus, and what follows either sign.
fn sign(text: &[u8]) -> (bool, &[u8]) {
    match text {
        [sign @ (b'+' | b'-'), rest @ ..] => (*sign == b'-', rest),
        _ => (false, text),
    }
}

fn after_word<'t>(text: &'t [u8], word: &str) -> Option<&'t [u8]> {
    let (start, rest) = text.split_at_checked(word.len())?;
    start.eq_ignore_ascii_case(word.as_bytes()).then_some(rest)
}

pub fn is_digit(byte: u8, base: u32) -> bool {
    char::from(byte).is_digit(base)
}

fn split_digits(text: &[u8], base: u32) -> (&[u8], &[u8]) {
    text.split_at(text.iter().take_while(|&&byte| is_digit(byte, base)).count())
}

/// Saturates.
fn value(digits: &[u8], base: u32) -> u128 {
    let digits = digits.iter().filter_map(|&digit| char::from(digit).to_digit(base));
    digits.fold(0, |value: u128, digit| value.saturating_mul(base.into()).saturating_add(digit.into()))
}
