//! Text to lexemes, which the preprocessor makes into tokens. All later stages see only tokens, each of which knows
//! its place in the user's files.

use typed_arena::Arena;

use crate::source::{Diagnostic, Source, Span};

#[derive(Clone, Copy, Debug)]
pub struct Token<'s> {
    pub kind: TokenKind,
    /// Not always the text at `span`: a macro may have made the token, and a digraph is spelt as what it stands for.
    /// A literal's text includes its prefix, as in `L"wide"`.
    pub text: &'s str,
    pub span: Span,
    /// The greatest alignment of a member, in bytes, if a `#pragma pack` is in force at this token.
    pub pack: Option<u8>,
}

impl Token<'_> {
    pub fn is_reserved(&self) -> bool {
        matches!(self.kind, TokenKind::Specifier | TokenKind::Keyword)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TokenKind {
    /// Every word starts as a name, until `keywords::mark` has seen it.
    Name,
    /// A keyword that is part of a declaration's type: `int`, `const`, `static`.
    Specifier,
    Keyword,
    Number,
    Character,
    String,
    Punctuator,
}

/// What C calls a preprocessing token.
#[derive(Clone, Copy, Debug)]
pub struct Lexeme<'s> {
    pub class: Class,
    pub text: &'s str,
    pub span: Span,
    pub follows_space: bool,
    pub starts_line: bool,
    /// This name was met within the expansion of the macro that it names, so it is never expanded.
    pub is_hidden: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Class {
    Name,
    Number,
    Character,
    String,
    Punctuator,
    /// `<stdio.h>` or `"list.h"`, where a directive expects one.
    HeaderName,
    /// A stray character, an unclosed quote or undecodable bytes: an error, but only if it reaches the program.
    Invalid,
    /// Stands for an empty argument while `##` is at work.
    Placemarker,
}

impl<'s> Lexeme<'s> {
    pub fn is_hash(&self) -> bool {
        matches!(self.text, "#" | "%:")
    }

    pub fn is_paste(&self) -> bool {
        matches!(self.text, "##" | "%:%:")
    }

    pub fn starts_directive(&self) -> bool {
        self.starts_line && self.is_hash()
    }

    pub fn token(&self, source: &Source, pack: Option<u8>) -> Result<Token<'s>, Diagnostic> {
        let (kind, text) = match self.class {
            Class::Name => (TokenKind::Name, self.text),
            Class::Number => (TokenKind::Number, self.text),
            Class::Character => (TokenKind::Character, self.text),
            Class::String => (TokenKind::String, self.text),
            Class::Punctuator => match self.text.as_bytes() {
                [b'#', ..] | [b'%', b':', ..] => return Err(self.fault(source)),
                b"<:" => (TokenKind::Punctuator, "["),
                b":>" => (TokenKind::Punctuator, "]"),
                b"<%" => (TokenKind::Punctuator, "{"),
                b"%>" => (TokenKind::Punctuator, "}"),
                _ => (TokenKind::Punctuator, self.text),
            },
            Class::HeaderName | Class::Invalid | Class::Placemarker => return Err(self.fault(source)),
        };
        Ok(Token { kind, text, span: self.span, pack })
    }

    /// Why this is no token.
    fn fault(&self, source: &Source) -> Diagnostic {
        if let Err(error) = source.check_decoded(self.span) {
            return error;
        }
        if let Some(quote) = self.text.find(['"', '\'']) {
            let what = if self.text[quote..].starts_with('"') { "string" } else { "character constant" };
            let start = Span { end: self.span.start + 1, ..self.span };
            return Diagnostic::at(start, format!("this {what} is not closed on its line"));
        }
        let character = self.text.chars().next().unwrap_or_default();
        let error = Diagnostic::at(self.span, format!("stray `{character}` (U+{:04X})", u32::from(character)));
        if character.is_ascii() { error } else { error.help("outside comments and strings, write only ASCII") }
    }
}

