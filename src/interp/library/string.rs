//! <string.h> and <strings.h>. What takes a `unit` also serves <wchar.h>.

use super::access::{NARROW, UNLIMITED, number};
use super::{Call, Row, ctype, data, malloc, row};
use crate::interp::Stop;
use crate::ir::truncate;

pub const ROWS: &[Row] = &[
    row("void *memcpy(void *, const void *, size_t)", |call| copy(call, NARROW)),
    row("void *memmove(void *, const void *, size_t)", |call| copy(call, NARROW)),
    row("void *mempcpy(void *, const void *, size_t)", |call| Ok(copy(call, NARROW)? + call.word(2))),
    row("void bcopy(const void *, void *, size_t)", |call| {
        call.memory.copy(call.word(1), call.word(0), call.word(2)).map(|()| 0)
    }),
    row("void *memccpy(void *, const void *, byte, size_t)", copy_until),
    row("void *memset(void *, byte, size_t)", |call| fill(call, call.word(1), call.word(2))),
    row("void bzero(void *, size_t)", |call| fill(call, 0, call.word(1))),
    row("void memset_pattern16(void *, const void *, size_t)", fill_with_pattern),
    row("int memcmp(const void *, const void *, size_t)", |call| compare_blocks(call, NARROW)),
    row("int bcmp(const void *, const void *, size_t)", |call| compare_blocks(call, NARROW)),
    row("void *memchr(const void *, byte, size_t)", |call| find_in_block(call, NARROW)),
    row("void *memrchr(const void *, byte, size_t)", |call| find_last(call, NARROW, call.word(2))),
    row("size_t strlen(const char *)", |call| call.memory.length(call.word(0), NARROW, UNLIMITED)),
    row("size_t strnlen(const char *, size_t)", |call| call.memory.length(call.word(0), NARROW, call.word(1))),
    row("char *strcpy(char *, const char *)", |call| copy_string(call, NARROW).map(|_| call.word(0))),
    row("char *stpcpy(char *, const char *)", |call| copy_string(call, NARROW)),
    row("char *strncpy(char *, const char *, size_t)", |call| copy_padded(call, NARROW).map(|_| call.word(0))),
    row("char *stpncpy(char *, const char *, size_t)", |call| copy_padded(call, NARROW)),
    row("char *strcat(char *, const char *)", |call| append(call, NARROW, UNLIMITED)),
    row("char *strncat(char *, const char *, size_t)", |call| append(call, NARROW, call.word(2))),
    row("char *strdup(const char *)", |call| duplicate(call, UNLIMITED)),
    row("char *strndup(const char *, size_t)", |call| duplicate(call, call.word(1))),
    row("size_t strxfrm(char *, const char *, size_t)", transform),
    row("int strcmp(const char *, const char *)", |call| compare(call, NARROW, UNLIMITED, as_it_is)),
    row("int strcoll(const char *, const char *)", |call| compare(call, NARROW, UNLIMITED, as_it_is)),
    row("int strncmp(const char *, const char *, size_t)", |call| compare(call, NARROW, call.word(2), as_it_is)),
    row("int strcasecmp(const char *, const char *)", |call| compare(call, NARROW, UNLIMITED, caseless)),
    row("int strncasecmp(const char *, const char *, size_t)", |call| compare(call, NARROW, call.word(2), caseless)),
    row("char *strchr(const char *, byte)", |call| find_in_string(call, NARROW)),
    row("char *strrchr(const char *, byte)", |call| find_last_in_string(call, NARROW)),
    row("char *strstr(const char *, const char *)", |call| find_string(call, NARROW)),
    row("size_t strspn(const char *, const char *)", |call| span(call, call.word(0), true)),
    row("size_t strcspn(const char *, const char *)", |call| span(call, call.word(0), false)),
    row("char *strpbrk(const char *, const char *)", find_any),
    row("char *strtok(char *, const char *)", |call| next_token(call, data::NEXT_TOKEN)),
    row("char *strtok_r(char *, const char *, char **)", |call| next_token(call, call.word(2))),
    row("char *strsep(char **, const char *)", next_field),
    row("int ffs(int)", |call| Ok(if call.int(0) == 0 { 0 } else { u64::from(call.int(0).trailing_zeros()) + 1 })),
];

pub fn copy(call: &mut Call, unit: u64) -> Result<u64, Stop> {
    let [to, from, count] = call.words();
    call.memory.copy(to, from, count.saturating_mul(unit)).map(|()| to)
}

