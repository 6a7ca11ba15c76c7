//! One row of styled text, and how it reaches the screen. All text passes through here, so this is where control
//! characters are made harmless.

use std::fmt::{Display, Write};
use std::ops::Range;

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::style::Style;
use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

use crate::draw::theme::{Theme, Ui};
use crate::ir::NodeId;
use crate::ir::print::{Line, Tag};
use crate::source::printable;

const TAB_WIDTH: usize = 4;

#[derive(Clone, Debug, Default)]
pub struct Styled {
    pub text: String,
    /// Later ones are laid over earlier ones.
    styles: Vec<(Range<usize>, Style)>,
    links: Vec<(Range<usize>, NodeId)>,
}

impl Styled {
    pub fn new(text: impl Display, style: Style) -> Styled {
        let mut styled = Styled::default();
        styled.push(text, style);
        styled
    }

    /// `line` in the theme's colours, with each mention of `selected` marked.
    pub fn from_line(line: &Line, theme: &Theme, selected: Option<NodeId>) -> Styled {
        let mut styled = Styled::default();
        styled.push_line(line, theme, selected);
        styled
    }

    pub fn push(&mut self, text: impl Display, style: Style) -> &mut Styled {
        let start = self.text.len();
        write!(self.text, "{text}").expect("writing to a string");
        self.styles.push((start..self.text.len(), style));
        self
    }

    pub fn push_line(&mut self, line: &Line, theme: &Theme, selected: Option<NodeId>) -> &mut Styled {
        for piece in line.pieces() {
            let is_marked = piece.node.is_some() && piece.node == selected && piece.tag != Tag::Opcode;
            let start = self.text.len();
            self.push(piece.text, if is_marked { theme.ui(Ui::Reference) } else { theme.tag(piece.tag) });
            self.links.extend(piece.node.map(|node| (start..self.text.len(), node)));
        }
        self
    }

    pub fn overlay(&mut self, bytes: Range<usize>, style: Style) {
        self.styles.push((bytes, style));
    }

    pub fn width(&self) -> usize {
        self.text.width()
    }

    fn slice(&self, bytes: Range<usize>, indent: usize) -> Styled {
        let moved = |range: &Range<usize>| {
            let clamp = |at: usize| at.clamp(bytes.start, bytes.end) - bytes.start + indent;
            Some(clamp(range.start)..clamp(range.end)).filter(|range| !range.is_empty())
        };
        Styled {
            text: " ".repeat(indent) + &self.text[bytes.clone()],
            styles: self.styles.iter().filter_map(|(range, style)| Some((moved(range)?, *style))).collect(),
            links: self.links.iter().filter_map(|(range, node)| Some((moved(range)?, *node))).collect(),
        }
    }

    /// Its first `columns` columns.
    pub fn start(&self, columns: usize) -> Styled {
        self.slice(0..self.byte_at(columns).unwrap_or(self.text.len()), 0)
    }

    /// Breaks it at spaces into rows of at most `width` columns. Each but the first starts with `indent` spaces.
    pub fn wrap(&self, width: usize, indent: usize) -> Vec<Styled> {
        let (mut rows, mut start, mut end, mut used) = (Vec::new(), 0, 0, 0);
        for word in self.text.split_inclusive(' ') {
            if used + word.trim_end().width() > width && !self.text[start..end].trim().is_empty() {
                rows.push(self.slice(start..end, if start == 0 { 0 } else { indent }));
                (start, used) = (end, indent);
            }
            (end, used) = (end + word.len(), used + word.width());
        }
        rows.push(self.slice(start..end, if start == 0 { 0 } else { indent }));
        rows
    }

    /// Each character with its first byte and the columns that it takes. It may leave out those before byte or column
    /// `from`: plain ASCII at the start of a long line is passed over at once.
    fn cells(&self, from: usize) -> impl Iterator<Item = (usize, char, Range<usize>)> + '_ {
        let is_plain = |byte: &u8| matches!(byte, b' '..=b'~');
        let skipped = self.text.bytes().take(from).take_while(is_plain).count().saturating_sub(1);
        self.text[skipped..].char_indices().scan(skipped, move |column, (byte, character)| {
            let (shown, width) = match character {
                ' '..='~' => (character, 1),
                '\t' => (' ', TAB_WIDTH - *column % TAB_WIDTH),
                _ => {
                    let shown = printable(character.encode_utf8(&mut [0; 4])).chars().next().unwrap_or(character);
                    (shown, shown.width().unwrap_or(0))
                }
            };
            *column += width;
            Some((skipped + byte, shown, *column - width..*column))
        })
    }

    pub fn column_of(&self, byte: usize) -> usize {
        self.cells(byte).take_while(|cell| cell.0 < byte).last().map_or(0, |cell| cell.2.end)
    }

    pub fn byte_at(&self, column: usize) -> Option<usize> {
        self.cells(column).find(|cell| cell.2.contains(&column)).map(|cell| cell.0)
    }

    /// The style of `byte`, and the byte before which it stays the same.
    fn style_at(&self, byte: usize) -> (Style, usize) {
        self.styles.iter().fold((Style::new(), usize::MAX), |(style, until), (range, more)| match range {
            _ if range.contains(&byte) => (style.patch(*more), until.min(range.end)),
            _ if range.start > byte => (style, until.min(range.start)),
            _ => (style, until),
        })
    }

    /// The node that the text in `column` refers to.
    pub fn link_at(&self, column: usize) -> Option<NodeId> {
        let byte = self.byte_at(column)?;
        self.links.iter().find(|(range, _)| range.contains(&byte)).map(|&(_, node)| node)
    }

    /// Draws it in the first row of `area`, from its column `left` on. An ellipsis shows that more follows.
    pub fn draw(&self, buffer: &mut Buffer, area: Rect, left: usize) {
        if area.is_empty() {
            return;
        }
        let (mut style, mut until) = (Style::new(), 0);
        for (byte, character, columns) in self.cells(left).filter(|cell| cell.2.start >= left && !cell.2.is_empty()) {
            let (x, end) = (columns.start - left, columns.end - left);
            if end > area.width.into() {
                if !self.text[byte..].trim().is_empty() {
                    // The last column may be the second half of a wide character.
                    let last = area.right() - 1;
                    let is_covered = area.width > 1 && buffer[(last - 1, area.y)].symbol().width() > 1;
                    buffer[(last - u16::from(is_covered), area.y)].set_char('…');
                }
                break;
            }
            if byte >= until {
                (style, until) = self.style_at(byte);
            }
            for (x, character) in (x..end).zip(std::iter::once(character).chain(std::iter::repeat(' '))) {
                buffer[(area.x + x as u16, area.y)].set_char(character).set_style(style);
            }
        }
    }
}
