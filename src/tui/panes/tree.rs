//! The syntax tree, with the branch that the selection came from marked.

use super::{Pane, PaneRow, SELECTED, Target, View};
use crate::draw::theme::Ui;
use crate::tui::scroll::Scroll;

pub struct Tree;

fn selected(view: View) -> Option<usize> {
    view.debugger().branch_of(view.selection()?)
}

impl Pane for Tree {
    fn update(&mut self, _view: View, _scroll: &mut Scroll) {}

    fn reveal(&mut self, view: View, scroll: &mut Scroll, _is_sought: bool) {
        /// Enough of a row to read its kind.
        const START: usize = 24;
        if let Some(index) = selected(view) {
            scroll.jump_to(index);
            let text = self.row(view, index).text;
            let indent = text.column_of(text.text.find(|it: char| !"· ".contains(it)).unwrap_or(0));
            scroll.show_columns(indent..indent + START);
        }
    }

    fn row_count(&self, view: View) -> usize {
        view.debugger().tree().len()
    }

    fn row(&self, view: View, index: usize) -> PaneRow {
        let is_selected = selected(view) == Some(index);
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
        view.debugger().node_of(index).map(Target::Node)
    }

    fn excuse(&self, _view: View) -> String {
        "Only C and SysY have a syntax tree.".to_owned()
    }
}
