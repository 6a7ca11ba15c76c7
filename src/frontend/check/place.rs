//! Expressions that name a place in memory, and what can be done with one: read it, assign it or take its address.

use super::{Checked, Checker, Failure, Symbol, after, fail, fold};
use crate::frontend::lexer::{Token, TokenKind};
use crate::frontend::operator::Operator;
use crate::frontend::program::{Element, Entity, Expr, ExprKind, Known, Storage, Variable, VariableId};
use crate::frontend::syntax::Node;
use crate::frontend::types::{Arithmetic, BitField, CType, Form, Length};
use crate::frontend::{NOT_ASSIGNABLE, literal};
use crate::ir::Const;
use crate::source::Span;

impl<'s> Checker<'s> {
    /// Reads a place. An array or a function stands for its address.
    pub(super) fn value_of(&mut self, place: Expr) -> Checked<Expr> {
        if !place.is_place() {
            return Ok(place);
        }
        let (ty, span, bits) = (place.ty.decayed(), place.span, place.bit_field());
        let kind = match place.ty.form {
            Form::Array(..) => ExprKind::Decay(Box::new(place)),
            Form::Function(_) => return self.address_of(place, span),
            Form::Void => ExprKind::Convert(Box::new(self.address_of(place, span)?)),
            _ if !ty.is_complete() => {
                return fail(span, format!("this is {}, which is not defined yet", self.show(&ty)));
            }
            _ => match Some(&place).filter(|it| it.ty.is_const() || ty.bytes() == 1).and_then(|it| self.known_in(it)) {
                Some(Known::Number(number)) => ExprKind::Constant(number),
                _ => ExprKind::Read(Box::new(place)),
            },
        };
        Ok(as_promoted_bit_field(Expr::new(kind, ty, span), bits))
    }

    pub(super) fn address_of(&mut self, place: Expr, span: Span) -> Checked<Expr> {
        if !is_lvalue(&place) {
            return fail(span, "this is a value, not an object in memory, so it has no address");
        } else if place.bit_field().is_some() {
            return fail(span, "a bit-field has no address");
        }
        if let ExprKind::Entity(Entity::Variable(id)) = place.kind {
            let variable = &mut self.program.variables[id];
            variable.is_needed |= variable.is_on_stack();
        }
        let ty = place.ty.clone().pointer();
        Ok(Expr::new(ExprKind::Address(Box::new(place)), ty, span))
    }

    /// The left side of an assignment.
    pub(super) fn target(&mut self, node: Node<'s>) -> Checked<Expr> {
        let (place, span) = (self.expression(node)?, node.span());
        let whole = std::iter::successors(Some(&place), |part| match &part.kind {
            ExprKind::Index(parts) if parts[0].ty.is_array() => Some(&parts[0]),
            _ => None,
        });
        let variable = match whole.last().map(|whole| &whole.kind) {
            Some(&ExprKind::Entity(Entity::Variable(id))) => Some(&self.program.variables[id]),
            _ => None,
        };
        let is_array_parameter = variable.is_some_and(|it| it.storage == Storage::ArrayParameter);
        match variable {
            _ if !is_lvalue(&place) || !place.ty.is_complete() => fail(span, NOT_ASSIGNABLE),
            _ if place.ty.is_array() || (is_array_parameter && self.is_sysy()) => {
                fail(span, format!("an array ({}) cannot be assigned as a whole", self.show(&place.ty)))
            }
            Some(variable) if variable.storage == Storage::StringLiteral => fail(span, "a string cannot be changed"),
            Some(variable) if place.ty.is_const() => {
                fail(span, format!("`{}` is `const`, so it cannot be changed", variable.name))
            }
            _ if place.ty.is_const() => fail(span, "this is `const`, so it cannot be changed"),
            _ if place.ty.layout().is_some_and(|layout| layout.has_const_member) => {
                fail(span, "this has a `const` member, so it cannot be assigned as a whole")
            }
            _ => Ok(place),
        }
    }

    pub(super) fn name(&mut self, node: Node<'s>) -> Checked<Expr> {
        let name @ Token { text, span, .. } = node.first_token();
        let entity = match (self.scopes.find(text), self.function) {
            (Some(&Symbol::Entity(entity)), _) => entity,
            (Some(&Symbol::Enumerator(value, ty, _)), _) => return Ok(fold::integer(value, ty, span)),
            (Some(Symbol::Typedef(..)), _) => return fail(span, format!("`{text}` is a type, not a value")),
            (Some(Symbol::Broken), _) => return Err(Failure::Silent),
            (None, Some(function)) if matches!(text, "__func__" | "__FUNCTION__" | "__PRETTY_FUNCTION__") => {
                let bytes = self.program.functions[function].name.bytes().map(u32::from).collect();
                Entity::Variable(self.string_variable(bytes, Arithmetic::Char, span))
            }
            (None, _) => match self.undeclared_function(name)? {
                Some(function) => Entity::Function(function),
                None => {
                    self.scopes.bind(text, Symbol::Broken);
                    return fail(span, format!("`{text}` is not declared"));
                }
            },
        };
        if matches!(entity, Entity::Function(_)) && self.is_sysy() {
            return fail(span, format!("`{text}` is a function, so it can only be called"));
        }
        Ok(self.use_of(entity, span))
    }

    pub(super) fn use_of(&mut self, entity: Entity, span: Span) -> Expr {
        let (ty, is_on_stack) = match entity {
            Entity::Variable(id) => (self.program.variables[id].ty.clone(), self.program.variables[id].is_on_stack()),
            Entity::Function(id) => (Form::Function(self.program.functions[id].ty.clone()).into(), false),
        };
        self.uses.extend((!is_on_stack).then_some((self.function, entity)));
        Expr::new(ExprKind::Entity(entity), ty, span)
    }

