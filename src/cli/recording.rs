//! Recording for a command that has no screen, and what is said of it on standard error.

use std::io::{self, BufWriter, Write};
use std::path::Path;
use std::sync::Arc;

use super::build::Build;
use super::program::Program;
use super::{Failure, trap};
use crate::ir::{Control, Graph, PassRun, print};
use crate::pipeline::{self, Options, Record, SetAside};
use crate::source::{Diagnostic, Input, Source, Span};

pub fn record(program: &Program, options: Options) -> Result<(Graph, Record), Failure> {
    record_input(&program.input()?, &program.build, options, tell)
}

/// For `compare`, whose verdict the notices of two files should not bury.
pub fn record_file(file: &Path, build: &Build, options: Options) -> Result<(Graph, Record), Failure> {
    record_input(&build.input(file.to_owned()), build, options, tell_briefly)
}

fn record_input(
    input: &Input,
    build: &Build,
    options: Options,
    tell: fn(&[Diagnostic], &Source),
) -> Result<(Graph, Record), Failure> {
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
pub fn check(record: &Record) -> Result<(), Failure> {
    match &record.errors()[..] {
        [] => Ok(()),
        errors => Err(Failure::located(errors, &record.source)),
    }
}

/// Fails if the record ends early. A function that is set aside only gets a notice, for the first thing in its way.
pub fn check_the_rest(graph: &Graph, record: &Record) -> Result<(), Failure> {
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

pub fn tell(notices: &[Diagnostic], source: &Source) {
    if !notices.is_empty() {
        _ = writeln!(io::stderr(), "{}", Diagnostic::render_all(notices, Some(source)));
    }
}

/// One that has a place takes one line.
fn tell_briefly(notices: &[Diagnostic], source: &Source) {
    let brief = |notice: &Diagnostic| {
        if notice.span.is_none() || !notice.quotations.is_empty() {
            return notice.clone();
        }
        let file = source.file_at(notice.span.start);
        Diagnostic::notice(
            Span::NONE,
            format!("{}:{}: {}", file.name(), file.line_at(notice.span.start), notice.message),
        )
    };
    tell(&notices.iter().map(brief).collect::<Vec<_>>(), source);
}

/// How many rows of the pipeline `--after` asks for.
pub fn rows_through(options: &Options, after: Option<&str>) -> Result<usize, Diagnostic> {
    let (pipeline, wrong) = (&options.pipeline, |message: String| Diagnostic::new(format!("in --after: {message}")));
    Ok(match after {
        None => pipeline.middle_end_length(),
        Some("end") => pipeline.rows.len(),
        Some(pass) => pipeline.find(pass).map_err(wrong)?.map_or(0, |row| row + 1),
    })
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
