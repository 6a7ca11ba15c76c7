//! The keys in force: the user's own, over those of `keys`.

use crossterm::event::KeyEvent;

use super::keys::{self, Action, Binding};
use super::panes::PaneId;
use crate::debugger::command::Command;

/// Settings files hold these names, so none may ever change or go.
#[rustfmt::skip]
pub const ACTIONS: &[(&str, Action)] = {
    use Action::*;
    &[
        ("next-pass", Pass("next")), ("previous-pass", Pass("prev")),
        ("next-rewrite", Run("step")), ("previous-rewrite", Run("back")),
        ("next-edit", Run("stepi")), ("previous-edit", Run("backi")),
        ("continue", Run("continue")), ("reverse-continue", Run("reverse-continue")),
        ("run", StartProgram), ("call", AskForCall), ("run-to-cursor", RunToCursor),
        ("origin", RunOnNode("goto #")), ("erasure", RunOnNode("goto erase ")),
        ("why", RunOnNode("why ")), ("watch", RunOnNode("watch ")), ("breakpoint", ToggleBreakpoint),
        ("definition", Definition), ("users", Users), ("jump-back", Return),
        ("down", Rows(1)), ("up", Rows(-1)), ("left", Columns(-1)), ("right", Columns(1)),
        ("page-down", Pages(1)), ("page-up", Pages(-1)), ("first-row", Rows(isize::MIN)), ("last-row", Rows(isize::MAX)),
        ("enter", Enter), ("escape", Escape),
        ("search", Search), ("next-match", SearchAgain(1)), ("previous-match", SearchAgain(-1)),
        ("functions", Functions), ("overlays", Overlays), ("next-overlay", NextOverlay),
        ("next-pane", NextPane(1)), ("previous-pane", NextPane(-1)),
        ("pane-passes", Focus(PaneId::Passes)), ("pane-source", Focus(PaneId::Source)), ("pane-ir", Focus(PaneId::Ir)),
        ("pane-def-use", Focus(PaneId::Chains)), ("pane-diff", Focus(PaneId::Diff)), ("pane-cfg", Focus(PaneId::Cfg)),
        ("pane-arm", Focus(PaneId::Arm)), ("pane-tree", Focus(PaneId::Tree)), ("pane-dag", Focus(PaneId::Dag)),
        ("pane-run", Focus(PaneId::Run)),
        ("zoom", Zoom), ("next-layout", NextLayout),
        ("narrower", Widen(-1)), ("wider", Widen(1)), ("shorter", Heighten(-1)), ("taller", Heighten(1)),
        ("toggle-pass", TogglePass), ("toggle-fold", ToggleFold), ("reload", Reload), ("errors", Errors),
        ("explain", Explain), ("edit", Edit), ("copy-line", CopyLine), ("copy-pane", CopyPane), ("palette", Palette),
        ("next-theme", Theme), ("prompt", Prompt), ("help", Help), ("suspend", Suspend), ("quit", Quit),
    ]
};

#[derive(Default)]
pub struct Keymap(Vec<OwnKey>);

struct OwnKey {
    /// As `keys::name_of` spells it.
    key: String,
    /// Whether it is among the keys that come first while a program runs.
    is_stepping: bool,
    action: Option<Action>,
}

impl Keymap {
    /// `key` is from `parse_key`, and `action` from `parse_action`.
    pub fn bind(&mut self, key: String, is_stepping: bool, action: Option<Action>) -> Result<(), String> {
        if self.own(&key, is_stepping).is_some() {
            return Err(format!("`{key}` is bound twice"));
        }
        self.0.push(OwnKey { key, is_stepping, action });
        Ok(())
    }

    fn own(&self, key: &str, is_stepping: bool) -> Option<&OwnKey> {
        self.0.iter().find(|own| own.key == key && own.is_stepping == is_stepping)
    }

    pub(super) fn action_for(&self, key: KeyEvent, is_stepping: bool) -> Option<Action> {
        self.action_named(&keys::name_of(key), is_stepping)
    }

    fn action_named(&self, key: &str, is_stepping: bool) -> Option<Action> {
        let meaning = |is_stepping| match self.own(key, is_stepping) {
            Some(own) => Some(own.action),
            None => keys::actions(is_stepping).find(|it| it.0 == key).map(|it| Some(it.1)),
        };
        is_stepping.then(|| meaning(true)).flatten().or_else(|| meaning(false))?
    }

