//! A line of another compiler's dump, as it was written.

use super::{Printer, Tag};
use crate::ir::{Const, Op, Role, Snapshot, Value};

/// In the text of a `Detail::Verbatim`, these stand for the next operand that is read, and the next that is written.
/// No other control character is ever in it.
pub const READ_HOLE: char = '\0';
pub const WRITE_HOLE: char = '\u{1}';

const TYPES: [&str; 11] =
    ["void", "ptr", "float", "double", "half", "bfloat", "fp128", "x86_fp80", "label", "metadata", "token"];
const CONSTANTS: [&str; 7] = ["true", "false", "null", "undef", "poison", "zeroinitializer", "none"];

impl Printer<'_> {
    pub(super) fn verbatim(&mut self, snapshot: &Snapshot, text: &str, mnemonic: &str) {
        const BYTES_PER_LIST_MEMBER: usize = 10;
        let Snapshot { node, traits, operands } = snapshot;
        let with_role = |role: Role| operands.iter().filter(move |it| it.role == role).map(|it| it.value);
        // A constant is in the text already. `poison` stands in for a node that is yet to be made.
        let mut reads =
            with_role(Role::Read).filter(|it| matches!(it, Value::Node(_) | Value::Const(Const::Poison(_))));
        let mut writes = with_role(Role::Write);
        if traits.op == Op::Block {
            self.out.link(Tag::Label, *node, self.spelling_of(*node, traits.name));
        } else if text.is_empty() && matches!(traits.op, Op::Function | Op::Global) {
            // A symbol gets its line once all that the line names is there.
            self.reference(*node);
        } else if traits.op.is_instruction() && !text.contains(WRITE_HOLE) {
            match (writes.next(), self.spelling_of(*node, traits.name)) {
                (Some(variable), _) => self.value(variable),
                (None, name) if !name.is_empty() => _ = self.out.link(Tag::Local, *node, format_args!("%{name}")),
                _ => {}
            }
            self.plain(if self.out.text().is_empty() { "" } else { " = " });
        }

        let longest = self.longest_list.saturating_mul(BYTES_PER_LIST_MEMBER);
        let (mut rest, mut opcode) = (&text[..text.floor_char_boundary(longest)], Some(mnemonic));
        let header = Some(*node).filter(|_| traits.op == Op::Function);
        let mut arguments = header.into_iter().flat_map(|function| self.graph.arguments(function)).peekable();
        while !rest.is_empty() {
            // The source pane shows a debug location better.
            if let Some(after) = past_location(rest).filter(|_| self.is_brief()) {
                rest = after;
                continue;
            }
            let word;
            (word, rest) = rest.split_at(word_length(rest));
            let hole = [(READ_HOLE, &mut reads as &mut dyn Iterator<Item = Value>), (WRITE_HOLE, &mut writes)];
            if let Some((_, values)) = hole.into_iter().find(|hole| word.starts_with(hole.0)) {
                values.next().into_iter().for_each(|value| self.value(value));
            } else if traits.op.is_instruction() && opcode.take_if(|it| *it == word).is_some() {
                self.out.link(Tag::Opcode, *node, word);
            } else if let Some(argument) =
                word.strip_prefix('%').and_then(|name| arguments.next_if(|&it| name == self.name(it)))
            {
                self.reference(argument);
            } else {
                self.word(snapshot, word);
            }
        }
        self.plain(if text.len() > longest { "…" } else { "" });
    }

    fn word(&mut self, Snapshot { node, traits, .. }: &Snapshot, word: &str) {
        let is_type = TYPES.contains(&word) || word.strip_prefix('i').is_some_and(|bits| bits.parse::<u32>().is_ok());
        let tag = match word.as_bytes() {
            [b'@', ..] if !traits.op.is_instruction() && word[1..] == self.name(*node) => return self.reference(*node),
            [b'%', ..] => Tag::Type,
            [b'@', ..] => Tag::Global,
            [b'$', ..] => Tag::Register,
            [b'!' | b'#' | b';', ..] | b"align" => Tag::Comment,
            [b'0'..=b'9', ..] if self.out.text().ends_with("align ") => Tag::Comment,
            [b'0'..=b'9' | b'"', ..] | [b'-', b'0'..=b'9', ..] => Tag::Constant,
            _ if is_type => Tag::Type,
            _ if CONSTANTS.contains(&word) => Tag::Constant,
            [b'a'..=b'z', ..] => Tag::Keyword,
            _ => Tag::Plain,
        };
        self.put(tag, word);
    }
}

fn past_location(text: &str) -> Option<&str> {
    let number = [", !dbg !", " !dbg !", ", debug-location !"].iter().find_map(|it| text.strip_prefix(it))?;
    Some(number.trim_start_matches(|digit: char| digit.is_ascii_digit()))
}

/// The length of the name, number, string or comment that `text` starts with, or else of its first character.
fn word_length(text: &str) -> usize {
    let is_in_word = |it: char| it.is_ascii_alphanumeric() || "-+$._".contains(it);
    let sigil = usize::from(text.starts_with(['%', '@', '!', '#']));
    let length = match text[sigil..].strip_prefix('"') {
        _ if text.starts_with(';') => text.find([READ_HOLE, WRITE_HOLE]),
        Some(quoted) => quoted
            .find(['"', READ_HOLE, WRITE_HOLE])
            .map(|end| sigil + 1 + end + usize::from(quoted[end..].starts_with('"'))),
        None => text[sigil..].find(|it| !is_in_word(it)).map(|end| sigil + end),
    };
    text.ceil_char_boundary(length.unwrap_or(text.len()).max(1))
}
