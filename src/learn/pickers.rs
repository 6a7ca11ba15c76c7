//! Ways to pick a node of any program, for a lesson that cannot know its names. Each takes the first that fits.

use super::misfit::Misfit;
use super::questions::{Parameter, Subject};
use crate::analysis::{BlockIndex, as_value};
use crate::ir::{Flags, Map, NodeId, Op};
use crate::passes::phi_placement::unpruned_sites;

pub struct Picker {
    pub name: &'static str,
    pub parameters: &'static [Parameter],
    /// Why it may find nothing.
    pub misfit: Misfit,
    pub pick: Pick,
}

type Pick = fn(&Subject) -> Option<NodeId>;

const fn picker(name: &'static str, parameters: &'static [Parameter], misfit: Misfit, pick: Pick) -> Picker {
    Picker { name, parameters, misfit, pick }
}

#[rustfmt::skip]
pub const PICKERS: &[Picker] = {
    use Parameter::*;
    &[
        picker("entry", &[], Misfit::NO_BLOCK, |it| block(it, |_| true)),
        picker("fork", &[], Misfit::NO_FORK, |it| block(it, |block| are_several(&it.cfg.successors[block]))),
        picker("join", &[], Misfit::NO_JOIN, |it| block(it, |block| are_several(&it.cfg.predecessors[block]))),
        picker("with-frontier", &[], Misfit::NO_FRONTIER, |it| {
            it.frontiers().and_then(|all| block(it, |block| all.of(block).iter().any(|&it| it != block)))
        }),
        picker("block-of", &[Value], Misfit::IN_NO_BLOCK, |it| {
            it.value.filter(|&node| it.graph().op(node).is_instruction()).and_then(|node| it.graph().parent(node))
        }),
        picker("last-predecessor", &[Block], Misfit::NO_PREDECESSOR, last_predecessor),
        picker("first", &[Opcode], Misfit::NO_INSTRUCTION, |it| values(it).find(|&node| it.has_opcode(node))),
        picker("binary", &[], Misfit::NO_BINARY, binary),
        picker("most-used", &[], Misfit::NO_VALUE, most_used),
        picker("slot-with-phi", &[], Misfit::NO_PHI, |it| slots(it).next().map(|it| it.0)),
        picker("slot-with-pruned-phi", &[], Misfit::NOTHING_PRUNED, slot_with_pruned_phi),
        picker("erased-by", &[Pass, Opcode], Misfit::NOTHING_ERASED, |it| {
            it.erased()?.find(|&node| it.graph().has_name(node) && !it.graph().op(node).is_dag())
        }),
        picker("made-by", &[Pass, Opcode], Misfit::NOTHING_MADE, made_by),
        picker("lost-copy", &[Pass], Misfit::NO_LOST_COPY, |it| overwritten(it, "lost copy")),
        picker("swapped", &[Pass], Misfit::NO_SWAP, |it| overwritten(it, "swap problem")),
        picker("copied-argument", &[], Misfit::NO_ARGUMENT, copied_argument),
    ]
};

/// The cases of a `switch` may all lead to one block.
fn are_several(blocks: &[BlockIndex]) -> bool {
    blocks.iter().any(|&block| block != blocks[0])
}

/// No question is asked of a block that cannot be reached.
fn last_predecessor(it: &Subject) -> Option<NodeId> {
    let reachable = it.cfg.predecessors[it.block?].iter().filter(|&&block| it.cfg.is_reachable(block));
    Some(it.cfg.blocks[*reachable.max()?])
}

fn block(it: &Subject, fits: impl Fn(BlockIndex) -> bool) -> Option<NodeId> {
    (0..it.cfg.len()).find(|&block| it.cfg.is_reachable(block) && fits(block)).map(|block| it.cfg.blocks[block])
}

/// The instructions that have a name.
fn values(it: &Subject) -> impl Iterator<Item = NodeId> {
    it.body().filter(|&node| it.graph().has_name(node))
}

/// A phi reads only one of its inputs, and a call reads its callee too.
fn binary(it: &Subject) -> Option<NodeId> {
    let graph = it.graph();
    let reads_two = |node| graph.inputs(node).filter_map(|input| as_value(graph, input)).count() == 2;
    values(it).find(|&node| !matches!(graph.op(node), Op::Phi | Op::Call | Op::DagCall) && reads_two(node))
}

fn most_used(it: &Subject) -> Option<NodeId> {
    let values = it.graph().arguments(it.function).chain(values(it));
    values.min_by_key(|&node| std::cmp::Reverse(it.graph().uses(node).count()))
}

/// The slots at the cursor that will get a phi, each with how many.
fn slots(it: &Subject) -> impl Iterator<Item = (NodeId, usize)> {
    let counts: Map<NodeId, usize> = it.placements().map(|(slot, blocks)| (slot, blocks.len())).collect();
    it.body().filter_map(move |node| Some((node, *counts.get(&node)?)))
}

fn slot_with_pruned_phi(it: &Subject) -> Option<NodeId> {
    /// Each takes a search of the function.
    const MOST_TRIED: usize = 64;
    let frontiers = it.frontiers()?;
    let is_pruned = |&(slot, phis): &(NodeId, usize)| {
        let mut storing: Vec<BlockIndex> = it.storing_blocks(slot).map(|block| it.cfg.index(block)).collect();
        storing.sort();
        storing.dedup();
        unpruned_sites(storing, &frontiers).len() > phis
    };
    slots(it).take(MOST_TRIED).find(is_pruned).map(|it| it.0)
}

fn made_by(it: &Subject) -> Option<NodeId> {
    let steps = it.run?.begin + 1..=it.run?.end;
    values(it).find(|&node| it.has_opcode(node) && it.journal().birth(node).is_some_and(|step| steps.contains(&step)))
}

/// The phi at the cursor whose variable the pass overwrites too soon, with a warning that starts with `problem`.
fn overwritten(it: &Subject, problem: &str) -> Option<NodeId> {
    let run = it.journal().runs().element_offset(it.run?)?;
    let warning =
        it.journal().notes().iter().find(|note| note.run == run && note.reason.template.starts_with(problem))?;
    // By then each phi has its variable, and is not yet erased.
    let mut then = it.debugger.timeline().clone();
    then.seek(warning.step);
    let (graph, variable) = (then.graph(), then.graph().assigned_variable(warning.node)?);
    it.body().find(|&node| graph.op(node) == Op::Phi && graph.assigned_variable(node) == Some(variable))
}

/// A virtual register that the entry block fills from a physical one, before any call.
fn copied_argument(it: &Subject) -> Option<NodeId> {
    let graph = it.graph();
    let is_physical = |node: NodeId| graph.flags(node).contains(Flags::PHYSICAL);
    let copies = graph.instructions(graph.entry(it.function)?).take_while(|&node| graph.op(node) == Op::Copy);
    let from_registers = copies.filter(|&copy| graph.input(copy, 0).node().is_some_and(is_physical));
    from_registers.filter_map(|copy| graph.assigned_variable(copy)).find(|&variable| !is_physical(variable))
}
