//! Which words are reserved. C reserves all of its own. SysY reserves ten; the rest of C's are keywords, as courses
//! extend the language, unless the file declares something by that name.

use super::lexer::{Token, TokenKind};
use super::unsupported;
use crate::ir::Set;
use crate::source::{Diagnostic, Language};

enum Meaning {
    InSysY(TokenKind),
    InC(TokenKind),
    Refused(&'static str),
}

fn meaning(word: &str) -> Option<Meaning> {
    use Meaning::*;
    Some(match word {
        "int" | "float" | "void" | "const" => InSysY(TokenKind::Specifier),
        "if" | "else" | "while" | "break" | "continue" | "return" => InSysY(TokenKind::Keyword),
        "char" | "short" | "long" | "signed" | "unsigned" | "double" | "_Bool" => InC(TokenKind::Specifier),
        "struct" | "union" | "enum" | "__typeof__" | "__auto_type" | "__builtin_va_list" => InC(TokenKind::Specifier),
        "static" | "extern" | "register" | "auto" | "typedef" | "_Thread_local" => InC(TokenKind::Specifier),
        "volatile" | "restrict" | "inline" | "_Noreturn" | "_Alignas" => InC(TokenKind::Specifier),
        "for" | "do" | "switch" | "case" | "default" | "goto" => InC(TokenKind::Keyword),
        "sizeof" | "_Alignof" | "_Generic" | "_Static_assert" | "__asm__" => InC(TokenKind::Keyword),
        "_Complex" | "_Imaginary" | "__complex__" | "__real__" | "__imag__" => Refused("`_Complex` numbers"),
        "_Atomic" => Refused("`_Atomic` types"),
        "__int128" | "__int128_t" | "__uint128_t" => Refused("`__int128` integers"),
        "_Float16" | "__fp16" | "_Float128" | "__float128" => Refused("floats of 16 or 128 bits"),
        "__label__" => Refused("`__label__` declarations"),
        _ => return None,
    })
}

/// GNU C's other spellings of a keyword. `asm` and `typeof` are names in ISO C, so they count only where one cannot be.
fn usual_spelling<'s>(word: &'s str, next: &str) -> &'s str {
    match word {
        "__const" | "__const__" => "const",
        "__volatile" | "__volatile__" => "volatile",
        "__restrict" | "__restrict__" => "restrict",
        "__inline" | "__inline__" => "inline",
        "__signed" | "__signed__" => "signed",
        "__alignof" | "__alignof__" => "_Alignof",
        "__thread" => "_Thread_local",
        "__typeof" => "__typeof__",
        "typeof" if next == "(" => "__typeof__",
        "__asm" => "__asm__",
        "asm" if matches!(next, "(" | "volatile" | "__volatile__" | "goto") => "__asm__",
        _ => word,
    }
}

/// Gives each keyword its kind, and reports the first use of each part of C that is refused.
pub fn mark(tokens: &mut [Token], language: Language) -> Result<(), Vec<Diagnostic>> {
    let names = if language == Language::SysY { keywords_declared_as_names(tokens) } else { Set::default() };
    let (mut refused, mut errors) = (Set::default(), Vec::new());
    for index in 0..tokens.len() {
        let next = tokens.get(index + 1).map_or("", |next| next.text);
        let token = &mut tokens[index];
        if token.kind != TokenKind::Name {
            continue;
        }
        if language == Language::C {
            token.text = usual_spelling(token.text, next);
        }
        match meaning(token.text) {
            None => {}
            Some(_) if names.contains(token.text) => {}
            Some(Meaning::InSysY(kind) | Meaning::InC(kind)) => token.kind = kind,
            Some(Meaning::Refused(what)) => errors.extend(refused.insert(what).then(|| unsupported(token.span, what))),
        }
    }
    if errors.is_empty() { Ok(()) } else { Err(errors) }
}

/// The keywords of C that stand where a SysY declaration has its name: `int long = 1, for[2];`.
fn keywords_declared_as_names<'s>(tokens: &[Token<'s>]) -> Set<&'s str> {
    let (mut names, mut parentheses) = (Set::default(), 0);
    for [before, word, after] in tokens.array_windows() {
        parentheses += i32::from(before.text == "(") - i32::from(before.text == ")");
        if word.kind == TokenKind::Name
            && (matches!(before.text, "int" | "float" | "void") || (before.text == "," && parentheses == 0))
            && matches!(after.text, "=" | "," | ";" | "[" | "(" | ")")
            && matches!(meaning(word.text), Some(Meaning::InC(_) | Meaning::Refused(_)))
        {
            names.insert(word.text);
        }
    }
    names
}
