//! Follows an address to all that is done with it, for the passes that must know that no copy of it is kept.

use crate::ir::{Flags, Graph, NodeId, Op, Set, Shape, Use};

/// The first instruction that may keep `address`, or one computed from it. Calls of `trusted` are taken not to.
pub fn captor(graph: &Graph, address: NodeId, trusted: impl Fn(NodeId) -> bool) -> Option<NodeId> {
    let (mut pending, mut seen) = (vec![address], Set::default());
    while let Some(address) = pending.pop() {
        for Use { user, index, .. } in graph.uses(address) {
            match graph.op(user) {
                Op::Load | Op::ICmp => {}
                Op::Store if index == 1 => {}
                Op::Call if moves_memory(graph, user) || graph.callee(user).is_some_and(&trusted) => {}
                Op::GetElementPtr | Op::Bitcast | Op::Phi | Op::Select => {
                    pending.extend(seen.insert(user).then_some(user))
                }
                _ => return Some(user),
            }
        }
    }
    None
}

/// Whether `node` is a `memset`, `memcpy` or `memmove`. Its first argument is what it writes.
pub fn moves_memory(graph: &Graph, node: NodeId) -> bool {
    graph.intrinsic(node).is_some_and(|it| matches!(it.shape(), Shape::Fill | Shape::Move))
}

pub fn is_volatile(graph: &Graph, node: NodeId) -> bool {
    graph.flags(node).contains(Flags::VOLATILE)
        || (moves_memory(graph, node) && graph.input(node, 4).signed() != Some(0))
}
