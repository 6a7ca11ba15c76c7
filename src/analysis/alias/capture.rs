//! Whether an address gets out: it is stored, returned, made a number, or passed to a function that may keep it.

use super::Transfer;
use crate::ir::{Flags, Graph, NodeId, Op, Set, Type, Use};

/// Where a search gives up, and takes the address to be kept.
struct Limits {
    /// How many uses of phis and selects it looks at. Many objects may share those.
    most_shared_uses: usize,
    follows_casts: bool,
}

const FOR_PASSES: Limits = Limits { most_shared_uses: 4096, follows_casts: true };
/// To `object::underlying` a cast gives a pointer from outside, so an address that is cast must count as having got out.
const FOR_ALIASES: Limits = Limits { most_shared_uses: 256, follows_casts: false };

/// The first instruction that may keep `address`, or one computed from it. Calls of `trusted` are taken not to.
pub fn captor(graph: &Graph, address: NodeId, trusted: impl Fn(NodeId) -> bool) -> Option<NodeId> {
    search(graph, address, FOR_PASSES, trusted)
}

pub(super) fn is_captured(graph: &Graph, alloca: NodeId) -> bool {
    search(graph, alloca, FOR_ALIASES, |callee| graph.flags(callee).contains(Flags::NO_CAPTURE)).is_some()
}

fn search(graph: &Graph, address: NodeId, limits: Limits, trusted: impl Fn(NodeId) -> bool) -> Option<NodeId> {
    let (mut pending, mut merges, mut shared_uses) = (vec![(address, false)], Set::default(), 0);
    while let Some((pointer, is_shared)) = pending.pop() {
        for Use { user, index, .. } in graph.uses(pointer) {
            shared_uses += usize::from(is_shared);
            match graph.op(user) {
                _ if shared_uses > limits.most_shared_uses => return Some(user),
                Op::Load | Op::ICmp => {}
                Op::Store if index == 1 => {}
                Op::GetElementPtr if graph.ty(user) == Type::PTR => pending.push((user, is_shared)),
                Op::Bitcast if limits.follows_casts => pending.push((user, is_shared)),
                Op::Phi | Op::Select => pending.extend(merges.insert(user).then_some((user, true))),
                Op::Call if graph.callee(user).is_some_and(&trusted) || Transfer::of(graph, user).is_some() => {}
                _ => return Some(user),
            }
        }
    }
    None
}
