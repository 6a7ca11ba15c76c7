//! No register holds a struct or an array, so each falls apart into its *members*: the scalars and vectors in it,
//! however deep. An instruction on the whole becomes one on each member.

use super::{Builder, emit, offset_address};
use crate::arm::refusal;
use crate::ir::{
    Const, Editor, Flags, Graph, Map, NewNode, NodeId, Op, Rewrite, Type, TypeKind, Types, Value, because,
};
use crate::source::Diagnostic;

/// A value may hold this many fields and elements in all. Clang itself moves anything large with `memcpy`.
const MOST_MEMBERS: usize = 4096;

/// The type and byte offset of each member of `ty`. A scalar or vector is its own only member.
pub fn members_of(types: &Types, ty: Type) -> Option<Vec<(Type, u64)>> {
    let (mut members, mut pending, mut seen) = (Vec::new(), vec![(ty, 0u64)], 0);
    while let Some((ty, offset)) = pending.pop() {
        if !types.is_aggregate(ty) {
            members.extend((ty != Type::VOID).then_some((ty, offset)));
            continue;
        }
        let inner: Vec<(Type, u64)> = types.members(ty).take(MOST_MEMBERS + 1).collect();
        seen += inner.len();
        if seen > MOST_MEMBERS {
            return None;
        }
        pending.extend(inner.into_iter().rev().map(|(ty, at)| (ty, offset.saturating_add(at))));
    }
    Some(members)
}

/// As `members_of`, but refuses `node` if there are too many.
pub fn layout(graph: &Graph, node: NodeId, ty: Type) -> Result<Vec<(Type, u64)>, Diagnostic> {
    members_of(graph.types(), ty).ok_or_else(|| {
        refusal(graph, node, format!("a struct or array value with over {MOST_MEMBERS} members"))
            .help("keep it in memory, and copy it with `llvm.memcpy`")
    })
}

pub fn handles_one(graph: &Graph, node: NodeId) -> bool {
    let ty = match graph.op(node) {
        Op::Store | Op::ExtractValue => graph.value_type(graph.input(node, 0)),
        _ => graph.ty(node),
    };
    graph.types().is_aggregate(ty)
}

/// The members of each aggregate that has been taken apart.
#[derive(Default)]
pub struct Members {
    known: Map<NodeId, Vec<Value>>,
    /// Their members are phis that still lack inputs, since those may come from blocks not yet reached.
    open_phis: Vec<NodeId>,
}

impl Members {
    pub fn of(&self, graph: &Graph, user: NodeId, value: Value) -> Result<Vec<Value>, Diagnostic> {
        match value {
            _ if !graph.types().is_aggregate(graph.value_type(value)) => Ok(vec![value]),
            Value::Const(constant) => layout(graph, user, constant.ty()).map(|_| constant_members(graph, constant)),
            _ => Ok(self.known[&value.node().expect("it is not a constant")].clone()),
        }
    }

    /// Erases `node`, whose value is now in `members`.
    pub fn replace(&mut self, rewrite: &mut Rewrite, node: NodeId, members: Vec<Value>) {
        if rewrite.types().is_aggregate(rewrite.ty(node)) {
            rewrite.erase_for(node, members.iter().find_map(|member| member.node()));
            self.known.insert(node, members);
        } else {
            rewrite.replace(node, members[0]);
        }
    }

    pub fn complete_phis(&self, editor: &mut Editor) -> Result<(), Diagnostic> {
        for &phi in &self.open_phis {
            let incoming = editor.incoming(phi).map(|(value, from)| Ok((self.of(editor, phi, value)?, from)));
            let incoming = incoming.collect::<Result<Vec<_>, Diagnostic>>()?;
            let reason = because!("the members of all inputs of {} are now known, so each phi gets its own", phi);
            let mut rewrite = editor.rewrite(phi, reason);
            let parts: Vec<NodeId> = self.known[&phi].iter().filter_map(|part| part.node()).collect();
            for (members, from) in incoming {
                parts.iter().zip(members).for_each(|(&part, member)| rewrite.add_incoming(part, member, from));
            }
            rewrite.erase_for(phi, parts.first().copied());
        }
        Ok(())
    }
}

fn constant_members(graph: &Graph, whole: Const) -> Vec<Value> {
    let (mut members, mut pending) = (Vec::new(), vec![whole]);
    while let Some(constant) = pending.pop() {
        if !graph.types().is_aggregate(constant.ty()) {
            members.push(constant.into());
            continue;
        }
        let unstated = if constant.is_undefined() { Const::Undef } else { Const::zero };
        let member = |(index, (ty, _))| graph.elements(constant).get(index).copied().unwrap_or(unstated(ty));
        let inner: Vec<Const> = graph.types().members(constant.ty()).enumerate().map(member).collect();
        pending.extend(inner.into_iter().rev());
    }
    members
}

