//! One sentence for each opcode, after the LangRef and the ARM Architecture Reference Manual.
//!
//! `Parts::sentence` fills the holes. `{=}` is as in "%x is" or "r0 becomes", `{1}` is an input, and `{1..}` lists the
//! inputs from that one on; `{1..then}` does so as steps of a path.

use super::parts::Parts;
use crate::ir::{Condition, Detail, FloatPredicate, IntPredicate, Op};

#[rustfmt::skip]
pub fn of(op: Op, parts: &Parts) -> String {
    use Op::*;
    let (count, has_result) = (parts.inputs.len(), !parts.results.is_empty());
    let setting_flags = |plain: Op| of(plain, parts) + "; the flags are set by that operation";
    match op {
        Global => "{=} the address of a global, whose memory lasts as long as the program runs",
        Function => "{=} a function; as an operand, it stands for the address of its code",
        Argument => "{=} an argument: a value that the caller gives",
        Block => "{=} a basic block: it is entered only at its top, and its last instruction says where to go next",
        Variable => "{=} a variable: unlike a value of SSA, it may be assigned in several places",
        Slot => "{=} the address of a slot in the stack frame",

        Add => "{=} {0} plus {1}, as {kind}",
        Sub => "{=} {0} minus {1}, as {kind}",
        Mul => "{=} {0} times {1}, as {kind}",
        SDiv => "{=} {0} divided by {1}, as signed {kind}, rounded towards zero",
        UDiv => "{=} {0} divided by {1}, as unsigned {kind}, rounded down",
        SRem => "{=} the remainder of {0} divided by {1}, as signed {kind}; unless it is 0, it has the sign of {0}",
        URem => "{=} the remainder of {0} divided by {1}, as unsigned {kind}",
        Shl | ArmLsl => "{=} {0} shifted left by {1}, with zeros coming in",
        LShr | ArmLsr => "{=} {0} shifted right by {1}, with zeros coming in",
        AShr | ArmAsr => "{=} {0} shifted right by {1}, with copies of its sign bit coming in",
        And | ArmAnd => "{=} the bitwise and of {0} and {1}",
        Or | ArmOrr => "{=} the bitwise or of {0} and {1}",
        Xor | ArmEor => "{=} the bitwise exclusive or of {0} and {1}",
        FAdd | ArmVadd => "{=} {0} plus {1}, as {kind}",
        FSub | ArmVsub => "{=} {0} minus {1}, as {kind}",
        FMul | ArmVmul => "{=} {0} times {1}, as {kind}",
        FDiv | ArmVdiv => "{=} {0} divided by {1}, as {kind}",
        FRem => "{=} the remainder of {0} divided by {1}, as {kind}, with the sign of {0}, like C's fmod",
        FNeg | ArmVneg => "{=} {0} with its sign bit flipped",
        ICmp | FCmp => return comparison(parts.detail),
        Trunc => "{=} {0} cut down from {from} to {to}: its high bits are dropped",
        ZExt => "{=} {0} widened from {from} to {to} with zeros",
        SExt => "{=} {0} widened from {from} to {to} with copies of its sign bit",
        FpTrunc => "{=} {0} rounded from {from} to {to}",
        FpExt => "{=} {0} widened from {from} to {to}, with the same value",
        FpToSi => "{=} {0} rounded towards zero to {to}, as a signed integer; it is poison if that does not fit",
        FpToUi => "{=} {0} rounded towards zero to {to}, as an unsigned integer; it is poison if that does not fit",
        SiToFp | ArmVcvtFromSigned => "{=} {0}, read as a signed integer, converted to {to}",
        UiToFp | ArmVcvtFromUnsigned => "{=} {0}, read as an unsigned integer, converted to {to}",
        PtrToInt => "{=} the address in {0} as an integer, cut down or widened with zeros to {to}",
        IntToPtr => "{=} the integer {0} as an address",
        Bitcast => "{=} the bits of {0}, unchanged, read as {to}",
        Freeze => "{=} {0}, unless that is undef or poison; then it is some value, the same for every use",
        Select => "{=} {1} if {0} is true, and otherwise {2}, with no branch",
        ExtractValue => "{=} the member of {0} that is reached by taking index {1..then}",
        InsertValue => "{=} a copy of {0} with {1} as the member that is reached by taking index {2..then}",
        ExtractElement => "{=} lane {1} of {0}",
        InsertElement => "{=} a copy of {0} with {1} in lane {2}",
        ShuffleVector => "{=} a vector of the lanes that {2} picks from {0} and {1}, laid end to end",
        Phi if count == 0 => "{=} a phi that has no incoming values yet",
        Phi => "{=} the value for the block that control has just come from: {incoming}",
        Copy => "{=} a copy of {0}",
        Alloca if count == 0 => "{=} the address of new stack memory for one {over}, which lasts until the function returns",
        Alloca => "{=} the address of new stack memory for {0} values of type {over}, which lasts until the function returns",
        Load if parts.over.is_some() => "{=} the {over} in memory at address {0}, widened with zeros",
        Load => "{=} the {to} in memory at address {0}",
        Store if parts.over.is_some() => "Writes the low bits of {0}, as an {over}, to memory at address {1}",
        Store => "Writes {0} to memory at address {1}",
        GetElementPtr if count < 2 => "{=} the address {0} itself",
        GetElementPtr if count == 2 => "{=} the address {0} plus {1} times the size of {over}; no memory is read",
        GetElementPtr => "{=} an address: {0} plus {1} times the size of {over}, and within that, index {2..then}; no memory is read",
        Call | DagCall => return call(parts),
        Br if count == 1 => "Goes on to {0}",
        Br => "Goes on to {1} if {0} is true, and otherwise to {2}",
        Switch if count <= 2 => "Goes on to {1}, whatever {0} is",
        Switch => "Branches on {0}: {cases}; any other value leads to {1}",
        Ret if count == 0 => "Returns to the caller",
        Ret => "Returns {0..} to the caller",
        Unreachable => "Promises that control never comes here; if it does, the behaviour is undefined",
        Opaque | OpaqueExit => "phiscope does not understand this line, and keeps it as it is",

        DagSplit => "{=} the low and high words of {0}",
        DagPair => "{=} the {to} whose low word is {0} and whose high word is {1}",
        DagVector => "{=} the vector of {0..}",
        DagWideMul if count > 2 => return of(ArmUmlal, parts),
        DagSignedWideMul if count > 2 => return of(ArmSmlal, parts),
        DagWideMul | ArmUmull => "{=} the low and high words of {0} times {1}, as unsigned integers",
        DagSignedWideMul | ArmSmull => "{=} the low and high words of {0} times {1}, as signed integers",
        DagSignedHighMul | ArmSmmul => "{=} the high word of the 64-bit product of {0} and {1}, as signed integers",
        DagIntrinsic => "{=} what LLVM's own function llvm.{intrinsic} gives for {0..}",
        DagReadSp | ArmReadSp => "{=} the value of the stack pointer",
        DagWriteSp | ArmWriteSp => "Moves the stack pointer to {0}",
        DagTrap => "Stops the program",

        ArmConst => "{=} the constant {0}, by mov, mvn or movw, or by movw and movt",
        ArmAddress => "{=} the address of {0}, which is found relative to pc",
        ArmMovIf => "{=} {1} if {if}, and otherwise {0}",
        ArmMvn => "{=} {0} with every bit flipped",
        ArmAdd => "{=} {0} plus {1}",
        ArmSub => "{=} {0} minus {1}",
        ArmRsb => "{=} {1} minus {0}: a subtraction in reverse",
        ArmAdc => "{=} {0} plus {1}, plus 1 if the carry flag is set",
        ArmSbc => "{=} {0} minus {1}, minus 1 if the carry flag is clear",
        ArmSbcs if !has_result => "Sets the flags from {0} minus {1}, minus 1 if the carry flag is clear",
        ArmSbcs => return setting_flags(ArmSbc),
        ArmAdds => return setting_flags(ArmAdd),
        ArmSubs => return setting_flags(ArmSub),
        ArmAnds => return setting_flags(ArmAnd),
        ArmOrrs => return setting_flags(ArmOrr),
        ArmBic => "{=} {0} with those bits cleared that are set in {1}",
        ArmRor => "{=} {0} rotated right by {1}",
        ArmClz => "{=} the number of zeros above the highest 1 of {0}, or 32 if it has none",
        ArmRbit => "{=} {0} with its 32 bits in reverse order",
        ArmRev => "{=} {0} with its four bytes in reverse order",
        ArmUbfx => "{=} the {2}-bit field of {0} that starts at bit {1}, widened with zeros",
        ArmSbfx => "{=} the {2}-bit field of {0} that starts at bit {1}, widened with copies of its top bit",
        ArmMul => "{=} the low 32 bits of {0} times {1}",
        ArmUmlal => "{=} the low and high words of a sum: the 64 bits in {0} (low) and {1} (high), plus {2} times {3}, as unsigned integers",
        ArmSmlal => "{=} the low and high words of a sum: the 64 bits in {0} (low) and {1} (high), plus {2} times {3}, as signed integers",
        ArmSmmla => "{=} {2} plus the high word of the 64-bit product of {0} and {1}, as signed integers",
        ArmMla => "{=} {2} plus the product of {0} and {1}",
        ArmMls => "{=} {2} minus the product of {0} and {1}",
        ArmSdiv => "{=} {0} divided by {1}, as signed integers, rounded towards zero",
        ArmUdiv => "{=} {0} divided by {1}, as unsigned integers, rounded down",
        ArmSxtb => "{=} the low byte of {0}, widened with copies of its sign bit",
        ArmSxth => "{=} the low 16 bits of {0}, widened with copies of their sign bit",
        ArmUxth => "{=} the low 16 bits of {0}, widened with zeros",
        ArmCmp => "Compares {0} with {1}: it sets the flags from {0} minus {1}, and keeps no result",
        ArmCmn => "Sets the flags from {0} plus {1}, and keeps no result: that compares {0} with the negative of {1}",
        ArmTst => "Sets the flags from the bitwise and of {0} and {1}, and keeps no result",
        ArmLdr => "{=} the 32-bit word in memory at address {address}",
        ArmLdrb => "{=} the byte in memory at address {address}, widened with zeros",
        ArmLdrh => "{=} the 16 bits in memory at address {address}, widened with zeros",
        ArmLdrsb => "{=} the byte in memory at address {address}, widened with copies of its sign bit",
        ArmLdrsh => "{=} the 16 bits in memory at address {address}, widened with copies of their sign bit",
        ArmVldr => "{=} the {to} in memory at address {address}",
        ArmStr | ArmVstr => "Writes {0} to memory at address {address}",
        ArmStrb => "Writes the low byte of {0} to memory at address {address}",
        ArmStrh => "Writes the low 16 bits of {0} to memory at address {address}",
        ArmVmov if count > 1 => "{=} the 64 bits whose low word is {0} and whose high word is {1}",
        ArmVmov if parts.results.len() > 1 => return of(DagSplit, parts),
        ArmVmov => "{=} {0}, bit for bit, with no conversion",
        ArmVabs => "{=} {0} with its sign bit cleared",
        ArmVsqrt => "{=} the square root of {0}",
        ArmVfma => "{=} {0} plus the product of {1} and {2}, as {kind}, rounded only once",
        ArmVmla => "{=} {0} plus the rounded product of {1} and {2}, as {kind}",
        ArmVcmp => "Compares {0} with {1}, as {kind}, and brings the outcome over from the VFP to the flags",
        ArmVcvt => "{=} {0} converted from {from} to {to}",
        ArmVcvtToSigned => "{=} {0} rounded towards zero to a signed 32-bit integer, or the nearest that fits; a NaN gives 0",
        ArmVcvtToUnsigned => "{=} {0} rounded towards zero to an unsigned 32-bit integer, or the nearest that fits; a NaN gives 0",
        ArmPush | ArmVpush => "Saves {0..} on the stack, and moves sp down over what it has saved",
        ArmPop | ArmVpop => "Loads {results} from the stack, and moves sp up past what it has loaded",
        ArmTrap | ArmUdf => "Stops the program: this instruction is undefined on purpose",
        ArmCall => return call(parts) + "; the address to come back to goes in lr",
        ArmB if parts.condition == Condition::Always => "Goes on to {0}",
        ArmB => "Goes on to {0} if {if}, and otherwise to {1}",
        ArmTable => "Goes on to entry {0}, counted from 0, of the table {2..} if {if}, and otherwise to {1}",
        ArmRet if has_result => "Loads {results} from the stack; loading pc returns to the caller",
        ArmRet if count > 0 => return of(Ret, parts),
        ArmRet => "Returns to the caller, whose address is in lr",
        ArmTailCall => "Jumps to {0}, which will return straight to this function's caller",
    }
    .to_owned()
}

