//! A function's C prototype, which says enough to find its arguments in registers and to check a call in IR.

use crate::ir::Type;

pub struct Prototype {
    pub text: String,
    pub name: String,
    pub result: CType,
    pub parameters: Vec<CType>,
    pub is_variadic: bool,
}

/// Signed and unsigned types are passed alike.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CType {
    Void,
    Int,
    /// An `int` of which only the low byte counts, so that IR may well declare it narrower.
    Char,
    /// As wide as a pointer.
    Long,
    /// A `long` that IR may declare at any width, as `llvm.memcpy` does.
    Size,
    LongLong,
    Float,
    /// Also `long double`. Where that is wider, its IR type is another and the call does not match.
    Double,
    /// Also `va_list`, which takes one word.
    Pointer,
    /// `div_t` or a relative. ARM's callers pass its address before the arguments.
    Quotient,
}

impl Prototype {
    /// `text` has the form `char *strchr(const char *, int)`, with a `typedef` for a pointer to a function.
    pub fn parse(text: String) -> Prototype {
        let (head, list) = text.trim_end_matches(')').split_once('(').expect("a prototype has parameters");
        let (result, name) = head.split_at(head.rfind([' ', '*']).expect("a prototype has a result") + 1);
        let parameters = list.split(", ").filter(|&it| it != "void" && it != "...").map(CType::parse).collect();
        let (name, result, is_variadic) = (name.to_owned(), CType::parse(result), list.ends_with("..."));
        Prototype { text, name, result, parameters, is_variadic }
    }

    /// Whether the first argument is not a parameter, but where the result is to go.
    pub fn returns_in_memory(&self, pointer_bits: u32) -> bool {
        self.result == CType::Quotient && pointer_bits == 32
    }

    /// Whether real code that called it so would work. Further arguments do no harm, nor does taking the `int` that
    /// C gives to an undeclared function.
    pub fn accepts(&self, mut arguments: impl Iterator<Item = Type>, result: Type, pointer_bits: u32) -> bool {
        let hidden = self.returns_in_memory(pointer_bits).then_some(&CType::Pointer);
        let mut parameters = hidden.into_iter().chain(&self.parameters);
        parameters.all(|parameter| arguments.next().is_some_and(|ty| parameter.admits(ty, pointer_bits)))
            && (result == Type::VOID || self.result.admits(result, pointer_bits) || self.returns_pair(pointer_bits))
    }

    /// Whether the result takes two registers of 64 bits, which `ldiv` refuses to fill.
    fn returns_pair(&self, pointer_bits: u32) -> bool {
        self.result == CType::Quotient && pointer_bits == 64 && self.parameters[0] != CType::Int
    }
}

impl CType {
    fn parse(text: &str) -> CType {
        match text.trim().trim_start_matches("unsigned ") {
            "void" => CType::Void,
            "int" | "wchar_t" | "wint_t" | "clockid_t" => CType::Int,
            "byte" => CType::Char,
            "long" | "time_t" | "clock_t" | "ssize_t" => CType::Long,
            "size_t" => CType::Size,
            "long long" => CType::LongLong,
            "float" => CType::Float,
            "double" | "long double" => CType::Double,
            "div_t" | "ldiv_t" | "lldiv_t" => CType::Quotient,
            "va_list" | "comparison_t" | "handler_t" => CType::Pointer,
            pointer if pointer.ends_with('*') => CType::Pointer,
            other => unreachable!("no prototype has the type `{other}`"),
        }
    }

    pub fn bits(self, pointer_bits: u32) -> u32 {
        match self {
            CType::Void | CType::Int | CType::Char | CType::Float => 32,
            CType::Long | CType::Size | CType::Pointer => pointer_bits,
            CType::LongLong | CType::Double | CType::Quotient => 64,
        }
    }

    pub fn admits(self, ty: Type, pointer_bits: u32) -> bool {
        match self {
            CType::Char => matches!(ty, Type::I8 | Type::I16 | Type::I32),
            CType::Size => ty.is_int(),
            CType::Float => ty == Type::FLOAT,
            CType::Double => ty == Type::DOUBLE,
            _ => Some(self.bits(pointer_bits)) == if ty == Type::PTR { Some(pointer_bits) } else { ty.int_bits() },
        }
    }
}
