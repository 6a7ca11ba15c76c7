//! `run` and `compile` on one state of another compiler's pipeline.

use std::sync::Arc;

use super::arguments::Emit;
use super::program::Program;
use super::run::Execute;
use super::{Failure, export, record, tell};
use crate::arm;
use crate::debugger::{Debugger, Timeline};
use crate::import::{Missing, Moment, Obstacle, Portion, State};
use crate::ir::{Editor, PassRun, Stage, Step, print};
use crate::pipeline::{self, Options, Record};
use crate::source::{Diagnostic, Source, Span, bitcode};

pub fn run(program: &Program, after: Option<&str>, execute: Execute) -> Result<u8, Failure> {
    with_state(program, after, None, Portion::Program, |moment, state, _| {
        execute(&state.graph).map_err(|error| moment.locate(&state, &error))
    })
}

pub fn compile(
    program: &Program,
    after: Option<&str>,
    function: Option<&str>,
    emit: Emit,
) -> Result<(Vec<u8>, Arc<Source>), Failure> {
    with_state(program, after, function, Portion::Module, |moment, state, record| {
        let bytes = match emit {
            Emit::Asm => assembly(moment, state, record.options.clone())?.into_bytes(),
            Emit::Llvm => ir(moment, &state, record).into_bytes(),
            Emit::Bitcode => bitcode::assemble(&ir(moment, &state, record))?,
            Emit::Dot | Emit::Svg | Emit::Html => unreachable!("these are exports"),
        };
        Ok((bytes, record.source.clone()))
    })
}

fn ir(moment: Moment, state: &State, record: &Record) -> String {
    let text = print::module(&state.graph);
    tell(moment.omissions(state, &text).as_slice(), &record.source);
    text
}

fn assembly(moment: Moment, mut state: State, mut options: Options) -> Result<String, Diagnostic> {
    if let Some(refusal) = state.refusal() {
        return Err(refusal.diagnostic(moment));
    }
    let middle_end = ..options.pipeline.middle_end_length();
    options.pipeline.rows[middle_end].iter_mut().for_each(|row| row.is_enabled = false);
    let (mut editor, mut set_aside) = (Editor::new(&mut state.graph, Arc::default()), Vec::new());
    editor.begin_pass(PassRun::new("read", Stage::FrontEnd), Step::MAX);
    let stop = pipeline::run_all(&mut editor, &options, &mut set_aside).err();
    match stop.or(set_aside.into_iter().next().map(|it| it.why)) {
        Some(stop) => Err(moment.locate(&state, &stop.errors[0])),
        None => Ok(arm::asm::module(&state.graph, options.cpu)),
    }
}

fn with_state<T>(
    program: &Program,
    after: Option<&str>,
    function: Option<&str>,
    portion: Portion,
    work: impl FnOnce(Moment, State, &Record) -> Result<T, Diagnostic>,
) -> Result<T, Failure> {
    let (graph, record) = record(program, program.options()?)?;
    let mut timeline = Timeline::new(graph, record);
    let record = timeline.record.clone();
    let runs = record.journal.runs();
    let run = match after.filter(|&pass| pass != "end") {
        None => last_complete(&mut timeline, portion),
        Some(pass) => run_named(&mut timeline, pass, function, portion)?,
    };
    let moment = timeline.moment(run);
    let outcome = moment.read(portion).map_err(|obstacle| {
        let error = obstacle.diagnostic(moment);
        Diagnostic { message: format!("after {}, {}", record.name_of(&runs[run]), error.message), ..error }
    });
    outcome.and_then(|state| work(moment, state, &record)).map_err(|it| Failure::located(&[it], &record.source))
}

/// The run of `pass` on `function`, or else on the last function that has one. LLVM takes each function through many
/// passes before it starts on the next, so the others may be further on by then.
fn run_named(
    timeline: &mut Timeline,
    pass: &str,
    function: Option<&str>,
    portion: Portion,
) -> Result<usize, Diagnostic> {
    const MOST_LISTED: usize = 6;
    let record = timeline.record.clone();
    let lineup = record.lineup().expect("the passes are another compiler's");
    let wrong = |message: String| {
        Diagnostic::new(format!("in --after: {}", message.replace("`function` chooses", "--function chooses")))
    };
    if let Some(name) = function {
        let function = export::function_named(&Debugger::new(timeline.clone()), name)?;
        return lineup.find(pass, Some(function)).map_err(wrong);
    }
    let runs = lineup.find_on_each(pass).map_err(wrong)?;
    let last = runs[runs.len() - 1];
    let (ahead, graph) = (lineup.gone_further(&record.journal, &runs), timeline.moment(last).graph);
    let mut ahead = ahead.into_iter().filter(|&it| graph.is_live(it)).map(|it| print::value(graph, it).to_string());
    let mut names: Vec<String> = ahead.by_ref().take(MOST_LISTED).collect();
    names.extend(ahead.next().map(|_| "…".to_owned()));
    if !names.is_empty() && portion == Portion::Module {
        let run = &record.journal.runs()[last];
        let on = run.function.map_or(String::new(), |function| format!(" on {}", print::value(graph, function)));
        let (pass, names) = (record.name_of(run), names.join(", "));
        let message = format!("this is the state after {pass}{on}, and by then later passes have changed {names}");
        let help = "`--function F` takes the state after its run on F";
        tell(&[Diagnostic::notice(Span::NONE, message).help(help)], &record.source);
    }
    Ok(last)
}

/// The last run whose end is complete and not beyond us, with a notice if that is not the end. Failing that, the last
/// that is complete, or else the last of the IR.
fn last_complete(timeline: &mut Timeline, portion: Portion) -> usize {
    let record = timeline.record.clone();
    let imported = record.imported.as_ref().expect("the passes are another compiler's");
    let (runs, count) = (record.journal.runs(), imported.runs_of_ir());
    let machine = (count < runs.len()).then(|| Diagnostic::new("what follows is LLVM's machine IR"));
    let mut why = machine.or(imported.stop.clone());
    let (mut complete, mut latest) = (None, None::<(usize, Obstacle)>);
    let is_usable = |&run: &usize| {
        // Most runs change nothing, and what was in the way still is.
        let is_still_barred = match latest {
            None => false,
            Some((_, Obstacle::Incomplete(Missing::Module))) => true,
            Some((_, Obstacle::Incomplete(Missing::Function(function, gap)))) => {
                imported.gap(function, run) == Some(gap)
            }
            Some((later, _)) => runs[later].end == runs[run].end,
        };
        if is_still_barred {
            return false;
        }
        let moment = timeline.moment(run);
        let obstacle = match moment.read(portion).map(|state| state.refusal()) {
            Ok(None) | Err(Obstacle::Unreadable(_) | Obstacle::Invalid(_)) => return true,
            Ok(Some(obstacle)) | Err(obstacle) => obstacle,
        };
        complete = complete.or(matches!(obstacle, Obstacle::Beyond(_)).then_some(run));
        let error = obstacle.diagnostic(moment);
        why = Some(Diagnostic { message: format!("later, {}", error.message), ..error });
        latest = Some((run, obstacle));
        false
    };
    let Some(run) = (0..count).rev().find(is_usable) else { return complete.unwrap_or(count.saturating_sub(1)) };
    if let Some(why) = why {
        let message = format!("this is the state after {}, not the last: {}", record.name_of(&runs[run]), why.message);
        tell(&[Diagnostic { message, is_notice: true, span: Span::NONE, ..why }], &record.source);
    }
    run
}
