//! One macro's body with its arguments filled in, and `#` and `##` carried out (C11 6.10.3.1 to 6.10.3.3).

use super::definition::{Macro, Part, PartKind};
use super::{BYTES_PER_LEXEME, Fallible, Preprocessor, escape};
use crate::frontend::lexer::{Class, Lexeme, scan};
use crate::source::{Diagnostic, Span};

pub struct Call<'s> {
    /// From the name to the `)`. A call within a body has the span of that body, and so of the outermost call.
    span: Span,
    /// As written. The variable arguments are one, which is missing if not even a comma announced it.
    arguments: Vec<Vec<Lexeme<'s>>>,
    /// Each argument is expanded once, and only if it is needed so.
    expanded: Vec<Option<Vec<Lexeme<'s>>>>,
}

impl<'s> Call<'s> {
    pub fn new(span: Span, arguments: Vec<Vec<Lexeme<'s>>>) -> Call<'s> {
        Call { span, expanded: vec![None; arguments.len()], arguments }
    }
}

impl<'s> Preprocessor<'s> {
    pub(super) fn substitute(&mut self, definition: &Macro<'s>, mut call: Call<'s>) -> Fallible<Vec<Lexeme<'s>>> {
        let variadic = definition.arity.filter(|_| definition.is_variadic).map(|arity| arity - 1);
        let mut lexemes = self.fill_in(&definition.body, variadic, &mut call)?;
        remove_placemarkers(&mut lexemes);
        Ok(lexemes)
    }

    /// `variadic` is the number of the parameter that takes the variable arguments.
    fn fill_in(
        &mut self,
        parts: &[Part<'s>],
        variadic: Option<usize>,
        call: &mut Call<'s>,
    ) -> Fallible<Vec<Lexeme<'s>>> {
        let mut result: Vec<Lexeme> = Vec::with_capacity(parts.len());
        for (index, part) in parts.iter().enumerate() {
            // An invalid lexeme keeps its place, which is where the error is.
            let span = if part.lexeme.class == Class::Invalid { part.lexeme.span } else { call.span };
            let (here, start) = (Lexeme { span, ..part.lexeme }, result.len());
            let is_operand =
                part.is_stringified || part.is_pasted || parts.get(index + 1).is_some_and(|it| it.is_pasted);
            match &part.kind {
                PartKind::Plain(_) => result.push(here),
                &PartKind::Parameter(number) if is_operand => {
                    result.extend(call.arguments.get(number).into_iter().flatten())
                }
                &PartKind::Parameter(number) => result.extend(self.expanded_argument(call, number)?),
                PartKind::Optional(parts) => {
                    if !self.expanded_argument(call, variadic.unwrap_or_default())?.is_empty() {
                        result.extend(self.fill_in(parts, variadic, call)?);
                    }
                }
            }
            self.spend(
                result[start..].iter().map(|it| 1 + it.text.len() / BYTES_PER_LEXEME).sum::<usize>().max(1),
                span,
            )?;
            if part.is_stringified {
                let string = self.stringify(result.split_off(start), here)?;
                result.push(string);
            } else if result.len() == start {
                result.push(Lexeme { class: Class::Placemarker, text: "", ..here });
            }

            let is_variadic = variadic.is_some_and(|number| part.kind == PartKind::Parameter(number));
            if !part.is_pasted {
                result[start].follows_space = here.follows_space;
            } else if is_variadic && !part.is_stringified && result[start - 1].text == "," {
                // GNU C's `, ## __VA_ARGS__` pastes nothing, but drops the comma if there are no such arguments.
                if variadic == Some(call.arguments.len()) {
                    result.remove(start - 1);
                }
            } else {
                let right = result.remove(start);
                result[start - 1] = self.paste(result[start - 1], right, call.span)?;
            }
        }
        Ok(result)
    }

    fn expanded_argument<'c>(&mut self, call: &'c mut Call<'s>, number: usize) -> Fallible<&'c [Lexeme<'s>]> {
        match call.expanded.get_mut(number) {
            None => Ok(&[]),
            Some(Some(expanded)) => Ok(expanded),
            Some(unexpanded) => Ok(unexpanded.insert(self.expand_all(&call.arguments[number])?)),
        }
    }

    fn stringify(&mut self, mut lexemes: Vec<Lexeme<'s>>, hash: Lexeme<'s>) -> Fallible<Lexeme<'s>> {
        remove_placemarkers(&mut lexemes);
        let mut text = String::from('"');
        for (index, lexeme) in lexemes.iter().enumerate() {
            if index > 0 && lexeme.follows_space {
                text.push(' ');
            }
            if lexeme.class == Class::Invalid {
                self.source.check_decoded(lexeme.span)?;
            }
            let is_literal = matches!(lexeme.class, Class::String | Class::Character);
            text.push_str(&if is_literal { escape(lexeme.text) } else { lexeme.text.into() });
        }
        text.push('"');
        if scan(&text) != (Class::String, text.len()) {
            return Err(Diagnostic::at(hash.span, format!("`#` makes `{text}`, which is not a valid string")));
        }
        self.make(Class::String, text, hash)
    }

    fn paste(&mut self, left: Lexeme<'s>, right: Lexeme<'s>, span: Span) -> Fallible<Lexeme<'s>> {
        match (left.class, right.class) {
            (_, Class::Placemarker) => return Ok(left),
            (Class::Placemarker, _) => return Ok(Lexeme { follows_space: left.follows_space, ..right }),
            _ => {}
        }
        let text = [left.text, right.text].concat();
        let (class, length) = scan(&text);
        if length < text.len() || [class, left.class, right.class].contains(&Class::Invalid) {
            let message = format!("pasting `{}` and `{}` does not give one token", left.text, right.text);
            return Err(Diagnostic::at(span, message));
        }
        self.make(class, text, Lexeme { span, ..left })
    }
}

/// The space before a placemarker passes to what follows it.
fn remove_placemarkers(lexemes: &mut Vec<Lexeme>) {
    let mut owes_space = false;
    lexemes.retain_mut(|lexeme| {
        lexeme.follows_space |= owes_space;
        owes_space = lexeme.class == Class::Placemarker && lexeme.follows_space;
        lexeme.class != Class::Placemarker
    });
}
