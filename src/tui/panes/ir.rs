//! The current function, at whichever level it has reached.

use super::{Pane, PaneRow, SELECTED, Target, View};
use crate::debugger::At;
use crate::debugger::rows::{Row, id_width};
use crate::draw::theme::Ui;
use crate::ir::print::Line;
use crate::ir::{Level, NodeId, Op, Set, Stage};
use crate::tui::scroll::Scroll;

#[derive(Default)]
pub struct Ir {
    rows: Vec<Row>,
    /// The nodes that the rewrite at the cursor has edited so far.
    edited: Set<NodeId>,
    faulty: Set<NodeId>,
}

impl Ir {
    fn find(&self, node: NodeId) -> Option<usize> {
        self.rows.iter().position(|row| row.node() == Some(node))
    }

    /// The row that defines `node`.
    fn home(&self, view: View, node: NodeId) -> Option<usize> {
        let graph = view.graph();
        match graph.op(node) {
            Op::Argument => self.find(graph.parent(node)?),
            Op::Variable => self.find(graph.uses(node).min_by_key(|it| (!it.operand.role.writes(), it.user))?.user),
            _ => self.find(node),
        }
    }

    /// The row beside which an erased node stood.
    fn grave(&self, view: View, node: NodeId) -> Option<usize> {
        let graph = view.graph();
        let mut neighbours = std::iter::successors(Some(node), |&node| graph.previous(node).or(graph.parent(node)));
        self.find(neighbours.find(|&node| graph.is_live(node))?)
    }
}

impl Pane for Ir {
    fn caption(&self, view: View) -> String {
        let level = match view.function().map(|function| view.graph().level(function)) {
            Some(Level::Dag) => Some("as a selection DAG".to_owned()),
            Some(Level::Machine) => Some("as machine code".to_owned()),
            _ => None,
        };
        view.overlay_caption().into_iter().chain(level).collect::<Vec<_>>().join(", ")
    }

    fn legend(&self, view: View) -> String {
        view.debugger().findings().map_or("", |findings| findings.legend()).to_owned()
    }

    fn frozen_columns(&self, view: View) -> usize {
        view.debugger().annotate(None, Line::default(), None).text().len() + id_width(view.graph())
    }

    fn reset(&mut self) {
        self.rows.clear();
    }

    /// Keeps the selection, or else the first row that is still there, at the same height on the screen.
    fn update(&mut self, view: View, scroll: &mut Scroll) {
        let (debugger, visible) = (view.debugger(), scroll.visible(self.rows.len()));
        let selected =
            Some(scroll.cursor).filter(|row| visible.contains(row) && view.session.has_choice()).zip(view.selection());
        let mut others = visible.filter_map(|row| Some((row, self.rows[row].node()?)));
        let landmark = selected.or_else(|| others.find(|&(_, node)| view.graph().is_live(node)));
        let was_empty = self.rows.is_empty();
        self.rows = view.function().map_or(Vec::new(), |function| debugger.listing(function));
        match landmark.and_then(|(row, node)| Some((row - scroll.top, self.home(view, node)?))) {
            Some((height, row)) => scroll.top = row.saturating_sub(height),
            None if was_empty => {}
            None => {
                scroll.top = view
                    .selection()
                    .and_then(|node| self.home(view, node))
                    .unwrap_or(0)
                    .saturating_sub(scroll.height / 2)
            }
        }
        self.faulty = debugger.complaints().into_keys().collect();
        let (position, journal) = (debugger.position(), debugger.journal());
        let steps = position.rewrite(journal).into_iter().flat_map(|rewrite| rewrite.begin + 1..=position.step);
        self.edited = steps.map(|step| journal.edit(step).node()).collect();
    }

    fn reveal(&mut self, view: View, scroll: &mut Scroll, is_sought: bool) {
        let Some(row) = view.selection().and_then(|node| self.home(view, node).or_else(|| self.grave(view, node)))
        else {
            return;
        };
        scroll.cursor = row;
        if is_sought
            || (matches!(view.debugger().position().at, At::Edit | At::Lesson(_)) && !view.session.has_choice())
        {
            scroll.show(row);
        }
    }

    fn row_count(&self, _view: View) -> usize {
        self.rows.len()
    }

    fn row(&self, view: View, index: usize) -> PaneRow {
        let (debugger, row) = (view.debugger(), &self.rows[index]);
        let text = view.styled(&debugger.annotate(row.node(), row.line(view.graph()), view.selection()));
        let Some(node) = self.rows[index].node() else { return PaneRow { text, ..PaneRow::default() } };
        let run = &debugger.journal().runs()[debugger.position().run];
        let is_new = run.stage != Stage::FrontEnd && debugger.journal().birth(node) > Some(run.begin);
        let is_faulty = self.faulty.contains(&node);
        let is_selected = view.selection() == Some(node);
        let is_user =
            view.selection().is_some() && view.graph().operands(node).any(|it| it.value.node() == view.selection());
        let state = match () {
            () if is_selected => SELECTED,
            () if self.edited.contains(&node) => Some(('*', Ui::Changed)),
            () => is_new.then_some(('+', Ui::Added)),
        };
        let warning =
            view.breakpoint_mark(|trigger| trigger.node() == Some(node)).or(is_faulty.then_some(('✗', Ui::Error)));
        let background = if is_selected { Some(Ui::Selection) } else { is_user.then_some(Ui::Related) };
        PaneRow { marks: [view.run_mark(node).or(warning), state], text, background }
    }

    fn valued(&self, index: usize) -> Option<NodeId> {
        self.rows[index].node()
    }

    /// A fault's or a comment's row stands for the node above it.
    fn target(&self, _view: View, index: usize) -> Option<Target> {
        self.rows.get(..=index)?.iter().rev().find_map(Row::node).map(Target::Node)
    }
}
