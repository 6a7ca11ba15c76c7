//! Looking at tokens and taking them.

use std::borrow::Cow;
use std::fmt::Display;

use super::{Parsed, Parser, over_limit, unsupported};
use crate::ir::read::lexer::{Kind, unescape};
use crate::ir::read::syntax::Name;
use crate::source::{Diagnostic, Span};

/// How deep types and constants may nest. It bounds the recursion of everything that walks them.
pub const MAX_NESTING: usize = 128;

impl<'s> Parser<'s, '_, '_> {
    pub(super) fn kind(&self) -> Kind {
        self.tokens[self.at].kind
    }

    pub(super) fn span(&self) -> Span {
        self.tokens[self.at].span
    }

    /// From `start` to the last token taken.
    pub(super) fn span_from(&self, start: Span) -> Span {
        start.to(self.tokens[self.at - 1].span)
    }

    /// Empty at the end of the file.
    pub(super) fn text(&self) -> &'s str {
        self.text_at(self.at)
    }

    pub(super) fn text_at(&self, index: usize) -> &'s str {
        self.tokens.get(index).map_or("", |token| self.source.slice(token.span))
    }

    pub(super) fn advance(&mut self) -> &'s str {
        let text = self.text();
        self.at += usize::from(self.kind() != Kind::End);
        text
    }

    pub(super) fn eat(&mut self, text: &str) -> bool {
        (self.text() == text).then(|| self.advance()).is_some()
    }

    pub(super) fn eat_kind(&mut self, kind: Kind) -> bool {
        (self.kind() == kind).then(|| self.advance()).is_some()
    }

    /// Takes a comma only if `word` follows it.
    pub(super) fn eat_comma_before(&mut self, word: &str) -> bool {
        self.text_at(self.at + 1) == word && self.eat(",")
    }

    pub(super) fn expect(&mut self, text: &str) -> Parsed<()> {
        if self.eat(text) { Ok(()) } else { Err(self.expected(format_args!("`{text}`"))) }
    }

    pub(super) fn expect_kind(&mut self, kind: Kind, what: &str) -> Parsed<()> {
        if self.eat_kind(kind) { Ok(()) } else { Err(self.expected(what)) }
    }

    /// Takes the next token if `convert` makes sense of it.
    pub(super) fn word<T>(&mut self, what: &str, convert: impl FnOnce(&str) -> Option<T>) -> Parsed<T> {
        let converted = convert(self.text()).ok_or_else(|| self.expected(what))?;
        self.advance();
        Ok(converted)
    }

    pub(super) fn expected(&self, what: impl Display) -> Diagnostic {
        const LONGEST_QUOTE: usize = 40;
        let found = match self.text() {
            "" => "the end of the file".to_owned(),
            text if text.starts_with('"') && self.kind() == Kind::Unknown => "a `\"` that is never closed".to_owned(),
            text => format!("`{}`", &text[..text.floor_char_boundary(LONGEST_QUOTE)]),
        };
        Diagnostic { is_syntax: true, ..Diagnostic::at(self.span(), format!("expected {what}, found {found}")) }
    }

    /// Refuses the feature that starts at the next token.
    pub(super) fn unsupported(&self, what: impl Display) -> Diagnostic {
        unsupported(self.span(), what)
    }

    /// Items with commas between them, up to and including `close`.
    pub(super) fn list<T>(&mut self, close: &str, mut item: impl FnMut(&mut Self) -> Parsed<T>) -> Parsed<Vec<T>> {
        let mut items = Vec::new();
        while !self.eat(close) {
            if !items.is_empty() && !self.eat(",") {
                return Err(self.expected(format_args!("`,` or `{close}`")));
            }
            items.push(item(self)?);
        }
        Ok(items)
    }

    pub(super) fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        if self.depth == MAX_NESTING {
            return Err(over_limit(self.span(), format_args!("nesting more than {MAX_NESTING} deep")));
        }
        self.depth += 1;
        let parsed = parse(self);
        self.depth -= 1;
        parsed
    }

    /// Skips from the bracket `open` to the one that closes it.
    pub(super) fn skip_group(&mut self, open: &str) -> Parsed<()> {
        let start = self.span();
        self.expect(open)?;
        let mut depth = 1;
        while depth > 0 {
            match self.advance() {
                "(" | "[" | "{" => depth += 1,
                ")" | "]" | "}" => depth -= 1,
                "" | "define" | "declare" => return Err(Diagnostic::at(start, format!("this `{open}` is not closed"))),
                _ => {}
            }
        }
        Ok(())
    }

    pub(super) fn string(&mut self) -> Parsed<Vec<u8>> {
        let (span, text) = (self.span(), self.text());
        self.expect_kind(Kind::String, "a string")?;
        self.source.check_decoded(span)?;
        Ok(unescape(text))
    }

    /// A name of the given kind: `Local`, `Global` or `Label`.
    pub(super) fn name(&mut self, kind: Kind) -> Parsed<Name<'s>> {
        let (span, text) = (self.span(), self.text());
        self.expect_kind(kind, if kind == Kind::Global { "a name such as `@main`" } else { "a name such as `%x`" })?;
        let text = if kind == Kind::Label { &text[..text.len() - 1] } else { &text[1..] };
        if !text.starts_with('"') {
            return Ok(Name { text: Cow::Borrowed(text), span });
        }
        self.source.check_decoded(span)?;
        match String::from_utf8(unescape(text)) {
            // With its quotes, so that the label `"0"` is not `%0`.
            Ok(text) if text.parse::<u32>().is_ok() => Ok(Name { text: format!("\"{text}\"").into(), span }),
            Ok(text) if !text.is_empty() && !text.contains('\0') => {
                // A leading byte 1 says that the name is already the linker's, which on Apple's systems adds a `_`.
                let mangling = if self.editor.is_for_apple() { "\u{1}_" } else { "\u{1}" };
                let plain = text.strip_prefix(mangling).filter(|it| kind == Kind::Global && !it.is_empty());
                Ok(Name { text: plain.unwrap_or(&text).to_owned().into(), span })
            }
            _ => Err(unsupported(span, "a name that is empty, holds a zero byte or is not UTF-8")),
        }
    }
}
