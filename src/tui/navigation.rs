//! Moving the cursor and the selection: by row, by click, along chains and by search.

use super::app::{App, Tone};
use super::keys::Action;
use super::panes::{PaneId, Target, matches};
use super::popup::Kind;
use crate::debugger::rows::Row;
use crate::debugger::{Chains, Overlay, Position};
use crate::ir::{NodeId, Op};
use crate::pipeline::table::FRONT_END;
use crate::samples::SAMPLES;

impl App {
    /// What the cursor of the focused pane is on.
    pub(super) fn target(&mut self) -> Option<Target> {
        self.with_pane(self.arrangement.focus, |pane, view, scroll| pane.target(view, scroll.cursor))
    }

    /// The node that a key is about: the selection, unless the focused pane names another.
    pub(super) fn subject(&mut self) -> Option<NodeId> {
        let pointed = self.with_pane(self.arrangement.focus, |pane, view, scroll| {
            match pane.target(view, scroll.cursor)? {
                // The selection stands for an erased node by its heir, which may come from another line.
                Target::Line(start, _) => view.session.chosen().filter(|&node| {
                    let (source, span) = (&view.debugger().record().source, view.graph().span(node));
                    view.graph().is_erased(node)
                        && !span.is_none()
                        && source.file_at(span.start).line_span(source.line_at(span.start)).start == start
                }),
                target => target.node().filter(|_| pane.names_subject()),
            }
        });
        pointed.or(self.session.as_ref()?.selection)
    }

    pub(super) fn move_cursor(&mut self, rows_for_height: impl FnOnce(usize) -> isize) {
        self.panes.browse(self.arrangement.focus);
        self.with_pane(self.arrangement.focus, |pane, view, scroll| {
            pane.move_cursor(view, scroll, rows_for_height(scroll.height));
            Some(())
        });
        self.select_under_cursor();
    }

    /// Moving about never leaves the current function, since that would move through time too.
    fn select_under_cursor(&mut self) {
        let node = self.with_pane(self.arrangement.focus, |pane, view, scroll| {
            let node = pane.target(view, scroll.cursor).filter(|_| pane.selects())?.node()?;
            view.graph().function_of(node).is_none_or(|owner| Some(owner) == view.debugger().function()).then_some(node)
        });
        node.into_iter().for_each(|node| self.select(node, Some(self.arrangement.focus)));
    }

    pub(super) fn select(&mut self, node: NodeId, made_in: Option<PaneId>) {
        let Some(session) = &mut self.session else { return };
        if session.debugger.visit_owner(node) {
            session.follow_cursor();
            self.panes.cursor_moved();
        }
        session.choose(Some(node));
        self.panes.selection_changed(made_in);
    }

    /// Selects `node`, so that Backspace comes back.
    pub(super) fn jump_to(&mut self, node: NodeId) {
        if let Some(session) = &mut self.session {
            session.trail.extend(session.selection.filter(|&selected| selected != node));
        }
        self.select(node, None);
    }

    /// The source stays on the line of an erased node, though the other panes show its heir.
    fn jump_from_source(&mut self, node: NodeId) {
        match self.view().is_some_and(|view| view.graph().is_erased(node)) {
            true => self.select(node, Some(PaneId::Source)),
            false => self.jump_to(node),
        }
    }

    pub(super) fn go_to(&mut self, target: Target) {
        self.popup = None;
        match target {
            Target::Node(node) => self.jump_to(node),
            Target::Line(_, Some(node)) => self.jump_from_source(node),
            Target::Line(offset, None) => {
                if let Some(number) = self.view().map(|view| view.debugger().record().source.line_at(offset)) {
                    self.say(Tone::Plain, format!("no node of line {number} exists at this step"));
                }
            }
            Target::Moment(node, step) => {
                self.run(&format!("goto {step}"));
                self.jump_to(node);
            }
            Target::Pass(Some(row)) if !self.options.pipeline.rows[row].is_enabled => {
                self.say(Tone::Plain, "this pass is off; x switches it on")
            }
            Target::Pass(row) => self.run(&format!("goto {}", self.pass_name(row))),
            Target::Overlay(overlay) => self.run(&format!("overlay {}", overlay.map_or("off", Overlay::word))),
            Target::Manager(_, None) => self.say(Tone::Plain, "none of its passes runs on this function"),
            Target::Unasked(run) | Target::Inferred(run) | Target::Manager(_, Some(run)) => {
                let Some(session) = &mut self.session else { return };
                session.debugger.move_to(Position::end_of(session.debugger.journal(), run));
                session.follow_cursor();
                self.panes.cursor_moved();
                self.just_switched = None;
            }
            Target::EmptyPoint(_, point) => {
                self.say(Tone::Plain, format!("`--insert {}=PASS` puts a pass here. {}.", point.name(), point.place()))
            }
            Target::Action(action) => self.act(action),
            Target::Command(index) => self.choose_command(index),
            Target::Folded => self.act(Action::ToggleFold),
            Target::Lesson(index) => self.open_built_in_lesson(index),
            Target::Sample(index) => self.open(SAMPLES[index].source(), None),
        }
    }

