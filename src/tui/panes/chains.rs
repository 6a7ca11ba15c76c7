//! What the selected node uses, and what uses it.

use super::{Pane, PaneRow, Target, View};
use crate::debugger::rows::{Row, label};
use crate::debugger::{Chains, Stacks};
use crate::draw::theme::Ui;
use crate::ir::Mention;
use crate::ir::print::Tag;
use crate::tui::scroll::Scroll;
use crate::tui::styled::Styled;

#[derive(Default)]
pub struct DefUse {
    /// How many rows the selected node's own line takes. It is shown, wrapped, only if a row cannot hold it.
    opening_rows: usize,
    width: usize,
    rows: Vec<Row>,
    /// While mem2reg is renaming, its stacks come first.
    stacks: Option<Stacks>,
    /// The row of the slot that it has just used.
    busy_stack: Option<usize>,
}

impl DefUse {
    const MOST_OPENING_ROWS: usize = 4;
    const DEEPEST_STACK: usize = 8;

    /// How many rows come before `rows`.
    fn rows_above(&self) -> usize {
        self.stacks.as_ref().map_or(self.opening_rows, Stacks::row_count)
    }

    fn opening(&self, view: View) -> Vec<Styled> {
        let line = view.selection().map(|node| Row::Node(node).line(view.graph()));
        line.map_or(Vec::new(), |line| view.styled(&line).wrap(self.width, 6))
    }
}

impl Pane for DefUse {
    fn caption(&self, view: View) -> String {
        let node = view.selection().map_or(String::new(), |node| label(view.graph(), node).to_string());
        if self.stacks.is_none() { node } else { node + ", and stacks" }
    }

    fn update(&mut self, view: View, scroll: &mut Scroll) {
        let journal = view.debugger().journal();
        self.stacks = view.debugger().stacks();
        let mentions = view.debugger().position().rewrite(journal).map(|it| journal.reason(it).mentions);
        self.busy_stack = mentions.into_iter().flatten().find_map(|mention| match mention {
            Mention::Value(value) => self.stacks.as_ref()?.row_of(value.node()?),
            _ => None,
        });
        self.busy_stack.into_iter().for_each(|row| scroll.show(row));
    }

    fn reveal(&mut self, view: View, scroll: &mut Scroll, is_sought: bool) {
        let graph = view.graph();
        self.rows = match view.selection() {
            None => Vec::new(),
            Some(node) if graph.is_live(node) => Chains::of(graph, node).rows(graph),
            Some(node) => match Some(view.debugger().follow(node)).filter(|&heir| graph.is_live(heir)) {
                Some(heir) => vec![Row::text(Tag::Keyword, "erased in favour of"), Row::Node(heir)],
                None => vec![Row::text(Tag::Keyword, "erased")],
            },
        };
        self.width = scroll.width;
        self.opening_rows = Some(self.opening(view).len().min(Self::MOST_OPENING_ROWS))
            .filter(|&rows| rows > 1 && self.stacks.is_none())
            .unwrap_or(0);
        if is_sought {
            let first = self.rows.iter().position(|row| row.node().is_some());
            (scroll.top, scroll.cursor) = (0, first.map_or(self.opening_rows, |first| self.rows_above() + first));
        }
    }

    fn row_count(&self, _view: View) -> usize {
        self.rows_above() + self.rows.len()
    }

    fn row(&self, view: View, index: usize) -> PaneRow {
        let row = match (index.checked_sub(self.rows_above()), &self.stacks) {
            (Some(index), _) => self.rows[index].clone(),
            (None, Some(stacks)) => stacks.row(view.graph(), index, Self::DEEPEST_STACK),
            (None, None) => return PaneRow { text: self.opening(view).swap_remove(index), ..PaneRow::default() },
        };
        let breakpoint = view.breakpoint_mark(|trigger| row.node().is_some() && trigger.node() == row.node());
        let busy = (self.busy_stack == Some(index)).then_some(('*', Ui::Changed));
        PaneRow { marks: [breakpoint, busy], text: view.styled(&row.line(view.graph())), background: None }
    }

    fn target(&self, _view: View, index: usize) -> Option<Target> {
        self.rows.get(index.checked_sub(self.rows_above())?)?.node().map(Target::Node)
    }

    fn excuse(&self, view: View) -> String {
        match view.selection() {
            Some(_) => "It uses no other node, and has no result.",
            None => "Select a node, with the arrows or the mouse, to see what it uses and what uses it.",
        }
        .to_owned()
    }

    /// Its rows depend on the selection, and would change under the cursor.
    fn selects(&self) -> bool {
        false
    }
}
