//! Finds out how a module fails, and whether a candidate fails in the same way.

use std::fmt;
use std::sync::Arc;

use super::{Best, Size, TestCommand, source_of};
use crate::debugger::Timeline;
use crate::debugger::bisect::{Difference, Request, Verdict, bisect};
use crate::interp::{Behaviour, DoubtKind, Ending, Trial};
use crate::ir::{Control, Graph, print};
use crate::pipeline::{self, Options, Record};
use crate::source::{Diagnostic, Source};

/// A candidate may take this many more steps than twice the best one's. Cuts often leave a loop with no end.
const SPARE_STEPS: u64 = 10_000;

pub struct Setting<'a> {
    /// The program's standard input.
    pub input: &'a [u8],
    /// The steps that the original may take.
    pub fuel: u64,
    pub command: Option<&'a TestCommand>,
    pub control: Arc<Control>,
}

pub struct Failure {
    kind: Kind,
    /// The gist of all that the verifier finds in the original. A candidate may have no other fault.
    faults: Vec<String>,
}

enum Kind {
    /// The setting's command succeeds.
    Command,
    /// The verifier rejects the module itself, for the first of `faults`.
    Invalid(String),
    /// A pass crashes, or fails `--verify-each`.
    Broken {
        pass: Arc<str>,
        message: String,
    },
    Changed(Change),
}

struct Change {
    pass: Arc<str>,
    how: Difference,
    /// What the best candidate takes before any pass.
    steps: u64,
    /// A candidate may leave the passes no freedom of another kind than the original did.
    doubts: Vec<DoubtKind>,
}

pub enum Diagnosis {
    /// With the module as IR, and a pipeline that stops at the pass that is to blame.
    Fails(Failure, Box<Best>),
    /// Why there is nothing to reduce.
    Passes(Diagnostic),
}

impl Failure {
    /// Fails if there is no IR to work on.
    pub fn find(source: Arc<Source>, mut options: Options, setting: &Setting) -> Result<Diagnosis, Vec<Diagnostic>> {
        options.verify_each = true;
        let (graph, unchanged) = pipeline::record(source.clone(), without_passes(&options), setting.control.clone())?;
        let (text, faults) = (print::module(&graph), input_faults(&unchanged));
        let found = match (setting.command, unchanged.stop.as_ref().and_then(|stop| stop.faults.first())) {
            (Some(_), _) => Ok((Kind::Command, 0)),
            (None, Some(fault)) => Ok((Kind::Invalid(fault.message.clone()), 0)),
            (None, None) => {
                let (graph, record) = pipeline::record(source, options.clone(), setting.control.clone())?;
                blame_a_pass(graph, record, setting)
            }
        };
        let (kind, rows) = match found {
            Ok(found) => found,
            Err(why) => return Ok(Diagnosis::Passes(why)),
        };
        options.pipeline.rows.truncate(rows);
        let mut failure = Failure { kind, faults };
        if failure.is_shown_by(&text, &options, setting) {
            return Ok(Diagnosis::Fails(failure, Box::new(Best { size: Size::of(&graph, &text), text, options })));
        }
        Ok(Diagnosis::Passes(Diagnostic::new(match setting.command {
            Some(command) => command.complaint(),
            None => format!("{failure}; but not once the program is printed as IR and read back"),
        })))
    }

    pub fn is_shown_by(&mut self, text: &str, options: &Options, setting: &Setting) -> bool {
        let recorded = pipeline::record(source_of(text), options.clone(), setting.control.clone());
        let Ok((graph, record)) = recorded else { return false };
        let faults = input_faults(&record);
        if !faults.iter().all(|fault| self.faults.contains(fault)) {
            return false;
        }
        match &mut self.kind {
            Kind::Command => setting.command.is_some_and(|command| command.accepts(text, &setting.control)),
            Kind::Invalid(message) => faults.contains(&gist(message)),
            Kind::Broken { pass, message } => {
                breakage(&record).is_some_and(|(other, said)| other == *pass && gist(&said) == gist(message))
            }
            Kind::Changed(change) => record.stop.is_none() && change.is_shown_by(Timeline::new(graph, record), setting),
        }
    }

    /// The subcommand that shows it, with any flag that it needs. The user's own command has none.
    pub fn subcommand(&self) -> Option<&'static str> {
        match self.kind {
            Kind::Command => None,
            Kind::Invalid(_) | Kind::Broken { .. } => Some("compile --verify-each"),
            Kind::Changed(_) => Some("bisect"),
        }
    }

    /// The steps that a candidate may take, if it is run.
    pub fn fuel(&self) -> Option<u64> {
        if let Kind::Changed(change) = &self.kind { Some(change.fuel()) } else { None }
    }
}

