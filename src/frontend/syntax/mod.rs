//! Tokens to a syntax tree, by tree-sitter's C grammar.

mod brackets;
mod kind;
mod mistake;
mod shapes;
mod spelling;
mod tree;

use std::ops::ControlFlow;

pub use brackets::group_length;
pub use kind::Kind;
pub use tree::{Node, Tree};
use tree_sitter::{Language, ParseOptions, ParseState, Parser};

use super::attributes::{ALIGNED, PACKED};
use super::lexer::Token;
use crate::source::{Diagnostic, Source};

pub fn parse<'s>(source: &Source, tokens: &'s [Token<'s>]) -> Result<Tree<'s>, Diagnostic> {
    if tokens.is_empty() {
        return Err(Diagnostic::new(format!("{} declares nothing", source.name())));
    }
    brackets::check(source, tokens)?;
    let spelling = spelling::spell(tokens, source.language)?;
    let abridged = shapes::Abridged::of(&spelling);
    let language = Language::from(tree_sitter_c::LANGUAGE);
    let mut parser = Parser::new();
    parser.set_language(&language).expect("the grammar suits this version of tree-sitter");
    let Some(parsed) = parse_until_error(&mut parser, &abridged.text) else {
        let text: String = spelling.rows.iter().flat_map(|row| [row.text, "\n"]).collect();
        return Err(mistake::explain(source, tokens, mistake::locate(&mut parser, &text, &spelling.rows)));
    };
    let nodes = abridged.restore(&parsed, &language);
    drop(parsed);
    Ok(Tree::new(tokens, &spelling, &nodes, &language))
}

/// Gives up at a syntax error, since tree-sitter's recovery can be slow, and only guesses.
fn parse_until_error(parser: &mut Parser, text: &str) -> Option<tree_sitter::Tree> {
    let mut progress =
        |state: &ParseState| if state.has_error() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) };
    let options = ParseOptions::new().progress_callback(&mut progress);
    let mut read = |offset: usize, _| text.as_bytes().get(offset..).unwrap_or_default();
    parser.reset();
    parser.parse_with_options(&mut read, None, Some(options)).filter(|tree| !tree.root_node().has_error())
}

/// Whether this specifier is part of the type's name, and not a qualifier, a storage class or the like.
pub fn names_type(specifier: &str) -> bool {
    !matches!(specifier, "const" | "volatile" | "restrict" | "inline" | "_Noreturn" | "_Alignas" | PACKED | ALIGNED)
        && !matches!(specifier, "static" | "extern" | "register" | "auto" | "typedef" | "_Thread_local")
}
