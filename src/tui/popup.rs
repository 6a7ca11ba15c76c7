//! A window over the panes: an answer to read, or a list to choose from.

use crossterm::event::{Event, KeyEvent};
use nucleo_matcher::pattern::{AtomKind, CaseMatching, Normalization, Pattern};
use nucleo_matcher::{Config, Matcher, Utf32Str};
use ratatui::Frame;
use ratatui::layout::{Constraint, Rect};
use ratatui::widgets::{Block, BorderType, Clear, Widget};
use tui_input::Input;
use tui_input::backend::crossterm::EventHandler;

use super::panes::Target;
use super::scroll::Scroll;
use super::styled::Styled;
use crate::draw::theme::{Theme, Ui};

pub struct Popup {
    pub title: String,
    entries: Vec<(Styled, Option<Target>)>,
    kind: Kind,
    /// The entries that pass the filter, as wrapped, and the width that they were wrapped for.
    rows: Vec<(Styled, Option<Target>)>,
    wrapped_for: Option<u16>,
    pub scroll: Scroll,
    /// Where its rows were last drawn.
    pub area: Rect,
}

pub enum Kind {
    /// Long lines wrap.
    Prose,
    /// Lines keep their shape, and scroll sideways.
    Listing,
    /// Typing narrows the list.
    Picker(Input),
}

impl Popup {
    pub fn new(title: impl Into<String>, kind: Kind, entries: Vec<(Styled, Option<Target>)>) -> Popup {
        let (scroll, area) = Default::default();
        let mut popup = Popup { title: title.into(), entries, kind, rows: Vec::new(), wrapped_for: None, scroll, area };
        popup.lay_out(u16::MAX);
        popup
    }

    pub fn target(&self) -> Option<Target> {
        self.rows.get(self.scroll.cursor)?.1
    }

    /// The row under the cursor, or all the text, unwrapped. With no cursor it is always all.
    pub fn lines(&self, is_whole: bool) -> Vec<String> {
        let row = self.rows.get(self.scroll.cursor..=self.scroll.cursor).filter(|_| !is_whole && self.has_targets());
        row.unwrap_or(&self.entries).iter().map(|(line, _)| line.text.clone()).collect()
    }

    fn has_targets(&self) -> bool {
        self.entries.iter().any(|(_, target)| target.is_some())
    }

    /// With nothing to choose there is no cursor, and the text scrolls at once.
    pub fn move_by(&mut self, rows: isize) {
        if self.has_targets() { self.scroll.move_by(rows, self.rows.len()) } else { self.scroll.pan(0, rows) }
    }

    /// Puts the cursor on row `y` of what is shown, and says what is at column `x` of it.
    pub fn click(&mut self, x: usize, y: usize) -> Option<Target> {
        let (text, target) = self.rows.get(self.scroll.top + y)?;
        self.scroll.cursor = self.scroll.top + y;
        target.or(text.link_at((self.scroll.left + x).checked_sub(1)?).map(Target::Node))
    }

    /// Says whether the key went into the filter.
    pub fn type_key(&mut self, key: KeyEvent) -> bool {
        let Kind::Picker(filter) = &mut self.kind else { return false };
        let is_used = filter.handle_event(&Event::Key(key)).is_some();
        if is_used {
            self.scroll.jump_to(0);
            self.lay_out(self.wrapped_for.unwrap_or(u16::MAX));
        }
        is_used
    }

    pub fn is_picker(&self) -> bool {
        matches!(self.kind, Kind::Picker(_))
    }

