//! Finds the copy that destroyed a live value, by experiment.
//!
//! A failing run of B shows some hazards: reads that saw a copy's value, and would not have if the copy stood on one
//! edge and happened at once with its neighbours. To repair a hazard is to give such reads the old value. This looks
//! for repairs under which B agrees with A on the failing input *and on all the others*, and blames no copy otherwise.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::rc::Rc;

use super::cases::Case;
use super::trial::{Patience, Trial, Verdict};
use super::{copies, wording};
use crate::interp::sandbox::{Hazard, Hazards, Route, Sighting, is_meant_as_copy};
use crate::ir::{Graph, NodeId, Op, Set, print};
use crate::source::Diagnostic;

/// The inputs on which a repair must hold.
const WITNESSES: usize = 100;
const MOST_EXPERIMENTS: usize = 2000;
const MOST_STEPS: u64 = 20_000_000;

/// A copy in B that overwrites a value which is still needed.
#[derive(Clone, Debug)]
pub struct Culprit {
    pub copy: NodeId,
    /// The instruction that needed the value.
    pub reader: NodeId,
    /// At the copy's place.
    pub notice: Diagnostic,
    /// What to do, if it is the swap problem.
    pub remedy: Option<String>,
}

pub fn find(trial: &mut Trial, failing: Case, others: impl Iterator<Item = Case>) -> Option<Culprit> {
    let (graph, steps) = (trial.b.graph, trial.steps);
    let stores = Rc::new(copies::stores_for_phis(trial.a.graph, graph));
    if !graph.has_variables() && stores.is_empty() {
        return None;
    }
    let mut hazards = Hazards::new(stores.clone(), &[]);
    trial.judge(&failing, Patience::Short, Some(&mut hazards));
    // A long program may still be run a few dozen times.
    let allowance = MOST_STEPS.max(30 * (trial.steps - steps));

    let mut cases = vec![failing];
    for case in others.take(WITNESSES) {
        if !cases.contains(&case)
            && matches!(trial.judge(&case, Patience::Short, None), Verdict::Same | Verdict::Differ(_))
        {
            cases.push(case);
        }
    }
    let (last_step, mut lab) = (trial.steps + allowance, Experiments { trial, stores });
    let repairs = lab.search(&cases, last_step)?;
    // The one to name is one that the input shown needs, and the others may need more.
    let needed = lab.only_needed(&cases[..1], repairs.clone());
    let (&hazard, sighting) = hazards.seen.iter().find(|(hazard, _)| needed.contains(*hazard))?;
    let notice = describe(graph, hazard, sighting, &repairs);
    let (copy, reader) = (hazard.copy, sighting.reader);
    let is_swap = matches!(hazard.route, Route::Within(_)) && is_copy_too(graph, copy, reader);
    Some(Culprit { copy, reader, notice, remedy: is_swap.then(|| remedy_for_swap(graph, copy, reader, &repairs)) })
}

struct Experiments<'t, 'g> {
    trial: &'t mut Trial<'g>,
    /// Those of B that count as copies.
    stores: Rc<Set<NodeId>>,
}

impl Experiments<'_, '_> {
    /// Grows sets of repairs a hazard at a time, taking first the set that got through the most cases.
    fn search(&mut self, cases: &[Case], last_step: u64) -> Option<Vec<Hazard>> {
        let (mut queue, mut queued) = (BinaryHeap::new(), Set::default());
        let (passed, seen) = self.first_failure(cases, &[])?;
        queue.push((passed, Reverse(0), Vec::new(), seen));
        while let Some((_, _, repairs, seen)) = queue.pop() {
            // What was seen last is nearest to the wrong result.
            for &hazard in seen.iter().rev() {
                let mut grown = [repairs.as_slice(), &[hazard]].concat();
                grown.sort();
                if queued.len() == MOST_EXPERIMENTS || self.trial.steps > last_step {
                    return None;
                }
                if queued.insert(grown.clone()) {
                    match self.first_failure(cases, &grown) {
                        Some((passed, seen)) => queue.push((passed, Reverse(grown.len()), grown, seen)),
                        None => return Some(self.only_needed(cases, grown)),
                    }
                }
            }
        }
        None
    }

