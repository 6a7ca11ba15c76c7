//! The file that holds the selection, with the selected node's span marked.

use std::cell::RefCell;
use std::path::PathBuf;

use ratatui::style::Style;

use super::{Pane, PaneRow, SELECTED, Target, View};
use crate::debugger::{Trigger, is_shown};
use crate::draw::highlight::Highlighter;
use crate::draw::theme::Ui;
use crate::ir::{NodeId, Op, Type};
use crate::source::{Source, Span, printable};
use crate::tui::scroll::Scroll;
use crate::tui::styled::Styled;

#[derive(Default)]
pub struct SourceText {
    /// By its path, which outlasts a reload. `None` until there is a reason to show another than the principal file.
    shown: Option<PathBuf>,
    /// It caches as it colours.
    highlighter: RefCell<Option<Highlighter>>,
}

fn program<'a>(view: View<'a>) -> &'a Source {
    &view.debugger().record().source
}

impl SourceText {
    fn file<'a>(&self, view: View<'a>) -> &'a Source {
        let shown =
            self.shown.as_ref().and_then(|path| program(view).files().find(|file| file.path.as_os_str() == path));
        shown.unwrap_or(program(view).principal())
    }

    /// Turns to the file that holds the selection, or else the current function.
    fn choose_file(&mut self, view: View, scroll: &mut Scroll) {
        let mut spans = view.selection().into_iter().chain(view.function()).map(|node| view.graph().span(node));
        let Some(span) = spans.find(|span| !span.is_none()) else { return };
        let file = program(view).file_at(span.start);
        if !std::ptr::eq(file, self.file(view)) {
            *self = SourceText { shown: Some(file.path.clone()), ..SourceText::default() };
            (scroll.top, scroll.left, scroll.frozen) = (0, 0, self.margin(view));
            scroll.jump_to(file.line_at(span.start) - 1);
        }
    }

    /// The line number and the space after it.
    fn margin(&self, view: View) -> usize {
        self.file(view).line_count().max(1).ilog10() as usize + 2
    }

    /// The selected node's first line, and the bytes of that line's row that its span covers.
    fn selected(&self, view: View) -> Option<(usize, std::ops::Range<usize>)> {
        let (file, span) = (self.file(view), view.graph().span(view.selection()?));
        let number = file.line_of(span).filter(|_| std::ptr::eq(file, program(view).file_at(span.start)))?;
        let line = file.line_span(number);
        let in_row = |offset: u32| self.margin(view) + (offset.clamp(line.start, line.end) - line.start) as usize;
        Some((number, in_row(span.start)..in_row(span.end)))
    }

    /// The nodes whose spans start on line `number`, by id. They are the current function's, unless it has none that
    /// are live: then those that it has lost, which can still say what became of the line, or else other functions'.
    fn nodes_on(&self, view: View, number: usize) -> Vec<(NodeId, Span)> {
        let (graph, line) = (view.graph(), self.file(view).line_span(number));
        let nodes = view.debugger().timeline().spans().starting_in(line.start..=line.end);
        let rank = |node: NodeId| match graph.function_of(node) == view.function() {
            true if is_shown(graph, node) => Some(0),
            true => graph.is_erased(node).then_some(1),
            false => is_shown(graph, node).then_some(2),
        };
        let mut nodes: Vec<_> = nodes.filter_map(|(span, node)| Some((rank(node)?, node, span))).collect();
        nodes.sort_by_key(|&(rank, node, _)| (rank, node));
        nodes.iter().take_while(|it| it.0 == nodes[0].0).map(|&(_, node, span)| (node, span)).collect()
    }
}

impl Pane for SourceText {
    /// The file's name, unless the program has only one.
    fn caption(&self, view: View) -> String {
        let file = self.file(view);
        if !file.is_built_in && program(view).attached().all(|other| other.is_built_in) {
            return String::new();
        }
        let name = if file.is_built_in { file.path.as_os_str() } else { file.path.file_name().unwrap_or_default() };
        printable(&name.to_string_lossy()).into_owned()
    }

