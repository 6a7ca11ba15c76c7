//! `phiscope reduce`.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use clap::{Args, ValueEnum};
use indicatif::{ProgressBar, ProgressStyle};

use super::program::Program;
use super::{Failure, output, program_input};
use crate::arm::Cpu;
use crate::debugger::bisect::DEFAULT_FUEL;
use crate::ir::Control;
use crate::pipeline::Options;
use crate::reduce::{self, Diagnosis, Progress, Setting, TestCommand};
use crate::source::process::quoted;
use crate::source::{Diagnostic, printable};

const NO_FAILURE: u8 = 1;
/// What a shell reports of a program that Ctrl-c ended.
const INTERRUPTED: u8 = 130;

#[derive(Args)]
pub struct Reduction {
    #[command(flatten)]
    program: Program,
    /// Write here, not to standard output
    #[arg(short, long, value_name = "OUT")]
    output: Option<PathBuf>,
    /// The program's standard input
    #[arg(long, value_name = "F", conflicts_with = "test")]
    input: Option<PathBuf>,
    /// The most steps that the program may take before any pass
    #[arg(long, value_name = "STEPS", default_value_t = DEFAULT_FUEL, conflicts_with = "test")]
    fuel: u64,
    /// A command that is given a candidate's path, and exits with 0 if that still fails
    #[arg(long, value_name = "COMMAND")]
    test: Option<String>,
    /// How long one run of the command may take
    #[arg(long, value_name = "SECONDS", default_value_t = 10, requires = "test",
          value_parser = clap::value_parser!(u64).range(1..))]
    timeout: u64,
}

pub fn run(request: &Reduction) -> Result<u8, Failure> {
    let given = request.program.input()?;
    if given.foreign.is_some() {
        let error = Diagnostic::new("`reduce` cannot be used with --dumps or --llvm: it runs phiscope's own passes");
        return Err(error.help("to reduce for another compiler, give FILE and a `--test COMMAND` that runs it").into());
    }
    let (file, source, options) = (&given.path, Arc::new(given.read()?), request.program.options()?);
    if options.bisect_limit.is_some() {
        let error =
            Diagnostic::new("--opt-bisect-limit numbers the runs of passes, and reducing changes their numbers");
        return Err(error.help("choose the passes with --passes or --disable-pass").into());
    }
    // The recordings that follow are all of candidates, whose ids are not the file's.
    if request.program.build.trap_at.is_some() {
        super::record(&request.program, options.clone())?;
    }
    if let Some((output, input)) = request.output.as_deref().zip(request.input.as_deref()) {
        output::refuse_overwriting(output, input)?;
    }
    let input = program_input::for_debugger(request.input.as_deref())?;
    let command = request.test.as_ref().map(|line| TestCommand::new(line, Duration::from_secs(request.timeout)));
    let command = command.transpose()?;
    let control = cancel_on_signal();
    let setting = Setting { input: &input.bytes, fuel: request.fuel, command: command.as_ref(), control };

    let bar = spinner("looking for the failure");
    let diagnosis = reduce::Failure::find(source.clone(), options, &setting);
    bar.finish_and_clear();
    if setting.control.is_cancelled() {
        return Ok(INTERRUPTED);
    }
    let (failure, best) = match diagnosis.map_err(|errors| Failure::located(&errors, &source))? {
        Diagnosis::Fails(failure, best) => (failure, *best),
        Diagnosis::Passes(why) => {
            let message = format!("there is no failure to reduce: {}", why.message);
            super::tell(&[Diagnostic { message, is_notice: true, ..why }], &source);
            return Ok(NO_FAILURE);
        }
    };
    say(&format!("{} fails: {failure}", source.name()));

    // A file always holds the best so far. Anything else can be written only once.
    let path = request.output.as_deref().filter(|&path| path != Path::new("-"));
    let kept_in = path.filter(|path| !path.starts_with("/dev") && (path.is_file() || !path.exists()));
    let save = |text: &str| kept_in.map_or(Ok(()), |path| output::write(Some(path), file, text.as_bytes()));
    save(&best.text)?;
    let (subcommand, bar, mut trials_made) = (failure.subcommand(), spinner("reducing"), 0);
    let original = best.size.instructions;
    let best = reduce::reduce(best, failure, &setting, &mut |Progress { best, is_better, trials, subject }| {
        trials_made = trials;
        bar.set_message(format!(
            "{} instructions left after {trials} trials; trying {subject}",
            best.size.instructions
        ));
        if is_better {
            _ = save(&best.text);
        }
    });
    bar.finish_and_clear();
    output::write(path, file, best.text.as_bytes())?;

    let is_interrupted = setting.control.is_cancelled();
    let lead = if is_interrupted { "interrupted: reduced" } else { "reduced" };
    say(&format!("{lead} from {original} instructions to {}, in {trials_made} trials", best.size.instructions));
    let reduced = path.map_or("reduced.ll".to_owned(), |path| quoted(&path.to_string_lossy()));
    let line = match subcommand {
        Some(subcommand) => {
            let input = input.name.filter(|_| subcommand == "bisect").map(|name| format!(" --input {}", quoted(&name)));
            format!("phiscope {subcommand} {reduced}{}{}", flags_for(&best.options), input.unwrap_or_default())
        }
        None => format!("{} {reduced}", request.test.as_deref().unwrap_or_default()),
    };
    say(&format!("to reproduce{}: {line}", if path.is_some() { "" } else { ", with the output in reduced.ll" }));
    Ok(if is_interrupted { INTERRUPTED } else { 0 })
}

/// The options that choose these passes.
fn flags_for(Options { pipeline, cpu, .. }: &Options) -> String {
    let back_end = &pipeline.rows[pipeline.middle_end_length()..];
    let mut flags: String = pipeline.flags().iter().map(|word| format!(" {}", quoted(word))).collect();
    if let Some(name) = cpu.to_possible_value().filter(|_| *cpu != Cpu::default() && !back_end.is_empty()) {
        flags += &format!(" --cpu {}", name.get_name());
    }
    flags
}

fn say(line: &str) {
    _ = writeln!(io::stderr(), "{}", printable(line));
}

/// It is drawn only if standard error is a terminal.
fn spinner(message: &'static str) -> ProgressBar {
    let style = ProgressStyle::with_template("{spinner} {elapsed} {wide_msg}").expect("the template is valid");
    let bar = ProgressBar::new_spinner().with_style(style).with_message(message);
    bar.enable_steady_tick(Duration::from_millis(100));
    bar
}

/// The first signal ends the search. A second ends the process.
fn cancel_on_signal() -> Arc<Control> {
    let control = Arc::new(Control::default());
    #[cfg(unix)]
    {
        use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};
        if let Ok(mut signals) = signal_hook::iterator::Signals::new([SIGHUP, SIGINT, SIGTERM]) {
            let control = control.clone();
            std::thread::spawn(move || {
                for signal in signals.forever() {
                    if control.is_cancelled() {
                        _ = signal_hook::low_level::emulate_default_handler(signal);
                    }
                    control.cancel();
                }
            });
        }
    }
    control
}
