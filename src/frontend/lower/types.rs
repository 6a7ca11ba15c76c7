//! The IR's type for each of C's. A struct keeps its members; bit-fields and unusual padding become arrays of bytes.

use std::rc::Rc;

use super::Lowerer;
use crate::frontend::types::{CType, Field, Form, Layout, Length, Record};
use crate::ir::{Type, TypeKind};

pub struct RecordType {
    pub ty: Type,
    /// Where each field is among the IR's members, if it is one.
    pub indices: Vec<Option<u32>>,
}

impl Lowerer<'_, '_> {
    /// A variable-length array has the type of its fixed part, since the IR counts those at run time.
    pub(super) fn ir_type(&mut self, ty: &CType) -> Type {
        match &ty.fixed_part().form {
            Form::Void => Type::VOID,
            Form::Arithmetic(ty) => ty.ir(),
            Form::Pointer(_) | Form::Function(_) => Type::PTR,
            Form::Array(element, length) => {
                let element = self.ir_type(element);
                self.array_type(element, if let Length::Fixed(length) = *length { length.into() } else { 0 })
            }
            Form::Record(record) => self.record_type(record).ty,
        }
    }

    /// What a pointer to `ty` steps over. For `void` and functions, GNU C makes that a byte.
    pub(super) fn step_type(&mut self, ty: &CType) -> Type {
        if ty.is_void() || ty.function().is_some() { Type::I8 } else { self.ir_type(ty) }
    }

    /// A struct or a union is handled by its address.
    pub(super) fn value_type(&mut self, ty: &CType) -> Type {
        if ty.record().is_some() { Type::PTR } else { self.ir_type(ty) }
    }

    pub(super) fn array_type(&mut self, element: Type, length: u64) -> Type {
        self.editor.intern_type(TypeKind::Array { element, length })
    }

    /// `align`, unless it goes without saying for `ty`.
    pub(super) fn unusual_align(&self, ty: Type, align: u64) -> Option<u64> {
        (align != self.editor.types().align(ty)).then_some(align)
    }

    pub(super) fn record_type(&mut self, record: &Record) -> Rc<RecordType> {
        if let Some(known) = self.records.get(&record.number) {
            return known.clone();
        }
        let layout = record.layout().unwrap_or_default();
        let mut members: Vec<(usize, &Field, Type)> = Vec::new();
        for (index, field) in layout.fields.iter().enumerate().filter(|(_, field)| field.bits.is_none()) {
            members.push((index, field, self.ir_type(&field.ty)));
        }
        let types = self.editor.types();
        if record.is_union {
            // Its most strictly aligned member stands for all.
            members =
                members.into_iter().rev().max_by_key(|it| (types.align(it.2), types.size(it.2))).into_iter().collect();
        }
        let is_natural = |&(_, field, ty): &(usize, &Field, Type)| {
            field.offset % types.align(ty) == 0 && types.align(ty) <= layout.align
        };
        let packed = !members.iter().all(is_natural);
        let (fields, indices) = self.padded(&layout, &members, packed);
        let stem = format!("{}.{}", record.keyword(), record.name());
        let count = self.record_names.entry(stem.clone()).and_modify(|count| *count += 1).or_default();
        let name = Some(if *count == 0 { stem } else { format!("{stem}.{count}") }.into());
        let ty = self.editor.intern_type(TypeKind::Struct { fields, packed, name });
        self.records.entry(record.number).or_insert(Rc::new(RecordType { ty, indices })).clone()
    }

    fn padded(
        &mut self,
        layout: &Layout,
        members: &[(usize, &Field, Type)],
        packed: bool,
    ) -> (Vec<Type>, Vec<Option<u32>>) {
        let (mut fields, mut indices, mut end, mut whole_align) =
            (Vec::new(), vec![None; layout.fields.len()], 0u64, 1);
        // Bytes that hold bit-fields are spelled out, so that a copy of the IR's members is a copy of the whole.
        let is_tight = packed || layout.fields.len() > members.len();
        for &(index, field, ty) in members {
            let align = if is_tight { 1 } else { self.editor.types().align(ty) };
            if end.next_multiple_of(align) != field.offset {
                fields.push(self.array_type(Type::I8, field.offset - end));
            }
            indices[index] = Some(fields.len() as u32);
            fields.push(ty);
            (end, whole_align) = (field.offset + field.ty.bytes(), whole_align.max(align));
        }
        if end.next_multiple_of(whole_align) != layout.bytes {
            fields.push(self.array_type(Type::I8, layout.bytes - end));
        }
        (fields, indices)
    }
}
