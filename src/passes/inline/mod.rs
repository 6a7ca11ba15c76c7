//! inline: replaces a call by a copy of its callee's body.
//!
//! The call-graph manager brings callees first, so what is copied is already simplified and its size is known. Each
//! round weighs some calls, those in the deepest loops first, and inlines as many as the caller's budget pays for. The
//! calls in the copies make the next round, since they may now be in a loop or have constant arguments.

mod callee;
mod cost;
mod splice;

use std::cmp::Reverse;

use crate::analysis::Analyses;
use crate::ir::{Editor, Graph, NodeId, Op, because};
use crate::passes::options::{PassOption, Settings};
use cost::Caller;

/// Calls that this many rounds of copying have brought in stay calls.
const MOST_ROUNDS: usize = 4;

pub const OPTIONS: &[PassOption] = &[cost::THRESHOLD, cost::GROWTH, SELF_COPIES];
/// Each doubles its size.
const SELF_COPIES: PassOption =
    PassOption::count("self-copies", 2, 16, "How many of its own calls a recursive function takes in");

/// A call of a function that the module defines.
#[derive(Clone, Copy)]
struct Site {
    call: NodeId,
    callee: NodeId,
    loop_depth: u32,
    /// The function out of whose body the call has just been copied.
    copied_from: Option<NodeId>,
}

pub fn run(editor: &mut Editor, analyses: &mut Analyses, settings: Settings) {
    let function = analyses.function();
    let mut sites: Vec<Site> = editor.body(function).filter_map(|node| site_at(editor, node)).collect();
    if sites.is_empty() {
        return;
    }
    if editor.blocks(function).nth(1).is_some() {
        let (cfg, depths) = (analyses.cfg(editor), analyses.loop_depths(editor));
        sites.retain_mut(|site| {
            let block = cfg.index(editor.block_of(site.call));
            site.loop_depth = depths.of(block);
            cfg.is_reachable(block)
        });
    }
    let mut caller = Caller::new(editor, function, analyses.component.len() > 1, settings);
    let mut own_calls = Vec::new();
    for _ in 0..MOST_ROUNDS {
        own_calls.extend(sites.extract_if(.., |site| site.callee == function));
        sites = inline_round(editor, &mut caller, &sites);
    }
    for Site { call, .. } in sites {
        editor.note(call, because!("{} is not inlined: it came in through {} levels of inlining", call, MOST_ROUNDS));
    }
    inline_into_itself(editor, &mut caller, own_calls, settings.count(&SELF_COPIES));
}

fn site_at(graph: &Graph, call: NodeId) -> Option<Site> {
    let callee = (graph.op(call) == Op::Call).then(|| graph.callee(call))??;
    graph.entry(callee).map(|_| Site { call, callee, loop_depth: 0, copied_from: None })
}

/// Takes calls in the order of the code, and gives the calls in the copies likewise.
fn inline_round(editor: &mut Editor, caller: &mut Caller, sites: &[Site]) -> Vec<Site> {
    let mut hottest_first: Vec<usize> = (0..sites.len()).collect();
    hottest_first.sort_by_key(|&index| Reverse(sites[index].loop_depth));
    let mut chosen = Vec::new();
    for index in hottest_first {
        match caller.weigh(editor, sites[index]) {
            Ok(reason) => chosen.push((index, reason)),
            Err(reason) => editor.note(sites[index].call, reason),
        }
    }
    // From the last call to the first, so that splitting a block moves no instruction twice.
    chosen.sort_by_key(|&(index, _)| Reverse(index));
    let mut exposed = Vec::new();
    for (index, reason) in chosen {
        let Site { call, callee, loop_depth, .. } = sites[index];
        let calls = splice::inline_call(editor, call, callee, reason);
        let new_sites = calls.into_iter().rev().filter_map(|call| site_at(editor, call));
        exposed.extend(new_sites.map(|site| Site { loop_depth, copied_from: Some(callee), ..site }));
    }
    exposed.reverse();
    exposed
}

/// Most calls of a recursive function are leaves that return at once, and those are the ones that this saves.
fn inline_into_itself(editor: &mut Editor, caller: &mut Caller, mut sites: Vec<Site>, most_copies: usize) {
    let (mut next, mut copies) = (0, 0);
    while let Some(&site @ Site { call, callee, .. }) = sites.get(next) {
        next += 1;
        let verdict = if copies < most_copies {
            caller.weigh(editor, site)
        } else {
            Err(because!("{} is not inlined: {} has taken in {} of its own calls already", call, callee, copies))
        };
        match verdict {
            Ok(reason) => {
                let calls = splice::inline_call(editor, call, callee, reason);
                sites.extend(calls.into_iter().filter_map(|it| site_at(editor, it)).filter(|it| it.callee == callee));
                caller.has_grown();
                copies += 1;
            }
            Err(reason) => editor.note(call, reason),
        }
    }
}
