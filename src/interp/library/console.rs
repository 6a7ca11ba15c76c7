//! The program's standard input, output and error.

use std::io::{BufRead, ErrorKind, Write};

use crate::interp::Stop;

pub struct Console<'io> {
    input: &'io mut dyn BufRead,
    output: &'io mut dyn Write,
    pub errors: Option<&'io mut dyn Write>,
    /// How many bytes the input has in its buffer, and so can give without waiting.
    buffered: usize,
    pub has_asked_for_input: bool,
}

impl<'io> Console<'io> {
    pub fn new(input: &'io mut dyn BufRead, output: &'io mut dyn Write) -> Console<'io> {
        Console { input, output, errors: None, buffered: 0, has_asked_for_input: false }
    }

    /// Takes the byte that `peek` gave.
    pub fn advance(&mut self) {
        self.input.consume(1);
        self.buffered -= 1;
    }

    pub fn peek(&mut self) -> Result<Option<u8>, Stop> {
        self.has_asked_for_input = true;
        loop {
            // Whoever is to type the answer must first see the question.
            if self.buffered == 0 {
                self.flush()?;
            }
            match self.input.fill_buf() {
                Ok([]) => return Ok(None),
                Ok(bytes) => {
                    self.buffered = bytes.len();
                    return Ok(Some(bytes[0]));
                }
                Err(error) if error.kind() == ErrorKind::Interrupted => {}
                Err(error) => return Err(Stop::fault(format_args!("the program's input cannot be read: {error}"))),
            }
        }
    }

    pub fn write(&mut self, bytes: &[u8]) -> Result<(), Stop> {
        self.output.write_all(bytes).map_err(Stop::from_failed_write)
    }

    /// Output so far goes first, so that a terminal shows the two in order.
    pub fn write_error(&mut self, bytes: &[u8]) -> Result<(), Stop> {
        self.flush()?;
        self.errors.as_mut().map_or(Ok(()), |errors| errors.write_all(bytes)).map_err(Stop::from_failed_write)
    }

    pub fn flush(&mut self) -> Result<(), Stop> {
        self.output.flush().map_err(Stop::from_failed_write)
    }
}
