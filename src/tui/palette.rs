//! The palette: every key's action and every command, in one list that typing narrows.

use ratatui::style::Style;

use super::app::App;
use super::keys::{KEYS, WHILE_STEPPING, action_named};
use super::panes::Target;
use super::popup::{Kind, Popup};
use super::styled::Styled;
use crate::debugger::{command, completions};
use crate::draw::theme::Ui;

impl App {
    pub(super) fn offer_palette(&mut self) {
        let entry = |name: &str, does: &str, target: Target| {
            let mut text = Styled::new(format_args!("{name:24} "), self.theme.ui(Ui::Key));
            text.push(does, Style::new());
            (text, Some(target))
        };
        let mut entries = Vec::new();
        for (group, binding) in KEYS.iter().flat_map(|&(group, bindings)| bindings.iter().map(move |it| (group, it))) {
            let in_force = self.looks.keys.describe(binding, group == WHILE_STEPPING, self.looks.is_ascii);
            let does = match binding.actions.len() {
                1 => binding.does.to_owned(),
                _ => format!("{} ({in_force})", binding.does),
            };
            for &(keys, action) in binding.actions {
                let key = keys.split(' ').next().unwrap_or(keys);
                if action_named(key, self.is_stepping()) == Some(action) {
                    let key = self.looks.keys.hint(key, self.is_stepping()).unwrap_or_default();
                    entries.push(entry(&key, &does, Target::Action(action)));
                }
            }
        }
        let commands = command::usage().enumerate();
        entries.extend(commands.map(|(index, (form, does))| entry(&format!(":{form}"), does, Target::Command(index))));
        self.popup = Some(Popup::new("keys and commands", Kind::Picker(Default::default()), entries));
    }

    /// Runs a form that has only fixed words. For another, the prompt opens with those that it starts with.
    pub(super) fn choose_command(&mut self, index: usize) {
        let Some((form, _)) = command::usage().nth(index) else { return };
        let mut line = String::new();
        for word in form.split(' ') {
            if !completions(None, &line).1.iter().any(|fixed| fixed == word) {
                return self.open_prompt(line, false);
            }
            line.extend([word, " "]);
        }
        self.run(&line);
    }
}
