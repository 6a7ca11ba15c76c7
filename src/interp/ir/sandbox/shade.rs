//! What is known of a value beside its bits: which of them nothing has set, and which object it points into.
//!
//! As in Valgrind's Memcheck, unset bits may be copied and computed with, and are a fault only once they decide
//! something. They are followed one by one, since setting a bit-field reads and writes back its unset neighbours.

use super::objects::Tag;
use crate::ir::{IntPredicate, NodeId, Op, eval, sign_extend, truncate};

#[derive(Clone, Copy, Default)]
pub struct Shade {
    /// It may have ones above the value's width.
    pub unset: u64,
    pub cause: Cause,
    /// The object from which a pointer was derived, wherever it now points.
    pub tag: Option<Tag>,
    /// An integer made from a pointer. It depends on the layout of memory, but the distance between two does not.
    pub is_address: bool,
}

/// Where unset bits came from.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Cause {
    /// `undef`, or a variable that has not been assigned.
    #[default]
    Unknown,
    /// A load from an object that nothing had written there.
    Read(NodeId, Tag),
    MissingReturn(NodeId),
    /// Unlike unset bits, it cannot be masked off.
    Poison,
}

impl Shade {
    pub const DEFINED: Shade = Shade { unset: 0, cause: Cause::Unknown, tag: None, is_address: false };

    pub const fn undefined(cause: Cause) -> Shade {
        Shade { unset: u64::MAX, cause, ..Shade::DEFINED }
    }

    pub const fn pointer(tag: Option<Tag>) -> Shade {
        Shade { tag, ..Shade::DEFINED }
    }

    #[inline(always)]
    pub fn is_defined(&self) -> bool {
        self.unset == 0 && !self.is_address
    }

    /// Of a result in which every bit may depend on every bit of both.
    #[inline(always)]
    pub fn join(self, other: Shade) -> Shade {
        let cause = if self.unset == 0 || other.cause == Cause::Poison { other.cause } else { self.cause };
        let unset = if self.unset | other.unset == 0 { 0 } else { u64::MAX };
        Shade { unset, cause, tag: None, is_address: self.is_address || other.is_address }
    }

    /// The same, but with only `unset` unset.
    fn narrowed(self, unset: u64) -> Shade {
        match unset {
            _ if self.cause == Cause::Poison => self,
            0 => Shade { unset, cause: Cause::Unknown, ..self },
            _ => Shade { unset, ..self },
        }
    }

    /// Of integer arithmetic on two values, each with its shade.
    pub fn of_arithmetic(op: Op, width: u32, (left, one): (u64, Shade), (right, other): (u64, Shade)) -> Shade {
        let (left_unset, right_unset) = (truncate(one.unset, width), truncate(other.unset, width));
        let either = left_unset | right_unset;
        let unset = match op {
            // A known zero decides an `and`, and a known one an `or`.
            Op::And => either & (left_unset | left) & (right_unset | right),
            Op::Or => either & (left_unset | !left) & (right_unset | !right),
            Op::Xor => either,
            Op::Shl | Op::LShr | Op::AShr if right_unset == 0 => {
                eval::int_binary(op, width, left_unset, right).unwrap_or(u64::MAX)
            }
            // Carries go only upwards.
            Op::Add | Op::Sub | Op::Mul => either | either.wrapping_neg(),
            _ if either == 0 => 0,
            _ => u64::MAX,
        };
        let mut shade = one.join(other).narrowed(truncate(unset, width));
        if op == Op::Sub && one.is_address && other.is_address {
            shade.is_address = false;
        }
        shade
    }

    pub fn of_comparison(
        predicate: IntPredicate,
        width: u32,
        (left, one): (u64, Shade),
        (right, other): (u64, Shade),
    ) -> Shade {
        let (left_unset, right_unset) = (truncate(one.unset, width), truncate(other.unset, width));
        let is_known = if matches!(predicate, IntPredicate::Eq | IntPredicate::Ne) {
            left_unset | right_unset == 0 || (left ^ right) & !(left_unset | right_unset) != 0
        } else {
            // The answer is known if it is the same at both extremes.
            let sign = u64::from(predicate.is_signed()) << (width - 1);
            let least = |bits: u64, unset: u64| (bits & !unset) | (unset & sign);
            let most = |bits: u64, unset: u64| (bits | unset) & !(unset & sign);
            predicate.holds(width, least(left, left_unset), most(right, right_unset))
                == predicate.holds(width, most(left, left_unset), least(right, right_unset))
        };
        one.join(other).narrowed((!is_known).into())
    }

    /// Of a cast between `widths`.
    pub fn cast(self, op: Op, [from, to]: [u32; 2]) -> Shade {
        let unset = truncate(self.unset, from);
        let unset = match op {
            Op::Trunc | Op::ZExt | Op::Bitcast | Op::PtrToInt | Op::IntToPtr => unset,
            Op::SExt => sign_extend(unset, from) as u64,
            _ if unset == 0 => 0,
            _ => u64::MAX,
        };
        Shade { tag: None, ..self }.narrowed(truncate(unset, to))
    }
}
