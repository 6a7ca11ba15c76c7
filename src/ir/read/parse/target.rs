//! `target datalayout` and `target triple`.

use super::{Parsed, Parser, unsupported};
use crate::ir::DataLayout;
use crate::source::Span;

impl<'s> Parser<'s, '_, '_> {
    /// Without a data layout the target is 32-bit ARM.
    pub(super) fn find_target(&mut self) -> Parsed<()> {
        let (mut layout, mut triple, mut sizes) = (None, None, DataLayout::default());
        for index in 0..self.tokens.len() {
            if self.text_at(index) != "target" || self.text_at(index + 2) != "=" {
                continue;
            }
            self.at = index;
            match self.target_setting()? {
                ("triple", text, _) => triple = Some(text),
                (_, text, _) if text.is_empty() => {}
                (_, text, span) => {
                    (sizes, self.types.alignments) = data_layout(&text).map_err(|what| unsupported(span, what))?;
                    layout = Some(text);
                }
            }
        }
        self.at = 0;
        self.editor.set_target(layout, triple, sizes);
        Ok(())
    }

    pub(super) fn target_setting(&mut self) -> Parsed<(&'static str, String, Span)> {
        self.expect("target")?;
        let key =
            self.word("`datalayout` or `triple`", |word| ["datalayout", "triple"].into_iter().find(|&it| it == word))?;
        self.expect("=")?;
        let span = self.span();
        Ok((key, String::from_utf8_lossy(&self.string()?).into_owned(), span))
    }
}

/// The alignments, in bytes, that only the reader needs.
pub struct Alignments {
    i64: u64,
    double: u64,
    pub i128: Option<u64>,
    pub x86_fp80: u64,
    pub fp128: u64,
}

/// Those of 32-bit ARM.
impl Default for Alignments {
    fn default() -> Alignments {
        Alignments { i64: 8, double: 8, i128: None, x86_fp80: 16, fp128: 16 }
    }
}

impl Alignments {
    /// Whether `i64` or `double` is aligned to four bytes, as on 32-bit x86.
    pub fn packs_wide_fields(&self) -> bool {
        self.i64 != 8 || self.double != 8
    }

    /// An integer that has no rule is aligned like the widest that has one.
    pub fn wide_integer(&self) -> u64 {
        self.i128.unwrap_or(self.i64)
    }
}

/// Fails with what cannot be honoured.
fn data_layout(text: &str) -> Result<(DataLayout, Alignments), String> {
    // LLVM's defaults.
    let mut layout = DataLayout { pointer_bytes: 8, vector_aligns: Vec::new() };
    let mut alignments = Alignments { i64: 4, ..Alignments::default() };
    for rule in text.split('-') {
        let mut parts = rule.split(':');
        let key = parts.next().unwrap_or_default();
        let numbers: Vec<u64> = parts.map_while(|part| part.parse().ok()).collect();
        let vector_bits = key.strip_prefix('v').and_then(|bits| bits.parse().ok());
        match (key, numbers.as_slice()) {
            ("E", _) => return Err("a big-endian data layout".to_owned()),
            ("p" | "p0", &[32, 32] | &[32, 32, _] | &[32, 32, _, 32]) => layout.pointer_bytes = 4,
            ("p" | "p0", &[64, 64] | &[64, 64, _] | &[64, 64, _, 64]) => layout.pointer_bytes = 8,
            ("i64", &[bits @ (32 | 64), ..]) => alignments.i64 = bits / 8,
            ("f64", &[bits @ (32 | 64), ..]) => alignments.double = bits / 8,
            ("i128", &[bits @ (32 | 64 | 128), ..]) => alignments.i128 = Some(bits / 8),
            ("f80", &[bits @ (32 | 64 | 128), ..]) => alignments.x86_fp80 = bits / 8,
            ("f128", &[bits @ (32 | 64 | 128), ..]) => alignments.fp128 = bits / 8,
            (_, &[align @ (8 | 16 | 32 | 64 | 128 | 256 | 512), ..])
                if let Some(bits) = vector_bits.filter(|&bits: &u64| bits >= align) =>
            {
                layout.vector_aligns.push((bits, align / 8));
            }
            ("i1" | "i8" | "a" | "a0", [8, ..]) | ("a" | "a0", [0, ..]) | ("A0" | "G0" | "P0", _) => {}
            ("i16" | "f16", [16, ..]) | ("i32" | "f32", [32, ..]) => {}
            _ if matches!(key, "p" | "p0") || key.starts_with(['i', 'f', 'v', 'a', 'A', 'G', 'P']) => {
                return Err(format!("a data layout with `{rule}`"));
            }
            _ => {}
        }
    }
    Ok((layout, alignments))
}
