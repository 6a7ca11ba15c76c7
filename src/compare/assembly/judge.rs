//! Runs the source in the interpreter and the assembly on the machine, on one input, and compares what they do.

use std::time::{Duration, Instant};

use super::binary::Binary;
use super::exchange::{self, Reply, Returned, Stretch};
use crate::compare::cases::Case;
use crate::compare::trial::{self, Mismatch, Verdict};
use crate::compare::{scalars, wording};
use crate::interp::sandbox::{Argument, BUFFER_LENGTH, Datum, Ending, Outcome, Request, Sandbox};
use crate::ir::{Graph, NodeId, Op, Type};
use crate::source::Diagnostic;
use crate::source::process::{Finished, Limits, Status};

/// B may run this many times as long as the interpreter did, on top of `Judge::patience`.
const SLOWDOWN: u32 = 10;
/// B is stopped when it has printed this much more than A.
const SURPLUS_OUTPUT: usize = 1 << 20;
/// A global that A writes is compared whole up to this size, and beyond it only where A wrote.
const SMALL_GLOBAL: u64 = 16 << 10;
const MOST_COMPARED_BYTES: u64 = 1 << 20;

pub struct Judge<'a> {
    pub graph: &'a Graph,
    pub binary: Binary<'a>,
    sandbox: Sandbox<'a>,
    /// Whether A read the last case's input.
    pub has_read_input: bool,
    /// The `pc` and `lr` at which B was stopped, if the last case ended so.
    pub stopped_at: Option<(u32, u32)>,
}

#[derive(Clone, Copy)]
pub struct Task {
    pub function: NodeId,
    /// The driver calls the function, and checks its registers. Otherwise it is `main`, and starts as usual.
    pub is_called_alone: bool,
    pub fuel: u64,
    pub patience: Duration,
}

