//! What the pure intrinsics compute. Mathematics comes from Rust crates, so no result depends on the host.

use super::{float_binary, float_bits, float_result, float_value, rounded};
use crate::ir::{Intrinsic, Op, Shape, Type, sign_extend, truncate};

/// `ty` is the scalar type of the first argument. One that reports overflow gives its wrapped result here, and a
/// reduction takes the lanes of its vector as `arguments`.
pub fn intrinsic(intrinsic: Intrinsic, ty: Type, arguments: &[u64]) -> u64 {
    let Some(width) = ty.int_bits() else { return on_floats(intrinsic, ty, arguments) };
    let result = match (intrinsic.shape(), arguments) {
        (Shape::Reduce, &[first, ref rest @ ..]) => {
            rest.iter().fold(first, |so_far, &lane| on_integers(intrinsic, width, [so_far, lane, 0]))
        }
        _ => on_integers(intrinsic, width, padded(arguments)),
    };
    truncate(result, width)
}

/// The second result of `llvm.sadd.with.overflow` and its kin.
pub fn overflows(intrinsic: Intrinsic, ty: Type, left: u64, right: u64) -> bool {
    use Intrinsic::*;
    let width = ty.int_bits().expect("only integers overflow");
    let is_signed = matches!(intrinsic, SAddOverflow | SSubOverflow | SMulOverflow);
    let number = |bits: u64| if is_signed { i128::from(sign_extend(bits, width)) } else { i128::from(bits) };
    let exact = match intrinsic {
        SAddOverflow | UAddOverflow => number(left) + number(right),
        SSubOverflow | USubOverflow => number(left) - number(right),
        SMulOverflow | UMulOverflow => number(left).saturating_mul(number(right)),
        _ => unreachable!("llvm.{} does not report overflow", intrinsic.name()),
    };
    exact != number(truncate(exact as u64, width))
}

fn padded(arguments: &[u64]) -> [u64; 3] {
    std::array::from_fn(|index| arguments.get(index).copied().unwrap_or(0))
}

/// Bits above `width` in the result are junk.
fn on_integers(intrinsic: Intrinsic, width: u32, [left, right, third]: [u64; 3]) -> u64 {
    use Intrinsic::*;
    let (signed_left, signed_right) = (sign_extend(left, width), sign_extend(right, width));
    let unused = 64 - width;
    let saturated = |number: i64| number.clamp(i64::MIN >> unused, i64::MAX >> unused) as u64;
    let joined = || u128::from(left) << width | u128::from(right);
    match intrinsic {
        SMax | ReduceSMax => signed_left.max(signed_right) as u64,
        SMin | ReduceSMin => signed_left.min(signed_right) as u64,
        UMax | ReduceUMax => left.max(right),
        UMin | ReduceUMin => left.min(right),
        Abs => signed_left.unsigned_abs(),
        CountLeadingZeros => (left.leading_zeros() - unused).into(),
        CountTrailingZeros => left.trailing_zeros().min(width).into(),
        CountOnes => left.count_ones().into(),
        SwapBytes => left.swap_bytes() >> unused,
        ReverseBits => left.reverse_bits() >> unused,
        FunnelLeft => (joined() << (third % u64::from(width)) >> width) as u64,
        FunnelRight => (joined() >> (third % u64::from(width))) as u64,
        SAddSat => saturated(signed_left.saturating_add(signed_right)),
        SSubSat => saturated(signed_left.saturating_sub(signed_right)),
        UAddSat => left.saturating_add(right).min(u64::MAX >> unused),
        USubSat => left.saturating_sub(right),
        SAddOverflow | UAddOverflow | ReduceAdd => left.wrapping_add(right),
        SSubOverflow | USubOverflow => left.wrapping_sub(right),
        SMulOverflow | UMulOverflow | ReduceMul => left.wrapping_mul(right),
        ReduceAnd => left & right,
        ReduceOr => left | right,
        ReduceXor => left ^ right,
        _ => unreachable!("llvm.{} does not compute an integer", intrinsic.name()),
    }
}

