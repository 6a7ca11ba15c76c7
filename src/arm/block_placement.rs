//! Orders the blocks so that few branches are taken. A jump to the next block costs nothing, as it emits nothing.
//!
//! A block is *ready* when all that lead to it are placed, but for back edges. The next to be placed is the latest to
//! become ready in the current loop, which grows a chain along likely edges and keeps each loop in one piece. A loop
//! that then ends in a jump to its start is turned, so that it ends in a test. Cold blocks come last.

use smallvec::SmallVec;

use super::allocated::{Fork, jump_target};
use super::branch_odds::Odds;
use crate::analysis::{Analyses, BlockIndex, Cfg, LoopForest, LoopIndex};
use crate::ir::{Editor, Graph, NodeId, Place, Reason, because};

pub fn run(editor: &mut Editor, analyses: &mut Analyses) {
    if editor.blocks(analyses.function()).nth(2).is_none() {
        return;
    }
    let (cfg, loops) = (analyses.cfg(editor), analyses.loops(editor));
    let odds = Odds::new(editor, &cfg, &loops);
    let mut order = chain(&cfg, &loops, &odds);
    let is_turned = turn_loops(editor, &cfg, &loops, &mut order);
    let explain = |pair: &[BlockIndex]| explain(&cfg, &odds, pair[0], pair[1], &is_turned);
    let reasons: Vec<Reason> = order.windows(2).map(explain).collect();
    let guesses: Vec<_> = order.iter().filter_map(|&block| Some((block, odds.guess(block)?))).collect();

    for (pair, reason) in order.windows(2).zip(reasons) {
        let [previous, block] = [pair[0], pair[1]].map(|it| cfg.blocks[it]);
        if editor.next(previous) != Some(block) {
            editor.rewrite(block, reason).move_to(block, Place::After(previous));
        }
    }
    for (block, guess) in guesses {
        test_for_likely_way(editor, cfg.blocks[block], cfg.blocks[guess.likely], guess.why);
    }
}

fn chain(cfg: &Cfg, loops: &LoopForest, odds: &Odds) -> Vec<BlockIndex> {
    let mut rank = vec![0; cfg.len()];
    cfg.reverse_postorder.iter().enumerate().for_each(|(at, &block)| rank[block] = at);
    let is_waiting = |from: BlockIndex, to: BlockIndex| rank[from] < rank[to] && !odds.is_cold[to];
    let mut unplaced_predecessors = vec![0; cfg.len()];
    for &from in &cfg.reverse_postorder {
        cfg.successors[from].iter().for_each(|&to| unplaced_predecessors[to] += usize::from(is_waiting(from, to)));
    }

    // A stack for each loop, after one for the rest. A header waits in that of the loop around its own.
    let stack_of = |level: Option<LoopIndex>| level.map_or(0, |index| index + 1);
    let mut ready = vec![Vec::new(); loops.loops.len() + 1];
    let (mut order, mut level) = (Vec::new(), None);
    ready[0].push(0);
    loop {
        let Some(block) = ready[stack_of(level)].pop() else {
            let Some(finished) = level else { break };
            level = loops.loops[finished].parent;
            continue;
        };
        order.push(block);
        level = loops.innermost(block);
        for to in by_preference(cfg, odds, block).into_iter().rev().filter(|&to| is_waiting(block, to)) {
            unplaced_predecessors[to] -= 1;
            if unplaced_predecessors[to] == 0 {
                let home = loops.headed_by(to).map_or(loops.innermost(to), |own| loops.loops[own].parent);
                ready[stack_of(home)].push(to);
            }
        }
    }
    order.extend(cfg.reverse_postorder[1..].iter().filter(|&&block| odds.is_cold[block]));
    order
}

/// The successors of `block`, first the one that should follow it.
fn by_preference(cfg: &Cfg, odds: &Odds, block: BlockIndex) -> SmallVec<[BlockIndex; 2]> {
    match odds.guess(block) {
        // The first arm has to jump over the second, so the likely one is better off second.
        Some(guess) if is_diamond(cfg, guess.likely, guess.unlikely) => [guess.unlikely, guess.likely].into(),
        Some(guess) => [guess.likely, guess.unlikely].into(),
        None => cfg.successors[block].clone(),
    }
}

fn is_diamond(cfg: &Cfg, one: BlockIndex, other: BlockIndex) -> bool {
    cfg.successors[one].len() == 1 && cfg.successors[one] == cfg.successors[other]
}

/// Moves the blocks from a loop's header to its last early test down below its end, which then falls into them.
/// Says which blocks have moved.
fn turn_loops(graph: &Graph, cfg: &Cfg, loops: &LoopForest, order: &mut [BlockIndex]) -> Vec<bool> {
    let mut places = vec![(0, 0); cfg.len()];
    order.iter().enumerate().for_each(|(at, &block)| places[block] = (at, 0));
    let mut is_turned = vec![false; cfg.len()];
    for (start, index) in order.iter().enumerate().filter_map(|(at, &block)| Some((at, loops.headed_by(block)?))) {
        let end = start + loops.blocks(index).len() - 1;
        let is_own = |block: BlockIndex| loops.innermost(block) == Some(index);
        if !is_own(order[end]) || jump_target(graph, cfg.blocks[order[end]]) != Some(cfg.blocks[order[start]]) {
            continue;
        }
        let is_test = |block: BlockIndex| {
            cfg.successors[block].len() == 2 && cfg.successors[block].iter().any(|&to| !loops.contains(index, to))
        };
        let top = (start..end).take_while(|&at| is_own(order[at]));
        for at in top.filter(|&at| is_test(order[at])).last().into_iter().flat_map(|last| start..=last) {
            (places[order[at]], is_turned[order[at]]) = ((end, at + 1), true);
        }
    }
    order.sort_by_key(|&block| places[block]);
    is_turned
}

fn explain(cfg: &Cfg, odds: &Odds, before: BlockIndex, after: BlockIndex, is_turned: &[bool]) -> Reason {
    let (previous, block) = (cfg.blocks[before], cfg.blocks[after]);
    match odds.guess(before) {
        _ if odds.is_cold[after] => because!("no path from {} returns, so it goes out of the way", block),
        _ if is_turned[after] => because!("{} goes to the end of its loop, so that each turn ends in a test", block),
        Some(guess) if guess.likely == after => because!("{} likely follows {}: {}", block, previous, guess.why),
        Some(guess) if guess.unlikely == after && is_diamond(cfg, guess.likely, after) => {
            because!("{} is the rarer arm, so it goes first, and is the one to jump over the other", block)
        }
        _ if cfg.successors[before].contains(&after) => because!("{} can fall through to {}", previous, block),
        _ => because!("{} falls through to nothing, and {} is the next block that is ready", previous, block),
    }
}

/// If neither target comes next, the assembly needs a conditional branch to the first and a jump to the second.
pub fn test_for_likely_way(editor: &mut Editor, block: NodeId, likely: NodeId, why: &'static str) {
    if let Some(fork @ Fork { branch, ways: [(_, first), (_, second)], .. }) = Fork::ending(editor, block)
        && second == likely
        && editor.next(block).is_none_or(|next| next != first && next != second)
    {
        let reason = because!("{} takes two instructions, and the first should lead to {}: {}", branch, likely, why);
        fork.reverse(&mut editor.rewrite(branch, reason));
    }
}
