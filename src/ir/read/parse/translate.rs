//! What the graph has no opcode or intrinsic for, said in those that it has.

use super::{Parsed, Parser, unsupported};
use crate::ir::read::steps::Steps;
use crate::ir::read::syntax::{Instruction, Meaning, Name, Operand, Symbol, Term};
use crate::ir::{Architecture, Const, IntPredicate, Op, Signature, Type, TypeKind};
use crate::source::Span;

/// Intrinsics that no target computes but by calling C's function of that name.
const LIBRARY: &[&str] = &["acos", "asin", "atan", "cosh", "exp10", "sinh", "tanh"];

impl<'s> Parser<'s, '_, '_> {
    /// A call of `@llvm.{name}` that returns `ty`, where that is no row of the table of intrinsics.
    pub(super) fn translate(
        &mut self,
        name: &str,
        ty: Type,
        arguments: &[Operand<'s>],
        span: Span,
    ) -> Parsed<Meaning<'s>> {
        let mut steps = Steps::new(span);
        let is = |stem: &str| name.strip_prefix(stem).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'));
        let number = |operand: &Operand| operand.constant().and_then(Const::bits);
        let why = match arguments {
            [value, _, ..] if is("expect") && value.ty == ty => {
                steps.add(Op::Freeze, ty, &[value]);
                "`llvm.expect` gives back its first argument"
            }
            [address] if is("threadlocal.address") && ty == Type::PTR => {
                steps.add(Op::Bitcast, ty, &[address]);
                "with one thread, a thread's variable is the global itself"
            }
            [_] if is("is.constant") && ty == Type::I1 => {
                steps.add(Op::Freeze, ty, &[&steps.int(ty, 0)]);
                "`llvm.is.constant` may always answer no"
            }
            [_, wants_least, ..] if is("objectsize") && ty.is_int() && number(wants_least).is_some() => {
                steps.add(Op::Freeze, ty, &[&steps.int(ty, if number(wants_least) == Some(0) { -1 } else { 0 })]);
                "`llvm.objectsize` may always answer that it does not know"
            }
            [address, mask] if is("ptrmask") && ty == Type::PTR && mask.ty.is_int() => {
                mask_address(&mut steps, address, mask);
                "`llvm.ptrmask` steps back by the bits that the mask clears"
            }
            [value, classes]
                if is("is.fpclass") && value.ty.is_float() && ty == Type::I1 && number(classes).is_some() =>
            {
                test_class(&mut steps, value, number(classes).unwrap_or(0));
                "each class of floats is a range of their bits"
            }
            [left, right] if (is("scmp") || is("ucmp")) && ty.int_bits() > Some(1) && left.ty.is_int() => {
                use IntPredicate::{Sgt, Slt, Ugt, Ult};
                let [above, below] = if is("scmp") { [Sgt, Slt] } else { [Ugt, Ult] }.map(|predicate| {
                    let holds = steps.compare(predicate, left, right);
                    steps.add(Op::ZExt, ty, &[&holds])
                });
                steps.add(Op::Sub, ty, &[&above, &below]);
                "a three-way comparison is the difference of two"
            }
            [value] if ["lround", "llround", "lrint", "llrint"].into_iter().any(is) && value.ty.is_float() => {
                let stem = if name.contains("rint") { "rint" } else { "round" };
                let rounded = self.float_intrinsic(&mut steps, stem, vec![value.clone()]);
                steps.add(Op::FpToSi, ty, &[&rounded]);
                "it rounds, and then converts"
            }
            [value]
                if value.ty == ty
                    && ty.is_float()
                    && let Some(stem) = LIBRARY.iter().find(|stem| is(stem)) =>
            {
                let name = format!("{stem}{}", if ty == Type::FLOAT { "f" } else { "" });
                let signature = Signature::new(ty.into(), vec![ty.into()], false);
                let declared = self.editor.intern_type(TypeKind::Function(signature.clone()));
                self.implied.push(Symbol::implied(Name { text: name.clone().into(), span }, declared));
                steps.push(self.call_instruction(signature, Operand::from_symbol(name, span), vec![value.clone()]));
                "it is C's function of that name"
            }
            // A float cannot hold every exponent, and the last bit decides the sign.
            [base, exponent] if is("powi") && base.ty == ty && ty.is_float() && exponent.ty == Type::I32 => {
                let is_narrow = ty == Type::FLOAT;
                let base = if is_narrow { steps.add(Op::FpExt, Type::DOUBLE, &[base]) } else { base.clone() };
                let exponent = steps.add(Op::SiToFp, Type::DOUBLE, &[exponent]);
                let power = self.float_intrinsic(&mut steps, "pow", vec![base, exponent]);
                if is_narrow {
                    steps.add(Op::FpTrunc, ty, &[&power]);
                }
                "`llvm.powi` may be computed as `llvm.pow`"
            }
            [vector]
                if (is("vector.reduce.fmax") || is("vector.reduce.fmin"))
                    && ty.is_float()
                    && let Some(lanes @ 2..) = self.editor.types().lanes(vector.ty) =>
            {
                let stem = if is("vector.reduce.fmax") { "maxnum" } else { "minnum" };
                (1..lanes).fold(self.lane(&mut steps, vector, 0), |extreme, lane| {
                    let element = self.lane(&mut steps, vector, lane);
                    self.float_intrinsic(&mut steps, stem, vec![extreme, element])
                });
                "floats are reduced one at a time"
            }
            [start, vector]
                if (is("vector.reduce.fadd") || is("vector.reduce.fmul"))
                    && let Some(lanes) = self.editor.types().lanes(vector.ty) =>
            {
                let op = if is("vector.reduce.fadd") { Op::FAdd } else { Op::FMul };
                (0..lanes).fold(start.clone(), |total, lane| {
                    let element = self.lane(&mut steps, vector, lane);
                    steps.add(op, ty, &[&total, &element])
                });
                "floats are reduced one at a time, in order"
            }
            [table @ Operand { term: Term::Address { symbol, offset: 0 }, .. }, offset]
                if is("load.relative") && self.relative.undone.contains(symbol) =>
            {
                let growth = Type::int(self.editor.types().bits(Type::PTR) as u32 / 4);
                let entry = steps.advance(table, growth, offset);
                steps.add(Op::Load, Type::PTR, &[&entry]);
                "the table is read as one of addresses, not of 32-bit distances"
            }
            _ => return Err(unsupported(span, format_args!("the intrinsic @llvm.{name}"))),
        };
        Ok(steps.because(why))
    }

