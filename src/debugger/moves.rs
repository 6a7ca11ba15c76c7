//! The commands that move the cursor, and what they answer.

use serde_json::{Value as Json, json};

use super::breakpoint::Search;
use super::command::{Destination, Unit};
use super::event::{self, Event};
use super::position::{At, Direction, Position};
use super::rows::Row;
use super::symbols::column_of;
use super::{Debugger, Reply};
use crate::ir::print::{self, Line, Tag};
use crate::ir::{Op, PassRun};

impl Debugger {
    pub(super) fn move_by(&mut self, unit: Unit, direction: Direction, count: u32) -> Reply {
        let journal = self.journal();
        let last_run = &journal.runs()[Position::last(journal).run];
        let is_wanted = |run: &PassRun| {
            let is_ours = journal.runs().element_offset(run).is_some_and(|run| self.is_own(run));
            let ends_record = self.record().stop.is_some() && std::ptr::eq(run, last_run);
            let is_on_module = run.function.is_none() && run.row.is_some();
            let changes_ours = || match self.imported() {
                Some(_) => self.shows_a_change(run),
                None if is_on_module => self.tally(run) != [0; 3],
                None => run.end > run.begin,
            };
            ends_record || (is_ours && (unit == Unit::Pass || !run.is_sound || changes_ours()))
        };
        let moved = (0..count).try_fold(self.position, |from, _| {
            let to = match unit {
                Unit::Pass | Unit::ChangingPass => from.by_pass(journal, direction, is_wanted),
                Unit::Rewrite => from.by_rewrite(journal, direction),
                Unit::Edit => from.by_edit(journal, direction),
            };
            to.filter(|&to| to != from)
        });
        match moved {
            Some(position) => {
                self.move_to(position);
                self.arrival(None)
            }
            None => self.run_out(direction),
        }
    }

    pub(super) fn resume(&mut self, direction: Direction) -> Reply {
        let record = self.timeline.record.clone();
        let mut position = Some(self.position).filter(|_| self.breakpoints.iter().any(|it| it.is_enabled));
        let mut search = Search::new(&record, &self.breakpoints);
        while let Some(here) = position.and_then(|from| from.by_event(&record.journal, direction)) {
            self.timeline.seek(here.step);
            if let Some(hit) = self.breakpoints.iter().find(|it| it.is_hit(&record, self.graph(), here, &mut search)) {
                let (number, watched, status) =
                    (hit.number, hit.trigger.node(), format!("breakpoint {}: {hit}", hit.number));
                self.move_to(here);
                let edited = (here.at == At::Edit).then(|| record.journal.edit(here.step).node());
                return Reply { focus: watched.or(edited), ..self.arrival(Some(status)) }.with("breakpoint", number);
            }
            position = Some(here);
        }
        self.run_out(direction)
    }

    /// The current function stays as it is, though the last pass may have run on another.
    fn run_out(&mut self, direction: Direction) -> Reply {
        let function = self.function;
        self.move_to(Position::limit(self.journal(), direction));
        if self.record().stop.is_none() {
            self.function = function;
        }
        let end = if direction == Direction::Forwards { "end" } else { "start" };
        self.arrival(Some(format!("this is the {end} of the record")))
    }

    pub(super) fn goto(&mut self, destination: Destination) -> Result<Reply, String> {
        let journal = self.journal();
        let run = |number: usize| {
            let count = journal.runs().len();
            (1..=count)
                .contains(&number)
                .then(|| number - 1)
                .ok_or(format!("there is no run {number}: the last is {count}"))
        };
        let (position, focus) = match destination {
            Destination::BeginOfRun(number) => (Position::begin_of(journal, run(number)?), None),
            Destination::EndOfRun(number) => (Position::end_of(journal, run(number)?), None),
            Destination::Lesson(number) => {
                let lesson = number.checked_sub(1).and_then(|index| Position::of_lesson(journal, index));
                (lesson.ok_or_else(|| format!("there is no lesson {number} in this record"))?, None)
            }
            Destination::End => return Ok(self.run_out(Direction::Forwards)),
            Destination::Step(step) if step <= journal.last_step() => (Position::after_edit(journal, step), None),
            Destination::Step(step) => {
                return Err(format!("there is no step {step}: the last is {}", journal.last_step()));
            }
            Destination::Creation(name) => {
                let node = self.node_called(&name)?;
                (Position::after_edit(journal, journal.birth(node).ok_or_else(|| self.no_such(node))?), Some(node))
            }
            Destination::Erasure(name) => {
                let node = self.node_called(&name)?;
                let death = self.lives().death(journal, node);
                (Position::after_edit(journal, death.ok_or_else(|| format!("{node} is never erased"))?.0), Some(node))
            }
            Destination::BeginOfPass(name) => (Position::begin_of(journal, self.reached_run(&name)?), None),
            Destination::EndOfPass(name) => (Position::end_of(journal, self.reached_run(&name)?), None),
            Destination::EndOfMiddleEnd => (Position::end_of(journal, self.last_run_of_middle_end()), None),
        };
        self.move_to(position);
        Ok(Reply { focus, ..self.arrival(None) })
    }

