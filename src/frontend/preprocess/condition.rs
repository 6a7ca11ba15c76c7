//! The arithmetic of `#if`, in which every integer has 64 bits (C11 6.10.1).

use super::directive::Directive;
use super::{Fallible, MAX_DEPTH, Preprocessor, expected};
use crate::frontend::lexer::{Class, Lexeme, Token, TokenKind};
use crate::frontend::literal;
use crate::source::Diagnostic;

impl<'s> Preprocessor<'s> {
    pub(super) fn condition_holds(&mut self, directive: &Directive<'_, 's>) -> Fallible<bool> {
        let lexemes = self.expand_all_with(directive.operands, Self::replace_defined)?;
        let mut parser = Parser { rest: &lexemes, last: &directive.name, depth: 0 };
        let value = parser.expression(COMMA, true)?;
        if !parser.rest.is_empty() {
            return Err(expected("an operator", parser.rest.first(), parser.last));
        }
        Ok(value.bits != 0)
    }

    fn replace_defined(&mut self, lexeme: Lexeme<'s>) -> Fallible<Lexeme<'s>> {
        if lexeme.text != "defined" {
            return Ok(lexeme);
        }
        let next = self.next_unexpanded()?;
        let has_parentheses = next.is_some_and(|next| next.text == "(");
        let found = if has_parentheses { self.next_unexpanded()? } else { next };
        let name = found.filter(|name| name.class == Class::Name);
        let name = name.ok_or_else(|| expected("a macro's name", found.as_ref(), &lexeme))?;
        if has_parentheses && self.next_unexpanded()?.is_none_or(|close| close.text != ")") {
            return Err(expected("`)`", None, &name));
        }
        Ok(Lexeme { class: Class::Number, text: if self.macros.contains_key(name.text) { "1" } else { "0" }, ..lexeme })
    }
}

/// An `intmax_t` or a `uintmax_t`.
#[derive(Clone, Copy)]
struct Integer {
    bits: u64,
    is_unsigned: bool,
}

impl Integer {
    fn truth(holds: bool) -> Integer {
        Integer { bits: holds.into(), is_unsigned: false }
    }

    fn exact(self) -> i128 {
        if self.is_unsigned { self.bits.into() } else { (self.bits as i64).into() }
    }
}

/// From the loosest to the tightest.
const LEVELS: [&[&str]; 12] = [
    &[","],
    &["?"],
    &["||"],
    &["&&"],
    &["|"],
    &["^"],
    &["&"],
    &["==", "!="],
    &["<", ">", "<=", ">="],
    &["<<", ">>"],
    &["+", "-"],
    &["*", "/", "%"],
];
const COMMA: usize = 0;
const UNARY: usize = LEVELS.len();

struct Parser<'l, 's> {
    rest: &'l [Lexeme<'s>],
    last: &'l Lexeme<'s>,
    depth: usize,
}

impl Parser<'_, '_> {
    /// Precedence climbing, over the operators of level `loosest` and tighter. An operand that `&&`, `||` or `?:`
    /// passes over is not live, and may divide by zero.
    fn expression(&mut self, loosest: usize, is_live: bool) -> Fallible<Integer> {
        if self.depth > MAX_DEPTH {
            return Err(Diagnostic::at(self.last.span, format!("this is nested more than {MAX_DEPTH} levels deep")));
        }
        self.depth += 1;
        let mut left = self.operand(is_live)?;
        while let Some(operator) = self.rest.first()
            && let Some(level) = (loosest..UNARY).find(|&level| LEVELS[level].contains(&operator.text))
        {
            self.expect(operator.text)?;
            let holds = left.bits != 0;
            left = if operator.text == "?" {
                let then = self.expression(COMMA, is_live && holds)?;
                self.expect(":")?;
                let otherwise = self.expression(level, is_live && !holds)?;
                let bits = if holds { then.bits } else { otherwise.bits };
                Integer { bits, is_unsigned: then.is_unsigned || otherwise.is_unsigned }
            } else {
                let is_decided = operator.text == if holds { "||" } else { "&&" };
                let right = self.expression(level + 1, is_live && !is_decided)?;
                if is_live && right.bits == 0 && matches!(operator.text, "/" | "%") {
                    return Err(Diagnostic::at(operator.span, "this divides by zero"));
                }
                apply(operator.text, left, right)
            };
        }
        self.depth -= 1;
        Ok(left)
    }

