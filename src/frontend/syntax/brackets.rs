//! Checks that brackets pair up. A parser notices a missing `}` only at the end of the file; indentation tells more.

use crate::frontend::lexer::Token;
use crate::frontend::{MAX_NESTING, too_deep};
use crate::source::{Diagnostic, Source};

pub fn check(source: &Source, tokens: &[Token]) -> Result<(), Diagnostic> {
    let (mut open, mut blocks) = (Vec::new(), Vec::new());
    for token in tokens {
        match token.text {
            "(" | "[" | "{" if open.len() == MAX_NESTING => return Err(too_deep(token.span)),
            "(" | "[" | "{" => open.push(token),
            ")" | "]" | "}" => match open.pop() {
                Some(opener) if opener.text == "{" && token.text == "}" => blocks.push((opener, token)),
                Some(opener) if closer(opener.text) == token.text => {}
                Some(opener) if opener.text != "{" => return Err(never_closed(opener)),
                _ => return Err(Diagnostic::at(token.span, format!("this `{}` closes nothing", token.text))),
            },
            _ => {}
        }
    }
    let Some(innermost) = open.pop() else { return Ok(()) };
    // A block that lacks its `}` takes that of the block around it, which is indented less.
    let is_suspect = |(opener, closer): &(&Token, &Token)| {
        opener.span.start > innermost.span.start
            && source.line_at(opener.span.start) != source.line_at(closer.span.start)
            && indentation(source, closer) < indentation(source, opener)
    };
    match blocks.into_iter().find(is_suspect).filter(|_| innermost.text == "{") {
        Some((opener, closer)) => Err(never_closed(opener).help(format!(
            "by its indentation, the `}}` on line {} belongs to an outer block",
            source.line_at(closer.span.start)
        ))),
        None => Err(never_closed(innermost)),
    }
}

/// How many tokens there are from the `(` that `tokens` start with to its `)`. Zero if there is no such pair.
pub fn group_length(tokens: &[Token]) -> usize {
    let mut depth = 0;
    let closer = tokens.iter().position(|token| {
        depth += i32::from(token.text == "(") - i32::from(token.text == ")");
        depth <= 0
    });
    closer.filter(|&index| index > 0).map_or(0, |index| index + 1)
}

pub fn closer(opener: &str) -> &'static str {
    match opener {
        "(" => ")",
        "[" => "]",
        _ => "}",
    }
}

fn never_closed(opener: &Token) -> Diagnostic {
    Diagnostic::at(opener.span, format!("this `{}` is never closed by a `{}`", opener.text, closer(opener.text)))
}

/// Of the line that holds `token`, in columns.
fn indentation(source: &Source, token: &Token) -> usize {
    let line = source.slice(source.file_at(token.span.start).line_span(source.line_at(token.span.start)));
    line.bytes().take_while(u8::is_ascii_whitespace).map(|byte| if byte == b'\t' { 4 } else { 1 }).sum()
}
