//! The input of `scanf`. Like glibc's, it looks one byte ahead, so a number that goes wrong partway stays taken.

use super::Call;
use super::access::UNLIMITED;
use super::ctype::is_space;
use super::numbers::{self, IntegerForm, Number, is_digit};
use super::streams::StreamId;
use crate::interp::Stop;
use crate::ir::Type;

/// The longest number, in bytes.
const MAX_NUMBER: usize = 1 << 20;

#[derive(Clone, Copy)]
pub enum Input {
    Stream(StreamId),
    String(u64),
}

pub struct Scanner {
    input: Input,
    pub taken: u64,
    /// What `taken` will be at the end of the field.
    end: u64,
    /// The number so far.
    text: Vec<u8>,
}

impl Scanner {
    pub fn new(input: Input) -> Scanner {
        Scanner { input, taken: 0, end: UNLIMITED, text: Vec::new() }
    }

    /// Starts a field.
    pub fn limit(&mut self, width: Option<u64>) {
        self.end = width.map_or(UNLIMITED, |width| self.taken + width);
        self.text.clear();
    }

    pub fn has_ended(&self, call: &mut Call) -> Result<bool, Stop> {
        match self.input {
            Input::Stream(stream) => Ok(call.peek(stream)?.is_none()),
            Input::String(string) => Ok(call.memory.load(string + self.taken, 1)? == 0),
        }
    }

    pub fn take_if(&mut self, call: &mut Call, wanted: impl FnOnce(u8) -> bool) -> Result<Option<u8>, Stop> {
        let byte = match self.input {
            _ if self.taken == self.end => None,
            Input::Stream(stream) => call.take_if(stream, wanted)?,
            Input::String(string) => {
                Some(call.memory.load(string + self.taken, 1)? as u8).filter(|&byte| byte != 0 && wanted(byte))
            }
        };
        self.taken += u64::from(byte.is_some());
        Ok(byte)
    }

    pub fn skip_space(&mut self, call: &mut Call) -> Result<(), Stop> {
        while self.take_if(call, is_space)?.is_some() {}
        Ok(())
    }

    pub fn integer(&mut self, call: &mut Call, form: IntegerForm) -> Result<Number, Stop> {
        self.keep_any(call, b"+-")?;
        let mut base = if form.base == 0 { 10 } else { form.base };
        if self.keep_any(call, b"0")? {
            let letter = self.keep_if(call, |letter| form.base_after(letter).is_some())?;
            base = letter.and_then(|letter| form.base_after(letter)).unwrap_or(if form.base == 0 { 8 } else { base });
        }
        self.keep_digits(call, base)?;
        Ok(numbers::integer(&self.text, form))
    }

    pub fn real(&mut self, call: &mut Call, ty: Type) -> Result<Number, Stop> {
        self.keep_any(call, b"+-")?;
        let is_number = if self.keep_any(call, b"nN")? {
            self.keep_word(call, "an")?
        } else if self.keep_any(call, b"iI")? {
            self.keep_word(call, "nf")? && (!self.keep_any(call, b"iI")? || self.keep_word(call, "nity")?)
        } else {
            self.keep_finite(call)?
        };
        Ok(if is_number { numbers::real(&self.text, ty) } else { Number::default() })
    }

    fn keep_finite(&mut self, call: &mut Call) -> Result<bool, Stop> {
        let has_zero = self.keep_any(call, b"0")?;
        let has_room = self.end - self.taken > "x".len() as u64;
        let base = if has_zero && has_room && self.keep_any(call, b"xX")? { 16 } else { 10 };
        let has_whole = self.keep_digits(call, base)? || (has_zero && base == 10);
        let has_point = self.keep_any(call, b".")?;
        if !(self.keep_digits(call, base)? || has_whole) {
            // Of `0x.`, the `0` is still a number.
            return Ok(base == 16 && has_point);
        }
        if self.keep_any(call, if base == 16 { b"pP" } else { b"eE" })? {
            self.keep_any(call, b"+-")?;
            self.keep_digits(call, 10)?;
        }
        Ok(true)
    }

    /// Takes the rest of a word, or up to and including the first byte that differs from it.
    fn keep_word(&mut self, call: &mut Call, rest: &str) -> Result<bool, Stop> {
        for wanted in rest.bytes() {
            if self.keep_if(call, |_| true)?.map(|byte| byte.to_ascii_lowercase()) != Some(wanted) {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// Returns whether there were any.
    fn keep_digits(&mut self, call: &mut Call, base: u32) -> Result<bool, Stop> {
        let before = self.taken;
        while self.keep_if(call, |byte| is_digit(byte, base))?.is_some() {}
        Ok(self.taken > before)
    }

    fn keep_any(&mut self, call: &mut Call, wanted: &[u8]) -> Result<bool, Stop> {
        Ok(self.keep_if(call, |byte| wanted.contains(&byte))?.is_some())
    }

    fn keep_if(&mut self, call: &mut Call, wanted: impl FnOnce(u8) -> bool) -> Result<Option<u8>, Stop> {
        if self.text.len() > MAX_NUMBER {
            return Err(Stop::fault(format_args!("a number in the input is longer than {MAX_NUMBER} bytes")));
        }
        self.take_if(call, wanted).inspect(|&byte| self.text.extend(byte))
    }
}
