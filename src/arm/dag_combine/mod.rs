//! Tidies the DAG after `dag-build` has spelled out addresses and calls. No later pass relies on it.
//!
//! Each node is visited after its operands. It is replaced by a value that exists already, or by the first rule that
//! fits it, or by an earlier node of its block that is just like it.

mod rules;
mod simplify;

use smallvec::SmallVec;

use crate::analysis::Analyses;
use crate::ir::{Detail, Editor, Flags, Graph, Map, NodeId, Op, Reason, Type, Value, because};
use crate::passes::dce;
pub(super) use simplify::{offset_of, simplify};

/// All that decides the result of a pure node.
type Expression = (Op, Type, Flags, Detail, SmallVec<[Value; 3]>);

pub fn run(editor: &mut Editor, analyses: &mut Analyses) {
    let cfg = analyses.cfg(editor);
    for &block in &cfg.reverse_postorder {
        let mut seen: Map<Expression, NodeId> = Map::default();
        for node in editor.instructions(cfg.blocks[block]).collect::<Vec<_>>() {
            let mut next = Some(node).filter(|&node| is_pure(editor.op(node)));
            while let Some(node) = next {
                next = combine(editor, node, &mut seen);
            }
        }
    }
    dce::run(editor, analyses);
}

fn is_pure(op: Op) -> bool {
    use Op::*;
    let is_arithmetic = op.is_int_binary() || op.is_float_binary() || op.is_cast();
    is_arithmetic || matches!(op, FNeg | ICmp | FCmp | Select | ExtractElement | DagSplit | DagPair | DagIntrinsic)
}

/// Returns the node that a rule made, which may combine further.
fn combine(editor: &mut Editor, node: NodeId, seen: &mut Map<Expression, NodeId>) -> Option<NodeId> {
    let (op, ty, detail) = (editor.op(node), editor.ty(node), editor.detail(node));
    let inputs: SmallVec<[Value; 3]> = editor.inputs(node).collect();
    let keeps_type = |&(value, _): &(Value, &str)| editor.value_type(value) == ty;
    if let Some((value, why)) = simplify(editor, op, ty, detail, &inputs).filter(keeps_type) {
        editor.rewrite(node, because!("{} is {}: {}", node, value, why)).replace(node, value);
    } else if let Some((pair, words)) = words_of_pair(editor, node) {
        replace_results(editor, node, &words, because!("{} gives back the words that {} joined", node, pair));
    } else if let Some((rule, new)) = rules::RULES.iter().find_map(|rule| Some((rule, (rule.apply)(editor, node)?))) {
        let mut rewrite = editor.rewrite(node, because!("{} is combined, by the rule: {}", node, rule.text));
        rewrite.decided_at(rule.location);
        return Some(rewrite.replace_with(node, new));
    } else {
        let first = *seen.entry((op, ty, editor.flags(node), detail, inputs)).or_insert(node);
        if first != node {
            let results: Vec<Value> = editor.results(first).collect();
            replace_results(editor, node, &results, because!("{} computes the same as {}", node, first));
        }
    }
    None
}

fn words_of_pair(graph: &Graph, split: NodeId) -> Option<(NodeId, [Value; 2])> {
    let pair = graph.made_by(graph.input(split, 0), Op::DagPair).filter(|_| graph.op(split) == Op::DagSplit)?;
    let words = [0, 1].map(|index| graph.input(pair, index));
    words.iter().all(|&word| graph.value_type(word) == Type::I32).then_some((pair, words))
}

#[track_caller]
fn replace_results(editor: &mut Editor, node: NodeId, results: &[Value], reason: Reason) {
    let mut rewrite = editor.rewrite(node, reason);
    (0..).zip(results).for_each(|(index, &result)| rewrite.replace_uses(Value::result(node, index), result));
    rewrite.erase_for(node, results[0].node());
}
