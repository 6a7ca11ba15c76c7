//! A recursive-descent parser for LLVM's text. This file has the top level of a module.

mod attribute;
mod body;
mod call;
mod cursor;
mod expression;
mod function_flags;
mod instruction;
mod intrinsic;
mod metadata;
mod relative;
mod startup;
mod symbol;
mod target;
mod translate;
mod types;
mod unread;
mod value;

pub use attribute::is_hint;

use super::MAX_ERRORS;
use super::debug::{DebugInfo, MetadataId};
use super::dialect::{Liberties, Liberty};
use super::lexer::{self, Kind, Token};
use super::syntax::{Module, Symbol};
use crate::ir::{Editor, Flags, Map, Set};
use crate::source::{Diagnostic, Source, Span};

type Parsed<T> = Result<T, Diagnostic>;

struct Parser<'s, 'e, 'g> {
    source: &'s Source,
    /// Only to intern types and constants.
    editor: &'e mut Editor<'g>,
    tokens: Vec<Token>,
    at: usize,
    /// How many types and constants enclose the one being read.
    depth: usize,
    types: types::TypeTable<'s>,
    liberties: Liberties,
    /// Why each opaque line is not understood.
    unread: Vec<Diagnostic>,
    /// How many tokens beyond opaque lines were read in vain.
    reread: usize,
    unreadable: unread::Unreadable<'s>,
    relative: relative::RelativeTables<'s>,
    hooks: Vec<startup::Hook<'s>>,
    /// The functions of C's library that translations call.
    implied: Vec<Symbol<'s>>,
    starts_threads: bool,
    is_from_c: bool,
    /// What each attribute group, such as `#0`, asks of the inliner.
    groups: Map<&'s str, Flags>,
    debug: DebugInfo,
    /// The `!dbg` of the symbol or instruction being read.
    location: Option<MetadataId>,
    /// The source variable that lives at each address of the function being read.
    declared: Map<String, MetadataId>,
}

/// The globals and functions of `source`, in its order, or the first error in each that has one.
pub fn module<'s>(source: &'s Source, editor: &mut Editor) -> Result<Module<'s>, Vec<Diagnostic>> {
    let module = read(source, editor, Default::default())?;
    if module.unread_symbols.is_empty() {
        return Ok(module);
    }
    // A symbol may be used before it turns out that it cannot be read.
    read(source, editor, unread::closure(&module))
}

fn read<'s>(
    source: &'s Source,
    editor: &mut Editor,
    unreadable: unread::Unreadable<'s>,
) -> Result<Module<'s>, Vec<Diagnostic>> {
    let mut tokens = lexer::tokens(&source.text);
    let comments = tokens.extract_if(.., |token| token.kind == Kind::SlashComment);
    let liberties = comments.map(|comment| (Liberty::SlashComment, comment.span)).collect();
    let mut strays = tokens.iter().filter(|token| token.kind == Kind::Unknown);
    strays.try_for_each(|token| source.check_decoded(token.span)).map_err(|error| vec![error])?;
    let starts_threads =
        tokens.iter().any(|token| matches!(source.slice(token.span), "@pthread_create" | "@thrd_create"));
    let mut parser = Parser {
        source,
        editor,
        tokens,
        at: 0,
        depth: 0,
        types: Default::default(),
        unreadable,
        relative: Default::default(),
        hooks: Vec::new(),
        implied: Vec::new(),
        starts_threads,
        is_from_c: false,
        groups: Map::default(),
        debug: DebugInfo::default(),
        location: None,
        declared: Map::default(),
        liberties,
        unread: Vec::new(),
        reread: 0,
    };
    // Both may come after their first use.
    parser.find_target().and_then(|()| parser.find_named_types()).map_err(|error| vec![error])?;
    parser.find_relative_tables();
    parser.find_attribute_groups();
    let (mut symbols, mut unread_symbols, mut errors) = (Vec::new(), Vec::new(), Vec::new());
    while parser.kind() != Kind::End && errors.len() < MAX_ERRORS {
        let (start, liberty_count) = (parser.at, parser.liberties.len());
        parser.location = None;
        match parser.entity() {
            Ok(symbol) => symbols.extend(symbol),
            Err(why) if why.is_unsupported => {
                parser.liberties.truncate(liberty_count);
                unread_symbols.push(parser.unread_symbol(start, why));
            }
            Err(error) => {
                errors.push(error);
                parser.recover_after(start);
            }
        }
    }
    parser.drop_blanket_noinline(&mut symbols);
    if errors.is_empty() {
        errors.extend(parser.call_hooks_from_main(&mut symbols).err());
    }
    let mut declared: Set<_> = symbols.iter().map(|symbol| symbol.name.text.clone()).collect();
    symbols.extend(parser.implied.drain(..).filter(|symbol| declared.insert(symbol.name.text.clone())));
    parser.find_undefined_attributes();
    let Parser { liberties, unread, debug, is_from_c, .. } = parser;
    if errors.is_empty() {
        Ok(Module { symbols, liberties, unread, unread_symbols, debug, is_from_c })
    } else {
        Err([errors, unread].concat())
    }
}

