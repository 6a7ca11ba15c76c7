//! `why`: a node's life, from the source that it came from to the register or instruction that it ends as.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Value as Json, json};

use super::diff::keeps_the_name;
use super::event::{self, Event};
use super::lineage::{Ancestry, origins};
use super::position::Position;
use super::rows::{Row, label, numbered};
use super::{Debugger, Reply};
use crate::arm::asm::{self, AsmLine};
use crate::ir::print::{self, Line, Tag};
use crate::ir::{Edit, NodeId, Note, NoteKind, RemarkKind, Role, Set, Step};
use crate::source::printable;

/// How far back and forth the story follows a line of replacements, and how many changes it tells of each node.
const MOST_GENERATIONS: usize = 12;
const MOST_CHANGES: usize = 8;

impl Debugger {
    pub(super) fn why(&mut self, node: NodeId) -> Reply {
        let opening = self.opening(node);
        self.timeline.seek(self.journal().last_step());
        let mut story = Story { debugger: self, rows: opening, events: Vec::new(), results: Vec::new() };
        story.tell(node);
        let Story { mut rows, events, results, .. } = story;
        self.quote_results(&mut rows, results);
        self.timeline.seek(self.position.step);
        Reply::rows(format!("why {node}"), rows).with("node", node.number()).with("events", events)
    }

    /// An inferred reason cannot say how a line has changed, so each is followed by the line as that pass left it.
    fn quote_results(&mut self, rows: &mut Vec<Row>, mut results: Vec<(usize, Step, NodeId)>) {
        // The graph stands at the end, and goes back through the record once.
        results.sort_by_key(|&(_, step, _)| Reverse(step));
        let quote = |(row, step, node): (usize, Step, NodeId)| {
            self.timeline.seek(self.journal().runs()[self.journal().run_at(step)].end);
            let mut line = Line::default();
            line.plain("      ").append(&print::node(self.graph(), node));
            (row, Row::Moment(line, step, node))
        };
        let quotations: BTreeMap<usize, Row> = results.into_iter().map(quote).collect();
        quotations.into_iter().rev().for_each(|(row, quotation)| rows.insert(row, quotation));
    }

    /// What the pass at the cursor says of the nodes, beside its edits.
    pub(super) fn list_remarks(&self) -> Reply {
        let (journal, run) = (self.journal(), self.position.run);
        let mut story = Story { debugger: self, rows: Vec::new(), events: Vec::new(), results: Vec::new() };
        journal.notes().iter().filter(|note| note.run == run).for_each(|note| story.note(note));
        let (Story { mut rows, events, .. }, pass) = (story, self.record().name_of(&journal.runs()[run]));
        if rows.is_empty() {
            rows.push(Row::text(Tag::Comment, format_args!("This run of {pass} makes no remark.")));
        }
        Reply::rows(format!("remarks of {pass}"), rows).with("events", events)
    }

    fn opening(&self, node: NodeId) -> Vec<Row> {
        let (graph, source) = (self.graph(), self.record().source.file_at(self.graph().span(node).start));
        let mut line = Row::Node(node).line(graph);
        if !graph.is_live(node) {
            line.push(Tag::Comment, if graph.is_born(node) { "  (erased by now)" } else { "  (not created yet)" });
        }
        let excerpt = source.line_of(graph.span(node)).map(|number| {
            let text: String = source.slice(source.line_span(number)).trim().chars().take(200).collect();
            Row::text(Tag::Comment, format_args!("{}:{number}: {}", source.name(), printable(&text.replace('\t', " "))))
        });
        std::iter::once(Row::Text(line)).chain(excerpt).collect()
    }
}

/// The debugger's graph stands at the end of the record while this is told.
struct Story<'d> {
    debugger: &'d Debugger,
    rows: Vec<Row>,
    events: Vec<Json>,
    /// Of dumps: each row before which to quote a node, as the pass of that step left it.
    results: Vec<(usize, Step, NodeId)>,
}

