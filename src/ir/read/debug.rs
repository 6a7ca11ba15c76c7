//! Debug locations. They lead from the IR back to the files that it was compiled from, if those are still the same.

use std::path::{Path, PathBuf};

use super::numbering::Body;
use super::syntax::Statement;
use crate::ir::{Map, Op};
use crate::source::{Diagnostic, Source, Span, read_regular_file_within};

/// A larger file is taken for no source file.
const MAX_FILE_BYTES: u64 = 64 << 20;
/// How many calls deep to look for a place, when the file of inlined code is missing.
pub const MAX_INLINING: usize = 64;
/// How far into a line to look for a name.
const MAX_SEARCHED_BYTES: usize = 1024;

/// The 7 of `!7`.
pub type MetadataId = u32;

#[derive(Default)]
pub struct DebugInfo {
    pub places: Map<MetadataId, Place>,
    pub files: Map<MetadataId, NamedFile>,
}

/// A location, a scope, a function or a variable. Each has only some of these fields.
#[derive(Default)]
pub struct Place {
    pub line: usize,
    /// In bytes, from 1.
    pub column: usize,
    pub name: String,
    pub file: Option<MetadataId>,
    pub scope: Option<MetadataId>,
    pub inlined_at: Option<MetadataId>,
    /// What a `!DIGlobalVariableExpression` describes.
    pub variable: Option<MetadataId>,
}

#[derive(Default)]
pub struct NamedFile {
    pub directory: String,
    pub name: String,
    pub md5: Option<String>,
    pub span: Span,
}

impl DebugInfo {
    fn file_of(&self, place: &Place) -> Option<MetadataId> {
        place.file.or_else(|| self.places.get(&place.scope?)?.file)
    }
}

/// Turns locations into spans. It attaches a file when a location first needs it.
pub struct Locator<'a> {
    source: &'a Source,
    info: &'a DebugInfo,
    /// The last line that anything names in each file.
    last_lines: Map<MetadataId, usize>,
    files: Map<MetadataId, Option<&'a Source>>,
    /// Why files were not attached.
    complaints: Vec<Diagnostic>,
}

impl<'a> Locator<'a> {
    pub fn new(source: &'a Source, info: &'a DebugInfo) -> Locator<'a> {
        let mut last_lines: Map<MetadataId, usize> = Map::default();
        for (file, line) in info.places.values().filter_map(|place| Some((info.file_of(place)?, place.line))) {
            let last = last_lines.entry(file).or_default();
            *last = line.max(*last);
        }
        Locator { source, info, last_lines, files: Map::default(), complaints: Vec::new() }
    }

    pub fn into_notice(self) -> Option<Diagnostic> {
        let notice = one_notice(self.complaints)?;
        Some(notice.help("the source pane shows the IR in its place; compile again, or put the file beside the IR"))
    }

    pub fn span(&mut self, location: Option<MetadataId>) -> Option<Span> {
        let places = &self.info.places;
        let first = places.get(&location?)?;
        let first = first.variable.map_or(Some(first), |variable| places.get(&variable));
        let callers = std::iter::successors(first, |place| places.get(&place.inlined_at?));
        callers.take(MAX_INLINING).take_while(|place| place.line > 0).find_map(|place| {
            let file = self.file(self.info.file_of(place)?)?;
            Some(span_in(file, place))
        })
    }

    /// A span for each statement of each block. One with no location of its own takes that of a neighbour, so that
    /// the source pane stays in one file.
    pub fn body(&mut self, body: &Body, header: Span) -> Vec<Vec<Span>> {
        let mut spans = Vec::new();
        for block in &body.blocks {
            let own: Vec<Option<Span>> = block.statements.iter().map(|it| self.statement(it, body)).collect();
            // The entry block starts with what belongs to the whole function.
            let mut latest = own.iter().flatten().next().copied().filter(|_| !spans.is_empty()).unwrap_or(header);
            let inherit = |own: Option<Span>| {
                latest = own.unwrap_or(latest);
                latest
            };
            spans.push(own.into_iter().map(inherit).collect());
        }
        spans
    }

    /// A variable's `alloca`, and the store of an argument to it, are where the variable is declared.
    fn statement(&mut self, statement: &Statement, body: &Body) -> Option<Span> {
        let step = statement.last_step();
        let address = match step.op {
            Op::Alloca => statement.name.as_ref().map(|name| &*name.text),
            Op::Store => step.operands[1].local(),
            _ => None,
        };
        self.span(statement.location).or_else(|| self.span(body.declared.get(address?).copied()))
    }

    fn file(&mut self, id: MetadataId) -> Option<&'a Source> {
        if let Some(&known) = self.files.get(&id) {
            return known;
        }
        let named = self.info.files.get(&id)?;
        let found = attach(self.source, named, self.last_lines[&id]).map_err(|notice| self.complaints.push(notice));
        self.files.insert(id, found.ok());
        found.ok()
    }
}

