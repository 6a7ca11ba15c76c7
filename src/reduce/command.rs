//! A test of the user's, as `llvm-reduce --test` has: it exits with 0 while the candidate still fails.

use std::cell::RefCell;
use std::io;
use std::path::Path;
use std::process::Command;
use std::time::Duration;

use crate::ir::Control;
use crate::source::Diagnostic;
use crate::source::process::{self, Limits, Status};

/// What a test prints is of no use, but one that prints more than this is stopped.
const MOST_OUTPUT_BYTES: usize = 256 << 20;

pub struct TestCommand {
    words: Vec<String>,
    limit: Duration,
    folder: tempfile::TempDir,
    /// Why the last candidate was not accepted.
    complaint: RefCell<String>,
}

impl TestCommand {
    /// `line` is split into words as a shell would, but nothing in it is expanded.
    pub fn new(line: &str, limit: Duration) -> Result<TestCommand, Diagnostic> {
        let words = if Path::new(line).is_file() { Some(vec![line.to_owned()]) } else { shlex::split(line) };
        let mut words = words.ok_or_else(|| Diagnostic::new("in --test: a quotation is not closed"))?;
        let program = words.first_mut().ok_or_else(|| Diagnostic::new("in --test: there is no command"))?;
        if !program.contains('/') && Path::new(program).is_file() {
            program.insert_str(0, "./");
        }
        let folder = tempfile::tempdir();
        let folder =
            folder.map_err(|error| Diagnostic::new(format!("cannot make a folder for candidates: {error}")))?;
        Ok(TestCommand { words, limit, folder, complaint: RefCell::default() })
    }

    pub fn accepts(&self, text: &str, control: &Control) -> bool {
        self.complaint.replace(match self.run(text, control) {
            Ok(Status::Exit(0)) => return true,
            Ok(status @ Status::TimedOut(_)) => format!("the test {status}, which --timeout can raise"),
            Ok(status) => format!("the test {status}, on the IR that `compile -O0 --emit llvm` prints"),
            Err(error) => format!("the test `{}` cannot be run: {error}", self.words[0]),
        });
        false
    }

    pub fn complaint(&self) -> String {
        self.complaint.borrow().clone()
    }

    fn run(&self, text: &str, control: &Control) -> io::Result<Status> {
        let path = self.folder.path().join("candidate.ll");
        std::fs::write(&path, text)?;
        let mut command = Command::new(&self.words[0]);
        command.args(&self.words[1..]).arg(path);
        let limits = Limits { time: self.limit, output_bytes: MOST_OUTPUT_BYTES };
        Ok(process::run(command, b"", limits, &|| control.is_cancelled())?.status)
    }
}
