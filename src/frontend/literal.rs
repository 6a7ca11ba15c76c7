//! The values and types of numbers, character constants and strings.

use super::lexer::Token;
use super::types::Arithmetic;
use crate::ir::Const;
use crate::source::{Diagnostic, Language};

pub fn number(token: Token, language: Language) -> Result<(Const, Arithmetic), Diagnostic> {
    let text = token.text.to_ascii_lowercase();
    let is_float = if text.starts_with("0x") { text.contains(['.', 'p']) } else { text.contains(['.', 'e']) };
    let value = if is_float { float(&text, language) } else { integer(&text, language) };
    value.map_err(|complaint| Diagnostic::at(token.span, format!("`{}` {complaint}", token.text)))
}

const MALFORMED: &str = "is not a valid number";

/// The value, radix and suffix of an integer that is written in lower case.
pub fn integer_parts(text: &str) -> Result<(u64, u32, &str), &'static str> {
    let (text, suffix) = text.split_at(text.trim_end_matches(['u', 'l']).len());
    let (radix, digits) = match text.as_bytes() {
        [b'0', b'x', ..] => (16, &text[2..]),
        [b'0', b'b', ..] => (2, &text[2..]),
        [b'0', ..] => (8, text),
        _ => (10, text),
    };
    if radix == 8 && digits.contains(['8', '9']) {
        return Err("starts with 0, so it is octal and cannot have an 8 or a 9");
    }
    let is_valid = !digits.is_empty() && digits.chars().all(|digit| digit.is_digit(radix));
    if !is_valid || !matches!(suffix, "" | "u" | "l" | "ul" | "lu" | "ll" | "ull" | "llu") {
        return Err(MALFORMED);
    }
    let value = u64::from_str_radix(digits, radix).map_err(|_| "is too large for any integer type")?;
    Ok((value, radix, suffix))
}

fn integer(text: &str, language: Language) -> Result<(Const, Arithmetic), &'static str> {
    let (value, radix, suffix) = integer_parts(text)?;
    if language == Language::SysY && suffix.is_empty() {
        // SysY has only `int`, so `0xffffffff` is -1, and `-2147483648` wraps twice.
        let value = u32::try_from(value).map_err(|_| "does not fit in the 32 bits of an `int`")?;
        return Ok((Const::i32(value as i32), Arithmetic::Int));
    }
    // C11 6.4.4.1: the first type that the suffix allows and that holds the value. A decimal stays signed.
    let suits = |ty: &Arithmetic| {
        let sign_suits = if suffix.contains('u') { !ty.is_signed() } else { ty.is_signed() || radix != 10 };
        sign_suits && ty.range().contains(&value.into())
    };
    use Arithmetic::*;
    let mut candidates = [Int, Unsigned, Long, UnsignedLong, LongLong, UnsignedLongLong]
        .into_iter()
        .skip(2 * suffix.matches('l').count());
    let ty = candidates.find(suits).unwrap_or(UnsignedLongLong);
    Ok((Const::int(ty.ir(), value as i64), ty))
}

fn float(text: &str, language: Language) -> Result<(Const, Arithmetic), &'static str> {
    let is_single = text.ends_with('f') || (language == Language::SysY && !text.ends_with('l'));
    let wide_type = if text.ends_with('l') { Arithmetic::LongDouble } else { Arithmetic::Double };
    let text = text.strip_suffix(['f', 'l']).unwrap_or(text);
    let constant = match (text.strip_prefix("0x"), is_single) {
        (Some(hex), true) => hex_float(hex, f32::MANTISSA_DIGITS, f32::MIN_EXP).map(|value| Const::f32(value as f32)),
        (Some(hex), false) => hex_float(hex, f64::MANTISSA_DIGITS, f64::MIN_EXP).map(Const::f64),
        (None, true) => text.parse().ok().map(Const::f32),
        (None, false) => text.parse().ok().map(Const::f64),
    };
    Ok((constant.ok_or(MALFORMED)?, if is_single { Arithmetic::Float } else { wide_type }))
}

/// The value of `1.8p-3`, rounded once, to nearest even, for the format with this precision and least exponent.
fn hex_float(text: &str, precision: u32, least_exponent: i32) -> Option<f64> {
    let (digits, exponent) = text.split_once('p')?;
    let (whole, fraction) = digits.split_once('.').unwrap_or((digits, ""));
    if whole.is_empty() && fraction.is_empty() {
        return None;
    }
    // The value is `mantissa * 2^exponent`.
    let (mut mantissa, mut exponent) = (0u64, i64::from(exponent.parse::<i32>().ok()?) - 4 * fraction.len() as i64);
    for digit in whole.chars().chain(fraction.chars()) {
        let digit = u64::from(digit.to_digit(16)?);
        if mantissa >> 60 == 0 {
            mantissa = mantissa << 4 | digit;
        } else {
            // Digits this far down can only break a tie.
            (mantissa, exponent) = (mantissa | u64::from(digit != 0), exponent + 4);
        }
    }
    let length = i64::from(64 - mantissa.leading_zeros());
    let last_place = (exponent + length).max(least_exponent.into()) - i64::from(precision);
    if last_place > exponent {
        let (wide, excess) = (u128::from(mantissa), (last_place - exponent).min(65));
        let is_odd = wide >> excess & 1;
        (mantissa, exponent) = (((wide + (1 << (excess - 1)) - 1 + is_odd) >> excess) as u64, last_place);
    }
    // In two halves, since `2^exponent` alone may be out of range.
    let power = |exponent: i64| f64::from_bits(((exponent.min(1023) + 1023) as u64) << 52);
    Some(mantissa as f64 * power(exponent / 2) * power(exponent - exponent / 2))
}

