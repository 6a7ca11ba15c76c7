//! A line of another compiler's dump. Only its mnemonic is understood, so the sentence is a general one.

use super::meaning;
use super::parts::Parts;
use crate::ir::Op;

/// The IR whose sentence cannot be ours with general words for the operands, and the commonest of LLVM's machine code.
#[rustfmt::skip]
const GENERAL: &[(&str, &str)] = &[
    ("phi PHI", "gives the value that is paired with the block that control has just come from"),
    ("alloca", "gives the address of new stack memory, which lasts until the function returns"),
    ("load", "reads a value from memory at an address"),
    ("store", "writes its first operand to memory, at the address that is its second"),
    ("getelementptr", "computes the address of an element or a field from a base and indices, and reads no memory"),
    ("call", "calls a function, and gives what that returns, if anything"),
    ("br", "goes on to a block; with a condition, to the first if that is true and otherwise to the second"),
    ("switch", "goes on to the block that is paired with its operand's value, or else to the default"),
    ("ret", "returns to the caller, with a value if it has one"),
    ("icmp", "compares two integers or addresses; a relation that starts with s is signed, and with u unsigned"),
    ("fcmp", "compares two floats; given a NaN, a relation that starts with o is false, and with u true"),
    ("extractvalue", "gives the member of a struct or an array that its indices lead to"),
    ("insertvalue", "gives a copy of a struct or an array, with a new value for the member that its indices lead to"),
    ("invoke", "calls a function, then goes on to its `to` block, or to its `unwind` block on an exception"),
    ("landingpad", "starts a block that an `invoke` unwinds to, and gives the exception"),
    ("resume", "lets an exception that a `landingpad` has stopped go on unwinding"),
    ("callbr", "calls inline assembly, which may go on to any of the blocks that are listed"),
    ("indirectbr", "goes on to the block whose address it is given, which must be among those listed"),
    ("atomicrmw", "changes a value in memory in one indivisible step, and gives the old value"),
    ("cmpxchg", "in one indivisible step, writes to memory if that holds what is expected; it gives the old value, and whether it wrote"),
    ("fence", "orders accesses to memory before it and after it, as other threads see them"),
    ("va_arg", "gives the next argument of a variable argument list, and moves the list on"),
    ("addrspacecast", "converts a pointer from one address space to another"),
    ("COPY", "copies one register to another"),
    ("IMPLICIT_DEF", "gives a register an undefined value, and becomes no code"),
    ("DBG_VALUE", "tells a debugger where a variable of the source is, and becomes no code"),
    ("CFI_INSTRUCTION", "describes the stack frame for unwinding, and becomes no code"),
    ("REG_SEQUENCE", "makes one wide register of several narrow ones"),
    ("INSERT_SUBREG", "gives a copy of a wide register with one part replaced"),
    ("ADJCALLSTACKDOWN", "marks where the setting up of a call's stack arguments begins"),
    ("ADJCALLSTACKUP", "marks where a call's stack arguments are no longer needed"),
    ("MOVi MOVr", "puts a constant, or a copy of a register, in a register"),
    ("ADDri ADDrr", "adds a constant (ri) or a register (rr) to a register"),
    ("SUBri SUBrr", "subtracts a constant (ri) or a register (rr) from a register"),
    ("CMPri CMPrr", "sets the flags by comparing a register with a constant (ri) or a register (rr)"),
    ("LDRi12", "reads a word from memory at a register plus a constant"),
    ("STRi12", "writes a word to memory at a register plus a constant"),
    ("B", "goes on to a block"),
    ("Bcc", "goes on to a block if the flags meet its condition"),
    ("BL", "calls a function, and leaves the address to come back to in the link register"),
    ("BX_RET", "returns to the caller, whose address is in lr"),
];

pub fn sentence(mnemonic: &str) -> String {
    if let Some((_, does)) = GENERAL.iter().find(|(names, _)| names.split(' ').any(|name| name == mnemonic)) {
        return format!("`{mnemonic}` {does}.");
    }
    let Some(op) = Op::from_name(mnemonic).filter(|op| op.is_instruction() && !op.is_arm() && !op.is_dag()) else {
        return format!("phiscope has no explanation of `{mnemonic}`: it shows this line as the compiler wrote it.");
    };
    let parts = Parts {
        results: vec!["its result".to_owned()],
        inputs: ["first", "second", "third"].map(|nth| format!("its {nth} operand")).into(),
        kind: if op.is_float_binary() { "floating-point numbers" } else { "integers" }.to_owned(),
        from: "its own type".to_owned(),
        to: "the type after `to`".to_owned(),
        ..Parts::default()
    };
    format!("`{mnemonic}`: {}{}", parts.sentence(&meaning::of(op, &parts)), meaning::caveat(op, &parts))
}
