//! The `printf` family. Where C leaves the outcome undefined, as for `%d` with a double, the program is stopped.

use super::access::{Event, NARROW, UNLIMITED, WIDE, number};
use super::errno::{EILSEQ, EOVERFLOW};
use super::format::Conversion;
use super::stdio::PIECE_BYTES;
use super::streams::StreamId;
use super::style::Style;
use super::{Call, EOF, Row, row, wchar};
use crate::interp::Stop;
use crate::ir::{Type, sign_extend, truncate};

/// The forms that end in `_chk` are those of `_FORTIFY_SOURCE`. Their further arguments are ignored.
pub const ROWS: &[Row] = &[
    row("int printf(const char *, ...)", to_output),
    row("int vprintf(const char *, va_list)", to_output),
    row("int __printf_chk(int, const char *, ...)", to_output),
    row("int __vprintf_chk(int, const char *, va_list)", to_output),
    row("int fprintf(FILE *, const char *, ...)", to_stream),
    row("int vfprintf(FILE *, const char *, va_list)", to_stream),
    row("int __fprintf_chk(FILE *, int, const char *, ...)", to_stream),
    row("int __vfprintf_chk(FILE *, int, const char *, va_list)", to_stream),
    row("int sprintf(char *, const char *, ...)", to_string),
    row("int vsprintf(char *, const char *, va_list)", to_string),
    row("int __sprintf_chk(char *, int, size_t, const char *, ...)", to_string),
    row("int __vsprintf_chk(char *, int, size_t, const char *, va_list)", to_string),
    row("int snprintf(char *, size_t, const char *, ...)", to_buffer),
    row("int vsnprintf(char *, size_t, const char *, va_list)", to_buffer),
    row("int __snprintf_chk(char *, size_t, int, size_t, const char *, ...)", to_buffer),
    row("int __vsnprintf_chk(char *, size_t, int, size_t, const char *, va_list)", to_buffer),
];

/// The largest width or precision.
const MAX_FIELD: usize = 1 << 20;

#[derive(Clone, Copy)]
pub enum Sink {
    Stream(StreamId),
    /// `room` counts characters, the terminator among them.
    Buffer {
        start: u64,
        room: u64,
    },
}

pub fn to_output(call: &mut Call) -> Result<u64, Stop> {
    print(call, Sink::Stream(call.output()?), NARROW)
}

fn to_stream(call: &mut Call) -> Result<u64, Stop> {
    print(call, Sink::Stream(call.file(0)?), NARROW)
}

fn to_string(call: &mut Call) -> Result<u64, Stop> {
    print(call, Sink::Buffer { start: call.word(0), room: UNLIMITED }, NARROW)
}

fn to_buffer(call: &mut Call) -> Result<u64, Stop> {
    print(call, Sink::Buffer { start: call.word(0), room: call.word(1) }, NARROW)
}

/// Returns how many characters the whole text has. Both it and the format are of `unit`s.
pub fn print(call: &mut Call, sink: Sink, unit: u64) -> Result<u64, Stop> {
    let address = call.begin_variadics()?;
    let length = call.memory.length(address, unit, UNLIMITED)?;
    // Only ASCII has a meaning in a format. The rest is copied from memory.
    let characters = call.memory.memory.read(address, length * unit)?.chunks(unit as usize);
    let format: Vec<u8> = characters.map(|character| number(character).min(0xff) as u8).collect();

    let (mut printer, mut rest) = (Printer { sink, unit, count: 0, has_failed: false }, &format[..]);
    while !rest.is_empty() && !printer.has_failed {
        let plain = rest.iter().take_while(|&&byte| byte != b'%').count();
        if plain > 0 {
            printer.copy(call, address + (length - rest.len() as u64) * unit, plain as u64, unit)?;
            rest = &rest[plain..];
        } else {
            let mut conversion = Conversion::new(rest);
            printer.convert(call, &mut conversion)?;
            rest = conversion.rest;
        }
    }
    if let Sink::Buffer { start, room: room @ 1.. } = sink {
        call.memory.store(start + printer.count.min(room - 1) * unit, unit, 0)?;
    }
    Ok(if printer.has_failed { EOF } else { printer.count })
}

struct Printer {
    sink: Sink,
    unit: u64,
    count: u64,
    has_failed: bool,
}

