//! Hoisting. An instruction moves to the preheader if its operands are invariant, nothing in the loop changes what it
//! reads, and running it there cannot bring a fault that the program did not have.

use super::{Motion, alignment};
use crate::analysis::BlockIndex;
use crate::analysis::alias::Effect;
use crate::ir::{Editor, Flags, Graph, NodeId, Op, Reason, Set, Type, because};
use crate::passes::gvn::Expression;

/// Each load is checked against every write in the loop, so there must not be more of those than this.
const MOST_WRITERS: usize = 256;
/// How many registers may be taken before cheap instructions stay: those that run on every iteration, and the rest.
const MOST_REGISTERS: usize = 8;
const MOST_REGISTERS_FOR_BRANCHES: usize = 4;

/// What lies between the top of the loop and the instruction at hand.
#[derive(Default)]
struct Passed {
    /// A call or a block from which control may never come back.
    dead_end: Option<NodeId>,
    /// A call or a volatile access, which the world may see.
    visible: Option<NodeId>,
}

impl Motion<'_> {
    pub(super) fn hoist_all(&mut self, editor: &mut Editor) {
        let (mut passed, mut seen) = (Passed::default(), Set::default());
        for &block in self.forest.blocks(self.index) {
            // What an inner loop has kept is no more invariant in this one.
            if self.forest.innermost(block) == Some(self.index) {
                let mut next = editor.instructions(self.cfg.blocks[block]).next();
                while let Some(node) = next {
                    next = editor.next(node);
                    self.visit(editor, node, block, &mut passed);
                }
            }
            seen.insert(block);
            if block != self.latch && self.cfg.successors[block].iter().any(|to| seen.contains(to)) {
                passed.dead_end.get_or_insert(self.cfg.blocks[block]);
            }
        }
    }

    fn visit(&mut self, editor: &mut Editor, node: NodeId, block: BlockIndex, passed: &mut Passed) {
        let op = editor.op(node);
        if matches!(op, Op::Phi | Op::Alloca) || op.is_terminator() {
            return;
        }
        let is_sure = passed.dead_end.is_none() && self.dominators.dominates(block, self.unavoidable);
        if is_sure && matches!(op, Op::Load | Op::Store) {
            self.sure_accesses.insert(node);
        }
        let is_volatile = editor.flags(node).contains(Flags::VOLATILE);
        let writes = editor.writes_memory(node);
        if !writes && !is_volatile {
            if !editor.inputs(node).all(|input| self.is_invariant(editor, input)) {
                if self.has_register_for(block) {
                    self.regroup(editor, node);
                }
                if !editor.is_live(node) {
                    return;
                }
            } else if let Some(reason) = self.obstacle(editor, node, is_sure, passed) {
                self.declined.push((node, reason));
            } else {
                return self.hoist_if_worthwhile(editor, node, block);
            }
        }
        if is_volatile || (writes && op != Op::Store) {
            passed.visible.get_or_insert(node);
        }
        if passed.dead_end.is_none() && (op.is_opaque() || editor.may_not_return(node)) {
            passed.dead_end = Some(node);
        }
    }

    /// Why `node`, whose operands are invariant, cannot move.
    fn obstacle(&self, graph: &Graph, node: NodeId, is_sure: bool, passed: &Passed) -> Option<Reason> {
        let mut may_fault = may_fault(graph, node);
        if graph.reads_memory(node) {
            let (reader, writers) = (Effect::of(graph, node), self.writers(graph));
            if writers.len() > MOST_WRITERS {
                return Some(because!("{} is not hoisted: the loop has over {} writes to check", node, MOST_WRITERS));
            }
            if let Some(&(writer, _)) = writers.iter().find(|it| self.aliases.may_clobber(graph, &it.1, &reader)) {
                return Some(because!("{} is not hoisted: {} may write to what it reads", node, writer));
            }
            if graph.op(node) == Op::Load {
                may_fault = !reader.target().is_always_readable(graph, alignment(graph, node, graph.ty(node)));
            }
        }
        if may_fault && !is_sure {
            return Some(match passed.dead_end {
                Some(end) => because!("{} is not hoisted: it may fault, and the loop may never get past {}", node, end),
                None => because!("{} is not hoisted: it may fault, and {} may never run", node, graph.block_of(node)),
            });
        }
        let visible = passed.visible.filter(|_| graph.may_not_return(node))?;
        Some(because!("{} is not hoisted: it may never return, and {} must happen first", node, visible))
    }

    fn writers(&self, graph: &Graph) -> &[(NodeId, Effect)] {
        self.writers.get_or_init(|| {
            let may_write =
                |&node: &NodeId| graph.op(node).writes_memory() || graph.flags(node).contains(Flags::VOLATILE);
            let effects = self.instructions(graph).filter(may_write).map(|node| (node, Effect::of(graph, node)));
            effects.filter(|(_, effect)| effect.writes()).take(MOST_WRITERS + 1).collect()
        })
    }

    fn has_register_for(&self, block: BlockIndex) -> bool {
        let always_runs = self.dominators.dominates(block, self.latch);
        self.registers_taken < if always_runs { MOST_REGISTERS } else { MOST_REGISTERS_FOR_BRANCHES }
    }

    /// A hoisted value needs a register throughout the loop. If it is spilled, a load replaces what was hoisted.
    fn hoist_if_worthwhile(&mut self, editor: &mut Editor, node: NodeId, block: BlockIndex) {
        let op = editor.op(node);
        let is_dear = matches!(op, Op::Load | Op::Call | Op::Mul | Op::FCmp)
            || matches!(op, Op::FpToSi | Op::FpToUi | Op::SiToFp | Op::UiToFp)
            || op.is_division()
            || op.is_float_binary();
        if is_absorbed(editor, node) {
            self.left_behind.insert(node);
        } else if is_dear
            || self.frees_register(editor, node)
            || self.has_register_for(block)
            || self.hoisted.contains_key(&Expression::of(editor, node))
        {
            self.hoist(editor, node);
        } else {
            self.left_behind.insert(node);
            self.declined.push((node, because!("{} is not hoisted: it is cheap, and registers are short", node)));
        }
    }

    fn frees_register(&self, graph: &Graph, node: NodeId) -> bool {
        graph.inputs(node).filter_map(|input| input.node()).any(|input| {
            graph.op(input).is_instruction() && graph.has_one_use(input) && !self.left_behind.contains(&input)
        })
    }

    /// Moves an invariant instruction, after those of its operands that were left behind.
    pub(super) fn hoist(&mut self, editor: &mut Editor, node: NodeId) {
        let mut pending = vec![node];
        while let Some(&next) = pending.last() {
            let operand = editor.inputs(next).filter_map(|it| it.node()).find(|it| self.left_behind.contains(it));
            if let Some(operand) = operand {
                pending.push(operand);
                continue;
            }
            pending.pop();
            self.left_behind.remove(&next);
            // Copies from branches that do not dominate each other meet here, and need only one register.
            let twin = *self.hoisted.entry(Expression::of(editor, next)).or_insert(next);
            if twin != next {
                let mut rewrite = editor.rewrite(next, because!("{} repeats {}, which has been hoisted", next, twin));
                let promised = rewrite.flags(next);
                rewrite.change(twin, |traits| traits.flags &= promised);
                rewrite.replace(next, twin);
                continue;
            }
            self.registers_taken += usize::from(!self.frees_register(editor, next));
            let reason = match editor.reads_memory(next) {
                true => {
                    because!("nothing in the loop at {} changes what {} reads, so it is hoisted", self.header, next)
                }
                false => because!("{} is the same throughout the loop at {}, so it is hoisted", next, self.header),
            };
            let place = self.end_of_preheader(editor);
            editor.rewrite(next, reason).move_to(next, place);
        }
    }
}

/// Whether the users of `node` would be no faster without it: a load or store adds a constant to its address for
/// nothing, and a branch must compare something anyway.
fn is_absorbed(graph: &Graph, node: NodeId) -> bool {
    let serves_only = |ops: &[Op]| graph.uses(node).all(|it| ops.contains(&graph.op(it.user)));
    match graph.op(node) {
        Op::GetElementPtr if graph.inputs(node).skip(1).all(|index| index.node().is_none()) => {
            serves_only(&[Op::Load, Op::Store, Op::GetElementPtr])
        }
        Op::ICmp => graph.value_type(graph.input(node, 0)) != Type::I64 && serves_only(&[Op::Br, Op::Select]),
        _ => false,
    }
}

/// Whether running `node` where the program would not have could do harm. Overflow only makes a poison value.
fn may_fault(graph: &Graph, node: NodeId) -> bool {
    match graph.op(node) {
        Op::SDiv | Op::SRem => matches!(graph.input(node, 1).signed(), None | Some(0 | -1)),
        Op::UDiv | Op::URem => matches!(graph.input(node, 1).signed(), None | Some(0)),
        Op::Call => graph.intrinsic(node).is_none(),
        op => op.reads_memory(),
    }
}
