//! The functions that LLVM itself defines. Each is a declaration that is called like any other, and is told apart by
//! its name, whose suffix only repeats its types.

use super::{Signature, Type, TypeKind, Types};

/// What an intrinsic takes and gives. `T` is one type throughout; in arithmetic it may be a vector.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shape {
    /// `void (ptr, i8 byte, length, i1 volatile)`
    Fill,
    /// `void (ptr to, ptr from, length, i1 volatile)`
    Move,
    /// `void (ptr, ...)`, with this many pointers.
    Effect(usize),
    /// `ptr ()`
    StackPointer,
    /// `T (T, ...)`, with this many integers.
    Int(usize),
    /// `T (T, i1)`. The flag makes an edge case poison, so it may always be taken for `false`.
    IntAndFlag,
    /// `{ T, i1 } (T, T)`: the wrapped result, and whether it overflowed.
    Overflow,
    /// `T (T, ...)`, with this many floats.
    Float(usize),
    /// `T (T, i32)`
    FloatAndInt,
    /// `T (<N x T>)`, on integers.
    Reduce,
}

macro_rules! intrinsics {
    ($($intrinsic:ident $name:literal $shape:expr;)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum Intrinsic { $($intrinsic),* }

        const TABLE: &[(Intrinsic, &str, Shape)] = {
            use Shape::*;
            &[$((Intrinsic::$intrinsic, $name, $shape)),*]
        };
    };
}

intrinsics! {
    Memset "memset" Fill;
    Memcpy "memcpy" Move;
    Memmove "memmove" Move;
    VaStart "va_start" Effect(1);
    VaEnd "va_end" Effect(1);
    VaCopy "va_copy" Effect(2);
    StackSave "stacksave" StackPointer;
    StackRestore "stackrestore" Effect(1);
    Trap "trap" Effect(0);

    SMax "smax" Int(2);
    SMin "smin" Int(2);
    UMax "umax" Int(2);
    UMin "umin" Int(2);
    Abs "abs" IntAndFlag;
    CountLeadingZeros "ctlz" IntAndFlag;
    CountTrailingZeros "cttz" IntAndFlag;
    CountOnes "ctpop" Int(1);
    SwapBytes "bswap" Int(1);
    ReverseBits "bitreverse" Int(1);
    FunnelLeft "fshl" Int(3);
    FunnelRight "fshr" Int(3);
    SAddSat "sadd.sat" Int(2);
    UAddSat "uadd.sat" Int(2);
    SSubSat "ssub.sat" Int(2);
    USubSat "usub.sat" Int(2);
    SAddOverflow "sadd.with.overflow" Overflow;
    UAddOverflow "uadd.with.overflow" Overflow;
    SSubOverflow "ssub.with.overflow" Overflow;
    USubOverflow "usub.with.overflow" Overflow;
    SMulOverflow "smul.with.overflow" Overflow;
    UMulOverflow "umul.with.overflow" Overflow;

    FAbs "fabs" Float(1);
    CopySign "copysign" Float(2);
    Sqrt "sqrt" Float(1);
    Fma "fma" Float(3);
    FMulAdd "fmuladd" Float(3);
    MinNum "minnum" Float(2);
    MaxNum "maxnum" Float(2);
    Floor "floor" Float(1);
    Ceil "ceil" Float(1);
    Trunc "trunc" Float(1);
    Round "round" Float(1);
    Rint "rint" Float(1);
    NearbyInt "nearbyint" Float(1);
    Sin "sin" Float(1);
    Cos "cos" Float(1);
    Tan "tan" Float(1);
    Exp "exp" Float(1);
    Exp2 "exp2" Float(1);
    Log "log" Float(1);
    Log2 "log2" Float(1);
    Log10 "log10" Float(1);
    Pow "pow" Float(2);
    Ldexp "ldexp" FloatAndInt;

    ReduceAdd "vector.reduce.add" Reduce;
    ReduceMul "vector.reduce.mul" Reduce;
    ReduceAnd "vector.reduce.and" Reduce;
    ReduceOr "vector.reduce.or" Reduce;
    ReduceXor "vector.reduce.xor" Reduce;
    ReduceSMax "vector.reduce.smax" Reduce;
    ReduceSMin "vector.reduce.smin" Reduce;
    ReduceUMax "vector.reduce.umax" Reduce;
    ReduceUMin "vector.reduce.umin" Reduce;
}

