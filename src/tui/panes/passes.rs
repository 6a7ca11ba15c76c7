//! The pipeline as it ran on the current function: a tree of managers and passes, each with its changes and its time.

use std::time::Duration;

use ratatui::style::Style;
use unicode_width::UnicodeWidthStr;

use super::{Pane, PaneRow, SELECTED, Target, View};
use crate::debugger::{At, Trigger};
use crate::draw::theme::Ui;
use crate::ir::NodeId;
use crate::pipeline::outline::Item;
use crate::pipeline::table::is_called;
use crate::tui::scroll::Scroll;
use crate::tui::styled::Styled;

/// In a wider pane the figures stay near their names.
pub const WIDEST: usize = 48;
/// In a narrower pane the times give way.
const ROOM_FOR_TIMES: usize = 28;
pub const SHORTEST_NAME: usize = 8;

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

/// A pass, a manager or an extension point.
struct Pass {
    target: Target,
    name: String,
    depth: usize,
    is_enabled: bool,
    /// A manager's last.
    run: Option<usize>,
    /// Nodes created, nodes erased, and other edits.
    tally: [usize; 3],
    time: Duration,
}

impl Pass {
    fn is_manager(&self) -> bool {
        matches!(self.target, Target::Manager(..)) || self.is_empty_point()
    }

    fn is_empty_point(&self) -> bool {
        matches!(self.target, Target::EmptyPoint(..))
    }
}

enum Entry {
    Pass(usize),
    Folded { count: usize, depth: usize },
}

impl Passes {
    fn count(&mut self, view: View) {
        let (debugger, record) = (view.debugger(), view.debugger().record());
        let runs = debugger.journal().runs();
        self.passes.clear();
        for (index, entry) in debugger.outline().into_iter().enumerate() {
            let run = entry.runs.last().copied();
            let (target, is_enabled) = match entry.item {
                Item::FrontEnd => (Target::Pass(None), true),
                Item::Manager(_) | Item::BackEnd | Item::Point(_) => (Target::Manager(index, run), true),
                Item::EmptyPoint(point) => (Target::EmptyPoint(index, point), true),
                Item::Unasked => (Target::Unasked(entry.runs[0]), true),
                Item::Row(row) => {
                    let is_skipped = run.is_some_and(|run| runs[run].is_skipped);
                    (Target::Pass(Some(row)), record.options.pipeline.rows[row].is_enabled && !is_skipped)
                }
            };
            let tally = run.filter(|_| entry.is_pass()).map_or([0; 3], |run| debugger.tally(&runs[run]));
            let time = entry.time(record);
            self.passes.push(Pass { target, name: entry.name, depth: entry.depth, is_enabled, run, tally, time });
        }
        self.counted_for = Some(debugger.function());
    }

    /// The passes that line `index` stands for: itself, or those of a manager.
    fn members(&self, index: usize) -> impl Iterator<Item = (usize, &Pass)> {
        let is_within = move |&(at, pass): &(usize, &Pass)| at == index || pass.depth > self.passes[index].depth;
        self.passes.iter().enumerate().skip(index).take_while(is_within).filter(|(_, pass)| !pass.is_manager())
    }