impl Story<'_> {
    fn tell(&mut self, node: NodeId) {
        let (graph, journal) = (self.debugger.graph(), self.debugger.journal());
        let birth = |node: NodeId| journal.birth(node).expect("the record creates every node");
        let ancestors = std::iter::successors(Some(node), |&node| origins(journal, node).first().copied());
        let ancestors: Vec<NodeId> = ancestors.skip(1).collect();
        if !ancestors.is_empty() {
            self.heading("Where it came from");
            for (generation, &ancestor) in ancestors.iter().enumerate().rev() {
                if generation < MOST_GENERATIONS || generation + 1 == ancestors.len() {
                    self.event(birth(ancestor));
                } else if generation == MOST_GENERATIONS {
                    self.omitted(ancestors.len() - MOST_GENERATIONS - 1);
                }
            }
        }
        self.heading("Who made it");
        self.event(birth(node));
        // What LLVM says it has done is said of what was there before.
        let (run, is_done) = (journal.run_at(birth(node)), NoteKind::Remark(RemarkKind::Passed));
        let remarks = journal.notes().iter().filter(|note| note.run == run && note.kind == is_done);
        remarks.filter(|note| origins(journal, node).contains(&note.node)).for_each(|note| self.note(note));

        self.heading("What became of it");
        let (mut current, mut since, rows_before) = (node, birth(node), self.rows.len());
        for generation in 1.. {
            let is_told = generation <= MOST_GENERATIONS;
            let death = self.debugger.lives().death(journal, current);
            if is_told || !matches!(death, Some((_, Some(_)))) {
                self.changes(current, since);
            } else if generation == MOST_GENERATIONS + 1 {
                self.rows.push(Row::text(Tag::Comment, "  … and so on, through more replacements"));
            }
            let Some((step, Some(heir))) = death else { break };
            (current, since) = (heir, step);
        }
        for written in graph.operands(current).filter(|operand| operand.role == Role::Write && graph.is_live(current)) {
            written.value.node().into_iter().for_each(|variable| self.changes(variable, birth(variable)));
        }
        if self.rows.len() == rows_before {
            self.rows.push(Row::text(Tag::Comment, "  No pass changes it."));
        }
        self.offspring(node);
        self.ending(node, current);
    }

    /// The nodes that were made from `node`, other than its heir, such as the phis of a slot.
    fn offspring(&mut self, node: NodeId) {
        let journal = self.debugger.journal();
        let heir = self.debugger.lives().death(journal, node).and_then(|(_, heir)| heir);
        let births = journal.births_after(journal.birth(node).unwrap_or(0)).iter();
        let children = births.filter(|&&(child, _)| Some(child) != heir && origins(journal, child).contains(&node));
        let steps: Vec<Step> = children.map(|&(_, step)| step).collect();
        if !steps.is_empty() {
            self.heading("What else was made from it");
        }
        steps.iter().take(MOST_CHANGES).for_each(|&step| self.event(step));
        if steps.len() > MOST_CHANGES {
            self.omitted(steps.len() - MOST_CHANGES);
        }
    }

    /// The rewrites after step `since` that edit `node`, and the notes of passes that left it alone.
    fn changes(&mut self, node: NodeId, since: Step) {
        let journal = self.debugger.journal();
        let mut steps: Vec<Step> = self.debugger.lives().edits(node).filter(|&step| step > since).collect();
        steps.retain(|&step| !keeps_the_name(self.debugger.graph(), journal.edit(step)));
        steps.dedup_by_key(|step| journal.rewrite_at(*step));
        steps.reverse();
        let mut notes = journal.notes().iter().filter(|note| note.node == node && note.step >= since).peekable();
        let mut said = Set::default();
        let omitted = MOST_CHANGES / 2..steps.len().saturating_sub(MOST_CHANGES / 2);
        for (index, step) in steps.into_iter().map(Some).chain([None]).enumerate() {
            while let Some(note) = notes.next_if(|note| step.is_none_or(|step| note.step < step)) {
                let (graph, record) = (self.debugger.graph(), self.debugger.record());
                let (pass, reason) =
                    (&*journal.runs()[note.run].name, print::reason(graph, &record.source, &note.reason));
                // A pass that runs again mostly says the same again.
                if !said.insert((pass, reason.text().to_owned())) {
                    continue;
                }
                self.note(note);
            }
            match step {
                Some(_) if omitted.contains(&index) && index == omitted.start => self.omitted(omitted.len()),
                Some(step) if !omitted.contains(&index) => self.event(step),
                _ => {}
            }
        }
    }

    fn note(&mut self, note: &Note) {
        let (graph, record) = (self.debugger.graph(), self.debugger.record());
        let (pass, reason) =
            (&*record.journal.runs()[note.run].name, print::reason(graph, &record.source, &note.reason));
        let location = event::location(graph, note.location);
        let mut event = json!({
            "step": note.step, "pass": pass, "edit": null, "node": note.node.number(),
            "reason": reason.text(), "location": location, "warning": note.kind == NoteKind::Warning,
        });
        if let Some(kind) = note.kind.remark() {
            event["remark"] = kind.into();
        }
        self.events.push(event);
        self.entry(note.step, pass, note.kind.verb(), note.node, &reason, &location);
    }

    fn event(&mut self, step: Step) {
        let (graph, record) = (self.debugger.graph(), self.debugger.record());
        let journal = &record.journal;
        let (position, edit) = (Position::after_edit(journal, step), journal.edit(step));
        let rewrite = &journal.rewrites()[journal.rewrite_at(step)];
        let verb = match edit {
            Edit::Create { .. } => "creates",
            Edit::Erase { .. } => "erases",
            Edit::Move { .. } => "moves",
            _ => "changes",
        };
        let (reason, location) = (event::reason(record, graph, rewrite), event::location(graph, rewrite.location));
        let head = self.rows.len();
        // Of hundreds of runs, the user needs to know which.
        let run = &journal.runs()[position.run];
        let pass = if record.imported.is_some() { record.name_of(run) } else { run.name.to_string() };
        self.entry(step, &pass, verb, edit.node(), &reason, &location);
        if let Row::Moment(line, ..) = &mut self.rows[head] {
            match *edit {
                Edit::Create { .. } => line.plain(" ").append(&event::origins(record, graph, rewrite)),
                Edit::Erase { heir: Some(heir), .. } => {
                    line.push(Tag::Comment, " in favour of ").append(&label(graph, heir))
                }
                _ => line,
            };
        }
        if record.imported.is_some() && !matches!(edit, Edit::Erase { .. } | Edit::Move { .. }) {
            self.results.push((self.rows.len(), step, edit.node()));
        }
        self.events.push(json!(Event::at(record, graph, position)));
    }

    fn entry(&mut self, step: Step, pass: &str, verb: &str, node: NodeId, reason: &Line, location: &str) {
        let (mut head, mut body) = (Line::default(), Line::default());
        head.push(Tag::Comment, format_args!("  step {step}: "))
            .push(Tag::Opcode, pass)
            .plain(format_args!(" {verb} "));
        head.append(&label(self.debugger.graph(), node));
        body.plain("      ").append(reason).push(Tag::Comment, format_args!("  ({location})"));
        self.rows.extend([head, body].map(|line| Row::Moment(line, step, node)));
    }

    /// The last of the line of `node`, which is `heir`, and the assembly that descends from either.
    fn ending(&mut self, node: NodeId, heir: NodeId) {
        let (graph, journal) = (self.debugger.graph(), self.debugger.journal());
        let record = self.debugger.record();
        if record.imported.is_some() {
            if graph.is_live(heir) {
                self.heading("How it ends");
                let mut indented = Line::default();
                indented.plain("  ").append(&Row::Node(heir).line(graph));
                self.rows.push(Row::Text(indented));
            }
            return;
        }
        if record.stop.is_some() || graph.function_of(node).is_some_and(|it| record.why_set_aside(it).is_some()) {
            return;
        }
        let ancestry = Ancestry::new(journal, journal.birth(node).unwrap_or(0));
        let descends =
            |made: &AsmLine| made.is_instruction && (made.node == heir || ancestry.roots(made.node).contains(&node));
        // Inlining takes descendants to other functions.
        let later = journal.births_after(journal.birth(node).unwrap_or(0)).iter().map(|&(made, _)| made);
        let family = [node, heir].into_iter().chain(later.filter(|&made| ancestry.roots(made).contains(&node)));
        let homes =
            family.filter(|&it| graph.is_live(it) && graph.op(it).is_instruction() && graph.parent(node).is_some());
        let functions: BTreeSet<NodeId> = homes.filter_map(|it| graph.function_of(it)).collect();
        let assembly = functions.into_iter().flat_map(|function| asm::function(graph, function)).filter(descends);
        let survivor = Some(heir).filter(|&heir| graph.is_live(heir) && !graph.op(heir).is_instruction());
        let lines: Vec<Line> = survivor
            .map(|it| Row::Node(it).line(graph))
            .into_iter()
            .chain(assembly.map(|made| numbered(graph, made.node, &made.line)))
            .collect();
        if !lines.is_empty() {
            self.heading("How it ends");
        }
        for line in lines.iter().take(MOST_GENERATIONS) {
            let mut indented = Line::default();
            indented.plain("  ").append(line);
            self.rows.push(Row::Text(indented));
        }
        if lines.len() > MOST_GENERATIONS {
            self.omitted(lines.len() - MOST_GENERATIONS);
        }
    }

    fn heading(&mut self, text: &str) {
        self.rows.push(Row::text(Tag::Keyword, text));
    }

    fn omitted(&mut self, count: usize) {
        self.rows.push(Row::text(Tag::Comment, format_args!("  … {count} more")));
    }
}