pub fn character(token: Token) -> Result<(Const, Arithmetic), Diagnostic> {
    let unit = unit_type(token);
    match units(token, unit)?[..] {
        [] => Err(Diagnostic::at(token.span, "this character constant is empty")),
        // As in gcc, `'ab'` has a byte for each character, and `L'ab'` is its last.
        [.., last] if unit != Arithmetic::Char => Ok((Const::int(unit.ir(), last.into()), unit)),
        ref bytes => Ok((Const::i32(bytes.iter().fold(0, |value, byte| value << 8 | byte) as i32), Arithmetic::Int)),
    }
}

/// The type of the elements of adjacent strings, which are one string.
pub fn element_type(strings: &[Token]) -> Arithmetic {
    strings.iter().map(|&token| unit_type(token)).max().unwrap_or(Arithmetic::Char)
}

/// The elements of adjacent strings, without the final zero.
pub fn string(strings: &[Token]) -> Result<Vec<u32>, Diagnostic> {
    let unit = element_type(strings);
    Ok(strings.iter().map(|&token| units(token, unit)).collect::<Result<Vec<_>, _>>()?.concat())
}

fn unit_type(token: Token) -> Arithmetic {
    match token.text.as_bytes() {
        [b'L' | b'U', ..] => Arithmetic::Unsigned,
        [b'u', b'"' | b'\'', ..] => Arithmetic::UnsignedShort,
        _ => Arithmetic::Char,
    }
}

/// What stands between the quotes, with escapes replaced, in UTF-8, UTF-16 or UTF-32 as the size of `unit` asks.
fn units(token: Token, unit: Arithmetic) -> Result<Vec<u32>, Diagnostic> {
    let quoted = token.text.trim_start_matches(['L', 'U', 'u', '8']);
    let (mut rest, mut units) = (&quoted[1..quoted.len() - 1], Vec::new());
    while let Some((plain, escape)) = rest.split_once('\\') {
        encode(plain, unit, &mut units);
        rest = &escape[unescape(escape, unit, &mut units).map_err(|message| Diagnostic::at(token.span, message))?..];
    }
    encode(rest, unit, &mut units);
    Ok(units)
}

fn encode(text: &str, unit: Arithmetic, units: &mut Vec<u32>) {
    match unit.bits() {
        8 => units.extend(text.bytes().map(u32::from)),
        16 => units.extend(text.encode_utf16().map(u32::from)),
        _ => units.extend(text.chars().map(u32::from)),
    }
}

/// Adds what `text` starts with after a backslash, and gives the length of its spelling.
fn unescape(text: &str, unit: Arithmetic, units: &mut Vec<u32>) -> Result<usize, String> {
    let digits = |start: usize, radix: u32, longest: usize| {
        let end = start + text[start..].chars().take(longest).take_while(|digit| digit.is_digit(radix)).count();
        (u32::from_str_radix(&text[start..end], radix).ok(), end)
    };
    let (value, length) = match text.chars().next().unwrap_or_default() {
        '0'..='7' => digits(0, 8, 3),
        'x' => digits(1, 16, usize::MAX),
        letter @ ('u' | 'U') => {
            let count = if letter == 'u' { 4 } else { 8 };
            let (code, length) = digits(1, 16, count);
            let character = code.and_then(char::from_u32).filter(|_| length == 1 + count);
            let character =
                character.ok_or_else(|| format!("the escape `\\{}` names no character", &text[..length]))?;
            encode(&character.to_string(), unit, units);
            return Ok(length);
        }
        'a' => (Some(0x07), 1),
        'b' => (Some(0x08), 1),
        't' => (Some(0x09), 1),
        'n' => (Some(0x0a), 1),
        'v' => (Some(0x0b), 1),
        'f' => (Some(0x0c), 1),
        'r' => (Some(0x0d), 1),
        'e' | 'E' => (Some(0x1b), 1),
        itself @ ('\\' | '\'' | '"' | '?' | '%' | '(' | '[' | '{') => (Some(itself.into()), 1),
        other => return Err(format!("the escape `\\{other}` is not supported")),
    };
    let what = if unit.bits() == 8 { "a byte" } else { "a wide character" };
    let value = value.filter(|&value| unit.range().contains(&value.into()));
    units.push(value.ok_or_else(|| format!("the escape `\\{}` is not {what}", &text[..length]))?);
    Ok(length)
}
