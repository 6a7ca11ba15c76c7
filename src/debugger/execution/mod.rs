//! Running the program itself, as it is at the cursor: the commands `run`, `start`, `exec`, `fuel` and `kill`.
//!
//! A `worker` holds the machine. Commands wait for its answer, unless whoever presents the debugger has asked to be
//! told of it instead, as the screen does.

mod call;
mod dumps;
mod report;
#[cfg(test)]
mod tests;
mod worker;

use std::sync::Arc;

pub use worker::Pause;

use super::command::{Motion, Spot};
use super::{Debugger, Reply};
use crate::interp::stepper::{Goal, State};
use crate::ir::{NodeId, Op, Set, Step};
use worker::{Answer, Launch, Order, Worker};

/// The instructions that one command may execute when nobody could interrupt it.
const DEFAULT_FUEL: u64 = 100_000_000;

/// Says, from another thread, that `Debugger::collect` has something to take.
pub type Notify = Arc<dyn Fn() + Send + Sync>;

#[derive(Default)]
pub struct Runner {
    worker: Option<Worker>,
    notify: Option<Notify>,
    fuel: Option<u64>,
    execution: Option<Execution>,
}

pub struct Execution {
    /// As in `gcd(12, 18)` or `main`.
    pub call: String,
    /// The checkpoint whose code is running.
    pub basis: Step,
    pub state: State,
    pub pause: Pause,
    /// The registers that differ from where it stood before.
    pub changed: Vec<String>,
    place: Place,
    /// Why there is nothing to run at the cursor.
    pub obstacle: Option<String>,
}

/// Where the user left a run, in terms that carry over to other code.
#[derive(Clone)]
enum Place {
    Start,
    /// In this call of the function of this name.
    Call(String, u64),
    End,
}

impl Debugger {
    pub fn execution(&self) -> Option<&Execution> {
        self.runner.execution.as_ref()
    }

    /// From now on commands do not wait for the program, and need no fuel.
    pub fn run_in_background(&mut self, notify: Notify) {
        self.runner.notify = Some(notify);
    }

    pub fn is_program_busy(&self) -> bool {
        self.runner.worker.as_ref().is_some_and(Worker::is_busy)
    }

    /// Stops the program where it is, and drops the commands that wait for it.
    pub fn interrupt(&self) {
        self.runner.worker.iter().for_each(Worker::interrupt);
    }

    pub(super) fn start_program(&mut self, call: &str, runs_to_end: bool) -> Result<Reply, String> {
        let again = self.execution().map_or("main", |execution| &execution.call).to_owned();
        let call = if call.is_empty() { &again } else { call };
        self.launch(call, if runs_to_end { Place::End } else { Place::Start }, true)?;
        Ok(self.await_program())
    }

    pub(super) fn move_program(&mut self, motion: Motion) -> Result<Reply, String> {
        let execution = self.execution().ok_or("no program is running; `start` starts one")?;
        execution.obstacle.clone().map_or(Ok(()), Err)?;
        let order = match motion {
            Motion::To(spot) => Order::Reach(Goal::AnyOf(self.instructions_at(&spot, execution.basis)?)),
            motion => Order::Move(motion),
        };
        let fuel = self.fuel();
        self.runner.worker.as_mut().expect("a program has a worker").send(order, fuel, true);
        Ok(self.await_program())
    }

    pub(super) fn kill_program(&mut self) -> Result<Reply, String> {
        self.runner.worker.iter_mut().for_each(Worker::abandon);
        let execution = self.runner.execution.take().ok_or("no program is running")?;
        Ok(Reply::status(format!("{} is no longer running", execution.call)))
    }

    pub(super) fn set_fuel(&mut self, fuel: u64) -> Reply {
        self.runner.fuel = Some(fuel);
        Reply::status(format!("one command may now execute {fuel} instructions")).with("fuel", fuel)
    }

    /// Starts the same call again if the cursor has come to another checkpoint, or if it `must`.
    pub fn restart_program(&mut self, must: bool) {
        let Some(Execution { call, basis, place, obstacle, .. }) = self.execution() else { return };
        if !must && obstacle.is_none() && self.runnable_step() == Ok(*basis) {
            return;
        }
        match self.launch(&call.clone(), place.clone(), false) {
            Ok(()) => _ = self.await_program(),
            Err(why_not) => {
                self.runner.worker.iter_mut().for_each(Worker::abandon);
                let execution = self.runner.execution.as_mut().expect("it was running");
                (execution.state, execution.obstacle) = (State::default(), Some(why_not));
            }
        }
    }

    /// Goes on with the settings and the call of the record before this one.
    pub(super) fn take_over_program(&mut self, old: &Debugger) {
        (self.runner.notify, self.runner.fuel) = (old.runner.notify.clone(), old.runner.fuel);
        self.runner.execution = old.execution().map(|it| Execution::new(it.call.clone(), 0, it.place.clone()));
        self.restart_program(true);
    }

    /// Takes what the worker has to say. If that answers a command, the function follows the program.
    pub fn collect(&mut self) {
        while let Some(answer) = self.runner.worker.as_mut().and_then(|worker| worker.receive(false)) {
            self.accept(answer);
        }
    }

