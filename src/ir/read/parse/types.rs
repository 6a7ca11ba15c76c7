//! Types. Every pointer becomes `ptr`, and a type that is not supported keeps only its name and its size.

use std::borrow::Cow;

use super::cursor::MAX_NESTING;
use super::target::Alignments;
use super::{Parsed, Parser, over_limit, unsupported};
use crate::ir::read::lexer::Kind;
use crate::ir::{Map, Param, Signature, Type, TypeKind, print};
use crate::source::{Diagnostic, Span};

/// The size of the largest type: what a signed 32-bit offset can cross.
const MAX_TYPE_BYTES: u64 = i32::MAX as u64;
/// How many more parts than the file has tokens a type may have, once its named structs are written out.
const MAX_TYPE_GROWTH: usize = 1 << 16;
/// Vectors are taken apart lane by lane, so longer ones are not supported.
const MAX_LANES: u64 = 1024;
/// LLVM's own limit.
const MAX_INTEGER_BITS: u64 = 1 << 23;

#[derive(Default)]
pub struct TypeTable<'s> {
    named: Map<Cow<'s, str>, Named>,
    shapes: Map<Type, Shape>,
    pub alignments: Alignments,
}

enum Named {
    /// Its definition starts at this token.
    Unread(usize),
    Reading,
    Read(Type),
    Refused(Diagnostic),
}

#[derive(Clone, Copy, Default)]
struct Shape {
    depth: usize,
    parts: usize,
    /// A type within it that is not supported.
    unsupported: Option<Type>,
}

