//! The state of the screen, and where each message goes.

use std::sync::Arc;
use std::sync::mpsc::Sender;
use std::time::SystemTime;

use crossterm::event::{Event, KeyCode, KeyEvent, KeyModifiers, MouseButton, MouseEvent, MouseEventKind};
use ratatui::layout::{Margin, Position, Rect};

use super::follower::Follower;
use super::keys::Action;
use super::layout::Arrangement;
use super::looks::Looks;
use super::panes::{Pane, PaneId, Panes, View};
use super::popup::{Kind, Popup};
use super::prompt::History;
use super::scroll::Scroll;
use super::session::{Parsing, Session};
use super::styled::Styled;
use super::waiting::Waiting;
use super::watcher::Watcher;
use super::workers::{self, Job, Message, Recording};
use crate::debugger::ProgramInput;
use crate::draw::highlight;
use crate::draw::theme::Theme;
use crate::pipeline::Options;
use crate::source::{Foreign, Input, Source};

pub struct App {
    pub(super) session: Option<Session>,
    pub(super) options: Options,
    /// The file that is being followed, unless the source is a sample or standard input.
    pub(super) file: Option<Input>,
    watcher: Option<Watcher>,
    /// In its place, for dumps.
    follower: Option<Follower>,
    /// One for each file of the user's own passes.
    pass_watchers: Vec<Watcher>,
    pub(super) recording: Option<Job>,
    pub(super) latest_source: Option<Arc<Source>>,
    recording_began: SystemTime,
    /// The user is at work on the files, so one that is half written must not end the program, record or no record.
    has_reloaded: bool,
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

#[derive(Clone)]
pub enum Hotspot {
    Pane(PaneId),
    Text(Styled),
    Action(Action),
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

    /// Records `source`, and follows `file`, from which it was read.
    pub fn open(&mut self, source: Source, file: Option<Input>) {
        // What comes through a pipe can be read only once.
        let dumps = if let Some(Foreign::Dumps(paths)) = &source.foreign { &paths[..] } else { &[] };
        let file = file.filter(|_| dumps.iter().all(|path| path.is_file() || path.is_dir()));
        self.follower =
            (file.is_some() && !dumps.is_empty()).then(|| Follower::new(dumps.to_vec(), self.sender.clone()));
        match file
            .as_ref()
            .filter(|_| dumps.is_empty())
            .map(|file| Watcher::new(&file.path, self.sender.clone()))
            .transpose()
        {
            Ok(watcher) => self.watcher = watcher,
            Err(error) => self.say(Tone::Error, format!("cannot watch the file ({error}); press r after saving it")),
        }
        match self.options.pass_files().iter().map(|path| Watcher::new(path, self.sender.clone())).collect() {
            Ok(watchers) => self.pass_watchers = watchers,
            Err(error) => self.say(Tone::Error, format!("cannot watch a plugin ({error}); press r after building it")),
        }
        self.file = file;
        let source = Arc::new(source);
        self.record(source.clone());
        std::thread::spawn(move || highlight::warm_up(&source));
    }

    pub fn is_recording(&self) -> bool {
        self.recording.is_some()
    }

    pub(super) fn record(&mut self, source: Arc<Source>) {
        (self.latest_source, self.recording_began) = (Some(source.clone()), SystemTime::now());
        self.recording = Some(workers::record(source, self.options.clone(), self.sender.clone()));
    }

    /// Records again with the options as they are now: the source that is on its way, or else the one on screen.
    pub(super) fn record_again(&mut self) {
        let shown = self.session.as_ref().map(|session| session.debugger.record().source.clone());
        if let Some(source) = shown.filter(|_| !self.is_recording()).or_else(|| self.latest_source.clone()) {
            self.record(source);
        }
    }

    pub(super) fn reload(&mut self) {
        self.has_reloaded = true;
        match self.file.as_ref().map(Input::read) {
            None if !self.options.pass_files().is_empty() => {
                self.file_error = None;
                self.record_again();
            }
            None => self.say(Tone::Plain, "there is no file to read again"),
            Some(Ok(source)) => {
                self.file_error = None;
                self.record(Arc::new(source));
            }
            Some(Err(error)) => self.fail(error.render(None)),
        }
    }

    fn watch_dependencies(&mut self) {
        // Another pipeline for the last good source says nothing of what the file needs now.
        let is_stale = self.file_error.is_some() && self.is_latest_shown();
        if let (Some(watcher), Some(source), false) = (&mut self.watcher, &self.latest_source, is_stale)
            && let Err(error) = watcher.follow(&source.dependencies(), self.recording_began)
        {
            self.say(Tone::Error, format!("cannot watch an included file ({error}); press r after saving it"));
        }
    }

    fn is_latest_shown(&self) -> bool {
        let sources = self.session.as_ref().zip(self.latest_source.as_ref());
        sources.is_some_and(|(session, latest)| Arc::ptr_eq(&session.debugger.record().source, latest))
    }

    fn fail(&mut self, error: String) {
        self.recording = None;
        match self.session {
            None if !self.has_reloaded => self.exit = Some(Err(error)),
            _ => (self.file_error, self.is_error_shown, self.status) = (Some(error), true, None),
        }
    }

    fn show_recording(&mut self, recording: Recording) {
        self.recording = None;
        self.panes.record_changed(&recording.0.record);
        if !self.options.pass_files().is_empty() {
            self.options.pipeline = recording.0.record.options.pipeline.clone();
        }
        let Some(old) = self.session.take() else {
            let mut session = Session::new(recording, self.sender.clone());
            session.debugger.set_input(std::mem::take(&mut self.first_input));
            if let [first, rest @ ..] = &session.notices[..] {
                let more = if rest.is_empty() { String::new() } else { format!(", and {} more", rest.len()) };
                self.say(Tone::Plain, format!("notice: {}{more} (!)", first.message));
            }
            self.session = Some(session);
            return self.catch_up();
        };
        // The ids in a window, and in the text under the mouse, were those of the old record.
        self.popup = None;
        self.hotspots.retain(|(_, hotspot)| !matches!(hotspot, Hotspot::Text(_)));
        let (session, warnings) = Session::after(&old, recording, self.just_switched, self.sender.clone());
        if !warnings.is_empty() {
            self.say(Tone::Error, warnings.join("; "));
        } else if !Arc::ptr_eq(&old.debugger.record().source, &session.debugger.record().source) {
            self.say(Tone::Plain, "reloaded");
        }
        self.session = Some(session);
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
            Message::Recorded(_, outcome) => {
                match outcome {
                    Ok(recording) => self.show_recording(*recording),
                    Err(error) => self.fail(error),
                }
                self.watch_dependencies();
            }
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

    fn handle_mouse(&mut self, MouseEvent { kind, column, row, modifiers }: MouseEvent) -> Option<()> {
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
            _ => {}
        }
        None
    }
}
