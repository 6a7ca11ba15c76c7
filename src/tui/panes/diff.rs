//! What the pass at the cursor has done to the current function so far.

use super::{Pane, PaneRow, SELECTED, Target, View};
use crate::debugger::{At, Change, DiffRow};
use crate::draw::theme::Ui;
use crate::import::Unit;
use crate::import::names::short_name;
use crate::ir::NodeId;
use crate::tui::scroll::Scroll;

#[derive(Default)]
pub struct Diff {
    /// What the rows leave out, or may have too much of.
    caveat: Option<&'static str>,
    /// The run and the function that it is for.
    judged: Option<(usize, Option<NodeId>)>,
}

const ELSEWHERE: &str = "more in the module: D";

fn row_at(view: View, index: usize) -> Option<DiffRow> {
    view.debugger().weave()?.diff_at(view.debugger().timeline(), index)
}

fn is_in_this_rewrite(view: View, row: &DiffRow) -> bool {
    view.debugger().position().rewrite(view.debugger().journal()).is_some_and(|rewrite| row.step > rewrite.begin)
}

impl Pane for Diff {
    fn caption(&self, view: View) -> String {
        let position = view.debugger().position();
        let name = position.pass(view.debugger().journal()).map_or("", |run| &run.name);
        let name = if view.debugger().imported().is_some() { short_name(name) } else { name.to_owned() };
        if matches!(position.at, At::Edit | At::Lesson(_)) { format!("{name}, so far") } else { name }
    }

    fn legend(&self, _view: View) -> String {
        self.caveat.unwrap_or_default().to_owned()
    }

    fn reset(&mut self) {
        self.judged = None;
    }

    fn update(&mut self, view: View, scroll: &mut Scroll) {
        let (debugger, run) = (view.debugger(), view.debugger().position().run);
        if self.judged.replace((run, debugger.function())) != self.judged {
            let is_on_module = run > 0 && debugger.imported().is_some_and(|it| it.runs[run].unit == Unit::Module);
            let journal = debugger.journal();
            let mut rewrites = journal.rewrites()[journal.rewrites_of(&journal.runs()[run])].iter();
            let goes_further =
                is_on_module && rewrites.any(|it| it.function.is_some() && it.function != debugger.function());
            self.caveat = debugger.doubt_about_diff().or(goes_further.then_some(ELSEWHERE));
        }
        if view.debugger().position().at != At::Edit {
            (scroll.top, scroll.cursor) = (0, 0);
        }
    }

    fn reveal(&mut self, view: View, scroll: &mut Scroll, is_sought: bool) {
        let debugger = view.debugger();
        let Some(weave) = debugger.weave() else { return };
        let selected = view.selection().and_then(|node| weave.row_in_diff(node));
        let rewrite = debugger.position().rewrite(debugger.journal());
        let latest = rewrite.and_then(|rewrite| weave.latest_in_diff(debugger.timeline(), rewrite.begin));
        if let Some(row) = if is_sought { selected.or(latest) } else { latest.or(selected) } {
            scroll.jump_to(row);
        }
    }

    fn row_count(&self, view: View) -> usize {
        view.debugger().weave().map_or(0, |weave| weave.diff_length())
    }

    fn row(&self, view: View, index: usize) -> PaneRow {
        let row = &row_at(view, index).expect("the diff has this row");
        let (sign, background) = match row.change {
            Change::Added => (Ui::Added, Some(Ui::AddedRow)),
            Change::Removed => (Ui::Removed, Some(Ui::RemovedRow)),
            Change::Moved | Change::Context => (Ui::Changed, None),
        };
        let state = match view.selection() == Some(row.node) {
            true => SELECTED,
            false => is_in_this_rewrite(view, row).then_some(('*', Ui::Changed)),
        };
        PaneRow {
            marks: [Some((row.change.sign(), sign)), state],
            text: view.styled(&row.line(view.graph())),
            background,
        }
    }

    fn target(&self, view: View, index: usize) -> Option<Target> {
        let DiffRow { node, step, .. } = row_at(view, index)?;
        Some(if step == 0 { Target::Node(node) } else { Target::Moment(node, step) })
    }

    fn excuse(&self, view: View) -> String {
        let (debugger, position) = (view.debugger(), view.debugger().position());
        match position.at {
            At::Start => "No pass has run yet.",
            _ if position.function(debugger.journal()).is_some_and(|it| Some(it) != debugger.function()) => {
                "This run of the pass is on another function."
            }
            At::End if self.caveat == Some(ELSEWHERE) => {
                "This pass changed no line of this function. Press D to see what else it changed."
            }
            At::End if debugger.partial().is_some() => "What the dumps show of this function has not changed.",
            At::End => "This pass changed no line of this function.",
            _ => "No line has changed yet. Press s to step.",
        }
        .to_owned()
    }
}
