//! How `printf` writes a number, given its flags, width and precision.

use super::float_text;

#[derive(Clone, Copy, Default)]
pub struct Style {
    pub is_left: bool,
    /// What stands where a negative number has its minus.
    pub plus: &'static str,
    pub is_alternate: bool,
    pub pads_with_zeros: bool,
    pub width: usize,
    pub precision: Option<usize>,
}

impl Style {
    pub fn signed(self, value: i64) -> Vec<u8> {
        self.unsigned(b'u', value.unsigned_abs(), if value < 0 { "-" } else { self.plus })
    }

    pub fn unsigned(self, letter: u8, value: u64, sign: &str) -> Vec<u8> {
        let (digits, base) = match letter {
            _ if value == 0 => (String::new(), ""),
            b'o' => (format!("{value:o}"), ""),
            b'x' => (format!("{value:x}"), "0x"),
            b'X' => (format!("{value:X}"), "0X"),
            _ => (value.to_string(), ""),
        };
        let least_zeros = usize::from(letter == b'o' && self.is_alternate);
        let zeros = "0".repeat(self.precision.unwrap_or(1).saturating_sub(digits.len()).max(least_zeros));
        let prefix = format!("{sign}{}", if self.is_alternate { base } else { "" });
        let style = Style { pads_with_zeros: self.pads_with_zeros && self.precision.is_none(), ..self };
        style.pad(&prefix, (zeros + &digits).as_bytes())
    }

    pub fn float(self, letter: u8, value: f64) -> Vec<u8> {
        let (magnitude, precision) = (value.abs(), self.precision.unwrap_or(6));
        let (base, digits) = match letter.to_ascii_lowercase() {
            _ if value.is_nan() => ("", "nan".to_owned()),
            _ if value.is_infinite() => ("", "inf".to_owned()),
            b'f' => ("", float_text::fixed(magnitude, precision, self.is_alternate)),
            b'e' => ("", float_text::scientific(magnitude, precision, self.is_alternate)),
            b'g' => ("", float_text::general(magnitude, precision, self.is_alternate)),
            _ => ("0x", float_text::hex(magnitude, self.precision, self.is_alternate)),
        };
        let prefix = format!("{}{base}", if value.is_sign_negative() { "-" } else { self.plus });
        let style = Style { pads_with_zeros: self.pads_with_zeros && value.is_finite(), ..self };
        let field = style.pad(&prefix, digits.as_bytes());
        if letter.is_ascii_uppercase() { field.to_ascii_uppercase() } else { field }
    }

    /// Zeros go between the prefix and the body, and spaces outside both.
    fn pad(self, prefix: &str, body: &[u8]) -> Vec<u8> {
        let (prefix, missing) = (prefix.as_bytes(), self.width.saturating_sub(prefix.len() + body.len()));
        let padding = &vec![if self.pads_with_zeros { b'0' } else { b' ' }; missing][..];
        match self {
            Style { is_left: true, .. } => [prefix, body, padding].concat(),
            Style { pads_with_zeros: true, .. } => [prefix, padding, body].concat(),
            _ => [padding, prefix, body].concat(),
        }
    }
}