fn copy_until(call: &mut Call) -> Result<u64, Stop> {
    let [to, from, last, limit] = call.words();
    let index = call.memory.find(from, NARROW, limit, |byte| byte == truncate(last, 8))?;
    call.memory.copy(to, from, limit.min(index + 1))?;
    Ok(if index < limit { to + index + 1 } else { 0 })
}

fn fill(call: &mut Call, byte: u64, size: u64) -> Result<u64, Stop> {
    call.memory.write(call.word(0), size)?.fill(byte as u8);
    Ok(call.word(0))
}

/// What clang makes of some loops for Apple's systems.
fn fill_with_pattern(call: &mut Call) -> Result<u64, Stop> {
    let [to, pattern, size] = call.words();
    let pattern = call.memory.read(pattern, 16)?.to_vec();
    call.memory.write(to, size)?.chunks_mut(16).for_each(|part| part.copy_from_slice(&pattern[..part.len()]));
    Ok(0)
}

/// Returns the address of the copy's terminator.
pub fn copy_string(call: &mut Call, unit: u64) -> Result<u64, Stop> {
    copy_terminated(call, call.word(0), call.word(1), unit, UNLIMITED)
}

fn copy_terminated(call: &mut Call, to: u64, from: u64, unit: u64, limit: u64) -> Result<u64, Stop> {
    let size = call.memory.length(from, unit, limit)? * unit;
    call.memory.copy(to, from, size)?;
    call.memory.store(to + size, unit, 0).map(|()| to + size)
}

/// Returns the address of the padding.
pub fn copy_padded(call: &mut Call, unit: u64) -> Result<u64, Stop> {
    let [to, from, count] = call.words();
    let size = call.memory.length(from, unit, count)? * unit;
    call.memory.copy(to, from, size)?;
    call.memory.write(to + size, count.saturating_mul(unit) - size)?.fill(0);
    Ok(to + size)
}

pub fn append(call: &mut Call, unit: u64, limit: u64) -> Result<u64, Stop> {
    let [to, from] = call.words();
    let length = call.memory.length(to, unit, UNLIMITED)?;
    copy_terminated(call, to + length * unit, from, unit, limit).map(|_| to)
}

fn duplicate(call: &mut Call, limit: u64) -> Result<u64, Stop> {
    let length = call.memory.length(call.word(0), NARROW, limit)?;
    match malloc::allocate(call, length + 1)? {
        0 => Ok(0),
        copy => copy_terminated(call, copy, call.word(0), NARROW, length).map(|_| copy),
    }
}

fn transform(call: &mut Call) -> Result<u64, Stop> {
    let [to, from, room] = call.words();
    let length = call.memory.length(from, NARROW, UNLIMITED)?;
    call.memory.copy(to, from, room.min(length + 1)).map(|()| length)
}

pub fn as_it_is(character: u64) -> u64 {
    character
}

fn caseless(character: u64) -> u64 {
    ctype::lower(character as i32)
}

pub fn compare(call: &mut Call, unit: u64, limit: u64, fold: fn(u64) -> u64) -> Result<u64, Stop> {
    first_difference(call, unit, limit, fold, true)
}

pub fn compare_blocks(call: &mut Call, unit: u64) -> Result<u64, Stop> {
    first_difference(call, unit, call.word(2), as_it_is, false)
}

/// Of bytes it gives the difference, and of wide characters only its sign.
fn first_difference(
    call: &mut Call,
    unit: u64,
    limit: u64,
    fold: fn(u64) -> u64,
    is_string: bool,
) -> Result<u64, Stop> {
    let characters = |address| call.memory.memory.tail(address).chunks_exact(unit as usize).map(number).map(fold);
    let pairs = characters(call.word(0)).zip(characters(call.word(1))).zip(0..limit);
    let same = pairs.take_while(|&((left, right), _)| left == right && !(is_string && left == 0)).count() as u64;
    let mut last = |address| {
        let seen = call.memory.read(address, limit.min(same + 1) * unit)?;
        Ok(fold(number(&seen[(same * unit) as usize..])) as i64)
    };
    let difference = last(call.arguments[0])? - last(call.arguments[1])?;
    Ok(if unit == NARROW { difference } else { difference.signum() } as u64)
}

