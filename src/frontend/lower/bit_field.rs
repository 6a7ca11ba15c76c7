//! Memory has no addresses of bits, so a bit-field is reached through the whole unit that holds it.

use super::Lowerer;
use super::memory::Located;
use crate::frontend::program::Expr;
use crate::frontend::types::{BitField, CType};
use crate::ir::{Const, Detail, NewNode, Op, Reason, Type, Value, because, eval, truncate};
use crate::source::Span;

impl Lowerer<'_, '_> {
    pub(super) fn load_bits(&mut self, located: &Located, bits: BitField, place: &Expr) -> Value {
        let (unit, span) = (self.load_unit(located, bits, place.span), place.span);
        let (value, ty) = (self.extract(unit, bits, &place.ty, span), self.ir_type(&place.ty));
        self.resize(value, ty, is_signed(&place.ty), span)
    }

    pub(super) fn store_bits(&mut self, located: &Located, bits: BitField, value: Value, span: Span) {
        let (unit, mask) = (self.load_unit(located, bits, span), truncate(u64::MAX, bits.width));
        let ty = self.editor.value_type(unit);
        let number = |value: u64| Value::int(ty, value as i64);
        let value = self.resize(value, ty, false, span);
        let reason = because!("only {} bits of the value fit in the bit-field", bits.width);
        let mut value = self.on_bits(Op::And, value, number(mask), "bf.value", span, reason);
        if bits.shift > 0 {
            let reason = because!("the bit-field starts {} bits up in its unit", bits.shift);
            value = self.on_bits(Op::Shl, value, number(bits.shift.into()), "bf.shl", span, reason);
        }
        let reason = because!("the other bits of the unit {} stay as they are", unit);
        let others = self.on_bits(Op::And, unit, number(!(mask << bits.shift)), "bf.clear", span, reason);
        let merged = self.on_bits(Op::Or, others, value, "bf.set", span, because!("{} joins the other bits", value));
        self.store_scalar(located, merged, span, because!("{} writes the whole unit back", span));
    }

    /// What a bit-field of type `ty` holds once it has been given `value`.
    pub(super) fn stored_bits(&mut self, bits: BitField, ty: &CType, value: Value, span: Span) -> Value {
        self.extract(value, BitField { shift: 0, ..bits }, ty, span)
    }

    fn load_unit(&mut self, located: &Located, bits: BitField, span: Span) -> Value {
        let (ty, reason) =
            (Type::int(8 * bits.unit_bytes), because!("{} needs the whole unit that holds the bit-field", span));
        self.access(located, ty, span, reason, NewNode::new(Op::Load, ty).named("bf.load")).into()
    }

    /// Shifts the field to the top of `unit`, then down to the bottom, which fills the rest with zeros or its sign.
    fn extract(&mut self, mut unit: Value, bits: BitField, field_type: &CType, span: Span) -> Value {
        let ty = self.editor.value_type(unit);
        let spare = self.editor.types().bits(ty) as u32 - bits.width;
        if spare > bits.shift {
            let reason = because!("the bits above the bit-field are shifted out");
            unit = self.on_bits(Op::Shl, unit, Value::int(ty, (spare - bits.shift).into()), "bf.shl", span, reason);
        }
        if spare > 0 {
            let op = if is_signed(field_type) { Op::AShr } else { Op::LShr };
            let reason = because!("the {} bits of the bit-field are shifted down to the bottom", bits.width);
            unit = self.on_bits(op, unit, Value::int(ty, spare.into()), "bf.shr", span, reason);
        }
        unit
    }

    fn resize(&mut self, value: Value, to: Type, is_signed: bool, span: Span) -> Value {
        let op = match self.editor.value_type(value) {
            from if from == to => return value,
            from if from.int_bits() > to.int_bits() => Op::Trunc,
            _ if is_signed => Op::SExt,
            _ => Op::ZExt,
        };
        self.cast(op, value, to, span, because!("the bit-field's unit and its type differ in size"))
    }

    #[track_caller]
    fn on_bits(&mut self, op: Op, left: Value, right: Value, name: &str, span: Span, reason: Reason) -> Value {
        let ty = self.editor.value_type(left);
        let known: Option<Vec<Const>> = [left, right].into_iter().map(Value::constant).collect();
        match known.and_then(|known| eval::fold(op, Detail::None, ty, &known)) {
            Some(folded) => folded.into(),
            None => self.emit(span, reason, NewNode::binary(op, ty, left, right).named(name)).into(),
        }
    }
}

fn is_signed(ty: &CType) -> bool {
    ty.arithmetic().is_some_and(|ty| ty.is_signed())
}
