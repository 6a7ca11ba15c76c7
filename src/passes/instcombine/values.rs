//! Rules for constants and phis.

use smallvec::SmallVec;

use super::Combiner;
use crate::ir::{Const, Graph, NewNode, NodeId, Op, Place, Shape, Value, because, eval};

/// An instruction is tried on each input of a phi only if it has no more than this.
const MOST_PHI_INPUTS: usize = 8;

pub fn fold_constants(combiner: &mut Combiner, node: NodeId) -> Option<()> {
    let graph = &*combiner.editor;
    let inputs: SmallVec<[Const; 2]> = graph.inputs(node).map(Value::constant).collect::<Option<_>>()?;
    let Some(result) = eval::fold(graph.op(node), graph.detail(node), graph.ty(node), &inputs) else {
        if graph.op(node).is_division() && inputs[1].is_zero() {
            combiner.editor.note(node, because!("{} is not folded: it divides by zero", node));
        }
        return None;
    };
    combiner.replace(node, result, because!("{} has only constant operands, and comes to {}", node, result))
}

/// Only on integers: the target's own library may round a function such as `sin` another way.
pub fn fold_intrinsic(combiner: &mut Combiner, call: NodeId) -> Option<()> {
    let (graph, ty) = (&*combiner.editor, combiner.editor.ty(call));
    let intrinsic = graph.intrinsic(call).filter(|it| matches!(it.shape(), Shape::Int(_) | Shape::IntAndFlag))?;
    let arguments: SmallVec<[u64; 3]> = graph.inputs(call).skip(1).map(Value::unsigned).collect::<Option<_>>()?;
    let result = Const::from_bits(ty, eval::intrinsic(intrinsic, graph.value_type(graph.input(call, 1)), &arguments))?;
    combiner.replace(call, result, because!("{} has only constant arguments, and comes to {}", call, result))
}

pub fn simplify_phi(combiner: &mut Combiner, phi: NodeId) -> Option<()> {
    let graph = &*combiner.editor;
    // Inputs that agree go on agreeing, so a wide phi that is visited again resumes at the last that did.
    let settled = combiner.settled_inputs.entry(phi).or_default();
    let inputs = (*settled..graph.operand_count(phi) / 2).map(|pair| (pair, graph.input(phi, 2 * pair)));
    let mut only = None;
    for (pair, value) in inputs.filter(|&(_, value)| value != phi.into()) {
        if *only.get_or_insert(value) != value {
            return None;
        }
        *settled = pair;
    }
    let only = only?;
    combiner.replace(phi, only, because!("{} can only ever be {}", phi, only))
}

/// What `node` comes to if its first operand is `first`, and any other is constant.
fn fold_with(graph: &Graph, node: NodeId, first: Value) -> Option<Const> {
    let inputs = [first].into_iter().chain(graph.inputs(node).skip(1)).map(Value::constant);
    eval::fold(graph.op(node), graph.detail(node), graph.ty(node), &inputs.collect::<Option<SmallVec<[Const; 2]>>>()?)
}

/// An operation on a choice between constants is a choice between its results.
pub fn fold_into_choice(combiner: &mut Combiner, node: NodeId) -> Option<()> {
    let graph = &*combiner.editor;
    let (choice, ty) = (graph.input(node, 0).node()?, graph.ty(node));
    let reason = || because!("{} only chooses among constants, so {} can be worked out for each", choice, node);
    match graph.op(choice) {
        Op::Select if graph.has_one_use(choice) || graph.op(node) == Op::ICmp => {
            let arms =
                [fold_with(graph, node, graph.input(choice, 1))?, fold_with(graph, node, graph.input(choice, 2))?];
            let select = NewNode::new(Op::Select, ty).operand(graph.input(choice, 0)).operands(arms);
            combiner.replace_with(node, Some(choice), select, reason())
        }
        Op::Phi if graph.has_one_use(choice) && graph.operand_count(choice) <= 2 * MOST_PHI_INPUTS => {
            let mut phi = NewNode::new(Op::Phi, ty).taking_name_of(node);
            for (value, from) in graph.incoming(choice) {
                phi = phi.operand(fold_with(graph, node, value)?).operand(from);
            }
            combiner.revisit_neighbours(node);
            let mut rewrite = combiner.editor.rewrite(node, reason());
            rewrite.also_from([choice]);
            let phi = rewrite.create(Place::After(choice), phi);
            rewrite.replace(node, phi);
            combiner.retry = Some(phi);
            Some(())
        }
        _ => None,
    }
}
