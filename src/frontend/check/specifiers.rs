//! What the words before a declarator say: `static const unsigned long`, and attributes.

use super::{Checked, Checker, Failure, Symbol, fail};
use crate::frontend::attributes::{ALIGNED, PACKED};
use crate::frontend::lexer::{Token, TokenKind};
use crate::frontend::syntax::{Kind, Node};
use crate::frontend::types::{Arithmetic, CType, Form, Member, Packing, Qualifiers};

/// What `aligned` means with no number: the most that any type needs.
const GREATEST_NATURAL_ALIGN: u64 = 8;
const MAX_ALIGN: i128 = 1 << 28;

pub struct Specifiers {
    pub ty: CType,
    pub class: Option<Class>,
    pub is_inline: bool,
    pub is_thread_local: bool,
    /// `__auto_type`: the initialiser gives the type.
    pub is_inferred: bool,
    pub packing: Packing,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Class {
    Automatic,
    Static,
    Extern,
    Typedef,
}

impl<'s> Checker<'s> {
    /// Reads those that `parent` starts with.
    pub(super) fn specifiers(&mut self, parent: Node<'s>) -> Checked<Specifiers> {
        let [run] = parent.parts();
        let (mut words, mut types, mut classes) = (Vec::new(), Vec::new(), Vec::new());
        let (mut qualifiers, mut packing) = (Qualifiers::empty(), Packing::default());
        let (mut is_inline, mut is_thread_local, mut is_inferred) = (false, false, false);
        let mut at = run.start();
        while at < run.end() {
            let token = self.tree.tokens()[at];
            at += 1;
            match token.text {
                _ if token.kind == TokenKind::Name => types.extend(self.typedef(token, parent)?),
                "auto" | "register" => classes.push(Class::Automatic),
                "static" => classes.push(Class::Static),
                "extern" => classes.push(Class::Extern),
                "typedef" => classes.push(Class::Typedef),
                "inline" => is_inline = true,
                "_Thread_local" => is_thread_local = true,
                "__auto_type" => is_inferred = true,
                "_Noreturn" => {}
                "struct" | "union" | "enum" => types.push(self.nested(run, |checker| checker.tagged(token, &mut at))?),
                "__builtin_va_list" => types.push(self.va_list()),
                "__typeof__" => {
                    let operand = self.piece_operand(&mut at)?;
                    types.push(self.nested(run, |checker| checker.type_of(operand))?);
                }
                PACKED | ALIGNED | "_Alignas" => {
                    at -= 1;
                    self.attributes(&mut at, &mut packing)?;
                }
                word => match qualifier(word) {
                    Some(qualifier) => qualifiers |= qualifier,
                    None => words.push(word),
                },
            }
        }
        words.sort_unstable();
        let ty = match (types.pop(), words.is_empty()) {
            (None, true) if self.is_sysy() => return fail(run.span(), "this declaration needs a type, such as `int`"),
            (None, _) => named_type(&words),
            (ty, true) if types.is_empty() => ty,
            _ => None,
        };
        let Some(ty) = ty.filter(|_| classes.len() <= 1) else {
            return fail(run.span(), "these words do not make a type together");
        };
        Ok(Specifiers {
            ty: ty.qualified(qualifiers),
            class: classes.pop(),
            is_inline,
            is_thread_local,
            is_inferred,
            packing,
        })
    }

    /// `None` for the name in `main() {}` or in an old-style list of parameters, before which `int` is implied.
    fn typedef(&self, name: Token, parent: Node) -> Checked<Option<CType>> {
        let [run] = parent.parts();
        match self.scopes.find(name.text) {
            _ if parent.children().nth(1).is_some_and(|declarator| declarator.start() == run.start()) => Ok(None),
            Some(Symbol::Typedef(ty, _)) => Ok(Some(ty.clone())),
            Some(Symbol::Broken) => Err(Failure::Silent),
            _ => fail(name.span, format!("`{}` is not a type", name.text)),
        }
    }

