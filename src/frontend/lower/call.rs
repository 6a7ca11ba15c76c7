//! Both sides of a call: passing arguments and taking them, returning a result and receiving it.

use super::convention::{Route, argument_align};
use super::memory::{Located, alloca};
use super::{Lowerer, NOTHING, local_name};
use crate::frontend::program::{Definition, Expr, VariableId};
use crate::frontend::types::{CType, FunctionType};
use crate::ir::{Const, Detail, NewNode, NodeId, Op, Place, Reason, Type, Value, because};
use crate::source::Span;

impl Lowerer<'_, '_> {
    pub(super) fn call(&mut self, callee: &Expr, arguments: &[Expr], span: Span) -> Value {
        let mut ty =
            FunctionType::clone(callee.ty.pointee().and_then(CType::function).expect("a callee is a function"));
        let mut given: Vec<CType> = arguments.iter().map(|argument| argument.ty.clone()).collect();
        let extras = given.split_off(if ty.variadic { ty.parameters.len() } else { given.len() });
        ty.parameters = given;
        let (signature, route, function) = (self.signature(&ty, &extras), self.result_route(&ty), self.value(callee));
        let slot = matches!(route, Route::Memory(_)).then(|| self.temporary_for(&ty.result, span));
        let mut operands: Vec<Value> = slot.into_iter().map(Value::from).collect();
        for argument in arguments {
            let value = self.value(argument);
            operands.extend(match self.argument_route(&argument.ty, ty.variadic) {
                Route::Nothing => None,
                Route::Coerced(coerced) => Some(self.coerce(value, &argument.ty, coerced, argument.span)),
                Route::Scalar(_) | Route::Memory(_) => Some(value),
            });
        }
        let result = self.editor.types().signature(signature).expect("it is a function's type").result.ty;
        let target = self.seen_as(function, signature, callee.span);
        let call = NewNode::new(Op::Call, result).detail(Detail::Type(signature)).operand(target).operands(operands);
        let call = self.emit(span, because!("{} calls {}", span, function), call.named("call"));
        match route {
            Route::Coerced(_) => self.uncoerce(call, &ty.result, "result", span).into(),
            Route::Nothing if !ty.result.is_void() => self.temporary_for(&ty.result, span).into(),
            _ => slot.unwrap_or(call).into(),
        }
    }

    /// A cast, or a call without a prototype, can give a function another type than it has. The verifier takes a
    /// direct call like that for a mistake, so it goes through a pointer.
    fn seen_as(&mut self, callee: Value, signature: Type, span: Span) -> Value {
        let Some(function) = self.editor.made_by(callee, Op::Function) else { return callee };
        let (own, assumed) = (self.editor.signature(function), self.editor.types().signature(signature));
        if assumed.is_some_and(|it| (&it.params, it.result, it.variadic) == (&own.params, own.result, own.variadic)) {
            return callee;
        }
        let reason = because!("{} is called as a function of another type, so through a pointer", function);
        self.emit(span, reason, NewNode::new(Op::Freeze, Type::PTR).operand(callee).named("callee")).into()
    }

    /// Loads the struct at `address` as a value of type `coerced`, which may be a little larger.
    fn coerce(&mut self, address: Value, ty: &CType, coerced: Type, span: Span) -> Value {
        let (mut address, mut align) = (address, ty.align());
        if self.editor.types().size(coerced) > ty.bytes() {
            let reason = because!("{} does not fill its last register, so it is copied to a slot that does", span);
            let slot = self.new_slot(span, reason, alloca(coerced).named("coerce")).into();
            self.copy([slot, address], ty, self.editor.types().align(coerced), false, span);
            (address, align) = (slot, self.editor.types().align(coerced));
        }
        let reason = because!("the calling convention passes {} as the value {}", span, coerced);
        let load = NewNode::new(Op::Load, coerced).operand(address).aligned(self.unusual_align(coerced, align));
        self.emit(span, reason, load).into()
    }

