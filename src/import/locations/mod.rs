//! Leads from the lines of a dump back to the source, and to the nodes elsewhere that have the same location.
//!
//! Only a dump's own metadata is ever consulted, since LLVM numbers it afresh for each. So a dump of one function has
//! no locations, and its nodes keep the spans that they had.

mod metadata;
mod written;

use std::hash::BuildHasher;
use std::path::{Path, PathBuf};

use rustc_hash::FxBuildHasher;
use smallvec::SmallVec;

use super::infer::{Draft, Line};
use super::verbatim::{Item, ItemKind};
use crate::ir::read::debug::{self, NamedFile, Place};
use crate::ir::{Map, NodeId};
use crate::source::{Diagnostic, Language, Source, Span};
pub use metadata::Metadata;
use written::Written;

pub struct Locations<'s> {
    source: &'s Source,
    /// By the names that LLVM has for them, and by their real paths.
    files: Map<String, Option<&'s Source>>,
    real_files: Map<PathBuf, &'s Source>,
    complaints: Vec<Diagnostic>,
    /// The IR instruction that last had each place: with each mnemonic, and with any.
    holders: Map<(u64, Option<u64>), NodeId>,
    written: Written<'s>,
}

/// A line and a column, each from 1. Column 0 stands for the whole line.
#[derive(Clone, Copy, Debug, Hash, PartialEq)]
pub struct Location<'t> {
    pub file: &'t str,
    pub line: usize,
    pub column: usize,
}

/// A location, and then those of the calls that it was inlined at.
type Chain<'t> = SmallVec<[Location<'t>; 2]>;

impl Location<'_> {
    /// `a.c:4:20` or `a.c:4`.
    pub fn parse(text: &str) -> Option<Location<'_>> {
        let (rest, last) = text.rsplit_once(':')?;
        let last = last.parse().ok()?;
        Some(match rest.rsplit_once(':').and_then(|(file, line)| Some((file, line.parse().ok()?))) {
            Some((file, line)) => Location { file, line, column: last },
            None => Location { file: rest, line: last, column: 0 },
        })
    }
}

