//! Regrouping: an instruction that mixes invariant and varying operands is split, so that the invariant part can move.
//! The parts may overflow or leave the object where the whole did not, so they promise nothing.

use smallvec::SmallVec;

use super::Motion;
use crate::ir::{Detail, Editor, Graph, NewNode, NodeId, Op, Place, Type, Value, because};

/// `outer` takes the result of `invariant` as its first operand, and then `rest`. Together they replace an instruction.
struct Regrouped {
    invariant: NewNode<'static>,
    outer: NewNode<'static>,
    rest: SmallVec<[Value; 3]>,
    /// The operand that is taken apart.
    absorbed: Option<NodeId>,
}

impl Motion<'_> {
    pub(super) fn regroup(&mut self, editor: &mut Editor, mut node: NodeId) {
        /// An address may have a row, and a sum for its index.
        const MOST_SPLITS: usize = 3;
        for _ in 0..MOST_SPLITS {
            let regrouped = match editor.op(node) {
                Op::Add | Op::Mul | Op::And | Op::Or | Op::Xor => self.reassociate(editor, node),
                Op::GetElementPtr if editor.ty(node) != Type::PTR => None,
                Op::GetElementPtr if self.is_invariant(editor, editor.input(node, 0)) => {
                    self.split_row(editor, node).or_else(|| self.split_index(editor, node))
                }
                Op::GetElementPtr => self.swap_steps(editor, node),
                _ => None,
            };
            let Some(Regrouped { invariant, outer, rest, absorbed }) = regrouped else { return };
            let reason =
                because!("part of {} does not change in the loop at {}, so it is split off", node, self.header);
            let mut rewrite = editor.rewrite(node, reason);
            rewrite.also_from(absorbed);
            let part = rewrite.create(Place::Before(node), invariant.named_after(node));
            node = rewrite.replace_with(node, outer.operand(part).operands(rest));
            if let Some(absorbed) = absorbed.filter(|&it| !rewrite.is_used(it)) {
                rewrite.erase_for(absorbed, Some(node));
            }
            drop(rewrite);
            self.hoist(editor, part);
        }
    }

    /// The invariant operand of a binary instruction and the varying one, if it has one of each.
    fn sides(&self, graph: &Graph, node: NodeId) -> Option<(Value, Value)> {
        let (left, right) = (graph.input(node, 0), graph.input(node, 1));
        match (self.is_invariant(graph, left), self.is_invariant(graph, right)) {
            (true, false) => Some((left, right)),
            (false, true) => Some((right, left)),
            _ => None,
        }
    }

    /// `(i + a) + b` becomes `(a + b) + i`.
    fn reassociate(&self, graph: &Graph, node: NodeId) -> Option<Regrouped> {
        let (op, ty, (second, inner)) = (graph.op(node), graph.ty(node), self.sides(graph, node)?);
        let inner = graph.made_by(inner, op).filter(|&inner| graph.has_one_use(inner))?;
        let (first, varying) = self.sides(graph, inner)?;
        let (left, right) = if first.node().is_some() { (first, second) } else { (second, first) };
        left.node()?;
        let invariant = NewNode::binary(op, ty, left, right);
        Some(Regrouped {
            invariant,
            outer: NewNode::new(op, ty),
            rest: [varying].into_iter().collect(),
            absorbed: Some(inner),
        })
    }

    /// `&a[row][i]` becomes `&(&a[row])[0][i]`.
    fn split_row(&self, graph: &Graph, gep: NodeId) -> Option<Regrouped> {
        let count = graph.inputs(gep).take_while(|&input| self.is_invariant(graph, input)).count();
        graph.inputs(gep).take(count).skip(1).find_map(Value::node)?;
        let invariant = step_over(graph.detail_type(gep)?).operands(graph.inputs(gep).take(count));
        let rest = std::iter::once(Value::i32(0)).chain(graph.inputs(gep).skip(count)).collect();
        Some(Regrouped { invariant, outer: step_over(type_reached(graph, gep, count)?), rest, absorbed: None })
    }

    /// `&a[start + i]` becomes `&(&a[start])[i]`. Both wrap alike, if the index is as wide as a pointer.
    fn split_index(&self, graph: &Graph, gep: NodeId) -> Option<Regrouped> {
        /// A sum with more users is left whole.
        const MOST_USERS: usize = 8;
        let count = graph.inputs(gep).take_while(|&input| self.is_invariant(graph, input)).count();
        let sum = graph.made_by(graph.input(gep, count), Op::Add)?;
        let (start, varying) = self.sides(graph, sum).filter(|(start, _)| start.node().is_some())?;
        let only_indexes =
            graph.uses(sum).enumerate().all(|(nth, it)| nth < MOST_USERS && graph.op(it.user) == Op::GetElementPtr);
        if !only_indexes || graph.types().bits(graph.ty(sum)) != graph.types().bits(Type::PTR) {
            return None;
        }
        let invariant = step_over(graph.detail_type(gep)?).operands(graph.inputs(gep).take(count)).operand(start);
        let rest = std::iter::once(varying).chain(graph.inputs(gep).skip(count + 1)).collect();
        Some(Regrouped { invariant, outer: step_over(type_reached(graph, gep, count + 1)?), rest, absorbed: Some(sum) })
    }

    /// `&(&a[i])[column]` takes the step to its column first.
    fn swap_steps(&self, graph: &Graph, gep: NodeId) -> Option<Regrouped> {
        let inner = graph.made_by(graph.input(gep, 0), Op::GetElementPtr).filter(|&it| graph.has_one_use(it))?;
        let (base, indices) = (graph.input(inner, 0), graph.inputs(gep).skip(1));
        indices.clone().find_map(Value::node)?;
        // Where pointers are not ARM's, the back end needs the last step's type to see what a load gives.
        if graph.types().pointer_bytes() != 4 || !indices.clone().chain([base]).all(|it| self.is_invariant(graph, it)) {
            return None;
        }
        let invariant = step_over(graph.detail_type(gep)?).operand(base).operands(indices);
        let rest = graph.inputs(inner).skip(1).collect();
        Some(Regrouped { invariant, outer: step_over(graph.detail_type(inner)?), rest, absorbed: Some(inner) })
    }
}

fn step_over(ty: Type) -> NewNode<'static> {
    NewNode::new(Op::GetElementPtr, Type::PTR).detail(Detail::Type(ty))
}

/// What the first `count` operands of `gep` point at.
fn type_reached(graph: &Graph, gep: NodeId, count: usize) -> Option<Type> {
    let types = graph.types();
    graph.inputs(gep).take(count).skip(2).try_fold(graph.detail_type(gep)?, |ty, index| {
        let field = index.unsigned().and_then(|index| types.field(ty, index as usize));
        field.or_else(|| types.member(ty, 0)).map(|(member, _)| member)
    })
}
