//! Gives each loop the shape that loop passes want: a *preheader*, the one way in, where code can run once before the
//! loop; one *latch*, with the only back edge; and *dedicated exits*, which nothing but the loop leads to.

use indexmap::IndexMap;

use super::edges::split_predecessors;
use crate::analysis::{Analyses, BlockIndex, Cfg, LoopForest, LoopIndex};
use crate::ir::{Editor, Graph, Use, because};

pub fn run(editor: &mut Editor, analyses: &mut Analyses) {
    let (cfg, forest) = (analyses.cfg(editor), analyses.loops(editor));
    for target in (0..cfg.len()).filter(|&block| needs_work(&cfg, &forest, block)) {
        let block = cfg.blocks[target];
        let (mut entering, mut returning) = (Vec::new(), Vec::new());
        for (source, mut edges) in edges_by_loop(editor, &cfg, &forest, target) {
            let from = cfg.index(editor.block_of(edges[0].user));
            if let Some(left) = source.filter(|&source| !forest.contains(source, target)) {
                let header = cfg.blocks[forest.loops[left].header];
                let reason = because!("the loop at {} shares its exit {}, so it gets one of its own", header, block);
                let name = format!("{}.exit", editor.name(header));
                edges = vec![split_predecessors(&mut editor.rewrite(block, reason), block, &edges, &name)];
            }
            let is_back_edge = forest.headed_by(target).is_some_and(|it| forest.contains(it, from));
            if is_back_edge { returning.extend(edges) } else { entering.extend(edges) }
        }
        if forest.headed_by(target).is_none() {
            continue;
        }
        if !matches!(entering[..], [only] if editor.condition(only.user).is_none()) {
            let reason = because!("the loop at {} needs a preheader: a block that runs once, just before it", block);
            let name = format!("{}.preheader", editor.name(block));
            split_predecessors(&mut editor.rewrite(block, reason), block, &entering, &name);
        }
        if returning.len() > 1 {
            let reason = because!("the loop at {} has {} back edges, which one latch gathers", block, returning.len());
            let name = format!("{}.latch", editor.name(block));
            split_predecessors(&mut editor.rewrite(block, reason), block, &returning, &name);
        }
    }
}

pub fn is_needed(graph: &Graph, analyses: &mut Analyses) -> bool {
    let (cfg, forest) = (analyses.cfg(graph), analyses.loops(graph));
    !forest.loops.is_empty() && (0..cfg.len()).any(|block| needs_work(&cfg, &forest, block))
}

/// Whether `block` is a header without a preheader or a latch, or an exit that is not dedicated.
fn needs_work(cfg: &Cfg, forest: &LoopForest, block: BlockIndex) -> bool {
    let sources = || cfg.predecessors[block].iter().map(|&from| forest.innermost(from));
    let is_exit = sources().flatten().any(|source| !forest.contains(source, block));
    let is_shapeless = |it: LoopIndex| forest.preheader(cfg, it).and(forest.latch(cfg, it)).is_none();
    (is_exit && sources().min() != sources().max()) || forest.headed_by(block).is_some_and(is_shapeless)
}

/// The edges into `target`, by the innermost loop that each comes from.
fn edges_by_loop(
    graph: &Graph,
    cfg: &Cfg,
    forest: &LoopForest,
    target: BlockIndex,
) -> IndexMap<Option<LoopIndex>, Vec<Use>> {
    let mut edges: Vec<(BlockIndex, Use)> =
        graph.incoming_edges(cfg.blocks[target]).map(|edge| (cfg.index(graph.block_of(edge.user)), edge)).collect();
    edges.sort_by_key(|&(from, edge)| (from, edge.index));
    let mut groups: IndexMap<_, Vec<Use>> = IndexMap::new();
    edges.into_iter().for_each(|(from, edge)| groups.entry(forest.innermost(from)).or_default().push(edge));
    groups
}
