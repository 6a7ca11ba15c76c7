//! The state of the screen, and where each message goes.

use std::sync::Arc;
use std::sync::mpsc::Sender;
use std::time::SystemTime;

use crossterm::event::{Event, KeyCode, KeyEvent, KeyModifiers};
use ratatui::layout::Rect;

use super::follower::Follower;
use super::keys::Action;
use super::layout::Arrangement;
use super::looks::Looks;
use super::mouse::Hotspot;
use super::panes::{Pane, PaneId, Panes, View};
use super::popup::{Kind, Popup};
use super::prompt::History;
use super::scroll::Scroll;
use super::session::{Parsing, Session};
use super::waiting::Waiting;
use super::watcher::Watcher;
use super::workers::{Job, Message};
use crate::debugger::ProgramInput;
use crate::draw::theme::Theme;
use crate::pipeline::Options;
use crate::source::{Input, Source};

pub struct App {
    pub(super) session: Option<Session>,
    pub(super) options: Options,
    /// The file that is being followed, unless the source is a sample or standard input.
    pub(super) file: Option<Input>,
    pub(super) watcher: Option<Watcher>,
    /// In its place, for dumps.
    pub(super) follower: Option<Follower>,
    /// One for each file of the user's own passes.
    pub(super) pass_watchers: Vec<Watcher>,
    pub(super) recording: Option<Job>,
    pub(super) latest_source: Option<Arc<Source>>,
    pub(super) recording_began: SystemTime,
    /// The user is at work on the files, so one that is half written must not end the program, record or no record.
    pub(super) has_reloaded: bool,
    /// Why the file, as it is now, is not what the screen shows.
    pub(super) file_error: Option<String>,
    pub(super) is_error_shown: bool,
    pub(super) waiting: Waiting,
    pub(super) first_input: ProgramInput,
    pub(super) sender: Sender<Message>,

    pub(super) theme: Theme,
    pub(super) looks: Looks,
    pub(super) panes: Panes,
    pub(super) arrangement: Arrangement,
    pub(super) is_folded: bool,
    /// The row of the pipeline that was last switched off or on, until the user moves.
    pub(super) just_switched: Option<usize>,
    pub(super) search: String,
    pub(super) lesson: Option<super::lesson::Panel>,
    pub(super) popup: Option<Popup>,
    pub(super) prompt: Option<Prompt>,
    /// Of commands, and of searches.
    pub(super) histories: [History; 2],
    /// Shown until the next key.
    pub(super) status: Option<(String, Tone)>,
    /// What the last frame drew where.
    pub(super) hotspots: Vec<(Rect, Hotspot)>,
    pub(super) wants_suspend: bool,
    pub(super) wanted_editor: Option<std::process::Command>,
    pub(super) wanted_copy: Option<String>,
    pub(super) exit: Option<Result<(), String>>,
}

pub struct Prompt {
    pub input: tui_input::Input,
    pub is_search: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Tone {
    Plain,
    Stopped,
    Error,
}

impl App {
    pub fn new(options: Options, theme: Theme, first_commands: Vec<String>, sender: Sender<Message>) -> App {
        App {
            session: None,
            options,
            file: None,
            watcher: None,
            follower: None,
            pass_watchers: Vec::new(),
            recording: None,
            latest_source: None,
            recording_began: SystemTime::now(),
            has_reloaded: false,
            file_error: None,
            is_error_shown: false,
            waiting: Waiting::new(first_commands),
            first_input: ProgramInput::default(),
            sender,
            theme,
            looks: Looks::default(),
            panes: Panes::default(),
            arrangement: Arrangement::default(),
            is_folded: true,
            just_switched: None,
            search: String::new(),
            lesson: None,
            popup: None,
            prompt: None,
            histories: Default::default(),
            status: None,
            hotspots: Vec::new(),
            wants_suspend: false,
            wanted_editor: None,
            wanted_copy: None,
            exit: None,
        }
    }

    pub(super) fn say(&mut self, tone: Tone, message: impl Into<String>) {
        self.status = Some((message.into(), tone));
    }

    pub(super) fn view(&self) -> Option<View<'_>> {
        Some(View {
            session: self.session.as_ref()?,
            theme: &self.theme,
            search: &self.search,
            is_folded: self.is_folded,
        })
    }

