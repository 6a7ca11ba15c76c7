//! `compare`: loads two files, and words what `crate::compare` finds.

use std::path::{Path, PathBuf};

use clap::Args;

use super::build::Build;
use super::{Failure, check, compare_assembly, output, record_file};
use crate::compare::assembly::Assembly;
use crate::compare::{self, Culprit, Difference, Pairing, Replay, Report, Settings};
use crate::debugger::shell;
use crate::ir::Graph;
use crate::pipeline::Record;
use crate::pipeline::table::INTO_SSA;
use crate::source::{Diagnostic, FileLine, printable};

pub const DIFFERENT: u8 = 1;

#[derive(Args)]
#[command(mut_arg("level", |level| level.default_value("0").help("The optimisation level")))]
pub struct Comparison {
    /// The file that is taken to be right
    a: PathBuf,
    /// The file to check against it: another program, or ARM assembly named .s
    b: PathBuf,
    /// Compare only this function, not all that both define
    #[arg(long, value_name = "F")]
    pub function: Option<String>,
    /// Compare the whole programs, with this as standard input; may be repeated
    #[arg(long, value_name = "FILE", conflicts_with = "function")]
    input: Vec<PathBuf>,
    /// Chooses the generated inputs
    #[arg(long, value_name = "N", default_value_t = Settings::default().seed)]
    seed: u64,
    /// The most inputs to try on each function
    #[arg(long, value_name = "N", default_value_t = Settings::default().tries as u32,
          value_parser = clap::value_parser!(u32).range(1..))]
    tries: u32,
    /// The steps that A may take on one input [default: 100000, or 100000000 with --input]
    #[arg(long, value_name = "STEPS", value_parser = clap::value_parser!(u64).range(1..))]
    pub fuel: Option<u64>,
    /// For assembly: the C compiler that assembles and links it [default: arm-linux-gnueabihf-gcc]
    #[arg(long, value_name = "COMMAND")]
    pub cc: Option<String>,
    /// For assembly: what runs an ARM program, or '' to run it natively [default: qemu-arm]
    #[arg(long, value_name = "COMMAND")]
    pub emulator: Option<String>,
    /// For assembly: the processor time after which it is taken to hang, beyond ten times A's [default: 2]
    #[arg(long, value_name = "SECONDS", value_parser = clap::value_parser!(u64).range(1..))]
    pub timeout: Option<u64>,
    #[command(flatten)]
    pub build: Build,
}

pub fn run(comparison: &Comparison) -> Result<u8, Failure> {
    let Comparison { a, b, cc, emulator, timeout, .. } = comparison;
    match (Assembly::is_named(a), Assembly::is_named(b)) {
        (true, true) => {
            let error = Diagnostic::new("both files are assembly, which is compared only with its source");
            Err(error.help("compare each with the program: `phiscope compare prog.sy mine.s`").into())
        }
        (false, true) => compare_assembly::run(comparison, a, b),
        (true, false) => compare_assembly::run(comparison, b, a),
        _ if cc.is_some() || emulator.is_some() || timeout.is_some() => {
            Err(Diagnostic::new("--cc, --emulator and --timeout are for assembly, and neither file is named .s").into())
        }
        _ => compare_programs(comparison),
    }
}

fn compare_programs(comparison: &Comparison) -> Result<u8, Failure> {
    let ((a, record_a), (b, record_b)) = (comparison.load(&comparison.a)?, comparison.load(&comparison.b)?);
    if record_b.journal.runs().iter().any(|run| *run.name == *INTO_SSA) {
        say(
            "B has been put back in SSA form, which erases its copies and can hide a missing one; try with no passes.",
        )?;
    }
    let inputs = comparison.inputs()?;
    let names = match &comparison.function {
        Some(name) => vec![name.strip_prefix('@').unwrap_or(name).to_owned()],
        None if inputs.is_empty() => common_functions(&a, &b)?,
        None => vec!["main".to_owned()],
    };
    let settings = comparison.settings();
    let mut is_any_conclusive = false;
    for name in names {
        let report = match inputs.is_empty() {
            true => compare::function(&a, &b, &name, &settings)?,
            false => compare::program(&a, &b, &inputs, comparison.fuel.unwrap_or(compare::PROGRAM_FUEL))?,
        };
        say(&summary(&name, &report, &record_a))?;
        if let Some(difference) = &report.difference {
            say(&details(difference, &record_a, &record_b))?;
            if difference.culprit.is_none() {
                say(why_no_copy_is_named(&a, &b))?;
            }
            say(&opener(difference, &record_b).map_or(String::new(), |command| format!("to see it: {command}")))?;
            return Ok(DIFFERENT);
        }
        is_any_conclusive |= report.is_conclusive();
    }
    say(closing_words(is_any_conclusive))?;
    Ok(0)
}

pub fn closing_words(is_any_conclusive: bool) -> &'static str {
    match is_any_conclusive {
        true => "No difference was found. That is a test, not a proof.",
        false => "Every input was inconclusive, so nothing is known of whether the two differ.",
    }
}

impl Comparison {
    pub fn settings(&self) -> Settings {
        Settings { seed: self.seed, tries: self.tries as usize, fuel: self.fuel.unwrap_or(Settings::default().fuel) }
    }

