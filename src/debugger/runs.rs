//! The runs of passes on the current function: finding them, and what each did with the analyses.

use std::cmp::Reverse;

use serde_json::{Value as Json, json};

use super::rows::Row;
use super::{Debugger, Reply};
use crate::ir::print::Tag;
use crate::ir::{AnalysisSet, AnalysisUse, Journal, PassRun, Stage};
use crate::pipeline::outline::{Entry, Item};

impl Debugger {
    /// The run of a row of the pipeline, or of the front end, on the current function.
    pub fn run_of(&self, row: Option<usize>) -> Option<usize> {
        self.journal()
            .runs()
            .iter()
            .position(|run| run.row == row && (run.function.is_none() || run.function == self.function))
    }

    /// The run on the current function that `gvn` or `gvn:2` names, unless the record ends before it.
    pub fn run_called(&self, name: &str) -> Result<Option<usize>, String> {
        if let Some(lineup) = self.record().lineup() {
            return lineup.find(name, self.function).map(Some);
        }
        if name.starts_with(|first: char| first.is_ascii_digit()) {
            return Err(format!("`{name}` is not a step"));
        }
        let mut runs = self.journal().runs().iter();
        let unasked = runs.position(|run| run.row.is_none() && run.function == self.function && *run.name == *name);
        unasked.map_or_else(|| Ok(self.run_of(self.record().options.pipeline.find(name)?)), |run| Ok(Some(run)))
    }

    /// On the current function. LLVM's back end starts with passes on IR, which `-emit-llvm` leaves out.
    pub(super) fn last_run_of_middle_end(&self) -> usize {
        const LAST_OF_LLVM: &str = "AnnotationRemarksPass";
        let last_of_llvm = self.own_runs().filter(|(_, run)| run.is_inferred && *run.name == *LAST_OF_LLVM).last();
        last_of_llvm.map_or_else(|| self.last_run_of_ir(), |(index, _)| index)
    }

    /// The last run that leaves the current function as IR, or else its first.
    pub fn last_run_of_ir(&self) -> usize {
        let runs_of_ir = self.imported().map_or(usize::MAX, |imported| imported.runs_of_ir());
        let mut runs = self.own_runs();
        let first = runs.next();
        let last = runs.take_while(|&(index, run)| index < runs_of_ir && run.stage < Stage::BackEnd).last();
        last.or(first).map_or(0, |(index, _)| index)
    }

    /// The run that does `wanted` on the current function, or as an error the last that comes before it.
    pub(super) fn run_for(&self, wanted: Job) -> Result<usize, usize> {
        let ours = self.own_runs().map(|(index, _)| (index, Job::of(self.journal(), index)));
        let (run, found) = ours.take_while(|&(_, job)| job <= wanted).last().expect("the front end comes first");
        if found == wanted { Ok(run) } else { Err(run) }
    }

    /// The front end's run, and those on the current function.
    pub fn own_runs(&self) -> impl Iterator<Item = (usize, &PassRun)> {
        self.journal().runs().iter().enumerate().filter(|&(run, _)| self.is_own(run))
    }

    pub(super) fn is_own(&self, run: usize) -> bool {
        match self.record().lineup() {
            Some(lineup) => lineup.is_on(run, self.function),
            None => self.journal().runs()[run].function.is_none_or(|function| Some(function) == self.function),
        }
    }

    /// The pipeline as it ran on the current function.
    pub fn outline(&self) -> Vec<Entry> {
        self.record().outline(self.own_runs())
    }

    pub(super) fn list_times(&self) -> Reply {
        let record = self.record();
        if record.imported.is_some() {
            return Reply::status("there are no times: dumps do not say how long a pass took".to_owned())
                .with("times", json!([]));
        }
        let describe = |entry: &Entry| {
            json!({
                "name": entry.name, "depth": entry.depth, "manager": !entry.is_pass(),
                "edits": entry.edits(record), "seconds": entry.time(record).as_secs_f64(),
            })
        };
        let mut entries = record.outline(self.journal().runs().iter().enumerate());
        entries.retain(|entry| !matches!(entry.item, Item::EmptyPoint(_)));
        Reply::rows("times".to_owned(), record.times().iter().map(|line| Row::text(Tag::Plain, line)).collect())
            .with("times", entries.iter().map(describe).collect::<Json>())
    }

    pub(super) fn list_passes(&self, is_all: bool) -> Result<Reply, String> {
        match self.imported().zip(self.record().lineup()) {
            Some((imported, lineup)) => Ok(self.list_inferred_passes(imported, lineup, is_all)),
            None if is_all => {
                Err("`all` is for dumps; `info times` lists our own passes over all functions".to_owned())
            }
            None => Ok(self.list_own_passes()),
        }
    }

    fn list_own_passes(&self) -> Reply {
        let row = |entry: &Entry| {
            let name = format!("{}{}", "  ".repeat(entry.depth), entry.name);
            if matches!(entry.item, Item::EmptyPoint(_)) {
                return Some(Row::text(Tag::Comment, name + " (empty)"));
            }
            let run = &self.journal().runs()[*entry.runs.first()?];
            let remark = match entry.item {
                _ if !entry.is_pass() => return Some(Row::text(Tag::Keyword, name)),
                Item::Unasked => " (unasked)",
                _ if run.is_skipped => " (off)",
                _ => "",
            };
            let (name, edits) = (name + remark, entry.edits(self.record()));
            Some(Row::text(Tag::Plain, format_args!("{name:30}{edits:6} edits  {}", describe_analyses(run))))
        };
        let describe = |(_, run): (usize, &PassRun)| {
            let AnalysisUse { computed, reused, invalidated } = run.analyses;
            let point = run.row.and_then(|row| self.record().options.pipeline.rows.get(row)?.point);
            json!({
                "pass": self.record().name_of(run), "unasked": is_unasked(run), "skipped": run.is_skipped,
                "begin": run.begin, "end": run.end,
                "computed": computed.names(), "reused": reused.names(), "invalidated": invalidated.names(),
                "point": point.map(|point| point.name()),
            })
        };
        Reply::rows("passes".to_owned(), self.outline().iter().filter_map(row).collect())
            .with("passes", self.own_runs().map(describe).collect::<Json>())
    }
}

/// Whether the driver put `run` in, because the next row needs it.
pub fn is_unasked(run: &PassRun) -> bool {
    run.row.is_none() && run.function.is_some() && !run.is_inferred
}

/// A run's place in the pipeline, which carries over to another function or record. Jobs sort in the order they run.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub struct Job {
    /// The row that it is, or that it prepares for.
    row: Option<usize>,
    /// How many runs on its function lie between it and that row's, counting itself.
    lead: Reverse<usize>,
}

impl Job {
    pub fn of(journal: &Journal, run: usize) -> Job {
        let runs = &journal.runs()[run..];
        let unasked = runs.iter().take_while(|run| is_unasked(run));
        let lead = Reverse(unasked.clone().filter(|run| run.function == runs[0].function).count());
        Job { row: runs.get(unasked.count()).map_or(Some(usize::MAX), |run| run.row), lead }
    }
}

/// As in `computed frontiers; reused cfg, dominators`.
pub fn describe_analyses(run: &PassRun) -> String {
    let AnalysisUse { computed, reused, invalidated } = run.analyses;
    let part =
        |(verb, set): (&str, AnalysisSet)| (!set.is_empty()).then(|| format!("{verb} {}", set.names().join(", ")));
    let parts = [("computed", computed), ("reused", reused), ("invalidated", invalidated)];
    parts.into_iter().filter_map(part).collect::<Vec<_>>().join("; ")
}
