//! In place of a source that dumps do not have: the dump at the cursor, as the compiler wrote it.

use std::cell::RefCell;
use std::path::{Path, PathBuf};

use ratatui::style::Style;

use super::{Pane, PaneRow, SELECTED, Target, View};
use crate::debugger::At;
use crate::draw::highlight::Highlighter;
use crate::draw::theme::Ui;
use crate::import::{Excerpt, Unit};
use crate::ir::{Map, NodeId, Site};
use crate::source::{Source, printable};
use crate::tui::scroll::Scroll;
use crate::tui::styled::Styled;

/// The rest of a line, such as a table's initialiser, is left out.
const LONGEST_LINE: usize = 2000;

#[derive(Default)]
pub struct Dump {
    /// The run whose dump it is, and the function that is looked for in it.
    of: Option<(usize, Option<NodeId>)>,
    excerpt: Excerpt,
    excuse: String,
    /// They are found once the cursor has been at the end of the run.
    lines: Option<Map<NodeId, usize>>,
    /// The rows that have been in sight, in colour.
    coloured: RefCell<Map<(&'static str, usize), Styled>>,
}

impl Dump {
    fn line_of(&self, view: View, node: NodeId) -> Option<usize> {
        let (journal, (run, _)) = (view.debugger().journal(), self.of?);
        let created = || {
            let birth = journal.birth(node).filter(|&step| journal.run_at(step) == run)?;
            let Site::Outside { line, .. } = journal.rewrites()[journal.rewrite_at(birth)].location else {
                return None;
            };
            (line as usize).checked_sub(self.excerpt.first_line).filter(|&index| index < self.excerpt.lines.len())
        };
        self.lines.as_ref().and_then(|lines| lines.get(&node).copied()).or_else(created)
    }

    fn margin(&self) -> usize {
        (self.excerpt.first_line + self.excerpt.lines.len()).max(1).ilog10() as usize + 2
    }

    fn colour(&self, view: View, index: usize) -> Styled {
        let (line, margin) = (&self.excerpt.lines[index], self.margin());
        let line = Source::from_text("dump.ll", &line[..line.floor_char_boundary(LONGEST_LINE)]);
        let number = format!("{:>1$} ", self.excerpt.first_line + index, margin - 1);
        let mut text = Styled::new(number, view.theme.ui(Ui::Muted));
        text.push(&line.text, Style::new());
        for (style, bytes) in Highlighter::new(&line).line(&line, view.theme, 1) {
            text.overlay(margin + bytes.start..margin + bytes.end, style);
        }
        text
    }
}

impl Pane for Dump {
    fn caption(&self, _view: View) -> String {
        let name = Path::new(&self.excerpt.file).file_name().unwrap_or_default().to_string_lossy();
        printable(&name).into_owned()
    }

    fn legend(&self, _view: View) -> String {
        if self.excerpt.is_cut { "only its start" } else { "" }.to_owned()
    }

    fn reset(&mut self) {
        self.of = None;
    }

    fn update(&mut self, view: View, scroll: &mut Scroll) {
        let (debugger, graph, position) = (view.debugger(), view.graph(), view.debugger().position());
        let Some((imported, course)) = debugger.imported().zip(debugger.course()) else { return };
        let (Ok(index) | Err(index)) = course.index_of(position.run);
        let (run, function) = (course.runs[index], debugger.function());
        if self.of != Some((run, function)) {
            let encoding = debugger.record().source.default_encoding;
            let read = Excerpt::read(graph, &imported.runs[run], encoding, view.session.began);
            let (excerpt, excuse) = read.map_or_else(|why| (Excerpt::default(), why), |it| (it, String::new()));
            *self = Dump { of: Some((run, function)), excerpt, excuse, ..Dump::default() };
            let section = function.and_then(|function| self.excerpt.section(&graph.name(function)));
            scroll.top = section.map_or(0, |section| section.start);
            (scroll.cursor, scroll.frozen) = (scroll.top, self.margin());
        }
        let has_ended = position.at >= At::Edit && position.step >= debugger.journal().runs()[run].end;
        if let Some(function) = function.filter(|&it| has_ended && self.lines.is_none() && graph.is_live(it)) {
            self.lines = Some(match imported.runs[run].unit {
                _ if debugger.partial().is_none() => self.excerpt.lines_of(graph, function),
                Unit::Loop => self.excerpt.lines_by_name(graph, function),
                _ => Map::default(),
            });
        }
    }

    fn reveal(&mut self, view: View, scroll: &mut Scroll, _is_sought: bool) {
        if let Some(index) = view.selection().and_then(|node| self.line_of(view, node)) {
            scroll.jump_to(index);
        }
    }

    fn row_count(&self, _view: View) -> usize {
        self.excerpt.lines.len()
    }

    fn row(&self, view: View, index: usize) -> PaneRow {
        let mut coloured = self.coloured.borrow_mut();
        let text = coloured.entry((view.theme.name(), index)).or_insert_with(|| self.colour(view, index)).clone();
        let is_selected = view.selection().and_then(|node| self.line_of(view, node)) == Some(index);
        PaneRow {
            marks: [None, SELECTED.filter(|_| is_selected)],
            text,
            background: is_selected.then_some(Ui::Related),
        }
    }

    fn text(&self, _view: View, index: usize) -> String {
        self.excerpt.lines[index].clone()
    }

    fn frozen_columns(&self, _view: View) -> usize {
        self.margin()
    }

    /// A header's line is its function's, which is older than the arguments.
    fn target(&self, view: View, index: usize) -> Option<Target> {
        let here = self.lines.as_ref()?.iter().filter(|&(&node, &line)| line == index && view.graph().is_live(node));
        here.map(|(&node, _)| node).min().map(Target::Node)
    }

    fn outside_line(&self, index: usize) -> Option<(PathBuf, usize)> {
        Some((PathBuf::from(&self.excerpt.file), self.excerpt.first_line + index))
    }

    fn excuse(&self, _view: View) -> String {
        if self.excuse.is_empty() { "This run has no dump." } else { &self.excuse }.to_owned()
    }
}