/// One notice for all the files that could not be used.
pub fn one_notice(complaints: Vec<Diagnostic>) -> Option<Diagnostic> {
    let others = complaints.len().checked_sub(1)?;
    let mut notice = complaints.into_iter().next()?;
    if others > 0 {
        notice.message += &format!(" (and {others} more of the files cannot be used)");
    }
    Some(notice)
}

/// Attaches the file that debug locations name, up to `last_line`, or else gives a notice of why not.
pub fn attach<'a>(source: &'a Source, named: &NamedFile, last_line: usize) -> Result<&'a Source, Diagnostic> {
    let complain =
        |why| Diagnostic::notice(named.span, format!("the debug locations lead into {}, which {why}", named.name));
    find(source, named, last_line).map_err(complain)
}

/// Looks where the file was when it was compiled, and then beside the IR.
fn find<'a>(source: &'a Source, named: &NamedFile, last_line: usize) -> Result<&'a Source, &'static str> {
    let (name, beside) = (Path::new(&named.name), source.path.parent().unwrap_or(Path::new("")));
    let bare = name.file_name().unwrap_or_default();
    let mut why = "cannot be found";
    for path in [Path::new(&named.directory).join(name), beside.join(name), beside.join(bare)] {
        if path.metadata().is_ok_and(|it| it.len() > MAX_FILE_BYTES) {
            why = "is over the limit of 64 MiB";
        }
        let Ok(bytes) = read_regular_file_within(&path, MAX_FILE_BYTES) else { continue };
        let lines = bytes.split_inclusive(|&byte| byte == b'\n').count();
        if named.md5.as_ref().is_some_and(|sum| !sum.eq_ignore_ascii_case(&format!("{:x}", md5::compute(&bytes)))) {
            why = "has changed since it was compiled";
        } else if lines < last_line && !bytes.contains(&b'\r') {
            why = TOO_SHORT;
        } else {
            let file = source.attach(&shortened(path), || Ok(bytes)).map_err(|_| "is too large")?;
            return if file.line_count() < last_line { Err(TOO_SHORT) } else { Ok(file) };
        }
    }
    Err(why)
}

const TOO_SHORT: &str = "has fewer lines than they name";

fn shortened(path: PathBuf) -> PathBuf {
    let here = std::env::current_dir().unwrap_or_default();
    path.strip_prefix(here).map(Path::to_owned).unwrap_or(path)
}

/// The token at the place's column; or else its name, where the line has it; or else the line.
pub fn span_in(file: &Source, place: &Place) -> Span {
    let line = file.line_span(place.line);
    let text = file.slice(line);
    let within =
        |start: usize, length: usize| Span::new(line.start as usize + start, line.start as usize + start + length);
    let is_word = |it: char| it.is_alphanumeric() || it == '_';
    if let Some(rest) = place.column.checked_sub(1).and_then(|start| text.get(start..))
        && let Some(first) = rest.chars().next()
    {
        let is_operator = |it: char| "+-<>=&|".contains(it);
        let length = match first {
            _ if is_word(first) => rest.find(|it| !is_word(it)).unwrap_or(rest.len()),
            _ if !"()[]{},;\"'".contains(first) && first.is_ascii() && rest[1..].starts_with(is_operator) => 2,
            _ => first.len_utf8(),
        };
        return within(place.column - 1, length);
    }
    let searched = &text[..text.floor_char_boundary(MAX_SEARCHED_BYTES)];
    let stands_alone = |&(at, name): &(usize, &str)| {
        !name.is_empty() && !text[..at].ends_with(is_word) && !text[at + name.len()..].starts_with(is_word)
    };
    match searched.match_indices(&place.name).find(stands_alone) {
        Some((at, name)) => within(at, name.len()),
        None => within(text.len() - text.trim_start().len(), text.trim().len()),
    }
}