impl Intrinsic {
    /// `None` also for a relative with another meaning, such as `llvm.memcpy.element.unordered.atomic`.
    pub fn from_name(name: &str) -> Option<Intrinsic> {
        let rest = name.strip_prefix("llvm.")?;
        let names_a_type = |word: &str| {
            word.strip_prefix(['i', 'f', 'p', 'v']).is_some_and(|it| it.starts_with(|next: char| next.is_ascii_digit()))
        };
        let only_types = |suffix: &str| {
            suffix.is_empty() || suffix.strip_prefix('.').is_some_and(|words| words.split('.').all(names_a_type))
        };
        TABLE.iter().find(|row| rest.strip_prefix(row.1).is_some_and(only_types)).map(|row| row.0)
    }

    /// Without `llvm.` and the types.
    pub fn name(self) -> &'static str {
        TABLE[self as usize].1
    }

    pub fn shape(self) -> Shape {
        TABLE[self as usize].2
    }

    /// Whether it only computes a result from its arguments.
    pub fn is_pure(self) -> bool {
        !matches!(self.shape(), Shape::Fill | Shape::Move | Shape::Effect(_) | Shape::StackPointer)
    }

    /// LLVM fixes the types of its own functions. The error says what they are.
    pub fn check(self, types: &Types, signature: &Signature) -> Result<(), String> {
        let params: Vec<Type> = signature.params.iter().map(|param| param.ty).collect();
        let (result, first) = (signature.result.ty, params.first().copied().unwrap_or(Type::VOID));
        let (is_int, is_float) = (types.lane(first).is_int(), types.lane(first).is_float());
        let is_memory = |second: Type| {
            matches!(*params, [Type::PTR, it, length, Type::I1] if it == second && length.is_int())
                && result == Type::VOID
        };
        let (fits, rule) = match self.shape() {
            Shape::Fill => (is_memory(Type::I8), "ptr, i8, an integer length and i1, and returns void".into()),
            Shape::Move => (is_memory(Type::PTR), "ptr, ptr, an integer length and i1, and returns void".into()),
            Shape::Effect(count) => {
                (params == vec![Type::PTR; count] && result == Type::VOID, format!("{count} ptr, and returns void"))
            }
            Shape::StackPointer => (params.is_empty() && result == Type::PTR, "nothing, and returns ptr".into()),
            Shape::Int(count) => {
                let halves = self != Intrinsic::SwapBytes || types.bits(types.lane(first)).is_multiple_of(16);
                (is_int && halves && params == vec![result; count], format!("{count} of the integers that it returns"))
            }
            Shape::Float(count) => {
                (is_float && params == vec![result; count], format!("{count} of the floats that it returns"))
            }
            Shape::IntAndFlag => (is_int && params == [result, Type::I1], "the integer that it returns, and i1".into()),
            Shape::FloatAndInt => {
                (first.is_float() && params == [result, Type::I32], "the float that it returns, and i32".into())
            }
            Shape::Overflow => {
                let pair =
                    matches!(types.kind(result), TypeKind::Struct { fields, .. } if *fields == [first, Type::I1]);
                (first.is_int() && params == [first; 2] && pair, "two integers T, and returns { T, i1 }".into())
            }
            Shape::Reduce => (
                is_int && params.len() == 1 && types.lanes(first).is_some() && types.lane(first) == result,
                "a vector of the integers that it returns".into(),
            ),
        };
        if fits && !signature.variadic { Ok(()) } else { Err(format!("takes {rule}")) }
    }
}
