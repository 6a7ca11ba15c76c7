//! Runs the same function of two modules on the same inputs, and looks for one on which they differ.
//!
//! A is the reference: where its behaviour is undefined, B may do anything. Finding no difference proves nothing.

pub mod assembly;
mod cases;
mod copies;
mod culprit;
mod pairing;
mod scalars;
mod shrink;
#[cfg(test)]
mod tests;
mod trial;
mod wording;

use std::fmt;

pub use copies::has_copies_for_phis;
pub use culprit::Culprit;
pub use pairing::Pairing;

use crate::ir::{Graph, Set};
use crate::source::Diagnostic;
use cases::{Case, Generator, Stream};
use trial::{Mismatch, Patience, Trial, Verdict};

/// The fuel that suits a whole program.
pub const PROGRAM_FUEL: u64 = 100_000_000;

#[derive(Clone, Copy, Debug)]
pub struct Settings {
    pub seed: u64,
    /// The most inputs to try.
    pub tries: usize,
    /// The steps that A may take on each.
    pub fuel: u64,
}

impl Default for Settings {
    fn default() -> Settings {
        Settings { seed: 0, tries: 200, fuel: 100_000 }
    }
}

#[derive(Clone, Debug, Default)]
pub struct Report {
    pub tried: usize,
    /// Of those tried, the ones that ran out of fuel, were declined, or on which A's behaviour is undefined.
    pub inconclusive: usize,
    /// Of the inconclusive, the ones that ran out of fuel.
    pub out_of_fuel: usize,
    /// Of the inconclusive, the ones that reached what cannot be run, and the first such thing.
    pub declined: usize,
    pub first_declined: Option<String>,
    /// The first undefined behaviour, with its place in A.
    pub undefined: Option<Diagnostic>,
    pub difference: Option<Difference>,
}

/// Displays as one line: `@f(3): A returns 2, but B returns 3`.
#[derive(Clone, Debug)]
pub struct Difference {
    /// The smallest differing input that was found, as a call.
    pub input: String,
    /// What each does, such as `returns 2`.
    pub a: String,
    pub b: String,
    /// What stopped B, if it was a fault.
    pub fault: Option<Diagnostic>,
    pub culprit: Option<Culprit>,
    /// There is none if the input is more than the debugger can be told on a command line.
    pub replay: Option<Replay>,
}

/// The differing input, as the debugger takes it.
#[derive(Clone, Debug)]
pub struct Replay {
    /// As in `f(3)`.
    pub call: String,
    /// The file that is its standard input.
    pub input: Option<String>,
}

impl fmt::Display for Difference {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}: A {}, but B {}", self.input, self.a, self.b)
    }
}

/// Compares the function called `name` on generated inputs. Both modules must be valid IR.
pub fn function(a: &Graph, b: &Graph, name: &str, settings: &Settings) -> Result<Report, Diagnostic> {
    let mut trial = Trial::new(a, b, name, settings.fuel)?;
    let cases = Generator::new(a, trial.a.function, settings.seed).take(settings.tries);
    // With nothing to vary there is only one input, which may have the fuel of all.
    if a.arguments(trial.a.function).next().is_none() && !cases.clone().take(1).any(|case| trial.reads_input(&case)) {
        trial.fuel = settings.fuel.saturating_mul(settings.tries as u64);
    }
    Ok(search(&mut trial, cases))
}

/// Compares `main` with each of `inputs`, a name and its bytes, as standard input.
pub fn program(a: &Graph, b: &Graph, inputs: &[(String, Vec<u8>)], fuel: u64) -> Result<Report, Diagnostic> {
    Ok(search(&mut Trial::new(a, b, "main", fuel)?, Case::for_files(inputs).into_iter()))
}

/// The SysY run time as one file of C.
pub fn runtime() -> String {
    include_str!("../../runtime/sysy.c").replace("#include \"sysy.h\"\n", include_str!("../../runtime/sysy.h"))
}

fn search(trial: &mut Trial, cases: impl Iterator<Item = Case> + Clone) -> Report {
    let (mut report, mut settled, mut is_b_slow) = (Report::default(), Set::default(), false);
    for case in cases.clone() {
        if settled.contains(&case.arguments) {
            continue;
        }
        let mut verdict = trial.judge(&case, Patience::Short, None);
        if !trial.has_read_input && matches!(case.stream, Stream::Numbers(_)) {
            settled.insert(case.arguments.clone());
        }
        let mut smallest = case.clone();
        match verdict {
            Verdict::Differ(Mismatch { is_unfinished: true, .. }) if is_b_slow => verdict = Verdict::OutOfFuel,
            Verdict::Differ(Mismatch { is_unfinished, .. }) => {
                smallest = shrink::shrink(trial, case.clone(), is_unfinished);
                verdict = trial.judge(&smallest, Patience::Long, None);
                // B only needed longer, so larger inputs will exhaust it without its being wrong.
                if matches!(verdict, Verdict::Same) && smallest != case {
                    (verdict, is_b_slow) = (Verdict::OutOfFuel, true);
                }
            }
            _ => {}
        }
        if let Some(Mismatch { a, b, fault, .. }) = report.count(verdict) {
            let input = wording::case(trial.a.graph, trial.a.function, &smallest, trial.has_read_input);
            let replay = wording::replay(trial.a.graph, trial.a.function, &smallest, trial.has_read_input);
            let culprit = culprit::find(trial, smallest, cases);
            report.difference = Some(Difference { input, a, b, fault, culprit, replay });
            break;
        }
    }
    report
}

impl Report {
    pub fn is_conclusive(&self) -> bool {
        self.inconclusive < self.tried
    }

    /// Counts one input, and hands back a difference.
    fn count(&mut self, verdict: Verdict) -> Option<Mismatch> {
        self.tried += 1;
        match verdict {
            Verdict::Same => return None,
            Verdict::Differ(mismatch) => return Some(mismatch),
            Verdict::OutOfFuel => self.out_of_fuel += 1,
            Verdict::Declined(why) => {
                self.declined += 1;
                self.first_declined.get_or_insert(why);
            }
            Verdict::Undefined(why) => _ = self.undefined.get_or_insert(why),
        }
        self.inconclusive += 1;
        None
    }
}
