//! The words and metadata around a symbol, parameter or instruction. Each is kept, skipped or refused.
//!
//! A word is skipped only if it is listed as a hint: a promise or a wish that the program means the same without.

use super::{Parsed, Parser, unsupported};
use crate::ir::read::dialect::Liberty;
use crate::ir::read::lexer::Kind;
use crate::ir::read::lexer::unescape;
use crate::ir::{Extension, Flags, Op, Param, Passing, Signature, Type};
use crate::source::{Diagnostic, Span};

#[rustfmt::skip]
const LINKAGE_HINTS: &[&str] = &[
    "ccc", "arm_aapcs_vfpcc", "default", "dso_local", "dso_preemptable", "hidden", 
    "local_unnamed_addr", "protected", "unnamed_addr",
];

/// Conventions that an optimiser picks when it sees both the function and all its calls.
const PRIVATE_CONVENTIONS: &[&str] = &["coldcc", "fastcc"];

#[rustfmt::skip]
const PARAMETER_HINTS: &[&str] = &[
    "alignstack", "allocalign", "allocptr", "captures", "dead_on_return", "dead_on_unwind", "dereferenceable",
    "dereferenceable_or_null", "immarg", "initializes", "noalias", "nocapture", "nofpclass", "nofree", "nonnull",
    "noundef", "range", "readnone", "readonly", "returned", "writable", "writeonly",
];

#[rustfmt::skip]
const FUNCTION_HINTS: &[&str] = &[
    "allockind", "allocsize", "alwaysinline", "argmemonly", "builtin", "cold", "comdat", "convergent", "hot",
    "inaccessiblemem_or_argmemonly", "inaccessiblememonly", "inlinehint", "local_unnamed_addr", "memory", "minsize",
    "mustprogress", "nobuiltin", "nocallback", "noduplicate", "nofree", "noinline", "nomerge", "nonlazybind",
    "norecurse", "noredzone", "noreturn", "nosync", "nounwind", "optnone", "optsize", "readnone", "readonly",
    "speculatable", "ssp", "sspreq", "sspstrong", "unnamed_addr", "uwtable", "willreturn", "writeonly",
];

/// Whether `word` is an attribute that may be skipped.
pub fn is_hint(word: &str) -> bool {
    PARAMETER_HINTS.contains(&word) || FUNCTION_HINTS.contains(&word)
}

const FAST_MATH: &[&str] = &["afn", "arcp", "contract", "fast", "ninf", "nnan", "nsz", "reassoc"];

#[rustfmt::skip]
const REFUSED: &[&str] = &[
    "addrspace", "alignstack", "appending", "atomic", "byref", "dllexport", "dllimport",
    "elementtype", "extern_weak", "externally_initialized", "gc", "ifunc", "inalloca", "inreg", "musttail",
    "naked", "nest", "partition", "preallocated", "prefix", "prologue", "returns_twice", 
    "strictfp", "swiftasync", "swifterror", "swiftself", 
];

/// The linker runs what these sections hold.
const STARTUP_SECTIONS: &[&str] = &[".ctors", ".dtors", ".fini", ".init", ".preinit", "__DATA,__mod_"];

#[derive(Clone, Copy, Default)]
pub struct Linkage {
    pub flags: Flags,
    /// The symbol is defined in another module.
    pub is_external: bool,
    /// What follows is only a copy of that other definition.
    pub is_copy: bool,
    pub thread_local: Option<Span>,
    /// Where `arm_aapcscc` asks for floats to be passed in core registers.
    pub soft_float: Option<Span>,
}