    /// Hides the passes that changed nothing, the managers that hold no others, and the empty points.
    fn fold(&mut self, view: View, current: usize) {
        let is_sound = |run: usize| view.debugger().journal().runs()[run].is_sound;
        let is_idle = |(index, pass): (usize, &Pass)| {
            view.is_folded
                && index != current
                && pass.is_enabled
                && pass.tally == [0; 3]
                && pass.run.is_none_or(is_sound)
        };
        let mut rows = Vec::new();
        for (index, pass) in self.passes.iter().enumerate() {
            if pass.is_empty_point() {
                rows.extend((!view.is_folded).then_some(Entry::Pass(index)));
                continue;
            }
            if !self.members(index).all(is_idle) {
                rows.push(Entry::Pass(index));
                continue;
            }
            let added = usize::from(!pass.is_manager());
            match rows.last_mut() {
                Some(Entry::Folded { count, depth }) => (*count, *depth) = (*count + added, pass.depth.min(*depth)),
                _ => rows.push(Entry::Folded { count: added, depth: pass.depth }),
            }
        }
        self.rows = rows;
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
        let has_begun = |pass: &Pass| !pass.is_manager() && pass.run.is_some_and(|run| run <= position.run);
        let current = self.passes.iter().rposition(has_begun).unwrap_or(0);
        self.fold(view, current);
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
        let indented = |depth: usize| Styled::new(format_args!(" {}", "│".repeat(depth)), theme.ui(Ui::Muted));
        let (index, pass) = match self.rows[index] {
            Entry::Pass(index) => (index, &self.passes[index]),
            Entry::Folded { count, depth } => {
                let mut text = indented(depth);
                text.push(format_args!("⋯ {count} with no change"), theme.ui(Ui::Muted));
                return PaneRow { text, ..PaneRow::default() };
            }
        };
        let is_current = index == self.current && position.at != At::Start && !view.debugger().is_past_function();
        let state = match pass.run {
            Some(run) if !view.debugger().journal().runs()[run].is_sound => Some(('✗', Ui::Error)),
            _ if is_current => SELECTED,
            Some(run) if run < position.run => Some(('✓', Ui::Muted)),
            _ => None,
        };
        let is_named = |name: &str| is_called(&pass.name, name) || Some(name) == pass.name.split(':').next();
        let breakpoint = view.breakpoint_mark(|trigger| matches!(trigger, Trigger::Pass(name) if is_named(name)));

        let add = |sum: [usize; 3], (_, member): (usize, &Pass)| std::array::from_fn(|it| sum[it] + member.tally[it]);
        let tally = self.members(index).fold([0; 3], add);
        let mut counts = counts(tally);
        if matches!(pass.target, Target::Unasked(_)) {
            counts.insert(0, (" unasked".to_owned(), Ui::Notice));
        }
        if !pass.is_enabled {
            counts.push((" off".to_owned(), Ui::Notice));
        }
        if self.width >= ROOM_FOR_TIMES && pass.is_enabled && pass.run.is_some() {
            counts.push((format!(" {}", short_time(pass.time)), Ui::Muted));
        }
        let style = match () {
            () if !pass.is_enabled => theme.ui(Ui::Muted).crossed_out(),
            () if pass.is_empty_point() => theme.ui(Ui::Muted).italic(),
            () if pass.is_manager() => theme.ui(Ui::Title),
            () if tally == [0; 3] => theme.ui(Ui::Muted),
            () if is_current => Style::new().bold(),
            () => Style::new(),
        };
        let mut text = indented(pass.depth);
        let used = text.width() + counts.iter().map(|(count, _)| count.width()).sum::<usize>();
        let room = self.width.min(WIDEST).saturating_sub(used).max(SHORTEST_NAME);
        let name = shortened(&pass.name, room);
        text.push(&name, style).push(" ".repeat(room - name.width()), Style::new());
        counts.into_iter().for_each(|(count, ui)| _ = text.push(count, theme.ui(ui)));
        PaneRow { marks: [breakpoint, state], text, background: is_current.then_some(Ui::Related) }
    }

    fn frozen_columns(&self, _view: View) -> usize {
        0
    }

    fn target(&self, _view: View, index: usize) -> Option<Target> {
        Some(match *self.rows.get(index)? {
            Entry::Pass(index) => self.passes[index].target,
            Entry::Folded { .. } => Target::Folded,
        })
    }
}

/// Other edits mostly follow from creating and erasing, so they are counted only when there is nothing else.
pub fn counts(tally: [usize; 3]) -> Vec<(String, Ui)> {
    let signs = [('+', Ui::Added), ('−', Ui::Removed), ('~', Ui::Changed)];
    let counts = signs.into_iter().zip(tally).filter(|&(_, count)| count > 0);
    let counts = counts.map(|((sign, ui), count)| (format!(" {sign}{}", short(count)), ui));
    counts.take(tally[..2].iter().filter(|&&count| count > 0).count().max(1)).collect()
}

/// An option's value may be any text.
pub fn shortened(name: &str, room: usize) -> String {
    let mut kept = name.to_owned();
    if kept.width() > room {
        while kept.width() >= room {
            kept.pop();
        }
        kept.push('…');
    }
    kept
}

fn short(count: usize) -> String {
    if count < 10_000 { count.to_string() } else { format!("{}k", count / 1000) }
}

/// In five columns.
fn short_time(time: Duration) -> String {
    match time.as_micros() {
        count @ ..1_000 => format!("{count:3}µs"),
        1_000..9_950 => format!("{:.1}ms", time.as_secs_f64() * 1e3),
        9_950..1_000_000 => format!("{:3}ms", time.as_millis()),
        _ => format!("{:4.1}s", time.as_secs_f64()),
    }
}
