//! Cuts what LLVM prints under `-print-after-all` and its kin into dumps, holding one at a time.
//!
//! `lines` decodes the stream, `banner` finds where each dump starts, `body` tells its lines from the compiler's other
//! output, and `runs` decides which pass's work it shows.

mod banner;
mod body;
mod context;
mod crash;
mod held;
mod lines;
mod loop_end;
mod messages;
mod place;
mod runs;
mod selection;
#[cfg(test)]
mod tests;
mod unprinted;

use std::fs::File;
use std::io::{self, BufRead, BufReader};
use std::path::Path;
use std::rc::Rc;

use encoding_rs::Encoding;

use super::dump::{Dump, Extent, Shown, Unit};
use super::history::{History, START};
use super::verbatim::{self, ItemKind};
use crate::source::{Diagnostic, Span};
use banner::{Banner, Event};
use body::{Body, Form};
use crash::Crash;
pub use lines::Lines;
use messages::Messages;
use place::Place;
use runs::Runs;

const MOST_DUMP_BYTES: usize = 256 << 20;

/// Reads the log at `path`, or standard input for `-`.
pub fn read_file(path: &Path, encoding: &'static Encoding, history: &mut History) -> Result<(), Diagnostic> {
    if path == Path::new("-") {
        return read(io::stdin().lock(), "<stdin>", encoding, history);
    }
    let name = path.display().to_string();
    let file = File::open(path).map_err(|error| Diagnostic::new(format!("cannot read {name}: {error}")))?;
    history.expect_bytes(file.metadata().map_or(0, |it| it.len()));
    read(BufReader::with_capacity(1 << 16, file), &name, encoding, history)
}

/// Fails only if there is nothing to show. A crash or a cut ends the history with a stop.
fn read(input: impl BufRead, name: &str, encoding: &'static Encoding, history: &mut History) -> Result<(), Diagnostic> {
    let mut log = Log::default();
    log.feed(input, name, encoding, history)?;
    log.finish(name, history)
}

pub fn has_banner(line: &str) -> bool {
    Banner::find(line).is_some()
}

/// A log that is being read, from one file or from several in turn.
#[derive(Default)]
pub struct Log {
    runs: Runs,
    messages: Messages,
    /// The banner whose dump is being read.
    open: Option<(Banner, Place)>,
    body: Body,
    /// All that comes before the first banner. If none comes, this may be a module.
    preamble: String,
    first: Option<Banner>,
    module_name: Option<String>,
    crash: Option<Crash>,
    last_line: u32,
    /// Nothing more is to be read.
    is_over: bool,
}

impl Log {
    pub fn feed(
        &mut self,
        input: impl BufRead,
        name: &str,
        encoding: &'static Encoding,
        history: &mut History,
    ) -> Result<(), Diagnostic> {
        let unreadable = |error: io::Error| Diagnostic::new(format!("cannot read {name}: {error}"));
        let (file, mut lines) = (Rc::<str>::from(name), Lines::new(input, encoding).map_err(unreadable)?);
        let (mut line, mut is_cut) = (String::new(), false);
        while !self.is_over && !history.has_stopped() {
            let start = lines.offset();
            match lines.read(&mut line) {
                Ok(true) => {}
                Ok(false) => break,
                Err(error) if self.first.is_none() => return Err(unreadable(error)),
                Err(error) => {
                    self.close(start, true, history);
                    history.stop(unreadable(error));
                    break;
                }
            }
            while Banner::is_unfinished(&line) && lines.append(&mut line).map_err(unreadable)? {}
            let place = || Place { file: file.clone(), line: lines.number(), bytes: Extent { start, end: start } };
            if let Some((before, banner, after)) = Banner::find(&line) {
                self.close(start, false, history);
                self.take(before, lines.number(), name)?;
                // The legacy call-graph printer starts its dump on the banner's line.
                let place = Place { line: lines.number() + u32::from(after.is_empty()), ..place() };
                self.open(banner, place, history);
                if !after.is_empty() {
                    self.take(after, lines.number(), name)?;
                }
            } else if let Some(announced) = Banner::announcement(&line) {
                self.close(start, false, history);
                self.runs.announce(announced, history);
            } else if !lines.was_ended() && self.first.is_some() && self.crash.is_none() && self.body.breaks_off(&line)
            {
                is_cut = true;
            } else {
                self.take(&line, lines.number(), name)?;
            }
        }
        self.last_line = lines.number();
        let is_cut = self.crash.is_none() && (is_cut || self.is_short());
        if is_cut && !self.is_over {
            let dump = self.open.as_ref().filter(|_| !self.body.is_whole());
            let within = dump.map_or(String::new(), |(banner, _)| format!(", in {}", banner.describe()));
            let error = Diagnostic::new(format!("{name} breaks off at line {}{within}", lines.number()));
            self.close(lines.offset(), true, history);
            history.stop(
                error.help("the compiler was killed or is still writing, or the log was cut; no pass is to blame"),
            );
        }
        self.close(lines.offset(), true, history);
        Ok(())
    }

    pub fn finish(mut self, name: &str, history: &mut History) -> Result<(), Diagnostic> {
        if self.first.is_none() {
            return show_lone_module(name, &self.preamble, history);
        }
        self.messages.finish(name, history);
        let running = self.runs.finish(name, history);
        if let Some(crash) = self.crash {
            crash.stop(name, running.as_deref(), history);
        }
        Ok(())
    }

    pub fn all_if_no_banner(&self) -> Option<&str> {
        self.first.is_none().then_some(&self.preamble)
    }

