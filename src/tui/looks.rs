//! What the user has chosen of the screen's looks, and the last touches to each frame.

use ratatui::buffer::Buffer;
use ratatui::style::{Color, Modifier};
use unicode_width::UnicodeWidthStr;

use super::app::{App, Tone};
use super::keymap::Keymap;
use super::presets::Preset;
use crate::draw::ascii;
use crate::draw::depth::{Depth, to_basic};
use crate::draw::theme::{Theme, to_indexed};

#[derive(Default)]
pub struct Looks {
    /// The theme to start with. It need not be built in.
    pub theme: Option<Theme>,
    pub depth: Depth,
    pub is_ascii: bool,
    pub layout: Preset,
    pub keys: Keymap,
    /// Of the settings, to be shown at the start.
    pub notice: Option<String>,
}

impl App {
    pub(super) fn adopt(&mut self, mut looks: Looks) {
        self.theme = looks.theme.as_ref().unwrap_or(&self.theme).clone().at_depth(looks.depth);
        self.arrangement.choose(looks.layout);
        if let Some(notice) = looks.notice.take() {
            self.say(Tone::Plain, notice);
        }
        self.looks = looks;
    }

    /// Goes round the built-in themes, and the user's own.
    pub(super) fn next_theme(&mut self) {
        let own = self.looks.theme.as_ref().filter(|theme| !Theme::NAMES.contains(&theme.name()));
        let names = Theme::NAMES.into_iter().chain(own.map(Theme::name));
        let name = names.skip_while(|&name| name != self.theme.name()).nth(1).unwrap_or(Theme::NAMES[0]);
        let theme = Theme::named(name).or(own.cloned()).expect("it is built in or the user's");
        self.theme = theme.at_depth(self.looks.depth);
        let caveat = if self.looks.depth == Depth::None { ", but colours are off" } else { "" };
        self.say(Tone::Plain, format!("theme: {name}{caveat}"));
    }

    pub(super) fn next_layout(&mut self) {
        let preset = self.arrangement.preset().next();
        self.arrangement.choose(preset);
        let caveat = if self.arrangement.has_room() { "" } else { ", of which two panes fit" };
        self.say(Tone::Plain, format!("layout: {}{caveat}", preset.name()));
    }

    pub(super) fn resize_pane(&mut self, columns: i16, rows: i16) {
        if !self.arrangement.grow(columns, rows) {
            let extent = if rows == 0 { "width" } else { "height" };
            self.say(Tone::Plain, format!("this pane has the whole {extent}"));
        }
    }
}

impl Looks {
    /// Fits a finished frame to the terminal, so that nothing that draws need know what the terminal lacks.
    pub(super) fn finish(&self, buffer: &mut Buffer) {
        blank_halved_characters(buffer);
        if self.is_ascii {
            let mut before = ' ';
            for cell in &mut buffer.content {
                let character = cell.symbol().chars().next().unwrap_or(' ');
                let stand_in = ascii::stand_in(std::mem::replace(&mut before, character), character);
                if stand_in != character {
                    cell.set_char(stand_in);
                }
            }
        }
        if self.depth != Depth::True {
            // Most cells have the colours of the one before.
            let (mut last, mut fitted) = (None, Default::default());
            for cell in &mut buffer.content {
                let wanted = (cell.fg, cell.bg, cell.modifier.contains(Modifier::REVERSED));
                if last.replace(wanted) != Some(wanted) {
                    fitted = self.fit_colours(wanted);
                }
                (cell.fg, cell.bg) = fitted;
            }
        }
    }

    fn fit_colours(&self, (text, background, is_reversed): (Color, Color, bool)) -> (Color, Color) {
        match self.depth {
            Depth::None => (Color::Reset, Color::Reset),
            // A reversed row of code would be a patchwork.
            Depth::Basic => to_basic(if is_reversed { Color::Reset } else { text }, background),
            _ => (to_indexed(text), to_indexed(background)),
        }
    }
}

/// A window may cover the second half of a wide character, and the first half would then hide the window's border.
fn blank_halved_characters(buffer: &mut Buffer) {
    for at in 1..buffer.content.len() {
        let (symbol, next) = (buffer.content[at - 1].symbol(), buffer.content[at].symbol());
        if symbol.len() > 1 && next != " " && symbol.width() > 1 {
            buffer.content[at - 1].set_char(' ');
        }
    }
}
