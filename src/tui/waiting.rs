//! The screen until the first record is there: the source, how far recording has come, and what is typed meanwhile.

use std::fmt::Write;

use crossterm::event::{KeyCode, KeyEvent};
use ratatui::buffer::Buffer;
use ratatui::layout::{Margin, Rect};
use ratatui::style::Style;
use ratatui::widgets::{Block, BorderType, LineGauge, Widget};

use super::actions::SIDESTEP;
use super::app::{App, Tone};
use super::bars::shorten;
use super::keys::Action;
use super::render::draw_scrollbars;
use super::scroll::Scroll;
use super::styled::Styled;
use super::workers::Job;
use crate::debugger::script::ScriptLine;
use crate::draw::theme::Ui;
use crate::ir::Progress;
use crate::pipeline::table::FRONT_END;
use crate::source::Foreign;

#[derive(Default)]
pub struct Waiting {
    pub scroll: Scroll,
    pub script: Vec<ScriptLine>,
    /// What `-x` gave.
    first_commands: Vec<String>,
    typed: Vec<Typed>,
    /// A key that is kept will open a list or a prompt, so all that follow are text, up to Enter or Esc.
    is_typing_text: bool,
}

enum Typed {
    Key(KeyEvent),
    Command(String),
}

impl Waiting {
    pub fn new(first_commands: Vec<String>) -> Waiting {
        Waiting { first_commands, ..Waiting::default() }
    }

    pub fn keep_command(&mut self, command: &str) {
        self.typed.push(Typed::Command(command.to_owned()));
    }
}

impl App {
    pub(super) fn is_waiting(&self) -> bool {
        self.session.is_none() && self.is_recording()
    }

    /// A key that needs no record acts at once, and the others are kept for `catch_up`.
    pub(super) fn key_while_waiting(&mut self, key: KeyEvent, action: Option<Action>) {
        let Waiting { scroll, typed, is_typing_text, .. } = &mut self.waiting;
        match action {
            _ if *is_typing_text => *is_typing_text = !matches!(key.code, KeyCode::Enter | KeyCode::Esc),
            Some(action @ (Action::Help | Action::Quit | Action::Suspend | Action::Theme | Action::Prompt)) => {
                return self.act(action);
            }
            Some(Action::Escape) => return typed.clear(),
            Some(Action::Functions | Action::Overlays | Action::Search | Action::AskForCall | Action::Palette) => {
                *is_typing_text = true
            }
            Some(action @ (Action::Rows(_) | Action::Pages(_) | Action::Columns(_))) => {
                match action {
                    Action::Rows(rows) => scroll.pan(0, rows.clamp(i32::MIN as isize, i32::MAX as isize)),
                    Action::Pages(pages) => scroll.pan(0, pages * scroll.height as isize),
                    Action::Columns(steps) => scroll.pan(steps * SIDESTEP, 0),
                    _ => {}
                }
                // After keys that are kept, it is part of what they are to do.
                if typed.is_empty() {
                    return;
                }
            }
            Some(_) => {}
            None => return,
        }
        typed.push(Typed::Key(key));
    }

    /// Does all that was asked for before the record was there, behind any window or prompt that is open now.
    pub(super) fn catch_up(&mut self) {
        let Waiting { script, first_commands, typed, .. } = std::mem::take(&mut self.waiting);
        let (popup, prompt) = (self.popup.take(), self.prompt.take());
        self.run_script(&script);
        for typed in first_commands.into_iter().map(Typed::Command).chain(typed) {
            match typed {
                Typed::Key(key) => self.handle_key(key),
                Typed::Command(command) => self.run(&command),
            }
        }
        (self.popup, self.prompt) = (popup.or(self.popup.take()), prompt.or(self.prompt.take()));
    }

    /// A line that fails does not stop the rest, and the first such is what the user is told.
    fn run_script(&mut self, script: &[ScriptLine]) {
        let mut failures = Vec::new();
        for line in script {
            self.status = None;
            self.run(&line.text);
            if let Some((message, Tone::Error)) = &self.status {
                failures.push(line.complaint(message));
            }
        }
        match &failures[..] {
            [] => {}
            [only] => self.say(Tone::Error, only),
            [first, ..] => self.say(Tone::Error, format!("{} lines failed, first {first}", failures.len())),
        }
    }

