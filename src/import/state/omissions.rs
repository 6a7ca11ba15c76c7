//! What a state loses by being read and printed again, and where the compiler's own text of it is.

use indexmap::IndexSet;

use super::{Moment, State};
use crate::import::Coverage;
use crate::ir::read::is_hint;
use crate::ir::read::lexer::{self, Kind};
use crate::ir::{Set, Site};
use crate::source::process::quoted;
use crate::source::{Diagnostic, Span};

const MOST_LISTED: usize = 8;

impl Moment<'_> {
    /// A notice, if `printed` lacks something that the dumps have of `state` and that an optimiser may rely on.
    pub fn omissions(self, state: &State, printed: &str) -> Option<Diagnostic> {
        let kept: Set<&str> = hints(printed).collect();
        let lost: IndexSet<&str> = hints(&state.source.text).filter(|hint| !kept.contains(hint)).collect();
        let listed = lost.iter().copied().take(MOST_LISTED).chain((lost.len() > MOST_LISTED).then_some("…"));
        let listed = listed.collect::<Vec<_>>().join(", ");
        let message = format!("LLVM may optimise this IR otherwise than the original, since it leaves out {listed}");
        (!lost.is_empty()).then(|| Diagnostic::notice(Span::NONE, message).help(self.way_to_original()))
    }

    fn way_to_original(self) -> String {
        let (runs, origins) = (self.journal.runs(), &self.imported.runs);
        let is_this_state =
            |&run: &usize| runs[run].end == runs[self.run].end && origins[run].coverage != Coverage::Part;
        let mut alike = (0..=self.run).rev().take_while(is_this_state).map(|run| origins[run]);
        let whole = alike.find(|origin| origin.coverage == Coverage::Module);
        let Some((origin, Site::Outside { file, line })) = whole.map(|origin| (origin, origin.site)) else {
            let way = match self.imported.command {
                Some(_) => "add `-- -mllvm -print-module-scope` (for llc, `-- -Xllc -print-module-scope`)",
                None => "make the log with `-print-module-scope` too (for clang, after `-mllvm`)",
            };
            return format!("no dump has the whole module here; to be shown the original, {way}");
        };
        let (file, last) = (self.graph.text(file), line + origin.module_lines.saturating_sub(1));
        match self.imported.log_commands.get(file) {
            Some(command) => format!("this prints the original: {command} | sed -n {line},{last}p"),
            None if file == "<stdin>" => format!("the original is lines {line} to {last} of the input"),
            None if origin.is_file => format!("the original is {file}"),
            None => format!("this prints the original: sed -n {line},{last}p < {}", quoted(file)),
        }
    }
}

/// The attributes and kinds of metadata that `text` has.
fn hints(text: &str) -> impl Iterator<Item = &str> {
    lexer::scan(text).filter_map(|token| {
        let word = &text[token.span.range()];
        let is_named = || word[1..].starts_with(|first: char| first.is_ascii_alphabetic());
        match token.kind {
            Kind::Word => is_hint(word).then_some(word),
            // `text::print` adds this one itself.
            Kind::Metadata => (is_named() && word != "!llvm.ident").then_some(word),
            Kind::Hash => Some(if is_named() { "debug records" } else { "attribute groups" }),
            _ => None,
        }
    })
}
