//! Sparse conditional constant propagation, from Wegman and Zadeck, "Constant Propagation with Conditional
//! Branches" (1991).
//!
//! It starts from the hope that no block runs and every value is constant, and gives up only what it must. So it
//! finds constants that flow round loops, or past branches that are never taken. Keeps the CFG: it makes a branch's
//! condition a constant, and leaves the branch to `simplifycfg`.

use smallvec::SmallVec;

use super::edges::phi_inputs_from;
use crate::analysis::Analyses;
use crate::ir::{Const, Editor, Graph, Map, NodeId, Op, Set, Value, because, eval};

/// What is known of a value. It only ever moves down this list.
#[derive(Clone, Copy, PartialEq)]
enum Lattice {
    Unseen,
    Constant(Const),
    Varies,
}

impl Lattice {
    fn meet(self, other: Lattice) -> Lattice {
        match (self, other) {
            (Lattice::Unseen, known) | (known, Lattice::Unseen) => known,
            _ if self == other => self,
            _ => Lattice::Varies,
        }
    }
}

pub fn run(editor: &mut Editor, analyses: &mut Analyses) {
    let function = analyses.function();
    let Facts { values, executable_blocks, .. } = solve(editor, function);
    for block in editor.blocks(function).collect::<Vec<_>>() {
        if !executable_blocks.contains(&block) {
            editor.note(block, because!("{} never runs, but erasing blocks is left to simplifycfg", block));
        }
        for node in editor.instructions(block).collect::<Vec<_>>() {
            let Some(&Lattice::Constant(constant)) = values.get(&node) else {
                note_if_nearly_constant(editor, node);
                continue;
            };
            let reason = match editor.op(node) {
                Op::Phi => because!("every edge that can be taken brings {} to {}", constant, node),
                _ => because!("the operands of {} are always the same, so it is always {}", node, constant),
            };
            editor.rewrite(node, reason).replace(node, constant);
        }
    }
}

fn note_if_nearly_constant(editor: &mut Editor, node: NodeId) -> Option<()> {
    editor.made_by(node.into(), Op::Phi)?;
    let values: Vec<Const> = editor.incoming(node).map(|(value, _)| value.constant()).collect::<Option<_>>()?;
    let (first, other) = values.iter().find(|&&it| it != values[0]).map(|&other| (values[0], other))?;
    editor.note(node, because!("{} is no constant: one edge brings {}, and another {}", node, first, other));
    Some(())
}

#[derive(Default)]
struct Facts {
    values: Map<NodeId, Lattice>,
    executable_blocks: Set<NodeId>,
    executable_edges: Set<(NodeId, NodeId)>,
    /// The paper's two worklists.
    new_blocks: Vec<NodeId>,
    lowered_values: Vec<NodeId>,
}

fn solve(graph: &Graph, function: NodeId) -> Facts {
    let mut facts = Facts::default();
    facts.reach(graph.entry(function).expect("the function is defined"));
    loop {
        if let Some(value) = facts.lowered_values.pop() {
            for it in graph.uses(value) {
                if graph.op(it.user) == Op::Phi {
                    facts.visit_phi_input(graph, it.user, it.index);
                } else if facts.executable_blocks.contains(&graph.block_of(it.user)) {
                    facts.visit(graph, it.user);
                }
            }
        } else if let Some(block) = facts.new_blocks.pop() {
            graph
                .instructions(block)
                .filter(|&node| graph.op(node) != Op::Phi)
                .for_each(|node| facts.visit(graph, node));
        } else {
            return facts;
        }
    }
}

impl Facts {
    fn of(&self, graph: &Graph, value: Value) -> Lattice {
        match value {
            Value::Const(constant) if constant.bits().is_some() => Lattice::Constant(constant),
            Value::Node(node) if graph.op(node).is_instruction() => {
                self.values.get(&node).copied().unwrap_or(Lattice::Unseen)
            }
            _ => Lattice::Varies,
        }
    }

    fn lower(&mut self, node: NodeId, by: Lattice) {
        let known = self.values.entry(node).or_insert(Lattice::Unseen);
        if std::mem::replace(known, known.meet(by)) != *known {
            self.lowered_values.push(node);
        }
    }

    fn reach(&mut self, block: NodeId) {
        if self.executable_blocks.insert(block) {
            self.new_blocks.push(block);
        }
    }

    /// A phi is the meet of the inputs whose edges can be taken.
    fn visit_phi_input(&mut self, graph: &Graph, phi: NodeId, index: usize) {
        let from = graph.input(phi, index + 1).node().expect("a phi pairs values with blocks");
        if self.executable_edges.contains(&(from, graph.block_of(phi))) {
            self.lower(phi, self.of(graph, graph.input(phi, index)));
        }
    }

    fn visit(&mut self, graph: &Graph, node: NodeId) {
        if graph.op(node).is_terminator() {
            self.visit_terminator(graph, node);
        } else {
            self.lower(node, self.evaluate(graph, node));
        }
    }

    fn evaluate(&self, graph: &Graph, node: NodeId) -> Lattice {
        let input = |index: usize| self.of(graph, graph.input(node, index));
        if graph.op(node) == Op::Select {
            return match input(0) {
                Lattice::Unseen => Lattice::Unseen,
                Lattice::Constant(condition) => input(if condition.is_zero() { 2 } else { 1 }),
                Lattice::Varies => input(1).meet(input(2)),
            };
        }
        if graph.has_effect(node) {
            return Lattice::Varies;
        }
        let mut constants: SmallVec<[Const; 2]> = SmallVec::new();
        for known in (0..graph.operand_count(node)).map(input) {
            let Lattice::Constant(constant) = known else { return known };
            constants.push(constant);
        }
        eval::fold(graph.op(node), graph.detail(node), graph.ty(node), &constants)
            .map_or(Lattice::Varies, Lattice::Constant)
    }

    fn visit_terminator(&mut self, graph: &Graph, terminator: NodeId) {
        let block = graph.block_of(terminator);
        let targets: Vec<NodeId> = match graph.condition(terminator).map(|condition| self.of(graph, condition)) {
            Some(Lattice::Unseen) => return,
            Some(Lattice::Constant(constant)) => vec![graph.target_for(terminator, constant)],
            Some(Lattice::Varies) | None => graph.successors(block).collect(),
        };
        for target in targets {
            self.executable_edges.insert((block, target));
            self.reach(target);
        }
        phi_inputs_from(graph, block).for_each(|input| self.visit_phi_input(graph, input.phi, input.index));
    }
}