impl Parser<'_, '_, '_> {
    /// The words between `=`, `define`, `declare` or `call` and what they introduce.
    pub(super) fn linkage(&mut self, is_declaration: bool) -> Parsed<Linkage> {
        let mut linkage = Linkage::default();
        loop {
            match self.text() {
                "internal" | "private" => linkage.flags |= Flags::INTERNAL,
                "weak" | "weak_odr" | "linkonce" | "linkonce_odr" | "common" => linkage.flags |= Flags::WEAK,
                "arm_aapcscc" => linkage.soft_float = Some(self.span()),
                "thread_local" => {
                    linkage.thread_local = Some(self.span());
                    self.skip_hint(&["thread_local"])?;
                    continue;
                }
                "external" => linkage.is_external = true,
                "available_externally" => linkage.is_copy = true,
                word if LINKAGE_HINTS.contains(&word) => {}
                word if PRIVATE_CONVENTIONS.contains(&word) && !is_declaration => {}
                word if self.kind() == Kind::Word && (word.ends_with("cc") || word.starts_with("cc")) => {
                    return Err(self.unsupported(format_args!("the calling convention `{word}`")));
                }
                _ => return self.refuse_listed_word().map(|()| linkage),
            }
            self.advance();
        }
    }

    /// `arm_aapcscc` differs from the usual convention only in where floats go, and not at all for variadic functions.
    pub(super) fn check_convention(&self, linkage: Linkage, signature: &Signature) -> Parsed<()> {
        let is_core = |param: &Param| param.ty.is_int() || [Type::PTR, Type::VOID].contains(&param.ty);
        let is_alike = signature.variadic || signature.params.iter().chain([&signature.result]).all(is_core);
        match linkage.soft_float {
            Some(span) if !is_alike => Err(unsupported(span, "the calling convention `arm_aapcscc`")),
            _ => Ok(()),
        }
    }

    /// A parameter's or an argument's type, then its attributes.
    pub(super) fn param(&mut self) -> Parsed<Param> {
        let start = self.span();
        let ty = self.sized_type()?;
        let param = self.parameter_attributes(ty)?;
        if param.passing != Passing::Value && ty != Type::PTR {
            return Err(Diagnostic::at(self.span_from(start), "only a pointer can be `byval` or `sret`"));
        }
        self.check_extension(param.ty, param.extension, start).map(|()| param)
    }

    /// A result's attributes, then its type. At a call that may be the type of the whole function.
    pub(super) fn result(&mut self) -> Parsed<Param> {
        let start = self.span();
        let (extension, ty) = (self.parameter_attributes(Type::VOID)?.extension, self.ty()?);
        let extended = self.editor.types().signature(ty).map_or(ty, |signature| signature.result.ty);
        self.check_extension(extended, extension, start).map(|()| Param { extension, ..ty.into() })
    }

    fn check_extension(&self, ty: Type, extension: Extension, start: Span) -> Parsed<()> {
        if extension == Extension::None || ty.is_int() {
            return Ok(());
        }
        Err(Diagnostic::at(self.span_from(start), "only an integer can be `signext` or `zeroext`"))
    }

    fn parameter_attributes(&mut self, ty: Type) -> Parsed<Param> {
        let (mut param, mut stated_align) = (Param::from(ty), None);
        loop {
            if self.eat("signext") {
                param.extension = Extension::Sign;
            } else if self.eat("zeroext") {
                param.extension = Extension::Zero;
            } else if self.eat("byval") {
                let ty = self.pointee()?;
                param.passing = Passing::ByVal { ty, align: self.editor.types().align(ty) };
            } else if self.eat("sret") {
                param.passing = Passing::StructReturn(self.pointee()?);
            } else if self.text() == "align" {
                stated_align = Some(self.alignment()?);
            } else if !self.skip_hint(PARAMETER_HINTS)? {
                break;
            }
        }
        if let (Passing::ByVal { align, .. }, Some(stated)) = (&mut param.passing, stated_align) {
            *align = stated;
        }
        self.refuse_listed_word().map(|()| param)
    }

    /// The `(%struct.s)` after `byval` or `sret`.
    fn pointee(&mut self) -> Parsed<Type> {
        self.expect("(")?;
        let ty = self.sized_type()?;
        self.expect(")").map(|()| ty)
    }

    /// What follows the closing parenthesis of a function or a call.
    pub(super) fn skip_function_attributes(&mut self) -> Parsed<()> {
        loop {
            if self.kind() == Kind::Hash && !self.is_at_debug_record() {
                self.advance();
            } else if self.text() == "section" {
                self.section()?;
            } else if !self.skip_hint(FUNCTION_HINTS)? {
                return self.refuse_listed_word();
            }
        }
    }

    fn section(&mut self) -> Parsed<()> {
        self.advance();
        let (span, quoted) = (self.span(), self.text());
        self.expect_kind(Kind::String, "a section's name")?;
        let name = unescape(quoted);
        if STARTUP_SECTIONS.iter().any(|prefix| name.starts_with(prefix.as_bytes())) {
            return Err(Diagnostic::at(span, "this `section` is not supported, and the whole program depends on it"));
        }
        if name != b"llvm.metadata" {
            self.liberties.push((Liberty::Section, span));
        }
        Ok(())
    }

    /// Skips one of `hints` with its arguments, an `align`, or a `"key"="value"`.
    fn skip_hint(&mut self, hints: &[&str]) -> Parsed<bool> {
        if self.text() == "align" {
            self.alignment()?;
        } else if self.eat_kind(Kind::String) {
            if self.eat("=") {
                self.expect_kind(Kind::String, "a string")?;
            }
        } else if hints.contains(&self.text()) {
            self.advance();
            if self.text() == "(" {
                self.skip_group("(")?;
            }
        } else {
            return Ok(false);
        }
        Ok(true)
    }

    pub(super) fn refuse_listed_word(&self) -> Parsed<()> {
        match self.text() {
            word if REFUSED.contains(&word) => Err(self.unsupported(format_args!("`{word}`"))),
            _ => Ok(()),
        }
    }

    /// The words after an opcode.
    pub(super) fn instruction_flags(&mut self, op: Op) -> Flags {
        let mut flags = Flags::empty();
        loop {
            flags |= match (self.text(), op) {
                ("nuw", Op::Add | Op::Sub | Op::Mul | Op::Shl | Op::Trunc | Op::GetElementPtr) => Flags::NUW,
                ("nsw", Op::Add | Op::Sub | Op::Mul | Op::Shl | Op::Trunc) => Flags::NSW,
                ("exact", Op::SDiv | Op::UDiv | Op::LShr | Op::AShr) => Flags::EXACT,
                ("inbounds", Op::GetElementPtr) => Flags::INBOUNDS,
                ("volatile", Op::Load | Op::Store) => Flags::VOLATILE,
                ("nusw", Op::GetElementPtr) | ("disjoint", Op::Or) | ("samesign", Op::ICmp) => Flags::empty(),
                ("nneg", Op::ZExt | Op::UiToFp) => Flags::empty(),
                (word, _) if FAST_MATH.contains(&word) && !op.is_int_binary() => Flags::empty(),
                _ => return flags,
            };
            self.advance();
        }
    }

    /// The `, align 4, !dbg !7` that ends a global or an instruction. Returns the alignment.
    pub(super) fn trailer(&mut self) -> Parsed<Option<u64>> {
        let mut align = None;
        while self.eat(",") {
            if self.text() == "align" {
                align = Some(self.alignment()?);
            } else if self.kind() == Kind::Metadata {
                self.attachment()?;
            } else if self.text() == "section" {
                self.section()?;
            } else if !self.skip_hint(&["comdat", "no_sanitize_address", "no_sanitize_hwaddress"])? {
                self.refuse_listed_word()?;
                return Err(self.expected("`align` or metadata"));
            }
        }
        Ok(align)
    }

    /// Whether a comma comes next that starts no `trailer`.
    pub(super) fn has_more_operands(&self) -> bool {
        self.text() == "," && !matches!(self.text_at(self.at + 1).as_bytes(), b"align" | b"addrspace" | [b'!', ..])
    }

    fn alignment(&mut self) -> Parsed<u64> {
        self.expect("align")?;
        let is_valid = |bytes: &u64| bytes.is_power_of_two() && *bytes <= 1 << 32;
        self.word("a power of two", |word| word.parse().ok().filter(is_valid))
    }
}
