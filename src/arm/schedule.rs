//! Puts each block of the DAG in a line, by list scheduling.
//!
//! Of the nodes whose operands are all scheduled, a store goes first, since it frees registers and takes none.
//! Otherwise the source's order is kept. Two kinds of node wait for their user instead: constants and addresses,
//! which need nothing and would only hold a register, and compares, whose flags the next compare would destroy.
//!
//! The next value of a phi goes after the last use of the present one, if it can. The two are then never live at once,
//! so they can share a register, and the loop needs no copy.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use smallvec::SmallVec;

use super::instr::is_invariant;
use super::set_level;
use crate::analysis::Analyses;
use crate::ir::{Editor, Graph, Level, Map, NodeId, Op, Place, Type, Use, because};

pub fn run(editor: &mut Editor, analyses: &mut Analyses) {
    let function = analyses.function();
    for block in editor.blocks(function).collect::<Vec<_>>() {
        let mut previous = editor.phis(block).last();
        let order = Block::new(editor, block).schedule();
        for &(node, pace) in &order {
            let reason = match pace {
                Pace::InTurn => None,
                Pace::Step(phi) => {
                    Some(because!("{} waits for the last use of {}, whose register it can take", node, phi))
                }
                Pace::Early if !editor.op(node).writes_memory() => {
                    Some(because!("{} goes ahead of an instruction that is held back", node))
                }
                Pace::Early => Some(because!("{} goes as soon as it can, to free the registers that it reads", node)),
                Pace::Late if editor.ty(node) == Type::FLAGS => {
                    Some(because!("{} sets the flags just before their use", node))
                }
                Pace::Late => Some(because!("{} waits until it is needed, to hold a register for less time", node)),
            };
            if let Some(reason) = reason {
                editor.rewrite(node, reason).move_to(node, previous.map_or(Place::StartOf(block), Place::After));
            }
            previous = Some(node);
        }

        let mut rewrite = editor.rewrite(block, because!("the order of {} is fixed, so it needs no chains", block));
        for (node, _) in order {
            while rewrite.operands(node).next_back().is_some_and(|last| last.value.is_chain()) {
                rewrite.remove_operand(node, rewrite.operand_count(node) - 1);
            }
        }
    }
    let reason = because!("every block of {} is now a sequence of ARM instructions", function);
    set_level(&mut editor.rewrite(function, reason), function, Level::Machine);
}

#[derive(Clone, Copy, PartialEq)]
enum Pace {
    InTurn,
    Early,
    /// Waits for its first user.
    Late,
    /// Gives this phi its next value, and waits for the users of the present one.
    Step(NodeId),
}

/// A block's nodes but its phis, known by their positions.
struct Block<'g> {
    graph: &'g Graph,
    nodes: Vec<NodeId>,
    /// The nodes of this block that each one uses, with the flags last.
    operands: Vec<SmallVec<[usize; 3]>>,
    waits: Vec<bool>,
    /// For each step of a phi that is held back: the phi, and the position of its last user.
    steps: Map<usize, (NodeId, usize)>,
}

impl<'g> Block<'g> {
    fn new(graph: &'g Graph, block: NodeId) -> Self {
        let nodes: Vec<NodeId> = graph.instructions(block).filter(|&node| graph.op(node) != Op::Phi).collect();
        let positions: Map<NodeId, usize> = nodes.iter().copied().zip(0..).collect();
        let operands_of = |&node: &NodeId| {
            let mut operands: SmallVec<[usize; 3]> =
                graph.operands(node).filter_map(|operand| positions.get(&operand.value.node()?).copied()).collect();
            operands.sort_by_key(|&operand| graph.ty(nodes[operand]) == Type::FLAGS);
            operands
        };
        let waits = |&node: &NodeId| {
            let is_local = graph.is_used(node) && graph.uses(node).all(|it| positions.contains_key(&it.user));
            graph.ty(node) == Type::FLAGS || (needs_nothing(graph, node) && is_local)
        };
        let (operands, waits) = (nodes.iter().map(operands_of).collect(), nodes.iter().map(waits).collect());
        let mut block = Block { graph, operands, waits, nodes, steps: Map::default() };
        block.find_steps();
        block
    }

