//! A program's own input is bytes, and is never decoded. A byte order mark there is seldom meant, and stops `scanf`.

use std::io::{self, Write};

use encoding_rs::Encoding;

use super::{Diagnostic, Span};

/// What to say of the input called `name`, if it has one.
pub fn byte_order_mark_in(name: &str, input: &[u8]) -> Option<String> {
    let encoding = Encoding::for_bom(input)?.0.name();
    Some(format!("{name} starts with the byte order mark of {encoding}, which the program reads as data"))
}

pub fn tell_of_byte_order_mark(name: &str, input: &[u8]) {
    if let Some(message) = byte_order_mark_in(name, input) {
        let notice = Diagnostic::notice(Span::NONE, message).help("save it as UTF-8 with no mark");
        _ = writeln!(io::stderr(), "{}", notice.render(None));
    }
}