impl Parser<'_, '_, '_> {
    pub(super) fn find_named_types(&mut self) -> Parsed<()> {
        for index in 0..self.tokens.len() {
            if self.tokens[index].kind == Kind::Local && [1, 2].map(|it| self.text_at(index + it)) == ["=", "type"] {
                self.at = index;
                let name = self.name(Kind::Local)?;
                if self.types.named.insert(name.text.clone(), Named::Unread(index + 3)).is_some() {
                    return Err(Diagnostic::at(name.span, format!("the type %{} is defined twice", name.text)));
                }
            }
        }
        self.at = 0;
        Ok(())
    }

    /// Checks a definition and moves past it. Uses find it for themselves.
    pub(super) fn type_definition(&mut self) -> Parsed<()> {
        let name = self.name(Kind::Local)?;
        self.expect("=")?;
        self.expect("type")?;
        if !self.eat("opaque") {
            let ty = self.definition(&name.text)?;
            self.types.named.insert(name.text, Named::Read(ty));
        }
        Ok(())
    }

    /// The type of something in memory.
    pub(super) fn sized_type(&mut self) -> Parsed<Type> {
        let start = self.span();
        let ty = self.ty()?;
        if self.editor.types().is_value(ty) || self.shape(ty).unsupported.is_some() {
            return Ok(ty);
        }
        Err(Diagnostic::at(
            self.span_from(start),
            format!("there are no values of type {}", print::ty(self.editor, ty)),
        ))
    }

    /// The type of an SSA value.
    pub(super) fn value_type(&mut self) -> Parsed<Type> {
        let start = self.span();
        let ty = self.sized_type()?;
        self.refuse_unsupported(ty, self.span_from(start))
    }

    /// Fails if `ty` is not supported, or holds a type that is not.
    pub(super) fn refuse_unsupported(&self, ty: Type, span: Span) -> Parsed<Type> {
        match self.shape(ty).unsupported.map(|inner| print::ty(self.editor, inner)) {
            Some(name) if name.starts_with('i') => {
                let help = "if the C has no such type, clang made it to sum a loop: add `-mllvm -replexitval=never`";
                Err(unsupported(span, format_args!("`{name}`, an integer of over 64 bits,")).help(help))
            }
            Some(name) => Err(unsupported(span, format_args!("the type `{name}`"))),
            None => Ok(ty),
        }
    }

    fn shape(&self, ty: Type) -> Shape {
        self.types.shapes.get(&ty).copied().unwrap_or_default()
    }

    /// Whether a scalar type starts at token `at`, where a value might instead.
    pub(super) fn is_type_at(&self, at: usize) -> bool {
        let is_int = self.text_at(at).strip_prefix('i').is_some_and(|bits| bits.parse::<u32>().is_ok());
        is_int || matches!(self.text_at(at), "float" | "double" | "ptr" | "[" | "{") || self.text_at(at + 1) == "*"
    }

    pub(super) fn ty(&mut self) -> Parsed<Type> {
        let start = self.span();
        let mut ty = self.nested(Self::base_type)?;
        loop {
            ty = match self.text() {
                "*" => {
                    self.advance();
                    Type::PTR
                }
                "(" => self.function_type(ty, start)?,
                "addrspace" => return Err(self.unsupported("`addrspace`")),
                _ => return Ok(ty),
            };
        }
    }

    fn base_type(&mut self) -> Parsed<Type> {
        let ty = match self.text() {
            "void" => Type::VOID,
            "float" => Type::FLOAT,
            "double" => Type::DOUBLE,
            "ptr" => Type::PTR,
            "[" => return self.array_type(),
            _ if self.is_at_struct() => return self.struct_type(None),
            "<" => return self.vector_type(),
            word @ ("half" | "bfloat") => self.unsupported_type(word, 16, 2),
            word @ ("fp128" | "ppc_fp128") => self.unsupported_type(word, 128, self.types.alignments.fp128),
            word @ "x86_fp80" => self.unsupported_type(word, 80, self.types.alignments.x86_fp80),
            word @ "x86_mmx" => self.unsupported_type(word, 64, 8),
            word @ ("x86_amx" | "token" | "metadata") => {
                return Err(self.unsupported(format_args!("the type `{word}`")));
            }
            _ if self.kind() == Kind::Local => return self.named_type(),
            word => match word.strip_prefix('i').and_then(|bits| bits.parse::<u64>().ok()) {
                Some(bits @ 1..=64) => Type::int(bits as u32),
                Some(bits @ 65..=MAX_INTEGER_BITS) => {
                    self.unsupported_type(word, bits, self.types.alignments.wide_integer())
                }
                _ => return Err(self.expected("a type")),
            },
        };
        self.advance();
        Ok(ty)
    }

    fn unsupported_type(&mut self, name: &str, bits: u64, align: u64) -> Type {
        let size = bits.div_ceil(8).next_multiple_of(align);
        let ty = self.editor.intern_type(TypeKind::Unsupported { name: name.into(), size, align });
        self.types.shapes.insert(ty, Shape { unsupported: Some(ty), ..Shape::default() });
        ty
    }

    fn vector_type(&mut self) -> Parsed<Type> {
        let start = self.span();
        self.expect("<")?;
        if self.text() == "vscale" {
            return Err(self.unsupported("a scalable vector"));
        }
        let length = self.word("the vector's length", |word| word.parse().ok().filter(|&length: &u64| length > 0))?;
        self.expect("x")?;
        let element = self.sized_type()?;
        self.expect(">")?;
        if !element.is_scalar() && self.shape(element).unsupported != Some(element) {
            return Err(Diagnostic::at(self.span_from(start), "a vector holds integers, floats or pointers"));
        }
        if length > MAX_LANES {
            return Err(unsupported(self.span_from(start), format_args!("a vector of over {MAX_LANES} elements")));
        }
        self.compound(TypeKind::Vector { element, length }, &[element], start)
    }

    fn array_type(&mut self) -> Parsed<Type> {
        let start = self.span();
        self.expect("[")?;
        let has_joined_x = self.text().ends_with('x');
        let length = self.word("the array's length", |word| word.strip_suffix('x').unwrap_or(word).parse().ok())?;
        if !has_joined_x {
            self.expect("x")?;
        }
        let element = self.sized_type()?;
        self.expect("]")?;
        self.compound(TypeKind::Array { element, length }, &[element], start)
    }

    fn is_at_struct(&self) -> bool {
        self.text() == "{" || (self.text() == "<" && self.text_at(self.at + 1) == "{")
    }

    /// What follows `%name = type`. For anything but a struct the name is only a shorthand.
    fn definition(&mut self, name: &str) -> Parsed<Type> {
        if self.is_at_struct() { self.nested(|parser| parser.struct_type(Some(name.into()))) } else { self.ty() }
    }

    fn struct_type(&mut self, name: Option<Box<str>>) -> Parsed<Type> {
        let start = self.span();
        let (fields, packed) = self.braces(Self::sized_type)?;
        let has_wide_field = fields.iter().any(|&field| self.editor.types().align(field) == 8);
        if self.types.alignments.packs_wide_fields() && has_wide_field && !packed {
            let what = "a struct with a 64-bit field, in a data layout without `i64:64` or with `f64:32`,";
            return Err(unsupported(self.span_from(start), what));
        }
        self.compound(TypeKind::Struct { fields: fields.clone(), packed, name }, &fields, start)
    }

    /// `{ item, ... }`, or the packed `<{ item, ... }>`, and which it was.
    pub(super) fn braces<T>(&mut self, item: impl FnMut(&mut Self) -> Parsed<T>) -> Parsed<(Vec<T>, bool)> {
        let packed = self.eat("<");
        self.expect("{")?;
        let items = self.list("}", item)?;
        if packed {
            self.expect(">")?;
        }
        Ok((items, packed))
    }

    fn function_type(&mut self, result: Type, start: Span) -> Parsed<Type> {
        self.check_result_type(result, start)?;
        let (params, variadic) = self.parameters(|parser| parser.sized_type().map(Param::from))?;
        Ok(self.editor.intern_type(TypeKind::Function(Signature {
            extras: Vec::new(),
            result: result.into(),
            params,
            variadic,
        })))
    }

    pub(super) fn check_result_type(&self, ty: Type, start: Span) -> Parsed<()> {
        if self.editor.types().signature(ty).is_some() {
            return Err(Diagnostic::at(self.span_from(start), "a function cannot return a function"));
        }
        Ok(())
    }

    /// `(parameter, ...)`, and whether it ends in `...`.
    pub(super) fn parameters<T>(&mut self, mut each: impl FnMut(&mut Self) -> Parsed<T>) -> Parsed<(Vec<T>, bool)> {
        self.expect("(")?;
        let listed = self.list(")", |parser| {
            let is_rest = parser.text_at(parser.at + 1) == ")" && parser.eat("...");
            if is_rest { Ok(None) } else { parser.nested(&mut each).map(Some) }
        })?;
        let variadic = matches!(listed.last(), Some(None));
        Ok((listed.into_iter().flatten().collect(), variadic))
    }

    /// Takes the name of a struct that is defined as `opaque`, unless a pointer to it is meant.
    pub(super) fn eat_opaque_struct(&mut self) -> bool {
        let start = self.at;
        let named = self.name(Kind::Local).ok().and_then(|name| self.types.named.get(&name.text));
        let is_opaque = matches!(named, Some(&Named::Unread(at)) if self.text_at(at) == "opaque") && self.text() != "*";
        if !is_opaque {
            self.at = start;
        }
        is_opaque
    }

    fn named_type(&mut self) -> Parsed<Type> {
        let name = self.name(Kind::Local)?;
        let fault = |what: &str| Diagnostic::at(name.span, format!("the type %{} {what}", name.text));
        let definition = match self.types.named.get(&name.text) {
            None => {
                return Err(Diagnostic::at(name.span, format!("expected a type, but no type is named %{}", name.text)));
            }
            // What a pointer points to does not matter, and this is how a struct can point to itself.
            Some(_) if self.text() == "*" => return Ok(Type::PTR),
            Some(Named::Reading) => return Err(fault("contains itself")),
            Some(Named::Refused(why)) => return Err(why.clone()),
            Some(&Named::Read(ty)) => return Ok(ty),
            Some(&Named::Unread(at)) if self.text_at(at) == "opaque" => {
                return Err(fault("is opaque, and has no size"));
            }
            Some(&Named::Unread(at)) => at,
        };
        self.types.named.insert(name.text.clone(), Named::Reading);
        let resume = std::mem::replace(&mut self.at, definition);
        let read = self.definition(&name.text);
        self.at = resume;
        let state = match &read {
            Ok(ty) => Named::Read(*ty),
            Err(why) if why.is_unsupported => Named::Refused(why.clone()),
            Err(_) => Named::Unread(definition),
        };
        self.types.named.insert(name.text, state);
        read
    }

    /// Interns an array, vector or struct. Names let a short text describe a vast type, so the limits are checked on the result.
    fn compound(&mut self, kind: TypeKind, members: &[Type], start: Span) -> Parsed<Type> {
        let mut shape = Shape::default();
        for member in members.iter().map(|member| self.shape(*member)) {
            shape = Shape {
                depth: shape.depth.max(member.depth + 1),
                parts: shape.parts + member.parts + 1,
                unsupported: shape.unsupported.or(member.unsupported),
            };
        }
        let ty = self.editor.intern_type(kind);
        self.types.shapes.insert(ty, shape);
        let excess = if shape.depth > MAX_NESTING {
            format!("nesting more than {MAX_NESTING} deep")
        } else if shape.parts > self.tokens.len() + MAX_TYPE_GROWTH {
            format!("a type of {} nested fields", shape.parts)
        } else if self.editor.types().size(ty) > MAX_TYPE_BYTES {
            "a type of 2 GiB or more".to_owned()
        } else {
            return Ok(ty);
        };
        Err(over_limit(self.span_from(start), excess))
    }
}
