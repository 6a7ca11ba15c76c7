//! Division by a constant, as a multiplication by its reciprocal in fixed point (Granlund and Montgomery, "Division by
//! Invariant Integers using Multiplication", 1994). The recipes serve 32 and 64 bits.

use super::Method;
use super::builder::Builder;
use crate::ir::{Detail, Flags, Graph, IntPredicate, NewNode, NodeId, Op, Type, Value};

/// `node` divides by a constant other than 0, or takes the remainder.
pub fn method(graph: &Graph, node: NodeId) -> Method {
    let by_power = magnitude(graph, node).is_power_of_two();
    match graph.op(node) {
        Op::URem if by_power => ("keeps the low bits", low_bits),
        Op::SRem if by_power && is_only_matched(graph, node, |it| it == 0) => {
            ("is only compared with 0, so its sign does not matter, and it keeps the low bits", low_bits)
        }
        Op::SRem if by_power && is_only_matched(graph, node, |it| it > 0) => {
            ("is only compared with positive numbers, so it keeps the low bits and the sign", low_bits_and_sign)
        }
        Op::SRem | Op::URem => ("is the dividend less the quotient times the divisor", remainder),
        Op::SDiv if by_power => ("is a shift, after a bias that makes it round towards zero", signed),
        Op::SDiv => ("is the high half of a product with the reciprocal, plus 1 if negative", signed),
        _ if by_power => ("is a shift", unsigned),
        _ => ("is the high half of a product with the reciprocal", unsigned),
    }
}

/// The divisor without its sign.
fn magnitude(graph: &Graph, node: NodeId) -> u64 {
    let (divisor, is_signed) = (graph.input(node, 1), matches!(graph.op(node), Op::SDiv | Op::SRem));
    if is_signed { divisor.signed().map(i64::unsigned_abs) } else { divisor.unsigned() }.expect("a constant divisor")
}

/// Whether all that is asked of `node` is whether it equals some `wanted` constants.
fn is_only_matched(graph: &Graph, node: NodeId, wanted: fn(i64) -> bool) -> bool {
    graph.uses(node).all(|it| {
        matches!(graph.detail(it.user), Detail::IntCompare(IntPredicate::Eq | IntPredicate::Ne))
            && graph.input(it.user, 1).signed().is_some_and(wanted)
    })
}

fn low_bits_and_sign(b: &mut Builder) {
    let mask = (magnitude(b, b.root) - 1) | 1 << (b.width(b.args[0]) - 1);
    let result = b.with_constant(Op::And, b.args[0], mask as i64);
    b.replace(&[result]);
}

fn low_bits(b: &mut Builder) {
    let result = b.with_constant(Op::And, b.args[0], (magnitude(b, b.root) - 1) as i64);
    b.replace(&[result]);
}

/// The divisor's sign makes no difference to a remainder.
fn remainder(b: &mut Builder) {
    let (x, divisor) = (b.args[0], magnitude(b, b.root));
    let quotient = match b.root_op() {
        Op::SRem => signed_quotient(b, x, divisor),
        _ => unsigned_quotient(b, x, divisor),
    };
    let product = match divisor.is_power_of_two() {
        true => b.with_constant(Op::Shl, quotient, divisor.ilog2()),
        false => b.with_constant(Op::Mul, quotient, divisor as i64),
    };
    let result = b.binary(Op::Sub, x, product);
    b.replace(&[result]);
}

fn signed(b: &mut Builder) {
    let mut quotient = signed_quotient(b, b.args[0], magnitude(b, b.root));
    if b.args[1].signed() < Some(0) {
        quotient = b.binary(Op::Sub, b.like(quotient, 0), quotient);
    }
    b.replace(&[quotient]);
}

fn unsigned(b: &mut Builder) {
    let quotient = unsigned_quotient(b, b.args[0], magnitude(b, b.root));
    b.replace(&[quotient]);
}

/// A shift rounds down, but a quotient towards zero, so a negative dividend needs a correction.
fn signed_quotient(b: &mut Builder, x: Value, divisor: u64) -> Value {
    let (width, log) = (b.width(x), divisor.ilog2());
    if divisor.is_power_of_two() {
        if log == 0 || b.flags(b.root).contains(Flags::EXACT) {
            return b.with_constant(Op::AShr, x, log);
        }
        let signs = if log == 1 { x } else { b.with_constant(Op::AShr, x, width - 1) };
        let bias = b.with_constant(Op::LShr, signs, width - log);
        let biased = b.binary(Op::Add, x, bias);
        return b.with_constant(Op::AShr, biased, log);
    }
    let Reciprocal { multiplier, shift } = Reciprocal::of(divisor, width, width - 1);
    let high = signed_high_product(b, x, multiplier as u64);
    let (rounded_down, signs) = (b.with_constant(Op::AShr, high, shift), b.with_constant(Op::AShr, x, width - 1));
    b.binary(Op::Sub, rounded_down, signs)
}

