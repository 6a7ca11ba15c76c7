//! A lesson on screen: a panel under the panes, its few keys, and the scenes that it sets.

use std::sync::Arc;

use crossterm::event::{Event, KeyCode, KeyEvent, KeyModifiers};
use ratatui::Frame;
use ratatui::buffer::Buffer;
use ratatui::layout::{Margin, Rect};
use ratatui::style::Style;
use ratatui::widgets::{Block, BorderType, Widget};
use tui_input::Input;
use tui_input::backend::crossterm::EventHandler;

use super::app::{App, Tone};
use super::bars::draw_input;
use super::keys::Action;
use super::mouse::Hotspot;
use super::panes::{PaneId, Target};
use super::session::Session;
use super::styled::Styled;
use super::workers::Recording;
use crate::debugger::{Overlay, Timeline};
use crate::draw::theme::{Theme, Ui};
use crate::learn::prose::{self, Emphasis};
use crate::learn::{self, BuiltIn, Lesson, Locale, Progress, Scene, Setting};

/// Longer lines are hard to read.
const WIDEST_TEXT: u16 = 120;

pub struct Panel {
    progress: Progress,
    answer: Input,
    /// Keys go to the answer, if a question is open, and not to the panes.
    has_keys: bool,
    /// The first row of text that is shown, how many are, and whether more follow.
    top: usize,
    height: usize,
    has_more: bool,
}

impl App {
    pub(super) fn lesson_entries(&self) -> Vec<(Styled, Option<Target>)> {
        let entry = |(index, lesson): (usize, &BuiltIn)| {
            let mut text = Styled::new(format_args!("learn {:<8}", lesson.number), self.theme.ui(Ui::Key));
            text.push(lesson.title(), Style::new());
            (text, Some(Target::Lesson(index)))
        };
        BuiltIn::all(Locale::of_user()).iter().enumerate().map(entry).collect()
    }

    pub(super) fn open_built_in_lesson(&mut self, index: usize) {
        let locale = Locale::of_user();
        match learn::rehearse(&BuiltIn::all(locale)[index].source(), &Setting::default(), locale) {
            Ok(lesson) => self.open_lesson(lesson),
            Err(error) => self.say(Tone::Error, error),
        }
    }

    pub(super) fn open_lesson(&mut self, lesson: Lesson) {
        let (progress, answer) = (Progress::new(lesson), Input::default());
        self.lesson = Some(Panel { progress, answer, has_keys: true, top: 0, height: 0, has_more: false });
        self.set_scene();
    }

    /// Shows what the text speaks of, wherever the student has wandered meanwhile.
    fn set_scene(&mut self) {
        let Some(panel) = &mut self.lesson else { return };
        (panel.top, panel.has_more, panel.has_keys, panel.answer) = (0, false, true, Input::default());
        let &Scene { ref timeline, position, function, overlay, selection, pane } = panel.scene();
        let mut session = match self.session.take() {
            Some(session) if Arc::ptr_eq(&session.debugger.timeline().record, &timeline.record) => session,
            old => {
                let input = old.map_or_else(|| self.first_input.clone(), |old| old.debugger.input().clone());
                let recording = Recording(Timeline::clone(timeline), Timeline::clone(timeline));
                let mut session = Session::new(recording, self.sender.clone());
                session.debugger.set_input(input);
                self.panes.record_changed(&timeline.record);
                session
            }
        };
        (self.options, self.latest_source) = (timeline.record.options.clone(), Some(timeline.record.source.clone()));
        (self.recording, self.just_switched) = (None, None);
        self.hotspots.clear();
        // This fails if no program is being stepped, which is as well.
        _ = session.debugger.execute("kill");
        _ = session.debugger.execute(&format!("overlay {}", overlay.map_or("off", Overlay::word)));
        session.bisection = None;
        session.debugger.move_to(position);
        session.debugger.choose_function(Some(function));
        session.follow_cursor();
        session.choose(selection);
        self.session = Some(session);
        self.panes.run_changed();
        self.panes.cursor_moved();
        self.panes.selection_changed(None);
        self.arrangement.is_zoomed = false;
        self.arrangement.focus_on(PaneId::ALL[pane - 1]);
        // The arrow keys move through the code, unless the page is about a drawing.
        if !matches!(PaneId::ALL[pane - 1], PaneId::Cfg | PaneId::Dag) {
            self.arrangement.focus_on(PaneId::Ir);
        }
    }

    fn is_asking(&self) -> bool {
        self.lesson.as_ref().is_some_and(|panel| panel.progress.open_question().is_some())
    }

    /// Whether letters go to the answer.
    pub(super) fn is_answering(&self) -> bool {
        let is_covered = self.prompt.is_some() || self.popup.is_some() || self.arrangement.is_zoomed;
        self.is_asking() && !is_covered && self.lesson.as_ref().is_some_and(|panel| panel.has_keys)
    }