    /// For a compiler that is known to have failed, which it may have done without a word.
    pub fn end_badly(&mut self, how: &str) {
        self.crash.get_or_insert_with(|| Crash::new(self.messages.take_latest(), self.last_line)).take(how);
    }

    fn is_short(&self) -> bool {
        self.open.as_ref().is_some_and(|(banner, _)| banner.event.has_dump()) && !self.body.is_whole()
    }

    /// A line that is no banner.
    fn take(&mut self, line: &str, number: u32, name: &str) -> Result<(), Diagnostic> {
        if self.preamble.len().max(self.body.text().len()) > MOST_DUMP_BYTES {
            let limit = MOST_DUMP_BYTES >> 20;
            return Err(Diagnostic::new(format!("{name}:{number}: this dump is over the limit of {limit} MiB")));
        }
        if self.first.is_none() {
            self.preamble.extend([line, "\n"]);
        } else if self.open.is_some() && self.body.starts_a_diff(line) {
            let error = format!("{name}:{number}: this is a log of -print-changed=diff, which leaves too much out");
            return Err(Diagnostic::new(error).help("make it with plain -print-changed; phiscope shows the diffs"));
        } else if self.open.is_some() && self.body.take(line) {
        } else if let Some(crash) = &mut self.crash {
            crash.take(line);
        } else if Crash::starts_at(line) {
            self.body.end();
            self.crash.insert(Crash::new(self.messages.take_latest(), number)).take(line);
        } else {
            self.messages.take(line, number);
        }
        Ok(())
    }

    fn open(&mut self, banner: Banner, place: Place, history: &mut History) {
        match &self.first {
            None => {
                let preamble = std::mem::take(&mut self.preamble);
                for (line, number) in preamble.lines().zip(1..) {
                    match &mut self.crash {
                        Some(crash) => crash.take(line),
                        None if Crash::starts_at(line) && banner.event == Event::BeforeCrash => {
                            self.crash.insert(Crash::new(self.messages.take_latest(), number)).take(line);
                        }
                        None => self.messages.take(line, number),
                    }
                }
                self.first = Some(banner.clone());
            }
            Some(first)
                if banner.starts_again(first) || (self.crash.is_some() && banner.event != Event::BeforeCrash) =>
            {
                return self.leave_the_rest(&place, history);
            }
            Some(_) => {}
        }
        self.messages.report(&place.file, Some(&banner), history);
        self.body.begin(&banner, self.runs.is_in_own_back_end(&banner));
        self.open = Some((banner, place));
    }

    /// Hands on the dump that ends at byte `end`.
    fn close(&mut self, end: u64, is_last: bool, history: &mut History) {
        let Some((banner, mut place)) = self.open.take() else { return };
        place.bytes.end = end;
        if let Some(name) = self.body.module_name()
            && self.module_name.get_or_insert_with(|| name.to_owned()) != name
        {
            return self.leave_the_rest(&place, history);
        }
        let form = match self.body.form() {
            // What a part of a module lacks is not known to be gone.
            Form::Module if self.body.is_open() || (is_last && !self.body.is_whole()) => Form::Functions,
            Form::Loop if is_last && !self.body.is_whole() => Form::Nothing,
            // A module that was written by hand has no heading. Nor has a filtered one, but a compiler's has attributes.
            Form::Functions if self.is_bare_module(&banner) => Form::Module,
            form => form,
        };
        self.runs.take(banner, form, self.body.text(), &place, history);
    }

    fn is_bare_module(&self, banner: &Banner) -> bool {
        (banner.unit == Some(Unit::Module) || banner.event == Event::Start)
            && self.module_name.is_none()
            && self.body.is_whole()
            && !self.body.has_attributes()
    }

    fn leave_the_rest(&mut self, Place { file, line, .. }: &Place, history: &mut History) {
        let (line, first) = (line - 1, self.module_name.as_ref().map_or(String::new(), |it| format!(", of {it},")));
        let message = format!("{file}:{line}: another compilation starts here, and only the first{first} is shown");
        let help = format!(
            "log one file at a time (for rustc, add `-C codegen-units=1`), or open the next with \
             `tail -n +{line} {file} | phiscope --dumps -`"
        );
        history.editor().notice(Diagnostic::notice(Span::NONE, message).help(help));
        self.is_over = true;
    }
}

/// For a log that has no banner at all.
fn show_lone_module(name: &str, text: &str, history: &mut History) -> Result<(), Diagnostic> {
    let how = "make a log with `clang -O2 -c -mllvm -print-after-all prog.c 2> prog.log`";
    if text.contains('\0') {
        return Err(Diagnostic::new(format!("{name} is a binary file, not a log")).help(how));
    }
    if !verbatim::items(text).iter().any(|item| item.kind == ItemKind::Definition) {
        let what = if text.trim().is_empty() { "is empty" } else { "has no `*** IR Dump` banner" };
        let help = format!("{how}; LLVM writes its dumps to standard error");
        return Err(Diagnostic::new(format!("{name} {what}")).quoting("it has", text.as_bytes()).help(help));
    }
    let (shown, bytes) = (Shown::Module(text), Extent::WHOLE);
    history.start(Dump { pass: START, unit: Unit::Module, function: None, shown, file: name, line: 1, bytes });
    let notice = Diagnostic::notice(Span::NONE, format!("{name} is one module and no log, so there are no passes"));
    history.editor().notice(notice.help("without --dumps, phiscope runs its own passes on it"));
    Ok(())
}
