//! The runs of another compiler's passes on one function, and how a place among them carries over to another function
//! or record.

use std::rc::Rc;

use serde_json::{Value as Json, json};

use super::rows::Row;
use super::{Debugger, Position, Reply};
use crate::import::names::{gist, is_from_library, may_be_called, short_name, without_number};
use crate::import::{Imported, Lineup, numbered, split_occurrence};
use crate::ir::print::{self, Tag};
use crate::ir::{Journal, Map, NodeId};

pub struct Course {
    function: Option<NodeId>,
    /// In order. The first is the record's first.
    pub runs: Vec<usize>,
    /// The short name of each, as `goto` takes it.
    pub names: Vec<String>,
}

impl Course {
    fn new(debugger: &Debugger, lineup: &Lineup) -> Course {
        let (runs, journal) = (lineup.runs_on(debugger.function), debugger.journal());
        let (mut shortened, mut counts) = (Map::<&str, (String, String)>::default(), Map::<String, usize>::default());
        let name = |&run: &usize| {
            let pass = &*journal.runs()[run].name;
            let (short, class) = shortened.entry(pass).or_insert_with(|| (short_name(pass), gist(&short_name(pass))));
            let count = counts.entry(class.clone()).or_default();
            *count += 1;
            numbered(short, *count)
        };
        Course { function: debugger.function, names: runs.iter().map(name).collect(), runs }
    }

    /// Whether `typed`, as a breakpoint has it, names the run at `index`.
    pub fn is_named(&self, journal: &Journal, index: usize, typed: &str) -> bool {
        let ((pass, wanted), (_, occurrence)) = (split_occurrence(typed), split_occurrence(&self.names[index]));
        wanted.is_none_or(|it| it == occurrence.unwrap_or(1))
            && may_be_called(&journal.runs()[self.runs[index]].name, pass)
    }

    /// Where `run` is among these, or as an error the last that comes before it.
    pub fn index_of(&self, run: usize) -> Result<usize, usize> {
        self.runs.binary_search(&run).map_err(|after| after - 1)
    }
}

/// A run by its pass and which run of that it is, and likewise those before it, the nearest first.
#[derive(Clone)]
pub struct Trail(Vec<(String, usize)>);

impl Debugger {
    pub fn imported(&self) -> Option<&Imported> {
        self.record().imported.as_ref()
    }

    /// That of the current function, if the passes are another compiler's.
    pub fn course(&self) -> Option<Rc<Course>> {
        let (lineup, mut kept) = (self.record().lineup()?, self.course.borrow_mut());
        kept.take_if(|course| course.function != self.function);
        Some(kept.get_or_insert_with(|| Rc::new(Course::new(self, lineup))).clone())
    }

    /// The end of the first run that shows the current function.
    pub fn first_state(&self) -> Position {
        let run = self.imported().zip(self.function).and_then(|(imported, function)| imported.first_showing(function));
        Position::end_of(self.journal(), run.unwrap_or(0))
    }

    /// The first to be shown that is not a library's. C++ and Rust bring hundreds of those.
    pub(super) fn first_function_of_user(&self) -> Option<NodeId> {
        let (imported, graph) = (self.imported()?, self.graph());
        let own = self.functions.iter().copied().filter(|&function| !is_from_library(&graph.name(function)));
        own.min_by_key(|&function| (imported.first_showing(function), function))
    }

    /// A student's files are renumbered whenever a pass is put in, so their numbers do not count.
    fn places(&self, course: &Course) -> impl Iterator<Item = (&str, usize)> {
        let mut counts = Map::<&str, usize>::default();
        course.runs.iter().map(move |&run| {
            let pass = without_number(&self.journal().runs()[run].name);
            (pass, *counts.entry(pass).and_modify(|count| *count += 1).or_insert(1))
        })
    }

    /// The way that the current function has come to the cursor.
    pub(super) fn trail(&self) -> Option<Trail> {
        const LONGEST: usize = 256;
        let course = self.course()?;
        let (Ok(last) | Err(last)) = course.index_of(self.position.run);
        let places = self.places(&course).take(last + 1).skip(last.saturating_sub(LONGEST));
        let mut places: Vec<_> = places.map(|(pass, occurrence)| (pass.to_owned(), occurrence)).collect();
        places.reverse();
        Some(Trail(places))
    }

    /// The run on the current function at which `trail` ends, or as an error the nearest before it.
    pub(super) fn end_of_trail(&self, Trail(trail): &Trail) -> Result<usize, usize> {
        let course = self.course().ok_or(0usize)?;
        let runs: Map<(&str, usize), usize> = self.places(&course).zip(course.runs.iter().copied()).collect();
        let mut found = trail.iter().map(|(pass, occurrence)| runs.get(&(pass.as_str(), *occurrence)).copied());
        found.next().flatten().ok_or_else(|| found.flatten().next().unwrap_or(0))
    }

    /// `info command`.
    pub(super) fn tell_command(&self) -> Result<Reply, String> {
        let command = self.imported().and_then(|imported| imported.command.as_deref());
        let command = command.ok_or("phiscope has run no other compiler; it does under --llvm")?;
        Ok(Reply::rows("the command".to_owned(), vec![Row::text(Tag::Plain, command)]).with("command_line", command))
    }

    /// `info passes`: every run on the current function, or in the record.
    pub(super) fn list_inferred_passes(&self, imported: &Imported, lineup: &Lineup, is_all: bool) -> Reply {
        let (journal, graph) = (self.journal(), self.graph());
        let runs = if is_all { (0..journal.runs().len()).collect() } else { lineup.runs_on(self.function) };
        let (mut rows, mut passes) = (vec![Row::text(Tag::Comment, "; inferred from dumps")], Vec::new());
        for index in runs {
            let (run, name, unit) = (&journal.runs()[index], lineup.name_of(index), imported.runs[index].unit.word());
            let subject = if is_all { run.function } else { self.function };
            let gap = subject.and_then(|function| super::Partial::of(imported.gap(function, index)));
            let on =
                run.function.filter(|_| is_all).map_or(String::new(), |it| format!(" on {}", print::value(graph, it)));
            let remark = gap.map_or(String::new(), |gap| format!("  ({})", gap.brief()));
            rows.push(Row::text(
                Tag::Plain,
                format_args!("{unit:9}{:6} edits  {name}{on}{remark}", run.end - run.begin),
            ));
            passes.push(json!({
                "pass": name, "unasked": false, "skipped": false, "begin": run.begin, "end": run.end,
                "computed": [], "reused": [], "invalidated": [], "point": null,
                "name": &*run.name, "function": run.function.map(|it| graph.name(it)), "unit": unit,
                "inferred": true, "partial": gap.is_some(), "gap": gap.map(super::Partial::word),
                "location": super::event::location(graph, imported.runs[index].site),
            }));
        }
        Reply::rows("passes".to_owned(), rows).with("passes", Json::from(passes)).with("runs", journal.runs().len())
    }
}