    fn await_program(&mut self) -> Reply {
        if self.runner.notify.is_some() {
            return Reply::default();
        }
        while let Some(answer) = self.runner.worker.as_mut().and_then(|worker| worker.receive(true)) {
            self.accept(answer);
        }
        self.report_stop()
    }

    fn accept(&mut self, Answer { state, pause, is_asked_for }: Answer) {
        let (graph, innermost) = (self.timeline.graph(), state.stack.first().map(|it| (it.function, it.ordinal)));
        let Some(execution) = &mut self.runner.execution else { return };
        if is_asked_for {
            let call = innermost.filter(|_| state.ending.is_none());
            execution.place = call.map_or(Place::End, |(function, ordinal)| Place::Call(graph.name(function), ordinal));
        }
        if state.executed != execution.state.executed {
            let before = &execution.state.registers;
            let changed = state.registers.iter().filter(|it| !before.is_empty() && !before.contains(it));
            execution.changed = changed.map(|(name, _)| name.clone()).collect();
        }
        (execution.state, execution.pause) = (state, pause);
        // The screen would flicker from one function to another while the program runs.
        if is_asked_for && pause != Pause::Running {
            self.choose_function(innermost.map(|(function, _)| function));
        }
    }

    fn launch(&mut self, call: &str, place: Place, is_asked_for: bool) -> Result<(), String> {
        let basis = self.runnable_step()?;
        let (call, invocation) = call::parse(self, call)?;
        let goal = match &place {
            Place::Call(name, ordinal) => {
                self.function_named(name).map_or(Goal::Count(0), |it| Goal::Call(it, *ordinal))
            }
            Place::Start => Goal::Count(0),
            Place::End => Goal::End,
        };
        self.choose_function(Some(invocation.function).filter(|_| is_asked_for));
        let (launch, fuel) = (Launch { basis, invocation, input: self.input.bytes.clone() }, self.fuel());
        let Runner { worker, notify, execution, .. } = &mut self.runner;
        let worker = worker.get_or_insert_with(|| Worker::new(self.timeline.clone(), notify.clone()));
        worker.abandon();
        worker.send(Order::Start(launch, goal), fuel, is_asked_for);
        *execution = Some(Execution::new(call, basis, place));
        Ok(())
    }

    fn fuel(&self) -> u64 {
        self.runner.fuel.unwrap_or(if self.runner.notify.is_some() { u64::MAX } else { DEFAULT_FUEL })
    }

    fn runnable_step(&self) -> Result<Step, String> {
        if self.record().imported.is_some() {
            return Err(format!("dumps cannot be stepped through{}", self.way_to_step_through_state()));
        }
        self.journal().checkpoint_before(self.position.step).ok_or_else(|| match self.journal().runs()[0].is_sound {
            true => "there is nothing to run until the front end has finished; `next` runs it".to_owned(),
            false => "the IR has faults, so it cannot be run".to_owned(),
        })
    }

    /// The instructions that can be stood at, of a node or a line, in the code of step `basis`.
    fn instructions_at(&mut self, spot: &Spot, basis: Step) -> Result<Set<NodeId>, String> {
        self.timeline.seek(basis);
        let found = self.find_instructions(spot);
        self.timeline.seek(self.position.step);
        found
    }

    fn find_instructions(&self, spot: &Spot) -> Result<Set<NodeId>, String> {
        let (graph, source) = (self.graph(), &self.record().source);
        let is_step = |&node: &NodeId| graph.op(node) != Op::Phi;
        match *spot {
            Spot::Line(ref line) => {
                let line = line.resolve(source)?;
                let is_on_line = |&node: &NodeId| line.compare(source, graph.span(node)).is_some_and(|it| it.is_eq());
                let blocks = graph.defined_functions().flat_map(|function| graph.blocks(function));
                let found: Set<NodeId> =
                    blocks.filter_map(|block| graph.instructions(block).filter(is_step).find(is_on_line)).collect();
                if found.is_empty() { Err(format!("no instruction comes from line {line} here")) } else { Ok(found) }
            }
            Spot::Node(node) => {
                let start_of = |block| Ok(graph.instructions(block).filter(is_step).collect());
                match graph.op(self.existing(node)?) {
                    _ if !graph.is_live(node) => Err(format!("{node} is not in the code that is running")),
                    Op::Phi => self.find_instructions(&Spot::Node(graph.block_of(node))),
                    Op::Block => start_of(node).map(|all: Vec<NodeId>| all.into_iter().take(1).collect()),
                    Op::Function if graph.entry(node).is_some() => {
                        self.find_instructions(&Spot::Node(graph.entry(node).expect("it has a body")))
                    }
                    op if op.is_instruction() => Ok(Set::from_iter([node])),
                    _ => Err(format!("{node} is not an instruction, a block or a defined function")),
                }
            }
        }
    }
}

impl Execution {
    fn new(call: String, basis: Step, place: Place) -> Execution {
        let (state, pause) = (State::default(), Pause::Running);
        Execution { call, basis, state, pause, changed: Vec::new(), place, obstacle: None }
    }

    /// The instruction that is next, or at which the run ended.
    pub fn instruction(&self) -> Option<NodeId> {
        self.state.stack.first()?.instruction
    }
}
