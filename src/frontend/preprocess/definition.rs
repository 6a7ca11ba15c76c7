//! What `#define` says, parsed once so that each expansion only fills it in.

use super::predefined::Computed;
use super::{Fallible, expected};
use crate::frontend::lexer::{Class, Lexeme};
use crate::ir::Map;
use crate::source::Diagnostic;

#[derive(Default)]
pub struct Macro<'s> {
    /// How many parameters it has, `...` among them. `None` if it is object-like.
    pub arity: Option<usize>,
    pub is_variadic: bool,
    pub body: Vec<Part<'s>>,
    /// What stands in for the body of `__LINE__` and its like.
    pub computed: Option<Computed>,
}

pub struct Part<'s> {
    pub kind: PartKind<'s>,
    /// Its first lexeme, which is the `#` if it has one.
    pub lexeme: Lexeme<'s>,
    /// `#` stands before it.
    pub is_stringified: bool,
    /// `##` stands before it.
    pub is_pasted: bool,
}

#[derive(PartialEq)]
pub enum PartKind<'s> {
    Plain(&'s str),
    Parameter(usize),
    /// `__VA_OPT__(...)`.
    Optional(Vec<Part<'s>>),
}

impl PartialEq for Part<'_> {
    fn eq(&self, other: &Self) -> bool {
        (&self.kind, self.is_stringified, self.is_pasted) == (&other.kind, other.is_stringified, other.is_pasted)
    }
}

type Parameters<'s> = Map<&'s str, usize>;

impl<'s> Macro<'s> {
    /// `rest` is what follows the name on its line.
    pub fn parse(mut rest: &[Lexeme<'s>]) -> Fallible<Macro<'s>> {
        let (mut definition, mut parameters) = (Macro::default(), Parameters::default());
        if rest.first().is_some_and(|open| open.text == "(" && !open.follows_space) {
            rest = definition.parse_parameters(rest, &mut parameters)?;
            definition.arity = Some(parameters.len());
        }
        definition.body = definition.parse_parts(rest, &parameters)?;
        Ok(definition)
    }

    pub fn means_the_same_as(&self, other: &Macro<'s>) -> bool {
        (self.arity, self.is_variadic, &self.body) == (other.arity, other.is_variadic, &other.body)
    }

    /// `line` starts with the `(`. Returns what follows the `)`.
    fn parse_parameters<'l>(
        &mut self,
        line: &'l [Lexeme<'s>],
        parameters: &mut Parameters<'s>,
    ) -> Fallible<&'l [Lexeme<'s>]> {
        let text = |at: usize| line.get(at).map_or("", |lexeme| lexeme.text);
        if text(1) == ")" {
            return Ok(&line[2..]);
        }
        let mut at = 1;
        loop {
            let name = match line.get(at) {
                Some(name) if name.class == Class::Name => name.text,
                Some(dots) if dots.text == "..." => "__VA_ARGS__",
                found => return Err(expected("a parameter's name", found, &line[at - 1])),
            };
            if parameters.insert(name, parameters.len()).is_some() {
                return Err(Diagnostic::at(line[at].span, format!("two parameters are named `{name}`")));
            }
            // GNU C can name the variable arguments: `args...`.
            at += usize::from(line[at].class == Class::Name && text(at + 1) == "...");
            self.is_variadic = text(at) == "...";
            match text(at + 1) {
                ")" => return Ok(&line[at + 2..]),
                "," if !self.is_variadic => at += 2,
                _ => {
                    return Err(expected(
                        if self.is_variadic { "`)`" } else { "`,` or `)`" },
                        line.get(at + 1),
                        &line[at],
                    ));
                }
            }
        }
    }

    fn parse_parts(&self, mut rest: &[Lexeme<'s>], parameters: &Parameters<'s>) -> Fallible<Vec<Part<'s>>> {
        if let Some(paste) = [rest.first(), rest.last()].into_iter().flatten().find(|it| it.is_paste()) {
            return Err(Diagnostic::at(paste.span, "`##` needs something to paste on each side"));
        }
        let (mut parts, mut is_pasted) = (Vec::new(), false);
        while let Some(&lexeme) = rest.split_off_first() {
            if lexeme.is_paste() {
                is_pasted = true;
                continue;
            }
            let is_stringified = lexeme.is_hash() && self.arity.is_some();
            let operand = if is_stringified { *rest.split_off_first().unwrap_or(&lexeme) } else { lexeme };
            let kind = match parameters.get(operand.text) {
                Some(&index) => PartKind::Parameter(index),
                None if operand.text == "__VA_OPT__" && self.is_variadic => {
                    PartKind::Optional(self.parse_parts(optional_text(&operand, &mut rest)?, parameters)?)
                }
                None if is_stringified => {
                    return Err(Diagnostic::at(lexeme.span, "`#` must be followed by one of the macro's parameters"));
                }
                None => PartKind::Plain(operand.text),
            };
            parts.push(Part { kind, lexeme, is_stringified, is_pasted: std::mem::take(&mut is_pasted) });
        }
        Ok(parts)
    }
}

/// Takes the parentheses after `__VA_OPT__` from `rest`, and returns what is between them.
fn optional_text<'l, 's>(keyword: &Lexeme, rest: &mut &'l [Lexeme<'s>]) -> Fallible<&'l [Lexeme<'s>]> {
    let (all, mut depth) = (*rest, 0);
    for (at, lexeme) in all.iter().enumerate() {
        match lexeme.text {
            "(" => depth += 1,
            _ if at == 0 => break,
            ")" if depth == 1 => {
                *rest = &all[at + 1..];
                return Ok(&all[1..at]);
            }
            ")" => depth -= 1,
            "__VA_OPT__" => return Err(Diagnostic::at(lexeme.span, "`__VA_OPT__` cannot be nested")),
            _ => {}
        }
    }
    Err(Diagnostic::at(keyword.span, "`__VA_OPT__` needs its text in parentheses"))
}
