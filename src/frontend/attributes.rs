//! GNU attributes, which may stand almost anywhere. Those that cannot change what a program does are dropped from the
//! tokens, `packed` and `aligned` become specifiers, and any other is refused. Wishes about inlining are set aside.

use super::lexer::{Token, TokenKind};
use super::syntax::group_length;
use crate::ir::{Flags, Map};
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

/// How many tokens may lie between a wish and the name of its function.
const MOST_TOKENS_TO_NAME: usize = 256;

/// What the function of each name asks of the inliner.
pub type Wishes<'s> = Map<&'s str, Flags>;

pub fn simplify(tokens: Vec<Token>) -> Result<(Vec<Token>, Wishes), Diagnostic> {
    let (mut kept, mut rest) = (Vec::with_capacity(tokens.len()), &tokens[..]);
    let mut placed_wishes = Vec::new();
    while let [token, after @ ..] = rest {
        rest = after;
        match token.text {
            "__extension__" => {}
            "__attribute__" | "__attribute" => {
                let group;
                (group, rest) = rest.split_at(group_length(rest));
                placed_wishes.extend(group.iter().filter_map(|word| Some((kept.len(), wish(word.text)?))));
                match group {
                    [_, inner, list @ .., _, _] if inner.text == "(" => keep_meaningful(list, &mut kept)?,
                    _ => return Err(Diagnostic::at(token.span, "expected `((`, attributes and `))` after this")),
                }
            }
            _ => kept.push(*token),
        }
    }
    let mut wishes = Wishes::default();
    for (name, wish) in placed_wishes.into_iter().filter_map(|(at, wish)| Some((function_near(&kept, at)?, wish))) {
        let all = wishes.entry(name).or_default();
        // LLVM lets no function have both.
        *all = if (*all | wish).contains(Flags::NO_INLINE) { Flags::NO_INLINE } else { wish };
    }
    Ok((kept, wishes))
}

fn wish(word: &str) -> Option<Flags> {
    match word.trim_matches('_') {
        "noinline" | "noipa" | "optnone" => Some(Flags::NO_INLINE),
        "always_inline" => Some(Flags::ALWAYS_INLINE),
        _ => None,
    }
}

/// The name of the function whose declarator ends just before token `at`, or else starts soon after it.
fn function_near<'s>(tokens: &[Token<'s>], at: usize) -> Option<&'s str> {
    let is_boundary = |token: &Token| matches!(token.text, ";" | "{" | "}");
    let name = |three: &[Token<'s>]| {
        (three[0].kind == TokenKind::Name && three[1].text == "(" && three[2].text != "*").then_some(three[0].text)
    };
    if tokens.get(at).is_some_and(|next| is_boundary(next) || next.text == ",") {
        return tokens[..at].windows(3).rev().take(MOST_TOKENS_TO_NAME).find_map(name);
    }
    tokens[at..].windows(3).take(MOST_TOKENS_TO_NAME).take_while(|three| !is_boundary(&three[0])).find_map(name)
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
