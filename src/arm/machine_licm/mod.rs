//! Hoists out of each loop what the middle end could not see: constants, addresses of globals and of frame slots, and
//! the parts of address arithmetic that do not change.
//!
//! Whatever is hoisted takes a register for the whole loop. So the instructions that save the most go first, and only
//! while `pressure` finds registers to spare. Inner loops come first, and their preheaders belong to the next loop out.

mod pressure;

use std::cmp::Reverse;

use smallvec::SmallVec;

use super::machine_cse::{Expression, cost, expression, is_movable, is_operand, merge};
use crate::analysis::{Analyses, Cfg, Dominators, LoopForest, LoopIndex};
use crate::ir::{Editor, Graph, Map, NodeId, Place, Value, because};
use pressure::Pressure;

/// How much more a block counts if every trip runs it.
const EVERY_TRIP: usize = 4;

pub fn run(editor: &mut Editor, analyses: &mut Analyses) {
    let (cfg, dominators, forest) = (analyses.cfg(editor), analyses.dominators(editor), analyses.loops(editor));
    for index in forest.innermost_first() {
        let Some(preheader) = forest.preheader(&cfg, index) else { continue };
        let it = Loop { cfg: &cfg, forest: &forest, index };
        let invariants = find_invariants(editor, &it, &dominators);
        if !invariants.is_empty() {
            hoist_best(editor, &it, invariants, cfg.blocks[preheader]);
        }
    }
}

struct Loop<'a> {
    cfg: &'a Cfg,
    forest: &'a LoopForest,
    index: LoopIndex,
}

impl Loop<'_> {
    fn defines(&self, graph: &Graph, value: Value) -> bool {
        let instruction = value.node().filter(|&node| graph.op(node).is_instruction());
        instruction.is_some_and(|node| self.forest.contains(self.index, self.cfg.index(graph.block_of(node))))
    }
}

/// A value that is the same on every trip. It comes after the invariants that it is made from.
struct Invariant {
    /// The instructions of the loop that compute it.
    nodes: SmallVec<[NodeId; 2]>,
    operands: SmallVec<[usize; 2]>,
    /// With that of its operands.
    cost: usize,
    /// What hoisting saves. It is 0 if only other invariants use this one.
    gain: usize,
    is_hoisted: bool,
}

/// What an inner loop has kept would not fit its registers, so only the loop's own blocks are searched.
fn find_invariants(graph: &Graph, it: &Loop, dominators: &Dominators) -> Vec<Invariant> {
    let Loop { cfg, forest, index } = *it;
    let latches = cfg.predecessors[forest.loops[index].header].iter().copied().filter(|&it| forest.contains(index, it));
    let last_sure = latches.reduce(|one, other| dominators.nearest_common(one, other)).expect("a loop has a back edge");
    let (mut invariants, mut members) = (Vec::<Invariant>::new(), Vec::new());
    let (mut by_expression, mut by_node) = (Map::<Expression, usize>::default(), Map::<NodeId, usize>::default());
    for &block in forest.blocks(index).iter().filter(|&&block| forest.innermost(block) == Some(index)) {
        let weight = if dominators.dominates(block, last_sure) { EVERY_TRIP } else { 1 };
        for node in graph.instructions(cfg.blocks[block]).filter(|&node| is_movable(graph, node)) {
            let number_of = |input: Value| by_node.get(&input.node()?).copied();
            if graph.inputs(node).any(|input| number_of(input).is_none() && it.defines(graph, input)) {
                continue;
            }
            let key = expression(graph, node, |input| match (input, number_of(input)) {
                (Value::Node(_), Some(number)) => invariants[number].nodes[0].into(),
                _ => input,
            });
            let number = *by_expression.entry(key).or_insert_with(|| {
                let operands: SmallVec<[usize; 2]> = graph.inputs(node).filter_map(number_of).collect();
                let cost = operands.iter().fold(cost(graph, node), |sum, &it| sum + invariants[it].cost).min(64);
                invariants.push(Invariant { nodes: SmallVec::new(), operands, cost, gain: 0, is_hoisted: false });
                invariants.len() - 1
            });
            invariants[number].nodes.push(node);
            by_node.insert(node, number);
            members.push((node, number, weight));
        }
    }
    for (node, number, weight) in members {
        if graph.uses(node).any(|it| !by_node.contains_key(&it.user)) {
            invariants[number].gain += weight * (invariants[number].cost - usize::from(!is_operand(graph, node)));
        }
    }
    invariants
}

fn hoist_best(editor: &mut Editor, it: &Loop, mut invariants: Vec<Invariant>, preheader: NodeId) {
    let mut pressure = Pressure::of(editor, it);
    // An invariant that is the loop's only use for some register can have that register.
    let mut frees_register: Vec<bool> = Vec::new();
    for Invariant { nodes, operands, .. } in &invariants {
        let is_last_use = |input: Value| pressure.is_read_once(input) && pressure::are_alike(editor, input, nodes[0]);
        let inherits = |&operand: &usize| frees_register[operand] && editor.has_one_use(invariants[operand].nodes[0]);
        frees_register.push(editor.inputs(nodes[0]).any(is_last_use) || operands.iter().any(inherits));
    }
    let mut wanted: Vec<usize> = (0..invariants.len()).filter(|&number| invariants[number].gain > 0).collect();
    wanted.sort_by_key(|&number| Reverse(invariants[number].gain));
    let header = it.cfg.blocks[it.forest.loops[it.index].header];
    for number in wanted {
        let node = invariants[number].nodes[0];
        if frees_register[number] || pressure.take_register(editor, node) {
            hoist(editor, &mut invariants, number, header, preheader);
        } else if !invariants[number].is_hoisted {
            editor.note(node, because!("{} is not hoisted: the loop at {} has no register to spare", node, header));
        }
    }
}

/// Hoists an invariant, and first those that it is made from.
fn hoist(editor: &mut Editor, invariants: &mut [Invariant], root: usize, header: NodeId, preheader: NodeId) {
    let (mut pending, mut numbers) = (vec![root], Vec::new());
    while let Some(number) = pending.pop() {
        if !std::mem::replace(&mut invariants[number].is_hoisted, true) {
            numbers.push(number);
            pending.extend_from_slice(&invariants[number].operands);
        }
    }
    numbers.sort_unstable();
    let end = Place::Before(editor.terminator(preheader).expect("a preheader ends in a jump"));
    for number in numbers {
        let (&node, repeats) = invariants[number].nodes.split_first().expect("something computes it");
        let reason = because!("{} is the same on every trip round {}, so it is computed once, before", node, header);
        let mut rewrite = editor.rewrite(node, reason);
        rewrite.move_to(node, end);
        repeats.iter().for_each(|&repeat| merge(&mut rewrite, repeat, node));
    }
}
