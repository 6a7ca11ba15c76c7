//! The built program, used as people and scripts use it.

mod assembly;
mod bisect;
mod commands;
mod compare;
mod debugger;
mod export;
mod habits;
mod hunting;
mod identity;
mod imported;
mod learn;
mod limits;
#[cfg(unix)]
mod llvm;
mod names;
#[cfg(unix)]
mod pass_commands;
#[cfg(unix)]
mod picture;
#[cfg(unix)]
mod plugin;
mod points;
mod reduce;
mod scripts;
#[cfg(unix)]
mod settings;
mod states;
#[cfg(unix)]
mod terminal;
mod untidy;

use std::io::Write;
use std::process::{Command, Stdio};

const PHISCOPE: &str = env!("CARGO_BIN_EXE_phiscope");
const GCD: &str = "samples/gcd.c";

#[derive(Debug, PartialEq)]
struct Outcome {
    status: i32,
    output: String,
    errors: String,
}

fn phiscope(arguments: &[&str]) -> Outcome {
    phiscope_given(arguments, b"")
}

fn phiscope_given(arguments: &[&str], input: &[u8]) -> Outcome {
    let mut command = Command::new(PHISCOPE);
    command.env("PHISCOPE_SETTINGS", "");
    let mut child =
        command.args(arguments).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    // It may refuse its arguments before it reads anything.
    _ = child.stdin.take().unwrap().write_all(input);
    let done = child.wait_with_output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    Outcome { status: done.status.code().unwrap(), output: text(done.stdout), errors: text(done.stderr) }
}

/// The arguments of a `command` that phiscope has printed.
fn words_of(command: &str) -> Vec<String> {
    shlex::split(command.trim().strip_prefix("phiscope ").expect(command)).unwrap()
}

/// Does in a batch what such a `command` does on the screen, which opens after the front end.
fn opened_by(command: &str, then: &[&str]) -> Outcome {
    let words = words_of(command);
    let words: Vec<&str> = words.iter().map(String::as_str).collect();
    phiscope(&[&["debug", "--batch", "-x", "next"], &words[..], then].concat())
}

/// Writes a file in `folder`, and gives its path.
fn saved(folder: &tempfile::TempDir, name: &str, bytes: impl AsRef<[u8]>) -> String {
    let path = folder.path().join(name);
    std::fs::write(&path, bytes).unwrap();
    path.to_str().unwrap().to_owned()
}

impl Outcome {
    #[track_caller]
    fn succeeds(self) -> String {
        assert_eq!(self.status, 0, "{self:?}");
        self.output
    }

    #[track_caller]
    fn fails(self, status: i32, messages: &[&str]) {
        assert_eq!(self.status, status, "{self:?}");
        messages.iter().for_each(|message| assert!(self.errors.contains(message), "no `{message}` in {self:?}"));
    }
}
