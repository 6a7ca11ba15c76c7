//! The selection DAG of the selected block: as it stands, or else as the nearest pass that had one left it.

use std::rc::Rc;

use super::{Pane, PaneRow, SELECTED, Target, View};
use crate::debugger::dag::{BlockDag, DagNode, DagText, LEGEND, RecordedDag};
use crate::draw::theme::Ui;
use crate::draw::tracks::{Cell, MOST_TRACKS};
use crate::ir::{Level, NodeId, Op, print};
use crate::tui::scroll::Scroll;
use crate::tui::styled::Styled;

#[derive(Default)]
pub struct Dag {
    shown: Option<Rc<BlockDag>>,
    /// The block that was last shown, which stays while the selection is in none.
    block: Option<NodeId>,
    /// Whether it is the function at the cursor, and not at another step.
    is_current: bool,
}

/// Whether `node` is the selection, or at another step comes from it or takes its place.
fn is_related(view: View, node: NodeId) -> bool {
    let (debugger, selection) = (view.debugger(), view.selection());
    let heir = || Some(debugger.heir_at(selection?, debugger.recorded_dag()?.step));
    selection == Some(node)
        || (debugger.recorded_dag().is_some() && (selection == Some(debugger.follow(node)) || heir() == Some(node)))
}

fn selected_block(view: View) -> Option<NodeId> {
    let (graph, node) = (view.graph(), view.selection()?);
    [Some(node), graph.parent(node)].into_iter().flatten().find(|&it| graph.op(it) == Op::Block)
}

impl Dag {
    fn nodes(&self) -> &[DagNode] {
        self.shown.as_ref().map_or(&[], |dag| &dag.nodes)
    }

    fn at_cursor(&mut self, view: View, function: NodeId) -> Option<Rc<BlockDag>> {
        let graph = view.graph();
        let is_ours = |&block: &NodeId| graph.is_live(block) && graph.parent(block) == Some(function);
        let block = [selected_block(view), self.block].into_iter().flatten().find(is_ours).or(graph.entry(function))?;
        self.shown.take().filter(|dag| dag.block == block).or_else(|| Some(Rc::new(view.debugger().block_dag(block))))
    }

    fn in_record(&self, view: View, recorded: &RecordedDag) -> Option<Rc<BlockDag>> {
        let holds = |dag: &&Rc<BlockDag>| dag.nodes.iter().any(|it| !it.is_outside && is_related(view, it.node));
        let of = |block: NodeId| recorded.blocks.iter().find(|dag| dag.block == block);
        let selected = selected_block(view).and_then(|block| of(view.debugger().heir_at(block, recorded.step)));
        let holder = selected.filter(holds).or_else(|| recorded.blocks.iter().find(holds));
        holder.or(selected).or(self.block.and_then(of)).or(recorded.blocks.first()).cloned()
    }
}

impl Pane for Dag {
    fn caption(&self, view: View) -> String {
        let Some(dag) = &self.shown else { return String::new() };
        let block = print::value(view.graph(), dag.block);
        match view.debugger().recorded_dag() {
            Some(recorded) => format!("{block} after {}", recorded.pass),
            None => block.to_string(),
        }
    }

    fn legend(&self, view: View) -> String {
        let selected =
            self.shown.as_ref().and_then(|dag| Some(dag.text(view.graph(), *dag.rows.get(&view.selection()?)?)));
        match selected.and_then(|it| it.illegality) {
            Some(why) => format!("! {why}"),
            None if self.shown.as_ref().is_some_and(|dag| dag.tracks.is_cut_short) => {
                format!("only {MOST_TRACKS} edges at once are drawn")
            }
            None => LEGEND.to_owned(),
        }
    }

    fn reset(&mut self) {
        *self = Dag::default();
    }

    fn update(&mut self, _view: View, _scroll: &mut Scroll) {
        self.shown = None;
    }

    fn reveal(&mut self, view: View, scroll: &mut Scroll, _is_sought: bool) {
        let function = view.function().filter(|&function| view.graph().level(function) == Level::Dag);
        self.is_current = function.is_some();
        self.shown = match function {
            Some(function) => self.at_cursor(view, function),
            None => view.debugger().recorded_dag().and_then(|recorded| self.in_record(view, recorded)),
        };
        let Some(dag) = &self.shown else { return };
        if self.block.replace(dag.block) != Some(dag.block) {
            scroll.jump_to(0);
        }
        let exact = [view.session.chosen(), view.selection()].into_iter().filter_map(|it| dag.rows.get(&it?)).min();
        let related = || dag.nodes.iter().take_while(|_| !self.is_current).position(|it| is_related(view, it.node));
        exact.copied().or_else(related).into_iter().for_each(|row| scroll.jump_to(row));
    }

    fn row_count(&self, _view: View) -> usize {
        self.nodes().len()
    }

    fn row(&self, view: View, index: usize) -> PaneRow {
        let dag = self.shown.as_ref().expect("it has rows");
        let (node, mut text) = (&dag.nodes[index], Styled::default());
        let (DagText { line, illegality }, cells) = (dag.text(view.graph(), index), dag.tracks.draw(index));
        let is_selected = is_related(view, node.node);
        // A track lights up if the selection gives it, or is yet to take it.
        let selected = dag.rows.get(&view.selection().unwrap_or(dag.block)).copied();
        let is_lit = |cell: &Cell| match cell.port.zip(selected) {
            Some((port, row)) => port.row == row || (index <= row && dag.tracks.stations[row].takes.contains(&port)),
            None => selected == Some(index),
        };
        for cell in &cells {
            let ui = if cell.is_chain { Ui::BackEdge } else { Ui::Edge };
            text.push(cell.character, view.theme.ui(if is_lit(cell) { Ui::Key } else { ui }));
        }
        text.push(" ".repeat(dag.tracks.width + 1 - cells.len()), view.theme.ui(Ui::Edge));
        text.push_line(&line, view.theme, view.selection());
        let running = self.valued(view, index).and_then(|node| view.run_mark(node));
        let breakpoint = running.or(view.breakpoint_mark(|trigger| trigger.node() == Some(node.node)));
        let marks = [breakpoint.or(illegality.map(|_| ('!', Ui::Error))), SELECTED.filter(|_| is_selected)];
        PaneRow { marks, text, background: is_selected.then_some(Ui::Related) }
    }

    fn valued(&self, _view: View, index: usize) -> Option<NodeId> {
        self.is_current.then(|| self.nodes()[index].node)
    }

    fn frozen_columns(&self, _view: View) -> usize {
        0
    }

    fn target(&self, _view: View, index: usize) -> Option<Target> {
        Some(Target::Node(self.nodes().get(index)?.node))
    }

    fn names_subject(&self) -> bool {
        true
    }

    fn excuse(&self, view: View) -> String {
        match view.debugger().function() {
            Some(_) => "The record ends before this function has a DAG. Press ! to see why.",
            None => "The module defines no function.",
        }
        .to_owned()
    }
}
