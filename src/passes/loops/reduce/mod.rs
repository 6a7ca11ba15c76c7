//! loop-reduce: strength reduction. What an innermost loop multiplies out in each turn, as it does the address of
//! `a[i * n + j]`, gets a phi of its own that only has to be added to. The counter is then often left with nothing to
//! do but end the loop, and `exit_test` relieves it of that too. Keeps the CFG.

mod addresses;
mod exit_test;

use super::builder::Builder;
use super::erase_if_dead;
use crate::analysis::evolution::{Evolution, Recurrence};
use crate::analysis::{Analyses, SimpleLoop};
use crate::ir::{Editor, NewNode, NodeId, Op, Place, Rewrite, Type, because};

/// Of ARM's 14 registers, so many may hold phis and their steps. The others are for the work of a turn.
const REGISTERS: usize = 10;
/// A call keeps only so many.
const REGISTERS_ACROSS_CALL: usize = 7;

pub fn run(editor: &mut Editor, analyses: &mut Analyses) {
    // The costs are those of 32-bit ARM.
    if editor.types().pointer_bytes() != 4 {
        return;
    }
    for it in SimpleLoop::all(editor, analyses).iter().filter(|it| it.is_innermost()) {
        let has_call = it.instructions(editor).any(|node| editor.op(node) == Op::Call);
        let taken = editor.phis(it.header).filter(|&phi| !editor.ty(phi).is_float()).count();
        let registers = if has_call { REGISTERS_ACROSS_CALL } else { REGISTERS }.saturating_sub(taken);
        let mut reducer = Reducer { editor, it, evolution: Evolution::new(it), registers };
        reducer.reduce_addresses();
        reducer.reduce_products();
        reducer.replace_exit_test();
    }
}

struct Reducer<'a, 'g> {
    editor: &'a mut Editor<'g>,
    it: &'a SimpleLoop,
    evolution: Evolution<'a>,
    /// How many are still free.
    registers: usize,
}

impl Reducer<'_, '_> {
    fn reduce_products(&mut self) {
        let (it, graph) = (self.it, &*self.editor);
        let certain = it.blocks().filter(|&block| it.always_passes(block)).flat_map(|block| graph.instructions(block));
        let products = certain.filter(|&node| graph.op(node) == Op::Mul && graph.ty(node) == Type::I32);
        // The last first: it may be all that uses an earlier one.
        for product in products.collect::<Vec<_>>().into_iter().rev() {
            let recurrence = self.editor.is_live(product).then(|| self.evolution.of(self.editor, product.into()));
            let Some(recurrence) = recurrence.flatten().filter(|it| !it.is_invariant()) else { continue };
            if self.take_registers(product, &recurrence) {
                let inputs: Vec<_> = self.editor.inputs(product).collect();
                let reason =
                    because!("{} grows by the same amount in each turn, so adding can replace multiplying", product);
                let (mut rewrite, phi) = carry(self.editor.rewrite(product, reason), it, &recurrence, "product");
                rewrite.replace(product, phi);
                drop(rewrite);
                inputs.into_iter().for_each(|input| erase_if_dead(self.editor, it, input));
            }
        }
    }

    /// For a phi that follows `recurrence`, and for its step.
    fn take_registers(&mut self, node: NodeId, recurrence: &Recurrence) -> bool {
        let left = self.registers.checked_sub(1 + usize::from(recurrence.step.as_constant().is_none()));
        match left {
            Some(left) => self.registers = left,
            None => {
                self.editor.note(node, because!("not reduced: no register is left to carry {} round the loop", node))
            }
        }
        left.is_some()
    }
}

/// Makes a phi that follows `recurrence`. It takes its step at the very end of the turn.
fn carry<'e, 'g>(
    rewrite: Rewrite<'e, 'g>,
    it: &SimpleLoop,
    recurrence: &Recurrence,
    name: &'static str,
) -> (Rewrite<'e, 'g>, NodeId) {
    let mut builder = Builder::at_end(rewrite, it.preheader, "start");
    let start = builder.polynomial(&recurrence.start);
    builder.move_to_end(it.preheader, "step");
    let step = builder.polynomial(&recurrence.step);
    let phi = NewNode::new(Op::Phi, builder.rewrite.value_type(start)).operands([start, it.preheader.into()]);
    let phi = builder.rewrite.create(Place::StartOf(it.header), phi.named(name));
    builder.move_to_end(it.latch, "next");
    let next = builder.advance(phi.into(), step);
    builder.rewrite.add_incoming(phi, next, it.latch);
    (builder.rewrite, phi)
}
