//! What there is to say of a run: as a command's answer, as a pane, and beside the IR and the CFG.

use serde_json::{Map as Fields, Value as Json, json};

use super::{Execution, Pause, call};
use crate::analysis::Cfg;
use crate::debugger::rows::Row;
use crate::debugger::{Debugger, Reply};
use crate::draw::layout::Sketch;
use crate::interp::stepper::{Activation, Ending};
use crate::ir::print::{self, Line, Tag};
use crate::ir::{NodeId, Op};
use crate::source::FileLine;

impl Debugger {
    /// The answer to a command that moves the program.
    pub(super) fn report_stop(&self) -> Reply {
        let execution = self.execution().expect("a program is running");
        let mut rows = vec![Row::Text(self.run_status(execution))];
        rows.extend(self.basis_notice().map(|notice| Row::text(Tag::Comment, notice)));
        if let Some(node) = execution.instruction().filter(|_| !execution.is_over()) {
            rows.push(Row::Node(node));
        }
        if execution.state.ending.is_some() {
            rows.extend(execution.output_rows());
        }
        Reply { rows, fields: self.run_fields(execution), ..Reply::default() }
    }

    /// `print run` and `print output`.
    pub(in crate::debugger) fn print_run(&self, is_output_only: bool) -> Result<Reply, String> {
        let execution = self.execution().ok_or("no program is running; `start` starts one")?;
        let mut rows = Vec::new();
        if !is_output_only {
            rows.push(Row::Text(self.run_status(execution)));
            rows.extend(self.run_details(execution, 80, usize::MAX));
            rows.push(Row::text(Tag::Keyword, "output"));
        }
        rows.extend(execution.output_rows());
        Ok(Reply { fields: self.run_fields(execution), ..Reply::rows(String::new(), rows) })
    }

    /// How the current function is called, as in `gcd(i32 %m, i32 %n)`. In dumps, which are words, it has no type.
    pub fn prototype(&self) -> Option<String> {
        self.function.filter(|_| self.imported().is_none()).map(|function| call::prototype(self.graph(), function))
    }

    /// That what runs is not quite what the cursor shows, if so.
    pub fn basis_notice(&self) -> Option<String> {
        let execution = self.execution().filter(|it| it.obstacle.is_none() && it.basis != self.position.step)?;
        Some(format!("this runs the code as at edit {}, the last checkpoint", execution.basis))
    }

    /// One sentence on where the program stands, or how it ended.
    pub fn run_status(&self, execution: &Execution) -> Line {
        let (state, mut line) = (&execution.state, Line::default());
        if let Some(why_not) = &execution.obstacle {
            line.push(Tag::Fault, why_not);
            return line;
        }
        match (&state.ending, execution.pause) {
            (Some(Ending::Returned(Some(value))), _) => line.plain("returned ").append(value),
            (Some(Ending::Returned(None)), _) => line.plain("returned"),
            (Some(Ending::Exited(status)), _) => line.plain("exited with status ").push(Tag::Constant, status),
            (Some(Ending::Fault(why)), _) => line.push(Tag::Fault, format_args!("✗ fault: {why},")),
            (Some(Ending::Unsupported(why)), _) => line.push(Tag::Fault, format_args!("✗ cannot go on: {why},")),
            (None, Pause::Running) => line.plain("running"),
            (None, Pause::Arrived) => line.plain("stands"),
            (None, Pause::Interrupted) => line.plain("interrupted"),
            (None, Pause::OutOfFuel) => line.plain("out of fuel"),
        };
        if let Some(innermost) = state.stack.first().filter(|_| !execution.is_over()) {
            line.plain(" in ").append(&print::value(self.graph(), innermost.function));
            if let Some(place) = self.source_line(innermost) {
                line.plain(format_args!(" at line {place}"));
            }
        }
        line.plain(format_args!(" after {} instruction{}", state.executed, if state.executed == 1 { "" } else { "s" }));
        if self.lacks_input(execution) {
            line.plain("; ")
                .push(Tag::Keyword, "it tried to read input, and none was given: use `:input FILE` or --input");
        }
        line
    }

    fn lacks_input(&self, execution: &Execution) -> bool {
        execution.state.has_asked_for_input && self.input().name.is_none()
    }

