//! Calls of LLVM's intrinsics, and what else GNU C's builtins become.

use super::Lowerer;
use super::convention::argument_align;
use super::memory::{Located, alloca, element_address};
use crate::frontend::program::Expr;
use crate::frontend::types::CType;
use crate::ir::{
    Const, Detail, Intrinsic, NewNode, NodeId, Op, Place, Reason, Shape, Signature, Type, TypeKind, Value, because,
};
use crate::source::Span;

/// What `alloca` returns suits any type.
const ALLOCA_ALIGN: u64 = 8;

impl Lowerer<'_, '_> {
    /// Declares the intrinsic when `span` is the first to need it.
    #[track_caller]
    pub(super) fn intrinsic(
        &mut self,
        intrinsic: Intrinsic,
        result: Type,
        arguments: &[Value],
        span: Span,
        reason: Reason,
    ) -> NodeId {
        let call = self.intrinsic_call(intrinsic, result, arguments, span);
        self.emit(span, reason, call)
    }

    pub(super) fn intrinsic_call(
        &mut self,
        intrinsic: Intrinsic,
        result: Type,
        arguments: &[Value],
        span: Span,
    ) -> NewNode<'static> {
        let types: Vec<Type> = arguments.iter().map(|&argument| self.editor.value_type(argument)).collect();
        let suffix = match intrinsic.shape() {
            Shape::Fill => ".p0.i32".into(),
            Shape::Move => ".p0.p0.i32".into(),
            _ => types.first().and_then(|ty| ty.int_bits()).map_or(String::new(), |bits| format!(".i{bits}")),
        };
        let signature = Signature::new(result.into(), types.into_iter().map(Into::into).collect(), false);
        let signature = self.editor.intern_type(TypeKind::Function(signature));
        let function = *self.intrinsics.entry((intrinsic, signature)).or_insert_with(|| {
            let reason = match intrinsic {
                Intrinsic::Memset => because!("{} needs LLVM's intrinsic that fills memory", span),
                _ => because!("{} needs LLVM's intrinsic `{}`", span, intrinsic.name()),
            };
            let name = format!("llvm.{}{suffix}", intrinsic.name());
            self.editor.rewrite_at(span, reason).create(Place::Module, NewNode::function(signature).named(&name))
        });
        let call = NewNode::new(Op::Call, result).detail(Detail::Type(signature)).operand(function);
        call.operands(arguments.iter().copied()).named("call")
    }

    pub(super) fn builtin(&mut self, intrinsic: Intrinsic, arguments: &[Expr], result: &CType, span: Span) -> Value {
        let mut values: Vec<Value> = arguments.iter().map(|argument| self.value(argument)).collect();
        values.extend((intrinsic.shape() == Shape::IntAndFlag).then_some(Value::from(Const::bool(false))));
        let (result, reason) = (self.ir_type(result), because!("{} is LLVM's intrinsic `{}`", span, intrinsic.name()));
        self.intrinsic(intrinsic, result, &values, span, reason).into()
    }

    pub(super) fn overflows(&mut self, intrinsic: Intrinsic, operands: &[Expr; 3], span: Span) -> Value {
        let [left, right, address] = operands.each_ref().map(|operand| self.value(operand));
        let ty = self.editor.value_type(left);
        let pair = self.editor.intern_type(TypeKind::Struct { fields: vec![ty, Type::I1], packed: false, name: None });
        let reason = because!("{} gives a wrapped result, and whether it overflowed", span);
        let both = self.intrinsic(intrinsic, pair, &[left, right], span, reason);
        let part = |ty, index| NewNode::binary(Op::ExtractValue, ty, both, Value::i32(index));
        let result =
            self.emit(span, because!("the first part of {} is the result", both), part(ty, 0).named("wrapped"));
        self.emit(span, because!("{} leaves its result at {}", span, address), NewNode::store(result, address));
        self.emit(span, because!("the second part of {} tells of overflow", both), part(Type::I1, 1).named("overflow"))
            .into()
    }

    pub(super) fn allocate(&mut self, bytes: &Expr, span: Span) -> Value {
        let room = alloca(Type::I8).operand(self.value(bytes)).aligned(Some(ALLOCA_ALIGN));
        self.emit(span, because!("{} takes room on the stack until the function returns", span), room).into()
    }

    /// On ARM a `va_list` is one pointer, which walks over the arguments as they lie in memory.
    pub(super) fn next_argument(&mut self, list: &Expr, whole: &Expr) -> Value {
        let (list, span, align) = (self.value(list), whole.span, argument_align(&whole.ty));
        let reason = because!("the `va_list` at {} points to the next argument", list);
        let mut argument = self.emit(span, reason, NewNode::new(Op::Load, Type::PTR).operand(list).named("argp.cur"));
        let advanced = |from: NodeId, bytes: Value| element_address(Type::I8, from.into()).operand(bytes);
        if align > 4 {
            let reason = || because!("{} is aligned to 8 bytes, so a word before it may be padding", span);
            let address = self.emit(span, reason(), NewNode::new(Op::PtrToInt, Type::I32).operand(argument));
            let gap = self.emit(
                span,
                reason(),
                NewNode::binary(Op::And, Type::I32, address, Value::i32(4)).named("argp.gap"),
            );
            argument = self.emit(span, reason(), advanced(argument, gap.into()).named("argp.aligned"));
        }
        let bytes = whole.ty.bytes().next_multiple_of(4);
        let reason = || because!("{} takes up {} bytes, which the `va_list` moves past", span, bytes);
        let next = self.emit(span, reason(), advanced(argument, Value::i32(bytes as i32)).named("argp.next"));
        self.emit(span, reason(), NewNode::store(next, list));
        self.load(&Located::at(argument.into(), align), whole)
    }
}
