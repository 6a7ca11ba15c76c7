//! What LLVM fixes when it makes an instruction, and no pass changes in place. A line with another shape is another
//! node, however well it fills the old one's place.
//!
//! The types of operands are not part of it: indvars widens a comparison's in place.

use super::clues::hash;
use super::draft::Wording;
use crate::ir::read::lexer::{self, Kind};

#[rustfmt::skip]
const LED_BY_THEIR_TYPE: [&str; 28] = [
    "add", "sub", "mul", "udiv", "sdiv", "urem", "srem", "shl", "lshr", "ashr", "and", "or", "xor",
    "fadd", "fsub", "fmul", "fdiv", "frem", "fneg", "freeze", "phi", "alloca", "load", "store",
    "insertelement", "insertvalue", "landingpad", "ret",
];

#[rustfmt::skip]
const CASTS: [&str; 13] = [
    "trunc", "zext", "sext", "fptrunc", "fpext", "fptoui", "fptosi", "uitofp", "sitofp", "ptrtoint", "inttoptr",
    "bitcast", "addrspacecast",
];

const NAMED_TYPES: [&str; 10] =
    ["void", "ptr", "float", "double", "half", "bfloat", "fp128", "x86_fp80", "ppc_fp128", "token"];

/// A hash of the type that the line gives or stores, and of how many indices or arguments it has.
pub fn shape(Wording { text, mnemonic }: &Wording) -> u64 {
    let all = terms(text);
    let fields: Vec<&[&str]> = all.split(|&term| term == ",").take_while(|field| !is_metadata(field)).collect();
    let type_in = |field: usize| first_type(fields.get(field)?);
    let lanes = |field: usize| type_in(field)?[0].strip_prefix('<')?.rsplit_once(" x ").map(|(lanes, _)| lanes);
    match &**mnemonic {
        "icmp" | "fcmp" => hash(lanes(0)),
        "shufflevector" => hash(lanes(2)),
        "extractelement" => hash(type_in(0).and_then(|vector| vector[0].rsplit(" x ").next())),
        "select" | "atomicrmw" | "cmpxchg" | "va_arg" => hash(type_in(1)),
        "getelementptr" => hash((type_in(0), fields.len())),
        "call" | "invoke" => hash((type_in(0), argument_count(&all))),
        cast if CASTS.contains(&cast) => hash((type_in(0), all.rsplit(|&term| term == "to").next().map(first_type))),
        other if LED_BY_THEIR_TYPE.contains(&other) => hash(type_in(0)),
        _ => 0,
    }
}

/// The tokens of `text`, with whatever is in brackets as one.
fn terms(text: &str) -> Vec<&str> {
    let (mut terms, mut start, mut depth) = (Vec::new(), 0, 0usize);
    for token in lexer::scan(text) {
        let range = token.span.range();
        start = if depth == 0 { range.start } else { start };
        match (token.kind, &text[range.clone()]) {
            (Kind::Punctuation, "(" | "[" | "{" | "<") => depth += 1,
            (Kind::Punctuation, ")" | "]" | "}" | ">") => depth = depth.saturating_sub(1),
            _ => {}
        }
        terms.extend((depth == 0).then(|| &text[start..range.end]));
    }
    terms
}

fn is_metadata(field: &[&str]) -> bool {
    field.first().is_some_and(|term| term.starts_with('!'))
}

/// With the stars of a typed pointer.
fn first_type<'t>(terms: &'t [&'t str]) -> Option<&'t [&'t str]> {
    let is_integer = |term: &str| term.strip_prefix('i').is_some_and(|bits| bits.parse::<u32>().is_ok());
    let is_type =
        |term: &&str| term.starts_with(['<', '[', '{', '%']) || is_integer(term) || NAMED_TYPES.contains(term);
    let rest = &terms[terms.iter().position(is_type)?..];
    Some(&rest[..1 + rest[1..].iter().take_while(|&&term| term == "*").count()])
}

/// The list is the last in parentheses. The attributes that follow it are printed as a group's number.
fn argument_count(call: &[&str]) -> Option<usize> {
    let list = call.iter().rev().find_map(|term| term.strip_prefix('(')?.strip_suffix(')'))?;
    Some(terms(list).split(|&term| term == ",").filter(|argument| !argument.is_empty()).count())
}

#[cfg(test)]
mod tests {
    use super::{Wording, shape};

    /// `_` stands for an operand.
    fn of(line: &str) -> u64 {
        let mnemonic = line.trim_start_matches("tail ").split(' ').next().unwrap().to_owned();
        shape(&Wording { text: line.replace('_', "\0"), mnemonic })
    }

    #[test]
    fn only_what_llvm_cannot_edit_counts() {
        let rows = [
            ("add i32 _, _", "add nuw nsw i32 _, 1, !dbg !3", "add <4 x i32> _, _"),
            ("load i32, ptr _", "load volatile i32, ptr _, align 8", "load i64, ptr _"),
            ("store i32* _, i32** _", "store i32* null, i32** _", "store i32 _, i32* _"),
            ("phi i32 [ 0, _ ]", "phi i32 [ _, _ ], [ 1, _ ]", "phi i64 [ 0, _ ]"),
            ("icmp ult i32 _, 3", "icmp ne i64 _, 3", "icmp ult <2 x i32> _, _"),
            ("select i1 _, i8 _, i8 0", "select i1 true, i8 1, i8 _", "select i1 _, i16 _, i16 0"),
            ("zext i8 _ to i32", "zext nneg i8 _ to i32, !dbg !3", "zext i8 _ to i64"),
            ("sext i8 _ to i32", "sext i8 1 to i32", "sext i16 _ to i32"),
            (
                "getelementptr %s, ptr _, i32 _",
                "getelementptr %s, ptr _, i64 _, !dbg !3",
                "getelementptr i8, ptr _, i32 _",
            ),
            (
                "getelementptr %s, ptr _, i32 0",
                "getelementptr inbounds %s, ptr _, i32 0",
                "getelementptr %s, ptr _, i32 0, i32 1",
            ),
            ("call i32 _(i32 _)", "tail call range(i32 0, 2) i32 _(i32 range(i32 0, 2) _) #1", "call i32 _()"),
            ("call i32 _()", "call fastcc noundef i32 _()", "call void _()"),
            (
                "extractelement <2 x i8> _, i32 0",
                "extractelement <4 x i8> _, i64 0",
                "extractelement <2 x i1> _, i32 0",
            ),
        ];
        for (line, edited, other) in rows {
            assert_eq!(of(line), of(edited), "{edited}");
            assert_ne!(of(line), of(other), "{other}");
        }
    }
}