    /// The registers in rows of `width` columns, the variables and arrays, and at most `most_calls` of the stack.
    pub fn run_details(&self, execution: &Execution, width: usize, most_calls: usize) -> Vec<Row> {
        let (graph, state, mut rows) = (self.graph(), &execution.state, Vec::new());
        let mut section = |title: &str, lines: Vec<Line>| {
            rows.extend((!lines.is_empty()).then(|| Row::text(Tag::Keyword, title)));
            rows.extend(lines.into_iter().map(Row::Text));
        };
        let named = |(node, value): &(NodeId, Line)| {
            let mut line = Line::default();
            line.plain(" ").append(&print::value(graph, *node)).plain(" = ").append(value);
            line
        };
        let register = |(name, value): &(String, String)| {
            let (mut line, is_changed) = (Line::default(), execution.changed.contains(name));
            line.push(Tag::Fault, if is_changed { "*" } else { " " }).push(Tag::Register, format_args!("{name} "));
            line.push(if is_changed { Tag::Fault } else { Tag::Constant }, value);
            line
        };
        section("registers (* changed)", pack(state.registers.iter().map(register), width));
        section("variables", pack(state.variables.iter().map(named), width));
        let array = |(number, contents): (usize, &Line)| {
            let mut line = Line::default();
            line.push(Tag::Global, format_args!(" array{number}")).plain(" = ").append(contents);
            line
        };
        section("arrays", (1..).zip(&state.arrays).map(array).collect());

        let stack = if execution.is_over() { &[][..] } else { &state.stack };
        // A stack that is cut short still ends with its outermost call.
        let inner = if state.depth > stack.len().min(most_calls) {
            stack.len().min(most_calls).saturating_sub(1)
        } else {
            stack.len()
        };
        let mut calls: Vec<Line> = stack[..inner].iter().map(|call| self.call_line(call)).collect();
        if let Some(outermost) = stack[inner..].last() {
            calls.push(Row::text(Tag::Comment, format_args!(" … {} more", state.depth - inner - 1)).line(graph));
            calls.push(self.call_line(outermost));
        }
        section("calls", calls);
        rows
    }

    fn call_line(&self, call: &Activation) -> Line {
        let mut line = Line::default();
        line.plain(" ").append(&print::value(self.graph(), call.function)).plain("(");
        for (index, argument) in call.arguments.iter().enumerate() {
            line.plain(if index == 0 { "" } else { ", " }).append(argument);
        }
        line.plain(")");
        if let Some(node) = call.instruction {
            line.plain(" ").link(Tag::Id, node, node);
        }
        if let Some(place) = self.source_line(call) {
            line.push(Tag::Comment, format_args!(" line {place}"));
        }
        line
    }

    fn source_line(&self, call: &Activation) -> Option<FileLine> {
        let span = Some(self.graph().span(call.instruction?)).filter(|span| !span.is_none())?;
        Some(FileLine::at(&self.record().source, span.start))
    }

    /// What goes beside the line of `node`: its value, with the input that a phi took; or a function's arguments.
    pub fn value_beside(&self, node: NodeId) -> Option<Line> {
        let (graph, state, mut line) = (self.graph(), &self.execution()?.state, Line::default());
        if graph.op(node) == Op::Function {
            for reading in graph.arguments(node).filter_map(|argument| state.values.get(&argument)) {
                line.plain(if line.text().is_empty() { "" } else { ", " }).append(&reading.text);
            }
            return Some(line).filter(|line| !line.text().is_empty());
        }
        if let Some(count) = state.counts.get(&node) {
            line.push(Tag::Comment, format_args!("×{count}"));
            return Some(line);
        }
        let reading = state.values.get(&node)?;
        line.append(&reading.text);
        if let Some(block) = reading.predecessor {
            line.push(Tag::Comment, " ← ").append(&print::value(graph, block));
        }
        Some(line)
    }

    /// The mark of an instruction that is next, has failed, or waits for its callee.
    pub fn run_mark(&self, node: NodeId) -> Option<char> {
        let execution = self.execution().filter(|execution| !execution.is_over())?;
        match execution.state.stack.iter().position(|call| call.instruction == Some(node))? {
            0 if execution.state.ending.is_some() => Some('✗'),
            0 => Some('→'),
            _ => Some('↳'),
        }
    }

    /// `line`, which is that of a row of the listing, with what the run has to say of it.
    pub(in crate::debugger) fn annotate_with_run(&self, node: Option<NodeId>, line: Line) -> Line {
        if self.execution().is_none() {
            return line;
        }
        let mut annotated = Line::default();
        annotated.plain(node.and_then(|node| self.run_mark(node)).unwrap_or(' ')).plain(" ").append(&line);
        if let Some(value) = node.and_then(|node| self.value_beside(node)) {
            annotated.push(Tag::Comment, "  ; ").append(&value);
        }
        annotated
    }

    /// The block in which the current function's innermost call stands, and the one that it came from.
    pub fn running_edge(&self) -> Option<(Option<NodeId>, NodeId)> {
        let execution = self.execution().filter(|execution| !execution.is_over())?;
        let call = execution.state.stack.iter().find(|call| Some(call.function) == self.function)?;
        Some((call.came_from, self.graph().parent(call.instruction?)?))
    }

