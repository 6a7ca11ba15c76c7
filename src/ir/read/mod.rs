//! LLVM's text IR to the graph: `lexer`, then `parse` into `syntax`, then `numbering`, `settle`,
//! `steps`, `runtime` and `build`, which asks `debug` for spans.
//!
//! The reader judges only spelling and names. IR that is merely wrong is built as it stands, for the verifier to
//! report and the debugger to draw. `docs/llvm-input.md` lists what is read, skipped and refused.

mod build;
#[cfg(test)]
mod clang_tests;
pub mod debug;
mod dialect;
pub mod lexer;
mod numbering;
mod parse;
mod runtime;
mod settle;
mod steps;
mod syntax;
#[cfg(test)]
mod tests;

pub use parse::is_hint;

use crate::ir::Editor;
use crate::source::{Diagnostic, Source, Span};

/// Later errors are seldom news.
const MAX_ERRORS: usize = 20;

/// Builds the module of `source`, or reports its errors in source order.
pub fn read(source: &Source, editor: &mut Editor) -> Result<(), Vec<Diagnostic>> {
    read_module(source, editor, false)
}

/// As `read`, for a part of a module: a function that is called and not declared takes the type of its first call.
pub fn read_excerpt(source: &Source, editor: &mut Editor) -> Result<(), Vec<Diagnostic>> {
    read_module(source, editor, true)
}

fn read_module(source: &Source, editor: &mut Editor, is_excerpt: bool) -> Result<(), Vec<Diagnostic>> {
    if source.is_recognised_by_text {
        let notice = Diagnostic::notice(Span::NONE, format!("{} is read as LLVM IR, since its text is", source.name()));
        editor.notice(notice.help("name it .ll, or choose the language with `--lang`"));
    }
    let mut errors = match parse::module(source, editor) {
        Ok(mut module) => {
            runtime::settle_calls(&mut module, editor, is_excerpt);
            build::module(module, source, editor)
        }
        Err(errors) => errors,
    };
    errors.sort_by_key(|error| error.span.start);
    errors.dedup();
    errors.truncate(MAX_ERRORS);
    if errors.is_empty() { Ok(()) } else { Err(errors) }
}
