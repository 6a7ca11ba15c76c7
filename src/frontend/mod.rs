//! SysY and C to IR, in four stages:
//!
//! 1. `lexer` and `preprocess` make tokens of the text, `keywords` decides which words are reserved, and
//!    `attributes` drops those of GNU C's that mean nothing here.
//! 2. `syntax` has tree-sitter parse the tokens.
//! 3. `check` resolves names, types expressions and folds constants. It gives a `Program`, or every error.
//! 4. `lower` builds the IR of that program, and cannot fail.

mod attributes;
mod check;
mod headers;
mod keywords;
mod lexer;
mod literal;
mod lower;
mod operator;
mod outline;
mod preprocess;
mod program;
mod runtime;
mod scopes;
mod syntax;
#[cfg(test)]
mod tests;
mod types;

pub use outline::Branch;

use crate::ir::Editor;
use crate::source::{Diagnostic, Source, Span};

/// How deep statements, expressions and initialisers may nest. Chains of binary operators or of `else if` are flat.
const MAX_NESTING: usize = 10_000;
/// Room for `MAX_NESTING` levels of recursion in a debug build. Only the pages that are touched cost memory.
const STACK_BYTES: usize = 256 << 20;

const NOT_ASSIGNABLE: &str = "only a variable, an element, a member or what a pointer points to can be assigned";

/// Builds the module of `source`, or reports its errors in source order.
pub fn lower(source: &Source, editor: &mut Editor) -> Result<(), Vec<Diagnostic>> {
    stacker::grow(STACK_BYTES, || translate(source, editor))
}

/// The syntax tree of a source that `lower` takes.
pub fn outline(source: &Source) -> Result<Vec<Branch>, Vec<Diagnostic>> {
    stacker::grow(STACK_BYTES, || {
        let texts = lexer::Texts::new();
        let (tokens, ..) = tokens(source, &texts)?;
        let tree = syntax::parse(source, &tokens).map_err(|error| vec![error])?;
        Ok(outline::list(source, tree.root()))
    })
}

fn translate(source: &Source, editor: &mut Editor) -> Result<(), Vec<Diagnostic>> {
    let texts = lexer::Texts::new();
    let (tokens, wishes, notices) = tokens(source, &texts)?;
    notices.into_iter().for_each(|notice| editor.notice(notice));
    let tree = syntax::parse(source, &tokens).map_err(|error| vec![error])?;
    let program = check::check(source, &tree)?;
    lower::lower(&program, &wishes, source.language, editor);
    Ok(())
}

/// The tokens to parse, what attributes ask of the inliner, and the preprocessor's notices.
fn tokens<'s>(
    source: &'s Source,
    texts: &'s lexer::Texts,
) -> Result<(Vec<lexer::Token<'s>>, attributes::Wishes<'s>, Vec<Diagnostic>), Vec<Diagnostic>> {
    let (mut tokens, notices) = preprocess::preprocess(source, texts).map_err(|error| vec![error])?;
    keywords::mark(&mut tokens, source.language)?;
    let (tokens, wishes) = attributes::simplify(tokens).map_err(|error| vec![error])?;
    Ok((tokens, wishes, notices))
}

/// Refuses a part of C by name. `what` is a plural, such as "nested functions".
fn unsupported(span: Span, what: &str) -> Diagnostic {
    Diagnostic::at(span, format!("{what} are not supported"))
}

fn too_deep(span: Span) -> Diagnostic {
    Diagnostic::at(span, format!("this is nested more than {MAX_NESTING} levels deep"))
}
