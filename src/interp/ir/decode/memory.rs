//! Instructions on memory. A vector or an aggregate is loaded and stored a scalar at a time, and padding is left alone.

use super::{Decoded, Decoder};
use crate::interp::ir::code::{Slot, Step};
use crate::interp::ir::parts::{self, Part};
use crate::ir::{NodeId, Op, Type, Value};

impl Decoder<'_> {
    pub(super) fn allocate(&mut self, node: NodeId, element: Type, align: Option<u64>, count: Option<Slot>, to: Slot) {
        let types = self.graph.types();
        let align_log2 = align.unwrap_or(types.align(element)).max(1).ilog2() as u8;
        let (count, size) = (count.unwrap_or_else(|| self.slots.number(1)), self.slots.number(types.size(element)));
        self.emit(node, Step::Allocate { align_log2, to, count, size });
    }

    pub(super) fn load(&mut self, node: NodeId, base: Slot, results: &[Slot]) -> Decoded {
        for (&part, &to) in
            parts::of(self.graph, self.graph.detail_type(node).unwrap_or(self.graph.ty(node)))?.iter().zip(results)
        {
            let (address, shift, width) = self.locate(node, base, part)?;
            self.emit(node, if width == 32 { Step::Load32 { to, address } } else { Step::Load { width, to, address } });
            self.shifted(node, Op::LShr, to, to, shift);
        }
        Ok(())
    }

    pub(super) fn store(&mut self, node: NodeId, base: Slot, sources: &[Slot]) -> Decoded {
        let ty = self.graph.detail_type(node).unwrap_or(self.graph.value_type(self.graph.input(node, 0)));
        for (&part, &(mut from)) in parts::of(self.graph, ty)?.iter().zip(sources) {
            let (address, shift, width) = self.locate(node, base, part)?;
            // The lane starts within a byte, whose low bits the lanes before it have just written.
            if shift > 0 {
                let (to, right) = (self.slots.scratch(1), self.slots.scratch(2));
                self.emit(node, Step::Load { width: shift as u8, to: right, address });
                let left = self.shifted(node, Op::Shl, to, from, shift);
                self.emit(node, Step::Int { op: Op::Or, width, to, left, right });
                from = to;
            }
            let is_pointer = part.ty == Type::PTR;
            let step = match width {
                32 => Step::Store32 { is_pointer, from, address },
                _ => Step::Store { is_pointer, width, from, address },
            };
            self.emit(node, step);
        }
        Ok(())
    }

    /// The address of the first byte of `part`, the bit of that byte at which it starts, and the bit at which it ends.
    fn locate(&mut self, node: NodeId, base: Slot, part: Part) -> Result<(Slot, u64, u8), String> {
        let (bytes, shift) = (part.offset / 8, part.offset % 8);
        let end = shift + u64::from(self.width(part.ty));
        if end > 64 {
            return Err(format!("{}: one of its lanes is spread over nine bytes", self.cannot_run(node)));
        }
        if bytes == 0 {
            return Ok((base, shift, end as u8));
        }
        let (to, index, stride) = (self.slots.scratch(0), self.slots.number(bytes), self.slots.number(1));
        self.emit(node, Step::Index { width: 64, to, base, index, stride });
        Ok((to, shift, end as u8))
    }

    /// A `getelementptr` is one step for each variable index, and one for the sum of the rest.
    pub(super) fn address(&mut self, node: NodeId, over: Type, mut base: Slot, result: Slot) -> Decoded {
        let terms = self.graph.gep_terms(over, self.graph.inputs(node).skip(1));
        let (offset, mut terms) = terms.ok_or_else(|| self.cannot_run(node))?;
        terms.extend((offset != 0).then_some((Value::int(Type::I64, offset), 1)));
        if terms.is_empty() {
            self.emit(node, Step::Move { to: result, from: base });
        }
        for (position, &(index, stride)) in terms.iter().enumerate() {
            let width = self.image.width(self.graph.value_type(index)) as u8;
            let (index, stride) = (self.slots.read(index)?[0], self.slots.number(stride));
            let to = if position + 1 == terms.len() { result } else { self.slots.scratch(0) };
            self.emit(node, Step::Index { width, to, base, index, stride });
            base = to;
        }
        Ok(())
    }
}
