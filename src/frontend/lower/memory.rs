//! Places in memory: their addresses, and loads and stores. The value of a struct or a union is its address too, and
//! storing one copies its bytes.

use super::Lowerer;
use crate::frontend::program::{Entity, Expr, ExprKind, Storage};
use crate::frontend::types::{BitField, CType};
use crate::ir::{Const, Detail, Flags, Intrinsic, NewNode, NodeId, Op, Reason, Type, Value, because};
use crate::source::Span;

/// A place whose address has been computed.
pub struct Located {
    pub address: Value,
    /// What the address is known to be a multiple of. In a packed struct that is less than the type would like.
    pub align: u64,
    pub bits: Option<BitField>,
    pub is_volatile: bool,
}

impl Located {
    pub fn at(address: Value, align: u64) -> Located {
        Located { address, align, bits: None, is_volatile: false }
    }
}

impl Lowerer<'_, '_> {
    pub(super) fn locate(&mut self, place: &Expr) -> Located {
        let located = match &place.kind {
            &ExprKind::Entity(Entity::Variable(id)) => {
                Located::at(self.slot(id).into(), self.program.variables[id].align())
            }
            &ExprKind::Entity(function) => Located::at(self.symbol(function).into(), 1),
            ExprKind::Dereference(pointer) => Located::at(self.value(pointer), place.ty.align()),
            ExprKind::Index(parts) => self.element(parts, place),
            ExprKind::Member(record, field) => self.member(record, *field, place.span),
            ExprKind::CompoundLiteral(id, elements) => {
                let slot = self.slot(*id);
                if self.program.variables[*id].is_on_stack() {
                    self.initialise(*id, elements, place.span);
                }
                Located::at(slot.into(), place.ty.align())
            }
            _ => Located::at(self.value(place), place.ty.align()),
        };
        Located { is_volatile: place.ty.is_volatile(), ..located }
    }

    fn element(&mut self, [base, index]: &[Expr; 2], place: &Expr) -> Located {
        let (bytes, span) = (place.ty.fixed_part().bytes(), place.span);
        let Located { address, align, .. } =
            if base.ty.is_array() { self.locate(base) } else { Located::at(self.value(base), place.ty.align()) };
        let start = if base.ty.is_array() && !base.ty.has_variable_size() {
            // The first index steps over whole arrays, and the second within one.
            element_address(self.ir_type(&base.ty), address).operand(Value::i32(0))
        } else {
            element_address(self.step_type(&place.ty), address)
        };
        let index = self.value(index);
        let reason = because!("{} lies {} elements, of {} bytes each, into the array", span, index, bytes);
        Located::at(self.emit(span, reason, start.operand(index).named("arrayidx")).into(), align_at(align, bytes))
    }

    fn member(&mut self, whole: &Expr, index: usize, span: Span) -> Located {
        let (base, record) = (self.locate(whole), whole.ty.record().expect("only a record has members"));
        let (layout, shape) = (whole.ty.layout().expect("it is complete"), self.record_type(record));
        let field = &layout.fields[index];
        let address = match shape.indices[index].filter(|_| !record.is_union) {
            Some(index) => Some(element_address(shape.ty, base.address).operands([0, index as i32].map(Value::i32))),
            None => (field.offset > 0)
                .then(|| element_address(Type::I8, base.address).operand(Value::i32(field.offset as i32))),
        };
        let address = address.map_or(base.address, |address| {
            let reason = because!("{} lies {} bytes into its {}", span, field.offset, record.keyword());
            self.emit(span, reason, address.named(super::local_name(field.name.as_deref().unwrap_or("anon")))).into()
        });
        Located { bits: field.bits, ..Located::at(address, align_at(base.align, field.offset)) }
    }

    pub(super) fn decay(&mut self, array: &Expr) -> Value {
        let (address, span) = (self.locate(array).address, array.span);
        if array.ty.has_variable_size() || self.editor.made_by(address, Op::Global).is_some() {
            return address;
        }
        let first = element_address(self.ir_type(&array.ty), address).operands([Value::i32(0); 2]).named("arraydecay");
        self.emit(span, because!("the array {} stands for the address of its first element", span), first).into()
    }

