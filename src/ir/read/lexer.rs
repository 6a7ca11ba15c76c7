//! LLVM's tokens.

use logos::Logos;

use crate::source::Span;

#[derive(Logos, Clone, Copy, Debug, PartialEq, Eq)]
#[logos(skip r"[ \t\n\f]+")]
#[logos(skip(r";[^\n]*", allow_greedy = true))]
pub enum Kind {
    /// A keyword, a type such as `i32`, a number, or `...`.
    #[regex(r"[-+a-zA-Z$._0-9]+")]
    Word,
    #[regex(r#"([-a-zA-Z$._0-9]+|"[^"]*"):"#)]
    Label,
    #[regex(r#"%([-a-zA-Z$._0-9]+|"[^"]*")"#)]
    Local,
    #[regex(r#"@([-a-zA-Z$._0-9]+|"[^"]*")"#)]
    Global,
    #[regex(r#""[^"]*""#)]
    String,
    /// `!dbg`, `!7`, or the `!` that opens `!{...}`.
    #[regex(r"![-a-zA-Z$._0-9\\]*")]
    Metadata,
    /// An attribute group, `#0`, or a debug record, `#dbg_value`.
    #[regex(r"#[a-z_0-9]+")]
    Hash,
    #[regex(r"[=,*|(){}\[\]<>]")]
    Punctuation,
    /// Not LLVM's, so it is kept for a notice.
    #[regex(r"//[^\n]*", allow_greedy = true)]
    SlashComment,
    Unknown,
    End,
}

#[derive(Clone, Copy, Debug)]
pub struct Token {
    pub kind: Kind,
    pub span: Span,
}

pub fn scan(text: &str) -> impl Iterator<Item = Token> {
    let token = |(kind, range): (Result<Kind, ()>, logos::Span)| Token {
        kind: kind.unwrap_or(Kind::Unknown),
        span: Span::new(range.start, text.ceil_char_boundary(range.end)),
    };
    Kind::lexer(text).spanned().map(token)
}

/// The last token is `End`.
pub fn tokens(text: &str) -> Vec<Token> {
    let mut tokens: Vec<Token> = scan(text).collect();
    let end = tokens.last().map_or(0, |last| last.span.end);
    tokens.push(Token { kind: Kind::End, span: Span { start: end, end } });
    tokens
}

/// What a `Local`, `Global` or `Label` token names. Digits keep their quotes, so that `%"0"` is not `%0`.
pub fn name(token: &str) -> String {
    let name = token.strip_prefix(['%', '@']).or(token.strip_suffix(':')).unwrap_or(token);
    match name.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')) {
        Some(inner) if inner.parse::<u32>().is_err() => String::from_utf8_lossy(&unescape(name)).into_owned(),
        _ => name.to_owned(),
    }
}

/// The bytes between the quotes of `quoted`. `\\` and `\` with two hex digits are LLVM's only escapes.
pub fn unescape(quoted: &str) -> Vec<u8> {
    let digit = |byte: &u8| char::from(*byte).to_digit(16);
    let mut rest = &quoted.as_bytes()[1..quoted.len() - 1];
    let mut bytes = Vec::with_capacity(rest.len());
    loop {
        let (byte, length) = match rest {
            [] => return bytes,
            [b'\\', b'\\', ..] => (b'\\', 2),
            [b'\\', high, low, ..] if let Some((high, low)) = digit(high).zip(digit(low)) => {
                ((high * 16 + low) as u8, 3)
            }
            [byte, ..] => (*byte, 1),
        };
        bytes.push(byte);
        rest = &rest[length..];
    }
}

#[cfg(test)]
mod tests {
    use super::{Kind, scan};

    #[test]
    fn no_length_of_text_overflows_the_stack() {
        for (before, repeated, after, kind) in [
            ("", "; 注释\n", "x", Kind::Word),
            ("", "; note\n", "x", Kind::Word),
            (";", "注", "\nx", Kind::Word),
            ("", " \t\n", "x", Kind::Word),
            ("", "x", ":", Kind::Label),
            ("//", "注", "", Kind::SlashComment),
            ("\"", "é文a", "\"", Kind::String),
            ("%\"", "名", "\"", Kind::Local),
            ("\"", "文", "", Kind::Unknown),
        ] {
            let text = format!("{before}{}{after}", repeated.repeat(200_000));
            let tokens: Vec<_> = scan(&text).map(|token| (token.kind, token.span.range().end)).collect();
            assert_eq!(tokens, [(kind, text.len())], "{before}{repeated}{after}");
        }
    }
}
