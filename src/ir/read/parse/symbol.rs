//! Globals and functions.

use std::ops::Range;

use super::{Parsed, Parser, intrinsic, unsupported};
use crate::ir::read::dialect::Liberty;
use crate::ir::read::lexer::Kind;
use crate::ir::read::numbering::Body;
use crate::ir::read::syntax::{Instruction, Name, Operand, Statement, Symbol, SymbolKind, Term};
use crate::ir::read::{settle, steps};
use crate::ir::{Flags, Op, OpaqueLine, Param, Signature, Type, TypeKind};
use crate::source::Diagnostic;

impl<'s> Parser<'s, '_, '_> {
    pub(super) fn global(&mut self) -> Parsed<Option<Symbol<'s>>> {
        let name = self.name(Kind::Global)?;
        self.expect("=")?;
        match &*name.text {
            "llvm.global_ctors" | "llvm.global_dtors" => return self.hook_list(&name).map(|()| None),
            // They keep symbols for inline assembly and for sections, and the module has neither.
            "llvm.used" | "llvm.compiler.used" | "llvm.global.annotations" => {
                self.skip_line();
                return Ok(None);
            }
            text if text.starts_with("llvm.") => return Err(unsupported(name.span, format_args!("@{text}"))),
            _ => {}
        }
        let linkage = self.linkage(false)?;
        if let Some(span) = linkage.thread_local {
            if linkage.is_external || self.starts_threads {
                return Err(unsupported(span, "`thread_local`, where there are other threads or modules,"));
            }
            self.liberties.push((Liberty::ThreadLocal, span));
        }
        if self.eat("alias") {
            return self.alias(name, linkage.flags).map(Some);
        }
        let constancy = self.word("`global` or `constant`", |word| match word {
            "global" => Some(Flags::empty()),
            "constant" => Some(Flags::CONSTANT),
            _ => None,
        })?;
        // C can take the address of an `extern` struct that it has never seen defined.
        let is_incomplete = linkage.is_external && self.eat_opaque_struct();
        let (ty, flags) = (if is_incomplete { Type::I8 } else { self.sized_type()? }, linkage.flags | constancy);
        let written = if linkage.is_external { None } else { Some(self.constant(ty)?) };
        let initialiser = written.filter(|_| !linkage.is_copy).map(|contents| {
            let is_private = flags.contains(Flags::INTERNAL | Flags::CONSTANT);
            let table = is_private.then(|| self.undo_relative_table(&name, &contents)).flatten();
            self.fold_initialiser(table.unwrap_or(contents))
        });
        let (initialiser, mut align) = (initialiser.transpose()?, self.trailer()?);
        let folded = initialiser.as_ref().map_or(ty, |contents| contents.ty);
        if folded != ty && self.relative.undone.contains(&name.text) {
            align = None;
        }
        self.eat_kind(Kind::Hash);
        let (span, kind) = (self.span_from(name.span), SymbolKind::Global { initialiser, align });
        Ok(Some(Symbol { name, span, ty: folded, flags, kind, location: self.location }))
    }

    fn alias(&mut self, name: Name<'s>, flags: Flags) -> Parsed<Symbol<'s>> {
        let ty = self.ty()?;
        self.expect(",")?;
        // An expression is written without its type.
        let is_expression = matches!(self.text(), "bitcast" | "getelementptr");
        let target: Operand = if is_expression { self.constant(Type::PTR)? } else { self.typed_constant()? };
        if !matches!(target.term, Term::Address { .. }) {
            return Err(unsupported(target.span, "an `alias` of what is not an address"));
        }
        if !flags.contains(Flags::INTERNAL) {
            self.liberties.push((Liberty::Alias, name.span));
        }
        Ok(Symbol { span: self.span_from(name.span), name, ty, flags, kind: SymbolKind::Alias(target), location: None })
    }

    pub(super) fn function(&mut self) -> Parsed<Option<Symbol<'s>>> {
        let (first_token, start) = (self.at, self.span());
        let is_declaration = self.advance() == "declare";
        if is_declaration && self.skip_intrinsic_declaration()? {
            return Ok(None);
        }
        self.attachments()?;
        let linkage = self.linkage(is_declaration)?;
        let result_start = self.span();
        let result = self.result()?;
        self.check_result_type(result.ty, result_start)?;
        let name = self.name(Kind::Global)?;
        let (parameters, variadic) = self.parameters(Self::parameter)?;
        let (mut params, arguments): (Vec<Param>, _) = parameters.into_iter().unzip();
        let span = self.span_from(start);
        let first_attribute = self.at;
        self.skip_function_attributes()?;
        let flags = linkage.flags | self.function_flags(first_attribute..self.at, &params);
        if is_declaration {
            intrinsic::drop_old_alignment(&name.text, &mut params);
        } else if name.text.starts_with("llvm.") {
            return Err(Diagnostic::at(name.span, "names that start with `llvm.` are LLVM's, and cannot be defined"));
        }
        let signature = Signature::new(result, params, variadic);
        self.check_convention(linkage, &signature)?;
        if let Err(why) = intrinsic::check_signature(self.editor.types(), &name.text, &signature, name.span) {
            // LLVM has forms for more types than are supported here. Their calls are refused.
            let is_plain = signature.params.iter().all(|param| param.ty.is_scalar());
            return if is_plain { Err(why) } else { Ok(None) };
        }

        let (mut kind, mut location) = (SymbolKind::Declaration, None);
        if !is_declaration {
            let personality = self.personality()?;
            self.attachments()?;
            let header = first_token..self.at;
            if linkage.is_copy {
                self.skip_group("{")?;
            } else {
                location = self.location;
                let mut body = Body::new(span, arguments, self.body()?);
                body.declared = std::mem::take(&mut self.declared);
                settle::body(&mut body, &signature.params, &mut self.liberties);
                steps::compute_expressions(&mut body, self.editor.types());
                // A function that handles no exceptions has no use for its personality.
                let personality = personality.filter(|_| body.statements().any(|it| it.last_step().op.is_opaque()));
                let mut types = signature.params.iter().chain([&result]).map(|param| param.ty);
                if let Some(why) = types.find_map(|ty| self.refuse_unsupported(ty, span).err()).or(personality) {
                    self.start_with_opaque_header(&mut body, header, why);
                }
                kind = SymbolKind::Definition(body);
            }
        }
        let ty = self.editor.intern_type(TypeKind::Function(signature));
        Ok(Some(Symbol { name, span, ty, flags, kind, location }))
    }

    /// The refusal of the function's handler of exceptions, if it names one.
    fn personality(&mut self) -> Parsed<Option<Diagnostic>> {
        let span = self.span();
        if !self.eat("personality") {
            return Ok(None);
        }
        self.typed_constant()?;
        Ok(Some(unsupported(span, "handling exceptions, with `invoke` and a `personality`,")))
    }

    fn start_with_opaque_header(&mut self, body: &mut Body<'s>, header: Range<usize>, why: Diagnostic) {
        let span = self.tokens[header.start].span.to(self.tokens[header.end - 1].span);
        let line = OpaqueLine { text: self.verbatim(header), why };
        let step = Instruction::new(Op::Opaque, Type::VOID, []).detail(self.editor.opaque_detail(line));
        let statement = Statement::new(None, span, (vec![step], Some("this header is not understood")));
        body.blocks[0].statements.insert(0, statement);
    }

    fn parameter(&mut self) -> Parsed<(Param, Option<Name<'s>>)> {
        let param = self.param()?;
        let name = (self.kind() == Kind::Local).then(|| self.name(Kind::Local)).transpose()?;
        Ok((param, name))
    }
}
