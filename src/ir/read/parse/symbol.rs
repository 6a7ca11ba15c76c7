//! Globals and functions.

use super::{Parsed, Parser, intrinsic, unsupported};
use crate::ir::read::lexer::Kind;
use crate::ir::read::numbering::Body;
use crate::ir::read::settle;
use crate::ir::read::syntax::{Name, Symbol, SymbolKind};
use crate::ir::{Flags, Param, Signature, TypeKind};
use crate::source::Diagnostic;

impl<'s> Parser<'s, '_, '_> {
    pub(super) fn global(&mut self) -> Parsed<Option<Symbol<'s>>> {
        let name = self.name(Kind::Global)?;
        match &*name.text {
            "llvm.global_ctors" | "llvm.global_dtors" => {
                let what = format!("@{}, a list of global constructors or destructors,", name.text);
                return Err(unsupported(name.span, what));
            }
            text if text.starts_with("llvm.") => return Err(unsupported(name.span, format_args!("@{text}"))),
            _ => self.expect("=")?,
        }
        let linkage = self.linkage(false)?;
        let constancy = self.word("`global` or `constant`", |word| match word {
            "global" => Some(Flags::empty()),
            "constant" => Some(Flags::CONSTANT),
            _ => None,
        })?;
        let ty = self.sized_type()?;
        let initialiser = if linkage.is_external { None } else { Some(self.constant(ty)?) };
        let kind = SymbolKind::Global { initialiser: initialiser.filter(|_| !linkage.is_copy), align: self.trailer()? };
        self.eat_kind(Kind::Hash);
        Ok(Some(Symbol { span: self.span_from(name.span), name, ty, flags: linkage.flags | constancy, kind }))
    }

    pub(super) fn function(&mut self) -> Parsed<Option<Symbol<'s>>> {
        let start = self.span();
        let is_declaration = self.advance() == "declare";
        if is_declaration && self.skip_intrinsic_declaration()? {
            return Ok(None);
        }
        self.skip_attachments()?;
        let linkage = self.linkage(is_declaration)?;
        let result_start = self.span();
        let result = self.result()?;
        self.check_result_type(result.ty, result_start)?;
        let name = self.name(Kind::Global)?;
        let (parameters, variadic) = self.parameters(Self::parameter)?;
        let (mut params, arguments): (Vec<Param>, _) = parameters.into_iter().unzip();
        let span = self.span_from(start);
        self.skip_function_attributes()?;

        let mut kind = SymbolKind::Declaration;
        if is_declaration {
            intrinsic::drop_old_alignment(&name.text, &mut params);
        } else if name.text.starts_with("llvm.") {
            return Err(Diagnostic::at(name.span, "names that start with `llvm.` are LLVM's, and cannot be defined"));
        } else if linkage.is_copy {
            self.skip_attachments()?;
            self.skip_group("{")?;
        } else {
            self.skip_attachments()?;
            let mut body = Body::new(span, arguments, self.body()?);
            settle::body(&mut body, &params, &mut self.liberties);
            kind = SymbolKind::Definition(body);
        }
        let signature = Signature { extras: Vec::new(), result, params, variadic };
        if let Err(why) = intrinsic::check_signature(self.editor.types(), &name.text, &signature, name.span) {
            // LLVM has forms for more types than are supported here. Their calls are refused.
            let is_plain = signature.params.iter().all(|param| param.ty.is_scalar());
            return if is_plain { Err(why) } else { Ok(None) };
        }
        let ty = self.editor.intern_type(TypeKind::Function(signature));
        Ok(Some(Symbol { name, span, ty, flags: linkage.flags, kind }))
    }

    fn parameter(&mut self) -> Parsed<(Param, Option<Name<'s>>)> {
        let param = self.param()?;
        let name = (self.kind() == Kind::Local).then(|| self.name(Kind::Local)).transpose()?;
        Ok((param, name))
    }
}
