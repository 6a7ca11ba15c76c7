//! The pipeline as it ran on the current function.

use ratatui::style::Style;
use unicode_width::UnicodeWidthStr;

use super::{Pane, PaneRow, SELECTED, Target, View};
use crate::debugger::{At, Trigger, is_unasked};
use crate::draw::theme::Ui;
use crate::ir::NodeId;
use crate::pipeline::table::FRONT_END;
use crate::tui::scroll::Scroll;
use crate::tui::styled::Styled;

#[derive(Default)]
pub struct Passes {
    /// Every pass, counted once for each function that is looked at.
    passes: Vec<Pass>,
    /// The function that they were counted for, unless the record has changed since.
    counted_for: Option<Option<NodeId>>,
    rows: Vec<Entry>,
    current: usize,
    width: usize,
}

struct Pass {
    target: Target,
    name: String,
    is_enabled: bool,
    run: Option<usize>,
    /// Nodes created, nodes erased, and other edits.
    tally: [usize; 3],
}

enum Entry {
    Pass(usize),
    Folded(usize),
}

impl Passes {
    fn count(&mut self, view: View) {
        let (debugger, pipeline) = (view.debugger(), &view.debugger().record().options.pipeline);
        let runs = debugger.journal().runs();
        let tally = |run: Option<usize>| run.map_or([0; 3], |run| debugger.tally(&runs[run]));
        let mut unasked = debugger.own_runs().filter(|(_, run)| is_unasked(run)).map(|(index, _)| index).peekable();
        self.passes.clear();
        for row in std::iter::once(None).chain((0..pipeline.rows.len()).map(Some)) {
            let (run, is_enabled) = (debugger.run_of(row), row.is_none_or(|row| pipeline.rows[row].is_enabled));
            let is_enabled = is_enabled && !run.is_some_and(|run| runs[run].is_skipped);
            while let Some(index) = unasked.next_if(|&index| is_enabled && run.is_none_or(|run| index < run)) {
                let (name, run) = (runs[index].name.to_string(), Some(index));
                self.passes.push(Pass { target: Target::Unasked(index), name, is_enabled, run, tally: tally(run) });
            }
            let name = row.map_or(FRONT_END.to_owned(), |row| pipeline.name_of(row));
            self.passes.push(Pass { target: Target::Pass(row), name, is_enabled, run, tally: tally(run) });
        }
        self.counted_for = Some(debugger.function());
    }
}

impl Pane for Passes {
    fn reset(&mut self) {
        self.counted_for = None;
    }

    fn update(&mut self, view: View, scroll: &mut Scroll) {
        let (debugger, position) = (view.debugger(), view.debugger().position());
        let before = self.target(view, scroll.cursor);
        if self.counted_for != Some(debugger.function()) {
            self.count(view);
        }
        let before = self.passes.iter().position(|pass| Some(pass.target) == before);
        let current = self.passes.iter().rposition(|pass| pass.run.is_some_and(|run| run <= position.run)).unwrap_or(0);
        self.rows.clear();
        for (index, pass) in self.passes.iter().enumerate() {
            let is_idle = pass.is_enabled
                && pass.tally == [0; 3]
                && pass.run.is_some_and(|run| debugger.journal().runs()[run].is_sound);
            match self.rows.last_mut() {
                _ if !view.is_folded || !is_idle || index == current => self.rows.push(Entry::Pass(index)),
                Some(Entry::Folded(count)) => *count += 1,
                _ => self.rows.push(Entry::Folded(1)),
            }
        }
        // The cursor stays on a pass that has just been switched off, so that the same key switches it on again.
        let wanted = before.filter(|&it| self.current == current || !self.passes[it].is_enabled).unwrap_or(current);
        let row_of =
            |wanted: usize| self.rows.iter().position(|entry| matches!(*entry, Entry::Pass(it) if it == wanted));
        scroll.cursor = row_of(wanted).or(row_of(current)).unwrap_or(0);
        self.current = current;
    }

    fn reveal(&mut self, _view: View, scroll: &mut Scroll, _is_sought: bool) {
        self.width = scroll.width;
        scroll.show(scroll.cursor);
    }

    fn row_count(&self, _view: View) -> usize {
        self.rows.len()
    }

    fn row(&self, view: View, index: usize) -> PaneRow {
        let (theme, position) = (view.theme, view.debugger().position());
        let (index, pass) = match self.rows[index] {
            Entry::Pass(index) => (index, &self.passes[index]),
            Entry::Folded(count) => {
                return PaneRow {
                    text: Styled::new(format_args!(" ⋯ {count} with no change"), theme.ui(Ui::Muted)),
                    ..PaneRow::default()
                };
            }
        };
        let is_current = index == self.current && position.at != At::Start;
        let state = match pass.run {
            Some(run) if !view.debugger().journal().runs()[run].is_sound => Some(('✗', Ui::Error)),
            _ if is_current => SELECTED,
            Some(run) if run < position.run => Some(('✓', Ui::Muted)),
            _ => None,
        };
        let is_named = |name: &str| name == pass.name || Some(name) == pass.name.split(':').next();
        let breakpoint = view.breakpoint_mark(|trigger| matches!(trigger, Trigger::Pass(name) if is_named(name)));

        let signs = [('+', Ui::Added), ('−', Ui::Removed), ('~', Ui::Changed)];
        let counts = signs.into_iter().zip(pass.tally).filter(|&(_, count)| count > 0);
        let mut counts: Vec<(String, Ui)> =
            counts.map(|((sign, ui), count)| (format!(" {sign}{}", short(count)), ui)).collect();
        // Other edits mostly follow from creating and erasing, so they are counted only when there is nothing else.
        counts.truncate(pass.tally[..2].iter().filter(|&&count| count > 0).count().max(1));
        if matches!(pass.target, Target::Unasked(_)) {
            counts.insert(0, (" unasked".to_owned(), Ui::Notice));
        }
        if !pass.is_enabled {
            counts.push((" off".to_owned(), Ui::Notice));
        }
        let style = match () {
            () if !pass.is_enabled => theme.ui(Ui::Muted).crossed_out(),
            () if pass.tally == [0; 3] => theme.ui(Ui::Muted),
            () if is_current => Style::new().bold(),
            () => Style::new(),
        };
        let mut text = Styled::new(" ", Style::new());
        text.push(&pass.name, style);
        let used = text.width() + counts.iter().map(|(count, _)| count.width()).sum::<usize>();
        text.push(" ".repeat(self.width.min(40).saturating_sub(used)), Style::new());
        counts.into_iter().for_each(|(count, ui)| _ = text.push(count, theme.ui(ui)));
        PaneRow { marks: [breakpoint, state], text, background: is_current.then_some(Ui::Related) }
    }

    fn frozen_columns(&self, _view: View) -> usize {
        0
    }

    fn target(&self, _view: View, index: usize) -> Option<Target> {
        Some(match *self.rows.get(index)? {
            Entry::Pass(index) => self.passes[index].target,
            Entry::Folded(_) => Target::Folded,
        })
    }
}

fn short(count: usize) -> String {
    if count < 10_000 { count.to_string() } else { format!("{}k", count / 1000) }
}