    /// A pane only reads the debugger, so what it needs from another step is fetched beforehand.
    pub(super) fn prepare_pane(&mut self, id: PaneId) {
        if id == PaneId::Dag && self.session.as_mut().and_then(|session| session.debugger.look_up_dag()).is_some() {
            self.panes.content_changed(id);
        }
        if let (PaneId::Tree, Some(session)) = (id, &mut self.session) {
            session.want_tree(&self.sender);
        }
    }

    /// Lets `work` use a pane, brought up to date.
    pub(super) fn with_pane<T>(
        &mut self,
        id: PaneId,
        work: impl FnOnce(&dyn Pane, View, &mut Scroll) -> Option<T>,
    ) -> Option<T> {
        self.prepare_pane(id);
        let view = View {
            session: self.session.as_ref()?,
            theme: &self.theme,
            search: &self.search,
            is_folded: self.is_folded,
        };
        let (pane, scroll) = self.panes.get(id, view);
        work(pane, view, scroll)
    }

    pub fn handle(&mut self, message: Message) {
        match message {
            Message::Terminal(Event::Key(key)) if !key.is_release() => self.handle_key(key),
            Message::Terminal(Event::Mouse(mouse)) => _ = self.handle_mouse(mouse),
            Message::Terminal(_) => {}
            Message::TerminalLost => self.exit = Some(Err("error: the terminal has gone".to_owned())),
            Message::Bisecting(control, news) => self.hear_of_bisecting(&control, news),
            Message::Ran => self.follow_program(),
            Message::Saved => self.reload(),
            Message::Recorded(control, _) if !self.recording.as_ref().is_some_and(|job| job.is(&control)) => {}
            Message::Recorded(_, outcome) => self.receive_recording(outcome),
            Message::Assembled(control, answer) => {
                if self.session.as_mut().is_some_and(|session| session.arm.receive(&control, answer)) {
                    self.panes.content_changed(PaneId::Arm);
                }
            }
            Message::Compared(control, reply) => {
                match self.session.as_mut().and_then(|it| it.comparison.take_if(|job| job.is(&control))).map(|_| reply)
                {
                    Some(Ok(reply)) => self.show_rows(reply.title.unwrap_or_default(), Kind::Prose, &reply.rows),
                    Some(Err(message)) => self.say(Tone::Error, message),
                    None => {}
                }
            }
            Message::Parsed(control) => {
                let is_waiting = |it: &&mut Session| matches!(&it.tree, Parsing::UnderWay(job) if job.is(&control));
                if let Some(session) = self.session.as_mut().filter(is_waiting) {
                    session.tree = Parsing::Done;
                    self.panes.content_changed(PaneId::Tree);
                }
            }
        }
    }

    pub(super) fn handle_key(&mut self, key: KeyEvent) {
        // Windows reports AltGr, which many keyboards need for `[`, `{` and `@`, as Ctrl and Alt.
        let alt_gr = KeyModifiers::CONTROL | KeyModifiers::ALT;
        if key.modifiers.contains(alt_gr) && key.code.as_char().is_some_and(|it| !it.is_ascii_alphabetic()) {
            return self.handle_key(KeyEvent { modifiers: key.modifiers - alt_gr, ..key });
        }
        // Esc and a quick key after it reach us as that key with Alt.
        if key.modifiers.contains(KeyModifiers::ALT) && !key.modifiers.contains(KeyModifiers::CONTROL) {
            self.handle_key(KeyCode::Esc.into());
            return self.handle_key(KeyEvent { modifiers: key.modifiers - KeyModifiers::ALT, ..key });
        }
        self.status = None;
        if self.key_in_lesson(key) {
            return;
        }
        let action = self.looks.keys.action_for(key, self.is_stepping());
        let is_interrupt = key.modifiers.contains(KeyModifiers::CONTROL) && action == Some(Action::Quit);
        if let Some(prompt) = self.prompt.take() {
            if !is_interrupt {
                self.type_at_prompt(prompt, key);
            }
        } else if self.is_program_busy() && is_interrupt {
            self.interrupt_program();
        } else if is_interrupt {
            self.exit = Some(Ok(()));
        } else if self.is_waiting() && self.popup.is_none() {
            self.key_while_waiting(key, action);
        } else if !self.popup.as_mut().is_some_and(|popup| popup.type_key(key)) {
            action.into_iter().for_each(|action| self.act(action));
        }
    }
}
