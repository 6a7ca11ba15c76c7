//! A checked program: names are resolved, constants folded, and every conversion and read of memory is spelled out.

use std::rc::Rc;

use cranelift_entity::{PrimaryMap, entity_impl};

use super::operator::Operator;
use super::types::{Arithmetic, BitField, CType, FunctionType, POINTER_BYTES, Records};
use crate::ir::{Const, Intrinsic, Type};
use crate::source::Span;

#[derive(Default)]
pub struct Program<'s> {
    pub variables: PrimaryMap<VariableId, Variable<'s>>,
    pub functions: PrimaryMap<FunctionId, Function<'s>>,
    pub labels: PrimaryMap<LabelId, Label<'s>>,
    /// In source order.
    pub definitions: Vec<Definition>,
    pub records: Records,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct VariableId(u32);
entity_impl!(VariableId);

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct FunctionId(u32);
entity_impl!(FunctionId);

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct LabelId(u32);
entity_impl!(LabelId);

/// Whatever has an address.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Entity {
    Variable(VariableId),
    Function(FunctionId),
}

pub struct Variable<'s> {
    /// The linker's, where an `asm` label gives another.
    pub name: &'s str,
    pub span: Span,
    pub ty: CType,
    pub storage: Storage,
    /// What it starts as, where that is known at compile time and is not on the stack to be changed.
    pub contents: Option<Vec<Element<Known>>>,
    /// What `_Alignas` or the attribute `aligned` asks for.
    pub least_align: u64,
    /// A local needs memory though its value is known; or a global is part of the module.
    pub is_needed: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Storage {
    Stack,
    /// On the stack too, and a pointer, though it is written `int a[]`.
    ArrayParameter,
    /// On the stack, without a name in the source.
    Temporary,
    Global {
        is_static: bool,
        is_defined: bool,
    },
    StaticIn(FunctionId),
    StringLiteral,
    /// A compound literal outside any function.
    Literal,
}

/// One value of an initialiser. Those of an object are in the order of their places, and all else in it is zero.
#[derive(Clone)]
pub struct Element<T> {
    pub offset: u64,
    pub bits: Option<BitField>,
    pub value: T,
}

/// The elements of a range, `[0 ... 9] = f()`, share one expression, which is evaluated once.
pub type Initialiser = Vec<Element<Rc<Expr>>>;

/// A scalar that is known before the program starts.
#[derive(Clone, Copy)]
pub enum Known {
    Number(Const),
    /// So many bytes into a variable or function.
    Address(Entity, i64),
}

pub struct Function<'s> {
    /// The linker's, where an `asm` label gives another.
    pub name: &'s str,
    /// Its definition's head, or else its first declaration, or else its first call.
    pub span: Span,
    pub ty: Rc<FunctionType>,
    pub origin: Origin,
    pub is_static: bool,
    /// Every declaration says `inline` and none `extern`, so other files do not get its definition.
    pub is_only_inline: bool,
    /// It is part of the module.
    pub is_needed: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Origin {
    /// It is called with no declaration, and C89 takes it for `int f()`.
    Implicit,
    /// `int f();`, which in C leaves the parameters open.
    OpenDeclaration,
    /// A function of the C library that is known without its header.
    Library,
    RunTime,
    Prototype,
    Definition,
}

pub struct Definition {
    pub function: FunctionId,
    pub parameters: Vec<VariableId>,
    pub body: Statement,
}

/// Where a `goto` or a `switch` can go.
pub struct Label<'s> {
    pub name: &'s str,
    pub span: Span,
    /// How many variable-length arrays are in scope there.
    pub arrays: usize,
}

pub struct Statement {
    pub kind: StatementKind,
    pub span: Span,
    /// It holds a label, or declares what code at a later label needs, so it matters even if its start is not reached.
    pub has_entry: bool,
}

pub enum StatementKind {
    Block(Vec<Statement>),
    /// Of a variable on the stack.
    Declare(VariableId, Option<Initialiser>),
    /// Of a variable-length array, with how many of its fixed parts it has.
    DeclareArray(VariableId, Expr),
    Evaluate(Expr),
    /// An `if` and each of its `else if`s, then the last `else`.
    If(Vec<(Expr, Statement)>, Option<Box<Statement>>),
    Loop(Box<Loop>),
    Switch(Box<Switch>),
    Label(LabelId),
    Goto(LabelId),
    Break,
    Continue,
    Return(Option<Expr>),
}

pub struct Loop {
    pub kind: LoopKind,
    pub condition: Option<Expr>,
    /// The third part of a `for`.
    pub advance: Option<Expr>,
    pub body: Statement,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum LoopKind {
    While,
    Do,
    For,
}

pub struct Switch {
    pub value: Expr,
    pub cases: Vec<Case>,
    pub default: Option<LabelId>,
    pub body: Statement,
}

/// `case low ... high:`, where the two are mostly the same.
pub struct Case {
    pub low: i128,
    pub high: i128,
    pub label: LabelId,
}

pub struct Expr {
    pub kind: ExprKind,
    pub ty: CType,
    pub span: Span,
}

pub enum ExprKind {
    // These name a place in memory: they are what C calls lvalues, and function designators.
    Entity(Entity),
    Dereference(Box<Expr>),
    /// An element of an array that is a place, or of the one that a pointer points into.
    Index(Box<[Expr; 2]>),
    /// A field, by its number, of a struct or union. That may be a value, such as a call's result.
    Member(Box<Expr>, usize),
    CompoundLiteral(VariableId, Initialiser),

