//! The attributes of a function that the graph keeps: its wishes about inlining, and the promises that its header
//! spells out, as the printer does. Promises in a group are left for `function-attrs` to prove again.

use std::ops::Range;

use super::Parser;
use crate::ir::read::lexer::Kind;
use crate::ir::read::syntax::{Symbol, SymbolKind};
use crate::ir::{Flags, Param, Passing, attribute};

const WISHES: Flags = Flags::NO_INLINE.union(Flags::ALWAYS_INLINE);

impl Parser<'_, '_, '_> {
    /// Groups come after the functions that use them.
    pub(super) fn find_attribute_groups(&mut self) {
        let mut at = 0;
        while at + 1 < self.tokens.len() {
            at += 1;
            if self.tokens[at].kind == Kind::Hash && self.text_at(at - 1) == "attributes" {
                let (group, mut flags) = (self.text_at(at), Flags::empty());
                while at < self.tokens.len() && self.text_at(at) != "}" {
                    flags |= attribute::named(self.text_at(at)) & WISHES;
                    at += 1;
                }
                self.groups.insert(group, flags);
            }
        }
    }

    pub(super) fn function_flags(&self, attributes: Range<usize>, params: &[Param]) -> Flags {
        let meaning = |word: &str| self.groups.get(word).copied().unwrap_or_else(|| attribute::named(word));
        let mut flags: Flags = attributes.map(|at| meaning(self.text_at(at))).collect();
        // To LLVM it is the caller that reads a `byval` argument. Here it is the call.
        if params.iter().any(|param| matches!(param.passing, Passing::ByVal { .. })) {
            flags.remove(Flags::READS_NOTHING);
        }
        flags
    }

    /// `clang -O0` marks every function `noinline`. That is no wish of the programmer's, who now asks for our passes.
    pub(super) fn drop_blanket_noinline(&self, symbols: &mut [Symbol]) {
        let mut definitions = symbols.iter().filter(|symbol| matches!(symbol.kind, SymbolKind::Definition(_)));
        if self.is_signed_by_clang() && definitions.all(|symbol| symbol.flags.intersects(WISHES)) {
            symbols.iter_mut().for_each(|symbol| symbol.flags.remove(Flags::NO_INLINE));
        }
    }

    fn is_signed_by_clang(&self) -> bool {
        self.is_from_c && self.source.text.contains("clang version")
    }
}