    fn find_steps(&mut self) {
        let graph = self.graph;
        // A compare runs when its user does. The terminator cannot be waited for.
        let mut last_uses: Map<NodeId, usize> = Map::default();
        for (position, &node) in self.nodes.iter().enumerate().filter(|it| !graph.op(*it.1).is_terminator()) {
            let compares = self.operands[position].iter().filter(|&&it| self.waits[it]).map(|&it| self.nodes[it]);
            let inputs = compares.chain((!self.waits[position]).then_some(node)).flat_map(|it| graph.inputs(it));
            last_uses.extend(inputs.filter_map(|input| Some((graph.made_by(input, Op::Phi)?, position))));
        }
        for (position, &node) in self.nodes.iter().enumerate().filter(|_| !last_uses.is_empty()) {
            let is_pure = !graph.op(node).reads_memory() && !graph.op(node).writes_memory();
            let last_use = |it: Use| Some((it.user, *last_uses.get(&it.user).filter(|&&last| last > position)?));
            if is_pure && !self.waits[position] {
                self.steps.extend(graph.uses(node).find_map(last_use).map(|step| (position, step)));
            }
        }
    }

    fn schedule(&self) -> Vec<(NodeId, Pace)> {
        let count = self.nodes.len();
        let (mut users, mut unmet) = (vec![SmallVec::<[usize; 2]>::new(); count], vec![0; count]);
        for node in (0..count).filter(|&node| !self.waits[node]) {
            self.for_each_need(node, &mut |needed| {
                users[needed].push(node);
                unmet[node] += 1;
            });
        }
        let turn = |node: usize| self.steps.get(&node).map_or(2 * node, |&(_, last_use)| 2 * last_use + 1);
        let rank = |node: usize| Reverse(((!self.is_store(node), turn(node)), node));
        let mut ready: BinaryHeap<_> =
            (0..count).filter(|&node| !self.waits[node] && unmet[node] == 0).map(rank).collect();

        let (mut order, mut is_done, mut next_in_turn) = (Vec::new(), vec![false; count], 0);
        while let Some(Reverse((_, node))) = ready.pop() {
            while is_done[next_in_turn] || self.waits[next_in_turn] || self.steps.contains_key(&next_in_turn) {
                next_in_turn += 1;
            }
            let pace = match self.steps.get(&node) {
                Some(&(phi, _)) => Pace::Step(phi),
                None if node == next_in_turn => Pace::InTurn,
                None => Pace::Early,
            };
            self.emit(node, pace, &mut order, &mut is_done);
            for &user in &users[node] {
                unmet[user] -= 1;
                ready.extend((unmet[user] == 0).then(|| rank(user)));
            }
        }
        assert_eq!(order.len(), count, "the DAG has a cycle");
        order
    }

    fn is_store(&self, node: usize) -> bool {
        let op = self.graph.op(self.nodes[node]);
        op.writes_memory() && !op.clobbers_caller_saved()
    }

    /// What must be scheduled before `node` can be. An operand that waits passes on its own needs.
    fn for_each_need(&self, node: usize, visit: &mut dyn FnMut(usize)) {
        for &operand in &self.operands[node] {
            if self.waits[operand] { self.for_each_need(operand, visit) } else { visit(operand) }
        }
    }

    fn emit(&self, node: usize, pace: Pace, order: &mut Vec<(NodeId, Pace)>, is_done: &mut [bool]) {
        for &operand in &self.operands[node] {
            if !is_done[operand] {
                self.emit(operand, Pace::Late, order, is_done);
            }
        }
        is_done[node] = true;
        order.push((self.nodes[node], pace));
    }
}

/// Whether `node` could go anywhere: it makes a constant or an address, or loads an argument from the stack.
fn needs_nothing(graph: &Graph, node: NodeId) -> bool {
    is_invariant(graph, node)
        || (graph.op(node) == Op::ArmVmov
            && graph.inputs(node).all(|input| graph.made_by(input, Op::ArmConst).is_some()))
}
