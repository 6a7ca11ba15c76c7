//! The `call` instruction.

use super::{Parsed, Parser, intrinsic, unsupported};
use crate::ir::read::lexer::Kind;
use crate::ir::read::syntax::{Instruction, Meaning, Operand, Term};
use crate::ir::{Detail, Intrinsic, Op, Param, Shape, Signature, Type, TypeKind};

impl<'s> Parser<'s, '_, '_> {
    pub(super) fn call(&mut self) -> Parsed<Meaning<'s>> {
        let linkage = self.linkage(false)?;
        let start = self.span();
        let Param { ty: written, extension, .. } = self.result()?;
        let callee = self.callee()?;
        let name = match &callee.term {
            Term::Address { symbol, offset: 0 } => symbol.clone(),
            _ => "".into(),
        };
        if intrinsic::is_hint(&name) {
            return self.skip_hint_call(&name).map(|()| (Vec::new(), None));
        }
        let translated = name.strip_prefix("llvm.").filter(|_| !intrinsic::is_kept(&name));
        let result = self.editor.types().signature(written).map_or(written, |signature| signature.result.ty);
        self.refuse_unsupported(result, start)?;
        self.expect("(")?;
        let first_token = self.at;
        let mut arguments = self.list(")", Self::argument).map_err(|why| match translated {
            Some(_) => unsupported(callee.span, format_args!("the intrinsic @{name}")),
            None => why,
        })?;
        let align = self.shared_alignment(&name, first_token);
        self.skip_function_attributes()?;
        if self.text() == "[" {
            return Err(self.unsupported("an operand bundle"));
        }
        intrinsic::drop_old_alignment(&name, &mut arguments);
        let (passed, arguments): (Vec<Param>, Vec<Operand>) = arguments.into_iter().unzip();

        // The whole function type need be written only for a variadic callee. Otherwise the arguments give it.
        let mut signature = match self.editor.types().signature(written) {
            Some(signature) => signature.clone(),
            None => Signature { extras: Vec::new(), result: written.into(), params: passed.clone(), variadic: false },
        };
        intrinsic::drop_old_alignment(&name, &mut signature.params);
        signature.result.extension = extension;
        let extras = passed.get(signature.params.len()..).unwrap_or_default();
        if extras.iter().any(|&extra| extra != extra.ty.into()) {
            signature.extras = extras.to_vec();
        }
        signature.params.iter_mut().zip(passed).for_each(|(param, passed)| *param = Param { ty: param.ty, ..passed });
        intrinsic::check_signature(self.editor.types(), &name, &signature, callee.span).map_err(|why| {
            let is_plain = signature.params.iter().all(|param| param.ty.is_scalar());
            if is_plain { why } else { unsupported(callee.span, format_args!("the intrinsic @{name}")) }
        })?;
        intrinsic::check_volatility(&name, &arguments)?;
        self.check_convention(linkage, &signature)?;
        match translated {
            Some(name) => self.translate(name, signature.result.ty, &arguments, callee.span),
            None => Ok((vec![Instruction { align, ..self.call_instruction(signature, callee, arguments) }], None)),
        }
    }

    /// The alignment that every pointer of a `memset`, `memcpy` or `memmove` is said to have, in the arguments just read.
    fn shared_alignment(&self, callee: &str, first_token: usize) -> Option<u64> {
        let pointers = match Intrinsic::from_name(callee)?.shape() {
            Shape::Fill => 1,
            Shape::Move => 2,
            _ => return None,
        };
        let stated = (first_token..self.at).filter(|&token| self.text_at(token) == "align");
        let stated: Vec<u64> = stated.filter_map(|token| self.text_at(token + 1).parse().ok()).collect();
        stated.iter().copied().min().filter(|bytes| stated.len() == pointers && bytes.is_power_of_two())
    }

    pub(super) fn call_instruction(
        &mut self,
        signature: Signature,
        callee: Operand<'s>,
        arguments: Vec<Operand<'s>>,
    ) -> Instruction<'s> {
        let call = Instruction::new(Op::Call, signature.result.ty, std::iter::once(callee).chain(arguments));
        call.detail(Detail::Type(self.editor.intern_type(TypeKind::Function(signature))))
    }

    fn callee(&mut self) -> Parsed<Operand<'s>> {
        if self.kind() != Kind::Global {
            return self.operand(Type::PTR);
        }
        let name = self.used_symbol()?;
        Ok(Operand::from_symbol(intrinsic::plain_relative(name.text), name.span))
    }

    fn argument(&mut self) -> Parsed<(Param, Operand<'s>)> {
        let (start, param) = (self.span(), self.param()?);
        self.refuse_unsupported(param.ty, start)?;
        Ok((param, self.operand(param.ty)?))
    }

    fn skip_hint_call(&mut self, name: &str) -> Parsed<()> {
        self.hint_arguments(name)?;
        self.skip_function_attributes()?;
        if self.text() == "[" { self.skip_group("[") } else { Ok(()) }
    }
}
