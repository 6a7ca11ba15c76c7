//! Places that no debug location gives, and the source's own text does: those of IR, and of C's globals, which line
//! tables leave out.

use std::cell::OnceCell;

use crate::import::infer::Draft;
use crate::import::verbatim::{self, Item, ItemKind, Reader};
use crate::ir::{Map, NodeId};
use crate::source::{Language, Source, Span};

pub struct Written<'s> {
    source: &'s Source,
    items: OnceCell<Map<String, Item<'s>>>,
    names: OnceCell<Map<&'s str, Span>>,
}

impl<'s> Written<'s> {
    pub fn new(source: &'s Source) -> Written<'s> {
        Written { source, items: OnceCell::new(), names: OnceCell::new() }
    }

    pub fn symbol(&self, name: &str) -> Option<Span> {
        match self.source.language {
            Language::Llvm => self.item(name).map(|item| self.line(item.line + 1)),
            _ => self.names.get_or_init(|| outermost_names(&self.source.text)).get(name).copied(),
        }
    }

    /// LLVM's first dump of a function has the lines that were written, unless it has upgraded some.
    pub fn place(&self, name: &str, draft: &mut Draft, function: NodeId) {
        let Some(item) = self.item(name) else { return };
        let mut reader = Reader { types: &Default::default(), symbol: &mut |_, _| function, first_line: item.line + 1 };
        let written = reader.function(item.text).draft.lines;
        if written.iter().map(|line| line.traits.op).eq(draft.lines.iter().map(|line| line.traits.op)) {
            draft.lines.iter_mut().zip(written).for_each(|(line, written)| line.span = self.line(written.number));
        }
    }

    fn item(&self, name: &str) -> Option<&Item<'s>> {
        let all = || {
            let items = verbatim::items(&self.source.text).into_iter();
            let symbols = items.filter(|item| matches!(item.kind, ItemKind::Global | ItemKind::Definition));
            symbols.filter_map(|item| Some((item.name()?, item))).collect()
        };
        (self.source.language == Language::Llvm).then(|| self.items.get_or_init(all).get(name))?
    }

    fn line(&self, number: u32) -> Span {
        let line = self.source.line_span(number as usize);
        let text = self.source.slice(line);
        Span { start: line.end - text.trim_start().len() as u32, ..line }
    }
}

/// Where each name first stands outside all brackets, which for a global is its declaration.
fn outermost_names(text: &str) -> Map<&str, Span> {
    let is_word = |it: char| it.is_alphanumeric() || it == '_';
    let (mut names, mut depth, mut at) = (Map::default(), 0usize, 0);
    while let Some(first) = text[at..].chars().next() {
        let rest = &text[at..];
        let length = match first {
            '/' if rest.starts_with("/*") => rest[2..].find("*/").map(|length| length + 4),
            '/' if rest.starts_with("//") => rest.find('\n'),
            '#' => rest.find('\n'),
            '"' | '\'' => length_of_literal(rest),
            _ if is_word(first) => rest.find(|it| !is_word(it)),
            _ => Some(first.len_utf8()),
        };
        let end = length.map_or(text.len(), |length| at + length);
        match first {
            '(' | '{' => depth += 1,
            ')' | '}' => depth = depth.saturating_sub(1),
            _ if depth == 0 && is_word(first) => _ = names.entry(&text[at..end]).or_insert(Span::new(at, end)),
            _ => {}
        }
        at = end;
    }
    names
}

fn length_of_literal(text: &str) -> Option<usize> {
    let (quote, mut is_escaped) = (text.as_bytes()[0], false);
    let is_last = |byte: u8| {
        let was_escaped = is_escaped;
        is_escaped = byte == b'\\' && !was_escaped;
        !was_escaped && (byte == quote || byte == b'\n')
    };
    text.bytes().skip(1).position(is_last).map(|length| length + 2)
}
