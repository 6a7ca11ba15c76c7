//! A function in LLVM's machine IR, for any target, as a draft. Its virtual registers are variables, and the rest of
//! each line is text.

use logos::Logos;

use super::body::{Reader, Shown};
use crate::import::infer::{Draft, Line, Target, Wording};
use crate::ir::print::{READ_HOLE, WRITE_HOLE};
use crate::ir::{Map, Op, Role, Type};
use crate::source::printable;

#[derive(Logos, Clone, Copy, PartialEq)]
enum Piece {
    #[regex(r"%[0-9]+")]
    Register,
    #[regex(r"%bb\.[0-9]+")]
    Block,
    #[token(" = ")]
    Assigns,
    #[regex(r#""[^"]*"|[^%" ]+|[%" ]"#)]
    Other,
}

/// A block's `successors:` line goes to its end, where it gives the CFG its edges. What LLVM lists above the first
/// block, such as the frame, goes to the start of that.
pub fn function(text: &str, Reader { first_line, .. }: &Reader) -> Shown {
    let mut rows = text.lines().map(without_slot_index).zip(*first_line..).filter(|(row, _)| !row.is_empty());
    let header = rows.next().map_or(String::new(), |(row, _)| printable(row).into());
    let mut rows: Vec<(&str, u32)> = rows.filter(|(row, _)| !row.starts_with("; predecessors:")).collect();
    let end = rows.iter().position(|(row, _)| row.starts_with("# End machine code"));
    rows.truncate(end.unwrap_or(rows.len()));
    let first_block = rows.iter().position(|(row, _)| label(row).is_some());
    match first_block {
        Some(first) => rows[..=first].rotate_right(1),
        None => rows.clear(),
    }
    for block in rows.chunk_by_mut(|_, (next, _)| label(next).is_none()) {
        block.sort_by_key(|(row, _)| row.starts_with("successors:"));
    }

    let mut lines = Vec::new();
    let mut named = Map::<&str, usize>::default();
    for &(row, number) in &rows {
        for (_, register) in pieces(row).filter(|piece| piece.0 == Piece::Register) {
            named.entry(&register[1..]).or_insert_with(|| {
                lines.push(Line { number, ..Line::new(Op::Variable, Type::PTR, register[1..].to_owned()) });
                lines.len() - 1
            });
        }
    }
    named.extend(rows.iter().zip(lines.len()..).filter_map(|((row, _), line)| Some((label(row)?.0, line))));
    for (row, number) in rows {
        let line = match label(row) {
            Some((name, rest)) => {
                let wording = Some(Wording { text: printable(rest).into(), mnemonic: Op::Block.name().into() });
                Line { wording, is_numbered: true, ..Line::new(Op::Block, Type::LABEL, name.to_owned()) }
            }
            None => instruction(row, &named),
        };
        lines.push(Line { number, ..line });
    }
    Shown { header, draft: Draft { lines }, is_closed: end.is_some() }
}

pub fn name(text: &str) -> Option<&str> {
    let rest = text.trim_start().strip_prefix("# Machine code for function ")?;
    Some(rest.lines().next()?.rsplit_once(':')?.0)
}

/// Lines start with an index such as `16B` while live intervals are known, which shifts whenever one is added.
fn without_slot_index(row: &str) -> &str {
    let rest = row.trim_start_matches(|digit: char| digit.is_ascii_digit());
    rest.strip_prefix("B\t").filter(|_| rest.len() < row.len()).unwrap_or(row).trim()
}

/// `bb.3`, and the rest of its line.
fn label(row: &str) -> Option<(&str, &str)> {
    let digits = row.strip_prefix("bb.")?.bytes().take_while(u8::is_ascii_digit).count();
    (digits > 0 && row.ends_with(':')).then(|| row.split_at("bb.".len() + digits))
}

fn pieces(row: &str) -> impl Iterator<Item = (Piece, &str)> {
    Piece::lexer(row).spanned().map(|(piece, range)| {
        (piece.unwrap_or(Piece::Other), &row[row.floor_char_boundary(range.start)..row.floor_char_boundary(range.end)])
    })
}

fn instruction(row: &str, named: &Map<&str, usize>) -> Line {
    let is_exit = row.starts_with("successors:");
    // After the semicolon the edges come again, with their odds as percentages.
    let row = row.split_once("; ").filter(|_| is_exit).map_or(row, |(_, again)| again);
    let results = pieces(row).position(|piece| piece.0 == Piece::Assigns).unwrap_or(0);
    let mut text = if is_exit && !row.starts_with("successors:") { "successors: " } else { "" }.to_owned();
    let (mut reads, mut writes, mut is_defining) = (Vec::new(), Vec::new(), false);
    for (index, (piece, word)) in pieces(row).enumerate() {
        match named.get(word.get(1..).unwrap_or_default()).filter(|_| matches!(piece, Piece::Register | Piece::Block)) {
            Some(&line) if piece == Piece::Register && (index < results || is_defining) => {
                writes.push((Role::Write, Target::Line(line)));
                text.push(WRITE_HOLE);
            }
            Some(&line) => {
                reads.push((Role::Read, Target::Line(line)));
                text.push(READ_HOLE);
            }
            None => text.push_str(&printable(word)),
        }
        is_defining = matches!(word, "def" | "implicit-def") || (is_defining && !word.ends_with(','));
    }
    // Flags such as `nsw` and `frame-setup` have no capital, and nearly every opcode has one.
    let words = || pieces(row).skip(results).map(|piece| piece.1.trim_end_matches([',', ':']));
    let opcode = words().find(|word| word.contains(|it: char| it.is_ascii_uppercase())).or(words().next());
    let mnemonic = if is_exit { "successors".into() } else { printable(opcode.unwrap_or_default()).into_owned() };
    let op = match &*mnemonic {
        _ if is_exit => Op::OpaqueExit,
        "PHI" | "G_PHI" if reads.len() == 2 * pieces(row).filter(|piece| piece.0 == Piece::Block).count() => Op::Phi,
        _ => Op::Opaque,
    };
    let operands = reads.into_iter().chain(writes).collect();
    Line { operands, wording: Some(Wording { text, mnemonic }), ..Line::new(op, Type::VOID, String::new()) }
}

#[cfg(test)]
mod tests {
    use super::pieces;

    #[test]
    fn no_length_of_piece_overflows_the_stack() {
        let word = "名".repeat(200_000);
        let lengths: Vec<usize> = pieces(&format!("{word} \"{word}\"")).map(|(_, text)| text.len()).collect();
        assert_eq!(lengths, [word.len(), 1, word.len() + 2]);
    }
}
