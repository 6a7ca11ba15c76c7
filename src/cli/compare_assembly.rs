//! `compare` where one file is ARM assembly.
//!
//! Only the whole program decides. A compiler that sees all of it may specialise any other function, or give it a
//! convention of its own, so what a function does when it is called alone is a clue, unless `--function` asks for it.

use std::path::Path;
use std::time::Duration;

use super::Failure;
use super::compare::{Comparison, DIFFERENT, closing_words, say, summary};
use crate::compare::assembly::{Assembly, Checker, Toolchain};
use crate::compare::{Difference, PROGRAM_FUEL, Report};
use crate::ir::{Flags, Graph, NodeId};
use crate::pipeline::Record;
use crate::source::Diagnostic;

const DEFAULT_SECONDS: u64 = 2;
/// The runs that all functions share when they are called for clues, and the most for one.
const RUNS_FOR_CLUES: usize = 300;
const MOST_RUNS_FOR_A_CLUE: usize = 40;

struct Session<'a> {
    comparison: &'a Comparison,
    graph: &'a Graph,
    record: &'a Record,
    assembly: &'a Assembly,
    checker: Checker<'a>,
}

pub fn run(comparison: &Comparison, program: &Path, assembly: &Path) -> Result<u8, Failure> {
    if comparison.build.options()?.pipeline.middle_end_length() > 0 {
        let error = Diagnostic::new("assembly is compared with the program as it is written, so no passes can run");
        return Err(error.help("leave out -O and --passes").into());
    }
    let (graph, record) = comparison.load(program)?;
    let assembly = Assembly::read(assembly, comparison.build.input(assembly.to_owned()).encoding)?;
    let inputs = comparison.inputs()?;
    let tools = Toolchain::find(comparison.cc.as_deref(), comparison.emulator.as_deref())?;
    let patience = Duration::from_secs(comparison.timeout.unwrap_or(DEFAULT_SECONDS));
    let checker = Checker::new(&graph, &assembly, &tools, patience);
    let checker = checker.map_err(|errors| Failure::located(&errors, &assembly.source))?;
    let mut session = Session { comparison, graph: &graph, record: &record, assembly: &assembly, checker };
    Ok(match &comparison.function {
        Some(name) => session.functions(&[session.defined(name.strip_prefix('@').unwrap_or(name))?])?,
        None if inputs.is_empty() && session.defined("main").is_err() => {
            session.functions(&session.checker.functions())?
        }
        None => session.program(&inputs)?,
    })
}

impl Session<'_> {
    fn program(&mut self, inputs: &[(String, Vec<u8>)]) -> Result<u8, Diagnostic> {
        let main = self.defined("main")?;
        let report = match inputs.is_empty() {
            true => self.checker.program(main, &self.comparison.settings())?,
            false => self.checker.program_on(main, inputs, self.comparison.fuel.unwrap_or(PROGRAM_FUEL))?,
        };
        say(&summary("main", &report, self.record))?;
        if let Some(difference) = &report.difference {
            say(&self.details(difference))?;
            say(&format!("to repeat it:\n  {}", self.checker.commands().join("\n  ")))?;
            self.clues(true)?;
            return Ok(DIFFERENT);
        }
        let has_clue = self.clues(false)?;
        say(match report.is_conclusive() {
            true if has_clue => "No difference was found in the whole program. That is a test, not a proof.",
            true => closing_words(true),
            false => "Every input was inconclusive, so nothing is known of the whole program. Try --input or --fuel.",
        })?;
        Ok(0)
    }

    /// Calls the functions alone, callees first, until one differs. Tells whether one does.
    fn clues(&mut self, is_wrong: bool) -> Result<bool, Diagnostic> {
        let mut functions = self.checker.functions();
        // If the program is wrong, then so is `main`, which is no news.
        functions.retain(|&it| self.checker.obstacle(it).is_none() && !(is_wrong && self.graph.name(it) == "main"));
        let runs = (RUNS_FOR_CLUES / functions.len().max(1)).clamp(1, MOST_RUNS_FOR_A_CLUE);
        let mut agreeing = Vec::new();
        for function in functions.into_iter().take(RUNS_FOR_CLUES) {
            let (name, report) =
                (self.graph.name(function), self.checker.function(function, &self.comparison.settings(), runs)?);
            let Some(difference) = &report.difference else {
                agreeing.extend(report.is_conclusive().then_some(name));
                continue;
            };
            say(&format!("a clue: called alone, by the AAPCS, @{name} does not do what A's does"))?;
            say(&self.details(difference))?;
            say(&match (&*name, is_wrong) {
                ("main", _) => "The C library happens to survive that, but `main` is bound by the AAPCS.".to_owned(),
                (_, true) => {
                    format!("Look at @{name} first, unless your compiler specialises it or has its own convention.")
                }
                _ => format!(
                    "That is a fault unless your compiler specialises @{name} or has its own convention; \
                     `--function {name}` counts it as one."
                ),
            })?;
            return Ok(true);
        }
        if !agreeing.is_empty() {
            say(&format!("called alone, no difference was found in @{}", agreeing.join(", @")))?;
        }
        Ok(false)
    }

    /// For functions that are meant to be called from outside.
    fn functions(&mut self, functions: &[NodeId]) -> Result<u8, Diagnostic> {
        let (settings, mut reports) = (self.comparison.settings(), Vec::new());
        for &function in functions {
            let name = self.graph.name(function);
            let is_private = self.comparison.function.is_none() && self.graph.flags(function).contains(Flags::INTERNAL);
            if let Some(why) = self.checker.obstacle(function).or(is_private.then_some("it is static")) {
                if self.comparison.function.is_some() {
                    return Err(Diagnostic::new(format!("@{name} cannot be called alone: {why}")));
                }
                say(&format!("not compared: @{name}, since {why}"))?;
                continue;
            }
            let report = self.checker.function(function, &settings, settings.tries)?;
            say(&summary(&name, &report, self.record))?;
            if let Some(difference) = &report.difference {
                return say(&self.details(difference)).map(|()| DIFFERENT);
            }
            reports.push(report);
        }
        if reports.is_empty() {
            return Err(Diagnostic::new("A has no `main`, and no other function that can be called in B"));
        }
        say(closing_words(reports.iter().any(Report::is_conclusive))).map(|()| 0)
    }

    fn defined(&self, name: &str) -> Result<NodeId, Diagnostic> {
        let function = self.graph.function_named(name).filter(|&function| self.graph.entry(function).is_some());
        function.ok_or_else(|| Diagnostic::new(format!("{} defines no function @{name}", self.record.source.name())))
    }

    fn details(&self, Difference { input, a, b, fault, .. }: &Difference) -> String {
        let (source, assembly) = (&self.record.source, &self.assembly.source);
        let place = fault.as_ref().map_or(String::new(), |fault| format!("\n{}", fault.render(Some(assembly))));
        let (source, assembly) = (source.name(), assembly.name());
        format!("smallest differing input found: {input}\n  A, {source}, {a}\n  B, {assembly}, {b}{place}")
    }
}