fn on_floats(intrinsic: Intrinsic, ty: Type, arguments: &[u64]) -> u64 {
    use Intrinsic::*;
    let bits = padded(arguments);
    let sign = float_bits(ty, -0.0);
    let [x, y, z] = bits.map(|bits| float_value(ty, bits));
    // Working in double precision gives a float its correctly rounded result nearly always, as glibc's routines do.
    let result = match intrinsic {
        FAbs => return bits[0] & !sign,
        CopySign => return bits[0] & !sign | bits[1] & sign,
        // LLVM lets the target choose whether to round the product. ARM's `vmla` does.
        FMulAdd => return float_binary(Op::FAdd, ty, float_binary(Op::FMul, ty, bits[0], bits[1]), bits[2]),
        Ldexp => return float_bits(ty, libm::ldexp(x, bits[1] as i32)),
        Fma if ty == Type::FLOAT => libm::fmaf(x as f32, y as f32, z as f32).into(),
        Fma => libm::fma(x, y, z),
        Sqrt => libm::sqrt(x),
        MinNum => libm::fmin(x, y),
        MaxNum => libm::fmax(x, y),
        Floor => libm::floor(x),
        Ceil => libm::ceil(x),
        Trunc => libm::trunc(x),
        Round => libm::round(x),
        Rint | NearbyInt => libm::rint(x),
        Sin => rounded::sin(x),
        Cos => rounded::cos(x),
        Tan => rounded::tan(x),
        Exp => rounded::exp(x),
        Exp2 => rounded::exp2(x),
        Log => rounded::log(x),
        Log2 => rounded::log2(x),
        Log10 => rounded::log10(x),
        Pow => rounded::pow(x, y),
        _ => unreachable!("llvm.{} does not compute a float", intrinsic.name()),
    };
    float_result(ty, result, &[x, y, z])
}

#[cfg(test)]
mod tests {
    use super::*;
    use Intrinsic::*;

    #[test]
    fn integers_keep_to_their_width() {
        let cases: &[(Intrinsic, u32, &[u64], u64)] = &[
            (Abs, 8, &[0x80, 0], 0x80),
            (CountLeadingZeros, 24, &[1, 0], 23),
            (CountTrailingZeros, 5, &[0, 0], 5),
            (SwapBytes, 48, &[0x0102_0304_0506], 0x0605_0403_0201),
            (ReverseBits, 3, &[0b110], 0b011),
            (FunnelLeft, 8, &[0x0f, 0x0f, 11], 0x78),
            (FunnelLeft, 64, &[1, 2, 64], 1),
            (FunnelRight, 8, &[0xff, 0, 15], 0xfe),
            (SAddSat, 4, &[5, 6], 7),
            (SSubSat, 64, &[1 << 63, 1], 1 << 63),
            (UAddSat, 4, &[8, 8], 15),
            (ReduceSMin, 8, &[3, 0xfe, 0xff], 0xfe),
            (ReduceAdd, 8, &[200, 100, 1, 1], 46),
        ];
        for &(which, width, arguments, expected) in cases {
            assert_eq!(intrinsic(which, Type::int(width), arguments), expected, "{which:?}");
        }
    }

    #[test]
    fn overflow_is_exact() {
        assert!(overflows(UMulOverflow, Type::I64, u64::MAX, u64::MAX));
        assert!(!overflows(SMulOverflow, Type::I64, u64::MAX, u64::MAX));
        assert!(overflows(USubOverflow, Type::I8, 0, 1) && overflows(SSubOverflow, Type::I8, 0, 0x80));
    }

    #[test]
    fn only_fma_is_fused() {
        let on = |which, numbers: [f64; 3]| f64::from_bits(intrinsic(which, Type::DOUBLE, &numbers.map(f64::to_bits)));
        assert_eq!([Fma, FMulAdd].map(|which| on(which, [0.1, 10.0, -1.0])), [0.5f64.powi(54), 0.0]);
        assert_eq!(on(MinNum, [f64::NAN, 2.0, 0.0]), 2.0);
        assert!(on(Sqrt, [-1.0, 0.0, 0.0]).is_sign_positive());
    }
}
