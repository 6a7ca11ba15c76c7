//! What each key does.

use clap::ValueEnum;

use super::app::{App, Tone};
use super::keys::Action;
use super::panes::{PaneId, Target};
use super::popup::Kind;
use crate::debugger::command::{Command, View};
use crate::debugger::{Overlay, Reply, Trigger, is_unasked};
use crate::source::FileLine;

/// How far `h` and `l` scroll.
pub const SIDESTEP: isize = 8;

impl App {
    pub(super) fn act(&mut self, action: Action) {
        if self.popup.is_some() && self.act_in_popup(action) {
            return;
        }
        let focus = self.arrangement.focus;
        match action {
            Action::Run(command) => self.run(command),
            Action::Pass(command) => self.run(&format!("{command}{}", if self.is_folded { " changed" } else { "" })),
            Action::RunOnNode(command) => match self.subject() {
                Some(node) => self.run(&format!("{command}{}", node.number())),
                None => self.say(Tone::Plain, "select a node first"),
            },
            Action::ToggleBreakpoint => _ = self.toggle_breakpoint(),
            Action::StartProgram => self.start_program(),
            Action::AskForCall => self.ask_for_call(),
            Action::RunToCursor => self.run_to_cursor(),
            Action::Rows(rows) => self.move_cursor(|_| rows),
            Action::Pages(pages) => self.move_cursor(|height| pages * height.saturating_sub(1).max(1) as isize),
            Action::Columns(steps) => self.panes.pan(focus, steps * SIDESTEP, 0),
            Action::Enter if focus == PaneId::Cfg => {
                _ = self.target().and_then(|block| self.follow_chain(block.node()?, false))
            }
            Action::Enter => self.target().into_iter().for_each(|target| self.go_to(target)),
            Action::Definition | Action::Users => {
                _ = self.subject().and_then(|node| self.follow_chain(node, action == Action::Users))
            }
            Action::Return => match self.session.as_mut().and_then(|session| session.trail.pop()) {
                Some(node) => self.select(node, None),
                None => self.say(Tone::Plain, "there is no jump to go back from"),
            },
            Action::Search | Action::Prompt => self.open_prompt(String::new(), action == Action::Search),
            Action::Palette => self.offer_palette(),
            Action::Explain if focus == PaneId::Arm => self.explain_arm_line(),
            Action::Explain => self.act(Action::RunOnNode("explain ")),
            Action::Edit => self.ask_for_editor(),
            Action::CopyLine | Action::CopyPane => self.copy(action == Action::CopyPane),
            Action::SearchAgain(direction) => self.search_from_cursor(direction),
            Action::Functions => _ = self.offer_functions(),
            Action::Overlays => self.offer_overlays(),
            Action::NextOverlay => {
                let next = self.view().and_then(|view| view.debugger().overlay()).map_or(0, |it| it as usize + 1);
                self.go_to(Target::Overlay(Overlay::value_variants().get(next).copied()));
            }
            Action::NextPane(by) => {
                // The last is that of the running program.
                let count = PaneId::ALL.len() - usize::from(!self.is_stepping());
                self.arrangement.focus_on(PaneId::ALL[(focus as isize + by).rem_euclid(count as isize) as usize]);
            }
            Action::Focus(pane) => self.arrangement.focus_on(pane),
            Action::Zoom => self.arrangement.is_zoomed ^= true,
            Action::NextLayout => self.next_layout(),
            Action::Widen(steps) => self.resize_pane(4 * steps, 0),
            Action::Heighten(steps) => self.resize_pane(0, 2 * steps),
            Action::TogglePass => self.toggle_pass(),
            Action::ToggleFold => {
                self.is_folded ^= true;
                self.panes.content_changed(PaneId::Passes);
            }
            Action::Reload => self.reload(),
            Action::Errors => self.show_errors(),
            Action::Theme => self.next_theme(),
            Action::Help => self.show_help(),
            Action::Escape if self.stop_bisecting() => {}
            Action::Escape if self.session.as_mut().is_some_and(|session| session.comparison.take().is_some()) => {}
            Action::Escape => self.escape(),
            Action::Suspend => self.wants_suspend = true,
            Action::Quit => self.exit = Some(Ok(())),
        }
    }

    /// Says whether the window took the action. Otherwise it closes, and the action goes to the panes, though one
    /// that asks about a node asks about the window's.
    fn act_in_popup(&mut self, action: Action) -> bool {
        let is_alone = self.latest_source.is_none();
        let Some(popup) = &mut self.popup else { return false };
        match (action, popup.target()) {
            (Action::Rows(rows), _) => popup.move_by(rows),
            (Action::Pages(pages), _) => popup.move_by(pages * popup.scroll.height as isize),
            (Action::Columns(steps), _) => popup.scroll.pan(steps * SIDESTEP, 0),
            (Action::Enter, Some(target)) => self.go_to(target),
            (Action::Enter, None) if popup.is_picker() => {}
            // With no record behind it, closing the list of samples leaves nothing to do.
            (Action::Escape, _) if is_alone => self.exit = Some(Ok(())),
            (Action::Enter | Action::Escape | Action::Quit | Action::Help, _) => self.popup = None,
            (Action::Suspend, _) => return false,
            _ if popup.is_picker() => {}
            (Action::CopyLine | Action::CopyPane, _) => return false,
            (Action::Explain, Some(target)) if target.node().is_some() => self.act(Action::RunOnNode("explain ")),
            (_, target) => {
                self.popup = None;
                let asked = target
                    .and_then(Target::node)
                    .filter(|_| matches!(action, Action::RunOnNode(_) | Action::ToggleBreakpoint));
                match (action, asked) {
                    (Action::RunOnNode(command), Some(node)) => self.run(&format!("{command}{}", node.number())),
                    (_, Some(node)) => self.run(&format!("break {}", node.number())),
                    (_, None) => return false,
                }
            }
        }
        true
    }

