//! `compile --emit dot|svg|html`. A pass is found as the debugger's `goto` finds it, so the two show the same ids.

use std::path::Path;

use clap::Args;

use super::arguments::Emit;
use super::program::Program;
use super::{Failure, check, check_the_rest, output, record, tell};
use crate::debugger::{Debugger, Position, Timeline};
use crate::export::{self, GraphKind, Picture};
use crate::ir::{Level, NodeId, print};
use crate::source::{Diagnostic, Span};

#[derive(Args)]
pub struct Subject {
    /// With --emit dot or svg: what to draw [default: cfg]
    #[arg(long, value_enum)]
    graph: Option<GraphKind>,
    /// With --emit dot or svg: the function to draw, not the first. With --emit html: the only one to keep. Otherwise,
    /// with --dumps or --llvm: the one whose run --after names
    #[arg(long, value_name = "F")]
    pub function: Option<String>,
}

impl Subject {
    /// Another compiler's pass has a run on each function, and `names_run` if --after is to choose among those.
    pub fn check_fits(&self, emit: Emit, names_run: bool) -> Result<(), Diagnostic> {
        match emit {
            Emit::Dot | Emit::Svg => Ok(()),
            _ if self.graph.is_some() => Err(Diagnostic::new("--graph needs `--emit dot` or `--emit svg`")),
            Emit::Html => Ok(()),
            _ if self.function.is_some() && !names_run => Err(Diagnostic::new(
                "--function needs `--emit dot`, `svg` or `html`, or else `--after PASS` with --dumps or --llvm",
            )),
            _ => Ok(()),
        }
    }
}

/// What there is of a record that ends early is written before the error is reported, since that is what a bug report
/// needs.
pub fn run(
    program: &Program,
    subject: &Subject,
    after: Option<&str>,
    emit: Emit,
    to: Option<&Path>,
) -> Result<(), Failure> {
    let (input, mut options) = (program.input()?, program.options()?);
    let kind = subject.graph.unwrap_or(GraphKind::Cfg);
    if kind == GraphKind::Dag && input.foreign.is_some() {
        return Err(Diagnostic::new("dumps do not show the selection DAG").into());
    }
    let after = after.or((kind == GraphKind::Dag).then_some("dag-build"));
    let (middle_end, pipeline) = (options.pipeline.middle_end_length(), &mut options.pipeline);
    let is_early = |pass| pipeline.find(pass).is_ok_and(|row| row.is_none_or(|row| row < middle_end));
    if emit != Emit::Html && input.foreign.is_none() && after.is_none_or(is_early) {
        pipeline.rows.truncate(middle_end);
    }
    let (graph, record) = record(program, options)?;
    output::refuse_overwriting_part_of(to, &record.source)?;
    let mut debugger = Debugger::new(Timeline::new(graph, record));
    let named = subject.function.as_deref().map(|name| function_named(&debugger, name)).transpose()?;
    let text = if emit == Emit::Html {
        debugger.choose_function(named);
        let run = after.map(|pass| run_named(&debugger, pass)).transpose()?;
        let start = debugger.function().map(|function| (function, run.unwrap_or(debugger.first_state().run)));
        export::page(debugger.timeline().clone(), named, start, &arguments())?
    } else {
        let picture = picture(&mut debugger, named, after, kind)?;
        if emit == Emit::Dot { export::dot(&picture) } else { export::svg(&picture) }
    };
    output::write(to, &input.path, text.as_bytes())?;
    check_the_rest(debugger.graph(), debugger.record())
}

/// The command line, but for where the output goes, which must not change what is written.
fn arguments() -> Vec<String> {
    let mut given = std::env::args_os().skip(1).map(|word| word.to_string_lossy().into_owned());
    let mut kept = Vec::new();
    while let Some(word) = given.next() {
        match word.as_str() {
            "--" => kept.extend(std::iter::once(word).chain(given.by_ref())),
            "-o" | "--output" => _ = given.next(),
            _ if word.starts_with("-o") || word.starts_with("--output=") => {}
            _ => kept.push(word),
        }
    }
    kept
}

