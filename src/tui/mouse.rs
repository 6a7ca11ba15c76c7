//! Clicks, drags and the wheel, which go to whatever the last frame drew there.

use crossterm::event::{KeyModifiers, MouseButton, MouseEvent, MouseEventKind};
use ratatui::layout::{Margin, Position, Rect};

use super::app::App;
use super::keys::Action;
use super::panes::PaneId;
use super::styled::Styled;

#[derive(Clone)]
pub enum Hotspot {
    Pane(PaneId),
    Text(Styled),
    Action(Action),
    Lesson,
}

impl App {
    pub(super) fn handle_mouse(&mut self, MouseEvent { kind, column, row, modifiers }: MouseEvent) -> Option<()> {
        const NOTCH: isize = 3;
        if self.popup.is_none() {
            self.arrangement.drag(kind, Position::new(column, row));
        }
        let (columns, rows) = match kind {
            MouseEventKind::Down(MouseButton::Left) => (0, 0),
            MouseEventKind::ScrollDown if modifiers.contains(KeyModifiers::SHIFT) => (NOTCH, 0),
            MouseEventKind::ScrollUp if modifiers.contains(KeyModifiers::SHIFT) => (-NOTCH, 0),
            MouseEventKind::ScrollDown => (0, NOTCH),
            MouseEventKind::ScrollUp => (0, -NOTCH),
            MouseEventKind::ScrollRight => (NOTCH, 0),
            MouseEventKind::ScrollLeft => (-NOTCH, 0),
            _ => return None,
        };
        let (point, is_click) = (Position::new(column, row), (columns, rows) == (0, 0));
        let within =
            |area: Rect| area.contains(point).then(|| (usize::from(column - area.x), usize::from(row - area.y)));
        if is_click {
            (self.status, self.prompt) = (None, None);
        }
        if let Some(popup) = &mut self.popup {
            match within(popup.area) {
                _ if !is_click => popup.scroll.pan(columns, rows),
                Some((x, y)) => popup.click(x, y).into_iter().for_each(|target| self.go_to(target)),
                None => self.act(Action::Escape),
            }
            return None;
        }
        if self.is_waiting() {
            self.waiting.scroll.pan(columns, rows);
        }
        let (area, hotspot) = self.hotspots.iter().rfind(|(area, _)| area.contains(point)).cloned()?;
        match hotspot {
            Hotspot::Pane(id) if is_click => self.click_pane(id, within(area.inner(Margin::new(1, 1)))),
            Hotspot::Pane(id) => self.panes.pan(id, columns, rows),
            Hotspot::Text(text) if is_click => self.jump_to(text.link_at(within(area)?.0)?),
            Hotspot::Action(action) if is_click => self.act(action),
            Hotspot::Lesson => self.lesson.as_mut()?.take_mouse(is_click, rows),
            _ => {}
        }
        None
    }
}
