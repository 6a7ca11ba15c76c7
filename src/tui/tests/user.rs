//! Someone at the keyboard, who waits for the screen after each gesture.

use std::path::Path;
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

use crossterm::event::{Event, KeyCode, KeyModifiers, MouseButton, MouseEvent, MouseEventKind};
use ratatui::Terminal;
use ratatui::backend::TestBackend;

use super::LARGE;
use crate::draw::theme::Theme;
use crate::ir::print;
use crate::pipeline::Pipeline;
use crate::samples::SAMPLES;
use crate::source::{Input, Source};
use crate::testing;
use crate::tui::app::App;
use crate::tui::workers::Message;

pub struct User {
    pub app: App,
    pub messages: Receiver<Message>,
    pub terminal: Terminal<TestBackend>,
}

impl User {
    pub fn with(size: (u16, u16), start: impl FnOnce(&mut App)) -> User {
        let (sender, messages) = mpsc::channel();
        let mut app = App::new(testing::options(Pipeline::level(2)), Theme::named("dark").unwrap(), Vec::new(), sender);
        start(&mut app);
        let mut user = User { app, messages, terminal: Terminal::new(TestBackend::new(size.0, size.1)).unwrap() };
        user.settle();
        user
    }

    pub fn opens(name: &str, size: (u16, u16)) -> User {
        let sample = SAMPLES.iter().find(|sample| sample.name == name).unwrap();
        User::with(size, |app| app.open(sample.source(), None))
    }

    pub fn opens_text(name: &str, text: &str) -> User {
        User::with(LARGE, |app| app.open(Source::from_text(name, text), None))
    }

    pub fn opens_file(path: &Path) -> User {
        let input = Input {
            foreign: None,
            path: path.to_owned(),
            language: None,
            encoding: encoding_rs::UTF_8,
            preprocessing: Default::default(),
        };
        User::with(LARGE, |app| app.open(input.read().unwrap(), Some(input)))
    }

    pub fn receive(&mut self) -> Message {
        self.messages.recv_timeout(Duration::from_secs(120)).expect("a worker answers")
    }

    pub fn settle(&mut self) {
        while self.app.is_recording()
            || self
                .app
                .session
                .as_ref()
                .is_some_and(|it| it.arm.is_working() || it.bisection.is_some() || it.comparison.is_some())
            || self.app.is_program_busy()
        {
            let message = self.receive();
            self.app.handle(message);
        }
        self.terminal.draw(|frame| self.app.render(frame)).unwrap();
    }

    pub fn sends(&mut self, event: Event) -> &mut User {
        self.app.handle(Message::Terminal(event));
        self.settle();
        self
    }

    pub fn types(&mut self, keys: &str) -> &mut User {
        keys.chars().fold(self, |user, key| user.sends(Event::Key(key_code(key).into())))
    }

    /// Takes no answer from any worker.
    pub fn types_ahead(&mut self, keys: &str) -> &mut User {
        for key in keys.chars() {
            self.app.handle(Message::Terminal(Event::Key(key_code(key).into())));
        }
        self.terminal.draw(|frame| self.app.render(frame)).unwrap();
        self
    }

    pub fn settles(&mut self) -> &mut User {
        self.settle();
        self
    }

    pub fn mouses(&mut self, kind: MouseEventKind, column: u16, row: u16) -> &mut User {
        self.sends(Event::Mouse(MouseEvent { kind, column, row, modifiers: KeyModifiers::NONE }))
    }

    pub fn find(&self, text: &str) -> (u16, u16) {
        let screen = self.screen();
        let found =
            screen.lines().zip(0..).find_map(|(line, y)| Some((line[..line.find(text)?].chars().count() as u16, y)));
        found.unwrap_or_else(|| panic!("no `{text}` on\n{screen}"))
    }

    pub fn clicks(&mut self, text: &str) -> &mut User {
        let (column, row) = self.find(text);
        self.mouses(MouseEventKind::Down(MouseButton::Left), column, row)
    }

    /// Saves as editors do, by renaming a new file over the old, and waits for the watcher to notice.
    pub fn saves(&mut self, path: &Path, text: &str) -> &mut User {
        std::fs::write(path.with_extension("new"), text).unwrap();
        std::fs::rename(path.with_extension("new"), path).unwrap();
        let message = self.receive();
        assert!(matches!(message, Message::Saved));
        self.app.handle(message);
        self.settle();
        self
    }

    pub fn screen(&self) -> String {
        let buffer = self.terminal.backend().buffer();
        let rows = buffer.content.chunks(buffer.area.width.into());
        rows.map(|row| row.iter().map(|cell| cell.symbol()).collect::<String>().trim_end().to_owned() + "\n").collect()
    }

    /// Without times, and without the line of the pass, which moves whenever that file is edited. Paths are as on Unix.
    pub fn picture(&self) -> String {
        let cut = |line: &str| line.find(".rs:").map_or(line.to_owned(), |at| format!("{}.rs", line[..at].trim()));
        let time = regex::Regex::new(r"[ \d][ \d.]\d[µm]s|[ \d]\d\.\ds").unwrap();
        self.screen()
            .replace('\\', "/")
            .lines()
            .map(|line| time.replace_all(&cut(line), " time").into_owned() + "\n")
            .collect()
    }

    #[track_caller]
    pub fn sees(&mut self, text: &str) -> &mut User {
        assert!(self.screen().contains(text), "no `{text}` on\n{}", self.screen());
        self
    }

    #[track_caller]
    pub fn misses(&mut self, text: &str) -> &mut User {
        assert!(!self.screen().contains(text), "`{text}` is on\n{}", self.screen());
        self
    }

    #[track_caller]
    pub fn has_selected(&mut self, line: &str) -> &mut User {
        let session = self.app.session.as_ref().unwrap();
        let selected = print::node(session.debugger.graph(), session.selection.unwrap()).to_string();
        assert!(selected.starts_with(line), "`{selected}` is selected on\n{}", self.screen());
        self
    }
}

fn key_code(key: char) -> KeyCode {
    match key {
        '\n' => KeyCode::Enter,
        '\t' => KeyCode::Tab,
        '\x1b' => KeyCode::Esc,
        '\x08' => KeyCode::Backspace,
        _ => KeyCode::Char(key),
    }
}
