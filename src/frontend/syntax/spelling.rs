//! The text that tree-sitter parses. Its grammar is made for editors: it guesses which names are types, reserves
//! words that C does not, and rejects some valid literals. So it never sees the user's text, only a stand-in for each
//! token that leaves nothing to guess. Token *n* is on row *n*, which leads from a node back to the real tokens.

use crate::frontend::lexer::{Token, TokenKind};
use crate::frontend::operator::Operator;
use crate::source::Span;

pub fn spell(tokens: &[Token]) -> String {
    const EDGE: Token = Token { kind: TokenKind::Punctuator, text: ";", span: Span::NONE, pack: None };
    let mut text = String::new();
    for (index, token) in tokens.iter().enumerate() {
        let back = |distance| index.checked_sub(distance).map_or(&EDGE, |index| &tokens[index]);
        let (before, after) = (back(1), tokens.get(index + 1).unwrap_or(&EDGE));
        text.push_str(match token.kind {
            TokenKind::Number | TokenKind::Character => "0",
            TokenKind::String => "\"\"",
            // A run of specifiers is one type.
            TokenKind::Specifier if before.kind == TokenKind::Specifier => "",
            // A prototype that lacks its `;` would be read as the start of a K&R definition. `@` is an error.
            TokenKind::Specifier if before.text == ")" => "@",
            TokenKind::Specifier => "int",
            // `(a) - b` would be read as a cast and `a * b;` as a declaration, but a number is never a type.
            TokenKind::Name if may_start_type(back(2), before) && !needs_name_before(after) => "0",
            TokenKind::Name => "x",
            // `-i++` would be read as `(-i)++`. A member access binds as tightly as `++` should.
            TokenKind::Punctuator if matches!(token.text, "++" | "--") && is_postfix(before, after) => ".x",
            TokenKind::Keyword | TokenKind::Punctuator => token.text,
        });
        text.push('\n');
    }
    text
}

/// Whether a declaration, or the type of a cast, could start after these two tokens.
fn may_start_type(earlier: &Token, before: &Token) -> bool {
    match before.text {
        // `int (a);` declares `a`.
        "(" => earlier.kind != TokenKind::Specifier,
        text => matches!(text, ";" | "{" | "}" | ")" | "else" | "do"),
    }
}

/// The grammar assigns to no number, and takes none as a label.
fn needs_name_before(token: &Token) -> bool {
    matches!(token.text, "=" | ":") || Operator::of_assignment(token.text).is_some()
}

fn is_postfix(before: &Token, after: &Token) -> bool {
    let follows_operand = !matches!(before.kind, TokenKind::Punctuator | TokenKind::Keyword)
        || matches!(before.text, ")" | "]" | "++" | "--");
    follows_operand && after.kind == TokenKind::Punctuator && after.text != "("
}
