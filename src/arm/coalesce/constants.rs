//! A copy of a constant that one instruction makes is better as that instruction: no register has to bring it there.

use super::sides;
use crate::arm::encoding;
use crate::arm::regalloc::{can_repeat, recipe};
use crate::ir::{Editor, Graph, Map, NodeId, Op, Operand, because};

/// Returns the copies that are left.
pub fn rebuild_in_place(editor: &mut Editor, mut copies: Vec<NodeId>) -> Vec<NodeId> {
    let mut definitions: Map<NodeId, Option<NodeId>> = Map::default();
    copies.retain(|&copy| {
        let [source, target] = sides(editor, copy);
        let definition = *definitions.entry(source).or_insert_with(|| cheap_definition(editor, source));
        let Some(definition) = definition.filter(|_| source != target) else { return true };
        let reason = because!("{} is as cheap to make as to copy, so {} gets the constant itself", source, target);
        let mut rewrite = editor.rewrite(copy, reason);
        rewrite.also_from([definition]);
        let made = rewrite.replace_with(copy, recipe(&rewrite, definition).operand(Operand::write(target)));
        if rewrite.has_one_use(source) {
            rewrite.erase_for(definition, Some(made));
            rewrite.erase_for(source, Some(made));
        }
        false
    });
    copies
}

fn cheap_definition(graph: &Graph, variable: NodeId) -> Option<NodeId> {
    let mut writes = graph.uses(variable).filter(|it| it.operand.role.writes()).map(|it| it.user);
    let is_cheap = |node: NodeId| match (graph.op(node), graph.input(node, 0).signed()) {
        (Op::ArmConst, Some(value)) => {
            (0..=0xffff).contains(&value) || [value, !value].iter().any(|&it| encoding::is_immediate(it as i32))
        }
        (op, _) => matches!(op, Op::ArmVmov | Op::ArmAdd),
    };
    let write = graph.register(variable).is_none().then(|| writes.next())??;
    (writes.next().is_none() && can_repeat(graph, write) && is_cheap(write)).then_some(write)
}
