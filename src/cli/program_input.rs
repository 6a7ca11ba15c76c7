//! `--input`: the bytes that the program finds on its standard input.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use crate::debugger::ProgramInput;
use crate::source::{Diagnostic, MOST_BYTES, tell_of_byte_order_mark};

/// For the debugger, whose saved scripts name the file again. So it must be a regular one.
pub fn for_debugger(path: Option<&Path>) -> Result<ProgramInput, Diagnostic> {
    let Some(path) = path else { return Ok(ProgramInput::default()) };
    let input = ProgramInput::read(path).map_err(|message| Diagnostic::new(format!("in --input: {message}")))?;
    tell_of_byte_order_mark(&path.to_string_lossy(), &input.bytes);
    Ok(input)
}

/// It may be a pipe.
pub fn bytes(path: &Path) -> Result<Vec<u8>, Diagnostic> {
    let cannot = |why: String| Diagnostic::new(format!("in --input: cannot read {}: {why}", path.display()));
    let mut bytes = Vec::new();
    let read = File::open(path).and_then(|file| file.take(MOST_BYTES + 1).read_to_end(&mut bytes));
    if read.map_err(|error| cannot(error.to_string()))? as u64 > MOST_BYTES {
        return Err(cannot(format!("it is over the limit of {} MiB", MOST_BYTES >> 20)));
    }
    tell_of_byte_order_mark(&path.to_string_lossy(), &bytes);
    Ok(bytes)
}

/// Standard input. Its start is looked at only when the program asks for it, since that may mean a wait.
#[derive(Default)]
pub struct StandardInput {
    has_begun: bool,
}

impl Read for StandardInput {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = io::stdin().read(buffer)?;
        if !std::mem::replace(&mut self.has_begun, true) {
            tell_of_byte_order_mark("the input", &buffer[..count]);
        }
        Ok(count)
    }
}
