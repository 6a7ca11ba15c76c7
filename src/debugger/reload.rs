//! Carries the cursor and breakpoints over to a new record of the same file, after an edit or a change of passes.

use std::ops::Range;

use imara_diff::{Algorithm, Diff, Hunk, InternedInput};

use super::condition::Condition;
use super::course::Trail;
use super::position::{At, Position};
use super::runs::Job;
use super::{Breakpoint, Debugger, Timeline, Trigger};
use crate::import::infer::is_number;
use crate::import::names::without_number;
use crate::ir::{Graph, Map, NodeId, Step, print};
use crate::source::{FileLine, Source};

pub struct Continued {
    pub debugger: Debugger,
    /// What has become of the node that the user had chosen.
    pub chosen: Option<NodeId>,
    /// About breakpoints that now mean something else.
    pub warnings: Vec<String>,
}

/// A place, in terms that carry over to another record.
#[derive(Clone)]
pub struct Bookmark {
    function: Option<String>,
    run: Landmark,
    at: At,
    /// Since the pass began.
    edits: Step,
    lessons: usize,
    is_last: bool,
}

#[derive(Clone)]
enum Landmark {
    Job(Job),
    /// In another compiler's pipeline.
    Trail(Trail),
}

impl Debugger {
    pub fn continue_from(timeline: Timeline, old: &Debugger, chosen: Option<NodeId>) -> Continued {
        let mut new = Debugger::new(timeline);
        let bookmark = old.bookmark();
        let function = bookmark.function.as_ref().and_then(|name| new.function_named(name).ok()).or(new.function);
        (new.function, new.overlay, new.input) = (function, old.overlay, old.input.clone());
        new.move_to(new.find(&bookmark));
        new.function = new.faults().first().and_then(|fault| new.graph().function_of(fault.node)).or(function);
        // A compiler that is still writing its dumps has yet to come to the place.
        let is_lost =
            new.find_run(&bookmark).is_err() || new.function.map(|it| new.graph().name(it)) != bookmark.function;
        let is_unfinished = new.record().stop.is_some() || (new.imported().is_some() && is_lost);
        new.postponed = is_unfinished.then_some((new.position, bookmark));

        let change = Change::new(old, &new);
        let (mut breakpoints, mut warnings) = (old.breakpoints.clone(), Vec::new());
        for Breakpoint { number, trigger, condition, .. } in &mut breakpoints {
            if let Trigger::Line(line) = trigger {
                let lines = change.lines_for(line).0;
                if line.files(&new.record().source).next().is_none() {
                    warnings.push(format!("breakpoint {number} is at {line}, whose file is no longer included"));
                } else if lines.is_empty() {
                    warnings.push(format!("line {line} is gone, so breakpoint {number} is now on the next"));
                }
                line.number = lines.start;
            }
            if let Some(node) = trigger.node().filter(|&node| !change.keeps(node)) {
                let (was, is) = (old.describe(node), new.describe(node));
                warnings.push(format!("{node} now names another node: it was {was}, and is {is}"));
            }
            let functions = condition.iter().flat_map(Condition::functions);
            let gone = functions.filter(|name| new.function_named(name).is_err() && old.function_named(name).is_ok());
            warnings
                .extend(gone.map(|name| format!("breakpoint {number} tests for `{name}`, which is no longer defined")));
        }
        for breakpoint in &breakpoints {
            let is_gone = |name: &&str| new.record().lineup().is_some_and(|lineup| lineup.find_all(name).is_err());
            let warn =
                |name| format!("breakpoint {} names `{name}`, which the dumps no longer have", breakpoint.number);
            warnings.extend(breakpoint.passes().filter(is_gone).map(warn));
        }
        let chosen = chosen.and_then(|node| change.find_again(node));
        (new.breakpoints, new.breakpoints_made) = (breakpoints, old.breakpoints_made);
        new.take_over_program(old);
        Continued { debugger: new, chosen, warnings }
    }

    /// A record that ends early may not reach the user's place. Unless they have moved since, that is still wanted.
    fn bookmark(&self) -> Bookmark {
        if let Some((_, wanted)) = self.postponed.as_ref().filter(|(position, _)| *position == self.position) {
            return wanted.clone();
        }
        let (Position { run, at, step }, journal) = (self.position, self.journal());
        Bookmark {
            function: self.function.map(|function| self.graph().name(function)),
            run: self.trail().map_or_else(|| Landmark::Job(Job::of(journal, run)), Landmark::Trail),
            at,
            edits: step - journal.runs()[run].begin,
            lessons: self.position.lessons_before(journal) - Position::begin_of(journal, run).lessons_before(journal),
            is_last: self.position == Position::last(journal)
                && if self.imported().is_some() { !self.is_own(run) } else { self.record().stop.is_none() },
        }
    }

    /// The same pass on the current function, and as far into it. A pass that no longer runs gives way to the last
    /// before it that does.
    fn find(&self, bookmark: &Bookmark) -> Position {
        let journal = self.journal();
        if bookmark.is_last {
            return Position::last(journal);
        }
        let run = match self.find_run(bookmark) {
            Ok(run) => run,
            Err(earlier) => return Position::end_of(journal, earlier).max(self.first_state()),
        };
        let step = journal.runs()[run].begin + bookmark.edits;
        match bookmark.at {
            At::Start => Position::START,
            At::Begin => Position::begin_of(journal, run),
            At::Edit if step <= journal.runs()[run].end => Position::after_edit(journal, step),
            At::Lesson(_) => {
                let index = Position::begin_of(journal, run).lessons_before(journal) + bookmark.lessons;
                Position::of_lesson(journal, index).filter(|it| it.run == run).unwrap_or(Position::end_of(journal, run))
            }
            _ => Position::end_of(journal, run),
        }
    }

