//! Types, names and constants as text.

use std::fmt::Write;

use super::{Printer, Tag};
use crate::ir::{
    Const, Extension, Name, NodeId, Op, Param, Passing, Register, Signature, Type, TypeKind, Value, sign_extend,
};
use crate::source::printable;

impl Printer<'_> {
    pub(super) fn ty(&mut self, ty: Type) {
        let word = match self.graph.types().kind(ty) {
            TypeKind::Void => "void",
            TypeKind::Float => "float",
            TypeKind::Double => "double",
            TypeKind::Ptr => "ptr",
            TypeKind::Label => "label",
            TypeKind::Chain => "chain",
            TypeKind::Flags => "flags",
            TypeKind::Unsupported { name, .. } => name,
            TypeKind::Int(bits) => return self.put(Tag::Type, format_args!("i{bits}")),
            TypeKind::Array { element, length } => {
                self.put(Tag::Type, format_args!("[{length} x "));
                self.ty(*element);
                "]"
            }
            TypeKind::Vector { element, length } => {
                self.put(Tag::Type, format_args!("<{length} x "));
                self.ty(*element);
                ">"
            }
            TypeKind::Struct { name: Some(name), .. } => {
                return self.put(Tag::Type, format_args!("%{}", spelled(name)));
            }
            TypeKind::Struct { .. } => return self.fields(ty),
            TypeKind::Results(types) => return self.list(types, ", ", |printer, ty| printer.ty(*ty)),
            TypeKind::Function(signature) => {
                self.ty(signature.result.ty);
                self.plain(" ");
                return self.parameters(signature, |printer, param| printer.ty(param.ty));
            }
        };
        self.put(Tag::Type, word);
    }

    pub(super) fn fields(&mut self, of: Type) {
        let TypeKind::Struct { fields, packed, .. } = self.graph.types().kind(of) else { return };
        self.put(Tag::Type, if *packed { "<{ " } else { "{ " });
        self.list(fields, ", ", |printer, field| printer.ty(*field));
        self.put(Tag::Type, if *packed { " }>" } else { " }" });
    }

    pub(super) fn parameters(&mut self, signature: &Signature, mut each: impl FnMut(&mut Self, Param)) {
        self.plain("(");
        self.list(&signature.params, ", ", |printer, param| each(printer, *param));
        if signature.variadic {
            self.plain(if signature.params.is_empty() { "..." } else { ", ..." });
        }
        self.plain(")");
    }

    pub(super) fn param(&mut self, param: Param) {
        self.ty(param.ty);
        if let Some(word) = extension_word(param.extension) {
            self.out.plain(" ").push(Tag::Keyword, word);
        }
        let (word, pointee) = match param.passing {
            Passing::Value => return,
            Passing::ByVal { ty, .. } => ("byval", ty),
            Passing::StructReturn(ty) => ("sret", ty),
        };
        self.out.plain(" ").push(Tag::Keyword, word).plain("(");
        self.ty(pointee);
        self.plain(")");
        if let Passing::ByVal { align, .. } = param.passing {
            self.put(Tag::Comment, format_args!(" align {align}"));
        }
    }

    pub(super) fn result(&mut self, result: Param) {
        self.result_extension(result);
        self.ty(result.ty);
    }

    pub(super) fn result_extension(&mut self, result: Param) {
        if let Some(word) = extension_word(result.extension) {
            self.keyword(word);
        }
    }

    pub(super) fn pin(&mut self, register: Option<Register>) {
        if let Some(register) = register {
            self.out.plain(" in ").push(Tag::Register, register);
        }
    }

    /// A node's name as LLVM spells it, without the `%` or `@`.
    pub(super) fn name(&self, node: NodeId) -> String {
        self.spelling_of(node, self.names.get(&node).copied().unwrap_or(self.graph.traits(node).name))
    }

    /// Likewise, for a node that had `name` at some other step.
    pub(super) fn spelling_of(&self, node: NodeId, name: Name) -> String {
        if let Some(number) = self.numbers.get(&node) {
            return number.to_string();
        }
        let text = self.graph.stems.text(name);
        if name.is_number() || name == Name::NONE { text } else { spelled(&text) }
    }

    pub(super) fn reference(&mut self, node: NodeId) {
        let (tag, sigil) = match self.graph.op(node) {
            Op::Global | Op::Function => (Tag::Global, '@'),
            Op::Block => (Tag::Label, '%'),
            _ => (Tag::Local, '%'),
        };
        let name = self.name(node);
        self.out.link(tag, node, format_args!("{sigil}{name}"));
    }

    /// As `value`, but a variable goes by its name even once it has a register, and a nameless node by its id.
    pub(super) fn mention(&mut self, value: Value) {
        match value.node() {
            Some(node) if self.graph.has_name(node) => self.reference(node),
            Some(node) => {
                self.out.link(Tag::Opcode, node, self.graph.mnemonic(node)).plain(" ").link(Tag::Id, node, node);
            }
            None => self.value(value),
        }
    }

    pub(super) fn value(&mut self, value: Value) {
        match value {
            Value::Node(node) => match self.graph.register(node).filter(|_| self.graph.op(node) == Op::Variable) {
                Some(register) => _ = self.out.link(Tag::Register, node, register),
                None => self.mention(value),
            },
            Value::Result(node, index) => {
                self.reference(node);
                self.out.link(Tag::Local, node, format_args!(":{index}"));
            }
            Value::Chain(node) => _ = self.out.link(Tag::Id, node, node),
            Value::Const(constant) => self.constant(constant),
        }
    }

    pub(super) fn typed(&mut self, value: Value) {
        self.ty(self.graph.value_type(value));
        self.plain(" ");
        self.value(value);
    }

    fn constant(&mut self, constant: Const) {
        match constant {
            Const::Int { ty: Type::I1, bits } => self.put(Tag::Constant, bits == 1),
            Const::Int { ty, bits } => self.put(Tag::Constant, sign_extend(bits, ty.int_bits().unwrap_or(64))),
            Const::Float { ty, bits } => self.put(Tag::Constant, float_text(ty, bits)),
            Const::Zero(Type::PTR) => self.put(Tag::Constant, "null"),
            Const::Zero(_) => self.put(Tag::Constant, "zeroinitializer"),
            Const::Undef(_) => self.put(Tag::Constant, "undef"),
            Const::Poison(_) => self.put(Tag::Constant, "poison"),
            Const::Address { symbol, offset: 0 } => self.reference(symbol),
            Const::Address { symbol, offset } => {
                self.plain("getelementptr (i8, ptr ");
                self.reference(symbol);
                let width = if i32::try_from(offset).is_ok() { 32 } else { 64 };
                self.plain(format_args!(", i{width} {offset})"));
            }
            Const::Routine(routine) => self.put(Tag::Global, format_args!("@{}", routine.symbol())),
            Const::Aggregate { ty, .. } => self.aggregate(ty, self.graph.elements(constant)),
        }
    }

    fn aggregate(&mut self, ty: Type, elements: &[Const]) {
        let types = self.graph.types();
        let members = types.members(ty).enumerate();
        let members = members.map(|(index, (ty, _))| elements.get(index).copied().unwrap_or(Const::zero(ty)));
        let (open, close) = match types.kind(ty) {
            TypeKind::Array { element: Type::I8, .. } if elements.iter().all(|byte| byte.bits().is_some()) => {
                self.put(Tag::Constant, "c\"");
                self.list(members, "", |printer, byte| match byte.bits().unwrap_or(0) as u8 {
                    byte @ (b' '..=b'~') if !b"\"\\".contains(&byte) => printer.put(Tag::Constant, char::from(byte)),
                    byte => printer.put(Tag::Constant, format_args!("\\{byte:02X}")),
                });
                return self.put(Tag::Constant, '"');
            }
            TypeKind::Array { .. } => ("[", "]"),
            TypeKind::Vector { .. } => ("<", ">"),
            TypeKind::Struct { packed: true, .. } => ("<{ ", " }>"),
            _ => ("{ ", " }"),
        };
        self.plain(open);
        self.list(members, ", ", |printer, member| printer.typed(member.into()));
        self.plain(close);
    }
}

