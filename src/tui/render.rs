//! Draws one frame, and remembers what is where for the mouse.

use ratatui::Frame;
use ratatui::buffer::Buffer;
use ratatui::layout::Constraint::{Fill, Length};
use ratatui::layout::{Layout, Margin, Rect};
use ratatui::style::Style;
use ratatui::widgets::{
    Block, BorderType, Clear, Scrollbar, ScrollbarOrientation, ScrollbarState, StatefulWidget, Widget,
};
use unicode_width::UnicodeWidthStr;

use super::app::{App, Tone};
use super::keys::Action;
use super::mouse::Hotspot;
use super::panes::{PaneId, View};
use super::scroll::Scroll;
use super::styled::Styled;
use super::{bars, keys, layout};
use crate::draw::theme::Ui;
use crate::ir::Level;
use crate::source::Foreign;

impl App {
    pub fn render(&mut self, frame: &mut Frame) {
        let [header, body, why, key_bar] =
            Layout::vertical([Length(1), Fill(1), Length(2), Length(1)]).areas(frame.area());
        let [body, why, lesson] = self.make_room_for_lesson(body, why);
        let whole = frame.area();
        frame.buffer_mut().set_style(whole, self.theme.ui(Ui::Text));
        self.hotspots.clear();
        self.draw_header(frame.buffer_mut(), header);
        let level = self.view().and_then(|view| Some(view.graph().level(view.debugger().function()?)));
        self.arrangement.follow_level(level == Some(Level::Dag));
        self.arrangement.follow_program(self.is_stepping());
        let status = self.status_rows(body);
        for (id, area) in self.arrangement.place(body) {
            let is_covered = status
                .iter()
                .any(|(_, line)| line.intersects(Rect { y: area.bottom().saturating_sub(1), height: 1, ..area }));
            self.draw_pane(frame.buffer_mut(), id, area, !is_covered);
        }
        if self.is_waiting() {
            self.draw_waiting(frame.buffer_mut(), body, why);
        }
        self.draw_why(frame.buffer_mut(), why);
        self.draw_lesson(frame, lesson);
        self.draw_error(frame.buffer_mut(), body);
        status.iter().for_each(|(row, line)| row.draw(frame.buffer_mut(), *line, 0));
        if let Some(popup) = &mut self.popup {
            popup.draw(frame, body.union(why).union(lesson), &self.theme);
        }
        frame.buffer_mut().set_style(key_bar, self.theme.ui(Ui::Bar));
        match &self.prompt {
            Some(prompt) => {
                bars::draw_input(frame, key_bar, if prompt.is_search { "/" } else { ":" }, &prompt.input, &self.theme)
            }
            None if self.is_answering() => self.draw_answering_keys(frame.buffer_mut(), key_bar),
            None => self.draw_keys(frame.buffer_mut(), key_bar, self.arrangement.shows_all(body)),
        }
        self.looks.finish(frame.buffer_mut());
    }

    fn draw_header(&mut self, buffer: &mut Buffer, area: Rect) {
        buffer.set_style(area, self.theme.ui(Ui::Bar));
        let state = self.state().unwrap_or_default();
        let mut place = self.view().map_or_else(|| Styled::new(" phiscope", self.theme.ui(Ui::Title)), bars::header);
        if let Some(command) = self.view().and_then(|view| view.debugger().imported()?.command.as_deref()) {
            // Half a command would mislead.
            let room = usize::from(area.width).saturating_sub(place.width() + state.width());
            let choices = [format!("   $ {command}"), "   command: L".to_owned()];
            let fitting = choices.into_iter().find(|text| text.width() <= room);
            place.push(fitting.unwrap_or_default(), self.theme.ui(Ui::Muted));
        }
        place.draw(buffer, Rect { width: area.width.saturating_sub(state.width() as u16), ..area }, 0);
        draw_at_right(buffer, area, &state);
    }

    /// What is amiss with the record, or that it is still being made.
    fn state(&self) -> Option<Styled> {
        if let Some((bisection, session)) = self.session.as_ref().and_then(|it| Some((it.bisection.as_ref()?, it))) {
            let progress = bisection.progress.describe(session.debugger.record());
            return Some(Styled::new(format_args!(" bisect: {progress} (Esc) "), self.theme.ui(Ui::Notice)));
        }
        if self.session.as_ref().is_some_and(|session| session.comparison.is_some()) {
            return Some(Styled::new(" trying the ways out of SSA (Esc) ", self.theme.ui(Ui::Notice)));
        }
        let stop = self.session.as_ref().and_then(|session| session.debugger.record().stop.as_ref());
        let notices = self.session.as_ref().map_or(0, |session| session.notices.len());
        let set_aside = self.session.as_ref().map_or(0, |session| session.debugger.record().set_aside.len());
        let (state, ui) = match (&self.recording, &self.file_error, stop) {
            (Some(job), ..) => (format!(" recording: {} ", self.describe_progress(job)), Ui::Notice),
            (_, Some(_), _) if self.session.is_none() => (" ✗ no record yet (!) ".to_owned(), Ui::Error),
            (_, Some(_), _) => (" ✗ last good record (!) ".to_owned(), Ui::Error),
            (_, _, Some(stop)) if stop.faults.len() == 1 => (" ✗ 1 fault (!) ".to_owned(), Ui::Error),
            (_, _, Some(stop)) if !stop.faults.is_empty() => {
                (format!(" ✗ {} faults (!) ", stop.faults.len()), Ui::Error)
            }
            (_, _, Some(_)) => (" ✗ ends early (!) ".to_owned(), Ui::Error),
            _ if set_aside > 0 => (format!(" ✗ {set_aside} set aside (!) "), Ui::Error),
            _ if notices > 0 => (" (!) ".to_owned(), Ui::Notice),
            _ => return None,
        };
        let count = match notices {
            0 => String::new(),
            1 => " 1 notice".to_owned(),
            _ => format!(" {notices} notices"),
        };
        let mut text = Styled::new(count, self.theme.ui(Ui::Notice));
        text.push(state, self.theme.ui(ui));
        Some(text)
    }

