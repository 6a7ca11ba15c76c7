//! The lines of a function. One that is not understood is kept as text, so that the rest can still be drawn.

use super::instruction::COPY_WORDS;
use super::{Parsed, Parser};
use crate::ir::read::lexer::Kind;
use crate::ir::read::syntax::{Instruction, Line, Operand, Statement, Term};
use crate::ir::{Op, OpaqueLine, Type};
use crate::source::Diagnostic;

/// How many more tokens than the file has may be read in vain, past the ends of lines that turn out to be opaque.
const MAX_REREAD_TOKENS: usize = 1 << 16;

/// The words with which LLVM's own instructions go on to another line.
const CONTINUATIONS: &[&str] = &["to", "unwind", "cleanup", "catch", "filter"];

impl<'s> Parser<'s, '_, '_> {
    pub(super) fn body(&mut self) -> Parsed<Vec<Line<'s>>> {
        self.expect("{")?;
        let mut lines = Vec::new();
        while !self.eat("}") {
            if self.kind() == Kind::Label {
                lines.push(Line::Label(self.name(Kind::Label)?));
                continue;
            }
            if matches!(self.text(), "" | "define" | "declare") {
                return Err(self.expected("an instruction or `}`"));
            }
            let (start, line_count, liberty_count) = (self.at, lines.len(), self.liberties.len());
            if let Err(why) = self.line(&mut lines) {
                lines.truncate(line_count);
                self.liberties.truncate(liberty_count);
                lines.push(Line::Statement(self.opaque_line(start, why)?));
            }
        }
        Ok(lines)
    }

    /// The statements up to the next label or the end of a line: nearly always one.
    fn line(&mut self, lines: &mut Vec<Line<'s>>) -> Parsed<()> {
        loop {
            if self.is_at_debug_record() {
                let record = self.advance();
                self.hint_arguments(record)?;
            } else {
                lines.extend(self.statement()?.map(Line::Statement));
            }
            if self.starts_line(self.at) || self.kind() == Kind::Label || matches!(self.text(), "}" | "") {
                return Ok(());
            }
        }
    }

    /// Takes the line that starts at token `start` as it stands.
    fn opaque_line(&mut self, start: usize, mut why: Diagnostic) -> Parsed<Statement<'s>> {
        let end = self.end_of_line(start);
        self.reread += self.at.saturating_sub(end);
        if self.reread > self.tokens.len() + MAX_REREAD_TOKENS {
            return Err(why);
        }
        let span = self.tokens[start].span.to(self.tokens[end - 1].span);
        self.source.check_decoded(span)?;
        if self.at >= end && why.span.start >= span.end {
            why = Diagnostic::at(span, "it ends before the instruction is complete");
        }

        self.at = start;
        let has_name = self.kind() == Kind::Local && end > start + 1 && self.text_at(start + 1) == "=";
        let name = has_name.then(|| self.name(Kind::Local)).transpose()?;
        self.at += usize::from(has_name);
        why.is_syntax = !why.is_unsupported;
        if why.is_syntax
            && (COPY_WORDS.contains(&self.text()) || (has_name && end == self.at + 1 && self.is_at_value()))
        {
            why.message += "; a copy is written as in `%x = copy i32 %y`";
        }
        let (first, text, mut operands) = (self.at, self.verbatim(self.at..end), Vec::new());
        while self.at < end {
            let is_first = self.at == first;
            operands.extend(self.mention()?.filter(|it| !is_first || it.ty != Type::LABEL));
        }

        self.unread.push(why.clone());
        let op = if self.kind() == Kind::Label || self.text() == "}" { Op::OpaqueExit } else { Op::Opaque };
        let detail = self.editor.opaque_detail(OpaqueLine { text, why });
        // A result is taken for `i32` until its uses say otherwise.
        let steps = vec![Instruction::new(op, if has_name { Type::I32 } else { Type::VOID }, operands).detail(detail)];
        Ok(Statement::new(name, span, (steps, Some("this line is not understood"))))
    }

    fn is_at_value(&self) -> bool {
        matches!(self.kind(), Kind::Local | Kind::Global) || self.text().parse::<f64>().is_ok()
    }

    /// Takes one token, and returns what it might name. A bare word can name only a block.
    fn mention(&mut self) -> Parsed<Option<Operand<'s>>> {
        let span = self.span();
        let (ty, term) = match self.kind() {
            Kind::Local => (Type::VOID, Term::Local(self.name(Kind::Local)?.text)),
            Kind::Global => (Type::PTR, Term::Address { symbol: self.name(Kind::Global)?.text, offset: 0 }),
            Kind::Word if self.text().parse::<f64>().is_err() => (Type::LABEL, Term::Local(self.advance().into())),
            _ => {
                self.advance();
                return Ok(None);
            }
        };
        Ok(Some(Operand { ty, span, term }))
    }

    /// The token after the instruction that starts at `start`, judging by layout alone.
    fn end_of_line(&self, start: usize) -> usize {
        let mut depth = 0usize;
        let ends_before = |&at: &usize| {
            match self.text_at(at - 1) {
                "(" | "[" | "{" => depth += 1,
                ")" | "]" | "}" => depth = depth.saturating_sub(1),
                _ => {}
            }
            let (text, kind) = (self.text_at(at), self.tokens[at].kind);
            if !self.starts_line(at) {
                return kind == Kind::End || (depth == 0 && (text == "}" || kind == Kind::Label));
            }
            let is_case = depth > 0 && self.text_at(start) == "switch" && (text == "]" || self.is_type_at(at));
            !is_case && !CONTINUATIONS.contains(&text)
        };
        (start + 1..).find(ends_before).expect("the file ends")
    }

    pub(super) fn starts_line(&self, at: usize) -> bool {
        let gap = self.tokens[at - 1].span.end as usize..self.tokens[at].span.start as usize;
        self.source.text[gap].contains('\n')
    }
}