impl Printer {
    fn convert(&mut self, call: &mut Call, conversion: &mut Conversion) -> Result<(), Stop> {
        let style = style(call, conversion)?;
        let ascii = match conversion.size_and_letter() {
            (size, letter @ (b'd' | b'i' | b'u' | b'o' | b'x' | b'X')) => {
                let width = conversion.integer_width(call, size)?;
                let bits = conversion.argument(call, Type::int(width.max(32)))?;
                match letter {
                    b'd' | b'i' => style.signed(sign_extend(bits, width)),
                    _ => style.unsigned(letter, truncate(bits, width), ""),
                }
            }
            (b"" | b"l" | b"L", letter) if b"aAeEfFgG".contains(&letter) => {
                style.float(letter, f64::from_bits(conversion.argument(call, Type::DOUBLE)?))
            }
            (size @ (b"" | b"l"), b'c') => {
                let (character, unit) = (conversion.argument(call, Type::I32)?.to_le_bytes(), unit_of(size));
                return self.padded(call, style, 1, |this, call| this.emit(call, &character[..unit as usize], unit));
            }
            (size @ (b"" | b"l"), b's') => {
                let (string, unit) = (conversion.argument(call, Type::PTR)?, unit_of(size));
                if string == 0 {
                    // glibc prints all of this word or none of it.
                    let text: &[u8] = if style.precision.is_none_or(|most| most >= 6) { b"(null)" } else { b"" };
                    return self.padded(call, style, text.len() as u64, |this, call| this.emit(call, text, NARROW));
                }
                let length = call.memory.length(string, unit, style.precision.map_or(UNLIMITED, |it| it as u64))?;
                return self.padded(call, style, length, |this, call| this.copy(call, string, length, unit));
            }
            (b"", b'p') => match conversion.argument(call, Type::PTR)? {
                0 => return self.padded(call, style, 5, |this, call| this.emit(call, b"(nil)", NARROW)),
                address => Style { is_alternate: true, ..style }.unsigned(b'x', address, style.plus),
            },
            (size, b'n') => {
                let (width, to) = (conversion.integer_width(call, size)?, conversion.argument(call, Type::PTR)?);
                return call.memory.store(to, (width / 8).into(), self.count);
            }
            (b"", b'%') => b"%".to_vec(),
            _ => return Err(conversion.unsupported()),
        };
        self.emit(call, &ascii, NARROW)
    }

    /// `write` gives `length` characters.
    fn padded(
        &mut self,
        call: &mut Call,
        style: Style,
        length: u64,
        write: impl FnOnce(&mut Printer, &mut Call) -> Result<(), Stop>,
    ) -> Result<(), Stop> {
        let spaces = vec![b' '; (style.width as u64).saturating_sub(length) as usize];
        let (before, after) = spaces.split_at(if style.is_left { 0 } else { spaces.len() });
        self.emit(call, before, NARROW)?;
        write(self, call)?;
        self.emit(call, after, NARROW)
    }

    fn copy(&mut self, call: &mut Call, from: u64, length: u64, unit: u64) -> Result<(), Stop> {
        for offset in (0..length * unit).step_by(PIECE_BYTES as usize) {
            let piece = call.memory.memory.read(from + offset, PIECE_BYTES.min(length * unit - offset))?.to_vec();
            self.emit(call, &piece, unit)?;
        }
        Ok(())
    }

    fn emit(&mut self, call: &mut Call, text: &[u8], unit: u64) -> Result<(), Stop> {
        if self.has_failed || text.is_empty() {
            return Ok(());
        }
        if unit != self.unit {
            let (characters, size) = (text.chunks(unit as usize).map(number), self.unit as usize);
            if !characters.clone().all(wchar::is_ascii) {
                self.has_failed = true;
                return call.fail(EILSEQ, 0).map(drop);
            }
            let converted: Vec<u8> = characters.flat_map(|it| it.to_le_bytes().into_iter().take(size)).collect();
            return self.emit(call, &converted, self.unit);
        }
        let length = text.len() as u64 / unit;
        match self.sink {
            Sink::Stream(stream) if unit == WIDE => self.has_failed = !call.write_wide(stream, text)?,
            Sink::Stream(stream) => self.has_failed = !call.write(stream, text)?,
            Sink::Buffer { start, room } => {
                let kept = length.min(room.saturating_sub(self.count + 1));
                call.memory.tell(Event::Prints { size: length })?;
                call.memory.put(start.wrapping_add(self.count * unit), &text[..(kept * unit) as usize])?;
            }
        }
        self.count += length;
        if self.count > i32::MAX as u64 {
            self.has_failed = true;
            call.fail(EOVERFLOW, 0)?;
        }
        Ok(())
    }
}

pub fn unit_of(size: &[u8]) -> u64 {
    if size == b"l" { WIDE } else { NARROW }
}

/// Takes the flags, width and precision.
fn style(call: &mut Call, conversion: &mut Conversion) -> Result<Style, Stop> {
    let mut number = |conversion: &mut Conversion| match conversion.skip(b'*') {
        true => conversion.argument(call, Type::I32).map(|bits| bits as i32),
        false => Ok(conversion.number()),
    };
    let flags = conversion.take(b"-+ #0'");
    let has = |flag: u8| flags.contains(&flag);
    let width = number(conversion)?;
    let precision = if conversion.skip(b'.') { usize::try_from(number(conversion)?).ok() } else { None };
    let (is_left, width) = (has(b'-') || width < 0, width.unsigned_abs() as usize);
    // A string's precision only shortens it.
    let digits = precision.filter(|_| !matches!(conversion.rest, [b's', ..] | [b'l', b's', ..]));
    if width.max(digits.unwrap_or(0)) > MAX_FIELD {
        return Err(conversion.fault(&format!("has a width or precision above {MAX_FIELD}")));
    }
    let plus = [(b'+', "+"), (b' ', " ")].into_iter().find(|&(flag, _)| has(flag)).map_or("", |(_, plus)| plus);
    Ok(Style { is_left, plus, is_alternate: has(b'#'), pads_with_zeros: has(b'0') && !is_left, width, precision })
}