    /// Calls the intrinsic `stem`, whose arguments and result are all of one type.
    fn float_intrinsic(&mut self, steps: &mut Steps<'s>, stem: &str, arguments: Vec<Operand<'s>>) -> Operand<'s> {
        let ty = arguments[0].ty;
        let signature = Signature::new(ty.into(), vec![ty.into(); arguments.len()], false);
        let callee = Operand::from_symbol(format!("llvm.{stem}.f{}", self.editor.types().bits(ty)), steps.span);
        steps.push(self.call_instruction(signature, callee, arguments))
    }

    /// `va_arg ptr %list, type`, for the targets on which a `va_list` is a plain pointer to the next argument.
    pub(super) fn va_arg(&mut self) -> Parsed<Meaning<'s>> {
        let mut steps = Steps::new(self.span());
        self.advance();
        let list = self.typed_operand()?;
        self.expect(",")?;
        let ty = self.value_type()?;
        let slot = match self.editor.architecture() {
            Architecture::Arm if ty.is_scalar() => 4,
            Architecture::AArch64 if ty.is_scalar() && self.editor.is_for_apple() => 8,
            _ => return Err(unsupported(steps.span, "the instruction `va_arg`, for this type and target,")),
        };
        let size = self.editor.types().size(ty).max(slot) as i64;
        let mut next = steps.add(Op::Load, Type::PTR, &[&list]);
        if size > slot as i64 {
            let (past, mask) =
                (steps.advance(&next, Type::I8, &steps.int(Type::I32, size - 1)), steps.int(Type::I32, -size));
            next = mask_address(&mut steps, &past, &mask);
        }
        let rest = steps.advance(&next, Type::I8, &steps.int(Type::I32, size));
        steps.add(Op::Store, Type::VOID, &[&rest, &list]);
        steps.add(Op::Load, ty, &[&next]);
        Ok(steps.because("this target's `va_list` points at the next argument"))
    }

    /// A `getelementptr` of vectors is one for each lane.
    pub(super) fn split_vector_gep(&mut self, gep: Instruction<'s>) -> Meaning<'s> {
        let types = self.editor.types();
        let Some((model, lanes)) = gep.operands.iter().find_map(|it| Some((it, types.lanes(it.ty)?))) else {
            return (vec![gep], None);
        };
        let (mut steps, ty) = (Steps::new(model.span), self.shaped_like(model.ty, Type::PTR));
        (0..lanes).fold(steps.constant(Const::Poison(ty)), |addresses, lane| {
            let operands = gep.operands.iter().map(|operand| self.lane(&mut steps, operand, lane)).collect();
            let address = steps.push(Instruction { operands, ..gep.clone() });
            steps.add(Op::InsertElement, ty, &[&addresses, &address, &steps.int(Type::I32, lane as i64)])
        });
        steps.because("a vector of addresses is computed lane by lane")
    }

    /// One element of a vector. A scalar is the same in every lane.
    fn lane(&self, steps: &mut Steps<'s>, vector: &Operand<'s>, lane: u64) -> Operand<'s> {
        let element = self.editor.types().lane(vector.ty);
        match vector.constant() {
            _ if element == vector.ty => vector.clone(),
            Some(constant) if !constant.is_undefined() => steps
                .constant(self.editor.elements(constant).get(lane as usize).copied().unwrap_or(Const::zero(element))),
            _ => steps.add(Op::ExtractElement, element, &[vector, &steps.int(Type::I32, lane as i64)]),
        }
    }
}

