//! Reads a file, obeying the lines that start with `#`.

use std::rc::Rc;

use super::definition::Macro;
use super::{Fallible, Preprocessor, expected, spell};
use crate::frontend::lexer::{Class, Lexeme};
use crate::source::{Diagnostic, Span};

pub struct Directive<'l, 's> {
    /// `define` in `#define`, with a span that takes in the `#`.
    pub name: Lexeme<'s>,
    pub operands: &'l [Lexeme<'s>],
    /// The whole line.
    pub span: Span,
}

/// An `#if` whose `#endif` is yet to come.
pub struct Conditional {
    pub span: Span,
    state: State,
    has_else: bool,
    /// One of its conditions so far, or of those around it, asks whether the compiler is gcc or clang.
    asks_for_gcc: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum State {
    /// No condition has held so far.
    Waiting,
    Reading,
    /// An earlier group was read, or all of this lies in a group that is skipped.
    Done,
}

impl<'s> Preprocessor<'s> {
    /// The next lexeme that is part of the program, unless the file ends first.
    pub(super) fn next_in_file(&mut self) -> Fallible<Option<Lexeme<'s>>> {
        loop {
            self.spent_on_call = 0;
            if self.is_skipping() {
                self.file().skip_to_directive();
            }
            let is_header = self.files.len() > 1;
            let file = self.file();
            let Some(&first) = file.peek() else { return Ok(None) };
            if !first.starts_directive() {
                file.position += 1;
                self.spend(is_header.into(), first.span)?;
                return Ok(Some(first));
            }
            let lexed = file.lexed.clone();
            let rest = &lexed.lexemes[file.position + 1..];
            let line = &rest[..rest.iter().take_while(|lexeme| !lexeme.starts_line).count()];
            file.position += 1 + line.len();
            self.spend(if is_header { 1 + line.len() } else { 0 }, first.span)?;
            if let Some((&name, operands)) = line.split_first() {
                let span = first.span.to(operands.last().unwrap_or(&name).span);
                self.obey(&Directive { name: Lexeme { span: first.span.to(name.span), ..name }, operands, span })?;
            }
        }
    }

    fn is_skipping(&mut self) -> bool {
        self.file().conditionals.last().is_some_and(|conditional| conditional.state != State::Reading)
    }

    fn obey(&mut self, directive: &Directive<'_, 's>) -> Fallible {
        let Directive { name, operands, span } = *directive;
        match name.text {
            "if" | "ifdef" | "ifndef" => {
                let state = if self.is_skipping() { State::Done } else { self.test(directive)? };
                let asks_for_gcc = self.depends_on_gcc() || asks_for_gcc(directive);
                self.file().conditionals.push(Conditional { span: name.span, state, has_else: false, asks_for_gcc });
            }
            "elif" | "elifdef" | "elifndef" | "else" | "endif" => self.end_group(directive)?,
            "define" if self.is_skipping() => self.skip_definition(directive),
            _ if self.is_skipping() => {}
            "define" => self.define(directive)?,
            "undef" => _ = self.macros.remove(macro_name(directive)?.text),
            "include" | "include_next" => self.include(directive)?,
            "line" => {
                let operands = self.expand_all(operands)?;
                self.renumber(directive, operands.first(), operands.get(1))?;
            }
            // Other preprocessors write `# 7 "file.c"` in their output.
            _ if name.class == Class::Number => self.renumber(directive, Some(&name), operands.first())?,
            "error" => return Err(Diagnostic::at(span, format!("#error {}", spell(operands)).trim_end())),
            "warning" => self.notices.push(Diagnostic::notice(span, format!("#warning {}", spell(operands)))),
            "pragma" => self.pragma(operands)?,
            "ident" => {}
            other => return Err(Diagnostic::at(name.span, format!("there is no directive `#{other}`"))),
        }
        Ok(())
    }