/// Owns the text that is in no file as it stands, for as long as tokens refer to it.
pub type Texts = Arena<String>;

pub fn lexemes<'s>(file: &Source, texts: &'s Texts) -> Result<Vec<Lexeme<'s>>, Diagnostic> {
    let spliced = Spliced::new(file, texts);
    let (mut lexemes, mut at, mut starts_line) = (Vec::new(), 0, true);
    loop {
        let start = spliced.skip_blanks(at)?;
        let rest = &spliced.text[start..];
        match rest.as_bytes() {
            [] => return Ok(lexemes),
            [b'\n', ..] => (at, starts_line) = (start + 1, true),
            [first, ..] => {
                let may_be_header = matches!(first, b'<' | b'"') && !starts_line && expects_header_name(&lexemes);
                let header = if may_be_header { header_name_length(rest) } else { None };
                let (mut class, length) = header.map_or_else(|| scan(rest), |length| (Class::HeaderName, length));
                let (text, span) = (&rest[..length], spliced.span(start, length));
                if matches!(class, Class::String | Class::Character) && file.check_decoded(span).is_err() {
                    class = Class::Invalid;
                }
                if class == Class::Invalid {
                    spliced.check_splices(start, start + length)?;
                }
                let follows_space = starts_line || start > at;
                lexemes.push(Lexeme { class, text, span, follows_space, starts_line, is_hidden: false });
                (at, starts_line) = (start + length, false);
            }
        }
    }
}

/// A file without its backslash-newline pairs, which C removes before it looks for tokens or comments.
struct Spliced<'f, 's> {
    file: &'f Source,
    text: &'s str,
    /// For each pair, its offset in `text` and how many bytes have been removed up to its end.
    splices: Vec<(usize, usize)>,
}

impl<'f, 's> Spliced<'f, 's> {
    fn new(file: &'f Source, texts: &'s Texts) -> Spliced<'f, 's> {
        let (mut text, mut splices, mut removed) = (String::with_capacity(file.text.len()), Vec::new(), 0);
        for line in file.text.split_inclusive('\n') {
            let kept = without_splice(line).unwrap_or(line);
            text.push_str(kept);
            if kept.len() < line.len() {
                removed += line.len() - kept.len();
                splices.push((text.len(), removed));
            }
        }
        Spliced { file, text: texts.alloc(text), splices }
    }

    fn source_offset(&self, at: usize) -> usize {
        let earlier = self.splices.partition_point(|&(offset, _)| offset <= at);
        self.file.span().start as usize + at + self.splices[..earlier].last().map_or(0, |&(_, removed)| removed)
    }

    fn span(&self, at: usize, length: usize) -> Span {
        Span::new(self.source_offset(at), self.source_offset(at + length - 1) + 1)
    }

    /// Skips spaces and comments, up to the end of the line.
    fn skip_blanks(&self, mut at: usize) -> Result<usize, Diagnostic> {
        loop {
            match self.text.as_bytes()[at..] {
                [b' ' | b'\t' | b'\x0b' | b'\x0c', ..] => at += 1,
                [b'/', b'/', ..] => {
                    let end = at + first_line(&self.text[at..]).len();
                    self.check_splices(at, end)?;
                    at = end;
                }
                [b'/', b'*', ..] => match self.text[at + 2..].find("*/") {
                    Some(length) => at += length + 4,
                    None => return Err(Diagnostic::at(self.span(at, 2), "this comment is never closed by `*/`")),
                },
                _ => return Ok(at),
            }
        }
    }

    /// In GBK or Shift JIS, a character's second byte can be that of a backslash. Misread so, it would join the next
    /// line to a comment, or to text that is skipped.
    fn check_splices(&self, at: usize, end: usize) -> Result<(), Diagnostic> {
        let mut start = self.source_offset(at);
        for line in self.file.slice(Span::new(start, self.source_offset(end))).split_inclusive('\n') {
            if without_splice(line).is_some() {
                self.file.check_decoded(Span::new(start, start + line.len()))?;
            }
            start += line.len();
        }
        Ok(())
    }
}

