//! Variable arguments, which `printf` and `scanf` take one by one, by the types that their formats ask for.

use super::Argument;
use crate::interp::Stop;
use crate::interp::memory::Memory;
use crate::interp::varargs::VaList;
use crate::ir::Type;

pub trait Variadics {
    /// `ty` is `i32`, `i64`, `double` or `ptr`.
    fn next(&mut self, memory: &Memory, ty: Type) -> Result<u64, Missing>;
}

pub enum Missing {
    NoneLeft,
    OtherType,
    Stopped(Stop),
}

/// Those of a call in IR, whose types can be checked.
pub struct Typed<'a> {
    pub arguments: &'a [Argument],
    pub pointer_bits: u32,
}

impl Variadics for Typed<'_> {
    fn next(&mut self, _: &Memory, ty: Type) -> Result<u64, Missing> {
        let argument = self.arguments.split_off_first().ok_or(Missing::NoneLeft)?;
        let plain = |ty| if ty == Type::PTR { Type::int(self.pointer_bits) } else { ty };
        match (plain(argument.ty), plain(ty)) {
            (given, wanted) if given == wanted => Ok(argument.bits),
            // Where each takes a whole register, `printf("%d", sizeof x)` works.
            (Type::I64, Type::I32) if self.pointer_bits == 64 => Ok(argument.bits),
            _ => Err(Missing::OtherType),
        }
    }
}

impl Variadics for VaList {
    fn next(&mut self, memory: &Memory, ty: Type) -> Result<u64, Missing> {
        VaList::next(self, memory, ty).map_err(Missing::Stopped)
    }
}