    fn reached_run(&self, name: &str) -> Result<usize, String> {
        let why_not = || match self.function.and_then(|function| self.lives().death(self.journal(), function)) {
            Some(_) => format!("this function is erased before `{name}` can run on it; `function` chooses another"),
            None => format!("the record ends before `{name}` runs on this function"),
        };
        self.run_called(name)?.ok_or_else(why_not)
    }

    /// Says where the cursor stands.
    pub(super) fn arrival(&self, status: Option<String>) -> Reply {
        let (graph, record, position) = (self.graph(), self.record(), self.position);
        let journal = &record.journal;
        let mut rows: Vec<Row> = status.iter().map(|status| Row::text(Tag::Plain, status)).collect();
        let mut head = Line::default();
        head.plain(format_args!("step {}: ", position.step)).append(&self.describe_pass());
        if let Some(rewrite) = position.rewrite(journal) {
            let edit = journal.edit(position.step);
            head.plain(format_args!(": {} ", edit.word())).link(Tag::Id, edit.node(), edit.node());
            head.plain(" ").append(&print::node(graph, edit.node()));
            let (mut why, mut place) = (Line::default(), Line::default());
            why.plain("  why: ").append(&event::reason(record, graph, rewrite));
            place
                .plain(format_args!("  at {} ", event::location(graph, rewrite.location)))
                .append(&event::origins(record, graph, rewrite));
            rows.extend([head, why, place].map(Row::Text));
        } else {
            self.taught().into_iter().for_each(|taught| _ = head.plain(": ").append(&taught.sentence));
            rows.push(Row::Text(head));
        }
        let Json::Object(fields) = json!(Event::at(record, graph, position)) else {
            unreachable!("an event is an object")
        };
        Reply { rows, status, fields, ..Reply::default() }.with("breakpoint", Json::Null)
    }

    /// Whether the cursor is at the end of the record, in a pass that the current function never has.
    pub fn is_past_function(&self) -> bool {
        let (journal, run) = (self.journal(), self.position.run);
        self.position == Position::last(journal)
            && self.record().stop.is_none()
            && !self.is_own(run)
            && (self.imported().is_some() || self.run_of(journal.runs()[run].row).is_none())
    }

    /// The pass at the cursor in a few words, such as "the end of gvn on @gcd".
    pub fn describe_pass(&self) -> Line {
        let (journal, mut line) = (self.journal(), Line::default());
        if self.position == Position::last(journal) && !self.is_own(self.position.run) {
            line.plain("the end of the record");
            return line;
        }
        line.plain(match self.position.at {
            At::Start if self.imported().is_some() => "before the first dump",
            At::Start => "before the front end",
            At::Begin => "the start of ",
            At::Edit | At::Lesson(_) => "",
            At::End => "the end of ",
        });
        if let Some(run) = self.position.pass(journal) {
            line.push(Tag::Opcode, self.record().name_of(run));
        }
        if let Some(function) = self.position.function(journal) {
            line.plain(" on ").append(&print::value(self.graph(), function));
        }
        line
    }

    /// Whether the diff of `run` can have a row: it edits the current function, or a global.
    pub fn shows_a_change(&self, run: &PassRun) -> bool {
        let (journal, graph) = (self.journal(), self.graph());
        let mut rewrites = journal.rewrites()[journal.rewrites_of(run)].iter();
        rewrites.any(|it| it.function == self.function || graph.op(journal.edit(it.end).node()) == Op::Global)
    }

    /// How many nodes of the current function `run` creates and erases, and how many other edits it makes.
    pub fn tally(&self, run: &PassRun) -> [usize; 3] {
        let journal = self.journal();
        let rewrites = journal.rewrites()[journal.rewrites_of(run)].iter().filter(|it| it.function == self.function);
        rewrites.flat_map(|rewrite| rewrite.begin + 1..=rewrite.end).fold([0; 3], |mut tally, step| {
            tally[column_of(journal.edit(step))] += 1;
            tally
        })
    }
}