/// The second argument, as a character.
fn wanted(call: &Call, unit: u64) -> u64 {
    truncate(call.word(1), 8 * unit as u32)
}

pub fn find_in_block(call: &mut Call, unit: u64) -> Result<u64, Stop> {
    let ([block, _, count], wanted) = (call.words(), wanted(call, unit));
    let index = call.memory.find(block, unit, count, |character| character == wanted)?;
    Ok(if index < count { block + index * unit } else { 0 })
}

pub fn find_in_string(call: &mut Call, unit: u64) -> Result<u64, Stop> {
    let (string, wanted) = (call.word(0), wanted(call, unit));
    let place = string + unit * call.memory.find(string, unit, UNLIMITED, |it| it == wanted || it == 0)?;
    Ok(if call.memory.load(place, unit)? == wanted { place } else { 0 })
}

pub fn find_last_in_string(call: &mut Call, unit: u64) -> Result<u64, Stop> {
    let length = call.memory.length(call.word(0), unit, UNLIMITED)?;
    find_last(call, unit, length + 1)
}

fn find_last(call: &mut Call, unit: u64, count: u64) -> Result<u64, Stop> {
    let (block, wanted) = (call.word(0), wanted(call, unit));
    let index = call.memory.read(block, count * unit)?.chunks(unit as usize).rposition(|it| number(it) == wanted);
    Ok(index.map_or(0, |index| block + index as u64 * unit))
}

/// By Knuth, Morris and Pratt, which takes linear time and reads no further than the match.
pub fn find_string(call: &mut Call, unit: u64) -> Result<u64, Stop> {
    let [text, pattern] = call.words();
    let length = call.memory.length(pattern, unit, UNLIMITED)? as usize;
    if length == 0 {
        return Ok(text);
    }
    let pattern = call.memory.read(pattern, length as u64 * unit)?.to_vec();
    let character = |index: usize| number(&pattern[index * unit as usize..][..unit as usize]);
    let advance = |borders: &[u32], mut matched: usize, next: u64| {
        while matched > 0 && character(matched) != next {
            matched = borders[matched - 1] as usize;
        }
        matched + usize::from(character(matched) == next)
    };
    let mut borders = vec![0];
    for index in 1..length {
        borders.push(advance(&borders, borders[index - 1] as usize, character(index)) as u32);
    }
    let mut matched = 0;
    let last = call.memory.find(text, unit, UNLIMITED, |next| {
        matched = advance(&borders, matched, next);
        next == 0 || matched == length
    })?;
    Ok(if matched == length { text + (last + 1 - length as u64) * unit } else { 0 })
}

/// How many characters at the start of `string` are in the second argument, or are not.
fn span(call: &mut Call, string: u64, are_members: bool) -> Result<u64, Stop> {
    let mut is_member = [false; 256];
    call.memory.string(call.word(1))?.into_iter().for_each(|byte| is_member[usize::from(byte)] = true);
    call.memory.find(string, NARROW, UNLIMITED, |byte| byte == 0 || is_member[byte as usize] != are_members)
}

fn find_any(call: &mut Call) -> Result<u64, Stop> {
    let place = call.word(0) + span(call, call.word(0), false)?;
    Ok(if call.memory.load(place, NARROW)? == 0 { 0 } else { place })
}

/// Ends `string` at its first delimiter. Returns where the rest starts, and whether there was a delimiter.
fn cut(call: &mut Call, string: u64) -> Result<(u64, bool), Stop> {
    let end = string + span(call, string, false)?;
    match call.memory.load(end, NARROW)? {
        0 => Ok((end, false)),
        _ => call.memory.store(end, NARROW, 0).map(|()| (end + 1, true)),
    }
}

fn next_token(call: &mut Call, saved: u64) -> Result<u64, Stop> {
    let string = if call.word(0) == 0 { call.memory.load_pointer(saved)? } else { call.word(0) };
    let token = string + span(call, string, true)?;
    let (rest, _) = cut(call, token)?;
    call.memory.store_pointer(saved, rest)?;
    Ok(if rest == token { 0 } else { token })
}

fn next_field(call: &mut Call) -> Result<u64, Stop> {
    let field = call.memory.load_pointer(call.word(0))?;
    if field != 0 {
        let (rest, has_more) = cut(call, field)?;
        call.memory.store_pointer(call.word(0), if has_more { rest } else { 0 })?;
    }
    Ok(field)
}
