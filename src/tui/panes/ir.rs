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
    /// All the rows, if there are remarks among them. Otherwise they are looked up in the debugger's weave.
    remarked: Option<Vec<Row>>,
    /// The node on each line of the pane, from its top.
    in_sight: Vec<Option<NodeId>>,
    /// The nodes that the rewrite at the cursor has edited so far.
    edited: Set<NodeId>,
    faulty: Set<NodeId>,
}

impl Ir {
    fn find(&self, view: View, node: NodeId) -> Option<usize> {
        match &self.remarked {
            Some(rows) => rows.iter().position(|row| row.node() == Some(node)),
            None => view.debugger().weave()?.row_in_listing(node),
        }
    }

    fn node_in(&self, view: View, row: usize) -> Option<NodeId> {
        match &self.remarked {
            Some(rows) => rows.get(row)?.node(),
            None => view.debugger().weave()?.listed_at(row),
        }
    }

    fn line(&self, view: View, index: usize) -> Line {
        let node = self.node_in(view, index);
        let line = match &self.remarked {
            Some(rows) => rows[index].line(view.graph()),
            None => node.map_or(Line::default(), |node| Row::Node(node).line(view.graph())),
        };
        view.debugger().annotate(node, line, view.selection())
    }

    /// The row that defines `node`.
    fn home(&self, view: View, node: NodeId) -> Option<usize> {
        let graph = view.graph();
        match graph.op(node) {
            Op::Argument => self.find(view, graph.parent(node)?),
            Op::Variable => {
                self.find(view, graph.uses(node).min_by_key(|it| (!it.operand.role.writes(), it.user))?.user)
            }
            _ => self.find(view, node),
        }
    }

    /// The row beside which an erased node stood.
    fn grave(&self, view: View, node: NodeId) -> Option<usize> {
        let graph = view.graph();
        let mut neighbours = std::iter::successors(Some(node), |&node| graph.previous(node).or(graph.parent(node)));
        self.find(view, neighbours.find(|&node| graph.is_live(node))?)
    }
}

impl Pane for Ir {
    fn caption(&self, view: View) -> String {
        let level = match view.function().map(|function| view.graph().level(function)) {
            Some(Level::Dag) => Some("as a selection DAG".to_owned()),
            Some(Level::Machine) => Some("as machine code".to_owned()),
            _ => None,
        };
        let partial = view.debugger().partial().map(|partial| partial.brief().to_owned());
        partial.into_iter().chain(view.overlay_caption()).chain(level).collect::<Vec<_>>().join(", ")
    }

    fn legend(&self, view: View) -> String {
        view.debugger().findings().map_or("", |findings| findings.legend()).to_owned()
    }

    fn frozen_columns(&self, view: View) -> usize {
        view.debugger().annotate(None, Line::default(), None).text().len() + id_width(view.graph())
    }

    fn reset(&mut self) {
        self.in_sight.clear();
    }

    /// Keeps the selection, or else the first row that is still there, at the same height on the screen.
    fn update(&mut self, view: View, scroll: &mut Scroll) {
        let debugger = view.debugger();
        let cursor = scroll.cursor.checked_sub(scroll.top).filter(|&height| height < self.in_sight.len());
        let selected = cursor.filter(|_| view.session.has_choice()).zip(view.selection());
        let mut others = self.in_sight.iter().enumerate().filter_map(|(height, &node)| Some((height, node?)));
        let landmark = selected.or_else(|| others.find(|&(_, node)| view.graph().is_live(node)));
        self.remarked = view.function().filter(|_| debugger.has_remarks()).map(|function| debugger.listing(function));
        match landmark.and_then(|(height, node)| Some((height, self.home(view, node)?))) {
            Some((height, row)) => scroll.top = row.saturating_sub(height),
            None if self.in_sight.is_empty() => {}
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

    /// By the next `update` the rows will have changed.
    fn look_ahead(&mut self, view: View, scroll: &Scroll) {
        let (mut scroll, count) = (*scroll, self.row_count(view));
        scroll.clamp(count);
        self.in_sight = scroll.visible(count).map(|row| self.node_in(view, row)).collect();
    }

    fn row_count(&self, view: View) -> usize {
        let listed = || view.debugger().weave().map_or(0, |weave| weave.listing_length());
        self.remarked.as_ref().map_or_else(listed, Vec::len)
    }

    fn text(&self, view: View, index: usize) -> String {
        self.line(view, index).text().to_owned()
    }

    fn row(&self, view: View, index: usize) -> PaneRow {
        let (debugger, text) = (view.debugger(), view.styled(&self.line(view, index)));
        let Some(node) = self.node_in(view, index) else { return PaneRow { text, ..PaneRow::default() } };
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

    fn valued(&self, view: View, index: usize) -> Option<NodeId> {
        self.node_in(view, index)
    }

    /// A fault's or a comment's row stands for the node above it.
    fn target(&self, view: View, index: usize) -> Option<Target> {
        (0..=index).rev().find_map(|row| self.node_in(view, row)).map(Target::Node)
    }
}
