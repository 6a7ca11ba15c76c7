//! GNU attributes, which may stand almost anywhere. Those that cannot change what a program does are dropped from the
//! tokens, `packed` and `aligned` become specifiers, and any other is refused.

use super::lexer::{Token, TokenKind};
use super::syntax::group_length;
use crate::source::Diagnostic;

pub const PACKED: &str = "__packed__";
/// Its argument follows it, if it has one.
pub const ALIGNED: &str = "__aligned__";

/// Hints for warnings and optimisers, and calling conventions that ARM ignores.
const HARMLESS: &str = "access alloc_align alloc_size always_inline artificial assume_aligned cdecl cold const \
    counted_by deprecated designated_init error externally_visible fallthrough fastcall flatten format format_arg \
    gcc_struct hot leaf malloc may_alias maybe_unused no_icf no_instrument_function no_reorder no_sanitize \
    no_sanitize_address no_sanitize_undefined no_stack_protector noclone nocommon nodebug nodiscard noinline noipa \
    nonnull nonstring noplt noreturn nothrow optimize optnone pure regparm returns_nonnull sentinel stdcall \
    unavailable unused used visibility warn_unused_result warning";

pub fn simplify(tokens: Vec<Token>) -> Result<Vec<Token>, Diagnostic> {
    let (mut kept, mut rest) = (Vec::with_capacity(tokens.len()), &tokens[..]);
    while let [token, after @ ..] = rest {
        rest = after;
        match token.text {
            "__extension__" => {}
            "__attribute__" | "__attribute" => {
                let group;
                (group, rest) = rest.split_at(group_length(rest));
                match group {
                    [_, inner, list @ .., _, _] if inner.text == "(" => keep_meaningful(list, &mut kept)?,
                    _ => return Err(Diagnostic::at(token.span, "expected `((`, attributes and `))` after this")),
                }
            }
            _ => kept.push(*token),
        }
    }
    Ok(kept)
}

fn keep_meaningful<'s>(mut list: &[Token<'s>], kept: &mut Vec<Token<'s>>) -> Result<(), Diagnostic> {
    while let [name, rest @ ..] = list {
        let arguments;
        (arguments, list) = rest.split_at(group_length(rest));
        let specifier = |text| Token { kind: TokenKind::Specifier, text, ..*name };
        match name.text.trim_matches('_') {
            "," => {}
            "packed" => kept.push(specifier(PACKED)),
            "aligned" => kept.extend([specifier(ALIGNED)].iter().chain(arguments)),
            word if is_supported(word) => {}
            word => return Err(Diagnostic::at(name.span, format!("the attribute `{word}` is not supported"))),
        }
    }
    Ok(())
}

pub fn is_supported(name: &str) -> bool {
    HARMLESS.split(' ').chain(["packed", "aligned"]).any(|known| known == name.trim_matches('_'))
}
