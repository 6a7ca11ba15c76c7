//! The text that tree-sitter parses. Its grammar is made for editors: it guesses which names are types, reserves
//! words that C does not, and rejects some valid C. So it never sees the user's text, only stand-ins that leave
//! nothing to guess, one to a row. Each row knows its tokens, which leads from a node back to the source.
//!
//! | C                                 | Stand-in                                                 |
//! |-----------------------------------|----------------------------------------------------------|
//! | `static const size_t`, `struct s` | `int`                                                    |
//! | a name in an expression           | `0`, since `(a) - b` would be read as a cast             |
//! | `i++`                             | `0 .x`, since `-i++` would be read as `(-i)++`           |
//! | `switch (e)`, `case e:`           | `while (e)`, which takes any one statement               |
//! | the type in `va_arg(ap, T)`       | `sizeof (T)`                                             |
//! | `_Static_assert(e, "why");`       | `int x[e];`                                              |
//! | `f(a) char a; {`                  | `int x(int x) { int x;`                                  |
//!
//! What is bracketed within specifiers, such as a struct's body or the operand of `typeof`, is spelled apart as a
//! *piece*. To know the names of types, the speller follows declarations and scopes; expressions it only skims.

mod declaration;
mod expression;
mod statement;

use std::ops::Range;

use crate::frontend::lexer::{Token, TokenKind};
use crate::frontend::scopes::Scopes;
use crate::frontend::{MAX_NESTING, too_deep, unsupported};
use crate::source::{Diagnostic, Language};

#[derive(Clone, Copy)]
pub struct Row<'s> {
    pub text: &'s str,
    pub first_token: u32,
    pub last_token: u32,
}

#[derive(Default)]
pub struct Spelling<'s> {
    /// Those of the pieces, then those of the file.
    pub rows: Vec<Row<'s>>,
    /// For each piece, the first token of the specifiers that hold it, if any do.
    pub owners: Vec<Option<u32>>,
    /// In order, the rows of each statement or declaration of a block that holds no other such.
    pub statements: Vec<Range<u32>>,
}

pub fn spell<'s>(tokens: &'s [Token<'s>], language: Language) -> Result<Spelling<'s>, Diagnostic> {
    let mut speller = Speller {
        tokens,
        language,
        at: 0,
        rows: Vec::with_capacity(tokens.len()),
        pieces: Spelling::default(),
        statements: Vec::new(),
        is_type: Scopes::new(),
        depth: 0,
        refusal: None,
    };
    while !speller.is_done() {
        speller.top_level();
    }
    let Speller { pieces, mut rows, mut statements, refusal, .. } = speller;
    let shift = pieces.rows.len() as u32;
    statements.iter_mut().for_each(|rows| *rows = rows.start + shift..rows.end + shift);
    rows.splice(..0, pieces.rows);
    refusal.map_or(Ok(Spelling { rows, owners: pieces.owners, statements }), Err)
}

struct Speller<'s> {
    tokens: &'s [Token<'s>],
    language: Language,
    /// The next token.
    at: usize,
    rows: Vec<Row<'s>>,
    pieces: Spelling<'s>,
    statements: Vec<Range<u32>>,
    is_type: Scopes<'s, bool>,
    depth: usize,
    refusal: Option<Diagnostic>,
}

impl<'s> Speller<'s> {
    fn is_done(&self) -> bool {
        self.at >= self.tokens.len()
    }

    fn peek(&self, ahead: usize) -> &'s str {
        self.tokens.get(self.at + ahead).map_or("", |token| token.text)
    }

    fn kind(&self, ahead: usize) -> TokenKind {
        self.tokens.get(self.at + ahead).map_or(TokenKind::Punctuator, |token| token.kind)
    }

    /// The next token, if it is a keyword. In SysY, a name may be spelled like one.
    fn keyword(&self) -> &'s str {
        self.tokens.get(self.at).filter(|token| token.is_reserved()).map_or("", |token| token.text)
    }

    fn starts_type(&self, ahead: usize) -> bool {
        match self.kind(ahead) {
            TokenKind::Name => self.is_type.find(self.peek(ahead)) == Some(&true),
            kind => kind == TokenKind::Specifier,
        }
    }

    fn row(&mut self, text: &'s str, first_token: usize, last_token: usize) {
        if last_token < self.tokens.len() {
            self.rows.push(Row { text, first_token: first_token as u32, last_token: last_token as u32 });
        }
    }

    /// Adds a row before that of the next token.
    fn insert(&mut self, text: &'s str) {
        self.row(text, self.at, self.at);
    }

    /// Adds a row after that of the last token.
    fn append(&mut self, text: &'s str) {
        self.row(text, self.at - 1, self.at - 1);
    }

    fn replace(&mut self, text: &'s str) {
        self.insert(text);
        self.at += 1;
    }

    fn copy(&mut self) {
        self.replace(self.peek(0));
    }

    fn accept(&mut self, text: &str) -> bool {
        let is_next = self.peek(0) == text;
        if is_next {
            self.copy();
        }
        is_next
    }

    fn expect(&mut self, text: &'s str) {
        self.expect_as(text, text);
    }

    fn expect_as(&mut self, text: &str, stand_in: &'s str) {
        if self.peek(0) == text { self.replace(stand_in) } else { self.give_up() }
    }

    /// The next token is a syntax error. tree-sitter will stop at its `@`, unless it finds an earlier one.
    fn give_up(&mut self) {
        self.insert("@");
        self.at = self.tokens.len() + 1;
    }

    fn refuse(&mut self, what: &str) {
        self.refusal = self.refusal.take().or(self.tokens.get(self.at).map(|token| unsupported(token.span, what)));
        self.give_up();
    }

    fn nested<T: Default>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        if self.depth == MAX_NESTING {
            self.refusal = self.refusal.take().or(self.tokens.get(self.at).map(|token| too_deep(token.span)));
            self.give_up();
            return T::default();
        }
        self.depth += 1;
        let result = work(self);
        self.depth -= 1;
        result
    }

    fn scoped(&mut self, work: impl FnOnce(&mut Self)) -> Vec<(&'s str, bool)> {
        self.is_type.enter();
        work(self);
        self.is_type.leave()
    }

    fn piece(&mut self, owner: Option<usize>, work: impl FnOnce(&mut Self)) {
        let (start, statements) = (self.rows.len(), self.statements.len());
        self.nested(work);
        self.statements.truncate(statements);
        self.append(";");
        self.pieces.rows.extend(self.rows.drain(start..));
        self.pieces.owners.push(owner.map(|token| token as u32));
    }
}
