//! The command line: each subcommand records a compilation and presents some of it.

mod arguments;
mod batch;
mod bisect;
mod compare;
mod compare_assembly;
mod export;
mod learn;
mod manual;
mod output;
mod passes;
mod preprocessing;
mod program;
mod program_input;
mod reduce;
mod script;
mod settings;
mod states;
mod trap;

use std::cell::Cell;
use std::io::{self, BufWriter, Write};
use std::process::ExitCode;
use std::sync::Arc;

use clap::Parser;

use crate::debugger::script::ScriptLine;
use crate::ir::{Control, Graph, PassRun, print};
use crate::pipeline::{self, Options, Record, SetAside};
use crate::source::{Diagnostic, Input, Source, Span};
use crate::{arm, interp, tui};
use arguments::{Arguments, Build, Command, Emit, Screen};
use program::Program;

const FAILURE: u8 = 2;
/// Lower statuses belong to the program that `run` runs.
const RUN_FAILURE: u8 = 125;

/// Errors, rendered for the user.
struct Failure(String);

impl From<Diagnostic> for Failure {
    fn from(error: Diagnostic) -> Failure {
        Failure(error.render(None))
    }
}

impl Failure {
    fn located(errors: &[Diagnostic], source: &Source) -> Failure {
        Failure(Diagnostic::render_all(errors, Some(source)))
    }
}

pub fn main() -> ExitCode {
    let report_panic = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |panic| {
        // A pass's panic is reported as an error. Whoever asks for backtraces wants the original too.
        if !pipeline::is_guarding() || std::env::var_os("RUST_BACKTRACE").is_some() {
            report_panic(panic);
        }
    }));

    let failure = if std::env::args_os().nth(1).is_some_and(|word| word == "run") { RUN_FAILURE } else { FAILURE };
    let status = match Arguments::try_parse() {
        Ok(arguments) => dispatch(arguments).unwrap_or_else(|Failure(text)| {
            _ = writeln!(io::stderr(), "{text}");
            failure
        }),
        Err(usage) => {
            _ = output::print_usage(&usage);
            if usage.use_stderr() { failure } else { 0 }
        }
    };
    pipeline::plugin::exit_if_tainted(status);
    ExitCode::from(status)
}

fn dispatch(mut arguments: Arguments) -> Result<u8, Failure> {
    let script = match &mut arguments.command {
        None => arguments.script.open(&mut arguments.program)?,
        Some(Command::Debug { program, script, .. }) => script.open(program)?,
        Some(_) => Vec::new(),
    };
    match arguments.command {
        None if let Some(first) = arguments.program.stray_first_word() => {
            let error =
                Diagnostic::new(format!("`{}` stands where a command or the only file should", first.display()));
            return Err(error.help("a command comes first, before any option; `phiscope --help` lists them").into());
        }
        None => {
            open_screen(arguments.program.input_if_any()?, &arguments.program, &arguments.screen, script, Vec::new())?
        }
        Some(Command::Debug { program, commands, batch: false, json: false, screen, .. }) => {
            open_screen(Some(program.input()?), &program, &screen, script, commands)?;
        }
        Some(Command::Debug { program, commands, json, screen, .. }) => {
            let (input, is_ascii) = (screen.program_input()?, screen.looks.is_batch_ascii()?);
            return batch::debug(record(&program, program.options()?)?, input, &script, &commands, json, is_ascii);
        }
        Some(Command::Trace { program }) => batch::trace(record(&program, program.options()?)?)?,
        Some(Command::Compile { program, output, emit, after, subject }) => {
            let emit = emit.unwrap_or_else(|| default_emit(output.as_deref()));
            subject.check_fits(emit)?;
            if matches!(emit, Emit::Dot | Emit::Svg | Emit::Html) {
                return export::run(&program, &subject, after.as_deref(), emit, output.as_deref()).map(|()| 0);
            }
            if emit == Emit::Bitcode {
                output::refuse_terminal(output.as_deref())?;
            }
            output::write(output.as_deref(), &program.input()?.path, &compile(&program, after.as_deref(), emit)?)?;
        }
        Some(Command::Run { program, after, count }) => return run(&program, after.as_deref(), count),
        Some(Command::Compare(comparison)) => return compare::run(&comparison),
        Some(Command::Bisect(bisection)) => return bisect::run(&bisection),
        Some(Command::Reduce(reduction)) => return reduce::run(&reduction),
        Some(Command::Learn(learning)) => return learn::run(learning),
        Some(Command::Passes(listing)) => passes::run(&listing)?,
        Some(Command::Completions { shell }) => manual::completions(shell)?,
        Some(Command::Man) => manual::man()?,
        Some(Command::PluginHeader { rust }) => {
            output::to_standard_output(|output| output.write_all(plugin_header(rust).as_bytes()))?;
        }
        Some(Command::Settings) => settings::print_defaults()?,
        Some(Command::Runtime) => {
            output::to_standard_output(|output| output.write_all(crate::compare::runtime().as_bytes()))?
        }
    }
    Ok(0)
}

