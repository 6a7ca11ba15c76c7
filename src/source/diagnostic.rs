//! An error for the user, with its place in the source.

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};

use super::{Source, Span, printable};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Diagnostic {
    pub message: String,
    /// `Span::NONE` when the error has no place.
    pub span: Span,
    pub help: Option<String>,
    /// Text from elsewhere, each under its heading. Unlike the message, these may have several lines.
    pub quotations: Vec<String>,
    /// A notice stops nothing.
    pub is_notice: bool,
    /// The input may well be valid, but is beyond phiscope.
    pub is_unsupported: bool,
    /// The text could not be parsed, so nothing is known of what it means.
    pub is_syntax: bool,
}

impl Diagnostic {
    pub fn new(message: impl Into<String>) -> Diagnostic {
        Diagnostic::at(Span::NONE, message)
    }

    pub fn at(span: Span, message: impl Into<String>) -> Diagnostic {
        let (message, quotations) = (message.into(), Vec::new());
        Diagnostic { message, span, help: None, quotations, is_notice: false, is_unsupported: false, is_syntax: false }
    }

    pub fn notice(span: Span, message: impl Into<String>) -> Diagnostic {
        Diagnostic { is_notice: true, ..Diagnostic::at(span, message) }
    }

    pub fn unsupported(span: Span, message: impl Into<String>) -> Diagnostic {
        Diagnostic { is_unsupported: true, ..Diagnostic::at(span, message) }
    }

    pub fn help(self, help: impl Into<String>) -> Diagnostic {
        Diagnostic { help: Some(help.into()), ..self }
    }

    /// Shows what another program has written, unless that is blank. Of a long text it shows the start and the end.
    pub fn quoting(mut self, heading: &str, text: &[u8]) -> Diagnostic {
        const FIRST_LINES: usize = 24;
        const LAST_LINES: usize = 12;
        const LONGEST_LINE: usize = 240;
        let text = String::from_utf8_lossy(text.trim_ascii_end());
        let left_out = text.lines().count().saturating_sub(FIRST_LINES + LAST_LINES);
        let shown = |line: &str| {
            let start = &line[..line.floor_char_boundary(LONGEST_LINE)];
            format!("\n{}{}", printable(&start.replace('\t', "    ")), if start == line { "" } else { "…" })
        };
        let mut lines: String = text.lines().take(FIRST_LINES).map(shown).collect();
        lines.extend((left_out > 0).then(|| format!("\n... and {left_out} more lines ...")));
        lines.extend(text.lines().skip(FIRST_LINES + left_out).map(shown));
        self.quotations.extend((!lines.is_empty()).then(|| format!("{}:{lines}", printable(heading))));
        self
    }

    /// The first few of `errors`, one after another, and how many more there are.
    pub fn render_all(errors: &[Diagnostic], source: Option<&Source>) -> String {
        const MOST_SHOWN: usize = 20;
        Diagnostic::render_first(MOST_SHOWN, errors, source)
    }

    pub fn render_first(most: usize, errors: &[Diagnostic], source: Option<&Source>) -> String {
        let shown = errors.iter().take(most).map(|error| error.render(source));
        let rest = (errors.len() > most).then(|| format!("... and {} more", errors.len() - most));
        shown.chain(rest).collect::<Vec<_>>().join("\n")
    }

    /// The message with file, line, column and an excerpt, as plain text that is safe for a terminal.
    pub fn render(&self, source: Option<&Source>) -> String {
        self.render_as(if self.is_notice { "notice" } else { "error" }, source)
    }

    /// Likewise, with `label` before the message.
    pub fn render_as(&self, label: &str, source: Option<&Source>) -> String {
        let level = if self.is_notice { Level::WARNING } else { Level::ERROR }.with_name(label);
        let mut group = Group::with_title(level.primary_title(printable(&self.message)));
        if let Some(source) = source.filter(|_| !self.span.is_none()).map(|source| source.file_at(self.span.start)) {
            let number = source.line_at(self.span.start);
            let line = source.line_span(number);
            let marked = (self.span.start - line.start) as usize..(self.span.end.min(line.end) - line.start) as usize;
            let excerpt = Snippet::source(source.slice(line)).line_start(number).path(source.name());
            group = group.element(excerpt.annotation(AnnotationKind::Primary.span(marked)));
        }
        for place in source.into_iter().flat_map(|source| inclusions(source, self.span)) {
            group = group.element(Level::NOTE.message(format!("included from {place}")));
        }
        group = group.elements(self.quotations.iter().map(|text| Level::NOTE.no_name().message(text)));
        if let Some(help) = &self.help {
            group = group.element(Level::HELP.message(printable(help)));
        }
        let rendered = Renderer::plain().render(&[group]);
        rendered.lines().map(printable).collect::<Vec<_>>().join("\n")
    }
}

/// The way from the file that holds `span` back to the main one, as `FILE:LINE`.
fn inclusions(source: &Source, span: Span) -> impl Iterator<Item = String> {
    const MOST_SHOWN: usize = 8;
    let includer =
        move |span: &Span| source.file_at(span.start).included_at.get().copied().filter(|_| !span.is_in_main_file());
    let spans = std::iter::successors(includer(&span), includer).take(MOST_SHOWN);
    spans.map(|span| format!("{}:{}", source.file_at(span.start).name(), source.line_at(span.start)))
}
