//! The text of a lesson: the little Markdown that is shown, and lines that break properly in Chinese too.

use unicode_width::UnicodeWidthChar;

use crate::source::printable;

#[derive(Clone, Debug)]
pub enum Block {
    /// One line of Markdown.
    Paragraph(String),
    /// Lines that keep their shape.
    Listing(String),
    /// Lines of Markdown: the head, the rule under it, and the rows.
    Table(String),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Emphasis {
    Plain,
    Strong,
    Code,
}

pub type Letter = (char, Emphasis);

/// No line starts with one of the first, or ends with one of the second.
const CLOSING: &str = "，。、；：？！）》」”’,.;:?!)";
const OPENING: &str = "（《「“‘(";

/// Adds a line of the file to a paragraph. Chinese has no spaces between its words.
pub fn join(paragraph: &mut String, line: &str) {
    if !(paragraph.ends_with(is_wide) && line.starts_with(is_wide)) {
        paragraph.push(' ');
    }
    paragraph.push_str(line);
}

/// As under a table's head: `|---|:-:|`.
pub fn is_rule(line: &str) -> bool {
    line.contains('|') && line.contains('-') && line.chars().all(|letter| "|-: ".contains(letter))
}

/// Takes out the tags `<screen>` and `</screen>`, and if the text `is_printed`, what is between them. `None` if one is
/// left open.
pub fn for_medium(mut rest: &str, is_printed: bool) -> Option<String> {
    let (mut kept, mut is_code, mut is_for_screen) = (String::new(), false, false);
    while let Some(letter) = rest.chars().next() {
        let tag = if is_for_screen { "</screen>" } else { "<screen>" };
        if let Some(after) = rest.strip_prefix(tag).filter(|_| !is_code) {
            (rest, is_for_screen) = (after, !is_for_screen);
            if is_printed && is_for_screen {
                kept.truncate(kept.trim_end_matches(' ').len());
            }
            continue;
        }
        is_code ^= letter == '`';
        kept.extend((!is_printed || !is_for_screen).then_some(letter));
        rest = &rest[letter.len_utf8()..];
    }
    (!is_for_screen).then(|| kept.trim().to_owned())
}

/// Puts its `meaning` for each `$name`, and `$` for each `\$`, except within backquotes.
pub fn fill_in<E>(text: &str, mut meaning: impl FnMut(&str) -> Result<String, E>) -> Result<String, E> {
    let mut pieces = text.split('$');
    let mut filled = pieces.next().unwrap_or_default().to_owned();
    let mut quotes = filled.matches('`').count();
    for piece in pieces {
        let (name, rest) = piece.split_at(piece.find(|letter| !is_in_name(letter)).unwrap_or(piece.len()));
        let is_code = quotes % 2 == 1;
        if !is_code && filled.ends_with('\\') {
            filled.pop();
            filled.extend(["$", piece]);
        } else if is_code || !name.starts_with(|first: char| first.is_ascii_alphabetic()) {
            filled.extend(["$", piece]);
        } else {
            filled.extend([&meaning(name)?, rest]);
        }
        quotes += piece.matches('`').count();
    }
    Ok(filled)
}

pub fn is_in_name(letter: char) -> bool {
    letter.is_ascii_alphanumeric() || letter == '_'
}

/// A run of at least `least` backquotes that is longer than any in `text`.
pub fn fence_for(text: &str, least: usize) -> String {
    let longest = text.split(|letter| letter != '`').map(str::len).max().unwrap_or(0);
    "`".repeat(least.max(longest + 1))
}

pub fn code(text: &str) -> String {
    let (fence, gap) = (fence_for(text, 1), if text.contains('`') { " " } else { "" });
    format!("{fence}{gap}{}{gap}{fence}", printable(text))
}

impl Block {
    pub fn rows(&self, width: usize) -> Vec<Vec<Letter>> {
        match self {
            Block::Paragraph(text) => wrap(&letters(text), width),
            Block::Table(text) => aligned(text).iter().flat_map(|row| wrap(row, width)).collect(),
            Block::Listing(text) => {
                let letters = |line: &str| line.chars().map(|it| (it, Emphasis::Code)).collect::<Vec<_>>();
                text.lines().flat_map(|line| wrap(&letters(line), width)).collect()
            }
        }
    }
}

/// A table's rows, with its head in bold and no rule.
fn aligned(table: &str) -> Vec<Vec<Letter>> {
    /// A wider cell pushes on the rest of its own row alone.
    const WIDEST_COLUMN: usize = 40;
    const GAP: usize = 2;
    let width_of = |cell: &[Letter]| cell.iter().map(|it| it.0.width().unwrap_or(1)).sum::<usize>();
    let mut rows: Vec<Vec<Vec<Letter>>> = table.lines().filter(|line| !is_rule(line)).map(cells).collect();
    rows.iter_mut().take(1).flatten().flatten().for_each(|letter| letter.1 = Emphasis::Strong);
    let mut widths = vec![0; rows.iter().map(Vec::len).max().unwrap_or(0)];
    for (column, cell) in rows.iter().flat_map(|row| row.iter().enumerate()) {
        widths[column] = width_of(cell).min(WIDEST_COLUMN).max(widths[column]);
    }
    let join = |row: Vec<Vec<Letter>>| {
        let (mut line, mut gap) = (Vec::new(), 0);
        for (cell, width) in row.into_iter().zip(&widths) {
            line.extend(std::iter::repeat_n((' ', Emphasis::Plain), gap));
            gap = width.saturating_sub(width_of(&cell)) + GAP;
            line.extend(cell);
        }
        line
    };
    rows.into_iter().map(join).collect()
}

/// A bar after a backslash is part of its cell.
fn cells(row: &str) -> Vec<Vec<Letter>> {
    let (row, mut previous) = (row.strip_prefix('|').unwrap_or(row), ' ');
    let mut cells: Vec<&str> =
        row.split(|letter| std::mem::replace(&mut previous, letter) != '\\' && letter == '|').collect();
    cells.pop_if(|last| last.is_empty());
    cells.iter().map(|cell| letters(&cell.trim().replace("\\|", "|"))).collect()
}

fn letters(markdown: &str) -> Vec<Letter> {
    let (mut letters, mut is_strong) = (Vec::new(), false);
    for (text, is_code) in markdown.split('`').zip([false, true].into_iter().cycle()) {
        if is_code {
            letters.extend(text.chars().map(|it| (it, Emphasis::Code)));
            continue;
        }
        for (index, piece) in text.split("**").enumerate() {
            is_strong ^= index > 0;
            letters.extend(piece.chars().map(|it| (it, if is_strong { Emphasis::Strong } else { Emphasis::Plain })));
        }
    }
    letters
}

fn wrap(mut rest: &[Letter], width: usize) -> Vec<Vec<Letter>> {
    let mut rows = Vec::new();
    loop {
        let mut used = 0;
        let overflows = |&(letter, _): &Letter| {
            used += letter.width().unwrap_or(1);
            used > width
        };
        let Some(fitting) = rest.iter().position(overflows) else { break };
        let end = (1..=fitting).rfind(|&at| may_break(rest[at - 1].0, rest[at].0)).unwrap_or(fitting.max(1));
        rows.push(rest[..end].to_vec());
        rest = &rest[end + rest[end..].iter().take_while(|it| it.0 == ' ').count()..];
    }
    rows.extend((rows.is_empty() || !rest.is_empty()).then(|| rest.to_vec()));
    rows
}

fn may_break(before: char, after: char) -> bool {
    after == ' ' || ((is_wide(before) || is_wide(after)) && !CLOSING.contains(after) && !OPENING.contains(before))
}

fn is_wide(letter: char) -> bool {
    letter.width() == Some(2)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_table_has_its_columns_aligned() {
        let table = Block::Table("| block | DF |\n|---|:-:|\n| `%a` | x \\| y |\n| 入口块 | 无 |".to_owned());
        let rows: Vec<String> = table.rows(80).iter().map(|row| row.iter().map(|it| it.0).collect()).collect();
        assert_eq!(rows, ["block   DF", "%a      x | y", "入口块  无"]);
    }

    #[test]
    fn text_for_the_screen_is_kept_only_there() {
        let text = "See `<screen>`. <screen>Press `N`.</screen> Go on.";
        assert_eq!(for_medium(text, false).unwrap(), "See `<screen>`. Press `N`. Go on.");
        assert_eq!(for_medium(text, true).unwrap(), "See `<screen>`. Go on.");
    }
}