    fn lay_out(&mut self, width: u16) {
        self.wrapped_for = Some(width);
        self.rows = match &self.kind {
            Kind::Listing => self.entries.clone(),
            Kind::Prose => {
                let wrap = |(text, target): &(Styled, Option<Target>)| {
                    let target = *target;
                    text.wrap(width.into(), hanging_indent(&text.text)).into_iter().map(move |row| (row, target))
                };
                self.entries.iter().flat_map(wrap).collect()
            }
            Kind::Picker(filter) => {
                let pattern = Pattern::new(filter.value(), CaseMatching::Smart, Normalization::Smart, AtomKind::Fuzzy);
                let (mut matcher, mut scratch) = (Matcher::new(Config::DEFAULT), Vec::new());
                matcher.config.prefer_prefix = true;
                let mut score = |text: &Styled| pattern.score(Utf32Str::new(&text.text, &mut scratch), &mut matcher);
                let mut found: Vec<_> =
                    self.entries.iter().filter_map(|entry| Some((score(&entry.0)?, entry))).collect();
                found.sort_by_key(|&(score, _)| std::cmp::Reverse(score));
                found.into_iter().map(|(_, entry)| entry.clone()).collect()
            }
        };
    }

    pub fn draw(&mut self, frame: &mut Frame, room: Rect, theme: &Theme) {
        // Room for the longest hint.
        const NARROWEST: usize = 52;
        const WIDEST_PROSE: usize = 124;
        const SIDES: u16 = 4;
        let widest = self.entries.iter().map(|(text, _)| text.width()).max().unwrap_or(0).max(NARROWEST);
        let widest = if matches!(self.kind, Kind::Prose) { widest.min(WIDEST_PROSE) } else { widest };
        let width = widest.min(room.width.saturating_sub(SIDES).into()) as u16;
        if self.wrapped_for != Some(width) {
            self.lay_out(width);
        }
        let height = self.rows.len().max(self.entries.len()).max(1) + 2 + usize::from(self.is_picker());
        let outer =
            room.centered(Constraint::Length(width + SIDES), Constraint::Length(height.min(room.height.into()) as u16));

        let hint = match (self.is_picker(), self.has_targets()) {
            (true, _) => " type to narrow · ↑↓ choose · Enter open · Esc close ",
            (false, true) => " ↑↓ choose · Enter go there · Esc close ",
            (false, false) => " ↑↓ scroll · Esc close ",
        };
        let block = Block::bordered().border_type(BorderType::Rounded).style(theme.ui(Ui::Text));
        let block = block
            .border_style(theme.ui(Ui::FocusedBorder))
            .title_bottom(ratatui::text::Line::raw(hint).right_aligned());
        let mut area = block.inner(outer);
        Clear.render(outer, frame.buffer_mut());
        block.render(outer, frame.buffer_mut());
        let title = Rect { x: area.x, width: area.width, ..outer }.intersection(outer);
        Styled::new(format_args!(" {} ", self.title), theme.ui(Ui::Title)).draw(frame.buffer_mut(), title, 0);

        if let Kind::Picker(filter) = &self.kind
            && !area.is_empty()
        {
            super::bars::draw_input(frame, Rect { height: 1, ..area }, " > ", filter, theme);
            (area.y, area.height) = (area.y + 1, area.height - 1);
        }
        (self.area, self.scroll.height) = (area, area.height.into());
        self.scroll.clamp(self.rows.len());
        self.scroll.left = self.scroll.left.min(widest - usize::from(width));
        let has_cursor = self.has_targets();
        for (index, line) in self.scroll.visible(self.rows.len()).zip(area.rows()).filter(|(_, line)| line.width > 1) {
            if has_cursor && index == self.scroll.cursor {
                frame.buffer_mut().set_style(line, theme.ui(Ui::Selection));
                Styled::new('›', theme.ui(Ui::Key)).draw(frame.buffer_mut(), line, 0);
            }
            self.rows[index].0.draw(
                frame.buffer_mut(),
                Rect { x: line.x + 1, width: line.width - 1, ..line },
                self.scroll.left,
            );
        }
        super::render::draw_scrollbars(frame.buffer_mut(), outer, &self.scroll, (None, self.rows.len()));
    }
}

/// A wrapped row goes on under its last column, which starts after the last wide gap near its start.
fn hanging_indent(text: &str) -> usize {
    const NEAR: usize = 32;
    let start: Vec<char> = text.chars().take(NEAR).collect();
    start.windows(2).rposition(|pair| pair == [' ', ' ']).map_or(2, |gap| gap + 2)
}
