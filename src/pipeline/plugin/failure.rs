//! Words for a visit to a plugin that went wrong.

use super::call::{Call, Halt, Visit};
use super::shield::{self, Ending, LIMIT_VARIABLE};
use crate::source::Diagnostic;

/// `who` names the plugin, and the pass if one was running.
pub fn describe(who: &str, visit: &Visit) -> Option<Diagnostic> {
    let (call, at) = (format!("phi_{}", visit.latest.name.trim_start_matches("r#")), place(&visit.latest));
    let after = if visit.latest.name.is_empty() { String::new() } else { format!("; its last call was {call}{at}") };
    Some(match visit.halt.as_ref()? {
        Halt::Wrong(what) => Diagnostic::new(format!("{who} made a wrong call of {call}{at}: {what}")),
        Halt::Failed(why) => Diagnostic::new(format!("{who} failed{at}: {why}")),
        Halt::Left(what) => Diagnostic::new(format!("{who} {what}")),
        Halt::OverBudget => Diagnostic::new(format!("{who} was stopped: it made too many edits{after}")),
        &Halt::Ended(ending) => {
            let error = Diagnostic::new(format!("{who} {}{after}", shield::describe(ending)));
            let help = match ending {
                Ending::Stopped => format!("if it is only slow, set {LIMIT_VARIABLE} to more, or to 0 for no limit"),
                Ending::Exited => "to give up, a pass calls phi_fail".to_owned(),
                _ => "to see its stack, build it with -g and run `gdb --args phiscope compile ...`".to_owned(),
            };
            with_last_line(error.help(help), &visit.printed)
        }
    })
}

fn place(call: &Call) -> String {
    if call.file.is_empty() {
        String::new()
    } else {
        format!(" at {}:{}", String::from_utf8_lossy(&call.file), call.line)
    }
}

/// A failed `assert` has said there what it was.
pub fn with_last_line(error: Diagnostic, printed: &str) -> Diagnostic {
    match printed.lines().rfind(|line| !line.trim().is_empty()) {
        Some(line) => error.help(format!("it last printed: {}", &line[..line.floor_char_boundary(200)])),
        None => error,
    }
}
