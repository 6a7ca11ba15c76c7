//! The library's own variables and tables, which are at fixed addresses in the program's memory.

use super::ctype;
use super::streams::{STDERR, STDIN, STDOUT};
use crate::interp::memory::{LIBRARY_DATA, Memory};

/// The variables `stdin`, `stdout` and `stderr`.
pub const INPUT: u64 = LIBRARY_DATA.start;
pub const OUTPUT: u64 = INPUT + 8;
pub const ERRORS: u64 = OUTPUT + 8;
pub const ERRNO: u64 = ERRORS + 8;
/// Where `strtok` goes on.
pub const NEXT_TOKEN: u64 = ERRNO + 8;
/// Pointers to the entry for character 0 in each of the tables that glibc's <ctype.h> indexes.
pub const CLASSES: u64 = NEXT_TOKEN + 8;
pub const TO_LOWER: u64 = CLASSES + 8;
pub const TO_UPPER: u64 = TO_LOWER + 8;
const TABLES: u64 = TO_UPPER + 8;
/// What `localtime`, `asctime` and their kin return, and the texts "GMT", "UTC" and "C".
pub const DATE: u64 = DATE_TEXT - 56;
pub const DATE_TEXT: u64 = GMT - 112;
pub const GMT: u64 = UTC - 4;
pub const UTC: u64 = LOCALE_NAME - 4;
pub const LOCALE_NAME: u64 = MESSAGES - 8;
/// The rest holds the texts that `strerror` has returned, each in a place of its own.
pub const MESSAGES: u64 = LIBRARY_DATA.start + 4096;
pub const MESSAGE_BYTES: u64 = 64;

/// The address of a global that a program may declare without defining.
pub fn variable(name: &str) -> Option<u64> {
    match name {
        "stdin" | "__stdinp" => Some(INPUT),
        "stdout" | "__stdoutp" => Some(OUTPUT),
        "stderr" | "__stderrp" => Some(ERRORS),
        _ => None,
    }
}

/// Gives all of it the values that it has when a program starts.
pub fn initialise(memory: &mut Memory) {
    reset(memory);
    let mut store = |address, size, value| memory.store(address, size, value).expect("it is the library's data");
    let mut next = TABLES;
    let tables =
        [(CLASSES, 2, ctype::classes as fn(i32) -> u64), (TO_LOWER, 4, ctype::lower), (TO_UPPER, 4, ctype::upper)];
    for (pointer, size, entry) in tables {
        // A `char` may be signed, so each table starts at -128.
        store(pointer, 8, next + 128 * size as u64);
        for character in -128..256 {
            store(next, size, entry(character));
            next += size as u64;
        }
    }
    debug_assert!(next <= DATE);
}

/// The same for the variables alone.
pub fn reset(memory: &mut Memory) {
    for (address, value) in [(INPUT, STDIN), (OUTPUT, STDOUT), (ERRORS, STDERR), (ERRNO, 0), (NEXT_TOKEN, 0)] {
        memory.store(address, 8, value).expect("it is the library's data");
    }
}
