//! What is known before the program starts, beyond plain arithmetic: addresses, and the contents of `const` objects.

use super::{Checker, fold};
use crate::frontend::operator::Operator;
use crate::frontend::program::{Element, Entity, Expr, ExprKind, Initialiser, Known};
use crate::ir::{Const, Value};
use crate::source::Span;

/// So many bytes from the start of something, or from address 0.
type Location = (Option<Entity>, i64);

impl Checker<'_> {
    /// The scalars of an initialiser, or the place of one that is not known.
    pub(super) fn known_contents(&self, elements: &Initialiser) -> Result<Vec<Element<Known>>, Span> {
        let mut contents = Vec::with_capacity(elements.len());
        for &Element { offset, bits, ref value } in elements {
            if value.ty.is_scalar() {
                let known = self.known(value).filter(|known| bits.is_none() || matches!(known, Known::Number(_)));
                contents.push(Element { offset, bits, value: known.ok_or(value.span)? });
            } else {
                let parts = self.known_record(value).ok_or(value.span)?;
                contents.extend(parts.into_iter().map(|part| Element { offset: offset + part.offset, ..part }));
            }
        }
        Ok(contents)
    }

    fn known_record(&self, value: &Expr) -> Option<Vec<Element<Known>>> {
        let ExprKind::Read(place) = &value.kind else { return None };
        match place.kind {
            ExprKind::CompoundLiteral(_, ref elements) => self.known_contents(elements).ok(),
            ExprKind::Entity(Entity::Variable(id))
                if !self.program.variables[id].is_on_stack() && place.ty.is_const() =>
            {
                self.program.variables[id].contents.clone()
            }
            _ => None,
        }
    }

    pub(super) fn known(&self, value: &Expr) -> Option<Known> {
        if let Some(number) = value.constant() {
            return Some(Known::Number(number));
        }
        match self.pointed_at(value)? {
            (Some(Entity::Variable(id)), _) if self.program.variables[id].is_on_stack() => None,
            (Some(entity), offset) => Some(Known::Address(entity, offset)),
            (None, offset) => Some(Known::Number(Const::i32(offset as i32))),
        }
    }

    /// Where a pointer points, or an integer of its size that was made from one.
    pub(super) fn pointed_at(&self, value: &Expr) -> Option<Location> {
        if !(value.ty.is_pointer() || (value.ty.is_integer() && value.ty.bytes() == 4)) {
            return None;
        }
        match &value.kind {
            ExprKind::Constant(number) => Some((None, Value::from(*number).signed()?)),
            ExprKind::Address(place) | ExprKind::Decay(place) => self.location(place),
            ExprKind::Convert(operand) => self.pointed_at(operand),
            ExprKind::Offset(parts) => {
                moved(self.pointed_at(&parts[0])?, &parts[1], value.ty.pointee()?.fixed_part().bytes() as i64)
            }
            ExprKind::Chain(first, operations) => {
                operations.iter().try_fold(self.pointed_at(first)?, |at, operation| match operation.operator {
                    Operator::Add => moved(at, &operation.right, 1),
                    Operator::Subtract => moved(at, &operation.right, -1),
                    _ => None,
                })
            }
            ExprKind::Read(place) => match self.known_in(place)? {
                Known::Address(entity, offset) => Some((Some(entity), offset)),
                Known::Number(_) => None,
            },
            _ => None,
        }
    }

    fn location(&self, place: &Expr) -> Option<Location> {
        match &place.kind {
            ExprKind::Entity(entity) => Some((Some(*entity), 0)),
            ExprKind::CompoundLiteral(id, _) if !self.program.variables[*id].is_on_stack() => {
                Some((Some(Entity::Variable(*id)), 0))
            }
            ExprKind::Dereference(pointer) => self.pointed_at(pointer),
            ExprKind::Index(parts) => {
                let [base, index] = &**parts;
                index.constant()?;
                let start = if base.ty.is_array() { self.location(base) } else { self.pointed_at(base) };
                moved(start?, index, place.ty.fixed_part().bytes() as i64)
            }
            ExprKind::Member(record, field) => {
                let (base, offset) = self.location(record)?;
                Some((base, offset.wrapping_add(record.ty.layout()?.fields[*field].offset as i64)))
            }
            _ => None,
        }
    }

    /// The scalar in a `const` variable, or in a part of one that constant subscripts name.
    pub(super) fn known_in(&self, place: &Expr) -> Option<Known> {
        if !place.ty.is_scalar() || place.ty.is_volatile() || place.bit_field().is_some() {
            return None;
        }
        let (Some(Entity::Variable(id)), offset) = self.location(place)? else { return None };
        let (variable, start) = (&self.program.variables[id], u64::try_from(offset).ok()?);
        let end = start + place.ty.bytes();
        let contents = variable.contents.as_ref().filter(|_| variable.never_changes() && end <= variable.ty.bytes())?;
        let ty = place.ty.arithmetic().map_or(Const::i32(0).ty(), |ty| ty.ir());
        let last = contents[..contents.partition_point(|element| element.first_bit() < 8 * end)].last();
        match last.map(|element| (element, element.value)) {
            Some((Element { bits: Some(_), .. }, _)) => None,
            Some((element, Known::Number(number))) if element.offset == start && number.ty() == ty => {
                Some(element.value)
            }
            Some((element, Known::Address(..))) if element.offset == start && place.ty.is_pointer() => {
                Some(element.value)
            }
            Some((element, known)) if element.offset + known.bytes() > start => None,
            _ => Some(Known::Number(Const::zero(ty))),
        }
    }
}

fn moved((base, offset): Location, count: &Expr, stride: i64) -> Option<Location> {
    let distance = (fold::integer_value(count)? as i64).wrapping_mul(stride);
    Some((base, (offset.wrapping_add(distance) as i32).into()))
}
