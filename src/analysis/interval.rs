//! The values that an integer may have, as one unbroken run of signed numbers. An `i1` is -1 or 0.

use crate::ir::{IntPredicate, Op, eval, sign_extend, truncate};

/// Never empty: both ends belong to it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Interval {
    pub least: i64,
    pub most: i64,
}

impl Interval {
    pub fn full(width: u32) -> Interval {
        Interval { least: i64::MIN >> (64 - width), most: i64::MAX >> (64 - width) }
    }

    pub fn exactly(number: i64) -> Interval {
        Interval { least: number, most: number }
    }

    /// `None` if it would be empty, or reach beyond the type.
    fn fitting(width: u32, least: i128, most: i128) -> Option<Interval> {
        let full = Interval::full(width);
        (i128::from(full.least) <= least && least <= most && most <= full.most.into())
            .then_some(Interval { least: least as i64, most: most as i64 })
    }

    pub fn only(self) -> Option<i64> {
        (self.least == self.most).then_some(self.least)
    }

    pub fn union(self, other: Interval) -> Interval {
        Interval { least: self.least.min(other.least), most: self.most.max(other.most) }
    }

    pub fn intersection(self, other: Interval) -> Option<Interval> {
        Some(Interval { least: self.least.max(other.least), most: self.most.min(other.most) })
            .filter(|both| both.least <= both.most)
    }

    pub fn covers(self, other: Interval) -> bool {
        self.union(other) == self
    }

    fn wide(self) -> (i128, i128) {
        (self.least.into(), self.most.into())
    }

    /// Its ends when read as unsigned, where -1 is the greatest number and 0 the least.
    fn unsigned(self, width: u32) -> (i128, i128) {
        let (least, most) = if self.least < 0 && self.most >= 0 { (0, -1) } else { (self.least, self.most) };
        (truncate(least as u64, width).into(), truncate(most as u64, width).into())
    }

    /// The result of comparing any member with any of `other`, if it is always the same.
    pub fn compare(self, predicate: IntPredicate, other: Interval, width: u32) -> Option<bool> {
        use IntPredicate::*;
        let ends = |it: Interval| if predicate.is_signed() { it.wide() } else { it.unsigned(width) };
        match predicate {
            Eq if self.intersection(other).is_none() => Some(false),
            Eq => self.only().and(other.only()).map(|_| true),
            Slt | Ult if ends(self).1 < ends(other).0 => Some(true),
            Slt | Ult => (ends(self).0 >= ends(other).1).then_some(false),
            Sgt | Ugt => other.compare(predicate.swapped(), self, width),
            Ne | Sge | Uge | Sle | Ule => self.compare(predicate.negated(), other, width).map(|holds| !holds),
        }
    }

    /// The members that stand in `predicate` to some member of `other`. `None` if there are none.
    pub fn satisfying(self, predicate: IntPredicate, other: Interval, width: u32) -> Option<Interval> {
        use IntPredicate::*;
        let ((least, most), (low, high)) = (self.wide(), other.wide());
        let gap = i128::from(matches!(predicate, Slt | Sgt | Ult | Ugt));
        let (least, most) = match predicate {
            Eq => (least.max(low), most.min(high)),
            Ne if low == high => (least + i128::from(least == low), most - i128::from(most == low)),
            Slt | Sle => (least, most.min(high - gap)),
            Sgt | Sge => (least.max(low + gap), most),
            Ult | Ule if low >= 0 => (least.max(0), most.min(high - gap)),
            Ugt | Uge if low >= 0 && least >= 0 => (least.max(low + gap), most),
            _ => (least, most),
        };
        Interval::fitting(width, least, most)
    }

    /// The ends of a sum, difference, product or left shift, if numbers had no limit.
    fn unbounded(self, op: Op, other: Interval, width: u32) -> Option<(i128, i128)> {
        let ((a, b), (c, d)) = (self.wide(), other.wide());
        let corners = match op {
            Op::Add => return Some((a + c, b + d)),
            Op::Sub => return Some((a - d, b - c)),
            Op::Mul => [a * c, a * d, b * c, b * d],
            Op::Shl if c >= 0 && d < width.into() => [a << c, a << d, b << c, b << d],
            _ => return None,
        };
        corners.into_iter().min().zip(corners.into_iter().max())
    }

    /// The results of `op`, if it is one that can wrap round but here never does.
    pub fn without_wrapping(self, op: Op, other: Interval, width: u32) -> Option<Interval> {
        self.unbounded(op, other, width).and_then(|(least, most)| Interval::fitting(width, least, most))
    }

