//! Declarations and statements.

use super::{Type, Writer};
use crate::properties::generate::pick;

const DEEPEST: usize = 2;

impl Writer<'_> {
    pub(super) fn declaration(&mut self) {
        let line = match self.rng.u8(..9) {
            0 => {
                let (value, name, at) = (self.integer(1), self.name("u"), self.rng.u8(..8));
                let members =
                    [("unsigned", "words", at / 4), ("short", "halves", at % 4), ("unsigned char", "bytes", at)];
                for (ty, member, at) in members {
                    // Only the union itself may be used to see one member through another.
                    self.add_place(format!("{name}.{member}[{at}]"), Type::Number(ty), false);
                }
                format!("union pun {name} = {{{value}}};")
            }
            1 => {
                let ty = self.any_type();
                let (condition, one, other) = (self.condition(0), self.address(ty), self.address(ty));
                let name = self.name("p");
                self.add_place(format!("(*{name})"), ty, true);
                format!("{} *{name} = {condition} ? {one} : {other};", ty.name())
            }
            2 => {
                let (ty, name, index) = (self.number_type(), self.name("a"), self.name("k"));
                let (length, at, value) = (self.integer(0), self.integer(0), self.value(ty, 1));
                self.add_place(format!("{name}[{index}]"), ty, true);
                self.add_place(format!("(*({name} + sizeof {name} / sizeof *{name} - 1))"), ty, true);
                format!(
                    "{} {name}[({length} & 3) + 2];\nconst int {index} = {at} & 1;\n\
                     for (unsigned i = 0; i < sizeof {name} / sizeof *{name}; i++) {name}[i] = i ? {value} : 1;",
                    ty.name()
                )
            }
            _ => {
                let ty = self.any_type();
                let value = self.value(ty, 1);
                format!("{} {} = {value};", ty.name(), self.declare(ty))
            }
        };
        self.text += &(line + "\n");
    }

    pub(super) fn statement(&mut self) {
        let (can_nest, is_in_loop) = (self.scope.depth < DEEPEST, !self.scope.counters.is_empty());
        let line = match self.rng.u8(..20) {
            0..=7 if can_nest => return self.compound(),
            0..=1 if is_in_loop => format!("if ({}) {};", self.condition(1), pick(self.rng, &["break", "continue"])),
            2..=3 if !self.scope.exits.is_empty() => {
                format!("if ({}) goto {};", self.condition(1), pick(self.rng, &self.scope.exits))
            }
            8..=9 if !self.functions.is_empty() && !is_in_loop => {
                let callee = self.rng.usize(..self.functions.len());
                return self.call(callee);
            }
            10 => return self.declaration(),
            11 => self.call_with_variable_arguments(),
            12 => format!("note({});", self.integer(3)),
            13..=14 => {
                let target = self.place(|it| it.ty.is_integer()).expect("there is a global integer").text;
                format!("{target} {}= (u64){};", pick(self.rng, &["+", "-", "*", "^", "|"]), self.integer(1))
            }
            _ => {
                let target = self.place(|_| true).expect("there are globals");
                format!("{} = {};", target.text, self.value(target.ty, 2))
            }
        };
        self.text += &(line + "\n");
    }

    fn compound(&mut self) {
        let (condition, counter, turns) = (self.condition(1), self.name("i"), self.rng.u8(1..4));
        let (outer, label) = (self.scope.clone(), self.name("label"));
        match self.rng.u8(..6) {
            0 => {
                self.block(&format!("if ({condition})"));
                self.block("else");
            }
            1 => {
                self.scope.counters.push(counter.clone());
                self.block(&format!("for (short {counter} = 0; {counter} < {turns}; {counter}++)"));
            }
            2 => {
                self.scope.exits.push(label.clone());
                self.block("");
                self.text += &format!("{label}:;\n");
            }
            // A loop with two ways in, which is irreducible.
            3 => {
                self.block(&format!("int {counter} = 0;\nif ({condition}) goto {label}_middle;\n{label}:"));
                self.block(&format!("{label}_middle:"));
                self.text += &format!("if (++{counter} < {turns}) goto {label};\n");
            }
            _ => self.switch(),
        }
        self.scope = outer;
    }

    /// Dense or sparse, on 32 bits or 64, with cases that fall through.
    fn switch(&mut self) {
        let (value, stride) = (self.integer(1), pick(self.rng, &[1i64, 1, -3, 1000, 1 << 33]));
        self.text += &format!("switch ((int)({value} & 7) * {stride}) {{\n");
        for case in 0..self.rng.i64(1..7) {
            let label = if case == 2 { "default:".to_owned() } else { format!("case {}:", case * stride) };
            if self.rng.u8(..3) == 0 {
                self.block(&label);
            } else {
                self.text += &format!("{label} note({case});\n");
            }
            self.text += pick(self.rng, &["break;\n", "break;\n", ""]);
        }
        self.text += "}\n";
    }

    fn block(&mut self, opening: &str) {
        let outer = self.scope.clone();
        self.scope.depth += 1;
        self.text += &format!("{opening} {{\n");
        (0..self.rng.usize(1..3)).for_each(|_| self.statement());
        self.text += "}\n";
        self.scope = outer;
    }

    pub(super) fn call(&mut self, function: usize) {
        let signature = self.functions[function].clone();
        let twin = (0..self.functions.len()).find(|&other| other != function && self.functions[other] == signature);
        let callee = match twin.filter(|_| self.rng.bool()) {
            Some(twin) => format!("({} ? f{function} : f{twin})", self.condition(0)),
            None => format!("f{function}"),
        };
        let argument = |&(ty, is_pointer): &(Type, bool)| if is_pointer { self.address(ty) } else { self.value(ty, 1) };
        let arguments = signature.parameters.iter().map(argument).collect::<Vec<_>>().join(", ");
        let name = self.declare(signature.result);
        self.text += &format!("{} {name} = {callee}({arguments});\n", signature.result.name());
    }

    fn call_with_variable_arguments(&mut self) -> String {
        let kinds: String = (0..self.rng.usize(..7)).map(|_| pick(self.rng, &['i', 'q', 'd', 's'])).collect();
        let arguments = kinds.chars().map(|kind| match kind {
            'i' => format!(", (short){}", self.integer(1)),
            'q' => format!(", (u64){}", self.integer(1)),
            'd' => format!(", (float)tame({})", self.float(1)),
            _ => format!(", (struct pair){{{}, {}}}", self.integer(0), self.integer(0)),
        });
        format!("note(mix(\"{kinds}\"{}));", arguments.collect::<String>())
    }

    /// That of an object in scope, or of a compound literal, which lasts as long as the block.
    fn address(&mut self, ty: Type) -> String {
        match (self.place(|it| it.ty == ty && it.has_address), ty) {
            (Some(place), _) => format!("&{}", place.text),
            (None, Type::Number(name)) => format!("&({name}){{{}}}", self.constant(ty)),
            (None, Type::Struct(_)) => format!("&({}){}", ty.name(), self.constant(ty)),
        }
    }
}
