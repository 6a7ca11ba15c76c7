//! The names by which things cross the boundary. A plugin that is built today may use any of them for ever.

use std::ffi::c_int;

use super::call::Answer;
use crate::ir::{
    Condition, Detail, Flags, FloatPredicate, IntPredicate, NodeId, Op, Operand, Place, Register, Role, Shift,
    ShiftKind, Value,
};

const ROLES: [(&str, Role); 4] = [
    ("read", Role::Read),
    ("write", Role::Write),
    ("implicit-read", Role::ImplicitRead),
    ("implicit-write", Role::ImplicitWrite),
];

const WRAPPING: &[Op] = &[Op::Add, Op::Sub, Op::Mul, Op::Shl];

/// Each flag, and the nodes on which a plugin may set it.
pub const FLAGS: [(&str, Flags, &[Op]); 16] = [
    ("nsw", Flags::NSW, WRAPPING),
    ("nuw", Flags::NUW, WRAPPING),
    ("exact", Flags::EXACT, &[Op::SDiv, Op::UDiv, Op::LShr, Op::AShr]),
    ("inbounds", Flags::INBOUNDS, &[Op::GetElementPtr]),
    ("volatile", Flags::VOLATILE, &[Op::Load, Op::Store]),
    ("internal", Flags::INTERNAL, &[Op::Global, Op::Function]),
    ("read-only", Flags::CONSTANT, &[Op::Global]),
    ("noinline", Flags::NO_INLINE, &[Op::Function]),
    ("alwaysinline", Flags::ALWAYS_INLINE, &[Op::Function]),
    ("reads-nothing", Flags::READS_NOTHING, &[Op::Function]),
    ("writes-nothing", Flags::WRITES_NOTHING, &[Op::Function]),
    ("argmemonly", Flags::ONLY_THROUGH_ARGUMENTS, &[Op::Function]),
    ("willreturn", Flags::WILL_RETURN, &[Op::Function]),
    ("predicated", Flags::PREDICATED, &[]),
    ("pre-indexed", Flags::PRE_INDEXED, &[]),
    ("post-indexed", Flags::POST_INDEXED, &[]),
];

type PlaceAt = fn(NodeId) -> Place;

/// How to make the place from its node, and whether it is inside that node.
pub fn place(number: c_int) -> Answer<(PlaceAt, bool)> {
    Ok(match number {
        1 => (Place::Before, false),
        2 => (Place::After, false),
        3 => (Place::StartOf, true),
        4 => (Place::EndOf, true),
        _ => return Err(format!("{number} is no place; write PHI_BEFORE(node) or the like").into()),
    })
}

pub fn opcode(word: &str) -> Answer<Op> {
    Op::from_name(word).ok_or_else(|| format!("there is no opcode `{word}`{}", other_case(word)).into())
}

/// A hint, if `word` is an opcode in the other case.
pub fn other_case(word: &str) -> String {
    let alike = [word.to_lowercase(), word.to_uppercase()].into_iter().find_map(|it| Op::from_name(&it));
    alike.map_or(String::new(), |op| format!("; did you mean `{}`?", op.name()))
}

/// The flag called `word`, if there is one, provided that a node with `op` can have it.
pub fn flag_for(op: Op, word: &str) -> Answer<Option<Flags>> {
    match FLAGS.iter().find(|row| row.0 == word) {
        Some(&(_, Flags::VOLATILE, _)) if op.is_arm() && op.reads_memory() != op.writes_memory() => {
            Ok(Some(Flags::VOLATILE))
        }
        Some((_, _, ops)) if !ops.contains(&op) => Err(format!("`{word}` cannot be set on `{}`", op.name()).into()),
        row => Ok(row.map(|row| row.1)),
    }
}

pub fn predicate(op: Op, word: &str) -> Answer<Detail> {
    let (found, examples) = match op {
        Op::ICmp => (IntPredicate::from_name(word).map(Detail::IntCompare), "eq, ne, slt or ule"),
        Op::FCmp => (FloatPredicate::from_name(word).map(Detail::FloatCompare), "oeq, une, olt or oge"),
        _ => return Err(format!("`{}` has no predicate", op.name()).into()),
    };
    found.ok_or_else(|| format!("`{}` needs a predicate such as {examples}, not `{word}`", op.name()).into())
}

pub fn condition(word: &str) -> Answer<Condition> {
    use Condition::*;
    let all = [Eq, Ne, Hs, Lo, Mi, Pl, Vs, Vc, Hi, Ls, Ge, Lt, Gt, Le, Always];
    let found = all.into_iter().find(|condition| condition.suffix() == word);
    found.ok_or_else(|| format!("`{word}` is no condition such as eq, lo or gt").into())
}

/// `lsl #3`, `lsl` for a shift by a register, or nothing.
pub fn shift(text: &str) -> Answer<Option<Shift>> {
    use ShiftKind::*;
    let mut all = [Lsl, Lsr, Asr, Ror].into_iter().flat_map(|kind| (0..32).map(move |amount| Shift { kind, amount }));
    match text {
        "" => Ok(None),
        _ => all.find(|shift| shift.to_string() == text).map(Some).ok_or_else(|| {
            format!("`{text}` is no shift; write lsl, lsr, asr or ror, and an amount from #1 to #31").into()
        }),
    }
}

pub fn register(word: &str) -> Answer<Register> {
    let number = word.get(1..).and_then(|digits| digits.parse::<u8>().ok());
    let found = match (word.bytes().next(), number) {
        (Some(b'r'), Some(number @ ..16)) => Some(Register::Core(number)),
        (Some(b's'), Some(number @ ..32)) => Some(Register::Single(number)),
        (Some(b'd'), Some(number @ ..16)) => Some(Register::Double(number)),
        _ => (12..16).map(Register::Core).chain([Register::Flags]).find(|it| it.to_string() == word),
    };
    found.ok_or_else(|| format!("`{word}` is no register such as r0, ip, s0, d0 or cpsr").into())
}

pub fn role_name(operand: Operand) -> String {
    match operand.pinned {
        Some(register) => register.to_string(),
        None if operand.value.is_chain() => "chain".to_owned(),
        None => ROLES.iter().find(|row| row.1 == operand.role).map_or("", |row| row.0).to_owned(),
    }
}

pub fn with_role(value: Value, word: &str) -> Answer<Operand> {
    match ROLES.iter().find(|row| row.0 == word) {
        _ if value.is_chain() != (word == "chain") => Err("what phi_chain gives, and only that, is a `chain`".into()),
        _ if value.is_chain() => Ok(value.into()),
        Some(&(_, role)) => Ok(Operand::new(value, role)),
        None => register(word).map(|register| Operand::pinned(value, register)).map_err(|_| {
            format!("`{word}` is not read, write, implicit-read, implicit-write, chain or a register").into()
        }),
    }
}
