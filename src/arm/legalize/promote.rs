//! Promotion: a narrow integer lives in the low bits of a wider one.
//!
//! The bits above may hold anything. A sum does not care, but a division or a compare does, and clears them first or
//! fills them with the sign. The glue's flags remember where they are right already.

use super::Method;
use super::builder::Builder;
use crate::arm::target::{self, Action};
use crate::ir::{Detail, Flags, Graph, Intrinsic, NodeId, Op, Type, Value, sign_extend, truncate};

/// What an operation needs above an operand's own bits.
#[derive(Clone, Copy, PartialEq)]
enum Upper {
    Any,
    Zeros,
    Signs,
}

pub fn method(graph: &Graph, node: NodeId) -> Method {
    let is_narrow = graph.ty(node) != Type::I32;
    match (graph.op(node), needs(graph, node, 0)) {
        (Op::Phi, _) => ("joins wider values, each with zeros above its bits", phi),
        (Op::Trunc, _) => ("changes no bit, since those above are ignored", resize),
        (Op::ZExt, _) => ("is its operand with zeros above", resize),
        (Op::SExt, _) => ("is its operand with copies of the sign above", resize),
        (Op::DagIntrinsic, _) if is_narrow => {
            ("works on the wider value, and corrects for the bits that were added", bits)
        }
        (Op::DagIntrinsic, _) => ("takes its flag as a word", in_place),
        (Op::Load, _) => ("reads the same bytes, and puts zeros above them", in_place),
        (Op::Store, _) => ("writes just the low bytes of a wider value", in_place),
        (Op::ICmp | Op::FCmp, _) if target::has_registers(graph, graph.value_type(graph.input(node, 0))) => {
            ("gives a whole word, 0 or 1", in_place)
        }
        (Op::Br | Op::Select, _) => ("tests a whole word for zero", in_place),
        (Op::FpToSi | Op::FpToUi | Op::PtrToInt, _) => ("gives a wider value, whose low bits are wanted", in_place),
        (_, Upper::Any) => ("works on wider values, whose upper bits cannot reach the lower ones", in_place),
        (_, Upper::Zeros) => ("works on wider values, which need zeros above their bits", in_place),
        (_, Upper::Signs) => ("works on wider values, which need copies of the sign above their bits", in_place),
    }
}

fn needs(graph: &Graph, node: NodeId, operand: usize) -> Upper {
    use Op::*;
    match (graph.op(node), operand) {
        (Add | Sub | Mul | And | Or | Xor | Trunc, _) | (Shl, 0) | (Select, 1..) => Upper::Any,
        (Store, 0) if graph.types().bits(graph.value_type(graph.input(node, 0))).is_multiple_of(8) => Upper::Any,
        (SDiv | SRem | SExt | SiToFp, _) | (AShr, 0) => Upper::Signs,
        _ if matches!(graph.detail(node), Detail::IntCompare(predicate) if predicate.is_signed()) => Upper::Signs,
        _ => Upper::Zeros,
    }
}

/// What is known of the bits above the root's result, once it is promoted.
fn gives(b: &Builder) -> Flags {
    use Op::*;
    let has_zeros = |&arg: &Value| b.made_by(arg, Trunc).is_none_or(|glue| b.flags(glue).contains(Flags::NUW));
    match b.root_op() {
        LShr | UDiv | URem | ICmp | FCmp | ZExt => Flags::NUW,
        AShr | SRem | SExt => Flags::NSW,
        Load if b.types().bits(b.result).is_multiple_of(8) => Flags::NUW,
        And if b.args.iter().any(has_zeros) => Flags::NUW,
        Or | Xor | Select if b.args.iter().rev().take(2).all(has_zeros) => Flags::NUW,
        _ => Flags::empty(),
    }
}

fn wide_type(b: &Builder) -> Type {
    match b.action {
        Action::Promote(wide) => wide,
        _ => unreachable!("the row says to promote"),
    }
}

/// Whether this rewrite promotes `ty`. A node with both an `i40` and an `i1` takes two.
fn is_promoted(b: &Builder, ty: Type) -> bool {
    target::promotion(b, ty) == Some(wide_type(b))
}

