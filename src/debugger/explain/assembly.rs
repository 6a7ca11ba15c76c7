//! A line of the live ARM listing. It is read back from its text, since one node may give several lines.

use super::meaning;
use super::parts::Parts;
use crate::ir::{Condition, Op, ShiftKind};

/// The mnemonics that are no opcode's name.
const OTHERS: [&str; 6] = ["mov", "movw", "movt", "bx", "blx", "vmrs"];
const SHIFTS: [(&str, ShiftKind); 4] =
    [("lsl ", ShiftKind::Lsl), ("lsr ", ShiftKind::Lsr), ("asr ", ShiftKind::Asr), ("ror ", ShiftKind::Ror)];

pub fn explain_assembly(line: &str) -> String {
    if let Some(label) = line.strip_suffix(':') {
        return format!("{label} is a label: it names the address of the next instruction, and is none itself.");
    }
    let (word, operands) = line.trim().split_once(' ').unwrap_or((line.trim(), ""));
    if word == ".word" {
        return "This is data, not an instruction: the distance from here to the symbol's entry in the global offset \
                table, which holds its address."
            .to_owned();
    }
    let mut suffixes = word.split('.');
    let Some((mnemonic, predicate)) = suffixes.next().and_then(split_condition) else {
        return format!("phiscope has no explanation of `{word}`.");
    };
    let types: Vec<&str> = suffixes.collect();
    let mut parts = Parts { predicate, assigns: true, ..read_operands(operands.trim()) };
    let is_double = |index: usize| match types.get(index) {
        Some(&suffix) => suffix == "f64",
        None => operands.trim().starts_with('d'),
    };
    [parts.to, parts.from] = [0, 1].map(|index| if is_double(index) { "double" } else { "float" }.to_owned());
    parts.kind = format!("{}s", parts.to);
    let template = template(mnemonic, &types, &mut parts);
    let sentence = parts.sentence(&template) + opcode(mnemonic).map_or("", |op| meaning::caveat(op, &parts));
    match parts.inputs.iter().any(|it| it == "pc") && !parts.results.is_empty() {
        true => sentence + " Reading pc gives this instruction's address plus 8.",
        false => sentence,
    }
}

fn opcode(mnemonic: &str) -> Option<Op> {
    Op::from_name(&mnemonic.to_ascii_uppercase())
}

/// `bls` is `b` under `ls`, but `mls` is whole.
fn split_condition(word: &str) -> Option<(&str, Condition)> {
    use Condition::*;
    [Always, Eq, Ne, Hs, Lo, Mi, Pl, Vs, Vc, Hi, Ls, Ge, Lt, Gt, Le].into_iter().find_map(|condition| {
        let mnemonic = word.strip_suffix(condition.suffix())?;
        (OTHERS.contains(&mnemonic) || opcode(mnemonic).is_some()).then_some((mnemonic, condition))
    })
}

/// All are inputs so far. An address gives two, its base and its offset.
fn read_operands(text: &str) -> Parts {
    let mut parts = Parts::default();
    let is_access = text.contains(", [");
    for word in text.split(", ").map(|word| word.trim_matches(['[', ']', '{', '}', '!', '#'])) {
        match SHIFTS.iter().find_map(|&(name, kind)| Some((kind, word.strip_prefix(name)?))) {
            Some((kind, amount)) => parts.shift_last(kind, amount.trim_start_matches('#')),
            None => parts.inputs.push(word.to_owned()),
        }
    }
    if is_access {
        parts.is_post_indexed = text.contains("], ");
        parts.written_back = parts.inputs.get(1).filter(|_| parts.is_post_indexed || text.ends_with('!')).cloned();
        parts.inputs.resize(3, "0".to_owned());
    }
    parts
}

