//! Global value numbering: an instruction that repeats one that dominates it is replaced by that one.
//!
//! This is the dominator-based method of Briggs, Cooper and Simpson, "Value Numbering" (1997). Since repeats are
//! replaced on sight, a value's number is simply the node that first computed it. What reads memory also depends on
//! what was written before it: `loads` sees to that. Needs dominators and alias analysis; keeps the CFG.

mod available;
mod loads;

use smallvec::SmallVec;

use crate::analysis::alias::{Accesses, Effect, Interference, plain_access};
use crate::analysis::{Analyses, BlockIndex, Dominators};
use crate::ir::{Detail, Editor, Flags, Graph, Map, NodeId, Op, Type, Value, because};
use crate::passes::options::{PassOption, Settings};
use loads::Loads;

pub const OPTIONS: &[PassOption] = &[LOADS];
const LOADS: PassOption = PassOption::switch("loads", true, "Replace a load by what was stored or loaded before");

pub fn run(editor: &mut Editor, analyses: &mut Analyses, settings: Settings) {
    let (cfg, dominators) = (analyses.cfg(editor), analyses.dominators(editor));
    let mut leaders = Leaders { dominators: &dominators, entries: Map::default() };
    let mut loads = Loads::new(Accesses::new(analyses.function(), &cfg), &dominators);
    let replaces_loads = settings.is_on(&LOADS);
    for &block in &dominators.preorder {
        let mut position = 0;
        for node in editor.instructions(cfg.blocks[block]).collect::<Vec<_>>() {
            let op = editor.op(node);
            if !Accesses::is_listed(op) {
                if !editor.has_effect(node) {
                    visit_expression(editor, &mut leaders, node, block);
                }
                continue;
            }
            // Numbering may have replaced its operands since a search came round a loop to it.
            loads.accesses.refresh(editor, block, position);
            match op {
                Op::Load if replaces_loads && plain_access(editor, node).is_some() => {
                    loads.visit(editor, node, (block, position))
                }
                Op::Call if editor.writes_memory(node) || editor.flags(node).contains(Flags::VOLATILE) => {}
                Op::Call => visit_call(editor, &mut leaders, &loads.accesses, node, (block, position)),
                _ => {}
            }
            position += 1;
        }
    }
}

fn visit_expression(editor: &mut Editor, leaders: &mut Leaders, node: NodeId, block: BlockIndex) {
    let expression = Expression::of(editor, node);
    let Some(leader) = leaders.get(&expression, block) else { return leaders.insert(expression, block, node) };
    let mut rewrite = editor.rewrite(node, because!("{} repeats {}, which dominates it", node, leader));
    // The leader now serves both, so it may promise no more than both did.
    let promised = rewrite.flags(node);
    rewrite.change(leader, |traits| traits.flags &= promised);
    rewrite.replace(node, leader);
}

/// A call that writes nothing is an expression of its arguments, and of any memory that it reads.
fn visit_call(editor: &mut Editor, leaders: &mut Leaders, accesses: &Accesses, call: NodeId, at: (BlockIndex, usize)) {
    if !editor.reads_memory(call) {
        return visit_expression(editor, leaders, call, at.0);
    }
    let expression = Expression::of(editor, call);
    if let Some(leader) = leaders.get(&expression, at.0) {
        let obstacle = match accesses.interference(editor, &Effect::of(editor, call), leader, at) {
            Some(Interference::Writer(writer)) => {
                because!("{} cannot reuse {}: {} may have changed what it reads", call, leader, writer)
            }
            Some(Interference::TooFar) => because!("{} cannot reuse {}: too much lies between to check", call, leader),
            None => {
                let reason = because!("{} repeats {}, and nothing that it reads has changed since", call, leader);
                return editor.rewrite(call, reason).replace(call, leader);
            }
        };
        editor.note(call, obstacle);
    }
    leaders.insert(expression, at.0, call);
}

#[derive(PartialEq, Eq, Hash)]
pub(super) struct Expression {
    op: Op,
    ty: Type,
    detail: Detail,
    inputs: SmallVec<[Value; 3]>,
}

impl Expression {
    pub(super) fn of(graph: &Graph, node: NodeId) -> Expression {
        let op = graph.op(node);
        let mut inputs: SmallVec<[Value; 3]> = graph.inputs(node).collect();
        if op.commutes() {
            inputs.sort_by_key(|input| input.node());
        }
        if op == Op::Phi {
            // Phis with the same inputs are alike only in the same block.
            inputs.push(graph.block_of(node).into());
        }
        Expression { op, ty: graph.ty(node), detail: graph.detail(node), inputs }
    }
}

/// The first node to compute each expression, seen only from blocks that its own dominates. Blocks come in the
/// dominator tree's preorder.
struct Leaders<'a> {
    dominators: &'a Dominators,
    entries: Map<Expression, SmallVec<[(BlockIndex, NodeId); 1]>>,
}

impl Leaders<'_> {
    fn insert(&mut self, expression: Expression, block: BlockIndex, leader: NodeId) {
        self.entries.entry(expression).or_default().push((block, leader));
    }

    fn get(&mut self, expression: &Expression, block: BlockIndex) -> Option<NodeId> {
        let stack = self.entries.get_mut(expression)?;
        // The walk never returns to a subtree that it has left.
        while !self.dominators.dominates(stack.last()?.0, block) {
            stack.pop();
        }
        stack.last().map(|&(_, leader)| leader)
    }
}