impl<'a> Judge<'a> {
    pub fn new(graph: &'a Graph, binary: Binary<'a>) -> Judge<'a> {
        let sandbox = Sandbox::new(graph).keeping_only_standard_output();
        Judge { graph, binary, sandbox, has_read_input: false, stopped_at: None }
    }

    pub fn interpret(&mut self, task: Task, case: &Case) -> Outcome {
        let (Task { function, fuel, .. }, input) = (task, &*case.stream.bytes());
        let a =
            self.sandbox.call(&Request { function, arguments: &case.arguments, input, fuel, is_strict: true }, None);
        self.has_read_input = a.has_read_input;
        a
    }

    pub fn judge(&mut self, task: Task, case: &Case) -> Result<Verdict, Diagnostic> {
        let began = Instant::now();
        let a = self.interpret(task, case);
        if let Some(verdict) = Verdict::without_b(&a) {
            return Ok(verdict);
        }
        let time = task.patience.saturating_add(began.elapsed() * SLOWDOWN);
        let (mut stretches, mut call) = (Vec::new(), Vec::new());
        if task.is_called_alone {
            stretches = self.stretches(task.function, case);
            call = exchange::call(self.graph, &self.binary.symbols, task.function, &case.arguments, &stretches);
        }
        let limits = Limits { time, output_bytes: a.output.len() + SURPLUS_OUTPUT };
        let (b, reply) = self.binary.run(&call, &case.stream.bytes(), limits)?;
        self.stopped_at = if let Reply::Stopped { pc, lr, .. } = reply { Some((pc, lr)) } else { None };
        let status = match reply {
            Reply::Stopped { signal, .. } => signal.map_or(Status::TimedOut(time), Status::Signal),
            _ => b.status,
        };
        let mismatch = match reply {
            _ if !matches!(status, Status::Exit(_)) => Some(self.abrupt_end(task, &a, &Finished { status, ..b })),
            _ if a.output != b.output => Some(wording::first_differing_line(&a.output, &b.output)),
            Reply::Returned(returned) => self.compare_returns(task, case, &a, &returned, &stretches),
            _ => self.compare_exits(task, &a, status),
        };
        Ok(match mismatch {
            Some((a, b)) => {
                Verdict::Differ(Mismatch { a, b, fault: None, is_unfinished: matches!(status, Status::TimedOut(_)) })
            }
            None => Verdict::of_agreement(self.graph, task.function, &a),
        })
    }

    fn abrupt_end(&self, task: Task, a: &Outcome, b: &Finished) -> (String, String) {
        let ends = wording::ending(self.graph, a);
        match b.status {
            Status::TooMuchOutput(_) if a.output != b.output => {
                let (a, b) = wording::first_differing_line(&a.output, &b.output);
                (a, format!("{b}, and is stopped for printing too much"))
            }
            Status::TimedOut(_) => {
                let b = format!("has not ended after more than {:?}, which --timeout can raise", task.patience);
                (format!("{ends} after {} steps", a.steps), b)
            }
            status => (ends, status.to_string()),
        }
    }

    fn compare_exits(&self, task: Task, a: &Outcome, status: Status) -> Option<(String, String)> {
        let (ends, is_main) = (wording::ending(self.graph, a), self.graph.name(task.function) == "main");
        let (expected, ends) = match a.ending {
            Ending::Exited(expected) => (expected, ends),
            _ if !is_main => return Some((ends, status.to_string())),
            Ending::Returned(Some(Datum::Number(_, bits))) => (bits as u8, format!("exits with status {}", bits as u8)),
            _ => return None,
        };
        (status != Status::Exit(expected.into())).then(|| (ends, status.to_string()))
    }

    fn compare_returns(
        &self,
        task: Task,
        case: &Case,
        a: &Outcome,
        b: &Returned,
        stretches: &[Stretch],
    ) -> Option<(String, String)> {
        let ends = wording::ending(self.graph, a);
        let returns = |ty| (ends.clone(), format!("returns {}", wording::number(ty, b.result(ty))));
        let is_main = self.graph.name(task.function) == "main";
        let wrong_result = match a.ending {
            Ending::Exited(status) if is_main => (b.result(Type::I8) != u64::from(status)).then(|| returns(Type::I32)),
            Ending::Exited(_) => Some((ends.clone(), "returns".to_owned())),
            // A function's caller sees more of its result than the system does of `main`'s.
            Ending::Returned(Some(Datum::Number(ty, bits))) if is_main => {
                (b.result(Type::I8) as u8 != bits as u8).then(|| returns(ty))
            }
            Ending::Returned(Some(Datum::Number(ty, bits))) if ty != Type::PTR => {
                (!trial::is_same_number(ty, bits, b.result(ty))).then(|| returns(ty))
            }
            _ => None,
        };
        let breach = || b.breach().map(|breach| (ends.clone(), format!("returns, but {breach}")));
        wrong_result.or_else(breach).or_else(|| self.compare_memory(case, stretches, &b.memory))
    }

    /// The buffers, and the globals that A has just written. What `main` leaves in them is of no account.
    fn stretches(&self, function: NodeId, case: &Case) -> Vec<Stretch> {
        let (graph, mut stretches) = (self.graph, Vec::new());
        for (parameter, argument) in graph.arguments(function).zip(&case.arguments) {
            if let Argument::Buffer { element, .. } = *argument {
                stretches.push((parameter, 0..BUFFER_LENGTH * graph.types().size(element)));
            }
        }
        let is_global = |owner: &NodeId| graph.op(*owner) == Op::Global && self.binary.symbols.contains_key(owner);
        for (global, written) in self.sandbox.written().filter(|it| is_global(&it.0) && graph.name(function) != "main")
        {
            let size = graph.initialiser(global).map_or(0, |contents| graph.types().size(contents.ty()));
            stretches.push((global, if size <= SMALL_GLOBAL { 0..size } else { written }));
        }
        stretches.sort_by_key(|(owner, bytes)| (*owner, bytes.start));
        stretches.dedup();
        let mut total = 0;
        stretches.retain(|(_, bytes)| {
            total += bytes.end - bytes.start;
            total <= MOST_COMPARED_BYTES
        });
        stretches
    }

    /// Addresses differ from one machine to the other, so only numbers are compared.
    fn compare_memory(&self, case: &Case, stretches: &[Stretch], mut memory: &[u8]) -> Option<(String, String)> {
        for &(owner, ref stretch) in stretches {
            let bytes = memory.split_off(..(stretch.end - stretch.start) as usize)?;
            for scalar in scalars::within(self.graph, case, owner, stretch.clone()) {
                let (start, end) = (scalar.bytes.start, scalar.bytes.end);
                if start < stretch.start || end > stretch.end || !self.sandbox.is_defined(owner, start..end) {
                    continue;
                }
                let found = &bytes[(start - stretch.start) as usize..(end - stretch.start) as usize];
                let found = found.iter().rev().fold(0, |bits, &byte| bits << 8 | u64::from(byte));
                if let Datum::Number(ty, bits) = self.sandbox.read(owner, start, scalar.ty)
                    && ty != Type::PTR
                    && !self.sandbox.holds_pointer(owner, start..end)
                    && !trial::is_same_number(ty, bits, found)
                {
                    let leaves = |bits| scalar.left(self.graph, &wording::number(ty, bits));
                    return Some((leaves(bits), leaves(found)));
                }
            }
        }
        None
    }
}
