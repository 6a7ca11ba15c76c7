//! Replaces a loop of a few turns by a copy of each. Its counters become constants, and much folds away.

use super::{Limits, cost};
use crate::analysis::SimpleLoop;
use crate::analysis::evolution::Evolution;
use crate::ir::{Const, Editor, Graph, Map, NodeId, Op, Set, Value, because, eval};
use crate::passes::loops::copier::Copier;

/// The copies may cost this many times more if they make a divisor constant: dividing by a variable is slow.
const DIVISION_FACTOR: usize = 4;

/// The loop leaves from `exiting` to `exit` in the last of its `turns`, if it gets that far.
struct Ending {
    exiting: NodeId,
    exit: NodeId,
    turns: usize,
}

pub fn unroll(editor: &mut Editor, it: &SimpleLoop, limits: &mut Limits) -> Option<()> {
    let constants = constant_in_each_turn(editor, it);
    let Ending { exiting, exit, turns } =
        simulate(editor, it, &constants, limits.turns).or_else(|| count(editor, it, limits.turns))?;
    let is_real_call = |&node: &NodeId| editor.op(node) == Op::Call && editor.intrinsic(node).is_none();
    let call = it.instructions(editor).find(is_real_call);
    if let Some(call) = call {
        editor.note(it.header, because!("not unrolled fully: its call {} costs far more than its branch", call));
        return None;
    }
    let is_known = |value: Value| value.node().is_none_or(|node| constants.contains(&node));
    let folds = |node: NodeId| match editor.op(node) {
        Op::GetElementPtr => editor.inputs(node).skip(1).all(is_known),
        Op::Br => editor.condition(node).is_none_or(is_known),
        _ => constants.contains(&node),
    };
    let remaining = || it.instructions(editor).filter(|&node| !folds(node));
    let total = turns * remaining().map(|node| cost(editor, node)).sum::<usize>();
    let gains_divisor =
        |node| editor.op(node).is_division() && editor.input(node, 1).node().is_some_and(|it| constants.contains(&it));
    let limit = (limits.cost * if remaining().any(gains_divisor) { DIVISION_FACTOR } else { 1 }).min(limits.room);
    if total > limit {
        let reason =
            because!("not unrolled fully: its {} turns would cost {}, over the {} allowed", turns, total, limit);
        editor.note(it.header, reason);
        return None;
    }
    limits.room -= total;

    let blocks: Vec<NodeId> = it.blocks().collect();
    let stay = editor.successors(exiting).find(|&to| to != exit)?;
    let reason = because!("the loop at {} has at most {} turns, so a copy of each takes its place", it.header, turns);
    let mut copier = Copier::instead_of_entering(editor, it, &blocks, reason);
    for turn in 1..=turns {
        let known = (exiting, if turn < turns { stay } else { exit });
        copier.copy(editor, Some(known), |node| because!("this is {} in turn {} of {}", node, turn, turns));
    }
    Some(())
}

/// The instructions that depend on nothing but constants and the turn. Each phi that starts as a constant is supposed
/// to be one, until its next value turns out not to be.
fn constant_in_each_turn(graph: &Graph, it: &SimpleLoop) -> Set<NodeId> {
    let is_number = |value: Value| value.constant().and_then(Const::bits).is_some();
    let mut phis: Vec<NodeId> = graph.phis(it.header).filter(|&phi| is_number(it.initial(graph, phi))).collect();
    loop {
        let mut known: Set<NodeId> = phis.iter().copied().collect();
        let is_known =
            |known: &Set<_>, value: Value| is_number(value) || value.node().is_some_and(|it| known.contains(&it));
        for node in it.instructions(graph) {
            let op = graph.op(node);
            let is_arithmetic = op.is_int_binary() || op.is_float_binary() || op.is_cast() || op == Op::ICmp;
            if is_arithmetic && graph.inputs(node).all(|input| is_known(&known, input)) {
                known.insert(node);
            }
        }
        let supposed = phis.len();
        phis.retain(|&phi| is_known(&known, it.next(graph, phi)));
        if phis.len() == supposed {
            return known;
        }
    }
}

/// Runs the constant part of the loop, which also counts the turns of `i = i * 2`.
fn simulate(graph: &Graph, it: &SimpleLoop, constants: &Set<NodeId>, most_turns: usize) -> Option<Ending> {
    let test = |(exiting, exit): (NodeId, NodeId)| {
        let branch = graph.terminator(exiting).filter(|&it| graph.op(it) == Op::Br)?;
        let condition = graph.condition(branch)?.node().filter(|condition| constants.contains(condition))?;
        it.always_passes(exiting).then_some((exiting, exit, branch, condition))
    };
    let (exiting, exit, branch, condition) = it.exits().find_map(test)?;
    let (phis, steps): (Vec<_>, Vec<_>) =
        it.instructions(graph).filter(|node| constants.contains(node)).partition(|&node| graph.op(node) == Op::Phi);
    let mut values: Map<NodeId, Const> =
        phis.iter().map(|&phi| Some((phi, it.initial(graph, phi).constant()?))).collect::<Option<_>>()?;
    let read = |values: &Map<_, _>, value: Value| value.constant().or_else(|| values.get(&value.node()?).copied());
    for turns in 1..=most_turns {
        for &node in &steps {
            let inputs = [0, graph.operand_count(node) - 1].map(|index| read(&values, graph.input(node, index)));
            values.insert(
                node,
                eval::fold(graph.op(node), graph.detail(node), graph.ty(node), &[inputs[0]?, inputs[1]?])?,
            );
        }
        if graph.target_for(branch, values[&condition]) == exit {
            return Some(Ending { exiting, exit, turns });
        }
        values = phis.iter().map(|&phi| Some((phi, read(&values, it.next(graph, phi))?))).collect::<Option<_>>()?;
    }
    None
}

/// For a loop such as that from `i` to `i + 4`.
fn count(graph: &Graph, it: &SimpleLoop, most_turns: usize) -> Option<Ending> {
    let trip = Evolution::new(it).trip(graph).ok()?;
    let count = trip.count.as_constant().filter(|&count| count < most_turns as u64)?;
    Some(Ending { exiting: trip.exiting, exit: trip.exit, turns: count as usize + 1 })
}
