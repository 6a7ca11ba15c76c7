//! Plays a record once, and keeps what each pass changed in each function's listing. `viewer.js` reads the result.
//!
//! A listing is a linked list of rows, so a pass costs only the rows whose text or predecessor it changes.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;

use super::tables::{Tables, is_small};
use crate::debugger::{Partial, Position, Taught, Timeline, event};
use crate::ir::{Edit, Graph, Map, NodeId, Op, Step, print};
use crate::pipeline::Record;
use crate::source::{Diagnostic, printable};

#[derive(Serialize)]
pub struct History {
    #[serde(flatten)]
    tables: Tables,
    units: Vec<Unit>,
    /// The unit to open at, and the index among its passes.
    start: (usize, usize),
    /// Why the record ends early, or a function is set aside.
    errors: String,
}

/// A function, or the module's globals and declarations.
#[derive(Serialize)]
struct Unit {
    name: String,
    passes: Vec<Pass>,
    #[serde(skip)]
    function: Option<NodeId>,
    /// As the last of `passes` leaves it.
    #[serde(skip)]
    listing: Map<u32, Row>,
}

/// A node, the one above it or 0, its line, its kind, and the variables that it assigns.
#[derive(Clone, PartialEq, Serialize)]
struct Row(u32, u32, usize, Kind, Vec<u32>);

#[derive(Clone, Copy, PartialEq, Serialize)]
enum Kind {
    #[serde(rename = "s")]
    Symbol,
    #[serde(rename = "b")]
    Block,
    #[serde(rename = "i")]
    Instruction,
}

/// Its name, the step at which it ends, a remark, and what it did, if anything.
#[derive(Serialize)]
struct Pass(usize, Step, Option<usize>, Option<Work>);

#[derive(Default, Serialize)]
struct Work {
    edits: usize,
    /// Those that are new, or not as they were.
    rows: Vec<Row>,
    gone: BTreeSet<u32>,
    moved: BTreeSet<u32>,
    /// The reason, the place in the pass, and the nodes edited.
    rewrites: Vec<(usize, usize, BTreeSet<u32>)>,
    /// Likewise for what it said of a node that it did not edit.
    notes: Vec<(usize, usize, [u32; 1])>,
    /// Likewise for each step of its algorithm that edits nothing, but first how many rewrites come before it.
    lessons: Vec<(usize, usize, usize, [u32; 1])>,
    cfg: Option<usize>,
}

impl History {
    pub fn new(timeline: &mut Timeline, only: Option<NodeId>, start: Option<(NodeId, usize)>) -> History {
        let (record, graph) = (timeline.record.clone(), timeline.graph());
        let defined = graph.functions_ever_defined();
        let chosen = defined.iter().copied().filter(|&it| only.is_none_or(|only| it == only)).map(Some);
        let units: Vec<Unit> = chosen.chain(only.is_none().then_some(None)).map(|it| Unit::new(graph, it)).collect();
        let indices: Map<Option<NodeId>, usize> = units.iter().map(|unit| unit.function).zip(0..).collect();
        let unit_of = |graph: &Graph, node: NodeId| {
            indices.get(&graph.function_of(node).filter(|it| defined.binary_search(it).is_ok())).copied()
        };
        let errors = Diagnostic::render_all(&record.errors(), Some(&record.source));
        let mut history = History { tables: Tables::default(), units, start: (0, 0), errors };
        history.tables.add_lives(timeline, only);

        timeline.seek(0);
        for (run, subjects) in subjects(&record, &indices).into_iter().enumerate() {
            let mut works = history.play(timeline, run, unit_of);
            // A pass that leaves a unit alone is listed only while that has code.
            let idle = subjects.into_iter().filter(|&unit| !history.units[unit].listing.is_empty());
            for unit in idle.chain(works.keys().copied()).collect::<BTreeSet<usize>>() {
                if start.is_some_and(|(function, at)| history.units[unit].function == Some(function) && run <= at) {
                    history.start = (unit, history.units[unit].passes.len());
                }
                history.add_pass(timeline, unit, run, works.remove(&unit));
            }
        }
        // The globals come last, and most small programs have none.
        history.units.pop_if(|unit| unit.passes.is_empty());
        history
    }

