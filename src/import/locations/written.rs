//! Places that no debug location gives, and the source's own text does: those of IR, and of C's globals, which line
//! tables leave out.

use std::cell::OnceCell;

use logos::Logos;

use crate::import::infer::Draft;
use crate::import::verbatim::{self, Item, ItemKind, Reader};
use crate::ir::{Map, NodeId, Set};
use crate::source::{Language, Source, Span};

pub struct Written<'s> {
    source: &'s Source,
    items: OnceCell<Map<String, Item<'s>>>,
    names: OnceCell<Map<&'s str, Span>>,
}

#[derive(Logos, PartialEq)]
#[logos(skip(r"(//|#)[^\n]*", allow_greedy = true))]
#[logos(skip r#"/\*([^*]|\*+[^*/])*\*+/|"([^"\\\n]|\\.)*"|'([^'\\\n]|\\.)*'"#)]
enum Piece {
    #[regex(r"[a-zA-Z_0-9]+")]
    Word,
    #[regex(r"[({]")]
    Open,
    #[regex(r"[)}]")]
    Close,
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
        let mut reader = Reader { types: &Set::default(), symbol: &mut |_, _| function, first_line: item.line + 1 };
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
    let (mut names, mut depth) = (Map::default(), 0usize);
    for (piece, range) in Piece::lexer(text).spanned() {
        match piece {
            Ok(Piece::Open) => depth += 1,
            Ok(Piece::Close) => depth = depth.saturating_sub(1),
            Ok(Piece::Word) if depth == 0 => {
                _ = names.entry(&text[range.clone()]).or_insert(Span::new(range.start, range.end))
            }
            _ => {}
        }
    }
    names
}
