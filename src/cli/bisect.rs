//! `phiscope bisect`: the debugger's verdict as text or JSON, and as an exit status.

use std::io::{self, IsTerminal, Write};
use std::path::PathBuf;

use clap::Args;
use serde_json::Value as Json;

use super::program::Program;
use super::{Failure, check, check_the_rest, output, program_input, record};
use crate::debugger::bisect::{DEFAULT_FUEL, Difference, Progress, Request, Verdict};
use crate::debugger::{Debugger, Timeline};
use crate::ir::Control;
use crate::pipeline::Options;
use crate::source::printable;
use crate::source::process::quoted;

const DIFFERS: u8 = 1;
const NO_VERDICT: u8 = 3;

/// Returns to the start of the line, and clears it.
const CLEAR_LINE: &str = "\r\x1b[K";

#[derive(Args)]
pub struct Bisection {
    #[command(flatten)]
    program: Program,
    /// The program's standard input; without it there is none
    #[arg(long, value_name = "F")]
    input: Option<PathBuf>,
    /// The steps that the program may take before any pass
    #[arg(long, value_name = "STEPS", default_value_t = DEFAULT_FUEL)]
    fuel: u64,
    /// Print the verdict as one line of JSON
    #[arg(long)]
    json: bool,
}

pub fn run(Bisection { program, input, fuel, json }: &Bisection) -> Result<u8, Failure> {
    let input = program_input::for_debugger(input.as_deref())?;
    let (graph, record) = record(program, Options { verify_each: true, ..program.options()? })?;
    if record.imported.is_none() && !record.journal.runs()[0].is_sound {
        check(&record)?;
    } else if record.stop.is_none() {
        check_the_rest(&graph, &record)?;
    }
    let timeline = Timeline::new(graph, record);
    let (record, mut debugger) = (timeline.record.clone(), Debugger::new(timeline));
    debugger.set_input(input.clone());

    let is_watched = io::stderr().is_terminal();
    let show = |text: &str| _ = is_watched.then(|| write!(io::stderr(), "{CLEAR_LINE}{text}"));
    let progress = |progress: Progress| show(&progress.describe(&record));
    let conclusion = debugger.find_fault(Request {
        input: &input.bytes,
        fuel: *fuel,
        control: &Control::default(),
        progress: &progress,
    });
    show("");

    let reply = debugger.show_verdict(&conclusion).map_err(|error| Failure::located(&[error], &record.source))?;
    let verdict = conclusion.verdict;
    let (text, opener) = (reply.text(debugger.graph()), opener(&verdict, record.imported.is_some()));
    output::to_standard_output(|output| {
        if *json {
            let rest = [("open".to_owned(), opener.into()), ("text".to_owned(), text.into())];
            return output::json_line(output, &Json::Object(reply.fields.into_iter().chain(rest).collect()));
        }
        text.lines().try_for_each(|line| writeln!(output, "{}", printable(line)))?;
        if matches!(verdict, Verdict::OutOfFuel(_)) {
            writeln!(output, "  It may take {fuel} steps; --fuel allows more.")?;
        }
        opener.map_or(Ok(()), |command| writeln!(output, "  {:10}{}", "open", printable(&command)))
    })?;
    Ok(match verdict {
        Verdict::Same { .. } | Verdict::SameSoFar(_) => 0,
        Verdict::Differs(_) => DIFFERS,
        _ => NO_VERDICT,
    })
}

/// The command that opens the debugger at the verdict: this one, less the options that the screen does not take.
fn opener(verdict: &Verdict, is_imported: bool) -> Option<String> {
    let (destination, needs_verifier) = match verdict {
        Verdict::Differs(culprit) => (culprit.step.to_string(), matches!(culprit.how, Difference::Broken(_))),
        Verdict::Undefined(flaw) | Verdict::Faults(flaw) => (flaw.node.to_string(), false),
        Verdict::Excused(doubt, _) => (doubt.flaw.node.to_string(), false),
        _ => return None,
    };
    let mut given = std::env::args_os().skip(2).map(|word| word.to_string_lossy().into_owned());
    let mut words = vec!["phiscope".to_owned(), "debug".to_owned()];
    while let Some(word) = given.next() {
        match word.as_str() {
            "--fuel" | "--trap-at" => _ = given.next(),
            "--json" | "--print-after-all" | "--print-changed" | "--time-passes" => {}
            _ if word.starts_with("--fuel=") || word.starts_with("--trap-at=") => {}
            _ => words.push(word),
        }
    }
    let verifier = (needs_verifier && !is_imported).then(|| "--verify-each".to_owned());
    let end_of_options = words.iter().position(|word| word == "--").unwrap_or(words.len());
    words.splice(
        end_of_options..end_of_options,
        verifier.into_iter().chain(["-x".to_owned(), format!("goto {destination}")]),
    );
    Some(words.iter().map(|word| quoted(word)).collect::<Vec<_>>().join(" "))
}
