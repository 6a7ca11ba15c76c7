//! Reads a type from its name, as `print::ty` writes it.

use super::call::Answer;
use crate::ir::{Editor, Signature, Type, TypeKind, print};

const DEEPEST: usize = 64;
const LARGEST_BYTES: u64 = 1 << 31;
const MOST_LANES: u64 = 1024;
const MOST_RESULTS: usize = 16;

pub fn parse(editor: &mut Editor, text: &str) -> Answer<Type> {
    let mut parser = Parser { editor, rest: text, depth: 0 };
    let ty = parser.whole().filter(|_| parser.rest.trim().is_empty());
    ty.ok_or_else(|| format!("`{text}` is no type such as i32, float, ptr, [4 x i32] or void (i32)").into())
}

/// The type of something that an instruction can give or take.
pub fn parse_value(editor: &mut Editor, text: &str) -> Answer<Type> {
    let ty = parse(editor, text)?;
    if editor.types().is_value(ty) { Ok(ty) } else { Err(format!("there are no values of type `{text}`").into()) }
}

struct Parser<'p, 'g> {
    editor: &'p mut Editor<'g>,
    rest: &'p str,
    depth: usize,
}

impl Parser<'_, '_> {
    fn whole(&mut self) -> Option<Type> {
        let first = self.ty()?;
        let is_value = self.editor.types().is_value(first);
        let kind = if self.eat("(") {
            let (mut params, mut variadic) = (Vec::new(), false);
            while !self.eat(")") {
                (!variadic && (params.is_empty() || self.eat(","))).then_some(())?;
                variadic = self.eat("...");
                if !variadic {
                    params.push(self.member()?.into());
                }
            }
            (is_value || first == Type::VOID)
                .then(|| TypeKind::Function(Signature::new(first.into(), params, variadic)))?
        } else if self.eat(",") {
            let results = [vec![first], self.members()?].concat();
            (is_value && results.len() <= MOST_RESULTS).then_some(TypeKind::Results(results))?
        } else {
            return Some(first);
        };
        Some(self.editor.intern_type(kind))
    }

    fn ty(&mut self) -> Option<Type> {
        let kind = if self.eat("[") {
            let (length, element) = self.repetition("]")?;
            TypeKind::Array { element, length }
        } else if self.eat("<{") {
            self.fields("}>", true)?
        } else if self.eat("{") {
            self.fields("}", false)?
        } else if self.eat("<") {
            let (length, element) = self.repetition(">").filter(|it| (1..=MOST_LANES).contains(&it.0))?;
            element.is_scalar().then_some(TypeKind::Vector { element, length })?
        } else {
            return self.named();
        };
        Some(self.editor.intern_type(kind)).filter(|&ty| self.editor.types().size(ty) < LARGEST_BYTES)
    }

    fn named(&mut self) -> Option<Type> {
        let word = self.word();
        Some(match &*word {
            "void" => Type::VOID,
            "float" => Type::FLOAT,
            "double" => Type::DOUBLE,
            "ptr" => Type::PTR,
            "flags" => Type::FLAGS,
            _ if word.starts_with('%') => {
                self.editor.types().named_structs().find(|&ty| print::ty(self.editor, ty) == word)?
            }
            _ => Type::int(word.strip_prefix('i')?.parse().ok().filter(|bits| (1..=64).contains(bits))?),
        })
    }

    fn repetition(&mut self, close: &str) -> Option<(u64, Type)> {
        let length = self.word().parse().ok().filter(|_| self.eat("x"))?;
        Some((length, self.member().filter(|_| self.eat(close))?))
    }

    fn fields(&mut self, close: &str, packed: bool) -> Option<TypeKind> {
        let fields = if self.eat(close) { Vec::new() } else { self.members().filter(|_| self.eat(close))? };
        Some(TypeKind::Struct { fields, packed, name: None })
    }

    fn members(&mut self) -> Option<Vec<Type>> {
        let mut members = vec![self.member()?];
        while self.eat(",") {
            members.push(self.member()?);
        }
        Some(members)
    }

    fn member(&mut self) -> Option<Type> {
        self.depth += 1;
        let ty = (self.depth <= DEEPEST).then(|| self.ty())??;
        self.depth -= 1;
        self.editor.types().is_value(ty).then_some(ty)
    }

    fn word(&mut self) -> String {
        let (rest, mut is_quoted) = (self.rest.trim_start(), false);
        let end = rest.find(|character: char| {
            is_quoted ^= character == '"';
            !is_quoted && " ,()[]{}<>".contains(character)
        });
        let word;
        (word, self.rest) = rest.split_at(end.unwrap_or(rest.len()));
        word.to_owned()
    }

    fn eat(&mut self, token: &str) -> bool {
        self.rest.trim_start().strip_prefix(token).map(|rest| self.rest = rest).is_some()
    }
}
