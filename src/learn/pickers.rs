//! Ways to pick a node of any program, for a lesson that cannot know its names. Each takes the first that fits.

use super::questions::{Parameter, Subject};
use crate::analysis::{BlockIndex, as_value};
use crate::ir::{Flags, Map, NodeId, Op};
use crate::passes::phi_placement::unpruned_sites;

pub struct Picker {
    pub name: &'static str,
    pub parameters: &'static [Parameter],
    pub pick: fn(&Subject) -> Option<NodeId>,
}

const fn picker(name: &'static str, parameters: &'static [Parameter], pick: fn(&Subject) -> Option<NodeId>) -> Picker {
    Picker { name, parameters, pick }
}

#[rustfmt::skip]
pub const PICKERS: &[Picker] = {
    use Parameter::*;
    &[
        picker("entry", &[], |it| block(it, |_| true)),
        picker("fork", &[], |it| block(it, |block| it.cfg.successors[block].len() > 1)),
        picker("join", &[], |it| block(it, |block| it.cfg.predecessors[block].len() > 1)),
        picker("with-frontier", &[], |it| {
            it.frontiers().and_then(|all| block(it, |block| all.of(block).iter().any(|&it| it != block)))
        }),
        picker("block-of", &[Value], |it| {
            it.value.filter(|&node| it.graph().op(node).is_instruction()).and_then(|node| it.graph().parent(node))
        }),
        picker("last-predecessor", &[Block], |it| Some(it.cfg.blocks[*it.cfg.predecessors[it.block?].iter().max()?])),
        picker("first", &[Opcode], |it| values(it).find(|&node| it.has_opcode(node))),
        picker("binary", &[], |it| {
            values(it).find(|&node| it.graph().inputs(node).filter_map(|input| as_value(it.graph(), input)).count() == 2)
        }),
        picker("most-used", &[], most_used),
        picker("slot-with-phi", &[], |it| slots(it).next().map(|it| it.0)),
        picker("slot-with-pruned-phi", &[], slot_with_pruned_phi),
        picker("erased-by", &[Pass, Opcode], |it| {
            it.erased()?.find(|&node| it.graph().has_name(node) && !it.graph().op(node).is_dag())
        }),
        picker("made-by", &[Pass, Opcode], made_by),
        picker("copied-argument", &[], copied_argument),
    ]
};

fn block(it: &Subject, fits: impl Fn(BlockIndex) -> bool) -> Option<NodeId> {
    (0..it.cfg.len()).find(|&block| it.cfg.is_reachable(block) && fits(block)).map(|block| it.cfg.blocks[block])
}

/// The instructions that have a name.
fn values(it: &Subject) -> impl Iterator<Item = NodeId> {
    it.body().filter(|&node| it.graph().has_name(node))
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

/// A virtual register that the entry block fills from a physical one, before any call.
fn copied_argument(it: &Subject) -> Option<NodeId> {
    let graph = it.graph();
    let is_physical = |node: NodeId| graph.flags(node).contains(Flags::PHYSICAL);
    let copies = graph.instructions(graph.entry(it.function)?).take_while(|&node| graph.op(node) == Op::Copy);
    let from_registers = copies.filter(|&copy| graph.input(copy, 0).node().is_some_and(is_physical));
    from_registers.filter_map(|copy| graph.assigned_variable(copy)).find(|&variable| !is_physical(variable))
}
