//! A parsed module. Types and plain constants are already the graph's, but names are not yet resolved.

use std::borrow::Cow;

use smallvec::SmallVec;

use super::debug::{DebugInfo, MetadataId};
use super::dialect::Liberties;
use super::numbering::Body;
use crate::ir::{Const, Detail, Flags, Op, OpaqueLine, Type};
use crate::source::{Diagnostic, Span};

pub struct Module<'s> {
    pub symbols: Vec<Symbol<'s>>,
    pub liberties: Liberties,
    /// Why each opaque line is not understood.
    pub unread: Vec<Diagnostic>,
    pub unread_symbols: Vec<UnreadSymbol<'s>>,
    pub debug: DebugInfo,
    /// It has the `!llvm.ident` with which a C compiler signs its work.
    pub is_from_c: bool,
}

/// A line of the top level that uses what is not supported. It gets no node, and any line that names it is opaque.
pub struct UnreadSymbol<'s> {
    pub name: Option<Cow<'s, str>>,
    pub line: OpaqueLine,
}

/// A name without its sigil, quotes or escapes.
#[derive(Clone, Debug)]
pub struct Name<'s> {
    pub text: Cow<'s, str>,
    pub span: Span,
}

/// A global or a function.
pub struct Symbol<'s> {
    pub name: Name<'s>,
    /// Of a function, only the header.
    pub span: Span,
    /// The type of a global's contents, or a function's signature.
    pub ty: Type,
    pub flags: Flags,
    pub kind: SymbolKind<'s>,
    pub location: Option<MetadataId>,
}

impl<'s> Symbol<'s> {
    /// A function of type `ty` that the input needs but does not declare.
    pub fn implied(name: Name<'s>, ty: Type) -> Symbol<'s> {
        Symbol { span: name.span, name, ty, flags: Flags::empty(), kind: SymbolKind::Implied, location: None }
    }
}

pub enum SymbolKind<'s> {
    Global {
        initialiser: Option<Operand<'s>>,
        align: Option<u64>,
    },
    /// Another name for an address.
    Alias(Operand<'s>),
    Declaration,
    /// A declaration that the input needs but does not write.
    Implied,
    Definition(Body<'s>),
}

pub enum Line<'s> {
    Label(Name<'s>),
    Statement(Statement<'s>),
}

/// The instructions that a statement means, and why they are not what it says, if they are not.
pub type Meaning<'s> = (Vec<Instruction<'s>>, Option<&'static str>);

/// An instruction of the input.
pub struct Statement<'s> {
    pub name: Option<Name<'s>>,
    pub span: Span,
    /// What it means in the graph: nearly always one instruction. The last gives the result.
    pub steps: Vec<Instruction<'s>>,
    /// Why the steps are not what was written, if they are not.
    pub translation: Option<&'static str>,
    /// A `move` makes a variable of its name, even if nothing else assigns that.
    pub is_move: bool,
    pub location: Option<MetadataId>,
}

impl<'s> Statement<'s> {
    pub fn new(name: Option<Name<'s>>, span: Span, (steps, translation): Meaning<'s>) -> Statement<'s> {
        Statement { name, span, steps, translation, is_move: false, location: None }
    }

    pub fn last_step(&self) -> &Instruction<'s> {
        self.steps.last().expect("a statement has a step")
    }
}

#[derive(Clone, Debug)]
pub struct Instruction<'s> {
    pub op: Op,
    pub ty: Type,
    pub detail: Detail,
    pub flags: Flags,
    pub align: Option<u64>,
    pub operands: SmallVec<[Operand<'s>; 2]>,
}

impl<'s> Instruction<'s> {
    pub fn new(op: Op, ty: Type, operands: impl IntoIterator<Item = Operand<'s>>) -> Self {
        let operands = operands.into_iter().collect();
        Instruction { op, ty, detail: Detail::None, flags: Flags::empty(), align: None, operands }
    }

    pub fn detail(self, detail: Detail) -> Self {
        Instruction { detail, ..self }
    }
}

#[derive(Clone, Debug)]
pub struct Operand<'s> {
    /// The type written beside it, which a name may turn out not to have.
    pub ty: Type,
    pub span: Span,
    pub term: Term<'s>,
}

#[derive(Clone, Debug)]
pub enum Term<'s> {
    Const(Const),
    Local(Cow<'s, str>),
    Address {
        symbol: Cow<'s, str>,
        offset: i64,
    },
    /// An array, vector or struct with an address or an expression somewhere in it.
    Aggregate(Vec<Operand<'s>>),
    /// A constant expression. None is left by the time that the graph is built.
    Expression(Box<Instruction<'s>>),
    /// The result of an earlier step of the same statement.
    Step(usize),
}

impl<'s> Operand<'s> {
    pub fn from_symbol(symbol: impl Into<Cow<'s, str>>, span: Span) -> Self {
        Operand { ty: Type::PTR, span, term: Term::Address { symbol: symbol.into(), offset: 0 } }
    }

    /// Calls `visit` with each global or function that a constant names.
    pub fn visit_symbols(&self, visit: &mut impl FnMut(&Cow<'s, str>)) {
        match &self.term {
            Term::Address { symbol, .. } => visit(symbol),
            Term::Aggregate(elements) => elements.iter().for_each(|element| element.visit_symbols(visit)),
            Term::Expression(expression) => expression.operands.iter().for_each(|it| it.visit_symbols(visit)),
            _ => {}
        }
    }

    pub fn from_constant(constant: Const, span: Span) -> Self {
        Operand { ty: constant.ty(), span, term: Term::Const(constant) }
    }

    pub fn local(&self) -> Option<&str> {
        match &self.term {
            Term::Local(name) => Some(name),
            _ => None,
        }
    }

    pub fn constant(&self) -> Option<Const> {
        match self.term {
            Term::Const(constant) => Some(constant),
            _ => None,
        }
    }
}
