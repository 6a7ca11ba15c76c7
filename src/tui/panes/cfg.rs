//! The control-flow graph, drawn. Its "rows" are its blocks, from top to bottom, and it scrolls both ways.

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;

use super::{GUTTER, Pane, PaneRow, Target, View};
use crate::analysis::Cfg;
use crate::debugger::Overlay;
use crate::draw::layout::{Area, Drawing, Owner, Sketch};
use crate::draw::theme::Ui;
use crate::ir::print::Tag;
use crate::ir::{Edit, NodeId, Op, Step};
use crate::tui::scroll::Scroll;
use crate::tui::styled::Styled;

#[derive(Default)]
pub struct Flow {
    cfg: Option<Cfg>,
    /// The terminator of each block, as `cfg` was made from them.
    terminators: Vec<Option<NodeId>>,
    /// The function and the step at which the drawing is known to be right, unless it has marks.
    plain_at: Option<(NodeId, Step)>,
    /// The selection that the marks are relative to.
    marked_for: Option<NodeId>,
    legend: String,
    /// Laying out is skipped while this stays the same.
    sketch: Sketch,
    drawing: Option<Drawing>,
    /// The block of each box.
    blocks: Vec<NodeId>,
    /// The boxes in reading order.
    order: Vec<usize>,
}

impl Flow {
    /// Whether the edits between the drawing's step and the cursor's leave every block and edge as they are.
    fn is_still_right(&mut self, view: View) -> bool {
        const MOST_EDITS: Step = 1024;
        let (graph, now) = (view.graph(), view.debugger().position().step);
        let Some(((function, then), cfg)) = self.plain_at.zip(self.cfg.as_ref()) else { return false };
        let has_cases = |end: Option<NodeId>| {
            end.is_some_and(|it| matches!(graph.op(it), Op::Switch | Op::ArmTable | Op::OpaqueExit))
        };
        // What moves away may have stood after a terminator, and so have hidden it.
        let may_uncover = self.terminators.contains(&None);
        let mut is_harmless = |edit: &Edit| {
            let (node, is_move) = (edit.node(), matches!(edit, Edit::Move { .. }));
            if graph.op(node) == Op::Block || (is_move && (may_uncover || graph.op(node).is_terminator())) {
                return false;
            }
            let Some(block) = graph.parent(node).and_then(|block| cfg.find(block)) else { return true };
            let end = graph.terminator(cfg.blocks[block]);
            let old_end = std::mem::replace(&mut self.terminators[block], end);
            let successors = cfg.successors[block].iter().map(|&to| cfg.blocks[to]);
            (end == old_end && end != Some(node))
                || (!has_cases(end) && !has_cases(old_end) && graph.successors(cfg.blocks[block]).eq(successors))
        };
        view.function() == Some(function)
            && now.abs_diff(then) <= MOST_EDITS
            && (now.min(then) + 1..=now.max(then)).all(|step| is_harmless(view.debugger().journal().edit(step)))
    }

    fn lay_out(&mut self, view: View) {
        let marked = self.cfg.as_ref().map(|cfg| view.debugger().marked_sketch(cfg, view.selection()));
        let (sketch, legend) = marked.unwrap_or_default();
        (self.marked_for, self.legend) = (view.selection(), legend);
        if sketch != self.sketch {
            let drawing = Drawing::new(&sketch);
            self.order = (0..self.blocks.len()).collect();
            self.order.sort_by_key(|&index| (drawing.label_area(index).y, drawing.label_area(index).x));
            (self.sketch, self.drawing) = (sketch, Some(drawing));
        }
    }

    fn selected_box(&self, view: View) -> Option<usize> {
        let (graph, node) = (view.graph(), view.selection()?);
        let block = if graph.op(node) == Op::Block { node } else { graph.parent(node)? };
        self.cfg.as_ref()?.find(block)
    }

    /// The columns left of a drawing that is narrower than the pane, which put it in the middle.
    fn margin(&self, scroll: &Scroll) -> usize {
        self.drawing.as_ref().map_or(0, |drawing| room(scroll).saturating_sub(drawing.width()) / 2)
    }
}

/// The lines of the edge that the program has just taken are heavy.
fn heavy(character: char) -> char {
    let (light, heavy) = ("│─┘┐┤└┌├┴┬┼║═╝╗╣╚╔╠╩╦╬", "┃━┛┓┫┗┏┣┻┳╋");
    light.chars().zip(heavy.chars().cycle()).find(|pair| pair.0 == character).map_or(character, |pair| pair.1)
}

/// An edge may be no more than its arrowhead, so those of all the others are hollow.
fn hollow(character: char) -> char {
    "▼▶◀".chars().zip("▽▷◁".chars()).find(|pair| pair.0 == character).map_or(character, |pair| pair.1)
}

/// The colour of a block that has been entered `count` times, where the hottest has been `most` times.
fn heat(count: u64, most: u64) -> Ui {
    match count {
        0 => Ui::Muted,
        2.. if count >= most - most / 2 => Ui::Removed,
        2.. => Ui::Changed,
        1 => Ui::Added,
    }
}

/// It has no gutter.
fn room(scroll: &Scroll) -> usize {
    scroll.width + usize::from(GUTTER)
}

impl Pane for Flow {
    fn caption(&self, view: View) -> String {
        let has_lesson = view.debugger().taught().is_some_and(|taught| !taught.defining.is_empty());
        let is_overlaid = !has_lesson || view.debugger().overlay() == Some(Overlay::Dom);
        view.overlay_caption().filter(|_| is_overlaid).unwrap_or_else(|| match self.blocks.len() {
            0 | 1 => String::new(),
            count => format!("{count} blocks"),
        })
    }

    fn legend(&self, _view: View) -> String {
        self.legend.clone()
    }

