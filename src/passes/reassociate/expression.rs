//! Finds the expressions of a block, and flattens each into its terms, in one walk from the end of the block.

use crate::ir::{Graph, Map, NodeId, Op, Type, Value};

/// Instructions of one family whose results, but for the last one's, nothing else uses.
pub struct Expression {
    pub family: Op,
    pub ty: Type,
    /// From the last in the block, which is the root, to the first.
    pub members: Vec<NodeId>,
    /// A value may come more than once, and so may constants.
    pub terms: Vec<Term>,
}

#[derive(Clone, Copy)]
pub struct Term {
    pub value: Value,
    /// Its factor in a sum. In another family, how often it occurs.
    pub times: i64,
    /// The index of a member that reads it, and before which it is therefore ready.
    pub reader: usize,
}

/// The operation that `node` is a part of. Differences, and products and shifts by constants, are parts of sums.
pub fn family(graph: &Graph, node: NodeId) -> Option<Op> {
    let op = Some(graph.op(node)).filter(|op| op.is_int_binary())?;
    let (width, constant) = (graph.ty(node).int_bits().filter(|&it| it > 1)?, graph.input(node, 1).unsigned());
    match op {
        Op::Add | Op::Sub => Some(Op::Add),
        Op::Mul if constant.is_some() => Some(Op::Add),
        Op::Shl if constant? < width.into() => Some(Op::Add),
        _ => op.commutes().then_some(op),
    }
}

/// Those with more than one member, the last first.
pub fn expressions_in(graph: &Graph, block: NodeId) -> Vec<Expression> {
    let mut expressions: Vec<Expression> = Vec::new();
    // The expression of each member, and how many times its result counts there.
    let mut members: Map<NodeId, (usize, i64)> = Map::default();
    for node in std::iter::successors(graph.last_instruction(block), |&node| graph.previous(node)) {
        let Some(family) = family(graph, node) else { continue };
        let (index, times) = match inherit(graph, &members, node, family) {
            Some(inherited) if expressions[inherited.0].family == family => inherited,
            _ if !super::continues_expression(graph, node) => continue,
            _ => {
                expressions.push(Expression { family, ty: graph.ty(node), members: Vec::new(), terms: Vec::new() });
                (expressions.len() - 1, 1)
            }
        };
        members.insert(node, (index, times));
        expressions[index].members.push(node);
    }
    for (index, Expression { members: nodes, terms, .. }) in expressions.iter_mut().enumerate() {
        let is_member = |value: Value| value.node().and_then(|it| members.get(&it)).is_some_and(|it| it.0 == index);
        for (reader, &node) in nodes.iter().enumerate().rev() {
            for (operand, value) in graph.inputs(node).enumerate().filter(|&(_, value)| !is_member(value)) {
                let times = weight(graph, node, operand).wrapping_mul(members[&node].1);
                terms.extend((times != 0).then_some(Term { value, times, reader }));
            }
        }
    }
    expressions.retain(|expression| expression.members.len() > 1);
    expressions
}

/// The expression that all uses of `node` are in, if there is one, and how many times it counts there. Only in a sum
/// may it have several uses: elsewhere the count could grow past any limit.
fn inherit(graph: &Graph, members: &Map<NodeId, (usize, i64)>, node: NodeId, family: Op) -> Option<(usize, i64)> {
    let mut found: Option<(usize, i64)> = None;
    for it in graph.uses(node) {
        let &(index, times) = members.get(&it.user)?;
        let so_far = found.map_or(Some(0), |(earlier, sum)| (earlier == index && family == Op::Add).then_some(sum))?;
        found = Some((index, so_far.wrapping_add(times.wrapping_mul(weight(graph, it.user, it.index)))));
    }
    found
}

/// How many times an operand counts in the result of `node`.
fn weight(graph: &Graph, node: NodeId, operand: usize) -> i64 {
    match (graph.op(node), graph.input(node, 1).signed(), operand) {
        (Op::Sub, _, 1) => -1,
        (Op::Mul | Op::Shl, Some(_), 1) => 0,
        (Op::Mul, Some(factor), _) => factor,
        (Op::Shl, Some(amount), _) => 1 << amount,
        _ => 1,
    }
}
