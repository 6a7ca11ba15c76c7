//! Finds macro calls, and rescans what they become.
//!
//! An expansion is pushed back in front of the input, above a mark. Until that mark is read the macro is in the hide
//! set, and any use of its name is hidden for good (C11 6.10.3.4). So recursion ends, and no lexeme carries a set.

use super::definition::Macro;
use super::substitute::Call;
use super::{Fallible, MAX_DEPTH, Preprocessor};
use crate::frontend::lexer::{Class, Lexeme};
use crate::source::{Diagnostic, Span};

pub enum Pending<'s> {
    Lexeme(Lexeme<'s>),
    /// The end of this macro's expansion.
    EndOf(&'s str),
    /// The end of an argument or a directive, which is expanded as if nothing followed it.
    Barrier,
}

impl<'s> Preprocessor<'s> {
    /// The next lexeme that is no macro call. `None` at a barrier or at the end of a file.
    pub(super) fn next_expanded(&mut self) -> Fallible<Option<Lexeme<'s>>> {
        while let Some(name) = self.next_unexpanded()? {
            let may_be_macro = name.class == Class::Name && !name.is_hidden;
            let Some(definition) = may_be_macro.then(|| self.macros.get(name.text).cloned()).flatten() else {
                return Ok(Some(name));
            };
            let call = match (definition.computed, definition.arity) {
                (Some(computed), _) => return self.compute(computed, name).map(Some),
                (None, None) => Call::new(name.span, Vec::new()),
                (None, Some(arity)) if self.is_at_parenthesis() => self.read_call(name, &definition, arity)?,
                (None, Some(_)) => return Ok(Some(name)),
            };
            let mut expansion = self.substitute(&definition, call)?;
            if let Some(first) = expansion.first_mut() {
                first.follows_space = false;
            }
            self.owes_space = name.follows_space;
            self.hidden.insert(name.text);
            self.push_back(&expansion, Pending::EndOf(name.text));
        }
        Ok(None)
    }

    pub(super) fn next_unexpanded(&mut self) -> Fallible<Option<Lexeme<'s>>> {
        self.leave_finished_expansions();
        let next = match self.pending.last() {
            Some(&Pending::Lexeme(lexeme)) => self.pending.pop().and(Some(lexeme)),
            Some(_) => None,
            None => self.next_in_file()?,
        };
        Ok(next.map(|mut lexeme| {
            lexeme.follows_space |= std::mem::take(&mut self.owes_space);
            lexeme.is_hidden |= lexeme.class == Class::Name && self.hidden.contains(lexeme.text);
            lexeme
        }))
    }

    /// Expands `lexemes` by themselves.
    pub(super) fn expand_all(&mut self, lexemes: &[Lexeme<'s>]) -> Fallible<Vec<Lexeme<'s>>> {
        self.expand_all_with(lexemes, |_, lexeme| Ok(lexeme))
    }

    /// `replace` sees each lexeme of the result as it appears, and may read on.
    pub(super) fn expand_all_with(
        &mut self,
        lexemes: &[Lexeme<'s>],
        replace: fn(&mut Self, Lexeme<'s>) -> Fallible<Lexeme<'s>>,
    ) -> Fallible<Vec<Lexeme<'s>>> {
        let Some(first) = lexemes.first() else { return Ok(Vec::new()) };
        if self.depth == MAX_DEPTH {
            return Err(Diagnostic::at(
                first.span,
                format!("macro calls are nested more than {MAX_DEPTH} levels deep"),
            ));
        }
        self.spend(lexemes.len(), first.span)?;
        self.depth += 1;
        self.push_back(lexemes, Pending::Barrier);
        let mut expanded = Vec::new();
        while let Some(lexeme) = self.next_expanded()? {
            expanded.push(replace(self, lexeme)?);
        }
        self.pending.pop();
        self.depth -= 1;
        self.owes_space = false;
        Ok(expanded)
    }

    fn push_back(&mut self, lexemes: &[Lexeme<'s>], end: Pending<'s>) {
        self.pending.push(end);
        self.pending.extend(lexemes.iter().rev().copied().map(Pending::Lexeme));
    }

    fn leave_finished_expansions(&mut self) {
        while let Some(Pending::EndOf(name)) = self.pending.last() {
            self.hidden.remove(name);
            self.pending.pop();
        }
    }

    fn is_at_parenthesis(&mut self) -> bool {
        self.leave_finished_expansions();
        match self.pending.last() {
            Some(next) => matches!(next, Pending::Lexeme(Lexeme { text: "(", .. })),
            None => self.file().peek().is_some_and(|next| next.text == "("),
        }
    }

    fn read_call(&mut self, name: Lexeme<'s>, definition: &Macro, arity: usize) -> Fallible<Call<'s>> {
        let (mut arguments, span) =
            self.read_arguments(name, if definition.is_variadic { arity } else { usize::MAX })?;
        // `f()` passes one empty argument or none, whichever `f` wants.
        let least = arity - usize::from(definition.is_variadic);
        if least == 0 && matches!(&arguments[..], [only] if only.is_empty()) {
            arguments.clear();
        }
        if !(least..=arity).contains(&arguments.len()) {
            let (bound, plural) = (if least < arity { "at least " } else { "" }, if least == 1 { "" } else { "s" });
            let takes = format!("takes {bound}{least} argument{plural}, not {}", arguments.len());
            return Err(Diagnostic::at(span, format!("the macro `{}` {takes}", name.text)));
        }
        Ok(Call::new(span, arguments))
    }

    /// Reads from the `(` after `name` to its `)`, and returns the span of it all. Argument `most` keeps its commas.
    pub(super) fn read_arguments(&mut self, name: Lexeme<'s>, most: usize) -> Fallible<(Vec<Vec<Lexeme<'s>>>, Span)> {
        if self.next_unexpanded()?.is_none_or(|open| open.text != "(") {
            return Err(super::expected("`(`", None, &name));
        }
        let (mut arguments, mut argument, mut depth) = (Vec::new(), Vec::new(), 0);
        while let Some(lexeme) = self.next_unexpanded()? {
            match lexeme.text {
                ")" if depth == 0 => {
                    arguments.push(argument);
                    return Ok((arguments, name.span.to(lexeme.span)));
                }
                "," if depth == 0 && arguments.len() + 1 < most => arguments.push(std::mem::take(&mut argument)),
                text => {
                    depth += i32::from(text == "(") - i32::from(text == ")");
                    argument.push(lexeme);
                }
            }
        }
        Err(Diagnostic::at(name.span, format!("the arguments of `{}` are never closed by `)`", name.text)))
    }
}