    /// A message that lay over part of a legend would leave a stump of it.
    fn draw_pane(&mut self, buffer: &mut Buffer, id: PaneId, area: Rect, has_legend: bool) {
        if self.veil(buffer, id, area) {
            return;
        }
        self.prepare_pane(id);
        let Some(session) = &self.session else { return };
        let view = View { session, theme: &self.theme, search: &self.search, is_folded: self.is_folded };
        let is_focused = self.arrangement.focus == id;
        let (border, ui) =
            if is_focused { (BorderType::Thick, Ui::FocusedBorder) } else { (BorderType::Plain, Ui::Border) };
        let block = Block::bordered().border_type(border).border_style(view.theme.ui(ui));
        let inner = block.inner(area);
        block.render(area, buffer);
        self.panes.fit(id, inner);
        let (pane, scroll) = self.panes.get(id, view);

        let mut title = Styled::new(format_args!(" {} ", id.digit()), view.theme.ui(Ui::Muted));
        title.push(format_args!("{} ", id.name()), view.theme.ui(if is_focused { Ui::Key } else { Ui::Title }));
        if let Some(caption) = Some(pane.caption(view)).filter(|caption| !caption.is_empty()) {
            title.push(format_args!("{caption} "), view.theme.ui(Ui::Text));
        }
        title.draw(buffer, area.inner(Margin::new(1, 0)), 0);

        if pane.row_count(view) == 0 {
            let (excuse, room) = (pane.excuse(view), inner.inner(Margin::new(1, 0)));
            let rows =
                excuse.lines().flat_map(|line| Styled::new(line, view.theme.ui(Ui::Muted)).wrap(room.width.into(), 0));
            rows.zip(room.rows()).for_each(|(row, line)| row.draw(buffer, line, 0));
        } else {
            pane.draw(view, scroll, inner, buffer, is_focused);
            draw_scrollbars(buffer, area, scroll, pane.extent(view));
            let edge = area.inner(Margin::new(1, 0)).rows().next_back();
            let legend = Some(pane.legend(view)).filter(|legend| !legend.is_empty() && has_legend);
            if let Some((legend, edge)) = legend.zip(edge) {
                Styled::new(format_args!(" {legend} "), view.theme.ui(Ui::Notice)).draw(buffer, edge, 0);
            }
        }
        self.hotspots.push((area, Hotspot::Pane(id)));
        if let Some(other) = layout::alternative(id) {
            let tab = Styled::new(format_args!(" {} {} ", other.digit(), other.name()), view.theme.ui(Ui::Muted));
            let edge = Rect { height: area.height.min(1), ..area.inner(Margin::new(1, 0)) };
            if title.width() + tab.width() < edge.width.into() {
                self.hotspots.push((draw_at_right(buffer, edge, &tab), Hotspot::Action(Action::Focus(other))));
            }
        }
    }

    fn draw_why(&mut self, buffer: &mut Buffer, area: Rect) {
        const INDENT: usize = 6;
        let Some((text, location)) = self.view().map(bars::why) else { return };
        for (row, line) in text.wrap(area.width.into(), INDENT).into_iter().zip(area.rows()) {
            row.draw(buffer, line, 0);
            self.hotspots.push((line, Hotspot::Text(row)));
        }
        if let Some((location, line)) = location.zip(area.rows().next_back()) {
            // On a narrow screen the reason needs the room that the folders would take.
            let shown = if area.width < 120 {
                location.trim_start_matches("src/").trim_start_matches("passes/")
            } else {
                &location
            };
            draw_at_right(buffer, line, &Styled::new(format_args!(" {shown} "), self.theme.ui(Ui::Muted)));
        }
    }