fn unsigned_quotient(b: &mut Builder, mut x: Value, divisor: u64) -> Value {
    let width = b.width(x);
    if divisor.is_power_of_two() {
        return b.with_constant(Op::LShr, x, divisor.ilog2());
    }
    if divisor.ilog2() == width - 1 {
        let goes_once = b.compare_with(IntPredicate::Uge, x, divisor as i64);
        return b.cast(Op::ZExt, goes_once, b.result);
    }
    let (mut reciprocal, twos) = (Reciprocal::of(divisor, width, width), divisor.trailing_zeros());
    if reciprocal.multiplier >> width != 0 && twos > 0 {
        // A shorter dividend needs a less exact reciprocal.
        (x, reciprocal) = (b.with_constant(Op::LShr, x, twos), Reciprocal::of(divisor >> twos, width, width - twos));
    }
    let high = unsigned_high_product(b, x, reciprocal.multiplier as u64);
    if reciprocal.multiplier >> width == 0 {
        return b.with_constant(Op::LShr, high, reciprocal.shift);
    }
    // The multiplier's extra bit adds `x`. That sum could overflow, so this finds half of it.
    let difference = b.binary(Op::Sub, x, high);
    let half = b.with_constant(Op::LShr, difference, 1);
    let mean = b.binary(Op::Add, half, high);
    b.with_constant(Op::LShr, mean, reciprocal.shift - 1)
}

/// `multiplier` is unsigned.
fn signed_high_product(b: &mut Builder, x: Value, multiplier: u64) -> Value {
    if b.width(x) == 64 {
        // Read as unsigned, a negative `x` is 2^64 too large.
        let (high, signs) = (unsigned_high_product(b, x, multiplier), b.with_constant(Op::AShr, x, 63));
        let excess = b.with_constant(Op::And, signs, multiplier as i64);
        return b.binary(Op::Sub, high, excess);
    }
    let product = NewNode::binary(Op::DagSignedHighMul, Type::I32, x, Value::i32(multiplier as i32));
    let high = b.create(product.named_after(b.root)).into();
    // Read as signed, a large multiplier is 2^32 too small.
    if multiplier >> 31 == 0 { high } else { b.binary(Op::Add, high, x) }
}

fn unsigned_high_product(b: &mut Builder, x: Value, multiplier: u64) -> Value {
    if b.width(x) == 32 {
        let product = NewNode::binary(Op::DagWideMul, b.two_words, x, Value::i32(multiplier as i32));
        return Value::result(b.create(product.named_after(b.root)), 1);
    }
    // Long multiplication, with words for digits.
    let low = |b: &mut Builder, it: Value| b.with_constant(Op::And, it, u32::MAX);
    let high = |b: &mut Builder, it: Value| b.with_constant(Op::LShr, it, 32);
    let multiply_add = |b: &mut Builder, digit: Value, by: u32, addend: Value| {
        let product = b.with_constant(Op::Mul, digit, by);
        b.binary(Op::Add, product, addend)
    };
    let (x_low, x_high, by_low, by_high) = (low(b, x), high(b, x), multiplier as u32, (multiplier >> 32) as u32);
    let lowest = b.with_constant(Op::Mul, x_low, by_low);
    let carry = high(b, lowest);
    let first_row = multiply_add(b, x_high, by_low, carry);
    let column = low(b, first_row);
    let second_row = multiply_add(b, x_low, by_high, column);
    let (first_carry, second_carry) = (high(b, first_row), high(b, second_row));
    let highest = multiply_add(b, x_high, by_high, first_carry);
    b.binary(Op::Add, highest, second_carry)
}

/// 1 / divisor, rounded up to `multiplier / 2^(width + shift)`.
struct Reciprocal {
    multiplier: u128,
    shift: u32,
}

impl Reciprocal {
    /// The shortest that is exact for dividends of `precision` bits: its excess times any of them stays below
    /// 1 / divisor, the least by which a quotient can fall short of the next integer.
    fn of(divisor: u64, width: u32, precision: u32) -> Reciprocal {
        let with_shift = |shift: u32| {
            let one = 1u128 << (width + shift);
            let multiplier = one.div_ceil(divisor.into());
            (multiplier * u128::from(divisor) - one <= one >> precision).then_some(Reciprocal { multiplier, shift })
        };
        (0..width).find_map(with_shift).expect("a shift as long as the divisor is exact enough")
    }
}

#[cfg(test)]
mod tests {
    use super::Reciprocal;

    /// The error grows with the dividend, so the hardest are the largest, on either side of a multiple.
    #[test]
    fn reciprocals_are_exact_at_the_edges() {
        let near_powers = (2..31).flat_map(|log| [(1 << log) - 1, (1 << log) + 1, 3 << (log - 1)]);
        let scattered = (1..20_000u64).map(|seed| (seed.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> (33 + seed % 24)) | 3);
        for divisor in (3..5000).chain(near_powers).chain(scattered).filter(|it| !it.is_power_of_two()) {
            for (precision, range) in [(32, 0..1i128 << 32), (31, -(1 << 31)..1 << 31)] {
                let (Reciprocal { multiplier, shift }, d) =
                    (Reciprocal::of(divisor, 32, precision), i128::from(divisor));
                assert_eq!(multiplier >> (precision + 1), 0, "the multiplier for {divisor} is too long");
                let edges = [range.start, range.start / d * d, -d, 0, d, range.end / d * d, range.end];
                for x in edges.into_iter().flat_map(|it| it - 1..=it + 1).filter(|it| range.contains(it)) {
                    let quotient = ((x * multiplier as i128) >> (32 + shift)) + i128::from(x < 0);
                    assert_eq!(quotient, x / d, "{x} / {divisor}");
                }
            }
        }
    }
}
