//! Bounds on an integer. They are true numbers, which never wrap; `fit` reads them as a machine would.

use crate::ir::IntPredicate;

/// The value equals some number from `low` to `high`, modulo the size of its type.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Bounds {
    pub low: i128,
    pub high: i128,
}

impl Bounds {
    pub fn full(width: u32, is_signed: bool) -> Bounds {
        let low = if is_signed { -(1 << (width - 1)) } else { 0 };
        Bounds { low, high: low + (1 << width) - 1 }
    }

    pub fn point(number: i64) -> Bounds {
        Bounds { low: number.into(), high: number.into() }
    }

    pub fn contains(self, number: i128) -> bool {
        (self.low..=self.high).contains(&number)
    }

    pub fn shifted(self, by: i64) -> Bounds {
        Bounds { low: self.low + i128::from(by), high: self.high + i128::from(by) }
    }

    /// With all that lies within `count` steps.
    pub fn stretched(self, step: i64, count: u64) -> Bounds {
        // Further than this is all the way round any type.
        let reach = (i128::from(step) * i128::from(count)).clamp(-(1 << 65), 1 << 65);
        Bounds { low: self.low + reach.min(0), high: self.high + reach.max(0) }
    }

    /// The same values within `full`, or all of that if they wrap round its end.
    pub fn fit(self, full: Bounds) -> Bounds {
        let low = full.low + (self.low - full.low).rem_euclid(full.high - full.low + 1);
        Some(Bounds { low, high: low + (self.high - self.low) }).filter(|it| it.high <= full.high).unwrap_or(full)
    }

    /// Bounds that contradict each other are those of code that never runs, where either will do.
    pub fn meet(self, other: Bounds) -> Bounds {
        let both = Bounds { low: self.low.max(other.low), high: self.high.min(other.high) };
        if both.low <= both.high { both } else { self }
    }

    /// Those of its values that can stand in `predicate` to one of `other`.
    pub fn restricted(self, predicate: IntPredicate, other: Bounds) -> Bounds {
        use IntPredicate::*;
        let is_only = |end: i128| i128::from(other.low == end && other.high == end);
        self.meet(match predicate {
            Eq => other,
            Ne => Bounds { low: self.low + is_only(self.low), high: self.high - is_only(self.high) },
            Slt | Ult => Bounds { high: other.high - 1, ..self },
            Sle | Ule => Bounds { high: other.high, ..self },
            Sgt | Ugt => Bounds { low: other.low + 1, ..self },
            Sge | Uge => Bounds { low: other.low, ..self },
        })
    }

    /// Whether each of its values stands in `predicate` to each of `other`.
    pub fn always(self, predicate: IntPredicate, other: Bounds) -> bool {
        use IntPredicate::*;
        match predicate {
            Eq => self == other && self.low == self.high,
            Ne => self.high < other.low || self.low > other.high,
            Slt | Ult => self.high < other.low,
            Sle | Ule => self.high <= other.low,
            Sgt | Ugt => self.low > other.high,
            Sge | Uge => self.low >= other.high,
        }
    }
}
