//! Jump threading: where the way into a block decides the way out, that path gets a copy of the block with no branch.
//!
//! It never threads through the header of a loop, which would give the loop a second entry.

use smallvec::SmallVec;

use super::cloning::Copies;
use super::edges::{jump_instead, phi_inputs_along, remove_phi_inputs, split_predecessors};
use super::options::{PassOption, Settings};
use super::ssa_update::SsaUpdater;
use super::unreachable::erase_unreachable;
use crate::analysis::{Analyses, Cfg, PathFacts};
use crate::ir::{Const, Editor, Graph, NodeId, Op, Place, Rewrite, Set, Use, Value, because};

pub const OPTIONS: &[PassOption] = &[THRESHOLD];
const THRESHOLD: PassOption =
    PassOption::count("threshold", 6, 1000, "The most instructions in a block that is copied");

/// How many instructions before a branch are evaluated, to find out where it goes.
const MOST_EVALUATED: usize = 6;
/// The most phis that a block may have to be copied.
const MOST_PHIS: usize = 16;
/// How many branches before the block are asked what they know.
const MOST_EDGES_BACK: usize = 4;
/// A larger `switch` is not threaded from or through: each of its edges would search all its cases.
const MOST_CASES: usize = 32;
/// For each block of the function, how many instructions may be copied, uses mended and blocks crossed to mend them.
const WORK_PER_BLOCK: usize = 64;

pub fn run(editor: &mut Editor, analyses: &mut Analyses, settings: Settings) {
    let cfg = analyses.cfg(editor);
    let headers: Set<usize> = cfg.retreating_edges().into_iter().map(|(_, to)| to).collect();
    let (start, mut facts, mut work) = (editor.journal().last_step(), PathFacts::default(), 0);
    let (mut decided, threshold) = (Vec::new(), settings.count(&THRESHOLD));
    for &index in cfg.reverse_postorder.iter().filter(|index| !headers.contains(index)) {
        let block = cfg.blocks[index];
        let branch = editor.terminator(block).filter(|&it| editor.condition(it).is_some() && is_narrow(editor, it));
        let Some(branch) = branch.filter(|_| editor.incoming_edges(block).nth(1).is_some()) else { continue };
        for (target, edges) in find_threads(editor, &mut facts, branch) {
            let from = editor.block_of(edges[0].user);
            if editor.incoming_edges(block).nth(edges.len()).is_none() {
                // Threading a later block may lead this edge to a copy, so it is remembered by its operand.
                let operand = editor.inputs(branch).position(|input| input == target.into());
                decided.push((block, branch, operand.expect("a target is an operand")));
            } else if let Some(fault) = obstacle(editor, block, threshold, work > WORK_PER_BLOCK * cfg.len()) {
                editor.note(branch, because!("coming from {} decides {}, but {} {}", from, branch, block, fault));
                break;
            } else {
                let reason =
                    because!("coming from {}, {} always goes to {}, so that path skips the test", from, block, target);
                work += thread(&mut editor.rewrite(branch, reason), block, &edges, target);
            }
        }
    }
    // Edges are cut last. In an irreducible loop, cutting one can make a header of a block that was none.
    for (block, branch, operand) in decided {
        let target = editor.input(branch, operand).node().expect("a target is a block");
        let reason = because!("every way that is left into {} decides that it goes to {}", block, target);
        jump_instead(editor, branch, target, reason);
    }
    if editor.journal().last_step() > start {
        erase_unreachable(editor, &Cfg::new(editor, analyses.function()));
    }
}

fn is_narrow(graph: &Graph, terminator: NodeId) -> bool {
    matches!(graph.op(terminator), Op::Br | Op::Switch) && graph.operand_count(terminator) <= 2 * (MOST_CASES + 1)
}

/// What a block does between its phis and its terminator.
fn work_of(graph: &Graph, block: NodeId) -> impl Iterator<Item = NodeId> + '_ {
    graph.instructions(block).filter(|&node| graph.op(node) != Op::Phi && !graph.op(node).is_terminator())
}

fn obstacle(graph: &Graph, block: NodeId, threshold: usize, is_budget_spent: bool) -> Option<&'static str> {
    if work_of(graph, block).nth(threshold).is_some() || graph.phis(block).nth(MOST_PHIS).is_some() {
        return Some("is too large to copy");
    }
    if work_of(graph, block).any(|node| matches!(graph.op(node), Op::Alloca | Op::Opaque)) {
        return Some("holds an instruction that cannot be copied");
    }
    is_budget_spent.then_some("is not copied: the function's budget is spent")
}

