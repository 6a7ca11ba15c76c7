//! Puts the cursor where a verdict points, and words the verdict.

use serde_json::{Value as Json, json};

use super::{Conclusion, Culprit, Difference, Progress, Request, Suspects, Verdict, bisect};
use crate::debugger::rows::{self, Row};
use crate::debugger::{Debugger, Position, Reply, event};
use crate::interp::{Doubt, DoubtKind, Flaw};
use crate::ir::print::{self, Line, Tag};
use crate::ir::{Control, NodeId, NoteKind};
use crate::pipeline::Record;
use crate::source::{Diagnostic, Span};

pub(super) const MOST_NODES: usize = 8;
const MOST_WARNINGS: usize = 4;
const LONGEST_EXCERPT: usize = 100;

impl Debugger {
    /// The command `bisect`, for whoever can wait for it.
    pub(in crate::debugger) fn bisect(&mut self, input: &str) -> Result<Reply, String> {
        self.choose_input(input)?;
        let bytes = self.input().bytes.clone();
        let conclusion = self.find_fault(Request::new(&bytes, &Control::default()));
        self.show_verdict(&conclusion).map_err(|error| error.message)
    }

    pub fn find_fault(&mut self, request: Request) -> Conclusion {
        let conclusion = bisect(&mut self.timeline, request);
        self.timeline.seek(self.position.step);
        conclusion
    }

    /// Fails if the program could not be run.
    pub fn show_verdict(&mut self, conclusion: &Conclusion) -> Result<Reply, Diagnostic> {
        let lacks_input = conclusion.has_asked_for_input && self.input().name.is_none();
        let (word, mut headline, mut reply) = match &conclusion.verdict {
            &Verdict::Same { tried, changes } => {
                let extent = match tried == changes {
                    true => format!("after each of the {changes} runs of passes that edit it"),
                    false => format!("at the end, and after {tried} of the {changes} runs of passes that edit it"),
                };
                let reply = Reply::default().with("tried", tried).with("changes", changes);
                ("same", format!("The program behaves the same {extent}."), reply)
            }
            Verdict::SameSoFar(reach) => {
                let (headline, reply) = self.show_reach(reach);
                ("same", headline, reply)
            }
            Verdict::Differs(culprit) => {
                let deed = match culprit.how {
                    Difference::Broken(_) => "breaks the program",
                    _ => "changes what the program does",
                };
                ("differs", format!("{} {deed}.", culprit_name(self, culprit, "One")), self.show_culprit(culprit))
            }
            Verdict::Undefined(flaw) => {
                ("undefined", "No verdict: the program has undefined behaviour.".to_owned(), self.show_flaw(flaw))
            }
            Verdict::Faults(flaw) => (
                "faults",
                "No verdict: the program does not run to its end, even before any pass.".to_owned(),
                self.show_flaw(flaw),
            ),
            Verdict::Excused(doubt, culprit) => self.show_excuse(doubt, culprit),
            Verdict::OutOfFuel(place) => {
                let headline = "No verdict: the program is out of fuel before any pass has run.";
                let running = place.map(|node| Flaw::at(self.graph(), node, "it was still running here"));
                ("out-of-fuel", headline.to_owned(), running.map_or_else(Reply::default, |it| self.show_flaw(&it)))
            }
            Verdict::Unsupported(why) if lacks_input => {
                let message =
                    format!("{}; the program also tried to read input, and no --input was given", why.message);
                return Err(Diagnostic { message, ..why.clone() });
            }
            Verdict::Unsupported(why) => return Err(why.clone()),
            Verdict::Cancelled => return Err(Diagnostic::new("the search was cancelled")),
        };
        // A difference stands, whatever input showed it. Any other verdict may come only of the lack.
        if lacks_input && !matches!(conclusion.verdict, Verdict::Differs(_)) {
            headline += " But it tried to read input, and none was given.";
            let remedy = "empty, so the verdict says little: add `--input FILE`, or in the debugger `:input FILE`";
            reply.rows.insert(0, entry("input", remedy));
        }
        reply.rows.insert(0, Row::text(Tag::Plain, &headline));
        reply.title = (reply.rows.len() > 1).then(|| "bisect".to_owned());
        Ok(Reply { status: Some(headline), ..reply }.with("verdict", word).with("lacks_input", lacks_input))
    }

