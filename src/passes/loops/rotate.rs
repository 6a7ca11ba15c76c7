//! loop-rotate: turns `while (test) body` into `if (test) do body while (test)`. A turn then takes one branch and not
//! two, and whatever enters the loop runs its body, so code can be hoisted out of that.

use super::copier::{Copier, can_copy};
use crate::analysis::{Analyses, Cfg, SimpleLoop};
use crate::ir::{Editor, Graph, NewNode, NodeId, Op, Place, Use, because};
use crate::passes::options::{PassOption, Settings};
use crate::passes::unreachable::erase_unreachable;

pub const OPTIONS: &[PassOption] = &[HEADER_SIZE];
const HEADER_SIZE: PassOption =
    PassOption::count("max-header-size", 24, 256, "The most instructions, phis aside, in a test that is copied");

pub fn run(editor: &mut Editor, analyses: &mut Analyses, settings: Settings) {
    let mut has_dead_loop = false;
    // Rotating a loop changes no block of those within it, so from the outside in, one analysis serves all.
    for it in SimpleLoop::all(editor, analyses).iter().rev() {
        if let Some(Test { blocks, body }) = find_test(editor, it, settings.count(&HEADER_SIZE)) {
            let back_edges = editor.incoming_edges(body).count();
            rotate(editor, it, &blocks, body);
            has_dead_loop |= editor.incoming_edges(body).count() == back_edges;
        }
    }
    if has_dead_loop {
        erase_unreachable(editor, &Cfg::new(editor, analyses.function()));
    }
}

/// The blocks at the top of a loop that decide between leaving it and going on to `body`. `a && b` has two.
struct Test {
    blocks: Vec<NodeId>,
    body: NodeId,
}

fn find_test(editor: &mut Editor, it: &SimpleLoop, most_copied: usize) -> Option<Test> {
    if editor.successors(it.latch).count() > 1 {
        return None;
    }
    let (mut blocks, mut size, mut longest) = (Vec::new(), 0, None);
    for (block, body) in it.blocks().zip(it.blocks().skip(1)) {
        let branch = editor.terminator(block)?;
        let work = || editor.instructions(block).filter(|&node| editor.op(node) != Op::Phi);
        let is_first = blocks.is_empty();
        let only_tests = |node| node == branch || !editor.has_effect(node);
        if editor.op(branch) != Op::Br
            || editor.condition(branch).is_none()
            || !work().all(|node| can_copy(editor, node) && (is_first || only_tests(node)))
        {
            break;
        }
        size += work().count();
        if size > most_copied {
            if is_first && editor.successors(block).any(|to| !it.contains(to)) {
                let reason =
                    because!("not rotated: its test has {} instructions, over the {} allowed", size, most_copied);
                editor.note(it.header, reason);
            }
            break;
        }
        blocks.push(block);
        if !editor.incoming_edges(body).all(|edge| blocks.contains(&editor.block_of(edge.user))) {
            break;
        }
        let leads_on = |to: NodeId| to == body || blocks.contains(&to) || !it.contains(to);
        if editor.successors(block).any(|to| !it.contains(to))
            && blocks.iter().all(|&from| editor.successors(from).all(leads_on))
        {
            longest = Some(Test { blocks: blocks.clone(), body });
        }
    }
    longest
}

fn rotate(editor: &mut Editor, it: &SimpleLoop, test: &[NodeId], body: NodeId) {
    let first = editor.instructions(body).find(|&it| editor.op(it) != Op::Phi).expect("a block has a terminator");
    for node in test.iter().flat_map(|&block| editor.instructions(block)).collect::<Vec<_>>() {
        carry_into_body(editor, node, test, first);
    }
    let reason =
        because!("the loop at {} will test at its end, so a copy of the test guards its first turn", it.header);
    let mut copier = Copier::instead_of_entering(editor, it, test, reason);
    copier.copy(editor, None, |node| because!("the guard of the loop at {} needs a copy of {}", body, node));

    let (jump, moved) = (editor.terminator(it.latch), editor.instructions(it.header).collect::<Vec<_>>());
    let reason = because!("only {} leads to the test in {} now, so the test ends the turn", it.latch, it.header);
    let mut rewrite = editor.rewrite(it.header, reason);
    rewrite.erase(jump.expect("a latch jumps to its header"));
    for node in moved {
        match rewrite.op(node) {
            Op::Phi => rewrite.replace(node, rewrite.input(node, 0)),
            _ => rewrite.move_to(node, Place::EndOf(it.latch)),
        }
    }
    rewrite.replace(it.header, it.latch);
    let mut last = it.latch;
    for &block in &test[1..] {
        rewrite.move_to(block, Place::After(last));
        last = block;
    }
}

/// The body will be reached from the test and from its copy, so it needs a phi for each value that it takes from them.
/// `first` is the body's first instruction after its phis.
fn carry_into_body(editor: &mut Editor, node: NodeId, test: &[NodeId], first: NodeId) {
    let body = editor.block_of(first);
    let is_beyond = |graph: &Graph, at: Use| !test.contains(&graph.block_of_use(at));
    if !editor.uses(node).any(|at| is_beyond(editor, at)) {
        return;
    }
    let inputs = editor.incoming_edges(body).flat_map(|edge| [node, editor.block_of(edge.user)]);
    let phi = NewNode::new(Op::Phi, editor.ty(node)).operands(inputs).named_after(node);
    let reason = because!("{} becomes the header, and takes {} from the guard or from the last turn", body, node);
    let mut rewrite = editor.rewrite(node, reason);
    let phi = rewrite.create(Place::Before(first), phi);
    rewrite.replace_uses_if(node.into(), phi.into(), is_beyond);
}
