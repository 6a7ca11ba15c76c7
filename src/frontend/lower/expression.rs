//! Expressions become instructions. Operands are evaluated from left to right, but an assignment's value comes first.

use super::memory::element_address;
use super::{Lowerer, NOTHING};
use crate::frontend::operator::Operator;
use crate::frontend::program::{Expr, ExprKind, Operation};
use crate::frontend::types::{Arithmetic, CType};
use crate::ir::{Const, Detail, Flags, NewNode, Op, Reason, Type, Value, because, eval};
use crate::source::{Language, Span};

impl Lowerer<'_, '_> {
    /// The value of `expression`, in the IR type of its C type.
    pub(super) fn value(&mut self, expression: &Expr) -> Value {
        let value = self.evaluate(expression);
        self.widen_truth(value, expression.span)
    }

    /// Like `value`, but the `int` that a comparison gives is left as an `i1`, which is what a branch wants.
    pub(super) fn evaluate(&mut self, expression: &Expr) -> Value {
        let span = expression.span;
        match &expression.kind {
            ExprKind::Constant(number) if expression.ty.is_pointer() => {
                self.convert((*number).into(), &CType::INT, &expression.ty, span)
            }
            ExprKind::Constant(constant) => (*constant).into(),
            ExprKind::Read(place) => {
                let located = self.locate(place);
                self.load(&located, place)
            }
            ExprKind::Address(place) => self.locate(place).address,
            ExprKind::Decay(array) => self.decay(array),
            ExprKind::Convert(operand) if expression.ty.is_void() => {
                self.evaluate(operand);
                NOTHING
            }
            ExprKind::Convert(operand) => {
                let value = self.value(operand);
                self.convert(value, &operand.ty, &expression.ty, span)
            }
            ExprKind::Reinterpret(operand) => {
                let (value, ty) = (self.value(operand), self.ir_type(&expression.ty));
                self.cast(Op::Bitcast, value, ty, span, because!("{} looks at the bits that encode {}", span, value))
            }
            ExprKind::Negate(operand) => self.negate(operand, span),
            ExprKind::Not(operand) => self.not(operand, span),
            ExprKind::Chain(first, operations) => self.chain(first, operations),
            ExprKind::Logical(logic, operands) => self.logical(*logic, operands, span),
            ExprKind::Conditional(parts) => self.conditional(parts, span),
            ExprKind::Offset(parts) => {
                let [pointer, steps] = parts.each_ref().map(|part| self.value(part));
                self.offset(pointer, &expression.ty, steps, span)
            }
            ExprKind::ComparePointers(operator, parts) => self.compare_pointers(*operator, parts, span),
            ExprKind::Comma(operands) => operands.iter().fold(NOTHING, |_, operand| self.evaluate(operand)),
            ExprKind::Assign(parts) => {
                let (value, located) = (self.value(&parts[1]), self.locate(&parts[0]));
                self.store(&located, &parts[0], value, span)
            }
            ExprKind::Update { target, operation, gives_old_value } => self.update(target, operation, *gives_old_value),
            ExprKind::Call(callee, arguments) => self.call(callee, arguments, span),
            ExprKind::Statements(statements, last) => {
                let value = self.block_of(statements, last.as_deref(), span);
                self.ensure_block(span);
                value
            }
            ExprKind::Intrinsic(intrinsic, arguments) => self.builtin(*intrinsic, arguments, &expression.ty, span),
            ExprKind::Overflows(intrinsic, operands) => self.overflows(*intrinsic, operands, span),
            ExprKind::NextArgument(list) => self.next_argument(list, expression),
            ExprKind::Allocate(bytes) => self.allocate(bytes, span),
            ExprKind::Unreachable => {
                self.terminate(
                    span,
                    because!("{} promises that control never gets here", span),
                    NewNode::new(Op::Unreachable, Type::VOID),
                );
                self.ensure_block(span);
                NOTHING
            }
            ExprKind::Entity(_)
            | ExprKind::Dereference(_)
            | ExprKind::Index(_)
            | ExprKind::Member(..)
            | ExprKind::CompoundLiteral(..) => {
                unreachable!("the checker reads a place before it uses its value")
            }
        }
    }

    fn widen_truth(&mut self, value: Value, span: Span) -> Value {
        if self.editor.value_type(value) != Type::I1 {
            return value;
        }
        let reason = because!("{} is used as a number, so its i1 is widened to the `int` 0 or 1", span);
        self.emit(span, reason, NewNode::new(Op::ZExt, Type::I32).operand(value).named("conv")).into()
    }

    /// Between numbers and pointers. A pointer counts as an `int`.
    pub(super) fn convert(&mut self, value: Value, from: &CType, to: &CType, span: Span) -> Value {
        match (from.arithmetic(), to.arithmetic()) {
            (Some(from), Some(to)) => self.convert_number(value, from, to, span),
            (None, None) => value,
            (None, Some(Arithmetic::Bool)) => self.convert_number(value, Arithmetic::Int, Arithmetic::Bool, span),
            (None, Some(to)) => {
                let number = self.cast(
                    Op::PtrToInt,
                    value,
                    Type::I32,
                    span,
                    because!("the address {} is used as a number", span),
                );
                self.convert_number(number, Arithmetic::Int, to, span)
            }
            (Some(from), None) => match self.convert_number(value, from, Arithmetic::Int, span) {
                number if number.unsigned() == Some(0) => Const::Zero(Type::PTR).into(),
                number => self.cast(
                    Op::IntToPtr,
                    number,
                    Type::PTR,
                    span,
                    because!("the number {} is used as an address", span),
                ),
            },
        }
    }

