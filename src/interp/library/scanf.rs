//! The `scanf` family.

use super::access::WIDE;
use super::ctype::is_space;
use super::errno::{EILSEQ, ERANGE};
use super::format::Conversion;
use super::numbers::{IntegerForm, Number};
use super::printf::unit_of;
use super::scanner::{Input, Scanner};
use super::{Call, EOF, Row, row, wchar};
use crate::interp::Stop;
use crate::ir::Type;

pub const ROWS: &[Row] = &[
    row("int scanf(const char *, ...)", |call| scan(call, Input::Stream(call.input()?))),
    row("int vscanf(const char *, va_list)", |call| scan(call, Input::Stream(call.input()?))),
    row("int fscanf(FILE *, const char *, ...)", |call| scan(call, Input::Stream(call.file(0)?))),
    row("int vfscanf(FILE *, const char *, va_list)", |call| scan(call, Input::Stream(call.file(0)?))),
    row("int sscanf(const char *, const char *, ...)", |call| scan(call, Input::String(call.word(0)))),
    row("int vsscanf(const char *, const char *, va_list)", |call| scan(call, Input::String(call.word(0)))),
];

/// What came of one part of the format.
enum Outcome {
    Matched,
    Assigned,
    Mismatch,
    EndOfInput,
}

fn scan(call: &mut Call, input: Input) -> Result<u64, Stop> {
    let format = call.begin_variadics()?;
    let format = call.memory.string(format)?;
    let (mut scanner, mut rest, mut assigned) = (Scanner::new(input), &format[..], 0);
    while let Some(&byte) = rest.first() {
        let outcome = if byte == b'%' {
            let mut conversion = Conversion::new(rest);
            let outcome = convert(call, &mut scanner, &mut conversion)?;
            rest = conversion.rest;
            outcome
        } else {
            rest = &rest[1..];
            literal(call, &mut scanner, byte)?
        };
        scanner.limit(None);
        match outcome {
            Outcome::Matched => {}
            Outcome::Assigned => assigned += 1,
            Outcome::EndOfInput if assigned == 0 => return Ok(EOF),
            Outcome::Mismatch | Outcome::EndOfInput => break,
        }
    }
    Ok(assigned)
}

fn literal(call: &mut Call, scanner: &mut Scanner, byte: u8) -> Result<Outcome, Stop> {
    if is_space(byte) {
        return scanner.skip_space(call).map(|()| Outcome::Matched);
    }
    Ok(match scanner.take_if(call, |next| next == byte)? {
        Some(_) => Outcome::Matched,
        None if scanner.has_ended(call)? => Outcome::EndOfInput,
        None => Outcome::Mismatch,
    })
}

fn convert(call: &mut Call, scanner: &mut Scanner, conversion: &mut Conversion) -> Result<Outcome, Stop> {
    let is_discarded = conversion.take(b"*'").contains(&b'*');
    let width = Some(conversion.number() as u64).filter(|&width| width > 0);
    let (size, letter) = conversion.size_and_letter();
    if !b"c[n".contains(&letter) {
        scanner.skip_space(call)?;
    }
    if letter == b'%' {
        return literal(call, scanner, letter);
    }
    let to = if is_discarded { None } else { Some(conversion.argument(call, Type::PTR)?) };
    if letter == b'n' {
        let width = conversion.integer_width(call, size)?;
        return to
            .map_or(Ok(()), |to| call.memory.store(to, (width / 8).into(), scanner.taken))
            .map(|()| Outcome::Matched);
    }
    if scanner.has_ended(call)? {
        return Ok(Outcome::EndOfInput);
    }
    scanner.limit(width.or((letter == b'c').then_some(1)));
    let (number, width) = match (size, letter) {
        (b"" | b"l", b'c') => return text(call, scanner, to, unit_of(size), false, |_| true),
        (b"" | b"l", b's') => return text(call, scanner, to, unit_of(size), true, |byte| !is_space(byte)),
        (b"" | b"l", b'[') => {
            let is_member = set(conversion)?;
            return text(call, scanner, to, unit_of(size), true, |byte| is_member[usize::from(byte)]);
        }
        (_, b'd' | b'i' | b'u' | b'o' | b'x' | b'X') | (b"", b'p') => {
            let width = if letter == b'p' { call.pointer_bits() } else { conversion.integer_width(call, size)? };
            let base = match letter {
                b'd' | b'u' => 10,
                b'i' => 0,
                b'o' => 8,
                _ => 16,
            };
            // It is read as a `long` or a `long long`, and then cut to size.
            let (is_signed, is_c23) = (b"di".contains(&letter), call.is_c23());
            let form = IntegerForm { base, width: width.max(call.pointer_bits()), is_signed, is_c23 };
            (scanner.integer(call, form)?, width)
        }
        (_, letter) if !b"aAeEfFgG".contains(&letter) => return Err(conversion.unsupported()),
        (b"", _) => (scanner.real(call, Type::FLOAT)?, 32),
        (b"L", _) if call.pointer_bits() == 64 => {
            return Err(Stop::unsupported(conversion.describe("is not supported for a 64-bit target's `long double`")));
        }
        (b"l" | b"L", _) => (scanner.real(call, Type::DOUBLE)?, 64),
        _ => return Err(conversion.unsupported()),
    };
    assign(call, number, to, width)
}

fn assign(call: &mut Call, number: Number, to: Option<u64>, width: u32) -> Result<Outcome, Stop> {
    if number.is_out_of_range {
        call.fail(ERANGE, 0)?;
    }
    match to {
        _ if number.length == 0 => Ok(Outcome::Mismatch),
        Some(to) => call.memory.store(to, (width / 8).into(), number.bits).map(|()| Outcome::Assigned),
        None => Ok(Outcome::Matched),
    }
}

fn text(
    call: &mut Call,
    scanner: &mut Scanner,
    to: Option<u64>,
    unit: u64,
    is_terminated: bool,
    wanted: impl Fn(u8) -> bool,
) -> Result<Outcome, Stop> {
    let mut length = 0;
    while let Some(byte) = scanner.take_if(call, &wanted)? {
        if unit == WIDE && !wchar::is_ascii(byte.into()) {
            return call.fail(EILSEQ, 0).map(|_| Outcome::Mismatch);
        }
        to.map_or(Ok(()), |to| call.memory.store(to + length * unit, unit, byte.into()))?;
        length += 1;
    }
    match to {
        _ if length == 0 => Ok(Outcome::Mismatch),
        Some(to) if is_terminated => call.memory.store(to + length * unit, unit, 0).map(|()| Outcome::Assigned),
        Some(_) => Ok(Outcome::Assigned),
        None => Ok(Outcome::Matched),
    }
}

/// Takes what follows `%[`, and says of each byte whether it is wanted.
fn set(conversion: &mut Conversion) -> Result<[bool; 256], Stop> {
    let is_negated = conversion.skip(b'^');
    // A `]` that comes first is a member.
    let end = conversion.rest.iter().skip(1).position(|&byte| byte == b']');
    let members = &conversion.rest[..end.ok_or_else(|| conversion.fault("has no closing `]`"))? + 1];
    conversion.rest = &conversion.rest[members.len() + 1..];
    let mut is_wanted = [is_negated; 256];
    for (index, &member) in members.iter().enumerate() {
        let range = match (members[..index].last(), member, members.get(index + 1)) {
            (Some(&first), b'-', Some(&last)) if first <= last => first..=last,
            _ => member..=member,
        };
        range.for_each(|byte| is_wanted[usize::from(byte)] = !is_negated);
    }
    Ok(is_wanted)
}
