//! `struct`, `union` and `enum`: their tags, members and enumerators.

use std::rc::Rc;

use super::declarator::{MAX_TYPE_DEPTH, check_size};
use super::{Checked, Checker, Symbol, fail, fold, refuse};
use crate::frontend::lexer::{Token, TokenKind};
use crate::frontend::syntax::{Kind, Node};
use crate::frontend::types::{Arithmetic, CType, Form, Length, Member, Packing, Record};
use crate::ir::Set;
use crate::source::Span;

impl<'s> Checker<'s> {
    /// Reads what follows `keyword` from token `at`, which moves past it.
    pub(super) fn tagged(&mut self, keyword: Token<'s>, at: &mut usize) -> Checked<CType> {
        let (tokens, mut packing) = (self.tree.tokens(), Packing::default());
        let starts_statement = *at < 2 || matches!(tokens[*at - 2].text, ";" | "{" | "}");
        self.attributes(at, &mut packing)?;
        let tag = Some(tokens[*at]).filter(|token| token.kind == TokenKind::Name);
        *at += usize::from(tag.is_some());
        let body = self.tree.piece_at(*at);
        // `struct s;` and `struct s {}` declare a new type, even where an outer one has that tag.
        let is_local = body.is_some() || (starts_statement && tokens[*at].text == ";");
        let earlier =
            tag.and_then(|tag| if is_local { self.tags.find_in_innermost(tag.text) } else { self.tags.find(tag.text) });
        let ty = match (earlier, tag) {
            (Some(ty), Some(tag)) if ty.record().map_or("enum", |record| record.keyword()) != keyword.text => {
                return fail(
                    tag.span,
                    format!("`{}` is not the tag of this kind of type, `{}`", tag.text, keyword.text),
                );
            }
            (Some(ty), _) => ty.clone(),
            _ if keyword.text == "enum" => Arithmetic::Unsigned.into(),
            _ => Form::Record(self.program.records.declare(keyword.text == "union", tag.map(|tag| tag.text))).into(),
        };
        if let Some(tag) = tag.filter(|_| earlier.is_none()) {
            self.tags.bind(tag.text, ty.clone());
        }
        let Some(body) = body else { return Ok(ty) };
        *at = body.end();
        self.attributes(at, &mut packing)?;
        if let Some(record) = ty.record() {
            let span = keyword.span.to(tag.unwrap_or(keyword).span);
            self.define_record(record, body, packing, span)?;
            check_size(&ty, span)?;
            return Ok(ty);
        }
        let ty = CType::from(self.enumerators(body, packing.is_packed)?);
        tag.inspect(|tag| self.tags.bind(tag.text, ty.clone()));
        Ok(ty)
    }

    fn define_record(&mut self, record: &Rc<Record>, body: Node<'s>, packing: Packing, span: Span) -> Checked<()> {
        let (mut members, mut names) = (Vec::new(), Set::default());
        for node in body.children() {
            match node.kind() {
                Kind::StaticAssertion => _ = self.declaration(node),
                _ => members.extend(self.attempt(|checker| checker.members(node)).into_iter().flatten()),
            }
        }
        for (index, (member, span)) in members.iter().enumerate() {
            if member.ty.length() == Some(Length::Unknown) && (record.is_union || index + 1 < members.len()) {
                return fail(*span, "only the last member of a struct may be an array without a length");
            }
            let inner = member.ty.layout().filter(|_| member.name.is_none());
            let all = member.name.iter().chain(inner.iter().flat_map(|layout| layout.names.keys()));
            if let Some(name) = all.filter(|&name| !names.insert(name.clone())).min() {
                return fail(*span, format!("there is already a member named `{name}`"));
            }
        }
        if record.layout().is_some() {
            return fail(span, format!("`{} {}` is already defined", record.keyword(), record.name()));
        }
        let members = members.into_iter().map(|(member, _)| member).collect();
        let layout = record.define(members, packing, body.last_token().pack.map(u64::from));
        if layout.depth > MAX_TYPE_DEPTH {
            record.define(Vec::new(), packing, None);
            return fail(span, format!("structs and unions may hold each other at most {MAX_TYPE_DEPTH} deep"));
        }
        if layout.fields.iter().any(|field| field.bits.is_some_and(|bits| bits.unit_bytes > 8)) {
            return refuse(span, "packed bit-fields that straddle nine bytes");
        }
        Ok(())
    }

