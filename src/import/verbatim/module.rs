//! Cuts a dump into its top-level items, by the first word of each line alone. Most are the same as in the last dump,
//! and are never looked into.

use crate::ir::read::lexer::{self, Kind};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ItemKind {
    /// `target datalayout` or `target triple`.
    Target,
    Type,
    Global,
    Declaration,
    Definition,
}

#[derive(Clone, Copy, Debug)]
pub struct Item<'t> {
    pub kind: ItemKind,
    pub text: &'t str,
    /// Counted from 0 within the dump.
    pub line: u32,
    /// What LLVM's comment above a function says of it.
    pub attributes: &'t str,
}

impl Item<'_> {
    /// Without its sigil. That of a target line is `datalayout` or `triple`.
    pub fn name(&self) -> Option<String> {
        let wanted = match self.kind {
            ItemKind::Target => {
                return self.text.split([' ', '\t', '=']).filter(|it| !it.is_empty()).nth(1).map(Into::into);
            }
            ItemKind::Type => Kind::Local,
            _ => Kind::Global,
        };
        let mut tokens = lexer::scan(self.text);
        tokens.find(|token| token.kind == wanted).map(|token| lexer::name(&self.text[token.span.range()]))
    }
}

/// Metadata, attribute groups and whatever is no IR at all are passed over.
pub fn items(text: &str) -> Vec<Item<'_>> {
    let (mut items, mut attributes, mut offset) = (Vec::<Item>::new(), "", 0);
    // Where the last item starts, while more lines may belong to it.
    let mut open: Option<usize> = None;
    for (whole, number) in text.split_inclusive('\n').zip(0..) {
        let (line, start) = (whole.trim_start(), offset);
        offset += whole.len();
        let is_in_body = open.is_some() && items.last().is_some_and(|item| item.kind == ItemKind::Definition);
        match (kind_of(line), open.zip(items.last_mut())) {
            (Some(kind), _) if !(is_in_body && kind == ItemKind::Type) => {
                items.push(Item { kind, text: whole, line: number, attributes: std::mem::take(&mut attributes) });
                open = (if kind == ItemKind::Definition { !ends_body(line, 0) } else { is_unfinished(whole) })
                    .then_some(start);
            }
            (_, Some((start, item))) => {
                item.text = &text[start..offset];
                let is_over = if is_in_body { ends_body(line, 1) } else { line.trim().is_empty() };
                open = open.filter(|_| !is_over);
            }
            _ => attributes = line.strip_prefix("; Function Attrs: ").unwrap_or_default().trim_end(),
        }
    }
    items
}

/// The functions that `text` defines, with their names.
pub fn definitions(text: &str) -> Vec<(String, Item<'_>)> {
    let items = items(text).into_iter().filter(|item| item.kind == ItemKind::Definition);
    items.filter_map(|item| Some((item.name()?, item))).collect()
}

fn kind_of(line: &str) -> Option<ItemKind> {
    let is_word = |word: &str| line.strip_prefix(word).is_some_and(|rest| rest.starts_with([' ', '\t']));
    let is_type = || line.split_once('=').is_some_and(|(_, rest)| rest.trim_start().starts_with("type"));
    match line.as_bytes().first()? {
        b'd' if is_word("define") => Some(ItemKind::Definition),
        b'd' if is_word("declare") => Some(ItemKind::Declaration),
        b't' if is_word("target") && line.contains('"') => Some(ItemKind::Target),
        b'@' if line.contains('=') => Some(ItemKind::Global),
        b'%' if is_type() => Some(ItemKind::Type),
        _ => None,
    }
}

/// Whether `line` closes a function, with `depth` braces open before it. A student's may have more on that line.
fn ends_body(line: &str, depth: usize) -> bool {
    let is_balanced = || !line.contains([';', '/']) && line.matches('{').count() + depth == line.matches('}').count();
    line.starts_with('}') || (line.trim_ascii_end().ends_with('}') && is_balanced())
}

/// Whether the line leaves a bracket open, as the first row of a student's large array may.
pub fn is_unfinished(line: &str) -> bool {
    line.trim_end().ends_with([',', '[', '{', '(', '='])
}
