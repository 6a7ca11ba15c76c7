//! LLVM's own functions are no real calls. One that only computes becomes a node for the legaliser to judge; one with
//! an effect is spelled out here.

use super::{Builder, resize};
use crate::arm::refusal;
use crate::ir::{
    Detail, Editor, Intrinsic, NewNode, NodeId, Op, Place, Routine, Shape, Type, TypeKind, Value, because,
};
use crate::source::Diagnostic;

impl Builder {
    pub(super) fn lower_intrinsic(
        &mut self,
        editor: &mut Editor,
        call: NodeId,
        intrinsic: Intrinsic,
    ) -> Result<(), Diagnostic> {
        let arguments: Vec<Value> = editor.inputs(call).skip(1).collect();
        if intrinsic.is_pure() {
            self.compute(editor, call, intrinsic, arguments);
            return Ok(());
        }
        let reason = match intrinsic {
            Intrinsic::VaStart => because!("a va_list is one pointer, which starts at the first unnamed argument"),
            Intrinsic::VaCopy => because!("a va_list is one pointer, so a load and a store copy it"),
            Intrinsic::VaEnd => because!("a va_list is one pointer, and holds nothing to give back"),
            Intrinsic::StackSave => because!("{} is sp, which tells how much `alloca`s have taken so far", call),
            Intrinsic::StackRestore => because!("moving sp back to {} frees every `alloca` since", arguments[0]),
            Intrinsic::Trap => because!("{} stops the program, after all earlier effects", call),
            _ => because!("`llvm.{}` calls the routine of ARM's run-time ABI that does the same", intrinsic.name()),
        };
        let mut rewrite = editor.rewrite(call, reason);
        let new = match intrinsic {
            Intrinsic::VaStart => {
                let outside = || refusal(&rewrite, call, "`llvm.va_start` in a function that is not variadic");
                NewNode::store(self.received.unnamed.ok_or_else(outside)?, arguments[0])
            }
            Intrinsic::VaCopy => {
                let next = NewNode::new(Op::Load, Type::PTR).operand(arguments[1]).named("next");
                NewNode::store(self.chain.append(&mut rewrite, call, next), arguments[0])
            }
            Intrinsic::VaEnd => {
                rewrite.erase(call);
                return Ok(());
            }
            Intrinsic::StackSave => NewNode::new(Op::DagReadSp, Type::PTR).taking_name_of(call),
            Intrinsic::StackRestore => NewNode::new(Op::DagWriteSp, Type::VOID).operand(arguments[0]),
            Intrinsic::Trap => NewNode::new(Op::DagTrap, Type::VOID),
            _ => {
                let (routine, order) = match intrinsic {
                    Intrinsic::Memset => (Routine::Memset, [0, 2, 1]),
                    Intrinsic::Memcpy => (Routine::Memcpy, [0, 1, 2]),
                    Intrinsic::Memmove => (Routine::Memmove, [0, 1, 2]),
                    _ => return Err(refusal(&rewrite, call, format!("`llvm.{}`", intrinsic.name()))),
                };
                let words = order.map(|index| resize(&mut rewrite, call, arguments[index], Type::I32, Op::ZExt));
                let lowered = self.call_routine(&mut rewrite, call, routine, words);
                rewrite.replace(call, lowered);
                return Ok(());
            }
        };
        let lowered = self.chain.append(&mut rewrite, call, new);
        rewrite.replace(call, lowered);
        Ok(())
    }

    fn compute(&mut self, editor: &mut Editor, call: NodeId, intrinsic: Intrinsic, arguments: Vec<Value>) {
        let reason = because!("`llvm.{}` has no effect, so {} is a node like any arithmetic", intrinsic.name(), call);
        if editor.ty(call) == Type::VOID {
            return editor.rewrite(call, because!("{} has no effect, and its result is dropped", call)).erase(call);
        }
        let ty = match intrinsic.shape() {
            Shape::Overflow => editor.intern_type(TypeKind::Results(vec![editor.value_type(arguments[0]), Type::I1])),
            _ => editor.ty(call),
        };
        let mut rewrite = editor.rewrite(call, reason);
        let new = NewNode::new(Op::DagIntrinsic, ty).detail(Detail::Intrinsic(intrinsic)).operands(arguments);
        let node = rewrite.create(Place::Before(call), new.taking_name_of(call));
        let results = rewrite.results(node).collect();
        self.members.replace(&mut rewrite, call, results);
    }
}
