//! The user's text: files, places in them, and messages about those places. `process` runs other programs.

mod attach;
pub mod bitcode;
mod diagnostic;
mod disk;
mod file_line;
mod input;
mod mark;
mod printable;
pub mod process;

use std::path::{Path, PathBuf};
use std::sync::{Mutex, OnceLock};

use encoding_rs::Encoding;
use indexmap::IndexSet;

pub use diagnostic::Diagnostic;
pub use disk::{read_regular_file, read_regular_file_within, replace_file};
pub use file_line::FileLine;
pub use input::{Foreign, Input, MacroFlag, Preprocessing, is_ir};
pub use mark::{byte_order_mark_in, tell_of_byte_order_mark};
pub use printable::{is_printable, printable};

/// More text than this is refused, in one file or with all that is attached to it.
pub const MOST_BYTES: u64 = 256 << 20;

/// A range of bytes of the decoded text. The files attached to a source follow it, in one range of offsets.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Span {
    pub start: u32,
    pub end: u32,
}

impl Span {
    /// The span of whatever has no place in the source.
    pub const NONE: Span = Span { start: 0, end: 0 };

    pub fn new(start: usize, end: usize) -> Span {
        Span { start: start as u32, end: end as u32 }
    }

    pub fn is_none(self) -> bool {
        self == Span::NONE
    }

    pub fn range(self) -> std::ops::Range<usize> {
        self.start as usize..self.end as usize
    }

    /// The least span that covers both, in whichever order a macro has put them. Of two in different files, the one
    /// in the main file, or else `self`.
    pub fn to(self, last: Span) -> Span {
        match (attach::region(self.start), attach::region(last.start)) {
            _ if last.is_none() => self,
            _ if self.is_none() => last,
            (here, there) if here == there => Span { start: self.start.min(last.start), end: self.end.max(last.end) },
            (_, None) => last,
            _ => self,
        }
    }

