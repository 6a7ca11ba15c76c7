//! Calls, the intrinsics among them, and what a function does with its `byval` parameters.

use super::values::lane;
use super::{Decoded, Decoder};
use crate::interp::Stop;
use crate::interp::ir::code::{Call, Computation, Slot, Step};
use crate::interp::ir::parts;
use crate::interp::ir::slots::Places;
use crate::interp::varargs::Convention;
use crate::ir::{Intrinsic, NodeId, Op, Passing, Shape, Type};

impl Decoder<'_> {
    /// The callee makes the copy, so that its return frees it.
    pub(super) fn copy_parameters(&mut self, function: NodeId) -> Decoded {
        let graph = self.graph;
        for (argument, param) in graph.arguments(function).zip(&graph.signature(function).params) {
            let places = self.slots.read(argument.into())?;
            if let (Passing::ByVal { ty, align }, &[pointer]) = (param.passing, places.as_slice()) {
                let (copy, size) = (self.slots.scratch(0), self.slots.number(graph.types().size(ty)));
                self.allocate(argument, ty, Some(align.max(graph.types().align(ty))), None, copy);
                self.emit(argument, Step::CopyBytes { destination: copy, source: pointer, size });
                self.emit(argument, Step::Move { to: pointer, from: copy });
            }
        }
        Ok(())
    }

    pub(super) fn call(&mut self, node: NodeId, inputs: &[Places], results: &[Slot]) -> Decoded {
        let (graph, arguments) = (self.graph, &inputs[1..]);
        match graph.intrinsic(node) {
            Some(Intrinsic::Memset | Intrinsic::Memcpy | Intrinsic::Memmove) | None => {}
            Some(intrinsic) if intrinsic.is_pure() => {
                self.compute(node, intrinsic, arguments, results);
                return Ok(());
            }
            Some(intrinsic) => return self.effect(node, intrinsic, &lane(arguments, 0), results),
        }
        let (mut params, mut scalars) = (Vec::new(), Vec::new());
        for (index, (value, places)) in graph.inputs(node).skip(1).zip(arguments).enumerate() {
            let ty = graph.value_type(value);
            params.push(graph.signature(node).param(index, ty));
            scalars.extend(parts::of(graph, ty)?.iter().zip(places).map(|(part, &slot)| (part.ty, slot)));
        }
        let (result_type, is_used) = (graph.ty(node), graph.is_used(node) || graph.assigned_variable(node).is_some());
        let call = Call {
            callee: inputs[0][0],
            signature: graph.detail_type(node).ok_or_else(|| self.cannot_run(node))?,
            params,
            arguments: scalars,
            result_type,
            used_result: if is_used { result_type } else { Type::VOID },
            result_width: if result_type.is_scalar() { self.image.width(result_type) } else { 64 },
            to: results.first().copied().unwrap_or_else(|| self.slots.scratch(0)),
        };
        self.emit(node, Step::Call(self.code.calls.len() as u32));
        self.code.calls.push(call);
        Ok(())
    }

    pub(super) fn compute(&mut self, node: NodeId, intrinsic: Intrinsic, inputs: &[Places], results: &[Slot]) {
        let first = self.graph.input(node, usize::from(self.graph.op(node) == Op::Call));
        let ty = self.graph.types().lane(self.graph.value_type(first));
        let reports_overflow = intrinsic.shape() == Shape::Overflow;
        for (index, &to) in results.iter().enumerate() {
            let arguments = if intrinsic.shape() == Shape::Reduce { inputs[0].clone() } else { lane(inputs, index) };
            let is_overflow_flag = reports_overflow && index == 1;
            self.emit(node, Step::Compute(self.code.computations.len() as u32));
            self.code.computations.push(Computation { intrinsic, is_overflow_flag, ty, arguments, to });
        }
    }

    fn effect(&mut self, node: NodeId, intrinsic: Intrinsic, arguments: &[Slot], results: &[Slot]) -> Decoded {
        let graph = self.graph;
        let mut copy_list = |destination, source| {
            let size = self.slots.number(Convention::of(graph).list_bytes()?);
            Ok::<Step, String>(Step::CopyBytes { destination, source, size })
        };
        let step = match (intrinsic, arguments, self.code.list) {
            (Intrinsic::VaStart, &[list], Some(first)) => copy_list(list, first)?,
            (Intrinsic::VaStart, _, None) => {
                Convention::of(graph).list_bytes()?;
                self.stop(Stop::fault("`va_start` needs a variadic function"))
            }
            (Intrinsic::VaCopy, &[destination, source], _) => copy_list(destination, source)?,
            (Intrinsic::VaEnd, ..) => return Ok(()),
            (Intrinsic::StackSave, ..) => Step::SaveStack { to: results[0] },
            (Intrinsic::StackRestore, &[from], _) => Step::RestoreStack { from },
            (Intrinsic::Trap, ..) => self.stop(Stop::fault("`llvm.trap` was reached")),
            _ => return Err(self.cannot_run(node)),
        };
        self.emit(node, step);
        Ok(())
    }
}
