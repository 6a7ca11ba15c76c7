//! <wchar.h>. The locale is C's, in which only ASCII converts between bytes and wide characters.

use super::access::{NARROW, UNLIMITED, WIDE};
use super::errno::EILSEQ;
use super::printf::{self, Sink};
use super::string::{self, as_it_is};
use super::{Call, EOF, Row, row};
use crate::interp::Stop;

pub const ROWS: &[Row] = &[
    row("size_t wcslen(const wchar_t *)", |call| call.memory.length(call.word(0), WIDE, UNLIMITED)),
    row("wchar_t *wcscpy(wchar_t *, const wchar_t *)", |call| string::copy_string(call, WIDE).map(|_| call.word(0))),
    row("wchar_t *wcsncpy(wchar_t *, const wchar_t *, size_t)", |call| {
        string::copy_padded(call, WIDE).map(|_| call.word(0))
    }),
    row("wchar_t *wcscat(wchar_t *, const wchar_t *)", |call| string::append(call, WIDE, UNLIMITED)),
    row("wchar_t *wcsncat(wchar_t *, const wchar_t *, size_t)", |call| string::append(call, WIDE, call.word(2))),
    row("int wcscmp(const wchar_t *, const wchar_t *)", |call| string::compare(call, WIDE, UNLIMITED, as_it_is)),
    row("int wcsncmp(const wchar_t *, const wchar_t *, size_t)", |call| {
        string::compare(call, WIDE, call.word(2), as_it_is)
    }),
    row("wchar_t *wcschr(const wchar_t *, wchar_t)", |call| string::find_in_string(call, WIDE)),
    row("wchar_t *wcsrchr(const wchar_t *, wchar_t)", |call| string::find_last_in_string(call, WIDE)),
    row("wchar_t *wcsstr(const wchar_t *, const wchar_t *)", |call| string::find_string(call, WIDE)),
    row("wchar_t *wmemcpy(wchar_t *, const wchar_t *, size_t)", |call| string::copy(call, WIDE)),
    row("wchar_t *wmemmove(wchar_t *, const wchar_t *, size_t)", |call| string::copy(call, WIDE)),
    row("wchar_t *wmemset(wchar_t *, wchar_t, size_t)", fill),
    row("int wmemcmp(const wchar_t *, const wchar_t *, size_t)", |call| string::compare_blocks(call, WIDE)),
    row("wchar_t *wmemchr(const wchar_t *, wchar_t, size_t)", |call| string::find_in_block(call, WIDE)),
    row("wint_t btowc(int)", |call| Ok(if is_ascii(call.word(0)) { call.word(0) } else { EOF })),
    row("int wctob(wint_t)", |call| Ok(if is_ascii(call.word(0)) { call.word(0) } else { EOF })),
    row("size_t mbstowcs(wchar_t *, const char *, size_t)", |call| convert(call, NARROW, WIDE)),
    row("size_t wcstombs(char *, const wchar_t *, size_t)", |call| convert(call, WIDE, NARROW)),
    row("int wprintf(const wchar_t *, ...)", print),
    row("int __wprintf_chk(int, const wchar_t *, ...)", print),
    row("int __swprintf_chk(wchar_t *, size_t, int, size_t, const wchar_t *, ...)", print_to_buffer),
    row("int swprintf(wchar_t *, size_t, const wchar_t *, ...)", print_to_buffer),
    row("wint_t putwchar(wchar_t)", put_character),
];

pub fn is_ascii(character: u64) -> bool {
    character < 0x80
}

fn fill(call: &mut Call) -> Result<u64, Stop> {
    let [to, character, count] = call.words();
    call.memory.write(to, count.saturating_mul(WIDE))?.as_chunks_mut().0.fill((character as u32).to_le_bytes());
    Ok(to)
}

/// With nowhere to put the result, it only counts.
fn convert(call: &mut Call, from_unit: u64, to_unit: u64) -> Result<u64, Stop> {
    let [to, from, room] = call.words();
    let mut count = 0;
    while to == 0 || count < room {
        let character = call.memory.load(from + count * from_unit, from_unit)?;
        if !is_ascii(character) {
            return call.fail(EILSEQ, EOF);
        }
        if to != 0 {
            call.memory.store(to + count * to_unit, to_unit, character)?;
        }
        if character == 0 {
            break;
        }
        count += 1;
    }
    Ok(count)
}

fn print(call: &mut Call) -> Result<u64, Stop> {
    printf::print(call, Sink::Stream(call.output()?), WIDE)
}

/// Unlike `snprintf`, it fails if the result does not fit.
fn print_to_buffer(call: &mut Call) -> Result<u64, Stop> {
    let [start, room] = call.words();
    printf::print(call, Sink::Buffer { start, room }, WIDE).map(|length| if length < room { length } else { EOF })
}

fn put_character(call: &mut Call) -> Result<u64, Stop> {
    let stream = call.output()?;
    Ok(if call.write_wide(stream, &call.int(0).to_le_bytes())? { call.word(0) } else { EOF })
}
