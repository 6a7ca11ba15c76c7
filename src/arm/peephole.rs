//! Takes out a compare whose flags are there already, or can be had for nothing from the arithmetic before it.
//!
//! isel gives each user of the flags a compare of its own, just before it, so a compare has one reader until this pass
//! is past it, and no flags are live between blocks.

use crate::analysis::Analyses;
use crate::ir::{Condition, Detail, Editor, Graph, NewNode, NodeId, Op, Operand, Reason, Type, because};

/// How many instructions are searched on either side of a compare.
const WINDOW: usize = 24;

/// An operation, its form that sets the flags, and the compare that sets the same ones from the same operands.
const FORMS: &[(Op, Op, Option<Op>)] = &[
    (Op::ArmAdd, Op::ArmAdds, Some(Op::ArmCmn)),
    (Op::ArmSub, Op::ArmSubs, Some(Op::ArmCmp)),
    (Op::ArmAnd, Op::ArmAnds, Some(Op::ArmTst)),
    (Op::ArmOrr, Op::ArmOrrs, None),
];

pub fn run(editor: &mut Editor, analyses: &mut Analyses) {
    let is_compare = |&node: &NodeId| matches!(editor.op(node), Op::ArmCmp | Op::ArmCmn | Op::ArmTst | Op::ArmVcmp);
    for compare in editor.body(analyses.function()).filter(is_compare).collect::<Vec<_>>() {
        match find_source(editor, compare) {
            Some(Source::Operands(node)) => {
                let reason = because!("{} works on the same operands as {}, so its flags will do", node, compare);
                take_flags_from(editor, node, compare, reason, None);
            }
            Some(Source::Result(node)) => use_flags_of_result(editor, node, compare),
            None => {}
        }
    }
}

/// An instruction that sets, or could set, the flags for a compare.
enum Source {
    Operands(NodeId),
    /// It computes what is compared with 0.
    Result(NodeId),
}

fn find_source(graph: &Graph, compare: NodeId) -> Option<Source> {
    let (op, first) = (graph.op(compare), graph.input(compare, 0));
    let is_with_zero = op == Op::ArmCmp && graph.input(compare, 1).signed() == Some(0);
    let mut are_flags_in_use = false;
    for node in std::iter::successors(graph.previous(compare), |&node| graph.previous(node)).take(WINDOW) {
        let sets_flags = flags_operand(graph, node, true).is_some();
        // Only `ADD` itself can take a frame slot.
        let form = FORMS.iter().find(|form| [form.0, form.1].contains(&graph.op(node))).filter(|_| {
            (sets_flags || !are_flags_in_use) && graph.made_by(graph.input(node, 0), Op::Variable).is_some()
        });
        let mut written = graph.operands(node).filter(|it| it.role.writes()).map(|it| it.value);
        if let Some(changed) = written.find(|&it| graph.inputs(compare).any(|input| input == it)) {
            return (form.is_some() && is_with_zero && changed == first).then_some(Source::Result(node));
        }
        let does_the_same = graph.op(node) == op || form.is_some_and(|form| form.2 == Some(op));
        if does_the_same && graph.detail(node) == graph.detail(compare) && graph.inputs(node).eq(graph.inputs(compare))
        {
            return Some(Source::Operands(node));
        }
        if sets_flags || graph.op(node).clobbers_caller_saved() {
            return None;
        }
        are_flags_in_use |= flags_operand(graph, node, false).is_some();
    }
    None
}

/// N and Z describe the result, as a compare with 0 would. But C and V describe the operation, where the compare would
/// clear V. So `lt` and `ge` must look at N alone, and `gt` and `le` cannot be had.
fn use_flags_of_result(editor: &mut Editor, node: NodeId, compare: NodeId) {
    let mut later = std::iter::successors(editor.next(compare), |&it| editor.next(it)).take(WINDOW);
    let Some(reader) = later.find(|&it| flags_operand(editor, it, false).is_some()) else { return };
    let condition = match editor.traits(reader).condition() {
        same @ (Condition::Eq | Condition::Ne) => same,
        Condition::Lt => Condition::Mi,
        Condition::Ge => Condition::Pl,
        _ => {
            let reason = because!("{} stays: {} needs C or V, which {} would set differently", compare, reader, node);
            return editor.note(compare, reason);
        }
    };
    let reason = because!("{} can itself tell whether its result is zero or negative, in place of {}", node, compare);
    take_flags_from(editor, node, compare, reason, Some((reader, condition)));
}

#[track_caller]
fn take_flags_from(
    editor: &mut Editor,
    mut node: NodeId,
    compare: NodeId,
    reason: Reason,
    reader: Option<(NodeId, Condition)>,
) {
    let mut rewrite = editor.rewrite(node, reason);
    rewrite.also_from([compare]);
    if let Some(&(_, setting, _)) = FORMS.iter().find(|form| form.0 == rewrite.op(node)) {
        let (flags, result) = (flags_operand(&rewrite, compare, true), rewrite.assigned_variable(node));
        let new = NewNode::new(setting, rewrite.ty(node)).detail(rewrite.detail(node)).operands(rewrite.inputs(node));
        node = rewrite.replace_with(node, new.operands(flags).operands(result.map(Operand::write)));
    }
    if let Some((reader, condition)) = reader {
        rewrite.change(reader, |traits| traits.detail = Detail::Machine { condition, shift: traits.shift() });
    }
    rewrite.erase_for(compare, Some(node));
}

/// The operand by which `node` writes the flags, or reads them.
fn flags_operand(graph: &Graph, node: NodeId, writes: bool) -> Option<Operand> {
    graph.operands(node).find(|it| it.role.writes() == writes && graph.value_type(it.value) == Type::FLAGS)
}
