//! Structs and unions, and where their members lie. The rules are those of the AAPCS, and gcc's for packing.

use std::cell::{OnceCell, RefCell};
use std::rc::Rc;

use super::{Arithmetic, CType};
use crate::ir::Map;

pub struct Record {
    /// Counts the records of a program from 0.
    pub number: usize,
    pub is_union: bool,
    /// Its tag, or else the name of its first `typedef`.
    pub name: OnceCell<String>,
    layout: RefCell<Option<Rc<Layout>>>,
}

/// Owns the records of a program. One that points to itself is a cycle of `Rc`s, which dropping this breaks.
#[derive(Default)]
pub struct Records(Vec<Rc<Record>>);

impl Records {
    pub fn declare(&mut self, is_union: bool, tag: Option<&str>) -> Rc<Record> {
        let name = tag.map_or_else(OnceCell::new, |tag| String::from(tag).into());
        let record = Rc::new(Record { number: self.0.len(), is_union, name, layout: RefCell::new(None) });
        self.0.push(record.clone());
        record
    }
}

impl Drop for Records {
    fn drop(&mut self) {
        self.0.iter().for_each(|record| drop(record.layout.take()));
    }
}

/// A member as it is declared.
pub struct Member {
    pub name: Option<String>,
    pub ty: CType,
    pub width: Option<u32>,
    pub packing: Packing,
}

/// What attributes and `_Alignas` ask of a member, or of a whole record.
#[derive(Clone, Copy, Default)]
pub struct Packing {
    pub is_packed: bool,
    pub least_align: Option<u64>,
}

#[derive(Default)]
pub struct Layout {
    /// Without the unnamed bit-fields, which only take up room.
    pub fields: Vec<Field>,
    /// The field that has each name, or the anonymous one that holds it.
    pub names: Map<String, usize>,
    pub bytes: u64,
    pub align: u64,
    /// The greatest alignment of a member, by which the record is passed.
    pub natural_align: u64,
    /// How many records deep it is.
    pub depth: usize,
    pub has_const_member: bool,
}

pub struct Field {
    pub name: Option<String>,
    pub ty: CType,
    /// For a bit-field, that of its unit.
    pub offset: u64,
    pub align: u64,
    pub bits: Option<BitField>,
}

/// A bit-field is read and written through a unit of whole bytes, in which it starts `shift` bits up.
#[derive(Clone, Copy)]
pub struct BitField {
    pub unit_bytes: u32,
    pub shift: u32,
    pub width: u32,
}

impl Record {
    pub fn keyword(&self) -> &'static str {
        if self.is_union { "union" } else { "struct" }
    }

    pub fn name(&self) -> &str {
        self.name.get().map_or("anon", String::as_str)
    }

    /// `None` until its `}`.
    pub fn layout(&self) -> Option<Rc<Layout>> {
        self.layout.borrow().clone()
    }

    /// `greatest_align` is the value of `#pragma pack`.
    pub fn define(&self, members: Vec<Member>, whole: Packing, greatest_align: Option<u64>) -> Rc<Layout> {
        let (mut layout, mut end_bit) = (Layout { natural_align: 1, ..Layout::default() }, 0u64);
        for Member { name, ty, width, packing } in members {
            // For a bit-field, gcc lets `#pragma pack` overrule `packed`.
            let is_packed = (whole.is_packed || packing.is_packed) && (width.is_none() || greatest_align.is_none());
            let capped = |align: u64| align.min(greatest_align.unwrap_or(align));
            let stated = capped(packing.least_align.unwrap_or(1));
            let align =
                if width == Some(0) { ty.align() } else { capped(if is_packed { 1 } else { ty.align() }).max(stated) };
            let (free_bit, is_tight) = (if self.is_union { 0 } else { end_bit }, is_packed || greatest_align.is_some());
            let start_bit = match width {
                Some(1..) if packing.least_align.is_some() => free_bit.next_multiple_of(8 * stated),
                Some(1..) => free_bit,
                _ => free_bit.next_multiple_of(8 * align),
            };
            let (offset, bits) = match width {
                Some(width) => place_bits(start_bit, width, &ty, is_tight),
                None => (start_bit / 8, None),
            };
            end_bit = end_bit.max(8 * offset + bits.map_or(8 * ty.bytes(), |bits| u64::from(bits.shift + bits.width)));
            layout.natural_align = layout.natural_align.max(align);
            if name.is_some() || width.is_none() {
                layout.add(Field { name, ty, offset, align, bits });
            }
        }
        layout.align = layout.natural_align.max(whole.least_align.unwrap_or(1));
        layout.bytes = end_bit.div_ceil(8).next_multiple_of(layout.align);
        self.layout.borrow_mut().insert(Rc::new(layout)).clone()
    }
}

/// A bit-field lies within one aligned object of its type, unless it is packed tight.
fn place_bits(free_bit: u64, width: u32, ty: &CType, is_tight: bool) -> (u64, Option<BitField>) {
    let fits = free_bit % (8 * ty.align()) + u64::from(width) <= 8 * ty.bytes();
    let start_bit = if fits || is_tight { free_bit } else { free_bit.next_multiple_of(8 * ty.align()) };
    let has_own_unit = is_tight || ty.align() != ty.bytes();
    let shift = (start_bit % if has_own_unit { 8 } else { 8 * ty.bytes() }) as u32;
    let unit_bytes = if has_own_unit { (shift + width).div_ceil(8) } else { ty.bytes() as u32 };
    ((start_bit - u64::from(shift)) / 8, Some(BitField { unit_bytes, shift, width }))
}

impl Layout {
    fn add(&mut self, field: Field) {
        let inner = field.ty.derivation().find(|ty| !ty.is_array()).and_then(CType::layout);
        self.depth = self.depth.max(inner.as_ref().map_or(1, |inner| inner.depth + 1));
        self.has_const_member |= field.ty.is_const() || inner.as_ref().is_some_and(|inner| inner.has_const_member);
        let index = self.fields.len();
        match (&field.name, inner) {
            (Some(name), _) => _ = self.names.insert(name.clone(), index),
            (None, inner) => {
                self.names.extend(inner.iter().flat_map(|it| it.names.keys()).map(|name| (name.clone(), index)))
            }
        }
        self.fields.push(field);
    }
}

impl BitField {
    /// The type in which a bit-field that is declared as `ty` is computed: `int`, if that holds all of its values.
    pub fn promoted(self, ty: Arithmetic) -> Arithmetic {
        match self.width {
            32 if ty.bits() > 32 && !ty.is_signed() => Arithmetic::Unsigned,
            32 if ty.is_signed() => Arithmetic::Int,
            ..32 => Arithmetic::Int,
            _ => ty,
        }
    }
}