    pub(super) fn pass_name(&self, row: Option<usize>) -> String {
        row.map_or(FRONT_END.to_owned(), |row| self.options.pipeline.name_of(row))
    }

    /// `point` is within the pane's border, unless the click was on it.
    pub(super) fn click_pane(&mut self, id: PaneId, point: Option<(usize, usize)>) {
        self.arrangement.focus_on(id);
        let clicked = self.with_pane(id, |pane, view, scroll| {
            let (index, mentioned) = pane.at_point(view, scroll, point?.0, point?.1)?;
            scroll.cursor = index;
            Some((pane.target(view, index), mentioned, pane.selects()))
        });
        match clicked {
            Some((Some(Target::Line(..)), Some(node), _)) => self.jump_from_source(node),
            Some((_, Some(node), _)) => self.jump_to(node),
            Some((Some(target), None, selects)) => match target.node().filter(|_| selects) {
                Some(node) => self.select(node, Some(id)),
                None => self.go_to(target),
            },
            _ => {}
        }
    }

    /// Jumps along a def-use or use-def chain, asking which way if it forks.
    pub(super) fn follow_chain(&mut self, node: NodeId, to_users: bool) -> Option<()> {
        let graph = self.session.as_ref()?.debugger.graph();
        let chains = Chains::of(graph, node);
        let (operands, Chains { successors, definitions, reached, users, .. }) = (chains.sources(), chains);
        let mut choices =
            if to_users { [users, reached].concat() } else { [operands, successors, definitions].concat() };
        choices.retain(|&choice| graph.is_live(choice));
        match choices[..] {
            [] if to_users => self.say(Tone::Plain, format!("nothing uses {node}")),
            [] => self.say(Tone::Plain, format!("{node} uses no other node")),
            [only] => self.jump_to(only),
            _ => {
                let title = format!(
                    "{} of {node}",
                    match graph.op(node) {
                        _ if to_users => "users",
                        Op::Block => "successors",
                        Op::Variable => "definitions",
                        _ => "operands",
                    }
                );
                self.show_rows(title, Kind::Listing, &choices.into_iter().map(Row::Node).collect::<Vec<_>>());
            }
        }
        Some(())
    }

    pub(super) fn start_search(&mut self, query: &str) {
        if !query.is_empty() {
            query.clone_into(&mut self.search);
        }
        self.search_from_cursor(1);
    }

    pub(super) fn search_from_cursor(&mut self, direction: isize) {
        if self.search.is_empty() {
            return self.say(Tone::Plain, "press / to search");
        }
        let focus = self.arrangement.focus;
        self.panes.browse(focus);
        let found = self.with_pane(focus, |pane, view, scroll| {
            let count = pane.row_count(view) as isize;
            let mut rows =
                (1..=count).map(|distance| (scroll.cursor as isize + direction * distance).rem_euclid(count) as usize);
            let index = rows.find(|&index| !matches(&pane.text(view, index), view.search).is_empty())?;
            pane.put_cursor(scroll, index);
            let text = pane.row(view, index).text;
            if let Some(found) = matches(&text.text, view.search).first().filter(|_| focus != PaneId::Cfg) {
                scroll.show_columns(text.column_of(found.start)..text.column_of(found.end));
            }
            Some(())
        });
        match found {
            Some(()) => self.select_under_cursor(),
            None => self.say(Tone::Error, format!("`{}` is not in the {} pane", self.search, focus.name())),
        }
    }
}