/// Also moves the operands that are written from the inputs to the results.
fn template(mnemonic: &str, types: &[&str], parts: &mut Parts) -> String {
    use Op::*;
    let op = match (opcode(mnemonic), types) {
        (Some(ArmVcvt), ["s32", _]) => Some(ArmVcvtToSigned),
        (Some(ArmVcvt), ["u32", _]) => Some(ArmVcvtToUnsigned),
        (Some(ArmVcvt), [_, "s32"]) => Some(ArmVcvtFromSigned),
        (Some(ArmVcvt), [_, "u32"]) => Some(ArmVcvtFromUnsigned),
        (op, _) => op,
    };
    let count = parts.inputs.len();
    let written = match op {
        None => usize::from(mnemonic.starts_with("mov")),
        Some(ArmPop | ArmVpop) => count,
        Some(ArmUmull | ArmSmull | ArmUmlal | ArmSmlal) => 2,
        Some(ArmVmov) if count == 3 && !parts.inputs[0].starts_with('d') => 2,
        Some(ArmCmp | ArmCmn | ArmTst | ArmVcmp) => 0,
        Some(op) => usize::from(!op.writes_memory() && !op.is_terminator()),
    };
    parts.results = parts.inputs[..written.min(count)].to_vec();
    if !op.is_some_and(Op::is_tied) {
        parts.inputs.drain(..parts.results.len());
    }
    let first = parts.inputs.first().map_or("", String::as_str);
    let (is_symbolic, sets_pc) = (first.starts_with(':'), parts.results.last().is_some_and(|it| it == "pc"));
    match (mnemonic, op) {
        ("movw", _) if is_symbolic => "{=} the low 16 bits of the symbol's distance from pc, as the `add` will read it",
        ("movt", _) if is_symbolic => {
            "The top half of {results} becomes the high 16 bits of the symbol's distance from pc"
        }
        ("movt", _) => "The top 16 bits of {results} become {0}, and the low 16 stay as they are",
        ("movw", _) => "{=} {0}, with its top 16 bits clear",
        ("mov", _) => "{=} {0}",
        ("bx", _) if first == "lr" => "Returns to the caller, whose address is in lr",
        ("bx", _) => "Jumps to the address in {0}",
        ("blx", _) => "Calls the function whose address is in {0}; the address to come back to goes in lr",
        ("b", _) if first == ".+8" => "Jumps over the word of data that follows",
        ("b", _) => "Jumps to {0}",
        ("pop", _) if sets_pc => return meaning::of(ArmRet, parts),
        ("add", _) if sets_pc => "Jumps to {0} plus {1}, in the table of branches that follows",
        ("vcmp", _) => "Compares {0} with {1}, as {kind}, and sets the VFP's own flags",
        ("vmrs", _) => "Copies the VFP's flags to the processor's, where a condition can test them",
        (_, op) => return meaning::of(op.unwrap_or(Opaque), parts),
    }
    .to_owned()
}

#[cfg(test)]
mod tests {
    use super::explain_assembly;

    #[test]
    fn a_line_is_read_as_the_processor_reads_it() {
        let cases = [
            ("rsb r0, r1, r2, lsl #3", "r0 becomes (r2 shifted left by 3) minus r1: a subtraction in reverse."),
            ("lsr r0, r1, #3", "r0 becomes r1 shifted right by 3, with zeros coming in."),
            (
                "lsl r0, r1, r2",
                "r0 becomes r1 shifted left by r2, with zeros coming in. \
                 Only the low byte of the amount counts, and 32 or more shifts every bit out.",
            ),
            (
                "udiv r0, r1, r2",
                "r0 becomes r1 divided by r2, as unsigned integers, rounded down. Dividing by 0 gives 0.",
            ),
            ("str r0, [r1, #-4]!", "Writes r0 to memory at address r1 - 4; then r1 becomes r1 - 4."),
            ("ldr r0, [r1], #4", "r0 becomes the 32-bit word in memory at address r1; then r1 becomes r1 + 4."),
            (
                "ldrhs r0, [r1]",
                "r0 becomes the 32-bit word in memory at address r1. It does so only if \
                 the flags say unsigned higher or the same (C is set; for floats, not less).",
            ),
            (
                "blt .L1",
                "Jumps to .L1. It does so only if the flags say signed less (N differs from V; for floats, less or a NaN).",
            ),
            ("bl f", "Calls f; the address to come back to goes in lr."),
            ("pop {r4, pc}", "Loads r4 and pc from the stack; loading pc returns to the caller."),
            ("vmov r0, r1, d0", "r0 and r1 become the low and high words of d0."),
            ("vmov d0, r0, r1", "d0 becomes the 64 bits whose low word is r0 and whose high word is r1."),
            ("vcvt.f64.f32 d0, s1", "d0 becomes s1 converted from float to double."),
            ("vcvt.f32.u32 s0, s1", "s0 becomes s1, read as an unsigned integer, converted to float."),
            ("vmla.f64 d0, d1, d2", "d0 becomes d0 plus the rounded product of d1 and d2, as doubles."),
        ];
        for (line, sentence) in cases {
            assert_eq!(explain_assembly(line), sentence);
        }
    }
}
