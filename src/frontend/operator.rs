//! The binary operators that compute a number from two, and the instruction that each becomes.

use super::types::Arithmetic;
use crate::ir::{Detail, FloatPredicate, IntPredicate, Op, Type};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operator {
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
    ShiftLeft,
    ShiftRight,
    And,
    Or,
    Xor,
    Equal,
    NotEqual,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
}

impl Operator {
    pub fn of_token(text: &str) -> Option<Operator> {
        use Operator::*;
        Some(match text {
            "+" => Add,
            "-" => Subtract,
            "*" => Multiply,
            "/" => Divide,
            "%" => Remainder,
            "<<" => ShiftLeft,
            ">>" => ShiftRight,
            "&" => And,
            "|" => Or,
            "^" => Xor,
            "==" => Equal,
            "!=" => NotEqual,
            "<" => Less,
            "<=" => LessOrEqual,
            ">" => Greater,
            ">=" => GreaterOrEqual,
            _ => return None,
        })
    }

    /// The `+` of `+=`.
    pub fn of_assignment(text: &str) -> Option<Operator> {
        Operator::of_token(text.strip_suffix('=')?).filter(|operator| !operator.compares())
    }

    pub fn compares(self) -> bool {
        use Operator::*;
        matches!(self, Equal | NotEqual | Less | LessOrEqual | Greater | GreaterOrEqual)
    }

    pub fn shifts(self) -> bool {
        matches!(self, Operator::ShiftLeft | Operator::ShiftRight)
    }

    pub fn needs_integers(self) -> bool {
        self.shifts() || matches!(self, Operator::Remainder | Operator::And | Operator::Or | Operator::Xor)
    }

    /// The opcode, predicate and result type for operands of type `ty`.
    pub fn instruction(self, ty: Arithmetic) -> (Op, Detail, Type) {
        use {FloatPredicate as F, IntPredicate as I, Operator::*};
        let integer = |signed, unsigned| (if ty.is_signed() { signed } else { unsigned }, Detail::None, ty.ir());
        let any =
            |signed, unsigned, float| if ty.is_integer() { integer(signed, unsigned) } else { integer(float, float) };
        let compare = |signed, unsigned, float| match ty {
            _ if ty.is_signed() => (Op::ICmp, Detail::IntCompare(signed), Type::I1),
            _ if ty.is_integer() => (Op::ICmp, Detail::IntCompare(unsigned), Type::I1),
            _ => (Op::FCmp, Detail::FloatCompare(float), Type::I1),
        };
        match self {
            Add => any(Op::Add, Op::Add, Op::FAdd),
            Subtract => any(Op::Sub, Op::Sub, Op::FSub),
            Multiply => any(Op::Mul, Op::Mul, Op::FMul),
            Divide => any(Op::SDiv, Op::UDiv, Op::FDiv),
            Remainder => integer(Op::SRem, Op::URem),
            ShiftLeft => integer(Op::Shl, Op::Shl),
            ShiftRight => integer(Op::AShr, Op::LShr),
            And => integer(Op::And, Op::And),
            Or => integer(Op::Or, Op::Or),
            Xor => integer(Op::Xor, Op::Xor),
            Equal => compare(I::Eq, I::Eq, F::Oeq),
            // `!=` alone is true of a NaN.
            NotEqual => compare(I::Ne, I::Ne, F::Une),
            Less => compare(I::Slt, I::Ult, F::Olt),
            LessOrEqual => compare(I::Sle, I::Ule, F::Ole),
            Greater => compare(I::Sgt, I::Ugt, F::Ogt),
            GreaterOrEqual => compare(I::Sge, I::Uge, F::Oge),
        }
    }

    /// The name that clang gives the result.
    pub fn result_name(self) -> &'static str {
        use Operator::*;
        match self {
            Add => "add",
            Subtract => "sub",
            Multiply => "mul",
            Divide => "div",
            Remainder => "rem",
            ShiftLeft => "shl",
            ShiftRight => "shr",
            And => "and",
            Or => "or",
            Xor => "xor",
            Equal | NotEqual | Less | LessOrEqual | Greater | GreaterOrEqual => "cmp",
        }
    }
}