    /// The error of a file that no longer compiles, over the last good record.
    fn draw_error(&mut self, buffer: &mut Buffer, body: Rect) {
        let Some(error) = self.file_error.as_ref().filter(|_| self.is_error_shown) else { return };
        let height = (error.lines().count() + 2).min(usize::from(body.height) * 2 / 3) as u16;
        let area = Rect { y: body.bottom() - height, height, ..body };
        let block = Block::bordered().style(self.theme.ui(Ui::Text)).border_style(self.theme.ui(Ui::Error));
        let block = block.title(match self.latest_source.as_ref().and_then(|source| source.foreign.as_ref()) {
            _ if self.session.is_none() => " There is no record yet; the next save tries again. Esc hides this. ",
            Some(Foreign::Dumps(_)) => " The dumps cannot be read now; this is their last record. Esc hides this. ",
            _ => " The file cannot be used as it is; this is its last good record. Esc hides this. ",
        });
        let inner = block.inner(area);
        Clear.render(area, buffer);
        block.render(area, buffer);
        error.lines().zip(inner.rows()).for_each(|(text, line)| Styled::new(text, Style::new()).draw(buffer, line, 0));
    }

    /// A passing message lies over the panes' lower edge, so that nothing moves to make room for it.
    fn status_rows(&self, body: Rect) -> Vec<(Styled, Rect)> {
        let Some((message, tone)) = &self.status else { return Vec::new() };
        let (sign, ui) = match tone {
            Tone::Plain => ("", Ui::Notice),
            Tone::Stopped => ("● ", Ui::Notice),
            Tone::Error => ("✗ ", Ui::Error),
        };
        let style = self.theme.ui(Ui::Text).patch(self.theme.ui(ui)).reversed();
        let room = body.inner(Margin::new(1, 0));
        let rows = Styled::new(format_args!(" {sign}{message} "), style).wrap(room.width.saturating_sub(1).into(), 1);
        let fitted = |(row, line): (Styled, Rect)| {
            let width = row.width().min(line.width.into()) as u16;
            (row, Rect { width, ..line })
        };
        rows.into_iter().rev().zip(room.rows().rev()).map(fitted).collect()
    }

    fn draw_keys(&mut self, buffer: &mut Buffer, area: Rect, shows_all: bool) {
        let is_stepping = self.is_stepping();
        let mut hints = match self.view().map(|view| view.debugger().execution()) {
            Some(Some(execution)) => bars::stepping_hints(execution, shows_all),
            Some(None) => bars::hints(self.arrangement.focus, shows_all),
            None if self.is_waiting() => vec![("j/k", "scroll"), (":", "command")],
            None => Vec::new(),
        };
        if self.view().is_some_and(|view| view.debugger().imported().is_some()) {
            hints.retain(|&(keys, _)| keys != "x" && keys != "R");
        }
        let in_force = |(keys, does)| Some((keys, self.looks.keys.hint(keys, is_stepping)?, does));
        let mut hints: Vec<_> = hints.into_iter().filter_map(in_force).collect();
        let last: Vec<_> = bars::LAST_HINTS.into_iter().filter_map(in_force).collect();
        let width = |hints: &[(&str, String, &str)]| {
            hints.iter().map(|(_, shown, does)| shown.width() + does.width() + 3).sum::<usize>()
        };
        while width(&hints) + width(&last) > area.width.into() && hints.pop().is_some() {}
        let mut rest = area;
        for (keys, shown, does) in hints.into_iter().chain(last) {
            let mut text = Styled::new(format_args!(" {shown} "), self.theme.ui(Ui::Key));
            text.push(does, Style::new()).push(" ", Style::new()).draw(buffer, rest, 0);
            let width = (text.width() as u16).min(rest.width);
            let action = keys::action_named(keys, is_stepping).or_else(|| keys::action_named(&keys[..1], is_stepping));
            self.hotspots.extend(action.map(|action| (Rect { width, ..rest }, Hotspot::Action(action))));
            (rest.x, rest.width) = (rest.x + width, rest.width - width);
        }
    }
}

fn draw_at_right(buffer: &mut Buffer, area: Rect, text: &Styled) -> Rect {
    let width = text.width().min(area.width.into()) as u16;
    let place = Rect { x: area.right() - width, width, ..area };
    text.draw(buffer, place, 0);
    place
}

/// Thumbs on the border of `area`, for whichever of its contents' width and height does not fit.
pub fn draw_scrollbars(buffer: &mut Buffer, area: Rect, scroll: &Scroll, (width, height): (Option<usize>, usize)) {
    let bars = [
        (ScrollbarOrientation::VerticalRight, "▐", Margin::new(0, 1), height, scroll.top, scroll.height),
        (ScrollbarOrientation::HorizontalBottom, "▬", Margin::new(1, 0), width.unwrap_or(0), scroll.left, scroll.width),
    ];
    for (orientation, thumb, margin, length, position, room) in bars {
        if length > room && !area.inner(Margin::new(1, 1)).is_empty() {
            let mut state = ScrollbarState::new(length - room + 1).position(position).viewport_content_length(room);
            let bar =
                Scrollbar::new(orientation).begin_symbol(None).end_symbol(None).track_symbol(None).thumb_symbol(thumb);
            bar.render(area.inner(margin), buffer, &mut state);
        }
    }
}
