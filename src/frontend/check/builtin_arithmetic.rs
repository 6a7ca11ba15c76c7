//! The builtins that count bits, classify floats and notice overflow.

use super::builtin::exactly;
use super::typing::arithmetic;
use super::{Checked, Checker, after, fail, fold, refuse};
use crate::frontend::operator::Operator;
use crate::frontend::program::{Expr, ExprKind};
use crate::frontend::syntax::Node;
use crate::frontend::types::Arithmetic::{self, *};
use crate::ir::{Const, Intrinsic, eval};
use crate::source::Span;

impl<'s> Checker<'s> {
    /// `name` is without `__builtin_`. `None` if it is none of these.
    pub(super) fn arithmetic_builtin(&mut self, name: &str, list: Node<'s>, span: Span) -> Checked<Option<Expr>> {
        let float = |value: f64, ty: Arithmetic| fold::converted(fold::constant(Const::f64(value), Double, span), ty);
        let width = if name.ends_with("ll") { UnsignedLongLong } else { Unsigned };
        let mut bits =
            |intrinsic, ty| Checked::Ok(on_bits(intrinsic, self.argument(exactly::<1>(list)?[0], ty)?, ty, span));
        Ok(Some(match name {
            "inf" | "huge_val" => float(f64::INFINITY, Double),
            "inff" | "huge_valf" => float(f64::INFINITY, Float),
            "infl" | "huge_vall" => float(f64::INFINITY, LongDouble),
            "nan" | "nanf" | "nanl" if !matches!(list.tokens(), [_, payload, _] if matches!(payload.text, "\"\"" | "\"0\"")) =>
            {
                return refuse(span, "NaNs with a payload");
            }
            "nan" => float(f64::NAN, Double),
            "nanf" => float(f64::NAN, Float),
            "nanl" => float(f64::NAN, LongDouble),
            "clz" | "clzl" | "clzll" => fold::converted(bits(Intrinsic::CountLeadingZeros, width)?, Int),
            "ctz" | "ctzl" | "ctzll" => fold::converted(bits(Intrinsic::CountTrailingZeros, width)?, Int),
            "popcount" | "popcountl" | "popcountll" => fold::converted(bits(Intrinsic::CountOnes, width)?, Int),
            "parity" | "parityl" | "parityll" => {
                arithmetic(Operator::And, Int, bits(Intrinsic::CountOnes, width)?, fold::int(1, span), span)
            }
            "bswap16" => bits(Intrinsic::SwapBytes, UnsignedShort)?,
            "bswap32" => bits(Intrinsic::SwapBytes, Unsigned)?,
            "bswap64" => bits(Intrinsic::SwapBytes, UnsignedLongLong)?,
            "isnan" | "isinf" | "isfinite" | "signbit" => self.classify(name, exactly::<1>(list)?[0], span)?,
            _ => match name.strip_suffix("_overflow") {
                Some(stem) => return self.overflow(stem, list, span),
                None => return Ok(None),
            },
        }))
    }

    /// Without its sign, an infinity's encoding is above that of every finite number, and below that of every NaN.
    fn classify(&mut self, name: &str, operand: Node<'s>, span: Span) -> Checked<Expr> {
        let value = self.value(operand)?;
        let (float, ty) = if self.number(&value)? == Float { (Float, Int) } else { (Double, LongLong) };
        let value = fold::converted(value, float);
        let bits = match value.constant().and_then(Const::bits) {
            Some(bits) => fold::integer(bits.into(), ty, span),
            None => Expr::new(ExprKind::Reinterpret(Box::new(value)), ty, span),
        };
        let operator = match name {
            "signbit" => return Ok(arithmetic(Operator::Less, ty, bits, fold::int(0, span), span)),
            "isfinite" => Operator::Less,
            "isinf" => Operator::Equal,
            _ => Operator::Greater,
        };
        let magnitude = arithmetic(Operator::And, ty, bits, fold::integer(ty.range().end - 1, ty, span), span);
        let infinity = fold::integer(eval::float_bits(float.ir(), f64::INFINITY).into(), ty, span);
        Ok(arithmetic(operator, ty, magnitude, infinity, span))
    }

    /// `add_overflow` and its kin take any integers; `saddl_overflow` and the like name the type of their operands.
    fn overflow(&mut self, stem: &str, list: Node<'s>, span: Span) -> Checked<Option<Expr>> {
        let operations = [
            ("add", Operator::Add, Intrinsic::SAddOverflow, Intrinsic::UAddOverflow),
            ("sub", Operator::Subtract, Intrinsic::SSubOverflow, Intrinsic::USubOverflow),
            ("mul", Operator::Multiply, Intrinsic::SMulOverflow, Intrinsic::UMulOverflow),
        ];
        let Some(&(word, operator, signed, unsigned)) = operations.iter().find(|row| stem.contains(row.0)) else {
            return Ok(None);
        };
        let [left, right, pointer] = exactly(list)?.map(|argument| self.value(argument));
        let (mut operands, pointer) = ([left?, right?], pointer?);
        let Some(ty) = pointer.ty.pointee().and_then(|to| to.arithmetic()).filter(|ty| ty.is_integer() && *ty != Bool)
        else {
            return fail(pointer.span, "expected a pointer to an integer, for the result");
        };
        operands.iter().try_for_each(|operand| self.integer(operand, "this operand").map(drop))?;
        if stem != word {
            operands = operands.map(|operand| fold::converted(operand, ty));
        }
        let fits = |operand: &Expr| {
            let values =
                fold::integer_value(operand).map(|it| it..it + 1).or(operand.ty.arithmetic().map(Arithmetic::range));
            values.is_some_and(|values| ty.range().start <= values.start && values.end <= ty.range().end)
        };
        if operands.iter().all(fits) {
            let [left, right] = operands.map(|operand| fold::converted(operand, ty));
            let kind =
                ExprKind::Overflows(if ty.is_signed() { signed } else { unsigned }, Box::new([left, right, pointer]));
            return Ok(Some(Expr::new(kind, Int, span)));
        }
        if ty.bits() > 32 || operands.iter().any(|operand| operand.ty.bytes() > 4) {
            return refuse(span, "checks for overflow that mix a 64-bit type with another");
        }
        // In 64 bits the result is exact enough: it overflows if storing it changes it.
        let [left, right] = operands;
        let (computed, exact) = self.hold(arithmetic(operator, UnsignedLongLong, left, right, span));
        let parts = Box::new([self.dereference(pointer, span)?, fold::converted(exact(), ty)]);
        let stored = Expr::new(ExprKind::Assign(parts), ty, span);
        Ok(Some(after(vec![computed], arithmetic(Operator::NotEqual, UnsignedLongLong, stored, exact(), span))))
    }
}

fn on_bits(intrinsic: Intrinsic, value: Expr, ty: Arithmetic, span: Span) -> Expr {
    let Some(bits) = value.constant().and_then(Const::bits) else {
        return Expr::new(ExprKind::Intrinsic(intrinsic, vec![value]), ty, span);
    };
    let result = match intrinsic {
        Intrinsic::CountLeadingZeros => (bits.leading_zeros() - (64 - ty.bits())).into(),
        Intrinsic::CountTrailingZeros => bits.trailing_zeros().min(ty.bits()).into(),
        Intrinsic::CountOnes => bits.count_ones().into(),
        _ => bits.swap_bytes() >> (64 - ty.bits()),
    };
    fold::integer(result.into(), ty, span)
}
