//! What a global holds when the program starts, as one constant.
//!
//! The constant has the global's own type where it can. A union, bit-fields or an address kept in an integer cannot
//! be said in that type, and become a packed struct of the same size.

use super::Lowerer;
use crate::frontend::program::{Element, Known};
use crate::frontend::types::{CType, Form, Length};
use crate::ir::{Const, Type, TypeKind, truncate};

impl Lowerer<'_, '_> {
    /// The object at `start` in which all of `elements` lie. Its cost does not depend on the zeros at its end.
    pub(super) fn contents(&mut self, ty: &CType, start: u64, elements: &[Element<Known>]) -> Const {
        let ir_type = self.ir_type(ty);
        let Some(last) = elements.last() else { return Const::zero(ir_type) };
        let mut parts = Vec::new();
        match &ty.form {
            Form::Array(row, Length::Fixed(_)) => {
                let index = |element: &Element<Known>| (element.first_bit() / 8 - start) / row.bytes().max(1);
                for group in elements.chunk_by(|one, next| index(one) == index(next)) {
                    let offset = index(&group[0]) * row.bytes();
                    parts.push((index(&group[0]), offset, self.contents(row, start + offset, group)));
                }
            }
            Form::Record(record) if last.offset < start + ty.bytes() => {
                let (layout, indices) = (record.layout().unwrap_or_default(), &self.record_type(record).indices);
                if record.is_union || indices.contains(&None) {
                    return self.scalars(ty.bytes(), start, elements);
                }
                let mut rest = elements;
                for (field, index) in layout.fields.iter().zip(indices.iter().flatten()) {
                    let (group, end) = (rest, start + field.offset + field.ty.bytes());
                    let (group, later) = group.split_at(group.partition_point(|element| element.offset < end));
                    parts.push(((*index).into(), field.offset, self.contents(&field.ty, start + field.offset, group)));
                    rest = later;
                }
                if !rest.is_empty() {
                    return self.scalars(ty.bytes(), start, elements);
                }
            }
            Form::Record(_) | Form::Array(..) => return self.scalars(ty.bytes(), start, elements),
            _ => return Some(self.scalar(last.value)).filter(|it| !it.is_zero()).unwrap_or(Const::zero(ir_type)),
        }
        let member_type = |lowerer: &Self, index| lowerer.editor.types().member(ir_type, index).map(|(ty, _)| ty);
        if parts.iter().any(|&(index, _, part)| member_type(self, index) != Some(part.ty())) {
            return self.packed(ty.bytes(), parts.into_iter().map(|(_, offset, part)| (offset, part)));
        }
        let mut members = Vec::new();
        for (index, _, part) in parts {
            members.extend((members.len() as u64..index).filter_map(|gap| member_type(self, gap)).map(Const::zero));
            members.push(part);
        }
        self.editor.aggregate(ir_type, members)
    }

    fn scalar(&self, known: Known) -> Const {
        match known {
            Known::Number(number) => number,
            Known::Address(entity, offset) => Const::Address { symbol: self.symbol(entity), offset },
        }
    }

    /// Forgets the object's structure. Bit-fields are merged into their bytes.
    fn scalars(&mut self, bytes: u64, start: u64, elements: &[Element<Known>]) -> Const {
        let mut parts: Vec<(u64, Const)> = Vec::new();
        for element in elements {
            let (offset, value) = (element.offset - start, self.scalar(element.value));
            let Some(field) = element.bits else {
                parts.push((offset, value));
                continue;
            };
            let unit = truncate(value.bits().unwrap_or(0), field.width) << field.shift;
            for byte in u64::from(field.shift / 8)..u64::from((field.shift + field.width).div_ceil(8)) {
                let earlier = parts.pop_if(|last| last.0 == offset + byte).and_then(|(_, earlier)| earlier.bits());
                parts.push((offset + byte, Const::int(Type::I8, (unit >> (8 * byte) | earlier.unwrap_or(0)) as i64)));
            }
        }
        self.packed(bytes, parts.into_iter())
    }

    /// `parts` at their offsets, with zeros between them and up to `bytes`. A flexible array member may go further.
    fn packed(&mut self, bytes: u64, parts: impl Iterator<Item = (u64, Const)>) -> Const {
        let (mut members, mut end) = (Vec::new(), 0);
        for (offset, part) in parts.map(|(offset, part)| (offset, Some(part))).chain([(bytes, None)]) {
            if offset > end {
                members.push(Const::Zero(self.array_type(Type::I8, offset - end)));
            }
            members.extend(part);
            end = offset + part.map_or(0, |part| self.editor.types().size(part.ty()));
        }
        let fields = members.iter().map(|member| member.ty()).collect();
        let ty = self.editor.intern_type(TypeKind::Struct { fields, packed: true, name: None });
        self.editor.aggregate(ty, members)
    }
}
