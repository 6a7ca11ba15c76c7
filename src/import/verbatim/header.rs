//! The line that starts a function.

use super::statement::Tokens;
use crate::ir::print::READ_HOLE;
use crate::ir::read::lexer::Kind;

pub struct Header {
    /// With a hole for each argument.
    pub wording: String,
    /// Those that have no name are numbered, as LLVM does.
    pub arguments: Vec<String>,
    /// The token after the opening brace.
    pub end: usize,
}

impl Header {
    pub fn of(tokens: &Tokens) -> Header {
        let symbol = (0..tokens.len()).find(|&at| tokens.kind(at) == Kind::Global).unwrap_or(tokens.len());
        // The last token of each parameter.
        let (mut ends, mut depth, mut close) = (Vec::new(), 0, tokens.len());
        for at in symbol + 1..tokens.len() {
            match (tokens.word(at), depth) {
                ("(" | "[" | "{" | "<", _) => depth += 1,
                (",", 1) => ends.push(at - 1),
                (")", ..=1) => {
                    ends.extend((tokens.before(at) != "(").then_some(at - 1));
                    close = at;
                    break;
                }
                (")" | "]" | "}" | ">", _) => depth -= 1,
                _ => {}
            }
        }
        ends.retain(|&at| tokens.word(at) != "...");
        // `prefix` and `prologue` data may have braces of their own, but only the body's ends the line.
        let braces = || (close..tokens.len()).filter(|&at| tokens.word(at) == "{");
        let on_the_line = braces().take_while(|&at| tokens.lines[at] == tokens.lines[close]);
        let ending_it = on_the_line.last().filter(|&at| tokens.lines.get(at + 1) != Some(&tokens.lines[at]));
        let end = ending_it.or(braces().next()).map_or(tokens.len(), |brace| brace + 1);

        let (mut wording, mut arguments, mut from, mut count) = (String::new(), Vec::new(), 0, 0u64);
        for last in ends {
            let is_named = tokens.kind(last) == Kind::Local && !matches!(tokens.before(last), "(" | ",");
            let name = if is_named { tokens.name(last) } else { count.to_string() };
            count = name.parse().map_or(count, |number: u64| number.saturating_add(1));
            wording += &tokens.wording(from..last + usize::from(!is_named), |_| None);
            wording.extend([' ', READ_HOLE]);
            arguments.push(name);
            from = last + 1;
        }
        wording += &tokens.wording(from..end, |_| None);
        Header { wording, arguments, end }
    }
}
