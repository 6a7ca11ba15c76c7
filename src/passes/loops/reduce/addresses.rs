//! Gives the loads and stores that walk through memory the addresses that ARM has for nothing: `[pointer, #8]`,
//! `[pointer], #4`, which also steps the pointer, and `[base, index, lsl #2]`.

use indexmap::IndexMap;

use super::{Reducer, carry};
use crate::analysis::evolution::{Polynomial, Recurrence};
use crate::ir::{Graph, NodeId, Op, Type, Value, because};
use crate::passes::loops::builder::Builder;
use crate::passes::loops::erase_if_dead;

/// How many groups that differ only by a constant an access is tried against.
const MOST_NEIGHBOURS: usize = 8;

/// Accesses that stay near each other, so that one pointer serves them all.
struct Group {
    /// The address of the last of them, which is the first in the list.
    address: Recurrence,
    accesses: Vec<Access>,
}

struct Access {
    node: NodeId,
    operand: usize,
    /// From the group's address.
    offset: i64,
}

impl Reducer<'_, '_> {
    pub(super) fn reduce_addresses(&mut self) {
        for group in self.groups() {
            let addresses: Vec<Value> =
                group.accesses.iter().map(|it| self.editor.input(it.node, it.operand)).collect();
            // Only an access in the latch can step a pointer for nothing.
            let is_in_latch = self.editor.block_of(group.accesses[0].node) == self.it.latch;
            match self.index_for(&group).filter(|_| !is_in_latch) {
                Some((index, _)) if addresses.iter().all(|&address| self.is_indexed_by(address, index)) => {}
                Some((index, base)) => self.use_index(&group, index, &base),
                None => self.use_pointer(&group),
            }
            addresses.into_iter().for_each(|address| erase_if_dead(self.editor, self.it, address));
        }
    }

    fn groups(&mut self) -> Vec<Group> {
        let (it, graph) = (self.it, &*self.editor);
        let mut families: IndexMap<Recurrence, Vec<Group>> = IndexMap::new();
        for node in it.instructions(graph).collect::<Vec<_>>().into_iter().rev() {
            let Some(operand) = graph.plain_address_operand(node) else { continue };
            let address = Some(graph.input(node, operand))
                .filter(|&address| !base_of(graph, address).node().is_some_and(|base| it.carries(graph, base)));
            let address = address.and_then(|address| self.evolution.of(graph, address));
            let Some(address) = address.filter(|address| !address.is_invariant()) else { continue };
            let start = address.start.offset(address.start.constant.wrapping_neg());
            let family = families.entry(Recurrence { start, step: address.step.clone() }).or_default();
            let near = family.iter_mut().take(MOST_NEIGHBOURS).find_map(|group| {
                let offset = address.start.above(&group.address.start)?;
                (offset.abs() <= reach(accessed_type(graph, node))).then_some((group, offset))
            });
            match near {
                Some((group, offset)) => group.accesses.push(Access { node, operand, offset }),
                None => family.push(Group { address, accesses: vec![Access { node, operand, offset: 0 }] }),
            }
        }
        families.into_values().flatten().collect()
    }

    /// A counter that can index all of `group`, and the base that it would need.
    fn index_for(&mut self, group: &Group) -> Option<(NodeId, Polynomial)> {
        let graph = &*self.editor;
        let ty = accessed_type(graph, group.accesses[0].node);
        let is_alike = |access: &Access| access.offset == 0 && accessed_type(graph, access.node) == ty;
        if ![Type::I8, Type::I32, Type::PTR].contains(&ty) || !group.accesses.iter().all(is_alike) {
            return None;
        }
        let size = graph.types().size(ty) as i64;
        let counters = graph.phis(self.it.header).take(4 * super::REGISTERS).filter(|&phi| graph.ty(phi) == Type::I32);
        counters.filter_map(|phi| Some((phi, self.evolution.of(graph, phi.into())?))).find_map(|(phi, counter)| {
            let fits = counter.step.scaled(size) == group.address.step;
            fits.then(|| (phi, group.address.start.minus(&counter.start.scaled(size))))
        })
    }

    fn is_indexed_by(&self, address: Value, index: NodeId) -> bool {
        let graph = &*self.editor;
        graph.made_by(address, Op::GetElementPtr).is_some_and(|gep| {
            self.it.is_invariant(graph, graph.input(gep, 0))
                && graph.inputs(gep).skip(1).all(|input| input == index.into() || input.signed() == Some(0))
        })
    }

    fn use_index(&mut self, group: &Group, index: NodeId, base: &Polynomial) {
        let last = group.accesses[0].node;
        let Some(registers) = self.registers.checked_sub(1) else { return };
        self.registers = registers;
        let reason = because!("all of the address in {} but {} is the same in every turn", last, index);
        let base = Builder::at_end(self.editor.rewrite(last, reason), self.it.preheader, "base").polynomial(base);
        for &Access { node, operand, .. } in &group.accesses {
            let ty = accessed_type(self.editor, node);
            let reason = because!("{} can index {} by {}, which costs nothing", node, base, index);
            let mut builder = Builder::before(self.editor.rewrite(node, reason), node, "at");
            let address = builder.element(ty, base, index.into());
            builder.rewrite.set_input(node, operand, address);
        }
    }

    fn use_pointer(&mut self, group: &Group) {
        let last = self.editor.input(group.accesses[0].node, group.accesses[0].operand);
        let Some(last) = last.node().filter(|&last| self.take_registers(last, &group.address)) else { return };
        let reason = because!("{} moves by the same amount in each turn, so a pointer can step along with it", last);
        let (_, pointer) = carry(self.editor.rewrite(last, reason), self.it, &group.address, "pointer");
        for &Access { node, operand, offset } in &group.accesses {
            let reason = because!("the address in {} is always {} bytes from {}", node, offset, pointer);
            let mut builder = Builder::before(self.editor.rewrite(node, reason), node, "at");
            let address = builder.advance(pointer.into(), Value::int(Type::I32, offset));
            builder.rewrite.set_input(node, operand, address);
        }
    }
}

/// What `address` is a constant distance from.
pub(super) fn base_of(graph: &Graph, address: Value) -> Value {
    let is_constant = |&gep: &NodeId| graph.inputs(gep).skip(1).all(|index| index.signed().is_some());
    graph.made_by(address, Op::GetElementPtr).filter(is_constant).map_or(address, |gep| graph.input(gep, 0))
}

fn accessed_type(graph: &Graph, access: NodeId) -> Type {
    if graph.op(access) == Op::Load { graph.ty(access) } else { graph.value_type(graph.input(access, 0)) }
}

/// The largest offset that an access of this type can hold.
fn reach(ty: Type) -> i64 {
    match ty {
        Type::I8 | Type::I32 | Type::PTR => 4095,
        Type::FLOAT | Type::DOUBLE => 1020,
        _ => 255,
    }
}