    fn find_run(&self, bookmark: &Bookmark) -> Result<usize, usize> {
        match &bookmark.run {
            Landmark::Job(job) => self.run_for(*job),
            Landmark::Trail(trail) => self.end_of_trail(trail),
        }
    }

    fn describe(&self, node: NodeId) -> String {
        let Some(pass) = self.maker(node) else { return "no node".to_owned() };
        let line = self.place(node).map_or(String::new(), |(line, _)| format!(" from line {line}"));
        format!("`{}`{line}, made by {pass}", self.graph().mnemonic(node))
    }

    fn maker(&self, node: NodeId) -> Option<&str> {
        Some(&self.journal().runs()[self.journal().run_at(self.journal().birth(node)?)].name)
    }

    /// The line on which a node's span starts, and the bytes from that line's start that it covers.
    fn place(&self, node: NodeId) -> Option<(FileLine, Range<u32>)> {
        let (source, span) = (&self.record().source, self.graph().span(node));
        let whole = source.file_at(span.start).line_span(source.line_of(span)?);
        Some((FileLine::at(source, span.start), span.start - whole.start..span.end.min(whole.end) - whole.start))
    }
}

/// Two records, and the lines in which their sources differ.
struct Change<'a> {
    old: &'a Debugger,
    new: &'a Debugger,
    /// For each file that both have, by its name in a `FileLine`.
    hunks: Map<Option<String>, Vec<Hunk>>,
}

impl<'a> Change<'a> {
    fn new(old: &'a Debugger, new: &'a Debugger) -> Self {
        let (before, after) = (&old.record().source, &new.record().source);
        let compare = |was: &Source| {
            let is = after.files().find(|file| file.path == was.path)?;
            let input = InternedInput::new(was.text.as_str(), is.text.as_str());
            Some((
                FileLine::at(before, was.span().start).file,
                Diff::compute(Algorithm::Histogram, &input).hunks().collect(),
            ))
        };
        Change { old, new, hunks: before.files().filter_map(compare).collect() }
    }

    /// The new lines that stand for an old one, and whether it was edited. Hunks count lines from 0.
    fn lines_for(&self, line: &FileLine) -> (Range<usize>, bool) {
        let (index, hunks) = (line.number as u32 - 1, self.hunks.get(&line.file).map_or(&[][..], Vec::as_slice));
        match hunks[..hunks.partition_point(|hunk| hunk.before.start <= index)].last() {
            Some(hunk) if hunk.before.contains(&index) => {
                (hunk.after.start as usize + 1..hunk.after.end as usize + 1, true)
            }
            above => {
                let moved = above.map_or(index, |hunk| index - hunk.before.end + hunk.after.end) as usize + 1;
                (moved..moved + 1, false)
            }
        }
    }

    fn keeps(&self, node: NodeId) -> bool {
        match (self.old.maker(node), self.new.maker(node)) {
            (Some(_), Some(_)) => self.is_same(node, node),
            (old, new) => old == new,
        }
    }

    /// The node that `node` has become: the one with its id, if that can be it.
    fn find_again(&self, node: NodeId) -> Option<NodeId> {
        let graph = self.new.graph();
        let all = (1..).map_while(|number| graph.node_numbered(number));
        let same = graph.node_numbered(node.number()).into_iter().chain(all).filter(|&it| self.is_same(node, it));
        let reads_alike = |&it: &NodeId| print::node(graph, it).text() == print::node(self.old.graph(), node).text();
        let mut same = same.peekable();
        let first = same.peek().copied();
        if self.new.imported().is_some() { same.find(reads_alike).or(first) } else { first }
    }

    /// The same pass made both, with the same opcode, from the same text. The numbers in names shift as ids do.
    fn is_same(&self, was: NodeId, is: NodeId) -> bool {
        let (old, new) = (self.old, self.new);
        let is_same_place = || match (old.place(was), new.place(is)) {
            (Some((old_line, old_bytes)), Some((new_line, new_bytes))) => {
                let (lines, is_edited) = self.lines_for(&old_line);
                old_line.file == new_line.file
                    && lines.contains(&new_line.number)
                    && (is_edited || old_bytes == new_bytes)
            }
            (old_place, new_place) => old_place == new_place,
        };
        let stem = |name: String| name.trim_end_matches(|it: char| it.is_ascii_digit() || it == '.').to_owned();
        if new.imported().is_some() {
            return self.is_same_line(was, is, is_same_place);
        }
        old.graph().op(was) == new.graph().op(is)
            && is_same_place()
            && old.maker(was) == new.maker(is)
            && stem(old.graph().name(was)) == stem(new.graph().name(is))
    }

    /// In dumps a number says little, so a line with no other name must read the same or come from the same source.
    fn is_same_line(&self, was: NodeId, is: NodeId, is_same_place: impl Fn() -> bool) -> bool {
        let (old, new) = (self.old.graph(), self.new.graph());
        let owner = |graph: &Graph, node| graph.function_of(node).map(|function| graph.name(function));
        let has_its_name = || old.has_name(was) && !is_number(&old.name(was)) && old.name(was) == new.name(is);
        let reads_alike = || print::node(old, was).text() == print::node(new, is).text();
        old.mnemonic(was) == new.mnemonic(is)
            && owner(old, was) == owner(new, is)
            && self.old.maker(was).map(without_number) == self.new.maker(is).map(without_number)
            && (has_its_name() || (self.old.place(was).is_some() && is_same_place()) || reads_alike())
    }
}
