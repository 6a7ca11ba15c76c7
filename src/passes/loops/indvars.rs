//! indvars: simplifies a loop by what scalar evolution knows of its induction variables. Keeps the CFG.

use super::builder::Builder;
use super::erase_if_dead;
use crate::analysis::evolution::{Evolution, Polynomial, Recurrence, Trip};
use crate::analysis::{Analyses, SimpleLoop};
use crate::ir::{Const, Detail, Editor, Flags, Graph, Map, NewNode, NodeId, Op, Type, Value, because};

pub fn run(editor: &mut Editor, analyses: &mut Analyses) {
    for it in SimpleLoop::all(editor, analyses) {
        merge_twins(editor, &it);
        let mut evolution = Evolution::new(&it);
        let trip = match evolution.trip(editor) {
            Ok(trip) => trip,
            Err(why) => {
                editor.note(it.header, why);
                continue;
            }
        };
        compute_exit_values(editor, &it, &mut evolution, &trip);
        for node in it.instructions(editor).collect::<Vec<_>>() {
            match editor.op(node) {
                Op::ICmp => _ = decide_compare(editor, &mut evolution, &trip, node),
                Op::SDiv | Op::SRem | Op::SExt => _ = drop_sign(editor, &mut evolution, &trip, node),
                _ => {}
            }
        }
    }
}

/// Two counters with one start and one step are one counter.
fn merge_twins(editor: &mut Editor, it: &SimpleLoop) {
    let mut kept: Map<(Value, Op, Detail, Value), (NodeId, NodeId)> = Map::default();
    for phi in editor.phis(it.header).collect::<Vec<_>>() {
        let Some(next) = it.next(editor, phi).node().filter(|&next| editor.operand_count(next) == 2) else { continue };
        let (op, step) = (editor.op(next), editor.input(next, 1));
        let is_stepped = (op.is_int_binary() || op == Op::GetElementPtr) && editor.input(next, 0) == phi.into();
        if !is_stepped || !it.is_invariant(editor, step) {
            continue;
        }
        let key = (it.initial(editor, phi), op, editor.detail(next), step);
        let (twin, twins_next) = *kept.entry(key).or_insert((phi, next));
        if twin != phi {
            let promises = editor.flags(next);
            let reason = because!("{} starts where {} does and takes the same steps, so it is the same", phi, twin);
            let mut rewrite = editor.rewrite(phi, reason);
            rewrite.change(twins_next, |traits| traits.flags &= promises);
            rewrite.replace(phi, twin);
            drop(rewrite);
            erase_if_dead(editor, it, next.into());
        }
    }
}

/// What leaves the loop after `count` whole turns is `start + count * step`.
fn compute_exit_values(editor: &mut Editor, it: &SimpleLoop, evolution: &mut Evolution, trip: &Trip) {
    if editor.incoming_edges(trip.exit).nth(1).is_some() {
        return;
    }
    let leaving = editor.phis(trip.exit).filter(|&phi| !it.is_invariant(editor, editor.input(phi, 0)));
    let leaving: Vec<_> = leaving.map(|phi| (phi, evolution.of(editor, editor.input(phi, 0)))).collect();
    let frees_loop = leaving.iter().all(|(_, recurrence)| recurrence.is_some())
        && it.exits().count() == 1
        && it.instructions(editor).all(|node| editor.op(node).is_terminator() || !editor.has_effect(node));
    let first = editor.instructions(trip.exit).find(|&node| editor.op(node) != Op::Phi).expect("it has a terminator");
    for (phi, recurrence) in leaving {
        let Some(Recurrence { start, step }) = recurrence.filter(|_| is_ours(editor, phi)) else { continue };
        let value = editor.input(phi, 0);
        let count = trip.count.as_polynomial().filter(|count| count.ty == step.ty);
        let closed = count.and_then(|count| Some(start.plus(&count.times(&step)?)));
        if !frees_loop && !closed.as_ref().is_some_and(is_cheap) {
            editor.note(phi, because!("{} has a closed form, but the loop stays, and has {} for free", phi, value));
            continue;
        }
        let reason = because!(
            "{} changes by equal steps and {} counts them, so its last value has a formula",
            value,
            trip.compare
        );
        let mut builder = Builder::before(editor.rewrite(phi, reason), first, "final");
        let last = match closed {
            Some(closed) => builder.polynomial(&closed),
            None => {
                let (count, start, step) =
                    (builder.count(&trip.count, 0), builder.polynomial(&start), builder.polynomial(&step));
                let count = builder.resize(count, builder.rewrite.value_type(step));
                let distance = builder.binary(Op::Mul, count, step);
                builder.advance(start, distance)
            }
        };
        builder.rewrite.replace(phi, last);
    }
}

/// The back end follows a 64-bit machine's pointers by the types that they step over, so those stay as they are.
fn is_ours(graph: &Graph, node: NodeId) -> bool {
    graph.ty(node) != Type::PTR || graph.types().pointer_bytes() == 4
}

fn is_cheap(polynomial: &Polynomial) -> bool {
    polynomial.symbols().count() <= 2
}

fn decide_compare(editor: &mut Editor, evolution: &mut Evolution, trip: &Trip, node: NodeId) -> Option<()> {
    let Detail::IntCompare(predicate) = editor.detail(node) else { return None };
    let (left, right) = (evolution.of(editor, editor.input(node, 0))?, evolution.of(editor, editor.input(node, 1))?);
    let outcomes = [(predicate, true), (predicate.negated(), false)];
    let (_, outcome) = outcomes.into_iter().find(|it| evolution.always(editor, trip, it.0, [&left, &right]))?;
    let outcome = Const::bool(outcome);
    let reason = because!("{} is {} in every turn that {} allows", node, outcome, trip.compare);
    editor.rewrite(node, reason).replace(node, outcome);
    Some(())
}

/// The unsigned forms are a shift, a mask, and a high word of 0.
fn drop_sign(editor: &mut Editor, evolution: &mut Evolution, trip: &Trip, node: NodeId) -> Option<()> {
    let is_power_of_two = || editor.input(node, 1).signed().is_some_and(|it| it > 0 && it.count_ones() == 1);
    let op = match editor.op(node) {
        Op::SExt => Op::ZExt,
        Op::SDiv if is_power_of_two() => Op::UDiv,
        Op::SRem if is_power_of_two() => Op::URem,
        _ => return None,
    };
    let value = editor.input(node, 0);
    let recurrence = evolution.of(editor, value)?;
    (evolution.range(editor, trip, &recurrence, true).low >= 0).then(|| {
        let new =
            NewNode::new(op, editor.ty(node)).operands(editor.inputs(node)).flags(editor.flags(node) & Flags::EXACT);
        let reason = because!("{} is never negative in this loop, so {} can be `{}`", value, node, op);
        editor.rewrite(node, reason).replace_with(node, new);
    })
}
