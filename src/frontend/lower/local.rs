//! Variables on the stack: their slots, and their first values.

use std::rc::Rc;

use super::memory::{Located, align_at, alloca, element_address};
use super::{Lowerer, local_name};
use crate::frontend::program::{Element, Expr, Initialiser, Known, Storage, Variable, VariableId};
use crate::frontend::types::CType;
use crate::ir::{Const, Intrinsic, Map, NewNode, NodeId, Op, Place, Reason, Type, Value, because};
use crate::source::Span;

impl Lowerer<'_, '_> {
    /// The address of a variable. A local gets its slot when it is first met, which a jump may put after its
    /// declaration.
    pub(super) fn slot(&mut self, id: VariableId) -> NodeId {
        if let Some(address) = self.addresses[id] {
            return address;
        }
        let variable @ &Variable { name, span, .. } = &self.program.variables[id];
        let reason = match variable.storage {
            Storage::Temporary => because!("{} needs a stack slot that has no name in the source", span),
            _ => because!("the local variable {} gets a stack slot, at the top of the entry block", span),
        };
        let ty = self.ir_type(&variable.ty);
        let slot = alloca(ty).aligned(self.unusual_align(ty, variable.align())).named(local_name(name));
        let slot = self.new_slot(span, reason, slot);
        *self.addresses[id].insert(slot)
    }

    #[track_caller]
    pub(super) fn new_slot(&mut self, span: Span, reason: Reason, alloca: NewNode) -> NodeId {
        let slot = self.editor.rewrite_at(span, reason).create(self.next_slot, alloca);
        self.next_slot = Place::After(slot);
        slot
    }

    pub(super) fn temporary_for(&mut self, record: &CType, span: Span) -> NodeId {
        let ty = self.ir_type(record);
        let slot = alloca(ty).aligned(self.unusual_align(ty, record.align())).named("tmp");
        self.new_slot(span, because!("{} is a struct or union, whose value needs a stack slot", span), slot)
    }

    pub(super) fn declare(&mut self, id: VariableId, elements: Option<&Initialiser>, whole: Span) {
        let variable = &self.program.variables[id];
        // Every use of a constant number has been replaced by its value.
        let is_number = |contents: &Vec<Element<Known>>| contents.iter().all(|it| matches!(it.value, Known::Number(_)));
        if variable.contents.as_ref().is_some_and(is_number)
            && variable.ty.arithmetic().is_some()
            && !variable.is_needed
        {
            return;
        }
        let slot = self.slot(id);
        let is_in_loop = self.exits.iter().rev().any(|exits| exits.on_continue.is_some());
        match (elements, self.block) {
            (Some(elements), _) => self.initialise(id, elements, whole),
            (None, Some(block)) if is_in_loop => {
                let place = self.editor.last_instruction(block).unwrap_or(block);
                self.editor.input_notes().fresh_locals.push((slot, place));
            }
            (None, _) => {}
        }
    }

    /// A variable-length array gets its room when its declaration is reached, and gives it back with its scope.
    pub(super) fn declare_array(&mut self, id: VariableId, count: &Expr) {
        let (variable, count) = (&self.program.variables[id], self.value(count));
        let (span, ty) = (variable.span, self.ir_type(&variable.ty));
        let reason = because!("the stack pointer is noted, so that the room for {} can be given back", span);
        let saved = self.intrinsic(Intrinsic::StackSave, Type::PTR, &[], span, reason);
        self.saved_stacks.push(saved);
        let room = alloca(ty).operand(count).aligned(self.unusual_align(ty, variable.align()));
        let reason = because!("the size of {} is known only now, so its room is taken here", span);
        self.addresses[id] = Some(self.emit(span, reason, room.named(local_name(variable.name))));
    }

    /// Gives back the room of all variable-length arrays but the outermost `kept`.
    pub(super) fn release_arrays(&mut self, kept: usize, span: Span) {
        if let Some(&saved) = self.saved_stacks.get(kept).filter(|_| self.block.is_some()) {
            let reason = because!("a variable-length array's scope ends, so the stack pointer goes back to {}", saved);
            self.intrinsic(Intrinsic::StackRestore, Type::VOID, &[saved.into()], span, reason);
        }
    }