    fn convert_number(&mut self, value: Value, from: Arithmetic, to: Arithmetic, span: Span) -> Value {
        if to == Arithmetic::Bool && from != to {
            let truth = self.differs_from_zero(value, span);
            return self.cast(Op::ZExt, truth, to.ir(), span, because!("a `_Bool` is a byte that holds 0 or 1"));
        }
        let Some(op) = from.cast_to(to) else { return value };
        self.cast(op, value, to.ir(), span, because!("{} is converted from `{}` to `{}`", span, from.name(), to.name()))
    }

    #[track_caller]
    pub(super) fn cast(&mut self, op: Op, value: Value, ty: Type, span: Span, reason: Reason) -> Value {
        match value.constant().and_then(|value| eval::fold(op, Detail::None, ty, &[value])) {
            Some(folded) => folded.into(),
            None => self.emit(span, reason, NewNode::new(op, ty).operand(value).named("conv")).into(),
        }
    }

    /// Signed overflow is undefined in C, which `nsw` tells the passes. In SysY it wraps.
    fn overflow_flags(&self, op: Op, ty: Arithmetic) -> Flags {
        let cannot_wrap = self.language == Language::C && ty.is_signed() && matches!(op, Op::Add | Op::Sub | Op::Mul);
        if cannot_wrap { Flags::NSW } else { Flags::empty() }
    }

    fn negate(&mut self, operand: &Expr, span: Span) -> Value {
        let (value, ty) = (self.value(operand), number_type(operand));
        if !ty.is_integer() {
            let negation = NewNode::new(Op::FNeg, ty.ir()).operand(value).named("fneg");
            return self.emit(span, because!("{} flips the sign of {}", span, value), negation).into();
        }
        let negation = NewNode::binary(Op::Sub, ty.ir(), Const::zero(ty.ir()), value).named("sub");
        let reason = because!("the IR has no integer negation, so {} subtracts from 0", span);
        self.emit(span, reason, negation.flags(self.overflow_flags(Op::Sub, ty))).into()
    }

    fn not(&mut self, operand: &Expr, span: Span) -> Value {
        let truth = self.truth(operand);
        let flipped = NewNode::binary(Op::Xor, Type::I1, truth, Const::bool(true)).named("lnot");
        self.emit(span, because!("{} flips the truth value {}, by an `xor` with true", span, truth), flipped).into()
    }

    fn chain(&mut self, first: &Expr, operations: &[Operation]) -> Value {
        let (mut value, mut ty, mut span) = (self.evaluate(first), number_type(first), first.span);
        for operation in operations {
            let left = self.widen_truth(value, span);
            let left = self.convert_number(left, ty, operation.ty, span);
            let right = self.value(&operation.right);
            (value, ty, span) = (self.operate(operation, left, right), operation.result_type(), operation.span);
        }
        value
    }

    fn operate(&mut self, &Operation { operator, ty, span, .. }: &Operation, left: Value, right: Value) -> Value {
        let (op, detail, result) = operator.instruction(ty);
        let flags = self.overflow_flags(op, ty);
        let reason = match flags {
            _ if operator.compares() => because!("{} compares two `{}` values, which gives an i1", span, ty.name()),
            Flags::NSW => {
                because!("{} on `{}` is `{}`, with `nsw` since C forbids it to overflow", span, ty.name(), op)
            }
            _ => because!("{} on `{}` is `{}`", span, ty.name(), op),
        };
        let instruction = NewNode::binary(op, result, left, right).detail(detail).flags(flags);
        self.emit(span, reason, instruction.named(operator.result_name())).into()
    }

    fn offset(&mut self, pointer: Value, ty: &CType, steps: Value, span: Span) -> Value {
        let pointee = ty.pointee().expect("only a pointer moves");
        let reason =
            because!("{} moves a pointer by {} elements, of {} bytes each", span, steps, pointee.fixed_part().bytes());
        let address = element_address(self.step_type(pointee), pointer).operand(steps).named("add.ptr");
        self.emit(span, reason, address).into()
    }

    fn compare_pointers(&mut self, operator: Operator, parts: &[Expr; 2], span: Span) -> Value {
        let [left, right] = parts.each_ref().map(|part| self.value(part));
        let (op, detail, result) = operator.instruction(Arithmetic::Unsigned);
        let comparison = NewNode::binary(op, result, left, right).detail(detail).named("cmp");
        self.emit(span, because!("{} compares two addresses, which gives an i1", span), comparison).into()
    }

    /// The address is computed once, and serves both the load and the store.
    fn update(&mut self, target: &Expr, operation: &Operation, gives_old_value: bool) -> Value {
        let (right, located) = (self.value(&operation.right), self.locate(target));
        let old = self.load(&located, target);
        let new = match target.ty.arithmetic() {
            Some(ty) => {
                let left = self.convert_number(old, ty, operation.ty, target.span);
                let result = self.operate(operation, left, right);
                self.convert_number(result, operation.ty, ty, operation.span)
            }
            None => self.offset(old, &target.ty, right, operation.span),
        };
        let new = self.store(&located, target, new, operation.span);
        if gives_old_value { old } else { new }
    }
}

fn number_type(expression: &Expr) -> Arithmetic {
    expression.ty.arithmetic().expect("an operand is a number")
}
