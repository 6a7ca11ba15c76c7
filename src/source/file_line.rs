//! A line of one of a program's files, as the user names it: `7` or `list.h:7`.

use std::cmp::Ordering;
use std::fmt;

use super::{Language, Source, Span, printable};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FileLine {
    /// The file's path, or the end of it. `None` means `Source::principal`.
    pub file: Option<String>,
    pub number: usize,
}

impl FileLine {
    pub fn parse(text: &str) -> Option<FileLine> {
        let (file, number) = text.rsplit_once(':').map_or((None, text), |(file, number)| (Some(file), number));
        let number: u32 = number.trim_start_matches('#').parse().ok()?;
        (file != Some("")).then(|| FileLine { file: file.map(String::from), number: number as usize })
    }

    /// The line that holds byte `offset`.
    pub fn at(source: &Source, offset: u32) -> FileLine {
        let file = source.file_at(offset);
        let name = (!std::ptr::eq(file, source.principal())).then(|| file.path.to_string_lossy().into_owned());
        FileLine { file: name, number: source.line_at(offset) }
    }

    /// The files that its name fits.
    pub fn files<'s>(&self, source: &'s Source) -> impl Iterator<Item = &'s Source> {
        source.files().filter(move |file| self.is_in(source, file))
    }

    pub fn is_in(&self, source: &Source, file: &Source) -> bool {
        match &self.file {
            None => std::ptr::eq(file, source.principal()),
            Some(name) if file.is_built_in => file.name().trim_matches(['<', '>']) == name.trim_matches(['<', '>']),
            Some(name) => file.path.ends_with(name),
        }
    }

    /// How the line on which `span` starts compares with this one, if they are in one file.
    pub fn compare(&self, source: &Source, span: Span) -> Option<Ordering> {
        let number = source.line_of(span).filter(|_| self.is_in(source, source.file_at(span.start)))?;
        Some(number.cmp(&self.number))
    }

    /// The number of the last line of its file, if there is such a file.
    pub fn last_number(&self, source: &Source) -> Result<usize, String> {
        let unknown = || format!("the program has no file `{}`", printable(self.file.as_deref().unwrap_or_default()));
        self.files(source).map(Source::line_count).max().ok_or_else(unknown)
    }

    /// This line, if it exists, and spelt as `at` would unless its name fits several files.
    pub fn resolve(&self, source: &Source) -> Result<FileLine, String> {
        let files: Vec<&Source> = self.files(source).collect();
        let last = self.last_number(source)?;
        match files[..] {
            _ if !(1..=last).contains(&self.number) => Err(format!("there is no line {self}: the last is {last}")),
            [file] => Ok(FileLine::at(source, file.line_span(self.number).start)),
            _ => Ok(self.clone()),
        }
    }
}

impl fmt::Display for FileLine {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.file {
            Some(file) => write!(out, "{}:{}", printable(file), self.number),
            None => write!(out, "{}", self.number),
        }
    }
}

impl Source {
    /// The file that a bare line number means: this one, unless it is IR whose debug locations lead to a C file.
    pub fn principal(&self) -> &Source {
        let is_header = |file: &&Source| file.path.extension().is_some_and(|extension| extension == "h");
        (self.language == Language::Llvm).then(|| self.attached().min_by_key(is_header)).flatten().unwrap_or(self)
    }
}
