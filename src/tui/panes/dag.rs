//! The selection DAG of the selected block: as it stands, or else as the nearest pass that had one left it.
//!
//! One edit can move every edge of a block, so a step draws only an excerpt of a long one, round the selection,
//! without the edges that only pass it by. The whole is worked out when the user scrolls or searches in the pane.

use std::iter::successors;
use std::rc::Rc;

use super::{ERASED, Pane, PaneRow, SELECTED, Target, View};
use crate::debugger::dag::{BlockDag, DagNode, DagText, LEGEND, RecordedDag};
use crate::draw::theme::Ui;
use crate::draw::tracks::{Cell, MOST_TRACKS};
use crate::ir::{Level, NodeId, Op, print};
use crate::tui::scroll::Scroll;
use crate::tui::styled::Styled;

/// A block of no more instructions than this is always drawn whole.
const LONGEST_WHOLE: usize = 256;
/// An excerpt has this many instructions on each side of the selection, or more in a taller pane.
const SHORTEST_REACH: usize = 48;

#[derive(Default)]
pub struct Dag {
    shown: Option<Rc<BlockDag>>,
    /// The cursor has moved since `shown` was made.
    is_outdated: bool,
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

/// The instruction of `block` where the selection is, was, or is used.
fn place_of_selection(view: View, block: NodeId) -> Option<NodeId> {
    let (graph, node) = (view.graph(), view.debugger().follow(view.selection()?));
    let is_here = |&node: &NodeId| graph.is_live(node) && graph.parent(node) == Some(block);
    match graph.parent(node) == Some(block) {
        true => successors(Some(node), |&node| graph.previous(node)).find(is_here),
        false => graph.uses(node).map(|it| it.user).find(is_here).filter(|_| node != block),
    }
}

/// Keeps what is on screen at its height, and the cursor on its node, as `new` takes the place of `old`.
fn keep_place(old: &BlockDag, new: &BlockDag, scroll: &mut Scroll) {
    let new_row = |it: &DagNode| new.rows.get(&it.node).copied();
    let is_landmark = |it: &DagNode, row: usize| !it.is_outside && !new.nodes[row].is_outside;
    let mut in_sight = old.nodes[scroll.visible(old.nodes.len())].iter().enumerate();
    let top = in_sight.find_map(|(height, it)| new_row(it).filter(|&row| is_landmark(it, row))?.checked_sub(height));
    scroll.top = top.unwrap_or(0);
    scroll.cursor = old.nodes.get(scroll.cursor).and_then(new_row).unwrap_or(scroll.top);
}

impl Dag {
    fn nodes(&self) -> &[DagNode] {
        self.shown.as_ref().map_or(&[], |dag| &dag.nodes)
    }

    fn at_cursor(&self, view: View, function: NodeId, scroll: &Scroll) -> Option<Rc<BlockDag>> {
        let graph = view.graph();
        let is_ours = |&block: &NodeId| graph.is_live(block) && graph.parent(block) == Some(function);
        let block = [selected_block(view), self.block].into_iter().flatten().find(is_ours).or(graph.entry(function))?;
        let whole = self.shown.clone().filter(|dag| dag.block == block && !dag.is_excerpt && !self.is_outdated);
        let in_sight = self.nodes().iter().skip(scroll.top).filter(|it| !it.is_outside).map(|it| it.node);
        let middle = || {
            graph.instructions(block).nth(LONGEST_WHOLE)?;
            let mut places =
                place_of_selection(view, block).into_iter().chain(in_sight).chain(graph.instructions(block));
            places.find(|&node| graph.is_live(node) && graph.parent(node) == Some(block))
        };
        Some(whole.unwrap_or_else(|| match middle() {
            Some(middle) => view.debugger().dag_around(middle, scroll.height.max(SHORTEST_REACH)).into(),
            None => view.debugger().block_dag(block).into(),
        }))
    }

    fn show(&mut self, dag: Option<Rc<BlockDag>>, scroll: &mut Scroll) {
        if let Some((old, new)) = self.shown.as_ref().zip(dag.as_ref()).filter(|it| it.0.is_excerpt || it.1.is_excerpt)
        {
            keep_place(old, new, scroll);
        }
        (self.shown, self.is_outdated) = (dag, false);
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
            None if dag.is_excerpt => format!("part of {block}"),
            None => block.to_string(),
        }
    }

    fn legend(&self, view: View) -> String {
        let selected =
            self.shown.as_ref().and_then(|dag| Some(dag.text(view.graph(), *dag.rows.get(&view.selection()?)?)));
        match selected.and_then(|it| it.illegality) {
            Some(why) => format!("! {why}"),
            None if self.shown.as_ref().is_some_and(|dag| dag.is_excerpt) => "scroll to see every node and edge".into(),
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
        self.is_outdated = true;
    }

    fn reveal(&mut self, view: View, scroll: &mut Scroll, _is_sought: bool) {
        let function = view.function().filter(|&function| view.graph().level(function) == Level::Dag);
        self.is_current = function.is_some();
        let dag = match function {
            Some(function) => self.at_cursor(view, function, scroll),
            None => view.debugger().recorded_dag().and_then(|recorded| self.in_record(view, recorded)),
        };
        self.show(dag, scroll);
        let Some(dag) = &self.shown else { return };
        if self.block.replace(dag.block) != Some(dag.block) {
            scroll.jump_to(0);
        }
        let exact = [view.session.chosen(), view.selection()].into_iter().filter_map(|it| dag.rows.get(&it?)).min();
        let related = || match self.is_current {
            true => place_of_selection(view, dag.block).and_then(|node| dag.rows.get(&node).copied()),
            false => dag.nodes.iter().position(|it| is_related(view, it.node)),
        };
        exact.copied().or_else(related).into_iter().for_each(|row| scroll.jump_to(row));
    }

    fn unfold(&mut self, view: View, scroll: &mut Scroll) {
        if let Some(block) = self.shown.as_ref().filter(|dag| dag.is_excerpt).map(|dag| dag.block) {
            self.show(Some(view.debugger().block_dag(block).into()), scroll);
        }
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
            Some(function) if view.graph().is_erased(function) => ERASED,
            Some(_) if view.debugger().imported().is_some() => "Dumps do not show the selection DAG.",
            Some(_) => "The record ends before this function has a DAG. Press ! to see why.",
            None => "The module defines no function.",
        }
        .to_owned()
    }
}