    /// Runs a command of the debugger, and shows its answer.
    pub(super) fn run(&mut self, command: &str) {
        let command = command.trim();
        match command {
            "" => return,
            "q" | "quit" => return self.exit = Some(Ok(())),
            _ => {}
        }
        let Some(session) = &mut self.session else { return self.waiting.keep_command(command) };
        let is_drawn = matches!(Command::parse(command), Ok(Command::Print(View::Ir | View::Diff | View::Cfg)));
        match Command::parse(command) {
            Ok(Command::Bisect(input)) => return self.start_bisecting(&input),
            Ok(Command::Pane(index)) => return self.arrangement.focus_on(PaneId::ALL[index]),
            Ok(Command::CompareMethods) => return session.compare_methods(self.sender.clone()),
            _ => {}
        }
        let before = (session.debugger.position(), session.debugger.function());
        let (overlay, was_stepping) = (session.debugger.overlay(), session.debugger.execution().is_some());
        let Reply { title, rows, status, focus, fields } = match session.debugger.execute(command) {
            Ok(reply) => reply,
            Err(message) => return self.say(Tone::Error, message),
        };
        if focus.is_some() {
            session.choose(focus);
            self.panes.selection_changed(None);
        }
        if before != (session.debugger.position(), session.debugger.function()) {
            session.follow_cursor();
            self.panes.cursor_moved();
            self.just_switched = None;
        }
        if was_stepping || session.debugger.execution().is_some() {
            self.panes.run_changed();
        }
        if overlay != session.debugger.overlay() {
            self.panes.cursor_moved();
            self.panes.selection_changed(None);
        }
        if let Some(title) = title {
            // A story or a list reads best wrapped; a drawing or a listing would be spoilt.
            self.show_rows(
                title,
                if is_drawn || fields.is_empty() || fields.contains_key("names") { Kind::Listing } else { Kind::Prose },
                &rows,
            );
        } else if let Some(status) = status {
            self.say(if focus.is_some() { Tone::Stopped } else { Tone::Plain }, status);
        }
    }

    fn toggle_breakpoint(&mut self) -> Option<()> {
        let (trigger, arguments) = match self.target() {
            Some(Target::Line(offset, _)) => {
                let line = FileLine::at(&self.session.as_ref()?.debugger.record().source, offset);
                (Trigger::Line(line.clone()), format!("line {line}"))
            }
            Some(Target::Pass(row)) => (Trigger::Pass(self.pass_name(row)), format!("pass {}", self.pass_name(row))),
            Some(Target::Unasked(run)) => {
                let name = self.session.as_ref()?.debugger.journal().runs()[run].name.to_string();
                (Trigger::Pass(name.clone()), format!("pass {name}"))
            }
            Some(Target::Inferred(run)) => {
                let course = self.session.as_ref()?.debugger.course()?;
                let name = course.names[course.index_of(run).ok()?].clone();
                (Trigger::Pass(name.clone()), format!("pass {name}"))
            }
            _ => self.subject().map(|node| (Trigger::Create(Some(node)), node.number().to_string()))?,
        };
        let existing = self.session.as_ref()?.debugger.breakpoints().iter().find(|it| it.trigger == trigger);
        self.run(&existing.map_or(format!("break {arguments}"), |it| format!("delete {}", it.number)));
        Some(())
    }

    /// Acts on the pass under the cursor of the pass list if that has the focus, and else on the current one.
    fn toggle_pass(&mut self) {
        if self.view().is_some_and(|view| view.debugger().imported().is_some()) {
            return self.say(Tone::Error, "phiscope cannot switch off a pass of another compiler's");
        }
        let current = self.view().and_then(|view| view.debugger().position().pass(view.debugger().journal()));
        let (is_unasked, current) = (current.is_some_and(is_unasked), current.and_then(|run| run.row));
        let needed = "this run cannot be switched off: the pass after it needs what it makes";
        let row = match self.target() {
            Some(Target::Pass(row)) => row,
            Some(Target::Folded) => return self.act(Action::ToggleFold),
            Some(empty @ Target::EmptyPoint(..)) => return self.go_to(empty),
            Some(Target::Manager(..)) => {
                return self.say(Tone::Error, "a manager stays on; x switches one of its passes");
            }
            Some(Target::Unasked(_)) => return self.say(Tone::Error, needed),
            _ if is_unasked && self.just_switched.is_none() => return self.say(Tone::Error, needed),
            _ => self.just_switched.or(current),
        };
        let Some(row) = row else { return self.say(Tone::Error, "the front end cannot be switched off") };
        let (name, was_enabled) = (self.pass_name(Some(row)), self.options.pipeline.rows[row].is_enabled);
        match self.options.pipeline.set_enabled(row, !was_enabled) {
            Ok(()) if was_enabled => self.say(Tone::Plain, format!("{name} is off; x switches it on again")),
            Ok(()) => self.say(Tone::Plain, format!("{name} is on")),
            Err(message) => return self.say(Tone::Error, message),
        }
        self.just_switched = Some(row);
        self.record_again();
    }

    fn escape(&mut self) {
        if self.is_program_busy() {
            self.interrupt_program();
        } else if self.file_error.is_some() && self.is_error_shown {
            self.is_error_shown = false;
        } else if self.arrangement.is_zoomed {
            self.arrangement.is_zoomed = false;
        } else if !self.search.is_empty() {
            self.search.clear();
        } else if let Some(session) = &mut self.session {
            session.choose(None);
            self.panes.selection_changed(None);
        }
    }
}