    /// In place of the debugger's keys, which would only be typed into the answer.
    pub(super) fn draw_answering_keys(&self, buffer: &mut Buffer, area: Rect) {
        let Some(panel) = &self.lesson else { return };
        let does = panel.progress.lesson.locale.pick(["the debugger's keys", "quit"], ["使用调试器的按键", "退出"]);
        let mut text = Styled::default();
        for (key, does) in ["Esc", "^c"].into_iter().zip(does) {
            text.push(format_args!(" {key} "), self.theme.ui(Ui::Key)).push(format_args!("{does} "), Style::new());
        }
        text.draw(buffer, area, 0);
    }

    /// Says whether the lesson took the key.
    pub(super) fn key_in_lesson(&mut self, key: KeyEvent) -> bool {
        let is_typing = self.is_answering();
        let is_free = self.prompt.is_none() && self.popup.is_none() && !key.modifiers.contains(KeyModifiers::CONTROL);
        let Some(panel) = self.lesson.as_mut().filter(|_| is_free) else { return false };
        let (is_asking, is_hidden) = (panel.progress.open_question().is_some(), self.arrangement.is_zoomed);
        let (page, was_answered) = (panel.progress.page, panel.progress.sequel().is_some());
        match key.code {
            KeyCode::Char(_) if is_typing && !panel.answer.value().is_empty() => panel.edit(key),
            KeyCode::Char(' ') if is_hidden => (self.arrangement.is_zoomed, panel.has_keys) = (false, true),
            KeyCode::Char(' ') if is_asking && !is_typing => panel.has_keys = true,
            KeyCode::Char(' ') if panel.has_more => panel.top = panel.top.saturating_add(panel.height.max(1)),
            KeyCode::Char(' ') if is_asking => {}
            KeyCode::Char(' ' | ')' | '）') => panel.progress.page += usize::from(!panel.progress.is_last_page()),
            KeyCode::Char('(' | '（') if panel.top > 0 => panel.top = 0,
            KeyCode::Char('(' | '（') => panel.progress.page = page.saturating_sub(1),
            _ if !is_typing => return false,
            KeyCode::Esc | KeyCode::Tab => panel.has_keys = false,
            KeyCode::Up | KeyCode::Down | KeyCode::PageUp | KeyCode::PageDown => return false,
            KeyCode::Enter if panel.answer.value().is_empty() => {}
            KeyCode::Enter => {
                panel.progress.reply(panel.answer.value_and_reset().as_str());
                // The remark comes last.
                panel.top = usize::MAX;
            }
            _ => panel.edit(key),
        }
        if (page, was_answered) != (panel.progress.page, panel.progress.sequel().is_some()) {
            self.set_scene();
        }
        true
    }

    /// Divides the room of the panes and the `why` line, and gives the panel's too. A zoomed pane keeps it all.
    pub(super) fn make_room_for_lesson(&self, body: Rect, why: Rect) -> [Rect; 3] {
        let Some(panel) = self.lesson.as_ref().filter(|_| !self.arrangement.is_zoomed) else {
            return [body, why, Rect { height: 0, ..why }];
        };
        let room = body.union(why);
        let wanted = panel.rows(room.width, &self.theme).len() + 2 + usize::from(self.is_asking());
        let height = wanted.min(usize::from(room.height / 2)) as u16;
        // The `why` line could answer the question, and is back once the student moves.
        let is_unmoved = self.view().is_some_and(|view| view.debugger().position() == panel.scene().position);
        let why_height = if self.is_asking() && is_unmoved { 0 } else { why.height.min(room.height - height) };
        let body = Rect { height: room.height - height - why_height, ..room };
        let why = Rect { y: body.bottom(), height: why_height, ..room };
        [body, why, Rect { y: why.bottom(), height, ..room }]
    }

    /// Covers a pane that could answer a question, unless the student asks for it. Says whether it did.
    pub(super) fn veil(&mut self, buffer: &mut Buffer, id: PaneId, area: Rect) -> bool {
        // The ARM pane shows what the back end has yet to do, so it waits for the last question.
        let could_tell = |panel: &&Panel| self.is_asking() || (id == PaneId::Arm && panel.progress.asks_later());
        let Some(panel) = self.lesson.as_ref().filter(could_tell) else { return false };
        if [PaneId::Ir, PaneId::Source, self.arrangement.focus].contains(&id) || id.digit() == panel.scene().pane {
            return false;
        }
        Block::bordered().border_style(self.theme.ui(Ui::Border)).render(area, buffer);
        let title = format!(" {} {} ", id.digit(), id.name());
        let text = panel.progress.lesson.locale.pick(" hidden for now", " 暂时隐藏");
        for (text, line) in [&title, text].into_iter().zip(area.inner(Margin::new(1, 0)).rows()) {
            Styled::new(text, self.theme.ui(Ui::Muted)).draw(buffer, line, 0);
        }
        self.hotspots.push((area, Hotspot::Action(Action::Focus(id))));
        true
    }