    fn show_excuse(&mut self, doubt: &Doubt, culprit: &Culprit) -> (&'static str, String, Reply) {
        let (word, reason) = match doubt.kind {
            DoubtKind::Overflow => ("undefined", "the program has undefined behaviour, and a pass relied on that"),
            DoubtKind::Open => ("undefined", "the program has undefined behaviour, and a pass may have relied on that"),
            DoubtKind::Latitude => {
                ("undefined", "the program allows several results, and a pass may have chosen another")
            }
            DoubtKind::Layout => ("addresses", "what the program does depends on how memory is laid out"),
        };
        let shown = self.show_culprit(culprit).fields;
        let mut reply = self.show_flaw(&doubt.flaw).with("shown_by", shown);
        let place = format!("{}, at step {}", culprit_name(self, culprit, "one"), culprit.step);
        reply.rows.extend([entry("shown by", place), entry("how", &culprit.how)]);
        (word, format!("No verdict: {reason}."), reply)
    }

    fn show_flaw(&mut self, flaw: &Flaw) -> Reply {
        let birth = self.journal().birth(flaw.node).expect("the record creates every node");
        self.move_to(Position::end_of(self.journal(), self.journal().run_at(birth)));
        self.choose_function(self.graph().function_of(flaw.node));
        let (graph, source) = (self.graph(), &self.record().source);
        let mut rows = vec![entry("what", &flaw.what.message)];
        rows.extend(self.excerpt("source", flaw.what.span));
        rows.push(self.node_entry("node", flaw.node));
        if let Some(related) = flaw.related.as_ref().filter(|it| !it.span.is_none()) {
            rows.push(entry("note", &related.message));
            rows.extend(self.excerpt("", related.span));
        }
        let related = flaw.related.as_ref().map(|it| json!({ "message": it.message, "line": source.line_of(it.span) }));
        Reply { rows, focus: Some(flaw.node), fields: self.arrival(None).fields, ..Reply::default() }
            .with("function", graph.function_of(flaw.node).map(|function| graph.name(function)))
            .with("node", flaw.node.number())
            .with("op", graph.op(flaw.node).name())
            .with("line", source.line_of(flaw.what.span))
            .with("message", &flaw.what.message)
            .with("related", related)
    }

    fn show_culprit(&mut self, culprit: &Culprit) -> Reply {
        self.move_to(match culprit.rewrite {
            Some(_) => Position::after_edit(self.journal(), culprit.step),
            None => Position::end_of(self.journal(), culprit.run),
        });
        if self.record().imported.is_some() {
            let edited =
                (self.journal().runs()[culprit.run].begin + 1..=culprit.step).map(|it| self.journal().edit(it).node());
            let nodes = self.faults().first().map(|fault| fault.node).into_iter().chain(edited);
            let mut functions = nodes.filter_map(|node| self.graph().function_of(node));
            let function = culprit.function.or(functions.find(|it| self.functions.contains(it)));
            self.choose_function(function);
        }
        let (graph, record, journal) = (self.graph(), self.record(), self.journal());
        let mut reply = Reply { fields: self.arrival(None).fields, ..Reply::default() };
        reply.rows.push(entry("how", &culprit.how));
        let (all, mut nodes) = (journal.rewrites_of(&journal.runs()[culprit.run]), indexmap::IndexSet::new());
        if let Some((index, rewrite)) = culprit.rewrite.map(|index| (index, &journal.rewrites()[index])) {
            let mut line = heading("rewrite");
            line.plain(format_args!("{} of {}, at step {}: ", index - all.start + 1, all.len(), culprit.step));
            line.append(&event::reason(record, graph, rewrite));
            reply.rows.push(Row::Text(line));
            nodes.extend((rewrite.begin + 1..=rewrite.end).map(|step| journal.edit(step).node()));
            let headings = std::iter::once("nodes").chain(std::iter::repeat(""));
            reply.rows.extend(headings.zip(&nodes).take(MOST_NODES).map(|(it, &node)| self.node_entry(it, node)));
            reply.rows.extend(
                (nodes.len() > MOST_NODES).then(|| entry("", format!("and {} more", nodes.len() - MOST_NODES))),
            );
            reply.rows.extend(self.excerpt("source", rewrite.span));
            reply.rows.push(entry("made at", event::location(graph, rewrite.location)));
            reply = reply.with("line", record.source.line_of(rewrite.span));
        } else if record.imported.is_none() && !matches!(culprit.how, Difference::Broken(_)) {
            reply.rows.push(entry(
                "rewrite",
                format!("one of its {}; the program can be run only after them all", all.len()),
            ));
        }

        let warnings = journal.notes().iter().filter(|note| note.run == culprit.run && note.kind == NoteKind::Warning);
        let mut worded = Vec::new();
        for note in warnings.clone().take(MOST_WARNINGS) {
            let (mut line, reason) = (heading("warning"), print::reason(graph, &record.source, &note.reason));
            line.append(&rows::label(graph, note.node)).plain(": ").append(&reason);
            reply.rows.push(Row::Text(line));
            worded.push(json!({ "node": note.node.number(), "reason": reason.to_string() }));
        }
        if !culprit.is_first {
            let caveat =
                "the checkpoint before is right, but not all earlier ones were run: a masked fault may precede it";
            reply.rows.push(entry("note", caveat));
        }
        let is_live = |node: &NodeId| graph.is_live(*node);
        reply.focus =
            warnings.map(|note| note.node).chain(nodes.iter().copied()).find(is_live).or(nodes.first().copied());
        let reply = reply
            .with("nodes", nodes.iter().map(|node| node.number()).collect::<Vec<_>>())
            .with("difference", describe(&culprit.how))
            .with("warnings", worded)
            .with("first", culprit.is_first);
        match &record.imported {
            Some(imported) => self.show_dump(imported, culprit, reply),
            None => reply,
        }
    }