    /// A pointer that is a plain number, such as the null pointer, is an `i32` here.
    Constant(Const),
    /// The value in a place.
    Read(Box<Expr>),
    Address(Box<Expr>),
    /// The address of an array's first element.
    Decay(Box<Expr>),
    Convert(Box<Expr>),
    /// The bits of a float, as an integer.
    Reinterpret(Box<Expr>),
    Negate(Box<Expr>),
    Not(Box<Expr>),
    /// `a * b + c < d`: a first value, and the operations applied to it in turn. Being flat, it may be of any length.
    Chain(Box<Expr>, Vec<Operation>),
    /// A pointer, and by how many of its pointee's fixed parts it moves.
    Offset(Box<[Expr; 2]>),
    ComparePointers(Operator, Box<[Expr; 2]>),
    Logical(Logic, Vec<Expr>),
    /// The condition and the two values of `?:`.
    Conditional(Box<[Expr; 3]>),
    Comma(Vec<Expr>),
    /// A place and its new value.
    Assign(Box<[Expr; 2]>),
    /// `a += 2`, `++a` or `a++`. To a pointer, the operation adds an offset.
    Update {
        target: Box<Expr>,
        operation: Box<Operation>,
        gives_old_value: bool,
    },
    /// A pointer to the function, and the arguments.
    Call(Box<Expr>, Vec<Expr>),
    /// `({ ...; value; })`
    Statements(Vec<Statement>, Option<Box<Expr>>),
    Intrinsic(Intrinsic, Vec<Expr>),
    /// Whether arithmetic on two numbers overflows. Its result goes to where the third operand points.
    Overflows(Intrinsic, Box<[Expr; 3]>),
    /// `va_arg`, given the address of the list.
    NextArgument(Box<Expr>),
    /// `alloca` of so many bytes.
    Allocate(Box<Expr>),
    Unreachable,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Logic {
    And,
    Or,
}

/// A binary operator with its right operand.
pub struct Operation {
    pub operator: Operator,
    /// The type of `right`, to which the left operand is converted.
    pub ty: Arithmetic,
    pub right: Expr,
    /// Covers both operands.
    pub span: Span,
}

impl<'s> Variable<'s> {
    pub fn new(name: &'s str, span: Span, ty: CType, storage: Storage) -> Self {
        Variable { name, span, ty, storage, contents: None, least_align: 1, is_needed: false }
    }

    pub fn is_on_stack(&self) -> bool {
        matches!(self.storage, Storage::Stack | Storage::ArrayParameter | Storage::Temporary)
    }

    pub fn never_changes(&self) -> bool {
        self.storage == Storage::StringLiteral || (self.ty.is_const() && !self.ty.is_volatile())
    }

    pub fn align(&self) -> u64 {
        self.ty.align().max(self.least_align)
    }
}

impl<T> Element<T> {
    pub fn first_bit(&self) -> u64 {
        8 * self.offset + self.bits.map_or(0, |bits| u64::from(bits.shift))
    }
}

impl Statement {
    pub fn new(kind: StatementKind, span: Span) -> Statement {
        let has_entry = match &kind {
            StatementKind::Label(_) | StatementKind::DeclareArray(..) => true,
            StatementKind::Block(statements) => statements.iter().any(|it| it.has_entry),
            StatementKind::If(arms, last) => {
                arms.iter().map(|arm| &arm.1).chain(last.as_deref()).any(|it| it.has_entry)
            }
            StatementKind::Loop(repeated) => repeated.body.has_entry,
            StatementKind::Switch(switch) => switch.body.has_entry,
            _ => false,
        };
        Statement { kind, span, has_entry }
    }

    pub fn evaluating(expression: Expr) -> Statement {
        let span = expression.span;
        Statement::new(StatementKind::Evaluate(expression), span)
    }
}

impl Expr {
    pub fn new(kind: ExprKind, ty: impl Into<CType>, span: Span) -> Expr {
        Expr { kind, ty: ty.into(), span }
    }

    pub fn constant(&self) -> Option<Const> {
        match self.kind {
            ExprKind::Constant(constant) => Some(constant),
            _ => None,
        }
    }

    pub fn is_place(&self) -> bool {
        use ExprKind::*;
        matches!(self.kind, Entity(_) | Dereference(_) | Index(_) | Member(..) | CompoundLiteral(..))
    }

    pub fn bit_field(&self) -> Option<BitField> {
        let ExprKind::Member(record, field) = &self.kind else { return None };
        record.ty.layout()?.fields[*field].bits
    }
}

impl Operation {
    pub fn result_type(&self) -> Arithmetic {
        if self.operator.compares() { Arithmetic::Int } else { self.ty }
    }
}

impl Known {
    pub fn bytes(self) -> u64 {
        match self {
            Known::Number(number) if number.ty() == Type::DOUBLE => 8,
            Known::Number(number) => number.ty().int_bits().map_or(4, |bits| u64::from(bits / 8)),
            Known::Address(..) => POINTER_BYTES,
        }
    }
}
