//! Runs both functions on one input, and compares their output, their results and the memory that they wrote.

use std::collections::BTreeSet;

use super::cases::Case;
use super::{pairing, scalars, wording};
use crate::interp::sandbox::{Datum, Ending, Hazards, Outcome, Request, Sandbox};
use crate::ir::{Graph, Map, NodeId, Type, eval};
use crate::source::Diagnostic;

pub struct Trial<'g> {
    pub a: Side<'g>,
    pub b: Side<'g>,
    /// For each run of A.
    pub fuel: u64,
    /// Taken by all runs so far.
    pub steps: u64,
    /// Whether either read the last case's input.
    pub has_read_input: bool,
}

pub struct Side<'g> {
    pub graph: &'g Graph,
    pub function: NodeId,
    sandbox: Sandbox<'g>,
    /// The other side's node for each global, function and parameter that it also has.
    partners: Map<NodeId, NodeId>,
}

/// How much longer than A to let B run.
#[derive(Clone, Copy)]
pub enum Patience {
    Short,
    Long,
}

pub enum Verdict {
    Same,
    Differ(Mismatch),
    OutOfFuel,
    Undefined(Diagnostic),
    /// One of them reached what cannot be run. This says which, and what.
    Declined(String),
}

pub struct Mismatch {
    pub a: String,
    pub b: String,
    pub fault: Option<Diagnostic>,
    pub is_unfinished: bool,
}

impl Verdict {
    /// The verdict if A's run came to no proper end, so that B need not run.
    pub fn without_b(a: &Outcome) -> Option<Verdict> {
        match &a.ending {
            Ending::OutOfFuel => Some(Verdict::OutOfFuel),
            Ending::Fault(why) => Some(Verdict::Undefined(why.clone())),
            Ending::Unsupported(why) => Some(Verdict::Declined(format!("A, {}", why.message))),
            Ending::Returned(_) | Ending::Exited(_) => None,
        }
    }

    /// The verdict if B has done nothing otherwise than A's `function` did.
    pub fn of_agreement(graph: &Graph, function: NodeId, a: &Outcome) -> Verdict {
        match a.ending {
            Ending::Returned(Some(Datum::Undefined)) => {
                Verdict::Undefined(Diagnostic::at(graph.span(function), "the result is undefined"))
            }
            _ => Verdict::Same,
        }
    }
}

fn differ((a, b): (String, String)) -> Verdict {
    Verdict::Differ(Mismatch { a, b, fault: None, is_unfinished: false })
}