    fn node_entry(&self, name: &str, node: NodeId) -> Row {
        self.remarked_entry(name, node, (!self.graph().is_live(node)).then_some("erased"))
    }

    pub(super) fn remarked_entry(&self, name: &str, node: NodeId, remark: Option<&str>) -> Row {
        let mut line = heading(name);
        line.link(Tag::Id, node, node).plain(" ").append(&print::node(self.graph(), node));
        if let Some(remark) = remark {
            line.push(Tag::Comment, format_args!("  ({remark})"));
        }
        Row::Text(line)
    }

    fn excerpt(&self, name: &str, span: Span) -> Option<Row> {
        let file = (!span.is_none()).then(|| self.record().source.file_at(span.start))?;
        let number = file.line_at(span.start);
        let text = file.slice(file.line_span(number)).trim();
        let shown: String = text.chars().take(LONGEST_EXCERPT).collect();
        let dots = if shown.len() < text.len() { "..." } else { "" };
        Some(entry(name, format_args!("{}:{number}: {shown}{dots}", file.name())))
    }
}

impl Progress {
    pub fn describe(self, record: &Record) -> String {
        format!("run {} of the program, after {}", self.trials + 1, record.name_of(&record.journal.runs()[self.run]))
    }
}

/// A sentence starts with `one` if several share the blame.
fn culprit_name(debugger: &Debugger, culprit: &Culprit, one: &str) -> String {
    let last = run_name(debugger, culprit.run);
    culprit.suspects.as_ref().map_or(last.clone(), |Suspects { runs, .. }| {
        format!("{one} of the {} passes from {} to {last}", runs.len() + 1, run_name(debugger, runs[0]))
    })
}

/// As in `gvn:2 on @main`.
pub(super) fn run_name(debugger: &Debugger, run: usize) -> String {
    let run = &debugger.journal().runs()[run];
    let function = run.function.map(|function| format!(" on {}", print::value(debugger.graph(), function)));
    debugger.record().name_of(run) + &function.unwrap_or_default()
}

fn heading(name: &str) -> Line {
    let mut line = Line::default();
    line.push(Tag::Comment, format_args!("  {name:10}"));
    line
}

pub(super) fn entry(name: &str, text: impl std::fmt::Display) -> Row {
    let mut line = heading(name);
    line.plain(text);
    Row::Text(line)
}

fn describe(how: &Difference) -> Json {
    let (kind, message) = (how.word(), how.to_string());
    match how {
        Difference::Output { line, expected, actual } => {
            json!({ "kind": kind, "message": message, "line": line, "expected": expected, "actual": actual })
        }
        Difference::Status { expected, actual } => {
            json!({ "kind": kind, "message": message, "expected": expected, "actual": actual })
        }
        Difference::Call { call, expected, actual } => {
            json!({ "kind": kind, "message": message, "call": call, "expected": expected, "actual": actual })
        }
        _ => json!({ "kind": kind, "message": message }),
    }
}