    fn test(&mut self, directive: &Directive<'_, 's>) -> Fallible<State> {
        let holds = match directive.name.text {
            "ifdef" | "elifdef" => self.macros.contains_key(macro_name(directive)?.text),
            "ifndef" | "elifndef" => !self.macros.contains_key(macro_name(directive)?.text),
            "else" => true,
            _ => self.condition_holds(directive)?,
        };
        Ok(if holds { State::Reading } else { State::Waiting })
    }

    fn end_group(&mut self, directive: &Directive<'_, 's>) -> Fallible {
        let Lexeme { text: name, span, .. } = directive.name;
        match self.file().conditionals.pop() {
            None => return Err(Diagnostic::at(span, format!("this `#{name}` has no `#if`"))),
            Some(_) if name == "endif" => {}
            Some(open) if open.has_else => return Err(Diagnostic::at(span, format!("this `#{name}` follows `#else`"))),
            Some(open) => {
                let state = if open.state == State::Waiting { self.test(directive)? } else { State::Done };
                let asks_for_gcc = open.asks_for_gcc || asks_for_gcc(directive);
                self.file().conditionals.push(Conditional { state, has_else: name == "else", asks_for_gcc, ..open });
            }
        }
        Ok(())
    }

    fn depends_on_gcc(&mut self) -> bool {
        self.file().conditionals.last().is_some_and(|conditional| conditional.asks_for_gcc)
    }

    fn skip_definition(&mut self, directive: &Directive) {
        let packed = directive.operands.iter().find(|lexeme| matches!(lexeme.text, "packed" | "__packed__"));
        if let Some(packed) = packed.filter(|_| self.depends_on_gcc()) {
            let notice = Diagnostic::notice(packed.span, "this `packed` is skipped, as `__GNUC__` is not defined");
            self.notices.push(notice.help("phiscope has the attribute: test for `__phiscope__` too"));
        }
    }

    fn define(&mut self, directive: &Directive<'_, 's>) -> Fallible {
        let name = macro_name(directive)?;
        if name.text == "defined" {
            return Err(Diagnostic::at(name.span, "`defined` cannot be a macro's name"));
        }
        if matches!(name.text, "__attribute__" | "__attribute") {
            // It is meant for compilers that have no attributes, and would take `packed` away.
            if self.depends_on_gcc() {
                return Ok(());
            }
            let message = "this macro hides every attribute, `packed` and `aligned` among them";
            self.notices.push(Diagnostic::notice(name.span, message));
        }
        let definition = Rc::new(Macro::parse(&directive.operands[1..])?);
        let earlier = self.macros.insert(name.text, definition.clone());
        if earlier.is_some_and(|earlier| !earlier.means_the_same_as(&definition)) && !self.file().source.is_built_in {
            let notice = Diagnostic::notice(name.span, format!("`{}` is redefined with another meaning", name.text));
            self.notices.push(notice.help("`#undef` it first"));
        }
        Ok(())
    }

    /// `#line` changes `__LINE__` and `__FILE__`. Spans still lead to where the text really is.
    fn renumber(&mut self, directive: &Directive, number: Option<&Lexeme>, name: Option<&Lexeme<'s>>) -> Fallible {
        let line: Option<i32> = number.and_then(|number| number.text.parse().ok());
        let line = line.ok_or_else(|| expected("a line number", number, &directive.name))?;
        if name.is_some_and(|name| name.class != Class::String || !name.text.starts_with('"')) {
            return Err(expected("a file's name in quotes", name, &directive.name));
        }
        let next_line = self.source.line_at(directive.span.end) + 1;
        let file = self.file();
        file.line_shift = i64::from(line) - next_line as i64;
        file.presumed_name = name.map(|name| name.text).or(file.presumed_name);
        Ok(())
    }
}

fn asks_for_gcc(directive: &Directive) -> bool {
    directive.operands.iter().any(|lexeme| lexeme.text.contains("GNUC") || lexeme.text == "__clang__")
}

fn macro_name<'s>(directive: &Directive<'_, 's>) -> Fallible<Lexeme<'s>> {
    match directive.operands.first() {
        Some(&name) if name.class == Class::Name => Ok(name),
        found => Err(expected("a macro's name", found, &directive.name)),
    }
}