fn widen(b: &mut Builder, value: Value, upper: Upper) -> Value {
    if !is_promoted(b, b.value_type(value)) {
        return value;
    }
    let (wide, width) = (wide_type(b), b.width(value));
    if let Some(constant) = value.constant() {
        let bits = constant.bits().unwrap_or(0);
        // A small negative number makes a better immediate than a large positive one.
        let is_signed = upper == Upper::Signs || matches!(b.root_op(), Op::Add | Op::Sub | Op::Mul);
        return Value::int(wide, if is_signed { sign_extend(bits, width) } else { bits as i64 });
    }
    let Some(glue) = b.made_by(value, Op::Trunc).filter(|&it| super::is_glue(b, it)) else {
        return b.cast(if upper == Upper::Signs { Op::SExt } else { Op::ZExt }, value, wide);
    };
    let (known, source) = (b.flags(glue), b.input(glue, 0));
    match upper {
        Upper::Zeros if !known.contains(Flags::NUW) => b.with_constant(Op::And, source, truncate(!0, width) as i64),
        Upper::Signs if !known.contains(Flags::NSW) => {
            let spare = b.width(source) - width;
            let at_top = b.with_constant(Op::Shl, source, spare);
            b.with_constant(Op::AShr, at_top, spare)
        }
        _ => source,
    }
}

fn in_place(b: &mut Builder) {
    let (root, wide, known) = (b.root, wide_type(b), gives(b));
    let accessed = match b.root_op() {
        Op::Load => Some(b.result),
        Op::Store => Some(b.value_type(b.args[0])),
        _ => None,
    };
    let in_memory = accessed.map(|ty| Type::int(b.types().bits(ty).next_multiple_of(8) as u32));
    for (index, arg) in b.args.clone().into_iter().enumerate() {
        let widened = widen(b, arg, needs(b, root, index));
        b.rewrite.set_input(root, index, widened);
    }
    let promotes_result = is_promoted(b, b.result);
    b.rewrite.change(root, |traits| {
        traits.flags &= Flags::VOLATILE;
        traits.ty = if promotes_result { wide } else { traits.ty };
        traits.detail = in_memory.filter(|&ty| ty != wide).map_or(traits.detail, Detail::Type);
    });
    b.keep();
    if promotes_result {
        let glue = b.narrowed(root.into(), b.result, known);
        b.rewrite.replace_uses_if(root.into(), glue, |_, it| Some(it.user) != glue.node());
    }
}

fn resize(b: &mut Builder) {
    let source = widen(b, b.args[0], needs(b, b.root, 0));
    let result = match is_promoted(b, b.result) {
        true => {
            let wide = b.cast(b.root_op(), source, wide_type(b));
            b.narrowed(wide, b.result, gives(b))
        }
        false => b.cast(b.root_op(), source, b.result),
    };
    b.replace(&[result]);
}

fn phi(b: &mut Builder) {
    let wide = b.phis(wide_type(b), 1, |b, input| vec![widen(b, input, Upper::Zeros)]);
    let result = b.narrowed(wide[0], b.result, Flags::NUW);
    b.replace(&[result]);
}

/// The intrinsics that count or rearrange bits.
fn bits(b: &mut Builder) {
    use Intrinsic::*;
    let (intrinsic, width) = (b.root_intrinsic().expect("an intrinsic"), b.width(b.args[0]));
    let upper = if matches!(intrinsic, CountLeadingZeros | CountOnes) { Upper::Zeros } else { Upper::Any };
    let mut wide = widen(b, b.args[0], upper);
    let spare = b.width(wide) - width;
    if intrinsic == CountTrailingZeros {
        // A one just above the value stops the count there.
        wide = b.with_constant(Op::Or, wide, 1i64 << width);
    }
    wide = b.unary(intrinsic, wide);
    wide = match intrinsic {
        CountLeadingZeros => b.with_constant(Op::Sub, wide, spare),
        SwapBytes | ReverseBits => b.with_constant(Op::LShr, wide, spare),
        _ => wide,
    };
    let result = b.narrowed(wide, b.result, Flags::NUW);
    b.replace(&[result]);
}
