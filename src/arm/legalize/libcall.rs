//! Calls of the routines that stand in for instructions.
//!
//! A routine touches no memory of ours and takes nothing on the stack, so its call needs no chain: it may go
//! anywhere that its operands allow, even after the stores of another call's arguments, which lie above `sp`.

use super::builder::Builder;
use crate::arm::target::Action;
use crate::ir::{Const, NewNode, Op, Operand, Register, Type, Value};

pub fn call(b: &mut Builder) {
    let Action::Call(routine) = b.action else { unreachable!("the row names a routine") };
    let in_core = |ty: Type| routine.is_soft_float() || !ty.is_float();
    let is_pair = |ty: Type| in_core(ty) && matches!(ty, Type::I64 | Type::DOUBLE);

    // No routine mixes floats with doubles, or words with pairs, so no register is skipped.
    let (mut core, mut vfp) = (Vec::new(), Vec::new());
    for arg in b.args.clone() {
        match b.value_type(arg) {
            ty if is_pair(ty) => core.extend(b.words(arg)),
            Type::FLOAT if routine.is_soft_float() => core.push(b.cast(Op::Bitcast, arg, Type::I32)),
            ty if in_core(ty) => core.push(arg),
            _ => vfp.push(arg),
        }
    }
    let vfp_register = if b.result == Type::FLOAT { Register::Single } else { Register::Double };
    let core = core.into_iter().zip(0..).map(|(value, number)| Operand::pinned(value, Register::Core(number)));
    let vfp = vfp.into_iter().zip(0..).map(|(value, number)| Operand::pinned(value, vfp_register(number)));

    let returned = match b.result {
        ty if is_pair(ty) => b.two_words,
        ty if in_core(ty) => Type::I32,
        ty => ty,
    };
    let new = NewNode::new(Op::DagCall, returned).operand(Const::Routine(routine)).operands(core.chain(vfp));
    let call = b.create(if returned == b.result { new.taking_name_of(b.root) } else { new.named_after(b.root) });
    let result = match is_pair(b.result) {
        true => b.pair(b.result, [0, 1].map(|word| Value::result(call, word))),
        false => b.cast(Op::Bitcast, call.into(), b.result),
    };
    b.replace(&[result]);
}