    fn reset(&mut self) {
        self.highlighter.take();
    }

    fn update(&mut self, _view: View, _scroll: &mut Scroll) {}

    fn reveal(&mut self, view: View, scroll: &mut Scroll, _is_sought: bool) {
        self.choose_file(view, scroll);
        if let Some((number, bytes)) = self.selected(view) {
            scroll.jump_to(number - 1);
            let row = self.row(view, number - 1).text;
            scroll.show_columns(
                row.column_of(bytes.start)..row.column_of(bytes.end).min(row.column_of(bytes.start) + scroll.width / 2),
            );
        }
    }

    fn look_ahead(&mut self, view: View, scroll: &Scroll) {
        let (source, first) = (self.file(view), scroll.top + 1);
        let highlighter = self.highlighter.get_mut().get_or_insert_with(|| Highlighter::new(source));
        highlighter.colour_ahead(source, view.theme, first..first + scroll.height);
    }

    fn row_count(&self, view: View) -> usize {
        self.file(view).line_count()
    }

    fn row(&self, view: View, index: usize) -> PaneRow {
        let (source, number, margin) = (self.file(view), index + 1, self.margin(view));
        let mut text = Styled::new(format_args!("{number:>width$} ", width = margin - 1), view.theme.ui(Ui::Muted));
        text.push(source.slice(source.line_span(number)), Style::new());
        let mut highlighter = self.highlighter.borrow_mut();
        for (style, bytes) in
            highlighter.get_or_insert_with(|| Highlighter::new(source)).line(source, view.theme, number)
        {
            text.overlay(margin + bytes.start..margin + bytes.end, style);
        }
        let span = self.selected(view).filter(|(line, _)| *line == number).map(|(_, bytes)| bytes);
        let is_here = |trigger: &Trigger| matches!(trigger, Trigger::Line(line) if line.number == number && line.is_in(program(view), source));
        let next = view.debugger().execution().and_then(|it| it.instruction()).filter(|&node| {
            let span = view.graph().span(node);
            !span.is_none() && (source.line_span(number).start..=source.line_span(number).end).contains(&span.start)
        });
        let marks =
            [next.and_then(|node| view.run_mark(node)).or(view.breakpoint_mark(is_here)), span.as_ref().and(SELECTED)];
        let background = span.is_some().then_some(Ui::Related);
        span.into_iter().for_each(|bytes| text.overlay(bytes, view.theme.ui(Ui::Reference)));
        PaneRow { marks, text, background }
    }

    fn text(&self, view: View, index: usize) -> String {
        self.file(view).slice(self.file(view).line_span(index + 1)).to_owned()
    }

    fn frozen_columns(&self, view: View) -> usize {
        self.margin(view)
    }

    fn target(&self, view: View, index: usize) -> Option<Target> {
        let (graph, number) = (view.graph(), index + 1);
        let computes =
            |&&(node, _): &&(NodeId, Span)| graph.op(node).is_instruction() && !graph.op(node).is_terminator();
        let nodes = self.nodes_on(view, number);
        let node = nodes.iter().find(computes).or(nodes.first());
        Some(Target::Line(self.file(view).line_span(number).start, node.map(|&(node, _)| node)))
    }

    /// The smallest span round the point is the most particular thing that is written there.
    fn node_at(&self, view: View, index: usize, column: usize) -> Option<NodeId> {
        let byte = self.row(view, index).text.byte_at(column)?.checked_sub(self.margin(view))?;
        let offset = self.file(view).line_span(index + 1).start as usize + byte;
        let around = self.nodes_on(view, index + 1).into_iter().filter(|(_, span)| span.range().contains(&offset));
        around
            .min_by_key(|&(node, span)| {
                (span.range().len(), view.graph().ty(node) == Type::VOID, view.graph().op(node) == Op::Block)
            })
            .map(|(node, _)| node)
    }
}