impl<'g> Trial<'g> {
    pub fn new(a: &'g Graph, b: &'g Graph, name: &str, fuel: u64) -> Result<Trial<'g>, Diagnostic> {
        let (in_a, in_b) = pairing::functions_named(a, b, name)?;
        let (of_a, of_b) = (Sandbox::new(a), Sandbox::new(b));
        let symbols = pairing::symbols(a, b).filter(|&(one, other)| of_a.holds(one) && of_b.holds(other));
        let forwards: Map<NodeId, NodeId> = symbols.chain(a.arguments(in_a).zip(b.arguments(in_b))).collect();
        let backwards = forwards.iter().map(|(&in_a, &in_b)| (in_b, in_a)).collect();
        let a = Side { graph: a, function: in_a, sandbox: of_a, partners: forwards };
        let b = Side { graph: b, function: in_b, sandbox: of_b, partners: backwards };
        Ok(Trial { a, b, fuel, steps: 0, has_read_input: false })
    }

    pub fn reads_input(&mut self, case: &Case) -> bool {
        self.judge(case, Patience::Short, None);
        self.has_read_input
    }

    /// `hazards` watches B's copies.
    pub fn judge(&mut self, case: &Case, patience: Patience, hazards: Option<&mut Hazards>) -> Verdict {
        let (arguments, input) = (case.arguments.as_slice(), &*case.stream.bytes());
        let request = Request { function: self.a.function, arguments, input, fuel: self.fuel, is_strict: true };
        let a = self.a.sandbox.call(&request, None);
        (self.steps, self.has_read_input) = (self.steps + a.steps, a.has_read_input);
        if let Some(verdict) = Verdict::without_b(&a) {
            return verdict;
        }
        let fuel = match patience {
            Patience::Short => 4 * a.steps + 50_000,
            Patience::Long => self.fuel.max(50 * a.steps + 5_000_000),
        };
        let b = self.b.sandbox.call(&Request { function: self.b.function, fuel, is_strict: false, ..request }, hazards);
        self.steps += b.steps;
        self.has_read_input |= b.has_read_input;
        self.compare(case, &a, &b)
    }

    fn compare(&self, case: &Case, a: &Outcome, b: &Outcome) -> Verdict {
        let endings = || (wording::ending(self.a.graph, a), wording::ending(self.b.graph, b));
        let status = |ending: &Ending| match *ending {
            Ending::Exited(status) => Some(status),
            Ending::Returned(Some(Datum::Number(_, bits))) if self.a.graph.name(self.a.function) == "main" => {
                Some(bits as u8)
            }
            _ => None,
        };
        match (&a.ending, &b.ending) {
            (_, Ending::Unsupported(why)) => Verdict::Declined(format!("B, {}", why.message)),
            (_, Ending::OutOfFuel) => {
                let (ends, runs_on) = endings();
                let a = format!("{ends} after {} steps", a.steps);
                Verdict::Differ(Mismatch { a, b: runs_on, fault: None, is_unfinished: true })
            }
            (_, Ending::Fault(fault)) => {
                let (a, b) = endings();
                Verdict::Differ(Mismatch { a, b, fault: Some(fault.clone()), is_unfinished: false })
            }
            _ if a.output != b.output => differ(wording::first_differing_line(&a.output, &b.output)),
            (Ending::Returned(Some(one)), Ending::Returned(Some(other))) if !self.are_alike(one, other) => {
                differ(endings())
            }
            (Ending::Returned(_), Ending::Returned(_)) => self
                .compare_memory(case)
                .map_or_else(|| Verdict::of_agreement(self.a.graph, self.a.function, a), differ),
            (one, other) if status(one) == status(other) => Verdict::Same,
            _ => differ(endings()),
        }
    }

    fn are_alike(&self, in_a: &Datum, in_b: &Datum) -> bool {
        match (in_a, in_b) {
            (Datum::Undefined, _) => true,
            (&Datum::Number(ty, one), &Datum::Number(_, other)) => is_same_number(ty, one, other),
            (&Datum::Pointer { target: one, offset }, &Datum::Pointer { target: other, offset: other_offset }) => {
                let partner = self.a.partners.get(&one);
                // Compilers name strings as they please, so constants are known by their contents.
                match (self.a.sandbox.constant_bytes(one, offset), self.b.sandbox.constant_bytes(other, other_offset)) {
                    _ if partner == Some(&other) && offset == other_offset => true,
                    (Some(one), Some(other)) => one == other,
                    _ => partner.is_none() && !self.b.partners.contains_key(&other),
                }
            }
            _ => false,
        }
    }

    /// What each leaves in the first place that either wrote and where they differ.
    fn compare_memory(&self, case: &Case) -> Option<(String, String)> {
        let (a, b) = (&self.a, &self.b);
        let by_b = b.sandbox.written().filter_map(|(owner, offsets)| Some((*b.partners.get(&owner)?, offsets)));
        let stretches: BTreeSet<_> = a.sandbox.written().chain(by_b).map(|(it, at)| (it, at.start, at.end)).collect();
        for (owner, start, end) in stretches {
            let Some(&partner) = a.partners.get(&owner) else { continue };
            for scalar in scalars::within(a.graph, case, owner, start..end) {
                let (bytes, offset) = (|| scalar.bytes.clone(), scalar.bytes.start);
                let is_written = a.sandbox.was_written(owner, bytes()) || b.sandbox.was_written(partner, bytes());
                if !is_written || !a.sandbox.is_defined(owner, bytes()) {
                    continue;
                }
                let (one, other) =
                    (a.sandbox.read(owner, offset, scalar.ty), b.sandbox.read(partner, offset, scalar.ty));
                if !self.are_alike(&one, &other) {
                    let leaves = |graph, datum| scalar.left(a.graph, &wording::datum(graph, datum));
                    return Some((leaves(a.graph, &one), leaves(b.graph, &other)));
                }
            }
        }
        None
    }
}

/// All NaNs are alike.
pub fn is_same_number(ty: Type, one: u64, other: u64) -> bool {
    let is_nan = |bits| ty.is_float() && eval::float_value(ty, bits).is_nan();
    one == other || is_nan(one) && is_nan(other)
}
