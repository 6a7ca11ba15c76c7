//! The search among checkpoints. A later rewrite can mask a fault, so it first walks forwards in strides as short as
//! it can afford, and only then halves the stride in which behaviour changed.

use super::{Culprit, Difference, Progress, Request, Verdict};
use crate::analysis::verify_function;
use crate::debugger::Timeline;
use crate::interp::{Behaviour, Ending, Trial};
use crate::ir::{Graph, NoteKind, Step};
use crate::pipeline::guard;
use crate::source::Diagnostic;

/// What one walk may cost, in steps of the program. It is not a time, so that a verdict is the same on any machine.
pub const WALK_STEPS: u64 = 400_000_000;
/// What it costs to get a state ready to run, and for each of its nodes.
const LOADING_STEPS: u64 = 20_000;
const STEPS_PER_NODE: u64 = 10;

pub struct Search<'a> {
    pub(super) timeline: &'a mut Timeline,
    request: Request<'a>,
    pub(super) reference: &'a Behaviour,
    trials: usize,
}

#[derive(Clone)]
pub enum Finding {
    Same,
    Differs(Difference),
    CannotRun(Diagnostic),
}

/// What a search of some checkpoints came to.
struct Found {
    /// The index of one that differs, while the nearest before it that can be run does not.
    change: Option<(usize, Difference)>,
    /// How many are known to behave. All of these come before `change`.
    sound: usize,
    /// Why the last one before `change`, or the last of all, could not be run.
    gap: Option<Diagnostic>,
}

pub struct Cancelled;