    /// Stores a struct that came as a value in a new slot, which it gives.
    fn uncoerce(&mut self, value: NodeId, ty: &CType, name: &str, span: Span) -> NodeId {
        let (own, coerced) = (self.ir_type(ty), self.editor.ty(value));
        let held = if self.editor.types().size(coerced) > ty.bytes() { coerced } else { own };
        let align = self.unusual_align(held, ty.align().max(self.editor.types().align(coerced)));
        let reason = because!("{} needs a stack slot, so that its members have addresses", span);
        let slot = self.new_slot(span, reason, alloca(held).aligned(align).named(name));
        let reason = because!("the calling convention passes {} as the value {}", span, coerced);
        self.emit(span, reason, NewNode::store(value, slot));
        slot
    }

    /// Gives each parameter its place in memory.
    pub(super) fn receive_arguments(&mut self, definition: &Definition) {
        let ty = &self.program.functions[definition.function].ty;
        let mut arguments = self.editor.arguments(self.function).collect::<Vec<_>>().into_iter();
        self.result = self.result_route(ty);
        if let Route::Memory(_) = self.result {
            arguments.next();
        }
        for (&id, arriving) in definition.parameters.iter().zip(&ty.parameters) {
            let (variable, route) = (&self.program.variables[id], self.argument_route(arriving, ty.variadic));
            let Some(argument) = route.param().and_then(|_| arguments.next()) else { continue };
            match route {
                Route::Coerced(_) => {
                    self.addresses[id] =
                        Some(self.uncoerce(argument, &variable.ty, local_name(variable.name), variable.span))
                }
                Route::Memory(_) if variable.align() <= argument_align(arriving) => self.addresses[id] = Some(argument),
                Route::Memory(_) => {
                    let slot = self.slot(id).into();
                    self.copy([slot, argument.into()], arriving, argument_align(arriving), false, variable.span);
                }
                _ => {
                    let value = self.convert(argument.into(), arriving, &variable.ty, variable.span);
                    self.spill_parameter(id, argument, value);
                }
            }
        }
    }

    fn spill_parameter(&mut self, parameter: VariableId, argument: NodeId, value: Value) {
        let (variable, ty) = (&self.program.variables[parameter], self.editor.value_type(value));
        let (name, block) = (format!("{}.addr", local_name(variable.name)), self.current_block());
        let alloca = alloca(ty).aligned(self.unusual_align(ty, variable.align().max(variable.ty.bytes())));
        let reason = because!("a parameter is a variable like any other, so {} is copied to a stack slot", argument);
        let mut rewrite = self.editor.rewrite(argument, reason);
        let slot = rewrite.create(self.next_slot, alloca.named(&name));
        rewrite.create(Place::EndOf(block), NewNode::store(value, slot));
        (self.addresses[parameter], self.next_slot) = (Some(slot), Place::After(slot));
    }

    /// With no `result`, a function that has one gives zero.
    #[track_caller]
    pub(super) fn leave_function(&mut self, result: Option<&Expr>, span: Span, reason: Reason) {
        let value = result.map_or(NOTHING, |result| self.value(result));
        let returned = match (self.result, result) {
            (Route::Scalar(_), Some(_)) => Some(value),
            (Route::Coerced(coerced), Some(result)) => Some(self.coerce(value, &result.ty, coerced, result.span)),
            (Route::Memory(_), Some(result)) => {
                let target =
                    self.editor.arguments(self.function).next().expect("the caller says where the result goes");
                self.store(&Located::at(target.into(), result.ty.align()), result, value, span);
                None
            }
            (Route::Nothing | Route::Memory(_), _) => None,
            (route, None) => route.param().map(|param| Const::zero(param.ty).into()),
        };
        let end = self.emit(span, reason, NewNode::new(Op::Ret, Type::VOID).operands(returned));
        self.block = None;
        if result.is_none() && returned.is_some() && self.editor.name(self.function) != "main" {
            self.editor.input_notes().missing_returns.insert(end);
        }
    }
}
