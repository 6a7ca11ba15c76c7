//! Guided lessons. A Markdown file is read into a `Script`, and rehearsed on a program in a debugger of its own, which
//! works out every answer. The screen, the batch and the worksheet only present the `Lesson` that results.

mod answer;
mod context;
mod locale;
mod misfit;
mod pickers;
mod progress;
pub mod prose;
mod questions;
mod rehearsal;
mod script;
mod stage;
mod typed;
mod vocabulary;
pub mod worksheet;

use std::path::Path;
use std::sync::Arc;

use encoding_rs::{Encoding, UTF_8};
use include_dir::{Dir, include_dir};

pub use locale::Locale;
pub use progress::Progress;
pub use rehearsal::{Setting, rehearse};

use crate::debugger::{Overlay, Position, Timeline};
use crate::ir::NodeId;
use crate::source::{Diagnostic, Language, Source, read_regular_file};
use answer::Answer;
use prose::Block;
use vocabulary::Vocabulary;

static BUILT_IN: Dir = include_dir!("$CARGO_MANIFEST_DIR/lessons");

const MOST_BYTES: usize = 256 << 10;

pub struct Lesson {
    pub title: String,
    pub locale: Locale,
    /// There is at least one.
    pub pages: Vec<Page>,
    /// For its author, with places in its file.
    pub notices: Vec<Diagnostic>,
}

pub struct Page {
    pub heading: String,
    pub opening: Part,
    pub question: Option<Question>,
    /// Why it does not fit the program. It is then skipped, and its text says only that.
    pub misfit: Option<String>,
    /// It runs a program that reads its input, and that is empty.
    pub lacks_input: bool,
}

pub struct Question {
    pub answer: Answer,
    pub vocabulary: Vocabulary,
    pub listing: Listing,
    /// What follows the answer.
    pub sequel: Part,
}

/// The function as it is when a question is asked.
pub struct Listing {
    /// In Markdown.
    pub caption: String,
    pub code: String,
    /// There if the screen would show it.
    pub cfg: Option<String>,
}

pub struct Part {
    pub text: Vec<Block>,
    pub scene: Scene,
}

/// What the debugger shows beside some text.
pub struct Scene {
    /// It stands at its end.
    pub timeline: Arc<Timeline>,
    pub position: Position,
    pub function: NodeId,
    pub overlay: Option<Overlay>,
    pub selection: Option<NodeId>,
    /// The pane beside the IR, by the number in its title.
    pub pane: usize,
}

/// A lesson that comes with phiscope, from a file such as `04-mem2reg.md`.
pub struct BuiltIn {
    pub number: usize,
    pub name: &'static str,
    path: &'static Path,
    text: &'static str,
}

impl BuiltIn {
    pub fn all(locale: Locale) -> Vec<BuiltIn> {
        let files = BUILT_IN.get_dir(locale.folder()).into_iter().flat_map(Dir::files);
        let lessons = files.filter_map(|file| {
            let (number, name) = file.path().file_name()?.to_str()?.strip_suffix(".md")?.split_once('-')?;
            Some(BuiltIn { number: number.parse().ok()?, name, path: file.path(), text: file.contents_utf8()? })
        });
        let mut lessons: Vec<BuiltIn> = lessons.collect();
        lessons.sort_by_key(|lesson| lesson.number);
        lessons
    }

    pub fn title(&self) -> &'static str {
        self.text.lines().next().unwrap_or_default().trim_start_matches(['#', ' '])
    }

    pub fn source(&self) -> Source {
        decode(self.path, self.text.as_bytes(), UTF_8)
    }
}

/// The text of the lesson with this number or name, or else in this file.
pub fn find(wanted: &Path, locale: Locale, encoding: &'static Encoding) -> Result<Source, Diagnostic> {
    let (word, lessons) = (wanted.to_string_lossy(), BuiltIn::all(locale));
    if let Some(lesson) = lessons.iter().find(|it| word.eq_ignore_ascii_case(it.name) || word.parse() == Ok(it.number))
    {
        return Ok(lesson.source());
    }
    if wanted.extension().is_none() && !wanted.exists() {
        return Err(Diagnostic::new(format!("there is no lesson `{word}`")).help("`phiscope learn` lists them"));
    }
    if Language::from_extension(wanted).is_some() {
        let help = format!("to take a lesson on it, write `phiscope learn 1 --program {word}`");
        return Err(Diagnostic::new(format!("{word} is a program, not a lesson")).help(help));
    }
    let bytes = read_regular_file(wanted).map_err(|error| Diagnostic::new(format!("cannot read {word}: {error}")))?;
    if bytes.len() > MOST_BYTES {
        return Err(Diagnostic::new(format!("{word} is over the limit of {} KiB for a lesson", MOST_BYTES >> 10)));
    }
    Ok(decode(wanted, &bytes, encoding))
}

/// A lesson is a `Source` only for its decoding and its diagnostics, so the language is of no account.
fn decode(path: &Path, bytes: &[u8], encoding: &'static Encoding) -> Source {
    Source::decode(path, Language::C, bytes, encoding)
}