/// The class and length of the lexeme that `text` starts with.
pub fn scan(text: &str) -> (Class, usize) {
    let bytes = text.as_bytes();
    match bytes {
        [b'"' | b'\'', ..] => literal(text, 0),
        [b'L' | b'u' | b'U', b'"' | b'\'', ..] => literal(text, 1),
        [b'u', b'8', b'"', ..] => literal(text, 2),
        [b'a'..=b'z' | b'A'..=b'Z' | b'_', ..] => (Class::Name, word_length(bytes)),
        [b'0'..=b'9', ..] | [b'.', b'0'..=b'9', ..] => (Class::Number, number_length(bytes)),
        _ => match punctuator_length(bytes) {
            Some(length) => (Class::Punctuator, length),
            None => (Class::Invalid, text.ceil_char_boundary(1)),
        },
    }
}

/// A quote that is not closed takes the rest of its line.
fn literal(text: &str, prefix: usize) -> (Class, usize) {
    let (bytes, mut length) = (text.as_bytes(), prefix + 1);
    while let Some(&byte) = bytes.get(length).filter(|&&byte| byte != b'\n') {
        length += if byte == b'\\' { 2 } else { 1 };
        if byte == bytes[prefix] {
            return (if byte == b'"' { Class::String } else { Class::Character }, length);
        }
    }
    (Class::Invalid, first_line(text).len())
}

fn expects_header_name(earlier: &[Lexeme]) -> bool {
    let [.., first, second] = earlier else { return false };
    (first.starts_directive() && matches!(second.text, "include" | "include_next"))
        || (matches!(first.text, "__has_include" | "__has_include_next") && second.text == "(")
}

/// A header's name has no escapes and no comments.
fn header_name_length(text: &str) -> Option<usize> {
    let close = if text.starts_with('<') { '>' } else { '"' };
    let length = text[1..].find([close, '\n'])? + 2;
    text[..length].ends_with(close).then_some(length)
}

fn first_line(text: &str) -> &str {
    text.split('\n').next().unwrap_or_default()
}

/// `line` without its final backslash and newline. As in gcc and clang, spaces may stand between the two.
fn without_splice(line: &str) -> Option<&str> {
    line.strip_suffix('\n')?.trim_end_matches([' ', '\t']).strip_suffix('\\')
}

fn word_length(text: &[u8]) -> usize {
    text.iter().take_while(|&&byte| byte.is_ascii_alphanumeric() || byte == b'_').count()
}

/// Takes all that might belong to a number, so that `12abc` is one bad token and not two good ones.
fn number_length(text: &[u8]) -> usize {
    // In `0xE+1` the `E` is a digit.
    let exponent = if matches!(text, [b'0', b'x' | b'X', ..]) { b'p' } else { b'e' };
    let continues = |pair: &&[u8]| match pair[1] {
        b'+' | b'-' => pair[0].to_ascii_lowercase() == exponent,
        byte => byte.is_ascii_alphanumeric() || byte == b'_' || byte == b'.',
    };
    1 + text.windows(2).take_while(continues).count()
}

fn punctuator_length(text: &[u8]) -> Option<usize> {
    match text {
        [b'%', b':', b'%', b':', ..] => Some(4),
        [b'<', b'<', b'=', ..] | [b'>', b'>', b'=', ..] | [b'.', b'.', b'.', ..] => Some(3),
        [first @ (b'+' | b'-' | b'<' | b'>' | b'&' | b'|' | b'#'), second, ..] if first == second => Some(2),
        [first, b'=', ..] if b"+-*/%&|^<>=!".contains(first) => Some(2),
        [b'-' | b':' | b'%', b'>', ..] | [b'<' | b'%', b':', ..] | [b'<', b'%', ..] => Some(2),
        [first, ..] if b"(){}[];,=+-*/%&|^<>!~?:.#".contains(first) => Some(1),
        _ => None,
    }
}