    /// Reads the qualifiers and attributes after a `*` or a `[`, from token `at` on.
    pub(super) fn qualifiers_from(&mut self, mut at: usize, packing: &mut Packing) -> Checked<Qualifiers> {
        let mut qualifiers = Qualifiers::empty();
        while let Some(found) =
            Some(self.tree.tokens()[at]).filter(Token::is_reserved).and_then(|it| qualifier(it.text))
        {
            (qualifiers, at) = (qualifiers | found, at + 1);
        }
        self.attributes(&mut at, packing)?;
        Ok(qualifiers)
    }

    /// Reads any that start at token `at`, and moves past them.
    pub(super) fn attributes(&mut self, at: &mut usize, packing: &mut Packing) -> Checked<()> {
        while let Some(word @ (PACKED | ALIGNED | "_Alignas")) = self.tree.tokens().get(*at).map(|token| token.text) {
            *at += 1;
            let align = match word {
                PACKED => None,
                _ if self.tree.piece_at(*at).is_none() => Some(GREATEST_NATURAL_ALIGN),
                _ => self.alignment(at)?,
            };
            packing.is_packed |= word == PACKED;
            packing.least_align = packing.least_align.max(align);
        }
        Ok(())
    }

    fn alignment(&mut self, at: &mut usize) -> Checked<Option<u64>> {
        let operand = self.piece_operand(at)?;
        if operand.kind() == Kind::TypeOperand {
            return Ok(Some(self.nested(operand, |checker| checker.type_of(operand))?.align()));
        }
        match self.integer_constant(operand, "an alignment")? {
            0 => Ok(None),
            align @ 1..=MAX_ALIGN if align.count_ones() == 1 => Ok(Some(align as u64)),
            _ => fail(operand.span(), format!("an alignment must be a power of two, up to {MAX_ALIGN}")),
        }
    }

    /// What is in the parentheses that start at token `at`, which moves past them.
    fn piece_operand(&self, at: &mut usize) -> Checked<Node<'s>> {
        let Some(piece) = self.tree.piece_at(*at) else { return fail(self.tree.tokens()[*at].span, "expected `(`") };
        *at = piece.end();
        Ok(piece.parts::<1>()[0])
    }

    /// The AAPCS makes it `struct __va_list { void *__ap; }`.
    pub(super) fn va_list(&mut self) -> CType {
        let record = self.va_list.get_or_insert_with(|| {
            let record = self.program.records.declare(false, Some("__va_list"));
            let next = Member {
                name: Some("__ap".into()),
                ty: CType::VOID.pointer(),
                width: None,
                packing: Packing::default(),
            };
            record.define(vec![next], Packing::default(), None);
            record
        });
        Form::Record(record.clone()).into()
    }
}

fn qualifier(word: &str) -> Option<Qualifiers> {
    match word {
        "const" => Some(Qualifiers::CONST),
        "volatile" => Some(Qualifiers::VOLATILE),
        "restrict" => Some(Qualifiers::RESTRICT),
        _ => None,
    }
}

/// `words` are in alphabetical order. None at all mean `int`, as in C89.
fn named_type(words: &[&str]) -> Option<CType> {
    use Arithmetic::*;
    let (sign, size) = match words {
        ["void"] => return Some(CType::VOID),
        ["_Bool"] => return Some(Bool.into()),
        ["float"] => return Some(Float.into()),
        ["double"] => return Some(Double.into()),
        ["double", "long"] => return Some(LongDouble.into()),
        ["char"] => return Some(Char.into()),
        [size @ .., sign @ ("signed" | "unsigned")] => (*sign, size),
        size => ("signed", size),
    };
    let (signed, unsigned) = match size {
        ["char"] => (SignedChar, UnsignedChar),
        ["short"] | ["int", "short"] => (Short, UnsignedShort),
        [] | ["int"] => (Int, Unsigned),
        ["long"] | ["int", "long"] => (Long, UnsignedLong),
        ["long", "long"] | ["int", "long", "long"] => (LongLong, UnsignedLongLong),
        _ => return None,
    };
    Some(if sign == "signed" { signed } else { unsigned }.into())
}
