//! The pass list for another compiler's pipeline: the runs on the current function, under headings that say what each
//! ran on. There may be very many, so the rows are made once for a function, and a move only opens one fold.

use std::ops::Range;
use std::rc::Rc;

use ratatui::style::Style;
use unicode_width::UnicodeWidthStr;

use super::passes::{SHORTEST_NAME, WIDEST, counts, shortened};
use super::{Pane, PaneRow, SELECTED, Target, View};
use crate::debugger::{At, Course, Partial, Trigger};
use crate::draw::theme::Ui;
use crate::import::Unit;
use crate::tui::scroll::Scroll;
use crate::tui::styled::Styled;

/// Fewer idle runs than this are no shorter for being folded.
const SHORTEST_FOLD: usize = 3;
const PARTIAL: char = '◐';

#[derive(Default)]
pub struct Runs {
    /// The rest is of this, and counts its runs from 0.
    course: Option<Rc<Course>>,
    work: Vec<Work>,
    rows: Vec<Entry>,
    /// Whether `rows` are folded, once they have been made.
    is_folded: Option<bool>,
    current: usize,
    /// The row that holds the current run, and the rows that stand for that one.
    opened: (usize, Vec<Entry>),
    width: usize,
}

/// What one run did.
struct Work {
    unit: Unit,
    /// To the function.
    tally: [usize; 3],
    changes_module: bool,
    is_broken: bool,
}

#[derive(Clone)]
enum Entry {
    /// It stands above this run.
    Heading(usize),
    Run(usize),
    Folded(Range<usize>),
}

impl Entry {
    fn first(&self) -> usize {
        match *self {
            Entry::Heading(index) | Entry::Run(index) | Entry::Folded(Range { start: index, .. }) => index,
        }
    }
}

impl Runs {
    fn count(&mut self, view: View, course: Rc<Course>) -> Option<()> {
        let (debugger, imported) = (view.debugger(), view.debugger().imported()?);
        let work = |&index: &usize| {
            let (run, unit) = (&debugger.journal().runs()[index], imported.runs[index].unit);
            let is_last_word = debugger.record().stop.is_some() && index + 1 == imported.runs.len();
            let is_broken = !run.is_sound || is_last_word || !imported.faults_after(index).is_empty();
            let has_edits = run.end > run.begin;
            let tally = if has_edits { debugger.tally(run) } else { [0; 3] };
            Work { unit, tally, changes_module: has_edits && unit == Unit::Module, is_broken }
        };
        self.work = course.runs.iter().map(work).collect();
        (self.course, self.is_folded) = (Some(course), None);
        Some(())
    }

    fn fold(&mut self, is_folded: bool) {
        let is_idle = |work: &Work| is_folded && work.tally == [0; 3] && !work.changes_module && !work.is_broken;
        let (mut rows, mut heading, mut start) = (Vec::new(), None, 0);
        for stretch in self.work.chunk_by(|one, next| is_idle(one) && is_idle(next)) {
            let indices = start..start + stretch.len();
            start = indices.end;
            if stretch.len() >= SHORTEST_FOLD {
                rows.push(Entry::Folded(indices));
                continue;
            }
            for (index, work) in indices.zip(stretch) {
                rows.extend((heading.replace(work.unit) != Some(work.unit)).then_some(Entry::Heading(index)));
                rows.push(Entry::Run(index));
            }
        }
        (self.rows, self.is_folded) = (rows, Some(is_folded));
    }

    /// Brings the current run out of its fold, and gives its row.
    fn open(&mut self) -> usize {
        let (current, row) = (self.current, self.rows.partition_point(|entry| entry.first() <= self.current) - 1);
        let pieces = match self.rows[row] {
            Entry::Folded(Range { start, end }) => {
                let [before, after] =
                    [start..current, current + 1..end].map(|it| (!it.is_empty()).then_some(Entry::Folded(it)));
                [before, Some(Entry::Run(current)), after].into_iter().flatten().collect()
            }
            _ => vec![Entry::Run(current)],
        };
        let offset = usize::from(pieces[0].first() < current);
        self.opened = (row, pieces);
        row + offset
    }

    fn entry(&self, row: usize) -> Option<&Entry> {
        let (at, pieces) = &self.opened;
        match row.checked_sub(*at) {
            None => self.rows.get(row),
            Some(offset) => pieces.get(offset).or_else(|| self.rows.get(row + 1 - pieces.len())),
        }
    }

