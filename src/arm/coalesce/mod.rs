//! Coalescing: where a copy's source and target are never live at once, they can be one variable, and the copy goes.
//! This takes back most of the copies that leaving SSA made. Copies in the deepest loops get the first chance.
//! Copies of constants are dealt with beforehand, and those that stay on back edges afterwards.

mod back_edges;
mod constants;
mod early_exit;

use std::cmp::Reverse;

use super::liveness::{self, Line, Occupancy, Point};
use crate::analysis::Analyses;
use crate::ir::{Editor, Graph, Map, NodeId, Op, Set, because};

/// A variable, with all that have been merged into it.
#[derive(Default)]
struct Class {
    live: Occupancy<()>,
    mentions: usize,
}

pub fn run(editor: &mut Editor, analyses: &mut Analyses) {
    let copies = editor.body(analyses.function()).filter(|&node| editor.op(node) == Op::Copy).collect();
    let mut copies = constants::rebuild_in_place(editor, copies);
    early_exit::copy_after_test(editor, analyses);
    copies.retain(|&copy| sides(editor, copy).into_iter().all(|side| editor.register(side).is_none()));
    if copies.is_empty() {
        return;
    }
    let line = Line::new(editor, analyses);
    let back_edges = back_edges::find(editor, &line);
    let is_back_edge: Set<_> = back_edges.iter().map(|edge| edge.block).collect();
    copies.sort_by_cached_key(|&copy| {
        let block = line.cfg.index(editor.block_of(copy));
        Reverse((line.depths.of(block), is_back_edge.contains(&block)))
    });

    let on_back_edges = back_edges.iter().flat_map(|edge| back_edges::moves(editor, line.cfg.blocks[edge.block]));
    let copied = copies.iter().flat_map(|&copy| sides(editor, copy));
    let variables = copied.chain(on_back_edges.filter_map(|node| editor.assigned_variable(node)));
    let mut classes: Map<NodeId, Class> = variables.map(|variable| (variable, Class::default())).collect();
    for interval in liveness::intervals(editor, &line, |variable| classes.contains_key(&variable)) {
        let class = classes.get_mut(&interval.variable).expect("it was asked for");
        class.mentions = interval.mentions.len();
        interval.ranges.iter().for_each(|range| class.live.insert(range, ()));
    }
    for copy in copies {
        coalesce(editor, copy, &mut classes);
    }
    let is_live = |variable: NodeId, point: Point| {
        classes.get(&variable).is_none_or(|class| !class.live.is_free(&(point..point + 1)))
    };
    back_edges.iter().for_each(|edge| edge.empty(editor, &line, is_live));
}

/// The source and the target of a copy.
pub fn sides(graph: &Graph, copy: NodeId) -> [NodeId; 2] {
    [0, 1].map(|index| graph.input(copy, index).node().expect("machine copies are between variables"))
}

/// The smaller side is always the one that is searched and renamed, which keeps the total work near linear.
fn coalesce(editor: &mut Editor, copy: NodeId, classes: &mut Map<NodeId, Class>) {
    let [source, target] = sides(editor, copy);
    if source == target {
        return editor.rewrite(copy, because!("{} is now copied to itself", source)).erase_for(copy, Some(source));
    }
    let mut lives = [&classes[&source].live, &classes[&target].live];
    lives.sort_by_key(|live| live.len());
    if lives[0].ranges().any(|range| !lives[1].is_free(&range)) {
        return editor.note(copy, because!("the copy stays: {} and {} are live at the same time", source, target));
    }

    let (kept, merged) =
        if classes[&source].mentions > classes[&target].mentions { (source, target) } else { (target, source) };
    let mut gone = classes.remove(&merged).expect("a copied variable has a class");
    let class = classes.get_mut(&kept).expect("a copied variable has a class");
    if gone.live.len() > class.live.len() {
        std::mem::swap(&mut gone.live, &mut class.live);
    }
    gone.live.ranges().for_each(|range| class.live.insert(&range, ()));
    class.mentions += gone.mentions;

    let reason =
        because!("{} and {} are never live at once, so one register can serve both, with no copy", source, target);
    let mut rewrite = editor.rewrite(copy, reason);
    rewrite.erase_for(copy, Some(kept));
    rewrite.replace(merged, kept);
}
