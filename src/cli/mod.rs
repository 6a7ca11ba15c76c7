//! The command line: each subcommand records a compilation and presents some of it.

mod arguments;
mod batch;
mod bisect;
mod build;
mod compare;
mod compare_assembly;
mod compile;
mod export;
mod learn;
mod manual;
mod output;
mod passes;
mod preprocessing;
mod program;
mod program_input;
mod recording;
mod reduce;
mod run;
mod screen;
mod script;
mod settings;
mod states;
mod trap;

use std::io::{self, Write};
use std::process::ExitCode;

use clap::Parser;

use crate::pipeline;
use crate::source::{Diagnostic, Source};
use arguments::{Arguments, Command};
use recording::{check, check_the_rest, record, record_file, tell};
use screen::{open_lesson, open_screen};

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
            let Arguments { program, screen, commands, .. } = arguments;
            open_screen(program.input_if_any()?, &program, &screen, script, commands)?
        }
        Some(Command::Debug { program, commands, batch: false, json: false, screen, .. }) => {
            open_screen(Some(program.input()?), &program, &screen, script, commands)?;
        }
        Some(Command::Debug { program, commands, json, screen, .. }) => {
            let (input, is_ascii) = (screen.program_input()?, screen.looks.is_batch_ascii()?);
            return batch::debug(record(&program, program.options()?)?, input, &script, &commands, json, is_ascii);
        }
        Some(Command::Trace { program }) => batch::trace(record(&program, program.options()?)?)?,
        Some(Command::Compile(compilation)) => compile::run(&compilation)?,
        Some(Command::Run(running)) => return run::run(&running),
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

fn plugin_header(is_for_rust: bool) -> &'static str {
    match is_for_rust {
        true => include_str!("../../examples/plugins/phiscope.rs"),
        false => include_str!("../../examples/plugins/phiscope.h"),
    }
}
