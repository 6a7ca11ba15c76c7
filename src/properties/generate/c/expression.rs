//! Expressions with no effects. What could overflow is computed unsigned, or from operands too narrow to.

use super::{FLOATS, Field, INTEGERS, Type, Writer};
use crate::properties::generate::{integer, pick};

impl Writer<'_> {
    /// An expression that can be assigned to a `ty`.
    pub(super) fn value(&mut self, ty: Type, depth: usize) -> String {
        match ty {
            _ if ty.is_float() => self.float(depth),
            Type::Number(_) => self.integer(depth),
            Type::Struct(_) => match [0, 1].map(|_| self.place(|it| it.ty == ty).filter(|_| self.rng.u8(..4) > 0)) {
                [Some(one), Some(other)] => format!("({} ? {} : {})", self.condition(0), one.text, other.text),
                [Some(one), None] => one.text,
                _ => format!("({}){}", ty.name(), self.braces(ty, &mut |writer, ty| writer.value(ty, 0))),
            },
        }
    }

    pub(super) fn constant(&mut self, ty: Type) -> String {
        self.braces(ty, &mut |writer, ty| match ty.is_float() {
            true => {
                pick(writer.rng, &["0.0", "-1.0", "0.1", "2.5f", "31.0", "1e30", "0x1p-140", "16777217.0"]).to_owned()
            }
            false if writer.rng.u8(..4) > 0 => format!("({})", integer(writer.rng).max(-i32::MAX)),
            false => format!("{:#x}ull", (integer(writer.rng) as u64) << 32 | u64::from(integer(writer.rng) as u32)),
        })
    }

    /// An initialiser, with `number` for each number. It may leave the last members to be zero.
    fn braces(&mut self, ty: Type, number: &mut dyn FnMut(&mut Self, Type) -> String) -> String {
        let Type::Struct(index) = ty else { return number(self, ty) };
        let fields = self.structs[index].clone().into_iter().take(self.rng.usize(1..8));
        let members = fields.map(|field| match field {
            Field::Plain(ty) | Field::Bits(ty, _) => self.braces(ty, number),
            Field::Array(ty, _) => format!("{{{}}}", number(self, ty)),
        });
        format!("{{{}}}", members.collect::<Vec<_>>().join(", "))
    }

    pub(super) fn condition(&mut self, depth: usize) -> String {
        let relation = pick(self.rng, &["<", "<=", ">", ">=", "==", "!="]);
        match self.rng.u8(..8) {
            0..=2 if depth > 0 => {
                let operator = pick(self.rng, &["&&", "||"]);
                format!("({} {operator} {})", self.condition(depth - 1), self.condition(depth - 1))
            }
            3 => format!("({} {relation} {})", self.float(depth), self.float(0)),
            4 => format!("!({} & {})", self.integer(depth), 1 << self.rng.u8(..4)),
            _ => format!("({} {relation} {})", self.integer(depth), self.integer(0)),
        }
    }

    pub(super) fn integer(&mut self, depth: usize) -> String {
        let Some(below) = depth.checked_sub(1) else {
            return match self.rng.u8(..5) {
                0 => self.constant(Type::Number("int")),
                1 if !self.scope.counters.is_empty() => pick(self.rng, &self.scope.counters),
                _ => self.read(Type::is_integer),
            };
        };
        let (signed, unsigned, mask) = pick(self.rng, &[("int", "unsigned", 31), ("long long", "u64", 63)]);
        let (either, divide) = (pick(self.rng, &[signed, unsigned]), pick(self.rng, &["/", "%"]));
        let (ring, left) = (pick(self.rng, &["+", "-", "*"]), self.integer(below));
        let count = match self.rng.bool() {
            true => self.rng.u8(..=mask).to_string(),
            false => format!("({} & {mask})", self.integer(0)),
        };
        let result = match self.rng.u8(..15) {
            0 => format!("({either}){left} {divide} {}", pick(self.rng, &["2", "3", "-4", "7", "16", "5000000011"])),
            1 => format!("({either}){left} {divide} (({either}){} & ~1 | 2)", self.integer(below)),
            2 => format!("({unsigned}){left} << {count}"),
            3 => format!("({either}){left} >> {count}"),
            4 => format!("(short){left} {ring} (signed char){}", self.integer(below)),
            5 => format!("(long long)(int){left} {ring} (int){}", self.integer(below)),
            6 => format!("{} ? {left} : {}", self.condition(below), self.integer(below)),
            7 => self.condition(below),
            8 => format!("({signed})tame({})", self.float(below)),
            9 => format!("({unsigned})(tame({}) + 2e9)", self.float(below)),
            10 => format!("{}({unsigned}){left}", pick(self.rng, &["-", "~", "!"])),
            11 => format!("{left} {} {}", pick(self.rng, &["&", "|", "^"]), self.integer(below)),
            _ => format!("({unsigned}){left} {ring} ({unsigned}){}", self.integer(below)),
        };
        format!("(({})({result}))", if self.rng.bool() { either } else { pick(self.rng, &INTEGERS) })
    }

    pub(super) fn float(&mut self, depth: usize) -> String {
        let Some(below) = depth.checked_sub(1) else {
            return if self.rng.u8(..3) == 0 {
                self.constant(Type::Number("double"))
            } else {
                self.read(Type::is_float)
            };
        };
        let result = match self.rng.u8(..6) {
            0..=1 => self.integer(below),
            2 => format!("{} ? -({}) : {}", self.condition(below), self.float(below), self.float(below)),
            _ => format!("{} {} {}", self.float(below), pick(self.rng, &["+", "-", "*", "/"]), self.float(below)),
        };
        format!("(({})({result}))", pick(self.rng, &FLOATS))
    }

    /// Compilers disagree on the type of a wide bit-field, so it is converted at once.
    fn read(&mut self, is_wanted: fn(Type) -> bool) -> String {
        let place = self.place(|it| is_wanted(it.ty)).expect("there is a global of each kind");
        if place.ty == Type::Number("long long") { format!("((long long){})", place.text) } else { place.text }
    }
}