/// What a division or a shift does with an awkward second operand, unless that is a harmless constant. This is where
/// the IR and the processor differ.
pub fn caveat(op: Op, parts: &Parts) -> &'static str {
    use Op::*;
    let second = parts.inputs.get(1).and_then(|it| it.parse::<i64>().ok());
    let may_be = |awkward: i64| second.is_none_or(|it| it == awkward);
    let may_be_too_far = second.zip(parts.bits).is_none_or(|(amount, bits)| !(0..bits.into()).contains(&amount));
    match op {
        SDiv | SRem if may_be(0) || may_be(-1) => {
            " Dividing by 0, or the most negative number by -1, is undefined behaviour."
        }
        UDiv | URem if may_be(0) => " Dividing by 0 is undefined behaviour.",
        ArmSdiv | ArmUdiv => " Dividing by 0 gives 0.",
        Shl | LShr | AShr if may_be_too_far && parts.is_in_dag => {
            " In the DAG only the low byte of the amount counts, and it may shift every bit out."
        }
        Shl | LShr | AShr if may_be_too_far => " It is poison unless the amount is less than the number of bits.",
        ArmLsl | ArmLsr | ArmAsr if second.is_none() => {
            " Only the low byte of the amount counts, and 32 or more shifts every bit out."
        }
        _ => "",
    }
}

