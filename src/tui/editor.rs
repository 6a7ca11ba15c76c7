//! The key `e`: the user's own editor, at the selected line of the source.

use std::ffi::OsString;
use std::io;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitStatus};

use super::app::{App, Tone};
use super::panes::{PaneId, Target};
use crate::source::bitcode;

impl App {
    pub(super) fn ask_for_editor(&mut self) {
        match self.editor_command() {
            Ok(command) => self.wanted_editor = Some(command),
            Err(why) => self.say(Tone::Error, why),
        }
    }

    fn editor_command(&mut self) -> Result<Command, &'static str> {
        const NO_FILE: &str = "this text is in no file that could be edited";
        let of_dump = self.with_pane(PaneId::Source, |pane, _, scroll| pane.outside_line(scroll.cursor));
        let (path, line) = of_dump.or_else(|| self.selected_line()).filter(|it| it.0.is_file()).ok_or(NO_FILE)?;
        let mut settings = ["VISUAL", "EDITOR"].into_iter().filter_map(|name| std::env::var(name).ok());
        let editor = settings.find(|it| !it.trim().is_empty()).ok_or("set $VISUAL or $EDITOR to your editor")?;
        let words = if Path::new(&editor).is_file() { Some(vec![editor]) } else { shlex::split(&editor) };
        let Some([program, flags @ ..]) = words.as_deref() else {
            return Err("$VISUAL or $EDITOR is not a command: look at its quotes");
        };
        // No editor takes an absolute path for a flag.
        let path = std::path::absolute(path).map_err(|_| NO_FILE)?;
        let mut command = Command::new(program);
        command.args(flags).args(place(program, &path, line));
        Ok(command)
    }

    fn selected_line(&mut self) -> Option<(PathBuf, usize)> {
        let (target, subject) = (self.target(), self.subject());
        let debugger = self.view()?.debugger();
        let mut spans = subject.into_iter().chain(debugger.function()).map(|node| debugger.graph().span(node));
        let offset = match target {
            Some(Target::Line(offset, _)) => offset,
            _ => spans.find(|span| !span.is_none()).map_or(0, |span| span.start),
        };
        let file = debugger.record().source.file_at(offset);
        let is_text = !file.text.is_empty() && !bitcode::has_extension(&file.path);
        (self.file.is_some() && !file.is_built_in && is_text).then(|| (file.path.clone(), file.line_at(offset)))
    }

    /// The watcher sees to whatever was saved.
    pub(super) fn editor_ended(&mut self, editor: &Command, outcome: io::Result<ExitStatus>) {
        let name = editor.get_program().display();
        match outcome {
            Ok(status) if status.success() => self.say(Tone::Plain, format!("back from {name}")),
            Ok(status) => self.say(Tone::Error, format!("{name} ended with {status}")),
            Err(error) => self.say(Tone::Error, format!("cannot run {name}: {}", error.kind())),
        }
    }
}

/// How `program` is told a file and a line. Most editors follow vi.
fn place(program: &str, file: &Path, line: usize) -> Vec<OsString> {
    let mut both = OsString::from(file);
    both.push(format!(":{line}"));
    match Path::new(program).file_stem().unwrap_or_default().to_string_lossy().to_lowercase().as_str() {
        "code" | "code-insiders" | "codium" | "cursor" => vec!["-g".into(), both],
        "subl" | "sublime_text" | "zed" | "zeditor" | "hx" | "helix" => vec![both],
        "kate" | "mate" | "clion" | "idea" => vec!["--line".into(), line.to_string().into(), file.into()],
        "notepad++" => vec![format!("-n{line}").into(), file.into()],
        "notepad" | "open" | "xdg-open" | "ed" => vec![file.into()],
        _ => vec![format!("+{line}").into(), file.into()],
    }
}