    fn reset(&mut self) {
        self.plain_at = None;
    }

    fn update(&mut self, view: View, _scroll: &mut Scroll) {
        let has_marks = view.debugger().has_marks();
        if has_marks || !self.is_still_right(view) {
            self.cfg = view.function().map(|function| Cfg::new(view.graph(), function));
            self.blocks = self.cfg.as_ref().map_or(Vec::new(), |cfg| cfg.blocks.clone());
            self.terminators = self.blocks.iter().map(|&block| view.graph().terminator(block)).collect();
            self.lay_out(view);
        }
        self.plain_at = view.function().filter(|_| !has_marks).map(|it| (it, view.debugger().position().step));
    }

    fn reveal(&mut self, view: View, scroll: &mut Scroll, _is_sought: bool) {
        let is_faulty = !view.debugger().faults().is_empty();
        if self.marked_for != view.selection() && (view.debugger().overlay().is_some() || is_faulty) {
            self.lay_out(view);
        }
        if let Some(index) =
            self.selected_box(view).and_then(|selected| self.order.iter().position(|&it| it == selected))
        {
            self.put_cursor(scroll, index);
        }
    }

    fn row_count(&self, _view: View) -> usize {
        self.order.len()
    }

    fn row(&self, view: View, index: usize) -> PaneRow {
        PaneRow {
            text: Styled::new(&self.sketch.boxes[self.order[index]].label, view.theme.tag(Tag::Label)),
            ..PaneRow::default()
        }
    }

    fn frozen_columns(&self, _view: View) -> usize {
        0
    }

    fn target(&self, _view: View, index: usize) -> Option<Target> {
        Some(Target::Node(self.blocks[*self.order.get(index)?]))
    }

    fn move_cursor(&self, _view: View, scroll: &mut Scroll, rows: isize) {
        self.put_cursor(scroll, scroll.cursor.saturating_add_signed(rows).min(self.order.len().saturating_sub(1)));
    }

    fn put_cursor(&self, scroll: &mut Scroll, index: usize) {
        let Some((drawing, &chosen)) = self.drawing.as_ref().zip(self.order.get(index)) else { return };
        let Area { x, y, width, .. } = drawing.label_area(chosen);
        scroll.cursor = index;
        scroll.show(y);
        scroll.show_columns(x..x + width);
    }

    /// A click on an edge leads to its target, however far off that is.
    fn at_point(&self, _view: View, scroll: &Scroll, x: usize, y: usize) -> Option<(usize, Option<NodeId>)> {
        let point =
            Area { x: scroll.left + x.checked_sub(self.margin(scroll))?, y: scroll.top + y, width: 1, height: 1 };
        let chosen = match self.drawing.as_ref()?.paint(point)[0][0].owner {
            Owner::Nothing => return None,
            Owner::Box(index) => index,
            Owner::Edge(edge) => edge.target,
        };
        Some((self.order.iter().position(|&it| it == chosen)?, Some(self.blocks[chosen])))
    }

    fn extent(&self, _view: View) -> (Option<usize>, usize) {
        self.drawing.as_ref().map_or((None, 0), |it| (Some(it.width().saturating_sub(GUTTER.into())), it.height()))
    }

    fn draw(&self, view: View, scroll: &mut Scroll, area: Rect, buffer: &mut Buffer, _is_focused: bool) {
        let Some(drawing) = &self.drawing else { return };
        scroll.left = scroll.left.min(drawing.width().saturating_sub(room(scroll)));
        scroll.top = scroll.top.min(drawing.height().saturating_sub(scroll.height));
        let (theme, selected, margin) = (view.theme, self.selected_box(view), self.margin(scroll));
        let width = usize::from(area.width).saturating_sub(margin);
        let cells = drawing.paint(Area { x: scroll.left, y: scroll.top, width, height: area.height.into() });
        let counts = view.debugger().execution().map(|execution| &execution.state.counts);
        let count = |block: &NodeId| counts.map(|counts| counts.get(block).copied().unwrap_or(0));
        let most = self.blocks.iter().map_while(count).max().unwrap_or(0);
        let box_of = |block| self.cfg.as_ref()?.find(block);
        let taken = view.debugger().running_edge().and_then(|(from, to)| Some((box_of(from?)?, box_of(to)?)));
        for (y, row) in (area.y..).zip(cells) {
            for (x, cell) in (area.x + margin as u16..).zip(row) {
                let is_taken = |edge| taken.is_some_and(|(from, to)| drawing.is_on_edge(edge, from, to));
                let character = match (cell.character.unwrap_or(' '), cell.owner) {
                    (character, Owner::Edge(edge)) if is_taken(edge) => heavy(character),
                    (character, Owner::Edge(_)) if counts.is_some() => hollow(character),
                    (character, _) => character,
                };
                let style = match cell.owner {
                    Owner::Nothing => continue,
                    Owner::Box(index) if counts.is_some() => {
                        let style = theme.ui(heat(count(&self.blocks[index]).unwrap_or(0), most));
                        if Some(index) == selected { style.reversed() } else { style }
                    }
                    Owner::Edge(edge) if is_taken(edge) => theme.ui(Ui::Key),
                    Owner::Box(index) if Some(index) == selected => theme.ui(Ui::Key).reversed(),
                    Owner::Box(_) => theme.tag(Tag::Label),
                    Owner::Edge(edge)
                        if counts.is_none() && selected.is_some_and(|it| drawing.is_on_edge_of(edge, it)) =>
                    {
                        theme.ui(Ui::Key)
                    }
                    Owner::Edge(edge) => theme.ui(if edge.is_back { Ui::BackEdge } else { Ui::Edge }),
                };
                buffer[(x, y)].set_char(character).set_style(style);
            }
        }
    }
}