/// The edges into the block of `branch` that decide it, by the target that they decide on.
fn find_threads(graph: &Graph, facts: &mut PathFacts, branch: NodeId) -> Vec<(NodeId, Vec<Use>)> {
    let block = graph.block_of(branch);
    // Only the end of a long block is looked at, to find out whether it is worth a note.
    let before = std::iter::successors(graph.previous(branch), |&node| graph.previous(node));
    let mut tail: SmallVec<[NodeId; MOST_EVALUATED]> =
        before.take_while(|&it| graph.op(it) != Op::Phi).take(MOST_EVALUATED).collect();
    tail.reverse();
    let mut threads: Vec<(NodeId, Vec<Use>)> = Vec::new();
    for edge in graph.incoming_edges(block).filter(|edge| is_narrow(graph, edge.user)) {
        let target = decide(graph, facts, edge, &tail, branch);
        facts.forget_since(0);
        match threads.iter_mut().find(|thread| Some(thread.0) == target) {
            Some((_, edges)) => edges.push(edge),
            None => threads.extend(target.map(|target| (target, vec![edge]))),
        }
    }
    threads
}

/// Where `branch` goes after `edge`, which leads to its block.
fn decide(graph: &Graph, facts: &mut PathFacts, edge: Use, tail: &[NodeId], branch: NodeId) -> Option<NodeId> {
    let (from, block) = (graph.block_of(edge.user), graph.block_of(branch));
    graph.successors(from).filter(|&it| it == block).nth(1).is_none().then_some(())?;
    let path = std::iter::successors(Some(edge), |edge| graph.only_edge_into(graph.block_of(edge.user)));
    let path: SmallVec<[Use; MOST_EDGES_BACK]> = path.take(MOST_EDGES_BACK).collect();
    path.into_iter().rev().for_each(|edge| facts.follow(graph, edge));

    let inputs = phi_inputs_along(graph, from, block);
    let read = |value: Value| inputs.iter().find(|it| value == it.phi.into()).map_or(value, |it| it.value);
    for &node in tail {
        if let Some(interval) = facts.evaluate(graph, node, read) {
            facts.set(node.into(), interval);
        }
    }
    let condition = read(graph.condition(branch)?);
    let constant = facts.interval(graph, condition)?.only()?;
    Some(graph.target_for(branch, Const::int(graph.value_type(condition), constant)))
}

/// Leads `edges` through a copy of `block` to `target`. Gives the work that this took.
fn thread(rewrite: &mut Rewrite, block: NodeId, edges: &[Use], target: NodeId) -> usize {
    let name = format!("{}.thread", rewrite.name(block));
    let jump = split_predecessors(rewrite, block, edges, name.trim_start_matches(|it: char| !it.is_alphabetic())).user;
    let (copy, mut copies) = (rewrite.block_of(jump), Copies::default());
    let inputs = phi_inputs_along(rewrite, copy, block);
    inputs.iter().for_each(|input| copies.substitute(input.phi, input.value));
    remove_phi_inputs(rewrite, inputs);
    let originals: Vec<NodeId> = work_of(rewrite, block).collect();
    let made: Vec<NodeId> = originals.iter().map(|&it| copies.instruction(rewrite, it, Place::Before(jump))).collect();

    rewrite.set_input(jump, 0, target);
    let mut onward = phi_inputs_along(rewrite, block, target);
    onward.dedup_by_key(|input| input.phi);
    onward.iter().for_each(|input| rewrite.add_incoming(input.phi, copies.value(input.value), copy));

    // What the block defines now has two definitions, which need phis where their paths meet.
    let mut work = made.len();
    for original in rewrite.phis(block).chain(originals).collect::<Vec<_>>() {
        let uses: Vec<Use> = rewrite.uses(original).filter(|&it| rewrite.block_of_use(it) != block).collect();
        let mut updater = SsaUpdater::new(rewrite.ty(original), original);
        updater.define(block, original.into());
        updater.define(copy, copies.value(original.into()));
        uses.iter().for_each(|&it| updater.repair(rewrite, it));
        work += uses.len() + updater.blocks_crossed();
    }
    for node in made.into_iter().rev() {
        if super::dce::is_dead(rewrite, node) {
            rewrite.erase(node);
        }
    }
    work
}
