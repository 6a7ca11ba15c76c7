//! The module as the text that a command is given, and text as a module again.

use std::path::Path;

use crate::ir::{Editor, Graph, Set, attribute, print, read};
use crate::source::{Diagnostic, Language, Source, Span};

/// Without these LLVM would take pointers to have 64 bits.
const ARM_LAYOUT: &str = "e-m:e-p:32:32-Fi8-i64:64-v128:64:128-a:0:32-n32-S64";
const ARM_TRIPLE: &str = "armv7-unknown-linux-gnueabihf";

/// What `--emit llvm` prints, with what an optimiser must be told besides.
pub fn print(graph: &Graph) -> String {
    let (module, mut text) = (print::module(graph), String::new());
    if !module.starts_with("target datalayout") {
        text += &format!("target datalayout = \"{ARM_LAYOUT}\"\n");
    }
    if graph.triple().is_none() && graph.types().pointer_bytes() == 4 {
        text += &format!("target triple = \"{ARM_TRIPLE}\"\n");
    }
    for line in module.split_inclusive('\n') {
        // LLVM would take the program's own `abs` or `putchar` for the C library's, even if it is internal.
        let header = line.strip_suffix(" {\n").filter(|_| line.starts_with("define ") && !line.contains(" @main("));
        // A header that was not understood may end in what no attribute can follow.
        let can_follow = |last: &str| last.ends_with(')') || !attribute::named(last).is_empty();
        match header.filter(|header| header.rsplit(' ').next().is_some_and(can_follow)) {
            Some(header) => text.extend([header, " nobuiltin {\n"]),
            None => text += line,
        }
    }
    text
}

/// A text, read into a graph of its own. Its spans are places in that text.
pub struct Module {
    pub source: Source,
    pub graph: Graph,
    notices: Vec<Diagnostic>,
}

impl Module {
    /// IR that is merely wrong is read as it stands.
    pub fn read(bytes: &[u8]) -> Result<Module, Diagnostic> {
        let source = Source::decode(Path::new("it"), Language::Llvm, bytes, encoding_rs::UTF_8);
        source.check_is_text().map_err(|error| Diagnostic { help: None, ..error })?;
        let mut graph = Graph::default();
        let mut editor = Editor::new(&mut graph, Default::default());
        let outcome = read::read(&source, &mut editor);
        let notices = editor.finish().notices().to_vec();
        if let Some(error) = outcome.err().into_iter().flatten().next() {
            return Err(with_line(Diagnostic { span: Span::NONE, ..error.clone() }, &source, error.span));
        }
        if graph.node_count() == 0 && graph.triple().is_none() {
            let error = Diagnostic::new("it holds no function and no global");
            return Err(error.quoting("it is", source.text.as_bytes()));
        }
        Ok(Module { source, graph, notices })
    }

    /// What the reader says of this text, unless it says the same of `other`.
    pub fn notices_beyond(&self, other: &Module) -> Vec<Diagnostic> {
        let known: Set<&str> = other.notices.iter().map(|notice| &*notice.message).collect();
        let fresh = self.notices.iter().filter(|notice| !known.contains(&*notice.message));
        fresh.map(|it| with_line(Diagnostic { span: Span::NONE, ..it.clone() }, &self.source, it.span)).collect()
    }
}

/// A diagnostic's own span can only be in the user's program, so a line of the output is quoted.
pub fn with_line(diagnostic: Diagnostic, output: &Source, span: Span) -> Diagnostic {
    let Some(number) = output.line_of(span).filter(|_| span.is_in_main_file()) else { return diagnostic };
    diagnostic.quoting(&format!("line {number} of the output"), output.slice(output.line_span(number)).as_bytes())
}
