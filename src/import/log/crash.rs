//! The last words of a compiler. The pass that crashed has printed no dump, so only these can name it.

use crate::import::history::History;
use crate::source::Diagnostic;

const MOST_BYTES: usize = 1 << 16;

/// How a line starts with which LLVM, a shell or a run time reports a crash.
const STARTS: [&str; 9] = [
    "PLEASE submit a bug report",
    "Stack dump:",
    "LLVM ERROR: ",
    "rustc-LLVM ERROR: ",
    "fatal error: error in backend",
    "UNREACHABLE executed",
    "terminate called ",
    "Exception in thread ",
    "Assertion failed: ",
];

/// What such a line has further on.
const SIGNS: [&str; 6] = [
    ": Assertion `",
    "Segmentation fault",
    "(core dumped)",
    "command failed due to signal",
    "error: unable to execute command",
    "rustc interrupted by SIG",
];

pub struct Crash {
    text: String,
    line: u32,
    /// The innermost pass in the stack dump, with what it ran on.
    pass: Option<(String, Option<String>)>,
}

impl Crash {
    pub fn starts_at(line: &str) -> bool {
        // An indented line quotes the program, which may say anything.
        STARTS.iter().any(|it| line.starts_with(it))
            || (!line.starts_with([' ', '\t']) && !line.contains('"') && SIGNS.iter().any(|it| line.contains(it)))
            || (line.contains(SIGNS[0]) && line.ends_with("' failed."))
            || matches!(line, "Aborted" | "Killed")
    }

    /// `lead` is what the compiler wrote just before, such as the verifier's complaint.
    pub fn new(lead: String, line: u32) -> Crash {
        Crash { text: lead, line, pass: None }
    }

    pub fn take(&mut self, line: &str) {
        let is_frame = line.trim_start().strip_prefix('#').is_some_and(|it| it.contains(" 0x"));
        if !is_frame && !line.starts_with("PLEASE submit") && self.text.len() < 2 * MOST_BYTES {
            self.text.extend([line, "\n"]);
        }
        self.pass = running_pass(line).or(self.pass.take());
    }

    /// `begun` is the pass whose dump before it ends the log, if one does.
    pub fn stop(self, file: &str, begun: Option<&str>, history: &mut History) {
        let place = format!("{file}:{}: the compiler crashed", self.line);
        let error = match (&self.pass, begun) {
            (Some((pass, Some(function))), _) => Diagnostic::new(format!("{place} in `{pass}`, on @{function}")),
            (Some((pass, None)), _) => Diagnostic::new(format!("{place} in `{pass}`")),
            (None, Some(pass)) => {
                Diagnostic::new(format!("{place}; the last pass that the log shows begin is `{pass}`"))
            }
            (None, None) => Diagnostic::new(format!("{place}, and the log does not say in which pass"))
                .help("the last pass that it shows had finished; -print-before-all names each pass before it runs"),
        };
        history.stop(error.quoting("it wrote", self.text.as_bytes()));
    }
}

/// Reads `2. Running pass "gvn" on function "f"`, or the legacy `Running pass 'GVN' on function '@f'`.
fn running_pass(line: &str) -> Option<(String, Option<String>)> {
    let rest = line.split_once("Running pass ")?.1;
    let quote = rest.chars().next().filter(|it| matches!(it, '"' | '\''))?;
    let (pass, subject) = rest[1..].split_once(&format!("{quote} on "))?;
    let is_manager = pass.ends_with(" Manager") || (quote == '"' && pass.ends_with(')'));
    let function = subject.strip_prefix("function ").map(|it| it.trim_matches([quote, '@', '.']).to_owned());
    (!is_manager).then(|| (pass.to_owned(), function))
}
