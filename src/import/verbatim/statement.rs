//! Cuts a body into labels and instructions, and copies an instruction's words.

use std::ops::Range;

use crate::ir::read::lexer::{self, Kind, Token};

/// Some text with its tokens. Comments are left out.
pub struct Tokens<'t> {
    text: &'t str,
    tokens: Vec<Token>,
    /// The line of each token, counted from 0.
    pub lines: Vec<u32>,
}

/// LLVM breaks `invoke`, `callbr` and `landingpad` before these words.
const CONTINUATIONS: [&str; 5] = ["to", "unwind", "cleanup", "catch", "filter"];

impl<'t> Tokens<'t> {
    pub fn new(text: &'t str) -> Tokens<'t> {
        let tokens: Vec<Token> = lexer::scan(text).filter(|token| token.kind != Kind::SlashComment).collect();
        let (mut line, mut counted) = (0, 0);
        let line_of = |token: &Token| {
            let skipped = &text.as_bytes()[counted..token.span.start as usize];
            (line, counted) =
                (line + skipped.iter().filter(|&&byte| byte == b'\n').count() as u32, token.span.start as usize);
            line
        };
        Tokens { text, lines: tokens.iter().map(line_of).collect(), tokens }
    }

    pub fn len(&self) -> usize {
        self.tokens.len()
    }

    pub fn kind(&self, at: usize) -> Kind {
        self.tokens.get(at).map_or(Kind::End, |token| token.kind)
    }

    pub fn word(&self, at: usize) -> &'t str {
        self.tokens.get(at).map_or("", |token| &self.text[token.span.range()])
    }

    pub fn before(&self, at: usize) -> &'t str {
        self.word(at.wrapping_sub(1))
    }

    pub fn name(&self, at: usize) -> String {
        lexer::name(self.word(at))
    }

    /// The words of `range` on one line. `hole` gives what to put in the place of a token, if anything.
    pub fn wording(&self, range: Range<usize>, mut hole: impl FnMut(usize) -> Option<char>) -> String {
        let mut wording = String::new();
        for at in range.clone() {
            if at > range.start && self.tokens[at - 1].span.end < self.tokens[at].span.start {
                wording.push(' ');
            }
            match hole(at) {
                Some(hole) => wording.push(hole),
                None => wording.push_str(&crate::source::printable(self.word(at))),
            }
        }
        wording
    }

    /// The statements from token `start` on, and whether a brace closes them.
    pub fn statements(&self, start: usize) -> (Vec<Range<usize>>, bool) {
        let (mut statements, mut first) = (Vec::new(), start);
        while first < self.len() && self.word(first) != "}" {
            let end = if self.kind(first) == Kind::Label { first + 1 } else { self.end_of_instruction(first) };
            statements.push(first..end);
            first = end;
        }
        (statements, first < self.len())
    }

    fn end_of_instruction(&self, first: usize) -> usize {
        let (mut braces, mut is_in_cases) = (0usize, false);
        for at in first..self.len() {
            let goes_on = is_in_cases
                || self.before(at) == ","
                || CONTINUATIONS.contains(&self.word(at))
                || (self.word(first) == "switch" && self.word(at) == "[");
            if at > first && self.lines[at] > self.lines[at - 1] && (!goes_on || self.kind(at) == Kind::Label) {
                return at;
            }
            match self.word(at) {
                "{" => braces += 1,
                "}" if braces == 0 => return at,
                "}" => braces -= 1,
                "[" | "]" => is_in_cases = self.word(first) == "switch" && self.word(at) == "[",
                _ => {}
            }
        }
        self.len()
    }
}