    pub(super) fn dereference(&self, pointer: Expr, span: Span) -> Checked<Expr> {
        let Some(ty) = pointer.ty.pointee().cloned() else {
            return fail(pointer.span, format!("expected a pointer, but this is {}", self.show(&pointer.ty)));
        };
        Ok(Expr::new(ExprKind::Dereference(Box::new(pointer)), ty, span))
    }

    pub(super) fn subscript(&mut self, node: Node<'s>) -> Checked<Expr> {
        let [mut base, mut index] = node.parts().map(|part| {
            let part = self.expression(part)?;
            if part.ty.is_array() { Ok(part) } else { self.value_of(part) }
        });
        // `2[a]` is `a[2]`.
        if matches!((&base, &index), (Ok(one), Ok(other)) if one.ty.is_integer() && other.ty.decayed().is_pointer()) {
            (base, index) = (index, base);
        }
        let base = base?;
        let Some(ty) = base.ty.pointee().or(base.ty.element()).cloned() else {
            return fail(base.span, format!("this is {}, not an array, so it takes no subscript", self.show(&base.ty)));
        };
        let index = self.value_of(index?)?;
        let index = self.steps(Operator::Add, &base.ty, index)?;
        Ok(Expr::new(ExprKind::Index(Box::new([base, index])), ty, node.span()))
    }

    pub(super) fn member(&mut self, node: Node<'s>) -> Checked<Expr> {
        let [record, name] = node.parts();
        let record = match name.token_before().text {
            "->" => self.value(record).and_then(|pointer| self.dereference(pointer, record.span()))?,
            _ => self.expression(record)?,
        };
        self.member_named(record, name.first_token(), node.span())
    }

    /// Goes through any anonymous structs and unions that hold the member.
    pub(super) fn member_named(&self, mut record: Expr, name: Token, span: Span) -> Checked<Expr> {
        loop {
            let (layout, shown) = (record.ty.layout(), || self.show(&record.ty.unqualified()));
            let Some((layout, &index)) = layout.as_ref().and_then(|it| Some((it, it.names.get(name.text)?))) else {
                return match &record.ty.form {
                    Form::Record(_) if layout.is_some() => {
                        fail(name.span, format!("{} has no member `{}`", shown(), name.text))
                    }
                    Form::Record(_) => fail(record.span, format!("this is {}, which is not defined yet", shown())),
                    Form::Pointer(_) => {
                        fail(record.span, format!("this is a pointer ({}), so its members take `->`", shown()))
                    }
                    _ => fail(record.span, format!("this is {}, not a struct or a union", shown())),
                };
            };
            let field = &layout.fields[index];
            let ty = field.ty.clone().qualified(record.ty.qualifiers);
            record = Expr::new(ExprKind::Member(Box::new(record), index), ty, span);
            if field.name.is_some() {
                return Ok(record);
            }
        }
    }

    pub(super) fn compound_literal(&mut self, node: Node<'s>) -> Checked<Expr> {
        let ([name, list], span) = (node.parts(), node.span());
        let (ty, lengths) = self.with_lengths(|checker| checker.type_name(name))?;
        if ty.has_variable_size() || !(ty.is_complete() || ty.is_array()) {
            return fail(name.span(), format!("a compound literal cannot be {}", self.show(&ty)));
        }
        let storage = if self.function.is_some() { Storage::Temporary } else { Storage::Literal };
        let id = self.program.variables.push(Variable::new(".compoundliteral", span, ty, storage));
        let elements = self.initialiser(id, list)?;
        if storage == Storage::Literal {
            self.record_contents(id, &elements)?;
        }
        let place = Expr { kind: ExprKind::CompoundLiteral(id, elements), ..self.use_of(Entity::Variable(id), span) };
        if lengths.is_empty() {
            return Ok(place);
        }
        let address = self.address_of(place, span)?;
        self.dereference(after(lengths, address), span)
    }

    /// A string is a constant array that has no name.
    pub(super) fn string(&mut self, node: Node<'s>) -> Checked<Expr> {
        let variable = self.string_variable(string_units(node)?, literal::element_type(node.tokens()), node.span());
        Ok(self.use_of(Entity::Variable(variable), node.span()))
    }

    fn string_variable(&mut self, units: Vec<u32>, unit: Arithmetic, span: Span) -> VariableId {
        let ty = CType::from(unit).array(Length::Fixed(units.len() as u32 + 1));
        let contents = (0..).step_by(unit.bits() as usize / 8).zip(units).map(|(offset, value)| Element {
            offset,
            bits: None,
            value: Known::Number(Const::int(unit.ir(), value.into())),
        });
        let variable = Variable::new(".str", span, ty, Storage::StringLiteral);
        self.program.variables.push(Variable { contents: Some(contents.collect()), ..variable })
    }
}

pub fn string_units(node: Node) -> Checked<Vec<u32>> {
    if let Some(token) = node.tokens().iter().find(|token| token.kind != TokenKind::String) {
        return fail(token.span, format!("expected `,` or `;` between `{}` and the string", token.text));
    }
    Ok(literal::string(node.tokens())?)
}

/// The value of a bit-field, or of an assignment to one, has the type that its width calls for.
pub fn as_promoted_bit_field(value: Expr, bits: Option<BitField>) -> Expr {
    match bits.zip(value.ty.arithmetic()) {
        Some((bits, ty)) => fold::converted(value, bits.promoted(ty)),
        None => value,
    }
}

/// A member of a call's result is a place to read, but no more.
fn is_lvalue(mut place: &Expr) -> bool {
    while let ExprKind::Member(record, _) = &place.kind {
        place = record;
    }
    place.is_place()
}
