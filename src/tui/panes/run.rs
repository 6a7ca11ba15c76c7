//! The running program: where it stands or how it ended, its registers and calls, and the end of its output.

use super::{Pane, PaneRow, Target, View};
use crate::debugger::rows::Row;
use crate::ir::print::Tag;
use crate::tui::scroll::Scroll;
use crate::tui::styled::Styled;

const FEWEST_LINES_OF_OUTPUT: usize = 2;

#[derive(Default)]
pub struct Run {
    rows: Vec<Styled>,
}

impl Pane for Run {
    fn caption(&self, view: View) -> String {
        let input = view.debugger().input().name.as_deref().and_then(|name| name.rsplit('/').next());
        let call = view.debugger().execution().map_or("", |execution| &execution.call);
        input.map_or(call.to_owned(), |name| format!("{call} < {name}"))
    }

    fn update(&mut self, _view: View, _scroll: &mut Scroll) {}

    /// The rows are made here, since they depend on the pane's size.
    fn reveal(&mut self, view: View, scroll: &mut Scroll, _is_sought: bool) {
        let (debugger, styled) = (view.debugger(), |row: &Row| view.styled(&row.line(view.graph())));
        self.rows.clear();
        let Some(execution) = debugger.execution() else { return };
        self.rows = view.styled(&debugger.run_status(execution)).wrap(scroll.width, 0);
        self.rows.extend(debugger.run_details(execution, scroll.width, (scroll.height / 4).max(3)).iter().map(styled));

        let output = execution.output_rows();
        let room = scroll.height.saturating_sub(self.rows.len() + 1).max(FEWEST_LINES_OF_OUTPUT);
        let last = output[output.len().saturating_sub(room)..].iter().map(styled);
        let wrapped: Vec<Styled> = last.flat_map(|line| line.wrap(scroll.width, 0)).collect();
        let title = match output.len() {
            0 => "no output",
            count if count.max(wrapped.len()) > room => "the end of the output (p prints all)",
            _ => "output",
        };
        self.rows.push(Styled::new(title, view.theme.tag(Tag::Keyword)));
        self.rows.extend_from_slice(&wrapped[wrapped.len().saturating_sub(room)..]);
    }

    fn row_count(&self, _view: View) -> usize {
        self.rows.len()
    }

    fn row(&self, _view: View, index: usize) -> PaneRow {
        PaneRow { text: self.rows[index].clone(), ..PaneRow::default() }
    }

    fn target(&self, _view: View, _index: usize) -> Option<Target> {
        None
    }

    fn frozen_columns(&self, _view: View) -> usize {
        0
    }

    fn excuse(&self, _view: View) -> String {
        "No program is running. Press R to step through main, or A to call this function.".to_owned()
    }
}
