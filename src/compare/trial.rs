//! Runs both functions on one input, and compares their output, their results and the memory that they wrote.

use std::collections::BTreeSet;

use super::cases::Case;
use super::{pairing, wording};
use crate::interp::sandbox::{Argument, Datum, Ending, Hazards, Outcome, Request, Sandbox};
use crate::ir::{Graph, Map, NodeId, Op, Type, TypeKind, eval, print};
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
        match a.ending {
            Ending::OutOfFuel => return Verdict::OutOfFuel,
            Ending::Fault(why) => return Verdict::Undefined(why),
            Ending::Unsupported(why) => return Verdict::Declined(format!("A, {}", why.message)),
            Ending::Returned(_) | Ending::Exited(_) => {}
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
            _ if a.output != b.output => differ(wording::outputs(&a.output, &b.output)),
            (Ending::Returned(Some(one)), Ending::Returned(Some(other))) if !self.are_alike(one, other) => {
                differ(endings())
            }
            (Ending::Returned(result), Ending::Returned(_)) => match self.compare_memory(case) {
                Some(contents) => differ(contents),
                None if *result == Some(Datum::Undefined) => {
                    Verdict::Undefined(Diagnostic::at(self.a.graph.span(self.a.function), "the result is undefined"))
                }
                None => Verdict::Same,
            },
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
        let (a, b, types) = (&self.a, &self.b, self.a.graph.types());
        let by_b = b.sandbox.written().filter_map(|(owner, offsets)| Some((*b.partners.get(&owner)?, offsets)));
        let stretches: BTreeSet<_> = a.sandbox.written().chain(by_b).map(|(it, at)| (it, at.start, at.end)).collect();
        for (owner, mut next, end) in stretches {
            let Some(&partner) = a.partners.get(&owner) else { continue };
            while next < end {
                let mut path = Vec::new();
                let Some((offset, ty)) = scalar_at(a.graph, a.function, case, owner, next, &mut path) else {
                    next += 1;
                    continue;
                };
                next = offset + types.size(ty);
                let is_written =
                    a.sandbox.was_written(owner, offset..next) || b.sandbox.was_written(partner, offset..next);
                if !is_written || !a.sandbox.is_defined(owner, offset..next) {
                    continue;
                }
                let (one, other) = (a.sandbox.read(owner, offset, ty), b.sandbox.read(partner, offset, ty));
                if !self.are_alike(&one, &other) {
                    let indices: String = path.iter().map(|index| format!("[{index}]")).collect();
                    let place = format!("{}{indices}", print::value(a.graph, owner));
                    let leaves = |graph, datum| format!("leaves {} in {place}", wording::datum(graph, datum));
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

/// The offset and type of the scalar that holds byte `offset` of a global or buffer of A, unless that is padding.
/// `path` gets the indices that lead to it.
pub fn scalar_at(
    graph: &Graph,
    function: NodeId,
    case: &Case,
    owner: NodeId,
    offset: u64,
    path: &mut Vec<u64>,
) -> Option<(u64, Type)> {
    let types = graph.types();
    if graph.op(owner) != Op::Global {
        let index = graph.arguments(function).position(|parameter| parameter == owner)?;
        let Argument::Buffer { element, .. } = case.arguments[index] else { return None };
        path.push(offset / types.size(element));
        return Some((offset - offset % types.size(element), element));
    }
    let (mut start, mut ty) = (0, graph.initialiser(owner)?.ty());
    while !ty.is_scalar() {
        let within = offset - start;
        let (index, (member, at)) = match *types.kind(ty) {
            TypeKind::Array { element, .. } => {
                let index = within.checked_div(types.size(element))?;
                (index, (element, index * types.size(element)))
            }
            _ => (0..).zip(types.members(ty)).find(|&(_, (it, at))| (at..at + types.size(it)).contains(&within))?,
        };
        path.push(index);
        (start, ty) = (start + at, member);
    }
    Some((start, ty))
}