    /// The results of integer arithmetic. `is_nsw` promises that it does not wrap.
    pub fn apply(self, op: Op, is_nsw: bool, other: Interval, width: u32) -> Interval {
        let full = Interval::full(width);
        if let Some((x, y)) = self.only().zip(other.only()) {
            let result = eval::int_binary(op, width, truncate(x as u64, width), truncate(y as u64, width));
            return result.map_or(full, |bits| Interval::exactly(sign_extend(bits, width)));
        }
        let ((a, b), (c, d), (min, max)) = (self.wide(), other.wide(), full.wide());
        let is_shift_valid = c >= 0 && d < width.into();
        let (least, most) = match (op, self.unbounded(op, other, width)) {
            (_, Some((least, most))) if is_nsw => (least.max(min), most.min(max)),
            (_, Some(ends)) => ends,
            (Op::SDiv, _) if c > 0 => ((a / c).min(a / d), (b / c).max(b / d)),
            (Op::SDiv, _) if c == 0 => (a.min(0), b.max(0)),
            (Op::UDiv, _) if a >= 0 => (0, b / c.max(1)),
            (Op::UDiv, _) if c > 0 => (0, self.unsigned(width).1 / c),
            (Op::SRem, _) => {
                let largest = c.abs().max(d.abs()) - 1;
                (a.min(0).max(-largest), b.max(0).min(largest))
            }
            (Op::URem, _) if c >= 0 => (0, self.unsigned(width).1.min(d - 1)),
            (Op::AShr, _) if is_shift_valid => ((a >> c).min(a >> d), (b >> c).max(b >> d)),
            (Op::LShr, _) if is_shift_valid => (self.unsigned(width).0 >> d, self.unsigned(width).1 >> c),
            (Op::URem | Op::LShr | Op::AShr, _) if a >= 0 => (0, b),
            (Op::And, _) if a >= 0 || c >= 0 => (0, self.unsigned(width).1.min(other.unsigned(width).1)),
            (Op::Or | Op::Xor, _) if a >= 0 && c >= 0 => (0, ((b | d) as u128 + 1).next_power_of_two() as i128 - 1),
            _ => (min, max),
        };
        Interval::fitting(width, least, most).unwrap_or(full)
    }

    /// The results of a `zext`, `sext` or `trunc` between these widths.
    pub fn cast(self, op: Op, from: u32, to: u32) -> Interval {
        let (least, most) = if op == Op::ZExt { self.unsigned(from) } else { self.wide() };
        Interval::fitting(to, least, most).unwrap_or(Interval::full(to))
    }

    /// The numbers that have at least the bits of `ones`, and none of `zeros`.
    pub fn with_bits(zeros: u64, ones: u64, width: u32) -> Interval {
        let open_sign = 1 << (width - 1) & !(zeros | ones);
        Interval { least: sign_extend(ones | open_sign, width), most: sign_extend(!zeros & !open_sign, width) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const WIDTH: u32 = 3;

    /// Calls `check` with every two intervals, and the bits of every two of their members.
    fn for_all(check: impl Fn(Interval, Interval, u64, u64)) {
        let all: Vec<Interval> =
            (-4..4).flat_map(|least| (least..4).map(move |most| Interval { least, most })).collect();
        let members = |it: Interval| (it.least..=it.most).map(|number| truncate(number as u64, WIDTH));
        for (&one, &other) in all.iter().flat_map(|one| all.iter().map(move |other| (one, other))) {
            members(one).for_each(|x| members(other).for_each(|y| check(one, other, x, y)));
        }
    }

    fn holds(interval: Interval, bits: u64) -> bool {
        interval.covers(Interval::exactly(sign_extend(bits, WIDTH)))
    }

    #[test]
    fn arithmetic_covers_every_result() {
        use Op::*;
        for op in [Add, Sub, Mul, SDiv, UDiv, SRem, URem, Shl, LShr, AShr, And, Or, Xor] {
            for_all(|one, other, x, y| {
                let (claimed, result) = (one.apply(op, false, other, WIDTH), eval::int_binary(op, WIDTH, x, y));
                assert!(result.is_none_or(|it| holds(claimed, it)), "{op:?} {one:?} {other:?}");
            });
        }
    }

    #[test]
    fn comparisons_agree_with_every_member() {
        for predicate in IntPredicate::all() {
            for_all(|one, other, x, y| {
                let truth = predicate.holds(WIDTH, x, y);
                assert_ne!(one.compare(predicate, other, WIDTH), Some(!truth), "{predicate:?} {one:?} {other:?}");
                let kept = one.satisfying(predicate, other, WIDTH).is_some_and(|it| holds(it, x));
                assert!(kept || !truth, "{predicate:?} {one:?} {other:?}");
            });
        }
    }
}
