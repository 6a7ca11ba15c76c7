//! Conditional execution. Almost any ARM instruction can take a condition, and does nothing if that fails, so a short
//! arm of a branch can run in line.
//!
//! ```text
//! triangle        diamond         early return    two tests
//! cmp   r0, #0    cmp   r0, #0    cmp   r0, #0    cmp   r0, #0
//! addgt r1, #1    addgt r1, #1    moveq r0, #1    cmpeq r1, #0
//!                 suble r1, #1    bxeq  lr        bne   .Lelse
//! ```
//!
//! An instruction that may do nothing may leave its register as it was, so it counts as reading that too.

use smallvec::SmallVec;

use super::allocated::{
    Fork, absorb_successors, end_of, has_one_predecessor, is_self_copy, jump, jump_target, leaves_function, read_by,
    register_of, twin, units, work_of, written_by,
};
use crate::analysis::Analyses;
use crate::ir::{
    Condition, Detail, Editor, Flags, Graph, NodeId, Op, Operand, Place, Reason, Register, Rewrite, Role, Value,
    because,
};

/// An instruction takes its turn even if its condition fails, so only this many replace one branch.
const MOST_IN_TRIANGLE: usize = 2;
/// Both arms together. They replace a branch and a jump.
const MOST_IN_DIAMOND: usize = 3;
const MOST_BEFORE_RETURN: usize = 2;
/// With the compare itself.
const MOST_IN_SECOND_TEST: usize = 2;
/// Nobody expects more than this to be converted, so it gets no note. Copies that emit nothing count too.
const MOST_NODES: usize = 12;

/// A block, and the condition under which it runs.
type Arm = (Condition, NodeId);

pub fn run(editor: &mut Editor, analyses: &mut Analyses) {
    if editor.blocks(analyses.function()).nth(2).is_none() {
        return;
    }
    let (cfg, depths) = (analyses.cfg(editor), analyses.loop_depths(editor));
    for &index in &cfg.reverse_postorder {
        let head = cfg.blocks[index];
        while editor.is_live(head)
            && let Some(fork) = Fork::ending(editor, head).filter(|it| it.ways[0].1 != it.ways[1].1)
        {
            let [one, other] = fork.ways;
            let either_way = [(one, other.1), (other, one.1)];
            let is_converted = diamond(editor, fork)
                || either_way.iter().any(|&(arm, rest)| triangle(editor, fork, arm, rest))
                || either_way.iter().any(|&(arm, rest)| second_test(editor, fork, arm, rest))
                // In a loop the branch is cheaper: each turn would step over the whole epilogue.
                || depths.of(index) == 0 && either_way.iter().any(|&(arm, rest)| early_return(editor, fork, arm, rest));
            if !is_converted {
                break;
            }
            absorb_successors(editor, head);
        }
    }
}

fn diamond(editor: &mut Editor, fork: Fork) -> bool {
    let [one, other] = fork.ways.map(|(_, block)| jump_target(editor, block).filter(|_| is_arm(editor, block)));
    let Some(join) = one.filter(|_| one == other) else { return false };
    let reason = because!("both arms of {} are short, so each runs in line under its condition", fork.branch);
    convert(editor, fork, &fork.ways, join, MOST_IN_DIAMOND, reason)
}

fn triangle(editor: &mut Editor, fork: Fork, arm @ (condition, block): Arm, join: NodeId) -> bool {
    is_arm(editor, block) && jump_target(editor, block) == Some(join) && {
        let reason = because!("{} is short, so it runs in line if the flags say {}", block, condition.suffix());
        convert(editor, fork, &[arm], join, MOST_IN_TRIANGLE, reason)
    }
}

fn convert(editor: &mut Editor, fork: Fork, arms: &[Arm], join: NodeId, most: usize, reason: Reason) -> bool {
    let work: SmallVec<[NodeId; 8]> = arms.iter().flat_map(|&(_, block)| work_of(editor, block)).collect();
    if let Some(why) = obstacle(editor, fork, &work, most) {
        editor.note(fork.branch, why);
        return false;
    }
    let mut rewrite = editor.rewrite(fork.branch, reason);
    arms.iter().for_each(|&arm| bring_in_line(&mut rewrite, fork, arm));
    let head = rewrite.block_of(fork.branch);
    rewrite.replace_with(fork.branch, jump(join));
    arms.iter().for_each(|&(_, block)| rewrite.erase_for(block, Some(head)));
    true
}

/// `a && b` or `a || b`. If the first test fails, its flags stay, and must fail the second too.
fn second_test(editor: &mut Editor, fork: Fork, arm @ (condition, block): Arm, shared: NodeId) -> bool {
    let Some(second) = Fork::ending(editor, block).filter(|_| is_arm(editor, block)) else { return false };
    let work: SmallVec<[NodeId; 8]> = work_of(editor, block).collect();
    let Some((&compare, before)) = work.split_last() else { return false };
    let agrees = second.ways.iter().any(|&(when, to)| to == shared && implies(condition.negated(), when));
    let is_plain = matches!(editor.op(compare), Op::ArmCmp | Op::ArmCmn | Op::ArmTst) && !reads_flags(editor, compare);
    if !agrees || !is_plain || obstacle(editor, fork, before, MOST_IN_SECOND_TEST - 1).is_some() {
        return false;
    }
    let reason =
        because!("{} runs only if the flags say {}, and one branch serves both tests", compare, condition.suffix());
    let (head, mut rewrite) = (editor.block_of(fork.branch), editor.rewrite(fork.branch, reason));
    bring_in_line(&mut rewrite, fork, arm);
    rewrite.move_to(second.branch, Place::Before(fork.branch));
    rewrite.erase_for(fork.branch, Some(second.branch));
    rewrite.erase_for(block, Some(head));
    true
}

