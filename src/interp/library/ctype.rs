//! <ctype.h>, in the C locale. A test gives its class's bit, as glibc's does.

use super::{Row, data, row};

pub const ROWS: &[Row] = &[
    row("int isalnum(int)", |call| Ok(classes(call.int(0)) & ALPHANUMERIC)),
    row("int isalpha(int)", |call| Ok(classes(call.int(0)) & ALPHABETIC)),
    row("int isblank(int)", |call| Ok(classes(call.int(0)) & BLANK)),
    row("int iscntrl(int)", |call| Ok(classes(call.int(0)) & CONTROL)),
    row("int isdigit(int)", |call| Ok(classes(call.int(0)) & DIGIT)),
    row("int isgraph(int)", |call| Ok(classes(call.int(0)) & GRAPHIC)),
    row("int islower(int)", |call| Ok(classes(call.int(0)) & LOWER)),
    row("int isprint(int)", |call| Ok(classes(call.int(0)) & PRINTABLE)),
    row("int ispunct(int)", |call| Ok(classes(call.int(0)) & PUNCTUATION)),
    row("int isspace(int)", |call| Ok(classes(call.int(0)) & SPACE)),
    row("int isupper(int)", |call| Ok(classes(call.int(0)) & UPPER)),
    row("int isxdigit(int)", |call| Ok(classes(call.int(0)) & HEX_DIGIT)),
    row("int isascii(int)", |call| Ok((0..128).contains(&call.int(0)).into())),
    row("int tolower(int)", |call| Ok(lower(call.int(0)))),
    row("int toupper(int)", |call| Ok(upper(call.int(0)))),
    row("const unsigned short **__ctype_b_loc(void)", |_| Ok(data::CLASSES)),
    row("const int **__ctype_tolower_loc(void)", |_| Ok(data::TO_LOWER)),
    row("const int **__ctype_toupper_loc(void)", |_| Ok(data::TO_UPPER)),
];

const BLANK: u64 = 0x1;
const CONTROL: u64 = 0x2;
const PUNCTUATION: u64 = 0x4;
const ALPHANUMERIC: u64 = 0x8;
const UPPER: u64 = 0x100;
const LOWER: u64 = 0x200;
const ALPHABETIC: u64 = 0x400;
const DIGIT: u64 = 0x800;
const HEX_DIGIT: u64 = 0x1000;
const SPACE: u64 = 0x2000;
const PRINTABLE: u64 = 0x4000;
const GRAPHIC: u64 = 0x8000;

pub fn classes(character: i32) -> u64 {
    const VISIBLE: u64 = PRINTABLE | GRAPHIC;
    const LETTER: u64 = VISIBLE | ALPHANUMERIC | ALPHABETIC;
    match u8::try_from(character).unwrap_or(u8::MAX) {
        b'\t' => CONTROL | SPACE | BLANK,
        b'\n'..=b'\r' => CONTROL | SPACE,
        0..b' ' | 0x7f => CONTROL,
        b' ' => PRINTABLE | SPACE | BLANK,
        b'0'..=b'9' => VISIBLE | ALPHANUMERIC | DIGIT | HEX_DIGIT,
        b'A'..=b'F' => LETTER | UPPER | HEX_DIGIT,
        b'G'..=b'Z' => LETTER | UPPER,
        b'a'..=b'f' => LETTER | LOWER | HEX_DIGIT,
        b'g'..=b'z' => LETTER | LOWER,
        0x80.. => 0,
        _ => VISIBLE | PUNCTUATION,
    }
}

/// Unlike Rust's, C's white space includes the vertical tab.
pub fn is_space(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t'..=b'\r')
}

pub fn lower(character: i32) -> u64 {
    convert(character, u8::to_ascii_lowercase)
}

pub fn upper(character: i32) -> u64 {
    convert(character, u8::to_ascii_uppercase)
}

/// A negative `char` counts as the same byte, unless it looks like `EOF`.
fn convert(character: i32, change: fn(&u8) -> u8) -> u64 {
    match character {
        -128..=-2 | 0..=255 => change(&(character as u8)).into(),
        _ => character as u64,
    }
}
