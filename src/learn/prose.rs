//! The text of a lesson: the little Markdown that is shown, and lines that break properly in Chinese too.

use unicode_width::UnicodeWidthChar;

#[derive(Clone, Debug)]
pub enum Block {
    /// One line of Markdown.
    Paragraph(String),
    /// Lines that keep their shape.
    Listing(String),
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

impl Block {
    pub fn rows(&self, width: usize) -> Vec<Vec<Letter>> {
        match self {
            Block::Paragraph(text) => wrap(&letters(text), width),
            Block::Listing(text) => {
                let letters = |line: &str| line.chars().map(|it| (it, Emphasis::Code)).collect::<Vec<_>>();
                text.lines().flat_map(|line| wrap(&letters(line), width)).collect()
            }
        }
    }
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
