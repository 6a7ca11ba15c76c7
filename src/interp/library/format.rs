//! What the formats of `printf` and `scanf` have in common.

use super::Call;
use super::variadic::Missing;
use crate::interp::Stop;
use crate::ir::Type;

/// One `%...` of a format, as it is read.
pub struct Conversion<'f> {
    /// From the `%` to the end of the format.
    whole: &'f [u8],
    pub rest: &'f [u8],
}

impl<'f> Conversion<'f> {
    pub fn new(whole: &'f [u8]) -> Conversion<'f> {
        Conversion { whole, rest: &whole[1..] }
    }

    /// Takes as many bytes as are among `wanted`.
    pub fn take(&mut self, wanted: &[u8]) -> &'f [u8] {
        let taken;
        (taken, self.rest) = self.rest.split_at(self.rest.iter().take_while(|byte| wanted.contains(byte)).count());
        taken
    }

    pub fn skip(&mut self, byte: u8) -> bool {
        self.rest.strip_prefix(&[byte]).map(|rest| self.rest = rest).is_some()
    }

    /// Saturates, and is 0 if there are no digits.
    pub fn number(&mut self) -> i32 {
        let digits = self.take(b"0123456789").iter().map(|digit| i32::from(digit - b'0'));
        digits.fold(0, |value: i32, digit| value.saturating_mul(10).saturating_add(digit))
    }

    /// The size, such as `ll`, and the letter, which is 0 at the end of the format.
    pub fn size_and_letter(&mut self) -> (&'f [u8], u8) {
        (self.take(b"hljztqL$"), self.rest.split_off_first().copied().unwrap_or(0))
    }

    /// The bits in an integer of that size.
    pub fn integer_width(&self, call: &Call, size: &[u8]) -> Result<u32, Stop> {
        match size {
            b"hh" => Ok(8),
            b"h" => Ok(16),
            b"" => Ok(32),
            b"l" | b"z" | b"t" => Ok(call.pointer_bits()),
            b"ll" | b"j" | b"q" | b"L" => Ok(64),
            _ => Err(self.unsupported()),
        }
    }

    pub fn argument(&self, call: &mut Call, ty: Type) -> Result<u64, Stop> {
        let wanted = match ty {
            Type::I32 => "a 32-bit integer",
            Type::I64 => "a 64-bit integer",
            Type::DOUBLE => "a double",
            _ => "a pointer",
        };
        call.next_variadic(ty).map_err(|missing| match missing {
            Missing::NoneLeft => self.fault("has no argument"),
            Missing::OtherType => self.fault(&format!("needs {wanted}, but its argument has another type")),
            Missing::Stopped(stop) => stop,
        })
    }

    pub fn unsupported(&self) -> Stop {
        Stop::unsupported(self.describe("is not supported"))
    }

    pub fn fault(&self, what: &str) -> Stop {
        Stop::fault(self.describe(what))
    }

    pub fn describe(&self, what: &str) -> String {
        let length = self.whole[1..].iter().position(|byte| !b"-+ #0'123456789.*$hljztqL".contains(byte));
        let spelling = &self.whole[..length.map_or(self.whole.len(), |length| length + 2)];
        format!("the conversion `{}` {what}", spelling.escape_ascii())
    }
}