/// Whatever the flags are, even after a compare of floats.
fn implies(one: Condition, other: Condition) -> bool {
    use Condition::*;
    one == other || matches!((one, other), (Eq, Ls | Le) | (Hi, Hs | Ne) | (Lo, Ls) | (Gt, Ge | Ne) | (Lt, Le))
}

/// `rest` must be able to follow at once, or the jump to it would cost what has been saved.
fn early_return(editor: &mut Editor, fork: Fork, arm @ (condition, block): Arm, rest: NodeId) -> bool {
    if !leaves_function(editor, block) || !has_one_predecessor(editor, rest) || !is_small(editor, block) {
        return false;
    }
    let work: SmallVec<[NodeId; 8]> = work_of(editor, block).collect();
    if obstacle(editor, fork, &work, MOST_BEFORE_RETURN).is_some() {
        return false;
    }
    let reason =
        because!("{} soon leaves the function, so it runs in line if the flags say {}", block, condition.suffix());
    let (head, exit) = (editor.block_of(fork.branch), end_of(editor, block));
    let mut rewrite = editor.rewrite(exit, reason);
    rewrite.also_from([fork.branch]);
    let is_shared = !has_one_predecessor(&rewrite, block);
    let exit = if is_shared {
        let mut last = fork.branch;
        for node in rewrite.instructions(block).collect::<Vec<_>>() {
            let copy = twin(&rewrite, node);
            last = rewrite.create(Place::Before(fork.branch), copy);
            predicate(&mut rewrite, last, condition, fork.flags);
        }
        last
    } else {
        bring_in_line(&mut rewrite, fork, arm);
        rewrite.move_to(exit, Place::Before(fork.branch));
        predicate(&mut rewrite, exit, condition, fork.flags);
        exit
    };
    add_reads(&mut rewrite, exit, [rest.into()]);
    rewrite.erase_for(fork.branch, Some(exit));
    if !is_shared {
        rewrite.erase_for(block, Some(head));
    }
    true
}

fn is_small(graph: &Graph, block: NodeId) -> bool {
    graph.instructions(block).nth(MOST_NODES).is_none()
}

fn is_arm(graph: &Graph, block: NodeId) -> bool {
    has_one_predecessor(graph, block) && is_small(graph, block)
}

fn reads_flags(graph: &Graph, node: NodeId) -> bool {
    read_by(graph, node) & units(Register::Flags) != 0
}

/// Why `work` cannot run under a condition.
fn obstacle(graph: &Graph, Fork { branch, .. }: Fork, work: &[NodeId], most: usize) -> Option<Reason> {
    let hindrance = |node: NodeId| match graph.op(node) {
        Op::ArmCall => Some("is a call, which may change the flags"),
        _ if written_by(graph, node) & units(Register::Flags) != 0 => Some("changes the flags"),
        _ if reads_flags(graph, node) => Some("depends on the flags already"),
        Op::ArmAddress => Some("takes three instructions"),
        Op::ArmTrap => Some("cannot take a condition"),
        Op::ArmSdiv | Op::ArmUdiv | Op::ArmVdiv | Op::ArmVsqrt => Some("is slow, and better jumped over"),
        _ => None,
    };
    match work.iter().find_map(|&node| Some((node, hindrance(node)?))) {
        Some((node, what)) => Some(because!("{} stays a branch: {} {}", branch, node, what)),
        None if work.len() > most => Some(because!(
            "{} stays a branch: it guards {} instructions, and the limit is {}",
            branch,
            work.len(),
            most
        )),
        None => None,
    }
}

/// Moves all but the terminator of an arm to just before the branch.
fn bring_in_line(rewrite: &mut Rewrite, fork: Fork, (condition, block): Arm) {
    for node in rewrite.instructions(block).filter(|&node| !rewrite.op(node).is_terminator()).collect::<Vec<_>>() {
        rewrite.move_to(node, Place::Before(fork.branch));
        predicate(rewrite, node, condition, fork.flags);
    }
}

fn predicate(rewrite: &mut Rewrite, node: NodeId, condition: Condition, flags: Value) {
    let is_unread = |value: Value| !rewrite.operands(node).any(|it| it.value == value && !it.role.writes());
    let written = rewrite.operands(node).filter(|it| it.role.writes()).map(|it| it.value);
    let kept = written.filter(|&it| it != flags && is_unread(it) && register_of(rewrite, it) != Some(Register::PC));
    let mut reads: SmallVec<[Value; 4]> = kept.collect();
    // A copy that emits nothing needs no condition.
    if !is_self_copy(rewrite, node) {
        reads.insert(0, flags);
        rewrite.change(node, |traits| {
            traits.flags |= Flags::PREDICATED;
            traits.detail = Detail::Machine { condition, shift: traits.shift() };
        });
    }
    add_reads(rewrite, node, reads.into_iter().map(|it| Operand::new(it, Role::ImplicitRead)));
}

/// What `node` writes stays last among its operands.
fn add_reads(rewrite: &mut Rewrite, node: NodeId, reads: impl IntoIterator<Item = Operand>) {
    let writes: SmallVec<[Operand; 4]> = rewrite.operands(node).rev().take_while(|it| it.role.writes()).collect();
    let first = rewrite.operand_count(node) - writes.len();
    for (index, operand) in (first..).zip(reads.into_iter().chain(writes.into_iter().rev())) {
        match index < rewrite.operand_count(node) {
            true => rewrite.set_operand(node, index, operand),
            false => rewrite.add_operand(node, operand),
        }
    }
}