fn extension_word(extension: Extension) -> Option<&'static str> {
    match extension {
        Extension::None => None,
        Extension::Sign => Some("signext"),
        Extension::Zero => Some("zeroext"),
    }
}

/// A name that is not a number, in quotes if LLVM needs them.
fn spelled(name: &str) -> String {
    let is_bare = name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-$._".contains(&byte))
        && name.starts_with(|first: char| !first.is_ascii_digit());
    if is_bare { name.to_owned() } else { quoted(name) }
}

/// `text` in quotes, with LLVM's escapes for whatever would act on a terminal, or end it or a Markdown code span early.
pub(super) fn quoted(text: &str) -> String {
    let mut quoted = String::from('"');
    for character in text.chars() {
        let mut buffer = [0; 4];
        let encoded: &str = character.encode_utf8(&mut buffer);
        if matches!(character, '"' | '`' | '\\' | char::REPLACEMENT_CHARACTER) || printable(encoded) != encoded {
            encoded.bytes().for_each(|byte| write!(quoted, "\\{byte:02X}").expect("writing to a string"));
        } else {
            quoted.push(character);
        }
    }
    quoted + "\""
}

/// LLVM takes a decimal only if it is exact as a double, and otherwise wants the double's bits, even for a float.
fn float_text(ty: Type, bits: u64) -> String {
    let value = crate::ir::eval::float_value(ty, bits);
    if value.is_nan() && ty == Type::FLOAT {
        // Converting a NaN may alter it, so move its sign and payload by hand.
        return format!("0x{:016X}", (bits >> 31) << 63 | 0x7ff << 52 | (bits & 0x7f_ffff) << 29);
    }
    let decimal = format!("{value:.6e}");
    match decimal.split_once('e') {
        Some((digits, exponent)) if decimal.parse() == Ok(value) => {
            format!("{digits}e{:+03}", exponent.parse::<i32>().expect("Rust's exponent is a number"))
        }
        _ => format!("0x{:016X}", value.to_bits()),
    }
}
