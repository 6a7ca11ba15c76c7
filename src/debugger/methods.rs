//! `print methods`: every way out of SSA, tried on the current function and then taken back.

use std::sync::Arc;

use serde::Serialize;

use super::rows::Row;
use super::{Reply, Timeline};
use crate::arm::asm;
use crate::compare::{self, Report, Settings};
use crate::ir::print::{self, Line, Tag};
use crate::ir::{Control, Editor, Graph, NodeId, NoteKind, Op, Stage, Step};
use crate::pipeline::{self, Options, Pipeline, Stop, ways_out_of_ssa};

/// Fewer than `compare` tries, since the user waits for the answer.
const TRIES: usize = 60;

#[derive(Serialize)]
struct Outcome {
    method: &'static str,
    copies: usize,
    new_blocks: usize,
    /// With this method in the back end. `None` if the back end refuses the function.
    arm_instructions: Option<usize>,
    tried: usize,
    inconclusive: usize,
    /// An input on which behaviour changes.
    difference: Option<String>,
    /// The copies that the method itself marks as harmful.
    warnings: usize,
}

/// Of `function` at or before `step`. It leaves `timeline` at whatever step suits it.
pub fn compare_methods(
    timeline: &mut Timeline,
    function: Option<NodeId>,
    step: Step,
    control: &Arc<Control>,
) -> Result<Reply, String> {
    let function = function.ok_or("the module defines no function")?;
    if timeline.record.imported.is_some() {
        return Err("`print methods` runs phiscope's passes, and these are another compiler's dumps; \
                    write a state out with `phiscope compile --emit llvm --after PASS`, and open that"
            .to_owned());
    }
    let step = last_step_in_ssa(timeline, function, step)?;
    let (mut scratch, record) = (timeline.graph().clone(), timeline.record.clone());
    let outcomes = ways_out_of_ssa()
        .map(|(method, _)| try_method(timeline.graph(), &mut scratch, function, method, &record.options, control));
    let outcomes = outcomes.collect::<Result<Vec<Outcome>, String>>()?;
    let phis = timeline.graph().body(function).filter(|&node| timeline.graph().op(node) == Op::Phi).count();

    let mut heading = print::value(timeline.graph(), function);
    heading.plain(format_args!(" at step {step}, with {phis} {}", if phis == 1 { "phi" } else { "phis" }));
    let columns = Row::text(Tag::Keyword, "method     copies  new blocks   ARM  behaviour");
    let mut rows: Vec<Row> =
        [Row::Text(heading), columns].into_iter().chain(outcomes.iter().map(Outcome::row)).collect();
    let differences = outcomes.iter().filter_map(|it| Some(format!("{}: {}", it.method, it.difference.as_ref()?)));
    rows.extend(differences.map(|difference| Row::text(Tag::Plain, difference)));
    if phis == 0 {
        let advice =
            "With no phi there is nothing to get wrong. Go past mem2reg, or open the IR from before phi elimination.";
        rows.insert(1, Row::text(Tag::Fault, advice));
    }
    rows.push(Row::text(Tag::Comment, "A is before and B after. Agreeing on some inputs proves nothing."));
    Ok(Reply::rows("ways out of SSA".to_owned(), rows).with("step", step).with("methods", outcomes))
}

/// Moves the graph to the last checkpoint of the middle end, or further back, to before a pass left SSA.
fn last_step_in_ssa(timeline: &mut Timeline, function: NodeId, step: Step) -> Result<Step, String> {
    let record = timeline.record.clone();
    if record.why_set_aside(function).is_some_and(|it| !it.why.faults.is_empty()) {
        return Err("this function holds a line that is not supported".to_owned());
    }
    let checkpoint = record.journal.checkpoint_before(step.min(record.end_of_middle_end()));
    let mut step = checkpoint.ok_or(match record.journal.runs()[0].is_sound {
        true => "the front end has not finished: `next` runs it",
        false => "the methods need valid IR, and this has faults",
    })?;
    let mut runs = record
        .journal
        .runs()
        .iter()
        .rev()
        .filter(|run| run.stage == Stage::MiddleEnd && run.function == Some(function));
    loop {
        timeline.seek(step);
        let is_past = timeline.graph().is_erased(function) || timeline.graph().variables(function).next().is_some();
        match runs.find(|run| run.begin < step).filter(|_| is_past) {
            Some(run) => step = run.begin,
            None => return Ok(step),
        }
    }
}

/// `scratch` is a copy of `before`, and is left so.
fn try_method(
    before: &Graph,
    scratch: &mut Graph,
    function: NodeId,
    method: &'static str,
    options: &Options,
    control: &Arc<Control>,
) -> Result<Outcome, String> {
    let mut in_back_end = options.clone();
    in_back_end.pipeline.leave_ssa_by(method)?;
    let arm_instructions = Editor::tentatively(scratch, control.clone(), |editor| {
        pipeline::run_back_end(editor, function, &in_back_end).ok()?;
        Some(asm::function(editor, function).filter(|line| line.is_instruction).count())
    });

    let alone = Options { pipeline: Pipeline::parse(&format!("out-of-ssa<{method}>"))?, ..options.clone() };
    Editor::tentatively(scratch, control.clone(), |editor| {
        pipeline::run_middle_end(editor, function, &alone).map_err(|Stop { errors, .. }| errors[0].message.clone())?;
        let report = compare::function(
            before,
            editor,
            &before.name(function),
            &Settings { tries: TRIES, ..Settings::default() },
        );
        // A function that cannot be run has been tried on nothing.
        let Report { tried, inconclusive, difference, .. } = report.unwrap_or_default();
        Ok(Outcome {
            method,
            copies: editor.body(function).filter(|&node| editor.copied_value(node).is_some()).count(),
            new_blocks: editor.blocks(function).count() - before.blocks(function).count(),
            arm_instructions,
            tried,
            inconclusive,
            difference: difference.map(|it| it.to_string()),
            warnings: editor.journal().notes().iter().filter(|note| note.kind == NoteKind::Warning).count(),
        })
    })
}

impl Outcome {
    fn row(&self) -> Row {
        let arm = self.arm_instructions.map_or("-".to_owned(), |count| count.to_string());
        let mut line = Line::default();
        line.push(Tag::Opcode, format_args!("{:11}", self.method));
        line.push(Tag::Constant, format_args!("{:6}{:12}{arm:>6}  ", self.copies, self.new_blocks));
        match self.tried - self.inconclusive {
            _ if self.difference.is_some() => line.push(Tag::Fault, "✗ changed"),
            _ if self.warnings > 0 => line.push(Tag::Fault, "✗ overwrites a live value"),
            0 => line.plain("unknown: no input ran to its end"),
            1 => line.plain("the same on 1 input"),
            agreed => line.plain(format_args!("the same on {agreed} inputs")),
        };
        Row::Text(line)
    }
}
