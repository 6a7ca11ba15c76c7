//! The objects that a pointer may point into.

use smallvec::{SmallVec, smallvec};

use crate::ir::{Const, Flags, Graph, NodeId, Op, Value};

/// How many pointers the search for objects looks at.
const MOST_POINTERS: usize = 24;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Object {
    Local(NodeId),
    Global(NodeId),
    /// What this call of `malloc` or `calloc` gave.
    Heap(NodeId),
    /// Whatever the caller passed.
    Argument,
    /// Whatever a load, a call or an integer gave: anything whose address has got out.
    Outside,
    /// Anything at all, for the search gave up.
    Untraced,
}

pub type Objects = SmallVec<[Object; 2]>;

pub fn underlying(graph: &Graph, pointer: Value) -> Objects {
    let (mut objects, mut next) = (Objects::new(), 0);
    let mut pointers: SmallVec<[Value; 8]> = smallvec![pointer];
    while let Some(&pointer) = pointers.get(next) {
        next += 1;
        let (node, sources) = match pointer.node().map(|node| (node, graph.op(node))) {
            Some((node, Op::GetElementPtr)) => (node, (0..1).step_by(1)),
            Some((node, Op::Select)) => (node, (1..3).step_by(1)),
            Some((node, Op::Phi)) => (node, (0..graph.operand_count(node)).step_by(2)),
            _ => {
                objects.push(named_by(graph, pointer));
                continue;
            }
        };
        if pointers.len() + sources.len() > MOST_POINTERS {
            return smallvec![Object::Untraced];
        }
        for source in sources.map(|index| graph.input(node, index)) {
            if !pointers.contains(&source) {
                pointers.push(source);
            }
        }
    }
    objects
}

fn named_by(graph: &Graph, pointer: Value) -> Object {
    let node = match pointer {
        Value::Node(node) | Value::Const(Const::Address { symbol: node, .. }) => node,
        _ => return Object::Outside,
    };
    let allocates = |callee| graph.entry(callee).is_none() && matches!(&*graph.name(callee), "malloc" | "calloc");
    match graph.op(node) {
        Op::Alloca => Object::Local(node),
        Op::Global => Object::Global(node),
        Op::Argument => Object::Argument,
        Op::Call if graph.callee(node).is_some_and(allocates) => Object::Heap(node),
        _ => Object::Outside,
    }
}

/// The bytes of an object that exists throughout the function: an `alloca` in the entry block, or a global whose
/// definition is here and is final.
pub fn fixed_size(graph: &Graph, object: NodeId) -> Option<u64> {
    let count = match graph.op(object) {
        Op::Global if graph.operand_count(object) > 0 && !graph.flags(object).contains(Flags::WEAK) => 1,
        Op::Alloca if graph.previous(graph.block_of(object)).is_none() => {
            graph.inputs(object).next().map_or(Some(1), Value::unsigned)?
        }
        _ => return None,
    };
    graph.types().size(graph.detail_type(object)?).checked_mul(count)
}