    fn only_needed(&mut self, cases: &[Case], mut repairs: Vec<Hazard>) -> Vec<Hazard> {
        for index in (0..repairs.len()).rev() {
            let hazard = repairs.remove(index);
            if self.first_failure(cases, &repairs).is_some() {
                repairs.insert(index, hazard);
            }
        }
        repairs
    }

    /// The first case on which B still differs, and the hazards that it showed.
    fn first_failure(&mut self, cases: &[Case], repairs: &[Hazard]) -> Option<(usize, Vec<Hazard>)> {
        cases.iter().enumerate().find_map(|(index, case)| {
            let mut hazards = Hazards::new(self.stores.clone(), repairs);
            let differs = matches!(self.trial.judge(case, Patience::Short, Some(&mut hazards)), Verdict::Differ(_));
            differs.then(|| (index, hazards.seen.into_keys().collect()))
        })
    }
}

fn describe(graph: &Graph, Hazard { copy, route }: Hazard, sighting: &Sighting, repairs: &[Hazard]) -> Diagnostic {
    let Sighting { reader, old, new } = *sighting;
    let (kind, variable, ty) = match graph.assigned_variable(copy) {
        Some(variable) => ("copy", variable, graph.ty(variable)),
        None => ("store", graph.input(copy, 1).node().expect("it is to an alloca"), graph.ty(reader)),
    };
    let name = |node| print::value(graph, node);
    let (problem, cure) = match route {
        Route::Edge(to) => ("a lost copy", format!("if the {kind} does not happen on the edge to {}", name(to))),
        Route::Within(_) if is_copy_too(graph, copy, reader) => {
            ("the swap problem", "if the two copies happen at once".to_owned())
        }
        Route::Within(_) => ("a lost copy", format!("if that instruction reads the value from before the {kind}")),
    };
    let values = match ty {
        ty if ty.is_int() || ty.is_float() => {
            format!("it gets {} instead of {}; ", wording::number(ty, new), wording::number(ty, old))
        }
        _ => String::new(),
    };
    let others = repairs.len() - 1;
    let rest = match others {
        0 => String::new(),
        1 => ", and one more such fault is repaired".to_owned(),
        _ => format!(", and {others} more such faults are repaired"),
    };
    let message = format!(
        "{problem}: this {kind} in {} overwrites {}, whose value is still needed by `{}` in {}",
        name(graph.block_of(copy)),
        name(variable),
        print::node(graph, reader).text().trim(),
        name(graph.block_of(reader)),
    );
    Diagnostic::notice(graph.span(copy), message).help(format!("{values}the difference goes away {cure}{rest}"))
}

/// The reader of a store is a load, which is half of a copy if its value is only stored in another local.
fn is_copy_too(graph: &Graph, copy: NodeId, reader: NodeId) -> bool {
    let is_to_local = |user| graph.op(user) == Op::Store && graph.made_by(graph.input(user, 1), Op::Alloca).is_some();
    match graph.op(copy) {
        Op::Store => graph.uses(reader).all(|it| is_to_local(it.user)),
        _ => is_meant_as_copy(graph, reader),
    }
}

/// How to make `copy` and a later copy that reads its variable happen at once.
fn remedy_for_swap(graph: &Graph, copy: NodeId, reader: NodeId, repairs: &[Hazard]) -> String {
    let target = |node| print::value(graph, graph.assigned_variable(node).unwrap_or(node));
    if graph.op(copy) == Op::Store {
        "load the sources of all the copies before storing any".to_owned()
    } else if copies::form_cycle(graph, copy, reader, repairs) {
        format!("the copies form a cycle, so no order is right: first save {} in a temporary", target(copy))
    } else {
        format!("the two copies form no cycle, so reorder them: copy to {} before {}", target(reader), target(copy))
    }
}
