//! C programs: every width of integer, doubles, structs by value, unions, bit-fields, pointers, `switch`, `goto`,
//! variable arguments, pointers to functions, and arrays of variable length.
//!
//! They are well defined by construction. Expressions have no effects, so their order cannot matter; every object is
//! initialised; a pointer is to something that outlives it; and a function calls only earlier ones.

mod expression;
mod statement;

use fastrand::Rng;

use super::pick;
use crate::properties::Program;

/// `tame` makes a double safe to convert. `mix` takes arguments of the kinds that its string names.
const PRELUDE: &str = r#"#include <stdarg.h>
#include <stdio.h>
typedef unsigned long long u64;
union pun { u64 whole; unsigned words[2]; short halves[4]; unsigned char bytes[8]; };
struct pair { char tag; long long value; };
static double tame(double x) { return x > -1e9 && x < 1e9 ? x : 0.5; }
static void note(u64 x) { printf("%llx\n", x); }
static u64 mix(const char *kinds, ...) {
  va_list rest;
  u64 sum = 0;
  va_start(rest, kinds);
  for (; *kinds; kinds++, sum *= 3) {
    if (*kinds == 'i') sum += va_arg(rest, int);
    if (*kinds == 'q') sum += va_arg(rest, u64);
    if (*kinds == 'd') sum += (long long)(va_arg(rest, double) * 64);
    if (*kinds == 's') { struct pair it = va_arg(rest, struct pair); sum += it.value ^ it.tag; }
  }
  va_end(rest);
  return sum;
}
"#;

const INTEGERS: [&str; 9] =
    ["_Bool", "signed char", "unsigned char", "short", "unsigned short", "int", "unsigned", "long long", "u64"];
const FLOATS: [&str; 2] = ["float", "double"];

pub fn c(rng: &mut Rng, size: usize) -> Program {
    let (structs, functions) = (Vec::new(), Vec::new());
    let mut writer = Writer { rng, text: PRELUDE.to_owned(), structs, functions, scope: Scope::default(), names: 0 };
    (0..3).for_each(|_| writer.define_struct());
    for ty in [Type::Number("int"), Type::Number("u64"), Type::Number("double"), writer.any_type(), Type::Struct(2)] {
        let (value, name) = (writer.constant(ty), writer.declare(ty));
        writer.text += &format!("{} {name} = {value};\n", ty.name());
    }
    for _ in 0..writer.rng.usize(2..=2 + size / 4) {
        writer.function(size);
    }
    writer.text += "int main(void) {\n";
    for function in 0..writer.functions.len() {
        writer.call(function);
    }
    writer.note_from(0);
    let status = writer.integer(1);
    Program { name: "random.c", text: format!("{}return {status} & 63;\n}}\n", writer.text) }
}

#[derive(Clone, Copy, PartialEq)]
enum Type {
    Number(&'static str),
    Struct(usize),
}

impl Type {
    fn name(self) -> String {
        match self {
            Type::Number(name) => name.to_owned(),
            Type::Struct(index) => format!("struct s{index}"),
        }
    }

    fn is_float(self) -> bool {
        matches!(self, Type::Number(name) if FLOATS.contains(&name))
    }

    fn is_integer(self) -> bool {
        matches!(self, Type::Number(name) if INTEGERS.contains(&name))
    }
}

#[derive(Clone, Copy)]
enum Field {
    Plain(Type),
    Array(Type, usize),
    Bits(Type, u32),
}

/// An lvalue that holds a value.
#[derive(Clone)]
struct Place {
    text: String,
    ty: Type,
    has_address: bool,
}

#[derive(Clone, PartialEq)]
struct Signature {
    result: Type,
    /// Each with whether it is passed by pointer.
    parameters: Vec<(Type, bool)>,
}

#[derive(Clone, Default)]
struct Scope {
    places: Vec<Place>,
    /// These are read but never assigned, so every loop ends.
    counters: Vec<String>,
    /// Labels that a `goto` may leave for.
    exits: Vec<String>,
    depth: usize,
}

struct Writer<'r> {
    rng: &'r mut Rng,
    text: String,
    structs: Vec<Vec<Field>>,
    functions: Vec<Signature>,
    scope: Scope,
    names: usize,
}

