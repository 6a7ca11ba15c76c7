//! The values and types of numbers, character constants and strings.

use super::lexer::Token;
use super::types::Arithmetic;
use super::unsupported;
use crate::ir::Const;
use crate::source::{Diagnostic, Language};

pub fn number(token: Token, language: Language) -> Result<(Const, Arithmetic), Diagnostic> {
    let text = token.text.to_ascii_lowercase();
    let is_float = if text.starts_with("0x") { text.contains(['.', 'p']) } else { text.contains(['.', 'e']) };
    let value = if is_float { float(&text, language) } else { integer(&text, language) };
    value.map_err(|complaint| Diagnostic::at(token.span, format!("`{}` {complaint}", token.text)))
}

const MALFORMED: &str = "is not a valid number";

fn integer(text: &str, language: Language) -> Result<(Const, Arithmetic), &'static str> {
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
    if language == Language::SysY && suffix.is_empty() {
        // SysY has only `int`, so `0xffffffff` is -1, and `-2147483648` wraps twice.
        let value = u32::try_from(value).map_err(|_| "does not fit in the 32 bits of an `int`")?;
        return Ok((Const::i32(value as i32), Arithmetic::INT));
    }
    // C11 6.4.4.1: the first type that the suffix allows and that holds the value. A decimal stays signed.
    let suits = |&(bits, signed): &(u32, bool)| {
        let sign_suits = if suffix.contains('u') { !signed } else { signed || radix != 10 };
        sign_suits && (bits == 64 || !suffix.contains("ll")) && value.unbounded_shr(bits - u32::from(signed)) == 0
    };
    let found = [(32, true), (32, false), (64, true), (64, false)].into_iter().find(suits);
    let ty = found.map(|(bits, signed)| Arithmetic::Int { bits, signed }).ok_or("is too large for `long long`")?;
    Ok((Const::int(ty.ir(), value as i64), ty))
}

fn float(text: &str, language: Language) -> Result<(Const, Arithmetic), &'static str> {
    let is_single = text.ends_with('f') || (language == Language::SysY && !text.ends_with('l'));
    let text = text.strip_suffix(['f', 'l']).unwrap_or(text);
    let constant = match (text.strip_prefix("0x"), is_single) {
        (Some(hex), true) => hex_float(hex, f32::MANTISSA_DIGITS, f32::MIN_EXP).map(|value| Const::f32(value as f32)),
        (Some(hex), false) => hex_float(hex, f64::MANTISSA_DIGITS, f64::MIN_EXP).map(Const::f64),
        (None, true) => text.parse().ok().map(Const::f32),
        (None, false) => text.parse().ok().map(Const::f64),
    };
    Ok((constant.ok_or(MALFORMED)?, if is_single { Arithmetic::Float } else { Arithmetic::Double }))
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

pub fn character(token: Token) -> Result<Const, Diagnostic> {
    match bytes(token)?[..] {
        [byte] => Ok(Const::i32(byte.into())),
        [] => Err(Diagnostic::at(token.span, "this character constant is empty")),
        _ => Err(unsupported(token.span, "character constants of several bytes")),
    }
}

/// What stands between the quotes, in UTF-8, with escapes replaced.
pub fn bytes(token: Token) -> Result<Vec<u8>, Diagnostic> {
    if !token.text.starts_with(['"', '\'']) {
        return Err(unsupported(token.span, "wide and Unicode literals"));
    }
    let (mut rest, mut bytes) = (&token.text[1..token.text.len() - 1], Vec::new());
    while let Some((plain, escape)) = rest.split_once('\\') {
        bytes.extend(plain.bytes());
        let (byte, length) = escaped_byte(escape).map_err(|message| Diagnostic::at(token.span, message))?;
        bytes.push(byte);
        rest = &escape[length..];
    }
    bytes.extend(rest.bytes());
    Ok(bytes)
}

/// The byte that `text` starts with after a backslash, and the length of its spelling.
fn escaped_byte(text: &str) -> Result<(u8, usize), String> {
    let numeric = |start: usize, radix: u32, longest: usize| {
        let end = start + text[start..].chars().take(longest).take_while(|digit| digit.is_digit(radix)).count();
        let byte = u8::from_str_radix(&text[start..end], radix);
        byte.map(|byte| (byte, end)).map_err(|_| format!("the escape `\\{}` is not a byte", &text[..end]))
    };
    let byte = match text.chars().next().unwrap_or_default() {
        '0'..='7' => return numeric(0, 8, 3),
        'x' => return numeric(1, 16, usize::MAX),
        'a' => 0x07,
        'b' => 0x08,
        't' => b'\t',
        'n' => b'\n',
        'v' => 0x0b,
        'f' => 0x0c,
        'r' => b'\r',
        'e' => 0x1b,
        itself @ ('\\' | '\'' | '"' | '?') => itself as u8,
        other => return Err(format!("the escape `\\{other}` is not supported")),
    };
    Ok((byte, 1))
}
