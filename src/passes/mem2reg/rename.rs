//! Renaming: a walk down the dominator tree, with a stack of definitions for each slot.

use super::Slots;
use crate::analysis::{Cfg, Dominators};
use crate::ir::{Const, Editor, NodeId, Op, Renaming, Topic, because};
use crate::passes::rename_stacks::{Stacks, renaming_order};

/// `phis` lists, for each block, its new phis with the index of their slot.
pub fn rename(editor: &mut Editor, cfg: &Cfg, dominators: &Dominators, slots: &Slots, phis: &[Vec<(usize, NodeId)>]) {
    let mut stacks = Stacks::new(cfg, dominators, slots.all.len());
    slots.all.iter().for_each(|slot| editor.show(Renaming::Open(slot.alloca)));
    let has_phis = phis.iter().any(|phis| !phis.is_empty());
    for index in renaming_order(cfg, dominators) {
        let block = cfg.blocks[index];
        editor.show(Renaming::Enter(block));
        for &(slot, phi) in &phis[index] {
            stacks.push(slot, index, phi.into());
            editor.show(Renaming::Push(slots.all[slot].alloca, phi.into()));
        }
        if !phis[index].is_empty() || (index == 0 && has_phis) {
            editor.teach(block, Topic::Visit);
        }

        for node in editor.instructions(block).collect::<Vec<_>>() {
            let Some(slot) = slots.accessed_by(editor, node) else { continue };
            let (alloca, ty) = (slots.all[slot].alloca, slots.all[slot].ty);
            if editor.op(node) == Op::Store {
                let value = editor.input(node, 0);
                stacks.push(slot, index, value);
                editor.show(Renaming::Push(alloca, value));
                let reason = because!("{} holds {} from here on, so the store is not needed", alloca, value);
                editor.rewrite(node, reason).erase_for(node, value.node());
            } else if let Some(value) = stacks.top(slot, index) {
                let reason = because!("{} loads {}, which here holds {}", node, alloca, value);
                editor.rewrite(node, reason).replace(node, value);
            } else {
                let reason = because!("{} loads {}, but no store reaches it", node, alloca);
                editor.rewrite(node, reason).replace(node, Const::Undef(ty));
            }
        }

        for &(slot, phi) in cfg.successors[index].iter().flat_map(|&successor| &phis[successor]) {
            let value = stacks.top(slot, index).unwrap_or(Const::Undef(slots.all[slot].ty).into());
            let reason =
                because!("{} holds {} at the end of {}, so {} takes that", slots.all[slot].alloca, value, block, phi);
            editor.rewrite(phi, reason).add_incoming(phi, value, block);
        }
    }
    editor.show(Renaming::Close);
}