    /// Moves through `run`, and gives what it does to each unit, but for the rows.
    fn play(
        &mut self,
        timeline: &mut Timeline,
        run: usize,
        unit_of: impl Fn(&Graph, NodeId) -> Option<usize>,
    ) -> BTreeMap<usize, Work> {
        let (record, tables) = (timeline.record.clone(), &mut self.tables);
        let (journal, mut works) = (&record.journal, BTreeMap::<usize, Work>::new());
        let rewrites = &journal.rewrites()[journal.rewrites_of(&journal.runs()[run])];
        let first = journal.lessons().partition_point(|lesson| lesson.run < run);
        for (lesson, index) in journal.lessons()[first..].iter().take_while(|lesson| lesson.run == run).zip(first..) {
            timeline.seek(lesson.step);
            let graph = timeline.graph();
            let is_wanted = |_: &usize| graph.function_of(lesson.node).is_some_and(|it| is_small(graph, it));
            let Some(unit) = unit_of(graph, lesson.node).filter(is_wanted) else { continue };
            let Some(taught) = Position::of_lesson(journal, index).and_then(|at| Taught::at(journal, graph, at)) else {
                continue;
            };
            let before = rewrites.partition_point(|rewrite| rewrite.end <= lesson.step);
            let (line, place) =
                (tables.line(&taught.sentence), tables.strings.add(event::location(graph, lesson.location)));
            works.entry(unit).or_default().lessons.push((before, line, place, [lesson.node.number()]));
        }
        for rewrite in rewrites {
            timeline.seek(rewrite.end);
            let (graph, mut edited) = (timeline.graph(), BTreeMap::<usize, BTreeSet<u32>>::new());
            for edit in (rewrite.begin + 1..=rewrite.end).map(|step| journal.edit(step)) {
                let Some(unit) = unit_of(graph, edit.node()) else { continue };
                let work = works.entry(unit).or_default();
                work.edits += 1;
                work.moved.extend(matches!(edit, Edit::Move { .. }).then_some(edit.node().number()));
                edited.entry(unit).or_default().insert(edit.node().number());
            }
            for (unit, nodes) in edited {
                let reason = tables.line(&event::reason(&record, graph, rewrite));
                let place = tables.strings.add(event::location(graph, rewrite.location));
                works.entry(unit).or_default().rewrites.push((reason, place, nodes));
            }
        }
        timeline.seek(journal.runs()[run].end);
        let (graph, first) = (timeline.graph(), journal.notes().partition_point(|note| note.run < run));
        for note in journal.notes()[first..].iter().take_while(|note| note.run == run) {
            let Some(unit) = unit_of(graph, note.node) else { continue };
            let mut line = print::Line::default();
            line.plain(format_args!("{} ", note.kind.verb())).append(&print::value(graph, note.node)).plain(": ");
            line.append(&print::reason(graph, &record.source, &note.reason));
            let place = tables.strings.add(event::location(graph, note.location));
            works.entry(unit).or_default().notes.push((tables.line(&line), place, [note.node.number()]));
        }
        works
    }

    /// `timeline` stands at the end of `run`.
    fn add_pass(&mut self, timeline: &Timeline, unit: usize, run: usize, mut work: Option<Work>) {
        let (record, graph, tables, unit) =
            (&timeline.record, timeline.graph(), &mut self.tables, &mut self.units[unit]);
        let pass = &record.journal.runs()[run];
        if let Some(work) = work.as_mut().filter(|work| work.edits > 0) {
            unit.relist(graph, record.imported.is_some(), tables, work);
            work.cfg = unit.function.and_then(|function| tables.cfg(graph, function));
        }
        let mut name = printable(&record.name_of(pass)).into_owned();
        if let Some(other) = pass.function.filter(|&it| Some(it) != unit.function) {
            name += &format!(" on {}", print::value(graph, other));
        }
        let gap = record.imported.as_ref().zip(unit.function).and_then(|(it, function)| it.gap(function, run));
        let remark = match Partial::of(gap) {
            _ if unit.function.is_some_and(|function| graph.is_erased(function)) => Some("the function is erased"),
            Some(partial) => Some(partial.sentence()),
            None if pass.is_skipped => Some("skipped"),
            None if pass.is_inferred => Some("inferred from dumps"),
            None => (!pass.is_sound).then_some("the pass was cut short, or left a fault"),
        };
        let remark = remark.map(|remark| tables.strings.add(remark.to_owned()));
        unit.passes.push(Pass(tables.strings.add(name), pass.end, remark, work));
    }
}

/// For each run, the units that it is on.
fn subjects(record: &Record, indices: &Map<Option<NodeId>, usize>) -> Vec<Vec<usize>> {
    let runs = record.journal.runs();
    let Some(lineup) = record.lineup() else {
        let units = |function: Option<NodeId>| match function {
            None => (0..indices.len()).collect(),
            Some(_) => indices.get(&function).copied().into_iter().collect(),
        };
        return runs.iter().map(|run| units(run.function)).collect();
    };
    let mut subjects = vec![Vec::new(); runs.len()];
    for (&function, &unit) in indices {
        lineup.runs_on(function).into_iter().for_each(|run| subjects[run].push(unit));
    }
    subjects
}

impl Unit {
    fn new(graph: &Graph, function: Option<NodeId>) -> Unit {
        let name = function.map_or("(globals)".to_owned(), |it| format!("@{}", printable(&graph.name(it))));
        Unit { name, passes: Vec::new(), function, listing: Map::default() }
    }

    /// Brings `listing` up to date, and tells `work` the difference. Every row is printed again, since an edit to a
    /// variable, such as giving it a register, changes the rows that name it.
    fn relist(&mut self, graph: &Graph, is_imported: bool, tables: &mut Tables, work: &mut Work) {
        let nodes: Vec<NodeId> = match self.function {
            Some(function) if graph.is_live(function) => print::rows(graph, function).collect(),
            Some(_) => Vec::new(),
            None => graph.globals().chain(graph.functions().filter(|&it| graph.entry(it).is_none())).collect(),
        };
        let (mut former, mut above) = (std::mem::take(&mut self.listing), 0);
        for node in nodes {
            let kind = match graph.op(node) {
                Op::Function | Op::Global => Kind::Symbol,
                Op::Block => Kind::Block,
                _ => Kind::Instruction,
            };
            // As on the screen, long initialisers and debug locations are left out.
            let print = if is_imported || kind == Kind::Symbol { print::node } else { print::node_in_full };
            let assigned = graph.operands(node).filter(|it| it.role.writes()).filter_map(|it| it.value.node());
            let line = tables.line(&print(graph, node));
            let row = Row(node.number(), above, line, kind, assigned.map(NodeId::number).collect());
            if former.remove(&node.number()).as_ref() != Some(&row) {
                work.rows.push(row.clone());
            }
            self.listing.insert(node.number(), row);
            above = node.number();
        }
        work.gone = former.into_keys().collect();
    }
}
