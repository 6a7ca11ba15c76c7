//! Reassociation: takes apart a whole sum, product or run of one bitwise operation, and builds it again in a better
//! order, if there is one. Constants fold, like terms merge or cancel, and what a loop does not change comes first, where
//! `licm` can hoist it. Only integers: rounding makes the order of floats matter.
//!
//! The order is by *rank*, as in Briggs and Cooper, "Effective Partial Redundancy Elimination" (1994). Here a value's
//! rank is the depth of the innermost loop in which it varies. Keeps the CFG.

mod expression;
mod plan;

use crate::analysis::Analyses;
use crate::ir::{Editor, Graph, Map, NewNode, NodeId, Op, Place, Value, because};
use expression::{Expression, expressions_in, family};
use plan::{Plan, Source};

pub fn run(editor: &mut Editor, analyses: &mut Analyses) {
    if !editor.body(analyses.function()).any(|node| continues_expression(editor, node)) {
        return;
    }
    let (cfg, depths) = (analyses.cfg(editor), analyses.loop_depths(editor));
    let mut ranks = Ranks::default();
    for &index in &cfg.reverse_postorder {
        let (block, depth) = (cfg.blocks[index], depths.of(index));
        if depth > 0 {
            editor.instructions(block).for_each(|node| ranks.assign(editor, node, depth));
        }
        // The last comes first, so no expression is rebuilt after one of its terms has been replaced.
        for expression in expressions_in(editor, block) {
            improve(editor, &mut ranks, &expression, depth);
        }
    }
}

fn continues_expression(graph: &Graph, node: NodeId) -> bool {
    let is_kin = |own: Op| graph.inputs(node).any(|it| it.node().and_then(|it| family(graph, it)) == Some(own));
    family(graph, node).is_some_and(is_kin)
}

/// Those that are 0 are left out.
#[derive(Default)]
struct Ranks(Map<NodeId, u32>);

impl Ranks {
    /// As seen from `depth` loops down: a value from a deeper loop has stopped varying with that.
    fn of(&self, value: Value, depth: u32) -> u32 {
        value.node().and_then(|node| self.0.get(&node)).map_or(0, |&rank| rank.min(depth))
    }

    fn assign(&mut self, graph: &Graph, node: NodeId, depth: u32) {
        let op = graph.op(node);
        let is_pure = op.is_int_binary() || op.is_cast() || matches!(op, Op::ICmp | Op::Select);
        let rank = if is_pure { graph.inputs(node).map(|it| self.of(it, depth)).max().unwrap_or(0) } else { depth };
        if rank > 0 {
            self.0.insert(node, rank);
        }
    }
}

fn improve(editor: &mut Editor, ranks: &mut Ranks, expression: &Expression, depth: u32) {
    let (root, ty) = (expression.members[0], expression.ty);
    let plan = Plan::new(expression, |value| ranks.of(value, depth));
    let old = expression
        .members
        .iter()
        .map(|&node| (ranks.of(node.into(), depth), editor.op(node), editor.input(node, 1).constant().is_some()));
    let new = plan.steps.iter().map(|step| (step.rank, step.op, step.right.is_constant()));
    let ((old_varying, old_all), (new_varying, new_all)) = (cost(old, depth), cost(new, depth));
    let reason = if new_all < old_all && new_varying <= old_varying {
        let counts = (expression.members.len(), plan.steps.len());
        because!(
            "with its constants and like terms gathered, {} takes {} instructions, not {}",
            root,
            counts.1,
            counts.0
        )
    } else if new_varying < old_varying && new_all <= old_all + 1 {
        because!("the terms of {} that its loop does not change go first, where they can be hoisted together", root)
    } else {
        return;
    };

    let mut rewrite = editor.rewrite(root, reason);
    rewrite.also_from(expression.members[1..].iter().copied());
    let mut made: Vec<Value> = Vec::new();
    let value = |made: &[Value], source: Source| match source {
        Source::Value(value) => value,
        Source::Step(index) => made[index],
    };
    for (index, step) in plan.steps.iter().enumerate() {
        let new = NewNode::binary(step.op, ty, value(&made, step.left), value(&made, step.right));
        let new = if plan.result == Source::Step(index) { new.taking_name_of(root) } else { new };
        let node = rewrite.create(Place::Before(expression.members[step.before]), new);
        ranks.assign(&rewrite, node, depth);
        made.push(node.into());
    }
    let result = value(&made, plan.result);
    rewrite.replace(root, result);
    expression.members[1..].iter().for_each(|&member| rewrite.erase_for(member, result.node()));
}

/// What some instructions cost in each round of their loop, and in all. Each is a rank, an opcode, and whether its second
/// operand is a constant: a multiplication must load that first.
fn cost(instructions: impl Iterator<Item = (u32, Op, bool)>, depth: u32) -> (usize, usize) {
    instructions.fold((0, 0), |(varying, all), (rank, op, has_constant)| {
        let cost = 1 + usize::from(op == Op::Mul && has_constant);
        (varying + if rank == depth { cost } else { 0 }, all + cost)
    })
}
