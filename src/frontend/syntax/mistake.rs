//! Finds and words a syntax error.

use std::sync::mpsc;

use tree_sitter::{LogType, Parser};

use super::spelling::Row;
use super::{brackets, parse_until_error};
use crate::frontend::NOT_ASSIGNABLE;
use crate::frontend::lexer::{Token, TokenKind};
use crate::source::{Diagnostic, Source};

/// The index of the first token that no program could have in its place, or `usize::MAX` for the end of the file.
///
/// A tree's error nodes show what recovery skipped, which may start far from the mistake. Only the parser's log tells
/// where it got stuck: it gives the position before each step, and says `resume` when no reading is left.
pub fn locate(parser: &mut Parser, text: &str, rows: &[Row]) -> usize {
    let (sender, stops) = mpsc::channel();
    let mut accepted = 0;
    parser.set_logger(Some(Box::new(move |log, message| {
        if log == LogType::Parse && message.starts_with("resume") {
            let _ = sender.send(accepted);
        } else if log == LogType::Parse && message.starts_with("process") {
            accepted = accepted.max(rows_before(message).unwrap_or(0));
        }
    })));
    parse_until_error(parser, text);
    let mut rest = rows.iter().skip(stops.try_recv().unwrap_or(0));
    rest.find(|row| !row.text.is_empty()).map_or(usize::MAX, |row| row.first_token as usize)
}

/// Reads the end of `process version:0, version_count:1, state:12, row:3, col:1`.
fn rows_before(message: &str) -> Option<usize> {
    let (row, column) = message.split_once("row:")?.1.split_once(", col:")?;
    Some(row.parse::<usize>().ok()? + usize::from(column != "0"))
}

/// Says what is likely wrong, given that the parser stopped at token `index`, or at the end of the file.
pub fn explain(source: &Source, tokens: &[Token], index: usize) -> Diagnostic {
    let (accepted, rest) = tokens.split_at(index.min(tokens.len()));
    let Some(last) = accepted.last() else { return Diagnostic::at(rest[0].span, "expected a declaration") };
    let Some(found) = rest.first() else {
        let wanted = if ends_operand(last) { "`;`" } else { "more" };
        return Diagnostic::at(last.span, format!("expected {wanted} after `{}`, but the file ends", last.text));
    };
    let same_line = source.line_at(last.span.end) == source.line_at(found.span.start);
    let earlier = accepted.len().checked_sub(2).map_or(";", |index| accepted[index].text);
    let expected = |what: &str| Diagnostic::at(found.span, format!("expected {what}, but found `{}`", found.text));
    let unexpected = || Diagnostic::at(found.span, format!("unexpected `{}`", found.text));
    let missing_semicolon = || Diagnostic::at(last.span, format!("expected `;` after `{}`", last.text));
    let not_a_type = |name: &Token| Diagnostic::at(name.span, format!("`{}` is not a type", name.text));
    let starts_declaration = matches!(earlier, ";" | "{" | "}" | "(" | "," | "const" | "static" | "extern" | "typedef");
    let starts_declaration_here = matches!(last.text, ";" | "{" | "(" | ",");
    let continues_declaration = |next: &Token| next.kind == TokenKind::Name || next.text == "*";
    match (last.kind, found.kind) {
        (TokenKind::Name, TokenKind::Name) if same_line && starts_declaration => not_a_type(last),
        (_, TokenKind::Name) if starts_declaration_here && rest.get(1).is_some_and(continues_declaration) => {
            not_a_type(found)
        }
        (TokenKind::Specifier, _) => expected("a name"),
        (_, TokenKind::Name) if last.text == "(" => expected("the type of a parameter"),
        _ if matches!(last.text, "if" | "while" | "for" | "switch") => expected("`(`"),
        _ if found.text == "else" && matches!(last.text, ";" | "{" | "}") => {
            Diagnostic::at(found.span, "this `else` follows no `if`")
        }
        _ if found.text == "=" && ends_operand(last) => Diagnostic::at(found.span, NOT_ASSIGNABLE),
        (_, TokenKind::Specifier) if follows_statement_head(accepted) => {
            expected("a statement").help("a declaration here needs braces around it")
        }
        _ if follows_statement_head(accepted) => expected("a statement"),
        // Either the body of a `while`, or what follows a `do` loop that lacks its `;`.
        _ if last.text == ")" && before_opener(accepted) == Some("while") => expected("`;` or a statement"),
        _ if last.text == "}" && before_opener(accepted) == Some("=") => missing_semicolon(),
        _ if ends_operand(last) => match innermost_open(accepted) {
            Some([.., before, opener]) if before.text != "for" && (opener.text != "{" || before.text == "=") => {
                expected(&format!("`,` or `{}`", brackets::closer(opener.text)))
            }
            None if found.text == "{" => unexpected().help("a function's definition starts with its result's type"),
            _ if found.text == ";" => unexpected(),
            _ => missing_semicolon(),
        },
        _ if matches!(last.text, ";" | "{" | "}" | ",") => unexpected(),
        _ => expected("an expression"),
    }
}

fn ends_operand(token: &Token) -> bool {
    match token.kind {
        TokenKind::Name | TokenKind::Number | TokenKind::Character | TokenKind::String => true,
        _ => matches!(token.text, ")" | "]" | "++" | "--" | "break" | "continue"),
    }
}

/// `tokens` up to the last bracket that they leave open.
fn innermost_open<'t, 's>(tokens: &'t [Token<'s>]) -> Option<&'t [Token<'s>]> {
    let mut depth = 0;
    let opener = tokens.iter().rposition(|token| {
        depth += i32::from(matches!(token.text, ")" | "]" | "}")) - i32::from(matches!(token.text, "(" | "[" | "{"));
        depth < 0
    })?;
    Some(&tokens[..=opener])
}

/// The token before the bracket that the last of `tokens` closes.
fn before_opener<'s>(tokens: &[Token<'s>]) -> Option<&'s str> {
    match innermost_open(tokens.split_last()?.1)? {
        [.., before, _] => Some(before.text),
        _ => None,
    }
}

/// Whether a statement must come next, as after `if (...)` or `else`.
fn follows_statement_head(tokens: &[Token]) -> bool {
    match tokens.last().map(|last| last.text) {
        Some(")") => matches!(before_opener(tokens), Some("if" | "for")),
        last => matches!(last, Some("else" | "do")),
    }
}
