//! How a state's behaviour differs from the reference's.

use std::fmt;

use crate::interp::{Behaviour, Ending, Trial};
use crate::source::Diagnostic;

/// Lower levels take more steps for the same work, but not this many times more.
const SLOWDOWN: u64 = 32;
const SPARE_STEPS: u64 = 1_000_000;
/// Enough to show the line on which a runaway's output starts to differ.
const SPARE_OUTPUT: usize = 4096;
/// How much of a long line is shown, on each side of its first difference.
const CONTEXT_BYTES: usize = 40;

#[derive(Clone, Debug, PartialEq)]
pub enum Difference {
    /// The first line that differs, counted from 1, with its newline. It is empty where the output has ended.
    Output {
        line: usize,
        expected: String,
        actual: String,
    },
    Status {
        expected: u8,
        actual: u8,
    },
    /// Where there is no `main`: a call such as `@f(3)`, and what it does, such as `returns 2`.
    Call {
        call: String,
        expected: String,
        actual: String,
    },
    Fault(Diagnostic),
    /// It goes on far longer than the reference.
    Runaway,
    /// There is nothing to run: the pass crashed, or left what the verifier rejects.
    Broken(Diagnostic),
}

impl Difference {
    /// The trial that a later state gets, if `reference` came of `trial`.
    pub fn trial<'a>(trial: Trial<'a>, reference: &Behaviour) -> Trial<'a> {
        let fuel = reference.steps.saturating_mul(SLOWDOWN).saturating_add(SPARE_STEPS);
        Trial { fuel, output_limit: reference.output.len() + SPARE_OUTPUT, is_checked: false, ..trial }
    }

    /// What a user would notice first. A run that could not be finished differs only by what it has printed.
    pub fn between(reference: &Behaviour, other: &Behaviour) -> Option<Difference> {
        let (expected, actual) = (&reference.output, &other.output);
        let common = expected.iter().zip(actual).take_while(|(one, other)| one == other).count();
        if common < actual.len() || (common < expected.len() && matches!(other.ending, Ending::Exited(_))) {
            let line = 1 + expected[..common].iter().filter(|&&byte| byte == b'\n').count();
            return Some(Difference::Output {
                line,
                expected: around(expected, common),
                actual: around(actual, common),
            });
        }
        match (&reference.ending, &other.ending) {
            (&Ending::Exited(expected), &Ending::Exited(actual)) if expected != actual => {
                Some(Difference::Status { expected, actual })
            }
            (_, Ending::Fault(flaw) | Ending::Undefined(flaw)) => Some(Difference::Fault(flaw.what.clone())),
            (_, Ending::OutOfFuel(_)) => Some(Difference::Runaway),
            (_, Ending::Exited(_) | Ending::Unsupported(_) | Ending::Cancelled) => None,
        }
    }

    pub fn word(&self) -> &'static str {
        match self {
            Difference::Output { .. } => "output",
            Difference::Status { .. } => "status",
            Difference::Call { .. } => "call",
            Difference::Fault(_) => "fault",
            Difference::Runaway => "runaway",
            Difference::Broken(_) => "broken",
        }
    }
}

/// The line that holds byte `at`.
fn around(output: &[u8], at: usize) -> String {
    let start = output[..at].iter().rposition(|&byte| byte == b'\n').map_or(0, |newline| newline + 1);
    let end = output[at..].iter().position(|&byte| byte == b'\n').map_or(output.len(), |newline| at + newline + 1);
    let shown = start.max(at.saturating_sub(CONTEXT_BYTES))..end.min(at + CONTEXT_BYTES);
    let dots = |is_cut: bool| if is_cut { "..." } else { "" };
    format!("{}{}{}", dots(shown.start > start), String::from_utf8_lossy(&output[shown.clone()]), dots(shown.end < end))
}

impl fmt::Display for Difference {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let quoted = |text: &str| if text.is_empty() { "missing".to_owned() } else { format!("{text:?}") };
        match self {
            Difference::Output { line, expected, actual } => {
                write!(f, "line {line} of the output was {}, and is now {}", quoted(expected), quoted(actual))
            }
            Difference::Status { expected, actual } => write!(f, "the exit status was {expected}, and is now {actual}"),
            Difference::Call { call, expected, actual } => write!(f, "{call} {expected} at first, but now {actual}"),
            Difference::Fault(fault) => write!(f, "the program now faults {}", fault.message),
            Difference::Runaway => write!(f, "the program is still running after {SLOWDOWN} times as many steps"),
            Difference::Broken(error) => f.write_str(&error.message),
        }
    }
}
