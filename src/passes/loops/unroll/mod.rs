//! loop-unroll: copies the body of an innermost loop. `full` leaves no loop, and `partial` one that tests less often.

mod full;
mod partial;

use super::copier::can_copy;
use super::reshape_each;
use crate::analysis::{Analyses, SimpleLoop};
use crate::ir::{Editor, Graph, NodeId, Op};
use crate::passes::options::{PassOption, Settings};

pub const OPTIONS: &[PassOption] = &[THRESHOLD, MOST_TURNS, PARTIAL, COUNT];
pub const FULL_OPTIONS: &[PassOption] = &[THRESHOLD, MOST_TURNS];
const THRESHOLD: PassOption =
    PassOption::count("threshold", 128, 10_000, "The most that all copies of a loop may cost, once folded");
const MOST_TURNS: PassOption =
    PassOption::count("full-unroll-max", 32, 1024, "The most turns of a loop that is unrolled fully");
const PARTIAL: PassOption =
    PassOption::switch("partial", true, "Do several turns for each test, where a loop must stay");
const COUNT: PassOption = PassOption::count("count", 0, 64, "How many turns for each test; 0 chooses 4 or 2 by size");

/// How much one run may add to a function, in the units of `cost`, unless a single loop is allowed more.
const MOST_GROWTH: usize = 1500;
/// A loop with more instructions than this is not looked at.
const MOST_INSTRUCTIONS: usize = 150;

struct Limits {
    /// For unrolling fully.
    turns: usize,
    cost: usize,
    /// What is left of the function's budget.
    room: usize,
}

impl Limits {
    fn new(settings: Settings) -> Limits {
        let cost = settings.count(&THRESHOLD);
        Limits { turns: settings.count(&MOST_TURNS), cost, room: MOST_GROWTH.max(cost) }
    }
}

pub fn run(editor: &mut Editor, analyses: &mut Analyses, settings: Settings) {
    let (mut limits, count) = (Limits::new(settings), Some(settings.count(&COUNT)).filter(|&count| count > 0));
    // Whoever asks for a count wants no more copies than that.
    limits.turns = limits.turns.min(count.unwrap_or(usize::MAX));
    let is_partial = settings.is_on(&PARTIAL) && count != Some(1);
    reshape_each(editor, analyses, |editor, it| {
        let is_candidate = is_candidate(editor, it);
        let is_gone = is_candidate && full::unroll(editor, it, &mut limits).is_some();
        if is_candidate && !is_gone && is_partial {
            // A loop stays, so the one round it is no candidate, and needs no new round.
            partial::unroll(editor, it, count, &mut limits.room);
        }
        is_gone
    });
}

pub fn run_full(editor: &mut Editor, analyses: &mut Analyses, settings: Settings) {
    let mut limits = Limits::new(settings);
    reshape_each(editor, analyses, |editor, it| {
        is_candidate(editor, it) && full::unroll(editor, it, &mut limits).is_some()
    });
}

fn is_candidate(graph: &Graph, it: &SimpleLoop) -> bool {
    it.is_innermost()
        && it.instructions(graph).nth(MOST_INSTRUCTIONS).is_none()
        && it.instructions(graph).all(|node| can_copy(graph, node))
        && it.is_flat()
}

/// Roughly how many machine instructions a copy of `node` takes.
fn cost(graph: &Graph, node: NodeId) -> usize {
    match graph.op(node) {
        Op::Phi => 0,
        Op::GetElementPtr | Op::Br => usize::from(graph.inputs(node).skip(1).filter_map(|it| it.node()).count() > 0),
        Op::Call if graph.has_effect(node) => 10,
        op if op.is_division() => 3,
        _ => 1,
    }
}