fn open_screen(
    input: Option<Input>,
    program: &Program,
    screen: &Screen,
    script: Vec<ScriptLine>,
    commands: Vec<String>,
) -> Result<(), Failure> {
    let (build, options) = (&program.build, program.options()?);
    if build.print_after_all || build.print_changed || build.time_passes {
        let error = Diagnostic::new("the screen shows every pass itself, and has nowhere to print them");
        return Err(error.help("to print them, use `phiscope compile`").into());
    }
    if let Some(trap) = build.trap_at {
        return Err(trap::refusal_on_screen(trap).into());
    }
    let (looks, program_input) = (screen.looks.for_screen()?, screen.program_input()?);
    tui::run(tui::Launch { input, options, looks, script, commands, program_input, lesson: None }).map_err(Failure)
}

fn open_lesson(lesson: crate::learn::Lesson, screen: &Screen) -> Result<(), Failure> {
    let (options, lesson) = (lesson.pages[0].opening.scene.timeline.record.options.clone(), Some(lesson));
    let (looks, program_input) = (screen.looks.for_screen()?, screen.program_input()?);
    tui::run(tui::Launch {
        input: None,
        options,
        looks,
        script: Vec::new(),
        commands: Vec::new(),
        program_input,
        lesson,
    })
    .map_err(Failure)
}

fn record(program: &Program, options: Options) -> Result<(Graph, Record), Failure> {
    record_input(&program.input()?, &program.build, options)
}

fn record_file(file: &std::path::Path, build: &Build, options: Options) -> Result<(Graph, Record), Failure> {
    record_input(&build.input(file.to_owned()), build, options)
}

fn record_input(input: &Input, build: &Build, options: Options) -> Result<(Graph, Record), Failure> {
    let source = Arc::new(input.read()?);
    let recorded = pipeline::record(source.clone(), options, Control::with_trap(build.trap_at).into());
    let (mut graph, record) = recorded.map_err(|errors| Failure::located(&errors, &source))?;
    _ = print_numbered_runs(&graph, &record);
    if let Some(command) = record.imported.as_ref().and_then(|it| it.command.as_ref()) {
        _ = writeln!(io::stderr(), "{}", crate::source::printable(command));
    }
    let mut notices = record.notices(&graph);
    notices.extend(build.trap_at.and_then(|trap| trap::notice(trap, graph.node_count(), &record)));
    if let Some(method) = build.out_of_ssa.as_ref().filter(|_| !record.options.pipeline.has_back_end()) {
        let notice =
            Diagnostic::notice(Span::NONE, "--out-of-ssa is for the back end, which this command does not run");
        notices.push(notice.help(format!("to leave SSA in the IR, end --passes with `out-of-ssa<{method}>`")));
    }
    tell(&notices, &source);
    if build.print_after_all || build.print_changed {
        _ = print_passes(&mut graph, &record, build.print_after_all);
    }
    if build.time_passes {
        _ = writeln!(io::stderr(), "{}", record.times().join("\n"));
    }
    Ok((graph, record))
}

/// Fails unless every function reached the end of the record.
fn check(record: &Record) -> Result<(), Failure> {
    match &record.errors()[..] {
        [] => Ok(()),
        errors => Err(Failure::located(errors, &record.source)),
    }
}

/// Fails if the record ends early. A function that is set aside only gets a notice, for the first thing in its way.
fn check_the_rest(graph: &Graph, record: &Record) -> Result<(), Failure> {
    if record.stop.is_some() {
        return check(record);
    }
    let notice = |SetAside { function, why, .. }: &SetAside| {
        let message = format!("{} is set aside: {}", print::value(graph, *function), why.errors[0].message);
        Diagnostic { message, is_notice: true, ..why.errors[0].clone() }
    };
    tell(&record.set_aside.iter().map(notice).collect::<Vec<_>>(), &record.source);
    Ok(())
}

fn tell(notices: &[Diagnostic], source: &Source) {
    if !notices.is_empty() {
        _ = writeln!(io::stderr(), "{}", Diagnostic::render_all(notices, Some(source)));
    }
}

/// Assembly, with a notice if the name of the output promises something else.
fn default_emit(output: Option<&std::path::Path>) -> Emit {
    let extension = output.and_then(|path| path.extension()?.to_str());
    let kinds = [
        ("ll", "IR", "llvm"),
        ("bc", "IR", "bitcode"),
        ("dot", "a graph", "dot"),
        ("gv", "a graph", "dot"),
        ("svg", "a picture", "svg"),
        ("html", "a page", "html"),
    ];
    if let Some((_, what, kind)) = kinds.into_iter().find(|row| Some(row.0) == extension) {
        let notice = Diagnostic::notice(Span::NONE, "the output is ARM assembly, whatever its name");
        _ = writeln!(io::stderr(), "{}", notice.help(format!("for {what}, add `--emit {kind}`")).render(None));
    }
    Emit::Asm
}