impl<'a> Search<'a> {
    pub fn new(timeline: &'a mut Timeline, request: Request<'a>, reference: &'a Behaviour) -> Search<'a> {
        Search { timeline, request, reference, trials: 1 }
    }

    pub fn verdict(mut self) -> Verdict {
        self.among_passes().unwrap_or(Verdict::Cancelled)
    }

    fn among_passes(&mut self) -> Result<Verdict, Cancelled> {
        let record = self.timeline.record.clone();
        let runs = record.journal.runs();
        let finished = &runs[1..runs.len() - usize::from(record.stop.is_some())];
        let ends: Vec<Step> = finished.iter().filter(|run| run.end > run.begin).map(|run| run.end).collect();
        let Found { change, sound, gap } = self.first_change(&ends, record.end_of_middle_end())?;
        let culprit = match (change, gap, &record.stop) {
            (Some((index, how)), None, _) => self.within(record.journal.run_at(ends[index]), how, sound == index)?,
            (None, _, Some(stop)) => self.broken(stop.errors[0].clone(), sound == ends.len()),
            (_, Some(why), _) => {
                let help = format!("the {sound} earlier states that could be run behave as the front end's IR does");
                return Ok(Verdict::Unsupported(why.help(help)));
            }
            (None, None, None) => return Ok(Verdict::Same { tried: sound, changes: ends.len() }),
        };
        Ok(match self.excuse(&culprit)? {
            Some(doubt) => Verdict::Excused(doubt, culprit),
            None => Verdict::Differs(culprit),
        })
    }

    /// Narrows the blame from the end of a run, where behaviour differs by `how`, to a rewrite.
    fn within(&mut self, run: usize, how: Difference, is_first: bool) -> Result<Culprit, Cancelled> {
        let record = self.timeline.record.clone();
        let (journal, pass) = (&record.journal, &record.journal.runs()[run]);
        let whole =
            Culprit { run, function: pass.function, rewrite: None, step: pass.end, how, is_first, suspects: None };
        let rewrites = journal.rewrites_of(pass);
        let blame =
            |rewrite: usize, rest| Culprit { rewrite: Some(rewrite), step: journal.rewrites()[rewrite].end, ..rest };
        if rewrites.len() == 1 {
            return Ok(blame(rewrites.start, whole));
        }
        if !pass.is_local {
            let warning = journal.notes().iter().find(|note| note.run == run && note.kind == NoteKind::Warning);
            let marked = warning.and_then(|note| journal.birth(note.node)).map(|step| journal.rewrite_at(step));
            return Ok(match marked.filter(|rewrite| rewrites.contains(rewrite)) {
                Some(rewrite) => blame(rewrite, whole),
                None => whole,
            });
        }
        let ends: Vec<Step> = journal.rewrites()[rewrites.clone()].iter().map(|rewrite| rewrite.end).collect();
        Ok(match self.first_change(&ends, pass.end)? {
            Found { change: Some((index, how)), sound, gap: None } => {
                blame(rewrites.start + index, Culprit { how, is_first: is_first && sound == index, ..whole })
            }
            _ => whole,
        })
    }

    /// Blames the run at which the record ends early, and if it can the first rewrite that the verifier rejects.
    fn broken(&mut self, error: Diagnostic, is_first: bool) -> Culprit {
        let record = self.timeline.record.clone();
        let (journal, run) = (&record.journal, record.journal.runs().len() - 1);
        let (pass, is_invalid) = (&journal.runs()[run], record.stop.as_ref().is_some_and(|it| !it.faults.is_empty()));
        let rewrite = pass.function.filter(|_| is_invalid && pass.is_local).map(|function| {
            let valid = journal.rewrites()[journal.rewrites_of(pass)].partition_point(|rewrite| {
                self.timeline.seek(rewrite.end);
                verify_function(self.timeline.graph(), function).is_empty()
            });
            journal.rewrites_of(pass).start + valid
        });
        let rewrite = rewrite.filter(|rewrite| journal.rewrites_of(pass).contains(rewrite));
        let step = rewrite.map_or(pass.end, |rewrite| journal.rewrites()[rewrite].end);
        Culprit {
            run,
            function: pass.function,
            rewrite,
            step,
            how: Difference::Broken(error),
            is_first,
            suspects: None,
        }
    }

    /// The state before the first of `steps` behaves. The walk takes in `landmark` and the last, whatever they cost.
    fn first_change(&mut self, steps: &[Step], landmark: Step) -> Result<Found, Cancelled> {
        let cost = self.reference.steps + LOADING_STEPS + STEPS_PER_NODE * self.timeline.graph().node_count() as u64;
        let stride = steps.len().div_ceil((WALK_STEPS / cost).max(1) as usize);
        let is_on_walk =
            |&index: &usize| (index + 1) % stride == 0 || index + 1 == steps.len() || steps[index] == landmark;
        let mut found = Found { change: None, sound: 0, gap: None };
        // Those in `open` lie between one that behaves and one that differs or cannot be run.
        let mut open = 0..steps.len();
        let mut walk = (0..steps.len()).filter(is_on_walk);
        while !open.is_empty() {
            let Some(index) = (if found.change.is_some() { Some(open.start.midpoint(open.end)) } else { walk.next() })
            else {
                break;
            };
            match self.try_step(steps[index])? {
                Finding::Same => (open.start, found.sound, found.gap) = (index + 1, found.sound + 1, None),
                Finding::Differs(how) => (open.end, found.change) = (index, Some((index, how))),
                Finding::CannotRun(why) => (open.start, found.gap) = (index + 1, Some(why)),
            }
        }
        Ok(found)
    }

    fn try_step(&mut self, step: Step) -> Result<Finding, Cancelled> {
        let run = self.timeline.journal().run_at(step);
        (self.request.progress)(Progress { trials: self.trials, run });
        self.trials += 1;
        self.timeline.seek(step);
        // Unless the record was made with the verifier, a state may be beyond what the interpreter assumes.
        let (graph, function) = (self.timeline.graph(), self.timeline.journal().runs()[run].function);
        Finding::of(self.trial(), self.reference, graph).map(|finding| match (finding, function) {
            (Finding::CannotRun(why), Some(function)) => match verify_function(graph, function).first() {
                Some(fault) => {
                    let message = format!("the IR is invalid at {}: {}", fault.node, fault.message);
                    Finding::Differs(Difference::Broken(Diagnostic::at(graph.span(fault.node), message)))
                }
                None => Finding::CannotRun(why),
            },
            (finding, _) => finding,
        })
    }

    pub(super) fn trial(&self) -> Trial<'a> {
        Difference::trial(Trial::new(self.request.input, self.request.fuel, self.request.control), self.reference)
    }
}

impl Finding {
    pub fn of(trial: Trial, reference: &Behaviour, graph: &Graph) -> Result<Finding, Cancelled> {
        let behaviour = match guard("run", || trial.run(graph)) {
            Ok(behaviour) => behaviour,
            Err(crash) => return Ok(Finding::CannotRun(crash)),
        };
        match (Difference::between(reference, &behaviour), behaviour.ending) {
            (_, Ending::Cancelled) => Err(Cancelled),
            (Some(how), _) => Ok(Finding::Differs(how)),
            (None, Ending::Unsupported(why)) => Ok(Finding::CannotRun(why)),
            (None, _) => Ok(Finding::Same),
        }
    }
}
