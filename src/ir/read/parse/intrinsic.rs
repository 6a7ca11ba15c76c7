//! LLVM's own functions. The rows of the table of intrinsics stay calls, hints are skipped, `translate` knows a few
//! more, and the rest are refused.

use std::borrow::Cow;

use super::{Parsed, Parser};
use crate::ir::read::lexer::Kind;
use crate::ir::read::syntax::{Meaning, Operand};
use crate::ir::{Const, Flags, Intrinsic, Signature, Type, Types};
use crate::source::{Diagnostic, Span};

const MEMSET: &str = "llvm.memset.p0.i32";

pub fn is_hint(name: &str) -> bool {
    ["llvm.dbg.", "llvm.lifetime.", "llvm.prefetch", "llvm.var.annotation"]
        .iter()
        .any(|prefix| name.starts_with(prefix))
        || matches!(name, "llvm.assume" | "llvm.donothing" | "llvm.sideeffect" | "llvm.experimental.noalias.scope.decl")
}

/// Whether `name` is one that the graph keeps, and not a variant such as `llvm.memcpy.element.unordered.atomic`.
pub fn is_kept(name: &str) -> bool {
    Intrinsic::from_name(name).is_some()
}

fn is_on_memory(name: &str) -> bool {
    matches!(Intrinsic::from_name(name), Some(Intrinsic::Memset | Intrinsic::Memcpy | Intrinsic::Memmove))
}

/// Before LLVM 7 the memory intrinsics took an alignment as the fourth of five arguments.
pub fn drop_old_alignment<T>(name: &str, arguments: &mut Vec<T>) {
    if arguments.len() == 5 && is_on_memory(name) {
        arguments.remove(3);
    }
}

/// LLVM fixes the types of its own functions, at a declaration as at a call.
pub fn check_signature(types: &Types, name: &str, signature: &Signature, span: Span) -> Parsed<()> {
    let checked = Intrinsic::from_name(name).map_or(Ok(()), |intrinsic| intrinsic.check(types, signature));
    checked.map_err(|rule| Diagnostic::at(span, format!("@{name} {rule}")))
}

pub fn check_volatility(name: &str, arguments: &[Operand]) -> Parsed<()> {
    match arguments {
        [_, _, _, flag] if is_on_memory(name) && flag.constant().and_then(Const::bits).is_none() => {
            Err(Diagnostic::at(flag.span, format!("the last argument of @{name} must be `true` or `false`")))
        }
        _ => Ok(()),
    }
}

/// The intrinsic that does the same as `name`, if that only asks for certain machine code.
pub fn plain_relative(name: Cow<'_, str>) -> Cow<'_, str> {
    if name.starts_with("llvm.memcpy.inline") || name.starts_with("llvm.memset.inline") {
        return name.replacen(".inline", "", 1).into();
    }
    if name == "llvm.debugtrap" { "llvm.trap".into() } else { name }
}

impl<'s> Parser<'s, '_, '_> {
    /// After `declare`, skips any intrinsic that the graph does not keep: its calls are judged, not its types.
    pub(super) fn skip_intrinsic_declaration(&mut self) -> Parsed<bool> {
        let ends_search =
            |&at: &usize| matches!(self.text_at(at).as_bytes(), b"" | b"declare" | b"define" | [b'@', ..]);
        let name_at = (self.at..).find(ends_search).expect("the file ends");
        if !self.text_at(name_at).strip_prefix('@').is_some_and(|name| name.starts_with("llvm.") && !is_kept(name)) {
            return Ok(false);
        }
        self.at = name_at;
        self.name(Kind::Global)?;
        self.skip_group("(")?;
        self.skip_function_attributes().map(|()| true)
    }

    /// Many compilers clear a local array by storing `zeroinitializer`. That needs no array as a value.
    pub(super) fn zero_fill(&mut self, address: Operand<'s>, ty: Type, flags: Flags) -> Meaning<'s> {
        let span = address.span;
        let callee = Operand::from_symbol(MEMSET, span);
        let length = Const::i32(self.editor.types().size(ty) as i32);
        let rest = [Const::zero(Type::I8), length, Const::bool(flags.contains(Flags::VOLATILE))];
        let arguments = std::iter::once(address).chain(rest.map(|it| Operand::from_constant(it, span))).collect();
        let call = self.call_instruction(memset_signature(), callee, arguments);
        (vec![call], Some("storing an array or struct of zeros is `llvm.memset`"))
    }
}

fn memset_signature() -> Signature {
    let params = [Type::PTR, Type::I8, Type::I32, Type::I1].map(Into::into).into();
    Signature { extras: Vec::new(), result: Type::VOID.into(), params, variadic: false }
}
