//! A record as a tree of managers and passes, with the runs of each: what the pass list and `--time-passes` show.

use std::time::Duration;

use super::nesting::{EmptyPoint, MANAGED};
use super::plan::Row;
use super::table::{FRONT_END, Scope};
use super::{Level, Pipeline, Point, Record};
use crate::ir::{PassRun, Stage, Step};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Item {
    FrontEnd,
    Manager(Scope),
    BackEnd,
    /// The heading of the passes at an extension point.
    Point(Point),
    EmptyPoint(Point),
    Row(usize),
    /// A pass that the driver put in before a row.
    Unasked,
}

#[derive(Debug)]
pub struct Entry {
    pub item: Item,
    pub name: String,
    pub depth: usize,
    /// In order. Those of a manager are those of its passes.
    pub runs: Vec<usize>,
}

impl Entry {
    pub fn is_pass(&self) -> bool {
        !matches!(self.item, Item::Manager(_) | Item::BackEnd | Item::Point(_) | Item::EmptyPoint(_))
    }

    pub fn time(&self, record: &Record) -> Duration {
        self.runs.iter().map(|&run| record.journal.runs()[run].time).sum()
    }

    pub fn edits(&self, record: &Record) -> Step {
        self.runs.iter().map(|&run| &record.journal.runs()[run]).map(|run| run.end - run.begin).sum()
    }
}

impl Pipeline {
    /// Rows may have been cut off since the points were found.
    fn empty_points_in_reach(&self) -> impl Iterator<Item = &EmptyPoint> {
        let is_in_reach =
            |it: &&EmptyPoint| it.after <= self.rows.len() && (it.point.level() == Level::Ir || self.has_back_end());
        self.empty_points.iter().filter(is_in_reach)
    }

    /// A point is drawn within each manager that it shares with a neighbour.
    fn depth_of(&self, &EmptyPoint { point, after, managers }: &EmptyPoint) -> usize {
        let neighbours = &self.rows[after.saturating_sub(1)..self.rows.len().min(after + 1)];
        let is_shared = |&scope: &Scope| {
            managers.of(scope).is_some() && neighbours.iter().any(|row| row.managers.of(scope) == managers.of(scope))
        };
        MANAGED.into_iter().filter(is_shared).count() + usize::from(point.level() != Level::Ir)
    }
}

impl Record {
    /// Every row of the pipeline, whether or not it ran, with those of `runs` that are its own.
    pub fn outline<'r>(&self, runs: impl Iterator<Item = (usize, &'r PassRun)>) -> Vec<Entry> {
        let (pipeline, all) = (&self.options.pipeline, self.journal.runs());
        let mut asked = vec![Vec::new(); pipeline.rows.len()];
        let mut unasked = vec![Vec::new(); pipeline.rows.len()];
        for (index, run) in runs.filter(|(_, run)| run.stage != Stage::FrontEnd) {
            match run.row {
                Some(row) => asked[row].push(index),
                None => unasked[self.row_prepared_by(index)].push(index),
            }
        }
        let mut entries = vec![Entry { item: Item::FrontEnd, name: FRONT_END.to_owned(), depth: 0, runs: vec![0] }];
        let mut add = |item, name: &str, depth, mut runs: Vec<usize>| {
            runs.sort_unstable();
            entries.push(Entry { item, name: name.to_owned(), depth, runs });
        };
        let within = |rows: std::ops::Range<usize>| [asked[rows.clone()].concat(), unasked[rows].concat()].concat();
        let back_end = pipeline.middle_end_length();
        let title = |point: Point| format!("[{}]", point.name());
        let mut empty_points = pipeline.empty_points_in_reach().peekable();
        for branch in pipeline.tree() {
            let (row, Row { managers, point, .. }) = (branch.rows.start, pipeline.rows[branch.rows.start]);
            let is_within = |it: &EmptyPoint| branch.manager.is_some_and(|own| it.managers.of(own) == managers.of(own));
            while let Some(empty) = empty_points.next_if(|it| it.after <= row && !is_within(it)) {
                add(Item::EmptyPoint(empty.point), &title(empty.point), pipeline.depth_of(empty), Vec::new());
            }
            if let Some(scope) = branch.manager {
                add(Item::Manager(scope), scope.name(), branch.depth, within(branch.rows));
                continue;
            }
            if row == back_end {
                add(Item::BackEnd, "back end", 0, within(row..pipeline.rows.len()));
            }
            let mut depth = branch.depth + usize::from(row >= back_end);
            if let Some(point) = point {
                let is_with = |other: &Row| other.point == Some(point) && other.managers == managers;
                if !pipeline.rows[..row].last().is_some_and(is_with) {
                    let count = pipeline.rows[row..].iter().take_while(|other| is_with(other)).count();
                    add(Item::Point(point), &title(point), depth, within(row..row + count));
                }
                depth += 1;
            }
            for name in super::driver::prerequisites() {
                let runs: Vec<usize> = unasked[row].iter().copied().filter(|&run| *all[run].name == *name).collect();
                if !runs.is_empty() {
                    add(Item::Unasked, name, depth, runs);
                }
            }
            add(Item::Row(row), &pipeline.name_of(row), depth, asked[row].clone());
        }
        for empty in empty_points {
            add(Item::EmptyPoint(empty.point), &title(empty.point), pipeline.depth_of(empty), Vec::new());
        }
        entries
    }

    /// The record may end before that row runs; then it is the next one that is switched on.
    fn row_prepared_by(&self, unasked: usize) -> usize {
        let (runs, rows) = (self.journal.runs(), &self.options.pipeline.rows);
        runs[unasked..].iter().find_map(|run| run.row).unwrap_or_else(|| {
            let earlier = runs[..unasked]
                .iter()
                .rev()
                .filter(|run| run.function.is_none() || run.function == runs[unasked].function);
            let next = earlier.filter_map(|run| run.row).next().map_or(0, |row| row + 1);
            (next..rows.len()).find(|&row| rows[row].is_enabled).unwrap_or(rows.len() - 1)
        })
    }

    /// The table of `--time-passes`, over all functions.
    pub fn times(&self) -> Vec<String> {
        let entries = self.outline(self.journal.runs().iter().enumerate());
        let total: Duration = self.journal.runs().iter().map(|run| run.time).sum();
        let line = |name: &str, time: Duration, counts: [usize; 2], edits: Step| {
            let (milliseconds, share) = (time.as_secs_f64() * 1e3, 100.0 * time.div_duration_f64(total));
            format!("{milliseconds:9.3} {share:5.1} {:6} {:8} {edits:8}  {name}", counts[0], counts[1])
        };
        let counts = |runs: &mut dyn Iterator<Item = &PassRun>| {
            let ran = runs.filter(|run| !run.is_skipped);
            ran.fold([0, 0], |[all, changing], run| [all + 1, changing + usize::from(run.end > run.begin)])
        };
        let mut lines = vec![format!("{:>9} {:>5} {:>6} {:>8} {:>8}  pass", "ms", "%", "runs", "changing", "edits")];
        for entry in entries.iter().filter(|entry| !entry.runs.is_empty()) {
            let unasked = if entry.item == Item::Unasked { " (unasked)" } else { "" };
            let name = format!("{}{}{unasked}", "  ".repeat(entry.depth), entry.name);
            let counts = counts(&mut entry.runs.iter().map(|&run| &self.journal.runs()[run]));
            lines.push(line(&name, entry.time(self), counts, entry.edits(self)));
        }
        lines.push(line("total", total, counts(&mut self.journal.runs().iter()), self.journal.last_step()));
        lines
    }
}