    /// Writes each block's count in its box, and says which edge was taken.
    pub(in crate::debugger) fn mark_run(&self, cfg: &Cfg, sketch: &mut Sketch) -> Option<String> {
        let (graph, counts, edge) = (self.graph(), &self.execution()?.state.counts, self.running_edge());
        for (block, it) in cfg.blocks.iter().zip(&mut sketch.boxes) {
            let mark = if edge.is_some_and(|(_, to)| to == *block) { '→' } else { ' ' };
            it.label = format!("{mark}{} ×{}", it.label, counts.get(block).unwrap_or(&0));
        }
        Some(match edge {
            Some((Some(from), to)) => format!("took {} ━▶ {}", print::value(graph, from), print::value(graph, to)),
            _ => "× times entered".to_owned(),
        })
    }

    fn run_fields(&self, execution: &Execution) -> Fields<String, Json> {
        let (graph, state) = (self.graph(), &execution.state);
        let (word, detail) = match (&state.ending, execution.pause) {
            _ if execution.obstacle.is_some() => ("unsupported", json!({ "reason": execution.obstacle })),
            (Some(Ending::Returned(value)), _) => ("returned", json!({ "result": value.as_ref().map(Line::text) })),
            (Some(Ending::Exited(status)), _) => ("exited", json!({ "status": status })),
            (Some(Ending::Fault(why)), _) => ("fault", json!({ "reason": why })),
            (Some(Ending::Unsupported(why)), _) => ("unsupported", json!({ "reason": why })),
            (None, Pause::OutOfFuel) => ("out of fuel", json!({})),
            (None, _) => ("stopped", json!({})),
        };
        let call = |it: &Activation| {
            json!({
                "function": graph.name(it.function), "arguments": it.arguments.iter().map(Line::text).collect::<Vec<_>>(),
                "node": it.instruction.map(NodeId::number), "line": self.source_line(it).map(|line| line.number),
                "came_from": it.came_from.map(NodeId::number),
            })
        };
        let by_id = |mut entries: Vec<(NodeId, Json)>| {
            entries.sort_by_key(|entry| entry.0);
            entries.into_iter().map(|(node, value)| (node.number().to_string(), value)).collect::<Fields<_, _>>()
        };
        let inputs = state.values.iter().filter_map(|(&node, it)| Some((node, it.predecessor?.number().into())));
        let all = json!({
            "call": execution.call, "checkpoint": execution.basis, "state": word, "executed": state.executed,
            "depth": state.depth, "stack": state.stack.iter().map(call).collect::<Json>(),
            "values": by_id(state.values.iter().map(|(&node, it)| (node, it.text.text().into())).collect()),
            "phi_inputs": by_id(inputs.collect()),
            "counts": by_id(state.counts.iter().map(|(&block, &count)| (block, count.into())).collect()),
            "registers": state.registers.iter().map(|(name, it)| (name.clone(), json!(it))).collect::<Fields<_, _>>(),
            "arrays": state.arrays.iter().map(Line::text).collect::<Vec<_>>(),
            "changed": execution.changed, "output": state.output, "output_dropped": state.output_dropped,
            "lacks_input": self.lacks_input(execution),
        });
        [all, detail].iter().filter_map(Json::as_object).flatten().map(|(key, it)| (key.clone(), it.clone())).collect()
    }
}

impl Execution {
    /// Whether it came to its end, and not to a fault.
    pub fn is_over(&self) -> bool {
        matches!(self.state.ending, Some(Ending::Returned(_) | Ending::Exited(_)))
    }

    pub fn output_rows(&self) -> Vec<Row> {
        let dropped = self.state.output_dropped;
        let notice =
            (dropped > 0).then(|| Row::text(Tag::Comment, format_args!("({dropped} earlier bytes are not kept)")));
        notice.into_iter().chain(self.state.output.lines().map(|line| Row::text(Tag::Plain, line))).collect()
    }
}

/// Puts `items`, each of which starts with a space or a mark, side by side in columns, as many to a line as fit in `width`.
fn pack(items: impl Iterator<Item = Line>, width: usize) -> Vec<Line> {
    const COLUMN: usize = 13;
    let (mut lines, length) = (Vec::<Line>::new(), |line: &Line| unicode_width::UnicodeWidthStr::width(line.text()));
    for item in items {
        let start = |line: &Line| length(line).next_multiple_of(COLUMN);
        match lines.last_mut().filter(|line| start(line) + length(&item) <= width) {
            Some(line) => _ = line.plain(" ".repeat(start(line) - length(line))).append(&item),
            None => lines.push(item),
        }
    }
    lines
}