impl Writer<'_> {
    fn define_struct(&mut self) {
        // One that is all floats or all doubles is passed in VFP registers.
        let uniform = (self.rng.u8(..3) == 0).then(|| Type::Number(pick(self.rng, &FLOATS)));
        let fields: Vec<Field> = (0..self.rng.usize(1..=4)).map(|_| self.field(uniform)).collect();
        let declare = |(index, field): (usize, &Field)| match *field {
            Field::Plain(ty) => format!("{} m{index}; ", ty.name()),
            Field::Array(ty, length) => format!("{} m{index}[{length}]; ", ty.name()),
            Field::Bits(ty, width) => format!("{} m{index} : {width}; ", ty.name()),
        };
        let members: String = fields.iter().enumerate().map(declare).collect();
        self.text += &format!("struct s{} {{ {members}}};\n", self.structs.len());
        self.structs.push(fields);
    }

    fn field(&mut self, uniform: Option<Type>) -> Field {
        match self.rng.u8(..6) {
            0 => Field::Array(uniform.unwrap_or_else(|| self.number_type()), self.rng.usize(1..=3)),
            1..=2 if uniform.is_none() => {
                let choices = [("int", 32), ("unsigned", 32), ("unsigned char", 8), ("short", 16), ("long long", 64)];
                let (name, most) = pick(self.rng, &choices);
                Field::Bits(Type::Number(name), self.rng.u32(1..=most))
            }
            _ => Field::Plain(uniform.unwrap_or_else(|| self.any_type())),
        }
    }

    fn number_type(&mut self) -> Type {
        Type::Number(if self.rng.u8(..4) == 0 { pick(self.rng, &FLOATS) } else { pick(self.rng, &INTEGERS) })
    }

    fn any_type(&mut self) -> Type {
        let chosen = self.rng.usize(..=4 * self.structs.len());
        if chosen < self.structs.len() { Type::Struct(chosen) } else { self.number_type() }
    }

    fn function(&mut self, size: usize) {
        // Functions of one signature can be called through one pointer.
        let signature = self.functions.last().cloned().filter(|_| self.rng.bool()).unwrap_or_else(|| {
            let most = pick(self.rng, &[3, 3 * size]);
            let parameters = (0..self.rng.usize(..=most)).map(|_| (self.any_type(), self.rng.u8(..6) == 0)).collect();
            Signature { result: self.any_type(), parameters }
        });
        let globals = self.scope.clone();
        let mut parameters = Vec::new();
        for &(ty, is_pointer) in &signature.parameters {
            let name = if is_pointer { format!("(*{})", self.name("p")) } else { self.name("v") };
            parameters.push(format!("{} {name}", ty.name()));
            self.add_place(name, ty, true);
        }
        let parameters = if parameters.is_empty() { "void".to_owned() } else { parameters.join(", ") };
        self.text += &format!("{} f{}({parameters}) {{\n", signature.result.name(), self.functions.len());
        (0..size).for_each(|_| self.declaration());
        (0..size).for_each(|_| self.statement());
        self.note_from(globals.places.len());
        let value = self.value(signature.result, 2);
        self.text += &format!("return {value};\n}}\n");
        self.scope = globals;
        self.functions.push(signature);
    }

    /// Prints a digest of the places from number `first` on. That keeps them live, so registers run short.
    fn note_from(&mut self, first: usize) {
        let digest = self.name("digest");
        self.text += &format!("u64 {digest} = 0;\n");
        for Place { text, ty, .. } in &self.scope.places[first..] {
            if ty.is_float() {
                self.text += &format!("{digest} += (long long)(tame({text}) * 4096);\n");
            } else if ty.is_integer() {
                self.text += &format!("{digest} ^= ({digest} << 1) + {text};\n");
            }
        }
        self.text += &format!("note({digest});\n");
    }

    fn name(&mut self, stem: &str) -> String {
        self.names += 1;
        format!("{stem}{}", self.names)
    }

    fn declare(&mut self, ty: Type) -> String {
        let name = self.name("v");
        self.add_place(name.clone(), ty, true);
        name
    }

    /// Adds an object and all its members.
    fn add_place(&mut self, text: String, ty: Type, has_address: bool) {
        self.scope.places.push(Place { text: text.clone(), ty, has_address });
        let Type::Struct(index) = ty else { return };
        for (index, field) in self.structs[index].clone().into_iter().enumerate() {
            match field {
                Field::Plain(ty) => self.add_place(format!("{text}.m{index}"), ty, true),
                Field::Bits(ty, _) => self.add_place(format!("{text}.m{index}"), ty, false),
                Field::Array(ty, length) => {
                    (0..length).for_each(|at| self.add_place(format!("{text}.m{index}[{at}]"), ty, true));
                }
            }
        }
    }

    fn place(&mut self, is_wanted: impl Fn(&Place) -> bool) -> Option<Place> {
        self.rng.choice(self.scope.places.iter().filter(|it| is_wanted(it)).collect::<Vec<_>>()).cloned()
    }
}