    pub fn inputs(&self) -> Result<Vec<(String, Vec<u8>)>, Diagnostic> {
        self.input.iter().map(|path| Ok((path.display().to_string(), super::program_input::bytes(path)?))).collect()
    }

    pub fn load(&self, file: &Path) -> Result<(Graph, Record), Failure> {
        let mut options = self.build.options()?;
        options.pipeline.rows.truncate(options.pipeline.middle_end_length());
        // A function that has been inlined everywhere is still one to compare.
        options.pipeline.rows.iter_mut().for_each(|row| row.is_enabled &= row.pass.name != "globaldce");
        let (graph, record) = record_file(file, &self.build, options)?;
        check(&record).map(|()| (graph, record))
    }
}

/// Also says what is left out.
fn common_functions(a: &Graph, b: &Graph) -> Result<Vec<String>, Diagnostic> {
    let Pairing { common, only_in_a, only_in_b, unlike } = Pairing::new(a, b);
    for (side, names) in [("A", only_in_a), ("B", only_in_b)].iter().filter(|(_, names)| !names.is_empty()) {
        say(&format!("not compared: only {side} defines @{}", names.join(", @")))?;
    }
    unlike.iter().try_for_each(|sentence| say(&format!("not compared: {sentence}")))?;
    if common.is_empty() {
        return Err(Diagnostic::new("the two files define no function with the same name and signature"));
    }
    Ok(common)
}

pub fn summary(name: &str, report: &Report, a: &Record) -> String {
    let &Report { tried, inconclusive, out_of_fuel, declined, .. } = report;
    let finding = match report.difference {
        Some(_) => "differs",
        None if inconclusive == tried => "every input was inconclusive",
        None => "no difference found",
    };
    let mut causes = Vec::new();
    if out_of_fuel > 0 {
        causes.push(format!("{out_of_fuel} out of fuel"));
    }
    if let Some(first) = &report.first_declined {
        causes.push(format!("{declined} declined, first in {first}"));
    }
    if let Some(first) = &report.undefined {
        let line = (!first.span.is_none()).then(|| FileLine::at(&a.source, first.span.start));
        let line = line.map_or(String::new(), |line| format!(" at line {line}"));
        causes.push(format!(
            "{} undefined in A, first{line}: {}",
            inconclusive - out_of_fuel - declined,
            first.message
        ));
    }
    let causes = if causes.is_empty() { String::new() } else { format!(" ({})", causes.join("; ")) };
    let inputs = if tried == 1 { "input" } else { "inputs" };
    format!("@{}: {finding}; {tried} {inputs} tried, {inconclusive} inconclusive{causes}", printable(name))
}

fn details(difference: &Difference, a: &Record, b: &Record) -> String {
    let mut lines = vec![
        format!("smallest differing input found: {}", difference.input),
        format!("  A, {}, {}", a.source.name(), difference.a),
        format!("  B, {}, {}", b.source.name(), difference.b),
    ];
    let fault = difference.fault.iter().map(|fault| Diagnostic::notice(fault.span, "B faults here"));
    lines.extend(fault.map(|notice| notice.render(Some(&b.source))));
    if let Some(Culprit { copy, reader, notice, remedy }) = &difference.culprit {
        lines.push(notice.render_as("cause", Some(&b.source)));
        lines.extend(remedy.iter().map(|remedy| format!("to mend it: {remedy}")));
        lines.push("`phiscope learn copies` is a lesson on such faults".to_owned());
        lines.push(format!("with B open in the debugger, the copy is {copy} and its reader is {reader}"));
    }
    lines.join("\n")
}

/// Empty if neither file has copies.
fn why_no_copy_is_named(a: &Graph, b: &Graph) -> &'static str {
    if compare::has_copies_for_phis(a, b) {
        "No copy could be shown to be the cause. Look also for one that is missing, or has the wrong source."
    } else if a.has_variables() {
        "Only A has copies in place of phis, and a wrong one is looked for only in B. If A is your output, give it second."
    } else {
        ""
    }
}

/// The command that opens B in the differing call, at the copy. After passes, B is in no file to open.
fn opener(Difference { culprit, replay, .. }: &Difference, b: &Record) -> Option<String> {
    let program = shell::program_words(&b.source, shell::path_word).filter(|_| b.journal.runs().len() == 1)?;
    let copy = culprit.as_ref().map(|culprit| culprit.copy.number());
    let is_file = |name: &String| Path::new(name).is_file();
    let (input, commands) = match replay.as_ref().filter(|replay| replay.input.iter().all(is_file)) {
        Some(Replay { call, input }) => {
            (input.as_deref(), vec![Some(format!("start {call}")), copy.map(|copy| format!("exec to {copy}"))])
        }
        None => (None, vec![Some(format!("select {}", copy?))]),
    };
    let commands = commands.into_iter().flatten().flat_map(|command| ["-x".to_owned(), command]).collect();
    let reading = shell::reading_words(&b.source, shell::path_word);
    Some(shell::command([program, reading, shell::input_words(input), commands].concat()))
}

pub fn say(text: &str) -> Result<(), Diagnostic> {
    output::to_standard_output(|output| text.lines().try_for_each(|line| writeln!(output, "{}", printable(line))))
}
