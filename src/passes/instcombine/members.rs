//! Rules for the members of structs, arrays and vectors that are values.

use super::Combiner;
use crate::ir::{Const, Graph, NodeId, Op, Value, because};

/// Bounds the walk past other members' inserts, which a long chain would repeat for every extract.
const MOST_INSERTS: usize = 32;

/// An extract finds what an insert put there, or what a constant has there.
pub fn extract_known(combiner: &mut Combiner, node: NodeId) -> Option<()> {
    let graph = &*combiner.editor;
    let insert = match graph.op(node) {
        Op::ExtractValue => Op::InsertValue,
        Op::ExtractElement => Op::InsertElement,
        _ => return None,
    };
    let (mut whole, wanted) = (graph.input(node, 0), path(graph, node, 1)?);
    for _ in 0..MOST_INSERTS {
        if let Some(constant) = whole.constant() {
            let member = wanted.iter().try_fold(constant, |whole, &index| member_of(graph, whole, index))?;
            return combiner.replace(node, member, because!("{} is {}, a member of a constant", node, member));
        }
        let earlier = graph.made_by(whole, insert)?;
        let written = path(graph, earlier, 2)?;
        if written == wanted {
            let member = graph.input(earlier, 1);
            return combiner.replace(node, member, because!("{} is {}, which {} put there", node, member, earlier));
        }
        if written.starts_with(&wanted) || wanted.starts_with(&written) {
            return None;
        }
        whole = graph.input(earlier, 0);
    }
    None
}

/// The indices of `node`, which start at its input number `first`, if they are all constant.
fn path(graph: &Graph, node: NodeId, first: usize) -> Option<Vec<u64>> {
    graph.inputs(node).skip(first).map(Value::unsigned).collect()
}

fn member_of(graph: &Graph, whole: Const, index: u64) -> Option<Const> {
    let (ty, _) = graph.types().member(whole.ty(), index)?;
    Some(match whole {
        Const::Undef(_) => Const::Undef(ty),
        Const::Poison(_) => Const::Poison(ty),
        _ => graph.elements(whole).get(index as usize).copied().unwrap_or(Const::zero(ty)),
    })
}
