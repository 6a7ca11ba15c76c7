//! Command scripts: what `save` writes and `--script` reads.
//!
//! A script has one command to a line. The first may be `open`, with the words of a command line. Scripts pass from
//! hand to hand, so none may write a file, start a program or load a library.

mod save;

use std::path::{Path, PathBuf};

use super::command::Command;
use crate::source::{Diagnostic, Language, Source, read_regular_file};

/// A saved script's first line, before its version.
const HEADING: &str = "# phiscope script ";
const VERSION: u32 = 1;
const MOST_LINES: usize = 100_000;

#[derive(Default)]
pub struct Script {
    /// What its paths are relative to.
    folder: PathBuf,
    /// What follows `open`.
    pub opening: Option<ScriptLine>,
    pub commands: Vec<ScriptLine>,
}

pub struct ScriptLine {
    /// As in `gcd.phi:4`.
    pub place: String,
    pub text: String,
}

impl ScriptLine {
    pub fn complaint(&self, message: &str) -> String {
        format!("{}: {message}", self.place)
    }
}

impl Script {
    /// Refuses what is no command before anything runs.
    pub fn read(path: &Path) -> Result<Script, Diagnostic> {
        let name = path.display();
        let bytes = read_regular_file(path).map_err(|error| Diagnostic::new(format!("cannot read {name}: {error}")))?;
        let source = decode(path, &bytes);
        check_heading_and_size(&source)?;
        let real = path.read_link().and_then(|_| path.canonicalize()).unwrap_or(path.to_owned());
        let mut script = Script { folder: real.parent().unwrap_or(Path::new("")).to_owned(), ..Script::default() };
        let lines = (1..).zip(source.text.lines().map(str::trim));
        for (number, text) in lines.filter(|(_, text)| !text.is_empty() && !text.starts_with('#')) {
            let place = format!("{name}:{number}");
            script.add(place.clone(), text).map_err(|why| Diagnostic::new(format!("{place}: {why}")))?;
        }
        Ok(script)
    }

    fn add(&mut self, place: String, text: &str) -> Result<(), String> {
        if text.contains(char::REPLACEMENT_CHARACTER) {
            return Err("this line is not valid UTF-8; save the script as UTF-8".to_owned());
        }
        let (word, rest) = text.split_once(char::is_whitespace).unwrap_or((text, ""));
        if word == "open" {
            if self.opening.is_some() || !self.commands.is_empty() {
                return Err("`open` can only be a script's first command".to_owned());
            }
            self.opening = Some(ScriptLine { place, text: rest.to_owned() });
            return Ok(());
        }
        let text = match Command::parse(text)? {
            Command::Save(_) => return Err("a script may not write files; give `save` with -x".to_owned()),
            Command::Input(file) | Command::Bisect(file) if !["", "none"].contains(&file.as_str()) => {
                format!("{word} {}", self.resolve(Path::new(&file)).display())
            }
            _ => text.to_owned(),
        };
        self.commands.push(ScriptLine { place, text });
        Ok(())
    }

    /// `path` as seen from the current folder, in a form that nothing takes for a flag or a file of flags.
    pub fn resolve(&self, path: &Path) -> PathBuf {
        let joined = self.folder.join(path);
        if joined.to_string_lossy().starts_with(['-', '@']) { Path::new(".").join(joined) } else { joined }
    }
}

fn check_heading_and_size(source: &Source) -> Result<(), Diagnostic> {
    let name = source.name();
    if source.text.contains('\0') {
        let error = Diagnostic::new(format!("{name} is a binary file, not a script"));
        return Err(error.help("if it is UTF-16 with no byte order mark, save it as UTF-8"));
    }
    if source.line_count() > MOST_LINES {
        return Err(Diagnostic::new(format!("{name} is over the limit of {MOST_LINES} lines for a script")));
    }
    let version = source.text.lines().next().and_then(|line| line.strip_prefix(HEADING)?.trim().parse::<u32>().ok());
    if let Some(version) = version.filter(|&version| version > VERSION) {
        let error = format!("{name}:1: the script is of version {version}, and this phiscope reads up to {VERSION}");
        return Err(Diagnostic::new(error).help("a newer phiscope wrote it"));
    }
    Ok(())
}

fn decode(path: &Path, bytes: &[u8]) -> Source {
    Source::decode(path, Language::C, bytes, encoding_rs::UTF_8)
}
