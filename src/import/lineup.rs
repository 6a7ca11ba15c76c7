//! Which runs are on which function. Each function has a sequence of its own, with those on the module among them, and
//! `InstCombinePass:3` is the third of that name in it.

use std::sync::Arc;

use indexmap::IndexSet;
use smallvec::SmallVec;

use super::names::{may_be_called, nearest, short_name, without_number};
use super::{Imported, Unit};
use crate::ir::{Journal, Map, NodeId, Set};

#[derive(Debug, Default)]
pub struct Lineup {
    names: IndexSet<Arc<str>>,
    runs: Vec<Run>,
    on_module: Vec<usize>,
    on_function: Map<NodeId, Vec<usize>>,
}

#[derive(Debug)]
struct Run {
    name: usize,
    /// `None` stands for the module. A cycle of the call graph has several functions.
    subjects: SmallVec<[Option<NodeId>; 1]>,
    occurrence: usize,
}

/// What the user has typed for a pass.
struct Pattern<'t> {
    pass: &'t str,
    /// For each of `names`.
    fits: Vec<bool>,
    occurrence: Option<usize>,
}

impl Lineup {
    pub fn new(journal: &Journal, imported: &Imported) -> Lineup {
        let (mut lineup, mut counts) = (Lineup::default(), Counts::default());
        for (index, run) in journal.runs().iter().enumerate() {
            let subjects: SmallVec<_> = match run.function {
                None if index > 0 && imported.runs[index].unit != Unit::Module => {
                    imported.cycles.get(&index).into_iter().flatten().copied().map(Some).collect()
                }
                function => SmallVec::from_buf([function]),
            };
            for subject in &subjects {
                subject.map_or(&mut lineup.on_module, |it| lineup.on_function.entry(it).or_default()).push(index);
            }
            let name = lineup.names.insert_full(run.name.clone()).0;
            let occurrence = subjects.iter().map(|&subject| counts.next(subject, name)).max().unwrap_or(1);
            lineup.runs.push(Run { name, subjects, occurrence });
        }
        lineup
    }

    /// What `find` takes for `run`.
    pub fn name_of(&self, run: usize) -> String {
        numbered(&self.names[self.runs[run].name], self.runs[run].occurrence)
    }

    pub fn is_on(&self, run: usize, function: Option<NodeId>) -> bool {
        self.runs[run].subjects.iter().any(|&subject| subject.is_none() || subject == function)
    }

    /// In order, with those on the module.
    pub fn runs_on(&self, function: Option<NodeId>) -> Vec<usize> {
        let own = function.and_then(|function| self.on_function.get(&function)).map_or(&[][..], Vec::as_slice);
        let mut runs = [&self.on_module, own].concat();
        runs.sort();
        runs
    }

    /// The run on `function` that `typed` names: the first of that pass, unless it says which.
    pub fn find(&self, typed: &str, function: Option<NodeId>) -> Result<usize, String> {
        let Pattern { pass, fits, occurrence } = self.pattern(typed)?;
        let mut runs = self.runs_on(function);
        runs.retain(|&run| fits[self.runs[run].name]);
        runs.get(occurrence.unwrap_or(1) - 1).copied().ok_or_else(|| match runs.len() {
            0 => format!("the dumps have no run of `{pass}` on this function; `function` chooses another"),
            1 => format!("the dumps have only one run of `{pass}` on this function"),
            count => format!("the dumps have only {count} runs of `{pass}` on this function"),
        })
    }

    /// The runs that `typed` names on any function, in order: all of that pass, unless it says which.
    pub fn find_all(&self, typed: &str) -> Result<Vec<usize>, String> {
        self.runs_of(self.pattern(typed)?)
    }

    /// The run that `typed` names on each function that has it, in order. There is at least one.
    pub fn find_on_each(&self, typed: &str) -> Result<Vec<usize>, String> {
        let pattern = self.pattern(typed)?;
        self.runs_of(Pattern { occurrence: pattern.occurrence.or(Some(1)), ..pattern })
    }

    /// The functions that later runs have changed by the end of the last of `runs`, since their own among those.
    pub fn gone_further(&self, journal: &Journal, runs: &[usize]) -> IndexSet<NodeId> {
        let (mut done, mut changed) = (Set::default(), IndexSet::new());
        for pair in runs.windows(2) {
            done.extend(self.runs[pair[0]].subjects.iter().flatten().copied());
            let between = &journal.runs()[pair[0] + 1..pair[1]];
            let rewrites = between.iter().flat_map(|run| &journal.rewrites()[journal.rewrites_of(run)]);
            changed.extend(rewrites.filter_map(|rewrite| rewrite.function).filter(|function| done.contains(function)));
        }
        changed
    }

    fn runs_of(&self, Pattern { pass, fits, occurrence }: Pattern) -> Result<Vec<usize>, String> {
        let mut counts = Counts::default();
        let is_named = |run: &Run, counts: &mut Counts| {
            let is_that = |&&subject: &&Option<NodeId>| Some(counts.next(subject, 0)) == occurrence;
            fits[run.name] && (occurrence.is_none() || run.subjects.iter().filter(is_that).count() > 0)
        };
        let runs: Vec<usize> = (0..self.runs.len()).filter(|&run| is_named(&self.runs[run], &mut counts)).collect();
        if runs.is_empty() { Err(format!("no function has that many runs of `{pass}`")) } else { Ok(runs) }
    }

    fn pattern<'t>(&self, typed: &'t str) -> Result<Pattern<'t>, String> {
        let (pass, occurrence) = if self.names.contains(typed) { (typed, None) } else { split_occurrence(typed) };
        if occurrence == Some(0) {
            return Err(format!("runs are counted from 1, as in `{pass}:1`"));
        }
        let stem = pass.rsplit_once('.').map_or(pass, |(stem, _)| stem);
        let tests: [&dyn Fn(&str) -> bool; 3] =
            [&|name| name == pass, &|name| may_be_called(name, pass), &|name| name == stem];
        let mut choices = tests.iter().map(|fits| self.names.iter().map(|name| fits(name)).collect::<Vec<_>>());
        let fits = choices.find(|fits| fits.contains(&true)).ok_or_else(|| self.no_such(pass))?;
        Ok(Pattern { pass, fits, occurrence })
    }

    fn no_such(&self, pass: &str) -> String {
        match nearest(without_number(pass), self.names.iter().map(|name| short_name(name))) {
            Some(name) => format!("the dumps have no pass `{pass}`; did you mean `{name}`?"),
            None => format!("the dumps have no pass `{pass}`; `info passes` lists them"),
        }
    }
}

pub fn numbered(name: &str, occurrence: usize) -> String {
    if occurrence == 1 { name.to_owned() } else { format!("{name}:{occurrence}") }
}

pub fn split_occurrence(typed: &str) -> (&str, Option<usize>) {
    let split = typed.rsplit_once(':').and_then(|(pass, number)| Some((pass, Some(number.parse().ok()?))));
    split.unwrap_or((typed, None))
}

/// How often each pass has run on each function, and on the module.
#[derive(Default)]
struct Counts(Map<(Option<NodeId>, usize), usize>);

impl Counts {
    /// Counts one more run, and says which it is in the sequence of `subject`.
    fn next(&mut self, subject: Option<NodeId>, pass: usize) -> usize {
        let on_module = subject.and_then(|_| self.0.get(&(None, pass))).copied().unwrap_or(0);
        let count = self.0.entry((subject, pass)).or_default();
        *count += 1;
        on_module + *count
    }
}