fn compile(program: &Program, after: Option<&str>, emit: Emit) -> Result<Vec<u8>, Failure> {
    if program.input()?.foreign.is_some() {
        return states::compile(program, after, emit);
    }
    if after.is_some() && emit == Emit::Asm {
        let error = Diagnostic::new("for assembly, `compile` takes --after only with --dumps or --llvm");
        return Err(error.help("add `--emit llvm` for the IR there, or choose passes with --passes").into());
    }
    let mut options = program.options()?;
    if emit != Emit::Asm {
        let length = rows_through(&options, after)?;
        if length > options.pipeline.middle_end_length() {
            let error = Diagnostic::new("in --after: the back end's code is not LLVM IR");
            return Err(error.help("`--emit svg` and `--emit html` show it").into());
        }
        options.pipeline.rows.truncate(length);
    }
    let (graph, record) = record(program, options)?;
    // IR can carry a line that is not supported just as it was written.
    if emit == Emit::Asm && !record.is_program_without_set_aside(&graph) {
        check(&record)?
    } else {
        check_the_rest(&graph, &record)?
    }
    Ok(match emit {
        Emit::Asm => arm::asm::module(&graph, record.options.cpu).into_bytes(),
        Emit::Llvm => print::module(&graph).into_bytes(),
        Emit::Bitcode => crate::source::bitcode::assemble(&print::module(&graph))?,
        Emit::Dot | Emit::Svg | Emit::Html => unreachable!("these are exports"),
    })
}

/// How many rows of the pipeline `--after` asks for.
fn rows_through(options: &Options, after: Option<&str>) -> Result<usize, Diagnostic> {
    let (pipeline, wrong) = (&options.pipeline, |message: String| Diagnostic::new(format!("in --after: {message}")));
    Ok(match after {
        None => pipeline.middle_end_length(),
        Some("end") => pipeline.rows.len(),
        Some(pass) => pipeline.find(pass).map_err(wrong)?.map_or(0, |row| row + 1),
    })
}

fn run(program: &Program, after: Option<&str>, counts: bool) -> Result<u8, Failure> {
    let count = counts.then(Cell::default);
    let run = if program.input()?.foreign.is_some() { states::run } else { run_own };
    let status = run(program, after, count.as_ref());
    // A program that fails has run too.
    if let Some(count) = count.filter(|count| status.is_ok() || count.get() > 0) {
        _ = writeln!(io::stderr(), "{} instructions executed", count.get());
    }
    status
}

fn run_own(program: &Program, after: Option<&str>, count: Option<&Cell<u64>>) -> Result<u8, Failure> {
    let mut options = program.options()?;
    let length = rows_through(&options, after)?;
    options.pipeline.rows.truncate(length);
    let (graph, record) = record(program, options)?;
    if graph.function_named("main").is_some_and(|main| record.why_set_aside(main).is_some()) {
        check(&record)?;
    }
    check_the_rest(&graph, &record)?;
    interp::run_on_host(&graph, count).map_err(|error| Failure::located(&[error], &record.source))
}

/// What LLVM prints under `-opt-bisect-limit`.
fn print_numbered_runs(graph: &Graph, record: &Record) -> io::Result<()> {
    let mut output = BufWriter::new(io::stderr().lock());
    for run in record.journal.runs() {
        if let Some(number) = run.number {
            let not = if run.is_skipped { "NOT " } else { "" };
            writeln!(output, "BISECT: {not}running pass ({number}) {} on {}", run.name, subject(graph, run))?;
        }
    }
    output.flush()
}

/// What a run works on, as LLVM's banners say it.
fn subject(graph: &Graph, run: &PassRun) -> String {
    run.function.map_or("[module]".to_owned(), |function| print::value(graph, function).text()[1..].to_owned())
}

/// Replays the record, with banners in the form of LLVM's, and leaves `graph` at its end.
fn print_passes(graph: &mut Graph, record: &Record, even_unchanged: bool) -> io::Result<()> {
    let (journal, mut output) = (&record.journal, BufWriter::new(io::stderr().lock()));
    journal.seek(graph, journal.last_step(), 0);
    let mut written = Ok(());
    for run in journal.runs() {
        journal.seek(graph, run.begin, run.end);
        if written.is_ok() && !run.is_skipped && (even_unchanged || run.end > run.begin) {
            let text = run.function.map_or_else(|| print::module(graph), |function| print::function(graph, function));
            written = writeln!(output, "; *** IR Dump After {} on {} ***\n{text}", run.name, subject(graph, run));
        }
    }
    written.and(output.flush())
}

fn plugin_header(is_for_rust: bool) -> &'static str {
    match is_for_rust {
        true => include_str!("../../examples/plugins/phiscope.rs"),
        false => include_str!("../../examples/plugins/phiscope.h"),
    }
}
