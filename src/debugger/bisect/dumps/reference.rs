//! The first complete state, and what it takes for a later one to behave as it does.

use crate::compare::{self, Pairing, Settings};
use crate::debugger::Timeline;
use crate::debugger::bisect::search::{Cancelled, Finding};
use crate::debugger::bisect::{Conclusion, Difference, Progress, Request, Verdict};
use crate::import::{Coverage, Missing, Moment, Obstacle, Portion, State};
use crate::interp::{Behaviour, Ending, Flaw, Trial};
use crate::ir::{Flags, Graph};
use crate::pipeline::guard;
use crate::source::Diagnostic;

/// What it costs, in steps of the program, to print and read one node.
const STEPS_PER_NODE: u64 = 300;
/// The inputs that each function gets, where there is no `main`.
const TRIES: usize = 60;

pub struct Reference {
    pub run: usize,
    pub state: State,
    /// That of `main`, if there is one.
    pub behaviour: Option<Behaviour>,
}

impl Reference {
    /// Among the first `run_count` runs.
    pub fn find(timeline: &mut Timeline, run_count: usize, request: Request) -> Result<Reference, Box<Conclusion>> {
        let cannot = |why| Box::new(Verdict::Unsupported(why).into());
        let mut error = Missing::Module.diagnostic(timeline.graph());
        let record = timeline.record.clone();
        let imported = record.imported.as_ref().expect("the passes are another compiler's");
        let runs = record.journal.runs();
        let lone = runs.iter().position(|run| run.end > run.begin).filter(|_| imported.has_lone_function());
        for run in (0..run_count).filter(|&run| imported.runs[run].coverage == Coverage::Module || Some(run) == lone) {
            (request.progress)(Progress { trials: 0, run });
            let moment = timeline.moment(run);
            match moment.read(Portion::Program) {
                Ok(state) => return Reference::new(moment, state, request),
                Err(Obstacle::Incomplete(missing)) => error = missing.diagnostic(moment.graph),
                Err(obstacle) => return Err(cannot(in_first(obstacle.diagnostic(moment)))),
            }
        }
        Err(cannot(Diagnostic { message: format!("no state is complete: {}", error.message), ..error }))
    }

    fn new(moment: Moment, state: State, request: Request) -> Result<Reference, Box<Conclusion>> {
        let (graph, run) = (&state.graph, moment.run);
        if graph.function_named("main").is_none() && moment.imported.runs[run].is_file && has_no_secrets(graph) {
            return Ok(Reference { run, state, behaviour: None });
        }
        let trial = Trial::new(request.input, request.fuel, request.control).checked();
        let behaviour = guard("run", || trial.run(graph)).map_err(|it| Conclusion::from(Verdict::Unsupported(it)))?;
        let verdict = match &behaviour.ending {
            Ending::Exited(_) => return Ok(Reference { run, state, behaviour: Some(behaviour) }),
            Ending::Undefined(flaw) => Verdict::Undefined(carry_over(moment, &state, flaw)),
            Ending::Fault(flaw) => Verdict::Faults(carry_over(moment, &state, flaw)),
            Ending::Unsupported(why) => Verdict::Unsupported(in_first(moment.locate(&state, why))),
            Ending::OutOfFuel(place) => Verdict::OutOfFuel(place.map(|node| state.origin(node))),
            Ending::Cancelled => Verdict::Cancelled,
        };
        Err(Box::new(Conclusion { verdict, has_asked_for_input: behaviour.has_asked_for_input }))
    }

    /// Of trying one state, in steps of the program.
    pub fn cost(&self) -> u64 {
        STEPS_PER_NODE * self.state.graph.node_count() as u64 + self.behaviour.as_ref().map_or(1, |it| it.steps)
    }

    pub fn judge(&self, moment: Moment, state: &State, request: Request) -> Result<Finding, Cancelled> {
        let Some(behaviour) = &self.behaviour else {
            return Ok(guard("run", || self.judge_functions(moment, state)).unwrap_or_else(Finding::CannotRun));
        };
        if state.graph.function_named("main").is_none_or(|main| state.graph.entry(main).is_none()) {
            return Ok(Finding::Differs(Difference::Broken(Diagnostic::new("the function `main` is gone"))));
        }
        let trial = Difference::trial(Trial::new(request.input, request.fuel, request.control), behaviour);
        Ok(match Finding::of(trial, behaviour, &state.graph)? {
            Finding::Differs(Difference::Fault(why)) => Finding::Differs(Difference::Fault(moment.locate(state, &why))),
            Finding::CannotRun(why) => Finding::CannotRun(moment.locate(state, &why)),
            finding => finding,
        })
    }

    /// As `compare` does. A pass may fit an internal function to its callers, so only they are held to anything.
    fn judge_functions(&self, moment: Moment, state: &State) -> Finding {
        if let Some(refusal) = state.refusal() {
            return Finding::CannotRun(refusal.diagnostic(moment));
        }
        let (before, settings) = (&self.state.graph, Settings { tries: TRIES, ..Settings::default() });
        let is_public = |name: &&String| {
            before.function_named(name).is_some_and(|function| !before.flags(function).contains(Flags::INTERNAL))
        };
        let mut is_conclusive = false;
        for name in Pairing::new(before, &state.graph).common.iter().filter(is_public) {
            let report = compare::function(before, &state.graph, name, &settings).unwrap_or_default();
            if let Some(compare::Difference { input, a, b, .. }) = report.difference {
                return Finding::Differs(Difference::Call { call: input, expected: a, actual: b });
            }
            is_conclusive |= report.is_conclusive();
        }
        let why = "there is no function `main` to run, and no other could be run on inputs made up for it";
        if is_conclusive { Finding::Same } else { Finding::CannotRun(Diagnostic::new(why)) }
    }
}

/// Comparing two functions compares the globals that they leave, and a pass may do as it likes with an internal one.
fn has_no_secrets(graph: &Graph) -> bool {
    !graph.globals().any(|it| graph.flags(it).contains(Flags::INTERNAL) && !graph.flags(it).contains(Flags::CONSTANT))
}

fn in_first(error: Diagnostic) -> Diagnostic {
    Diagnostic { message: format!("the first complete state cannot be run: {}", error.message), ..error }
}

/// `flaw`, which is about the graph of `state`, as one about the record.
pub fn carry_over(moment: Moment, state: &State, flaw: &Flaw) -> Flaw {
    let related = flaw.related.as_ref().map(|related| moment.locate(state, related));
    Flaw { node: state.origin(flaw.node), what: moment.locate(state, &flaw.what), related }
}