/// Unlike `inttoptr`, a step from `address` is still known to point into the same object.
fn mask_address<'s>(steps: &mut Steps<'s>, address: &Operand<'s>, mask: &Operand<'s>) -> Operand<'s> {
    let bits = steps.add(Op::PtrToInt, mask.ty, &[address]);
    let masked = steps.add(Op::And, mask.ty, &[&bits, mask]);
    let change = steps.add(Op::Sub, mask.ty, &[&masked, &bits]);
    steps.advance(address, Type::I8, &change)
}

/// From its lowest bit, `classes` asks for signalling and quiet NaN, then for the negative infinity, normal, subnormal
/// and zero, then for the positive ones in the opposite order.
fn test_class<'s>(steps: &mut Steps<'s>, value: &Operand<'s>, classes: u64) {
    let (ty, width, fraction) = if value.ty == Type::FLOAT { (Type::I32, 32, 23) } else { (Type::I64, 64, 52) };
    let (sign, normal) = (1u64 << (width - 1), 1u64 << fraction);
    let infinity = sign - normal;
    // Zero, subnormal, normal, infinite, signalling and quiet, in the order of their bits.
    let starts = [0, 1, normal, infinity, infinity + 1, infinity + normal / 2, sign];
    let mut ranges: Vec<(u64, u64)> = Vec::new();
    for (base, order) in [(0, [6, 7, 8, 9, 0, 1]), (sign, [5, 4, 3, 2, 0, 1])] {
        for (bounds, _) in starts.windows(2).zip(order).filter(|(_, class)| classes >> class & 1 == 1) {
            let (first, last) = (base + bounds[0], base + (bounds[1] - 1));
            match ranges.last_mut() {
                Some(previous) if previous.1 + 1 == first => previous.1 = last,
                _ => ranges.push((first, last)),
            }
        }
    }
    let bits = steps.add(Op::Bitcast, ty, &[value]);
    let mut found = None;
    for (first, last) in ranges {
        let distance = steps.add(Op::Sub, ty, &[&bits, &steps.int(ty, first as i64)]);
        let inside = steps.compare(IntPredicate::Ule, &distance, &steps.int(ty, (last - first) as i64));
        found = Some(found.map_or(inside.clone(), |earlier| steps.add(Op::Or, Type::I1, &[&earlier, &inside])));
    }
    if found.is_none() {
        steps.add(Op::Freeze, Type::I1, &[&steps.int(Type::I1, 0)]);
    }
}