pub fn function_named(debugger: &Debugger, name: &str) -> Result<NodeId, Diagnostic> {
    const MOST_LISTED: usize = 12;
    debugger.function_named(name.strip_prefix('@').unwrap_or(name)).map_err(|message| {
        let functions = debugger.functions();
        let names = functions.iter().take(MOST_LISTED).map(|&it| print::value(debugger.graph(), it).to_string());
        let names: Vec<String> = names.chain((functions.len() > MOST_LISTED).then(|| "…".to_owned())).collect();
        // The rest of the message is about the debugger's commands.
        let error = Diagnostic::new(format!("in --function: {}", message.split("; `info").next().unwrap_or_default()));
        if names.is_empty() { error } else { error.help(format!("the functions are {}", names.join(", "))) }
    })
}

/// The run that `pass` names on the current function.
fn run_named(debugger: &Debugger, pass: &str) -> Result<usize, Failure> {
    let run = match pass {
        "end" => debugger.own_runs().last().map(|(run, _)| run),
        _ => debugger.run_called(pass).map_err(|message| Diagnostic::new(format!("in --after: {message}")))?,
    };
    if let Some(run) = run {
        return Ok(run);
    }
    check(debugger.record())?;
    let function = debugger.function().map(|it| print::value(debugger.graph(), it).to_string());
    let error = format!("in --after: `{pass}` does not run on {}", function.as_deref().unwrap_or("any function"));
    Err(Diagnostic::new(error).help("an earlier pass may have erased it; --function chooses another").into())
}

fn picture(
    debugger: &mut Debugger,
    named: Option<NodeId>,
    after: Option<&str>,
    kind: GraphKind,
) -> Result<Picture, Failure> {
    // Unless one is named, a function that lasts is taken before one that is inlined and erased.
    let mut candidates = debugger.function().into_iter().chain(debugger.functions().iter().copied());
    let function = named.or_else(|| candidates.find(|&it| debugger.graph().is_live(it))).or(debugger.function());
    let Some(function) = function else {
        check(debugger.record())?;
        return Err(Diagnostic::new("the module defines no function, so there is nothing to draw").into());
    };
    debugger.choose_function(Some(function));
    let run = after.map_or_else(|| Ok(debugger.last_run_of_ir()), |pass| run_named(debugger, pass))?;
    debugger.move_to(Position::end_of(debugger.journal(), run));
    debugger.choose_function(Some(function));

    let (graph, record) = (debugger.graph(), debugger.record());
    let (name, pass) = (print::value(graph, function), record.name_of(&record.journal.runs()[run]));
    check_drawable(debugger, function, kind, &pass)?;
    let mut notices = Vec::new();
    if named.is_none() && debugger.functions().len() > 1 {
        notices.push(Diagnostic::notice(Span::NONE, format!("this is {name}")).help("--function chooses another"));
    }
    let partial = debugger.partial();
    notices.extend(partial.map(|it| Diagnostic::notice(Span::NONE, format!("{name} is partial: {}", it.sentence()))));
    tell(&notices, &record.source);
    let when = format!("after {pass}{}", partial.map_or(String::new(), |it| format!(" ({})", it.brief())));
    Ok(Picture::new(debugger, function, kind, &when))
}

/// The cursor stands at the end of `pass`.
fn check_drawable(debugger: &Debugger, function: NodeId, kind: GraphKind, pass: &str) -> Result<(), Failure> {
    let graph = debugger.graph();
    let (state, help) = if graph.is_erased(function) {
        ("has been erased", "choose an earlier pass with --after")
    } else if !graph.is_live(function) || graph.entry(function).is_none() {
        ("has no body", "choose another pass with --after")
    } else if kind == GraphKind::Dag && graph.level(function) != Level::Dag {
        check(debugger.record())?;
        ("is not a DAG", "it is one from `--after dag-build` to `--after isel`")
    } else {
        return Ok(());
    };
    Err(Diagnostic::new(format!("after {pass}, {} {state}", print::value(graph, function))).help(help).into())
}