impl<'s> Parser<'s, '_, '_> {
    /// One item of the top level. Most kinds say nothing that the graph keeps.
    fn entity(&mut self) -> Parsed<Option<Symbol<'s>>> {
        match (self.kind(), self.text()) {
            (Kind::Global, _) => return self.global(),
            (_, "define" | "declare") => return self.function(),
            (Kind::Local, _) if self.text_at(self.at + 2) == "type" => self.type_definition()?,
            (_, "target") => _ = self.target_setting()?,
            (_, "source_filename") => {
                self.advance();
                self.expect("=")?;
                self.expect_kind(Kind::String, "a file name in quotes")?;
            }
            (_, "attributes") => {
                self.advance();
                self.expect_kind(Kind::Hash, "an attribute group such as `#0`")?;
                self.expect("=")?;
                self.skip_group("{")?;
            }
            (Kind::Metadata, _) => self.metadata_definition()?,
            // A summary for link-time optimisation.
            (_, "^") => self.skip_line(),
            (Kind::Word, word) if word.starts_with('$') => {
                self.skip_comdat_name();
                self.expect("=")?;
                self.expect("comdat")?;
                self.expect_kind(Kind::Word, "a kind of comdat such as `any`")?;
            }
            (_, "module") => return Err(self.unsupported("`module asm`")),
            _ => return Err(self.expected("`define`, `declare` or a global")),
        }
        Ok(None)
    }

    fn find_undefined_attributes(&mut self) {
        let is_group = |&at: &usize| self.tokens[at].kind == Kind::Hash && !self.text_at(at).starts_with("#dbg_");
        let (definitions, uses): (Vec<usize>, _) =
            (1..self.tokens.len()).filter(is_group).partition(|&at| self.text_at(at - 1) == "attributes");
        let defined: Set<&str> = definitions.into_iter().map(|at| self.text_at(at)).collect();
        for at in uses {
            if !defined.contains(self.text_at(at)) {
                self.liberties.push((Liberty::UndefinedAttributes, self.tokens[at].span));
            }
        }
    }

    fn skip_line(&mut self) {
        self.advance();
        while self.kind() != Kind::End && !self.starts_line(self.at) {
            self.advance();
        }
    }

    fn skip_comdat_name(&mut self) {
        self.advance();
        self.eat_kind(Kind::String);
    }

    /// Moves to the next global or function after the one that starts at token `start`.
    fn recover_after(&mut self, start: usize) {
        (self.at, self.depth) = (start, 0);
        self.advance();
        while !(matches!(self.text(), "define" | "declare" | "")
            || (self.kind() == Kind::Global && self.text_at(self.at + 1) == "="))
        {
            self.advance();
        }
    }
}

/// Refuses what is good LLVM. That costs only the function or global that holds it.
fn unsupported(span: Span, what: impl std::fmt::Display) -> Diagnostic {
    Diagnostic::unsupported(span, format!("{what} is not supported"))
}

fn over_limit(span: Span, what: impl std::fmt::Display) -> Diagnostic {
    Diagnostic::at(span, format!("{what} is over the limit"))
}