    pub fn is_in_main_file(self) -> bool {
        attach::region(self.start).is_none()
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Language {
    C,
    #[value(name = "sysy", alias = "sy")]
    SysY,
    #[value(alias = "ll")]
    Llvm,
}

impl Language {
    pub fn from_extension(path: &Path) -> Option<Language> {
        match path.extension()?.to_str()?.to_ascii_lowercase().as_str() {
            "c" => Some(Language::C),
            "sy" | "sysy" => Some(Language::SysY),
            "ll" => Some(Language::Llvm),
            _ => None,
        }
    }
}

/// A decoded file. Every line ends in `\n` alone, and there is no byte order mark.
#[derive(Debug)]
pub struct Source {
    pub path: PathBuf,
    pub language: Language,
    /// The language is IR because the text is, and not by the file's name or `--lang`.
    pub is_recognised_by_text: bool,
    pub text: String,
    /// The file had one, though `text` has none.
    pub had_byte_order_mark: bool,
    /// Some bytes did not decode, and stand in `text` as U+FFFD.
    has_undecodable: bool,
    encoding: &'static Encoding,
    /// What `--encoding` says, which a byte order mark overrides for its own file only.
    pub default_encoding: &'static Encoding,
    pub preprocessing: Preprocessing,
    /// Whose pipeline to record, if not ours.
    pub foreign: Option<Foreign>,
    /// The file is no file on disk, but part of phiscope or of its command line.
    pub is_built_in: bool,
    /// The first `#include` that names this file.
    pub included_at: OnceLock<Span>,
    line_starts: Vec<u32>,
    /// The offset of the first byte: 0, unless this file is attached to another.
    start: u32,
    /// The headers that this file includes, or the files that its debug locations name, in order of their offsets.
    attached: Box<boxcar::Vec<Source>>,
    /// The paths that could not be attached, or that only another program reads.
    missed: Mutex<IndexSet<PathBuf>>,
}

impl Source {
    pub fn decode(path: &Path, language: Language, bytes: &[u8], default_encoding: &'static Encoding) -> Source {
        let (text, encoding, has_undecodable) = default_encoding.decode(bytes);
        let text = text.replace("\r\n", "\n").replace('\r', "\n");
        let line_starts = std::iter::once(0).chain(text.match_indices('\n').map(|(at, _)| at as u32 + 1)).collect();
        Source {
            path: path.to_owned(),
            language,
            is_recognised_by_text: false,
            text,
            had_byte_order_mark: Encoding::for_bom(bytes).is_some(),
            has_undecodable,
            encoding,
            default_encoding,
            preprocessing: Preprocessing::default(),
            foreign: None,
            is_built_in: false,
            included_at: OnceLock::new(),
            line_starts,
            start: 0,
            attached: Box::default(),
            missed: Mutex::default(),
        }
    }

    /// The whole of this one file.
    pub fn span(&self) -> Span {
        Span { start: self.start, end: self.start + self.text.len() as u32 }
    }

    pub fn from_text(name: &str, text: &str) -> Source {
        let path = Path::new(name);
        Source::decode(path, Language::from_extension(path).unwrap(), text.as_bytes(), encoding_rs::UTF_8)
    }

    /// The path as it is safe to show.
    pub fn name(&self) -> String {
        printable(&self.path.to_string_lossy()).into_owned()
    }

    pub fn slice(&self, span: Span) -> &str {
        let file = self.file_at(span.start);
        &file.text[(span.start - file.start) as usize..(span.end.min(file.span().end) - file.start) as usize]
    }

    /// The first `longest` characters of `span`, on one line and safe to show.
    pub fn quote(&self, span: Span, longest: usize) -> String {
        let mut rest = self.slice(span).chars();
        let start: String = rest.by_ref().take(longest).collect();
        let words = start.split_whitespace().collect::<Vec<_>>().join(" ");
        format!("{}{}", printable(&words), if rest.next().is_some() { "…" } else { "" })
    }

    pub fn line_count(&self) -> usize {
        self.line_starts.len() - usize::from(self.text.ends_with('\n'))
    }

    /// The line that holds byte `offset`, counted from 1 within its file.
    pub fn line_at(&self, offset: u32) -> usize {
        self.file_at(offset).line_starts.partition_point(|&start| start <= offset)
    }

    pub fn line_of(&self, span: Span) -> Option<usize> {
        (!span.is_none()).then(|| self.line_at(span.start))
    }

    /// Line `number` of this one file, counted from 1, without its newline.
    pub fn line_span(&self, number: usize) -> Span {
        let end = self.line_starts.get(number).map_or(self.span().end, |next| next - 1);
        Span { start: self.line_starts[number - 1], end }
    }

    /// Fails if `span` holds bytes that did not decode. Readers call this wherever such bytes could change the
    /// program, which is everywhere but in a comment.
    pub fn check_decoded(&self, span: Span) -> Result<(), Diagnostic> {
        let file = self.file_at(span.start);
        let found = file.has_undecodable.then(|| self.slice(span).find(char::REPLACEMENT_CHARACTER)).flatten();
        let Some(at) = found.map(|at| span.start as usize + at) else { return Ok(()) };
        let place = Span::new(at, at + char::REPLACEMENT_CHARACTER.len_utf8());
        Err(Diagnostic::at(place, format!("these bytes are not valid {}", file.encoding.name()))
            .help("name the file's encoding with --encoding, as in `--encoding gbk`"))
    }

    /// Refuses what is plainly no program, so that readers need not describe it token by token.
    pub fn check_is_text(&self) -> Result<(), Diagnostic> {
        if self.text.contains('\0') {
            return Err(Diagnostic::new(format!("{} is a binary file, not a program's text", self.name()))
                .help("if it is UTF-16 with no byte order mark, say so with `--encoding utf-16le`"));
        }
        if self.text.trim().is_empty() {
            return Err(Diagnostic::new(format!("{} is empty", self.name())));
        }
        Ok(())
    }
}
