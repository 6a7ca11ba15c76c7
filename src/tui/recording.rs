//! Getting a record: the first, and another after each save or change of the pipeline.

use std::sync::Arc;
use std::time::SystemTime;

use super::app::{App, Tone};
use super::follower::Follower;
use super::mouse::Hotspot;
use super::session::Session;
use super::watcher::Watcher;
use super::windows::ERRORS;
use super::workers::{self, Recording};
use crate::draw::highlight;
use crate::source::{Input, Source};

impl App {
    /// Records `source`, and follows `file`, from which it was read.
    pub fn open(&mut self, source: Source, file: Option<Input>) {
        // What comes through a pipe can be read only once.
        let dumps = source.dump_paths();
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

    pub(super) fn receive_recording(&mut self, outcome: Result<Box<Recording>, String>) {
        match outcome {
            Ok(recording) => self.show_recording(*recording),
            Err(error) => self.fail(error),
        }
        self.watch_dependencies();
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
        if self.popup.as_ref().is_some_and(|popup| popup.title == ERRORS) {
            self.show_errors();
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
        let showed_errors = self.popup.take().is_some_and(|popup| popup.title == ERRORS);
        self.hotspots.retain(|(_, hotspot)| !matches!(hotspot, Hotspot::Text(_)));
        let (session, warnings) = Session::after(&old, recording, self.just_switched, self.sender.clone());
        if !warnings.is_empty() {
            self.say(Tone::Error, warnings.join("; "));
        } else if !Arc::ptr_eq(&old.debugger.record().source, &session.debugger.record().source) {
            self.say(Tone::Plain, "reloaded");
        }
        self.session = Some(session);
        // Whoever is mending errors wants to see what is left of them.
        if showed_errors && !self.errors().is_empty() {
            self.show_errors();
        }
    }
}
