//! A test of the user's, as `llvm-reduce --test` has: it exits with 0 while the candidate still fails.

use std::cell::RefCell;
use std::io;
use std::path::Path;
use std::process::{Child, Command, ExitStatus, Stdio};
use std::time::{Duration, Instant};

use crate::ir::Control;
use crate::source::Diagnostic;

const LONGEST_NAP: Duration = Duration::from_millis(20);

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
            Ok(Some(status)) if status.success() => return true,
            Ok(Some(status)) => {
                format!("the test ends with {status}, not 0, on the IR that `compile -O0 --emit llvm` prints")
            }
            Ok(None) => format!("the test does not end within {:?}, which --timeout can raise", self.limit),
            Err(error) => format!("the test `{}` cannot be run: {error}", self.words[0]),
        });
        false
    }

    pub fn complaint(&self) -> String {
        self.complaint.borrow().clone()
    }

    /// `None` if it had to be stopped.
    fn run(&self, text: &str, control: &Control) -> io::Result<Option<ExitStatus>> {
        let path = self.folder.path().join("candidate.ll");
        std::fs::write(&path, text)?;
        let mut command = Command::new(&self.words[0]);
        command.args(&self.words[1..]).arg(path).stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(&mut command, 0);
        let (mut child, start) = (command.spawn()?, Instant::now());
        while start.elapsed() < self.limit && !control.is_cancelled() {
            if let Some(status) = child.try_wait()? {
                return Ok(Some(status));
            }
            std::thread::sleep((start.elapsed() / 8).clamp(Duration::from_millis(1), LONGEST_NAP));
        }
        stop(&mut child).map(|_| None)
    }
}

/// A test is often a script, and what hangs is a program that it started. So its whole group is ended.
fn stop(child: &mut Child) -> io::Result<ExitStatus> {
    #[cfg(unix)]
    {
        use rustix::process::{Pid, Signal, kill_process_group};
        _ = kill_process_group(Pid::from_child(child), Signal::KILL);
    }
    child.kill()?;
    child.wait()
}
