//! The pragmas that mean something here: `once`, `push_macro`, `pop_macro` and `pack`. Others are ignored.

use super::{Fallible, Preprocessor, expected, include};
use crate::frontend::lexer::{self, Class, Lexeme};
use crate::source::{Diagnostic, Source};

#[derive(Default)]
pub struct Packing<'s> {
    pub current: Option<u8>,
    /// What each `push` saved, and its label.
    pushed: Vec<(Option<u8>, Option<&'s str>)>,
}

impl<'s> Preprocessor<'s> {
    pub(super) fn pragma(&mut self, operands: &[Lexeme<'s>]) -> Fallible {
        let Some((name, rest)) = operands.split_first() else { return Ok(()) };
        match name.text {
            "once" => {
                let identity = include::identity(self.file().source);
                self.read_once.insert(identity);
            }
            "push_macro" => {
                let name = quoted_name(name, rest)?;
                self.pushed_macros.entry(name).or_default().push(self.macros.get(name).cloned());
            }
            "pop_macro" => {
                let name = quoted_name(name, rest)?;
                match self.pushed_macros.get_mut(name).and_then(Vec::pop) {
                    Some(Some(definition)) => _ = self.macros.insert(name, definition),
                    Some(None) => _ = self.macros.remove(name),
                    None => {}
                }
            }
            "pack" => {
                let rest = self.expand_all(rest)?;
                self.packing.obey(&rest).ok_or_else(|| {
                    Diagnostic::at(name.span, "this `#pragma pack` is not understood")
                        .help("write `pack(N)`, `pack()`, `pack(push, N)` or `pack(pop)`, where N is 1, 2, 4, 8 or 16")
                })?;
            }
            _ => {}
        }
        Ok(())
    }

    /// `_Pragma("text")` is `#pragma text`.
    pub(super) fn pragma_operator(&mut self, keyword: Lexeme<'s>) -> Fallible {
        let (arguments, span) = self.read_arguments(keyword, 1)?;
        let [Lexeme { class: Class::String, text, .. }] = self.expand_all(&arguments[0])?[..] else {
            return Err(Diagnostic::at(span, "`_Pragma` takes one string"));
        };
        let text = text[..text.len() - 1].split_once('"').unwrap_or_default().1;
        let text = text.replace("\\\"", "\"").replace("\\\\", "\\");
        let line = Source::decode(&self.source.path, self.source.language, text.as_bytes(), encoding_rs::UTF_8);
        let mut operands = lexer::lexemes(&line, self.texts).map_err(|error| Diagnostic { span, ..error })?;
        operands.iter_mut().for_each(|operand| operand.span = span);
        self.pragma(&operands)
    }
}

fn quoted_name<'s>(pragma: &Lexeme, rest: &[Lexeme<'s>]) -> Fallible<&'s str> {
    match rest {
        [Lexeme { text: "(", .. }, Lexeme { class: Class::String, text, .. }, Lexeme { text: ")", .. }, ..] => {
            Ok(text.trim_matches('"'))
        }
        _ => Err(expected("`(\"NAME\")`", None, pragma)),
    }
}

impl<'s> Packing<'s> {
    /// `None` if `operands` are malformed.
    fn obey(&mut self, operands: &[Lexeme<'s>]) -> Option<()> {
        let words: Vec<&str> = operands.iter().map(|it| it.text).filter(|&text| text != "," && text != ";").collect();
        let mut words = words.strip_prefix(&["("])?.strip_suffix(&[")"])?;
        if words.is_empty() {
            self.current = None;
        }
        let alignment = words.last().and_then(|last| last.parse::<u8>().ok());
        if let Some(alignment) = alignment {
            words.split_off_last().filter(|_| matches!(alignment, 0 | 1 | 2 | 4 | 8 | 16))?;
        }
        let label = words.get(1).copied();
        match words {
            [] | ["show"] => {}
            ["push"] | ["push", _] => self.pushed.push((self.current, label)),
            ["pop"] | ["pop", _] => {
                let labelled = self.pushed.iter().rposition(|pushed| label.is_some() && pushed.1 == label);
                self.pushed.truncate(labelled.map_or(usize::MAX, |index| index + 1));
                self.current = self.pushed.pop().map_or(self.current, |pushed| pushed.0);
            }
            _ => return None,
        }
        if let Some(alignment) = alignment {
            self.current = (alignment != 0).then_some(alignment);
        }
        Some(())
    }
}
