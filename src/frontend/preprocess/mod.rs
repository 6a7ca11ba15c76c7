//! The preprocessor of C11 6.10: lexemes of several files in, one run of tokens out.

mod condition;
mod definition;
mod directive;
mod expand;
mod include;
mod pragma;
mod predefined;
mod substitute;
#[cfg(test)]
mod tests;

use std::path::PathBuf;
use std::rc::Rc;

use self::definition::Macro;
use self::expand::Pending;
use self::include::OpenFile;
use self::pragma::Packing;
use super::lexer::{Class, Lexeme, Texts, Token};
use crate::ir::{Map, Set};
use crate::source::{Diagnostic, Source, Span};

/// How deep macro calls in arguments, and parentheses in `#if`, may nest.
const MAX_DEPTH: usize = 1000;
/// How many lexemes macros and headers may add, those that later expansion consumes among them.
const MAX_LEXEMES: usize = 16_000_000;
/// Likewise for one macro call in a file, which stops a runaway sooner. Unit tests wait for fewer.
const MAX_LEXEMES_PER_CALL: usize = if cfg!(test) { 2_000_000 } else { 4_000_000 };
/// Long lexemes count as several, so that `#` and `##` cannot fill the memory with a few.
const BYTES_PER_LEXEME: usize = 16;

type Fallible<T = ()> = Result<T, Diagnostic>;

/// The tokens of `source`, and notices. The files that it includes are attached to it.
pub fn preprocess<'s>(source: &'s Source, texts: &'s Texts) -> Fallible<(Vec<Token<'s>>, Vec<Diagnostic>)> {
    let mut preprocessor = Preprocessor {
        source,
        texts,
        files: Vec::new(),
        lexed: Map::default(),
        read_once: Set::default(),
        inclusions: 0,
        macros: predefined::computed_macros(),
        pushed_macros: Map::default(),
        pending: Vec::new(),
        hidden: Set::default(),
        owes_space: false,
        depth: 0,
        spent: 0,
        spent_on_call: 0,
        counter: 0,
        packing: Packing::default(),
        notices: Vec::new(),
    };
    preprocessor.open(source, None)?;
    preprocessor.open_predefined()?;
    Ok((preprocessor.tokens()?, preprocessor.notices))
}

struct Preprocessor<'s> {
    source: &'s Source,
    texts: &'s Texts,
    /// The file being read, after those that include it.
    files: Vec<OpenFile<'s>>,
    /// By the offset of each file's start.
    lexed: Map<u32, Rc<include::Lexed<'s>>>,
    /// The canonical paths of the files that said `#pragma once`.
    read_once: Set<PathBuf>,
    inclusions: usize,
    macros: Map<&'s str, Rc<Macro<'s>>>,
    pushed_macros: Map<&'s str, Vec<Option<Rc<Macro<'s>>>>>,
    /// What is to be read before the rest of the file, last first.
    pending: Vec<Pending<'s>>,
    /// The hide set: the macros whose expansions are being read.
    hidden: Set<&'s str>,
    /// A space stood before a macro, and belongs to whatever is read next.
    owes_space: bool,
    depth: usize,
    spent: usize,
    /// Since a file was last read from.
    spent_on_call: usize,
    counter: usize,
    packing: Packing<'s>,
    notices: Vec<Diagnostic>,
}

impl<'s> Preprocessor<'s> {
    fn tokens(&mut self) -> Fallible<Vec<Token<'s>>> {
        let mut tokens = Vec::new();
        while !self.files.is_empty() {
            match self.next_expanded()? {
                Some(lexeme) if lexeme.text == "_Pragma" => self.pragma_operator(lexeme)?,
                Some(lexeme) => tokens.push(lexeme.token(self.source, self.packing.current)?),
                None => self.close()?,
            }
        }
        Ok(tokens)
    }

    fn file(&mut self) -> &mut OpenFile<'s> {
        self.files.last_mut().expect("a file is open until the last token")
    }

    /// A lexeme that is in no file, in the place of `origin`.
    fn make(&mut self, class: Class, text: String, origin: Lexeme<'s>) -> Fallible<Lexeme<'s>> {
        self.spend(text.len() / BYTES_PER_LEXEME, origin.span)?;
        Ok(Lexeme { class, text: self.texts.alloc(text), is_hidden: false, ..origin })
    }

    fn spend(&mut self, lexemes: usize, span: Span) -> Fallible {
        self.spent += lexemes;
        self.spent_on_call += lexemes;
        if self.spent_on_call > MAX_LEXEMES_PER_CALL {
            return Err(Diagnostic::at(span, format!("macros here expand to more than {MAX_LEXEMES_PER_CALL} tokens")));
        }
        if self.spent > MAX_LEXEMES {
            return Err(Diagnostic::at(span, format!("macros and headers expand to more than {MAX_LEXEMES} tokens")));
        }
        Ok(())
    }
}

/// The text of `lexemes`, with one space wherever there was any.
fn spell(lexemes: &[Lexeme]) -> String {
    let spaced = |(index, it): (usize, &Lexeme)| if index > 0 && it.follows_space { " " } else { "" };
    lexemes.iter().enumerate().flat_map(|pair| [spaced(pair), pair.1.text]).collect()
}

/// `text` as it must be written between quotes.
fn escape(text: &str) -> String {
    text.replace('\\', "\\\\").replace('"', "\\\"")
}

/// The error for when `found`, or else the end of the line after `before`, is not `what`.
fn expected(what: &str, found: Option<&Lexeme>, before: &Lexeme) -> Diagnostic {
    match found {
        Some(found) => Diagnostic::at(found.span, format!("expected {what}, not `{}`", found.text)),
        None => Diagnostic::at(before.span, format!("expected {what} after `{}`", before.text)),
    }
}
