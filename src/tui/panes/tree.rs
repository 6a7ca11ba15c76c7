//! The syntax tree, with the branch that the selection came from marked.

use super::{Pane, PaneRow, SELECTED, Target, View};
use crate::draw::theme::Ui;
use crate::tui::scroll::Scroll;

#[derive(Default)]
pub struct Tree {
    selected: Option<usize>,
}

impl Pane for Tree {
    fn update(&mut self, _view: View, _scroll: &mut Scroll) {}

    fn reveal(&mut self, view: View, scroll: &mut Scroll, _is_sought: bool) {
        /// Enough of a row to read its kind.
        const START: usize = 24;
        let selection = view.selection().filter(|_| view.session.has_tree());
        self.selected = selection.and_then(|node| view.debugger().branch_of(node));
        if let Some(index) = self.selected {
            scroll.jump_to(index);
            let text = self.row(view, index).text;
            let indent = text.column_of(text.text.find(|it: char| !"· ".contains(it)).unwrap_or(0));
            scroll.show_columns(indent..indent + START);
        }
    }

    fn row_count(&self, view: View) -> usize {
        if view.session.has_tree() { view.debugger().tree().len() } else { 0 }
    }

    fn row(&self, view: View, index: usize) -> PaneRow {
        let is_selected = self.selected == Some(index);
        PaneRow {
            marks: [None, SELECTED.filter(|_| is_selected)],
            text: view.styled(&view.debugger().branch_line(index)),
            background: is_selected.then_some(Ui::Related),
        }
    }

    fn text(&self, view: View, index: usize) -> String {
        view.debugger().branch_line(index).text().to_owned()
    }

    fn frozen_columns(&self, _view: View) -> usize {
        0
    }

    fn target(&self, view: View, index: usize) -> Option<Target> {
        (index < self.row_count(view)).then(|| view.debugger().node_of(index))?.map(Target::Node)
    }

    fn excuse(&self, view: View) -> String {
        if view.session.has_tree() { "Only C and SysY have a syntax tree." } else { "Parsing…" }.to_owned()
    }
}