    /// As in `gvn on @main, 40%, 1200 edits`.
    pub(super) fn describe_progress(&self, job: &Job) -> String {
        let progress = job.0.progress().unwrap_or_default();
        if self.latest_source.as_ref().is_some_and(|source| source.foreign.is_some()) {
            return describe_reading(&progress);
        }
        let Progress { pass, function, functions, runs, .. } = progress;
        let mut text = if pass.is_empty() { FRONT_END.to_owned() } else { pass };
        let all_runs = functions * self.options.pipeline.rows.iter().filter(|row| row.is_enabled).count();
        if let Some(function) = function {
            _ = write!(text, " on @{}", shorten(&function));
        }
        match &self.latest_source {
            _ if all_runs > 0 => _ = write!(text, ", {}% of passes", 100 * runs.saturating_sub(1) / all_runs),
            Some(source) if job.0.step() > 0 && job.0.offset() <= source.span().end => {
                _ = write!(text, ", line {}/{}", source.line_at(job.0.offset()), source.line_count())
            }
            _ => {}
        }
        format!("{text}, {} edits", job.0.step())
    }

    /// The source has no colours yet, since preparing them takes longer than the rest of the first frame.
    pub(super) fn draw_waiting(&mut self, buffer: &mut Buffer, body: Rect, below: Rect) {
        let (Some(source), theme, Waiting { scroll, typed, .. }) =
            (&self.latest_source, &self.theme, &mut self.waiting)
        else {
            return;
        };
        let block = Block::bordered().border_type(BorderType::Thick).border_style(theme.ui(Ui::FocusedBorder));
        let inner = block.inner(body);
        block.render(body, buffer);
        let is_dumps = matches!(source.foreign, Some(Foreign::Dumps(_)));
        let name = source.path.file_name().unwrap_or_default().to_string_lossy();
        Styled::new(format_args!(" {} {name} ", if is_dumps { "Reading" } else { "Source" }), theme.ui(Ui::Key)).draw(
            buffer,
            body.inner(Margin::new(1, 0)),
            0,
        );

        let progress = self.recording.as_ref().and_then(|job| job.0.progress()).filter(|_| is_dumps);
        if let Some((progress, line)) =
            progress.zip(inner.inner(Margin::new(2, 0)).rows().nth(usize::from(inner.height / 2)))
        {
            let gauge =
                LineGauge::default().ratio(share_read(&progress).unwrap_or(0.0)).label(describe_reading(&progress));
            gauge
                .filled_symbol("━")
                .filled_style(theme.ui(Ui::Key))
                .unfilled_style(theme.ui(Ui::Muted))
                .render(line, buffer);
        }
        let count = if is_dumps { 0 } else { source.line_count() };
        (scroll.width, scroll.height) = (inner.width.into(), inner.height.into());
        scroll.clamp(count);
        for (index, line) in scroll.visible(count).zip(inner.rows()) {
            let width = count.ilog10() as usize + 2;
            let mut text = Styled::new(format_args!("{:width$} ", index + 1), theme.ui(Ui::Muted));
            text.push(source.slice(source.line_span(index + 1)), Style::new()).draw(buffer, line, scroll.left);
        }
        draw_scrollbars(buffer, body, scroll, (None, count));

        let mut text = Styled::new(" wait ", theme.ui(Ui::Key));
        text.push(
            if typed.is_empty() { "what you type now is done once the record is there" } else { "to do:" },
            Style::new(),
        );
        for typed in typed.iter() {
            match typed {
                Typed::Key(key) => text.push(format_args!(" {}", key.code), theme.ui(Ui::Key)),
                Typed::Command(command) => text.push(format_args!(" :{command}"), theme.ui(Ui::Key)),
            };
        }
        text.push(if typed.is_empty() { "" } else { "   Esc forgets it" }, theme.ui(Ui::Muted)).draw(buffer, below, 0);
    }
}

fn share_read(&Progress { bytes_done, bytes_total, .. }: &Progress) -> Option<f64> {
    (bytes_total > 0).then(|| (bytes_done as f64 / bytes_total as f64).min(1.0))
}

/// As in `40% of 200.0 MB`. The size of what comes through a pipe is not known.
fn describe_reading(progress: &Progress) -> String {
    let megabytes = |bytes: u64| format!("{:.1} MB", bytes as f64 / 1e6);
    match share_read(progress) {
        Some(share) => format!("{:2.0}% of {}", (100.0 * share).floor(), megabytes(progress.bytes_total)),
        None if progress.bytes_done == 0 => "waiting for the first dump".to_owned(),
        None => format!("{} of dumps", megabytes(progress.bytes_done)),
    }
}