    /// Those of `defaults` that still do `action`, and then the user's own keys for it.
    fn keys_for<'a>(
        &'a self,
        action: Action,
        defaults: impl Iterator<Item = &'a str>,
        is_stepping: bool,
    ) -> Vec<&'a str> {
        let mut keys = Vec::new();
        for key in defaults.chain(self.0.iter().map(|own| &*own.key)) {
            if self.action_named(key, is_stepping) == Some(action) && !keys.contains(&key) {
                keys.push(key);
            }
        }
        keys
    }

    /// As in `n N` or `j/↓ k/↑`.
    pub(super) fn describe(&self, binding: &Binding, is_stepping: bool, is_ascii: bool) -> String {
        let shown = |key| Some(keys::short(key)).filter(|it| !is_ascii || it.is_ascii()).unwrap_or(key.to_owned());
        let alternatives = |&(defaults, action): &(&'static str, Action)| {
            let keys: Vec<_> = self.keys_for(action, defaults.split(' '), is_stepping).into_iter().map(shown).collect();
            if keys.is_empty() { "(none)".to_owned() } else { keys.join("/") }
        };
        binding.actions.iter().map(alternatives).collect::<Vec<_>>().join(" ")
    }

    /// What the key bar shows for default keys such as `n/N`, unless no key does their work now.
    pub(super) fn hint(&self, defaults: &str, is_stepping: bool) -> Option<String> {
        let in_force = |key: &str| {
            let Some(action) = keys::action_named(key, is_stepping) else { return Some(key.to_owned()) };
            let others = keys::actions(true).chain(keys::actions(false)).map(|it| it.0);
            let candidates =
                std::iter::once(key).chain(self.0.iter().map(|own| &*own.key)).chain(others.map(|it| -> &str { it }));
            self.keys_for(action, candidates, is_stepping).first().map(|&key| key.to_owned())
        };
        let keys: Vec<_> =
            if defaults == "/" { vec![in_force("/")] } else { defaults.split('/').map(in_force).collect() };
        let shown: Vec<_> = keys.into_iter().flatten().collect();
        (!shown.is_empty()).then(|| shown.join("/"))
    }

    /// Each of the user's own keys, and what it does.
    pub(super) fn own_keys(&self) -> Vec<(String, String)> {
        let row = |OwnKey { key, is_stepping, action }: &OwnKey| {
            let does = match (ACTIONS.iter().find(|it| Some(it.1) == *action), action) {
                (Some((name, _)), _) => (*name).to_owned(),
                (None, Some(Action::Run(command))) => format!(":{command}"),
                _ => "nothing".to_owned(),
            };
            (keys::short(key), format!("{does}{}", if *is_stepping { ", while a program runs" } else { "" }))
        };
        self.0.iter().map(row).collect()
    }
}

pub const KEY_HELP: &str = "a key is one character, Ctrl-a to Ctrl-z, F1 to F12, Space, Tab, Shift-Tab, Backspace, \
                            Delete, Insert, Home, End, PageUp, PageDown, Up, Down, Left or Right";

/// The one spelling of a key that the user has named.
pub fn parse_key(text: &str) -> Result<String, String> {
    const NAMED: &str = "Space Tab BackTab Backspace Delete Insert Home End PageUp PageDown Up Down Left Right \
                         F1 F2 F3 F4 F5 F6 F7 F8 F9 F10 F11 F12";
    let lower = text.to_ascii_lowercase().replace("ctrl+", "ctrl-").replace("shift+", "shift-");
    match (&*lower, lower.strip_prefix("ctrl-").map(str::as_bytes)) {
        ("esc" | "escape" | "enter" | "ctrl-c", _) => {
            Err(format!("`{text}` cannot be changed: windows and prompts need it"))
        }
        ("ctrl-i" | "ctrl-m", _) => Err(format!("a terminal cannot tell `{text}` from Tab or Enter")),
        (" ", _) => Ok("Space".to_owned()),
        ("shift-tab", _) => Ok("BackTab".to_owned()),
        (_, Some(&[letter @ b'a'..=b'z'])) => Ok(format!("Ctrl-{}", char::from(letter))),
        _ if text.chars().count() == 1 && !text.contains(char::is_control) => Ok(text.to_owned()),
        _ => match NAMED.split(' ').find(|name| name.eq_ignore_ascii_case(text)) {
            Some(name) => Ok(name.to_owned()),
            None => Err(format!("there is no key `{text}`")),
        },
    }
}

/// The name of an action, a command after `:`, or `none`.
pub fn parse_action(text: &str) -> Result<Option<Action>, String> {
    match text.strip_prefix(':').map(str::trim) {
        Some("q" | "quit") => Ok(Some(Action::Quit)),
        // The keys are read once, and last as long as the program.
        Some(command) => Command::parse(command).map(|_| Some(Action::Run(command.to_owned().leak()))),
        None if text == "none" || text.is_empty() => Ok(None),
        None => match ACTIONS.iter().find(|it| it.0 == text) {
            Some(&(_, action)) => Ok(Some(action)),
            None if Command::parse(text).is_ok() => Err(format!("`{text}` is a command, so write \":{text}\"")),
            None => {
                // Those that share a word with it come near enough.
                let is_near = |name: &&str| name.split('-').any(|word| text.split(['-', '_']).any(|it| it == word));
                let near: Vec<&str> = ACTIONS.iter().map(|it| it.0).filter(is_near).collect();
                let guess = if near.is_empty() { String::new() } else { format!("; there are {}", near.join(", ")) };
                Err(format!("there is no action `{text}`{guess}"))
            }
        },
    }
}

/// Each default key that can be changed, and what it does, spelt as in a settings file.
pub fn defaults(is_stepping: bool) -> impl Iterator<Item = (&'static str, String)> {
    let fixed = |key: &str| parse_key(key).is_err();
    keys::actions(is_stepping).filter(move |it| !fixed(it.0)).filter_map(|(key, action)| {
        match (ACTIONS.iter().find(|it| it.1 == action), action) {
            (Some((name, _)), _) => Some((key, (*name).to_owned())),
            (None, Action::Run(command)) => Some((key, format!(":{command}"))),
            _ => None,
        }
    })
}

/// Each group of default keys, with each of its rows: the keys, and what they do.
pub fn reference() -> impl Iterator<Item = (&'static str, Vec<(String, &'static str)>)> {
    keys::KEYS.iter().map(|&(group, bindings)| {
        let row = |it: &Binding| (Keymap::default().describe(it, group == keys::WHILE_STEPPING, false), it.does);
        (group, bindings.iter().map(row).collect())
    })
}
