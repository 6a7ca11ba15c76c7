//! LLVM's optimisation remarks, which it prints while a pass runs, and so just ahead of that pass's dump.

mod subjects;

use crate::import::locations::Location;
use crate::ir::RemarkKind;
use crate::source::{Diagnostic, Span};
pub use subjects::attach;

/// These count instructions after every pass or in every block, and say nothing of why.
const FLOODS: [&str; 2] = ["size-info", "asm-printer"];
/// How they start where LLVM does not say whose they are, or what they have further on.
const FLOOD_SIGNS: [&str; 4] =
    ["BasicBlock:", " instructions in function", "IR instruction count changed", "MI Instruction count changed"];
/// More remarks than this in one run are only counted.
const MOST_IN_RUN: usize = 1000;
const LONGEST: usize = 2000;

#[derive(Debug, PartialEq)]
pub struct Remark {
    /// As written. It may be no place at all.
    place: String,
    /// With the flag that asks for it, such as `[-Rpass=inline]`, where LLVM gives that.
    text: String,
    kind: RemarkKind,
    line: u32,
}

/// Picks the remarks out of a compiler's other output.
#[derive(Default)]
pub struct Remarks {
    found: Vec<Remark>,
    state: State,
}

#[derive(Clone, Copy, Default, PartialEq)]
enum State {
    #[default]
    Outside,
    /// The next line may be more of the latest remark.
    Inside,
    /// clang may yet quote the source, and put a caret under it.
    Excerpt,
}

impl Remarks {
    /// Takes `line`, if it is part of a remark.
    pub fn take(&mut self, line: &str, number: u32) -> bool {
        let is_message = ["error: ", "warning: ", "note: "].iter().any(|it| line.contains(it));
        if let Some((place, text)) = split(line) {
            self.found.push(Remark {
                place: place.to_owned(),
                text: String::new(),
                kind: RemarkKind::Unsaid,
                line: number,
            });
            self.extend(text);
        } else if self.state != State::Outside && line.contains("note: could not determine the original source") {
            self.state = State::Excerpt;
        } else if self.state == State::Inside && !is_message {
            self.extend(line);
        } else if self.state == State::Excerpt && !is_message {
            self.state = if line.chars().all(|it| " \t|^~".contains(it)) { State::Outside } else { State::Excerpt };
        } else {
            self.state = State::Outside;
            return false;
        }
        true
    }

    /// Those that have come since the last call.
    pub fn drain(&mut self) -> impl Iterator<Item = Remark> {
        self.state = State::Outside;
        self.found.drain(..).filter(|remark| !remark.is_flood())
    }

    fn extend(&mut self, line: &str) {
        let remark = self.found.last_mut().expect("a remark has begun");
        let flag = line.strip_suffix(']').and_then(|it| it.rsplit_once("[-Rpass")).map(|it| it.1);
        if remark.text.len() < LONGEST || flag.is_some() {
            let gap = if remark.text.is_empty() { "" } else { "; " };
            remark.text.extend([gap, line[..line.floor_char_boundary(LONGEST)].trim()]);
        }
        remark.kind = match flag {
            None => RemarkKind::Unsaid,
            Some(flag) if flag.starts_with("-missed") => RemarkKind::Missed,
            Some(flag) if flag.starts_with("-analysis") => RemarkKind::Analysis,
            Some(_) => RemarkKind::Passed,
        };
        // Without a flag nothing marks the end, and only these are known to go on.
        let is_in_switch = line.ends_with('[') || (line.starts_with("    ") && line.contains(", label %"));
        let goes_on = remark.text.is_empty()
            || is_in_switch
            || line.ends_with("into a separate loop")
            || ["Function:", "BasicBlock:"].iter().any(|it| remark.text.starts_with(it));
        self.state = match flag {
            Some(_) => State::Excerpt,
            None if goes_on => State::Inside,
            None => State::Outside,
        };
    }
}

impl Remark {
    fn is_flood(&self) -> bool {
        match self.text.strip_suffix(']').and_then(|it| it.rsplit_once('=')) {
            Some((_, pass)) if self.kind != RemarkKind::Unsaid => FLOODS.contains(&pass),
            _ => FLOOD_SIGNS.iter().any(|sign| self.text.contains(sign)),
        }
    }

    fn location(&self) -> Option<Location<'_>> {
        Location::parse(&self.place).filter(|it| it.line > 0)
    }
}

/// For remarks that no dump follows, as when a log leaves code generation out.
pub fn notice_of_last(remarks: &[Remark]) -> Option<Diagnostic> {
    let lines: String = remarks.iter().map(|it| format!("{}: {}\n", it.place, it.text)).collect();
    let notice = Diagnostic::notice(Span::NONE, "some remarks are of passes that left no dump");
    (!remarks.is_empty()).then(|| notice.quoting("they are", lines.as_bytes()))
}

/// The place and the words of clang's `a.c:4:8: remark: words`, or of `opt`'s `remark: a.c:4:8: words`.
fn split(line: &str) -> Option<(&str, &str)> {
    let is_placed = |(place, _): &(&str, &str)| Location::parse(place).is_some();
    match line.strip_prefix("remark: ") {
        Some(rest) => Some(rest.split_once(": ").filter(is_placed).unwrap_or(("", rest))),
        None => line.split_once(": remark: ").filter(is_placed),
    }
}
