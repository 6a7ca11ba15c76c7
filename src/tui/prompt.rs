//! The prompt's keys: editing, history and completion.

use crossterm::event::{Event, KeyCode, KeyEvent};
use tui_input::Input;
use tui_input::backend::crossterm::EventHandler;

use super::app::{App, Prompt, Tone};
use crate::debugger::completions;

const MOST_OFFERED: usize = 24;

/// What has been entered at one kind of prompt, oldest first.
#[derive(Default)]
pub struct History {
    lines: Vec<String>,
    /// While the user is looking through them: which is shown, and what had been typed.
    browsing: Option<(usize, String)>,
}

impl History {
    fn remember(&mut self, line: &str) {
        if !line.trim().is_empty() && self.lines.last().is_none_or(|last| last != line) {
            self.lines.push(line.to_owned());
        }
    }

    fn earlier(&mut self, typed: &str) -> Option<String> {
        let (index, _) = self.browsing.get_or_insert_with(|| (self.lines.len(), typed.to_owned()));
        *index = index.checked_sub(1)?;
        Some(self.lines[*index].clone())
    }

    fn later(&mut self) -> Option<String> {
        let (index, typed) = self.browsing.take()?;
        let Some(line) = self.lines.get(index + 1) else { return Some(typed) };
        self.browsing = Some((index + 1, typed));
        Some(line.clone())
    }
}

impl App {
    pub(super) fn open_prompt(&mut self, text: String, is_search: bool) {
        self.histories[usize::from(is_search)].browsing = None;
        self.prompt = Some(Prompt { input: Input::new(text), is_search });
    }

    pub(super) fn type_at_prompt(&mut self, mut prompt: Prompt, key: KeyEvent) {
        let (history, typed) = (&mut self.histories[usize::from(prompt.is_search)], prompt.input.value());
        let replacement = match key.code {
            KeyCode::Enter => {
                history.remember(typed);
                return if prompt.is_search { self.start_search(typed) } else { self.run(typed) };
            }
            KeyCode::Esc => return,
            KeyCode::Backspace if typed.is_empty() => return,
            KeyCode::Up => history.earlier(typed).map(Input::new),
            KeyCode::Down => history.later().map(Input::new),
            KeyCode::Tab if !prompt.is_search => self.complete(&prompt.input),
            _ => {
                history.browsing = None;
                prompt.input.handle_event(&Event::Key(key));
                None
            }
        };
        self.prompt = Some(Prompt { input: replacement.unwrap_or(prompt.input), ..prompt });
    }

    /// Extends the word before the cursor as far as all its completions agree, and lists them if there are several.
    fn complete(&mut self, input: &Input) -> Option<Input> {
        let cursor = input.value().char_indices().nth(input.cursor()).map_or(input.value().len(), |(at, _)| at);
        let (before, after) = input.value().split_at(cursor);
        let (start, words) = completions(self.session.as_ref().map(|session| &session.debugger), before);
        let (first, last) = words.first().zip(words.last())?;
        let mut head = before[..start].to_owned();
        head.extend(first.chars().zip(last.chars()).take_while(|(one, other)| one == other).map(|(it, _)| it));
        match words.len() {
            1 if after.is_empty() => head.push(' '),
            1 => {}
            ..=MOST_OFFERED => self.say(Tone::Plain, words.join("  ")),
            count => self.say(Tone::Plain, format!("{count} choices: {} ...", words[..MOST_OFFERED].join("  "))),
        }
        let cursor = head.chars().count();
        Some(Input::new(head + after).with_cursor(cursor))
    }
}