    fn run_row(&self, view: View, course: &Course, index: usize) -> PaneRow {
        let (debugger, theme, position) = (view.debugger(), view.theme, view.debugger().position());
        let (run, work) = (course.runs[index], &self.work[index]);
        let is_current = run == position.run && position.at != At::Start;
        let state = match () {
            () if work.is_broken => Some(('✗', Ui::Error)),
            () if is_current => SELECTED,
            () => (run < position.run).then_some(('✓', Ui::Muted)),
        };
        let is_named = |name: &str| course.is_named(debugger.journal(), index, name);
        let breakpoint = view.breakpoint_mark(|trigger| matches!(trigger, Trigger::Pass(name) if is_named(name)));

        let mut notes = counts(work.tally);
        if work.tally == [0; 3] && work.changes_module {
            notes.push((" elsewhere".to_owned(), Ui::Muted));
        }
        // Out of a fold, it may be under the heading of other runs.
        if index == self.current && matches!(self.rows[self.opened.0], Entry::Folded(_)) {
            notes.push((format!(" {}", work.unit.word()), Ui::Muted));
        }
        let gap = debugger.imported().zip(debugger.function()).and_then(|(it, function)| it.gap(function, run));
        if Partial::of(gap).is_some() && run >= debugger.first_state().run {
            notes.insert(0, (format!(" {PARTIAL}"), Ui::Notice));
        }
        let style = match () {
            () if is_current => Style::new().bold(),
            () if work.tally == [0; 3] => theme.ui(Ui::Muted),
            () => Style::new(),
        };
        let mut text = Styled::new(" │", theme.ui(Ui::Muted));
        let used = text.width() + notes.iter().map(|(note, _)| note.width()).sum::<usize>();
        let room = self.width.min(WIDEST).saturating_sub(used).max(SHORTEST_NAME);
        let name = shortened(&course.names[index], room);
        text.push(&name, style).push(" ".repeat(room - name.width()), Style::new());
        notes.into_iter().for_each(|(note, ui)| _ = text.push(note, theme.ui(ui)));
        PaneRow { marks: [breakpoint, state], text, background: is_current.then_some(Ui::Related) }
    }
}

impl Pane for Runs {
    fn caption(&self, _view: View) -> String {
        "inferred".to_owned()
    }

    fn legend(&self, view: View) -> String {
        let is_partial = matches!(view.debugger().partial(), Some(Partial::Gap(_)));
        if is_partial { format!("{PARTIAL} leaves a partial state") } else { String::new() }
    }

    fn update(&mut self, view: View, scroll: &mut Scroll) {
        let Some(course) = view.debugger().course() else { return };
        let (Ok(current) | Err(current)) = course.index_of(view.debugger().position().run);
        let is_same = self.course.as_ref().is_some_and(|known| Rc::ptr_eq(known, &course));
        let pointed_at = self.entry(scroll.cursor).map(Entry::first).filter(|_| is_same && current == self.current);
        if !is_same {
            self.count(view, course);
        }
        let is_refolded = self.is_folded != Some(view.is_folded);
        if is_refolded {
            self.fold(view.is_folded);
        }
        self.current = current;
        let row = self.open();
        scroll.cursor = match pointed_at {
            // Opening a fold leaves the cursor at its start.
            Some(index) if is_refolded && !view.is_folded => self.rows.partition_point(|it| it.first() <= index) - 1,
            Some(_) if !is_refolded => scroll.cursor,
            _ => row,
        };
    }

    fn reveal(&mut self, _view: View, scroll: &mut Scroll, _is_sought: bool) {
        self.width = scroll.width;
        scroll.show(scroll.cursor);
    }

    fn row_count(&self, _view: View) -> usize {
        (self.rows.len() + self.opened.1.len()).saturating_sub(1)
    }

    fn row(&self, view: View, index: usize) -> PaneRow {
        let (words, ui) = match (self.entry(index), &self.course) {
            (Some(&Entry::Run(index)), Some(course)) => return self.run_row(view, course, index),
            (Some(&Entry::Heading(index)), _) => (format!(" {}", self.work[index].unit.word()), Ui::Title),
            (Some(Entry::Folded(runs)), _) => (format!(" ⋯ {} with no change", runs.len()), Ui::Muted),
            _ => return PaneRow::default(),
        };
        PaneRow { text: Styled::new(words, view.theme.ui(ui)), ..PaneRow::default() }
    }

    fn text(&self, view: View, index: usize) -> String {
        match (self.entry(index), &self.course) {
            (Some(&Entry::Run(index)), Some(course)) => course.names[index].clone(),
            _ => self.row(view, index).text.text,
        }
    }

    fn frozen_columns(&self, _view: View) -> usize {
        0
    }

    fn target(&self, _view: View, index: usize) -> Option<Target> {
        Some(match *self.entry(index)? {
            Entry::Heading(index) | Entry::Run(index) => Target::Inferred(self.course.as_ref()?.runs[index]),
            Entry::Folded(_) => Target::Folded,
        })
    }
}
