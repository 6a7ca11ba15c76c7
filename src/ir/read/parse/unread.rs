//! Lines of the top level that use what is not supported. Each costs only what depends on it.

use std::borrow::Cow;
use std::ops::Range;

use super::{Parsed, Parser};
use crate::ir::read::lexer::Kind;
use crate::ir::read::syntax::{Module, Name, SymbolKind, UnreadSymbol};
use crate::ir::{Map, OpaqueLine};
use crate::source::Diagnostic;

/// The symbols that cannot be read, each with the refusal that is at the root of it.
pub type Unreadable<'s> = Map<Cow<'s, str>, String>;

/// A global cannot be read if it holds the address of one that cannot.
pub fn closure<'s>(module: &Module<'s>) -> Unreadable<'s> {
    let mut holders: Map<Cow<str>, Vec<&Cow<str>>> = Map::default();
    for symbol in &module.symbols {
        if let SymbolKind::Global { initialiser: Some(contents), .. } | SymbolKind::Alias(contents) = &symbol.kind {
            contents.visit_symbols(&mut |held| holders.entry(held.clone()).or_default().push(&symbol.name.text));
        }
    }
    let mut unreadable = Unreadable::default();
    for root in &module.unread_symbols {
        let mut waiting: Vec<&Cow<str>> = root.name.iter().collect();
        while let Some(name) = waiting.pop() {
            unreadable.entry(name.clone()).or_insert_with(|| root.line.why.message.clone());
            waiting.extend(holders.remove(name).unwrap_or_default());
        }
    }
    unreadable
}

impl<'s> Parser<'s, '_, '_> {
    /// The name of a global or function, where it is used.
    pub(super) fn used_symbol(&mut self) -> Parsed<Name<'s>> {
        let name = self.name(Kind::Global)?;
        match self.unreadable.get(&name.text) {
            Some(why) => {
                Err(Diagnostic::unsupported(name.span, format!("@{} cannot be read, because {why}", name.text)))
            }
            None => Ok(name),
        }
    }

    /// Takes as text all of the item that starts at token `start`.
    pub(super) fn unread_symbol(&mut self, start: usize, why: Diagnostic) -> UnreadSymbol<'s> {
        let (mut depth, mut end) = (0usize, start);
        loop {
            match self.text_at(end) {
                "(" | "[" | "{" => depth += 1,
                ")" | "]" | "}" => depth = depth.saturating_sub(1),
                _ => {}
            }
            end += 1;
            let next = self.text_at(end);
            if matches!(next, "" | "define" | "declare") || (depth == 0 && next != "{" && self.starts_line(end)) {
                break;
            }
        }
        let named_at = (start..end).find(|&at| self.tokens[at].kind == Kind::Global);
        let name = named_at.and_then(|at| {
            self.at = at;
            self.name(Kind::Global).ok()
        });
        (self.at, self.depth) = (end, 0);
        UnreadSymbol { name: name.map(|name| name.text), line: OpaqueLine { text: self.verbatim(start..end), why } }
    }

    /// These tokens on one line, without those that refer to what the graph does not keep.
    pub(super) fn verbatim(&self, tokens: Range<usize>) -> String {
        let kind = |at: usize| self.tokens.get(at).map_or(Kind::End, |token| token.kind);
        let is_attachment = |at: usize| {
            kind(at) == Kind::Metadata
                && self.text_at(at + 1).strip_prefix('!').is_some_and(|it| it.parse::<u32>().is_ok())
        };
        let (mut text, mut at) = (String::new(), tokens.start);
        while at < tokens.end {
            at += match self.text_at(at) {
                word if at == tokens.start => {
                    text.push_str(word);
                    1
                }
                "," if is_attachment(at + 1) || self.text_at(at + 1) == "comdat" => 1,
                _ if is_attachment(at) => 2,
                "comdat" if self.text_at(at + 1) == "(" => 4,
                "comdat" | "fastcc" | "coldcc" => 1,
                word if word.strip_prefix('#').is_some_and(|group| group.parse::<u32>().is_ok()) => 1,
                word => {
                    if self.tokens[at - 1].span.end < self.tokens[at].span.start {
                        text.push(' ');
                    }
                    text.push_str(word);
                    1
                }
            };
        }
        text
    }
}