    fn members(&mut self, node: Node<'s>) -> Checked<Vec<(Member, Span)>> {
        let specifiers = self.specifiers(node)?;
        if specifiers.class.is_some() {
            return fail(node.span(), "a member cannot have a storage class");
        }
        let unnamed = || Member { name: None, ty: specifiers.ty.clone(), width: None, packing: specifiers.packing };
        let (mut members, mut parts) = (Vec::new(), node.children().skip(1).peekable());
        let is_anonymous = |record: &Rc<Record>| record.name.get().is_none() && record.layout().is_some();
        if parts.peek().is_none() && specifiers.ty.record().is_some_and(is_anonymous) {
            members.push((unnamed(), node.span()));
        }
        while let Some(part) = parts.next() {
            let (mut member, span) = (unnamed(), part.span());
            let mut width = Some(part);
            if part.kind() != Kind::BitWidth {
                let declarator = self.declarator(&specifiers, Some(part))?;
                (member.name, member.ty, member.packing) =
                    (declarator.name.map(|it| it.text.into()), declarator.ty, declarator.packing);
                width = parts.next_if(|next| next.kind() == Kind::BitWidth && next.start() == part.end());
            }
            if member.ty.is_variably_modified() {
                return refuse(span, "variable-length arrays in structs and unions");
            }
            if !member.ty.is_complete() && !member.ty.is_array() {
                return fail(span, format!("a member cannot be {}, which has no size", self.show(&member.ty)));
            }
            if let Some(width) = width {
                member.width = Some(self.bit_width(width, &member)?);
                self.attributes(&mut width.end(), &mut member.packing)?;
            }
            members.push((member, span));
        }
        Ok(members)
    }

    fn bit_width(&mut self, clause: Node<'s>, member: &Member) -> Checked<u32> {
        let Some(ty) = member.ty.arithmetic().filter(|ty| ty.is_integer()) else {
            return fail(clause.span(), format!("a bit-field must be an integer, not {}", self.show(&member.ty)));
        };
        let (least, most) = (u32::from(member.name.is_some()), if ty == Arithmetic::Bool { 1 } else { ty.bits() });
        match u32::try_from(self.integer_constant(clause.parts::<1>()[0], "a bit-field's width")?) {
            Ok(width) if (least..=most).contains(&width) => Ok(width),
            _ => fail(clause.span(), format!("the width of this bit-field must be from {least} to {most}")),
        }
    }

    /// Declares them, and gives the type that gcc picks to hold them all.
    fn enumerators(&mut self, body: Node<'s>, is_packed: bool) -> Checked<Arithmetic> {
        use Arithmetic::*;
        let holding = |types: &[Arithmetic], low: i128, high: i128| {
            types.iter().copied().find(|ty| ty.range().contains(&low) && ty.range().contains(&high))
        };
        let too_wide = || fail(body.span(), "no integer type holds all of these values");
        let (mut next, mut low, mut high, mut wide) = (0, 0, 0, Vec::new());
        for enumerator in body.children() {
            let name = enumerator.first_token();
            let stated = enumerator
                .child("value")
                .and_then(|value| self.attempt(|checker| checker.integer_constant(value, "an enumerator")));
            let value = stated.unwrap_or(next);
            let Some(ty) = holding(&[Int, Unsigned, LongLong, UnsignedLongLong], value, value) else {
                return too_wide();
            };
            self.bind(name, Symbol::Enumerator(value, ty, name.span))?;
            wide.extend((ty != Int).then_some((name, value)));
            (next, low, high) = (value + 1, low.min(value), high.max(value));
        }
        let types = [UnsignedChar, SignedChar, UnsignedShort, Short, Unsigned, Int, UnsignedLongLong, LongLong];
        let Some(ty) = holding(&types[if is_packed { 0 } else { 4 }..], low, high) else { return too_wide() };
        // An enumerator that is no `int` has the type of its enum, once that is known.
        wide.into_iter()
            .for_each(|(name, value)| self.scopes.bind(name.text, Symbol::Enumerator(value, ty, name.span)));
        Ok(ty)
    }

    pub(super) fn integer_constant(&mut self, node: Node<'s>, role: &str) -> Checked<i128> {
        let value = self.value(node)?;
        self.integer(&value, role)?;
        fold::integer_value(&value).map_or_else(|| fail(node.span(), format!("{role} must be a constant")), Ok)
    }
}