    pub(super) fn load(&mut self, located: &Located, place: &Expr) -> Value {
        let (address, span) = (located.address, place.span);
        if let Some(bits) = located.bits {
            return self.load_bits(located, bits, place);
        }
        if place.ty.record().is_some() {
            let ty = place.ty.unqualified();
            if located.align >= ty.align() && !located.is_volatile {
                return address;
            }
            let copy = self.temporary_for(&ty, span).into();
            self.copy([copy, address], &ty, located.align, located.is_volatile, span);
            return copy;
        }
        let reason = match (&place.kind, self.storage(place)) {
            (ExprKind::Index(_), _) => because!("{} reads the element whose address is {}", span, address),
            (ExprKind::Member(..), _) => because!("{} reads the member whose address is {}", span, address),
            (_, Some(Storage::ArrayParameter)) => {
                because!("{} is an array parameter: {} holds its address", span, address)
            }
            (_, Some(Storage::Stack)) => because!("{} reads the variable from its stack slot {}", span, address),
            (_, Some(Storage::Temporary)) => because!("{} needs the value that was kept in {}", span, address),
            (_, Some(_)) => because!("{} reads the global {} from memory", span, address),
            (_, None) => because!("{} reads what {} points to", span, address),
        };
        let ty = self.ir_type(&place.ty);
        self.access(located, ty, span, reason, NewNode::new(Op::Load, ty)).into()
    }

    /// Gives the value that the place then has, which in a bit-field may be less than it was given.
    pub(super) fn store(&mut self, located: &Located, place: &Expr, value: Value, span: Span) -> Value {
        let address = located.address;
        if let Some(bits) = located.bits {
            self.store_bits(located, bits, value, span);
            return self.stored_bits(bits, &place.ty, value, span);
        }
        if place.ty.record().is_some() {
            self.copy([address, value], &place.ty.unqualified(), located.align, located.is_volatile, span);
            return value;
        }
        let reason = match (&place.kind, self.storage(place)) {
            (ExprKind::Index(_), _) => because!("{} writes the element whose address is {}", span, address),
            (ExprKind::Member(..), _) => because!("{} writes the member whose address is {}", span, address),
            (_, Some(Storage::Stack | Storage::ArrayParameter)) => {
                because!("{} writes the variable's stack slot {}", span, address)
            }
            (_, Some(Storage::Temporary)) => because!("{} is evaluated once, and kept in {}", span, address),
            (_, Some(_)) => because!("{} writes the global {} in memory", span, address),
            (_, None) => because!("{} writes what {} points to", span, address),
        };
        self.store_scalar(located, value, span, reason);
        value
    }

    fn storage(&self, place: &Expr) -> Option<Storage> {
        let ExprKind::Entity(Entity::Variable(id)) = place.kind else { return None };
        Some(self.program.variables[id].storage)
    }

    #[track_caller]
    pub(super) fn store_scalar(&mut self, located: &Located, value: Value, span: Span, reason: Reason) {
        self.access(
            located,
            self.editor.value_type(value),
            span,
            reason,
            NewNode::new(Op::Store, Type::VOID).operand(value),
        );
    }

    /// Completes a load or a store of `ty` with its address, and what else is known of the place.
    #[track_caller]
    pub(super) fn access(
        &mut self,
        located: &Located,
        ty: Type,
        span: Span,
        reason: Reason,
        access: NewNode,
    ) -> NodeId {
        let access = self.accessing(located, ty, access.operand(located.address));
        self.emit(span, reason, access)
    }

    pub(super) fn accessing<'n>(&self, located: &Located, ty: Type, access: NewNode<'n>) -> NewNode<'n> {
        let align = Some(located.align).filter(|&align| align < self.editor.types().align(ty));
        access.aligned(align).flags(if located.is_volatile { Flags::VOLATILE } else { Flags::empty() })
    }

    /// Copies a `ty` between addresses that are both aligned to `align`, or as the type is if that is less.
    pub(super) fn copy(&mut self, [to, from]: [Value; 2], ty: &CType, align: u64, is_volatile: bool, span: Span) {
        let (bytes, align) = (ty.bytes(), align.min(ty.align()));
        if bytes > 0 {
            let arguments = [to, from, Value::i32(bytes as i32), Const::bool(is_volatile).into()];
            let reason = because!("{} copies all {} bytes of a struct or union", span, bytes);
            let call = self.intrinsic_call(Intrinsic::Memcpy, Type::VOID, &arguments, span);
            self.emit(span, reason, call.aligned((align > 1).then_some(align)));
        }
    }
}

/// The alignment of what is a multiple of `offset` bytes after an address that is aligned to `align`.
pub fn align_at(align: u64, offset: u64) -> u64 {
    1 << (align | offset).trailing_zeros()
}

pub fn alloca<'n>(ty: Type) -> NewNode<'n> {
    NewNode::new(Op::Alloca, Type::PTR).detail(Detail::Type(ty))
}

/// A `getelementptr` that has yet to be given its indices.
pub fn element_address<'n>(over: Type, base: Value) -> NewNode<'n> {
    NewNode::new(Op::GetElementPtr, Type::PTR).detail(Detail::Type(over)).flags(Flags::INBOUNDS).operand(base)
}