    pub(super) fn draw_lesson(&mut self, frame: &mut Frame, area: Rect) {
        let (is_asking, is_typing, theme) = (self.is_asking(), self.is_answering(), &self.theme);
        let Some(panel) = self.lesson.as_mut().filter(|_| !area.is_empty()) else { return };
        let block = Block::bordered().border_type(BorderType::Rounded).border_style(theme.ui(Ui::FocusedBorder));
        block.render(area, frame.buffer_mut());
        self.hotspots.push((area, Hotspot::Lesson));
        let (inner, rows) = (area.inner(Margin::new(2, 1)), panel.rows(area.width, theme));
        panel.height = usize::from(inner.height).saturating_sub(is_asking.into());
        panel.top = panel.top.min(rows.len().saturating_sub(panel.height));
        panel.has_more = panel.top + panel.height < rows.len();
        for (row, line) in rows[panel.top..].iter().take(panel.height).zip(inner.rows()) {
            row.draw(frame.buffer_mut(), line, 0);
        }

        let (lesson, page) = (&panel.progress.lesson, panel.progress.page + 1);
        let mut title = Styled::new(format_args!(" {page}/{} ", lesson.pages.len()), theme.ui(Ui::Muted));
        let heading = Some(&panel.progress.current().heading).filter(|it| !it.is_empty()).unwrap_or(&lesson.title);
        title.push(format_args!("{heading} "), theme.ui(Ui::Title));
        let edges = area.inner(Margin::new(1, 0));
        title.draw(frame.buffer_mut(), edges, 0);
        if let Some(edge) = edges.rows().next_back() {
            Styled::new(panel.hint(is_typing), theme.ui(Ui::Key)).draw(frame.buffer_mut(), edge, 0);
        }
        if let Some(line) = inner.rows().next_back().filter(|_| is_asking) {
            let lead = lesson.locale.pick("answer> ", "答案> ");
            if is_typing {
                draw_input(frame, line, lead, &panel.answer, theme);
            } else {
                let text = format_args!("{lead}{}", panel.answer.value());
                Styled::new(text, theme.ui(Ui::Muted)).draw(frame.buffer_mut(), line, 0);
            }
        }
    }
}

impl Panel {
    fn scene(&self) -> &Scene {
        &self.progress.sequel().unwrap_or(&self.progress.current().opening).scene
    }

    /// A click brings the keys back to the answer, and the wheel scrolls the text.
    pub(super) fn take_mouse(&mut self, is_click: bool, rows: isize) {
        self.has_keys |= is_click;
        self.top = self.top.saturating_add_signed(rows);
    }

    fn edit(&mut self, key: KeyEvent) {
        self.answer.handle_event(&Event::Key(key));
    }

    /// For a panel of this width. Of a page that is answered, only the question's own paragraph stays.
    fn rows(&self, width: u16, theme: &Theme) -> Vec<Styled> {
        let (progress, opening) = (&self.progress, &self.progress.current().opening.text);
        let kept = if progress.sequel().is_some() { opening.len().saturating_sub(1) } else { 0 };
        let remark = progress.remark().map(|remark| prose::Block::Paragraph(format!("**{remark}**")));
        let is_over = progress.is_last_page() && progress.open_question().is_none();
        let score = is_over.then(|| prose::Block::Paragraph(format!("**{}**", progress.score())));
        let sequel = progress.sequel().into_iter().flat_map(|sequel| &sequel.text);
        let style = |emphasis| match emphasis {
            Emphasis::Plain => Style::new(),
            Emphasis::Strong => Style::new().bold(),
            Emphasis::Code => theme.ui(Ui::Key),
        };
        let styled = |row: Vec<prose::Letter>| {
            let mut text = Styled::default();
            for run in row.chunk_by(|one, next| one.1 == next.1) {
                text.push(run.iter().map(|it| it.0).collect::<String>(), style(run[0].1));
            }
            text
        };
        let blocks = opening[kept..].iter().chain(&remark).chain(sequel).chain(&score);
        blocks.flat_map(|block| block.rows(width.saturating_sub(4).min(WIDEST_TEXT).into())).map(styled).collect()
    }

    fn hint(&self, is_typing: bool) -> &'static str {
        let (english, chinese) = match self.progress.open_question() {
            Some(_) if !is_typing => (" Space answer · ( ) turn the page ", " 空格 作答 · ( ) 翻页 "),
            _ if self.has_more => (" Space more text ↓ · ( ) turn the page ", " 空格 往下读 ↓ · ( ) 翻页 "),
            Some(_) => (
                " Enter check · ? Enter reveal · ↑↓ scroll · Esc use the panes · ) skip ",
                " 回车 检查 · ? 回车 看答案 · ↑↓ 滚动 · Esc 操作窗格 · ) 跳过 ",
            ),
            None if self.progress.is_last_page() => (" q quit · ( back ", " q 退出 · ( 上一页 "),
            None => (" Space go on · ( back · z zoom a pane ", " 空格 继续 · ( 上一页 · z 放大窗格 "),
        };
        self.progress.lesson.locale.pick(english, chinese)
    }
}