/// The failure, and how many rows of the pipeline it needs.
fn blame_a_pass(graph: Graph, record: Record, setting: &Setting) -> Result<(Kind, usize), Diagnostic> {
    let rows_for = |record: &Record, run: usize| {
        record.journal.runs()[run].row.map_or(record.options.pipeline.rows.len(), |row| row + 1)
    };
    if let Some((pass, message)) = breakage(&record) {
        return Ok((Kind::Broken { pass, message }, rows_for(&record, record.journal.runs().len() - 1)));
    }
    let mut timeline = Timeline::new(graph, record);
    let request = Request { fuel: setting.fuel, ..Request::new(setting.input, &setting.control) };
    let because = |lead: &str, why: Diagnostic| Diagnostic { message: format!("{lead}: {}", why.message), ..why };
    let conclusion = bisect(&mut timeline, request);
    let culprit = match conclusion.verdict {
        Verdict::Differs(culprit) => culprit,
        Verdict::Same { .. } | Verdict::SameSoFar(_) => {
            let error = Diagnostic::new("no pass crashes, leaves invalid IR or changes the program's result");
            let lacks_input = conclusion.has_asked_for_input && setting.input.is_empty();
            return Err(if lacks_input {
                error.help("it tried to read input, and had none: add `--input FILE`")
            } else {
                error
            });
        }
        Verdict::Undefined(flaw) | Verdict::Faults(flaw) => {
            return Err(because("the program is at fault before any pass", flaw.what));
        }
        Verdict::Excused(doubt, _) => return Err(because("the program leaves its result open", doubt.flaw.what)),
        Verdict::Unsupported(why) => return Err(because("no pass is broken, and results cannot be compared", why)),
        Verdict::OutOfFuel(_) => return Err(Diagnostic::new("no pass is broken, and the program runs out of fuel")),
        Verdict::Cancelled => return Err(Diagnostic::new("the search was interrupted")),
    };
    let reference = run_unchanged(&mut timeline, setting, setting.fuel);
    let doubts = reference.doubts.iter().map(|doubt| doubt.kind).collect();
    let pass = timeline.journal().runs()[culprit.run].name.clone();
    let change = Change { pass, how: culprit.how, steps: reference.steps, doubts };
    Ok((Kind::Changed(change), rows_for(&timeline.record, culprit.run)))
}

impl Change {
    fn fuel(&self) -> u64 {
        self.steps.saturating_mul(2).saturating_add(SPARE_STEPS)
    }

    fn is_shown_by(&mut self, mut timeline: Timeline, setting: &Setting) -> bool {
        let reference = run_unchanged(&mut timeline, setting, self.fuel());
        let is_defined = matches!(reference.ending, Ending::Exited(_))
            && reference.doubts.iter().all(|doubt| self.doubts.contains(&doubt.kind));
        if !is_defined || !self.differs_after_pass(&mut timeline, &reference, setting) {
            return false;
        }
        let request = Request { fuel: self.fuel(), ..Request::new(setting.input, &setting.control) };
        let Verdict::Differs(culprit) = bisect(&mut timeline, request).verdict else { return false };
        // A wrong number is as good as any other difference, and easier to read.
        let is_alike = culprit.how.word() == self.how.word()
            || matches!(culprit.how, Difference::Output { .. } | Difference::Status { .. });
        let is_shown = is_alike && timeline.journal().runs()[culprit.run].name == self.pass;
        if is_shown {
            (self.steps, self.how) = (reference.steps, culprit.how);
        }
        is_shown
    }

    /// Most candidates fail this, which is much quicker than `bisect`.
    fn differs_after_pass(&self, timeline: &mut Timeline, reference: &Behaviour, setting: &Setting) -> bool {
        let trial = Difference::trial(Trial::new(setting.input, 0, &setting.control), reference);
        let record = timeline.record.clone();
        record.journal.runs().iter().filter(|run| run.name == self.pass && run.end > run.begin).any(|run| {
            timeline.seek(run.end);
            let behaviour = pipeline::guard("run", || trial.run(timeline.graph()));
            behaviour.is_ok_and(|behaviour| Difference::between(reference, &behaviour).is_some())
        })
    }
}

fn run_unchanged(timeline: &mut Timeline, setting: &Setting, fuel: u64) -> Behaviour {
    timeline.seek(timeline.journal().runs()[0].end);
    Trial::new(setting.input, fuel, &setting.control).checked().run(timeline.graph())
}

fn without_passes(options: &Options) -> Options {
    let mut options = options.clone();
    options.pipeline.rows.clear();
    options
}

/// The gist of what the verifier finds before any pass. It sets aside a function with a line that is not supported.
fn input_faults(record: &Record) -> Vec<String> {
    let stop = record.stop.iter().filter(|_| record.journal.runs().len() == 1);
    let stops = stop.chain(record.set_aside.iter().map(|it| &it.why));
    stops.flat_map(|stop| &stop.faults).map(|fault| gist(&fault.message)).collect()
}

/// The pass at which the record ends early, and why.
fn breakage(record: &Record) -> Option<(Arc<str>, String)> {
    let (stop, run) = (record.stop.as_ref()?, record.journal.runs()[1..].last()?);
    Some((run.name.clone(), stop.errors[0].message.clone()))
}

/// A message without the names, numbers, quotations and paths, which change as the module shrinks.
fn gist(message: &str) -> String {
    let words = message.split(", by ").next().unwrap_or(message).split('`').step_by(2).flat_map(str::split_whitespace);
    let is_prose = |word: &&str| !word.contains(|it: char| it.is_ascii_digit() || "%@#".contains(it));
    words.filter(is_prose).collect::<Vec<_>>().join(" ")
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match &self.kind {
            Kind::Command => f.write_str("the test succeeds on it"),
            Kind::Invalid(message) => write!(f, "the IR is invalid: {message}"),
            Kind::Broken { message, .. } => f.write_str(message),
            Kind::Changed(Change { pass, how, .. }) => write!(f, "`{pass}` changes the result: {how}"),
        }
    }
}
