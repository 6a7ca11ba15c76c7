//! The terminal interface. It presents the debugger, and decides nothing about the record.
//!
//! One thread draws and handles messages. Keys, the file watcher, the recorder and the live assembler each send
//! theirs from a thread of their own, so the screen never waits for work.

mod actions;
mod app;
mod bars;
mod bisect;
mod clipboard;
mod editor;
mod follower;
pub mod keymap;
mod keys;
mod layout;
mod lesson;
mod looks;
mod mouse;
mod navigation;
mod palette;
mod panes;
mod popup;
mod presets;
mod prompt;
mod recording;
mod render;
mod scroll;
mod session;
mod split;
mod stepping;
mod styled;
mod terminal;
#[cfg(test)]
mod tests;
mod waiting;
mod watcher;
mod windows;
mod workers;

use std::io::{self, IsTerminal};
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

use crate::debugger::ProgramInput;
use crate::debugger::script::ScriptLine;
use crate::draw::theme::Theme;
use crate::pipeline::Options;
use crate::source::{Diagnostic, Input};
use app::App;
pub use looks::Looks;
pub use presets::Preset;
use terminal::Screen;
use workers::Message;

/// A small file is recorded within this time, and then its errors can be reported without the screen flashing.
const FIRST_WAIT: Duration = Duration::from_millis(5);
const PROGRESS_INTERVAL: Duration = Duration::from_millis(50);

pub struct Launch {
    /// Without one, the user picks a sample.
    pub input: Option<Input>,
    pub options: Options,
    pub looks: Looks,
    /// To run once the record is there, and the commands after it.
    pub script: Vec<ScriptLine>,
    pub commands: Vec<String>,
    pub program_input: ProgramInput,
    /// It brings its own programs.
    pub lesson: Option<crate::learn::Lesson>,
}

/// Runs until the user quits. An error is ready to print, on the restored terminal.
pub fn run(Launch { input, options, looks, script, commands, program_input, lesson }: Launch) -> Result<(), String> {
    let source = input.as_ref().map(Input::read).transpose().map_err(|error| error.render(None))?;
    if !io::stdout().is_terminal() {
        return Err(no_terminal("standard output is not one"));
    }
    terminal::reserve();
    let (sender, messages) = mpsc::channel();
    let theme = looks.theme.clone().or_else(|| Theme::named(Theme::NAMES[0])).expect("it is built in");
    let mut app = App::new(options, theme, commands, sender.clone());
    app.adopt(looks);
    app.first_input = program_input;
    app.waiting.script = script;
    match source {
        Some(source) => app.open(source, input.filter(|input| !input.is_standard_input())),
        None if let Some(lesson) = lesson => app.open_lesson(lesson),
        None => app.offer_samples(),
    }
    if app.is_recording()
        && let Ok(message) = messages.recv_timeout(FIRST_WAIT)
    {
        app.handle(message);
    }
    if app.exit.is_none() {
        let mut screen = Screen::open(app.looks.depth).map_err(no_terminal)?;
        workers::read_keys(sender);
        serve(&mut app, &mut screen, &messages).map_err(|error| format!("error: the terminal failed: {error}"))?;
    }
    app.exit.take().unwrap_or(Ok(()))
}

fn no_terminal(cause: impl std::fmt::Display) -> String {
    Diagnostic::new(format!("the debugger's screen needs a terminal: {cause}"))
        .help("without one, use --batch, as in `phiscope debug FILE --batch -x next -x 'print ir'`")
        .render(None)
}

fn serve(app: &mut App, screen: &mut Screen, messages: &Receiver<Message>) -> io::Result<()> {
    while app.exit.is_none() {
        screen.draw(|frame| app.render(frame))?;
        let first =
            if app.is_recording() { messages.recv_timeout(PROGRESS_INTERVAL).ok() } else { messages.recv().ok() };
        // Keys that came while we drew are all handled before we draw again.
        for message in first.into_iter().chain(messages.try_iter()) {
            app.handle(message);
        }
        if std::mem::take(&mut app.wants_suspend) {
            screen.suspend()?;
        }
        if let Some(text) = app.wanted_copy.take() {
            screen.copy(&text)?;
        }
        if let Some(mut editor) = app.wanted_editor.take().filter(|_| app.exit.is_none()) {
            let outcome = workers::without_reading_keys(|| screen.lend(&mut editor))?;
            app.editor_ended(&editor, outcome);
        }
    }
    Ok(())
}