impl<'s> Locations<'s> {
    pub fn new(source: &'s Source) -> Locations<'s> {
        let (mut files, mut real_files, complaints, holders): (Map<_, _>, Map<_, _>, _, _) = Default::default();
        if source.language != Language::Llvm {
            files.insert(source.path.to_string_lossy().into_owned(), Some(source));
            real_files.extend(source.path.canonicalize().map(|path| (path, source)));
        }
        Locations { source, files, real_files, complaints, holders, written: Written::new(source) }
    }

    pub fn take_notice(&mut self) -> Option<Diagnostic> {
        let notice = debug::one_notice(std::mem::take(&mut self.complaints))?;
        Some(notice.help("to see the source, make the dumps again, or put the file beside them"))
    }

    /// Where a function or a global is defined.
    pub fn of_symbol(&mut self, name: &str, item: &Item, metadata: &Metadata) -> Span {
        if item.kind == ItemKind::Declaration {
            return Span::NONE;
        }
        let declared = metadata::attached(item.text.lines().next().unwrap_or_default());
        let span = declared.and_then(|id| metadata.declaration(id)).map(|(at, name)| self.span(at, name, metadata));
        span.filter(|span| !span.is_none()).or_else(|| self.written.symbol(name)).unwrap_or(Span::NONE)
    }

    /// For the first dump of a function whose source is IR, if no debug location leads anywhere.
    pub fn place_as_written(&self, name: &str, draft: &mut Draft, function: NodeId) {
        if draft.lines.iter().all(|line| line.span.is_none()) {
            self.written.place(name, draft, function);
        }
    }

    pub fn place_ir(&mut self, draft: &mut Draft, metadata: &Metadata) {
        for line in &mut draft.lines {
            let Some(wording) = &line.wording else { continue };
            let chain = metadata::attached(&wording.text).map(|id| metadata.chain(id)).unwrap_or_default();
            // Inlining adds calls to the end of a chain, so the callee's instruction has the start of it.
            let mut starts = (1..chain.len()).rev().map(|length| hash(&chain[..length]));
            line.origin = starts.find_map(|place| self.holders.get(&(place, Some(hash(&wording.mnemonic))))).copied();
            (line.span, line.place) = self.span_and_place(&chain, metadata);
        }
        spread_upwards(&mut draft.lines);
    }

    pub fn place_machine_code(&mut self, draft: &mut Draft) {
        /// What shows that a machine instruction does the work of an IR instruction, on any target.
        const SIGNS: [(&str, &str); 5] =
            [("<regmask", "call"), ("PHI ", "phi"), ("(store", "store"), ("(load", "load"), ("%bb.", "br")];
        let metadata = Metadata::of("");
        for line in &mut draft.lines {
            let Some(wording) = &line.wording else { continue };
            let comment = wording.text.split_once("debug-location !").and_then(|it| it.1.split_once("; "));
            // That of a `DBG_VALUE` ends in the line of its variable.
            let comment = comment.and_then(|it| it.1.split(" line no:").next());
            let parts = comment.into_iter().flat_map(|it| it.split(" @[ "));
            let chain: Chain = parts.map_while(|part| Location::parse(part.trim_end_matches([' ', ']']))).collect();
            (line.span, line.place) = self.span_and_place(&chain, &metadata);
            let sign = SIGNS.iter().find(|sign| wording.text.contains(sign.0)).map(|sign| hash(sign.1));
            line.origin = [sign, None].iter().find_map(|&kind| self.holders.get(&(line.place, kind))).copied();
        }
        spread_upwards(&mut draft.lines);
    }

    /// Notes which IR instruction has each place. Of several, the first counts.
    pub fn remember(&mut self, draft: &Draft, nodes: &[NodeId]) {
        for (line, &node) in draft.lines.iter().zip(nodes).rev().filter(|it| it.0.place != 0) {
            let mnemonic = line.wording.as_ref().map(|wording| hash(&wording.mnemonic));
            self.holders.extend([mnemonic, None].map(|kind| ((line.place, kind), node)));
        }
    }

    /// The token at `location`.
    pub fn span_at(&mut self, location: Location) -> Span {
        self.span(location, "", &Metadata::of(""))
    }

    /// Line 0 is LLVM's way to say that there is none. If a file is missing, the call that was inlined stands in.
    fn span_and_place(&mut self, chain: &[Location], metadata: &Metadata) -> (Span, u64) {
        let mut spans = chain.iter().take_while(|it| it.line > 0).map(|&it| self.span(it, "", metadata));
        let span = spans.find(|span| !span.is_none()).unwrap_or(Span::NONE);
        (span, chain.first().filter(|it| it.line > 0).map_or(0, |_| hash(chain)))
    }

    fn span(&mut self, Location { file, line, column }: Location, name: &str, metadata: &Metadata) -> Span {
        let file = (line > 0).then(|| self.file(file, metadata)).flatten().filter(|file| line <= file.line_count());
        file.map_or(Span::NONE, |file| {
            debug::span_in(file, &Place { line, column, name: name.into(), ..Place::default() })
        })
    }

    fn file(&mut self, name: &str, metadata: &Metadata) -> Option<&'s Source> {
        if let Some(&known) = self.files.get(name) {
            return known;
        }
        let named = metadata.file_named(name).unwrap_or(NamedFile { name: name.to_owned(), ..NamedFile::default() });
        let real = Path::new(&named.directory).join(&named.name).canonicalize().ok();
        let known = real.as_ref().and_then(|path| self.real_files.get(path).copied());
        let found = known.or_else(|| debug::attach(self.source, &named, 0).map_err(|it| self.complaints.push(it)).ok());
        self.real_files.extend(real.zip(found));
        self.files.insert(name.to_owned(), found);
        found
    }
}

/// A label, and the phis after it, point to where their block's work starts. The entry's are the function's own.
fn spread_upwards(lines: &mut [Line]) {
    for block in lines.chunk_by_mut(|_, next| !next.is_block()).filter(|it| it[0].is_block()).skip(1) {
        let Some(first) = block.iter().position(|line| !line.span.is_none()) else { continue };
        let span = block[first].span;
        block[..first].iter_mut().for_each(|line| line.span = span);
    }
}

fn hash(value: impl std::hash::Hash) -> u64 {
    FxBuildHasher.hash_one(value)
}
