//! The keys `y` and `Y`: plain text for the terminal's clipboard.

use super::app::{App, Tone};
use super::panes::PaneId;
use crate::ir::print;
use crate::source::printable;

/// Terminals drop or cut a longer sequence without a word, and some a shorter one.
const MOST_BYTES: usize = 512 << 10;

impl App {
    /// Copies the line under the cursor, or all the lines, of the window or else of the pane that has the focus.
    pub(super) fn copy(&mut self, is_whole: bool) {
        let lines = match (&self.popup, self.arrangement.focus) {
            (Some(popup), _) => popup.lines(is_whole),
            (None, PaneId::Cfg) if is_whole => self.drawing_of_cfg().unwrap_or_default(),
            (None, PaneId::Ir) if !is_whole => self.instruction_under_cursor().into_iter().collect(),
            (None, pane) => self.lines_of(pane, is_whole).unwrap_or_default(),
        };
        let harmless = |line: &String| line.trim_end().split('\t').map(printable).collect::<Vec<_>>().join("\t");
        let text = lines.iter().map(harmless).collect::<Vec<_>>().join("\n") + if is_whole { "\n" } else { "" };
        if text.trim().is_empty() {
            return self.say(Tone::Plain, "there is nothing here to copy");
        }
        if text.len() > MOST_BYTES {
            let limit = MOST_BYTES >> 10;
            return self.say(Tone::Error, format!("this is over the limit of {limit} KiB for copying; use --batch"));
        }
        let count = if lines.len() == 1 { "1 line".to_owned() } else { format!("{} lines", lines.len()) };
        self.say(Tone::Plain, format!("sent {count} to the terminal's clipboard"));
        self.wanted_copy = Some(text);
    }

    fn lines_of(&mut self, pane: PaneId, is_whole: bool) -> Option<Vec<String>> {
        if is_whole {
            self.panes.browse(pane);
        }
        self.with_pane(pane, |pane, view, scroll| {
            let count = pane.row_count(view);
            let rows = if is_whole { 0..count } else { scroll.cursor..count.min(scroll.cursor + 1) };
            Some(rows.map(|index| pane.text(view, index)).collect())
        })
    }

    /// Without its id, so that it can be pasted as IR.
    fn instruction_under_cursor(&mut self) -> Option<String> {
        let node = self.target()?.node()?;
        Some(print::node_in_full(self.view()?.graph(), node).to_string())
    }

    /// That pane's rows are only its blocks' names.
    fn drawing_of_cfg(&mut self) -> Option<Vec<String>> {
        let debugger = &mut self.session.as_mut()?.debugger;
        let reply = debugger.execute("print cfg").ok()?;
        Some(reply.text(debugger.graph()).lines().map(String::from).collect())
    }
}