    pub(super) fn initialise(&mut self, id: VariableId, elements: &Initialiser, whole: Span) {
        let (slot, variable) = (self.slot(id), &self.program.variables[id]);
        let located = Located { is_volatile: variable.ty.is_volatile(), ..Located::at(slot.into(), variable.align()) };
        if variable.ty.is_scalar() {
            let zero = Const::zero(self.ir_type(&variable.ty)).into();
            let value = elements.first().map_or(zero, |element| self.value(&element.value));
            let reason = because!("{} stores the variable's first value in its stack slot {}", whole, slot);
            return self.store_scalar(&located, value, whole, reason);
        }
        let given: u64 = elements.iter().filter(|it| it.bits.is_none()).map(|it| it.value.ty.bytes()).sum();
        let is_partial = given < variable.ty.bytes();
        if is_partial {
            let (zero, bytes) = (Value::int(Type::I8, 0), Value::i32(variable.ty.bytes() as i32));
            let reason = because!("elements that {} leaves out are zero, so all of {} is cleared", whole, slot);
            self.intrinsic(
                Intrinsic::Memset,
                Type::VOID,
                &[slot.into(), zero, bytes, Const::bool(false).into()],
                whole,
                reason,
            );
        }
        let mut shared: Map<*const Expr, Value> = Map::default();
        for element in elements.iter().filter(|it| !(is_partial && it.value.constant().is_some_and(Const::is_zero))) {
            let value = *shared.entry(Rc::as_ptr(&element.value)).or_insert_with(|| self.value(&element.value));
            self.initialise_element(&located, &variable.ty, element, value);
        }
    }

    fn initialise_element(&mut self, whole: &Located, ty: &CType, element: &Element<Rc<Expr>>, value: Value) {
        let (span, align) = (element.value.span, align_at(whole.align, element.offset));
        let reason = because!("{} is the first value of an element of {}", span, whole.address);
        let address = match self.path_to(ty, element) {
            Some(path) => element_address(self.ir_type(ty), whole.address).operands(path),
            None => element_address(Type::I8, whole.address).operand(Value::i32(element.offset as i32)),
        };
        let address = address.named(if ty.is_array() { "arrayinit" } else { "init" });
        let mut part = Located { align, bits: element.bits, ..*whole };
        if element.bits.is_none() && element.value.ty.is_scalar() {
            let store = self.accessing(&part, self.editor.value_type(value), NewNode::new(Op::Store, Type::VOID));
            let end = Place::EndOf(self.current_block());
            let mut rewrite = self.editor.rewrite_at(span, reason);
            let address = rewrite.create(end, address);
            rewrite.create(end, store.operands([value, address.into()]));
            return;
        }
        if element.offset > 0 {
            part.address = self.emit(span, reason, address).into();
        }
        match element.bits {
            Some(bits) => self.store_bits(&part, bits, value, span),
            None => self.copy([part.address, value], &element.value.ty, part.align, part.is_volatile, span),
        }
    }

    /// The indices that lead to `element`, unless it is in a union or among bit-fields.
    fn path_to(&mut self, whole: &CType, element: &Element<Rc<Expr>>) -> Option<Vec<Value>> {
        let (mut ty, mut offset, mut path) = (whole.clone(), element.offset, vec![Value::i32(0)]);
        while element.bits.is_none() {
            let (index, start, inner) = match (ty.element(), ty.record()) {
                (Some(row), _) => (offset.checked_div(row.bytes())?, offset - offset % row.bytes(), row.clone()),
                _ if offset == 0 && ty.is_compatible_unqualified(&element.value.ty) => return Some(path),
                (_, Some(record)) if !record.is_union => {
                    let layout = record.layout()?;
                    let index = layout.fields.partition_point(|field| field.offset <= offset).checked_sub(1)?;
                    (
                        self.record_type(record).indices[index]?.into(),
                        layout.fields[index].offset,
                        layout.fields[index].ty.clone(),
                    )
                }
                _ => break,
            };
            path.push(Value::i32(index as i32));
            (ty, offset) = (inner, offset.checked_sub(start)?);
        }
        None
    }
}
