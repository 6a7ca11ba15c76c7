//! Finds where in a record the program first behaves otherwise than the front end's IR does.
//!
//! The front end's IR runs first, with the checks for undefined behaviour: a program that has any gets no verdict.
//! Then come the ends of passes, and last the checkpoints within the first pass that ends wrong.

mod difference;
mod dumps;
mod excuse;
mod report;
mod search;
#[cfg(test)]
mod tests;

pub use difference::Difference;
pub use dumps::{Reach, Suspects};

use super::Timeline;
use crate::interp::{Behaviour, Doubt, Ending, Flaw, Trial};
use crate::ir::{Control, NodeId, Step};
use crate::source::Diagnostic;
use search::Search;

/// The steps that the front end's IR may take, unless the user says otherwise.
pub const DEFAULT_FUEL: u64 = 2_000_000_000;

#[derive(Clone, Copy)]
pub struct Request<'a> {
    pub input: &'a [u8],
    /// For the front end's IR. A later state gets a multiple of what that used.
    pub fuel: u64,
    pub control: &'a Control,
    pub progress: &'a dyn Fn(Progress),
}

/// Told before each run of the program.
#[derive(Clone, Copy, Debug)]
pub struct Progress {
    /// How many have ended.
    pub trials: usize,
    /// The run of a pass whose work is tried next.
    pub run: usize,
}

#[derive(Clone, Debug)]
pub struct Conclusion {
    pub verdict: Verdict,
    /// Whether the program tried to read its input before any pass. If that was empty, little of it may have run.
    pub has_asked_for_input: bool,
}

#[derive(Clone, Debug)]
pub enum Verdict {
    /// Of the `changes` runs of passes that edit something, the ends of `tried` were run, the last among them.
    Same {
        tried: usize,
        changes: usize,
    },
    /// In another compiler's dumps, of which some states may be beyond running.
    SameSoFar(Reach),
    Differs(Culprit),
    /// The program's own fault, found before any pass.
    Undefined(Flaw),
    /// The program stops before any pass, as it would under `run`.
    Faults(Flaw),
    /// Behaviour differs, but the program left the pass free to change it.
    Excused(Doubt, Culprit),
    OutOfFuel(Option<NodeId>),
    Unsupported(Diagnostic),
    Cancelled,
}

#[derive(Clone, Debug)]
pub struct Culprit {
    /// Among the journal's runs.
    pub run: usize,
    pub function: Option<NodeId>,
    /// Among the journal's rewrites. There is none if only the pass as a whole can be blamed.
    pub rewrite: Option<usize>,
    /// The end of the rewrite, or else of the run.
    pub step: Step,
    pub how: Difference,
    /// Whether every earlier end of a pass, and checkpoint of this one, was run. If not, the one just before was, but
    /// an earlier fault that a later rewrite masks may have been missed.
    pub is_first: bool,
    pub suspects: Option<Suspects>,
}

impl From<Verdict> for Conclusion {
    /// For a program that has not been run.
    fn from(verdict: Verdict) -> Conclusion {
        Conclusion { verdict, has_asked_for_input: false }
    }
}

impl<'a> Request<'a> {
    pub fn new(input: &'a [u8], control: &'a Control) -> Request<'a> {
        Request { input, fuel: DEFAULT_FUEL, control, progress: &|_| {} }
    }
}

/// Leaves `timeline` at any step.
pub fn bisect(timeline: &mut Timeline, request: Request) -> Conclusion {
    let record = timeline.record.clone();
    if let Some(imported) = &record.imported {
        return dumps::bisect(timeline, imported, request);
    }
    let front_end = &record.journal.runs()[0];
    if !front_end.is_sound {
        return Verdict::Unsupported(record.errors().swap_remove(0)).into();
    }
    (request.progress)(Progress { trials: 0, run: 0 });
    timeline.seek(front_end.end);
    let reference = Trial::new(request.input, request.fuel, request.control).checked().run(timeline.graph());
    let has_asked_for_input = reference.has_asked_for_input;
    let verdict = match reference {
        Behaviour { ending: Ending::Exited(_), .. } => Search::new(timeline, request, &reference).verdict(),
        Behaviour { ending: Ending::Undefined(flaw), .. } => Verdict::Undefined(flaw),
        Behaviour { ending: Ending::Fault(flaw), .. } => Verdict::Faults(flaw),
        Behaviour { ending: Ending::Unsupported(why), .. } => Verdict::Unsupported(why),
        Behaviour { ending: Ending::OutOfFuel(place), .. } => Verdict::OutOfFuel(place),
        Behaviour { ending: Ending::Cancelled, .. } => Verdict::Cancelled,
    };
    Conclusion { verdict, has_asked_for_input }
}