/// How many members of `whole` come before those that `indices` lead to.
fn members_before(graph: &Graph, node: NodeId, whole: Type, indices: &[Value]) -> Result<usize, Diagnostic> {
    let (mut ty, mut before) = (whole, 0);
    for index in indices.iter().map(|index| index.unsigned().expect("the verifier checked it") as usize) {
        ty = match *graph.types().kind(ty) {
            TypeKind::Array { element, .. } => {
                before += index * layout(graph, node, element)?.len();
                element
            }
            TypeKind::Struct { ref fields, .. } => {
                for &field in &fields[..index] {
                    before += layout(graph, node, field)?.len();
                }
                fields[index]
            }
            _ => unreachable!("the verifier checked it"),
        };
    }
    Ok(before)
}

impl Builder {
    pub(super) fn take_apart(&mut self, editor: &mut Editor, node: NodeId) -> Result<(), Diagnostic> {
        let (op, inputs): (Op, Vec<Value>) = (editor.op(node), editor.inputs(node).collect());
        if op == Op::Store {
            return self.store_apart(editor, node);
        }
        let members = layout(editor, node, editor.ty(node))?;
        let reason = match op {
            Op::ExtractValue => because!("{} is in pieces, and {} only picks among them", inputs[0], node),
            Op::InsertValue => because!("{} is the pieces of {}, with {} in its place", node, inputs[0], inputs[1]),
            _ => because!("no register holds all of {}, so each of its {} members gets a {}", node, members.len(), op),
        };
        let mut rewrite = editor.rewrite(node, reason);
        let of = |graph: &Graph, index: usize| self.members.of(graph, node, inputs[index]);
        let each = |ty: Type| NewNode::new(op, ty).named_after(node);
        let pieces = match op {
            Op::ExtractValue => {
                let whole = of(&rewrite, 0)?;
                let start = members_before(&rewrite, node, rewrite.value_type(inputs[0]), &inputs[1..])?;
                whole[start..start + members.len()].to_vec()
            }
            Op::InsertValue => {
                let (mut whole, part) = (of(&rewrite, 0)?, of(&rewrite, 1)?);
                let start = members_before(&rewrite, node, rewrite.ty(node), &inputs[2..])?;
                whole[start..start + part.len()].copy_from_slice(&part);
                whole
            }
            Op::Load => self.load_members(&mut rewrite, node, inputs[0], &members),
            Op::Select => {
                let arms = of(&rewrite, 1)?.into_iter().zip(of(&rewrite, 2)?);
                let select = |((yes, no), &(ty, _))| emit(&mut rewrite, node, each(ty).operands([inputs[0], yes, no]));
                arms.zip(&members).map(select).collect()
            }
            Op::Phi => {
                let phis = members.iter().map(|&(ty, _)| emit(&mut rewrite, node, each(ty))).collect();
                self.members.known.insert(node, phis);
                self.members.open_phis.push(node);
                return Ok(());
            }
            _ => {
                let sources = of(&rewrite, 0)?.into_iter().zip(&members);
                sources.map(|(source, &(ty, _))| emit(&mut rewrite, node, each(ty).operand(source))).collect()
            }
        };
        self.members.replace(&mut rewrite, node, pieces);
        Ok(())
    }

    fn store_apart(&mut self, editor: &mut Editor, store: NodeId) -> Result<(), Diagnostic> {
        let (value, address) = (editor.input(store, 0), editor.input(store, 1));
        let reason = because!("no register holds all of {}, so each of its members gets a store", value);
        let mut rewrite = editor.rewrite(store, reason);
        self.store_members(&mut rewrite, store, value, address)?;
        rewrite.erase_for(store, self.chain.last_write);
        Ok(())
    }

    /// Loads `members` from `base`, before `origin` and in its manner.
    pub(super) fn load_members(
        &mut self,
        rewrite: &mut Rewrite,
        origin: NodeId,
        base: Value,
        members: &[(Type, u64)],
    ) -> Vec<Value> {
        let load = |&(ty, offset): &(Type, u64)| {
            let address = offset_address(rewrite, origin, base, offset);
            let load = NewNode::new(Op::Load, ty).operand(address).named_after(origin);
            let load = in_manner_of(rewrite, origin, offset, load);
            self.chain.append(rewrite, origin, load).into()
        };
        members.iter().map(load).collect()
    }

    pub(super) fn store_members(
        &mut self,
        rewrite: &mut Rewrite,
        origin: NodeId,
        value: Value,
        base: Value,
    ) -> Result<(), Diagnostic> {
        let members = layout(rewrite, origin, rewrite.value_type(value))?;
        for (member, (_, offset)) in self.members.of(rewrite, origin, value)?.into_iter().zip(members) {
            let address = offset_address(rewrite, origin, base, offset);
            let store = in_manner_of(rewrite, origin, offset, NewNode::store(member, address));
            self.chain.append(rewrite, origin, store);
        }
        Ok(())
    }
}

/// A member is as volatile as the whole, and as aligned as the whole and its own offset both allow.
fn in_manner_of<'a>(graph: &Graph, whole: NodeId, offset: u64, access: NewNode<'a>) -> NewNode<'a> {
    let ty = if graph.ty(whole) == Type::VOID { graph.value_type(graph.input(whole, 0)) } else { graph.ty(whole) };
    let align = graph.traits(whole).align().unwrap_or(graph.types().align(ty));
    access.flags(graph.flags(whole) & Flags::VOLATILE).aligned(Some(1 << (align | offset).trailing_zeros()))
}