fn call(parts: &Parts) -> String {
    let arguments = if parts.inputs.len() > 1 { " with {1..}" } else { "" };
    let result = if parts.results.is_empty() { "" } else { ", and {=} what it returns" };
    ["Calls {0}", arguments, result].concat()
}

fn comparison(detail: Option<Detail>) -> String {
    match detail {
        Some(Detail::IntCompare(predicate)) => {
            use IntPredicate::*;
            let relation = match predicate {
                Eq => "equals",
                Ne => "differs from",
                Slt | Ult => "is less than",
                Sle | Ule => "is at most",
                Sgt | Ugt => "is greater than",
                Sge | Uge => "is at least",
            };
            let sign = if predicate.is_signed() { "signed " } else { "unsigned " };
            let sign = if predicate.is_equality() { "" } else { sign };
            ["{=} true just when {0} ", relation, " {1}, as ", sign, "{kind}"].concat()
        }
        Some(Detail::FloatCompare(predicate)) => {
            use FloatPredicate::*;
            let relation = match predicate {
                False => return "{=} always false".to_owned(),
                True => return "{=} always true".to_owned(),
                Ord => return "{=} true just when neither {0} nor {1} is a NaN".to_owned(),
                Uno => return "{=} true just when {0} or {1} is a NaN".to_owned(),
                Oeq | Ueq => "equals",
                One | Une => "differs from",
                Olt | Ult => "is less than",
                Ole | Ule => "is at most",
                Ogt | Ugt => "is greater than",
                Oge | Uge => "is at least",
            };
            let nan = if predicate.holds(f64::NAN, 0.0) { "or either is a NaN" } else { "and neither is a NaN" };
            ["{=} true just when {0} ", relation, " {1}, as {kind}, ", nan].concat()
        }
        _ => "{=} true just when {0} and {1} are in the relation that it names".to_owned(),
    }
}
