//! Shrink-wrapping: lets the early exits of a function, such as the base case of a recursion, run before the prologue.
//!
//! ```text
//! push  {r4, lr}         cmp   r0, #2
//! mov   r4, r0           bxlt  lr
//! cmp   r4, #2     ─▶    push  {r4, lr}
//! blt   .Lreturn         mov   r4, r0
//! ```
//!
//! What stands in the way is mostly a copy to a register that must be saved first. It is *put off* to the edges on
//! which the frame begins, and until then its source is read in its place. `plan` finds the paths on which that
//! works. Here their blocks are marked `FRAMELESS`, and `frame` puts a prologue wherever such a block leads to another.

mod plan;

use super::allocated::{append_copies, end_of, has_one_predecessor, jump, must_be_saved, register_of, slot_in};
use super::instr::PhysicalRegisters;
use crate::analysis::Analyses;
use crate::ir::{Editor, Flags, Graph, NewNode, NodeId, Op, Operand, Place, Rewrite, Value, because};
use plan::{Action, Delayed, Holder, Plan, Source, Way};

pub fn run(editor: &mut Editor, analyses: &mut Analyses) {
    let function = analyses.function();
    let entry = editor.entry(function).expect("the function is defined");
    let may_exit_early =
        editor.next(entry).is_some() && editor.instructions(entry).all(|it| editor.op(it) != Op::ArmCall);
    if !may_exit_early || !editor.body(function).any(|node| needs_frame(editor, node)) {
        return;
    }
    let (cfg, loops) = (analyses.cfg(editor), analyses.loops(editor));
    match plan::make(editor, &cfg, &loops) {
        Ok(plan) => {
            Wrapper { registers: PhysicalRegisters::new(function), starts: Vec::new() }.apply(editor, entry, &plan)
        }
        Err(Some(node)) => {
            editor.note(function, because!("the prologue comes first: {} needs the frame before any exit", node))
        }
        Err(None) => {}
    }
}

fn needs_frame(graph: &Graph, node: NodeId) -> bool {
    uses_stack(graph, node) || graph.operands(node).filter_map(|it| register_of(graph, it.value)).any(must_be_saved)
}

fn uses_stack(graph: &Graph, node: NodeId) -> bool {
    matches!(graph.op(node), Op::ArmCall | Op::ArmReadSp | Op::ArmWriteSp) || slot_in(graph, node).is_some()
}

struct Wrapper<'p> {
    registers: PhysicalRegisters,
    /// The blocks in which the frame begins, each with where it leads and what it catches up on.
    starts: Vec<(NodeId, NodeId, &'p [Delayed])>,
}

impl<'p> Wrapper<'p> {
    /// `block` is the one that `plan` was made for, or a copy of it. The plan's budget bounds the recursion.
    fn apply(&mut self, editor: &mut Editor, block: NodeId, plan: &'p Plan) {
        let reason = because!("{} is on the way to an early exit, and can do without the frame", block);
        editor.rewrite(block, reason).change(block, |traits| traits.flags |= Flags::FRAMELESS);
        for (node, actions) in editor.instructions(block).zip(&plan.actions).collect::<Vec<_>>() {
            actions.iter().for_each(|action| self.act(editor, node, action));
        }
        let end = end_of(editor, block);
        let is_edge = |&index: &usize| editor.made_by(editor.input(end, index), Op::Block).is_some();
        for (index, way) in (0..editor.operand_count(end)).filter(is_edge).zip(&plan.ways).collect::<Vec<_>>() {
            let target = editor.input(end, index).node().expect("a target is a block");
            let reason = because!("{} must go to a block that knows whether there is a frame", end);
            match way {
                Way::Frameless(plan) => {
                    let own = if has_one_predecessor(editor, target) { target } else { copy_block(editor, target) };
                    editor.rewrite(end, reason).set_input(end, index, own);
                    self.apply(editor, own, plan);
                }
                Way::Framed(delayed) => {
                    let start = self.start_frame(editor, target, delayed);
                    editor.rewrite(end, reason).set_input(end, index, start);
                }
            }
        }
    }

    fn act(&mut self, editor: &mut Editor, node: NodeId, action: &Action) {
        match *action {
            Action::Delay => {
                let reason = because!("{} writes a register that is yet to be saved, so it waits for the frame", node);
                editor.rewrite(node, reason).erase(node);
            }
            Action::Use { index, holder } => {
                let reason = because!("{} is not saved yet, so another register stands in", editor.input(node, index));
                let mut rewrite = editor.rewrite(node, reason);
                let variable = self.variable(&mut rewrite, holder);
                rewrite.set_input(node, index, variable);
            }
            Action::Recompute(ref recipe) => {
                let reason = because!("{} has been put off, so it is computed here", editor.input(node, 0));
                let target = editor.assigned_variable(node).map(Operand::write);
                editor.rewrite(node, reason).replace_with(node, recipe.clone().operands(target));
            }
        }
    }

    fn variable(&mut self, rewrite: &mut Rewrite, holder: Holder) -> Value {
        holder.variable.unwrap_or_else(|| self.registers.get(rewrite, holder.register).into())
    }

    /// A block on the edge to `target`, for the prologue and all that was put off.
    fn start_frame(&mut self, editor: &mut Editor, target: NodeId, delayed: &'p [Delayed]) -> NodeId {
        let origins = |delayed: &'p [Delayed]| delayed.iter().map(|it| (it.origin, it.holder()));
        if let Some(known) = self.starts.iter().find(|it| it.1 == target && origins(it.2).eq(origins(delayed))) {
            return known.0;
        }
        let mut rewrite = editor.rewrite(target, because!("no early exit is left at {}, so the frame begins", target));
        let start = rewrite.create(Place::Before(target), NewNode::block().named("prologue"));
        let end = rewrite.create(Place::EndOf(start), jump(target));
        drop(rewrite);
        // Copies go first, as an access to a far slot may use a source as its scratch register.
        let (copies, others): (Vec<_>, Vec<_>) = delayed.iter().partition(|it| it.holder().is_some());
        for &Delayed { origin, variable, ref source, .. } in copies.into_iter().chain(others) {
            let mut rewrite = editor.rewrite(origin, because!("{} was put off, and now gets its register", variable));
            let new = match *source {
                Source::Held(holder) => {
                    NewNode::copy(rewrite.ty(variable), variable, self.variable(&mut rewrite, holder))
                }
                Source::Recipe { ref recipe, .. } => recipe.clone().operand(Operand::write(variable)),
                Source::Lost => unreachable!("no plan needs a value that is lost"),
            };
            rewrite.create(Place::Before(end), new);
        }
        self.starts.push((start, target, delayed));
        start
    }
}

fn copy_block(editor: &mut Editor, block: NodeId) -> NodeId {
    let reason = because!("other paths lead to {} too, so the one without a frame gets a copy", block);
    let copy = editor.rewrite(block, reason.clone()).create(Place::After(block), NewNode::block().named_after(block));
    append_copies(editor, block, copy, &reason);
    copy
}