    fn operand(&mut self, is_live: bool) -> Fallible<Integer> {
        let first = self.rest.split_off_first().ok_or_else(|| expected("a value", None, self.last))?;
        self.last = first;
        let invalid = || Diagnostic::at(first.span, format!("`{}` is not an integer that `#if` can use", first.text));
        match (first.class, first.text) {
            (Class::Number, text) => number(text).ok_or_else(invalid),
            (Class::Character, _) => character(first),
            (Class::Name, name) if self.rest.first().is_some_and(|next| next.text == "(") => {
                Err(Diagnostic::at(first.span, format!("`{name}` is not a macro, so `#if` cannot call it")))
            }
            (Class::Name, _) => Ok(Integer::truth(false)),
            (_, "(") => self.expression(COMMA, is_live).and_then(|value| self.expect(")").and(Ok(value))),
            (_, "+") => self.expression(UNARY, is_live),
            (_, "-") => self.expression(UNARY, is_live).map(|it| Integer { bits: it.bits.wrapping_neg(), ..it }),
            (_, "~") => self.expression(UNARY, is_live).map(|it| Integer { bits: !it.bits, ..it }),
            (_, "!") => self.expression(UNARY, is_live).map(|it| Integer::truth(it.bits == 0)),
            _ => Err(expected("a value", Some(first), first)),
        }
    }

    fn expect(&mut self, text: &str) -> Fallible {
        let found = self.rest.split_off_first();
        self.last =
            found.filter(|it| it.text == text).ok_or_else(|| expected(&format!("`{text}`"), found, self.last))?;
        Ok(())
    }
}

fn apply(operator: &str, left: Integer, right: Integer) -> Integer {
    let is_unsigned = left.is_unsigned || right.is_unsigned;
    let (a, b) = (Integer { is_unsigned, ..left }.exact(), Integer { is_unsigned, ..right }.exact());
    let exact = match operator {
        "," => return right,
        "<<" | ">>" => {
            // As in gcc, a negative count shifts the other way.
            let count = right.exact().abs().min(64);
            let is_left = (operator == "<<") == (right.exact() >= 0);
            return Integer {
                bits: if is_left { left.exact() << count } else { left.exact() >> count } as u64,
                ..left
            };
        }
        "||" => return Integer::truth(a != 0 || b != 0),
        "&&" => return Integer::truth(a != 0 && b != 0),
        "==" => return Integer::truth(a == b),
        "!=" => return Integer::truth(a != b),
        "<" => return Integer::truth(a < b),
        ">" => return Integer::truth(a > b),
        "<=" => return Integer::truth(a <= b),
        ">=" => return Integer::truth(a >= b),
        "|" => a | b,
        "^" => a ^ b,
        "&" => a & b,
        "+" => a + b,
        "-" => a - b,
        "*" => a.wrapping_mul(b),
        "/" => a.checked_div(b).unwrap_or(0),
        _ => a.checked_rem(b).unwrap_or(0),
    };
    Integer { bits: exact as u64, is_unsigned }
}

fn number(text: &str) -> Option<Integer> {
    let text = text.to_ascii_lowercase();
    let (bits, _, suffix) = literal::integer_parts(&text).ok()?;
    Some(Integer { bits, is_unsigned: suffix.contains('u') || i64::try_from(bits).is_err() })
}

/// On ARM, `char` and every wide character type are unsigned. Only a constant such as `'ab'` can be negative.
fn character(lexeme: &Lexeme) -> Fallible<Integer> {
    let token = Token { kind: TokenKind::Character, text: lexeme.text, span: lexeme.span, pack: None };
    let bits = literal::character(token)?.0.bits().expect("a character constant is an integer");
    let is_unsigned = bits <= 0xff || !lexeme.text.starts_with('\'');
    Ok(Integer { bits: if is_unsigned { bits } else { bits as i32 as u64 }, is_unsigned })
}
